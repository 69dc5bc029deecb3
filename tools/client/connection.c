#include "self.h"

#include <stdio.h>

#define WELCOME_NS (15 * ORR_SECOND)
#define SHORTEST_QUIT_NS ORR_SECOND
#define LONGEST_QUIT_NS (5 * ORR_SECOND)
#define FIRST_PAUSE_NS (125 * ORR_MILLISECOND)

enum {
    MAX_DOUBLINGS = 5,
    QUIT_ROUND_TRIPS = 12,  /* in which a bye that is lost is sent several times more */
    MAX_MESSAGES = 1 << 14, /* in a poll */
};

bool connection_is_up(const orr_client *client)
{
    return client->state > ORR_CLIENT_PENDING_HANDSHAKE && client->state < ORR_CLIENT_CLOSED &&
           !client->connection.is_quitting;
}

static void hang_up(orr_client *client, orr_client_state state)
{
    channel_close(&client->connection.channel);
    channel_close(&client->handoff.channel);
    client->replication.owes_receipt = false;
    client_enter(client, state);
}

void connection_close(orr_client *client, uint32_t reason, const char *why)
{
    if (client->state == ORR_CLIENT_CLOSED)
        return;
    const bool has_quit = client->connection.is_quitting;
    client->reason = has_quit ? ORR_CLIENT_QUIT : reason;
    snprintf(client->why, sizeof client->why, "%s", has_quit ? "the client has quit" : why);
    hang_up(client, ORR_CLIENT_CLOSED);
}

/* Tries to resume, if there is a Soul to come back to and time to do it in. */
static void lose(orr_client *client, uint32_t reason, const char *why)
{
    connection *c = &client->connection;
    if (!c->tries)
        c->lost_ns = client->now_ns;
    else if (connection_is_up(client) && reason != WIRE_TIMED_OUT && reason != WIRE_STALLED)
        c->lost_ns += client->now_ns - c->welcomed_ns; /* to load, or to wait for the mode */
    if (!c->was_welcomed || c->way != WIRE_RESUME || c->is_quitting ||
        client->now_ns - c->lost_ns >= client->options.resume_ns) {
        connection_close(client, reason, why);
        return;
    }
    /* Each account waits for a time of its own, so that a crowd does not come back all at once. */
    const int64_t pause_ns = FIRST_PAUSE_NS
                             << (c->tries < MAX_DOUBLINGS ? c->tries : MAX_DOUBLINGS);
    c->deadline_ns = client->now_ns + pause_ns / 128 * (int64_t)(64 + client->account % 64);
    c->tries++;
    hang_up(client, ORR_CLIENT_PENDING_HANDSHAKE);
}

void connection_move(orr_client *client, channel *to)
{
    connection *c = &client->connection;
    const channel moved = *to;
    *to = (channel){0};
    hang_up(client, ORR_CLIENT_PENDING_HANDSHAKE);
    c->channel = moved;
    c->way = WIRE_KNOCK;
    c->credential_bytes = 0;
    c->deadline_ns = client->now_ns + WELCOME_NS;
}

void orr_client_quit(orr_client *client)
{
    connection *c = &client->connection;
    if (c->is_quitting || client->state == ORR_CLIENT_CLOSED)
        return;
    c->is_quitting = true;
    const int64_t wait_ns = SHORTEST_QUIT_NS + QUIT_ROUND_TRIPS * client->timing.round_trip_ns;
    c->deadline_ns = client->now_ns + (wait_ns < LONGEST_QUIT_NS ? wait_ns : LONGEST_QUIT_NS);
    wire_writer *w = channel_begin(client);
    wire_put_n(w, WIRE_QUIT);
    wire_put_text(w, "");
    channel_send(client, &c->channel, WIRE_BYE);
    if (!c->channel.is_open)
        connection_close(client, ORR_CLIENT_QUIT, "");
}

