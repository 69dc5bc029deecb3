/* A post carries a ticket and never a pointer, because it may outlast its sender. */
#include "errand.h"

#include "grammar.h"
#include "monotonic.h"
#include "self.h"

enum {
    PATIENCE_SECONDS = 30,
};

struct errand {
    errand *next;
    uint64_t ticket;
    void *data;
    bool is_taken; /* the frame thread is using `data`, so the sender must stay */
    bool is_done;
    orr_status status;
    char message[MAX_MESSAGE_BYTES];
};

void errand_open(errand_desk *desk)
{
    /* Posts from before the plugin was last disabled must match no new ticket. */
    *desk = (errand_desk){.last_ticket = (uint64_t)monotonic_ns()};
    pthread_mutex_init(&desk->lock, NULL);
    pthread_cond_init(&desk->moved, NULL);
}

void errand_close(errand_desk *desk, uint64_t last_frame)
{
    pthread_mutex_lock(&desk->lock);
    desk->is_closed = true;
    desk->last_frame = last_frame;
    pthread_cond_broadcast(&desk->moved);
    pthread_mutex_unlock(&desk->lock);
}

void errand_free(errand_desk *desk)
{
    pthread_cond_destroy(&desk->moved);
    pthread_mutex_destroy(&desk->lock);
}

/* Where the errand is in the list; or else, its end. */
static errand **place_of(errand_desk *desk, uint64_t ticket)
{
    errand **link = &desk->waiting;
    while (*link && (*link)->ticket != ticket)
        link = &(*link)->next;
    return link;
}

static orr_status await(orr_context *orr, errand_desk *desk, const errand *own)
{
    const struct timespec deadline =
        monotonic_timespec(monotonic_ns() + PATIENCE_SECONDS * ORR_SECOND);
    for (bool is_late = false; !own->is_done;) {
        if (desk->is_closed)
            return orr->fail(orr, ORR_CLOSED, "the server stopped before it could answer");
        if (own->is_taken)
            pthread_cond_wait(&desk->moved, &desk->lock);
        else if (!is_late)
            is_late = pthread_cond_clockwait(&desk->moved, &desk->lock, CLOCK_MONOTONIC, &deadline);
        else
            return orr->fail(orr, ORR_FAILED,
                             "the server has ended no frame for %d s; it may have hung",
                             PATIENCE_SECONDS);
    }
    return own->status == ORR_OK ? ORR_OK : orr->fail(orr, own->status, "%s", own->message);
}

orr_status errand_post(orr_context *orr, const char *callback, void *payload, uint32_t bytes,
                       void *data)
{
    control_self *self = orr->self;
    errand_desk *desk = &self->desk;
    pthread_mutex_lock(&desk->lock);
    errand own = {.next = desk->waiting, .ticket = ++desk->last_ticket, .data = data};
    desk->waiting = &own;
    memcpy(payload, &own.ticket, sizeof own.ticket);

    orr_status status =
        desk->is_closed ? ORR_OK : orr->post(orr, orr->callback(orr, callback), payload, bytes);
    if (status == ORR_OK) {
        self->clock->nudge(self->clock);
        status = await(orr, desk, &own);
    }
    *place_of(desk, own.ticket) = own.next;
    pthread_mutex_unlock(&desk->lock);
    return status;
}

void *errand_take(orr_context *orr, uint64_t ticket)
{
    errand_desk *desk = &((control_self *)orr->self)->desk;
    void *data = NULL;
    pthread_mutex_lock(&desk->lock);
    errand *found = *place_of(desk, ticket);
    if (found && !found->is_done) {
        found->is_taken = true;
        data = found->data;
    }
    pthread_mutex_unlock(&desk->lock);
    return data;
}

orr_status errand_finish(orr_context *orr, uint64_t ticket, orr_status status)
{
    errand_desk *desk = &((control_self *)orr->self)->desk;
    pthread_mutex_lock(&desk->lock);
    errand *found = *place_of(desk, ticket);
    if (found && !found->is_done) {
        snprintf(found->message, sizeof found->message, "%s", orr->error(orr));
        found->status = status;
        found->is_done = true;
        status = ORR_OK;
        pthread_cond_broadcast(&desk->moved);
    }
    pthread_mutex_unlock(&desk->lock);
    return status;
}

typedef struct task_call {
    errand_task *task;
    void *data;
} task_call;

orr_status errand_run(orr_context *orr, errand_task *task, void *data)
{
    uint64_t ticket = 0;
    return errand_post(orr, "on_errand", &ticket, sizeof ticket, &(task_call){task, data});
}

orr_status on_errand(orr_context *orr, void *payload, uint32_t bytes)
{
    const uint64_t ticket = bytes == sizeof ticket ? *(const uint64_t *)payload : 0;
    const task_call *call = errand_take(orr, ticket);
    return call ? errand_finish(orr, ticket, call->task(orr, call->data)) : ORR_OK;
}
