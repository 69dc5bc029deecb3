/* Background tasks. One that has been started is a letter in the runner's `started`, which is all
 * that the simulation knows of it. Threads work on copies, and post their outcomes. */
#ifndef ADAPTIVE_TASK_H
#define ADAPTIVE_TASK_H

#include "lane.h"

struct runner;

typedef struct task_pool {
    pthread_mutex_t lock;
    pthread_cond_t has_news;
    struct job *first; /* of those that wait for a thread */
    struct job **end;
    uint32_t waiting;
    uint32_t idle; /* threads */
    atomic_bool is_stopping;

    /* The rest is the graph's thread's own. */
    pthread_t threads[MAX_TASK_THREADS];
    uint32_t thread_count;
    uint64_t launched; /* the latest ticket that a thread has been asked to see to */
} task_pool;

void task_init(task_pool *pool);

/* orr_runner.start_task */
orr_status task_start(orr_runner *view, const char *task, const void *argument, uint32_t bytes);

/* Hands the threads those of the started tasks that they have not had. */
orr_status task_launch(struct runner *r, const buffer *started);

/* Runs the `done` of an outcome, unless its task is no longer waiting for one. */
orr_status task_conclude(struct runner *r, const letter *outcome);

/* Cancels every job, and waits for the threads. The next launch begins each started task again. */
void task_stop_all(task_pool *pool);

void task_free(task_pool *pool);

#endif
