/* The timers of one scope: a slot for each, and an agenda of their due times on its clock. */
#ifndef TIMERS_QUEUE_H
#define TIMERS_QUEUE_H

#include "agenda.h"

#include <orrery/api/timers.h>

#define MAX_TIMERS 4000000 /* in one scope */

/* From the top, a handle is 40 bits of the timer's serial, its scope, and its slot plus one. The
 * serial counts every timer ever set, so handles sort in the order of their setting, and an old one
 * stays stale when its scope opens again. */
enum {
    SLOT_BITS = 22,
    SCOPE_BITS = 2,
};

_Static_assert(MAX_TIMERS < 1 << SLOT_BITS, "every slot has a handle");

static inline uint64_t timer_serial(orr_timer timer)
{
    return timer >> (SCOPE_BITS + SLOT_BITS);
}

static inline orr_scope timer_scope(orr_timer timer)
{
    return (timer >> SLOT_BITS) % (1U << SCOPE_BITS);
}

static inline uint32_t timer_index(orr_timer timer)
{
    return (uint32_t)(timer % (1U << SLOT_BITS)) - 1;
}

typedef struct timer_slot {
    orr_timer handle; /* null in a free slot */
    orr_callback callback;
    uint64_t argument;
    uint64_t owner;    /* the id of the plugin that set it */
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

static inline bool queue_holds(const timer_queue *queue, orr_timer timer)
{
    const uint32_t index = timer_index(timer);
    return index < queue->slots->count && queue_slot(queue, index)->handle == timer;
}

/* The timer that is due first, or null. */
static inline const agenda_entry *queue_first(const timer_queue *queue)
{
    return queue->heap->count ? queue->heap->rows : NULL;
}

/* Finds or makes the scope's blocks. */
orr_status queue_attach(orr_context *orr, timer_queue *queue, orr_scope scope);

/* Takes a timer whose handle has its serial and scope, and adds the slot to that. */
orr_status queue_insert(orr_context *orr, const timer_queue *queue, int64_t due_ns,
                        timer_slot *timer);

void queue_remove(orr_context *orr, const timer_queue *queue, uint32_t index);

/* Gives a pending timer another due time. */
void queue_move(const timer_queue *queue, orr_timer timer, int64_t due_ns);

/* How many timers are due by `now_ns`. */
uint32_t queue_count_due(const timer_queue *queue, int64_t now_ns);

#endif
