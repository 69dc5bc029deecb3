/* What is searched when: sharing, eviction, pins and the sliced refresh. */
#include "nav_model.h"

Test(nav_cache, many_routes_to_one_goal_share_a_field)
{
    const land l = land_draw(land_rows(32, 32), "");
    for (uint32_t i = 0; i < 100; i++)
        cr_assert_eq(land_route(&l, CELL(i % 8 + 10, 31), CELL(0, 0), ORR_BY_LENGTH).count, 31);
    cr_assert_eq(land_metric(&l, "routes"), 100);
    cr_assert_eq(land_metric(&l, "searches"), 3);
    cr_assert_eq(land_metric(&l, "fields_built"), 1);
    rig_stop(l.r);
}

Test(nav_cache, short_routes_search_only_their_neighbourhood)
{
    const land l = land_draw(land_rows(256, 256), "");
    for (int i = 0; i < 10; i++)
        land_route(&l, CELL(100, 100), CELL(105, 102), ORR_BY_LENGTH);
    cr_assert_lt(land_metric(&l, "cells_settled"), 10 * 30);
    rig_stop(l.r);
}

/* Asks in a frame of its own, and says whether the field had to be made. */
static bool misses(const land *l, uint32_t x)
{
    const uint64_t before = land_metric(l, "fields_built");
    land_field(l, CELL(x, 0), ORR_BY_LENGTH);
    rig_frames(l->r, 1);
    return land_metric(l, "fields_built") > before;
}

Test(nav_cache, the_least_recently_used_field_goes)
{
    const land l = land_draw("...\n", "fields = 2");
    cr_assert(misses(&l, 0) && misses(&l, 1) && !misses(&l, 0));
    cr_assert(misses(&l, 2) && !misses(&l, 0) && misses(&l, 1));
    cr_assert_eq(land_metric(&l, "fields"), 2);
    rig_stop(l.r);
}

enum {
    LANDMARKS = 16,
    VISITS = 40
};

static orr_status ask_for_landmarks(orr_context *orr)
{
    const orr_nav *nav = orr->lookup(orr, ORR_NAV_ID, sizeof *nav);
    const orr_direction *steps = NULL;
    for (uint32_t x = 0; x < LANDMARKS; x++)
        ORR_TRY(nav->field(nav, CELL(x, 1), ORR_BY_LENGTH, &steps));
    return ORR_OK;
}

static orr_status ask_for_a_new_goal(orr_context *orr)
{
    const orr_nav *nav = orr->lookup(orr, ORR_NAV_ID, sizeof *nav);
    const orr_direction *steps = NULL;
    return nav->field(nav, CELL(orr->frame->id - 1, 0), ORR_BY_LENGTH, &steps);
}

Test(nav_cache, new_goals_never_evict_the_fields_of_a_plugin_however_seldom_it_runs)
{
    static const orr_plugin visitor = {ORR_PLUGIN_HEAD, .name = "visitor", .tier = 1,
                                       .on_frame_active = ask_for_a_new_goal};
    for (uint32_t every = 1; every < VISITS / 2; every *= 4) {
        const orr_plugin crowd = {ORR_PLUGIN_HEAD, .name = "crowd",
                                  .tier = 1,       .priority = 1,
                                  .every = every,  .on_frame_active = ask_for_landmarks};
        const land l = land_load(scratch_write_map("land.map", land_rows(VISITS, 2)), "fields = 16",
                                 PLUGINS(&visitor, &crowd));
        rig_frames(l.r, VISITS);
        cr_assert_eq(land_metric(&l, "fields_built"), LANDMARKS + VISITS);
        cr_assert_eq(land_metric(&l, "fields"), LANDMARKS + 2);
        rig_stop(l.r);
    }
}

Test(nav_cache, goals_that_come_back_together_do_not_evict_each_other)
{
    const land l = land_draw(land_rows(LANDMARKS, 2), "fields = 17");
    ASSERT_OK(ask_for_landmarks(l.r->orr));
    rig_frames(l.r, 1);
    cr_assert(misses(&l, 0) && misses(&l, 1));
    ASSERT_OK(ask_for_landmarks(l.r->orr));
    cr_assert_eq(land_metric(&l, "fields_built"), LANDMARKS + 2 + 1);
    rig_stop(l.r);
}

