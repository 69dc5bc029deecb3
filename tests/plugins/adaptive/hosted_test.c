/* A program in the kernel's frames: the order of its calls, its posts, and what of it is state. */
#include "hosted_rig.h"

#include <signal.h>

#define SWAP_ADAPTIVE ORR_EDIT(ORR_EDIT_SWAP, .name = "adaptive")

static void stop_game(void)
{
    rig_stop(r);
}

TestSuite(hosted, .fini = stop_game, .timeout = 60);

/* Order. */

static orr_status use_every_lane(void)
{
    ORR_TRY(SAY(post, 'i'));
    ORR_TRY(SAY(post_event, 'e'));
    ORR_TRY(SAY(post_next, 'n'));
    ORR_TRY(WRITE(post_set, nodes.channel, value_of(nodes.score) + 1));
    return WRITE(set, nodes.score, value_of(nodes.score) + 1);
}

static orr_status say_s(void)
{
    return SAY(post, 's');
}

static orr_status say_o(void)
{
    return SAY(post, 'o');
}

static void frame_of(int64_t delta_ms)
{
    ASSERT_OK(orr_kernel_begin_frame(r->kernel, &(int64_t){delta_ms * MS}, NULL));
    ASSERT_OK(orr_kernel_end_frame(r->kernel));
}

Test(hosted, the_stages_run_in_active_the_force_in_aggregation_and_observers_in_ending_frame)
{
    notes_phases = true;
    extra.init = say_s;
    extra.update = use_every_lane;
    start_game("guard = pages", NULL);
    assert_journal("");
    assert_frame("init@Active s@Active update:10@Active i@Active force@Aggregation "
                 "saw:2@EndingFrame");
    assert_frame("n@Active e@Active +1@Active update:20@Active i@Active force@Aggregation "
                 "saw:4@EndingFrame");
}

Test(hosted, no_sub_step_one_and_several_are_as_by_hand)
{
    static const struct {
        int64_t delta_ms;
        const char *calls;
    } steps[] = {
        {4, "init s force saw:0"},
        {6, "update:10 o i force saw:2"},
        {35, "n e +1 update:20 o i update:30 i update:40 i force saw:8"},
        {4, "n n n e e e -1 +4 saw:8"},
        {1, "update:50 o o i force saw:10"},
    };
    program.step_ns = 10 * MS;
    extra.init = say_s;
    extra.update = use_every_lane;
    extra.observe = say_o;
    start_game("", NULL);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        frame_of(steps[i].delta_ms);
        assert_journal(steps[i].calls);
    }

    const orr_adaptive *adaptive = RIG_LOOKUP(r, orr_adaptive, ORR_ADAPTIVE_ID);
    ASSERT_OK(adaptive->create_runner(adaptive, &program, NULL, &runner));
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        ASSERT_OK(runner->step(runner, steps[i].delta_ms * MS, NULL));
        assert_journal(steps[i].calls);
    }
    ASSERT_OK(runner->dispose(runner));
}

/* Posts. */

static orr_status post_to_every_lane(void)
{
    ORR_TRY(SAY(post, 'a'));
    ORR_TRY(SAY(post, 'b'));
    ORR_TRY(SAY(post_event, 'e'));
    ORR_TRY(SAY(post_next, 'n'));
    return WRITE(post_set, nodes.score, 3);
}

Test(hosted, posts_from_idle_and_from_another_thread_reach_their_lanes_in_the_next_frame)
{
    start_game("", NULL);
    ASSERT_OK(SAY(post, 's'));
    assert_frame("init s update:10 force saw:0");
    ASSERT_OK(post_to_every_lane());
    assert_frame("n e update:20 a b force saw:6");
    ASSERT_OK(WRITE(set, nodes.score, 0));
    skip_frames(1);
    on_another_thread(post_to_every_lane);
    assert_frame("n e update:40 a b force saw:6");
}

static orr_status post_as_neighbour(orr_context *orr)
{
    const orr_adaptive *adaptive = orr->lookup(orr, ORR_ADAPTIVE_ID, sizeof *adaptive);
    const word phase = {'0' + orr->frame->phase};
    orr_runner *found = NULL;
    ORR_TRY(adaptive->find(adaptive, "game", &found));
    return found->post(found, "say", &phase, sizeof phase);
}

static const orr_plugin neighbour = {ORR_PLUGIN_HEAD,
                                     .name = "neighbour",
                                     .tier = 2,
                                     .on_frame_init = post_as_neighbour,
                                     .on_frame_aggregation = post_as_neighbour,
                                     .on_frame_cleanup = post_as_neighbour};

