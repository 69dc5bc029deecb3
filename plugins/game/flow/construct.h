/* The ConstructRegistry. A construct is a slot here, and a row of its type's own block. */
#ifndef FLOW_CONSTRUCT_H
#define FLOW_CONSTRUCT_H

#include "registry.h"

typedef struct construct_type {
    entry head;
    orr_construct_type info;
    const orr_block *rows; /* also for one with no state, so that a swap can give it some */
    uint32_t row_bytes;
    const orr_block *spare; /* the numbers of those that are not in use */
} construct_type;

/* Slots move as constructs are created, so a pointer to one does not last through a callback. Slot
 * 0 is the head of a ring of the living ones, in the order of creation. */
typedef struct slot {
    orr_construct handle; /* null while it is free */
    uint64_t type;        /* its id */
    orr_callback door;    /* of its type's plugin. This and `lifetime` count while that is absent */
    orr_soul soul;
    orr_entity views[MAX_VIEWS];
    orr_point at;
    uint32_t view_count;
    uint32_t row;
    uint32_t older;
    uint32_t newer; /* or the next that is free */
    uint8_t lifetime;
    bool is_dying;
} slot;

typedef struct slot_number {
    uint32_t number;
} slot_number;

static inline slot *construct_slot(const flow_self *self, uint32_t index)
{
    return (slot *)self->slots->rows + index;
}

static inline uint32_t construct_index(orr_construct handle)
{
    return (uint32_t)handle & 0xffffff;
}

/* Or null. */
slot *construct_at(const flow_self *self, orr_construct handle);
orr_status construct_find(const flow_self *self, orr_construct handle, slot **found);

/* Null for one whose type has gone in a swap. */
const construct_type *construct_type_of(const flow_self *self, const slot *s);

/* For one that has no type: whether that is only because a run has been resumed without its plugin.
 */
bool construct_awaits_plugin(const flow_self *self, const slot *s);

/* Those of one type; or all, for null. */
orr_status construct_list(const flow_self *self, const construct_type *t, orr_construct_list *list);

/* `values` is a table, or null. */
orr_status construct_create(const flow_self *self, const char *type, orr_point at,
                            const orr_level_value *values, orr_construct *made);

/* Without `is_told`, its own type hears nothing. */
orr_status construct_destroy(const flow_self *self, orr_construct handle, bool is_told);

/* Calls a function of its type, if it is still alive. `e` lacks only `it`. */
orr_status construct_tell(const flow_self *self, orr_construct handle, const char *what, errand e);

/* The listener to ORR_HOOK_DESTROYING. */
orr_status forget_views(orr_context *orr, void *payload, uint32_t bytes);

extern const orr_constructs construct_interface;

#endif
