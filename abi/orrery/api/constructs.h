/* Constructs: objects with described state and callbacks, such as a door, a Body or a campaign.
 * They belong to `flow`, and not to the World, so they can outlive one. What they show of
 * themselves in a World is their views: entities, which end with them.
 *
 * A function that changes something needs a phase that may mutate. */
#ifndef ORRERY_API_CONSTRUCTS_H
#define ORRERY_API_CONSTRUCTS_H

#include "../context.h"
#include "world.h"

#define ORR_CONSTRUCTS_ID "flow.constructs/1"

/* Both are generational, and zero is null. */
typedef uint64_t orr_construct;
typedef uint64_t orr_soul;

/* It lasts until the callback returns, and `state` only until another of its type is created. From
 * `get`, `views` lasts only until any is. */
typedef struct orr_construct_info {
    uint32_t size; /* set by the caller */
    orr_construct handle;
    const char *type;
    void *state;      /* null for any plugin but the type's own; those use `field` */
    orr_point origin; /* where it was created */
    orr_soul soul;    /* whose Body it is; or null */
    orr_entity view;  /* the first of its views; or null */
    const orr_entity *views;
    uint32_t view_count;
    uint32_t row; /* of its state, in `block`, which orr_reflect describes */
    const orr_block *block;
} orr_construct_info;

typedef orr_status orr_construct_function(orr_context *orr, const orr_construct_info *it);

typedef struct orr_construct_type {
    uint32_t size;
    const char *name;
    const orr_type *state; /* may be null; either way, its plugin gets a block of that name */

    /* It is destroyed as that scope closes, unless travel spares it, and before its plugin's does.
     * If the plugin is turned off, or a swap takes the type away, it goes with no `on_destroy`. */
    orr_scope lifetime;

    orr_construct_function *on_create;  /* its fields are set. If this fails, so does `create` */
    orr_construct_function *on_destroy; /* it still has its views */

    /* In Active, in the order of creation. For the World and Level lifetimes, not while the World
     * is paused. A Body is first handed its Soul's input, which is of the mode's type. */
    orr_status (*on_input)(orr_context *orr, const orr_construct_info *it, const void *input);
    orr_construct_function *on_tick;

    /* For one that survives a World: before that closes with its views, and after one has opened.
     */
    orr_construct_function *on_world_teardown;
    orr_construct_function *on_world_initialized;

    /* Whether the values of a prefab or a level file will do; if not, it fails with why. It is
     * asked before `on_create`, and of a level's constructs before any travel there, so perhaps
     * before `start`. It reads only `state` and settings. */
    orr_status (*check)(orr_context *orr, const void *state);
} orr_construct_type;

/* Defines `variable`: ORR_CONSTRUCT(door, .name = "door", .lifetime = ORR_SCOPE_LEVEL); */
#define ORR_CONSTRUCT(variable, ...) ORR_DEFINE(orr_construct_type, variable, __VA_ARGS__)

/* In the order of creation, until the callback returns. */
typedef struct orr_construct_list {
    const orr_construct *constructs;
    uint32_t count;
} orr_construct_list;

typedef struct orr_constructs orr_constructs;
struct orr_constructs {
    orr_slot slot;

    /* In `attach`. */
    orr_status (*add_type)(const orr_constructs *constructs, const orr_construct_type *type);

    /* `type` is a type, or a [flow] prefab. ORR_CLOSED while the scope of its lifetime is. `made`
     * may be null. */
    orr_status (*create)(const orr_constructs *constructs, const char *type, orr_point at,
                         orr_construct *made);

    /* For one that is being destroyed already, this does nothing. */
    orr_status (*destroy)(const orr_constructs *constructs, orr_construct construct);

    orr_status (*get)(const orr_constructs *constructs, orr_construct construct,
                      orr_construct_info *info);

    /* Finds a field of its state by name. `value` is the address of a pointer, which lasts as
     * orr_construct_info.state does. */
    orr_status (*field)(const orr_constructs *constructs, orr_construct construct, const char *name,
                        orr_kind kind, void *value);

    /* A null `type` means all. */
    orr_status (*list)(const orr_constructs *constructs, const char *type,
                       orr_construct_list *list);

    /* A construct has up to 8 views, and an entity is the view of one. Destroy an entity to remove
     * it. */
    orr_status (*add_view)(const orr_constructs *constructs, orr_construct construct,
                           orr_entity entity);

    /* The construct of which an entity is a view; null if there is none, or the entity is. */
    orr_status (*of)(const orr_constructs *constructs, orr_entity entity, orr_construct *construct);
};

#endif
