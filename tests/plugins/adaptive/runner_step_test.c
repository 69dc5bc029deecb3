/* The stages of a step, the fixed step, and the calls that step a runner. */
#include "runner_rig.h"

RUNNER_SUITE(runner_step);

static orr_status step_once(void)
{
    return runner->step(runner, MS, NULL);
}

static orr_status post_intent(void)
{
    return SAY(post, "intent");
}

static orr_status note_score(void)
{
    return note("next:%" PRId64, value_of(scene.score));
}

static orr_status project_score(orr_runner *r, orr_compute *compute)
{
    (void)r;
    note("project");
    return ORR_GET(compute, scene.score, &(int64_t){0});
}

static void note_stage(void *context, orr_step_stage stage, int64_t spent_ns)
{
    cr_assert(context == &scene && spent_ns >= 0);
    note("[%u@%" PRId64 "]", stage, time_now().total_ns / MS);
}

/* Each stage's number follows what it ran, with the time root as it then stood. */
static void assert_stages(int64_t step_ns, int64_t delta_ns, const char *rest)
{
    char calls[512];
    scene.options = (orr_runner_options){sizeof scene.options, 0, 0, &scene, note_stage};
    scene.in_update = NULL;
    BEGIN(.step_ns = step_ns, .subscriptions = project_score);
    scene.in_update = post_intent;
    ASSERT_OK(runner->observe(runner, watch, NULL, "seen"));
    ASSERT_OK(SAY(post_event, "event"));
    ASSERT_OK(ACT(post_next, note_score));
    ASSERT_OK(runner->graph->post_set(runner->graph, scene.score, &(int64_t){70}, 8));
    snprintf(calls, sizeof calls, "next:70 event project [1@0] %s", rest);
    ASSERT_STEP(delta_ns, calls);
}

Test(runner_step, the_six_stages_run_in_order_and_the_profiler_is_told_of_each)
{
    assert_stages(0, 7 * MS, "[2@7] update [3@7] intent [4@7] frame [5@7] seen:71 [6@7]");
}

Test(runner_step, a_fixed_step_takes_the_middle_three_never_once_or_several_times)
{
    assert_stages(4 * MS, 3 * MS, "frame [5@0] seen:70 [6@0]");
    assert_stages(4 * MS, 4 * MS, "[2@4] update [3@4] intent [4@4] frame [5@4] seen:71 [6@4]");
    assert_stages(4 * MS, 9 * MS,
                  "[2@4] update [3@4] intent [4@4] [2@8] update [3@8] intent [4@8] "
                  "frame [5@8] seen:72 [6@8]");
}

static orr_status linger(void)
{
    usleep(3000);
    return ORR_OK;
}

static void add_up_stage(void *context, orr_step_stage stage, int64_t spent_ns)
{
    ((int64_t *)context)[stage] += spent_ns;
}

Test(runner_step, the_profiler_charges_time_to_the_stage_that_spent_it)
{
    int64_t spent_ns[ORR_STAGE_OBSERVERS + 1] = {0};
    scene.options = (orr_runner_options){sizeof scene.options, 0, 0, spent_ns, add_up_stage};
    scene.in_update = linger;
    START();
    ASSERT_OK(step_once());
    cr_assert(spent_ns[ORR_STAGE_UPDATE] >= 3 * MS);
}

/* total+delta-dropped */
static orr_status note_time(orr_runner *r, const orr_game_time *time)
{
    orr_game_time root;
    ORR_TRY(r->graph->get(r->graph, r->time, &root, sizeof root));
    cr_assert(memcmp(&root, time, sizeof root) == 0);
    return note("%" PRId64 "+%" PRId64 "-%" PRId64, time->total_ns / MS, time->delta_ns / MS,
                time->dropped_ns / MS);
}

Test(runner_step, game_time_adds_up_the_deltas_and_a_negative_one_is_zero)
{
    START(.update = note_time);
    cr_assert(time_now().total_ns == 0);
    ASSERT_STEP(16 * MS, "init 16+16-0 frame");
    ASSERT_STEP(-5 * MS, "16+0-0");
    ASSERT_STEP(INT64_MIN, "16+0-0");
    ASSERT_STEP(ORR_SECOND, "1016+1000-0");
    cr_assert(time_now().total_ns == 1016 * MS && time_now().delta_ns == ORR_SECOND);
}

Test(runner_step, a_fixed_step_carries_its_remainder)
{
    BEGIN(.step_ns = 10 * MS, .update = note_time);
    ASSERT_STEP(6 * MS, "");
    ASSERT_STEP(-6 * MS, "");
    ASSERT_STEP(6 * MS, "10+10-0");
    ASSERT_STEP(28 * MS - 1, "20+10-0 30+10-0");
    ASSERT_STEP(1, "40+10-0");
}

