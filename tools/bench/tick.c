/* The whole tick: every service at work, on one worker. */
#include "bare.h"
#include "bench.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* 175 s. By then roads have formed and routes follow them, and the frames that are measured
     * include one of the moments at which `nav` changes over to fresh routes. */
    WARM_UP_FRAMES = 10500,
    FRAMES = 2000,
    ROUNDS = 20, /* the bare loop is timed between them */
};

typedef struct tick_result {
    double mean_ns;
    double p50_ns;
    double p99_ns;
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

static orr_status start(const bench_paths *paths, uint32_t hobs, orr_kernel **kernel)
{
    ORR_TRY(bench_create_world(paths, (orr_kernel_options){0}, hobs, kernel));
    ORR_TRY(orr_kernel_start(*kernel));
    return orr_kernel_run(*kernel, WARM_UP_FRAMES, ORR_RUN_FAST);
}

static orr_status time_frames(orr_kernel *kernel, const bare_arrays *arrays, tick_result *result)
{
    double ticks_ns[FRAMES];
    double bare_ns[ROUNDS];
    *result = (tick_result){.distance = -bench_metric(kernel, "hob", "distance"),
                            .fewest_moving = arrays->count};
    for (int frame = 0; frame < FRAMES; frame++) {
        if (frame % (FRAMES / ROUNDS) == 0) {
            const double moving = bench_metric(kernel, "hob", "moving");
            const double backlog = bench_metric(kernel, "hob", "backlog");
            result->fewest_moving = moving < result->fewest_moving ? moving : result->fewest_moving;
            result->backlog = backlog != 0 ? backlog : result->backlog;
            bare_ns[frame / (FRAMES / ROUNDS)] = bare_time_ns(arrays);
        }
        const int64_t start_ns = bench_now_ns();
        ORR_TRY(bench_run_frame(kernel));
        ticks_ns[frame] = (double)(bench_now_ns() - start_ns);
        result->mean_ns += ticks_ns[frame] / FRAMES;
    }
    result->p50_ns = bench_percentile(ticks_ns, FRAMES, 50);
    result->p99_ns = bench_percentile(ticks_ns, FRAMES, 99);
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

/* Memory is what the process holds beyond what it held before the kernel was made. */
static orr_status measure(const bench_paths *paths, uint32_t hobs, tick_result *result)
{
    const bare_arrays arrays = bare_create(hobs);
    const double bytes_before = held_bytes();
    orr_kernel *kernel = NULL;
    orr_status status = start(paths, hobs, &kernel);
    if (status == ORR_OK)
        status = time_frames(kernel, &arrays, result);
    result->resident_bytes = held_bytes() - bytes_before;
    orr_kernel_destroy(kernel);
    free(arrays.memory);
    return status;
}

static void print(const bench_paths *paths, const char *work, const tick_result *result)
{
    bench_print_row(work, result->mean_ns, result->bare_ns, 20);
    printf("    on %s: p50 %.0f us, p99 %.0f us, %.0f cells walked\n",
           bench_has_map(paths) ? basename(paths->map) : "a generated map", result->p50_ns / 1000,
           result->p99_ns / 1000, result->distance);
    printf("    every hob moving, no backlog, %.0f cells of road\n", result->roads);
}

orr_status bench_tick(const bench_paths *paths)
{
    tick_result result;
    ORR_TRY(measure(paths, 100000, &result));
    print(paths, "A whole tick, 100k hobs", &result);
    return ORR_OK;
}

orr_status bench_crowd(const bench_paths *paths)
{
    enum {
        FEW = 100000,
        MANY = 1000000,
        TARGET_BYTES = 200
    };
    tick_result few;
    tick_result many;
    ORR_TRY(measure(paths, FEW, &few));
    ORR_TRY(measure(paths, MANY, &many));
    print(paths, "A whole tick, 1M hobs", &many);
    const double bytes = (many.resident_bytes - few.resident_bytes) / (MANY - FEW);
    printf("%-44s %10.1f %12s %8s %7d  %s\n", "Bytes for each hob added, from 100k to 1M", bytes,
           "", "", TARGET_BYTES, bytes <= TARGET_BYTES ? "met" : "MISSED");
    return ORR_OK;
}
