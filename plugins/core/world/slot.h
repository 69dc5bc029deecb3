/* One slot for each entity index: whose it is now, and where that entity's row is. */
#ifndef WORLD_SLOT_H
#define WORLD_SLOT_H

#include "self.h"

enum {
    SLOT_FREE,
    SLOT_LIVING,
    SLOT_DOOMED, /* named in the call to `destroy` that is in progress, and still readable */
};

typedef struct entity_slot {
    uint32_t generation; /* of its latest entity; the first is 1 */
    uint32_t row;        /* in a free slot, the index of the next free one */
    uint16_t table;
    uint16_t life;
} entity_slot;

static inline entity_slot *slot_of(const world_self *self, orr_entity entity)
{
    return (entity_slot *)self->slots->rows + orr_entity_index(entity);
}

static inline bool slot_is_current(const entity_slot *slots, uint32_t count, orr_entity entity)
{
    const uint32_t index = orr_entity_index(entity);
    return index < count && slots[index].generation == entity >> 32 &&
           slots[index].life != SLOT_FREE;
}

static inline orr_status slot_check(orr_context *orr, orr_entity entity)
{
    const world_self *self = orr->self;
    if (slot_is_current(self->slots->rows, self->slots->count, entity))
        return ORR_OK;
    if (!world_is_open(self))
        return world_answer_closed(orr);
    return orr->fail(orr, ORR_GONE, "the entity is null, or has been destroyed");
}

/* A slot that has used its last generation is retired, so that no handle is ever given twice. */
static inline void slot_release(slot_pool *pool, entity_slot *slots, uint32_t index)
{
    entity_slot *slot = &slots[index];
    slot->life = SLOT_FREE;
    if (slot->generation == UINT32_MAX)
        return;
    slot->row = pool->first_free;
    pool->first_free = index;
    pool->free_count++;
}

#endif