Test(runner_step, steps_beyond_the_most_are_dropped_and_reported_but_the_remainder_is_kept)
{
    BEGIN(.step_ns = 10 * MS, .max_steps = 2, .update = note_time);
    ASSERT_STEP(57 * MS, "10+10-30 20+10-30");
    ASSERT_STEP(0, "");
    ASSERT_STEP(13 * MS, "30+10-30 40+10-30");
    ASSERT_STEP(30 * MS, "50+10-40 60+10-40");
    cr_assert(time_now().dropped_ns == 40 * MS);
}

Test(runner_step, time_beyond_the_longest_frame_is_dropped_and_that_is_250_ms_unless_set)
{
    BEGIN(.step_ns = 100 * MS, .update = note_time);
    ASSERT_STEP(ORR_SECOND, "100+100-750 200+100-750");
    ASSERT_STEP(50 * MS, "300+100-750");
    BEGIN(.step_ns = 10 * MS, .max_frame_ns = 35 * MS, .max_steps = 2, .update = note_time);
    ASSERT_STEP(100 * MS, "10+10-75 20+10-75");
    ASSERT_STEP(5 * MS, "30+10-75");
}

Test(runner_step, the_frame_is_built_once_if_a_dependency_moved_and_otherwise_not_at_all)
{
    const void *frame = NULL;
    BEGIN(.step_ns = MS);
    ASSERT_STEP(0, "");
    ASSERT_STEP(3 * MS, "update update update frame");
    ASSERT_OK(set_score(9));
    ASSERT_OK(set_score(3));
    ASSERT_STEP(0, "");
    ASSERT_OK(set_score(9));
    ASSERT_OK(runner->step(runner, 0, &frame));
    ASSERT_TRACE("frame");
    cr_assert(*(const int64_t *)frame == 9);
}

Test(runner_step, the_last_frame_is_there_after_the_first_step_and_stays_until_the_next)
{
    const void *frame = NULL;
    START();
    ASSERT_FAILS(runner->frame(runner, &frame), ORR_CLOSED, "no frame before the first step");
    ASSERT_STEP(MS, "init update frame");
    ASSERT_OK(set_score(50));
    ASSERT_OK(runner->frame(runner, &frame));
    cr_assert(*(const int64_t *)frame == 1);
    ASSERT_TRACE("");
}

Test(runner_step, step_n_takes_that_many_steps_and_gives_the_last_frame)
{
    const void *frame = NULL;
    START();
    ASSERT_OK(runner->step_n(runner, 3, 2 * MS, &frame));
    ASSERT_TRACE("init update frame update frame update frame");
    ASSERT_OK(runner->step_n(runner, 0, 2 * MS, &frame));
    ASSERT_TRACE("");
    cr_assert(*(const int64_t *)frame == 3 && time_now().total_ns == 6 * MS);
}

static bool reaches(void *user, const void *frame)
{
    note("check");
    return *(const int64_t *)frame >= *(const int64_t *)user;
}

static bool step_until_score(int64_t score, uint32_t max_frames)
{
    bool is_met = false;
    ASSERT_OK(runner->step_until(runner, reaches, &score, MS, max_frames, &is_met));
    return is_met;
}

Test(runner_step, step_until_checks_after_each_frame_and_gives_up_at_10000_unless_told)
{
    BEGIN();
    cr_assert(step_until_score(0, 0));
    ASSERT_TRACE("update frame check");
    cr_assert(step_until_score(4, 2));
    ASSERT_TRACE("update frame check update frame check");
    cr_assert(!step_until_score(7, 2) && value_of(scene.score) == 6);
    cr_assert(!step_until_score(INT64_MAX, 0) && value_of(scene.score) == 10006);
}

static orr_status step_and_dispose(void)
{
    ORR_TRY(step_once());
    note("built %s", pthread_equal(scene.built_on, pthread_self()) ? "here" : "elsewhere");
    return runner->dispose(runner);
}

Test(runner_step, the_graph_is_made_by_the_first_thread_to_step)
{
    START();
    cr_assert(!runner->graph);
    ASSERT_TRACE("");
    ASSERT_OK(elsewhere(step_and_dispose));
    runner = NULL;
    ASSERT_TRACE("init update frame built here");
}

