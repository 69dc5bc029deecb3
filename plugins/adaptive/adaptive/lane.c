#include "lane.h"

#include <stdlib.h>

void lane_init(lane *l, orr_context *orr, bool is_shared)
{
    *l = (lane){.orr = orr, .is_shared = is_shared, .lock = PTHREAD_MUTEX_INITIALIZER};
}

void lane_free(lane *l)
{
    free(l->waiting.items);
    free(l->taken.items);
    pthread_mutex_destroy(&l->lock);
}

static orr_status append(lane *l, const letter *head, const void *payload)
{
    const size_t footprint = letter_footprint(head);
    /* Nobody could post an outcome again, and the limit on tasks bounds them. */
    if (l->waiting.used + footprint > MAX_LANE_BYTES && head->route != ROUTE_OUTCOME)
        return FAIL(l->orr, ORR_LIMIT, "more than %d MiB of posted work would wait in one lane",
                    MAX_LANE_BYTES >> 20);
    letter *added = buffer_extend(l->orr, &l->waiting, footprint);
    if (!added)
        return ORR_NO_MEMORY;
    memset((char *)added + footprint - sizeof(uint64_t), 0, sizeof(uint64_t));
    *added = *head;
    if (head->bytes)
        memcpy(added + 1, payload, head->bytes);
    atomic_store_explicit(&l->has_letters, true, memory_order_release);
    return ORR_OK;
}

/* One that is not shared is never locked, as a recovery may jump out of any line of this. */
orr_status lane_push(lane *l, letter head, const void *payload)
{
    if (!l->is_shared)
        return append(l, &head, payload);
    pthread_mutex_lock(&l->lock);
    const orr_status status = append(l, &head, payload);
    pthread_mutex_unlock(&l->lock);
    return status;
}

const buffer *lane_take(lane *l)
{
    l->taken.used = 0;
    if (!atomic_load_explicit(&l->has_letters, memory_order_acquire))
        return &l->taken;
    if (l->is_shared)
        pthread_mutex_lock(&l->lock);
    buffer_swap(&l->waiting, &l->taken);
    atomic_store_explicit(&l->has_letters, false, memory_order_relaxed);
    if (l->is_shared)
        pthread_mutex_unlock(&l->lock);
    return &l->taken;
}

void lane_remove(lane *l, letter *item)
{
    const size_t footprint = letter_footprint(item);
    const char *end = (const char *)l->waiting.items + l->waiting.used;
    const char *rest = (const char *)item + footprint;
    memmove(item, rest, (size_t)(end - rest));
    l->waiting.used -= footprint;
}

void lane_clear(lane *l)
{
    l->waiting.used = l->taken.used = 0;
    atomic_store_explicit(&l->has_letters, false, memory_order_relaxed);
}