Test(hosted, another_plugin_finds_the_runner_and_its_posts_meet_the_next_drain)
{
    start_game("", &neighbour);
    assert_frame("init 1 update:10 force saw:0");
    assert_frame("update:20 4 5 1 saw:0");
}

static orr_status post_at_close(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    return post_as_neighbour(orr);
}

Test(hosted, a_post_that_comes_after_the_frames_work_is_put_away_outlasts_a_swap)
{
    start_game("", PLUGIN("neighbour", .callbacks = ORR_TABLE(orr_callback_info,
                                                              ORR_CALLBACK(post_at_close, NULL))));
    ASSERT_OK(listen_with(context_of(r, "neighbour"), ORR_HOOK_HARD_CLOSE, "post_at_close", 1, 0));
    skip_frames(1);
    ASSERT_OK(RIG_APPLY(r, SWAP_ADAPTIVE));
    assert_frame("update:20 5 force saw:0");
}

static orr_node_form form = ORR_NODE_MAP;
static orr_node changeling;

static orr_status add_changeling(void)
{
    return runner->graph->add(runner->graph, ORR_NODE(form, .name = "changeling"), &changeling);
}

Test(hosted, a_write_that_waits_for_a_map_is_dropped_when_that_becomes_a_plain_root)
{
    extra.build = add_changeling;
    start_game("", NULL);
    ASSERT_OK(runner->graph->post_put(runner->graph, changeling, 1, &(int64_t){5}, 8));
    form = ORR_NODE_ROOT;
    ASSERT_OK(RIG_APPLY(r, SWAP_ADAPTIVE));
    skip_frames(1);
    ASSERT_CONTAINS(r->log, "work for \"root_changeling\" is dropped: it is of another form now");
}

Test(hosted, what_an_observer_plugin_posts_comes_from_outside)
{
    start_game(
        "", PLUGIN("onlooker", .flags = ORR_PLUGIN_OBSERVER, .on_frame_init = post_as_neighbour));
    assert_frame("init update:10 force saw:0");
    assert_frame("update:20 1 saw:0");
}

Test(hosted, work_waits_in_order_for_a_turn_and_the_delta_covers_the_frames_between)
{
    start_game("[game]\nevery = 3", NULL);
    skip_frames(3);
    ASSERT_OK(SAY(post, 'z'));
    assert_frame("");
    on_another_thread(post_to_every_lane);
    assert_frame("");
    assert_frame("n e update:60 z a b force saw:6");
}

Test(hosted, work_and_time_wait_while_the_scope_is_paused)
{
    start_game("", NULL);
    skip_frames(1);
    pause_scope(r, ORR_SCOPE_WORLD, true);
    on_another_thread(post_to_every_lane);
    rig_frames(r, 3);
    ASSERT_OK(SAY(post, 'z'));
    assert_frame("");
    pause_scope(r, ORR_SCOPE_WORLD, false);
    assert_frame("n e update:20 a b z force saw:6");
}

static orr_status brake(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    return clock_of(orr)->stop(clock_of(orr));
}

Test(hosted, posts_that_are_admitted_while_the_clock_is_paused_outlast_a_swap)
{
    game.callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(brake, NULL));
    start_game("", NULL);
    skip_frames(1);
    const uint64_t before = rig_hash(r);
    ASSERT_OK(clock_of(r->orr)->pause(clock_of(r->orr)));
    on_another_thread(post_to_every_lane);
    ASSERT_OK(r->orr->post(r->orr, r->orr->callback(r->orr, "game.brake"), NULL, 0));
    rig_frames(r, ORR_FOREVER);
    cr_assert_neq(rig_hash(r), before);
    ASSERT_OK(RIG_APPLY(r, SWAP_ADAPTIVE));
    ASSERT_OK(clock_of(r->orr)->resume(clock_of(r->orr)));
    assert_frame("n e update:20 a b force saw:6");
}

typedef struct crier_self {
    orr_channel *cried;
} crier_self;

typedef struct cry {
    uint64_t volume;
    uint32_t letter;
} cry;

ORR_TYPE(cry_type, cry, ORR_FIELD(cry, volume, ORR_U64), ORR_FIELD(cry, letter, ORR_U32));

static orr_status cry_out(orr_context *orr)
{
    const cry cries[] = {{1, 'x'}, {2, '0' + (uint32_t)orr->frame->id}};
    return orr->emit(orr, ((const crier_self *)orr->self)->cried, cries, 2);
}

