/* The mixin `lobby`: ready-up, and a countdown. */
#include "mixin.h"

#include <orrery/api/lobby.h>
#include <orrery/api/spawn.h>
#include <orrery/api/spectator.h>

typedef struct lobby_record {
    bool is_ready;
    bool is_spectator;
} lobby_record;

typedef struct lobby_state {
    orr_lobby_phase phase;
    uint32_t players;
    uint32_t ready;
    int64_t left_ns;
    int64_t waited_ns; /* for the idle, since enough players have been ready */
    uint64_t starts;
    uint64_t cancelled;
} lobby_state;

typedef struct lobby_self {
    int64_t min_players;
    int64_t countdown;
    int64_t patience;

    const orr_flow *flow;
    const orr_souls *souls;

    lobby_state *state;
} lobby_self;

ORR_TYPE(record_type, lobby_record,
         ORR_FIELD(lobby_record, is_ready, ORR_BOOL, .flags = ORR_REPLICATED),
         ORR_FIELD(lobby_record, is_spectator, ORR_BOOL));

ORR_TYPE(state_type, lobby_state, ORR_FIELD(lobby_state, phase, ORR_U32, .flags = ORR_REPLICATED),
         ORR_FIELD(lobby_state, players, ORR_U32, .flags = ORR_REPLICATED | ORR_GAUGE,
                   .help = "Players in the lobby; after the start, those that were."),
         ORR_FIELD(lobby_state, ready, ORR_U32, .flags = ORR_REPLICATED | ORR_GAUGE,
                   .help = "Those of them that are ready."),
         ORR_FIELD(lobby_state, left_ns, ORR_I64, .flags = ORR_REPLICATED),
         ORR_FIELD(lobby_state, waited_ns, ORR_I64),
         ORR_FIELD(lobby_state, starts, ORR_U64, .flags = ORR_COUNTER, .help = "Matches started."),
         ORR_FIELD(lobby_state, cancelled, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Countdowns that were broken off."));

ORR_TYPE(readiness_type, orr_readiness, ORR_FIELD(orr_readiness, is_ready, ORR_BOOL));

ORR_TYPE(status_type, orr_lobby_status, ORR_FIELD(orr_lobby_status, phase, ORR_U32),
         ORR_FIELD(orr_lobby_status, players, ORR_U32), ORR_FIELD(orr_lobby_status, ready, ORR_U32),
         ORR_FIELD(orr_lobby_status, left_ns, ORR_I64));

static orr_lobby_status status_of(const lobby_state *state)
{
    return (orr_lobby_status){state->phase, state->players, state->ready, state->left_ns};
}

static orr_status tell_status(orr_context *orr, orr_audience audience)
{
    const lobby_self *self = orr->self;
    const orr_lobby_status status = status_of(self->state);
    return self->souls->send(self->souls, audience, "lobby", &status, sizeof status);
}

static orr_status set_ready(const lobby_self *self, orr_soul soul, bool is_ready)
{
    lobby_record *record = NULL;
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    record->is_ready = is_ready && !record->is_spectator;
    return ORR_OK;
}

static orr_status make_unready(orr_context *orr, orr_soul soul)
{
    return set_ready(orr->self, soul, false);
}

/* Others hear of it in the next tick, so no player can have the lobby send more than once a frame.
 */
static orr_status hear_ready(orr_context *orr, orr_soul soul, const void *payload)
{
    const lobby_self *self = orr->self;
    const orr_readiness *readiness = payload;
    if (self->state->phase == ORR_LOBBY_STARTED)
        return orr->fail(orr, ORR_REFUSED, "the match has started");
    return set_ready(self, soul, readiness->is_ready);
}

static orr_status count_soul(orr_context *orr, orr_soul soul)
{
    const lobby_self *self = orr->self;
    orr_soul_info info;
    lobby_record *record = NULL;
    ORR_TRY(mixin_get_soul(self->souls, soul, &info));
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    if (!info.is_dropped && !record->is_spectator) {
        self->state->players++;
        self->state->ready += record->is_ready;
    }
    return ORR_OK;
}

static orr_status count_souls(const lobby_self *self)
{
    self->state->players = self->state->ready = 0;
    return mixin_for_each(self->souls, count_soul);
}

static orr_lobby_verdict judge(const lobby_self *self, int64_t delta_ns)
{
    lobby_state *state = self->state;
    const bool has_enough = state->ready >= self->min_players;
    state->waited_ns = has_enough ? state->waited_ns + delta_ns : 0;
    const bool is_tired = self->patience > 0 && state->waited_ns >= self->patience;
    return (orr_lobby_verdict){.size = sizeof(orr_lobby_verdict),
                               .players = state->players,
                               .ready = state->ready,
                               .may_start =
                                   has_enough && (state->ready == state->players || is_tired)};
}

static void count_down(const lobby_self *self, bool may_start, int64_t delta_ns)
{
    lobby_state *state = self->state;
    if (!may_start) {
        state->cancelled += state->phase == ORR_LOBBY_COUNTING;
        state->phase = ORR_LOBBY_WAITING;
        state->left_ns = 0;
        return;
    }
    state->left_ns =
        state->phase == ORR_LOBBY_WAITING ? self->countdown : state->left_ns - delta_ns;
    state->phase = ORR_LOBBY_COUNTING;
    if (state->left_ns <= 0) {
        state->phase = ORR_LOBBY_STARTED;
        state->left_ns = 0;
        state->starts++;
    }
}

static orr_status on_tick(orr_context *orr)
{
    const lobby_self *self = orr->self;
    const orr_lobby_status before = status_of(self->state);
    if (before.phase == ORR_LOBBY_STARTED)
        return ORR_OK;

    orr_lobby_options options;
    ORR_TRY(MIXIN_OPTIONS(self->flow, &options));
    ORR_TRY(count_souls(self));
    orr_lobby_verdict verdict = judge(self, orr->frame->delta_ns);
    ORR_TRY(ORR_ASK(self->flow, options.decide, &verdict));
    count_down(self, verdict.may_start, orr->frame->delta_ns);

    const orr_lobby_status now = status_of(self->state);
    if (now.phase != before.phase || now.players != before.players || now.ready != before.ready)
        ORR_TRY(tell_status(orr, ORR_EVERYONE));
    return now.phase == ORR_LOBBY_STARTED ? ORR_ASK(self->flow, options.on_start, &now) : ORR_OK;
}

static orr_status reset(orr_context *orr)
{
    const lobby_self *self = orr->self;
    self->state->phase = ORR_LOBBY_WAITING;
    self->state->left_ns = self->state->waited_ns = 0;
    ORR_TRY(mixin_for_each(self->souls, make_unready));
    ORR_TRY(count_souls(self));
    return tell_status(orr, ORR_EVERYONE);
}

static orr_status clear_record(orr_context *orr, orr_soul soul)
{
    const lobby_self *self = orr->self;
    lobby_record *record = NULL;
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    *record = (lobby_record){0};
    return ORR_OK;
}

/* It may bring a record from another server. */
static orr_status on_resumed(orr_context *orr, orr_soul soul)
{
    ORR_TRY(make_unready(orr, soul));
    return tell_status(orr, soul);
}

static orr_status note_spectator(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)bytes;
    const lobby_self *self = orr->self;
    const orr_spectator_change *change = payload;
    lobby_record *record = NULL;
    ORR_TRY(self->souls->record(self->souls, change->soul, &record));
    *record = (lobby_record){.is_spectator = change->is_spectator};
    return ORR_OK;
}

static orr_status refuse_early(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)bytes;
    const lobby_self *self = orr->self;
    orr_spawn_request *request = payload;
    if (!request->refusal && self->state->phase != ORR_LOBBY_STARTED)
        request->refusal = ORR_SPAWN_NOT_STARTED;
    return ORR_OK;
}

