/* The parallel-for. */
#ifndef ORRERY_API_JOBS_H
#define ORRERY_API_JOBS_H

#include "../base.h"

#define ORR_JOBS_ID "jobs/1"

/* Works on the items from `begin` up to `end`, which make up piece number `piece`. It runs on any
 * worker, with the caller's rights to state, and may call only what is marked for any thread. */
typedef void orr_job(void *data, uint32_t piece, uint32_t begin, uint32_t end);

typedef struct orr_jobs orr_jobs;
struct orr_jobs {
    orr_slot slot;

    /* Cuts `count` items into pieces of `grain`, and returns when all have been worked on. The
     * pieces do not depend on the number of workers: give each its own output, and join them in
     * order, and the result does not either. Jobs do not nest: a call from a job, as from any
     * thread but the frame thread, answers ORR_WRONG_THREAD.
     *
     * With on_fault = recover, a piece that crashes or hangs ends the job: the pieces that have not
     * begun are skipped, the call answers ORR_FAULTED once every thread has left, and the frame
     * fails. */
    orr_status (*parallel_for)(const orr_jobs *jobs, uint32_t count, uint32_t grain, orr_job *job,
                               void *data);
};

#endif
