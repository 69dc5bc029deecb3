/* A fault in each place from which the kernel calls a plugin. */
#include "recover_rig.h"

#include <orrery/clock.h>

static rig *r;
static rig *calm;
static const char *good;

TestSuite(recover_sites, .timeout = 60);

static void start(const char *const *settings)
{
    drop_in("trouble", "");
    r = start_world(settings, NULL);
    calm = start_calm_world();
    good = standing_of(r, "trouble").build;
    rig_frames(r, 10);
    rig_frames(calm, 10);
}

static const char *bad_build(const char *way, const char *site)
{
    return build_of("trouble", scratch_text("-DRESHAPED -DSTRIKE=%s -DSITE=%s", way, site));
}

static void assert_is_undone(const char *way, const char *site, const char *moment)
{
    const uint64_t frame = r->orr->frame->id + 1;
    const uint64_t faults = rig_totals(r).faults;
    ASSERT_OK(swap_in(r, "trouble", bad_build(way, site)));
    const char *bad = standing_of(r, "trouble").build;
    r->log[0] = '\0';
    rig_frames(r, 3);
    assert_reports(r->log, bad, moment, frame);
    if (strcmp(way, "refuse") != 0)
        assert_shows_line(r->log, way);
    cr_assert_eq(rig_totals(r).faults, faults + 1, "%s", r->log);
    cr_assert_str_eq(standing_of(r, "trouble").build, good);
}

static void post(rig *to, const char *letters)
{
    for (; *letters; letters++)
        ASSERT_OK(
            to->orr->post(to->orr, to->orr->callback(to->orr, "trouble.on_post"), letters, 1));
}

Test(recover_sites, a_fault_in_any_phase_is_undone)
{
    start(NULL);
    assert_is_undone("stray", "IN_INIT", "BeginningFrame");
    assert_is_undone("stray", "IN_SERVICING", "Servicing");
    assert_is_undone("stray", "IN_ACTIVE", "Active");
    assert_is_undone("stray", "IN_AGGREGATION", "Aggregation");
    assert_is_undone("stray", "IN_CLEANUP", "EndingFrame");
    assert_ends_like(r, calm);
}

Test(recover_sites, a_callback_that_crashes_or_fails_is_blamed_and_not_its_caller)
{
    start(NULL);
    for (int fails = 0; fails < 2; fails++) {
        assert_is_undone(fails ? "refuse" : "stray", "IN_DEFERRED", "Idle");
        assert_is_undone(fails ? "refuse" : "stray", "IN_HOOK", "Active");
        assert_is_undone(fails ? "refuse" : "stray", "IN_TIMER", "Active");
    }
    assert_ends_like(r, calm);
}

Test(recover_sites, posts_that_a_bad_build_faulted_on_go_to_the_good_one_unspoilt)
{
    start(NULL);
    post(r, "abc");
    post(calm, "abc");
    assert_is_undone("stray", "IN_POST", "Idle");
    cr_assert_eq(rig_metric(r, "trouble", "posts"), 3);
    assert_ends_like(r, calm);
}

Test(recover_sites, a_post_that_faults_twice_is_dropped_and_the_others_count_once)
{
    start(NULL);
    post(r, "ab!c!d");
    post(calm, "abcd");
    rig_frames(r, 3);
    cr_assert_eq(count_of(r->log, "to \"trouble.on_post\" has faulted twice, and is dropped"), 2);
    cr_assert_eq(rig_totals(r).faults, 4);
    cr_assert_eq(rig_metric(r, "trouble", "posts"), 4);
    cr_assert(!standing_of(r, "trouble").paused);
    assert_ends_like(r, calm);
}

static orr_status stop_clock(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    const orr_clock *clock = orr->lookup(orr, ORR_CLOCK_ID, sizeof *clock);
    return clock->stop(clock);
}

Test(recover_sites, a_fault_while_the_clock_is_paused_is_undone_and_runs_no_frame)
{
    static const orr_callback_info callbacks[] = {ORR_CALLBACK(stop_clock, NULL), {0}};
    static const orr_plugin brake = {ORR_PLUGIN_HEAD, .name = "brake", .flags = ORR_PLUGIN_OBSERVER,
                                     .callbacks = callbacks};
    drop_in("trouble", "");
    r = start_world(NULL, PLUGINS(&brake));
    calm = start_calm_world();
    ASSERT_OK(swap_in(r, "trouble", bad_build("stray", "IN_POST")));
    const orr_clock *clock = RIG_LOOKUP(r, orr_clock, ORR_CLOCK_ID);
    ASSERT_OK(clock->pause(clock));
    post(r, "a!b");
    post(calm, "ab");
    ASSERT_OK(r->orr->post(r->orr, r->orr->callback(r->orr, "brake.stop_clock"), NULL, 0));
    rig_frames(r, ORR_FOREVER);
    cr_assert_eq(r->orr->frame->id, 0);
    cr_assert_eq(rig_totals(r).faults, 3);
    cr_assert_eq(rig_metric(r, "trouble", "posts"), 2);
    ASSERT_OK(clock->resume(clock));
    rig_frames(r, 3);
    assert_ends_like(r, calm);
}

