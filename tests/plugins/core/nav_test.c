/* Routes, fields and paces, as the interface describes them. */
#include "nav_model.h"

#include <orrery/scopes.h>

#include <math.h>
#include <pthread.h>

/* The route as digits, one for each direction. */
static const char *spell(const land *l, orr_cell from, orr_cell goal, orr_route_by by)
{
    const orr_route route = land_route(l, from, goal, by);
    const char *text = "";
    for (uint32_t i = 0; i < route.count; i++)
        text = scratch_text("%s%u", text, route.steps[i]);
    return text;
}

Test(nav, of_equal_steps_the_lowest_direction_is_taken)
{
    const land l = land_draw(land_rows(4, 2), "");
    cr_assert_str_eq(spell(&l, CELL(0, 0), CELL(3, 1), ORR_BY_LENGTH), "001");
    cr_assert_str_eq(spell(&l, CELL(3, 0), CELL(0, 1), ORR_BY_LENGTH), "344");
    cr_assert_str_eq(spell(&l, CELL(2, 1), CELL(2, 1), ORR_BY_LENGTH), "");
    rig_stop(l.r);
}

Test(nav, a_route_cuts_no_corner_and_crosses_swamp_but_not_water)
{
    const land l = land_draw(".W.\n.@.\n.S.\n", "");
    cr_assert_str_eq(spell(&l, CELL(0, 0), CELL(2, 0), ORR_BY_LENGTH), "220066");
    rig_stop(l.r);
}

Test(nav, what_cannot_be_reached_is_refused_without_a_search)
{
    const land l = land_draw(".@.W\n", "");
    orr_route route;
    ASSERT_FAILS(l.nav->route(l.nav, CELL(0, 0), CELL(2, 0), ORR_BY_LENGTH, &route), ORR_REFUSED,
                 "no route from (0, 0) to (2, 0): they are in different regions");
    ASSERT_FAILS(l.nav->route(l.nav, CELL(2, 0), CELL(3, 0), ORR_BY_TIME, &route), ORR_REFUSED,
                 "regions");
    ASSERT_FAILS(l.nav->route(l.nav, CELL(1, 0), CELL(1, 0), ORR_BY_TIME, &route), ORR_REFUSED,
                 "blocked");
    cr_assert_eq(land_metric(&l, "cells_settled"), 0);
    cr_assert_arr_eq(land_field(&l, CELL(1, 0), ORR_BY_LENGTH), "\10\10\10\10", 4);
    rig_stop(l.r);
}

Test(nav, bad_requests_are_invalid)
{
    const land l = land_draw(land_rows(3, 2), "");
    orr_route route;
    const orr_direction *steps = NULL;
    ASSERT_FAILS(l.nav->route(l.nav, CELL(3, 0), CELL(0, 0), ORR_BY_LENGTH, &route), ORR_INVALID,
                 "the start (3, 0) is outside the level, which ends at (2, 1)");
    ASSERT_FAILS(l.nav->route(l.nav, CELL(0, 0), CELL(0, 2), ORR_BY_LENGTH, &route), ORR_INVALID,
                 "the goal (0, 2)");
    ASSERT_FAILS(l.nav->field(l.nav, CELL(9, 9), ORR_BY_TIME, &steps), ORR_INVALID,
                 "the goal (9, 9)");
    ASSERT_FAILS(l.nav->field(l.nav, CELL(0, 0), 2, &steps), ORR_INVALID, "not by 2");
    rig_stop(l.r);
}

Test(nav, settings_out_of_range_are_refused)
{
    rig_refuse("[plugins]\nnav = on\n[nav]\nrefresh = 0s\n", NULL, ORR_INVALID, "test.ini:4");
    rig_refuse("[plugins]\nnav = on\n[nav]\nfields = 513\n", NULL, ORR_INVALID, "test.ini:4");
}

Test(nav, a_change_of_terrain_counts_at_once)
{
    const land l = land_draw(land_rows(3, 2), "");
    cr_assert_eq(land_field(&l, CELL(2, 0), ORR_BY_LENGTH)[0], ORR_EAST);
    ASSERT_OK(l.level->change(l.level, &(orr_cell_change){{1, 0}, ORR_TERRAIN_BLOCKED}, 1));
    cr_assert_str_eq(spell(&l, CELL(0, 0), CELL(2, 0), ORR_BY_LENGTH), "2006");
    cr_assert_eq(land_field(&l, CELL(2, 0), ORR_BY_LENGTH)[0], ORR_SOUTH);
    rig_stop(l.r);
}

