/* The entity store. An entity has a set of components, and entities with the same set share a
 * table, in which every field is a packed column. Entities end with the World scope.
 *
 * `declare` and `query` are for `attach` or later. The rest need the World open, and those that
 * change something need a phase that may mutate. Any of create, destroy, add and remove ends the
 * life of every pointer that `select` or `get` gave. */
#ifndef ORRERY_API_WORLD_H
#define ORRERY_API_WORLD_H

#include "../state.h"
#include "space.h"

#define ORR_WORLD_ID "world/1"

/* Generational: a destroyed entity's handle is refused for good. Zero is null. */
typedef uint64_t orr_entity;

/* A small number that no other living entity has, for indexing a plugin's own arrays. */
static inline uint32_t orr_entity_index(orr_entity entity)
{
    return (uint32_t)entity;
}

/* The first of two components that `world` declares itself. Its fields are `x` and `y`, both
 * ORR_FIXED, as in an orr_point. */
#define ORR_POSITION "position"

/* The second is a tag: no client is shown an entity that has it. */
#define ORR_HIDDEN "hidden"

/* Fired before entities are destroyed, while their components can still be read. The payload is
 * an array of orr_entity, to be read only. Listeners may not create, destroy, add or remove; they
 * can defer it. If one fails, so does `destroy`. It is not fired when the World closes. */
#define ORR_HOOK_DESTROYING "world.destroying"

typedef uint32_t orr_access;
enum {
    ORR_READ = 0,    /* a field that is only read */
    ORR_WRITE = 1,   /* a field that is written, so the query needs a phase that may mutate */
    ORR_WITH = 2,    /* a component that the entity must have; its column is null */
    ORR_WITHOUT = 3, /* a component that it must not have; its column is null */
};

typedef struct orr_term {
    uint32_t size;
    const char *name; /* "position.x", or "position" for ORR_WITH and ORR_WITHOUT */
    orr_access access;
    orr_kind kind;
    uint32_t count; /* for a field that is an array; 0 means 1 */
} orr_term;

/* ORR_TERM("position.x", ORR_WRITE, .kind = ORR_FIXED), or ORR_TERM("door", ORR_WITHOUT) */
#define ORR_TERM(term_name, ...)                                                                   \
    {                                                                                              \
        .size = sizeof(orr_term), .name = (term_name), .access = __VA_ARGS__                       \
    }

/* Keep it in `self`, not in state. Zero is null. */
typedef uint64_t orr_query;

/* Entities of one table. `columns[i]` is the array of `count` values for the query's term i. */
typedef struct orr_batch {
    uint32_t count;
    const orr_entity *entities;
    void *const *columns;
} orr_batch;

/* The batches that are not empty, in a reproducible order, until the callback returns. */
typedef struct orr_selection {
    const orr_batch *batches;
    uint32_t count;
} orr_selection;

/* For tools that work from descriptions. All of it lasts for the visitor's call. */

typedef struct orr_component {
    uint32_t size;
    const char *name;
    const orr_type *type;   /* null for a tag. It may have fields that are ORR_RETIRED */
    const orr_block *block; /* in a table, its columns; see orr_column */
} orr_component;

typedef struct orr_entity_table {
    uint32_t size;
    uint32_t count;
    const orr_entity *entities;
    const orr_component *components; /* a table */
} orr_entity_table;

typedef void orr_component_visitor(void *user, const orr_component *component);
typedef void orr_entity_table_visitor(void *user, const orr_entity_table *table);

typedef struct orr_world orr_world;
struct orr_world {
    orr_slot slot;

    /* Makes the caller the owner of a component. A null `type` makes a tag, which has no fields.
     * When the caller stops, every entity loses the component. */
    orr_status (*declare)(const orr_world *world, const char *component, const orr_type *type);

    /* Binds a table of terms by name. A component must have been declared by then. A null table
     * matches every entity, and creates bare ones. Equal tables give the same handle. */
    orr_status (*query)(const orr_world *world, const orr_term *terms, orr_query *query);

    /* Makes `count` entities, at their fields' initial values, with the components that the query
     * requires. `made` holds just them, as `select` would give them; it may be null. */
    orr_status (*create)(const orr_world *world, orr_query query, uint32_t count, orr_batch *made);

    /* Destroys all of them or, if one is stale (ORR_GONE) or named twice (ORR_INVALID), none.
     * `entities` may be a batch's own. */
    orr_status (*destroy)(const orr_world *world, const orr_entity *entities, uint32_t count);

    /* Gives an entity, at their initial values, those components that the query requires and it
     * lacks. */
    orr_status (*add)(const orr_world *world, orr_entity entity, orr_query query);

    /* Takes from an entity those components that the query requires and it has. */
    orr_status (*remove)(const orr_world *world, orr_entity entity, orr_query query);

    /* ORR_OK for a living entity, otherwise ORR_GONE. */
    orr_status (*check)(const orr_world *world, orr_entity entity);

    orr_status (*select)(const orr_world *world, orr_query query, orr_selection *selection);

    /* Points `fields[i]` at one entity's value for each term i. ORR_NOT_FOUND if the entity does
     * not match the query. */
    orr_status (*get)(const orr_world *world, orr_entity entity, orr_query query, void **fields);

    /* Each component that has been declared. This needs no open World. */
    orr_status (*components)(const orr_world *world, orr_component_visitor *visit, void *user);

    /* Each table that is not empty, to be read only. */
    orr_status (*tables)(const orr_world *world, orr_entity_table_visitor *visit, void *user);
};

#endif
