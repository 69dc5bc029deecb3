/* The clock: it runs frames on their deadlines, and takes orders from any thread. */
#ifndef KERNEL_CLOCK_H
#define KERNEL_CLOCK_H

#include "bounds.h"

#include <orrery/clock.h>
#include <orrery/host.h>

#include <semaphore.h>
#include <stdatomic.h>

extern const orr_clock orr_clock_interface;

/* Orders are atomics and a semaphore, because those are safe in a signal handler. */
typedef struct orr_ticker {
    int64_t interval_ns;
    double speed;
    uint64_t dropped_ticks;
    int64_t warned_ns; /* when dropped ticks were last logged */
    atomic_bool paused;
    atomic_bool stopping;
    atomic_bool is_nudged;
    _Atomic uint64_t steps;
    sem_t wake;
    char failure[ORR_MAX_MESSAGE]; /* why the run is to end; or "" */
} orr_ticker;

/* CLOCK_MONOTONIC, in nanoseconds. */
int64_t orr_clock_now(void);

/* Lets a paused clock admit a post. A running one will at its next tick. */
void orr_clock_wake_if_paused(orr_ticker *clock);

/* Has changes and posts admitted without waiting for the next tick. */
void orr_clock_nudge(orr_ticker *clock);

#endif
