#include "queue.h"

enum {
    LINK = QUEUE_CHUNK - 1,
    /* Words for one batch's pushes, should they also start a chunk in every bucket. */
    HEADROOM = (ORR_NOWHERE + QUEUE_BUCKETS) * QUEUE_CHUNK,
};

/* It doubles, so that a search like an earlier one finds room without allocating. */
static orr_status make_room(orr_context *orr, const bucket_queue *queue)
{
    const uint32_t bytes = (queue->fresh + HEADROOM) * (uint32_t)sizeof(uint32_t);
    return bytes <= queue->pool->count ? ORR_OK : orr->resize(orr, queue->pool, 2 * bytes);
}

orr_status queue_start(orr_context *orr, bucket_queue *queue, uint32_t place, uint16_t key)
{
    *queue =
        (bucket_queue){.pool = queue->pool, .fresh = QUEUE_CHUNK, .present = queue_bucket_of(key)};
    for (uint32_t bucket = 0; bucket < QUEUE_BUCKETS; bucket++)
        queue->ends[bucket] = LINK;
    ORR_TRY(make_room(orr, queue));
    queue_push(queue, place, key);
    return ORR_OK;
}

void queue_add_chunk(bucket_queue *queue, uint32_t bucket)
{
    uint32_t *words = queue->pool->rows;
    const uint32_t chunk = queue->spare ? queue->spare : queue->fresh;
    if (queue->spare)
        queue->spare = words[chunk + LINK];
    else
        queue->fresh += QUEUE_CHUNK;

    if (queue->filled >> bucket & 1)
        words[queue->ends[bucket]] = chunk;
    else
        queue->firsts[bucket] = chunk;
    queue->filled |= UINT64_C(1) << bucket;
    queue->ends[bucket] = chunk;
}

/* Moves the first chunk of the lowest bucket to the spares. Its places last until a push. */
static const uint32_t *take_chunk(bucket_queue *queue, uint32_t *count)
{
    const uint64_t ahead = queue->filled & UINT64_MAX << queue->present;
    const uint32_t bucket = (uint32_t)__builtin_ctzll(ahead ? ahead : queue->filled);
    uint32_t *words = queue->pool->rows;
    const uint32_t chunk = queue->firsts[bucket];
    if (queue->ends[bucket] - chunk <= LINK) {
        *count = queue->ends[bucket] - chunk;
        queue->ends[bucket] = LINK;
        queue->filled &= ~(UINT64_C(1) << bucket);
    } else {
        *count = LINK;
        queue->firsts[bucket] = words[chunk + LINK];
    }
    words[chunk + LINK] = queue->spare;
    queue->spare = chunk;
    queue->present = bucket;
    return words + chunk;
}

/* The loop has no branch to mispredict, so the cache misses of a whole batch overlap. It
 * fetches both ends of the rows that the survey will load, which may lie in two lines. */
orr_status queue_settle(orr_context *orr, bucket_queue *queue, const sheet *on, queue_batch *batch)
{
    ORR_TRY(make_room(orr, queue));
    uint32_t count = 0;
    const uint32_t *places = take_chunk(queue, &count);
    sheet_mark *marks = on->marks;
    const size_t stride = on->stride;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t place = places[i];
        sheet_mark *mark = marks + place;
        __builtin_prefetch(mark - stride - 1);
        __builtin_prefetch(mark - stride + 2);
        __builtin_prefetch(mark + stride - 1);
        __builtin_prefetch(mark + stride + 2);
        batch->places[kept] = place;
        kept += !(*mark & MARK_SETTLED);
        *mark |= MARK_SETTLED;
    }
    batch->count = kept;
    return ORR_OK;
}
