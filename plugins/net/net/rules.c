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

bool rules_tell(net_self *self, wire_reader description)
{
    wire_writer *told = &self->rules.told;
    wire_writer fresh = {0};
    if (description.count == told->count &&
        (!told->count || memcmp(description.bytes, told->bytes, told->count) == 0))
        return false;
    wire_put_raw(&fresh, description.bytes, description.count);
    if (fresh.has_failed)
        return false;
    wire_free(told);
    *told = fresh;
    EACH_CONNECTION (c, self)
        if (c->view.soul)
            connection_send(c, WIRE_RULES, told->bytes, told->count, true);
    return true;
}

/* Stands for all that a client needs to know of a message, to read it. */
static uint64_t mark_of(const orr_message_info *message, uint16_t stamp)
{
    return (uint64_t)message->number << 48 | (uint64_t)stamp << 32 |
           fnv_32(FNV_32_START, message->name, strlen(message->name));
}

bool rules_cover(const net_self *self, const orr_message_info *message, uint16_t stamp)
{
    const uint64_t mark = mark_of(message, stamp);
    const wire_writer *marks = &self->rules.marks;
    for (size_t at = 0; at < marks->count; at += sizeof mark)
        if (memcmp(marks->bytes + at, &mark, sizeof mark) == 0)
            return true;
    return false;
}

void rules_stage(net_self *self, wire_writer *to)
{
    const orr_protocol protocol = protocol_of(self);
    wire_writer description = {0};
    describe(&description, &protocol);
    to->has_failed |= description.has_failed;
    wire_put_bytes(to, description.bytes, description.count);
    wire_free(&description);
    wire_clear(&self->rules.marks);
    for (uint32_t i = 0; i < protocol.message_count; i++) {
        const uint64_t mark = mark_of(protocol.messages[i], flat_stamp(protocol.messages[i]->type));
        wire_put_raw(&self->rules.marks, &mark, sizeof mark);
    }
}

void rules_refresh(net_self *self)
{
    const orr_protocol protocol = protocol_of(self);
    const rules old = self->rules;
    wire_writer *fresh = self_draft(self);
    describe(fresh, &protocol);
    if (fresh->has_failed)
        return;
    if (rules_tell(self, wire_read(fresh->bytes, fresh->count)))
        wire_clear(&self->rules.marks);
    self->rules.input_stamp = flat_stamp(protocol.input);
    self->rules.input_bytes = protocol.input ? protocol.input->row_bytes : 0;
    self->rules.loadout_stamp = flat_stamp(protocol.loadout);
    self->rules.loadout_bytes = protocol.loadout ? protocol.loadout->row_bytes : 0;
    if (self->rules.input_stamp != old.input_stamp || self->rules.input_bytes != old.input_bytes)
        EACH_CONNECTION (c, self)
            steering_let_go(self, c);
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
    if (c->view.state != ORR_CONNECTION_PLAYING && !self_soul(self, c->view.soul).has_joined)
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
