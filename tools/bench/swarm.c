#include "swarm.h"

#include <orrery/api/flow.h>

enum {
    SIDE = 256 * ORR_FIXED_ONE,
    MARGIN = 21 * ORR_FIXED_ONE, /* which keeps each player's view within the crowd */
};

typedef struct swarm {
    const orr_flow *flow;
    const orr_souls *souls;
    const orr_constructs *constructs;
    const orr_world *world;
    orr_query places;
} swarm;

/* From 0.5 to 3.8 cells a second, at 20 Hz. */
static orr_fixed coordinate(uint32_t axis, uint32_t tick)
{
    const int64_t margin = axis < 2 * SWARM_PLAYERS ? MARGIN : 0;
    const int64_t span = SIDE - 2 * margin;
    uint32_t bits = (axis + 1) * 0x9e3779b1U;
    bits = (bits ^ bits >> 15) * 0x85ebca6bU;
    bits ^= bits >> 13;
    const int64_t step = (6 * ORR_FIXED_ONE + 40 * (int64_t)(bits * 0xc2b2ae35U >> 16)) / 240;
    const int64_t way = (bits + step * tick) % (2 * span);
    return (orr_fixed)(margin + (way < span ? way : 2 * span - way));
}

orr_point swarm_place(uint32_t number, uint32_t tick)
{
    return (orr_point){coordinate(2 * number, tick), coordinate(2 * number + 1, tick)};
}

static orr_status set_tick(orr_context *orr, void *tick, uint32_t bytes)
{
    (void)bytes;
    const swarm *self = orr->self;
    orr_selection all;
    ORR_TRY(self->world->select(self->world, self->places, &all));
    for (uint32_t row = 0; row < all.batches->count; row++) {
        const orr_point at = swarm_place(row, *(const uint32_t *)tick);
        ((orr_fixed *)all.batches->columns[0])[row] = at.x;
        ((orr_fixed *)all.batches->columns[1])[row] = at.y;
    }
    return ORR_OK;
}

static orr_status populate(orr_context *orr)
{
    const swarm *self = orr->self;
    return self->world->create(self->world, self->places, SWARM_ENTITIES, NULL);
}

static orr_status embody(orr_context *orr, orr_soul soul)
{
    const swarm *self = orr->self;
    orr_construct body = 0;
    orr_selection all;
    ORR_TRY(self->world->select(self->world, self->places, &all));
    const orr_entity view = all.batches->entities[orr_owner_id(soul) - 1];
    ORR_TRY(self->constructs->create(self->constructs, "eye", (orr_point){0, 0}, &body));
    ORR_TRY(self->constructs->add_view(self->constructs, body, view));
    return self->souls->claim_body(self->souls, soul, body);
}

ORR_FLOW_STATE(drifting, .name = "drifting", .needs_world = true, .needs_net = true);
ORR_RULES(mode, .name = "swarm", .on_begin = populate, .on_joined = embody);
ORR_CONSTRUCT(eye, .name = "eye", .lifetime = ORR_SCOPE_WORLD);

static orr_status attach(orr_context *orr)
{
    swarm *self = orr->self;
    ORR_TRY(self->flow->add_state(self->flow, &drifting));
    ORR_TRY(self->flow->add_mode(self->flow, &mode));
    ORR_TRY(self->constructs->add_type(self->constructs, &eye));
    return self->world->query(self->world,
                              ORR_TABLE(orr_term,
                                        ORR_TERM("position.x", ORR_WRITE, .kind = ORR_FIXED),
                                        ORR_TERM("position.y", ORR_WRITE, .kind = ORR_FIXED)),
                              &self->places);
}

const orr_plugin swarm_plugin = {
    ORR_PLUGIN_HEAD,
    .name = "swarm",
    .self_bytes = sizeof(swarm),
    .needs = ORR_TABLE(
        orr_need, ORR_NEED(swarm, flow, ORR_FLOW_ID), ORR_NEED(swarm, souls, ORR_SOULS_ID),
        ORR_NEED(swarm, constructs, ORR_CONSTRUCTS_ID), ORR_NEED(swarm, world, ORR_WORLD_ID)),
    .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(set_tick, NULL)),
    .attach = attach,
};
