#include "intake.h"

#include "admission.h"
#include "handoff.h"
#include "journey.h"
#include "monotonic.h"
#include "rules.h"
#include "steering.h"

enum {
    MAX_PONG_BYTES = 16 << 10 /* of all that waits for one client, unreliably */
};

static void hear_ping(net_self *self, connection *c, wire_reader *body, int64_t came_ns)
{
    const orr_frame *frame = self->orr->frame;
    const uint64_t echo = wire_get_int(body, 8);
    c->view.round_trip_ns = (int64_t)wire_get_n(body, UINT32_MAX) * 1000;
    c->view.lead_frames = (uint32_t)wire_get_n(body, UINT32_MAX);
    if (!connection_is_sound(self, c, body, "ping") || c->unreliable.count > MAX_PONG_BYTES)
        return;
    wire_writer *pong = self_draft(self);
    wire_put_int(pong, echo, 8);
    wire_put_n(pong, (uint64_t)(monotonic_ns() - came_ns) / 1000);
    wire_put_n(pong, frame->id);
    wire_put_n(pong, (uint64_t)frame->delta_ns);
    connection_send(c, WIRE_PONG, pong->bytes, pong->count, false);
    c->is_urgent = true;
}

static void hear_receipt(net_self *self, connection *c, wire_reader *body)
{
    orr_receipt receipt = {.session = (uint32_t)wire_get_n(body, UINT32_MAX)};
    receipt.number = (uint32_t)wire_get_n(body, UINT32_MAX);
    receipt.earlier = (uint32_t)wire_get_int(body, 4);
    receipt.wants_digest = wire_get_int(body, 1);
    if (connection_is_sound(self, c, body, "receipt"))
        c->view.receipt = receipt;
}

static bool is_in_turn(const connection *c, uint32_t type)
{
    if (type == WIRE_HELLO)
        return !c->account && c->handoff.step != KNOCKING;
    return c->view.soul || type == WIRE_BYE || type == WIRE_HANDOFF;
}

static void hear(net_self *self, connection *c, uint32_t type, wire_reader *body, int64_t came_ns)
{
    if (!is_in_turn(c, type))
        connection_end(self, c, WIRE_WRONG_STATE, "a message of type %u is out of turn", type);
    else if (type >= WIRE_FIRST_GAME_TYPE)
        rules_hear(self, c, type, body);
    else if (type == WIRE_INPUT)
        steering_hear(self, c, body);
    else if (type == WIRE_RECEIPT)
        hear_receipt(self, c, body);
    else if (type == WIRE_PING)
        hear_ping(self, c, body, came_ns);
    else if (type == WIRE_FLOW_EVENT)
        journey_hear(self, c, body);
    else if (type == WIRE_HELLO)
        admission_hear_hello(self, c, body);
    else if (type == WIRE_HANDOFF)
        handoff_hear(self, c, body);
    else if (type == WIRE_BYE)
        connection_end(self, c, WIRE_QUIT, "the player has quit");
    else if (type != WIRE_EXTENSION)
        connection_end(self, c, WIRE_MALFORMED, "a client has no message of type %u", type);
}

static void read_packet(net_self *self, connection *c, const tiding *t, const uint8_t *bytes)
{
    wire_reader packet = wire_read(bytes, t->count);
    wire_reader body;
    uint32_t type = 0;
    c->heard_ns = self->now_ns;
    c->view.bytes_in += t->count;
    self->metrics->bytes_in += t->count;
    while (!c->has_ended && c->handoff.step != LEAVING && wire_get_message(&packet, &type, &body))
        hear(self, c, type, &body, t->at_ns);
    connection_is_sound(self, c, &packet, "packet");
}

static void take_tiding(void *user, const tiding *t, const uint8_t *bytes)
{
    net_self *self = user;
    connection *c = connection_of_link(self, t->link);
    if (t->kind == ARRIVED)
        connection_begin(self, t->port, t->link, (const char *)bytes);
    else if (c && t->kind == PACKET)
        read_packet(self, c, t, bytes);
    else if (c && t->kind == HUNG_UP)
        connection_end(self, c, 0, "the connection is lost");
    else if (c && *bytes == WIRE_TOO_LARGE)
        connection_end(self, c, WIRE_TOO_LARGE, "a packet has more than %d bytes",
                       ORR_MAX_PACKET_IN);
    else if (c)
        connection_end(self, c, WIRE_TOO_MANY, "the client sends more than [net] max_bytes_in");
}

void intake_drain(net_self *self)
{
    harbour_take(&self->harbour, take_tiding, self);
}
