/* What the tests of the services that keep state for entities share. */
#ifndef TESTS_POPULACE_H
#define TESTS_POPULACE_H

#include "rig.h"

#include <orrery/api/world.h>
#include <orrery/scopes.h>

#define ASSERT_METRIC(r, plugin, name, expected)                                                   \
    do {                                                                                           \
        const double measured = rig_metric((r), (plugin), (name));                                 \
        ASSERT_THAT(measured == (double)(expected), "%s.%s is %.0f, not %.0f", (plugin), (name),   \
                    measured, (double)(expected));                                                 \
    } while (0)

static inline const orr_world *populace_world(rig *r)
{
    return RIG_LOOKUP(r, orr_world, ORR_WORLD_ID);
}

/* An entity with a position, in the middle of that cell. */
static inline orr_entity populace_make_at(rig *r, int x, int y)
{
    const orr_world *world = populace_world(r);
    const orr_term *terms =
        ORR_TABLE(orr_term, ORR_TERM(ORR_POSITION ".x", ORR_WRITE, .kind = ORR_FIXED),
                  ORR_TERM(ORR_POSITION ".y", ORR_WRITE, .kind = ORR_FIXED));
    orr_query query = 0;
    orr_batch made;
    ASSERT_OK(world->query(world, terms, &query));
    ASSERT_OK(world->create(world, query, 1, &made));
    *(orr_fixed *)made.columns[0] = x * ORR_FIXED_ONE + ORR_FIXED_ONE / 2;
    *(orr_fixed *)made.columns[1] = y * ORR_FIXED_ONE + ORR_FIXED_ONE / 2;
    return made.entities[0];
}

/* An entity with no components. */
static inline orr_entity populace_make(rig *r)
{
    const orr_world *world = populace_world(r);
    orr_query query = 0;
    orr_batch made;
    ASSERT_OK(
        world->query(world, ORR_TABLE(orr_term, ORR_TERM(ORR_POSITION, ORR_WITHOUT)), &query));
    ASSERT_OK(world->create(world, query, 1, &made));
    return made.entities[0];
}

static inline void populace_destroy(rig *r, orr_entity entity)
{
    const orr_world *world = populace_world(r);
    ASSERT_OK(world->destroy(world, &entity, 1));
}

/* Destroys an entity, and makes another that has its index. */
static inline orr_entity populace_replace(rig *r, orr_entity entity)
{
    populace_destroy(r, entity);
    const orr_entity heir = populace_make(r);
    cr_assert_eq(orr_entity_index(heir), orr_entity_index(entity));
    return heir;
}

static inline void populace_close(rig *r, orr_scope scope)
{
    const orr_scopes *scopes = RIG_LOOKUP(r, orr_scopes, ORR_SCOPES_ID);
    ASSERT_OK(scopes->close(scopes, scope));
}

static inline void populace_open_all(rig *r)
{
    const orr_scopes *scopes = RIG_LOOKUP(r, orr_scopes, ORR_SCOPES_ID);
    ASSERT_OK(scopes->open(scopes, ORR_SCOPE_LEVEL));
}

static inline orr_reader *populace_subscribe(rig *r, const char *event, const orr_type *type)
{
    orr_reader *reader = NULL;
    ASSERT_OK(r->orr->subscribe(r->orr, event, type, 0, &reader));
    return reader;
}

/* The rows that wait, of which there must be `count`. */
static inline const void *populace_read(rig *r, orr_reader *reader, uint32_t count)
{
    orr_events events;
    ASSERT_OK(r->orr->read(r->orr, reader, &events));
    cr_assert_eq(events.count, count, "%u events, not %u", events.count, count);
    return events.rows;
}

#endif
