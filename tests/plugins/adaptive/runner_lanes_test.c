/* Posted work: where in a step each lane is drained, and what it may post in turn. */
#include "runner_rig.h"

RUNNER_SUITE(runner_lanes);

static orr_status post_to_each_lane(void)
{
    note("posts");
    ORR_TRY(SAY(post, "intent"));
    ORR_TRY(SAY(post_event, "event"));
    return SAY(post_next, "next");
}

Test(runner_lanes, the_startup_drain_follows_init_and_begins_with_what_was_posted_before)
{
    scene.in_init = post_to_each_lane;
    START();
    ASSERT_OK(SAY(post, "early"));
    ASSERT_STEP(MS, "init posts early intent next event update frame");
    ASSERT_STEP(MS, "update frame");
}

Test(runner_lanes, the_startup_drain_runs_until_empty_and_needs_no_sub_step)
{
    START(.step_ns = MS);
    ASSERT_OK(ACT(post, post_to_each_lane));
    ASSERT_STEP(0, "init posts intent next event frame");
}

Test(runner_lanes, intents_run_in_post_order_and_what_they_post_runs_in_the_same_drain)
{
    BEGIN();
    ASSERT_OK(SAY(post, "first"));
    ASSERT_OK(ACT(post, post_to_each_lane));
    ASSERT_OK(SAY(post, "third"));
    ASSERT_STEP(MS, "update first posts third intent frame");
    ASSERT_STEP(MS, "next event update frame");
}

Test(runner_lanes, intents_wait_for_a_sub_step_and_the_boundary_lanes_do_not)
{
    BEGIN(.step_ns = MS);
    ASSERT_OK(post_to_each_lane());
    ASSERT_STEP(0, "posts next event");
    ASSERT_STEP(2 * MS, "update intent update frame");
}

Test(runner_lanes, the_boundary_lanes_are_drained_once_a_step_and_never_between_sub_steps)
{
    BEGIN(.step_ns = MS);
    scene.in_update = post_to_each_lane;
    ASSERT_STEP(2 * MS, "update posts intent update posts intent frame");
    ASSERT_STEP(MS, "next next event event update posts intent frame");
    ASSERT_STEP(0, "next event");
}

Test(runner_lanes, next_frame_work_that_is_posted_during_that_drain_waits_for_the_next_step)
{
    BEGIN();
    ASSERT_OK(ACT(post_next, post_to_each_lane));
    ASSERT_OK(SAY(post_next, "second"));
    ASSERT_STEP(MS, "posts second event update intent frame");
    ASSERT_STEP(MS, "next update frame");
}

Test(runner_lanes, an_event_that_is_posted_during_that_drain_waits_too)
{
    BEGIN();
    ASSERT_OK(ACT(post_event, post_to_each_lane));
    ASSERT_STEP(MS, "posts update intent frame");
    ASSERT_STEP(MS, "next event update frame");
}

static orr_status post_scores(void)
{
    ORR_TRY(runner->graph->post_set(runner->graph, scene.score, &(int64_t){10}, 8));
    return runner->graph->post_set(runner->graph, scene.score, &(int64_t){20}, 8);
}

Test(runner_lanes, another_thread_can_post_to_every_lane_and_to_a_root)
{
    BEGIN();
    ASSERT_OK(elsewhere(post_to_each_lane));
    ASSERT_OK(elsewhere(post_scores));
    cr_assert(value_of(scene.score) == 1);
    ASSERT_STEP(MS, "posts next event update intent frame");
    cr_assert(value_of(scene.score) == 21);
}

Test(runner_lanes, a_root_post_waits_for_the_boundary_and_not_for_a_sub_step)
{
    BEGIN(.step_ns = MS);
    scene.in_update = post_scores;
    ASSERT_STEP(3 * MS, "update update update frame");
    cr_assert(value_of(scene.score) == 3);
    ASSERT_STEP(0, "frame");
    cr_assert(value_of(scene.score) == 20);
}

