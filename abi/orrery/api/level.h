/* The level: a grid of terrain, with landmarks and spawn points. It is made as the Level opens. */
#ifndef ORRERY_API_LEVEL_H
#define ORRERY_API_LEVEL_H

#include "space.h"

#define ORR_LEVEL_ID "level/1"

typedef uint8_t orr_terrain;
enum {
    ORR_TERRAIN_GROUND = 0,
    ORR_TERRAIN_SWAMP = 1, /* land, as ground is */
    ORR_TERRAIN_WATER = 2, /* joins other water only */
    ORR_TERRAIN_BLOCKED = 3,
};

typedef struct orr_spawn_point {
    orr_cell cell;
    uint32_t team; /* 0 is any */
} orr_spawn_point;

typedef struct orr_grid {
    uint32_t size; /* set by the caller */
    uint32_t width;
    uint32_t height;
    uint32_t landmark_count;
    const orr_terrain *terrain; /* row by row; see orr_grid_index */
    const orr_cell *landmarks;
    uint64_t revision; /* grows with each change of terrain in this level; ignored by `build` */
    uint64_t medium_revision; /* the same, but not between ground and swamp, which walk alike */
    const orr_spawn_point *spawn_points;
    uint32_t spawn_point_count;
} orr_grid;

static inline bool orr_grid_contains(const orr_grid *grid, orr_cell cell)
{
    return cell.x < grid->width && cell.y < grid->height;
}

/* Where a cell is, in `terrain` and in every other array that has a value for each cell. */
static inline uint32_t orr_grid_index(const orr_grid *grid, orr_cell cell)
{
    return cell.y * grid->width + cell.x;
}

/* The event "level.changed": one for each cell whose terrain changed. */
typedef struct orr_cell_change {
    orr_cell cell;
    orr_terrain terrain;
} orr_cell_change;

/* Fired as the Level opens, before its terrain is chosen: the moment for a generator to `build`.
 * A generator must outlive the Level. One with `.lifetime = ORR_SCOPE_LEVEL` has not started yet,
 * and is not called. It is not fired for a level that was chosen by its NAME. */
#define ORR_HOOK_LEVEL_LOADING "level.loading"

/* The open level. All of it lasts until the callback returns. */
typedef struct orr_level_info {
    uint32_t size;    /* set by the caller */
    const char *name; /* NAME, of [level] file.NAME; otherwise "" */
    const char *uuid; /* in lower case; for a level that states none, it is made from the content */
} orr_level_info;

/* A line of a level file: a value for a construct's field. */
typedef struct orr_level_value {
    uint32_t size;
    const char *key;
    const char *text;
    const char *place; /* "levels/yard.ini:12" */
} orr_level_value;

/* A construct that a level file places. */
typedef struct orr_placement {
    uint32_t size;
    const char *type;
    const char *place;             /* of that */
    orr_cell cell;                 /* in the level, but perhaps blocked */
    const orr_level_value *values; /* a table */
} orr_placement;

typedef struct orr_level orr_level;
struct orr_level {
    orr_slot slot;

    /* The open level, or ORR_CLOSED. Its arrays last until the callback returns. */
    orr_status (*grid)(const orr_level *level, orr_grid *grid);

    /* Copies a level, to be used in place of [level] map the next time that the Level scope opens;
     * an opening that fails does not use it up. It has at most 256 landmarks and 256 spawn points,
     * on open cells. Needs a phase that may mutate, but no open Level: call it from `start` on. */
    orr_status (*build)(const orr_level *level, const orr_grid *grid);

    /* Changes cells of the open level: all of them or, if one is invalid, none. Needs a phase that
     * may mutate. Unless it only trades ground and swamp, `nav` must then make its regions and
     * every field in use again: about 12 ms each, on 1,024 by 1,024 cells. So gather changes in
     * one frame. */
    orr_status (*change)(const orr_level *level, const orr_cell_change *changes, uint32_t count);

    /* The cell of the open level's landmark.NAME, or ORR_NOT_FOUND. The landmarks that are given to
     * `build` have no names. */
    orr_status (*landmark)(const orr_level *level, const char *name, orr_cell *cell);

    orr_status (*info)(const orr_level *level, orr_level_info *info);

    /* The rest need no open Level. A level's `name` is the NAME of a [level] file.NAME, or "" for
     * the one that opens if none is chosen: what has been built, or else [level] map. */

    /* The names of the files, in order, from 0; ORR_NOT_FOUND after the last. */
    orr_status (*name)(const orr_level *level, uint32_t index, const char **name);

    /* Begins to read a level afresh, on another thread, in place of any earlier prefetch. It never
     * waits, changes no state, and fails only for a name that there is not. */
    orr_status (*prefetch)(const orr_level *level, const char *name);

    /* Waits for that and takes it, or else reads the level now, and fails if it is not sound. Gives
     * the table of its constructs, in the file's order, unless `placements` is null. The table
     * lasts until the callback returns, or the next `inspect` or `choose`; closing and opening
     * scopes, and `prefetch`, leave it be. It changes no state. */
    orr_status (*inspect)(const orr_level *level, const char *name,
                          const orr_placement **placements);

    /* Has the level be the next to open, as `build` does. If this callback has just inspected it,
     * that reading is used up, and the table is the same; otherwise it inspects first. */
    orr_status (*choose)(const orr_level *level, const char *name,
                         const orr_placement **placements);
};

#endif
