#include "carrier.h"

#include "entity_rows.h"
#include "ground.h"

static item_carrier *row_of(const inventory_self *self, orr_entity entity)
{
    return (item_carrier *)self->carriers->rows + orr_entity_index(entity);
}

item_carrier carrier_of(const inventory_self *self, orr_entity entity)
{
    if (!entity_rows_has(self->carriers, entity))
        return (item_carrier){0};
    const item_carrier *row = row_of(self, entity);
    const bool is_own = !row->generation || row->generation == entity_rows_generation(entity);
    return is_own ? *row : (item_carrier){0};
}

static orr_status claim_row(orr_context *orr, orr_entity entity)
{
    const inventory_self *self = orr->self;
    ORR_TRY(entity_rows_reach(orr, self->carriers, entity));
    row_of(self, entity)->generation = entity_rows_generation(entity);
    return ORR_OK;
}

uint32_t carrier_room(const inventory_self *self, orr_entity entity)
{
    const item_carrier carrier = carrier_of(self, entity);
    const uint32_t capacity = carrier.has_capacity ? carrier.capacity : (uint32_t)self->capacity;
    return capacity > carrier.load ? capacity - carrier.load : 0;
}

orr_status carrier_set_capacity(orr_context *orr, orr_entity entity, uint32_t capacity)
{
    const inventory_self *self = orr->self;
    ORR_TRY(claim_row(orr, entity));
    row_of(self, entity)->capacity = capacity;
    row_of(self, entity)->has_capacity = true;
    return ORR_OK;
}

static orr_status prepare_to_load(orr_context *orr, orr_entity entity)
{
    const inventory_self *self = orr->self;
    ORR_TRY(claim_row(orr, entity));
    return pile_reserve(orr, self->held_stacks);
}

static void load(const inventory_self *self, orr_entity entity, orr_item_stack stack)
{
    pile_add(self->held_stacks, &row_of(self, entity)->pile, stack);
    row_of(self, entity)->load += stack.count;
}

static orr_status announce(orr_context *orr, orr_channel *channel, orr_entity entity, orr_cell cell,
                           orr_item_stack stack)
{
    return orr->emit(orr, channel, &(orr_item_event){entity, cell, stack.kind, stack.count}, 1);
}

orr_status carrier_pick_up(orr_context *orr, orr_entity entity, orr_cell cell, orr_item_stack stack)
{
    const inventory_self *self = orr->self;
    ORR_TRY(prepare_to_load(orr, entity));
    ORR_TRY(announce(orr, self->picked, entity, cell, stack));
    ground_take(self, cell, stack);
    load(self, entity, stack);
    self->totals->held += stack.count;
    self->totals->picked += stack.count;
    return ORR_OK;
}

orr_status carrier_give(orr_context *orr, orr_entity giver, orr_entity receiver,
                        orr_item_stack stack)
{
    const inventory_self *self = orr->self;
    ORR_TRY(prepare_to_load(orr, receiver));
    ORR_TRY(orr->emit(orr, self->given, &(orr_gift){giver, receiver, stack.kind, stack.count}, 1));
    pile_take(self->held_stacks, &row_of(self, giver)->pile, stack);
    row_of(self, giver)->load -= stack.count;
    load(self, receiver, stack);
    self->totals->given += stack.count;
    return ORR_OK;
}

static orr_status put_on_ground(orr_context *orr, orr_entity entity, orr_cell cell, item_pile *from,
                                orr_item_stack stack)
{
    const inventory_self *self = orr->self;
    ORR_TRY(pile_reserve(orr, self->lying_stacks));
    ORR_TRY(announce(orr, self->dropped, entity, cell, stack));
    pile_take(self->held_stacks, from, stack);
    ground_add(self, cell, stack);
    self->totals->held -= stack.count;
    self->totals->dropped += stack.count;
    return ORR_OK;
}

orr_status carrier_drop(orr_context *orr, orr_entity entity, orr_cell cell, orr_item_stack stack)
{
    item_carrier *carrier = row_of(orr->self, entity);
    ORR_TRY(put_on_ground(orr, entity, cell, &carrier->pile, stack));
    carrier->load -= stack.count;
    return ORR_OK;
}

item_pile carrier_unload(const inventory_self *self, orr_entity entity)
{
    const item_pile cargo = carrier_of(self, entity).pile;
    if (cargo) {
        row_of(self, entity)->pile = 0;
        row_of(self, entity)->load = 0;
    }
    return cargo;
}

orr_status carrier_set_down(orr_context *orr, orr_entity entity, orr_cell cell, item_pile cargo)
{
    const inventory_self *self = orr->self;
    while (cargo)
        ORR_TRY(put_on_ground(orr, entity, cell, &cargo, pile_first(self->held_stacks, cargo)));
    return ORR_OK;
}

static orr_cell cell_under(const inventory_self *self, orr_entity entity)
{
    void *fields[2];
    if (self->world->get(self->world, entity, self->position, fields) != ORR_OK)
        return self->ground->lost_and_found;
    const orr_fixed x = *(const orr_fixed *)fields[0];
    const orr_fixed y = *(const orr_fixed *)fields[1];
    const orr_cell cell = {(uint16_t)(x / ORR_FIXED_ONE), (uint16_t)(y / ORR_FIXED_ONE)};
    const bool is_on_level = x >= 0 && y >= 0 && ground_contains(self->ground, cell);
    return is_on_level ? cell : self->ground->lost_and_found;
}

static void leave_behind(const inventory_self *self, item_carrier *carrier)
{
    while (carrier->pile)
        pile_take(self->held_stacks, &carrier->pile, pile_first(self->held_stacks, carrier->pile));
    self->totals->held -= carrier->load;
    self->totals->left_behind += carrier->load;
}

orr_status carrier_end(orr_context *orr, orr_entity entity)
{
    const inventory_self *self = orr->self;
    if (!entity_rows_has(self->carriers, entity))
        return ORR_OK;
    item_carrier *carrier = row_of(self, entity);
    if (!ground_is_open(self))
        leave_behind(self, carrier);
    while (carrier->pile)
        ORR_TRY(carrier_drop(orr, entity, cell_under(self, entity),
                             pile_first(self->held_stacks, carrier->pile)));
    *carrier = (item_carrier){0};
    return ORR_OK;
}

orr_status carrier_sweep(orr_context *orr)
{
    inventory_self *self = orr->self;
    for (uint32_t index = 0; !self->is_swept && index < self->carriers->count; index++) {
        const uint32_t generation = row_of(self, index)->generation;
        const orr_entity entity = (orr_entity)generation << 32 | index;
        if (generation && self->world->check(self->world, entity) == ORR_GONE)
            ORR_TRY(carrier_end(orr, entity));
    }
    self->is_swept = true;
    return ORR_OK;
}
