#include "hand.h"

#include "pace.h"
#include "step.h"

#include <inttypes.h>
#include <stdlib.h>

static void free_hand(hand *h)
{
    pace_free(h->pace);
    runner_finish(&h->runner);
    free(h);
}

orr_status hand_create(const orr_adaptive *adaptive, const orr_program *program,
                       const orr_runner_options *options, orr_runner **made)
{
    orr_context *orr = adaptive->slot.caller;
    hand *h = calloc(1, sizeof *h);
    if (!h)
        return OUT_OF_MEMORY(orr);
    orr_status status = runner_init(&h->runner, adaptive, program, options);
    if (status == ORR_OK)
        status = pace_create(orr, &h->pace);
    if (status == ORR_OK)
        *made = &h->runner.view;
    else
        free_hand(h);
    return status;
}

orr_status hand_check(orr_runner *view)
{
    if (runner_of(view)->hosting)
        return FAIL(view->orr, ORR_REFUSED,
                    "the kernel's frames drive this runner, and it ends with its plugin");
    return ORR_OK;
}

orr_status hand_claim(orr_runner *view, drive way)
{
    static const char *const names[] = {
        [DRIVE_STEP] = "step", [DRIVE_RUN] = "run", [DRIVE_RUN_ASYNC] = "run_async"};
    ORR_TRY(hand_check(view));
    hand *h = hand_of(view);
    drive settled = h->drive;
    if (settled == DRIVE_NONE && atomic_compare_exchange_strong(&h->drive, &settled, way)) {
        h->runner.thread = way == DRIVE_RUN_ASYNC ? NULL : this_thread();
        h->runner.is_unclaimed = false;
    } else if (settled != way) {
        return FAIL(view->orr, ORR_REFUSED,
                    "this runner is driven by `%s`, and that cannot be mixed with `%s`",
                    names[settled], names[way]);
    }
    return ORR_OK;
}

static orr_status check_at_rest(const hand *h)
{
    const graph *g = h->runner.graph;
    ORR_TRY(runner_check_thread(&h->runner));
    if (h->is_driving || (g && (graph_is_being_read(g) || g->sealed || g->barred)))
        return FAIL(h->runner.view.orr, ORR_WRONG_PHASE,
                    "a runner cannot be driven, or disposed of, from its own callbacks");
    return ORR_OK;
}

orr_status hand_begin(orr_runner *view, drive way)
{
    ORR_TRY(hand_claim(view, way));
    hand *h = hand_of(view);
    if (!runner_is_here(&h->runner))
        return FAIL(view->orr, ORR_WRONG_THREAD,
                    "another thread drives this runner; this one can post");
    ORR_TRY(check_at_rest(h));
    if (h->failure != ORR_OK)
        return FAIL(view->orr, ORR_FAILED,
                    "a step has failed, so the runner can only be disposed of");
    /* So that a failure with no message is not given an older one. */
    view->orr->fail(view->orr, ORR_OK, "%s", "");
    h->is_driving = true;
    return ORR_OK;
}

static orr_status take_step(runner *r, int64_t delta_ns)
{
    ORR_TRY(r->graph ? ORR_OK : runner_build(r));
    ORR_TRY(step_advance(r, delta_ns));
    ORR_TRY(step_force(r));
    ORR_TRY(step_notify(r));
    return task_launch(r, &r->started.waiting);
}

orr_status hand_turn(hand *h, int64_t delta_ns)
{
    return h->failure = take_step(&h->runner, delta_ns < 0 ? 0 : delta_ns);
}

typedef struct goal {
    uint32_t frames;
    bool (*predicate)(void *user, const void *frame); /* or null */
    void *user;
    bool is_met;
} goal;

static orr_status step_towards(orr_runner *view, int64_t delta_ns, goal *g)
{
    if (delta_ns > LONGEST_DELTA_NS)
        return FAIL(view->orr, ORR_INVALID, "a step's delta is at most 1h, not %" PRId64 "ns",
                    delta_ns);
    ORR_TRY(hand_begin(view, DRIVE_STEP));
    hand *h = hand_of(view);
    for (uint32_t i = 0; i < g->frames && !g->is_met && hand_turn(h, delta_ns) == ORR_OK; i++)
        g->is_met = g->predicate && g->predicate(g->user, h->runner.frame.block->rows);
    h->is_driving = false;
    return h->failure;
}

orr_status hand_step_n(orr_runner *view, uint32_t count, int64_t delta_ns, const void **frame)
{
    ORR_TRY(step_towards(view, delta_ns, &(goal){.frames = count}));
    return frame ? view->frame(view, frame) : ORR_OK;
}

orr_status hand_step(orr_runner *view, int64_t delta_ns, const void **frame)
{
    return hand_step_n(view, 1, delta_ns, frame);
}

orr_status hand_step_until(orr_runner *view, bool (*predicate)(void *user, const void *frame),
                           void *user, int64_t delta_ns, uint32_t max_frames, bool *is_met)
{
    goal g = {max_frames ? max_frames : 10000, predicate, user, false};
    if (!predicate || !is_met)
        return FAIL(view->orr, ORR_INVALID,
                    "`step_until` needs a predicate, and a place for its answer");
    const orr_status status = step_towards(view, delta_ns, &g);
    *is_met = g.is_met;
    return status;
}

orr_status hand_dispose(orr_runner *view)
{
    ORR_TRY(hand_check(view));
    hand *h = hand_of(view);
    if (h->drive != DRIVE_RUN_ASYNC || runner_is_here(&h->runner))
        ORR_TRY(check_at_rest(h));
    if (!pace_end_game_thread(h->pace)) {
        h->is_driving = true;
        runner_let_go(&h->runner);
    }
    free_hand(h);
    return ORR_OK;
}
