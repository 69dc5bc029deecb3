/* Percentiles of any number of durations, in fixed memory and to within 1%. */
#ifndef TOOLS_HISTOGRAM_H
#define TOOLS_HISTOGRAM_H

#include <stdint.h>

#define HISTOGRAM_STEP_BITS 7 /* each doubling has 128 buckets */

typedef struct histogram {
    uint64_t count;
    uint64_t max;
    uint64_t buckets[64 << HISTOGRAM_STEP_BITS];
} histogram;

void histogram_add(histogram *values, uint64_t value);

/* The value that `percent` of those added do not exceed; 0 if there are none. */
uint64_t histogram_percentile(const histogram *values, unsigned percent);

#endif
