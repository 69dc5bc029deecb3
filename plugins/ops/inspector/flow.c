/* /api/flow and /api/game: who is playing, and where to join them. */
#include "look.h"
#include "route.h"
#include "words.h"

static void put_flow(const orr_flow *flow, wire_writer *out)
{
    orr_flow_status status = {.size = sizeof status};
    if (flow->status(flow, &status) != ORR_OK) {
        json_null(out, "flow");
        return;
    }
    json_open(out, "flow", '{');
    json_open(out, "states", '[');
    for (uint32_t i = 0; i < status.depth; i++)
        json_text(out, NULL, status.states[i]);
    json_close(out, ']');
    json_text(out, "mode", status.mode);
    json_text(out, "level", status.level);
    json_bool(out, "paused", status.is_paused);
    json_close(out, '}');
}

static void put_soul(const inspector_self *self, wire_writer *out, orr_soul handle)
{
    orr_soul_info soul = {.size = sizeof soul};
    if (self->souls->get(self->souls, handle, &soul) != ORR_OK)
        return;
    const orr_entity entity = look_at_body(self, &soul);
    json_open(out, NULL, '{');
    json_handle(out, "soul", handle);
    json_digits(out, "account", soul.account);
    json_text(out, "name", soul.name);
    json_count(out, "team", soul.team);
    json_bool(out, "local", soul.is_local);
    json_bool(out, "joined", soul.has_joined);
    json_bool(out, "dropped", soul.is_dropped);
    json_handle(out, "body", soul.body);
    if (entity)
        json_count(out, "entity", orr_entity_index(entity));
    else
        json_null(out, "entity");
    json_close(out, '}');
}

static void put_connection(void *out, const orr_connection *connection)
{
    json_open(out, NULL, '{');
    json_handle(out, "soul", connection->soul);
    json_text(out, "transport", connection->transport);
    json_text(out, "address", connection->address);
    json_text(out, "state", words_connection(connection->state));
    json_real(out, "round_trip_ms", (double)connection->round_trip_ns / ORR_MILLISECOND);
    json_count(out, "bytes_in", connection->bytes_in);
    json_count(out, "bytes_out", connection->bytes_out);
    json_count(out, "queued_bytes", connection->queued_bytes);
    json_close(out, '}');
}

typedef struct roll_call {
    const inspector_self *self;
    wire_writer *out;
} roll_call;

/* `flow` lists only those who have joined. */
static void put_arriving_soul(void *user, const orr_connection *connection)
{
    const roll_call *call = user;
    const orr_souls *souls = call->self->souls;
    orr_soul_info soul = {.size = sizeof soul};
    if (souls->get(souls, connection->soul, &soul) == ORR_OK && !soul.has_joined)
        put_soul(call->self, call->out, connection->soul);
}

void flow_gather(orr_context *orr, const char *argument, reply *r)
{
    (void)argument;
    const inspector_self *self = orr->self;
    const orr_soul_list list = look_at_souls(self);
    wire_writer *out = &r->body;
    json_begin(out);
    put_flow(self->flow, out);
    json_open(out, "souls", '[');
    for (uint32_t i = 0; i < list.count; i++)
        put_soul(self, out, list.souls[i]);
    self->net->connections(self->net, put_arriving_soul, &(roll_call){self, out});
    json_close(out, ']');
    if (self->net->slot.is_available) {
        json_open(out, "connections", '[');
        self->net->connections(self->net, put_connection, out);
        json_close(out, ']');
    } else {
        json_null(out, "connections");
    }
    json_close(out, '}');
}

void game_gather(orr_context *orr, const char *argument, reply *r)
{
    (void)argument;
    const orr_reflect *reflect = ((const inspector_self *)orr->self)->reflect;
    const int64_t port = look_up_metric(reflect, "websocket", "port");
    if (!port) {
        reply_fail(r, 404, "no browser can join this server; set websocket = on under [plugins]");
        return;
    }
    char certificate[PATH_MAX];
    look_up_setting(reflect, "websocket", "certificate", certificate);
    json_begin(&r->body);
    json_integer(&r->body, "port", port);
    json_bool(&r->body, "tls", certificate[0]);
    json_close(&r->body, '}');
}