static orr_status try_all_but_posting(void)
{
    const orr_status answers[] = {
        runner->frame(runner, &(const void *){0}),
        runner->game_time(runner, &(orr_game_time){0}),
        runner->observe(runner, watch, NULL, "late"),
        runner->unobserve(runner, watch, "late"),
        runner->own(runner, drop, "late"),
        runner->start_task(runner, "any", NULL, 0),
        runner->subscribe(runner, NULL),
        runner->dispose(runner),
        set_score(1),
    };
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++)
        if (answers[i] != ORR_WRONG_THREAD)
            note("call %zu gave %d", i, answers[i]);
    return step_once();
}

Test(runner_step, other_threads_are_then_refused)
{
    BEGIN();
    ASSERT_FAILS(elsewhere(try_all_but_posting), ORR_WRONG_THREAD, "another thread drives");
    ASSERT_STEP(MS, "update frame");
}

static orr_status drive_from_within(void)
{
    ASSERT_FAILS(step_once(), ORR_WRONG_PHASE, "from its own callbacks");
    ASSERT_FAILS(runner->dispose(runner), ORR_WRONG_PHASE, "from its own callbacks");
    return note("refused");
}

static orr_status drive_from_compute(orr_compute *compute, void *value)
{
    (void)compute;
    (void)value;
    ASSERT_FAILS(runner->frame(runner, &(const void *){0}), ORR_WRONG_PHASE, "read its nodes");
    return drive_from_within();
}

Test(runner_step, its_own_callbacks_cannot_step_it_or_dispose_of_it)
{
    orr_node meddler = 0;
    scene.in_init = scene.in_update = drive_from_within;
    START();
    ASSERT_STEP(MS, "init refused update refused frame");
    ASSERT_OK(runner->graph->add(runner->graph, ORR_COMPUTED(NULL, drive_from_compute), &meddler));
    cr_assert(value_of(meddler) == 0);
    ASSERT_TRACE("refused");
}

Test(runner_step, only_the_runner_writes_the_time_or_ends_the_graph)
{
    const orr_game_time time = {0};
    BEGIN();
    orr_graph *graph = runner->graph;
    ASSERT_FAILS(graph->set(graph, runner->time, &time, sizeof time), ORR_REFUSED, "only the run");
    ASSERT_FAILS(graph->remove(graph, runner->time), ORR_REFUSED, "\"time\"");
    ASSERT_FAILS(graph->dispose(graph), ORR_REFUSED, "goes with its runner");
}

Test(runner_step, quit_is_remembered_and_leaves_stepping_to_the_caller)
{
    bool should_quit = true;
    BEGIN();
    ASSERT_OK(runner->should_quit(runner, &should_quit));
    cr_assert(!should_quit);
    ASSERT_OK(runner->quit(runner));
    ASSERT_STEP(MS, "update frame");
    ASSERT_OK(runner->should_quit(runner, &should_quit));
    cr_assert(should_quit);
}

static orr_status fail_to_compute(orr_compute *compute, void *value)
{
    (void)compute;
    (void)value;
    return break_down();
}

static orr_status fail_to_project(orr_runner *r, orr_compute *compute)
{
    (void)r;
    return fail_to_compute(compute, NULL);
}

static orr_status write_in_build(orr_runner *r)
{
    ORR_TRY(add_score(r));
    return set_score(1);
}

static void assert_last_step(orr_status status, const char *message, const char *calls)
{
    ASSERT_OK(runner->observe(runner, watch, NULL, "seen"));
    ASSERT_FAILS(runner->step_n(runner, 3, 2 * MS, NULL), status, message);
    ASSERT_FAILS(step_once(), ORR_FAILED, "can only be disposed of");
    ASSERT_TRACE(calls);
}

Test(runner_step, a_callback_that_fails_is_named_and_its_step_is_the_last)
{
    START(.build = write_in_build);
    assert_last_step(ORR_WRONG_PHASE, "build: `build` may not read or write", "");
    START(.subscriptions = fail_to_project);
    assert_last_step(ORR_GONE, "\"subscriptions\": broken", "init");
    START(.frame = fail_to_compute);
    assert_last_step(ORR_GONE, "\"frame\": broken", "init update");
    START();
    ASSERT_OK(ACT(post_next, break_down));
    ASSERT_OK(SAY(post_next, "after"));
    assert_last_step(ORR_GONE, "intent \"act\": broken", "init");
    scene.in_update = break_down;
    START(.step_ns = MS);
    assert_last_step(ORR_GONE, "update: broken", "init update");
    scene.in_init = break_down;
    START();
    assert_last_step(ORR_GONE, "init: broken", "init");
}

static orr_status fail_silently(void)
{
    return ORR_LIMIT;
}

Test(runner_step, a_failure_with_no_message_is_not_given_an_older_one)
{
    BEGIN();
    scene.in_update = fail_silently;
    break_down();
    ASSERT_FAILS(step_once(), ORR_LIMIT, "update: no reason was given");
}
