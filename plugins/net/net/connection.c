#include "connection.h"

#include "ledger.h"

#include <stdarg.h>

enum {
    UNRELIABLE_PACKET_BYTES = 1200, /* within any path's MTU */
    RELIABLE_PACKET_BYTES = 32 << 10,
    KEPT_BYTES = 8 << 10, /* of a buffer's memory, after a burst */
    BURST = 16,           /* times [net] max_queued */
};

connection *connection_after(const net_self *self, const connection *c)
{
    for (uint32_t i = c ? link_index(c->view.link) + 1 : 0; i < self->connections_end; i++)
        if (self->connections[i] && !self->connections[i]->has_ended)
            return self->connections[i];
    return NULL;
}

connection *connection_of_link(const net_self *self, orr_link link)
{
    connection *c =
        link_index(link) < self->connections_end ? self->connections[link_index(link)] : NULL;
    return c && c->view.link == link && !c->has_ended ? c : NULL;
}

static connection **place_of_soul(const net_self *self, orr_soul soul)
{
    connection **place = &self->seats[orr_owner_id(soul)].connection;
    while (*place && (*place)->view.soul != soul)
        place = &(*place)->forerunner;
    return place;
}

connection *connection_of_soul(const net_self *self, orr_soul soul)
{
    return *place_of_soul(self, soul);
}

void connection_begin(net_self *self, orr_port *port, orr_link link, const char *address)
{
    connection *c = malloc(sizeof *c);
    if (!c) {
        harbour_send(port, link, NULL, 0, ORR_PARCEL_RELIABLE | ORR_PARCEL_LAST);
        return;
    }
    *c = (connection){.view = {.size = sizeof c->view,
                               .link = link,
                               .transport = harbour_port_name(port),
                               .address = c->address},
                      .port = port,
                      .since_ns = self->now_ns,
                      .heard_ns = self->now_ns,
                      .flowing_ns = self->now_ns};
    snprintf(c->address, sizeof c->address, "%s", address);
    self->connections[link_index(link)] = c;
    if (link_index(link) >= self->connections_end)
        self->connections_end = link_index(link) + 1;
    self->metrics->connections++;
}

void connection_enter(const net_self *self, connection *c, orr_connection_state state)
{
    self->metrics->playing -= c->view.state == ORR_CONNECTION_PLAYING;
    self->metrics->playing += state == ORR_CONNECTION_PLAYING;
    c->view.state = state;
    c->since_ns = self->now_ns;
}

void connection_send(connection *c, uint32_t type, const void *body, size_t count, bool is_reliable)
{
    if (!c->has_ended)
        wire_put_message(is_reliable ? &c->reliable : &c->unreliable, type, body, count);
}

void connection_tell(net_self *self, connection *c, uint32_t type)
{
    c->reliable.has_failed |= self->draft.has_failed;
    connection_send(c, type, self->draft.bytes, self->draft.count, true);
}

/* One in a frame is enough for the client to learn from. */
void connection_refuse(net_self *self, connection *c, uint32_t type, wire_reason reason)
{
    self->metrics->refused++;
    if (c->last_refusal_frame == self->orr->frame->id && type != WIRE_HANDOFF)
        return;
    c->last_refusal_frame = self->orr->frame->id;
    wire_writer *body = self_draft(self);
    wire_put_n(body, type);
    wire_put_n(body, reason);
    connection_send(c, WIRE_REFUSAL, body->bytes, body->count, type == WIRE_HANDOFF);
}

static void let_go_of_soul(const net_self *self, const connection *c, wire_reason reason)
{
    const orr_souls *souls = self->souls;
    *place_of_soul(self, c->view.soul) = c->forerunner;
    if (reason == WIRE_DISMISSED || c->handoff.step == LEAVING)
        return;
    if (reason == WIRE_QUIT || (!c->has_a_past && reason != WIRE_REPLACED)) {
        souls->leave(souls, c->view.soul, ORR_FAREWELL_QUIT);
        return;
    }
    self->metrics->drops++;
    souls->drop(souls, c->view.soul);
}

