/* Shows players where items lie. `inventory` replicates nothing, so this keeps a row for each cell
 * that has some. A pile that is known is kept exact, and a slow sweep finds the new ones. */
#include "self.h"

enum {
    MAX_PILES = 256,
    CELLS_PER_TICK = 64,
};

static orr_status recount(orr_context *orr)
{
    const arena *self = orr->self;
    pile *piles = self->piles->rows;
    uint32_t count = self->piles->count;
    for (uint32_t i = count; i-- > 0;) {
        orr_items items;
        ORR_TRY(self->inventory->lying(self->inventory, piles[i].cell, &items));
        piles[i].count = arena_count(items);
        if (!piles[i].count)
            piles[i] = piles[--count];
    }
    return count == self->piles->count ? ORR_OK : orr->resize(orr, self->piles, count);
}

static orr_status look_at(orr_context *orr, orr_cell cell)
{
    const arena *self = orr->self;
    const uint32_t count = self->piles->count;
    orr_items items;
    ORR_TRY(self->inventory->lying(self->inventory, cell, &items));
    if (!items.count || count >= MAX_PILES)
        return ORR_OK;
    for (uint32_t i = 0; i < count; i++)
        if (orr_cell_equals(((const pile *)self->piles->rows)[i].cell, cell))
            return ORR_OK;
    ORR_TRY(orr->resize(orr, self->piles, count + 1));
    ((pile *)self->piles->rows)[count] = (pile){cell, arena_count(items)};
    return ORR_OK;
}

orr_status piles_survey(orr_context *orr)
{
    const arena *self = orr->self;
    orr_grid grid = {.size = sizeof grid};
    ORR_TRY(self->level->grid(self->level, &grid));
    ORR_TRY(recount(orr));
    for (int i = 0; i < CELLS_PER_TICK; i++) {
        const uint32_t at = self->match->surveyed % (grid.width * grid.height);
        self->match->surveyed = at + 1;
        ORR_TRY(look_at(orr, (orr_cell){(uint16_t)(at % grid.width), (uint16_t)(at / grid.width)}));
    }
    return ORR_OK;
}
