/* A game mode: a race to the east wall. Edit it and run `make`: a server started with --dev takes
 * it between two frames, with the race going on. */
#include <orrery/api/physics.h>
#include <orrery/api/spawn.h>

#define FINISH ORR_TO_FIXED(10)

/* What a player holds down. It is theirs to choose, so every value has to be a fair one. */
typedef struct stick {
    int8_t x;
    int8_t y;
} stick;

ORR_TYPE(stick_type, stick, ORR_FIELD(stick, x, ORR_I8), ORR_FIELD(stick, y, ORR_I8));

/* The kernel keeps this, so it outlasts the code. Describe each member that you add. */
typedef struct tally {
    uint64_t races;
    bool is_over;
} tally;

ORR_TYPE(tally_type, tally,
         ORR_FIELD(tally, races, ORR_U64, .flags = ORR_COUNTER, .help = "Races won."),
         ORR_FIELD(tally, is_over, ORR_BOOL));

/* In place of globals. The kernel fills it in from the tables at the end. */
typedef struct game {
    tally *state;
    const orr_flow *flow;
    const orr_souls *souls;
    const orr_constructs *constructs;
    const orr_physics *physics;
} game;

static orr_status appear(orr_context *orr, const orr_construct_info *it)
{
    const game *self = orr->self;
    const orr_circle *shape =
        ORR_CIRCLE(.at = it->origin, .radius = ORR_TO_FIXED(0.3), .mask = ORR_WALLS);
    orr_entity view = 0;
    ORR_TRY(self->physics->create(self->physics, shape, &view));
    return self->constructs->add_view(self->constructs, it->handle, view);
}

static orr_status run(orr_context *orr, const orr_construct_info *it, const void *input)
{
    const game *self = orr->self;
    const stick *held = input;
    orr_circle circle = {.size = sizeof circle};
    orr_soul_info player = {.size = sizeof player};
    const orr_point velocity = {held->x * ORR_FIXED_ONE / 32, held->y * ORR_FIXED_ONE / 32};
    ORR_TRY(self->physics->set_velocity(self->physics, it->view, velocity));
    ORR_TRY(self->physics->get(self->physics, it->view, &circle));
    if (circle.at.x < FINISH || self->state->is_over)
        return ORR_OK;

    ORR_TRY(self->souls->get(self->souls, it->soul, &player));
    orr->log(orr, ORR_LOG_INFO, "%s wins.", player.name);
    self->state->races++;
    self->state->is_over = true;
    return ORR_OK;
}

ORR_CONSTRUCT(runner, .name = "runner", .lifetime = ORR_SCOPE_WORLD, .on_create = appear,
              .on_input = run);

static orr_status line_up(orr_context *orr)
{
    const game *self = orr->self;
    self->state->is_over = false;
    return ORR_OK;
}

/* It asks in each frame until the race begins again: the level takes a few to load, and a mistake
 * in its files has the travel refused. */
static orr_status start_over(orr_context *orr)
{
    const game *self = orr->self;
    const orr_travel *again = ORR_TRAVEL(NULL, .kind = ORR_RESET_WORLD, .yields = true);
    return self->state->is_over ? self->flow->travel(self->flow, again) : ORR_OK;
}

static orr_status welcome(orr_context *orr, orr_soul soul)
{
    const game *self = orr->self;
    const stick jog = {.x = 64};
    orr_soul_info player = {.size = sizeof player};
    ORR_TRY(self->souls->get(self->souls, soul, &player));
    return player.is_local ? self->souls->set_input(self->souls, soul, &jog, sizeof jog) : ORR_OK;
}

ORR_RULES(race, .name = "race",
          .mixins = ORR_TABLE(orr_mixin, ORR_WITH_SPAWN(.prefab = "runner", .is_automatic = true)),
          .input = &stick_type, .on_level_opened = line_up, .on_tick = start_over,
          .on_joined = welcome);

static orr_status add_stand_in(orr_context *orr)
{
    const game *self = orr->self;
    return self->souls->join(self->souls, ORR_LOCAL_PLAYER(1, "The jogger"));
}

ORR_FLOW_STATE(racing, .name = "racing", .needs_level = true, .needs_net = true,
               .on_enter = add_stand_in);

static orr_status attach(orr_context *orr)
{
    const game *self = orr->self;
    ORR_TRY(self->constructs->add_type(self->constructs, &runner));
    ORR_TRY(self->flow->add_mode(self->flow, &race));
    return self->flow->add_state(self->flow, &racing);
}

ORR_PLUGIN(.name = "@NAME@", .help = "A race to the east wall.", .self_bytes = sizeof(game),
           .blocks = ORR_TABLE(orr_block_info, ORR_STATE(game, state, &tally_type)),
           .needs = ORR_TABLE(orr_need, ORR_NEED(game, flow, ORR_FLOW_ID),
                              ORR_NEED(game, souls, ORR_SOULS_ID),
                              ORR_NEED(game, constructs, ORR_CONSTRUCTS_ID),
                              ORR_NEED(game, physics, ORR_PHYSICS_ID),
                              ORR_NEED_LOADED(ORR_SPAWN_ID)),
           .attach = attach);
