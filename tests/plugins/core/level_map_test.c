/* Reading .map files, and the landmarks of the config. */
#include "rig.h"

#include <orrery/api/level.h>

#define CONFIG "[plugins]\nlevel = on\n[level]\nmap = a.map\n"
#define HEADER "type octile\nheight 2\nwidth 4\nmap\n"

static orr_grid grid_of(rig *r)
{
    const orr_level *level = RIG_LOOKUP(r, orr_level, ORR_LEVEL_ID);
    orr_grid grid = {.size = sizeof grid};
    ASSERT_OK(level->grid(level, &grid));
    return grid;
}

Test(level_map, every_unambiguous_spelling_gives_the_same_terrain)
{
    static const char *const spellings[] = {
        HEADER ".GSW\n@OT.\n",
        HEADER ".GSW\n@OT.",
        HEADER ".GSW \t\n@OT.  \n\n \n\n",
        "\xef\xbb\xbftype octile\r\nheight 2\r\nwidth 4\r\nmap\r\n.GSW\r\n@OT.\r\n",
        "type\u00a0octile\u00a0\nheight 2\nwidth 4\nmap\n\u00a0\u00a0.GSW\n@OT.\u00a0\n",
        "TYPE Octile\nHeight 2\nWIDTH 4\nMap\n.GSW\n@OT.\n",
        "width\t4\nheight   02 \ntype octile\nmap\n.GSW\n@OT.\n",
        "\n  type octile\n\n  height 2\n  width 4\n  map\n\n  .GSW\n\n  @OT.\n",
    };
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        scratch_write("a.map", spellings[i]);
        rig *r = rig_start(CONFIG, NULL);
        const orr_grid grid = grid_of(r);
        cr_assert(grid.width == 4 && grid.height == 2 && grid.landmark_count == 0);
        cr_assert_arr_eq(grid.terrain, "\0\0\1\2\3\3\3\0", 8, "spelling %zu", i);
        rig_stop(r);
    }
}

