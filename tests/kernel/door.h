/* Builds of one small plugin, written in a line each, for the tests of swaps. */
#ifndef TESTS_DOOR_H
#define TESTS_DOOR_H

#include "probe.h"

#include <orrery/api/world.h>

#define SWAP(descriptor) ORR_EDIT(ORR_EDIT_SWAP, .name = (descriptor)->name, .plugin = (descriptor))

typedef struct door_self {
    void *state;
    const orr_block *extra;
    orr_channel *opened;
    orr_reader *reader;
    const orr_world *world;
    orr_query query;
    int64_t speed;
} door_self;

#define FIELD(field_name, at, size_bytes, ...)                                                     \
    {                                                                                              \
        sizeof(orr_field), field_name, at, size_bytes, .kind = __VA_ARGS__                         \
    }
#define TYPE(row_bytes, ...)                                                                       \
    (&(const orr_type){sizeof(orr_type), row_bytes, "row", ORR_TABLE(orr_field, __VA_ARGS__)})
#define ONE(kind_of_value, bytes) TYPE(bytes, FIELD("hp", 0, bytes, kind_of_value))
#define STATE(...) .blocks = ORR_TABLE(orr_block_info, ORR_STATE(door_self, state, __VA_ARGS__))
#define DOOR(...) PLUGIN("door", .self_bytes = sizeof(door_self), __VA_ARGS__)
#define CALLBACKS(...) .callbacks = ORR_TABLE(orr_callback_info, __VA_ARGS__)

static inline door_self *self_of(rig *r, const char *plugin)
{
    return context_of(r, plugin)->self;
}

#define VALUE(r, type) (*(type *)self_of(r, "door")->state)

#define IN_WORLD                                                                                   \
    .self_bytes = sizeof(door_self),                                                               \
    .needs = ORR_TABLE(orr_need, ORR_NEED(door_self, world, ORR_WORLD_ID))

static inline void fire_bell(rig *r)
{
    const orr_hook *bell = NULL;
    ASSERT_OK(r->orr->hook(r->orr, "bell", &bell));
    ASSERT_OK(r->orr->fire(r->orr, bell, NULL, 0));
}

#endif
