/* Building levels, and changing the open one. */
#include "rig.h"

#include <orrery/api/level.h>
#include <orrery/scopes.h>

#define WITHOUT_MAP "[plugins]\nlevel = on\n[level]\n"
#define WITH_MAP WITHOUT_MAP "map = a.map\n"

static const orr_terrain pond_terrain[] = {ORR_TERRAIN_GROUND, ORR_TERRAIN_WATER,
                                           ORR_TERRAIN_BLOCKED};
static const orr_grid pond = {.size = sizeof pond,
                              .width = 3,
                              .height = 1,
                              .terrain = pond_terrain,
                              .landmark_count = 1,
                              .landmarks = &(const orr_cell){1, 0},
                              .revision = 9};

static const orr_level *level_of(orr_context *orr)
{
    return orr->lookup(orr, ORR_LEVEL_ID, sizeof(orr_level));
}

static orr_grid open_level(rig *r)
{
    orr_grid grid = {.size = sizeof grid};
    ASSERT_OK(level_of(r->orr)->grid(level_of(r->orr), &grid));
    return grid;
}

static rig *start_on_map(const char *more_config, const orr_plugin *const *plugins)
{
    scratch_write_map("a.map", "....\n....\n");
    return rig_start(scratch_text(WITH_MAP "%s", more_config), plugins);
}

static void assert_pond(rig *r)
{
    const orr_grid grid = open_level(r);
    cr_assert(grid.width == 3 && grid.height == 1 && grid.revision == 0);
    cr_assert(grid.landmark_count == 1 && grid.landmarks[0].x == 1);
    cr_assert_arr_eq(grid.terrain, pond_terrain, sizeof pond_terrain);
}

static void assert_closed(const orr_level *level)
{
    orr_grid grid = {.size = sizeof grid};
    ASSERT_FAILS(level->grid(level, &grid), ORR_CLOSED, "there is no level");
    ASSERT_FAILS(level->change(level, &(orr_cell_change){0}, 1), ORR_CLOSED, "there is no level");
    ASSERT_FAILS(level->landmark(level, "a", &(orr_cell){0}), ORR_CLOSED, "there is no level");
}

static orr_status build_pond(orr_context *orr)
{
    assert_closed(level_of(orr));
    return level_of(orr)->build(level_of(orr), &pond);
}

/* These come after `level`, whose interface is served once it has attached. */
#define AFTER_LEVEL ORR_PLUGIN_HEAD, .name = "user", .priority = 1

Test(level, a_plugin_can_build_the_first_level_as_it_starts)
{
    static const orr_plugin builder = {AFTER_LEVEL, .start = build_pond};
    rig *r = rig_start(WITHOUT_MAP, PLUGINS(&builder));
    assert_pond(r);
    rig_stop(r);
}

static orr_status build_at_once(orr_context *orr)
{
    return level_of(orr)->build(level_of(orr), &pond);
}

Test(level, building_in_attach_is_too_early)
{
    static const orr_plugin user = {AFTER_LEVEL, .attach = build_at_once};
    rig_refuse("[plugins]\nlevel = on", PLUGINS(&user), ORR_WRONG_PHASE, "use start or stop");
}

static orr_status generate(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    return build_pond(orr);
}

static orr_status await_loading(orr_context *orr)
{
    return orr->listen(orr, ORR_HOOK_LEVEL_LOADING, orr->callback(orr, "generate"), 0, 0);
}

static const orr_callback_info generator_callbacks[] = {ORR_CALLBACK(generate, NULL), {0}};
#define GENERATOR AFTER_LEVEL, .attach = await_loading, .callbacks = generator_callbacks

Test(level, a_generator_that_does_not_outlive_the_level_is_told_so)
{
    static const orr_plugin short_lived = {GENERATOR, .lifetime = ORR_SCOPE_LEVEL};
    rig_refuse(WITHOUT_MAP, PLUGINS(&short_lived), ORR_INVALID, "must outlive the Level");
}

Test(level, a_generator_can_build_each_level_as_it_loads)
{
    static const orr_plugin generator = {GENERATOR};
    rig *r = start_on_map("", PLUGINS(&generator));
    assert_pond(r);
    rig_reopen(r, ORR_SCOPE_LEVEL);
    assert_pond(r);
    rig_stop(r);
}

