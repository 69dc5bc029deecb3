/* Named levels: prefetching, inspecting and choosing them. */
#include "level_files.h"

#include <orrery/scopes.h>
#include <orrery/snapshots.h>

#include <stdio.h>
#include <sys/stat.h>

#define FILES LEVEL_CONFIG "file.yard = levels/yard.ini\nfile.lane = lane.map\n"
#define WITH_A(type) ON_YARD "[construct.a]\ntype = " type "\nat = 1, 0\n"

static const orr_grid speck = {
    .size = sizeof speck, .width = 1, .height = 1, .terrain = (const orr_terrain[]){0}};

/* The widths tell levels apart: speck 1, lane 2, home 3 and yard 4. */
static rig *start(const char *config, const orr_plugin *const *plugins)
{
    write_yard(WITH_A("door"));
    scratch_write_map("lane.map", "..\n");
    scratch_write_map("home.map", "...\n");
    scratch_write("home.ini", "[level]\nmap = home.map\n[construct.a]\ntype = bed\nat = 2, 0\n");
    return rig_start(config, plugins);
}

static rig *start_at_home(void)
{
    return start(FILES "map = home.ini\nlandmark.hearth = 1, 0\n", NULL);
}

static uint32_t next_width(rig *r)
{
    rig_reopen(r, ORR_SCOPE_LEVEL);
    return grid_of(r).width;
}

Test(level_choice, the_names_are_listed_in_order_and_no_other_is_taken)
{
    rig *r = start_at_home();
    const orr_level *level = level_of(r);
    const char *name = NULL;
    ASSERT_OK(level->name(level, 0, &name));
    ASSERT_TEXT(name, "lane");
    ASSERT_OK(level->name(level, 1, &name));
    ASSERT_TEXT(name, "yard");
    ASSERT_FAILS(level->name(level, 2, &name), ORR_NOT_FOUND, "the config names 2");
    ASSERT_FAILS(level->name(level, 0, NULL), ORR_INVALID, "null");
    ASSERT_FAILS(level->prefetch(level, "moon"), ORR_NOT_FOUND, "set [level] file.moon = PATH");
    ASSERT_FAILS(level->inspect(level, "moon", NULL), ORR_NOT_FOUND, "no level \"moon\"");
    ASSERT_FAILS(level->choose(level, NULL, NULL), ORR_INVALID, "null");
    rig_stop(r);
}

Test(level_choice, a_config_names_at_most_256_files_and_each_has_a_path)
{
    const char *config = FILES "map = home.ini\n";
    for (int i = 2; i < 256; i++)
        config = scratch_text("%sfile.a%d = lane.map\n", config, i);
    rig_stop(start(config, NULL));
    rig_refuse(scratch_text("%sfile.z = lane.map\n", config), NULL, ORR_INVALID, "at most 256");
    rig_refuse(LEVEL_CONFIG "file.a =\n", NULL, ORR_INVALID, "test.ini:4: \"file.a\" in [level]");
}

Test(level_choice, a_chosen_level_opens_once_and_without_the_configs_landmarks)
{
    rig *r = start_at_home();
    ASSERT_TEXT(chosen(r, "yard"), "door(1,0);");
    cr_assert_eq(grid_of(r).width, 3);
    cr_assert_eq(next_width(r), 4);
    ASSERT_TEXT(info_of(r).name, "yard");
    ASSERT_FAILS(level_of(r)->landmark(level_of(r), "hearth", &(orr_cell){0}), ORR_NOT_FOUND,
                 "in a level INI for yard");
    cr_assert_eq(next_width(r), 3);
    ASSERT_TEXT(info_of(r).name, "");
    rig_stop(r);
}

Test(level_choice, the_table_outlasts_the_opening_and_any_prefetch)
{
    rig *r = start_at_home();
    const orr_placement *placements = NULL;
    ASSERT_OK(level_of(r)->choose(level_of(r), "yard", &placements));
    ASSERT_OK(level_of(r)->prefetch(level_of(r), "yard"));
    rig_reopen(r, ORR_SCOPE_SESSION);
    rig_reopen(r, ORR_SCOPE_LEVEL);
    ASSERT_TEXT(describe(placements), "door(1,0);");
    rig_stop(r);
}

Test(level_choice, choose_takes_what_was_inspected_and_uses_it_up)
{
    rig *r = start_at_home();
    ASSERT_TEXT(inspected(r, "yard"), "door(1,0);");
    write_yard(WITH_A("gate"));
    ASSERT_OK(level_of(r)->prefetch(level_of(r), "lane"));
    ASSERT_TEXT(chosen(r, "yard"), "door(1,0);");
    ASSERT_TEXT(chosen(r, "yard"), "gate(1,0);");
    ASSERT_TEXT(inspected(r, "yard"), "gate(1,0);");
    ASSERT_TEXT(chosen(r, "lane"), "");
    cr_assert_eq(next_width(r), 2);
    rig_stop(r);
}