Test(nav_cache, routes_still_share_a_field_where_the_cache_is_full_of_held_ones)
{
    const land l = land_draw(land_rows(32, 32), "fields = 1");
    cr_assert(misses(&l, 9));
    for (uint32_t i = 0; i < 100; i++)
        land_route(&l, CELL(i % 8 + 10, 31), CELL(0, 0), ORR_BY_LENGTH);
    cr_assert_eq(land_metric(&l, "searches"), 3);
    cr_assert(!misses(&l, 9));
    rig_stop(l.r);
}

Test(nav_cache, only_a_change_of_medium_drops_a_field)
{
    const land l = land_draw("...\n", "");
    for (uint32_t pair = 0; pair < 4 * 4; pair++) {
        const orr_terrain from = (orr_terrain)(pair / 4);
        const orr_terrain to = pair % 4;
        ASSERT_OK(l.level->change(l.level, &(orr_cell_change){{1, 0}, from}, 1));
        misses(&l, 0);
        ASSERT_OK(l.level->change(l.level, &(orr_cell_change){{1, 0}, to}, 1));
        const bool is_land = from <= ORR_TERRAIN_SWAMP && to <= ORR_TERRAIN_SWAMP;
        cr_assert_eq(misses(&l, 0), from != to && !is_land, "from %u to %u", from, to);
    }
    rig_stop(l.r);
}

Test(nav_cache, the_last_256_goals_of_a_frame_stay_valid_whatever_the_setting)
{
    enum {
        EDGE = 20,
        CELLS = EDGE * EDGE,
        KEPT = 256
    };
    const land l = land_draw(land_rows(EDGE, EDGE), "fields = 1");
    const orr_direction *fields[CELLS][2];
    for (uint32_t i = 0; i < CELLS; i++) {
        for (orr_route_by by = 0; by < 2; by++)
            fields[i][by] = land_field(&l, grid_cell_at(&l.grid, i), by);
        /* Routes must neither push a pinned field out, nor keep an older one in its place. */
        for (int again = 0; again < 4; again++) {
            land_route(&l, CELL(0, 7), grid_cell_at(&l.grid, i % 5), ORR_BY_LENGTH);
            land_route(&l, CELL(7, 0), CELL(EDGE - 1, EDGE - 1), ORR_BY_TIME);
        }
    }
    for (uint32_t i = CELLS - KEPT; i < CELLS; i++) {
        orr_direction expected[CELLS];
        model_field(&l.grid, NULL, grid_cell_at(&l.grid, i), expected);
        cr_assert(!memcmp(fields[i][0], expected, CELLS) && !memcmp(fields[i][1], expected, CELLS));
    }
    cr_assert_eq(land_metric(&l, "fields"), 2 * KEPT);
    rig_stop(l.r);
}

enum {
    SIDE = 128,
    GOALS = 4,
    PERIOD_FRAMES = 20
};

static land crowded_land(void)
{
    return land_draw(land_rows(SIDE, SIDE), "refresh = 2s");
}

/* One frame of a crowd that wears a new road. Returns the cells settled in it. */
static uint64_t crowd_frame(const land *l, orr_route_by by, bool wears)
{
    const uint64_t before = land_metric(l, "cells_settled");
    if (wears)
        land_set_pace(l, CELL(l->r->orr->frame->id % SIDE, SIDE / 2), 8);
    rig_frames(l->r, 1);
    for (uint32_t goal = 0; goal < GOALS; goal++)
        land_field(l, CELL(goal * 40, goal), by);
    return land_metric(l, "cells_settled") - before;
}

static void add_capacity(void *user, const orr_block_view *view)
{
    *(uint64_t *)user += view->block->capacity;
}

