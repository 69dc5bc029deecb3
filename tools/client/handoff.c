#include "self.h"

#define KNOCKING_NS (5 * ORR_SECOND)
#define TICKET_NS (15 * ORR_SECOND)

enum {
    MAX_MESSAGES = 16, /* in a poll */
};

void handoff_free(handoff *h)
{
    channel_close(&h->channel);
    wire_free(&h->offer);
}

static void pass_on(orr_client *client, channel *to, wire_step step, const void *bytes,
                    size_t count)
{
    wire_writer *w = channel_begin(client);
    wire_put_int(w, step, 1);
    wire_put_bytes(w, bytes, count);
    channel_send(client, to, WIRE_HANDOFF);
}

/* `why` may be the line's own, which lasts only until it closes. */
static void note(orr_client *client, const char *why)
{
    client_fail(client, ORR_FAILED, "cannot go over to %.100s: %s", client->handoff.channel.address,
                why);
    channel_close(&client->handoff.channel);
}

static void stay(orr_client *client)
{
    events_add(&client->events, (orr_client_event){.kind = ORR_CLIENT_HANDOFF_FAILED});
}

/* Knocks at the next address that can be used, or else gives up. */
static void try_next(orr_client *client, const char *why)
{
    handoff *h = &client->handoff;
    note(client, why);
    while (h->untried_count) {
        h->untried_count--;
        wire_get_text(&h->untried, h->channel.address, sizeof h->channel.address);
        h->deadline_ns = client->now_ns + KNOCKING_NS;
        why = channel_open(client, &h->channel);
        if (!why)
            return;
        note(client, why);
    }
    pass_on(client, &client->connection.channel, WIRE_FAILURE, client->error,
            strlen(client->error));
    stay(client);
}

static void hear_offer(orr_client *client, wire_reader *r)
{
    handoff *h = &client->handoff;
    wire_get_text(r, h->channel.address, sizeof h->channel.address); /* the room, for a message */
    h->untried_count = wire_get_n(r, WIRE_MAX_ADDRESSES);
    wire_clear(&h->offer);
    wire_put_raw(&h->offer, r->bytes, r->count);
    wire_reader rest = h->untried = wire_read(h->offer.bytes, h->offer.count);
    for (uint64_t i = 0; i < h->untried_count; i++)
        wire_get_bytes(&rest);
    h->pass = wire_get_bytes(&rest);
    if (r->has_failed || rest.has_failed || h->pass.count > CONNECTION_MAX_CREDENTIAL) {
        wire_fail(r);
        return;
    }
    h->is_accepted = false;
    try_next(client, "it has no address");
}

void handoff_hear(orr_client *client, wire_reader *r)
{
    handoff *h = &client->handoff;
    const uint64_t step = wire_get_int(r, 1);
    if (step == WIRE_OFFER && !r->has_failed)
        hear_offer(client, r);
    if (step != WIRE_TICKET || !h->is_accepted || !h->channel.line)
        return;
    const wire_reader sealed = wire_get_bytes(r);
    if (r->has_failed)
        return;
    pass_on(client, &h->channel, WIRE_TICKET, sealed.bytes, sealed.count);
    connection_move(client, &h->channel);
}

void handoff_hear_refusal(orr_client *client)
{
    if (!client->handoff.channel.line)
        return;
    note(client, "this server does not take its acceptance");
    stay(client);
}

/* From the new server. */
static void hear_answer(orr_client *client, uint32_t type, wire_reader *r)
{
    handoff *h = &client->handoff;
    if (type == WIRE_BYE) {
        char why[CLIENT_MAX_TEXT];
        client_read_bye(r, why);
        try_next(client, why);
    }
    if (type != WIRE_HANDOFF || wire_get_int(r, 1) != WIRE_ACCEPTANCE || h->is_accepted)
        return;
    const wire_reader sealed = wire_get_bytes(r);
    if (r->has_failed || sealed.count > CHANNEL_MAX_PAYLOAD) {
        try_next(client, "its acceptance is malformed");
        return;
    }
    pass_on(client, &client->connection.channel, WIRE_ACCEPTANCE, sealed.bytes, sealed.count);
    h->is_accepted = true;
    h->untried_count = 0;
    h->deadline_ns = client->now_ns + TICKET_NS;
}

void handoff_poll(orr_client *client)
{
    handoff *h = &client->handoff;
    for (int left = MAX_MESSAGES; left; left--) {
        uint32_t type;
        wire_reader body;
        const channel_news news = channel_receive(client, &h->channel, &type, &body);
        if (news == CHANNEL_QUIET)
            break;
        if (news == CHANNEL_OPENED)
            channel_send_hello(client, &h->channel, WIRE_KNOCK, h->pass.bytes, h->pass.count);
        else if (news == CHANNEL_MESSAGE)
            hear_answer(client, type, &body);
        else
            try_next(client, channel_why(&h->channel, news));
    }
    if (h->channel.line && client->now_ns >= h->deadline_ns)
        try_next(client, "there is no answer");
}
