/* The timers of one scope: a binary heap by due time, and a slot for each timer that says where in
 * the heap it is, so that cancelling needs no search. */
#ifndef TIMERS_QUEUE_H
#define TIMERS_QUEUE_H

#include <orrery/api/timers.h>

#define MAX_TIMERS 4000000 /* in one scope */

typedef struct heap_entry {
    int64_t due_ns;  /* on its scope's clock */
    uint64_t serial; /* counts every timer ever set, from 1 */
    uint32_t slot;
} heap_entry;

typedef struct timer_slot {
    orr_timer handle; /* null in a free slot */
    orr_callback callback;
    uint64_t argument;
    uint64_t owner;    /* a hash of the name of the plugin that set it */
    int64_t period_ns; /* 0 if it fires once */
    uint32_t place;    /* in the heap; in a free slot, the index of the next free one */
} timer_slot;

typedef struct queue_state {
    int64_t last_turn_ns; /* the scope's time in the latest turn of `timers` */
    uint32_t first_free;  /* counts only while there are more slots than timers */
} queue_state;

typedef struct timer_queue {
    const orr_block *heap;
    const orr_block *slots;
    const orr_block *state;
} timer_queue;

static inline timer_slot *queue_slot(const timer_queue *queue, uint32_t index)
{
    return (timer_slot *)queue->slots->rows + index;
}

/* The timer that is due first, or null. */
static inline const heap_entry *queue_first(const timer_queue *queue)
{
    return queue->heap->count ? queue->heap->rows : NULL;
}

/* Finds or makes the scope's blocks. */
orr_status queue_attach(orr_context *orr, timer_queue *queue, orr_scope scope);

/* Gives the index of a slot for the caller to fill in, all but its `place`. */
orr_status queue_insert(orr_context *orr, const timer_queue *queue, int64_t due_ns, uint64_t serial,
                        uint32_t *index);

void queue_remove(orr_context *orr, const timer_queue *queue, uint32_t index);

void queue_postpone_first(const timer_queue *queue, int64_t due_ns);

/* How many timers are due by `now_ns`. */
uint32_t queue_count_due(const timer_queue *queue, int64_t now_ns);

#endif
