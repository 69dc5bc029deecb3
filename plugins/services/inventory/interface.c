#include "interface.h"

#include "carrier.h"
#include "family.h"
#include "ground.h"

/* It also answers for a World that is closed. */
static orr_status check_entity(const inventory_self *self, orr_entity entity)
{
    return self->world->check(self->world, entity);
}

static orr_status check_cell(orr_context *orr, orr_cell cell)
{
    const inventory_self *self = orr->self;
    if (!ground_is_open(self))
        return orr->fail(orr, ORR_CLOSED, "items lie on cells only while the Level scope is open");
    if (!ground_contains(self->ground, cell))
        return orr->fail(orr, ORR_INVALID, "cell (%u, %u) is outside the level, which is %u by %u",
                         cell.x, cell.y, self->ground->width, self->ground->height);
    return ORR_OK;
}

/* What every move asks first. */
static orr_status check_move(orr_context *orr, orr_entity entity, orr_item_stack stack)
{
    const inventory_self *self = orr->self;
    ORR_TRY(orr->may_write(orr, ORR_CLASS_DERIVED));
    ORR_TRY(check_entity(self, entity));
    ORR_TRY(carrier_sweep(orr));
    if (stack.kind >= self->kind_count)
        return orr->fail(orr, ORR_INVALID,
                         "there is no kind of item %u; `find` gives a kind's number", stack.kind);
    if (stack.count == 0)
        return orr->fail(orr, ORR_INVALID, "a stack has one item or more");
    return ORR_OK;
}

static orr_status check_supply(orr_context *orr, const char *source, uint32_t has,
                               orr_item_stack stack)
{
    if (has >= stack.count)
        return ORR_OK;
    return orr->fail(orr, ORR_REFUSED, "the %s has %u of that kind of item, not %u", source, has,
                     stack.count);
}

static orr_status check_held(orr_context *orr, orr_entity entity, orr_item_stack stack)
{
    const inventory_self *self = orr->self;
    const item_pile pile = carrier_of(self, entity).pile;
    return check_supply(orr, "entity", pile_count(self->held_stacks, pile, stack.kind), stack);
}

static orr_status check_room(orr_context *orr, orr_entity entity, orr_item_stack stack)
{
    const uint32_t room = carrier_room(orr->self, entity);
    if (room >= stack.count)
        return ORR_OK;
    return orr->fail(orr, ORR_REFUSED, "the entity has room for %u more items, not %u", room,
                     stack.count);
}

static orr_status find(const orr_inventory *inventory, const char *name, orr_item_kind *kind)
{
    orr_context *orr = inventory->slot.provider;
    const inventory_self *self = orr->self;
    return family_find(orr, self->item, "item", name, kind);
}

static orr_status list_held(const orr_inventory *inventory, orr_entity entity, orr_items *items)
{
    orr_context *orr = inventory->slot.provider;
    const inventory_self *self = orr->self;
    ORR_TRY(check_entity(self, entity));
    return pile_list(orr, self->held_stacks, carrier_of(self, entity).pile, items);
}

static orr_status list_lying(const orr_inventory *inventory, orr_cell cell, orr_items *items)
{
    orr_context *orr = inventory->slot.provider;
    const inventory_self *self = orr->self;
    ORR_TRY(check_cell(orr, cell));
    return pile_list(orr, self->lying_stacks, ground_pile(self, cell), items);
}

static orr_status tell_room(const orr_inventory *inventory, orr_entity entity, uint32_t *room)
{
    const inventory_self *self = inventory->slot.provider->self;
    ORR_TRY(check_entity(self, entity));
    *room = carrier_room(self, entity);
    return ORR_OK;
}

static orr_status set_capacity(const orr_inventory *inventory, orr_entity entity, uint32_t capacity)
{
    orr_context *orr = inventory->slot.provider;
    ORR_TRY(orr->may_write(orr, ORR_CLASS_DERIVED));
    ORR_TRY(check_entity(orr->self, entity));
    ORR_TRY(carrier_sweep(orr));
    const uint32_t load = carrier_of(orr->self, entity).load;
    if (load > capacity)
        return orr->fail(orr, ORR_REFUSED,
                         "the entity holds %u items, more than a capacity of %u; drop some first",
                         load, capacity);
    return carrier_set_capacity(orr, entity, capacity);
}

static orr_status pick_up(const orr_inventory *inventory, orr_entity entity, orr_cell cell,
                          orr_item_stack stack)
{
    orr_context *orr = inventory->slot.provider;
    const inventory_self *self = orr->self;
    ORR_TRY(check_move(orr, entity, stack));
    ORR_TRY(check_cell(orr, cell));
    const uint32_t lying = pile_count(self->lying_stacks, ground_pile(self, cell), stack.kind);
    ORR_TRY(check_supply(orr, "cell", lying, stack));
    ORR_TRY(check_room(orr, entity, stack));
    return carrier_pick_up(orr, entity, cell, stack);
}

static orr_status drop(const orr_inventory *inventory, orr_entity entity, orr_cell cell,
                       orr_item_stack stack)
{
    orr_context *orr = inventory->slot.provider;
    ORR_TRY(check_move(orr, entity, stack));
    ORR_TRY(check_cell(orr, cell));
    ORR_TRY(check_held(orr, entity, stack));
    return carrier_drop(orr, entity, cell, stack);
}

static orr_status give(const orr_inventory *inventory, orr_entity giver, orr_entity receiver,
                       orr_item_stack stack)
{
    orr_context *orr = inventory->slot.provider;
    ORR_TRY(check_move(orr, giver, stack));
    ORR_TRY(check_entity(orr->self, receiver));
    if (giver == receiver)
        return orr->fail(orr, ORR_INVALID, "an entity cannot give to itself");
    ORR_TRY(check_held(orr, giver, stack));
    ORR_TRY(check_room(orr, receiver, stack));
    return carrier_give(orr, giver, receiver, stack);
}

const orr_inventory inventory_functions = {
    .find = find,
    .held = list_held,
    .lying = list_lying,
    .room = tell_room,
    .set_capacity = set_capacity,
    .pick_up = pick_up,
    .drop = drop,
    .give = give,
};
