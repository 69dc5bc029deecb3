#include "scatter.h"

#include "ground.h"
#include "land.h"

static orr_status scatter_kind(orr_context *orr, land cells, orr_item_kind kind,
                               const orr_entry *item)
{
    const inventory_self *self = orr->self;
    inventory_totals *totals = self->totals;
    /* Held items pile up from one Level to the next. While all of them together can be counted in
     * 32 bits, no stack and no load can overflow. */
    if (item->number > UINT32_MAX - totals->held - totals->lying)
        return orr->reject(orr, item->key, "the World would have more than %u items", UINT32_MAX);
    for (int64_t i = 0; i < item->number; i++) {
        ORR_TRY(pile_reserve(orr, self->lying_stacks));
        ground_add(self, land_draw(orr, cells), (orr_item_stack){kind, 1});
        totals->scattered++;
    }
    return ORR_OK;
}

static orr_status scatter_kinds(orr_context *orr, land cells)
{
    const inventory_self *self = orr->self;
    if (cells.count == 0) {
        orr->log(orr, ORR_LOG_WARNING, "the level has no land, so no items are scattered on it");
        return ORR_OK;
    }
    self->ground->lost_and_found = land_draw(orr, cells);
    orr_item_kind kind = 0;
    ORR_EACH_ENTRY (orr_entry, item, self->item)
        ORR_TRY(scatter_kind(orr, cells, kind++, item));
    return ORR_OK;
}

orr_status scatter_items(orr_context *orr, const orr_grid *grid)
{
    const inventory_self *self = orr->self;
    const uint32_t *regions = NULL;
    if (self->nav->slot.is_available)
        ORR_TRY(self->nav->regions(self->nav, &regions));
    land cells;
    orr_status status = land_list(orr, grid, regions, &cells);
    if (status == ORR_OK)
        status = scatter_kinds(orr, cells);
    free(cells.cells);
    return status;
}
