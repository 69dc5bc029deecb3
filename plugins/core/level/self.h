/* What the files of `level` share. */
#ifndef LEVEL_SELF_H
#define LEVEL_SELF_H

#include "grid.h"

#include <orrery/assets.h>
#include <orrery/plugin.h>

#define LEVEL_MAX_LANDMARKS 256

/* All of a level but its terrain. */
typedef struct level_outline {
    uint32_t width; /* 0: there is no level */
    uint32_t height;
    uint64_t revision;
    uint64_t medium_revision;
    bool is_still_staged; /* it is opening, and the staged level is its original */
    bool has_names;       /* its landmarks are the config's, in the same order */
    uint32_t landmark_count;
    orr_cell landmarks[LEVEL_MAX_LANDMARKS];
} level_outline;

typedef struct level_self {
    const char *map;
    const orr_entry *landmark;
    const orr_assets *assets;
    orr_channel *changed;
    const orr_hook *loading;

    level_outline *outline;
    const orr_block *terrain;

    /* What `build` left for the next opening. */
    level_outline *staged_outline;
    const orr_block *staged_terrain;
} level_self;

static inline orr_grid level_as_grid(const level_outline *outline, const orr_block *terrain)
{
    return (orr_grid){.size = sizeof(orr_grid),
                      .width = outline->width,
                      .height = outline->height,
                      .landmark_count = outline->landmark_count,
                      .terrain = terrain->rows,
                      .landmarks = outline->landmarks,
                      .revision = outline->revision,
                      .medium_revision = outline->medium_revision};
}

/* load.c */

/* Checks a level, and keeps a copy for `level_open`. */
orr_status level_stage(orr_context *orr, const orr_grid *grid);

/* Makes the level, from what is staged or else from the config. */
orr_status level_open(orr_context *orr);

/* Uses up the staged level, if the one that has opened was made from it. */
orr_status level_unstage(orr_context *orr, void *payload, uint32_t bytes);

/* Fails unless `terrain`, which is meant for `cell`, is one of the four. */
orr_status level_check_terrain(orr_context *orr, orr_cell cell, orr_terrain terrain);

#endif
