/* What the tests of level files share: a map, and a kernel whose config names levels on it. */
#ifndef TESTS_LEVEL_FILES_H
#define TESTS_LEVEL_FILES_H

#include "rig.h"

#include <orrery/api/level.h>

#define LEVEL_CONFIG "[plugins]\nlevel = on\n[level]\n"
#define ON_YARD "[level]\nmap = yard.map\n"

/* Writes levels/yard.ini, beside its map of 4 by 2 cells, of which (0, 1) is blocked. */
static inline void write_yard(const char *text)
{
    scratch_write_map("levels/yard.map", "...W\n@...\n");
    scratch_write("levels/yard.ini", text);
}

static inline const orr_level *level_of(rig *r)
{
    return RIG_LOOKUP(r, orr_level, ORR_LEVEL_ID);
}

static inline orr_grid grid_of(rig *r)
{
    orr_grid grid = {.size = sizeof grid};
    ASSERT_OK(level_of(r)->grid(level_of(r), &grid));
    return grid;
}

static inline orr_level_info info_of(rig *r)
{
    orr_level_info info = {.size = sizeof info};
    ASSERT_OK(level_of(r)->info(level_of(r), &info));
    return info;
}

/* "door(1,0) reach=2.5;" for each placement. */
static inline const char *describe(const orr_placement *placements)
{
    const char *text = "";
    cr_assert_not_null(placements);
    ORR_EACH_ENTRY (orr_placement, placed, placements) {
        text = scratch_text("%s%s(%u,%u)", text, placed->type, placed->cell.x, placed->cell.y);
        ORR_EACH_ENTRY (orr_level_value, value, placed->values)
            text = scratch_text("%s %s=%s", text, value->key, value->text);
        text = scratch_text("%s;", text);
    }
    return text;
}

static inline const char *inspected(rig *r, const char *name)
{
    const orr_placement *placements = NULL;
    ASSERT_OK(level_of(r)->inspect(level_of(r), name, &placements));
    return describe(placements);
}

static inline const char *chosen(rig *r, const char *name)
{
    const orr_placement *placements = NULL;
    ASSERT_OK(level_of(r)->choose(level_of(r), name, &placements));
    return describe(placements);
}

#define ASSERT_TEXT(call, expected)                                                                \
    do {                                                                                           \
        const char *found = (call);                                                                \
        ASSERT_THAT(strcmp(found, (expected)) == 0, "%s gave \"%s\"", #call, found);               \
    } while (0)

#endif
