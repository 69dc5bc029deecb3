/* The cells of a level on which to put things. */
#ifndef COMMON_LAND_H
#define COMMON_LAND_H

#include "failure.h"
#include "grid.h"

#include <orrery/context.h>

#include <stdlib.h>

/* The caller frees `cells`. They are needed once for a level and can be many, so they are not in
 * the frame's pool, which would keep the memory. */
typedef struct land {
    orr_cell *cells;
    uint32_t count;
} land;

/* Of regions that tie, the one that reaches that size first. `sizes` starts as zeroes. */
static inline uint32_t land_largest_region(const orr_grid *grid, const uint32_t *regions,
                                           uint32_t *sizes)
{
    uint32_t largest = 0;
    for (uint32_t index = 0; index < grid_cell_count(grid); index++)
        if (grid->terrain[index] < ORR_TERRAIN_WATER && ++sizes[regions[index]] > sizes[largest])
            largest = regions[index];
    return largest;
}

/* Lists the land of the largest of nav's regions, as real maps are full of walled yards that nobody
 * can reach. With null `regions`, it lists all land. */
static inline orr_status land_list(orr_context *orr, const orr_grid *grid, const uint32_t *regions,
                                   land *found)
{
    uint32_t *sizes = calloc(grid_cell_count(grid) + 1, sizeof *sizes);
    *found = (land){.cells = sizes ? calloc(grid_cell_count(grid), sizeof(orr_cell)) : NULL};
    if (found->cells) {
        const uint32_t largest = regions ? land_largest_region(grid, regions, sizes) : 0;
        for (uint32_t index = 0; index < grid_cell_count(grid); index++)
            if (grid->terrain[index] < ORR_TERRAIN_WATER && (!regions || regions[index] == largest))
                found->cells[found->count++] = grid_cell_at(grid, index);
    }
    free(sizes);
    return found->cells ? ORR_OK : OUT_OF_MEMORY(orr);
}

/* There must be some. */
static inline orr_cell land_draw(orr_context *orr, land from)
{
    return from.cells[orr->random(orr, from.count)];
}

#endif
