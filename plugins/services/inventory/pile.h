/* A pile is what one entity holds, or what lies on one cell: a list with a stack for each kind that
 * is there. Stacks are rows of a pool, so memory goes by the items that exist, not by the kinds. */
#ifndef INVENTORY_PILE_H
#define INVENTORY_PILE_H

#include "self.h"

/* The row of the first stack; 0 for an empty pile. */
typedef uint32_t item_pile;

/* A row of a pool. Row 0 holds no stack: its `rest` is the list of free rows. */
typedef struct pile_stack {
    orr_item_kind kind;
    uint32_t count;
    item_pile rest;
} pile_stack;

/* Makes sure that the next `pile_add` has a row, so that a move cannot fail half way. */
orr_status pile_reserve(orr_context *orr, const orr_block *pool);

/* The stack that is added to goes to the end of the pile. */
void pile_add(const orr_block *pool, item_pile *pile, orr_item_stack stack);

/* The pile must have that many. */
void pile_take(const orr_block *pool, item_pile *pile, orr_item_stack stack);

uint32_t pile_count(const orr_block *pool, item_pile pile, orr_item_kind kind);

/* Of a pile that is not empty: the stack that has gone longest without being added to. */
orr_item_stack pile_first(const orr_block *pool, item_pile pile);

/* Copies the stacks to scratch memory. */
orr_status pile_list(orr_context *orr, const orr_block *pool, item_pile pile, orr_items *items);

#endif