Test(hosted, an_events_rows_are_bound_by_name_and_run_once_each_after_the_pre_step_lane)
{
    program.intents =
        ORR_TABLE(orr_intent_info, ORR_INTENT(say, &word_type, .event = "crier.cried"));
    start_game("[game]\nevery = 2",
               PLUGIN("crier", .tier = 1, .self_bytes = sizeof(crier_self),
                      .events = ORR_TABLE(orr_event_info, ORR_EVENT(crier_self, cried, &cry_type)),
                      .on_frame_active = cry_out));
    skip_frames(3);
    ASSERT_OK(SAY(post_event, 'e'));
    ASSERT_OK(RIG_APPLY(r, SWAP_ADAPTIVE));
    assert_frame("e x 3 x 4 update:40 force saw:0");
}

/* State. */

static void assert_rehashed(uint64_t *hash)
{
    cr_assert_neq(rig_hash(r), *hash);
    *hash = rig_hash(r);
}

Test(hosted, roots_and_waiting_work_are_hashed_and_computed_nodes_are_not)
{
    start_game("", NULL);
    skip_frames(1);
    uint64_t hash = rig_hash(r);
    ASSERT_OK(WRITE(set, nodes.score, 4));
    assert_rehashed(&hash);
    ASSERT_OK(runner->graph->put(runner->graph, nodes.stock, 7, &(int64_t){5}, 8));
    assert_rehashed(&hash);
    ASSERT_OK(SAY(post_next, 'n'));
    assert_rehashed(&hash);
    ASSERT_OK(WRITE(post_set, nodes.channel, 1));
    assert_rehashed(&hash);

    ASSERT_OK(SAY(post_event, 'e')); /* input, until a frame admits it */
    cr_assert(value_of(nodes.doubled) == 8 && value_of(nodes.total) == 5);
    cr_assert_eq(rig_hash(r), hash);
    ASSERT_OK(RIG_APPLY(r, SWAP_ADAPTIVE));
    cr_assert_eq(rig_hash(r), hash);
}

Test(hosted, a_node_with_its_own_equality_is_state_and_keeps_its_history_through_a_swap)
{
    start_game("", NULL);
    ASSERT_OK(WRITE(set, nodes.score, 10));
    uint64_t hash = rig_hash(r);
    cr_assert_eq(value_of(nodes.tens), 20);
    assert_rehashed(&hash);
    ASSERT_OK(WRITE(set, nodes.score, 14));
    ASSERT_OK(RIG_APPLY(r, SWAP_ADAPTIVE));
    cr_assert_eq(value_of(nodes.tens), 20);
    ASSERT_OK(WRITE(set, nodes.score, 15));
    cr_assert_eq(value_of(nodes.tens), 30);
}

static orr_node chain[3001];

static orr_status follow_link(orr_compute *compute, void *value)
{
    return ORR_GET(compute, chain[compute->argument - 1], (int64_t *)value);
}

static orr_status add_chain(void)
{
    orr_graph *graph = runner->graph;
    chain[0] = nodes.score;
    for (uint32_t i = 1; i <= 3000; i++)
        ORR_TRY(graph->add(graph, ORR_COMPUTED(NULL, follow_link, .argument = i), &chain[i]));
    return ORR_OK;
}

Test(hosted, a_chain_that_is_too_long_to_nest_is_read_in_stages_again_after_a_swap)
{
    extra.build = add_chain;
    start_game("", NULL);
    ASSERT_OK(WRITE(set, nodes.score, 4));
    cr_assert(value_of(chain[1500]) == 4 && value_of(chain[3000]) == 4);
    ASSERT_OK(RIG_APPLY(r, SWAP_ADAPTIVE));
    ASSERT_FAILS(runner->graph->get(runner->graph, chain[3000], &(int64_t){0}, 8), ORR_LIMIT,
                 "from its start");
    cr_assert(value_of(chain[1500]) == 4 && value_of(chain[3000]) == 4);
}

static void find_score(void *user, const orr_block_view *view)
{
    if (strcmp(view->info->name, "score") == 0)
        *(void **)user = view->block->rows;
}

Test(hosted, an_operators_write_is_seen_by_computed_nodes)
{
    void *score = NULL;
    start_game("", NULL);
    skip_frames(1);
    ASSERT_OK(r->reflect->blocks(r->reflect, find_score, &score));
    ASSERT_OK(r->reflect->write(r->reflect, score, &(int64_t){21}, 8));
    cr_assert_eq(value_of(nodes.doubled), 42);
    assert_frame("update:20 force saw:42");
}