Test(level, a_built_level_is_hashed_and_waits_for_the_next_opening_which_uses_it_up)
{
    rig *r = start_on_map("landmark.far = 3, 1\n", NULL);
    const orr_level *level = level_of(r->orr);
    const uint64_t before = rig_hash(r);
    ASSERT_OK(level->build(level, &pond));
    cr_assert_neq(rig_hash(r), before);
    cr_assert_eq(open_level(r).width, 4);

    rig_reopen(r, ORR_SCOPE_SESSION);
    assert_pond(r);
    rig_reopen(r, ORR_SCOPE_LEVEL);
    cr_assert(open_level(r).width == 4 && open_level(r).landmarks[0].x == 3);
    rig_stop(r);
}

static bool is_refusing;

static orr_status refuse(orr_context *orr)
{
    return is_refusing ? orr->fail(orr, ORR_FAILED, "not this time") : ORR_OK;
}

static orr_status veto(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    return refuse(orr);
}

static orr_status await_opened(orr_context *orr)
{
    return orr->listen(orr, ORR_HOOK_SCOPE_OPENED, orr->callback(orr, "veto"), 1000, 0);
}

Test(level, an_opening_that_fails_leaves_the_built_level_for_the_retry)
{
    const orr_plugin spoilers[] = {
        {AFTER_LEVEL, .lifetime = ORR_SCOPE_LEVEL, .start = refuse},
        {AFTER_LEVEL, .attach = await_opened,
         .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(veto, NULL))},
    };
    for (size_t i = 0; i < sizeof spoilers / sizeof *spoilers; i++) {
        rig *r = start_on_map("", PLUGINS(&spoilers[i]));
        const orr_scopes *scopes = RIG_LOOKUP(r, orr_scopes, ORR_SCOPES_ID);
        ASSERT_OK(scopes->close(scopes, ORR_SCOPE_LEVEL));
        ASSERT_OK(build_pond(r->orr));
        is_refusing = true;
        ASSERT_FAILS(scopes->open(scopes, ORR_SCOPE_LEVEL), ORR_FAILED, "not this time");
        is_refusing = false;
        ASSERT_OK(scopes->open(scopes, ORR_SCOPE_LEVEL));
        assert_pond(r);
        rig_reopen(r, ORR_SCOPE_LEVEL);
        cr_assert_eq(open_level(r).width, 4);
        rig_stop(r);
    }
}

static orr_status build_next_pond(orr_context *orr)
{
    return level_of(orr)->build(level_of(orr), &pond);
}

Test(level, a_level_that_is_built_during_an_opening_waits_for_the_next)
{
    static const orr_plugin builder = {AFTER_LEVEL, .lifetime = ORR_SCOPE_LEVEL,
                                       .start = build_next_pond};
    rig *r = start_on_map("", PLUGINS(&builder));
    cr_assert_eq(open_level(r).width, 4);
    for (int i = 0; i < 2; i++) {
        rig_reopen(r, ORR_SCOPE_LEVEL);
        assert_pond(r);
    }
    rig_stop(r);
}

Test(level, a_landmark_is_found_by_its_name_in_the_config)
{
    rig *r = start_on_map("landmark.well = 3, 0\nlandmark.mill = 2, 1\n", NULL);
    const orr_level *level = level_of(r->orr);
    orr_cell cell = {0};
    ASSERT_OK(level->landmark(level, "mill", &cell));
    cr_assert(cell.x == 2 && cell.y == 1);
    ASSERT_OK(level->landmark(level, "well", &cell));
    cr_assert(cell.x == 3 && cell.y == 0);
    ASSERT_FAILS(level->landmark(level, "mil", &cell), ORR_NOT_FOUND, "set [level] landmark.mil =");
    ASSERT_FAILS(level->landmark(level, NULL, &cell), ORR_INVALID, "null");
    ASSERT_FAILS(level->landmark(level, "mill", NULL), ORR_INVALID, "null");

    ASSERT_OK(level->build(level, &pond));
    rig_reopen(r, ORR_SCOPE_LEVEL);
    ASSERT_FAILS(level->landmark(level, "mill", &cell), ORR_NOT_FOUND, "this level was built");
    rig_stop(r);
}

static orr_status build_bare_pond(orr_context *orr)
{
    orr_grid bare = pond;
    bare.landmark_count = 0;
    bare.landmarks = NULL;
    return level_of(orr)->build(level_of(orr), &bare);
}

Test(level, the_configs_landmarks_go_to_a_built_level_only_where_they_have_no_map)
{
    static const orr_plugin builder = {AFTER_LEVEL, .start = build_bare_pond};
    rig *r = rig_start(WITHOUT_MAP "landmark.a = 1, 0\n", PLUGINS(&builder));
    assert_pond(r);
    orr_cell cell = {0};
    ASSERT_OK(level_of(r->orr)->landmark(level_of(r->orr), "a", &cell));
    cr_assert_eq(cell.x, 1);
    rig_stop(r);
    r = start_on_map("landmark.a = 1, 0\n", PLUGINS(&builder));
    cr_assert_eq(open_level(r).landmark_count, 0);
    rig_stop(r);
}

