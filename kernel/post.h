/* Work for the next frame boundary: posts from outside, and what the simulation defers. */
#ifndef KERNEL_POST_H
#define KERNEL_POST_H

#include "buffer.h"
#include "encoding.h"
#include "hash.h"
#include "instance.h"

#include <pthread.h>
#include <stdatomic.h>

/* Each lane is two buffers, swapped at the boundary, so work that posts work ends. */
typedef struct orr_post_office {
    atomic_bool has_posts;
    orr_buffer deferred;
    orr_buffer deferred_in_hand;
    pthread_mutex_t lock; /* of `posted` */
    orr_buffer posted;
    orr_buffer posted_in_hand; /* until their frame has succeeded */
    struct orr_letter *running;
    uint64_t admitted_at; /* the progress, when they were last run */
} orr_post_office;

/* Runs the posts that have come; or after a fault, the same ones again. This may happen many times
 * between two frames. It fails only for a fault. */
orr_status orr_post_admit(orr_kernel *kernel);

/* Lets go of them, once nothing can undo their work. */
static inline void orr_post_conclude(orr_post_office *office)
{
    office->posted_in_hand.used = 0;
}

/* Drops what the frame thread and its jobs have posted, from that progress on. */
void orr_post_take_back(orr_kernel *kernel, uint64_t since);

/* After a fault: drops what the failed work posted itself, and a post that has now faulted twice.
 * Returns how often the post that was running has; 0 if none was. */
uint32_t orr_post_undo(orr_kernel *kernel);

/* Before a change, notes the layouts that waiting posts were written in. After it, checks that each
 * payload that waits can be migrated, which it is as it is delivered. */
void orr_post_stamp(orr_kernel *kernel);
orr_status orr_post_verify(orr_kernel *kernel);

/* Migrates deferred work that has waited since the last change, so that it is never two behind. The
 * lane as it was goes to `before`, which is empty. */
orr_status orr_post_catch_up(orr_kernel *kernel, orr_buffer *before);

/* Work for a callback that a build lacks waits until its frame, in case that build goes back. */
void orr_post_warn_of_losses(const orr_kernel *kernel);

/* Runs deferred work. This happens once before each frame, so a pause changes no order. */
orr_status orr_post_run_deferred(orr_kernel *kernel);

/* Drops the work whose plugins have stopped, or whose scopes have closed. */
void orr_post_drop_closed(const orr_kernel *kernel);

/* For a save. */
void orr_post_encode_deferred(orr_sink *sink, const orr_kernel *kernel);
orr_status orr_post_decode_deferred(orr_source *source, orr_arena *arena, orr_kernel *kernel);

/* Has a post from a tape be among the next that run. */
orr_status orr_post_inject(orr_kernel *kernel, orr_work post);

uint64_t orr_post_hash(const orr_kernel *kernel, const orr_onlooker *onlooker);
void orr_post_free_all(orr_post_office *office);

/* orr_context.post and orr_context.defer */
orr_status orr_post_send(orr_context *orr, orr_callback handle, const void *payload,
                         uint32_t bytes);
orr_status orr_post_defer(orr_context *orr, orr_callback handle, const void *payload,
                          uint32_t bytes);

#endif
