/* Items, which lie on the cells of the level or are held by entities. None is ever doubled or lost.
 *
 * What is held lasts as long as its holder, from one Level to the next, and then falls on the
 * holder's cell. What lies ends with the Level. How far an entity can reach is the caller's rule:
 * any cell of the level will do, and any receiver.
 *
 * A function that takes an entity needs the World open, and one that takes a cell needs the Level.
 * Those that change something need a phase that may mutate, and take effect at once. */
#ifndef ORRERY_API_INVENTORY_H
#define ORRERY_API_INVENTORY_H

#include "level.h"
#include "world.h"

#define ORR_INVENTORY_ID "inventory/1"

/* Kinds count from 0, in the order of their names. */
typedef uint32_t orr_item_kind;

typedef struct orr_item_stack {
    orr_item_kind kind;
    uint32_t count;
} orr_item_stack;

/* One stack for each kind that is there, until the callback returns. The stack that was last added
 * to comes last. */
typedef struct orr_items {
    const orr_item_stack *stacks;
    uint32_t count;
} orr_items;

/* The row of two events:
 *   "inventory.picked"   the entity took these from the cell
 *   "inventory.dropped"  it put them there, or they fell as it was destroyed */
typedef struct orr_item_event {
    orr_entity entity;
    orr_cell cell;
    orr_item_kind kind;
    uint32_t count;
} orr_item_event;

/* The event "inventory.given". */
typedef struct orr_gift {
    orr_entity entity; /* the giver */
    orr_entity receiver;
    orr_item_kind kind;
    uint32_t count;
} orr_gift;

typedef struct orr_inventory orr_inventory;
struct orr_inventory {
    orr_slot slot;

    /* The kind that the config calls `item.NAME`. For `attach` or later. */
    orr_status (*find)(const orr_inventory *inventory, const char *name, orr_item_kind *kind);

    orr_status (*held)(const orr_inventory *inventory, orr_entity entity, orr_items *items);
    orr_status (*lying)(const orr_inventory *inventory, orr_cell cell, orr_items *items);

    /* How many more items, of any kinds, the entity can hold. */
    orr_status (*room)(const orr_inventory *inventory, orr_entity entity, uint32_t *room);

    /* In place of [inventory] capacity. ORR_REFUSED if the entity holds more than that. */
    orr_status (*set_capacity)(const orr_inventory *inventory, orr_entity entity,
                               uint32_t capacity);

    /* Each moves the whole stack, of one item or more. ORR_REFUSED if there are too few, or if
     * they do not fit. */
    orr_status (*pick_up)(const orr_inventory *inventory, orr_entity entity, orr_cell cell,
                          orr_item_stack stack);
    orr_status (*drop)(const orr_inventory *inventory, orr_entity entity, orr_cell cell,
                       orr_item_stack stack);
    orr_status (*give)(const orr_inventory *inventory, orr_entity giver, orr_entity receiver,
                       orr_item_stack stack);
};

#endif
