/* The bundled plugins, from their real files, changed under a running world. */
#include "rig.h"

#include <orrery/api/nav.h>
#include <orrery/snapshots.h>

#define SET(assignment) ORR_EDIT(ORR_EDIT_SET, .text = (assignment))

enum {
    FRAMES = 600
};

static const char *const simulation[] = {
    "world", "level",     "nav",         "timers", "jobs",     "hob",        "deform",
    "road",  "inventory", "achievement", "dust",   "adaptive", "leaderboard"};
#define PLUGIN_COUNT (sizeof simulation / sizeof *simulation)

static rig *start_world(const char *assignment)
{
    rig *r = rig_create(NULL);
    ASSERT_OK(orr_kernel_read_config(r->kernel, SOURCE_DIR "/conf/world.ini"));
    ASSERT_OK(orr_kernel_set(r->kernel, "plugins.timers=on"));
    ASSERT_OK(orr_kernel_set(r->kernel, "jobs.workers=2"));
    ASSERT_OK(orr_kernel_set(r->kernel, "road.every=3")); /* so that events wait between frames */
    ASSERT_OK(orr_kernel_set(r->kernel, assignment));
    ASSERT_OK(orr_kernel_start(r->kernel));
    return r;
}

static uint64_t finish(rig *r)
{
    rig_frames(r, FRAMES - r->orr->frame->id);
    const uint64_t hash = rig_hash(r);
    cr_assert(rig_metric(r, "road", "roads") > 0 && rig_metric(r, "achievement", "unlocked") > 0);
    cr_assert(rig_metric(r, "leaderboard", "best_score") > 0);
    rig_stop(r);
    return hash;
}

Test(bundled_swap, swapping_each_plugin_in_mid_run_changes_no_hash)
{
    const uint64_t expected = finish(start_world("kernel.on_fault=abort"));
    for (size_t i = 0; i < PLUGIN_COUNT; i++) {
        rig *r = start_world(i % 2 ? "kernel.on_fault=abort" : "kernel.on_fault=recover");
        for (int swap = 0; swap < 3; swap++) {
            rig_frames(r, 131);
            ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SWAP, .name = simulation[i])));
        }
        cr_assert(rig_totals(r).swaps == 3);
        cr_assert(finish(r) == expected, "swapping %s changed the run", simulation[i]);
    }
}

Test(bundled_swap, nor_does_swapping_all_at_once_going_back_a_dry_run_or_a_refusal)
{
    orr_edit all[PLUGIN_COUNT + 1] = {{0}};
    for (size_t i = 0; i < PLUGIN_COUNT; i++)
        all[i] = (orr_edit)ORR_EDIT(ORR_EDIT_SWAP, .name = simulation[i]);
    rig *r = start_world("kernel.on_fault=recover");
    rig_frames(r, 200);
    ASSERT_OK(rig_apply(r, all, 0));
    rig_frames(r, 50);
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_REVERT, .name = "nav")));
    rig_frames(r, 50);
    ASSERT_OK(rig_apply(r, all, ORR_DRY_RUN));
    rig_frames(r, 50);
    ASSERT_FAILS(RIG_APPLY(r, SET("road.road_wear=2")), ORR_INVALID, "must be above trail_wear");
    ASSERT_FAILS(RIG_APPLY(r, SET("plugins.inventory=off"), SET("plugins.road=off")), ORR_NOT_FOUND,
                 "plugin \"achievement\" reads \"inventory.picked\"");
    cr_assert(finish(r) == finish(start_world("kernel.on_fault=abort")));
}

Test(bundled_swap, nor_does_going_back_to_a_snapshot)
{
    rig *r = start_world("kernel.on_fault=abort");
    const orr_snapshots *snapshots = RIG_LOOKUP(r, orr_snapshots, ORR_SNAPSHOTS_ID);
    orr_snapshot *snapshot = NULL;
    rig_frames(r, 200);
    ASSERT_OK(snapshots->take(snapshots, &snapshot));
    rig_frames(r, 200);
    rig_reopen(r, ORR_SCOPE_WORLD);
    ASSERT_OK(snapshots->restore(snapshots, snapshot));
    cr_assert(finish(r) == finish(start_world("kernel.on_fault=abort")));
}

static uint32_t count_paces(rig *r, orr_pace pace)
{
    const orr_nav *nav = RIG_LOOKUP(r, orr_nav, ORR_NAV_ID);
    const orr_level *level = RIG_LOOKUP(r, orr_level, ORR_LEVEL_ID);
    const orr_pace *paces = NULL;
    orr_grid grid = {.size = sizeof grid};
    ASSERT_OK(nav->paces(nav, &paces));
    ASSERT_OK(level->grid(level, &grid));
    uint32_t count = 0;
    for (uint32_t i = 0; i < grid.width * grid.height; i++)
        count += pace ? paces[i] == pace : paces[i] != ORR_PACE_NORMAL;
    return count;
}

Test(bundled_swap, roads_follow_new_settings_and_leave_with_their_plugin)
{
    rig *r = start_world("road.every=1");
    rig_frames(r, 400);
    const double roads = rig_metric(r, "road", "roads");
    cr_assert(roads > 0 && count_paces(r, ORR_PACE_FASTEST) == 0);
    ASSERT_OK(RIG_APPLY(r, SET("road.road_speed=4"), SET("road.road_wear=41")));
    rig_frames(r, 2);
    cr_assert(rig_metric(r, "road", "roads") > roads && count_paces(r, ORR_PACE_FASTEST) > roads);
    ASSERT_OK(RIG_APPLY(r, SET("plugins.road=off")));
    rig_frames(r, 2);
    cr_assert(count_paces(r, 0) == 0);
    ASSERT_OK(RIG_APPLY(r, SET("plugins.road=on")));
    rig_frames(r, 2);
    cr_assert(rig_metric(r, "road", "roads") == 0, "deform went with it, and the wear too");
    rig_stop(r);
}

Test(bundled_swap, upkeep_that_is_turned_on_or_hastened_charges_nothing_for_the_past)
{
    rig *r = start_world("dust.upkeep=0");
    rig_frames(r, 1230);
    cr_assert(rig_metric(r, "dust", "supply") > 0);
    ASSERT_OK(RIG_APPLY(r, SET("dust.upkeep=1")));
    rig_frames(r, 2);
    ASSERT_OK(RIG_APPLY(r, SET("dust.upkeep_period=2s")));
    rig_frames(r, 2);
    cr_assert(rig_metric(r, "dust", "treasury") == 0);
    rig_frames(r, 120);
    cr_assert(rig_metric(r, "dust", "treasury") > 0);
    rig_stop(r);
}
