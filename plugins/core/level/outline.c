#include "outline.h"

#include "scan.h"

#include <stdio.h>

orr_grid outline_as_grid(const level_outline *outline, const orr_terrain *terrain)
{
    return (orr_grid){.size = sizeof(orr_grid),
                      .width = outline->width,
                      .height = outline->height,
                      .landmark_count = outline->landmark_count,
                      .terrain = terrain,
                      .landmarks = outline->landmarks,
                      .revision = outline->revision,
                      .medium_revision = outline->medium_revision,
                      .spawn_points = outline->spawn_points,
                      .spawn_point_count = outline->spawn_point_count};
}

static bool scan_cell(const char *text, orr_cell *cell)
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

orr_status outline_parse_cell(orr_context *orr, const orr_grid *grid, const char *text,
                              orr_cell *cell)
{
    if (!scan_cell(text, cell))
        return orr->fail(orr, ORR_INVALID, "\"%.40s\" is no cell; write x, y, from 0, 0 to %u, %u",
                         text, grid->width - 1, grid->height - 1);
    return grid_check_cell(orr, grid, "", *cell);
}

orr_status outline_check_open(orr_context *orr, const orr_grid *grid, orr_cell cell)
{
    ORR_TRY(grid_check_cell(orr, grid, "", cell));
    if (grid_medium(grid, cell) == ORR_TERRAIN_BLOCKED)
        return orr->fail(orr, ORR_INVALID, "(%u, %u) is blocked; choose an open cell", cell.x,
                         cell.y);
    return ORR_OK;
}

/* Where the landmark of that name is, or would be. */
static uint32_t landmark_rank(const level_outline *outline, const char *name)
{
    uint32_t rank = 0;
    while (rank < outline->landmark_count && strcmp(outline->landmark_names[rank].text, name) < 0)
        rank++;
    return rank;
}

const orr_cell *outline_find_landmark(const level_outline *outline, const char *name)
{
    const uint32_t rank = landmark_rank(outline, name);
    const bool is_found = outline->has_names && rank < outline->landmark_count &&
                          strcmp(outline->landmark_names[rank].text, name) == 0;
    return is_found ? &outline->landmarks[rank] : NULL;
}

orr_status outline_set_landmark(orr_context *orr, level_outline *outline,
                                const orr_terrain *terrain, const char *name, const char *text)
{
    const orr_grid grid = outline_as_grid(outline, terrain);
    orr_cell cell = {0};
    ORR_TRY(outline_parse_cell(orr, &grid, text, &cell));
    ORR_TRY(outline_check_open(orr, &grid, cell));

    const uint32_t rank = landmark_rank(outline, name);
    if (!outline_find_landmark(outline, name)) {
        if (outline->landmark_count == LEVEL_MAX_LANDMARKS)
            return orr->fail(orr, ORR_INVALID, "a level has at most %d landmarks; remove some",
                             LEVEL_MAX_LANDMARKS);
        for (uint32_t i = outline->landmark_count++; i > rank; i--) {
            outline->landmarks[i] = outline->landmarks[i - 1];
            outline->landmark_names[i] = outline->landmark_names[i - 1];
        }
    }
    outline->landmarks[rank] = cell;
    outline->landmark_names[rank] = (level_name){0};
    snprintf(outline->landmark_names[rank].text, sizeof(level_name), "%s", name);
    return ORR_OK;
}

level_uuid outline_derive_uuid(const level_outline *outline, const orr_terrain *terrain)
{
    uuid_digest digest = {0};
    uuid_absorb(&digest, &outline->width, sizeof outline->width);
    uuid_absorb(&digest, terrain, outline->width * outline->height);
    uuid_absorb(&digest, outline->landmarks, outline->landmark_count * sizeof(orr_cell));
    for (uint32_t i = 0; i < outline->landmark_count; i++)
        uuid_absorb(&digest, outline->landmark_names[i].text,
                    strlen(outline->landmark_names[i].text));
    uuid_absorb(&digest, outline->spawn_points,
                outline->spawn_point_count * sizeof(orr_spawn_point));
    return uuid_from_digest(digest);
}