Test(level_choice, each_inspection_reads_afresh_and_is_forgotten_as_the_frame_ends)
{
    rig *r = start_at_home();
    const orr_scopes *scopes = RIG_LOOKUP(r, orr_scopes, ORR_SCOPES_ID);
    ASSERT_OK(scopes->close(scopes, ORR_SCOPE_LEVEL));
    ASSERT_FAILS(level_of(r)->info(level_of(r), &(orr_level_info){.size = sizeof(orr_level_info)}),
                 ORR_CLOSED, "there is no level");
    ASSERT_TEXT(inspected(r, "yard"), "door(1,0);");
    write_yard(WITH_A("gate"));
    ASSERT_TEXT(inspected(r, "yard"), "gate(1,0);");
    write_yard(WITH_A("well"));
    rig_frames(r, 1);
    ASSERT_TEXT(chosen(r, "yard"), "well(1,0);");
    rig_stop(r);
}

Test(level_choice, a_bad_level_changes_nothing_and_is_read_again_once_mended)
{
    rig *r = start_at_home();
    const orr_level *level = level_of(r);
    ASSERT_TEXT(chosen(r, "lane"), "");
    const uint64_t before = rig_hash(r);
    cr_assert_eq(remove(scratch_path("levels/yard.ini")), 0);
    ASSERT_OK(level->prefetch(level, "yard"));
    ASSERT_FAILS(level->inspect(level, "yard", NULL), ORR_INVALID, "test.ini:4: \"file.yard\"");
    write_yard(ON_YARD "[door]\n");
    ASSERT_OK(level->prefetch(level, "yard"));
    ASSERT_FAILS(level->choose(level, "yard", NULL), ORR_INVALID, "yard.ini:3: unknown section");
    scratch_write_map("home.map", ".@.\n");
    ASSERT_FAILS(level->inspect(level, "", NULL), ORR_INVALID, "test.ini:7: \"landmark.hearth\"");
    write_yard(WITH_A("gate"));
    ASSERT_TEXT(inspected(r, "yard"), "gate(1,0);");
    cr_assert_eq(rig_hash(r), before);
    rig_stop(r);
}

/* Of the state with the level staged, and then with it open. */
static void hash_choice(const char *name, const char *path, bool prefetches, uint64_t hashes[2])
{
    rig *r = start(scratch_text(LEVEL_CONFIG "map = home.ini\nfile.%s = %s\n", name, path), NULL);
    if (prefetches)
        ASSERT_OK(level_of(r)->prefetch(level_of(r), name));
    rig_frames(r, 2);
    chosen(r, name);
    hashes[0] = rig_hash(r);
    rig_reopen(r, ORR_SCOPE_LEVEL);
    hashes[1] = rig_hash(r);
    rig_stop(r);
}

Test(level_choice, the_name_is_hashed_and_the_path_and_a_prefetch_are_not)
{
    uint64_t first[2];
    uint64_t other[2];
    hash_choice("a", "levels/yard.ini", false, first);
    hash_choice("a", "levels/yard.map", true, other);
    cr_assert_arr_eq(first, other, sizeof first);
    hash_choice("b", "levels/yard.ini", false, other);
    cr_assert(first[0] != other[0] && first[1] != other[1]);
}

Test(level_choice, no_name_is_a_built_level_if_one_waits_and_otherwise_the_map)
{
    rig *r = start_at_home();
    ASSERT_OK(level_of(r)->build(level_of(r), &speck));
    ASSERT_TEXT(inspected(r, ""), "");
    ASSERT_TEXT(chosen(r, ""), "");
    cr_assert_eq(next_width(r), 1);

    ASSERT_TEXT(chosen(r, "yard"), "door(1,0);");
    ASSERT_TEXT(chosen(r, ""), "bed(2,0);");
    cr_assert_eq(next_width(r), 3);
    cr_assert_eq(grid_of(r).landmark_count, 1);
    rig_stop(r);
}

static orr_status choose_no_name(orr_context *orr)
{
    const orr_level *level = orr->lookup(orr, ORR_LEVEL_ID, sizeof(orr_level));
    const orr_placement *placements = NULL;
    ORR_TRY(level->choose(level, "", &placements));
    ASSERT_TEXT(describe(placements), "bed(2,0);");
    return ORR_OK;
}

Test(level_choice, a_built_level_that_is_opening_waits_no_longer)
{
    static const orr_plugin chooser = {ORR_PLUGIN_HEAD, .name = "user", .priority = 1,
                                       .lifetime = ORR_SCOPE_LEVEL, .start = choose_no_name};
    rig *r = start(FILES "map = home.ini\n", PLUGINS(&chooser));
    ASSERT_OK(level_of(r)->build(level_of(r), &speck));
    cr_assert_eq(next_width(r), 1);
    cr_assert_eq(next_width(r), 3);
    rig_stop(r);
}

static orr_status generate(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    const orr_level *level = orr->lookup(orr, ORR_LEVEL_ID, sizeof(orr_level));
    return level->build(level, &speck);
}

static orr_status await_loading(orr_context *orr)
{
    return orr->listen(orr, ORR_HOOK_LEVEL_LOADING, orr->callback(orr, "generate"), 0, 0);
}

