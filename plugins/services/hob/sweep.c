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

#define AVX2 __attribute__((target("avx2,popcnt")))

enum {
    LANES = 8,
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

/* For each set of eight bits, the numbers of those that are set, one in each byte. */
#define PLACE(set, bit)                                                                            \
    ((uint64_t)((set) >> (bit)&1) * (bit) << 8 * __builtin_popcount((set) % (1 << (bit))))
#define LIST(set)                                                                                  \
    (PLACE(set, 1) | PLACE(set, 2) | PLACE(set, 3) | PLACE(set, 4) | PLACE(set, 5) |               \
     PLACE(set, 6) | PLACE(set, 7))
#define LISTS_4(set) LIST(set), LIST((set) + 1), LIST((set) + 2), LIST((set) + 3)
#define LISTS_16(set) LISTS_4(set), LISTS_4((set) + 4), LISTS_4((set) + 8), LISTS_4((set) + 12)
#define LISTS_64(set)                                                                              \
    LISTS_16(set), LISTS_16((set) + 16), LISTS_16((set) + 32), LISTS_16((set) + 48)
static const uint64_t lists[1 << LANES] = {LISTS_64(0), LISTS_64(64), LISTS_64(128), LISTS_64(192)};

/* Which rows fall due is too random to branch on. So eight are always listed, and those that are
 * not due are written over by the next eight. */
AVX2 static uint32_t count_down_avx2(int32_t *wait, uint16_t count, int32_t moments, uint16_t *due)
{
    size_t found = 0;
    size_t row = 0;
    __m128i first = _mm_setzero_si128();
    for (; row + LINE_ROWS <= count; row += LINE_ROWS) {
        __builtin_prefetch(wait + row + AHEAD_ROWS, 1);
#pragma GCC unroll 2
        for (size_t lane = 0; lane < LINE_ROWS; lane += LANES) {
            int32_t *at = wait + row + lane;
            const __m256i before = load(at);
            const __m256i after = _mm256_sub_epi32(
                before, _mm256_and_si256(counts_down(before), _mm256_set1_epi32(moments)));
            _mm256_storeu_si256((void *)at, after);
            const __m256i is_due = _mm256_cmpgt_epi32(_mm256_set1_epi32(1), after);
            const unsigned set = (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(is_due));
            const __m128i list = _mm_cvtepu8_epi16(_mm_loadl_epi64((const void *)&lists[set]));
            _mm_storeu_si128((void *)(due + found), _mm_add_epi16(first, list));
            found += (unsigned)__builtin_popcount(set);
            first = _mm_add_epi16(first, _mm_set1_epi16(LANES));
        }
    }
    return count_down_from(wait, (uint16_t)row, count, moments, due, (uint32_t)found);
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
    if (simd && __builtin_cpu_supports("avx2"))
        return (hob_sweeps){count_down_avx2, place_avx2};
#else
    (void)simd;
#endif
    return (hob_sweeps){count_down, place};
}
