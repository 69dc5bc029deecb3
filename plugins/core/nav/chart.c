/* What follows from the terrain alone: the steps that each cell allows, and its region. */
#include "self.h"

static bool allows(uint8_t moves, orr_direction direction)
{
    return moves >> direction & 1;
}

static void allow(uint8_t *moves, orr_direction direction)
{
    *moves |= (uint8_t)(1 << direction);
}

/* The rule is that of grid_can_step. Each link is tested once, for both ways, and a square of four
 * cells that are linked all round has both diagonals. */
static uint32_t link_cells(const orr_grid *grid, uint8_t *moves)
{
    uint32_t open_cells = 0;
    for (orr_cell cell = {0}; cell.y < grid->height; cell.y++) {
        for (cell.x = 0; cell.x < grid->width; cell.x++) {
            uint8_t *here = moves + orr_grid_index(grid, cell);
            const orr_terrain medium = grid_medium(grid, cell);
            *here = 0;
            if (medium == ORR_TERRAIN_BLOCKED)
                continue;
            open_cells++;
            const bool west = grid_medium(grid, orr_cell_beside(cell, ORR_WEST)) == medium;
            const bool north = grid_medium(grid, orr_cell_beside(cell, ORR_NORTH)) == medium;
            if (west) {
                allow(here, ORR_WEST);
                allow(here - 1, ORR_EAST);
            }
            if (north) {
                allow(here, ORR_NORTH);
                allow(here - grid->width, ORR_SOUTH);
            }
            if (west && north && allows(here[-1], ORR_NORTH)) {
                allow(here, ORR_NORTH_WEST);
                allow(here - 1, ORR_NORTH_EAST);
                allow(here - grid->width, ORR_SOUTH_WEST);
                allow(here - grid->width - 1, ORR_SOUTH_EAST);
            }
        }
    }
    return open_cells;
}

orr_status chart_moves(const nav_call *call)
{
    nav_cache *cache = call->cache;
    if (cache->has_moves)
        return ORR_OK;
    ORR_TRY(nav_reserve(call, "moves", 0, grid_cell_count(&call->grid), &cache->moves));
    cache->open_cells = link_cells(&call->grid, cache->moves->rows);
    cache->has_moves = true;
    return ORR_OK;
}

static uint32_t find_root(uint32_t *parents, uint32_t index)
{
    while (parents[index] != index)
        index = parents[index] = parents[parents[index]];
    return index;
}

/* A union-find in which a parent never comes after its child, so a root is its region's first
 * cell. Straight links are enough: a diagonal has them on both sides. */
static void join_cells(const orr_grid *grid, const uint8_t *moves, uint32_t *parents)
{
    const uint32_t count = grid_cell_count(grid);
    for (uint32_t i = 0; i < count; i++) {
        parents[i] = allows(moves[i], ORR_WEST) ? parents[i - 1] : i;
        if (!allows(moves[i], ORR_NORTH) || allows(moves[i], ORR_NORTH_WEST))
            continue;
        const uint32_t own = find_root(parents, i);
        const uint32_t other = find_root(parents, i - grid->width);
        if (own < other)
            parents[other] = own;
        else
            parents[own] = other;
    }
}

/* In place: by the time that a cell is reached, its parent holds their region's number. */
static void number_regions(const orr_grid *grid, uint32_t *cells)
{
    const uint32_t count = grid_cell_count(grid);
    uint32_t regions = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (grid->terrain[i] == ORR_TERRAIN_BLOCKED)
            cells[i] = 0;
        else
            cells[i] = cells[i] == i ? ++regions : cells[cells[i]];
    }
}

orr_status chart_regions(const nav_call *call)
{
    nav_cache *cache = call->cache;
    if (cache->has_regions)
        return ORR_OK;
    ORR_TRY(chart_moves(call));
    ORR_TRY(nav_reserve(call, "regions", 0, grid_cell_count(&call->grid) * sizeof(uint32_t),
                        &cache->regions));
    join_cells(&call->grid, cache->moves->rows, cache->regions->rows);
    number_regions(&call->grid, cache->regions->rows);
    cache->has_regions = true;
    return ORR_OK;
}
