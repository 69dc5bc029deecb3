/* The mixin `respawn`: a wait after each death, and then a request to `spawn`. */
#include "mixin.h"

#include <orrery/api/respawn.h>
#include <orrery/api/spectator.h>

#define NEVER INT64_MAX

typedef struct respawn_record {
    bool is_waiting;
    int64_t due_ns; /* on the World's time */
} respawn_record;

typedef struct respawn_state {
    uint32_t waiting;
    uint64_t deaths;
} respawn_state;

typedef struct respawn_self {
    int64_t delay;

    const orr_flow *flow;
    const orr_souls *souls;
    const orr_spawn *spawn;
    const orr_spectator *spectator;

    respawn_state *state;
} respawn_self;

ORR_TYPE(record_type, respawn_record,
         ORR_FIELD(respawn_record, is_waiting, ORR_BOOL, .flags = ORR_REPLICATED),
         ORR_FIELD(respawn_record, due_ns, ORR_I64));

ORR_TYPE(state_type, respawn_state,
         ORR_FIELD(respawn_state, waiting, ORR_U32, .flags = ORR_GAUGE,
                   .help = "Souls that wait for a new Body."),
         ORR_FIELD(respawn_state, deaths, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Bodies lost in play."));

ORR_TYPE(wait_type, orr_respawn_wait, ORR_FIELD(orr_respawn_wait, soul, ORR_HANDLE),
         ORR_FIELD(orr_respawn_wait, delay_ns, ORR_I64));

static int64_t now_ns(orr_context *orr)
{
    return orr->scope_time_ns(orr, ORR_SCOPE_WORLD);
}

static int64_t time_left_ns(orr_context *orr, const respawn_record *record)
{
    if (!record->is_waiting || record->due_ns <= now_ns(orr))
        return 0;
    return record->due_ns == NEVER ? -1 : record->due_ns - now_ns(orr);
}

static orr_status set_wait(const respawn_self *self, orr_soul soul, respawn_record wait)
{
    respawn_record *record = NULL;
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    self->state->waiting = self->state->waiting - record->is_waiting + wait.is_waiting;
    *record = wait;
    return ORR_OK;
}

static orr_status end_wait(orr_context *orr, orr_soul soul)
{
    return set_wait(orr->self, soul, (respawn_record){0});
}

static orr_status tell_wait(orr_context *orr, orr_soul soul)
{
    const respawn_self *self = orr->self;
    respawn_record *record = NULL;
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    if (!record->is_waiting)
        return ORR_OK;
    const orr_respawn_wait wait = {soul, time_left_ns(orr, record)};
    return self->souls->send(self->souls, soul, "respawning", &wait, sizeof wait);
}

/* It may bring a record from another server, which has not been counted here. */
static orr_status on_arriving(orr_context *orr, orr_soul soul)
{
    const respawn_self *self = orr->self;
    respawn_record *record = NULL;
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    *record = (respawn_record){0};
    return ORR_OK;
}

static orr_status count_wait(orr_context *orr, orr_soul soul)
{
    const respawn_self *self = orr->self;
    respawn_record *record = NULL;
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    self->state->waiting += record->is_waiting;
    return ORR_OK;
}

/* Such a record may have taken the place of one that had. */
static orr_status on_resumed(orr_context *orr, orr_soul soul)
{
    const respawn_self *self = orr->self;
    self->state->waiting = 0;
    ORR_TRY(mixin_for_each(self->souls, count_wait));
    return tell_wait(orr, soul);
}

/* A Soul also loses its Body as it travels, drops, leaves or begins to spectate. */
static bool has_died(const respawn_self *self, orr_soul soul)
{
    orr_soul_info info;
    return mixin_get_soul(self->souls, soul, &info) == ORR_OK && !info.body && !info.is_dropped &&
           !info.farewell && !mixin_is_spectator(self->spectator, soul);
}

static orr_status on_body_lost(orr_context *orr, orr_soul soul, orr_construct body)
{
    (void)body;
    const respawn_self *self = orr->self;
    orr_flow_status flow = {.size = sizeof flow};
    ORR_TRY(self->flow->status(self->flow, &flow));
    if (!flow.is_in_play || !has_died(self, soul))
        return ORR_OK;
    self->state->deaths++;

    orr_respawn_options options;
    orr_respawn_wait wait = {soul, self->delay};
    ORR_TRY(MIXIN_OPTIONS(self->flow, &options));
    ORR_TRY(ORR_ASK(self->flow, options.choose_delay, &wait));

    orr_soul_info info;
    ORR_TRY(mixin_get_soul(self->souls, soul, &info));
    if (info.body)
        return ORR_OK; /* the override has given it another */
    const bool is_endless = wait.delay_ns < 0 || wait.delay_ns > NEVER - now_ns(orr);
    const int64_t due_ns = is_endless ? NEVER : now_ns(orr) + wait.delay_ns;
    ORR_TRY(set_wait(self, soul, (respawn_record){.is_waiting = true, .due_ns = due_ns}));
    return tell_wait(orr, soul);
}

static orr_status on_body_confirmed(orr_context *orr, orr_soul soul, orr_construct body)
{
    /* A mixin before this one may have destroyed it already, and so begun the next wait. */
    const respawn_self *self = orr->self;
    orr_soul_info info;
    ORR_TRY(mixin_get_soul(self->souls, soul, &info));
    return info.body == body ? end_wait(orr, soul) : ORR_OK;
}

/* The wait of a Soul that is dropped stays due until it resumes. */
static orr_status respawn_if_due(orr_context *orr, orr_soul soul)
{
    const respawn_self *self = orr->self;
    respawn_record *record = NULL;
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    if (!record->is_waiting || time_left_ns(orr, record) != 0)
        return ORR_OK;

    orr_soul_info info;
    ORR_TRY(mixin_get_soul(self->souls, soul, &info));
    if (info.is_dropped)
        return ORR_OK;
    ORR_TRY(end_wait(orr, soul));
    return mixin_is_spectator(self->spectator, soul) ? ORR_OK
                                                     : self->spawn->request(self->spawn, soul);
}

static orr_status on_tick(orr_context *orr)
{
    const respawn_self *self = orr->self;
    return self->state->waiting ? mixin_for_each(self->souls, respawn_if_due) : ORR_OK;
}

static orr_status on_level_closing(orr_context *orr)
{
    const respawn_self *self = orr->self;
    return mixin_for_each(self->souls, end_wait);
}

static orr_status refuse_too_soon(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)bytes;
    const respawn_self *self = orr->self;
    orr_spawn_request *request = payload;
    respawn_record *record = NULL;
    ORR_TRY(self->souls->record(self->souls, request->soul, &record));
    if (!request->refusal && time_left_ns(orr, record) != 0)
        request->refusal = ORR_SPAWN_TOO_SOON;
    return ORR_OK;
}

static orr_status on_begin(orr_context *orr)
{
    const respawn_self *self = orr->self;
    orr_spawn_options options;
    if (self->flow->options(self->flow, "spawn", &options, sizeof options) != ORR_OK)
        return orr->fail(orr, ORR_INVALID, "a mode with ORR_WITH_RESPAWN needs ORR_WITH_SPAWN too");
    self->state->waiting = 0; /* the last mode may have ended while this plugin was absent */
    return mixin_listen(orr, ORR_HOOK_SPAWNING, "refuse_too_soon");
}

static orr_status on_end(orr_context *orr)
{
    return mixin_unlisten(orr, ORR_HOOK_SPAWNING, "refuse_too_soon");
}

static orr_status left(const orr_respawn *respawn, orr_soul soul, int64_t *left_ns)
{
    orr_context *orr = respawn->slot.provider;
    const respawn_self *self = orr->self;
    respawn_record *record = NULL;
    ORR_TRY(mixin_may_read(self->flow));
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    *left_ns = time_left_ns(orr, record);
    return ORR_OK;
}

ORR_RULES(rules, .name = "respawn",
          .messages = ORR_TABLE(orr_message_info, ORR_MESSAGE("respawning", 40, &wait_type)),
          .on_begin = on_begin, .on_level_closing = on_level_closing, .on_end = on_end,
          .on_tick = on_tick, .on_arriving = on_arriving, .on_resumed = on_resumed,
          .on_left = end_wait, .on_body_confirmed = on_body_confirmed,
          .on_body_lost = on_body_lost);

static orr_status attach(orr_context *orr)
{
    const respawn_self *self = orr->self;
    ORR_TRY(self->souls->declare_record(self->souls, &record_type));
    return self->flow->add_mixin(self->flow, &rules);
}

static const orr_respawn functions = {.time_left = left};

static const orr_setting settings[] = {
    ORR_SETTING(respawn_self, delay, ORR_SETTING_DURATION, "2s",
                "The time from a death to the next Body.", .max = "1h"),
    {0},
};

static const orr_need needs[] = {
    ORR_NEED(respawn_self, flow, ORR_FLOW_ID),
    ORR_NEED(respawn_self, souls, ORR_SOULS_ID),
    ORR_NEED(respawn_self, spawn, ORR_SPAWN_ID),
    ORR_NEED(respawn_self, spectator, ORR_SPECTATOR_ID, .flags = ORR_OPTIONAL),
    {0},
};

ORR_PLUGIN(.name = "respawn", .version = "1.0",
           .help = "A mode mixin that asks for a new Body some time after a death.",
           .self_bytes = sizeof(respawn_self), .settings = settings,
           .blocks = ORR_TABLE(orr_block_info, ORR_STATE(respawn_self, state, &state_type)),
           .provides = ORR_TABLE(orr_provide, ORR_PROVIDE(functions, ORR_RESPAWN_ID)),
           .needs = needs,
           .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(refuse_too_soon, NULL)),
           .attach = attach);
