/* The parallel-for. */
#include "pool.h"

#include <orrery/faults.h>
#include <orrery/plugin.h>

typedef struct jobs_metrics {
    uint64_t jobs;
    uint64_t pieces;
    uint64_t pieces_shared;
} jobs_metrics;

typedef struct jobs_self {
    int64_t workers;
    jobs_metrics *metrics;
    const orr_faults *faults;
    worker_pool pool;
} jobs_self;

ORR_TYPE(metrics_type, jobs_metrics,
         ORR_FIELD(jobs_metrics, jobs, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Calls of parallel_for."),
         ORR_FIELD(jobs_metrics, pieces, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Pieces that they were cut into."),
         ORR_FIELD(jobs_metrics, pieces_shared, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Pieces that ran off the frame thread. It differs from run to run."));

static orr_status parallel_for(const orr_jobs *jobs, uint32_t count, uint32_t grain, orr_job *job,
                               void *data)
{
    orr_context *orr = jobs->slot.provider;
    jobs_self *self = orr->self;
    const orr_faults *faults = self->faults;
    if (!job || grain == 0)
        return orr->fail(orr, ORR_INVALID, "parallel_for needs a job, and a grain of 1 or more");
    /* One answer for both, so that it does not depend on which thread took the piece. */
    if (faults->set_sharing(faults, true) != ORR_OK)
        return orr->fail(orr, ORR_WRONG_THREAD,
                         "only the frame thread may call parallel_for, and jobs do not nest");

    const pool_task task = {job, data, count, grain, count / grain + (count % grain != 0)};
    uint32_t pieces_shared = 0;
    const orr_status status = pool_run(&self->pool, &task, &pieces_shared);
    faults->set_sharing(faults, false);
    self->metrics->jobs++;
    self->metrics->pieces += task.pieces;
    self->metrics->pieces_shared += pieces_shared;
    return status;
}

static orr_status attach(orr_context *orr)
{
    jobs_self *self = orr->self;
    return pool_start(&self->pool, orr, (uint32_t)self->workers);
}

static orr_status detach(orr_context *orr)
{
    jobs_self *self = orr->self;
    pool_stop(&self->pool);
    return ORR_OK;
}

static const orr_jobs functions = {.parallel_for = parallel_for};

static const orr_setting settings[] = {
    ORR_SETTING(jobs_self, workers, ORR_SETTING_INT, "1",
                "Threads that share a job, the frame thread among them.", .min = "1", .max = "64"),
    {0},
};

static const orr_block_info blocks[] = {
    ORR_STATE(jobs_self, metrics, &metrics_type, .state_class = ORR_CLASS_LOCAL),
    {0},
};

ORR_PLUGIN(.name = "jobs", .version = "1.0",
           .help = "A parallel-for whose results do not depend on the number of workers.",
           .self_bytes = sizeof(jobs_self), .settings = settings, .blocks = blocks,
           .provides = ORR_TABLE(orr_provide, ORR_PROVIDE(functions, ORR_JOBS_ID)),
           .needs = ORR_TABLE(orr_need, ORR_NEED(jobs_self, faults, ORR_FAULTS_ID)),
           .attach = attach, .detach = detach);
