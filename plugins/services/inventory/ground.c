#include "ground.h"

#include "grid.h"

orr_status ground_open(orr_context *orr, const orr_grid *grid)
{
    const inventory_self *self = orr->self;
    const uint32_t cell_count = self->kind_count ? grid_cell_count(grid) : 0;
    ORR_TRY(orr->resize(orr, self->cells, cell_count));
    ORR_TRY(orr->resize(orr, self->occupied, (cell_count + 63) / 64));
    *self->ground =
        (inventory_ground){.is_open = true, .width = grid->width, .height = grid->height};
    return ORR_OK;
}

void ground_close(const inventory_self *self)
{
    self->totals->left_behind += self->totals->lying;
    self->totals->lying = 0;
    self->ground->is_open = false;
}

item_pile ground_pile(const inventory_self *self, orr_cell cell)
{
    const ground_cell *cells = self->cells->rows;
    return self->kind_count ? cells[ground_index(self->ground, cell)].pile : 0;
}

void ground_add(const inventory_self *self, orr_cell cell, orr_item_stack stack)
{
    ground_cell *cells = self->cells->rows;
    ground_bits *occupied = self->occupied->rows;
    const uint32_t index = ground_index(self->ground, cell);
    pile_add(self->lying_stacks, &cells[index].pile, stack);
    occupied[index / 64].cells |= UINT64_C(1) << index % 64;
    self->totals->lying += stack.count;
}

void ground_take(const inventory_self *self, orr_cell cell, orr_item_stack stack)
{
    ground_cell *cells = self->cells->rows;
    ground_bits *occupied = self->occupied->rows;
    const uint32_t index = ground_index(self->ground, cell);
    pile_take(self->lying_stacks, &cells[index].pile, stack);
    if (!cells[index].pile)
        occupied[index / 64].cells &= ~(UINT64_C(1) << index % 64);
    self->totals->lying -= stack.count;
}
