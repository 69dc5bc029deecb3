/* The items that lie on the level. */
#ifndef INVENTORY_GROUND_H
#define INVENTORY_GROUND_H

#include "pile.h"

/* A row of `cells`. */
typedef struct ground_cell {
    item_pile pile;
} ground_cell;

/* A row of `occupied`: a bit for each of 64 cells, set where something lies. Every step of every
 * hob asks that, and this is a 32nd of the size of `cells`. */
typedef struct ground_bits {
    uint64_t cells;
} ground_bits;

/* Both blocks stay empty if there are no kinds. */
orr_status ground_open(orr_context *orr, const orr_grid *grid);

/* Counts what lies there as left behind. */
void ground_close(const inventory_self *self);

static inline bool ground_is_open(const inventory_self *self)
{
    return self->ground && self->ground->is_open;
}

static inline bool ground_contains(const inventory_ground *ground, orr_cell cell)
{
    return cell.x < ground->width && cell.y < ground->height;
}

static inline uint32_t ground_index(const inventory_ground *ground, orr_cell cell)
{
    return cell.y * ground->width + cell.x;
}

static inline bool ground_is_occupied(const ground_bits *occupied, uint32_t index)
{
    return occupied[index / 64].cells >> index % 64 & 1;
}

item_pile ground_pile(const inventory_self *self, orr_cell cell);

/* As `pile_add` and `pile_take`, in the pool `lying_stacks`. */
void ground_add(const inventory_self *self, orr_cell cell, orr_item_stack stack);
void ground_take(const inventory_self *self, orr_cell cell, orr_item_stack stack);

#endif
