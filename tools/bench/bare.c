#include "bare.h"

#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)

static void add(int32_t *restrict position, const int32_t *restrict velocity, uint32_t first,
                uint32_t count)
{
    for (uint32_t i = first; i < count; i++)
        position[i] += velocity[i];
}

#if defined(__x86_64__)

#include <immintrin.h>

#define HAS_AVX2 __builtin_cpu_supports("avx2")

/* Returns how many it has moved. */
__attribute__((target("avx2"))) static uint32_t move_avx2(void *const *columns, uint32_t count)
{
    __m256i *x = columns[BARE_X];
    __m256i *y = columns[BARE_Y];
    const __m256i *velocity_x = columns[BARE_VELOCITY_X];
    const __m256i *velocity_y = columns[BARE_VELOCITY_Y];
    for (uint32_t i = 0; i < count / 8; i++) {
        x[i] = _mm256_add_epi32(x[i], velocity_x[i]);
        y[i] = _mm256_add_epi32(y[i], velocity_y[i]);
    }
    return count / 8 * 8;
}

#else

#define HAS_AVX2 false
#define move_avx2(columns, count) 0

#endif

__attribute__((noinline)) void bare_move(void *const *columns, uint32_t count)
{
    const uint32_t moved = HAS_AVX2 ? move_avx2(columns, count) : 0;
    add(columns[BARE_X], columns[BARE_VELOCITY_X], moved, count);
    add(columns[BARE_Y], columns[BARE_VELOCITY_Y], moved, count);
}

const char *bare_kind(void)
{
    return HAS_AVX2 ? "AVX2" : "portable C, as this CPU has no AVX2";
}

bare_arrays bare_create(uint32_t count)
{
    const size_t stride = (count * sizeof(int32_t) / 4096 + 1) * 4096 + 1024;
    const size_t bytes = (BARE_COLUMNS * stride / HUGE_PAGE + 1) * HUGE_PAGE;
    bare_arrays arrays = {.memory = aligned_alloc(HUGE_PAGE, bytes), .count = count};
    if (!arrays.memory) {
        fputs("bench: out of memory\n", stderr);
        exit(1);
    }
    madvise(arrays.memory, bytes, MADV_HUGEPAGE);
    for (size_t i = 0; i < BARE_COLUMNS; i++) {
        arrays.columns[i] = (char *)arrays.memory + i * stride;
        for (uint32_t row = 0; row < count; row++)
            ((int32_t *)arrays.columns[i])[row] = (int32_t)(row % 7);
    }
    return arrays;
}

double bare_time_ns(const bare_arrays *arrays)
{
    double samples[21];
    for (size_t i = 0; i < sizeof samples / sizeof *samples; i++) {
        const int64_t start_ns = bench_now_ns();
        bare_move(arrays->columns, arrays->count);
        samples[i] = (double)(bench_now_ns() - start_ns);
    }
    return bench_percentile(samples, sizeof samples / sizeof *samples, 50);
}
