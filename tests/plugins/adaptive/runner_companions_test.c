/* What a runner holds until it ends: subscriptions, observers and disposables. */
#include "runner_rig.h"

RUNNER_SUITE(runner_companions);

static char letters[] = "a\0b\0c\0d\0e\0f\0g\0h\0i\0j";

static orr_status plug(orr_runner *r, const char *key, uint64_t argument, void **handle)
{
    (void)r;
    *handle = &letters[2 * argument];
    ASSERT_FAILS(set_score(0), ORR_WRONG_PHASE, "a subscription only reads");
    note("+%s", key);
    return *key == 'j' ? break_down() : *key == 'i' ? SAY(post_event, "hello") : ORR_OK;
}

/* Each digit of the score is a key, from the right: 1 is "b". All of them share one buffer. */
static orr_status project_digits(orr_runner *r, orr_compute *compute)
{
    uint64_t digits = 0;
    note("project");
    ORR_TRY(ORR_GET(compute, scene.score, &digits));
    for (char key[2] = ""; digits; digits /= 10) {
        *key = (char)('a' + digits % 10);
        ORR_TRY(r->subscribe(r, ORR_SUBSCRIPTION(key, plug, drop, .argument = digits % 10)));
    }
    return ORR_OK;
}

/* With a fixed step, a delta of zero leaves the score alone. */
static void begin_with_digits(int64_t digits)
{
    BEGIN(.step_ns = MS, .subscriptions = project_digits);
    ASSERT_OK(set_score(digits));
}

Test(runner_companions, new_keys_attach_missing_ones_detach_and_the_rest_are_untouched)
{
    begin_with_digits(213);
    ASSERT_STEP(0, "project +d +b +c frame");
    ASSERT_STEP(0, "");
    ASSERT_OK(set_score(321));
    ASSERT_STEP(0, "project frame");
    ASSERT_OK(set_score(415));
    ASSERT_STEP(0, "project ~d ~c +f +e frame");
    ASSERT_OK(set_score(0));
    ASSERT_STEP(0, "project ~b ~f ~e frame");
    ASSERT_OK(set_score(1));
    ASSERT_STEP(0, "project +b frame");
}

Test(runner_companions, subscriptions_are_compared_at_the_boundary_and_not_between_sub_steps)
{
    begin_with_digits(1);
    ASSERT_STEP(3 * MS, "project +b update update update frame");
    ASSERT_STEP(MS, "project ~b +e update frame");
}

Test(runner_companions, an_event_that_is_sent_on_attaching_runs_before_the_next_update)
{
    begin_with_digits(8);
    ASSERT_STEP(0, "project +i frame");
    ASSERT_STEP(MS, "hello update frame");
}

Test(runner_companions, after_a_failure_only_what_was_attached_is_detached)
{
    begin_with_digits(291);
    ASSERT_FAILS(runner->step(runner, MS, NULL), ORR_GONE, "subscription \"j\": broken");
    dispose();
    ASSERT_TRACE("project +b +j ~b");

    begin_with_digits(21);
    ASSERT_STEP(0, "project +b +c frame");
    ASSERT_OK(set_score(3131));
    ASSERT_FAILS(runner->step(runner, MS, NULL), ORR_INVALID, "\"b\": the projection has that key");
    dispose();
    ASSERT_TRACE("project ~b ~c");
}

static orr_status count_plugs(orr_runner *r, const char *key, uint64_t argument, void **handle)
{
    (void)key;
    (void)handle;
    *(uint64_t *)r->model += argument;
    return ORR_OK;
}