void connection_end(net_self *self, connection *c, wire_reason reason, const char *format, ...)
{
    orr_context *orr = self->orr;
    char why[256];
    va_list arguments;
    if (c->has_ended)
        return;
    va_start(arguments, format);
    vsnprintf(why, sizeof why, format, arguments);
    va_end(arguments);
    if (reason) {
        wire_put_n(self_draft(self), reason);
        wire_put_text(&self->draft, why);
        connection_tell(self, c, WIRE_BYE);
    }
    c->has_ended = true;
    connection_enter(self, c, ORR_CONNECTION_PENDING_HANDSHAKE);
    self->metrics->connections--;
    self->metrics->refused += reason >= WIRE_OTHER_VERSION && reason <= WIRE_USED;

    if (c->is_joining && c->has_a_past)
        wire_put_int(&self->stranded, c->account, 8);

    /* With no welcome it has no resume token, so the join token is its only way back. */
    if (!c->token && c->join_token.expires_s && vault_refund(&self->vault, c->join_token))
        ledger_note_spent(self);

    /* Anyone can connect, so only a player gets a line that is seen by default. */
    if (!c->view.soul) {
        orr->log(orr, ORR_LOG_DEBUG, "%s is turned away: %s", c->address, why);
        return;
    }
    orr->log(orr, ORR_LOG_INFO, "owner %u at %s is gone: %s", orr_owner_id(c->view.soul),
             c->address, why);
    let_go_of_soul(self, c, reason);
}

bool connection_is_sound(net_self *self, connection *c, const wire_reader *body, const char *what)
{
    if (body->has_failed)
        connection_end(self, c, WIRE_MALFORMED, "the %s is malformed", what);
    return !body->has_failed;
}

/* Cuts between messages, so one that is larger than `most` has a packet to itself. */
static void flush(const net_self *self, connection *c, wire_writer *messages, size_t most,
                  uint32_t flags)
{
    wire_reader rest = wire_read(messages->bytes, messages->count);
    while (rest.count) {
        size_t count = rest.count <= most ? rest.count : 0;
        wire_reader ahead = rest;
        while (count < rest.count && wire_get_message(&ahead, &(uint32_t){0}, &(wire_reader){0}) &&
               (!count || rest.count - ahead.count <= most))
            count = rest.count - ahead.count;
        if (!harbour_send(c->port, c->view.link, wire_get_raw(&rest, count).bytes, count, flags)) {
            messages->has_failed = true;
            break;
        }
        c->view.bytes_out += count;
        self->metrics->bytes_out += count;
    }
    messages->count = 0;
    if (messages->capacity > KEPT_BYTES && !messages->has_failed)
        wire_free(messages);
}

uint64_t connection_measure_queue(const net_self *self, connection *c)
{
    const uint64_t queued = c->view.bytes_out - harbour_released(&self->harbour, c->view.link);
    c->view.queued_bytes = (uint32_t)queued;
    return queued;
}

/* A burst is no fault of the client's, so it has time to take one. One that is loading need not be
 * reading at all. */
static void check_queue(net_self *self, connection *c)
{
    const uint64_t queued = connection_measure_queue(self, c);
    const uint64_t most = (uint64_t)self->max_queued;
    if (queued > most)
        c->unreliable.count = 0;
    if (queued <= most || c->view.state == ORR_CONNECTION_LOADING ||
        c->view.state == ORR_CONNECTION_LEVEL_LOADING)
        c->flowing_ns = self->now_ns;
    if (c->reliable.has_failed) {
        wire_free(&c->reliable);
        connection_end(self, c, WIRE_FULL, "the server is out of memory");
    } else if (queued > BURST * most || self->now_ns - c->flowing_ns > self->timeout) {
        wire_free(&c->reliable);
        connection_end(self, c, WIRE_STALLED,
                       "%u bytes wait for the client, which is more than [net] max_queued",
                       c->view.queued_bytes);
    }
}

static void dispose(connection *c)
{
    harbour_send(c->port, c->view.link, NULL, 0, ORR_PARCEL_RELIABLE | ORR_PARCEL_LAST);
    wire_free(&c->reliable);
    wire_free(&c->unreliable);
    wire_free(&c->steering.changes);
    free(c);
}

void connection_flush_all(net_self *self)
{
    for (uint32_t i = 0; i < self->connections_end; i++) {
        connection *c = self->connections[i];
        if (!c)
            continue;
        check_queue(self, c);
        flush(self, c, &c->reliable, RELIABLE_PACKET_BYTES, ORR_PARCEL_RELIABLE);
        if (c->has_ended) {
            dispose(c);
            self->connections[i] = NULL;
        } else if (c->is_urgent || c->view.has_turn) {
            flush(self, c, &c->unreliable, UNRELIABLE_PACKET_BYTES, 0);
            c->unreliable.has_failed = c->is_urgent = false;
        }
    }
    while (self->connections_end && !self->connections[self->connections_end - 1])
        self->connections_end--;
    harbour_dispatch(&self->harbour);
}
