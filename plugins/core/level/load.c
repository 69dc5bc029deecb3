/* How a level becomes state: it is staged, or read from [level] map, and then it opens. */
#include "self.h"

orr_status level_check_terrain(orr_context *orr, orr_cell cell, orr_terrain terrain)
{
    if (terrain <= ORR_TERRAIN_BLOCKED)
        return ORR_OK;
    return orr->fail(orr, ORR_INVALID, "there is no terrain %u, for (%u, %u); use an ORR_TERRAIN_*",
                     terrain, cell.x, cell.y);
}

static orr_status check_spawn_points(orr_context *orr, const orr_grid *grid)
{
    if (grid->spawn_point_count > LEVEL_MAX_SPAWN_POINTS)
        return orr->fail(orr, ORR_LIMIT, "a level has at most %d spawn points, not %u",
                         LEVEL_MAX_SPAWN_POINTS, grid->spawn_point_count);
    if (grid->spawn_point_count && !grid->spawn_points)
        return orr->fail(orr, ORR_INVALID, "the grid's spawn points are null");
    for (uint32_t i = 0; i < grid->spawn_point_count; i++) {
        if (outline_check_open(orr, grid, grid->spawn_points[i].cell) != ORR_OK)
            return orr->fail(orr, ORR_INVALID, "spawn point %u: %s", i, orr->error(orr));
        if (grid->spawn_points[i].team > UINT16_MAX)
            return orr->fail(orr, ORR_INVALID, "spawn point %u: a team is at most %d", i,
                             UINT16_MAX);
    }
    return ORR_OK;
}

static orr_status check_built(orr_context *orr, const orr_grid *grid)
{
    if (!grid->width || !grid->height || grid->width > GRID_MAX_SIDE ||
        grid->height > GRID_MAX_SIDE)
        return orr->fail(orr, ORR_INVALID, "a level's sides are from 1 to %d cells, not %u by %u",
                         GRID_MAX_SIDE, grid->width, grid->height);
    if (grid->landmark_count > LEVEL_MAX_LANDMARKS)
        return orr->fail(orr, ORR_LIMIT, "a level has at most %d landmarks, not %u",
                         LEVEL_MAX_LANDMARKS, grid->landmark_count);
    if (!grid->terrain || (grid->landmark_count && !grid->landmarks))
        return orr->fail(orr, ORR_INVALID, "the grid's terrain or landmarks are null");
    for (uint32_t i = 0; i < grid_cell_count(grid); i++)
        ORR_TRY(level_check_terrain(orr, grid_cell_at(grid, i), grid->terrain[i]));
    for (uint32_t i = 0; i < grid->landmark_count; i++)
        if (outline_check_open(orr, grid, grid->landmarks[i]) != ORR_OK)
            return orr->fail(orr, ORR_INVALID, "landmark %u: %s", i, orr->error(orr));
    return check_spawn_points(orr, grid);
}

static orr_status copy_terrain(orr_context *orr, const orr_block *block, const orr_terrain *terrain,
                               uint32_t count)
{
    ORR_TRY(orr->resize(orr, block, count));
    if (terrain)
        memcpy(block->rows, terrain, count);
    return ORR_OK;
}

orr_status level_may_stage(orr_context *orr)
{
    const level_self *self = orr->self;
    ORR_TRY(orr->may_write(orr, ORR_CLASS_WORLD));
    if (!self->staged_outline)
        return orr->fail(orr, ORR_CLOSED,
                         "a level can be built or chosen only from `start` to `stop`");
    return ORR_OK;
}

static orr_status stage(orr_context *orr, const level_outline *outline, const orr_terrain *terrain)
{
    level_self *self = orr->self;
    ORR_TRY(copy_terrain(orr, self->staged_terrain, terrain, outline->width * outline->height));
    *self->staged_outline = *outline;
    if (self->outline)
        self->outline->is_still_staged = false;
    return ORR_OK;
}

orr_status level_stage_built(orr_context *orr, const orr_grid *grid)
{
    ORR_TRY(check_built(orr, grid));
    level_outline outline = {.width = grid->width,
                             .height = grid->height,
                             .landmark_count = grid->landmark_count,
                             .spawn_point_count = grid->spawn_point_count};
    for (uint32_t i = 0; i < grid->landmark_count; i++)
        outline.landmarks[i] = grid->landmarks[i];
    for (uint32_t i = 0; i < grid->spawn_point_count; i++)
        outline.spawn_points[i] = grid->spawn_points[i];
    return stage(orr, &outline, grid->terrain);
}

orr_status level_stage_read(orr_context *orr, const level_reading *reading)
{
    return stage(orr, &reading->outline, reading->terrain);
}

orr_status level_stage_nothing(orr_context *orr)
{
    return stage(orr, &(const level_outline){0}, NULL);
}

orr_status level_unstage(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload; /* it is the Level: no other scope opens while this plugin's is open */
    (void)bytes;
    const level_self *self = orr->self;
    return self->outline->is_still_staged ? level_stage_nothing(orr) : ORR_OK;
}

static orr_status open_copy(orr_context *orr, const level_outline *outline,
                            const orr_terrain *terrain)
{
    level_self *self = orr->self;
    ORR_TRY(copy_terrain(orr, self->terrain, terrain, outline->width * outline->height));
    *self->outline = *outline;
    return ORR_OK;
}

static orr_status open_staged(orr_context *orr)
{
    level_self *self = orr->self;
    level_outline *outline = self->outline;
    ORR_TRY(open_copy(orr, self->staged_outline, self->staged_terrain->rows));
    outline->is_still_staged = true;

    /* Where the config names a map, its landmarks are that map's, and would not fit another. */
    const bool is_built_bare = !outline->has_names && !outline->landmark_count;
    return is_built_bare && !*self->map ? level_add_landmarks(orr, outline, self->terrain->rows)
                                        : ORR_OK;
}

static orr_status open_map(orr_context *orr)
{
    const level_self *self = orr->self;
    if (!*self->map)
        return orr->fail(
            orr, ORR_INVALID,
            "there is no level; set [level] map to a .map file or a level INI, or enable a plugin "
            "that builds one. That plugin must outlive the Level: one whose lifetime "
            "is the Level starts too late to hear \"" ORR_HOOK_LEVEL_LOADING "\"");
    level_reading *reading = NULL;
    ORR_TRY(level_read(orr, "", NULL, &reading));
    const orr_status status = open_copy(orr, &reading->outline, reading->terrain);
    reading_destroy(reading);
    return status;
}

orr_status level_open(orr_context *orr)
{
    level_self *self = orr->self;
    /* A generator would take the place of a level that was asked for by name. */
    if (!*self->staged_outline->name.text)
        ORR_TRY(orr->fire(orr, self->loading, NULL, 0));
    ORR_TRY(self->staged_outline->width ? open_staged(orr) : open_map(orr));
    if (!*self->outline->uuid.text)
        self->outline->uuid = outline_derive_uuid(self->outline, self->terrain->rows);
    return ORR_OK;
}