static orr_snapshot *take_snapshot(void)
{
    const orr_snapshots *snapshots = RIG_LOOKUP(r, orr_snapshots, ORR_SNAPSHOTS_ID);
    orr_snapshot *snapshot = NULL;
    ASSERT_OK(snapshots->take(snapshots, &snapshot));
    return snapshot;
}

static void restore(const orr_snapshot *snapshot)
{
    const orr_snapshots *snapshots = RIG_LOOKUP(r, orr_snapshots, ORR_SNAPSHOTS_ID);
    ASSERT_OK(snapshots->restore(snapshots, snapshot));
}

Test(hosted, a_snapshot_holds_what_the_program_has_posted_to_every_lane_and_nothing_later)
{
    extra.update = use_every_lane;
    extra.observe = say_o;
    start_game("", NULL);
    skip_frames(1);
    const orr_snapshot *snapshot = take_snapshot();
    assert_frame("n e +1 update:20 o i force saw:4");
    const uint64_t hash = rig_hash(r);
    skip_frames(2);
    restore(snapshot);
    assert_frame("n e -3 +1 update:20 o i force saw:4");
    cr_assert_eq(rig_hash(r), hash);
}

static orr_status crash(orr_compute *compute, void *value)
{
    ORR_TRY(double_score(compute, value));
    return raise(SIGABRT);
}

static orr_status measure_a_crash(orr_context *orr)
{
    (void)orr;
    orr_node doomed = 0;
    ORR_TRY(runner->graph->add(runner->graph, ORR_COMPUTED("doomed", crash), &doomed));
    return WRITE(get, doomed, 0);
}

Test(hosted, the_graph_is_mended_after_a_crash_that_leads_to_no_restore)
{
    game.measure = measure_a_crash;
    extra.update = use_every_lane;
    start_game("on_fault = recover", NULL);
    skip_frames(1);
    ASSERT_FAILS(r->reflect->metrics(r->reflect, "game", NULL, NULL), ORR_FAULTED, "in measure");
    assert_frame("n e +1 update:20 i force saw:4");
    cr_assert_eq(rig_totals(r).faults, 1);
}

static orr_status write_and_crash(void)
{
    ORR_TRY(WRITE(set, nodes.score, 9));
    return raise(SIGABRT);
}

Test(hosted, a_program_that_is_paused_after_a_crash_shows_the_state_from_before_it)
{
    start_game("on_fault = recover", NULL);
    ASSERT_OK(WRITE(set, nodes.score, 4));
    extra.update = write_and_crash;
    assert_frame("init update:10");
    cr_assert_eq(value_of(nodes.doubled), 8);
    extra.update = NULL;
    ASSERT_OK(RIG_APPLY(r, SET("game.priority=1")));
    assert_frame("init update:10 force saw:8");
}

/* Tasks, subscriptions and scopes. */

static orr_status start_toil(void)
{
    return runner->start_task(runner, "toil", NULL, 0);
}

static void wait_for_tasks(int count)
{
    while (tasks_begun < count)
        usleep(100);
}

static void assert_one_task_is_done(void)
{
    tasks_may_end = true;
    for (; !strstr(journal, "done"); usleep(100)) {
        forget_journal();
        rig_frames(r, 1);
    }
    forget_journal();
    rig_frames(r, 20);
    cr_assert_null(strstr(journal, "done"));
}

static orr_status dawdle_and_fail(void)
{
    usleep(20 * 1000);
    return runner->orr->fail(runner->orr, ORR_FAILED, "on purpose");
}

Test(hosted, a_frame_that_fails_begins_no_task)
{
    extra.init = start_toil;
    extra.observe = dawdle_and_fail;
    start_game("", NULL);
    ASSERT_FAILS(try_frame(r), ORR_FAILED, "an observer: on purpose");
    cr_assert_eq(tasks_begun, 0);
}

Test(hosted, a_task_is_begun_once_and_again_after_a_restore)
{
    extra.init = start_toil;
    start_game("", NULL);
    skip_frames(5);
    wait_for_tasks(1);
    restore(take_snapshot());
    skip_frames(5);
    wait_for_tasks(2);
    assert_one_task_is_done();
    cr_assert_eq(tasks_begun, 2);
}

