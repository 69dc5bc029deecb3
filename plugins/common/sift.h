/* For a flood of events of which few change anything: workers pick those out, reading only, and the
 * frame thread then takes them in order. */
#ifndef COMMON_SIFT_H
#define COMMON_SIFT_H

#include <orrery/api/jobs.h>
#include <orrery/context.h>

#include <string.h>

#define SIFT_GRAIN 4096

/* Lists in `kept` the rows from `begin` up to `end` that matter, and says how many. */
typedef uint32_t sift_function(const void *data, uint32_t begin, uint32_t end, uint32_t *kept);

typedef struct sift_result {
    uint32_t *rows; /* in scratch memory, ascending */
    uint32_t count;
} sift_result;

typedef struct sift_task {
    sift_function *function;
    const void *data;
    uint32_t *kept;
    uint32_t *counts; /* by piece */
} sift_task;

static inline void sift_piece(void *data, uint32_t piece, uint32_t begin, uint32_t end)
{
    const sift_task *task = data;
    task->counts[piece] = task->function(task->data, begin, end, task->kept + begin);
}

static inline orr_status sift(const orr_jobs *jobs, uint32_t count, sift_function *function,
                              const void *data, sift_result *result)
{
    orr_context *orr = jobs->slot.caller;
    const size_t pieces = ((size_t)count + SIFT_GRAIN - 1) / SIFT_GRAIN;
    uint32_t *kept = orr->scratch(orr, (count + pieces) * sizeof *kept);
    *result = (sift_result){.rows = kept};
    if (!kept)
        return ORR_NO_MEMORY;
    sift_task task = {function, data, kept, kept + count};
    ORR_TRY(jobs->parallel_for(jobs, count, SIFT_GRAIN, sift_piece, &task));
    for (size_t piece = 0; piece < pieces; piece++) {
        memmove(kept + result->count, kept + piece * SIFT_GRAIN, task.counts[piece] * sizeof *kept);
        result->count += task.counts[piece];
    }
    return ORR_OK;
}

#endif
