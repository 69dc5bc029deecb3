/* A small game with flagged fields of each sort, and ways to change its world. */
#ifndef TESTS_REPLICATION_GAME_H
#define TESTS_REPLICATION_GAME_H

#include "replication_base.h"

#include <orrery/api/flow.h>
#include <orrery/api/level.h>
#include <orrery/api/spectator.h>

#define CELLS(x, y) ((orr_point){(x)*ORR_FIXED_ONE, (y)*ORR_FIXED_ONE})
#define FLAGGED(row, member, ...) ORR_FIELD(row, member, __VA_ARGS__, .flags = ORR_REPLICATED)
#define SECRET(row, member, ...)                                                                   \
    ORR_FIELD(row, member, __VA_ARGS__, .flags = ORR_REPLICATED | ORR_OWNER_ONLY)
#define FIELD(entity, name, kind, type) (*(type *)field_of(entity, name, kind))
#define HEALTH(entity) FIELD(entity, "stats.health", ORR_I32, int32_t)

static const orr_world *world;
static const orr_souls *souls;
static const orr_constructs *constructs;
static const orr_level *level;

/* It is a component, the state of a knight, a Soul's record and the rows of `game.notes`. */
typedef struct stats {
    int32_t health;
    uint32_t gold;
    uint32_t plan;
} stats;

ORR_TYPE(stats_type, stats, FLAGGED(stats, health, ORR_I32, .initial = 100),
         SECRET(stats, gold, ORR_U32), ORR_FIELD(stats, plan, ORR_U32));

typedef struct item {
    uint16_t kind;
    int16_t count;
} item;

ORR_TYPE(item_type, item, ORR_FIELD(item, kind, ORR_U16), ORR_FIELD(item, count, ORR_I16));

typedef struct badge {
    orr_list motto;
} badge;

ORR_TYPE(badge_type, badge, FLAGGED(badge, motto, ORR_STRING));

/* Its flag is as that of a type which a game also keeps in its state. */
typedef struct controls {
    int8_t move[2];
} controls;

ORR_TYPE(controls_type, controls, FLAGGED(controls, move, ORR_I8));

typedef struct game_self {
    const orr_flow *flow;
    const orr_souls *souls;
    const orr_constructs *constructs;
    const orr_world *world;
    const orr_level *level;
} game_self;

static const orr_type *stats_build = &stats_type; /* what the next `attach` describes */
static orr_context *game_context;
static const orr_block *notes;
static orr_status (*attach_more)(orr_context *orr);

static inline orr_query with(const char *component)
{
    orr_query query = 0;
    MUST(world->query(world, ORR_TABLE(orr_term, ORR_TERM(component, ORR_WITH)), &query));
    return query;
}

static inline bool has(orr_entity entity, const char *component)
{
    return world->get(world, entity, with(component), &(void *){0}) == ORR_OK;
}

static inline void *field_of(orr_entity entity, const char *name, orr_kind kind)
{
    orr_query query = 0;
    void *value = NULL;
    MUST(world->query(world, ORR_TABLE(orr_term, ORR_TERM(name, ORR_READ, .kind = kind)), &query));
    MUST(world->get(world, entity, query, &value));
    return value;
}

static inline orr_point place_of(orr_entity entity)
{
    return (orr_point){FIELD(entity, "position.x", ORR_FIXED, orr_fixed),
                       FIELD(entity, "position.y", ORR_FIXED, orr_fixed)};
}

static inline void move(orr_entity entity, orr_point to)
{
    FIELD(entity, "position.x", ORR_FIXED, orr_fixed) = to.x;
    FIELD(entity, "position.y", ORR_FIXED, orr_fixed) = to.y;
}

/* Both sides run this. */
static inline void walk(void *user, void *state, const void *input, int64_t delta_ns)
{
    (void)user;
    orr_point *at = state;
    const controls *held = input;
    at->x += (orr_fixed)(held->move[0] * delta_ns / 200001);
    at->y += (orr_fixed)(held->move[1] * delta_ns / 200001);
}

static inline orr_status steer(orr_context *orr, const orr_construct_info *it, const void *input)
{
    orr_point at = place_of(it->view);
    walk(NULL, &at, input, orr->frame->delta_ns);
    move(it->view, at);
    return ORR_OK;
}

ORR_FLOW_STATE(playing, .name = "playing", .needs_level = true, .needs_net = true);
ORR_RULES(joust, .name = "joust", .input = &controls_type, .loadout = &controls_type,
          .messages = ORR_TABLE(orr_message_info, ORR_MESSAGE("bell", 128, NULL),
                                ORR_MESSAGE("thud", 129, NULL, .is_unreliable = true)),
          .mixins = ORR_TABLE(orr_mixin, ORR_WITH_SPECTATOR()));
ORR_CONSTRUCT(eye, .name = "eye", .lifetime = ORR_SCOPE_LEVEL);

static inline orr_status attach_game(orr_context *orr)
{
    const game_self *self = orr->self;
    const orr_construct_type knight = {sizeof knight, "knight", stats_build, ORR_SCOPE_LEVEL,
                                       .on_input = steer};
    const orr_block_info rows = {sizeof rows, .name = "notes", .type = stats_build};
    game_context = orr;
    ORR_TRY(self->flow->add_state(self->flow, &playing));
    ORR_TRY(self->flow->add_mode(self->flow, &joust));
    ORR_TRY(self->constructs->add_type(self->constructs, &knight));
    ORR_TRY(self->constructs->add_type(self->constructs, &eye));
    ORR_TRY(self->souls->declare_record(self->souls, stats_build));
    ORR_TRY(self->world->declare(self->world, "stats", stats_build));
    ORR_TRY(self->world->declare(self->world, "badge", &badge_type));
    ORR_TRY(self->world->declare(self->world, "boss", NULL));
    ORR_TRY(orr->make_block(orr, &rows, &notes));
    return attach_more ? attach_more(orr) : ORR_OK;
}

static const orr_plugin game = {
    ORR_PLUGIN_HEAD, .name = "game", .self_bytes = sizeof(game_self),
    .needs = ORR_TABLE(
        orr_need, ORR_NEED(game_self, flow, ORR_FLOW_ID), ORR_NEED(game_self, souls, ORR_SOULS_ID),
        ORR_NEED(game_self, constructs, ORR_CONSTRUCTS_ID),
        ORR_NEED(game_self, world, ORR_WORLD_ID), ORR_NEED(game_self, level, ORR_LEVEL_ID)),
    .attach = attach_game};

static inline void give(orr_entity entity, const char *component)
{
    MUST(world->add(world, entity, with(component)));
}

static inline orr_entity create(const char *component)
{
    orr_batch made;
    MUST(world->create(world, with(component), 1, &made));
    return made.entities[0];
}

static inline orr_entity spawn(orr_point at)
{
    const orr_entity made = create("stats");
    give(made, ORR_POSITION);
    move(made, at);
    return made;
}

static inline void destroy(orr_entity entity)
{
    MUST(world->destroy(world, &entity, 1));
}

/* Of one letter, repeated. */
static inline void set_motto(orr_entity entity, char letter, size_t bytes)
{
    char text[8192];
    orr_list motto;
    MUST(game_context->store_list(game_context, memset(text, letter, bytes), bytes, &motto));
    give(entity, "badge");
    FIELD(entity, "badge.motto", ORR_STRING, orr_list) = motto;
}

static inline stats *resize_notes(uint32_t count)
{
    MUST(game_context->resize(game_context, notes, count));
    return notes->rows;
}

#endif
