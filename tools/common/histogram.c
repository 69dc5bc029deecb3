#include "histogram.h"

#define STEPS (UINT64_C(1) << HISTOGRAM_STEP_BITS)

void histogram_add(histogram *values, uint64_t value)
{
    const int shift = 63 - __builtin_clzll(value | STEPS) - HISTOGRAM_STEP_BITS;
    values->buckets[(uint64_t)shift * STEPS + (value >> shift)]++;
    values->count++;
    if (value > values->max)
        values->max = value;
}

uint64_t histogram_percentile(const histogram *values, unsigned percent)
{
    const uint64_t wanted = (values->count * percent + 99) / 100;
    uint64_t bucket = 0;
    for (uint64_t seen = values->buckets[0]; seen < wanted;)
        seen += values->buckets[++bucket];
    const uint64_t shift = bucket < STEPS ? 0 : bucket / STEPS - 1;
    const uint64_t highest = ((bucket - shift * STEPS + 1) << shift) - 1;
    return highest < values->max ? highest : values->max;
}
