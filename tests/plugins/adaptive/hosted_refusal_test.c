/* What a program that the kernel drives may not do, and what it is told. */
#include "hosted_rig.h"

static orr_node_info added;

static orr_status add_node(void)
{
    return runner->graph->add(runner->graph, &added, &(orr_node){0});
}

static orr_status attach_by_lookup(orr_context *orr)
{
    const orr_adaptive *adaptive = orr->lookup(orr, ORR_ADAPTIVE_ID, sizeof *adaptive);
    return adaptive->attach(adaptive, &program, NULL, NULL);
}

static orr_status attach_twice(orr_context *orr)
{
    ORR_TRY(attach_game(orr));
    return attach_game(orr);
}

static void assert_refused(orr_status status, const char *part)
{
    rig_refuse("", PLUGINS(&game), status, part);
}

Test(hosted_refusal, a_program_needs_an_orr_need_and_is_attached_once_in_attach)
{
    rig_refuse("[plugins]\nadaptive = on", PLUGINS(PLUGIN("game", .attach = attach_by_lookup)),
               ORR_INVALID, "needs an ORR_NEED of adaptive/1");
    game.attach = attach_twice;
    assert_refused(ORR_REFUSED, "plugin \"game\" has a program already");
    game.attach = NULL;
    game.start = attach_game;
    assert_refused(ORR_WRONG_PHASE, "a program is attached in its plugin's `attach`");
}

Test(hosted_refusal, a_node_that_is_state_needs_a_name_of_its_own)
{
    extra.build = add_node;
    added = *ORR_ROOT(NULL);
    assert_refused(ORR_INVALID, "it is state, and is kept under its name: it needs a name");
    added = *ORR_COMPUTED(NULL, double_score, .equal = is_within_ten);
    assert_refused(ORR_INVALID, "it is state, and is kept under its name");
    added = *ORR_SET("score");
    assert_refused(ORR_INVALID, "plugin \"game\" has other state called \"score\"");
    added = *ORR_ROOT("time");
    assert_refused(ORR_INVALID, "other state called \"time\"");
    added = *ORR_ROOT("high.score");
    assert_refused(ORR_INVALID, "node \"high.score\": the name \"high.score\" has a dot");

    game.self_bytes = 2 * sizeof(game_self);
    game.blocks = ORR_TABLE(orr_block_info, {.size = sizeof(orr_block_info),
                                             .self_offset = sizeof(game_self),
                                             .name = "stock",
                                             .type = &word_type});
    assert_refused(ORR_INVALID, "other state called \"stock\"");
}

Test(hosted_refusal, a_name_may_have_63_bytes_and_no_more)
{
    extra.build = add_node;
    added = *ORR_ROOT(scratch_text("%064d", 0));
    assert_refused(ORR_INVALID, "a name of 1 to 63 bytes");
    added.name++;
    start_game("", NULL);
    rig_stop(r);
}

static int roots_added;

static orr_status add_roots_for_ever(void)
{
    for (;; roots_added++) {
        added = *ORR_ROOT(scratch_text("root%d", roots_added));
        ORR_TRY(add_node());
    }
}

Test(hosted_refusal, at_most_1020_nodes_are_state)
{
    extra.build = add_roots_for_ever;
    assert_refused(ORR_LIMIT, "more than 1020 nodes are state; use a map");
    cr_assert(roots_added == 1020 - 4, "%d", roots_added); /* the rig has four */
}

static orr_status read_score(void)
{
    return WRITE(get, nodes.score, 0);
}

static orr_status write_score(void)
{
    return WRITE(set, nodes.score, 1);
}

static orr_status post_word(void)
{
    return SAY(post, 'x');
}

Test(hosted_refusal, build_neither_reads_nor_posts_and_an_event_must_exist_unless_optional)
{
    extra.build = read_score;
    assert_refused(ORR_WRONG_PHASE, "`build` may not read or write the graph");
    extra.build = post_word;
    assert_refused(ORR_WRONG_PHASE, "attach runs on every swap");
    extra.build = NULL;
    program.intents = ORR_TABLE(orr_intent_info, ORR_INTENT(say, &word_type, .event = "no.such"));
    assert_refused(ORR_NOT_FOUND, "no.such");
}

