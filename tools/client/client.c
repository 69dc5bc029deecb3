/* A client's life, and its poll. */
#include "self.h"

#include <stdarg.h>
#include <stdio.h>

#define RESUME_NS (30 * ORR_SECOND)

static size_t shared_bytes(const void *theirs, size_t our_bytes)
{
    uint32_t size = 0;
    if (theirs)
        memcpy(&size, theirs, sizeof size);
    return size < our_bytes ? size : our_bytes;
}

void client_give(void *theirs, const void *ours, size_t our_bytes)
{
    const size_t head = sizeof(uint32_t);
    const size_t bytes = shared_bytes(theirs, our_bytes);
    if (theirs && bytes > head)
        memcpy((char *)theirs + head, (const char *)ours + head, bytes - head);
}

void client_take(void *ours, size_t our_bytes, const void *theirs)
{
    memset(ours, 0, our_bytes);
    if (theirs)
        memcpy(ours, theirs, shared_bytes(theirs, our_bytes));
}

orr_status client_fail(orr_client *client, orr_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(client->error, sizeof client->error, format, arguments);
    va_end(arguments);
    return status;
}

const char *orr_client_error(const orr_client *client)
{
    return client->error;
}

uint32_t client_read_bye(wire_reader *r, char *why)
{
    const uint32_t reason = (uint32_t)wire_get_n(r, UINT32_MAX);
    const wire_reader text = wire_get_bytes(r);
    snprintf(why, CLIENT_MAX_TEXT, "the server has said bye, for reason %u", (unsigned)reason);
    for (size_t i = 0; i < text.count && i < CLIENT_MAX_TEXT - 1; i++) {
        why[i] = (char)(text.bytes[i] < ' ' || text.bytes[i] == 0x7f ? '?' : text.bytes[i]);
        why[i + 1] = '\0';
    }
    return reason;
}

void client_enter(orr_client *client, orr_client_state state)
{
    if (state != client->state)
        events_add(&client->events, (orr_client_event){.kind = ORR_CLIENT_STATE, .code = state});
    client->state = state;
}

/* Gives what is wrong, or null. */
static const char *take_options(orr_client *client)
{
    const orr_client_options *o = &client->options;
    const orr_carrier *own = &client->carrier;
    connection *c = &client->connection;
    if (!o->address || strlen(o->address) >= sizeof c->channel.address)
        return "the options need their size, and an address of at most 511 bytes";
    if (o->name && strlen(o->name) > WIRE_MAX_NAME)
        return "a name has at most 31 bytes";
    if (o->credential_bytes > (o->credential ? sizeof c->credential : 0))
        return "a credential has at most 1,024 bytes";
    client_take(&client->carrier, sizeof client->carrier, o->carrier);
    if (o->carrier && !(own->open && own->receive && own->send && own->why && own->close))
        return "a carrier needs its size, and all of its functions";

    snprintf(c->channel.address, sizeof c->channel.address, "%s", o->address);
    snprintf(client->name, sizeof client->name, "%s", o->name ? o->name : "");
    if (o->credential_bytes)
        memcpy(c->credential, o->credential, o->credential_bytes);
    c->credential_bytes = o->credential_bytes;
    c->way = o->is_resuming ? WIRE_RESUME : WIRE_JOIN;
    c->deadline_ns = INT64_MIN;
    return NULL;
}

orr_client *orr_client_create(const orr_client_options *options)
{
    orr_client *client = calloc(1, sizeof *client);
    if (!client)
        return NULL;
    client_take(&client->options, sizeof client->options, options);
    if (!client->options.resume_ns)
        client->options.resume_ns = RESUME_NS;
    client->level.mode = client->level.name = client->level.uuid = "";
    const char *fault = take_options(client);
    if (fault)
        connection_close(client, ORR_CLIENT_BAD_OPTIONS, fault);
    return client;
}

void orr_client_destroy(orr_client *client)
{
    if (!client)
        return;
    channel_close(&client->connection.channel);
    handoff_free(&client->handoff);
    events_free(&client->events);
    scene_free(&client->scene);
    prediction_free(&client->prediction);
    rules_free(&client->rules);
    level_free(&client->level);
    input_free(&client->input);
    wire_free(&client->message);
    wire_free(&client->packet);
    free(client);
}

/* All that it sends shares a packet. */
static void play(orr_client *client)
{
    const bool is_playing = client->state == ORR_CLIENT_PLAYING;
    const uint64_t before = client->timing.frame;
    timing_advance(&client->timing, client->now_ns);
    const bool is_new_frame = client->timing.frame != before;

    if (is_playing && is_new_frame)
        input_commit(client);
    if (is_playing)
        prediction_advance(client);

    if (timing_put_ping(&client->timing, channel_begin(client), is_playing, client->now_ns))
        channel_add(client, WIRE_PING);
    const bool has_receipt = replication_add_receipt(client);
    if (is_playing)
        input_add(client, is_new_frame, has_receipt);
    channel_flush(client, &client->connection.channel, false);
}

void orr_client_poll(orr_client *client, int64_t now_ns)
{
    client->now_ns = now_ns;
    events_begin_poll(&client->events);
    connection_poll(client);
    if (client->events.has_failed)
        connection_close(client, ORR_CLIENT_BROKEN, "out of memory");
    if (connection_is_up(client)) {
        handoff_poll(client);
        play(client);
    }
    events_end_poll(&client->events);
}

void orr_client_get_status(const orr_client *client, orr_client_status *out)
{
    const connection *c = &client->connection;
    const bool can_resume = c->way == WIRE_RESUME;
    const orr_client_status status = {
        .state = client->state,
        .reason = client->reason,
        .why = client->why,
        .room = client->room,
        .soul = client->soul,
        .account = client->account,
        .body = client->body,
        .body_entity = client->body_entity,
        .resume_token = can_resume ? c->credential : NULL,
        .resume_token_bytes = can_resume ? c->credential_bytes : 0,
        .interval_ns = client->timing.interval_ns,
        .frame = client->timing.frame,
        .snapshot_frame = client->timing.snapshot_frame,
        .shown_frame = client->timing.shown_frame,
    };
    client_give(out, &status, sizeof status);
}

void orr_client_get_statistics(const orr_client *client, orr_client_statistics *out)
{
    orr_client_statistics statistics = client->statistics;
    statistics.lead_frames = timing_lead_frames(&client->timing);
    statistics.round_trip_ns = client->timing.round_trip_ns;
    statistics.offset_ns = timing_offset_ns(&client->timing);
    client_give(out, &statistics, sizeof statistics);
}
