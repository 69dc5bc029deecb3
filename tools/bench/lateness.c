/* How long after its deadline a tick reaches a plugin, beside a loop that does nothing but sleep.
 */
#include "bench.h"

#include <stdio.h>
#include <time.h>

enum {
    TURNS = 40, /* of half a second */
    FASTEST_HZ = 512,
};

typedef struct diary {
    int64_t interval_ns;
    int64_t deadline_ns;
    size_t count;
    double late_ns[TURNS * (FASTEST_HZ / 2 + 1)];
} diary;

static diary ticks;
static diary sleeps;

static void note_lateness(diary *kept)
{
    kept->late_ns[kept->count++] = (double)(bench_now_ns() - kept->deadline_ns);
    kept->deadline_ns += kept->interval_ns;
}

static orr_status begin_frame(orr_context *orr)
{
    (void)orr;
    note_lateness(&ticks);
    return ORR_OK;
}

static const orr_plugin probe = {ORR_PLUGIN_HEAD, .name = "probe", .on_frame_init = begin_frame};

static void sleep_through(uint32_t count)
{
    sleeps.deadline_ns = bench_now_ns();
    while (count-- > 0) {
        const struct timespec deadline = {sleeps.deadline_ns / ORR_SECOND,
                                          sleeps.deadline_ns % ORR_SECOND};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL);
        note_lateness(&sleeps);
    }
}

static orr_status measure(orr_kernel *kernel, uint32_t hz)
{
    char text[64];
    ticks.interval_ns = sleeps.interval_ns = ORR_SECOND / hz;
    ticks.count = sleeps.count = 0;
    snprintf(text, sizeof text, "kernel.interval=%dns", (int)ticks.interval_ns);
    ORR_TRY(orr_kernel_set(kernel, text));
    ORR_TRY(orr_kernel_set(kernel, "kernel.max_catch_up=1000")); /* the loop drops none either */
    ORR_TRY(orr_kernel_add_plugin(kernel, &probe));
    ORR_TRY(orr_kernel_start(kernel));
    for (int turn = 0; turn < TURNS; turn++) {
        ticks.deadline_ns = bench_now_ns();
        ORR_TRY(orr_kernel_run(kernel, hz / 2, 0));
        sleep_through(hz / 2);
    }
    snprintf(text, sizeof text, "A tick's lateness at %u Hz, p99", hz);
    table_compare(text, bench_percentile(ticks.late_ns, ticks.count, 99), "clock_nanosleep",
                  bench_percentile(sleeps.late_ns, sleeps.count, 99), 1.2);
    table_note("the medians are %.0f and %.0f us",
               bench_percentile(ticks.late_ns, ticks.count, 50) / 1000,
               bench_percentile(sleeps.late_ns, sleeps.count, 50) / 1000);
    return ORR_OK;
}

static orr_status compare(const bench_paths *paths, uint32_t hz)
{
    orr_kernel *kernel = NULL;
    orr_status status = bench_create_kernel(paths, (orr_kernel_options){0}, &kernel);
    if (status == ORR_OK)
        status = measure(kernel, hz);
    orr_kernel_destroy(kernel);
    return status;
}

orr_status bench_lateness(const bench_paths *paths)
{
    ORR_TRY(compare(paths, 60));
    return compare(paths, FASTEST_HZ);
}
