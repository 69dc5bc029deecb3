/* What falls due when: a binary heap in a block, with the soonest first. Each thing on it is told
 * its place whenever it moves, so that it can be taken off without a search. */
#ifndef COMMON_AGENDA_H
#define COMMON_AGENDA_H

#include <orrery/context.h>

typedef struct agenda_entry {
    int64_t due_ns;
    uint64_t handle; /* of two that are due together, the lower goes first */
} agenda_entry;

/* Defines `variable` as the type of an agenda's block. */
#define AGENDA_TYPE(variable)                                                                      \
    ORR_TYPE(variable, agenda_entry, ORR_FIELD(agenda_entry, due_ns, ORR_I64),                     \
             ORR_FIELD(agenda_entry, handle, ORR_HANDLE))

typedef struct agenda {
    const orr_block *heap;
    void (*seat)(const void *owner, uint64_t handle, uint32_t place);
    const void *owner;
} agenda;

/* Simulated time ends at INT64_MAX, so what would fall due later never does. */
static inline int64_t agenda_later(int64_t time_ns, int64_t delay_ns)
{
    return delay_ns > INT64_MAX - time_ns ? INT64_MAX : time_ns + delay_ns;
}

static inline bool agenda_is_sooner(agenda_entry a, agenda_entry b)
{
    return a.due_ns != b.due_ns ? a.due_ns < b.due_ns : a.handle < b.handle;
}

static inline void agenda_seat(agenda list, uint32_t place, agenda_entry entry)
{
    ((agenda_entry *)list.heap->rows)[place] = entry;
    list.seat(list.owner, entry.handle, place);
}

/* Writes over the row at `place`, and moves the entry up or down to where it belongs. To add one,
 * grow the block by a row and put it there. */
static inline void agenda_put(agenda list, uint32_t place, agenda_entry entry)
{
    const agenda_entry *heap = list.heap->rows;
    const uint32_t count = list.heap->count;
    for (; place > 0 && agenda_is_sooner(entry, heap[(place - 1) / 2]); place = (place - 1) / 2)
        agenda_seat(list, place, heap[(place - 1) / 2]);
    for (uint32_t child = 2 * place + 1; child < count; place = child, child = 2 * place + 1) {
        /* Far down a large heap each step would wait for memory. These are the three cache lines
         * with the eight rows that are three levels below. */
        const size_t below = 8 * (size_t)place + 7;
        if (below + 7 < count) {
            __builtin_prefetch(&heap[below]);
            __builtin_prefetch(&heap[below + 4]);
            __builtin_prefetch(&heap[below + 7]);
        }
        child += child + 1 < count && agenda_is_sooner(heap[child + 1], heap[child]);
        if (!agenda_is_sooner(heap[child], entry))
            break;
        agenda_seat(list, place, heap[child]);
    }
    agenda_seat(list, place, entry);
}

static inline orr_status agenda_remove(orr_context *orr, agenda list, uint32_t place)
{
    const uint32_t rest = list.heap->count - 1;
    const agenda_entry last = ((const agenda_entry *)list.heap->rows)[rest];
    ORR_TRY(orr->resize(orr, list.heap, rest));
    if (place < rest)
        agenda_put(list, place, last);
    return ORR_OK;
}

#endif
