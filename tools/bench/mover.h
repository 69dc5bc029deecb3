/* A kernel whose one game plugin keeps entities with a position and a velocity in `world`. */
#ifndef BENCH_MOVER_H
#define BENCH_MOVER_H

#include "bench.h"

/* In each frame it runs the bare loop on them or, if it `churns`, destroys them and makes them
 * anew. The caller destroys the kernel, after a failure too. */
orr_status mover_start(const bench_paths *paths, uint32_t count, bool churns, orr_kernel **kernel);

/* The median of 21 frames in a row, as bare_time_ns is. */
orr_status mover_time_ns(orr_kernel *kernel, double *frame_ns);

#endif