Test(hosted, a_task_that_ends_while_its_plugin_is_paused_is_not_lost)
{
    const orr_plugin *footing = PLUGIN("footing", PROVIDES("footing/1"));
    const orr_plugin mended = *footing;
    game.self_bytes = 2 * sizeof(game_self);
    game.needs = ORR_TABLE(orr_need, game.needs[0],
                           {sizeof(orr_need), sizeof(game_self), sizeof(orr_slot), "footing/1", 0});
    extra.init = start_toil;
    start_game("", footing);
    skip_frames(1);
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_PAUSE, .name = "footing")));
    for (tasks_may_end = true; !strstr(r->log, "a post failed"); usleep(100))
        assert_frame("");
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SWAP, .name = "footing", .plugin = &mended)));
    assert_one_task_is_done();
    rig_stop(r);
    start_game("[plugins]\ngame = off", NULL);
}

Test(hosted, a_scope_that_closes_ends_everything_and_opens_on_a_new_start)
{
    extra.init = start_toil;
    extra.update = use_every_lane;
    start_game("", NULL);
    skip_frames(3);
    wait_for_tasks(1);
    ASSERT_OK(runner->graph->put(runner->graph, nodes.stock, 7, &(int64_t){5}, 8));
    cr_assert_eq(value_of(nodes.total), 5);
    close_scope(r, ORR_SCOPE_LEVEL);
    assert_frame("-2");
    ASSERT_FAILS(WRITE(get, nodes.score, 0), ORR_CLOSED, "has no state while its scope is closed");
    ASSERT_FAILS(SAY(post, 'x'), ORR_CLOSED, "needs the Level scope");

    open_scope(r, ORR_SCOPE_LEVEL);
    cr_assert_eq(value_of(nodes.total), 0);
    assert_frame("init update:10 i force saw:2");
    wait_for_tasks(2);
    assert_frame("n e +1 update:20 i force saw:4");
}

Test(hosted, a_narrower_scope_closes_without_it)
{
    game.scope = ORR_SCOPE_WORLD;
    start_game("", NULL);
    ASSERT_OK(WRITE(set, nodes.channel, 1));
    skip_frames(1);
    close_scope(r, ORR_SCOPE_LEVEL);
    assert_frame("update:20 saw:0");
}

Test(hosted, going_back_to_before_the_scope_opened_detaches_the_subscriptions)
{
    start_game("", NULL);
    close_scope(r, ORR_SCOPE_LEVEL);
    const orr_snapshot *snapshot = take_snapshot();
    open_scope(r, ORR_SCOPE_LEVEL);
    ASSERT_OK(WRITE(set, nodes.channel, 1));
    assert_frame("init +1 update:10 force saw:0");
    restore(snapshot);
    assert_journal("-1");
}

static orr_status greet(void)
{
    return SAY(post_event, 'g');
}

static orr_status fail_in_frame_2(orr_context *orr)
{
    return orr->frame->id == 2 ? orr->fail(orr, ORR_FAILED, "on purpose") : ORR_OK;
}

Test(hosted, what_a_subscription_posts_as_it_attaches_is_not_lost_with_a_frame_that_is_undone)
{
    extra.tune_in = greet;
    start_game("on_fault = recover", PLUGIN("spoiler", .on_frame_cleanup = fail_in_frame_2));
    skip_frames(1);
    ASSERT_OK(WRITE(set, nodes.channel, 1));
    assert_frame("+1 update:20 -1 +1 update:20 force saw:0");
    assert_frame("g update:30 saw:0");
    restore(take_snapshot());
    assert_frame("update:40 force saw:0");
}

/* Quitting. */

static orr_status quit(void)
{
    return runner->quit(runner);
}

static orr_status quit_in_frame_2(void)
{
    return runner->orr->frame->id == 2 && rig_totals(r).faults == 0 ? quit() : ORR_OK;
}

static bool should_quit(void)
{
    bool should = false;
    ASSERT_OK(runner->should_quit(runner, &should));
    return should;
}

Test(hosted, quit_ends_the_run_after_the_whole_frame)
{
    extra.update = quit_in_frame_2;
    start_game("", NULL);
    rig_frames(r, 10);
    assert_journal("init update:10 force saw:0 update:20 saw:0");
    cr_assert(should_quit());
}

Test(hosted, a_quit_is_undone_with_its_frame_and_another_thread_can_ask_for_one)
{
    extra.update = quit_in_frame_2;
    start_game("on_fault = recover", PLUGIN("spoiler", .on_frame_cleanup = fail_in_frame_2));
    rig_frames(r, 10);
    cr_assert(r->orr->frame->id == 10 && !should_quit());
    on_another_thread(quit);
    rig_frames(r, 10);
    cr_assert(r->orr->frame->id == 10 && should_quit());
}
