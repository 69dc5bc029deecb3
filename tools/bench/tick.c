/* The whole tick: every service at work. */
#include "bare.h"
#include "bench.h"

#include <orrery/changes.h>

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* 175 s. By then roads have formed and routes follow them, and the frames that are measured
     * include one of the moments at which `nav` changes over to fresh routes. */
    WARM_UP_FRAMES = 10500,
    FRAMES = 2000,
    ROUNDS = 20, /* the bare loop is timed between them */
    WORKER_TURNS = 21,
    WORKER_FRAMES = 20, /* in each turn */
};

typedef struct tick_result {
    double mean_ns;
    double ticks_ns[WARM_UP_FRAMES + FRAMES];
    double bare_ns;
    double resident_bytes;
    double distance;
    double fewest_moving;
    double backlog;
    double roads;
} tick_result;

static double held_bytes(void)
{
    malloc_trim(0);
    return bench_resident_bytes();
}

static orr_status warm_up(const bench_paths *paths, uint32_t hobs, orr_kernel **kernel,
                          tick_result *result)
{
    ORR_TRY(bench_create_world(paths, (orr_kernel_options){0}, hobs, kernel));
    ORR_TRY(orr_kernel_start(*kernel));
    for (int frame = 0; frame < WARM_UP_FRAMES; frame++)
        ORR_TRY(bench_time_frame(*kernel, &result->ticks_ns[frame]));
    return ORR_OK;
}

static orr_status time_frames(orr_kernel *kernel, const bare_arrays *arrays, tick_result *result)
{
    double *ticks_ns = result->ticks_ns + WARM_UP_FRAMES;
    double bare_ns[ROUNDS];
    result->distance = -bench_metric(kernel, "hob", "distance");
    result->fewest_moving = arrays->count;
    for (int frame = 0; frame < FRAMES; frame++) {
        if (frame % (FRAMES / ROUNDS) == 0) {
            const double moving = bench_metric(kernel, "hob", "moving");
            const double backlog = bench_metric(kernel, "hob", "backlog");
            result->fewest_moving = moving < result->fewest_moving ? moving : result->fewest_moving;
            result->backlog = backlog != 0 ? backlog : result->backlog;
            bare_ns[frame / (FRAMES / ROUNDS)] = bare_time_ns(arrays);
        }
        ORR_TRY(bench_time_frame(kernel, &ticks_ns[frame]));
        result->mean_ns += ticks_ns[frame] / FRAMES;
    }
    result->bare_ns = bench_percentile(bare_ns, ROUNDS, 50);
    result->distance += bench_metric(kernel, "hob", "distance");
    result->roads = bench_metric(kernel, "road", "roads");

    orr_context *orr = orr_kernel_context(kernel);
    if (result->fewest_moving < arrays->count || result->backlog != 0 || result->roads <= 0)
        return orr->fail(orr, ORR_FAILED,
                         "a tick counts only with every hob moving, no backlog and some roads; "
                         "there were %.0f, %.0f and %.0f",
                         result->fewest_moving, result->backlog, result->roads);
    return ORR_OK;
}

/* One world, whose number of workers changes from turn to turn. */
static orr_status compare_workers(orr_kernel *kernel)
{
    orr_context *orr = orr_kernel_context(kernel);
    const orr_changes *changes = orr->lookup(orr, ORR_CHANGES_ID, sizeof *changes);
    double ticks_ns[2][WORKER_TURNS];
    if (!changes)
        return ORR_NO_MEMORY;
    for (int turn = 0; turn < 2 * WORKER_TURNS; turn++) {
        const orr_edit edits[] = {
            ORR_EDIT(ORR_EDIT_SET, .text = turn % 2 ? "jobs.workers=2" : "jobs.workers=1"), {0}};
        ORR_TRY(changes->apply(changes, edits, 0, NULL, 0));
        ORR_TRY(orr_kernel_run(kernel, 3, ORR_RUN_FAST));
        const int64_t start_ns = bench_now_ns();
        ORR_TRY(orr_kernel_run(kernel, WORKER_FRAMES, ORR_RUN_FAST));
        ticks_ns[turn % 2][turn / 2] = (double)(bench_now_ns() - start_ns) / WORKER_FRAMES;
    }
    table_compare("A whole tick, 1M hobs, on two workers",
                  bench_percentile(ticks_ns[1], WORKER_TURNS, 50), "on one",
                  bench_percentile(ticks_ns[0], WORKER_TURNS, 50), 1 / 1.5);
    return ORR_OK;
}

/* Memory is what the process holds beyond what it held before the kernel was made. The caller
 * destroys that. */
static orr_status measure(const bench_paths *paths, uint32_t hobs, orr_kernel **kernel,
                          tick_result *result)
{
    *result = (tick_result){0};
    const bare_arrays arrays = bare_create(hobs);
    const double bytes_before = held_bytes();
    orr_status status = warm_up(paths, hobs, kernel, result);
    if (status == ORR_OK)
        status = time_frames(*kernel, &arrays, result);
    result->resident_bytes = held_bytes() - bytes_before;
    free(arrays.memory);
    return status;
}

static orr_status measure_alone(const bench_paths *paths, uint32_t hobs, tick_result *result)
{
    orr_kernel *kernel = NULL;
    const orr_status status = measure(paths, hobs, &kernel, result);
    orr_kernel_destroy(kernel);
    return status;
}

static void report(const bench_paths *paths, const char *work, const tick_result *result,
                   double at_most)
{
    table_compare(work, result->mean_ns, "the bare loop", result->bare_ns, at_most);
    table_note("on %s: every hob moving, no backlog, %.0f cells walked, %.0f of road",
               bench_has_map(paths) ? basename(paths->map) : "a generated map", result->distance,
               result->roads);
}

orr_status bench_tick(const bench_paths *paths)
{
    tick_result result;
    ORR_TRY(measure_alone(paths, 100000, &result));
    report(paths, "A whole tick, 100k hobs", &result, 12);
    const size_t count = WARM_UP_FRAMES + FRAMES;
    table_compare("The slowest 1% of ticks (p99), as roads form",
                  bench_percentile(result.ticks_ns, count, 99), "the median tick",
                  bench_percentile(result.ticks_ns, count, 50), 2);
    table_note("the slowest of all takes %.2f ms",
               bench_percentile(result.ticks_ns, count, 100) / 1e6);
    return ORR_OK;
}

orr_status bench_crowd(const bench_paths *paths)
{
    enum {
        FEW = 100000,
        MANY = 1000000,
    };
    tick_result few;
    tick_result many;
    ORR_TRY(measure_alone(paths, FEW, &few));
    orr_kernel *kernel = NULL;
    orr_status status = measure(paths, MANY, &kernel, &many);
    if (status == ORR_OK) {
        report(paths, "A whole tick, 1M hobs", &many, 20);
        table_count("Memory for each added hob",
                    (many.resident_bytes - few.resident_bytes) / (MANY - FEW), "bytes", 200);
        status = compare_workers(kernel);
    }
    orr_kernel_destroy(kernel);
    return status;
}