Test(level, while_the_scope_is_closed_only_build_answers)
{
    rig *r = start_on_map("", NULL);
    const orr_scopes *scopes = RIG_LOOKUP(r, orr_scopes, ORR_SCOPES_ID);
    ASSERT_OK(scopes->close(scopes, ORR_SCOPE_LEVEL));
    ASSERT_OK(build_pond(r->orr));
    ASSERT_OK(scopes->open(scopes, ORR_SCOPE_LEVEL));
    assert_pond(r);
    rig_stop(r);
}

Test(level, a_map_that_has_gone_bad_leaves_the_scope_closed)
{
    rig *r = start_on_map("", NULL);
    const orr_scopes *scopes = RIG_LOOKUP(r, orr_scopes, ORR_SCOPES_ID);
    ASSERT_OK(scopes->close(scopes, ORR_SCOPE_LEVEL));
    scratch_write_map("a.map", "..\n.?\n");
    ASSERT_FAILS(scopes->open(scopes, ORR_SCOPE_LEVEL), ORR_INVALID, "a.map:6");
    assert_closed(level_of(r->orr));
    rig_stop(r);
}

#define ASSERT_UNBUILDABLE(member, value, status, part)                                            \
    do {                                                                                           \
        orr_grid spoiled = pond;                                                                   \
        spoiled.member = (value);                                                                  \
        ASSERT_FAILS(level->build(level, &spoiled), status, part);                                 \
    } while (0)

Test(level, an_invalid_build_changes_nothing)
{
    rig *r = start_on_map("", NULL);
    const orr_level *level = level_of(r->orr);
    ASSERT_OK(level->build(level, &pond));
    const uint64_t before = rig_hash(r);
    const orr_cell cells[] = {{2, 0}, {0, 1}};
    ASSERT_UNBUILDABLE(size, 0, ORR_INVALID, "sizeof(orr_grid)");
    ASSERT_UNBUILDABLE(width, 0, ORR_INVALID, "from 1 to 4096 cells, not 0 by 1");
    ASSERT_UNBUILDABLE(height, 4097, ORR_INVALID, "not 3 by 4097");
    ASSERT_UNBUILDABLE(terrain, NULL, ORR_INVALID, "null");
    ASSERT_UNBUILDABLE(terrain, (const orr_terrain *)"\0\0\4", ORR_INVALID,
                       "no terrain 4, for (2, 0)");
    ASSERT_UNBUILDABLE(landmark_count, 257, ORR_LIMIT, "at most 256");
    ASSERT_UNBUILDABLE(landmarks, NULL, ORR_INVALID, "null");
    ASSERT_UNBUILDABLE(landmarks, &cells[0], ORR_INVALID, "landmark 0: (2, 0) is blocked");
    ASSERT_UNBUILDABLE(landmarks, &cells[1], ORR_INVALID, "landmark 0: (0, 1) is outside");
    cr_assert_eq(rig_hash(r), before);
    rig_stop(r);
}

Test(level, an_invalid_change_changes_nothing)
{
    rig *r = start_on_map("", NULL);
    const orr_level *level = level_of(r->orr);
    const uint64_t before = rig_hash(r);
    orr_cell_change changes[] = {{{0, 0}, ORR_TERRAIN_WATER}, {{4, 0}, ORR_TERRAIN_WATER}};
    ASSERT_FAILS(level->change(level, changes, 2), ORR_INVALID, "(4, 0) is outside");
    changes[1] = (orr_cell_change){{1, 0}, 4};
    ASSERT_FAILS(level->change(level, changes, 2), ORR_INVALID, "no terrain 4");
    ASSERT_FAILS(level->change(level, NULL, 1), ORR_INVALID, "null");
    ASSERT_OK(level->change(level, NULL, 0));
    cr_assert_eq(rig_hash(r), before);
    rig_stop(r);
}

ORR_TYPE(change_type, orr_cell_change, ORR_FIELD(orr_cell_change, cell, ORR_U16),
         ORR_FIELD(orr_cell_change, terrain, ORR_U8));

