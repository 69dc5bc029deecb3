#include "steering.h"

enum {
    MAX_WAITING = 256,
};

/* The input's bytes follow it. */
typedef struct change {
    uint64_t frame;
    uint64_t lag_frames;
} change;

static size_t stride(const net_self *self)
{
    return sizeof(change) + self->rules.input_bytes;
}

static change change_at(const steering *s, size_t offset)
{
    change found;
    memcpy(&found, s->changes.bytes + offset, sizeof found);
    return found;
}

/* A client that has set its clock back overrules what it said of later frames. */
static void queue(const net_self *self, steering *s, change fresh, wire_reader input)
{
    wire_writer *waiting = &s->changes;
    while (waiting->count && change_at(s, waiting->count - stride(self)).frame >= fresh.frame)
        waiting->count -= stride(self);
    if (waiting->count == MAX_WAITING * stride(self))
        waiting->count -= stride(self);
    waiting->has_failed = false;
    if (wire_reserve(waiting, stride(self))) {
        wire_put_raw(waiting, &fresh, sizeof fresh);
        wire_put_raw(waiting, input.bytes, input.count);
    }
}

static wire_reason find_objection(const net_self *self, const connection *c, uint64_t stamp,
                                  orr_construct body)
{
    if (c->view.state != ORR_CONNECTION_PLAYING)
        return WIRE_WRONG_STATE;
    if (!self->rules.input_bytes || stamp != self->rules.input_stamp)
        return WIRE_UNKNOWN_MESSAGE;
    return body && body != self_soul(self, c->view.soul).body ? WIRE_NOT_ITS_BODY : 0;
}

void steering_hear(net_self *self, connection *c, wire_reader *body)
{
    steering *s = &c->steering;
    const uint64_t now = self->orr->frame->id;
    const uint64_t stamp = wire_get_int(body, 2);
    const orr_construct steered = wire_get_n(body, UINT64_MAX);
    const uint64_t first = wire_get_n(body, INT64_MAX);
    const uint64_t count = wire_get_n(body, WIRE_MAX_CHANGES);
    wire_reason objection = body->has_failed ? 0 : find_objection(self, c, stamp, steered);
    for (uint64_t serial = first; !objection && serial < first + count; serial++) {
        change fresh = {.frame = wire_get_n(body, UINT64_MAX)};
        fresh.lag_frames = wire_get_n(body, UINT32_MAX);
        const wire_reader input = wire_get_raw(body, self->rules.input_bytes);
        if (fresh.frame > now + WIRE_MAX_LEAD)
            objection = WIRE_TOO_LARGE;
        if (objection || body->has_failed || serial <= s->serial)
            continue;
        if (s->serial && fresh.frame <= now) {
            self->metrics->late_inputs++;
            fresh.lag_frames += now + 1 - fresh.frame; /* the player saw no later frame for that */
        }
        s->serial = serial;
        queue(self, s, fresh, input);
    }
    if (connection_is_sound(self, c, body, "input") && objection)
        connection_refuse(self, c, WIRE_INPUT, objection);
}

/* Silence means something only while snapshots call for receipts. */
static bool has_fallen_silent(const net_self *self, const connection *c)
{
    const int64_t silence_ns = self->now_ns - c->heard_ns;
    return self->is_replicated && silence_ns > ORR_SECOND &&
           silence_ns > 4 * (1000 * ORR_SECOND / self->send_rate + self->orr->frame->delta_ns);
}

void steering_tend(net_self *self, connection *c)
{
    steering *s = &c->steering;
    size_t due = 0;
    if (has_fallen_silent(self, c))
        steering_let_go(self, c);
    while (due < s->changes.count && change_at(s, due).frame <= self->orr->frame->id + 1)
        due += stride(self);
    if (!due)
        return;
    const size_t latest = due - stride(self);
    const uint64_t lag = change_at(s, latest).lag_frames;
    self->souls->steer(self->souls, c->view.soul, s->changes.bytes + latest + sizeof(change),
                       self->rules.input_bytes,
                       (uint32_t)(lag < WIRE_MAX_LEAD ? lag : WIRE_MAX_LEAD));
    memmove(s->changes.bytes, s->changes.bytes + due, s->changes.count -= due);
}

void steering_let_go(const net_self *self, connection *c)
{
    if (c->steering.serial && self->has_mode && self->rules.input_bytes)
        self->souls->steer(self->souls, c->view.soul, NULL, 0, 0);
    c->steering.serial = c->steering.changes.count = 0;
}
