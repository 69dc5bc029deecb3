/* Moving about a grid. */
#ifndef COMMON_GRID_H
#define COMMON_GRID_H

#include <orrery/api/level.h>
#include <orrery/context.h>

/* The longest side of a level. It keeps every position within an orr_fixed. */
#define GRID_MAX_SIDE 4096

/* Both are 0 for ORR_NOWHERE. */
static inline int grid_dx(orr_direction direction)
{
    return (int16_t)orr_cell_beside((orr_cell){0, 0}, direction).x;
}

static inline int grid_dy(orr_direction direction)
{
    return (int16_t)orr_cell_beside((orr_cell){0, 0}, direction).y;
}

static inline bool grid_is_diagonal(orr_direction direction)
{
    return direction & 1;
}

static inline uint32_t grid_cell_count(const orr_grid *grid)
{
    return grid->width * grid->height;
}

static inline orr_cell grid_cell_at(const orr_grid *grid, uint32_t index)
{
    return (orr_cell){(uint16_t)(index % grid->width), (uint16_t)(index / grid->width)};
}

/* Fails unless the cell is in the grid. `role` leads the message: "the goal ", or "". */
static inline orr_status grid_check_cell(orr_context *orr, const orr_grid *grid, const char *role,
                                         orr_cell cell)
{
    if (orr_grid_contains(grid, cell))
        return ORR_OK;
    return orr->fail(orr, ORR_INVALID, "%s(%u, %u) is outside the level, which ends at (%u, %u)",
                     role, cell.x, cell.y, grid->width - 1, grid->height - 1);
}

/* What a cell is to a walker: ground for all land, water, or blocked, as all outside the grid is.
 */
static inline orr_terrain grid_medium(const orr_grid *grid, orr_cell cell)
{
    if (!orr_grid_contains(grid, cell))
        return ORR_TERRAIN_BLOCKED;
    const orr_terrain terrain = grid->terrain[orr_grid_index(grid, cell)];
    return terrain == ORR_TERRAIN_SWAMP ? ORR_TERRAIN_GROUND : terrain;
}

/* A step stays in one medium, and a diagonal one cuts no corner. */
static inline bool grid_can_step(const orr_grid *grid, orr_cell from, orr_direction direction)
{
    const orr_cell to = orr_cell_beside(from, direction);
    const orr_terrain medium = grid_medium(grid, from);
    return direction < ORR_NOWHERE && medium != ORR_TERRAIN_BLOCKED &&
           grid_medium(grid, to) == medium &&
           grid_medium(grid, (orr_cell){from.x, to.y}) == medium &&
           grid_medium(grid, (orr_cell){to.x, from.y}) == medium;
}

#endif