Test(level, each_real_change_is_one_event_and_one_revision)
{
    rig *r = start_on_map("", NULL);
    const orr_level *level = level_of(r->orr);
    orr_reader *reader = NULL;
    ASSERT_OK(r->orr->subscribe(r->orr, "level.changed", &change_type, 0, &reader));
    orr_terrain model[8] = {0};
    uint64_t revision = 0;
    uint64_t seed = 1;
    for (int round = 0; round < 100; round++) {
        orr_cell_change changes[5];
        for (int i = 0; i < 5; i++) {
            const uint64_t bits = rig_random(&seed, 32);
            changes[i] = (orr_cell_change){{bits & 3, bits >> 2 & 1}, (orr_terrain)(bits >> 3)};
        }
        ASSERT_OK(level->change(level, changes, 5));
        orr_events events;
        ASSERT_OK(r->orr->read(r->orr, reader, &events));
        const orr_cell_change *heard = events.rows;
        uint32_t count = 0;
        for (int i = 0; i < 5; i++) {
            orr_terrain *cell = &model[changes[i].cell.y * 4 + changes[i].cell.x];
            if (*cell == changes[i].terrain)
                continue;
            *cell = changes[i].terrain;
            cr_assert(count < events.count && heard[count].terrain == *cell);
            cr_assert_arr_eq(&heard[count].cell, &changes[i].cell, sizeof(orr_cell));
            count++;
        }
        revision += count;
        cr_assert(events.count == count && open_level(r).revision == revision);
        cr_assert_arr_eq(open_level(r).terrain, model, sizeof model);
        rig_frames(r, rig_random(&seed, 2));
    }
    rig_stop(r);
}

static orr_status try_to_mutate(orr_context *orr)
{
    const orr_level *level = level_of(orr);
    orr_grid grid = {.size = sizeof grid};
    ASSERT_FAILS(level->build(level, &pond), ORR_WRONG_PHASE, "defer");
    ASSERT_FAILS(level->change(level, &(orr_cell_change){.terrain = 1}, 1), ORR_WRONG_PHASE,
                 "defer");
    return level->grid(level, &grid);
}

Test(level, read_only_phases_may_look_but_not_build_or_change)
{
    static const orr_plugin meddler = {AFTER_LEVEL, .tier = 2, .on_frame_init = try_to_mutate,
                                       .on_frame_aggregation = try_to_mutate,
                                       .on_frame_cleanup = try_to_mutate};
    rig *r = start_on_map("", PLUGINS(&meddler));
    rig_frames(r, 1);
    cr_assert_eq(open_level(r).revision, 0);
    rig_stop(r);
}

Test(level, the_shorter_structs_of_an_earlier_release_are_read_and_filled_as_far_as_they_go)
{
    rig *r = start_on_map("", NULL);
    const orr_level *level = level_of(r->orr);
    orr_grid grid = {.size = offsetof(orr_grid, revision), .revision = 9};
    orr_level_info info = {.size = offsetof(orr_level_info, uuid)};
    ASSERT_OK(level->grid(level, &grid));
    ASSERT_OK(level->info(level, &info));
    cr_assert(grid.width == 4 && grid.revision == 9 && grid.size == offsetof(orr_grid, revision));
    cr_assert(info.name && !info.uuid);
    ASSERT_OK(level->build(level, &grid));
    rig_stop(r);
}

Test(level, a_built_level_has_its_spawn_points_which_are_checked)
{
    rig *r = start_on_map("", NULL);
    const orr_level *level = level_of(r->orr);
    orr_spawn_point point = {{2, 0}, 65536};
    orr_grid grid = pond;
    grid.spawn_point_count = 257;
    ASSERT_FAILS(level->build(level, &grid), ORR_LIMIT, "at most 256 spawn points");
    grid.spawn_point_count = 1;
    ASSERT_FAILS(level->build(level, &grid), ORR_INVALID, "spawn points are null");
    grid.spawn_points = &point;
    ASSERT_FAILS(level->build(level, &grid), ORR_INVALID, "spawn point 0: (2, 0) is blocked");
    point.cell.x = 1;
    ASSERT_FAILS(level->build(level, &grid), ORR_INVALID, "a team is at most 65535");
    point.team = 3;
    ASSERT_OK(level->build(level, &grid));
    rig_reopen(r, ORR_SCOPE_LEVEL);
    cr_assert_eq(open_level(r).spawn_point_count, 1);
    cr_assert_arr_eq(open_level(r).spawn_points, &point, sizeof point);
    rig_stop(r);
}

Test(level, points_and_cells_convert_and_stay_outside_past_an_edge)
{
    const orr_cell corner = {4095, 0};
    cr_assert(orr_cell_equals(orr_cell_at(orr_cell_middle(corner)), corner));
    cr_assert_eq(orr_cell_middle(corner).y, ORR_TO_FIXED(0.5));
    cr_assert(!orr_grid_contains(&pond, orr_cell_at((orr_point){-1, 0})));
    cr_assert(!orr_grid_contains(&pond, orr_cell_beside((orr_cell){0, 0}, ORR_NORTH)));
}
