/* What a server says once it has welcomed the client. */
#include "self.h"

static void drop_body(orr_client *client)
{
    if (client->body)
        events_add(&client->events,
                   (orr_client_event){.kind = ORR_CLIENT_BODY_LOST, .key = client->body});
    client->body = client->body_entity = 0;
    client->prediction.stage = PREDICTION_OFF;
}

static void hear_confirm(orr_client *client, wire_reader *r)
{
    const uint64_t construct = wire_get_int(r, 8);
    const uint64_t entity = wire_get_int(r, 8);
    place at;
    for (int axis = 0; axis < 2; axis++)
        at.at[axis] = (orr_fixed)wire_get_int(r, 4);
    const uint64_t frame = wire_get_n(r, TIMING_MAX_FRAME);
    if (r->has_failed)
        return;
    drop_body(client);
    client->body = construct;
    client->body_entity = entity;
    if (entity)
        prediction_begin(client, PREDICTION_CONFIRMED, at, frame);
    events_add(&client->events,
               (orr_client_event){.kind = ORR_CLIENT_BODY_CONFIRMED, .key = construct});
}

static void hear_reject(orr_client *client, wire_reader *r)
{
    const uint32_t reason = (uint32_t)wire_get_n(r, UINT32_MAX);
    if (client->prediction.stage == PREDICTION_GUESSED)
        client->prediction.stage = PREDICTION_OFF;
    events_add(&client->events,
               (orr_client_event){.kind = ORR_CLIENT_BODY_REFUSED, .code = reason});
}

static void hear_server_ready(orr_client *client, wire_reader *r)
{
    if (wire_get_n(r, UINT64_MAX) != client->level.stage || client->state < ORR_CLIENT_LEVEL_LOADED)
        return;
    client->connection.tries = 0;
    client_enter(client, ORR_CLIENT_PLAYING);
}

static void hear_flow_event(orr_client *client, wire_reader *r)
{
    switch (wire_get_int(r, 1)) {
    case WIRE_TRAVEL:
        drop_body(client);
        input_restart(&client->input);
        level_hear_travel(client, r);
        break;
    case WIRE_SERVER_READY:
        hear_server_ready(client, r);
        break;
    case WIRE_BEGIN_CONFIRM:
        hear_confirm(client, r);
        break;
    case WIRE_BEGIN_REJECT:
        hear_reject(client, r);
        break;
    case WIRE_BODY_LOST:
        drop_body(client);
        break;
    }
}

static void hear_pong(orr_client *client, wire_reader *r)
{
    const bool was_synchronized = timing_is_synchronized(&client->timing);
    timing_hear_pong(&client->timing, r, client->now_ns);
    if (was_synchronized || !timing_is_synchronized(&client->timing))
        return;
    wire_writer *w = channel_begin(client);
    wire_put_int(w, WIRE_SYNCHRONIZED, 1);
    timing_put_results(&client->timing, w);
    channel_send(client, &client->connection.channel, WIRE_FLOW_EVENT);
}

static void hear_refusal(orr_client *client, wire_reader *r)
{
    const uint64_t type = wire_get_n(r, UINT16_MAX);
    const uint32_t reason = (uint32_t)wire_get_n(r, UINT32_MAX);
    events_add(&client->events,
               (orr_client_event){.kind = ORR_CLIENT_REFUSAL, .code = reason, .key = type});
    if (type == WIRE_HANDOFF)
        handoff_hear_refusal(client);
}

void dispatch_message(orr_client *client, uint32_t type, wire_reader *r)
{
    static void (*const hearers[WIRE_FIRST_GAME_TYPE])(orr_client *, wire_reader *) = {
        [WIRE_PONG] = hear_pong,
        [WIRE_RULES] = rules_hear,
        [WIRE_REFUSAL] = hear_refusal,
        [WIRE_FLOW_EVENT] = hear_flow_event,
        [WIRE_LEVEL] = level_hear_part,
        [WIRE_SCHEMA] = replication_hear_schema,
        [WIRE_SNAPSHOT] = replication_hear_snapshot,
        [WIRE_UPDATE] = replication_hear_update,
        [WIRE_HANDOFF] = handoff_hear,
    };
    if (type >= WIRE_FIRST_GAME_TYPE)
        rules_hear_message(client, type, r);
    else if (hearers[type])
        hearers[type](client, r);
}