Test(nav, paces_are_hashed_and_are_set_all_or_none)
{
    const land l = land_draw(land_rows(2, 1), "");
    const uint64_t before = rig_hash(l.r);
    orr_pace_change changes[] = {{{0, 0}, ORR_PACE_SLOWEST}, {{1, 0}, ORR_PACE_FASTEST - 1}};
    ASSERT_FAILS(l.nav->set_paces(l.nav, changes, 2), ORR_INVALID,
                 "from 4 to 64, not 3, for (1, 0)");
    changes[1].pace = ORR_PACE_SLOWEST + 1;
    ASSERT_FAILS(l.nav->set_paces(l.nav, changes, 2), ORR_INVALID, "not 65");
    changes[1] = (orr_pace_change){{2, 0}, ORR_PACE_NORMAL};
    ASSERT_FAILS(l.nav->set_paces(l.nav, changes, 2), ORR_INVALID, "outside");
    ASSERT_FAILS(l.nav->set_paces(l.nav, NULL, 1), ORR_INVALID, "null");
    ASSERT_OK(l.nav->set_paces(l.nav, NULL, 0));
    cr_assert_eq(rig_hash(l.r), before);

    ASSERT_OK(l.nav->set_paces(l.nav, changes, 1));
    const orr_pace *paces = NULL;
    ASSERT_OK(l.nav->paces(l.nav, &paces));
    cr_assert(paces[0] == ORR_PACE_SLOWEST && paces[1] == ORR_PACE_NORMAL);
    cr_assert_neq(rig_hash(l.r), before);
    rig_stop(l.r);
}

/* Counts the frames until a slow cell in the way makes the route by time go round it. */
static uint64_t frames_until_detour(uint32_t width, uint32_t height, const char *settings)
{
    const land l = land_draw(land_rows(width, height), settings);
    land_set_pace(&l, CELL(1, 0), ORR_PACE_SLOWEST);
    uint64_t frames = 0;
    for (; frames < 100 && land_route(&l, CELL(0, 0), CELL(2, 0), ORR_BY_TIME).steps[0] == ORR_EAST;
         frames++)
        rig_frames(l.r, 1);
    cr_assert_str_eq(spell(&l, CELL(0, 0), CELL(2, 0), ORR_BY_LENGTH), "00");
    rig_stop(l.r);
    return frames;
}

Test(nav, a_pace_counts_from_the_second_changeover)
{
    cr_assert_eq(frames_until_detour(3, 2, "refresh = 500ms"), 10);
    cr_assert_eq(frames_until_detour(3, 2, "refresh = 250ms"), 5);
    cr_assert_eq(frames_until_detour(3, 2, "refresh = 1ms"), 2);
}

Test(nav, the_default_refresh_grows_with_the_level)
{
    cr_assert_eq(frames_until_detour(3, 2, ""), 2 * 20);
    cr_assert_eq(frames_until_detour(256, 256, ""), 2 * 40);
}

static orr_status ask_in_aggregation(orr_context *orr)
{
    const orr_nav *nav = orr->lookup(orr, ORR_NAV_ID, sizeof *nav);
    ASSERT_FAILS(nav->set_paces(nav, &(orr_pace_change){{0, 0}, 8}, 1), ORR_WRONG_PHASE,
                 "Aggregation");
    orr_route route;
    const orr_direction *steps = NULL;
    ORR_TRY(nav->route(nav, CELL(0, 0), CELL(1, 0), ORR_BY_TIME, &route));
    return nav->field(nav, CELL(1, 0), ORR_BY_TIME, &steps);
}

Test(nav, a_read_only_phase_may_search_but_not_set_paces)
{
    static const orr_plugin asker = {ORR_PLUGIN_HEAD, .name = "asker", .tier = 2,
                                     .on_frame_aggregation = ask_in_aggregation};
    const land l = land_load(scratch_write_map("a.map", "..\n"), "", PLUGINS(&asker));
    rig_frames(l.r, 1);
    cr_assert(land_metric(&l, "searches") == 1 && land_metric(&l, "fields_built") == 1);
    rig_stop(l.r);
}

static void *ask_from_thread(void *data)
{
    const orr_nav *nav = data;
    const orr_direction *steps = NULL;
    return nav->field(nav, CELL(0, 0), ORR_BY_LENGTH, &steps) == ORR_WRONG_THREAD ? data : NULL;
}

Test(nav, another_thread_may_not_search)
{
    const land l = land_draw("..\n", "");
    pthread_t thread;
    void *was_refused = NULL;
    cr_assert_eq(pthread_create(&thread, NULL, ask_from_thread, (void *)l.nav), 0);
    pthread_join(thread, &was_refused);
    cr_assert(was_refused);
    rig_stop(l.r);
}

