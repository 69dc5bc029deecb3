/* The items that entities hold, and every way in which they change hands.
 *
 * The moves trust their arguments: entities live, cells are on the open level, and the stack is
 * there and fits. Each does what can fail first, so it happens whole or not at all. */
#ifndef INVENTORY_CARRIER_H
#define INVENTORY_CARRIER_H

#include "pile.h"

/* A row of `carriers`, by entity index. */
typedef struct item_carrier {
    item_pile pile;
    uint32_t load;
    uint32_t capacity;
    bool has_capacity;   /* of its own, in place of the config's */
    uint32_t generation; /* of the entity; 0 if that is not known */
} item_carrier;

/* A copy of the row, which is all zero for an entity that has none yet. */
item_carrier carrier_of(const inventory_self *self, orr_entity entity);

uint32_t carrier_room(const inventory_self *self, orr_entity entity);

orr_status carrier_set_capacity(orr_context *orr, orr_entity entity, uint32_t capacity);

orr_status carrier_pick_up(orr_context *orr, orr_entity entity, orr_cell cell,
                           orr_item_stack stack);
orr_status carrier_drop(orr_context *orr, orr_entity entity, orr_cell cell, orr_item_stack stack);
orr_status carrier_give(orr_context *orr, orr_entity giver, orr_entity receiver,
                        orr_item_stack stack);

/* Empties an entity's hands. What was in them must be set down before the callback returns. */
item_pile carrier_unload(const inventory_self *self, orr_entity entity);
orr_status carrier_set_down(orr_context *orr, orr_entity entity, orr_cell cell, item_pile cargo);

/* Lets fall what a dying entity holds, and clears its row. */
orr_status carrier_end(orr_context *orr, orr_entity entity);

/* Before any change: does the same for those that ended while the plugin was absent or paused. */
orr_status carrier_sweep(orr_context *orr);

#endif
