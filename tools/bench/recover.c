/* What on_fault = recover adds to each frame: a copy of the hashed state. */
#include "bench.h"
#include "copy.h"

#include <stdio.h>

enum {
    HOBS = 100000,
    WARM_UP_FRAMES = 300,
    ROUNDS = 21,
    FRAMES = 30, /* in each round */
};

static orr_status start(const bench_paths *paths, const char *on_fault, orr_kernel **kernel)
{
    ORR_TRY(bench_create_world(paths, (orr_kernel_options){0}, HOBS, kernel));
    ORR_TRY(orr_kernel_set(*kernel, on_fault));
    ORR_TRY(orr_kernel_start(*kernel));
    return orr_kernel_run(*kernel, WARM_UP_FRAMES, ORR_RUN_FAST);
}

static orr_status measure(const bench_paths *paths, orr_kernel *kernels[2])
{
    double ticks_ns[2][ROUNDS];
    ORR_TRY(start(paths, "kernel.on_fault=abort", &kernels[0]));
    ORR_TRY(start(paths, "kernel.on_fault=recover", &kernels[1]));
    for (int turn = 0; turn < 2 * ROUNDS; turn++) {
        const int64_t start_ns = bench_now_ns();
        ORR_TRY(orr_kernel_run(kernels[turn % 2], FRAMES, ORR_RUN_FAST));
        ticks_ns[turn % 2][turn / 2] = (double)(bench_now_ns() - start_ns) / FRAMES;
    }
    const double plain_ns = bench_percentile(ticks_ns[0], ROUNDS, 50);
    const double saving_ns = bench_percentile(ticks_ns[1], ROUNDS, 50);
    table_compare("A tick with on_fault = recover, 100k hobs", saving_ns, "with abort", plain_ns,
                  NO_TARGET);
    table_note("the hashed state is %.1f MB", (double)copy_state_bytes(kernels[1]) / 1e6);
    return ORR_OK;
}

orr_status bench_recover(const bench_paths *paths)
{
    orr_kernel *kernels[2] = {NULL, NULL};
    const orr_status status = measure(paths, kernels);
    orr_kernel_destroy(kernels[0]);
    orr_kernel_destroy(kernels[1]);
    return status;
}
