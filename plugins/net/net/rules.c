#include "rules.h"

#include "flat.h"
#include "steering.h"

enum {
    BURST_S = 2,
};

static orr_protocol protocol_of(const net_self *self)
{
    orr_protocol protocol = {.size = sizeof protocol};
    self->flow->protocol(self->flow, &protocol);
    return protocol;
}

static void describe(wire_writer *w, const orr_protocol *protocol)
{
    flat_put_layout(w, protocol->input);
    flat_put_layout(w, protocol->loadout);
    wire_put_n(w, protocol->message_count);
    for (uint32_t i = 0; i < protocol->message_count; i++) {
        const orr_message_info *message = protocol->messages[i];
        wire_put_n(w, message->number);
        wire_put_text(w, message->name);
        wire_put_int(w,
                     (message->is_unreliable ? WIRE_IS_UNRELIABLE : 0) |
                         (message->receive ? WIRE_MAY_BE_SAID : 0),
                     1);
        flat_put_layout(w, message->type);
    }
}

void rules_refresh(net_self *self)
{
    const orr_protocol protocol = protocol_of(self);
    const rules old = self->rules;
    wire_writer *fresh = self_draft(self);
    describe(fresh, &protocol);
    if (fresh->has_failed ||
        (fresh->count == old.told.count && memcmp(fresh->bytes, old.told.bytes, fresh->count) == 0))
        return;
    self->rules =
        (rules){*fresh, flat_stamp(protocol.input), protocol.input ? protocol.input->row_bytes : 0,
                flat_stamp(protocol.loadout), protocol.loadout ? protocol.loadout->row_bytes : 0};
    self->draft = old.told;
    EACH_CONNECTION (c, self) {
        if (self->rules.input_stamp != old.input_stamp ||
            self->rules.input_bytes != old.input_bytes)
            steering_let_go(self, c);
        if (c->view.soul)
            connection_send(c, WIRE_RULES, self->rules.told.bytes, self->rules.told.count, true);
    }
}

static bool is_too_many(const net_self *self, connection *c)
{
    if (c->said_until_ns >= self->now_ns + BURST_S * ORR_SECOND)
        return true;
    c->said_until_ns = (c->said_until_ns > self->now_ns ? c->said_until_ns : self->now_ns) +
                       ORR_SECOND / self->max_messages;
    return false;
}

static const orr_message_info *find_message(const net_self *self, uint32_t type)
{
    const orr_protocol protocol = protocol_of(self);
    for (uint32_t i = 0; i < protocol.message_count; i++)
        if (protocol.messages[i]->number == type && protocol.messages[i]->receive)
            return protocol.messages[i];
    return NULL;
}

/* A swap or a new mode can overtake an honest message, so none of this ends the connection. */
static wire_reason say(const net_self *self, connection *c, uint32_t type, wire_reader *body)
{
    if (is_too_many(self, c))
        return WIRE_TOO_MANY;
    if (c->view.state != ORR_PLAYING && !self_soul(self, c->view.soul).has_joined)
        return WIRE_WRONG_STATE;
    const orr_message_info *message = find_message(self, type);
    if (!message || wire_get_int(body, 2) != flat_stamp(message->type))
        return WIRE_UNKNOWN_MESSAGE;
    const uint32_t bytes = message->type ? message->type->row_bytes : 0;
    if (body->has_failed || body->count != bytes)
        return body->count > bytes ? WIRE_TOO_LARGE : WIRE_MALFORMED;
    return self->souls->say(self->souls, c->view.soul, message->name, body->bytes, bytes) == ORR_OK
               ? 0
               : WIRE_TOO_MANY;
}

void rules_hear(net_self *self, connection *c, uint32_t type, wire_reader *body)
{
    const wire_reason objection = say(self, c, type, body);
    if (objection)
        connection_refuse(self, c, type, objection);
}