Test(level_map, a_malformed_map_names_its_line_and_the_cause)
{
    static const char *const cases[][2] = {
        {"", "a.map:1: the file ends before the line \"map\""},
        {"type octile\nheight 2\n", "a.map:2: the file ends before"},
        {"....\n....\n", "a.map:1: \"....\" is no header word"},
        {"type octile\nheight 2\nwidth 4\n....\n", "a.map:4: \"....\" is no header word"},
        {"type hex\n", "a.map:1: the type must be \"octile\", not \"hex\""},
        {"type octile\ntype octile\n", "a.map:2: \"type\" is given twice"},
        {"width 4\nheight 2\nwidth 4\n", "a.map:3: \"width\" is given twice"},
        {"height 2\nwidth 4\nmap\n", "a.map:3: the header has no \"type\""},
        {"type octile\nwidth 4\nmap\n", "a.map:3: the header has no \"height\""},
        {"type octile\nheight 2\nmap\n", "a.map:3: the header has no \"width\""},
        {"height 0\n", "a.map:1: the height must be a whole number from 1 to 4096, not \"0\""},
        {"width 4097\n", "a.map:1: the width must be"},
        {"width 18446744073709551620\n", "a.map:1: the width must be"},
        {"width -4\n", "not \"-4\""},
        {"width 4 2\n", "not \"4 2\""},
        {"width\n", "not \"\""},
        {"map ....\n", "a.map:1: \"....\" follows \"map\""},
        {HEADER "...\n....\n",
         "a.map:5: the row is too short: its length is 3, and the width is 4"},
        {HEADER "....\n.....\n", "a.map:6: the row is too long: its length is 5"},
        {HEADER "....\n  ..x.\n", "a.map:6: unknown cell \"x\" in column 5"},
        {HEADER ". ..\n....\n", "a.map:5: unknown cell \" \" in column 2"},
        {HEADER "...\xc3\xa9\n", "a.map:5: unknown cell (byte 0xc3) in column 4"},
        {HEADER "....\n", "a.map:5: too few rows: the file ends after 1, and the height is 2"},
        {HEADER "....\n....\n\n....\n", "a.map:8: too many rows: the height is 2"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        scratch_write("a.map", cases[i][0]);
        rig_refuse(CONFIG, NULL, ORR_INVALID, cases[i][1]);
    }
}

Test(level_map, a_damaged_map_is_read_or_refused_with_its_line)
{
    uint64_t seed = 1;
    for (int round = 0; round < 80; round++) {
        static const char noise[] = "\n\r\t .@W09-x\xff";
        char text[] = HEADER ".GSW\n@OT.\n";
        text[rig_random(&seed, sizeof text - 1)] = noise[rig_random(&seed, sizeof noise)];
        scratch_write("a.map", text);
        rig *r = rig_create(NULL);
        const orr_status status = rig_try_start(r, CONFIG);
        const char *place = strstr(orr_last_error(), "a.map:");
        cr_assert(status == ORR_OK ||
                      (status == ORR_INVALID && place && place[6] >= '1' && place[6] <= '9'),
                  "%s", orr_last_error());
        rig_stop(r);
    }
}

Test(level_map, a_map_that_cannot_be_opened_blames_the_config)
{
    rig_refuse(CONFIG, NULL, ORR_INVALID, "test.ini:4: \"map\" in [level]");
    rig_refuse(CONFIG, NULL, ORR_INVALID, "a.map: cannot open it");
}

Test(level_map, without_any_level_the_error_says_what_to_set)
{
    rig_refuse("[plugins]\nlevel = on\n", NULL, ORR_INVALID, "set [level] map");
}

Test(level_map, landmarks_come_in_the_order_of_their_names)
{
    scratch_write("a.map", HEADER ".GSW\n@OT.\n");
    rig *r =
        rig_start(CONFIG "landmark.well = 3, 1\nlandmark.bog = 2,0\nlandmark.pond = 3 0\n", NULL);
    const orr_grid grid = grid_of(r);
    const orr_cell expected[] = {{2, 0}, {3, 0}, {3, 1}};
    cr_assert_eq(grid.landmark_count, 3);
    cr_assert_arr_eq(grid.landmarks, expected, sizeof expected);
    rig_stop(r);
}

Test(level_map, a_bad_landmark_blames_its_line)
{
    static const char *const cases[][2] = {
        {"4, 0", "(4, 0) is outside the level, which ends at (3, 1)"},
        {"0, 2", "(0, 2) is outside"},
        {"0, 1", "(0, 1) is blocked"},
        {"1", "\"1\" is no cell; write x, y"},
        {"1, 0, 0", "\"1, 0, 0\" is no cell"},
        {"-1, 0", "\"-1, 0\" is no cell"},
        {"65536, 0", "\"65536, 0\" is no cell"},
        {"1.5, 0", "\"1.5, 0\" is no cell"},
    };
    scratch_write("a.map", HEADER ".GSW\n@OT.\n");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        rig_refuse(scratch_text(CONFIG "landmark.inn = %s\n", cases[i][0]), NULL, ORR_INVALID,
                   scratch_text("test.ini:5: \"landmark.inn\" in [level]: %s", cases[i][1]));
}

Test(level_map, there_are_at_most_256_landmarks)
{
    scratch_write_map("a.map", ".\n");
    const char *config = CONFIG;
    for (int i = 0; i < 256; i++)
        config = scratch_text("%slandmark.a%d = 0, 0\n", config, i);
    rig *r = rig_start(config, NULL);
    cr_assert_eq(grid_of(r).landmark_count, 256);
    rig_stop(r);
    rig_refuse(scratch_text("%slandmark.z = 0, 0\n", config), NULL, ORR_INVALID, "at most 256");
}

static uint64_t hash_of(const char *name, const char *rows, const char *landmark)
{
    scratch_write_map(name, rows);
    rig *r = rig_start(
        scratch_text("[plugins]\nlevel = on\n[level]\nmap = %s\nlandmark.a = %s\n", name, landmark),
        NULL);
    const uint64_t hash = rig_hash(r);
    rig_stop(r);
    return hash;
}

Test(level_map, terrain_and_landmarks_are_hashed_and_the_path_is_not)
{
    const uint64_t hash = hash_of("a.map", "..\n..\n", "0, 0");
    cr_assert_eq(hash_of("b.map", ".G\n..\n", "0, 0"), hash);
    cr_assert_neq(hash_of("a.map", "..\n.S\n", "0, 0"), hash);
    cr_assert_neq(hash_of("a.map", "....\n", "0, 0"), hash);
    cr_assert_neq(hash_of("a.map", "..\n..\n", "0, 1"), hash);
}
