/* The level INI format, and what of a level is state. */
#include "level_files.h"

#include <regex.h>

#define CONFIG LEVEL_CONFIG "map = levels/yard.ini\n"
#define UUID "5b0c7a1e-3f52-4c0b-9a57-0d6e2f8c41aa"

static rig *start_on(const char *text)
{
    write_yard(text);
    return rig_start(CONFIG, NULL);
}

static void assert_landmark(rig *r, const char *name, uint16_t x, uint16_t y)
{
    orr_cell cell = {0};
    ASSERT_OK(level_of(r)->landmark(level_of(r), name, &cell));
    cr_assert(cell.x == x && cell.y == y, "%s is at (%u, %u)", name, cell.x, cell.y);
}

Test(level_ini, an_ini_gives_terrain_a_uuid_landmarks_and_spawn_points)
{
    rig *r = start_on("[spawn.z]\nteam = 2\nat = 3, 1\n"
                      "[Level]\nlandmark.Well = 2, 0\nmap = yard.map ; beside this file\n"
                      "uuid = 5B0C7A1E-3F52-4C0B-9A57-0D6E2F8C41AA\n[spawn.a]\nat = 1 0\n");
    const orr_level_info info = info_of(r);
    const orr_spawn_point points[] = {{{3, 1}, 2}, {{1, 0}, 0}};
    cr_assert_arr_eq(grid_of(r).terrain, "\0\0\0\2\3\0\0\0", 8);
    ASSERT_TEXT(info.name, "");
    ASSERT_TEXT(info.uuid, UUID);
    cr_assert_eq(grid_of(r).spawn_point_count, 2);
    cr_assert_arr_eq(grid_of(r).spawn_points, points, sizeof points);
    assert_landmark(r, "well", 2, 0);
    ASSERT_FAILS(level_of(r)->info(level_of(r), &(orr_level_info){0}), ORR_INVALID, "size");
    rig_stop(r);
}

Test(level_ini, constructs_come_in_the_files_order_with_their_values_and_places)
{
    rig *r = start_on(ON_YARD "[construct.z]\nreach = 2.5\ntype = door\nat = 0, 1\n"
                              "[construct.a]\ntype = turret\nat = 2, 0\n"
                              "[construct.z]\nsign = \"Keep ; out\"\n");
    const orr_placement *placements = NULL;
    ASSERT_OK(level_of(r)->inspect(level_of(r), "", &placements));
    ASSERT_TEXT(describe(placements), "door(0,1) reach=2.5 sign=Keep ; out;turret(2,0);");
    ASSERT_TEXT(placements[0].place, scratch_path("levels/yard.ini:5"));
    ASSERT_TEXT(placements[0].values[1].place, scratch_path("levels/yard.ini:11"));
    rig_stop(r);
}

Test(level_ini, a_maps_path_may_be_absolute_and_the_suffix_in_any_case)
{
    scratch_write("a/B.INI", scratch_text("[level]\nmap = %s\n", scratch_write_map("c", "...\n")));
    rig *r = rig_start(LEVEL_CONFIG "map = a/B.INI\n", NULL);
    cr_assert_eq(grid_of(r).width, 3);
    rig_stop(r);
    scratch_write("yard.level", ON_YARD);
    rig_refuse(LEVEL_CONFIG "map = yard.level\n", NULL, ORR_INVALID, "end its name with .ini");
}

Test(level_ini, the_configs_landmarks_join_the_inis_and_overrule_them)
{
    write_yard(ON_YARD "landmark.d = 2, 1\nlandmark.b = 1, 1\nlandmark.a = 0, 0\n");
    rig *r = rig_start(CONFIG "landmark.b = 1, 0\nlandmark.c = 2, 0\n", NULL);
    const orr_cell by_name[] = {{0, 0}, {1, 0}, {2, 0}, {2, 1}};
    cr_assert_eq(grid_of(r).landmark_count, 4);
    cr_assert_arr_eq(grid_of(r).landmarks, by_name, sizeof by_name);
    assert_landmark(r, "d", 2, 1);
    rig_stop(r);
}

