/* What the benchmarks share. Each adds its rows to the table, and returns a status. */
#ifndef BENCH_H
#define BENCH_H

#include "table.h"

#include <orrery/api/adaptive.h>
#include <orrery/host.h>

typedef struct bench_paths {
    const char *plugins;
    const char *configs; /* the folder of tick.ini and bots.ini */
    const char *map;     /* which may be absent */
    const char *peers;   /* the folder in which the scripts find their libraries */
} bench_paths;

orr_status bench_frame(const bench_paths *paths);
orr_status bench_lateness(const bench_paths *paths);
orr_status bench_columns(const bench_paths *paths);
orr_status bench_entt(const bench_paths *paths);
orr_status bench_tick(const bench_paths *paths);
orr_status bench_crowd(const bench_paths *paths);
orr_status bench_swap(const bench_paths *paths);
orr_status bench_migrate(const bench_paths *paths);
orr_status bench_recover(const bench_paths *paths);
orr_status bench_graph(const bench_paths *paths);
orr_status bench_sizes(const bench_paths *paths);
orr_status bench_physics(const bench_paths *paths);
orr_status bench_views(const bench_paths *paths);
orr_status bench_bots(const bench_paths *paths);
orr_status bench_journal(const bench_paths *paths);
orr_status bench_inspector(const bench_paths *paths);
orr_status bench_scale(const bench_paths *paths);

int64_t bench_now_ns(void);

/* -1 if there is no such metric. */
double bench_metric(orr_kernel *kernel, const char *plugin, const char *name);

double bench_resident_bytes(void);

/* Sorts the samples, and gives the one that `percent` of them do not exceed. */
double bench_percentile(double *samples, size_t count, unsigned percent);

/* A new kernel with the bundled plugins at hand. The caller destroys it, after a failure too. */
orr_status bench_create_kernel(const bench_paths *paths, orr_kernel_options options,
                               orr_kernel **kernel);

/* The same, set up for the whole tick, and not started yet. */
orr_status bench_create_world(const bench_paths *paths, orr_kernel_options options, uint32_t hobs,
                              orr_kernel **kernel);

/* Calls `run` with the interface of a kernel that has `adaptive` alone. */
orr_status bench_with_adaptive(const bench_paths *paths,
                               orr_status (*run)(const bench_paths *paths,
                                                 const orr_adaptive *adaptive));

bool bench_has_map(const bench_paths *paths);
orr_status bench_add_town(const bench_paths *paths, orr_kernel *kernel);

static inline orr_status bench_run_frame(orr_kernel *kernel)
{
    ORR_TRY(orr_kernel_begin_frame(kernel, NULL, NULL));
    return orr_kernel_end_frame(kernel);
}

static inline orr_status bench_time_frame(orr_kernel *kernel, double *frame_ns)
{
    const int64_t start_ns = bench_now_ns();
    const orr_status status = bench_run_frame(kernel);
    *frame_ns = (double)(bench_now_ns() - start_ns);
    return status;
}

#endif
