/* Which build runs after a fault. */
#include "recover_rig.h"

#include <pthread.h>

TestSuite(recover_builds, .timeout = 60);

Test(recover_builds, two_bad_builds_in_a_row_are_both_taken_back)
{
    drop_in("trouble", "");
    rig *r = start_world(NULL, NULL);
    const char *good = standing_of(r, "trouble").build;
    ASSERT_OK(swap_in(r, "trouble", build_of("trouble", "-DRESHAPED -DSTRIKE=stray -DFROM=50")));
    rig_frames(r, 20);
    ASSERT_OK(swap_in(r, "trouble", build_of("trouble", "-DRESHAPED -DSTRIKE=give_up -DFROM=50")));
    rig_frames(r, 40);
    assert_shows_line(r->log, "stray");
    assert_shows_line(r->log, "give_up");
    cr_assert_eq(rig_totals(r).faults, 2);
    cr_assert_str_eq(standing_of(r, "trouble").build, good);
    assert_ends_like(r, start_calm_world());
}

Test(recover_builds, builds_that_came_together_go_back_together_and_no_others)
{
    drop_in("trouble", "");
    drop_in("partner", "");
    drop_in("stranger", "");
    rig *r = start_world(NULL, NULL);
    const char *partner = standing_of(r, "partner").build;
    ASSERT_OK(RIG_APPLY(
        r,
        ORR_EDIT(ORR_EDIT_SWAP, .name = "trouble",
                 .text = build_of("trouble", "-DSTRIKE=stray -DFROM=9")),
        ORR_EDIT(ORR_EDIT_SWAP, .name = "partner", .text = build_of("partner", "-DRESHAPED"))));
    cr_assert_str_neq(standing_of(r, "partner").build, partner);
    ASSERT_OK(swap_in(r, "stranger", build_of("stranger", "-DFROM=2")));
    const char *stranger = standing_of(r, "stranger").build;
    rig_frames(r, 20);
    cr_assert_eq(rig_totals(r).faults, 1);
    cr_assert_str_eq(standing_of(r, "partner").build, partner);
    cr_assert_str_eq(standing_of(r, "stranger").build, stranger);
    assert_ends_like(r, start_calm_world());
}

Test(recover_builds, a_wrong_guess_at_blame_costs_a_swap_and_no_state)
{
    drop_in("trouble", "");
    rig *r = start_world(NULL, NULL);
    ASSERT_OK(swap_in(r, "trouble", build_of("trouble", "-DSTRIKE=stray -DSITE=IN_TIMER")));
    ASSERT_OK(swap_in(r, "timers", NULL));
    rig_frames(r, 5);
    cr_assert(!standing_of(r, "timers").paused);
    assert_ends_like(r, start_calm_world());
}

typedef struct follower_self {
    const orr_slot *trouble;
} follower_self;

static int follower_turns;

static orr_status follow(orr_context *orr)
{
    (void)orr;
    follower_turns++;
    return ORR_OK;
}

Test(recover_builds, with_no_good_build_a_plugin_and_its_dependents_pause_until_a_new_one)
{
    static const orr_need needs[] = {ORR_NEED(follower_self, trouble, "trouble/1"), {0}};
    static const orr_plugin follower = {ORR_PLUGIN_HEAD,
                                        .name = "follower",
                                        .tier = 1,
                                        .lifetime = ORR_SCOPE_WORLD,
                                        .self_bytes = sizeof(follower_self),
                                        .needs = needs,
                                        .on_frame_active = follow};
    drop_in("trouble", "-DSTRIKE=stray -DFROM=6");
    drop_in("bystander", "");
    rig *r = start_world(NULL, PLUGINS(&follower));
    rig_frames(r, 20);
    ASSERT_CONTAINS(r->log, "trouble is paused, with its state kept, until a new build arrives");
    cr_assert(standing_of(r, "trouble").paused && standing_of(r, "follower").paused);
    cr_assert_eq(rig_metric(r, "trouble", "turns"), 5);
    cr_assert_eq(follower_turns, 5);
    cr_assert_eq(rig_metric(r, "bystander", "turns"), 20);

    /* Another bad build has nothing to go back to either. */
    ASSERT_OK(swap_in(r, "trouble", build_of("trouble", "-DSTRIKE=give_up")));
    rig_frames(r, 5);
    cr_assert(standing_of(r, "trouble").paused);

    ASSERT_OK(swap_in(r, "trouble", build_of("trouble", "")));
    rig_frames(r, 5);
    cr_assert_eq(rig_metric(r, "trouble", "turns"), 10);
    cr_assert_eq(follower_turns, 10);
    cr_assert_eq(rig_metric(r, "timers", "pending"), 2);
    cr_assert_eq(rig_totals(r).faults, 2);
    rig_stop(r);
}

static void *run_kernel(void *r)
{
    return orr_kernel_run(((rig *)r)->kernel, 60, ORR_RUN_FAST) == ORR_OK ? r : NULL;
}

Test(recover_builds, two_kernels_in_one_process_each_recover_from_their_own_faults)
{
    static const char *const flags[] = {"-DSTRIKE=spin -DFROM=30", "-DSTRIKE=recurse -DFROM=30"};
    drop_in("trouble", "");
    rig *rigs[2];
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        rigs[i] = start_world(SETTINGS(HASTY, "jobs.workers=2"), NULL);
        ASSERT_OK(swap_in(rigs[i], "trouble", build_of("trouble", flags[i])));
    }
    for (int i = 0; i < 2; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, run_kernel, rigs[i]), 0);
    for (int i = 0; i < 2; i++) {
        void *result = NULL;
        pthread_join(threads[i], &result);
        cr_assert(result);
        rig_frames(rigs[i], 1);
        assert_shows_line(rigs[i]->log, i ? "recurse" : "spin");
        cr_assert_eq(rig_totals(rigs[i]).faults, 1);
        assert_ends_like(rigs[i], start_calm_world());
    }
}
