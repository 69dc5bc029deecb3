#include "scatter.h"

#include "grid.h"
#include "ground.h"

#include <string.h>

/* Cells, by their indices, in scratch memory. */
typedef struct cell_list {
    uint32_t *indices;
    uint32_t count;
} cell_list;

static orr_status list_land(orr_context *orr, const orr_grid *grid, cell_list *land)
{
    *land = (cell_list){orr->scratch(orr, grid_cell_count(grid) * sizeof *land->indices), 0};
    if (!land->indices)
        return ORR_NO_MEMORY;
    for (orr_cell cell = {0}; cell.y < grid->height; cell.y++)
        for (cell.x = 0; cell.x < grid->width; cell.x++)
            if (grid_medium(grid, cell) == ORR_TERRAIN_GROUND)
                land->indices[land->count++] = orr_grid_index(grid, cell);
    return ORR_OK;
}

/* Of regions that tie, the one that reaches that size first. */
static orr_status find_largest(orr_context *orr, const uint32_t *regions, cell_list land,
                               uint32_t *largest)
{
    uint32_t last = 0;
    for (uint32_t i = 0; i < land.count; i++)
        last = regions[land.indices[i]] > last ? regions[land.indices[i]] : last;
    uint32_t *sizes = orr->scratch(orr, (last + 1) * sizeof *sizes);
    if (!sizes)
        return ORR_NO_MEMORY;
    memset(sizes, 0, (last + 1) * sizeof *sizes);

    *largest = 0;
    for (uint32_t i = 0; i < land.count; i++) {
        const uint32_t region = regions[land.indices[i]];
        sizes[region]++;
        if (sizes[region] > sizes[*largest])
            *largest = region;
    }
    return ORR_OK;
}

/* Real maps are full of walled yards, in which nobody would ever find an item. */
static orr_status keep_largest_region(orr_context *orr, cell_list *land)
{
    const inventory_self *self = orr->self;
    const uint32_t *regions = NULL;
    uint32_t largest = 0;
    ORR_TRY(self->nav->regions(self->nav, &regions));
    ORR_TRY(find_largest(orr, regions, *land, &largest));
    uint32_t kept = 0;
    for (uint32_t i = 0; i < land->count; i++)
        if (regions[land->indices[i]] == largest)
            land->indices[kept++] = land->indices[i];
    land->count = kept;
    return ORR_OK;
}

static orr_cell draw_cell(orr_context *orr, const orr_grid *grid, cell_list land)
{
    return grid_cell_at(grid, land.indices[orr->random(orr, land.count)]);
}

static orr_status scatter_kind(orr_context *orr, const orr_grid *grid, cell_list land,
                               orr_item_kind kind, const orr_entry *item)
{
    const inventory_self *self = orr->self;
    inventory_totals *totals = self->totals;
    /* Held items pile up from one Level to the next. While all of them together can be counted in
     * 32 bits, no stack and no load can overflow. */
    if (item->number > UINT32_MAX - totals->held - totals->lying)
        return orr->reject(orr, item->key, "the World would have more than %u items", UINT32_MAX);
    for (int64_t i = 0; i < item->number; i++) {
        ORR_TRY(pile_reserve(orr, self->lying_stacks));
        ground_add(self, draw_cell(orr, grid, land), (orr_stack){kind, 1});
        totals->scattered++;
    }
    return ORR_OK;
}

orr_status scatter_items(orr_context *orr, const orr_grid *grid)
{
    const inventory_self *self = orr->self;
    cell_list land;
    ORR_TRY(list_land(orr, grid, &land));
    if (land.count == 0) {
        orr->log(orr, ORR_LOG_WARNING, "the level has no land, so no items are scattered on it");
        return ORR_OK;
    }
    if (self->nav->slot.available)
        ORR_TRY(keep_largest_region(orr, &land));

    self->ground->lost_and_found = draw_cell(orr, grid, land);
    orr_item_kind kind = 0;
    ORR_EACH_ENTRY (orr_entry, item, self->item)
        ORR_TRY(scatter_kind(orr, grid, land, kind++, item));
    return ORR_OK;
}
