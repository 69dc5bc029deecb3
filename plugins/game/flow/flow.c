/* The plugin's description, and its turn. */
#include "census.h"
#include "construct.h"
#include "directory.h"
#include "entity_rows.h"
#include "message.h"
#include "parcel.h"
#include "passage.h"
#include "presence.h"
#include "request.h"

static orr_status advance(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    const flow_self *self = orr->self;
    if (!rules_are_paused(self)) {
        ORR_TRY(passage_mend(self));
        ORR_TRY(presence_settle(self));
    }
    return request_advance(self);
}

static orr_status take_turn(orr_context *orr)
{
    const flow_self *self = orr->self;
    ORR_TRY(soul_reset_records(self));
    ORR_TRY(stack_tick(self));
    ORR_TRY(census_tick(self));
    ORR_TRY(self->now->is_paused ? ORR_OK : rules_tell(self, ON_TICK, (errand){0}));
    if (self->requests->count || presence_is_unsettled(self) || passage_needs_mending(self))
        return orr->defer(orr, orr->callback(orr, "advance"), NULL, 0);
    return ORR_OK;
}

/* The listener to ORR_HOOK_PLUGIN_STOPPED. */
static orr_status forget_plugin(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)bytes;
    orr_context *stopped = *(orr_context **)payload;
    rules_forget_plugin(orr->self, stopped);
    return census_forget_plugin(orr->self, stopped);
}

static orr_status attach(orr_context *orr)
{
    flow_self *self = orr->self;
    self->orr = orr;
    self->state = registry_fold_name(self->folded[0], self->state, strlen(self->state));
    self->mode = registry_fold_name(self->folded[1], self->mode, strlen(self->mode));
    self->level = registry_fold_name(self->folded[2], self->level, strlen(self->level));
    self->admit_parcel = orr->callback(orr, "admit_parcel");
    self->take_parcel = orr->callback(orr, "take_parcel");
    ORR_TRY(orr->hook(orr, ORR_HOOK_NET_OPENING, &self->net_opening));
    ORR_TRY(orr->hook(orr, ORR_HOOK_NET_CLOSING, &self->net_closing));
    ORR_TRY(orr->hook(orr, ORR_HOOK_MESSAGE, &self->message));
    ORR_TRY(orr->hook(orr, ORR_HOOK_HANDING_OVER, &self->handing_over));
    ORR_TRY(orr->hook(orr, ORR_HOOK_HANDED_OVER, &self->handed_over));
    ORR_TRY(orr->listen(orr, ORR_HOOK_SCOPE_CLOSING, orr->callback(orr, "give_up_scope"), INT32_MIN,
                        0));
    ORR_TRY(orr->listen(orr, ORR_HOOK_SCOPE_OPENED, orr->callback(orr, "check_first_level"),
                        INT32_MAX, 0));
    ORR_TRY(orr->listen(orr, ORR_HOOK_PLUGIN_STOPPED, orr->callback(orr, "forget_plugin"), 0, 0));
    return entity_rows_listen(orr, "forget_views");
}

static orr_status start(orr_context *orr)
{
    return request_first_state(orr->self);
}

static const orr_flow flow_interface = {
    .add_state = stack_add_state,
    .add_mode = rules_add_mode,
    .add_mixin = rules_add_mixin,
    .transition = request_transition,
    .push = request_push,
    .pop = request_pop,
    .travel = request_travel,
    .status = stack_status,
    .options = rules_options,
    .ask = rules_ask,
    .protocol = message_protocol,
};

