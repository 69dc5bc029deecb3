/* A Tier 1 service: monsters come in waves, and each chases the nearest hero. */
#include "protocol.h"
#include "services.h"

#include <orrery/api/nav.h>
#include <orrery/api/timers.h>
#include <orrery/plugin.h>

#define MAX_MONSTERS 48

/* A component. */
typedef struct monster {
    int32_t health;
} monster;

ORR_TYPE(monster_type, monster,
         ORR_FIELD(monster, health, ORR_I32, .flags = ORR_REPLICATED, .initial = 20));

/* The state of one floor. */
typedef struct siege {
    uint32_t waves;
    uint32_t monsters;
} siege;

ORR_TYPE(siege_type, siege, ORR_FIELD(siege, waves, ORR_U32, .flags = ORR_GAUGE | ORR_REPLICATED),
         ORR_FIELD(siege, monsters, ORR_U32, .flags = ORR_GAUGE));

typedef struct horde_self {
    siege *state;
    int64_t period;
    int64_t pace;
    orr_channel *slain;
    orr_query monsters;
    const orr_world *world;
    const orr_level *level;
    const orr_nav *nav;
    const orr_physics *physics;
    const orr_timers *timers;
} horde_self;

enum {
    X,
    Y,
    HEALTH,
    TERMS
};

static const orr_term terms[TERMS + 1] = {
    [X] = ORR_TERM("position.x", ORR_READ, .kind = ORR_FIXED),
    [Y] = ORR_TERM("position.y", ORR_READ, .kind = ORR_FIXED),
    [HEALTH] = ORR_TERM("monster.health", ORR_WRITE, .kind = ORR_I32),
};

/* The nearest comes first. */
static orr_status find_heroes(const horde_self *self, orr_point from, orr_nearby *heroes)
{
    return self->physics->overlap(self->physics, from, ORR_TO_FIXED(2 * WIDTH), HEROES, heroes);
}

static orr_status breed(const horde_self *self, orr_cell lair)
{
    const orr_circle *shape = ORR_CIRCLE(.at = orr_cell_middle(lair), .radius = ORR_TO_FIXED(0.3),
                                         .layers = MONSTERS, .mask = ORR_WALLS | MONSTERS);
    orr_entity born;
    ORR_TRY(self->physics->create(self->physics, shape, &born));
    self->state->monsters++;
    return self->world->add(self->world, born, self->monsters);
}

/* Each wave is one larger than the last, and comes from any room but the first. */
static orr_status send_wave(orr_context *orr, void *payload, uint32_t bytes)
{
    const horde_self *self = orr->self;
    orr_nearby heroes;
    orr_grid floor = {.size = sizeof floor};
    ORR_TRY(find_heroes(self, (orr_point){0, 0}, &heroes));
    ORR_TRY(self->level->grid(self->level, &floor));
    if (heroes.count == 0)
        return ORR_OK;

    siege *s = self->state;
    s->waves++;
    for (uint32_t i = 0; i < s->waves && s->monsters < MAX_MONSTERS; i++)
        ORR_TRY(breed(self, floor.landmarks[1 + orr->random(orr, floor.landmark_count - 1)]));
    return ORR_OK;
}

static orr_status set_waves(orr_context *orr)
{
    const horde_self *self = orr->self;
    return self->timers->every(self->timers, ORR_SCOPE_LEVEL, self->period,
                               orr->callback(orr, "send_wave"), 0, NULL);
}

/* Heads for the middle of the next cell on the way. Monsters with one prey share one search. */
static orr_status chase(const horde_self *self, orr_entity hunter, orr_point at)
{
    orr_nearby heroes;
    orr_circle prey = {.size = sizeof prey, .at = at};
    ORR_TRY(find_heroes(self, at, &heroes));
    if (heroes.count > 0)
        ORR_TRY(self->physics->get(self->physics, heroes.entities[0], &prey));

    const orr_direction *steps;
    ORR_TRY(self->nav->field(self->nav, orr_cell_at(prey.at), ORR_BY_LENGTH, &steps));
    const orr_cell here = orr_cell_at(at);
    const orr_point next = orr_cell_middle(orr_cell_beside(here, steps[here.y * WIDTH + here.x]));
    const int32_t pace = (int32_t)self->pace;
    const orr_point velocity = {(next.x - at.x) * pace, (next.y - at.y) * pace};
    return self->physics->set_velocity(self->physics, hunter, velocity);
}

static orr_status take_turn(orr_context *orr)
{
    const horde_self *self = orr->self;
    orr_selection all;
    ORR_TRY(self->world->select(self->world, self->monsters, &all));
    for (uint32_t i = 0; i < all.count; i++) {
        const orr_batch *batch = &all.batches[i];
        const orr_fixed *x = batch->columns[X], *y = batch->columns[Y];
        for (uint32_t row = 0; row < batch->count; row++)
            ORR_TRY(chase(self, batch->entities[row], (orr_point){x[row], y[row]}));
    }
    return ORR_OK;
}

static orr_status wound(const horde_api *horde, orr_entity victim, int32_t damage, slaying by)
{
    orr_context *orr = horde->slot.provider;
    const horde_self *self = orr->self;
    void *fields[TERMS];
    ORR_TRY(self->world->get(self->world, victim, self->monsters, fields));
    int32_t *health = fields[HEALTH];
    *health -= damage;
    if (*health > 0)
        return ORR_OK;
    self->state->monsters--;
    ORR_TRY(orr->emit(orr, self->slain, &by, 1));
    return self->world->destroy(self->world, &victim, 1);
}

static const horde_api functions = {.wound = wound};

static orr_status attach(orr_context *orr)
{
    horde_self *self = orr->self;
    ORR_TRY(self->world->declare(self->world, "monster", &monster_type));
    return self->world->query(self->world, terms, &self->monsters);
}

ORR_PLUGIN(.name = "horde", .help = "Monsters come in waves, and chase heroes.", .tier = 1,
           .scope = ORR_SCOPE_LEVEL, .self_bytes = sizeof(horde_self),
           .settings = ORR_TABLE(orr_setting,
                                 ORR_SETTING(horde_self, period, ORR_SETTING_DURATION, "4s",
                                             "The time between waves, from the next floor on.",
                                             .min = "100ms"),
                                 ORR_SETTING(horde_self, pace, ORR_SETTING_INT, "3",
                                             "About how many cells a monster walks in a second.",
                                             .min = "0", .max = "20")),
           .blocks = ORR_TABLE(orr_block_info,
                               ORR_STATE(horde_self, state, &siege_type, .scope = ORR_SCOPE_LEVEL)),
           .provides = ORR_TABLE(orr_provide, ORR_PROVIDE(functions, HORDE_ID)),
           .needs = ORR_TABLE(orr_need, ORR_NEED(horde_self, world, ORR_WORLD_ID),
                              ORR_NEED(horde_self, level, ORR_LEVEL_ID),
                              ORR_NEED(horde_self, nav, ORR_NAV_ID),
                              ORR_NEED(horde_self, physics, ORR_PHYSICS_ID),
                              ORR_NEED(horde_self, timers, ORR_TIMERS_ID)),
           .events = ORR_TABLE(orr_event_info, ORR_EVENT(horde_self, slain, &slaying_type)),
           .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(send_wave, NULL)),
           .attach = attach, .on_scope_opened = set_waves, .on_frame_active = take_turn);