Test(runner_lanes, a_payload_is_copied_as_it_is_posted)
{
    word reused = {"before"};
    BEGIN();
    ASSERT_OK(runner->post(runner, "say", &reused, sizeof reused));
    reused = (word){"after"};
    ASSERT_OK(runner->post(runner, "say", &reused, sizeof reused));
    ASSERT_STEP(MS, "update before after frame");
}

Test(runner_lanes, a_post_that_does_not_fit_an_intent_is_refused_and_leaves_nothing)
{
    BEGIN();
    ASSERT_FAILS(runner->post(runner, "shout", NULL, 0), ORR_NOT_FOUND,
                 "no \"shout\" among the program's .intents");
    ASSERT_FAILS(runner->post(runner, NULL, NULL, 0), ORR_NOT_FOUND, "no \"\"");
    ASSERT_FAILS(runner->post_next(runner, "say", "hi", 3), ORR_INVALID, "16 bytes, and got 3");
    ASSERT_FAILS(runner->post_event(runner, "say", NULL, 16), ORR_INVALID, "at a null address");
    ASSERT_STEP(MS, "update frame");
}

static int64_t volleys_left;

static orr_status ping(orr_runner *r, const void *payload)
{
    return payload ? ORR_INVALID : volleys_left-- > 0 ? r->post(r, "pong", NULL, 0) : ORR_OK;
}

static orr_status pong(orr_runner *r, const void *payload)
{
    return payload ? ORR_INVALID : volleys_left-- > 0 ? r->post(r, "ping", NULL, 0) : ORR_OK;
}

static orr_status rally(int balls, int64_t volleys)
{
    volleys_left = volleys;
    for (int i = 0; i < balls; i++)
        ORR_TRY(runner->post(runner, "ping", NULL, 0));
    return runner->step(runner, MS, NULL);
}

Test(runner_lanes, intents_may_post_a_million_others_in_one_drain_and_not_go_on_for_ever)
{
    static const orr_intent_info intents[] = {ORR_INTENT(ping, NULL), ORR_INTENT(pong, NULL), {0}};
    BEGIN(.intents = intents);
    ASSERT_OK(rally(3, 1000000));
    cr_assert(volleys_left == -3);
    ASSERT_FAILS(rally(1, INT64_MAX), ORR_LIMIT,
                 "more than 1000000 others in one drain, the last by \"ping\"");
    cr_assert(INT64_MAX - volleys_left == 1000001);
}

static int floods;

static orr_status do_nothing(void)
{
    return ORR_OK;
}

static orr_status summon_flood(void);

static orr_status flood(void)
{
    floods++;
    for (int i = 0; i < 100000; i++)
        ORR_TRY(ACT(post, do_nothing));
    return ACT(post, summon_flood);
}

static orr_status summon_flood(void)
{
    return elsewhere(flood);
}

Test(runner_lanes, other_threads_that_never_let_up_neither_fail_a_step_nor_hold_it_for_ever)
{
    BEGIN();
    ASSERT_OK(summon_flood());
    ASSERT_STEP(MS, "update frame");
    cr_assert(floods == 11);
}

Test(runner_lanes, a_lane_holds_64_mib_and_has_room_again_once_drained)
{
    static const word large[1 << 16] = {{"x"}};
    ORR_OPAQUE_TYPE(large_type, large);
    static const orr_intent_info intents[] = {ORR_INTENT(say, &large_type), {0}};
    BEGIN(.intents = intents);
    for (int i = 0; i < 63; i++)
        ASSERT_OK(runner->post(runner, "say", large, sizeof large));
    ASSERT_FAILS(runner->post(runner, "say", large, sizeof large), ORR_LIMIT, "more than 64 MiB");
    ASSERT_OK(runner->step(runner, MS, NULL));
    ASSERT_OK(runner->post(runner, "say", large, sizeof large));
}
