/* The mode: heroes walk, dash and swing their way to the stairs, and all go down together. */
#include "protocol.h"
#include "services.h"

#include <orrery/api/respawn.h>

#define SWING_NS (400 * ORR_MILLISECOND)
#define SWORD_REACH ORR_TO_FIXED(1.5)
#define BITE_REACH ORR_TO_FIXED(0.5)

/* A player's Body. */
typedef struct hero {
    int32_t health;
    int32_t rank;
    int64_t dash_ns;
    int64_t swing_ns; /* until the next */
} hero;

ORR_TYPE(hero_type, hero, ORR_FIELD(hero, health, ORR_I32, .flags = ORR_REPLICATED, .initial = 100),
         ORR_FIELD(hero, rank, ORR_I32, .flags = ORR_REPLICATED),
         ORR_FIELD(hero, dash_ns, ORR_I64, .flags = ORR_REPLICATED | ORR_OWNER_ONLY),
         ORR_FIELD(hero, swing_ns, ORR_I64));

typedef struct quest {
    uint32_t floor;
} quest;

ORR_TYPE(quest_type, quest, ORR_FIELD(quest, floor, ORR_U32, .flags = ORR_GAUGE | ORR_REPLICATED));

typedef struct dungeon_self {
    quest *state;
    const orr_flow *flow;
    const orr_souls *souls;
    const orr_constructs *constructs;
    const orr_level *level;
    const orr_physics *physics;
    const horde_api *horde;
    const legends_api *legends;
} dungeon_self;

static orr_status appear(orr_context *orr, const orr_construct_info *it)
{
    const dungeon_self *self = orr->self;
    const orr_circle *shape =
        ORR_CIRCLE(.at = it->origin, .radius = ORR_TO_FIXED(0.3), .layers = HEROES);
    orr_entity view;
    ORR_TRY(self->physics->create(self->physics, shape, &view));
    return self->constructs->add_view(self->constructs, it->handle, view);
}

/* Routes, physics and clients all follow a change of the level. */
static orr_status break_walls(const dungeon_self *self, orr_cell around)
{
    for (orr_direction way = ORR_EAST; way != ORR_NOWHERE; way++) {
        const orr_cell_change rubble = {orr_cell_beside(around, way), ORR_TERRAIN_GROUND};
        if (is_inside(rubble.cell))
            ORR_TRY(self->level->change(self->level, &rubble, 1));
    }
    return ORR_OK;
}

static orr_status swing(const dungeon_self *self, const hero *h, orr_point at, slaying by)
{
    orr_nearby near;
    ORR_TRY(self->physics->overlap(self->physics, at, SWORD_REACH, MONSTERS, &near));
    for (uint32_t i = 0; i < near.count; i++)
        ORR_TRY(self->horde->wound(self->horde, near.entities[i], 8 + 2 * h->rank, by));
    return break_walls(self, orr_cell_at(at));
}

static orr_status act(orr_context *orr, const orr_construct_info *it, const void *input)
{
    const dungeon_self *self = orr->self;
    const controls *held = input;
    hero *h = it->state;
    orr_grid floor = {.size = sizeof floor};
    orr_circle shape = {.size = sizeof shape};
    orr_soul_info player = {.size = sizeof player};
    ORR_TRY(self->level->grid(self->level, &floor));
    ORR_TRY(self->physics->get(self->physics, it->view, &shape));
    ORR_TRY(self->souls->get(self->souls, it->soul, &player));
    ORR_TRY(self->legends->rank(self->legends, player.account, &h->rank));

    move_hero(&shape.at, &h->dash_ns, held, floor.terrain, orr->frame->delta_ns);
    ORR_TRY(self->physics->set(self->physics, it->view, &shape));

    if (h->swing_ns > 0) {
        h->swing_ns -= orr->frame->delta_ns;
    } else if (held->swing) {
        h->swing_ns = SWING_NS;
        ORR_TRY(swing(self, h, shape.at, (slaying){it->soul, player.account}));
    }

    if (!orr_cell_equals(orr_cell_at(shape.at), floor.landmarks[floor.landmark_count - 1]))
        return ORR_OK;
    /* The stairs. A new floor takes some frames to load, so this yields to the first who asked. */
    return self->flow->travel(self->flow,
                              ORR_TRAVEL(NULL, .kind = ORR_RESET_WORLD, .yields = true));
}

/* Each monster that is near takes a point in each frame. `respawn` sees to a hero who falls. */
static orr_status suffer(orr_context *orr, const orr_construct_info *it)
{
    const dungeon_self *self = orr->self;
    hero *h = it->state;
    orr_circle shape = {.size = sizeof shape};
    orr_nearby biters;
    ORR_TRY(self->physics->get(self->physics, it->view, &shape));
    ORR_TRY(self->physics->overlap(self->physics, shape.at, BITE_REACH, MONSTERS, &biters));
    h->health -= (int32_t)biters.count;
    return h->health > 0 ? ORR_OK : self->constructs->destroy(self->constructs, it->handle);
}

ORR_CONSTRUCT(hero_construct, .name = "hero", .state = &hero_type, .lifetime = ORR_SCOPE_LEVEL,
              .on_create = appear, .on_input = act, .on_tick = suffer);

static orr_status count_floor(orr_context *orr)
{
    const dungeon_self *self = orr->self;
    self->state->floor++;
    return ORR_OK;
}

ORR_RULES(delve, .name = "delve",
          .mixins = ORR_TABLE(orr_mixin, ORR_WITH_SPAWN(.prefab = "hero", .is_automatic = true),
                              ORR_WITH_RESPAWN(), ORR_MIXIN("chat", NULL)),
          .input = &controls_type, .on_level_opened = count_floor);

ORR_FLOW_STATE(playing, .name = "playing", .needs_level = true, .needs_net = true);

static orr_status attach(orr_context *orr)
{
    const dungeon_self *self = orr->self;
    ORR_TRY(self->constructs->add_type(self->constructs, &hero_construct));
    ORR_TRY(self->flow->add_mode(self->flow, &delve));
    return self->flow->add_state(self->flow, &playing);
}

ORR_PLUGIN(.name = "dungeon", .help = "A co-op dungeon.", .self_bytes = sizeof(dungeon_self),
           .blocks = ORR_TABLE(orr_block_info, ORR_STATE(dungeon_self, state, &quest_type)),
           .needs = ORR_TABLE(orr_need, ORR_NEED(dungeon_self, flow, ORR_FLOW_ID),
                              ORR_NEED(dungeon_self, souls, ORR_SOULS_ID),
                              ORR_NEED(dungeon_self, constructs, ORR_CONSTRUCTS_ID),
                              ORR_NEED_LOADED(ORR_SPAWN_ID), ORR_NEED_LOADED(ORR_RESPAWN_ID),
                              ORR_NEED(dungeon_self, level, ORR_LEVEL_ID),
                              ORR_NEED(dungeon_self, physics, ORR_PHYSICS_ID),
                              ORR_NEED(dungeon_self, horde, HORDE_ID),
                              ORR_NEED(dungeon_self, legends, LEGENDS_ID)),
           .attach = attach);
