/* Where a level comes from: the config, or another plugin. */
#include "map.h"
#include "self.h"

#include <stdio.h>

orr_status level_check_terrain(orr_context *orr, orr_cell cell, orr_terrain terrain)
{
    if (terrain <= ORR_TERRAIN_BLOCKED)
        return ORR_OK;
    return orr->fail(orr, ORR_INVALID, "there is no terrain %u, for (%u, %u); use an ORR_TERRAIN_*",
                     terrain, cell.x, cell.y);
}

static orr_status check_landmark(orr_context *orr, const orr_grid *grid, orr_cell cell)
{
    ORR_TRY(grid_check_cell(orr, grid, "", cell));
    if (grid_medium(grid, cell) == ORR_TERRAIN_BLOCKED)
        return orr->fail(orr, ORR_INVALID, "(%u, %u) is blocked; choose an open cell", cell.x,
                         cell.y);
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
        if (check_landmark(orr, grid, grid->landmarks[i]) != ORR_OK)
            return orr->fail(orr, ORR_INVALID, "landmark %u: %s", i, orr->error(orr));
    return ORR_OK;
}

static orr_status copy_level(orr_context *orr, const orr_grid *grid, level_outline *outline,
                             const orr_block *terrain)
{
    ORR_TRY(orr->resize(orr, terrain, grid_cell_count(grid)));
    memcpy(terrain->rows, grid->terrain, terrain->count);
    *outline = (level_outline){
        .width = grid->width, .height = grid->height, .landmark_count = grid->landmark_count};
    for (uint32_t i = 0; i < grid->landmark_count; i++)
        outline->landmarks[i] = grid->landmarks[i];
    return ORR_OK;
}

orr_status level_stage(orr_context *orr, const orr_grid *grid)
{
    level_self *self = orr->self;
    ORR_TRY(check_built(orr, grid));
    ORR_TRY(copy_level(orr, grid, self->staged_outline, self->staged_terrain));
    if (self->outline)
        self->outline->is_still_staged = false;
    return ORR_OK;
}

static orr_status take_staged(orr_context *orr)
{
    level_self *self = orr->self;
    const orr_grid staged = level_as_grid(self->staged_outline, self->staged_terrain);
    ORR_TRY(copy_level(orr, &staged, self->outline, self->terrain));
    self->outline->is_still_staged = true;
    return ORR_OK;
}

orr_status level_unstage(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload; /* it is the Level: no other scope opens while this plugin's is open */
    (void)bytes;
    level_self *self = orr->self;
    if (!self->outline->is_still_staged)
        return ORR_OK;
    self->outline->is_still_staged = false;
    *self->staged_outline = (level_outline){0};
    return orr->resize(orr, self->staged_terrain, 0);
}

static orr_status parse_map(orr_context *orr, char *text)
{
    level_self *self = orr->self;
    map_reader reader = {.orr = orr, .path = self->map, .lines.rest = text};
    ORR_TRY(map_read_header(&reader));
    ORR_TRY(orr->resize(orr, self->terrain, reader.width * reader.height));
    ORR_TRY(map_read_rows(&reader, self->terrain->rows));
    *self->outline = (level_outline){.width = reader.width, .height = reader.height};
    return ORR_OK;
}

static orr_status load_map(orr_context *orr)
{
    level_self *self = orr->self;
    if (!*self->map)
        return orr->fail(orr, ORR_INVALID,
                         "there is no level; set [level] map to a .map file, or enable a plugin "
                         "that builds one. That plugin must outlive the Level: one whose lifetime "
                         "is the Level starts too late to hear \"" ORR_HOOK_LEVEL_LOADING "\"");
    char *text = NULL;
    orr_status status = self->assets->read_text(self->assets, self->map, MAP_MAX_BYTES, &text);
    if (status != ORR_OK)
        return status == ORR_INVALID ? orr->reject(orr, "map", "%s", orr->error(orr)) : status;
    status = parse_map(orr, text);
    self->assets->release(self->assets, text);
    return status;
}

static bool parse_cell(const char *text, orr_cell *cell)
{
    char copy[64];
    if (snprintf(copy, sizeof copy, "%s", text) >= (int)sizeof copy)
        return false;
    char *rest = copy;
    uint64_t x = 0;
    uint64_t y = 0;
    const bool has_both = scan_number(scan_word(&rest, "," SCAN_BLANKS), UINT16_MAX, &x) &&
                          scan_number(scan_word(&rest, "," SCAN_BLANKS), UINT16_MAX, &y);
    *cell = (orr_cell){(uint16_t)x, (uint16_t)y};
    return has_both && !scan_word(&rest, SCAN_BLANKS);
}

static orr_status place_landmarks(orr_context *orr)
{
    level_self *self = orr->self;
    level_outline *outline = self->outline;
    const orr_grid grid = level_as_grid(outline, self->terrain);
    ORR_EACH_ENTRY (orr_entry, entry, self->landmark) {
        orr_cell cell;
        if (outline->landmark_count == LEVEL_MAX_LANDMARKS)
            return orr->reject(orr, entry->key, "a level has at most %d landmarks",
                               LEVEL_MAX_LANDMARKS);
        if (!parse_cell(entry->text, &cell))
            return orr->reject(orr, entry->key,
                               "\"%.40s\" is no cell; write x, y, from 0, 0 to %u, %u", entry->text,
                               grid.width - 1, grid.height - 1);
        if (check_landmark(orr, &grid, cell) != ORR_OK)
            return orr->reject(orr, entry->key, "%s", orr->error(orr));
        outline->landmarks[outline->landmark_count++] = cell;
    }
    outline->has_names = true;
    return ORR_OK;
}

orr_status level_open(orr_context *orr)
{
    level_self *self = orr->self;
    ORR_TRY(orr->fire(orr, self->loading, NULL, 0));
    const bool is_built = self->staged_outline->width != 0;
    ORR_TRY(is_built ? take_staged(orr) : load_map(orr));

    /* Where the config names a map, its landmarks are that map's, and would not fit another. */
    if (is_built && (*self->map || self->outline->landmark_count))
        return ORR_OK;
    return place_landmarks(orr);
}
