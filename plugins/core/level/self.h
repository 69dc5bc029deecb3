/* What the files of `level` share. */
#ifndef LEVEL_SELF_H
#define LEVEL_SELF_H

#include "prefetch.h"

#include <orrery/reflect.h>

#define LEVEL_MAX_FILES 256

typedef struct level_self {
    const char *map;
    const orr_entry *landmark;
    const orr_entry *file;
    const orr_assets *assets;
    const orr_reflect *reflect;
    orr_channel *changed;
    const orr_hook *loading;

    level_outline *outline;
    const orr_block *terrain;

    /* What `build` or `choose` left for the next opening. Only the latter `has_names`. */
    level_outline *staged_outline;
    const orr_block *staged_terrain;

    level_prefetcher prefetcher;

    /* The reading whose placements were given out last, until the frame ends. Once it has been
     * chosen, it has no terrain. */
    level_reading *lent;
} level_self;

/* files.c: the levels that the config names. */

orr_status level_check_files(orr_context *orr);

/* The path of a level; it is "" for the name "" where there is no [level] map. */
orr_status level_find_path(orr_context *orr, const char *name, const char **path);

/* Gives a sound reading of a level: `prefetched`, which it takes over, or else a new one. */
orr_status level_read(orr_context *orr, const char *name, level_reading *prefetched,
                      level_reading **reading);

/* Adds the config's landmarks to a level. */
orr_status level_add_landmarks(orr_context *orr, level_outline *outline,
                               const orr_terrain *terrain);

/* choice.c: the functions of level/1 that choose among those, and what they leave behind. */

orr_status level_name_at(const orr_level *level, uint32_t index, const char **name);
orr_status level_prefetch(const orr_level *level, const char *name);
orr_status level_inspect(const orr_level *level, const char *name,
                         const orr_placement **placements);
orr_status level_choose(const orr_level *level, const char *name, const orr_placement **placements);

/* Frees the readings that nobody can use any more. */
void level_tidy(level_self *self);

/* load.c: the staged level, and the opening. */

/* Whether a level may be staged now. */
orr_status level_may_stage(orr_context *orr);

/* Checks a level, and keeps a copy for `level_open`. */
orr_status level_stage_built(orr_context *orr, const orr_grid *grid);
orr_status level_stage_read(orr_context *orr, const level_reading *reading);
orr_status level_stage_nothing(orr_context *orr);

/* Makes the level, from what is staged or else from the config. */
orr_status level_open(orr_context *orr);

/* Uses up the staged level, if the one that has opened was made from it. */
orr_status level_unstage(orr_context *orr, void *payload, uint32_t bytes);

/* Fails unless `terrain`, which is meant for `cell`, is one of the four. */
orr_status level_check_terrain(orr_context *orr, orr_cell cell, orr_terrain terrain);

#endif
