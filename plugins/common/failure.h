/* Failing, with a message. */
#ifndef COMMON_FAILURE_H
#define COMMON_FAILURE_H

#include <orrery/context.h>

#include <stdarg.h>
#include <stdio.h>

/* orr_context.fail, in a form whose result the compiler knows. */
#define FAIL(orr, status, ...) ((orr)->fail((orr), (status), __VA_ARGS__), (status))

#define OUT_OF_MEMORY(orr) FAIL(orr, ORR_NO_MEMORY, "out of memory")

/* Puts a place before the message of a failure, as "place: message", and returns `status`. */
ORR_PRINTF(3)
__attribute__((cold)) static inline orr_status failure_within(orr_context *orr, orr_status status,
                                                              const char *format, ...)
{
    char place[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    return orr->fail(orr, status, "%s: %s", place, orr->error(orr));
}

/* ORR_TRY, with a place: TRY_WITHIN(orr, call, "intent \"%s\"", name). */
#define TRY_WITHIN(orr, call, ...)                                                                 \
    do {                                                                                           \
        const orr_status tried = (call);                                                           \
        if (tried != ORR_OK)                                                                       \
            return failure_within((orr), tried, __VA_ARGS__), tried;                               \
    } while (0)

#endif
