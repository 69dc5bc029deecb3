/* What the store is made of. README.md says why each block has the class and scope that it has. */
#ifndef WORLD_SELF_H
#define WORLD_SELF_H

#include <orrery/api/world.h>
#include <orrery/plugin.h>
#include <orrery/reflect.h>

#include <string.h>

enum {
    MAX_ENTITIES = 1 << 26,
    MAX_COMPONENTS = 512,
    MAX_COMPONENT_NAME = 63,
    MAX_MEMBERS = 64, /* components of one entity */
    MAX_TABLES = 4096,
    MAX_QUERIES = 16384,
    MAX_TERMS = 64, /* of one query */
};

typedef struct slot_pool {
    uint32_t first_free;
    uint32_t free_count;
    bool is_open; /* the World is, and `world` has entered it */
} slot_pool;

typedef struct world_metrics {
    uint32_t entities;
    uint32_t tables;
} world_metrics;

typedef struct world_self {
    const orr_reflect *reflect;

    const orr_block *components; /* registry.h */
    const orr_block *queries;
    const orr_block *terms;

    const orr_block *signatures; /* table.h */
    const orr_block *tables;

    const orr_block *slots; /* slot.h */
    slot_pool *pool;

    const orr_block *doomed; /* the call to `destroy` that is in progress works on this copy */
    const orr_hook *destroying;
    bool is_destroying; /* while that hook fires */

    world_metrics *metrics;
} world_self;

static inline bool world_is_open(const world_self *self)
{
    return self->pool && self->pool->is_open;
}

static inline orr_status world_answer_closed(orr_context *orr)
{
    return orr->fail(orr, ORR_CLOSED, "there are no entities while the World scope is closed");
}

#endif
