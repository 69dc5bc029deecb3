/* When each tick is due. Deadlines are absolute, so the time that a frame takes is never added to
 * the interval. This is arithmetic only: the caller says what time it is. */
#ifndef KERNEL_SCHEDULE_H
#define KERNEL_SCHEDULE_H

#include <stdint.h>

typedef struct orr_schedule {
    int64_t deadline_ns; /* of the next tick */
    int64_t max_catch_up;
} orr_schedule;

/* Takes the tick that is due, and sets the next deadline. After a stall, up to `max_catch_up` more
 * are due at once. The rest are dropped, in whole intervals, and their number is returned. */
static inline uint64_t orr_schedule_advance(orr_schedule *schedule, int64_t now_ns,
                                            int64_t interval_ns)
{
    const int64_t overdue = (now_ns - schedule->deadline_ns) / interval_ns;
    const int64_t dropped = overdue > schedule->max_catch_up ? overdue - schedule->max_catch_up : 0;
    schedule->deadline_ns += (dropped + 1) * interval_ns;
    return (uint64_t)dropped;
}

/* A pause is no stall, so nothing is made up after it. Nor does it bring the next tick forward. */
static inline void orr_schedule_resume(orr_schedule *schedule, int64_t now_ns)
{
    if (schedule->deadline_ns < now_ns)
        schedule->deadline_ns = now_ns;
}

#endif