Test(nav, a_new_level_starts_afresh)
{
    const land l = land_draw("...\n", "");
    land_set_pace(&l, CELL(0, 0), 8);
    cr_assert_eq(land_field(&l, CELL(0, 0), ORR_BY_TIME)[1], ORR_WEST);

    const orr_scopes *scopes = RIG_LOOKUP(l.r, orr_scopes, ORR_SCOPES_ID);
    const orr_pace *paces = NULL;
    ASSERT_OK(scopes->close(scopes, ORR_SCOPE_LEVEL));
    ASSERT_FAILS(l.nav->paces(l.nav, &paces), ORR_CLOSED, "Level");
    rig_frames(l.r, 1);
    scratch_write_map("land.map", land_rows(1, GRID_MAX_SIDE));
    ASSERT_OK(scopes->open(scopes, ORR_SCOPE_LEVEL));

    ASSERT_OK(l.nav->paces(l.nav, &paces));
    cr_assert_eq(paces[0], ORR_PACE_NORMAL);
    cr_assert_eq(land_field(&l, CELL(0, 0), ORR_BY_TIME)[1], ORR_NORTH);
    rig_stop(l.r);
}

Test(nav, a_route_may_cost_more_than_32_bits_hold)
{
    enum {
        WIDTH = GRID_MAX_SIDE,
        LANES = 99,
        HEIGHT = 2 * LANES - 1
    };
    char *rows = land_rows(WIDTH, HEIGHT);
    for (size_t y = 1; y < HEIGHT; y += 2)
        memset(rows + y * (WIDTH + 1) + (y % 4 == 3), '@', WIDTH - 1);
    const land l = land_draw(rows, "refresh = 100ms");
    for (uint32_t y = 0; y < HEIGHT; y++) {
        orr_pace_change changes[WIDTH];
        for (uint32_t x = 0; x < WIDTH; x++)
            changes[x] = (orr_pace_change){CELL(x, y), ORR_PACE_SLOWEST};
        ASSERT_OK(l.nav->set_paces(l.nav, changes, WIDTH));
    }
    rig_frames(l.r, 2);

    const orr_cell goal = {WIDTH - 1, HEIGHT - 1};
    const orr_route route = land_route(&l, CELL(0, 0), goal, ORR_BY_TIME);
    cr_assert_eq(route.count, LANES * (WIDTH + 1) - 2);
    cr_assert_gt((uint64_t)route.count * 169 * ORR_PACE_SLOWEST, UINT32_MAX);
    cr_assert(route_follows(&l.grid, route, CELL(0, 0), land_field(&l, goal, ORR_BY_TIME)));
    rig_stop(l.r);
}

/* Negative, unless every step is allowed and the last one ends at the goal. */
static double walk(const orr_grid *grid, orr_route route, orr_cell cell, orr_cell goal)
{
    double length = 0;
    for (uint32_t i = 0; i < route.count; i++) {
        if (!grid_can_step(grid, cell, route.steps[i]))
            return -1;
        cell = orr_cell_beside(cell, route.steps[i]);
        length += grid_is_diagonal(route.steps[i]) ? M_SQRT2 : 1;
    }
    return orr_cell_equals(cell, goal) ? length : -1;
}

/* Returns how many routes it checked. */
static uint32_t check_scenario(const char *map)
{
    const land l = land_load(scratch_shared(map), "", NULL);
    char *rest = strchr(scratch_read(scratch_shared(scratch_text("%s.scen", map)), NULL), '\n');
    uint32_t count = 0;
    for (; (rest = strstr(rest, ".map")); count++) {
        double numbers[7]; /* width, height, start, goal, length */
        rest += strlen(".map");
        for (int i = 0; i < 7; i++)
            numbers[i] = strtod(rest, &rest);
        const orr_cell from = CELL(numbers[2], numbers[3]);
        const orr_cell goal = CELL(numbers[4], numbers[5]);
        const double length = walk(&l.grid, land_route(&l, from, goal, ORR_BY_LENGTH), from, goal);
        cr_assert(fabs(length - numbers[6]) <= 1e-4 * numbers[6], "route %u is %f long, not %f",
                  count, length, numbers[6]);
    }
    rig_stop(l.r);
    return count;
}

Test(nav, every_route_through_berlin_has_its_published_length)
{
    cr_assert_eq(check_scenario("maps/Berlin_0_256.map"), 930);
}

Test(nav, every_route_through_the_rooms_has_its_published_length)
{
    cr_assert_eq(check_scenario("maps/8room_000.map"), 1940);
}
