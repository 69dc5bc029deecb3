/* Steady steps allocate nothing, however the runner is driven. */
#include "allocations.h"

#include <orrery/api/adaptive.h>
#include <orrery/host.h>

#include <stdio.h>

#define STEP_NS (ORR_MILLISECOND / 100)

enum {
    WARM_UP = 20, /* frames */
    FRAMES = 500,
};

static unsigned long when_warm, at_the_end;

static orr_status bump(orr_runner *r, const void *payload)
{
    (void)payload;
    int64_t score = 0;
    ORR_TRY(r->graph->get(r->graph, *(orr_node *)r->model, &score, sizeof score));
    return r->graph->set(r->graph, *(orr_node *)r->model, &(int64_t){score + 1}, sizeof score);
}

static orr_status update(orr_runner *r, const orr_game_time *time)
{
    ORR_TRY(r->graph->post_set(r->graph, *(orr_node *)r->model, &time->total_ns, 8));
    ORR_TRY(r->post_next(r, "bump", NULL, 0));
    ORR_TRY(r->post_event(r, "bump", NULL, 0));
    return r->post(r, "bump", NULL, 0);
}

static orr_status show(orr_compute *compute, void *value)
{
    return ORR_GET(compute, *(orr_node *)compute->data, (int64_t *)value);
}

static orr_status plug(orr_runner *r, const char *key, uint64_t argument, void **handle)
{
    (void)key;
    (void)argument;
    *handle = r;
    return ORR_OK;
}

static orr_status change_keys(orr_runner *r, orr_compute *compute)
{
    orr_game_time time;
    ORR_TRY(ORR_GET(compute, r->time, &time));
    return r->subscribe(r, ORR_SUBSCRIPTION(time.total_ns / STEP_NS % 3 ? "a" : "b", plug, NULL));
}

static orr_status take_count(void *user, const orr_game_time *time, const void *frame)
{
    (void)frame;
    orr_runner *r = user;
    const int64_t frames = time->total_ns / (2 * STEP_NS);
    *(frames <= WARM_UP ? &when_warm : &at_the_end) = allocations;
    return frames == FRAMES ? r->quit(r) : ORR_OK;
}

static orr_status build(orr_runner *r)
{
    ORR_TRY(r->observe(r, take_count, NULL, r));
    return r->graph->add(r->graph, ORR_ROOT("score"), r->model);
}

static const orr_intent_info intents[] = {ORR_INTENT(bump, NULL), {0}};
ORR_PROGRAM(program, .model_bytes = sizeof(orr_node), .intents = intents, .step_ns = STEP_NS,
            .build = build, .update = update, .frame = show, .subscriptions = change_keys);

static orr_status drive(orr_runner *r, const char *way)
{
    if (strcmp(way, "step") == 0)
        return r->step_n(r, FRAMES, 2 * STEP_NS, NULL);
    if (strcmp(way, "run") == 0)
        return r->run(r, 2 * STEP_NS, NULL, NULL);
    ORR_TRY(r->run_async(r, 2 * STEP_NS, 0));
    for (int i = 0; i < FRAMES; i++)
        ORR_TRY(r->next_frame(r, NULL, &(int64_t){0}, sizeof(int64_t)));
    return ORR_OK;
}

static orr_status count(orr_context *orr, const char *way)
{
    const orr_adaptive *adaptive = orr->lookup(orr, ORR_ADAPTIVE_ID, sizeof *adaptive);
    orr_runner *r = NULL;
    ORR_TRY(adaptive->create_runner(adaptive, &program, NULL, &r));
    allocations = when_warm = at_the_end = 0;
    ORR_TRY(drive(r, way));
    ORR_TRY(r->dispose(r));
    /* The first steps do allocate. If that was not seen, nothing is being counted. */
    if (when_warm > 0 && at_the_end == when_warm)
        return ORR_OK;
    return orr->fail(orr, ORR_FAILED, "%s: %lu allocations once warm, and %lu by the end", way,
                     when_warm, at_the_end);
}

static orr_status count_all(orr_kernel *kernel)
{
    ORR_TRY(orr_kernel_set(kernel, "plugins.adaptive=on"));
    ORR_TRY(orr_kernel_start(kernel));
    ORR_TRY(count(orr_kernel_context(kernel), "step"));
    ORR_TRY(count(orr_kernel_context(kernel), "run"));
    return count(orr_kernel_context(kernel), "run_async");
}

int main(void)
{
    const orr_kernel_options options = {.size = sizeof options,
                                        .bundled_dir = BUILD_DIR "/plugins"};
    orr_kernel *kernel = NULL;
    orr_status status = orr_kernel_create(&options, &kernel);
    if (status == ORR_OK && (status = count_all(kernel)) != ORR_OK)
        fprintf(stderr, "%s\n", orr_last_error());
    orr_kernel_destroy(kernel);
    return status != ORR_OK;
}
