#include "forage.h"

#include "carrier.h"
#include "ground.h"
#include "sift.h"

#include <orrery/api/hob.h>

ORR_TYPE(hob_event_type, orr_hob_event, ORR_FIELD(orr_hob_event, entity, ORR_HANDLE),
         ORR_FIELD(orr_hob_event, cell, ORR_U16));

orr_status forage_subscribe(orr_context *orr)
{
    inventory_self *self = orr->self;
    ORR_TRY(orr->subscribe(orr, "hob.step", &hob_event_type, ORR_OPTIONAL, &self->steps));
    return orr->subscribe(orr, "hob.arrived", &hob_event_type, ORR_OPTIONAL, &self->arrivals);
}

/* An event may be older than its hob's end, and the row at that index may be another's by now. */
static bool is_alive(const inventory_self *self, orr_entity hob)
{
    return self->world->check(self->world, hob) == ORR_OK;
}

static orr_status gather(orr_context *orr, orr_hob_event step)
{
    const inventory_self *self = orr->self;
    uint32_t room = carrier_room(self, step.entity);
    if (room == 0 || !is_alive(self, step.entity))
        return ORR_OK;
    while (room > 0 && ground_pile(self, step.cell)) {
        orr_item_stack stack = pile_first(self->lying_stacks, ground_pile(self, step.cell));
        stack.count = stack.count < room ? stack.count : room;
        ORR_TRY(carrier_pick_up(orr, step.entity, step.cell, stack));
        room -= stack.count;
    }
    return ORR_OK;
}

typedef struct trail {
    const orr_hob_event *steps;
    inventory_ground ground;
    const ground_bits *occupied;
} trail;

static uint32_t find_items(const void *data, uint32_t begin, uint32_t end, uint32_t *kept)
{
    const trail t = *(const trail *)data;
    uint32_t count = 0;
    for (uint32_t i = begin; i < end; i++)
        if (ground_contains(&t.ground, t.steps[i].cell) &&
            ground_is_occupied(t.occupied, ground_index(&t.ground, t.steps[i].cell)))
            kept[count++] = i;
    return count;
}

/* Gathering only empties cells, so a step that found nothing beforehand finds nothing. */
static orr_status follow_steps(orr_context *orr)
{
    const inventory_self *self = orr->self;
    orr_events waiting;
    ORR_TRY(orr->read(orr, self->steps, &waiting));
    const trail followed = {waiting.rows, *self->ground, self->occupied->rows};
    sift_result finds;
    ORR_TRY(sift(self->jobs, waiting.count, find_items, &followed, &finds));
    for (uint32_t i = 0; i < finds.count; i++)
        ORR_TRY(gather(orr, followed.steps[finds.rows[i]]));
    return ORR_OK;
}

/* A hob that arrives makes an exchange. Its hands are emptied before its last step is followed, so
 * that it takes what was waiting at its goal; its cargo is set down afterwards, so that it does not
 * take that back. This is what keeps items travelling between landmarks for good. */
orr_status forage_drain(orr_context *orr)
{
    const inventory_self *self = orr->self;
    ORR_TRY(carrier_sweep(orr));
    if (!self->steps)
        return ORR_OK;
    orr_events waiting;
    ORR_TRY(orr->read(orr, self->arrivals, &waiting));
    const orr_hob_event *arrivals = waiting.rows;
    item_pile *cargoes = orr->scratch(orr, waiting.count * sizeof *cargoes);
    if (!cargoes)
        return ORR_NO_MEMORY;

    for (uint32_t i = 0; i < waiting.count; i++) {
        const bool unloads =
            ground_contains(self->ground, arrivals[i].cell) && is_alive(self, arrivals[i].entity);
        cargoes[i] = unloads ? carrier_unload(self, arrivals[i].entity) : 0;
    }
    ORR_TRY(follow_steps(orr));
    for (uint32_t i = 0; i < waiting.count; i++)
        ORR_TRY(carrier_set_down(orr, arrivals[i].entity, arrivals[i].cell, cargoes[i]));
    return ORR_OK;
}