Test(level_ini, a_mistake_names_its_line_its_cause_and_what_to_do)
{
    static const char *const cases[][2] = {
        {"", "1: there is no [level] section; add one"},
        {"[levle]\nmap = yard.map\n", "1: unknown section [levle]; a level has [level], "},
        {"\n[level]\n", "2: [level] has no \"map\"; add map = FILE.map"},
        {"[level]\nmpa = yard.map\n", "2: unknown key \"mpa\" in [level]; the keys are map, "},
        {"[level]\nmap =\n", "2: \"map\" in [level]: \"\" is no map; name a .map file"},
        {"[level]\nmap = yard.ini\n", "2: \"map\" in [level]: \"yard.ini\" is no map"},
        {ON_YARD "uuid = " UUID "0\n", "3: \"uuid\" in [level]: \"" UUID "0\" is no UUID; write"},
        {ON_YARD "uuid = 5b0c7a1e-3f52-4c0b-9a57-0d6e2f8c41ag\n", "3: \"uuid\" in [level]"},
        {ON_YARD "uuid = 5b0c7a1e03f52-4c0b-9a57-0d6e2f8c41aa\n", "3: \"uuid\" in [level]"},
        {ON_YARD "landmark. = 1, 1\n", "3: \"\" is no name; use 1 to 31 letters"},
        {ON_YARD "landmark.a = 0, 1\n", "3: \"landmark.a\" in [level]: (0, 1) is blocked"},
        {ON_YARD "[spawn]\n", "3: unknown section [spawn]"},
        {ON_YARD "[spawn.red 1]\n", "3: \"red 1\" is no name"},
        {ON_YARD "[spawn.abcdefghijklmnopqrstuvwxyz012345]\n", "3: \"abcdefghijklmnopqrstuvw"},
        {ON_YARD "[spawn.a]\nteam = 1\n", "3: [spawn.a] has no \"at\"; add at = x, y"},
        {ON_YARD "[spawn.a]\ntaem = 1\n", "4: unknown key \"taem\" in [spawn.a]; the keys are at"},
        {ON_YARD "[spawn.a]\nat = 1\n", "4: \"at\" in [spawn.a]: \"1\" is no cell; write x, y"},
        {ON_YARD "[spawn.a]\nat = 4, 0\n", "4: \"at\" in [spawn.a]: (4, 0) is outside the level"},
        {ON_YARD "[spawn.a]\nat = 0, 1\n", "4: \"at\" in [spawn.a]: (0, 1) is blocked; choose"},
        {ON_YARD "[spawn.a]\nteam = red\n", "4: \"team\" in [spawn.a]: \"red\" is not a whole"},
        {ON_YARD "[spawn.a]\nteam = -1\n", "4: \"team\" in [spawn.a]: -1 is out of range: 0 to"},
        {ON_YARD "[spawn.a]\nat = 1,1\n[spawn.a]\nat = 2,1\n",
         "6: \"at\" in [spawn.a] was already"},
        {ON_YARD "[construct.a]\nat = 1, 1\n", "3: [construct.a] has no \"type\"; add type = "},
        {ON_YARD "[construct.a]\nat = 1, 1\ntype =\n", "5: the type is empty; name a"},
        {ON_YARD "[construct.a]\ntype = door\n", "3: [construct.a] has no \"at\""},
        {ON_YARD "[construct.a]\ntype = b\nat = 0, 2\n",
         "5: \"at\" in [construct.a]: (0, 2) is out"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_yard(cases[i][0]);
        rig_refuse(CONFIG, NULL, ORR_INVALID, scratch_text("levels/yard.ini:%s", cases[i][1]));
    }
}

Test(level_ini, a_missing_or_bad_file_is_reported_with_the_line_that_names_it)
{
    const char *line = "yard.ini:2: \"map\" in [level]: ";
    const char *map = scratch_path("levels/b.map");
    rig_refuse(CONFIG, NULL, ORR_INVALID,
               scratch_text("test.ini:4: \"map\" in [level]: %s: cannot open it",
                            scratch_path("levels/yard.ini")));
    write_yard("[level]\nmap = b.map\n");
    rig_refuse(CONFIG, NULL, ORR_INVALID, scratch_text("%s%s: cannot open it", line, map));
    scratch_write_map("levels/b.map", ".?\n");
    rig_refuse(CONFIG, NULL, ORR_INVALID, scratch_text("%s%s:5: unknown cell", line, map));
}

Test(level_ini, there_are_at_most_256_spawn_points)
{
    const char *text = ON_YARD;
    for (int i = 0; i < 256; i++)
        text = scratch_text("%s[spawn.a%d]\nat = 1, 1\n", text, i);
    rig *r = start_on(text);
    cr_assert_eq(grid_of(r).spawn_point_count, 256);
    rig_stop(r);
    write_yard(scratch_text("%s[spawn.z]\nat = 1, 1\n", text));
    rig_refuse(CONFIG, NULL, ORR_INVALID, "yard.ini:515: a level has at most 256 spawn points");
}

Test(level_ini, a_damaged_ini_is_read_or_refused_with_its_line)
{
    rig *r = start_on(ON_YARD);
    uint64_t seed = 1;
    for (int round = 0; round < 1000; round++) {
        static const char noise[] = "\n []=.,;\"9x\xff";
        char text[] = ON_YARD "landmark.a = 1, 1\n[spawn.a]\nat = 1, 0\nteam = 1\n"
                              "[construct.a]\ntype = b\nat = 2, 0\nc = d\n";
        text[rig_random(&seed, sizeof text - 1)] = noise[rig_random(&seed, sizeof noise)];
        scratch_write("levels/yard.ini", text);
        const orr_status status = level_of(r)->inspect(level_of(r), "", NULL);
        const char *place = strstr(orr_last_error(), "yard.ini:");
        cr_assert(status == ORR_OK ||
                      (status == ORR_INVALID && place && place[9] >= '1' && place[9] <= '9'),
                  "%s", orr_last_error());
    }
    rig_stop(r);
}

typedef struct identity {
    uint64_t hash;
    const char *uuid;
} identity;

static identity identify(const char *text)
{
    rig *r = start_on(text);
    const identity found = {rig_hash(r), scratch_text("%s", info_of(r).uuid)};
    rig_stop(r);
    return found;
}

Test(level_ini, other_content_has_another_hash_and_another_well_formed_uuid)
{
    static const char *const texts[] = {
        ON_YARD,
        "[level]\nmap = ../swamp.map\n",
        "[level]\nmap = ../long.map\n",
        ON_YARD "landmark.a = 1, 0\n",
        ON_YARD "landmark.a = 1, 1\n",
        ON_YARD "landmark.b = 1, 1\n",
        ON_YARD "[spawn.a]\nat = 1, 0\n",
        ON_YARD "[spawn.a]\nat = 1, 1\n",
        ON_YARD "[spawn.a]\nat = 1, 1\nteam = 1\n",
    };
    scratch_write_map("swamp.map", "...W\n@..S\n");
    scratch_write_map("long.map", "...W@...\n");
    regex_t form;
    cr_assert_eq(regcomp(&form,
                         "^[0-9a-f]{8}-[0-9a-f]{4}-8[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$",
                         REG_EXTENDED),
                 0);
    identity seen[sizeof texts / sizeof *texts];
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        seen[i] = identify(texts[i]);
        cr_assert_eq(regexec(&form, seen[i].uuid, 0, NULL, 0), 0, "%s", seen[i].uuid);
        for (size_t j = 0; j < i; j++)
            cr_assert(seen[i].hash != seen[j].hash && strcmp(seen[i].uuid, seen[j].uuid) != 0,
                      "%zu and %zu", j, i);
    }
    regfree(&form);
    cr_assert_neq(identify(ON_YARD "uuid = " UUID "\n").hash, seen[0].hash);
}

Test(level_ini, paths_and_placements_change_neither_hash_nor_uuid)
{
    const identity placed = identify(ON_YARD "[construct.a]\ntype = door\nat = 1, 1\n");
    rig *r = rig_start(LEVEL_CONFIG "map = levels/yard.map\n", NULL);
    cr_assert_eq(rig_hash(r), placed.hash);
    ASSERT_TEXT(info_of(r).uuid, placed.uuid);

    const orr_grid same = grid_of(r);
    ASSERT_OK(level_of(r)->build(level_of(r), &same));
    rig_reopen(r, ORR_SCOPE_LEVEL);
    ASSERT_OK(level_of(r)->change(level_of(r), &(orr_cell_change){{0, 0}, ORR_TERRAIN_WATER}, 1));
    ASSERT_TEXT(info_of(r).uuid, placed.uuid);
    rig_stop(r);
}
