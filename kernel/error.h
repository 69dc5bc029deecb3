/* Each thread's message for its last failure. */
#ifndef KERNEL_ERROR_H
#define KERNEL_ERROR_H

#include "bounds.h"

#include <errno.h>
#include <stdarg.h>

/* Sets the message. The arguments may include the present one, orr_last_error(). */
void orr_error_format(const char *format, ...) ORR_PRINTF(1);
void orr_error_vformat(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

/* Sets the message, and is `status`. */
#define ORR_FAIL(status, ...) (orr_error_format(__VA_ARGS__), (status))
#define ORR_OUT_OF_MEMORY() ORR_FAIL(ORR_NO_MEMORY, "out of memory")

/* The status for a file that cannot be opened, from errno: it is the user's to mend, or nobody's.
 */
#define ORR_FILE_STATUS() (errno == ENOMEM ? ORR_NO_MEMORY : ORR_INVALID)

/* Puts a place in front of the message, as "place: message". */
void orr_error_prefix(const char *format, ...) ORR_PRINTF(1);

/* Is the status of `call`. Only if that fails is the place worked out, and put in front. */
#define ORR_WITHIN(call, ...)                                                                      \
    __extension__({                                                                                \
        const orr_status orr_placed = (call);                                                      \
        if (orr_placed != ORR_OK)                                                                  \
            orr_error_prefix(__VA_ARGS__);                                                         \
        orr_placed;                                                                                \
    })

/* Forgets the message, so that an old one is not blamed for a failure that leaves none. */
void orr_error_clear(void);

/* Carries a message across a clean-up that calls plugins. */
typedef struct orr_saved_error {
    char text[ORR_MAX_MESSAGE];
} orr_saved_error;

orr_saved_error orr_error_save(void);
void orr_error_restore(const orr_saved_error *saved);

#endif
