/* All of a level but its terrain: plain data, alike in state and in a file that has been read.
 * These functions touch only their arguments, so any thread may call them. */
#ifndef LEVEL_OUTLINE_H
#define LEVEL_OUTLINE_H

#include "grid.h"
#include "uuid.h"

#define LEVEL_MAX_NAME 31
#define LEVEL_MAX_LANDMARKS 256
#define LEVEL_MAX_SPAWN_POINTS 256

typedef struct level_name {
    char text[LEVEL_MAX_NAME + 1];
} level_name;

typedef struct level_outline {
    uint32_t width; /* 0: there is no level */
    uint32_t height;
    uint64_t revision;
    uint64_t medium_revision;
    bool is_still_staged; /* it is opening, and the staged level is its original */
    bool has_names;       /* its landmarks do, and are in their order: it is from a file */
    level_name name;
    level_uuid uuid; /* empty until it opens, unless its file states one */
    uint32_t landmark_count;
    orr_cell landmarks[LEVEL_MAX_LANDMARKS];
    level_name landmark_names[LEVEL_MAX_LANDMARKS];
    uint32_t spawn_point_count;
    orr_spawn_point spawn_points[LEVEL_MAX_SPAWN_POINTS];
} level_outline;

orr_grid outline_as_grid(const level_outline *outline, const orr_terrain *terrain);

/* Reads "x, y", which must be in the grid. */
orr_status outline_parse_cell(orr_context *orr, const orr_grid *grid, const char *text,
                              orr_cell *cell);

/* Fails unless the cell is in the grid, and is not blocked. */
orr_status outline_check_open(orr_context *orr, const orr_grid *grid, orr_cell cell);

/* Adds the landmark at the "x, y" of `text`, or moves the one that has its name. */
orr_status outline_set_landmark(orr_context *orr, level_outline *outline,
                                const orr_terrain *terrain, const char *name, const char *text);

/* The cell of that landmark, or null. */
const orr_cell *outline_find_landmark(const level_outline *outline, const char *name);

/* Makes a UUID of the sides, the terrain, the landmarks and the spawn points. */
level_uuid outline_derive_uuid(const level_outline *outline, const orr_terrain *terrain);

#endif
