#include "journey.h"

#include "ledger.h"
#include "reunion.h"
#include "steering.h"

enum {
    LEVEL_PART_BYTES = 16 << 10,
    LEVEL_WINDOW_BYTES = 64 << 10, /* that may be on their way at once */
};

static wire_writer *draft_event(net_self *self, wire_event event)
{
    wire_put_int(self_draft(self), event, 1);
    return &self->draft;
}

static void announce_travel(net_self *self, connection *c)
{
    const wire_writer *travel = &self->chart.travel;
    steering_let_go(self, c);

    /* Travel after travel gives no more time to a client that has gone silent. */
    if (c->view.state != ORR_CONNECTION_LOADING || c->heard_ns > c->since_ns)
        connection_enter(self, c, ORR_CONNECTION_LOADING);
    c->view.stage = self->chart.stage;
    c->is_caught_up = false;
    c->reliable.has_failed |= travel->has_failed;
    connection_send(c, WIRE_FLOW_EVENT, travel->bytes, travel->count, true);
}

void journey_follow_stage(net_self *self, connection *c)
{
    c->is_refused_a_body = false;
    if (c->view.state >= ORR_CONNECTION_LOADING && c->view.stage != self->chart.stage)
        announce_travel(self, c);
}

static bool expect(net_self *self, connection *c, orr_connection_state state, const char *event)
{
    if (c->view.state != state)
        connection_end(self, c, WIRE_WRONG_STATE, "the flow event %s is out of turn", event);
    return c->view.state == state && !c->has_ended;
}

static void hear_synchronized(net_self *self, connection *c, wire_reader *body)
{
    c->view.round_trip_ns = (int64_t)wire_get_n(body, UINT32_MAX) * 1000;
    c->view.lead_frames = (uint32_t)wire_get_n(body, UINT32_MAX);
    if (!connection_is_sound(self, c, body, "flow event") ||
        !expect(self, c, ORR_CONNECTION_SYNCHRONIZING, "synchronized"))
        return;
    self->seats[orr_owner_id(c->view.soul)].first_token = c->token;
    ledger_note_seat(self, c->view.soul);
    reunion_forget(self, c->account);
    announce_travel(self, c);
}

/* An answer to an earlier travel crossed the latest on its way. */
static bool is_stale(const connection *c, uint64_t stage)
{
    return c->view.state >= ORR_CONNECTION_LOADING && stage != c->view.stage;
}

static void hear_loading(net_self *self, connection *c, wire_reader *body)
{
    const uint64_t stage = wire_get_n(body, UINT64_MAX);
    const bool wants_level = wire_get_int(body, 1);
    if (!connection_is_sound(self, c, body, "flow event") || is_stale(c, stage) ||
        !expect(self, c, ORR_CONNECTION_LOADING, "loading"))
        return;
    c->level_sent = wants_level ? 0 : self->chart.whole.count;
    connection_enter(self, c, ORR_CONNECTION_LEVEL_LOADING);
}

/* A loadout from before a swap that changed its layout counts as none. */
static void hear_level_ready(net_self *self, connection *c, wire_reader *body)
{
    const uint64_t stage = wire_get_n(body, UINT64_MAX);
    const uint64_t stamp = wire_get_int(body, 2);
    const wire_reader loadout = wire_get_bytes(body);
    if (!connection_is_sound(self, c, body, "flow event") || is_stale(c, stage) ||
        !expect(self, c, ORR_CONNECTION_LEVEL_LOADING, "level-ready"))
        return;
    const bool fits = loadout.count && stamp == self->rules.loadout_stamp &&
                      loadout.count == self->rules.loadout_bytes;
    if (loadout.count && !fits)
        connection_refuse(self, c, WIRE_FLOW_EVENT, WIRE_UNKNOWN_MESSAGE);
    self->souls->level_ready(self->souls, c->view.soul, stage, fits ? loadout.bytes : NULL,
                             fits ? (uint32_t)loadout.count : 0);
    connection_enter(self, c, ORR_CONNECTION_LEVEL_LOADED);
}

/* An event of a later release is ignored. */
void journey_hear(net_self *self, connection *c, wire_reader *body)
{
    const uint64_t event = wire_get_int(body, 1);
    if (event == WIRE_SYNCHRONIZED)
        hear_synchronized(self, c, body);
    else if (event == WIRE_LOADING)
        hear_loading(self, c, body);
    else if (event == WIRE_LEVEL_READY)
        hear_level_ready(self, c, body);
    else if (event < WIRE_SYNCHRONIZED)
        connection_end(self, c, WIRE_MALFORMED, "the flow event is empty, or is the server's");
}

