/* Threads that help the frame thread through one task at a time. */
#ifndef JOBS_POOL_H
#define JOBS_POOL_H

#include <orrery/api/jobs.h>
#include <orrery/context.h>

#include <pthread.h>
#include <stdatomic.h>

enum {
    MAX_WORKERS = 64, /* the frame thread is one of them */
    CACHE_LINE_BYTES = 64,
};

typedef struct pool_task {
    orr_job *job;
    void *data;
    uint32_t count;
    uint32_t grain;
    uint32_t pieces;
} pool_task;

typedef struct worker_pool {
    orr_context *orr;
    int64_t spin_ns;
    uint32_t thread_count;
    pthread_t threads[MAX_WORKERS - 1];

    pthread_mutex_t lock; /* only for sleeping and waking */
    pthread_cond_t work_arrived;
    pthread_cond_t work_finished;
    atomic_uint sleepers;
    atomic_bool is_stopping;

    /* A thread reads the task only while it holds a piece, and the task is replaced only when no
     * piece is left and nobody is on shift. So nobody has to wait for a thread that sleeps. */
    pool_task task;

    char before_counters[CACHE_LINE_BYTES];
    _Atomic int64_t unclaimed; /* goes below zero as threads find nothing left */
    atomic_uint on_shift;      /* workers that hold a piece, or are about to claim one */
    atomic_bool has_faulted;
    char after_counters[CACHE_LINE_BYTES];
} worker_pool;

/* `pool` is zeroed. After a failure there is nothing to stop. */
orr_status pool_start(worker_pool *pool, orr_context *orr, uint32_t workers);
void pool_stop(worker_pool *pool);

/* Returns when every thread has left the task, with the number of pieces that other threads took.
 * After a fault, the pieces that nobody has claimed are skipped. */
orr_status pool_run(worker_pool *pool, const pool_task *task, uint32_t *pieces_shared);

#endif