static void hear_welcome(orr_client *client, wire_reader *r)
{
    connection *c = &client->connection;
    if (wire_get_n(r, UINT64_MAX) != WIRE_VERSION) {
        connection_close(client, WIRE_OTHER_VERSION, "the server speaks another version");
        return;
    }
    wire_get_text(r, client->room, sizeof client->room);
    client->soul = wire_get_int(r, 8);
    client->account = wire_get_int(r, 8);
    const int64_t interval_ns = (int64_t)wire_get_n(r, TIMING_MAX_INTERVAL_NS);
    const uint64_t frame = wire_get_n(r, TIMING_MAX_FRAME);
    wire_get_int(r, 1); /* is_resumed: the client knows which way it came */
    const wire_reader token = wire_get_bytes(r);
    if (!interval_ns || token.count > sizeof c->credential)
        wire_fail(r);
    if (r->has_failed)
        return;

    client->statistics.resumes += c->way == WIRE_RESUME;
    client->statistics.handoffs += c->way == WIRE_KNOCK;
    memcpy(c->credential, token.bytes, token.count);
    c->credential_bytes = (uint32_t)token.count;
    c->way = WIRE_RESUME;
    c->was_welcomed = true;
    c->welcomed_ns = client->now_ns;
    timing_start(&client->timing, frame, interval_ns, client->now_ns);
    input_restart(&client->input);
    client->input.serial = 0;
    events_add(&client->events, (orr_client_event){.kind = ORR_CLIENT_WELCOME});
    client_enter(client, ORR_CLIENT_SYNCHRONIZING);
}

static void hear_bye(orr_client *client, wire_reader *r)
{
    char why[CLIENT_MAX_TEXT];
    const uint32_t reason = client_read_bye(r, why);
    if ((reason >= WIRE_FULL && reason <= WIRE_STALLED) || reason == WIRE_STOPPING)
        lose(client, reason, why);
    else if (!r->has_failed)
        connection_close(client, reason, why);
}

static void hear(orr_client *client, uint32_t type, wire_reader *r)
{
    if (type == WIRE_BYE)
        hear_bye(client, r);
    else if (connection_is_up(client))
        dispatch_message(client, type, r);
    else if (type == WIRE_WELCOME && !client->connection.is_quitting)
        hear_welcome(client, r);
    if (r->has_failed) {
        char why[CLIENT_MAX_TEXT];
        snprintf(why, sizeof why, "the server's message of type %u is malformed, or past a limit",
                 (unsigned)type);
        connection_close(client, ORR_CLIENT_BROKEN, why);
    }
}

/* False once this poll should take no more. */
static bool receive(orr_client *client)
{
    connection *c = &client->connection;
    uint32_t type;
    wire_reader body;
    const channel_news news = channel_receive(client, &c->channel, &type, &body);
    if (news == CHANNEL_OPENED) {
        channel_send_hello(client, &c->channel, c->way, c->credential, c->credential_bytes);
    } else if (news == CHANNEL_MESSAGE && type == WIRE_RULES && client->events.has_messages) {
        channel_put_back(&c->channel); /* until the game has read them, by the rules that it has */
        return false;
    } else if (news == CHANNEL_MESSAGE) {
        hear(client, type, &body);
    } else if (news == CHANNEL_LOST) {
        lose(client, ORR_CLIENT_UNREACHABLE, channel_why(&c->channel, news));
    } else if (news != CHANNEL_QUIET) {
        connection_close(client,
                         news == CHANNEL_UNTRUSTED ? ORR_CLIENT_UNTRUSTED : ORR_CLIENT_BROKEN,
                         channel_why(&c->channel, news));
    }
    return news != CHANNEL_QUIET && !events_are_many(&client->events);
}

static void dial(orr_client *client)
{
    connection *c = &client->connection;
    const char *why = channel_open(client, &c->channel);
    c->deadline_ns = client->now_ns + WELCOME_NS;
    if (why)
        lose(client, c->was_welcomed ? ORR_CLIENT_UNREACHABLE : ORR_CLIENT_BAD_OPTIONS, why);
}

void connection_poll(orr_client *client)
{
    connection *c = &client->connection;
    if (client->state == ORR_CLIENT_CLOSED)
        return;
    if (!c->channel.line && client->now_ns >= c->deadline_ns)
        dial(client);
    for (int left = MAX_MESSAGES; left && receive(client);)
        left--;
    if (c->channel.line && !connection_is_up(client) && client->now_ns >= c->deadline_ns)
        lose(client, ORR_CLIENT_UNREACHABLE, "the server does not answer");
}