ORR_TYPE(now_type, flow_now,
         ORR_FIELD(flow_now, souls, ORR_U64, .flags = ORR_GAUGE, .help = "Souls, joined or not."),
         ORR_FIELD(flow_now, constructs, ORR_U64, .flags = ORR_GAUGE,
                   .help = "Constructs of every lifetime."),
         ORR_FIELD(flow_now, transitions, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Transitions, pushes and pops."),
         ORR_FIELD(flow_now, travels, ORR_U64, .flags = ORR_COUNTER, .help = "Travels."),
         ORR_FIELD(flow_now, refused, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Requests that were refused when their turn came."),
         ORR_FIELD(flow_now, bad_messages, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Messages, inputs and loadouts from players that were dropped."),
         ORR_FIELD(flow_now, stage, ORR_U64, .initial = 1), ORR_FIELD(flow_now, level, ORR_CHAR),
         ORR_FIELD(flow_now, mode, ORR_CHAR), ORR_FIELD(flow_now, mixins, ORR_HANDLE),
         ORR_FIELD(flow_now, mode_has_stopped, ORR_BOOL),
         ORR_FIELD(flow_now, mode_has_level, ORR_BOOL), ORR_FIELD(flow_now, has_net, ORR_BOOL),
         ORR_FIELD(flow_now, is_paused, ORR_BOOL), ORR_FIELD(flow_now, is_loading, ORR_BOOL),
         ORR_FIELD(flow_now, loaded_frame, ORR_U64), ORR_FIELD(flow_now, is_passing, ORR_BOOL),
         ORR_FIELD(flow_now, doomed, ORR_U32), ORR_FIELD(flow_now, serial, ORR_U64),
         ORR_FIELD(flow_now, newest_soul, ORR_HANDLE), ORR_FIELD(flow_now, free_slot, ORR_U32));

ORR_TYPE(layer_type, layer, ORR_FIELD(layer, state, ORR_CHAR), ORR_FIELD(layer, level, ORR_CHAR),
         ORR_FIELD(layer, mode, ORR_CHAR), ORR_FIELD(layer, needs, ORR_U32));

ORR_TYPE(request_type, request, ORR_FIELD(request, verb, ORR_U32),
         ORR_FIELD(request, state, ORR_CHAR), ORR_FIELD(request, level, ORR_CHAR),
         ORR_FIELD(request, mode, ORR_CHAR), ORR_FIELD(request, server, ORR_CHAR),
         ORR_FIELD(request, kind, ORR_U32), ORR_FIELD(request, survivors, ORR_U32),
         ORR_FIELD(request, turn, ORR_U64), ORR_FIELD(request, yields, ORR_BOOL),
         ORR_FIELD(request, has_level, ORR_BOOL), ORR_FIELD(request, has_mode, ORR_BOOL),
         ORR_FIELD(request, ends_session, ORR_BOOL), ORR_FIELD(request, swaps_net, ORR_BOOL),
         ORR_FIELD(request, is_from_outside, ORR_BOOL));

ORR_TYPE(soul_type, soul, ORR_FIELD(soul, handle, ORR_HANDLE, .flags = ORR_REPLICATED),
         ORR_FIELD(soul, account, ORR_U64),
         ORR_FIELD(soul, name, ORR_CHAR, .flags = ORR_REPLICATED),
         ORR_FIELD(soul, body, ORR_HANDLE, .flags = ORR_REPLICATED),
         ORR_FIELD(soul, leaves_at_ns, ORR_I64), ORR_FIELD(soul, ready_stage, ORR_U64),
         ORR_FIELD(soul, entered_stage, ORR_U64), ORR_FIELD(soul, lag_frames, ORR_U32),
         ORR_FIELD(soul, team, ORR_U32, .flags = ORR_REPLICATED), ORR_FIELD(soul, holds, ORR_U32),
         ORR_FIELD(soul, farewell, ORR_U32), ORR_FIELD(soul, is_local, ORR_BOOL),
         ORR_FIELD(soul, loads_levels, ORR_BOOL), ORR_FIELD(soul, is_waiting, ORR_BOOL),
         ORR_FIELD(soul, is_dropped, ORR_BOOL, .flags = ORR_REPLICATED),
         ORR_FIELD(soul, has_arrived, ORR_BOOL), ORR_FIELD(soul, has_joined, ORR_BOOL));

ORR_TYPE(visit_type, visit, ORR_FIELD(visit, soul, ORR_HANDLE), ORR_FIELD(visit, account, ORR_U64),
         ORR_FIELD(visit, stage, ORR_U64), ORR_FIELD(visit, name, ORR_CHAR),
         ORR_FIELD(visit, farewell, ORR_U32), ORR_FIELD(visit, is_entering, ORR_BOOL),
         ORR_FIELD(visit, is_local, ORR_BOOL), ORR_FIELD(visit, loads_levels, ORR_BOOL),
         ORR_FIELD(visit, is_from_outside, ORR_BOOL));

ORR_TYPE(soul_event_type, orr_soul_event, ORR_FIELD(orr_soul_event, soul, ORR_HANDLE),
         ORR_FIELD(orr_soul_event, account, ORR_U64), ORR_FIELD(orr_soul_event, change, ORR_U32),
         ORR_FIELD(orr_soul_event, reason, ORR_U32));

ORR_TYPE(slot_type, slot, ORR_FIELD(slot, handle, ORR_HANDLE), ORR_FIELD(slot, type, ORR_HANDLE),
         ORR_FIELD(slot, soul, ORR_HANDLE), ORR_FIELD(slot, views, ORR_HANDLE),
         ORR_FIELD(slot, at, ORR_FIXED), ORR_FIELD(slot, view_count, ORR_U32),
         ORR_FIELD(slot, row, ORR_U32), ORR_FIELD(slot, older, ORR_U32),
         ORR_FIELD(slot, newer, ORR_U32), ORR_FIELD(slot, door, ORR_HANDLE),
         ORR_FIELD(slot, lifetime, ORR_U8), ORR_FIELD(slot, is_dying, ORR_BOOL));

ORR_TYPE(place_type, directory_place, ORR_FIELD(directory_place, owner, ORR_U32));
ORR_TYPE(notes_type, directory_notes, ORR_FIELD(directory_notes, taken, ORR_U32),
         ORR_FIELD(directory_notes, least_free, ORR_U32));

ORR_TYPE(viewer_type, slot_number, ORR_FIELD(slot_number, number, ORR_U32));

static const orr_setting settings[] = {
    ORR_SETTING(flow_self, state, ORR_SETTING_TEXT, NULL, "The state to begin in.",
                .needs_restart = true),
    ORR_SETTING(flow_self, mode, ORR_SETTING_TEXT, NULL, "The mode, until a request names another.",
                .needs_restart = true),
    ORR_SETTING(
        flow_self, level, ORR_SETTING_TEXT, NULL,
        "The NAME of a [level] file.NAME, until a request names another. Unset, it is [level] map.",
        .needs_restart = true),
    ORR_SETTING(flow_self, load_frames, ORR_SETTING_INT, "10",
                "How many frames run while a level loads. The next waits for it, if it must.",
                .min = "0", .max = "100000"),
    ORR_SETTING(flow_self, grace, ORR_SETTING_DURATION, "30s",
                "How long a dropped Soul is kept, unless the mode sets another time."),
    ORR_SETTING(flow_self, max_souls, ORR_SETTING_INT, "1024", "The most Souls that there can be.",
                .min = "0", .max = "65535"),
    ORR_FAMILY(flow_self, prefab, ORR_SETTING_TEXT,
               "A construct type with values of its own, as in: turret, damage = 20, reach = 7.5"),
    {0},
};

static const orr_block_info blocks[] = {
    ORR_STATE(flow_self, now, &now_type),
    ORR_BLOCK(flow_self, stack, &layer_type),
    ORR_BLOCK(flow_self, requests, &request_type),
    ORR_BLOCK(flow_self, roster, &soul_type, .rows = 1),
    ORR_BLOCK(flow_self, directory, &place_type, .state_class = ORR_CLASS_CACHE),
    ORR_STATE(flow_self, notes, &notes_type, .state_class = ORR_CLASS_CACHE),
    ORR_BLOCK(flow_self, slots, &slot_type, .rows = 1),
    ORR_BLOCK(flow_self, viewers, &viewer_type, .scope = ORR_SCOPE_WORLD),
    {0},
};

static const orr_provide provides[] = {
    ORR_PROVIDE(flow_interface, ORR_FLOW_ID, .always = true, .lends_code = true),
    ORR_PROVIDE(soul_interface, ORR_SOULS_ID, .always = true, .lends_code = true),
    ORR_PROVIDE(construct_interface, ORR_CONSTRUCTS_ID, .always = true, .lends_code = true),
    {0},
};

static const orr_need needs[] = {
    ORR_NEED(flow_self, scopes, ORR_SCOPES_ID),   ORR_NEED(flow_self, assets, ORR_ASSETS_ID),
    ORR_NEED(flow_self, records, ORR_RECORDS_ID), ORR_NEED(flow_self, world, ORR_WORLD_ID),
    ORR_NEED(flow_self, levels, ORR_LEVEL_ID),    {0},
};

static const orr_callback_info callbacks[] = {
    ORR_CALLBACK(take_request, &request_type),
    ORR_CALLBACK(take_visit, &visit_type),
    ORR_CALLBACK(take_traveller, NULL),
    ORR_CALLBACK(admit_message, NULL),
    ORR_CALLBACK(admit_parcel, NULL),
    ORR_CALLBACK(take_parcel, NULL),
    ORR_CALLBACK(advance, NULL),
    ORR_CALLBACK(check_first_level, NULL),
    ORR_CALLBACK(give_up_scope, NULL),
    ORR_CALLBACK(forget_plugin, NULL),
    ORR_CALLBACK(forget_views, NULL),
    {0},
};

ORR_PLUGIN(.name = "flow", .version = "1.0", .help = "States, modes, travel, Souls and constructs.",
           .flags = ORR_PLUGIN_OPENS_SCOPES, .tier = 1, .self_bytes = sizeof(flow_self),
           .settings = settings, .blocks = blocks, .provides = provides, .needs = needs,
           .events = ORR_TABLE(orr_event_info, ORR_EVENT(flow_self, soul, &soul_event_type)),
           .callbacks = callbacks, .attach = attach, .start = start, .on_frame_active = take_turn);
