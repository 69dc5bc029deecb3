/* The mixin `spectator`: who plays, who watches, and whom. */
#include "mixin.h"

#include <orrery/api/spawn.h>
#include <orrery/api/spectator.h>

/* A Soul is neither until `on_joined` has seated it, and others take it for a spectator. */
typedef struct spectator_record {
    orr_soul followed;
    bool is_player;
    bool is_spectator;
} spectator_record;

typedef struct spectator_state {
    orr_soul featured;    /* the player for those who name none */
    bool players_changed; /* since the last tick */
    uint32_t players;
    uint32_t spectators;
    uint64_t refused;
} spectator_state;

typedef struct spectator_self {
    int64_t max_players;

    const orr_flow *flow;
    const orr_souls *souls;

    spectator_state *state;
    const orr_hook *changed;
} spectator_self;

ORR_TYPE(record_type, spectator_record,
         ORR_FIELD(spectator_record, followed, ORR_HANDLE,
                   .flags = ORR_REPLICATED | ORR_OWNER_ONLY),
         ORR_FIELD(spectator_record, is_player, ORR_BOOL),
         ORR_FIELD(spectator_record, is_spectator, ORR_BOOL, .flags = ORR_REPLICATED));

ORR_TYPE(state_type, spectator_state, ORR_FIELD(spectator_state, featured, ORR_HANDLE),
         ORR_FIELD(spectator_state, players_changed, ORR_BOOL),
         ORR_FIELD(spectator_state, players, ORR_U32, .flags = ORR_REPLICATED | ORR_GAUGE,
                   .help = "Souls that play, the dropped ones too."),
         ORR_FIELD(spectator_state, spectators, ORR_U32, .flags = ORR_REPLICATED | ORR_GAUGE,
                   .help = "Souls that watch."),
         ORR_FIELD(spectator_state, refused, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Requests to play or to watch that were not allowed."));

ORR_TYPE(spectating_type, orr_spectating, ORR_FIELD(orr_spectating, followed, ORR_HANDLE),
         ORR_FIELD(orr_spectating, is_spectator, ORR_BOOL));

static orr_status look_up(const spectator_self *self, orr_soul soul, orr_spectating *spectating)
{
    spectator_record *record = NULL;
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    *spectating = (orr_spectating){record->followed, !record->is_player};
    return ORR_OK;
}

static bool is_player(const spectator_self *self, orr_soul soul)
{
    orr_spectating spectating;
    return soul && look_up(self, soul, &spectating) == ORR_OK && !spectating.is_spectator;
}

static orr_status tell_seat(orr_context *orr, orr_soul soul)
{
    const spectator_self *self = orr->self;
    orr_spectating spectating;
    ORR_TRY(look_up(self, soul, &spectating));
    return self->souls->send(self->souls, soul, "spectating", &spectating, sizeof spectating);
}

/* Replaces a Soul's record, and keeps the totals true. */
static orr_status store(const spectator_self *self, orr_soul soul, spectator_record next)
{
    spectator_state *state = self->state;
    spectator_record *record = NULL;
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    state->players = state->players - record->is_player + next.is_player;
    state->spectators = state->spectators - record->is_spectator + next.is_spectator;
    state->players_changed |= record->is_player != next.is_player;
    *record = next;

    if (!is_player(self, state->featured))
        state->featured = next.is_player ? soul : 0;
    if (next.is_spectator && !is_player(self, next.followed))
        record->followed = state->featured;
    return ORR_OK;
}

static orr_status seat(orr_context *orr, orr_soul soul, orr_spectating next)
{
    const spectator_self *self = orr->self;
    spectator_record *record = NULL;
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    const bool is_joining = !record->is_player && !record->is_spectator;
    const bool changes = is_joining || record->is_spectator != next.is_spectator;
    ORR_TRY(store(self, soul,
                  next.is_spectator
                      ? (spectator_record){.followed = next.followed, .is_spectator = true}
                      : (spectator_record){.is_player = true}));
    ORR_TRY(tell_seat(orr, soul));
    if (!changes)
        return ORR_OK;

    orr_spectator_options options;
    orr_spectator_change change = {sizeof change, soul, next.is_spectator, true};
    ORR_TRY(MIXIN_OPTIONS(self->flow, &options));
    if (next.is_spectator)
        ORR_TRY(self->souls->release_body(self->souls, soul));

    /* Whoever hears of it may seat the Soul again, and the rest have then heard newer news. */
    if (is_player(self, soul) != next.is_spectator)
        ORR_TRY(orr->fire(orr, self->changed, &change, sizeof change));
    if (is_player(self, soul) != next.is_spectator && !is_joining)
        ORR_TRY(ORR_ASK(self->flow, options.on_changed, &change));
    return ORR_OK;
}

static orr_status decide(const spectator_self *self, orr_soul soul, bool is_spectator,
                         orr_spectator_change *change)
{
    const bool has_room = !self->max_players || self->state->players < self->max_players;
    *change = (orr_spectator_change){sizeof *change, soul, is_spectator, is_spectator || has_room};
    orr_spectator_options options;
    ORR_TRY(MIXIN_OPTIONS(self->flow, &options));
    return ORR_ASK(self->flow, options.decide, change);
}

static orr_status on_joined(orr_context *orr, orr_soul soul)
{
    const spectator_self *self = orr->self;
    orr_spectator_change change;
    ORR_TRY(decide(self, soul, false, &change));
    return seat(orr, soul,
                (orr_spectating){.is_spectator = change.is_spectator || !change.is_allowed});
}

/* It may bring a record from another server, which has not been counted here. */
static orr_status on_arriving(orr_context *orr, orr_soul soul)
{
    const spectator_self *self = orr->self;
    spectator_record *record = NULL;
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    *record = (spectator_record){0};
    return ORR_OK;
}

static orr_status count_seat(orr_context *orr, orr_soul soul)
{
    const spectator_self *self = orr->self;
    spectator_record *record = NULL;
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    self->state->players += record->is_player;
    self->state->spectators += record->is_spectator;
    return ORR_OK;
}

/* Such a record may have taken the place of one that had. It has no seat, so it is given one. */
static orr_status on_resumed(orr_context *orr, orr_soul soul)
{
    const spectator_self *self = orr->self;
    spectator_record *record = NULL;
    self->state->players = self->state->spectators = 0;
    ORR_TRY(mixin_for_each(self->souls, count_seat));
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    if (record->is_player || record->is_spectator)
        return tell_seat(orr, soul);
    self->state->players_changed = true;
    return on_joined(orr, soul);
}

static orr_status hear_spectate(orr_context *orr, orr_soul soul, const void *payload)
{
    const spectator_self *self = orr->self;
    const orr_spectating *wish = payload;
    if (wish->is_spectator != is_player(self, soul))
        return seat(orr, soul, *wish); /* only whom it follows can change */

    orr_spectator_change change;
    ORR_TRY(decide(self, soul, wish->is_spectator, &change));
    if (change.is_allowed)
        return seat(orr, soul, *wish);
    self->state->refused++;
    return tell_seat(orr, soul);
}

static orr_status on_left(orr_context *orr, orr_soul soul)
{
    return store(orr->self, soul, (spectator_record){0});
}

static orr_status offer_as_featured(orr_context *orr, orr_soul soul)
{
    const spectator_self *self = orr->self;
    if (!self->state->featured && is_player(self, soul))
        self->state->featured = soul;
    return ORR_OK;
}

static orr_status follow_a_player(orr_context *orr, orr_soul soul)
{
    const spectator_self *self = orr->self;
    spectator_record *record = NULL;
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    if (!record->is_spectator || record->followed == self->state->featured ||
        is_player(self, record->followed))
        return ORR_OK;
    record->followed = self->state->featured;
    return tell_seat(orr, soul);
}

/* Followers move on here, all in one pass, however many players have gone in this frame. */
static orr_status on_tick(orr_context *orr)
{
    const spectator_self *self = orr->self;
    if (!self->state->players_changed)
        return ORR_OK;
    self->state->players_changed = false;
    ORR_TRY(mixin_for_each(self->souls, offer_as_featured));
    return mixin_for_each(self->souls, follow_a_player);
}

/* This reason beats the others, which would have the Soul wait for a Body that will not come. */
static orr_status refuse_spectator(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)bytes;
    orr_spawn_request *request = payload;
    if (!is_player(orr->self, request->soul))
        request->refusal = ORR_SPAWN_SPECTATING;
    return ORR_OK;
}

/* Souls may have left while this plugin was absent. */
static orr_status on_begin(orr_context *orr)
{
    spectator_state *state = ((const spectator_self *)orr->self)->state;
    state->players = state->spectators = 0;
    state->featured = 0;
    return mixin_listen(orr, ORR_HOOK_SPAWNING, "refuse_spectator");
}

static orr_status on_end(orr_context *orr)
{
    return mixin_unlisten(orr, ORR_HOOK_SPAWNING, "refuse_spectator");
}

static orr_status get(const orr_spectator *spectator, orr_soul soul, orr_spectating *spectating)
{
    const spectator_self *self = spectator->slot.provider->self;
    ORR_TRY(mixin_may_read(self->flow));
    return look_up(self, soul, spectating);
}

static orr_status set(const orr_spectator *spectator, orr_soul soul, orr_spectating spectating)
{
    orr_context *orr = spectator->slot.provider;
    const spectator_self *self = orr->self;
    ORR_TRY(mixin_may_write(self->flow));
    ORR_TRY(mixin_check_joined(self->souls, soul));
    return seat(orr, soul, spectating);
}

static const orr_message_info messages[] = {
    ORR_MESSAGE("spectate", 48, &spectating_type, .receive = hear_spectate),
    ORR_MESSAGE("spectating", 49, &spectating_type),
    {0},
};

ORR_RULES(rules, .name = "spectator", .messages = messages, .on_begin = on_begin, .on_end = on_end,
          .on_tick = on_tick, .on_arriving = on_arriving, .on_joined = on_joined,
          .on_resumed = on_resumed, .on_left = on_left);

static orr_status attach(orr_context *orr)
{
    spectator_self *self = orr->self;
    ORR_TRY(orr->hook(orr, ORR_HOOK_SPECTATOR_CHANGED, &self->changed));
    ORR_TRY(self->souls->declare_record(self->souls, &record_type));
    return self->flow->add_mixin(self->flow, &rules);
}

static const orr_spectator functions = {.get = get, .set = set};

static const orr_setting settings[] = {
    ORR_SETTING(spectator_self, max_players, ORR_SETTING_INT, "0",
                "How many Souls may play; any more watch. 0 is no limit.", .min = "0",
                .max = "65535"),
    {0},
};

static const orr_need needs[] = {
    ORR_NEED(spectator_self, flow, ORR_FLOW_ID),
    ORR_NEED(spectator_self, souls, ORR_SOULS_ID),
    {0},
};

ORR_PLUGIN(.name = "spectator", .version = "1.0",
           .help = "A mode mixin that lets Souls watch, and follow a player.",
           .self_bytes = sizeof(spectator_self), .settings = settings,
           .blocks = ORR_TABLE(orr_block_info, ORR_STATE(spectator_self, state, &state_type)),
           .provides = ORR_TABLE(orr_provide, ORR_PROVIDE(functions, ORR_SPECTATOR_ID)),
           .needs = needs,
           .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(refuse_spectator, NULL)),
           .attach = attach);
