/* The baseline of whatever copies state: a `memcpy`. */
#ifndef BENCH_COPY_H
#define BENCH_COPY_H

#include <orrery/host.h>

/* Both sides are on huge pages that have been touched, and the source has just been written. -1 for
 * want of memory. */
double copy_time_ns(size_t bytes);

/* Of the live rows of its hashed blocks. */
size_t copy_state_bytes(orr_kernel *kernel);

#endif