Test(hosted_refusal, only_build_adds_state_and_observers_and_only_the_kernel_steps)
{
    start_game("", NULL);
    added = *ORR_ROOT("late");
    ASSERT_FAILS(add_node(), ORR_WRONG_PHASE,
                 "node \"late\": it is state, so only `build` may add");
    added = *ORR_COMPUTED("late", double_score);
    ASSERT_OK(add_node());
    ASSERT_FAILS(runner->graph->remove(runner->graph, nodes.score), ORR_REFUSED,
                 "is the program's state");
    ASSERT_FAILS(runner->observe(runner, observe, NULL, NULL), ORR_WRONG_PHASE, "only `build`");
    ASSERT_FAILS(runner->start_task(runner, "toil", NULL, 0), ORR_WRONG_PHASE, "outside a step");
    ASSERT_FAILS(runner->frame(runner, &(const void *){0}), ORR_CLOSED, "before the first step");
    ASSERT_FAILS(runner->step(runner, MS, NULL), ORR_REFUSED, "kernel");
    ASSERT_FAILS(runner->run(runner, MS, NULL, NULL), ORR_REFUSED, "kernel");
    ASSERT_FAILS(runner->run_async(runner, MS, 0), ORR_REFUSED, "kernel");
    ASSERT_FAILS(runner->dispose(runner), ORR_REFUSED, "kernel");
    rig_stop(r);
}

static orr_status post_bad_writes(void)
{
    orr_graph *graph = runner->graph;
    ASSERT_FAILS(WRITE(post_set, nodes.doubled, 1), ORR_INVALID, "no root of the program's");
    ASSERT_FAILS(WRITE(post_set, runner->time, 1), ORR_INVALID, "no root of the program's");
    ASSERT_FAILS(graph->post_erase(graph, nodes.score, 1), ORR_INVALID, "no map or set");
    ASSERT_FAILS(graph->post_put(graph, nodes.stock, 1, "", 1), ORR_INVALID,
                 "a value of \"stock\" has 8 bytes, not 1");
    return ORR_OK;
}

Test(hosted_refusal, a_bad_root_post_is_refused_at_once_wherever_it_comes_from)
{
    extra.update = extra.observe = post_bad_writes;
    start_game("", NULL);
    post_bad_writes();
    on_another_thread(post_bad_writes);
    rig_frames(r, 2);
    rig_stop(r);
}

static orr_status find(const char *plugin)
{
    static const orr_adaptive *adaptive;
    adaptive = adaptive ? adaptive : RIG_LOOKUP(r, orr_adaptive, ORR_ADAPTIVE_ID);
    return adaptive->find(adaptive, plugin, &(orr_runner *){0});
}

static orr_status trespass(void)
{
    ASSERT_FAILS(read_score(), ORR_WRONG_THREAD, "this one can post");
    ASSERT_FAILS(write_score(), ORR_WRONG_THREAD, "this one can post");
    ASSERT_FAILS(runner->game_time(runner, &(orr_game_time){0}), ORR_WRONG_THREAD, "can post");
    ASSERT_FAILS(find("game"), ORR_WRONG_THREAD, "only the frame thread may find a program");
    return ORR_OK;
}

Test(hosted_refusal, the_graph_and_find_are_for_the_frame_thread_and_an_open_scope)
{
    start_game("", NULL);
    ASSERT_OK(find("game"));
    ASSERT_FAILS(find("adaptive"), ORR_NOT_FOUND, "no plugin \"adaptive\" has attached a program");
    on_another_thread(trespass);
    close_scope(r, ORR_SCOPE_LEVEL);
    ASSERT_FAILS(find("game"), ORR_CLOSED, "the program of plugin \"game\"");
    ASSERT_OK(RIG_APPLY(r, SET("plugins.game=off"), SET("plugins.adaptive=on")));
    ASSERT_FAILS(find("game"), ORR_NOT_FOUND, "no plugin \"game\"");
    rig_stop(r);
}

static orr_status write_as_neighbour(orr_context *orr)
{
    (void)orr;
    ORR_TRY(read_score());
    return write_score();
}

static orr_status read_tens(void)
{
    return WRITE(get, nodes.tens, 0);
}

static void assert_frame_fails(const orr_plugin *other, const char *part)
{
    start_game("guard = pages", other);
    ASSERT_FAILS(try_frame(r), ORR_WRONG_PHASE, part);
    rig_stop(r);
}

Test(hosted_refusal, state_changes_only_in_the_phases_that_allow_it)
{
    assert_frame_fails(PLUGIN("other", .tier = 2, .on_frame_aggregation = write_as_neighbour),
                       "plugin \"other\" may not change world state of \"game\" in Aggregation");
    extra.observe = write_score;
    assert_frame_fails(NULL, "an observer only reads");
    extra.observe = read_tens;
    assert_frame_fails(NULL, "may not change derived state of \"game\" in EndingFrame");
}

Test(hosted_refusal, a_compute_may_not_post_as_it_runs_again_whenever_the_graph_is_cold)
{
    extra.frame = post_word;
    assert_frame_fails(NULL, "a compute runs again after each swap, so it may not post");
}