static orr_status project_too_much(orr_runner *r, orr_compute *compute)
{
    (void)compute;
    ASSERT_FAILS(r->subscribe(r, ORR_SUBSCRIPTION("", plug, NULL)), ORR_INVALID, "1 to 63 bytes");
    ASSERT_FAILS(r->subscribe(r, ORR_SUBSCRIPTION("a", NULL, NULL)), ORR_INVALID, "no function");
    for (int i = 0; i < 4096; i++) {
        char key[12];
        snprintf(key, sizeof key, "%d", i);
        ORR_TRY(r->subscribe(r, ORR_SUBSCRIPTION(key, count_plugs, NULL, .argument = 1)));
    }
    ASSERT_FAILS(r->subscribe(r, ORR_SUBSCRIPTION("a", plug, NULL)), ORR_LIMIT, "at most 4096");
    return ORR_OK;
}

Test(runner_companions, only_the_projection_subscribes_and_to_at_most_4096_sound_keys)
{
    BEGIN(.model_bytes = sizeof(uint64_t), .subscriptions = project_too_much);
    cr_assert(*(uint64_t *)runner->model == 4096);
    ASSERT_FAILS(runner->subscribe(runner, ORR_SUBSCRIPTION("a", plug, NULL)), ORR_WRONG_PHASE,
                 "only the program's .subscriptions");
}

static char *const a = letters, *const b = letters + 2, *const c = letters + 4;

Test(runner_companions, observers_see_each_step_once_in_the_order_of_adding_until_removed)
{
    START(.step_ns = MS);
    ASSERT_OK(runner->observe(runner, watch, drop, b));
    ASSERT_OK(runner->observe(runner, watch, NULL, a));
    ASSERT_STEP(2 * MS, "init update update frame b:2 a:2");
    ASSERT_STEP(0, "b:2 a:2");
    ASSERT_OK(runner->unobserve(runner, watch, b));
    ASSERT_FAILS(runner->unobserve(runner, watch, b), ORR_NOT_FOUND, "no such observer");
    ASSERT_STEP(MS, "~b update frame a:3");
}

static orr_status meddle(void *user, const orr_game_time *time, const void *frame)
{
    watch(user, time, frame);
    ORR_TRY(runner->unobserve(runner, meddle, user));
    ORR_TRY(runner->unobserve(runner, watch, a));
    ORR_TRY(runner->unobserve(runner, watch, b));
    for (int i = 0; i < 3; i++) /* enough to move the list */
        ORR_TRY(runner->observe(runner, watch, NULL, "new"));
    return ORR_OK;
}

Test(runner_companions, during_notification_a_removal_counts_at_once_and_an_addition_next_time)
{
    BEGIN(.step_ns = MS);
    ASSERT_OK(runner->observe(runner, watch, drop, a));
    ASSERT_OK(runner->observe(runner, meddle, drop, "meddler"));
    ASSERT_OK(runner->observe(runner, watch, drop, b));
    ASSERT_OK(runner->observe(runner, watch, drop, c));
    ASSERT_STEP(0, "a:0 meddler:0 ~meddler ~a ~b c:0");
    ASSERT_STEP(0, "c:0 new:0 new:0 new:0");
}

static orr_status try_to_write(void *user, const orr_game_time *time, const void *frame)
{
    (void)user;
    cr_assert(time->total_ns == MS && value_of(scene.score) == *(const int64_t *)frame);
    ASSERT_OK(SAY(post, "intent"));
    return set_score(0);
}

Test(runner_companions, an_observer_reads_and_posts_but_cannot_write_and_its_failure_is_the_steps)
{
    BEGIN();
    ASSERT_OK(runner->observe(runner, try_to_write, NULL, NULL));
    ASSERT_OK(runner->observe(runner, watch, NULL, a));
    ASSERT_FAILS(runner->step(runner, MS, NULL), ORR_WRONG_PHASE, "an observer only reads");
    ASSERT_TRACE("update frame");
}

static orr_graph_totals totals_now(void)
{
    orr_graph_totals totals = {.size = sizeof totals};
    ASSERT_OK(runner->graph->totals(runner->graph, &totals));
    return totals;
}

