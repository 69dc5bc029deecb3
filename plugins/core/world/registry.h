/* Components and queries. Their numbers depend on who asked first, so they stay out of hashed
 * state, and nothing is ever ordered by them. */
#ifndef WORLD_REGISTRY_H
#define WORLD_REGISTRY_H

#include "self.h"

typedef struct component {
    uint64_t id;          /* the hash of its name, which stands for it in hashed state */
    const orr_type *type; /* null for a tag */
    char name[MAX_COMPONENT_NAME + 1];
    char owner[32];
    bool is_declared; /* or else only a save has it, and for a tag, has no name and no owner */
} component;

typedef struct bound_term {
    const orr_field *field; /* null for ORR_WITH and ORR_WITHOUT */
    uint16_t component;
    bool is_required; /* or else forbidden */
} bound_term;

/* The queries are also a hash trie, whose root is the first. */
typedef struct bound_query {
    uint32_t first_term;
    uint32_t term_count;
    uint16_t children[4]; /* handles or null, by the next two bits of the hash */
    bool writes;
} bound_query;

/* A query, for the length of one call. */
typedef struct term_list {
    const bound_term *items;
    uint32_t count;
    bool writes;
} term_list;

static inline const component *registry_component(const world_self *self, uint32_t number)
{
    return (const component *)self->components->rows + number;
}

static inline orr_status registry_terms(orr_context *orr, orr_query query, term_list *terms)
{
    const world_self *self = orr->self;
    if (query - 1 >= self->queries->count)
        return orr->fail(orr, ORR_GONE,
                         "the query is null, or is not one that `query` gave; make it in attach, "
                         "as a swap does not call start");
    const bound_query *bound = (const bound_query *)self->queries->rows + (query - 1);
    const bound_term *first = (const bound_term *)self->terms->rows + bound->first_term;
    *terms = (term_list){first, bound->term_count, bound->writes};
    return ORR_OK;
}

bool registry_find(const world_self *self, uint64_t id, uint16_t *number);

/* For an id from a save. If no plugin has declared it, it is described from the blocks. */
orr_status registry_recall(orr_context *orr, uint64_t id, uint16_t *number);

orr_status registry_add_component(orr_context *orr, orr_context *owner, const char *name,
                                  const orr_type *type);

/* orr_world.declare and orr_world.query */
orr_status registry_declare(const orr_world *world, const char *name, const orr_type *type);
orr_status registry_query(const orr_world *world, const orr_term *terms, orr_query *query);

#endif
