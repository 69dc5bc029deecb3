/* Wall time, in nanoseconds on the clock that never steps. */
#ifndef COMMON_MONOTONIC_H
#define COMMON_MONOTONIC_H

#include <orrery/base.h>

#include <time.h>

static inline int64_t monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * ORR_SECOND + now.tv_nsec;
}

static inline struct timespec monotonic_timespec(int64_t time_ns)
{
    return (struct timespec){.tv_sec = time_ns / ORR_SECOND, .tv_nsec = time_ns % ORR_SECOND};
}

#endif
