#include "self.h"
#include "udp.h"

const char *channel_open(orr_client *client, channel *c)
{
    const char *own_why = NULL;
    const char *udp_why = NULL;
    c->carrier = &client->carrier;
    c->line = c->carrier->open ? c->carrier->open(c->carrier->user, c->address, &own_why) : NULL;
    if (c->line)
        return NULL;
    if (strstr(c->address, "://"))
        return own_why ? own_why : "a URL needs a carrier that takes it";
    c->carrier = &udp_carrier;
    c->line = udp_carrier.open(udp_carrier.user, c->address, &udp_why);
    return c->line ? NULL : udp_why ? udp_why : "no carrier takes that address";
}

void channel_close(channel *c)
{
    if (c->line)
        c->carrier->close(c->line);
    c->line = NULL;
    c->is_open = false;
    c->rest = (wire_reader){0};
}

channel_news channel_receive(orr_client *client, channel *c, uint32_t *type, wire_reader *body)
{
    if (!c->line)
        return CHANNEL_QUIET;
    if (!c->rest.count) {
        const void *bytes = NULL;
        uint32_t count = 0;
        const orr_line_news news = c->carrier->receive(c->line, &bytes, &count);
        if (news == ORR_LINE_OPENING)
            return CHANNEL_QUIET;
        if (news != ORR_LINE_QUIET && news != ORR_LINE_PACKET)
            return news == ORR_LINE_UNTRUSTED ? CHANNEL_UNTRUSTED : CHANNEL_LOST;
        if (news == ORR_LINE_PACKET && count > WIRE_MAX_SERVER_PACKET)
            return CHANNEL_MALFORMED;
        c->rest = wire_read(bytes, news == ORR_LINE_PACKET ? count : 0);
        client->statistics.bytes_in += c->rest.count;
    }
    if (!c->is_open) {
        c->is_open = true;
        return CHANNEL_OPENED;
    }
    c->last = c->rest;
    if (wire_get_message(&c->rest, type, body))
        return CHANNEL_MESSAGE;
    return c->rest.has_failed ? CHANNEL_MALFORMED : CHANNEL_QUIET;
}

void channel_put_back(channel *c)
{
    c->rest = c->last;
}

const char *channel_why(const channel *c, channel_news news)
{
    if (news == CHANNEL_MALFORMED)
        return "the server sent a malformed packet";
    const char *why = c->carrier->why(c->line);
    return why ? why : "the line is lost";
}

wire_writer *channel_begin(orr_client *client)
{
    wire_clear(&client->message);
    return &client->message;
}

void channel_add(orr_client *client, uint32_t type)
{
    if (!client->message.has_failed)
        wire_put_message(&client->packet, type, client->message.bytes, client->message.count);
}

void channel_flush(orr_client *client, channel *c, bool is_reliable)
{
    wire_writer *packet = &client->packet;
    if (c->is_open && packet->count && packet->count <= WIRE_MAX_CLIENT_PACKET) {
        c->carrier->send(c->line, packet->bytes, (uint32_t)packet->count, is_reliable);
        client->statistics.bytes_out += packet->count;
    }
    wire_clear(packet);
}

void channel_send(orr_client *client, channel *c, uint32_t type)
{
    channel_add(client, type);
    channel_flush(client, c, true);
}

void channel_send_hello(orr_client *client, channel *c, wire_way way, const void *credential,
                        size_t count)
{
    wire_writer *w = channel_begin(client);
    wire_put_n(w, WIRE_VERSION);
    wire_put_int(w, way, 1);
    wire_put_text(w, client->name);
    wire_put_bytes(w, credential, count);
    channel_send(client, c, WIRE_HELLO);
}
