/* A bucket queue of places. It orders them by a key of 16 bits that may wrap around, and only as
 * finely as a bucket is wide. No key is below the present bucket, or half a turn beyond it.
 *
 * Buckets are chains of chunks from one pool. The chunk that was emptied last is filled next, so
 * the queue touches little more memory than its places take. */
#ifndef NAV_QUEUE_H
#define NAV_QUEUE_H

#include "sheet.h"

#include <orrery/context.h>

enum {
    QUEUE_BUCKET_WIDTH = 512,
    QUEUE_BUCKETS = 64,
    QUEUE_CHUNK = 128, /* words; the last is the link to the next chunk */
};

_Static_assert((int)QUEUE_BUCKET_WIDTH <= (int)CHEAPEST_STEP,
               "no cell may improve another in its own bucket");

/* Chunks and ends are indexes into the pool. The chunk at 0 is not used, so that 0 means none. */
typedef struct bucket_queue {
    const orr_block *pool;
    uint32_t fresh;   /* the first chunk that has not been used yet */
    uint32_t spare;   /* a chain of emptied chunks */
    uint32_t present; /* the bucket that is being emptied */
    uint64_t filled;  /* a bit for each bucket that holds something */
    uint32_t firsts[QUEUE_BUCKETS];
    uint32_t
        ends[QUEUE_BUCKETS]; /* where the next place goes; a link's index if there is no room */
} bucket_queue;

/* Up to a chunk of places, from one bucket. */
typedef struct queue_batch {
    uint32_t count;
    uint32_t places[QUEUE_CHUNK];
} queue_batch;

static inline uint32_t queue_bucket_of(uint16_t key)
{
    return key / QUEUE_BUCKET_WIDTH % QUEUE_BUCKETS;
}

/* Empties the queue, and adds its first place. `pool` must be set. */
orr_status queue_start(orr_context *orr, bucket_queue *queue, uint32_t place, uint16_t key);

/* Takes the oldest places of the lowest bucket, and marks them settled. Those that already are
 * have been queued twice, and are left out. It makes room to push every neighbour of the rest.
 * The queue must not be empty. */
orr_status queue_settle(orr_context *orr, bucket_queue *queue, const sheet *on, queue_batch *batch);

/* For `queue_push`. */
void queue_add_chunk(bucket_queue *queue, uint32_t bucket);

static inline void queue_push(bucket_queue *queue, uint32_t place, uint16_t key)
{
    const uint32_t bucket = queue_bucket_of(key);
    if (__builtin_expect((queue->ends[bucket] + 1) % QUEUE_CHUNK == 0, 0))
        queue_add_chunk(queue, bucket);
    ((uint32_t *)queue->pool->rows)[queue->ends[bucket]++] = place;
}

#endif
