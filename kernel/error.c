#include "error.h"

#include <orrery/host.h>

#include <stdio.h>
#include <string.h>

static _Thread_local char message[ORR_MAX_MESSAGE];

const char *orr_last_error(void)
{
    return message[0] ? message : "no reason was given";
}

void orr_error_clear(void)
{
    message[0] = '\0';
}

void orr_error_vformat(const char *format, va_list arguments)
{
    /* Routine refusals, such as of a stale handle, come by the thousand and format nothing. */
    const size_t plain = strcspn(format, "%");
    if (!format[plain] && plain < sizeof message) {
        memmove(message, format, plain + 1);
        return;
    }
    char fresh[sizeof message];
    vsnprintf(fresh, sizeof fresh, format, arguments);
    memcpy(message, fresh, strlen(fresh) + 1);
}

void orr_error_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    orr_error_vformat(format, arguments);
    va_end(arguments);
}

void orr_error_prefix(const char *format, ...)
{
    char place[sizeof message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    orr_error_format("%s: %s", place, orr_last_error());
}

orr_saved_error orr_error_save(void)
{
    orr_saved_error saved;
    memcpy(saved.text, message, sizeof message);
    return saved;
}

void orr_error_restore(const orr_saved_error *saved)
{
    memcpy(message, saved->text, sizeof message);
}
