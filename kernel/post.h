/* Work for the next frame boundary: posts from outside, and what the simulation defers. */
#ifndef KERNEL_POST_H
#define KERNEL_POST_H

#include "buffer.h"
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
    orr_buffer posted_in_hand;
} orr_post_office;

/* Runs the posts that have come. This may happen many times between two frames. */
void orr_post_admit(orr_kernel *kernel);

/* Runs deferred work. This happens once before each frame, so a pause changes no order. */
orr_status orr_post_run_deferred(orr_kernel *kernel);

/* Drops the work whose callbacks have gone, or closed, with a scope that has just closed. */
void orr_post_close_scope(const orr_kernel *kernel);

uint64_t orr_post_hash(const orr_kernel *kernel);
void orr_post_free_all(orr_post_office *office);

/* orr_context.post and orr_context.defer */
orr_status orr_post_send(orr_context *orr, orr_callback handle, const void *payload,
                         uint32_t bytes);
orr_status orr_post_defer(orr_context *orr, orr_callback handle, const void *payload,
                          uint32_t bytes);

#endif
