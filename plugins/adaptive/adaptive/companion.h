/* Observers and disposables: what is added to a runner, and ends with it. */
#ifndef ADAPTIVE_COMPANION_H
#define ADAPTIVE_COMPANION_H

#include "runner.h"

/* Those of orr_runner. */
orr_status companion_observe(orr_runner *view, orr_frame_observer *observer,
                             void (*dispose)(void *user), void *user);
orr_status companion_unobserve(orr_runner *view, orr_frame_observer *observer, void *user);
orr_status companion_own(orr_runner *view, void (*dispose)(void *user), void *user);

orr_status companion_notify(runner *r, const orr_game_time *time, const void *frame);

void companion_dispose_all(runner *r);

#endif
