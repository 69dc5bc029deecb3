#include "sweep.h"

/* Goes on from row `first`, with `found` rows listed already. */
static uint32_t count_down_from(int32_t *wait, uint16_t first, uint16_t count, int32_t moments,
                                uint16_t *due, uint32_t found)
{
    for (uint16_t row = first; row < count; row++) {
        wait[row] -= wait[row] < WAIT_QUEUED ? moments : 0;
        due[found] = row;
        found += wait[row] <= 0;
    }
    return found;
}

static uint32_t count_down(int32_t *wait, uint16_t count, int32_t moments, uint16_t *due)
{
    return count_down_from(wait, 0, count, moments, due, 0);
}

static void place(const hob_columns *hobs, uint16_t count)
{
    for (uint32_t row = 0; row < count; row++)
        hob_place(hobs, row);
}

#if defined(__x86_64__)

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi,popcnt")))

enum {
    LANES = 8,
    MASK_BITS = 64,
    LINE_ROWS = 16,   /* of a column, in a cache line */
    AHEAD_ROWS = 384, /* columns outgrow the caches, so each line is asked for this early */
};

AVX2 static inline __m256i load(const void *from)
{
    return _mm256_loadu_si256(from);
}

AVX2 static inline __m256i counts_down(__m256i wait)
{
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(WAIT_QUEUED), wait);
}

/* How many bits are set is too random to branch on, so rows are listed eight at a time, and some of
 * the last eight are rubbish. There is room, since no more than 64 are ever written. */
AVX2 static inline uint32_t list_rows(uint64_t mask, uint16_t first, uint16_t *rows)
{
    const uint32_t count = (uint32_t)__builtin_popcountll(mask);
    do {
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++, mask &= mask - 1)
            *rows++ = (uint16_t)(first + _tzcnt_u64(mask));
    } while (mask);
    return count;
}

/* Few rows fall due, so 64 are tested into one mask before any branch looks at them. */
AVX2 static uint32_t count_down_avx2(int32_t *wait, uint16_t count, int32_t moments, uint16_t *due)
{
    uint32_t found = 0;
    uint16_t row = 0;
    for (; row + MASK_BITS <= count; row += MASK_BITS) {
        uint64_t mask = 0;
#pragma GCC unroll 8
        for (int lane = 0; lane < MASK_BITS; lane += LANES) {
            int32_t *at = wait + row + lane;
            const __m256i before = load(at);
            if (lane % LINE_ROWS == 0)
                __builtin_prefetch(at + AHEAD_ROWS, 1);
            const __m256i after = _mm256_sub_epi32(
                before, _mm256_and_si256(counts_down(before), _mm256_set1_epi32(moments)));
            _mm256_storeu_si256((void *)at, after);
            const __m256i is_due = _mm256_cmpgt_epi32(_mm256_set1_epi32(1), after);
            mask |= (uint64_t)_mm256_movemask_ps(_mm256_castsi256_ps(is_due)) << lane;
        }
        found += list_rows(mask, row, due + found);
    }
    return count_down_from(wait, row, count, moments, due, found);
}

/* `corner` has a coordinate in its high half, and `velocity` has one there too. */
AVX2 static inline __m256i place_axis(__m256i corner, __m256i velocity, __m256i left)
{
    const __m256i middle = _mm256_blend_epi16(corner, _mm256_set1_epi32(ORR_FIXED_ONE / 2), 0x55);
    const __m256i product = _mm256_mullo_epi32(_mm256_srai_epi32(velocity, 16), left);
    return _mm256_sub_epi32(middle, _mm256_srai_epi32(product, PRODUCT_TO_FIXED_SHIFT));
}

AVX2 static void place_avx2(const hob_columns *columns, uint16_t count)
{
    const hob_columns hobs = *columns;
    uint32_t row = 0;
    for (; row + LANES <= count; row += LANES) {
        if (row % LINE_ROWS == 0) {
            __builtin_prefetch(hobs.x + row + AHEAD_ROWS, 1);
            __builtin_prefetch(hobs.y + row + AHEAD_ROWS, 1);
            __builtin_prefetch(hobs.cell + row + count, 0, 2); /* for the next piece's moves */
        }
        const __m256i wait = _mm256_max_epi32(load(hobs.wait + row), _mm256_setzero_si256());
        const __m256i left = _mm256_and_si256(counts_down(wait), wait);
        const __m256i cell = load(hobs.cell + row);
        const __m256i velocity = load(hobs.velocity + row);
        _mm256_storeu_si256(
            (void *)(hobs.x + row),
            place_axis(_mm256_slli_epi32(cell, 16), _mm256_slli_epi32(velocity, 16), left));
        _mm256_storeu_si256((void *)(hobs.y + row), place_axis(cell, velocity, left));
    }
    for (; row < count; row++)
        hob_place(&hobs, row);
}

#endif

hob_sweeps hob_sweeps_choose(bool simd)
{
#if defined(__x86_64__)
    if (simd && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi"))
        return (hob_sweeps){count_down_avx2, place_avx2};
#else
    (void)simd;
#endif
    return (hob_sweeps){count_down, place};
}
