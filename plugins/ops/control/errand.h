/* Errands: work that another thread has the frame thread do in Idle, and waits for. */
#ifndef CONTROL_ERRAND_H
#define CONTROL_ERRAND_H

#include <orrery/plugin.h>

#include <pthread.h>

typedef orr_status errand_task(orr_context *orr, void *data);

typedef struct errand errand;

typedef struct errand_desk {
    pthread_mutex_t lock;
    pthread_cond_t moved;
    errand *waiting;
    uint64_t last_ticket;
    bool is_closed;
    uint64_t last_frame; /* once it is closed */
} errand_desk;

void errand_open(errand_desk *desk);

/* Sends away those who wait, and any who come later, with ORR_CLOSED. */
void errand_close(errand_desk *desk, uint64_t last_frame);
void errand_free(errand_desk *desk);

/* Gives the task's status and message. It runs once, even if a recovery runs its post again. */
orr_status errand_run(orr_context *orr, errand_task *task, void *data);

/* For work that a recovery undoes, and that must then be done again with nobody waiting. It posts
 * `payload`, which starts with room for a ticket, to a callback that calls the two below. */
orr_status errand_post(orr_context *orr, const char *callback, void *payload, uint32_t bytes,
                       void *data);

/* The sender's `data`; null if the sender has gone. */
void *errand_take(orr_context *orr, uint64_t ticket);

/* Hands `status` to the sender. If there is none, it is returned, for the kernel to log. */
orr_status errand_finish(orr_context *orr, uint64_t ticket, orr_status status);

orr_status on_errand(orr_context *orr, void *payload, uint32_t bytes);

#endif
