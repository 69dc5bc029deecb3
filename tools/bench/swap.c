/* How long a swap stalls the frame thread, beside loading the same file there. */
#include "bench.h"
#include "stall.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum {
    ROUNDS = 31
};

/* The copy is to memory, which is the quickest that there is. Gives 0 for a failure. */
static double time_inline_ns(const char *path)
{
    const int64_t start_ns = bench_now_ns();
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const int copy = memfd_create("inline", MFD_CLOEXEC);
    while (sendfile(copy, file, NULL, INT_MAX) > 0)
        continue;
    char name[48];
    snprintf(name, sizeof name, "/proc/self/fd/%d", copy);
    void *handle = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    const bool is_loaded = handle && dlclose(handle) == 0;
    close(copy);
    close(file);
    return is_loaded ? (double)(bench_now_ns() - start_ns) : 0;
}

typedef struct swap_result {
    const char *plugin;
    double stall_ns;
    double inline_ns;
} swap_result;

static orr_status measure(const bench_paths *paths, orr_kernel *kernel, const stall_timer *timer,
                          swap_result *result)
{
    orr_context *orr = orr_kernel_context(kernel);
    const orr_edit swap = ORR_EDIT(ORR_EDIT_SWAP, .name = result->plugin);
    char path[PATH_MAX];
    double stalls_ns[ROUNDS];
    double inline_ns[ROUNDS];
    snprintf(path, sizeof path, "%s/%s.so", paths->plugins, result->plugin);
    for (int round = 0; round < ROUNDS; round++) {
        ORR_TRY(stall_time_ns(kernel, timer, swap, &stalls_ns[round]));
        ORR_TRY(bench_run_frame(kernel));
        inline_ns[round] = time_inline_ns(path);
        if (inline_ns[round] == 0)
            return orr->fail(orr, ORR_FAILED, "cannot load %s", path);
    }
    result->stall_ns = bench_percentile(stalls_ns, ROUNDS, 50);
    result->inline_ns = bench_percentile(inline_ns, ROUNDS, 50);
    return ORR_OK;
}

static int compare_ratios(const void *a, const void *b)
{
    const swap_result *left = a;
    const swap_result *right = b;
    const double difference = left->stall_ns / left->inline_ns - right->stall_ns / right->inline_ns;
    return (difference > 0) - (difference < 0);
}

static orr_status measure_each(const bench_paths *paths, orr_kernel *kernel,
                               const stall_timer *timer, const char *state)
{
    swap_result results[] = {
        {.plugin = "world"},       {.plugin = "level"}, {.plugin = "nav"},
        {.plugin = "timers"},      {.plugin = "jobs"},  {.plugin = "hob"},
        {.plugin = "deform"},      {.plugin = "road"},  {.plugin = "inventory"},
        {.plugin = "achievement"}, {.plugin = "dust"}};
    const size_t count = sizeof results / sizeof *results;
    ORR_TRY(orr_kernel_set(kernel, "plugins.timers=on"));
    ORR_TRY(orr_kernel_start(kernel));
    ORR_TRY(orr_kernel_run(kernel, 30, ORR_RUN_FAST));
    for (size_t i = 0; i < count; i++)
        ORR_TRY(measure(paths, kernel, timer, &results[i]));
    qsort(results, count, sizeof *results, compare_ratios);
    for (size_t i = 0; i < count; i++) {
        char work[64];
        snprintf(work, sizeof work, "Swap stall, %s hobs, %s: %s", state,
                 i < count - 1 ? "median" : "worst", results[i].plugin);
        if (i == count / 2 || i == count - 1)
            table_compare(work, results[i].stall_ns, "loading it there", results[i].inline_ns,
                          0.25);
    }
    return ORR_OK;
}

static orr_status swap_among(const bench_paths *paths, uint32_t hobs, const char *state)
{
    stall_timer timer = {0};
    orr_kernel *kernel = NULL;
    orr_status status = bench_create_world(paths, stall_options(&timer), hobs, &kernel);
    if (status == ORR_OK)
        status = measure_each(paths, kernel, &timer, state);
    orr_kernel_destroy(kernel);
    return status;
}

orr_status bench_swap(const bench_paths *paths)
{
    ORR_TRY(swap_among(paths, 1000, "1k"));
    return swap_among(paths, 1000000, "1M");
}
