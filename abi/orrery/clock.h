/* Clock control, served by the kernel. It governs orr_kernel_run. */
#ifndef ORRERY_CLOCK_H
#define ORRERY_CLOCK_H

#include "base.h"

#define ORR_CLOCK_ID "clock/1"

typedef struct orr_clock_state {
    uint32_t size; /* set by the caller */
    bool is_paused;
    int64_t interval_ns;
    uint64_t dropped_ticks; /* given up after stalls longer than [kernel] max_catch_up */
    double speed;
} orr_clock_state;

typedef struct orr_clock orr_clock;
struct orr_clock {
    orr_slot slot;

    /* These four may be called on any thread, and from a signal handler. Each takes effect after
     * the frame in progress. */
    orr_status (*pause)(const orr_clock *clock);
    orr_status (*resume)(const orr_clock *clock);
    orr_status (*step)(const orr_clock *clock, uint32_t frames); /* pauses, then runs that many */
    orr_status (*stop)(const orr_clock *clock);                  /* ends the run */

    /* Ends the run too, but as a failure, for that reason: orr_kernel_run answers ORR_FAILED, and
     * the command's exit status is 1. The first reason stands. No recovery takes it back. */
    orr_status (*fail)(const orr_clock *clock, const char *why);

    /* Sets the interval, and with it the delta, from the next frame: 10us to 1h. Not in
     * `attach`, `detach`, `measure` or the simulation's commit. */
    orr_status (*set_interval)(const orr_clock *clock, int64_t interval_ns);

    orr_status (*state)(const orr_clock *clock, orr_clock_state *state);

    /* Has the posts that wait run now, if the clock is waiting for its next tick. Any thread. */
    orr_status (*nudge)(const orr_clock *clock);

    /* Has ticks come that many times as often, from 0.01 to 1,000. The delta stays as it is, so
     * this changes no result. */
    orr_status (*set_speed)(const orr_clock *clock, double speed);
};

#endif
