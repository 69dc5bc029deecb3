/* Running against the wall clock: on the caller's thread, or on a game thread with a queue. */
#ifndef ADAPTIVE_PACE_H
#define ADAPTIVE_PACE_H

#include "hand.h"

typedef struct pace pace;

orr_status pace_create(orr_context *orr, pace **made);
void pace_free(pace *p);

/* Those of orr_runner. */
orr_status pace_run(orr_runner *view, int64_t interval_ns, orr_frame_observer *on_frame,
                    void *user);
orr_status pace_run_async(orr_runner *view, int64_t interval_ns, uint32_t queue_frames);
orr_status pace_next_frame(orr_runner *view, orr_game_time *time, void *frame, uint32_t bytes);
orr_status pace_cancel(orr_runner *view);

/* Any thread. */
void pace_quit(hand *h);

/* Has the game thread let go of the program, and waits for it. False if there is none. */
bool pace_end_game_thread(pace *p);

#endif