Test(level_choice, a_generator_makes_the_level_that_has_no_name_and_no_other)
{
    const orr_plugin generator = {ORR_PLUGIN_HEAD, .name = "generator", .attach = await_loading,
                                  .callbacks =
                                      ORR_TABLE(orr_callback_info, ORR_CALLBACK(generate, NULL))};
    rig *r = start(FILES "landmark.a = 0, 0\n", PLUGINS(&generator));
    ASSERT_TEXT(chosen(r, "lane"), "");
    cr_assert_eq(next_width(r), 2);
    cr_assert_eq(grid_of(r).landmark_count, 0);

    ASSERT_TEXT(chosen(r, "yard"), "door(1,0);");
    ASSERT_OK(level_of(r)->prefetch(level_of(r), ""));
    ASSERT_TEXT(chosen(r, ""), "");
    cr_assert_eq(next_width(r), 1);
    rig_stop(r);
}

static orr_status try_to_choose(orr_context *orr)
{
    const orr_level *level = orr->lookup(orr, ORR_LEVEL_ID, sizeof(orr_level));
    ORR_TRY(level->prefetch(level, "yard"));
    ORR_TRY(level->inspect(level, "yard", NULL));
    ASSERT_FAILS(level->choose(level, "yard", NULL), ORR_WRONG_PHASE, "");
    return ORR_OK;
}

Test(level_choice, where_state_is_read_only_a_level_may_be_inspected_but_not_chosen)
{
    static const orr_plugin meddler = {ORR_PLUGIN_HEAD, .name = "user", .priority = 1,
                                       .attach = try_to_choose, .on_frame_init = try_to_choose};
    rig *r = start(FILES "map = home.ini\n", PLUGINS(&meddler));
    rig_frames(r, 1);
    cr_assert_eq(next_width(r), 3);
    rig_stop(r);
}

/* A reader of a pipe waits for its writer, so these tests decide when a prefetch ends. The limit
 * only turns a deadlock into a failure. */
TestSuite(level_prefetch, .timeout = 120);

/* Returns with the plugin's thread waiting for the text, and with a gate in the file for others. */
static FILE *stall_prefetch(rig *r)
{
    const char *path = scratch_path("levels/yard.ini");
    cr_assert(remove(path) == 0 && mkfifo(path, 0600) == 0);
    ASSERT_OK(level_of(r)->prefetch(level_of(r), "yard"));
    FILE *pipe = fopen(path, "w");
    cr_assert(pipe && remove(path) == 0);
    scratch_write("levels/yard.ini", WITH_A("gate"));
    return pipe;
}

static void send_a_door(FILE *pipe)
{
    cr_assert(fputs(WITH_A("door"), pipe) >= 0 && fclose(pipe) == 0);
}

Test(level_prefetch, frames_and_scopes_go_on_while_a_level_is_read)
{
    rig *r = start_at_home();
    FILE *pipe = stall_prefetch(r);
    rig_frames(r, 3);
    rig_reopen(r, ORR_SCOPE_SESSION);
    ASSERT_TEXT(inspected(r, ""), "bed(2,0);");
    send_a_door(pipe);
    ASSERT_TEXT(inspected(r, "yard"), "door(1,0);");
    ASSERT_TEXT(inspected(r, "yard"), "gate(1,0);");
    rig_stop(r);
}

Test(level_prefetch, a_further_prefetch_reads_afresh_and_waits_for_none_before_it)
{
    rig *r = start_at_home();
    FILE *pipes[4]; /* as many as there are threads */
    for (size_t i = 0; i < 4; i++) {
        pipes[i] = stall_prefetch(r);
        if (i == 0 || i == 3) {
            ASSERT_OK(level_of(r)->prefetch(level_of(r), "yard"));
            ASSERT_TEXT(inspected(r, "yard"), "gate(1,0);");
        }
    }
    for (size_t i = 0; i < 4; i++)
        send_a_door(pipes[i]);
    rig_stop(r);
}

Test(level_prefetch, a_restore_gives_it_up_without_waiting)
{
    rig *r = start_at_home();
    const orr_snapshots *snapshots = RIG_LOOKUP(r, orr_snapshots, ORR_SNAPSHOTS_ID);
    orr_snapshot *snapshot = NULL;
    ASSERT_OK(snapshots->take(snapshots, &snapshot));
    FILE *pipe = stall_prefetch(r);
    ASSERT_OK(snapshots->restore(snapshots, snapshot));
    ASSERT_TEXT(inspected(r, "yard"), "gate(1,0);");
    send_a_door(pipe);
    ASSERT_OK(snapshots->release(snapshots, snapshot));
    rig_stop(r);
}

Test(level_prefetch, a_swap_gives_it_up_and_keeps_the_chosen_level)
{
    rig *r = start_at_home();
    ASSERT_TEXT(chosen(r, "lane"), "");
    const uint64_t before = rig_hash(r);
    send_a_door(stall_prefetch(r));
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SWAP, .name = "level")));
    cr_assert_eq(rig_hash(r), before);
    ASSERT_TEXT(inspected(r, "yard"), "gate(1,0);");
    cr_assert_eq(next_width(r), 2);
    rig_stop(r);
}
