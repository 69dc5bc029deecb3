/* Timing the frame thread's share of a change that another thread asks for. */
#ifndef BENCH_STALL_H
#define BENCH_STALL_H

#include <orrery/changes.h>
#include <orrery/host.h>

typedef struct stall_timer {
    int64_t change_ns; /* of the latest */
} stall_timer;

/* For the kernel that is to be timed. */
orr_kernel_options stall_options(stall_timer *timer);

/* Runs frames while the swap is prepared, and gives the time that they stood still for it. */
orr_status stall_time_ns(orr_kernel *kernel, const stall_timer *timer, orr_edit swap,
                         double *stall_ns);

#endif
