/* Timers on simulated time. They are hashed state. They fire in the Active turn of `timers`, by due
 * time and then in the order in which they were set, under its budget.
 *
 * A timer belongs to a scope, which must be open: it stands still while that is paused, and ends
 * when that closes or when the plugin that set it stops. Setting and cancelling need a phase that
 * may mutate. An observer sets none, as that would change the hash.
 *
 * A callback that fails, fails the frame. One that is gone or closed ends its timer, with a
 * warning. While its plugin is paused after a fault, the timer waits; a repeating one then fires
 * once for all the periods that it missed. */
#ifndef ORRERY_API_TIMERS_H
#define ORRERY_API_TIMERS_H

#include "../context.h"

#define ORR_TIMERS_ID "timers/1"

/* Generational. Zero is null. */
typedef uint64_t orr_timer;

/* The payload of a timer's callback. */
typedef struct orr_timer_fired {
    orr_timer timer;
    uint64_t argument;
} orr_timer_fired;

typedef struct orr_timers orr_timers;
struct orr_timers {
    orr_slot slot;

    /* Calls back once. One that is set by a timer's callback never fires in the same turn. `timer`
     * may be null. */
    orr_status (*after)(const orr_timers *timers, orr_scope scope, int64_t delay_ns,
                        orr_callback callback, uint64_t argument, orr_timer *timer);

    /* Calls back once for each period that passes, without drift, so maybe several times in a
     * frame. The period is 1ms or more. */
    orr_status (*every)(const orr_timers *timers, orr_scope scope, int64_t period_ns,
                        orr_callback callback, uint64_t argument, orr_timer *timer);

    /* ORR_GONE if it has already ended. A repeating timer may cancel itself. */
    orr_status (*cancel)(const orr_timers *timers, orr_timer timer);
};

#endif
