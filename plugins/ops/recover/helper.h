/* Running another program with no use of the heap, so from a signal handler too. */
#ifndef RECOVER_HELPER_H
#define RECOVER_HELPER_H

#include <stddef.h>
#include <stdint.h>

typedef enum helper_outcome {
    HELPER_ANSWERED,
    HELPER_SILENT, /* it is not in the PATH, could not be started, or printed nothing */
    HELPER_LATE,   /* it was ended at the deadline */
} helper_outcome;

/* `words` ends with null. `output` gets as much as fits of what the program prints, and a NUL. */
helper_outcome helper_run(const char *const *words, int64_t deadline_ns, char *output, size_t room);

#endif
