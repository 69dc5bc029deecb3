/* A step, in the three parts that the kernel's frame has a place for. */
#ifndef ADAPTIVE_STEP_H
#define ADAPTIVE_STEP_H

#include "runner.h"

/* Stages 1 to 4, after `init` and its drain if this is the first. `delta_ns` is not negative. */
orr_status step_advance(runner *r, int64_t delta_ns);

orr_status step_force(runner *r);
orr_status step_notify(runner *r);

orr_game_time step_time(const runner *r);

#endif
