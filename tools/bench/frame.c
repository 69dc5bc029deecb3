/* What the kernel itself costs: a frame of empty services, beside the calls alone. */
#include "bench.h"

#include <stdio.h>
#include <sys/mman.h>

enum {
    SERVICES = 100,
    ROUNDS = 201,
    FRAMES = 1000, /* in each round */
};

typedef struct service_totals {
    uint64_t unused;
} service_totals;

typedef struct service_self {
    service_totals *totals;
} service_self;

ORR_TYPE(totals_type, service_totals, ORR_FIELD(service_totals, unused, ORR_U64));

/* Each service has some state, for the guard to protect. */
static const orr_block_info world_state[] = {ORR_STATE(service_self, totals, &totals_type), {0}};
static const orr_block_info derived_state[] = {
    ORR_STATE(service_self, totals, &totals_type, .state_class = ORR_CLASS_DERIVED), {0}};

static orr_status do_nothing(orr_context *orr)
{
    (void)orr;
    return ORR_OK;
}

typedef struct bare_call {
    orr_plugin_function *function;
    orr_context *context;
} bare_call;

typedef struct services {
    char names[SERVICES][16];
    orr_plugin plugins[SERVICES];
    bare_call calls[SERVICES];
} services;

static double time_calls_ns(const bare_call *calls)
{
    const int64_t start_ns = bench_now_ns();
    for (int frame = 0; frame < FRAMES; frame++) {
        __asm__ volatile("" : "+r"(calls) : : "memory"); /* so the calls stay indirect */
        for (int i = 0; i < SERVICES; i++)
            calls[i].function(calls[i].context);
    }
    return (double)(bench_now_ns() - start_ns) / FRAMES;
}

/* Half are of Tier 1 and half of Tier 2, so that the guard has to change rights in each frame. */
static orr_status add_services(orr_kernel *kernel, services *all)
{
    for (int i = 0; i < SERVICES; i++) {
        const bool is_tier_1 = i % 2 == 0;
        snprintf(all->names[i], sizeof all->names[i], "service_%d", i);
        all->plugins[i] = (orr_plugin){
            ORR_PLUGIN_HEAD,
            .name = all->names[i],
            .tier = is_tier_1 ? 1 : 2,
            .self_bytes = sizeof(service_self),
            .blocks = is_tier_1 ? world_state : derived_state,
            .on_frame_active = is_tier_1 ? do_nothing : NULL,
            .on_frame_aggregation = is_tier_1 ? NULL : do_nothing,
        };
        all->calls[i] = (bare_call){do_nothing, orr_kernel_context(kernel)};
        ORR_TRY(orr_kernel_add_plugin(kernel, &all->plugins[i]));
    }
    return ORR_OK;
}

static bool has_protection_keys(void)
{
    const int key = pkey_alloc(0, 0);
    return key >= 0 && pkey_free(key) == 0;
}

static orr_status measure(orr_kernel *kernel, services *all, bool uses_pages)
{
    ORR_TRY(add_services(kernel, all));
    ORR_TRY(orr_kernel_set(kernel, uses_pages ? "kernel.guard=pages" : "kernel.guard=auto"));
    ORR_TRY(orr_kernel_start(kernel));

    double frames_ns[ROUNDS];
    double calls_ns[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        calls_ns[round] = time_calls_ns(all->calls);
        const int frames = uses_pages ? 10 : FRAMES;
        const int64_t start_ns = bench_now_ns();
        ORR_TRY(orr_kernel_run(kernel, (uint64_t)frames, ORR_RUN_FAST));
        frames_ns[round] = (double)(bench_now_ns() - start_ns) / frames;
    }
    table_compare(uses_pages              ? "The same, with guard = pages"
                  : has_protection_keys() ? "A frame of 100 empty services, guard on"
                                          : "A frame of 100 empty services, no guard",
                  bench_percentile(frames_ns, ROUNDS, 50), "100 indirect calls",
                  bench_percentile(calls_ns, ROUNDS, 50), uses_pages ? NO_TARGET : 3);
    return ORR_OK;
}

static orr_status measure_in_new_kernel(const bench_paths *paths, bool uses_pages)
{
    services all;
    orr_kernel *kernel = NULL;
    orr_status status = bench_create_kernel(paths, (orr_kernel_options){0}, &kernel);
    if (status == ORR_OK)
        status = measure(kernel, &all, uses_pages);
    orr_kernel_destroy(kernel);
    return status;
}

/* With no keys, `auto` is no guard at all, so the one that there is gets a row too. */
orr_status bench_frame(const bench_paths *paths)
{
    ORR_TRY(measure_in_new_kernel(paths, false));
    return has_protection_keys() ? ORR_OK : measure_in_new_kernel(paths, true);
}
