#include "queue.h"

#include <stdio.h>

AGENDA_TYPE(entry_type);

ORR_TYPE(slot_type, timer_slot, ORR_FIELD(timer_slot, handle, ORR_HANDLE),
         ORR_FIELD(timer_slot, callback, ORR_HANDLE), ORR_FIELD(timer_slot, argument, ORR_U64),
         ORR_FIELD(timer_slot, owner, ORR_U64), ORR_FIELD(timer_slot, period_ns, ORR_I64),
         ORR_FIELD(timer_slot, place, ORR_U32));

ORR_TYPE(state_type, queue_state, ORR_FIELD(queue_state, last_turn_ns, ORR_I64),
         ORR_FIELD(queue_state, first_free, ORR_U32));

static orr_status find_block(orr_context *orr, orr_scope scope, const char *part,
                             const orr_type *type, uint32_t rows, const orr_block **block)
{
    static const char *const scopes[] = {"persistent", "session", "world", "level"};
    char name[32];
    snprintf(name, sizeof name, "%s_%s", scopes[scope], part);
    const orr_block_info info = {
        .size = sizeof info, .name = name, .type = type, .scope = scope, .rows = rows};
    return orr->make_block(orr, &info, block);
}

orr_status queue_attach(orr_context *orr, timer_queue *queue, orr_scope scope)
{
    ORR_TRY(find_block(orr, scope, "heap", &entry_type, 0, &queue->heap));
    ORR_TRY(find_block(orr, scope, "slots", &slot_type, 0, &queue->slots));
    return find_block(orr, scope, "state", &state_type, 1, &queue->state);
}

static void seat(const void *queue, uint64_t handle, uint32_t place)
{
    queue_slot(queue, timer_index(handle))->place = place;
}

static agenda agenda_of(const timer_queue *queue)
{
    return (agenda){queue->heap, seat, queue};
}

static orr_status take_slot(orr_context *orr, const timer_queue *queue, uint32_t taken,
                            uint32_t *index)
{
    if (taken == queue->slots->count) {
        *index = taken;
        return orr->resize(orr, queue->slots, taken + 1);
    }
    queue_state *state = queue->state->rows;
    *index = state->first_free;
    state->first_free = queue_slot(queue, *index)->place;
    return ORR_OK;
}

orr_status queue_insert(orr_context *orr, const timer_queue *queue, int64_t due_ns,
                        timer_slot *timer)
{
    const uint32_t count = queue->heap->count;
    if (count == MAX_TIMERS)
        return orr->fail(orr, ORR_LIMIT, "a scope holds at most %d timers", MAX_TIMERS);
    ORR_TRY(orr->resize(orr, queue->heap, count + 1));
    uint32_t index = 0;
    const orr_status status = take_slot(orr, queue, count, &index);
    if (status != ORR_OK) {
        orr->resize(orr, queue->heap, count);
        return status;
    }
    timer->handle |= index + 1;
    *queue_slot(queue, index) = *timer;
    agenda_put(agenda_of(queue), count, (agenda_entry){due_ns, timer->handle});
    return ORR_OK;
}

void queue_remove(orr_context *orr, const timer_queue *queue, uint32_t index)
{
    agenda_remove(orr, agenda_of(queue), queue_slot(queue, index)->place); /* only growing fails */

    queue_state *state = queue->state->rows;
    *queue_slot(queue, index) = (timer_slot){.place = state->first_free};
    state->first_free = index;
}

void queue_move(const timer_queue *queue, orr_timer timer, int64_t due_ns)
{
    agenda_put(agenda_of(queue), queue_slot(queue, timer_index(timer))->place,
               (agenda_entry){due_ns, timer});
}

uint32_t queue_count_due(const timer_queue *queue, int64_t now_ns)
{
    const agenda_entry *heap = queue->heap->rows;
    uint32_t due = 0;
    for (uint32_t place = 0; place < queue->heap->count; place++)
        due += heap[place].due_ns <= now_ns;
    return due;
}
