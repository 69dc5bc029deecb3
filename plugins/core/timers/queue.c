#include "queue.h"

#include <stdio.h>

ORR_TYPE(entry_type, heap_entry, ORR_FIELD(heap_entry, due_ns, ORR_I64),
         ORR_FIELD(heap_entry, serial, ORR_U64), ORR_FIELD(heap_entry, slot, ORR_U32));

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

static bool is_before(const heap_entry *a, const heap_entry *b)
{
    return a->due_ns != b->due_ns ? a->due_ns < b->due_ns : a->serial < b->serial;
}

static void put(const timer_queue *queue, uint32_t place, heap_entry entry)
{
    ((heap_entry *)queue->heap->rows)[place] = entry;
    queue_slot(queue, entry.slot)->place = place;
}

/* Moves the hole at `place` up or down to where `entry` belongs, and fills it. */
static void settle(const timer_queue *queue, uint32_t place, heap_entry entry)
{
    const heap_entry *heap = queue->heap->rows;
    const uint32_t count = queue->heap->count;
    for (; place > 0 && is_before(&entry, &heap[(place - 1) / 2]); place = (place - 1) / 2)
        put(queue, place, heap[(place - 1) / 2]);
    for (uint32_t child = 2 * place + 1; child < count; place = child, child = 2 * place + 1) {
        if (child + 1 < count && is_before(&heap[child + 1], &heap[child]))
            child++;
        if (!is_before(&heap[child], &entry))
            break;
        put(queue, place, heap[child]);
    }
    put(queue, place, entry);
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

orr_status queue_insert(orr_context *orr, const timer_queue *queue, int64_t due_ns, uint64_t serial,
                        uint32_t *index)
{
    const uint32_t count = queue->heap->count;
    if (count == MAX_TIMERS)
        return orr->fail(orr, ORR_LIMIT, "a scope holds at most %d timers", MAX_TIMERS);
    ORR_TRY(orr->resize(orr, queue->heap, count + 1));
    const orr_status status = take_slot(orr, queue, count, index);
    if (status == ORR_OK)
        settle(queue, count, (heap_entry){due_ns, serial, *index});
    else
        orr->resize(orr, queue->heap, count);
    return status;
}

void queue_remove(orr_context *orr, const timer_queue *queue, uint32_t index)
{
    const uint32_t place = queue_slot(queue, index)->place;
    const uint32_t rest = queue->heap->count - 1;
    const heap_entry last = ((const heap_entry *)queue->heap->rows)[rest];
    orr->resize(orr, queue->heap, rest); /* only growing can fail */
    if (place < rest)
        settle(queue, place, last);

    queue_state *state = queue->state->rows;
    *queue_slot(queue, index) = (timer_slot){.place = state->first_free};
    state->first_free = index;
}

void queue_postpone_first(const timer_queue *queue, int64_t due_ns)
{
    heap_entry entry = *(const heap_entry *)queue->heap->rows;
    entry.due_ns = due_ns;
    settle(queue, 0, entry);
}

uint32_t queue_count_due(const timer_queue *queue, int64_t now_ns)
{
    const heap_entry *heap = queue->heap->rows;
    uint32_t due = 0;
    for (uint32_t place = 0; place < queue->heap->count; place++)
        due += heap[place].due_ns <= now_ns;
    return due;
}
