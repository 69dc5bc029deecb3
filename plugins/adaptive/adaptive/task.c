#include "task.h"

#include "runner.h"
#include "thread.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct job {
    orr_task view;
    struct job *next;
    const task_pool *pool;
    letter outcome; /* with its payload after it */
} job;

void task_init(task_pool *pool)
{
    *pool = (task_pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                        .has_news = PTHREAD_COND_INITIALIZER,
                        .end = &pool->first};
}

static orr_status check_may_start(runner *r)
{
    orr_context *orr = r->view.orr;
    uint32_t count = 0;
    ORR_TRY(runner_check_thread(r));
    if (!r->view.time || !runner_is_here(r))
        return FAIL(orr, ORR_WRONG_PHASE,
                    "no task starts outside a step; post an intent that starts it");
    ORR_TRY(graph_admit_write(r->graph));
    EACH_LETTER (other, &r->started.waiting)
        count++;
    if (count >= MAX_TASKS)
        return FAIL(orr, ORR_LIMIT, "%d tasks have been started, and have not ended", MAX_TASKS);
    return ORR_OK;
}

orr_status task_start(orr_runner *view, const char *task, const void *argument, uint32_t bytes)
{
    runner *r = runner_of(view);
    letter head = {.route = ROUTE_TASK};
    void *tidied = NULL; /* so that it can be compared with an outcome's */
    ORR_TRY(check_may_start(r));
    ORR_TRY(routine_address(view->orr, &r->tasks, task, argument, bytes, &head));
    ORR_TRY(base_grow(view->orr, &tidied, 0, bytes));
    shape_tidy(&r->tasks.items[head.target].payload, tidied, argument);
    head.key = runner_progress(r)->tickets + 1;
    const orr_status status = runner_send(r, head, tidied);
    runner_progress(r)->tickets += status == ORR_OK;
    free(tidied);
    return status;
}

static bool is_cancelled(const orr_task *task)
{
    return ((const job *)task)->pool->is_stopping;
}

static void do_job(runner *r, job *j)
{
    orr_context *orr = r->view.orr;
    const routine *task = &r->tasks.items[j->outcome.target];
    char *payload = (char *)(j + 1);
    task_failure *failure = (task_failure *)(void *)(payload + task->failure_at);
    orr->fail(orr, ORR_OK, "%s", "");
    failure->status =
        task->task.work(&j->view, task->result.bytes ? payload + task->result_at : NULL);
    if (failure->status != ORR_OK) {
        snprintf(failure->error, sizeof failure->error, "%s", orr->error(orr));
        memset(payload + task->result_at, 0, task->result.bytes);
    }
    if (!is_cancelled(&j->view) && runner_send(r, j->outcome, payload) != ORR_OK)
        orr->log(orr, ORR_LOG_ERROR, "the outcome of task \"%s\" is lost: %s", task->name,
                 orr->error(orr));
}

/* Null once the pool is stopping. */
static job *wait_for_job(task_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->idle++;
    while (!pool->first && !pool->is_stopping)
        pthread_cond_wait(&pool->has_news, &pool->lock);
    pool->idle--;
    job *next = pool->is_stopping ? NULL : pool->first;
    if (next && !(pool->first = next->next))
        pool->end = &pool->first;
    pool->waiting -= next != NULL;
    pthread_mutex_unlock(&pool->lock);
    return next;
}

static void *work(void *data)
{
    runner *r = data;
    for (job *next; (next = wait_for_job(&r->pool)); free(next))
        do_job(r, next);
    return NULL;
}

static orr_status launch(runner *r, const letter *started)
{
    orr_context *orr = r->view.orr;
    task_pool *pool = &r->pool;
    const routine *task = &r->tasks.items[started->target];
    job *j = calloc(1, sizeof *j + task->outcome_bytes);
    if (!j)
        return OUT_OF_MEMORY(orr);
    *j = (job){
        .view = {sizeof j->view, orr, r->view.context, started->bytes ? j + 1 : NULL, is_cancelled},
        .pool = pool,
        .outcome = {started->target, task->outcome_bytes, ROUTE_OUTCOME, started->key}};
    memcpy(j + 1, letter_payload(started), started->bytes);

    pthread_mutex_lock(&pool->lock);
    *pool->end = j;
    pool->end = &j->next;
    const bool lacks_thread = ++pool->waiting > pool->idle && pool->thread_count < MAX_TASK_THREADS;
    pthread_cond_signal(&pool->has_news);
    pthread_mutex_unlock(&pool->lock);
    pool->launched = started->key;

    const int error =
        lacks_thread ? thread_start(&pool->threads[pool->thread_count], "orrery-task", work, r) : 0;
    pool->thread_count += lacks_thread && !error;
    if (!pool->thread_count)
        return FAIL(orr, ORR_FAILED, "no thread can be started for task \"%s\": %s", task->name,
                    strerror(error));
    return ORR_OK;
}

orr_status task_launch(runner *r, const buffer *started)
{
    EACH_LETTER (item, started)
        if (item->key > r->pool.launched)
            ORR_TRY(launch(r, item));
    return ORR_OK;
}

/* After a rewind a ticket may have been given out again, so the argument has to agree as well. */
static bool is_answered_by(const letter *started, const letter *outcome)
{
    return started->key == outcome->key && started->target == outcome->target &&
           memcmp(letter_payload(started), letter_payload(outcome), started->bytes) == 0;
}

orr_status task_conclude(runner *r, const letter *outcome)
{
    const routine *task = &r->tasks.items[outcome->target];
    letter *started = letter_next(&r->started.waiting, NULL);
    while (started && !is_answered_by(started, outcome))
        started = letter_next(&r->started.waiting, started);
    if (!started)
        return ORR_OK;
    lane_remove(&r->started, started);

    const char *payload = letter_payload(outcome);
    task_failure failure;
    memcpy(&failure, payload + task->failure_at, sizeof failure);
    failure.error[sizeof failure.error - 1] = '\0';
    const orr_task_outcome told = {.size = sizeof told,
                                   .status = failure.status,
                                   .error = failure.error,
                                   .argument = task->payload.bytes ? payload : NULL,
                                   .result = task->result.bytes && failure.status == ORR_OK
                                                 ? payload + task->result_at
                                                 : NULL};
    TRY_WITHIN(r->view.orr, task->task.done(&r->view, &told), "the outcome of task \"%s\"",
               task->name);
    return ORR_OK;
}

void task_stop_all(task_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->is_stopping = true;
    pthread_cond_broadcast(&pool->has_news);
    pthread_mutex_unlock(&pool->lock);
    for (; pool->thread_count; pool->thread_count--)
        pthread_join(pool->threads[pool->thread_count - 1], NULL);
    for (job *dropped; (dropped = pool->first); free(dropped))
        pool->first = dropped->next;
    pool->end = &pool->first;
    pool->waiting = 0;
    pool->launched = 0;
    pool->is_stopping = false;
}

void task_free(task_pool *pool)
{
    pthread_cond_destroy(&pool->has_news);
    pthread_mutex_destroy(&pool->lock);
}
