#include "prefetch.h"

#include "thread.h"

#include <errno.h>

static void *run(void *data)
{
    prefetch_job *job = data;
    reading_run(job->reading);
    sem_post(&job->finished);
    return NULL;
}

/* For a job whose thread has been joined, or never started. */
static level_reading *vacate(prefetch_job *job)
{
    level_reading *reading = job->reading;
    job->reading = NULL;
    sem_destroy(&job->finished);
    return reading;
}

static bool is_wanted(const level_prefetcher *prefetcher, const char *name)
{
    return prefetcher->wanted && strcmp(prefetcher->wanted->name.text, name) == 0;
}

void prefetch_start(level_prefetcher *prefetcher, level_reading *reading)
{
    prefetch_give_up(prefetcher, NULL);
    for (size_t i = 0; i < PREFETCH_MAX_THREADS; i++) {
        prefetch_job *job = &prefetcher->jobs[i];
        if (job->reading)
            continue;
        *job = (prefetch_job){.reading = reading, .name = reading->outline.name};
        sem_init(&job->finished, 0, 0);
        if (thread_start(&job->thread, "orrery-level", run, job) == 0) {
            prefetcher->wanted = job;
            return;
        }
        vacate(job);
        break;
    }
    reading_destroy(reading);
}

level_reading *prefetch_take(level_prefetcher *prefetcher, const char *name)
{
    if (!is_wanted(prefetcher, name))
        return NULL;
    prefetch_job *job = prefetcher->wanted;
    prefetcher->wanted = NULL;

    /* A watchdog may break off this wait. Were it a join, the thread could never be joined again.
     */
    while (sem_wait(&job->finished) != 0 && errno == EINTR)
        continue;
    pthread_join(job->thread, NULL);
    return vacate(job);
}

void prefetch_give_up(level_prefetcher *prefetcher, const char *name)
{
    if (!name || is_wanted(prefetcher, name))
        prefetcher->wanted = NULL;
    prefetch_sweep(prefetcher);
}

void prefetch_sweep(level_prefetcher *prefetcher)
{
    for (size_t i = 0; i < PREFETCH_MAX_THREADS; i++) {
        prefetch_job *job = &prefetcher->jobs[i];
        if (job->reading && job != prefetcher->wanted && pthread_tryjoin_np(job->thread, NULL) == 0)
            reading_destroy(vacate(job));
    }
}

void prefetch_stop(level_prefetcher *prefetcher)
{
    prefetcher->wanted = NULL;
    for (size_t i = 0; i < PREFETCH_MAX_THREADS; i++) {
        prefetch_job *job = &prefetcher->jobs[i];
        if (!job->reading)
            continue;
        pthread_join(job->thread, NULL);
        reading_destroy(vacate(job));
    }
}
