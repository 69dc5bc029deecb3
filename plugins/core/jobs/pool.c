#include "pool.h"

#include "monotonic.h"
#include "thread.h"

#include <sched.h>
#include <string.h>

/* About what it costs to put a thread to sleep and wake it again. */
#define SPIN_NS 50000

typedef bool pool_condition(worker_pool *pool);

static bool has_news(worker_pool *pool)
{
    return pool->unclaimed > 0 || pool->is_stopping;
}

static bool is_finished(worker_pool *pool)
{
    return pool->on_shift == 0;
}

/* Returns whether the condition came true in time. */
static bool spin_until(worker_pool *pool, pool_condition *condition)
{
    if (condition(pool))
        return true;
    for (const int64_t end_ns = monotonic_ns() + pool->spin_ns; monotonic_ns() < end_ns;) {
#if defined(__x86_64__)
        __builtin_ia32_pause();
#endif
        if (condition(pool))
            return true;
    }
    return false;
}

static void sleep_until(worker_pool *pool, pool_condition *condition, pthread_cond_t *signal)
{
    pthread_mutex_lock(&pool->lock);
    while (!condition(pool))
        pthread_cond_wait(signal, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

/* Passing through the lock means that a sleeper has either not yet looked at its condition, or is
 * already waiting for the signal. */
static void wake_one(worker_pool *pool, pthread_cond_t *signal)
{
    pthread_mutex_lock(&pool->lock);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(signal);
}

/* Each thread that joins in wakes two more, for as long as pieces are left. So the frame thread
 * pays for two wake-ups at most, and a short task leaves the rest of a large pool asleep. */
static void recruit(worker_pool *pool)
{
    for (unsigned woken = 0; woken < 2 && woken < pool->sleepers && woken < pool->unclaimed;
         woken++)
        wake_one(pool, &pool->work_arrived);
}

static void run_piece(const pool_task *task, uint32_t piece)
{
    const uint32_t begin = piece * task->grain;
    const uint32_t rest = task->count - begin;
    task->job(task->data, piece, begin, begin + (rest < task->grain ? rest : task->grain));
}

/* One thread's part in one task. */
typedef struct shift {
    worker_pool *pool;
    int64_t claim; /* how many pieces were unclaimed, its own included; less than 1 is none */
    uint32_t pieces_done;
} shift;

static int64_t claim_piece(worker_pool *pool)
{
    return atomic_fetch_sub(&pool->unclaimed, 1);
}

/* A fault may end this at any instruction, so it takes no lock, and nobody waits on its counts. */
static void run_pieces(void *data)
{
    shift *own = data;
    const pool_task task = own->pool->task;
    for (; own->claim > 0; own->claim = claim_piece(own->pool)) {
        run_piece(&task, task.pieces - (uint32_t)own->claim);
        own->pieces_done++;
    }
}

static void work_shift(shift *own)
{
    worker_pool *pool = own->pool;
    recruit(pool);
    if (pool->orr->run_job(pool->orr, run_pieces, own) != ORR_OK) {
        pool->unclaimed = 0;
        pool->has_faulted = true;
    }
}

static void *work(void *data)
{
    worker_pool *pool = data;
    while (!pool->is_stopping) {
        if (!spin_until(pool, has_news)) {
            pool->sleepers++;
            sleep_until(pool, has_news, &pool->work_arrived);
            pool->sleepers--;
        }
        /* The claim comes before `run_job`: only then is the frame thread sure to be waiting, with
         * the rights that are to be copied. */
        pool->on_shift++;
        shift own = {.pool = pool, .claim = claim_piece(pool)};
        if (own.claim > 0)
            work_shift(&own);
        if (--pool->on_shift == 0)
            wake_one(pool, &pool->work_finished);
    }
    return NULL;
}

static void run_alone(void *data)
{
    const pool_task *task = data;
    for (uint32_t piece = 0; piece < task->pieces; piece++)
        run_piece(task, piece);
}

orr_status pool_run(worker_pool *pool, const pool_task *task, uint32_t *pieces_shared)
{
    orr_context *orr = pool->orr;
    pool->task = *task;
    *pieces_shared = 0;
    if (pool->thread_count == 0 || task->pieces < 2)
        return orr->run_job(orr, run_alone, &pool->task);

    pool->unclaimed = task->pieces - 1;
    shift own = {.pool = pool, .claim = task->pieces};
    work_shift(&own);
    if (!spin_until(pool, is_finished))
        sleep_until(pool, is_finished, &pool->work_finished);
    if (pool->has_faulted) {
        pool->has_faulted = false;
        return orr->fail(orr, ORR_FAULTED, "a job has faulted");
    }
    *pieces_shared = task->pieces - own.pieces_done;
    return ORR_OK;
}

static uint32_t core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
}

static int start_threads(worker_pool *pool, uint32_t count)
{
    for (; pool->thread_count < count; pool->thread_count++) {
        const int error =
            thread_start(&pool->threads[pool->thread_count], "orrery-worker", work, pool);
        if (error)
            return error;
    }
    return 0;
}

orr_status pool_start(worker_pool *pool, orr_context *orr, uint32_t workers)
{
    pool->orr = orr;
    /* With more workers than cores, one that spins keeps another from its work. */
    pool->spin_ns = workers <= core_count() ? SPIN_NS : 0;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_arrived, NULL);
    pthread_cond_init(&pool->work_finished, NULL);
    const int error = start_threads(pool, workers - 1);
    if (!error)
        return ORR_OK;
    pool_stop(pool);
    return orr->fail(orr, ORR_FAILED, "only %u of %u workers could start: %s; lower [jobs] workers",
                     pool->thread_count + 1, workers, strerror(error));
}

void pool_stop(worker_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->is_stopping = true;
    pthread_cond_broadcast(&pool->work_arrived);
    pthread_mutex_unlock(&pool->lock);
    for (uint32_t i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->work_finished);
    pthread_cond_destroy(&pool->work_arrived);
    pthread_mutex_destroy(&pool->lock);
}