static uint64_t total_capacity(const land *l)
{
    uint64_t rows = 0;
    ASSERT_OK(l->r->reflect->blocks(l->r->reflect, add_capacity, &rows));
    return rows;
}

Test(nav_cache, fields_in_use_are_refreshed_in_even_slices)
{
    const land l = crowded_land();
    for (int frame = 0; frame < 2 * PERIOD_FRAMES; frame++)
        crowd_frame(&l, ORR_BY_TIME, true);
    for (int frame = 0; frame < 3 * PERIOD_FRAMES; frame++) {
        cr_assert_lt(crowd_frame(&l, ORR_BY_TIME, true),
                     GOALS * SIDE * SIDE / PERIOD_FRAMES * 3 / 2);
        /* Other searches must not make the refresh lose its place. */
        land_route(&l, CELL(frame, 9), CELL(frame, 12), (orr_route_by)frame % 2);
    }
    cr_assert_eq(land_metric(&l, "fields_built"), GOALS);
    cr_assert_eq(land_metric(&l, "fields_refreshed"), 4 * GOALS);
    rig_stop(l.r);
}

Test(nav_cache, the_refresh_allocates_nothing)
{
    const land l = crowded_land();
    crowd_frame(&l, ORR_BY_TIME, true);
    const uint64_t capacity = total_capacity(&l);
    for (int frame = 0; frame < 3 * PERIOD_FRAMES; frame++)
        crowd_frame(&l, ORR_BY_TIME, true);
    cr_assert_gt(land_metric(&l, "fields_refreshed"), 0);
    cr_assert_eq(total_capacity(&l), capacity);
    rig_stop(l.r);
}

static uint64_t later_work(orr_route_by by, bool wears)
{
    const land l = crowded_land();
    crowd_frame(&l, by, wears);
    uint64_t settled = 0;
    for (int frame = 0; frame < 4 * PERIOD_FRAMES; frame++)
        settled += crowd_frame(&l, by, wears);
    rig_stop(l.r);
    return settled;
}

Test(nav_cache, nothing_is_refreshed_while_paces_stand_or_nobody_goes_by_time)
{
    cr_assert_eq(later_work(ORR_BY_TIME, false), 0);
    cr_assert_eq(later_work(ORR_BY_LENGTH, true), 0);
}

Test(nav_cache, a_field_that_is_no_longer_used_is_no_longer_refreshed)
{
    const land l = crowded_land();
    crowd_frame(&l, ORR_BY_TIME, true);
    for (uint32_t period = 0; period < 5; period++) {
        land_set_pace(&l, CELL(period, 0), 8);
        rig_frames(l.r, PERIOD_FRAMES);
    }
    cr_assert_eq(land_metric(&l, "fields_refreshed"), GOALS);
    rig_stop(l.r);
}

static void long_frame(const land *l, int64_t delta_ns)
{
    ASSERT_OK(orr_kernel_begin_frame(l->r->kernel, &delta_ns, NULL));
    ASSERT_OK(orr_kernel_end_frame(l->r->kernel));
}

Test(nav_cache, a_refresh_that_a_long_frame_cuts_short_leaves_no_trace)
{
    const land l = crowded_land();
    for (int frame = 0; frame < PERIOD_FRAMES + 3; frame++)
        crowd_frame(&l, ORR_BY_TIME, frame < PERIOD_FRAMES);
    long_frame(&l, 0);
    long_frame(&l, 3600 * ORR_SECOND);
    cr_assert_eq(land_metric(&l, "fields_refreshed"), 0);

    const orr_pace *paces = NULL;
    ASSERT_OK(l.nav->paces(l.nav, &paces));
    orr_direction expected[SIDE * SIDE];
    model_field(&l.grid, paces, CELL(0, 0), expected);
    const orr_cell from = {30, SIDE - 1};
    cr_assert(
        route_follows(&l.grid, land_route(&l, from, CELL(0, 0), ORR_BY_TIME), from, expected));
    cr_assert(!memcmp(land_field(&l, CELL(0, 0), ORR_BY_TIME), expected, sizeof expected));
    rig_stop(l.r);
}
