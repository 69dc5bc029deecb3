/* A runner that is driven by hand: by its steps here, or against the clock in pace.c. */
#ifndef ADAPTIVE_HAND_H
#define ADAPTIVE_HAND_H

#include "runner.h"

typedef enum drive {
    DRIVE_NONE,
    DRIVE_STEP,
    DRIVE_RUN,
    DRIVE_RUN_ASYNC,
} drive;

typedef struct hand {
    runner runner;
    _Atomic drive drive;
    bool is_driving;    /* a call that steps it has not returned */
    orr_status failure; /* of the step that was its last */
    struct pace *pace;
} hand;

static inline hand *hand_of(orr_runner *view)
{
    return (hand *)view;
}

/* orr_adaptive.create_runner */
orr_status hand_create(const orr_adaptive *adaptive, const orr_program *program,
                       const orr_runner_options *options, orr_runner **made);

/* Those of orr_runner. */
orr_status hand_step(orr_runner *view, int64_t delta_ns, const void **frame);
orr_status hand_step_n(orr_runner *view, uint32_t count, int64_t delta_ns, const void **frame);
orr_status hand_step_until(orr_runner *view, bool (*predicate)(void *user, const void *frame),
                           void *user, int64_t delta_ns, uint32_t max_frames, bool *is_met);
orr_status hand_dispose(orr_runner *view);

/* Refuses a runner that the kernel drives. Before it has passed, `view` may be no hand. */
orr_status hand_check(orr_runner *view);

/* That, and then settles how the runner is driven, or checks it. */
orr_status hand_claim(orr_runner *view, drive way);

/* That too, and begins to drive it on this thread. The caller clears `is_driving`. */
orr_status hand_begin(orr_runner *view, drive way);

/* One whole step. */
orr_status hand_turn(hand *h, int64_t delta_ns);

#endif