Test(recover_sites, after_a_fault_in_commit_the_frame_stands_and_later_listeners_are_called)
{
    drop_in("witness", "");
    start(NULL);
    assert_is_undone("stray", "IN_COMMIT", "EndingFrame");
    assert_is_undone("refuse", "IN_COMMIT", "EndingFrame");
    cr_assert_eq(rig_metric(r, "trouble", "commits"), 16);
    cr_assert_eq(rig_metric(r, "witness", "commits"), 16);
    assert_ends_like(r, calm);
}

Test(recover_sites, a_failed_frame_leaves_no_trace_and_each_frame_commits_once)
{
    start(NULL);
    ASSERT_OK(swap_in(r, "trouble",
                      build_of("trouble", "-DLITTERS -DSTRIKE=stray -DSITE=IN_CLEANUP -DFROM=15")));
    rig_frames(r, 20);
    ASSERT_CONTAINS(r->log, "has littered");
    cr_assert_eq(rig_totals(r).faults, 1, "%s", r->log);
    cr_assert_eq(rig_metric(r, "trouble", "posts"), 0);
    cr_assert_eq(rig_metric(r, "trouble", "commits"), 30);
    assert_ends_like(r, calm);
}

static void ignore_metric(void *user, const orr_metric *metric)
{
    (void)user;
    (void)metric;
}

Test(recover_sites, a_measure_that_faults_is_reported_and_not_called_again)
{
    start(NULL);
    ASSERT_OK(swap_in(r, "trouble", build_of("trouble", "-DSTRIKE=scribble -DSITE=IN_MEASURE")));
    ASSERT_FAILS(r->reflect->metrics(r->reflect, "trouble", ignore_metric, NULL), ORR_FAULTED,
                 "faulted in measure");
    assert_shows_line(r->log, "scribble");
    rig_frames(r, 3);
    cr_assert_eq(rig_metric(r, "trouble", "turns"), 13);
    cr_assert_eq(rig_totals(r).faults, 1);
    assert_ends_like(r, calm);
}

static void assert_is_refused(const char *way, const char *site)
{
    r->log[0] = '\0';
    ASSERT_FAILS(swap_in(r, "trouble", bad_build(way, site)), ORR_FAULTED, "plugin \"trouble\"");
    assert_shows_line(r->log, way);
    cr_assert_str_eq(standing_of(r, "trouble").build, good);
    rig_frames(r, 3);
}

Test(recover_sites, a_crash_or_a_hang_in_attach_or_migrate_refuses_the_swap)
{
    start(SETTINGS(HASTY));
    assert_is_refused("stray", "IN_ATTACH");
    assert_is_refused("stray", "IN_MIGRATE");
    assert_is_refused("spin", "IN_ATTACH");
    cr_assert_eq(rig_totals(r).faults, 3);
    cr_assert_eq(rig_totals(r).swaps, 0);
    assert_ends_like(r, calm);
}

Test(recover_sites, a_crash_in_start_leaves_nothing_of_the_newcomer)
{
    start(NULL);
    drop_in("newcomer", "-DSTRIKE=stray -DSITE=IN_START");
    ASSERT_FAILS(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_RESCAN, .name = "newcomer")), ORR_FAULTED,
                 "plugin \"newcomer\"");
    rig_frames(r, 3);
    assert_ends_like(r, calm);
}

Test(recover_sites, a_crash_in_detach_does_not_keep_the_old_build)
{
    start(NULL);
    ASSERT_OK(swap_in(r, "trouble", bad_build("stray", "IN_DETACH")));
    ASSERT_OK(swap_in(r, "trouble", build_of("trouble", "-DRESHAPED")));
    assert_shows_line(r->log, "stray");
    rig_frames(r, 3);
    cr_assert_eq(rig_metric(r, "trouble", "turns"), 13);
    cr_assert_eq(rig_totals(r).faults, 1);
    cr_assert_eq(rig_totals(r).swaps, 2);
    rig_stop(calm);
    rig_stop(r);
}

Test(recover_sites, a_crash_in_restored_does_not_stop_a_recovery)
{
    drop_in("witness", "-DSTRIKE=give_up -DSITE=IN_RESTORED");
    start(NULL);
    ASSERT_OK(swap_in(r, "trouble", bad_build("stray", "IN_ACTIVE")));
    rig_frames(r, 3);
    cr_assert_eq(rig_totals(r).faults, 2);
    assert_ends_like(r, calm);
}

Test(recover_sites, a_fault_in_a_job_with_one_worker_is_undone)
{
    start(SETTINGS(HASTY, "jobs.workers=1"));
    assert_is_undone("stray", "IN_FIRST_PIECE", "Active");
    assert_is_undone("recurse", "IN_FIRST_PIECE", "Active");
    assert_is_undone("spin", "IN_FIRST_PIECE", "Active");
    assert_ends_like(r, calm);
}

Test(recover_sites, a_fault_in_a_job_with_four_workers_is_undone_on_any_thread)
{
    static const char *const ways[] = {"stray", "give_up", "recurse", "spin", "deadlock"};
    start(SETTINGS(HASTY, "jobs.workers=4"));
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        assert_is_undone(ways[i], "IN_FIRST_PIECE", "Active");
        assert_is_undone(ways[i], "IN_WORKER", "Active");
    }
    assert_ends_like(r, calm);
}