static orr_status watch_node_twice(void *user, const orr_game_time *time, const void *frame)
{
    (void)frame;
    note("node:%" PRId64, value_of(*(orr_node *)user));
    return time->total_ns == 2 * MS ? runner->unobserve(runner, watch_node_twice, user) : ORR_OK;
}

static void remove_node(void *user)
{
    ASSERT_OK(runner->graph->remove(runner->graph, *(orr_node *)user));
}

Test(runner_companions, an_observer_that_stops_takes_its_node_and_edge_with_it)
{
    orr_node node = 0;
    BEGIN();
    const orr_graph_totals baseline = totals_now();
    ASSERT_OK(runner->graph->add(runner->graph, ORR_COMPUTED("copy", show_score), &node));
    ASSERT_OK(runner->observe(runner, watch_node_twice, remove_node, &node));
    ASSERT_STEP(MS, "update frame frame node:2");
    cr_assert(totals_now().nodes == baseline.nodes + 1 && totals_now().edges == baseline.edges + 1);
    ASSERT_STEP(MS, "update frame frame node:3");
    cr_assert(totals_now().nodes == baseline.nodes && totals_now().edges == baseline.edges);
    ASSERT_STEP(MS, "update frame");
}

Test(runner_companions, dispose_detaches_then_ends_disposables_latest_first_and_then_observers)
{
    begin_with_digits(43);
    ASSERT_OK(runner->observe(runner, watch, drop, a));
    ASSERT_OK(runner->own(runner, drop, "first"));
    ASSERT_OK(runner->observe(runner, watch, drop, b));
    ASSERT_OK(runner->own(runner, drop, "second"));
    ASSERT_STEP(0, "project +d +e frame a:43 b:43");
    ASSERT_OK(SAY(post, "unrun"));
    dispose();
    ASSERT_TRACE("~d ~e ~second ~first ~a ~b");
}

static void add_at_the_end(void *user)
{
    ASSERT_FAILS(runner->own(runner, drop, "late"), ORR_CLOSED, "the runner is ending");
    ASSERT_FAILS(runner->observe(runner, watch, drop, "late"), ORR_CLOSED, "the runner is ending");
    ASSERT_FAILS(runner->dispose(runner), ORR_WRONG_PHASE, "from its own callbacks");
    drop(user);
}

Test(runner_companions, a_runner_that_never_stepped_ends_them_too_and_takes_no_more_meanwhile)
{
    START();
    ASSERT_OK(runner->observe(runner, watch, add_at_the_end, a));
    ASSERT_OK(runner->own(runner, add_at_the_end, b));
    dispose();
    ASSERT_TRACE("~b ~a");
}

static void end_the_runner(void *user)
{
    drop(user);
    dispose();
}

Test(runner_companions, between_steps_the_removal_of_an_observer_may_end_the_runner)
{
    BEGIN();
    ASSERT_OK(runner->observe(runner, watch, end_the_runner, a));
    ASSERT_OK(runner->observe(runner, watch, drop, b));
    ASSERT_OK(runner->unobserve(runner, watch, a));
    ASSERT_TRACE("~a ~b");
}

Test(runner_companions, there_are_at_most_4096_of_each_and_each_needs_a_function)
{
    START();
    ASSERT_FAILS(runner->observe(runner, NULL, drop, a), ORR_INVALID, "needs a function");
    ASSERT_FAILS(runner->own(runner, NULL, a), ORR_INVALID, "needs a function");
    for (int i = 0; i < 4096; i++) {
        ASSERT_OK(runner->observe(runner, watch, NULL, a));
        ASSERT_OK(runner->own(runner, drop, a));
    }
    ASSERT_FAILS(runner->observe(runner, watch, NULL, b), ORR_LIMIT, "at most 4096 observers");
    ASSERT_FAILS(runner->own(runner, drop, b), ORR_LIMIT, "at most 4096 disposables");
    ASSERT_OK(runner->unobserve(runner, watch, a));
    ASSERT_OK(runner->observe(runner, watch, NULL, b));
}
