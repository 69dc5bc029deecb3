#include "bench.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

int64_t bench_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * ORR_SECOND + now.tv_nsec;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double bench_percentile(double *samples, size_t count, unsigned percent)
{
    qsort(samples, count, sizeof *samples, compare);
    return samples[(count * percent + 99) / 100 - 1];
}

typedef struct metric_search {
    const char *name;
    double *value;
} metric_search;

static void match_metric(void *user, const orr_metric *metric)
{
    const metric_search *search = user;
    if (strcmp(metric->field->name, search->name) == 0)
        *search->value = metric->is_real ? metric->real : (double)metric->integer;
}

double bench_metric(orr_kernel *kernel, const char *plugin, const char *name)
{
    orr_context *orr = orr_kernel_context(kernel);
    const orr_reflect *reflect = orr->lookup(orr, ORR_REFLECT_ID, sizeof *reflect);
    double value = -1;
    if (reflect)
        reflect->metrics(reflect, plugin, match_metric, &(metric_search){name, &value});
    return value;
}

double bench_resident_bytes(void)
{
    char text[128] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    const char *second = file && fgets(text, sizeof text, file) ? strchr(text, ' ') : NULL;
    if (file)
        fclose(file);
    return second ? strtod(second, NULL) * (double)sysconf(_SC_PAGESIZE) : 0;
}

orr_status bench_create_kernel(const bench_paths *paths, orr_kernel_options options,
                               orr_kernel **kernel)
{
    options.size = sizeof options;
    options.bundled_dir = paths->plugins;
    ORR_TRY(orr_kernel_create(&options, kernel));
    return orr_kernel_set(*kernel, "kernel.log_level=error");
}

static orr_status start_adaptive(const bench_paths *paths, orr_kernel **kernel,
                                 const orr_adaptive **adaptive)
{
    ORR_TRY(bench_create_kernel(paths, (orr_kernel_options){0}, kernel));
    ORR_TRY(orr_kernel_set(*kernel, "plugins.adaptive=on"));
    ORR_TRY(orr_kernel_start(*kernel));
    orr_context *orr = orr_kernel_context(*kernel);
    *adaptive = orr->lookup(orr, ORR_ADAPTIVE_ID, sizeof **adaptive);
    return *adaptive ? ORR_OK : ORR_NO_MEMORY;
}

orr_status bench_with_adaptive(const bench_paths *paths,
                               orr_status (*run)(const bench_paths *paths,
                                                 const orr_adaptive *adaptive))
{
    orr_kernel *kernel = NULL;
    const orr_adaptive *adaptive = NULL;
    orr_status status = start_adaptive(paths, &kernel, &adaptive);
    if (status == ORR_OK)
        status = run(paths, adaptive);
    orr_kernel_destroy(kernel);
    return status;
}

bool bench_has_map(const bench_paths *paths)
{
    return access(paths->map, R_OK) == 0;
}

orr_status bench_add_town(const bench_paths *paths, orr_kernel *kernel)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/../town", paths->plugins);
    return orr_kernel_add_directory(kernel, folder);
}

orr_status bench_create_world(const bench_paths *paths, orr_kernel_options options, uint32_t hobs,
                              orr_kernel **kernel)
{
    char count[32];
    char map[PATH_MAX + 16];
    char config[PATH_MAX];
    snprintf(config, sizeof config, "%s/tick.ini", paths->configs);
    snprintf(count, sizeof count, "hob.count=%u", hobs);
    snprintf(map, sizeof map, "level.map=%s", paths->map);
    ORR_TRY(bench_create_kernel(paths, options, kernel));
    ORR_TRY(orr_kernel_read_config(*kernel, config));
    ORR_TRY(orr_kernel_set(*kernel, count));
    return bench_has_map(paths) ? orr_kernel_set(*kernel, map) : bench_add_town(paths, *kernel);
}