static orr_status on_begin(orr_context *orr)
{
    ORR_TRY(reset(orr)); /* the last mode may have ended while this plugin was absent */
    ORR_TRY(mixin_listen(orr, ORR_HOOK_SPAWNING, "refuse_early"));
    return mixin_listen(orr, ORR_HOOK_SPECTATOR_CHANGED, "note_spectator");
}

static orr_status on_end(orr_context *orr)
{
    ORR_TRY(mixin_unlisten(orr, ORR_HOOK_SPAWNING, "refuse_early"));
    ORR_TRY(mixin_unlisten(orr, ORR_HOOK_SPECTATOR_CHANGED, "note_spectator"));
    return reset(orr);
}

static orr_status get_status(const orr_lobby *lobby, orr_lobby_status *status)
{
    const lobby_self *self = lobby->slot.provider->self;
    ORR_TRY(mixin_may_read(self->flow));
    *status = status_of(self->state);
    return ORR_OK;
}

static orr_status reopen(const orr_lobby *lobby)
{
    orr_context *orr = lobby->slot.provider;
    const lobby_self *self = orr->self;
    ORR_TRY(mixin_may_write(self->flow));
    return reset(orr);
}

static const orr_message_info messages[] = {
    ORR_MESSAGE("ready", 32, &readiness_type, .receive = hear_ready),
    ORR_MESSAGE("lobby", 33, &status_type),
    {0},
};

ORR_RULES(rules, .name = "lobby", .messages = messages, .on_begin = on_begin,
          .on_level_opened = reset, .on_end = on_end, .on_tick = on_tick,
          .on_arriving = clear_record, .on_joined = tell_status, .on_dropped = make_unready,
          .on_resumed = on_resumed, .on_left = clear_record);

static orr_status attach(orr_context *orr)
{
    const lobby_self *self = orr->self;
    ORR_TRY(self->souls->declare_record(self->souls, &record_type));
    return self->flow->add_mixin(self->flow, &rules);
}

static const orr_lobby functions = {.status = get_status, .reopen = reopen};

static const orr_setting settings[] = {
    ORR_SETTING(lobby_self, min_players, ORR_SETTING_INT, "2",
                "How many players must be ready for a match to start.", .min = "1", .max = "65535"),
    ORR_SETTING(lobby_self, countdown, ORR_SETTING_DURATION, "3s",
                "The time from when a match may start until it does.", .max = "1h"),
    ORR_SETTING(lobby_self, patience, ORR_SETTING_DURATION, "30s",
                "How long enough ready players wait for the idle ones; 0s is for ever.",
                .max = "1h"),
    {0},
};

static const orr_need needs[] = {
    ORR_NEED(lobby_self, flow, ORR_FLOW_ID),
    ORR_NEED(lobby_self, souls, ORR_SOULS_ID),
    {0},
};

ORR_PLUGIN(.name = "lobby", .version = "1.0",
           .help = "A mode mixin that starts a match once its players are ready.",
           .self_bytes = sizeof(lobby_self), .settings = settings,
           .blocks = ORR_TABLE(orr_block_info, ORR_STATE(lobby_self, state, &state_type)),
           .provides = ORR_TABLE(orr_provide, ORR_PROVIDE(functions, ORR_LOBBY_ID)), .needs = needs,
           .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(refuse_early, NULL),
                                  ORR_CALLBACK(note_spectator, NULL)),
           .attach = attach);