static void send_level(net_self *self, connection *c)
{
    const wire_writer *whole = &self->chart.whole;
    while (c->level_sent < whole->count && !c->reliable.has_failed &&
           c->view.queued_bytes + c->reliable.count < LEVEL_WINDOW_BYTES) {
        const size_t left = whole->count - c->level_sent;
        const size_t count = left < LEVEL_PART_BYTES ? left : LEVEL_PART_BYTES;
        wire_writer *body = self_draft(self);
        wire_put_n(body, c->view.stage);
        wire_put_n(body, c->level_sent);
        wire_put_bytes(body, whole->bytes + c->level_sent, count);
        connection_tell(self, c, WIRE_LEVEL);
        c->level_sent += count;
        c->since_ns = self->now_ns;
    }
}

/* A Body that came and went within the frame is not told of. */
static void confirm_body(net_self *self, connection *c)
{
    orr_construct_info body = {.size = sizeof body};
    void *place[2];
    if (self->constructs->get(self->constructs, self_soul(self, c->view.soul).body, &body) !=
        ORR_OK)
        return;
    if (self->world->get(self->world, body.view, self->places, place) == ORR_OK)
        body.origin = (orr_point){*(const orr_fixed *)place[0], *(const orr_fixed *)place[1]};
    wire_writer *event = draft_event(self, WIRE_BEGIN_CONFIRM);
    wire_put_int(event, body.handle, 8);
    wire_put_int(event, body.view, 8);
    wire_put_int(event, (uint32_t)body.origin.x, 4);
    wire_put_int(event, (uint32_t)body.origin.y, 4);
    wire_put_n(event, self->orr->frame->id);
    connection_tell(self, c, WIRE_FLOW_EVENT);
}

static void reject_body(net_self *self, connection *c)
{
    wire_put_n(draft_event(self, WIRE_BEGIN_REJECT), c->refusal_reason);
    connection_tell(self, c, WIRE_FLOW_EVENT);
    c->is_refused_a_body = false;
}

void journey_note_body(net_self *self, const orr_soul_event *event)
{
    connection *c = connection_of_soul(self, event->soul);
    if (c && (event->change == ORR_SOUL_BODY_CONFIRMED || event->change == ORR_SOUL_BODY_REFUSED)) {
        c->is_refused_a_body = event->change == ORR_SOUL_BODY_REFUSED;
        c->refusal_reason = event->reason;
    }
    if (!c || c->view.state != ORR_CONNECTION_PLAYING)
        return;
    if (event->change == ORR_SOUL_BODY_CONFIRMED) {
        confirm_body(self, c);
    } else if (event->change == ORR_SOUL_BODY_REFUSED) {
        reject_body(self, c);
    } else if (event->change == ORR_SOUL_BODY_LOST) {
        draft_event(self, WIRE_BODY_LOST);
        connection_tell(self, c, WIRE_FLOW_EVENT);
    }
}

static void begin_play(net_self *self, connection *c)
{
    connection_enter(self, c, ORR_CONNECTION_PLAYING);
    c->has_a_past = true;
    wire_put_n(draft_event(self, WIRE_SERVER_READY), c->view.stage);
    connection_tell(self, c, WIRE_FLOW_EVENT);
    self->souls->enter(self->souls, c->view.soul, c->view.stage);
    confirm_body(self, c);
    if (c->is_refused_a_body)
        reject_body(self, c);
}

static void check_time(net_self *self, connection *c)
{
    const orr_connection_state state = c->view.state;
    const bool is_loading =
        state == ORR_CONNECTION_LOADING || state == ORR_CONNECTION_LEVEL_LOADING;
    const int64_t waited_ns = self->now_ns - c->since_ns;
    if (state <= ORR_CONNECTION_SYNCHRONIZING && waited_ns > self->handshake_timeout)
        connection_end(self, c, WIRE_TIMED_OUT, "the %s took longer than [net] handshake_timeout",
                       state == ORR_CONNECTION_SYNCHRONIZING ? "clock sync" : "handshake");
    else if ((is_loading || state == ORR_CONNECTION_LOADED) && waited_ns > self->load_timeout)
        connection_end(self, c, WIRE_TIMED_OUT, "%s took longer than [net] load_timeout",
                       is_loading ? "loading the level" : "the first replication");
    else if (state >= ORR_CONNECTION_LEVEL_LOADED && self->now_ns - c->heard_ns > self->timeout)
        connection_end(self, c, WIRE_TIMED_OUT, "nothing was heard for [net] timeout");
}

/* With no mode there is nobody to ask, unless one may come with the change that is under way. */
static bool is_approved(const net_self *self, const connection *c)
{
    return self->has_mode ? self_soul(self, c->view.soul).is_approved : !self->flow_status.requests;
}

void journey_tend(net_self *self, connection *c)
{
    if (c->view.state == ORR_CONNECTION_LEVEL_LOADING)
        send_level(self, c);
    else if (c->view.state == ORR_CONNECTION_LEVEL_LOADED && is_approved(self, c))
        connection_enter(self, c, ORR_CONNECTION_LOADED);
    else if (c->view.state == ORR_CONNECTION_LOADED && (c->is_caught_up || !self->is_replicated))
        begin_play(self, c);
    check_time(self, c);
}
