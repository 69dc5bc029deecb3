/* Wall time, in nanoseconds on the clock that never steps. */
#ifndef RECOVER_DEADLINE_H
#define RECOVER_DEADLINE_H

#include <orrery/base.h>

#include <time.h>

static inline int64_t deadline_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * ORR_SECOND + now.tv_nsec;
}

static inline struct timespec deadline_timespec(int64_t time_ns)
{
    return (struct timespec){.tv_sec = time_ns / ORR_SECOND, .tv_nsec = time_ns % ORR_SECOND};
}

#endif
