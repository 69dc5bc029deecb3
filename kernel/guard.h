/* The memory that blocks live in, and the hardware that stops a write in the wrong phase. */
#ifndef KERNEL_GUARD_H
#define KERNEL_GUARD_H

#include <orrery/host.h>

#define ORR_GUARD_CHOICES "auto|pages|off"

typedef enum orr_guard_mode {
    ORR_GUARD_OFF,
    ORR_GUARD_PAGES, /* mprotect: works everywhere, and costs in proportion to the state */
    ORR_GUARD_KEYS,  /* protection keys: a register of each thread, set in nanoseconds */
} orr_guard_mode;

static inline bool orr_class_is_hashed(orr_class state_class)
{
    return state_class <= ORR_CLASS_DERIVED;
}

/* A bit for each class that is read-only. */
typedef enum orr_rights {
    ORR_RIGHTS_ALL = 0,
    ORR_RIGHTS_DERIVED = 1 << ORR_CLASS_WORLD,
    ORR_RIGHTS_NONE = 1 << ORR_CLASS_WORLD | 1 << ORR_CLASS_DERIVED,
} orr_rights;

typedef struct orr_guard {
    orr_guard_mode mode;
    orr_rights rights; /* in force on the frame thread */
} orr_guard;

/* Picks the mode, from [kernel] guard and what the machine has. */
void orr_guard_init(orr_kernel *kernel);

/* Zeroed pages for a block of that class; or null, with a message. `bytes` is rounded up.
 * With a null `guard`, they are never guarded. */
void *orr_guard_map(const orr_guard *guard, orr_class state_class, size_t *bytes);
void orr_guard_unmap(void *memory, size_t bytes);

/* Gives the frame thread these rights. */
void orr_guard_set(orr_kernel *kernel, orr_rights rights);

/* Makes this thread one that works for `kernel`: it takes the kernel's rights, and its faults are
 * explained. Returns the kernel that it worked for before, to be given to orr_guard_leave. */
orr_kernel *orr_guard_enter(orr_kernel *kernel);
void orr_guard_leave(orr_kernel *before);

/* After a jump out of a signal handler, which runs without the rights of its thread. */
void orr_guard_reenter(orr_kernel *kernel);

/* The kernel that this thread works for, or null. */
orr_kernel *orr_guard_entered(void);

/* Whether the guard raised that signal. If so, says what was written. */
struct orr_signal;
bool orr_guard_stopped(const orr_kernel *kernel, const struct orr_signal *caught, char *cause,
                       size_t room);

#endif
