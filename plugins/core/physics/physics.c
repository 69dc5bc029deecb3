/* The plugin's description: its state, its settings and its interface. */
#include "circle.h"
#include "entity_rows.h"
#include "heap.h"
#include "index.h"
#include "query.h"
#include "shapes.h"
#include "turn.h"

#include <orrery/plugin.h>

typedef struct physics_gauges {
    uint32_t circles;
    uint32_t inside;
} physics_gauges;

ORR_TYPE(shape_type, shape, ORR_FIELD(shape, entity, ORR_HANDLE), ORR_FIELD(shape, at, ORR_FIXED),
         ORR_FIELD(shape, radius, ORR_FIXED), ORR_FIELD(shape, layers, ORR_U32));

ORR_TYPE(contact_type, orr_contact, ORR_FIELD(orr_contact, entity, ORR_HANDLE),
         ORR_FIELD(orr_contact, other, ORR_HANDLE));

ORR_TYPE(totals_type, physics_totals,
         ORR_FIELD(physics_totals, hits, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Times that a circle was stopped or turned aside."),
         ORR_FIELD(physics_totals, entries, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Times that a circle entered a trigger."),
         ORR_FIELD(physics_totals, crowded, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Moves not made, for having more than max_neighbours."),
         ORR_FIELD(physics_totals, put_back, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Moves undone, since rounding left no room for them."));

ORR_TYPE(gauges_type, physics_gauges,
         ORR_FIELD(physics_gauges, circles, ORR_U32, .flags = ORR_GAUGE,
                   .help = "Circles, triggers among them."),
         ORR_FIELD(physics_gauges, inside, ORR_U32, .flags = ORR_GAUGE,
                   .help = "Pairs of a trigger and a circle that is in it."));

ORR_OPAQUE_TYPE(head_type, index_head);
ORR_OPAQUE_TYPE(node_type, index_node);
ORR_OPAQUE_TYPE(bucket_type, index_bucket);
ORR_OPAQUE_TYPE(row_type, uint32_t);
ORR_OPAQUE_TYPE(ranked_type, ranked);

static orr_status attach(orr_context *orr)
{
    ORR_TRY(circle_declare(orr));
    return entity_rows_listen(orr, "shapes_forget");
}

static orr_status measure(orr_context *orr)
{
    const physics_self *self = orr->self;
    *self->gauges = (physics_gauges){self->shapes->count, self->inside->count};
    return ORR_OK;
}

static const orr_physics functions = {
    .create = circle_create,
    .set = circle_set,
    .get = circle_get,
    .set_velocity = circle_set_velocity,
    .cast = query_cast,
    .overlap = query_overlap,
};

static const orr_setting settings[] = {
    ORR_SETTING(physics_self, water_is_wall, ORR_SETTING_BOOL, "off",
                "Whether water stops circles and rays, as blocked cells do."),
    ORR_SETTING(physics_self, max_neighbours, ORR_SETTING_INT, "1024",
                "A circle that could run into more than this many in a frame stands still.",
                .min = "1", .max = "65536"),
    {0},
};

#define WORLD_CACHE .state_class = ORR_CLASS_CACHE, .scope = ORR_SCOPE_WORLD

static const orr_block_info blocks[] = {
    ORR_STATE(physics_self, totals, &totals_type),
    ORR_BLOCK(physics_self, shapes, &shape_type, .scope = ORR_SCOPE_WORLD),
    ORR_BLOCK(physics_self, inside, &contact_type, .scope = ORR_SCOPE_WORLD),
    ORR_STATE(physics_self, index, &head_type, WORLD_CACHE),
    ORR_BLOCK(physics_self, nodes, &node_type, WORLD_CACHE),
    ORR_BLOCK(physics_self, buckets, &bucket_type, WORLD_CACHE),
    ORR_BLOCK(physics_self, rows, &row_type, WORLD_CACHE),
    ORR_BLOCK(physics_self, sorting, &ranked_type, WORLD_CACHE),
    ORR_STATE(physics_self, gauges, &gauges_type, .state_class = ORR_CLASS_LOCAL,
              .scope = ORR_SCOPE_WORLD),
    {0},
};

/* Its priority puts it after `flow` and `hob`, so it sees what they did in the same frame. */
ORR_PLUGIN(.name = "physics", .version = "1.0",
           .help = "Circles against walls and each other; triggers, rays and areas.", .tier = 1,
           .scope = ORR_SCOPE_LEVEL, .priority = 150, .self_bytes = sizeof(physics_self),
           .settings = settings, .blocks = blocks,
           .provides = ORR_TABLE(orr_provide, ORR_PROVIDE(functions, ORR_PHYSICS_ID)),
           .needs = ORR_TABLE(orr_need, ORR_NEED(physics_self, world, ORR_WORLD_ID),
                              ORR_NEED(physics_self, level, ORR_LEVEL_ID)),
           .events = ORR_TABLE(orr_event_info, ORR_EVENT(physics_self, hit, &contact_type),
                               ORR_EVENT(physics_self, entered, &contact_type),
                               ORR_EVENT(physics_self, left, &contact_type)),
           .callbacks = ORR_TABLE(orr_callback_info,
                                  ORR_CALLBACK(shapes_forget, NULL, .always = true)),
           .attach = attach, .on_frame_active = turn_take, .measure = measure);
