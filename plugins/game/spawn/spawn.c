/* The mixin: from a request to a confirmed Body. */
#include "mixin.h"
#include "place.h"

typedef struct spawn_record {
    orr_construct made; /* the Soul's Body, if it came from here */
    bool is_spawning;   /* so that a request from within an override cannot recur */
    bool is_due;        /* to be served in the next tick */
} spawn_record;

ORR_TYPE(record_type, spawn_record, ORR_FIELD(spawn_record, made, ORR_HANDLE),
         ORR_FIELD(spawn_record, is_spawning, ORR_BOOL), ORR_FIELD(spawn_record, is_due, ORR_BOOL));

ORR_TYPE(place_type, place, ORR_FIELD(place, cell, ORR_U16), ORR_FIELD(place, kind, ORR_U8),
         ORR_FIELD(place, team, ORR_U32), ORR_FIELD(place, uses, ORR_U32),
         ORR_FIELD(place, clearance, ORR_U64));

ORR_TYPE(state_type, spawn_state, ORR_FIELD(spawn_state, is_level_open, ORR_BOOL),
         ORR_FIELD(spawn_state, is_any_due, ORR_BOOL),
         ORR_FIELD(spawn_state, surveyed_frame, ORR_U64),
         ORR_FIELD(spawn_state, surveyed_phase, ORR_U32),
         ORR_FIELD(spawn_state, spawned, ORR_U64, .flags = ORR_COUNTER, .help = "Bodies made."),
         ORR_FIELD(spawn_state, refused, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Bodies asked for, and refused."),
         ORR_FIELD(spawn_state, moved, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Bodies that survived travel, and were moved to a spawn point."));

/* Destroys the Body that was last made for a Soul, which no longer has it. */
static orr_status discard_body(const spawn_self *self, orr_soul soul)
{
    spawn_record *record = NULL;
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    const orr_construct body = record->made;
    record->made = 0;

    /* It may have ended already, or the mode may have handed it to another Soul. */
    orr_construct_info it = {.size = sizeof it};
    if (!body || self->constructs->get(self->constructs, body, &it) != ORR_OK || it.soul)
        return ORR_OK;
    return self->constructs->destroy(self->constructs, body);
}

static orr_status make_body(const spawn_self *self, orr_soul soul, const orr_spawn_request *request)
{
    /* A mode that asks from its `on_body_lost` is here before `on_body_lost` below. */
    ORR_TRY(discard_body(self, soul));

    orr_construct body = 0;
    spawn_record *record = NULL;
    ORR_TRY(self->constructs->create(self->constructs, request->prefab, request->at, &body));
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    record->made = body;
    self->state->spawned++;
    place_occupy(self, request->at);
    return self->souls->claim_body(self->souls, soul, body);
}

static bool lacks_body(const orr_soul_info *info)
{
    return info->has_joined && !info->body && !info->is_dropped && !info->farewell;
}

static orr_status try_to_spawn(orr_context *orr, orr_soul soul, uint32_t team)
{
    const spawn_self *self = orr->self;
    orr_spawn_options options;
    ORR_TRY(MIXIN_OPTIONS(self->flow, &options));
    orr_spawn_request request = {
        .size = sizeof request, .soul = soul, .prefab = options.prefab ? options.prefab : "body"};
    const orr_status placed = place_choose(orr, team, &request.at);
    if (placed == ORR_NOT_FOUND)
        request.refusal = ORR_SPAWN_NO_ROOM;
    else
        ORR_TRY(placed);

    ORR_TRY(orr->fire(orr, self->spawning, &request, sizeof request));
    ORR_TRY(ORR_ASK(self->flow, options.validate, &request));

    orr_soul_info info;
    ORR_TRY(mixin_get_soul(self->souls, soul, &info));
    if (!lacks_body(&info))
        return ORR_OK; /* the override has seen to it */
    if (!request.refusal)
        return make_body(self, soul, &request);
    self->state->refused++;
    return self->souls->refuse_body(self->souls, soul, request.refusal);
}

static orr_status serve(orr_context *orr, orr_soul soul)
{
    const spawn_self *self = orr->self;
    orr_soul_info info;
    spawn_record *record = NULL;
    ORR_TRY(mixin_get_soul(self->souls, soul, &info));
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    if (!lacks_body(&info) || record->is_spawning)
        return ORR_OK;

    record->is_spawning = true;
    const orr_status status = try_to_spawn(orr, soul, info.team);
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    record->is_spawning = false;
    return status;
}

static orr_status request(const orr_spawn *spawn, orr_audience audience)
{
    orr_context *orr = spawn->slot.provider;
    const spawn_self *self = orr->self;
    orr_soul_list asking;
    ORR_TRY(mixin_may_write(self->flow));
    ORR_TRY(self->souls->list(self->souls, audience, &asking));
    for (uint32_t i = 0; i < asking.count && self->state->is_level_open; i++)
        ORR_TRY(serve(orr, asking.souls[i]));
    return ORR_OK;
}

/* It waits for the tick, by when the other mixins and the mode have had their say of the Soul. */
static orr_status make_due(orr_context *orr, orr_soul soul)
{
    const spawn_self *self = orr->self;
    orr_spawn_options options;
    spawn_record *record = NULL;
    ORR_TRY(MIXIN_OPTIONS(self->flow, &options));
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    record->is_due = options.is_automatic;
    self->state->is_any_due |= options.is_automatic;
    return ORR_OK;
}

static orr_status serve_if_due(orr_context *orr, orr_soul soul)
{
    const spawn_self *self = orr->self;
    spawn_record *record = NULL;
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    const bool is_due = record->is_due;
    record->is_due = false;
    return is_due ? serve(orr, soul) : ORR_OK;
}

static orr_status on_tick(orr_context *orr)
{
    const spawn_self *self = orr->self;
    if (!self->state->is_any_due || !self->state->is_level_open)
        return ORR_OK;
    self->state->is_any_due = false;
    return mixin_for_each(self->souls, serve_if_due);
}

static orr_status move_survivor(orr_context *orr, orr_soul soul)
{
    const spawn_self *self = orr->self;
    orr_soul_info info;
    void *position[2];
    ORR_TRY(mixin_get_soul(self->souls, soul, &info));
    if (!place_find_position(self, info.body, position))
        return ORR_OK;

    orr_point at;
    const orr_status placed = place_choose(orr, info.team, &at);
    if (placed != ORR_OK)
        return placed == ORR_NOT_FOUND ? ORR_OK : placed;
    *(orr_fixed *)position[0] = at.x;
    *(orr_fixed *)position[1] = at.y;
    place_occupy(self, at);
    self->state->moved++;
    return ORR_OK;
}

static orr_status on_level_opened(orr_context *orr)
{
    const spawn_self *self = orr->self;
    ORR_TRY(place_list_all(orr));
    ORR_TRY(mixin_for_each(self->souls, move_survivor));
    self->state->is_level_open = true;
    return mixin_for_each(self->souls, make_due);
}

/* Also as a mode begins: the last level may have closed while this plugin was absent. */
static orr_status forget_level(orr_context *orr)
{
    const spawn_self *self = orr->self;
    self->state->is_level_open = false;
    return ORR_OK;
}

static orr_status on_body_lost(orr_context *orr, orr_soul soul, orr_construct body)
{
    const spawn_self *self = orr->self;
    spawn_record *record = NULL;
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    return record->made == body ? discard_body(self, soul) : ORR_OK;
}

/* It may bring a record from another server, or have lost a Body while this plugin was absent. */
static orr_status clear_record(orr_context *orr, orr_soul soul)
{
    const spawn_self *self = orr->self;
    spawn_record *record = NULL;
    ORR_TRY(discard_body(self, soul));
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    *record = (spawn_record){0};
    return ORR_OK;
}

static orr_status on_resumed(orr_context *orr, orr_soul soul)
{
    ORR_TRY(clear_record(orr, soul));
    return make_due(orr, soul);
}

ORR_RULES(rules, .name = "spawn", .on_begin = forget_level, .on_level_opened = on_level_opened,
          .on_level_closing = forget_level, .on_tick = on_tick, .on_arriving = clear_record,
          .on_joined = make_due, .on_resumed = on_resumed, .on_body_lost = on_body_lost);

static orr_status attach(orr_context *orr)
{
    static const orr_term position[] = {ORR_TERM("position.x", ORR_WRITE, .kind = ORR_FIXED),
                                        ORR_TERM("position.y", ORR_WRITE, .kind = ORR_FIXED),
                                        {0}};
    spawn_self *self = orr->self;
    ORR_TRY(self->world->query(self->world, position, &self->positions));
    ORR_TRY(orr->hook(orr, ORR_HOOK_SPAWNING, &self->spawning));
    ORR_TRY(self->souls->declare_record(self->souls, &record_type));
    return self->flow->add_mixin(self->flow, &rules);
}

static const orr_spawn functions = {.request = request};

static const orr_block_info blocks[] = {
    ORR_STATE(spawn_self, state, &state_type),
    ORR_BLOCK(spawn_self, places, &place_type, .scope = ORR_SCOPE_LEVEL),
    {0},
};

static const orr_need needs[] = {
    ORR_NEED(spawn_self, flow, ORR_FLOW_ID),
    ORR_NEED(spawn_self, souls, ORR_SOULS_ID),
    ORR_NEED(spawn_self, constructs, ORR_CONSTRUCTS_ID),
    ORR_NEED(spawn_self, level, ORR_LEVEL_ID),
    ORR_NEED(spawn_self, world, ORR_WORLD_ID),
    {0},
};

ORR_PLUGIN(.name = "spawn", .version = "1.0",
           .help = "A mode mixin that gives Souls their Bodies, at spawn points.",
           .self_bytes = sizeof(spawn_self), .blocks = blocks,
           .provides = ORR_TABLE(orr_provide, ORR_PROVIDE(functions, ORR_SPAWN_ID)), .needs = needs,
           .attach = attach);
