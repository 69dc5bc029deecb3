/* What the tests of `world` share: a kernel with it, and one component beside position. */
#ifndef TESTS_WORLD_RIG_H
#define TESTS_WORLD_RIG_H

#include "rig.h"

#include <orrery/api/world.h>
#include <orrery/scopes.h>

#define TERMS(...) ORR_TABLE(orr_term, __VA_ARGS__)
#define POSITION_X(access) ORR_TERM("position.x", access, .kind = ORR_FIXED)
#define HEALTH_POINTS(access) ORR_TERM("health.points", access, .kind = ORR_I64)

typedef struct health {
    uint8_t wounds[3];
    int64_t points;
} health;

ORR_TYPE(health_type, health, ORR_FIELD(health, wounds, ORR_U8),
         ORR_FIELD(health, points, ORR_I64));

typedef struct world_rig {
    rig *r;
    const orr_world *world;
    const orr_scopes *scopes;
} world_rig;

static inline world_rig world_start(const orr_plugin *const *plugins)
{
    rig *r = rig_start("[plugins]\nworld = on\n", plugins);
    return (world_rig){r, RIG_LOOKUP(r, orr_world, ORR_WORLD_ID),
                       RIG_LOOKUP(r, orr_scopes, ORR_SCOPES_ID)};
}

static inline orr_query query_of(const orr_world *world, const orr_term *terms)
{
    orr_query query = 0;
    ASSERT_OK(world->query(world, terms, &query));
    return query;
}

static inline orr_entity create_one(const orr_world *world, orr_query query)
{
    orr_batch made = {0};
    ASSERT_OK(world->create(world, query, 1, &made));
    return made.entities[0];
}

/* The entity's value for a query of one term. */
static inline void *field_of(const orr_world *world, orr_entity entity, orr_query query)
{
    void *field = NULL;
    ASSERT_OK(world->get(world, entity, query, &field));
    return field;
}

static inline uint32_t count_matching(const orr_world *world, orr_query query)
{
    orr_selection selection = {0};
    ASSERT_OK(world->select(world, query, &selection));
    uint32_t count = 0;
    for (uint32_t i = 0; i < selection.count; i++)
        count += selection.batches[i].count;
    return count;
}

typedef struct block_search {
    const char *name; /* how it starts */
    const orr_block *found;
    uint32_t count;
} block_search;

static inline void match_world_block(void *user, const orr_block_view *view)
{
    block_search *search = user;
    if (strcmp(view->plugin, "world") == 0 &&
        strncmp(view->info->name, search->name, strlen(search->name)) == 0) {
        search->found = view->block;
        search->count++;
    }
}

static inline block_search world_blocks(const world_rig *w, const char *name)
{
    block_search search = {.name = name};
    ASSERT_OK(w->r->reflect->blocks(w->r->reflect, match_world_block, &search));
    return search;
}

#endif
