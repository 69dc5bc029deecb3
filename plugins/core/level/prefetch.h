/* Running a reading on another thread. Only the latest is wanted; one that has been given up runs
 * to its end, and is cleared away later, so that the frame thread need not wait for it.
 *
 * The threads share no lock, which a fault on the frame thread could leave held. */
#ifndef LEVEL_PREFETCH_H
#define LEVEL_PREFETCH_H

#include "reading.h"

#include <pthread.h>
#include <semaphore.h>

#define PREFETCH_MAX_THREADS 4

typedef struct prefetch_job {
    level_reading *reading; /* null: there is no thread. Otherwise the thread's, until it ends */
    level_name name;
    pthread_t thread;
    sem_t finished;
} prefetch_job;

/* Starts as zero. */
typedef struct level_prefetcher {
    prefetch_job jobs[PREFETCH_MAX_THREADS];
    prefetch_job *wanted;
} level_prefetcher;

/* Takes over `reading`, and gives up the one before. If no thread is to be had, it gives up both.
 */
void prefetch_start(level_prefetcher *prefetcher, level_reading *reading);

/* Waits for the reading of that level, and hands it over. Null if that is not the one wanted. */
level_reading *prefetch_take(level_prefetcher *prefetcher, const char *name);

/* Gives up the wanted reading if it is of that level, or if `name` is null. */
void prefetch_give_up(level_prefetcher *prefetcher, const char *name);

/* Frees what has been given up and has ended. It never waits. */
void prefetch_sweep(level_prefetcher *prefetcher);

/* Waits for every thread, and frees everything. */
void prefetch_stop(level_prefetcher *prefetcher);

#endif
