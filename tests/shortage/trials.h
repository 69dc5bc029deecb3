/* What is tried while memory is short, and what must be true afterwards. */
#ifndef SHORTAGE_TRIALS_H
#define SHORTAGE_TRIALS_H

#include <orrery/host.h>

typedef struct attempt {
    const struct trial *trial;
    orr_kernel *kernel;
    long refused;         /* the request that fails; or 0 */
    bool has_complained;  /* of memory, in the log */
    char complaint[1024]; /* the last warning or error there */
} attempt;

typedef struct trial {
    const char *name;
    const char *config;
    const char *const *settings; /* ends with null */
    bool spares_libraries;

    /* Once, with memory to spare. It leaves no thread running, for each attempt is a fork. */
    orr_status (*prepare)(attempt *a);

    /* Before each attempt, to put its files back. */
    orr_status (*reset)(attempt *a);

    orr_status (*act)(attempt *a);

    /* Comes before `act`. A kernel that has refused one must go on as if not asked. */
    orr_status (*change)(attempt *a);
} trial;

extern const trial trials[]; /* ends with one that has no name */

/* Whether a message names the cause. A thread that cannot start has no stack. */
bool trial_blames_memory(const char *message);

#endif
