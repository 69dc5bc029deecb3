/* Brings a client to Playing, and gives it the fuzzer's messages. Each is a byte that picks its
 * kind, a byte of length, and its body. Some kinds are given a sound head, to get past the checks
 * that chance would not: a session's number, a stamp, or a level's checksum. */
#include "client_script.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct chat {
    double added;
    char words[4];
} chat;

ORR_TYPE(chat_type, chat, ORR_FIELD(chat, added, ORR_F64), ORR_FIELD(chat, words, ORR_CHAR));

static volatile uint32_t sink;

static void touch(const void *bytes, size_t count)
{
    sink = fnv_32(sink, bytes, bytes ? count : 0);
}

static void touch_value(orr_client_value value)
{
    touch(value.text, value.count);
}

static void step(void *user, void *state, const void *input, int64_t delta_ns)
{
    (void)user;
    *(uint32_t *)state += *(const uint8_t *)input * (uint32_t)delta_ns;
}

static void read_event(script *s, const orr_client_event *e)
{
    touch(e->payload, e->bytes);
    touch_value(orr_client_payload_get(s->client, e->name, e->payload, e->bytes, "words", 0));
}

static void read_replica(const orr_client *client, orr_replica replica)
{
    orr_replica_info info = {.size = sizeof info};
    orr_client_layout layout = {.size = sizeof layout};
    orr_client_field field = {.size = sizeof field};
    char path[128];
    if (!orr_client_get_replica(client, replica, &info) ||
        !orr_client_find(client, info.kind, info.key))
        abort();
    for (uint32_t of = 0; orr_client_get_layout(client, of, &layout); of++) {
        for (uint32_t i = 0; orr_client_get_field(client, of, i, &field); i++) {
            snprintf(path, sizeof path, "%s.%s", layout.name, field.name);
            touch_value(orr_client_get(client, replica, path, 0));
            touch_value(orr_client_get(client, replica, path, field.count - 1));
        }
    }
    touch_value(orr_client_get(client, replica, "bag.items.1.kind", 0));
}

static void read_all(const orr_client *client)
{
    orr_replica replicas[64];
    const uint32_t count = orr_client_list(client, NULL, replicas, 64);
    for (uint32_t i = 0; i < count && i < 64; i++)
        read_replica(client, replicas[i]);
    orr_client_level level = {.size = sizeof level};
    orr_client_get_level(client, &level);
    touch(level.terrain, (size_t)level.width * level.height);
    touch(level.whole, level.whole_bytes);
    touch(orr_client_predicted(client, &(orr_point){0}), 8);
}

static void populate(script *s)
{
    put_snapshot(s, WIRE_IS_WHOLE, 0, 2);
    put_body(s, 0, 7, true, 0, 1);
    put_body(s, 0, 8, false, 0, 1);
    script_send(s, WIRE_SNAPSHOT);
    put_update(s, 0, 0, 2);
    put_bag(s, 0, SCRIPT_SOUL);
    put_cells(s, 0, 64, 1);
    script_send(s, WIRE_UPDATE);
    script_confirm(s, 7, 0);
}

static void send_as_level(script *s, wire_reader whole)
{
    put_int(s, WIRE_TRAVEL, 1);
    put_n(s, ++s->stage);
    wire_put_raw(&s->out, "\0\0\1u", 4); /* no mode, no name, and a UUID */
    put_int(s, fnv_64(FNV_64_START, whole.bytes, whole.count), 8);
    put_n(s, whole.count);
    script_send(s, WIRE_FLOW_EVENT);
    put_n(s, s->stage);
    put_n(s, 0);
    wire_put_bytes(&s->out, whole.bytes, whole.count);
    script_send(s, WIRE_LEVEL);
}

static void send_with_head(script *s, uint32_t type, wire_reader body)
{
    if (type == WIRE_SNAPSHOT)
        put_snapshot(s, (uint32_t)wire_get_int(&body, 1), 0, 1 + (uint32_t)(body.count % 3));
    if (type == WIRE_UPDATE)
        put_update(s, (uint32_t)wire_get_int(&body, 1), 0, 1 + (uint32_t)(body.count % 3));
    if (type == WIRE_SCHEMA)
        put_n(s, ++s->session);
    if (type == SCRIPT_CHAT)
        put_int(s, 1, 2);
    for (size_t i = 0; i < body.count; i++)
        put_b(s, body.bytes[i], 8);
    script_send(s, type);
}

static void act(script *s, uint32_t kind, wire_reader body)
{
    static const uint32_t headed[] = {WIRE_SNAPSHOT, WIRE_UPDATE, WIRE_SCHEMA, SCRIPT_CHAT};
    orr_line *newest = &s->lines[s->line_count - 1]; /* which may be a handoff's, or a resume's */
    if (kind < 16) {
        wire_put_raw(&s->out, body.bytes, body.count);
        script_send(s, kind);
    } else if (kind < 24) {
        send_with_head(s, headed[kind % 4], body);
    } else if (kind < 26) {
        script_post(s, &(kind == 24 ? s->line : newest)->to_client, body.bytes, body.count, true);
    } else if (kind == 26) {
        send_as_level(s, body);
    } else if (kind == 27) {
        script_schema(s);
        populate(s);
    } else if (kind == 28) {
        orr_client_describe(s->client, "chat", &chat_type);
        orr_client_send(s->client, "chat", &(chat){-1e300, "hi"}, sizeof(chat));
    } else if (kind == 29) {
        orr_client_set_input(s->client, body.bytes, body.count > 0);
    } else if (kind == 30) {
        s->line->state = ORR_LINE_LOST;
    } else {
        s->commit_ns = s->now_ns += (int64_t)body.count * 50 * ORR_MILLISECOND;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static script s;
    const orr_client_predictor predictor = {sizeof predictor, 8, .step = step};
    script_begin(&s, (orr_client_options){.digest_period_ns = ORR_SECOND});
    s.interval_ns = ORR_MILLISECOND;
    s.on_event = read_event;
    orr_client_predict(s.client, &predictor);
    if (!script_run_until(&s, ORR_CLIENT_PLAYING))
        abort();
    populate(&s);
    for (wire_reader r = wire_read(data, size); r.count;) {
        const uint32_t kind = (uint32_t)wire_get_int(&r, 1) % 32;
        const uint64_t count = wire_get_int(&r, 1);
        act(&s, kind, wire_get_raw(&r, count < r.count ? count : r.count));
        script_run(&s, 2);
    }
    read_all(s.client);
    script_statistics(&s);
    script_end(&s);
    return 0;
}
