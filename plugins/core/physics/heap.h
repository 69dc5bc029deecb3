/* A binary heap in the caller's memory, least first. It sorts too, since `qsort` may allocate. */
#ifndef PHYSICS_HEAP_H
#define PHYSICS_HEAP_H

#include <orrery/base.h>

typedef struct ranked {
    uint64_t major;
    uint64_t minor;
    uint32_t value; /* no part of the order */
} ranked;

typedef struct heap {
    ranked *items;
    uint32_t count;
} heap;

static inline bool ranks_before(ranked a, ranked b)
{
    return a.major != b.major ? a.major < b.major : a.minor < b.minor;
}

static inline void heap_push(heap *queue, ranked item)
{
    uint32_t hole = queue->count++;
    for (; hole && ranks_before(item, queue->items[(hole - 1) / 2]); hole = (hole - 1) / 2)
        queue->items[hole] = queue->items[(hole - 1) / 2];
    queue->items[hole] = item;
}

static inline ranked heap_pop(heap *queue)
{
    ranked *items = queue->items;
    const ranked first = items[0];
    const ranked last = items[--queue->count];
    uint32_t hole = 0;
    for (uint32_t child = 1; child < queue->count; hole = child, child = 2 * hole + 1) {
        child += child + 1 < queue->count && ranks_before(items[child + 1], items[child]);
        if (!ranks_before(items[child], last))
            break;
        items[hole] = items[child];
    }
    items[hole] = last;
    return first;
}

#endif
