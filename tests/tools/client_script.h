/* A scripted server behind a carrier, on virtual time. Left alone, it leads a client to Playing. */
#ifndef TESTS_CLIENT_SCRIPT_H
#define TESTS_CLIENT_SCRIPT_H

#include "../../plugins/common/wire.h"

#include <orrery/client.h>

#include <stdio.h>

enum {
    SCRIPT_LINES = 32,
    SCRIPT_TYPES = 256,
    SCRIPT_EVENTS = 16,
    SCRIPT_FRAMES = 2048, /* for which input is remembered */
    SCRIPT_SOUL = 0x10001,
    SCRIPT_ACCOUNT = 77,
    SCRIPT_CHAT = 128,
};

/* The tables of its schema. */
enum {
    BODY,
    BAG,
    SCORE,
    CELLS
};

typedef struct packet {
    struct packet *next;
    int64_t due_ns;
    uint32_t count;
    uint8_t bytes[];
} packet;

typedef struct script script;

struct orr_line {
    script *script;
    char address[64];
    orr_line_news state;
    bool is_closed;
    packet *to_client;
    packet *to_server;
    packet *shown;
};

struct script {
    orr_client *client;
    orr_carrier carrier;
    orr_line lines[SCRIPT_LINES];
    uint32_t line_count;
    orr_line *line;         /* that has last been welcomed */
    orr_line_news new_line; /* what becomes of each */

    int64_t now_ns;
    int64_t delay_ns; /* each way */
    int64_t jitter_ns;
    uint32_t loss_percent;
    uint64_t dice;

    uint64_t frame;
    int64_t interval_ns;
    int64_t commit_ns; /* the next */
    bool is_paused;
    bool has_ping;
    uint64_t echo;
    int64_t pinged_ns;
    void (*on_frame)(script *s);

    bool is_swapped; /* so its input, its chat and its `body` have a new first field */
    uint8_t level;
    uint32_t stage;
    uint32_t session;
    uint32_t number; /* of the latest snapshot */
    uint32_t welcomes;
    uint32_t fetches;
    uint64_t serial;
    uint32_t late_inputs;
    int8_t moves[SCRIPT_FRAMES]; /* by frame */

    wire_writer out;
    uint32_t bit_count;              /* in the last byte of `out` */
    wire_writer heard[SCRIPT_TYPES]; /* the latest of each type */
    uint32_t heard_counts[SCRIPT_TYPES];
    uint32_t event_counts[SCRIPT_EVENTS];
    char story[4096]; /* spawns and despawns, as "+7 -7 " */
    void (*on_event)(script *s, const orr_client_event *event);
};

/* The network */

static inline uint64_t script_roll(script *s, uint64_t bound)
{
    s->dice = s->dice * UINT64_C(6364136223846793005) + 1;
    return bound ? (s->dice >> 24) % bound : 0;
}

static inline void script_post(script *s, packet **queue, const void *bytes, size_t count,
                               bool is_reliable)
{
    if (!is_reliable && script_roll(s, 100) < s->loss_percent)
        return;
    while (*queue)
        queue = &(*queue)->next;
    packet *p = malloc(sizeof *p + count);
    if (!p)
        abort();
    *p = (packet){.due_ns = s->now_ns + s->delay_ns, .count = (uint32_t)count};
    p->due_ns += (int64_t)script_roll(s, (uint64_t)s->jitter_ns);
    if (count)
        memcpy(p->bytes, bytes, count);
    *queue = p;
}

static inline packet *script_take(packet **queue, int64_t now_ns)
{
    packet *p = *queue && (*queue)->due_ns <= now_ns ? *queue : NULL;
    if (p)
        *queue = p->next;
    return p;
}

/* It takes every address, so that the client never opens a socket. */
static inline orr_line *script_open(void *user, const char *address, const char **why)
{
    script *s = user;
    (void)why;
    s->line_count -= s->line_count == SCRIPT_LINES;
    orr_line *line = &s->lines[s->line_count++];
    line->script = s;
    line->state = strstr(address, "down") ? ORR_LINE_LOST : s->new_line;
    line->is_closed = false;
    snprintf(line->address, sizeof line->address, "%s", address);
    return line;
}

static inline orr_line_news script_receive(orr_line *line, const void **bytes, uint32_t *count)
{
    free(line->shown);
    line->shown = script_take(&line->to_client, line->script->now_ns);
    if (!line->shown)
        return line->to_client ? ORR_LINE_QUIET : line->state;
    *bytes = line->shown->bytes;
    *count = line->shown->count;
    return ORR_LINE_PACKET;
}

static inline void script_carry(orr_line *line, const void *bytes, uint32_t count, bool is_reliable)
{
    script_post(line->script, &line->to_server, bytes, count, is_reliable);
}

static inline const char *script_why(orr_line *line)
{
    (void)line;
    return "the script has cut it";
}

static inline void script_close(orr_line *line)
{
    free(line->shown);
    line->shown = NULL;
    line->is_closed = true;
}

/* Writing a message */

static inline void put_n(script *s, uint64_t value)
{
    wire_put_n(&s->out, value);
}

static inline void put_int(script *s, uint64_t value, size_t bytes)
{
    wire_put_int(&s->out, value, bytes);
}

static inline void put_text(script *s, const char *text)
{
    wire_put_text(&s->out, text);
}

static inline void put_b(script *s, uint64_t value, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++, s->bit_count = (s->bit_count + 1) % 8) {
        if (!s->bit_count)
            put_int(s, 0, 1);
        s->out.bytes[s->out.count - 1] |= (uint8_t)((value >> i & 1) << s->bit_count);
    }
}

static inline uint32_t top_bit(uint64_t value)
{
    return value > 1 ? 1 + top_bit(value >> 1) : 0;
}

static inline void put_g(script *s, uint64_t value, uint32_t order)
{
    const uint64_t raised = value + (UINT64_C(1) << order);
    put_b(s, 0, top_bit(raised) - order);
    put_b(s, 1, 1);
    put_b(s, raised, top_bit(raised));
}

static inline void put_w(script *s, uint64_t value)
{
    put_b(s, value != 0, 1);
    put_b(s, top_bit(value), value ? 6 : 0);
    put_b(s, value, top_bit(value));
}

static inline uint64_t zigzag(int64_t value)
{
    return value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1;
}

static inline void put_blob(script *s, const char *bytes, size_t count)
{
    put_w(s, count);
    for (size_t i = 0; i < count; i++)
        put_b(s, (uint8_t)bytes[i], 8);
}

static inline void script_send_on(script *s, orr_line *line, uint32_t type)
{
    wire_writer whole = {0};
    wire_put_message(&whole, type, s->out.bytes, s->out.count);
    script_post(s, &line->to_client, whole.bytes, whole.count,
                type != WIRE_SNAPSHOT && type != WIRE_PONG);
    wire_free(&whole);
    wire_clear(&s->out);
    s->bit_count = 0;
}

static inline void script_send(script *s, uint32_t type)
{
    script_send_on(s, s->line, type);
}

/* What the server says */

static inline void put_field(script *s, const char *name, orr_kind kind, uint32_t offset,
                             uint32_t count)
{
    put_text(s, name);
    put_int(s, kind, 1);
    put_n(s, offset);
    put_n(s, count);
}

/* The head of a layout that a swap gives four more bytes. Gives the offset of its own fields. */
static inline uint32_t put_growing_layout(script *s, uint32_t bytes, uint32_t field_count)
{
    const uint32_t offset = s->is_swapped ? 4 : 0;
    put_int(s, 1 + s->is_swapped, 2);
    put_n(s, offset + bytes);
    put_n(s, field_count + s->is_swapped);
    if (s->is_swapped)
        put_field(s, "added", ORR_U32, 0, 1);
    return offset;
}

static inline void script_rules(script *s)
{
    put_field(s, "move", ORR_I8, put_growing_layout(s, 1, 1), 1);
    put_field(s, "colour", ORR_U16, put_growing_layout(s, 2, 1), 1);
    put_n(s, 1);
    put_n(s, SCRIPT_CHAT);
    put_text(s, "chat");
    put_int(s, WIRE_MAY_BE_SAID, 1);
    const uint32_t offset = put_growing_layout(s, 16, 3);
    put_field(s, "words", ORR_CHAR, offset, 8);
    put_field(s, "to.0.volume", ORR_I16, offset + 8, 2);
    put_field(s, "to.1.volume", ORR_I16, offset + 12, 2);
    script_send(s, WIRE_RULES);
}

static inline void script_welcome(script *s, orr_line *line)
{
    s->line = line;
    s->serial = 0;
    put_n(s, WIRE_VERSION);
    put_text(s, "hall");
    put_int(s, SCRIPT_SOUL, 8);
    put_int(s, SCRIPT_ACCOUNT, 8);
    put_n(s, (uint64_t)s->interval_ns);
    put_n(s, s->frame);
    put_int(s, 0, 1);
    wire_put_bytes(&s->out, (char[]){'t', (char)('0' + ++s->welcomes)}, 2);
    script_send(s, WIRE_WELCOME);
    script_rules(s);
}

enum {
    SCRIPT_LEVEL_BYTES = 15
};

/* 10 by 8, with 64 cells of ground and 16 blocked. Its landmark's x is the level's number. */
#define SCRIPT_LEVEL(number)                                                                       \
    ((const uint8_t[]){10, 8, 1, (number), 0, 2, 0, 1, 3, 0, 4, 0, 2, 63 << 2, 15 << 2 | 3})

static inline void script_travel(script *s, uint8_t level)
{
    s->level = level;
    s->serial = 0;
    put_int(s, WIRE_TRAVEL, 1);
    put_n(s, ++s->stage);
    put_text(s, "race");
    put_text(s, "track");
    put_text(s, (char[]){(char)('a' + level), 0});
    put_int(s, fnv_64(FNV_64_START, SCRIPT_LEVEL(level), SCRIPT_LEVEL_BYTES), 8);
    put_n(s, SCRIPT_LEVEL_BYTES);
    script_send(s, WIRE_FLOW_EVENT);
}

static inline void script_level(script *s)
{
    s->fetches++;
    for (uint32_t offset = 0; offset < SCRIPT_LEVEL_BYTES; offset += 5) {
        put_n(s, s->stage);
        put_n(s, offset);
        wire_put_bytes(&s->out, SCRIPT_LEVEL(s->level) + offset, 5);
        script_send(s, WIRE_LEVEL);
    }
}

static inline void put_column(script *s, const char *name, orr_kind kind, uint32_t count)
{
    put_text(s, name);
    put_int(s, kind, 1);
    put_int(s, strcmp(name, "secret") == 0, 1);
    put_n(s, count);
}

static inline void put_table(script *s, const char *name, uint32_t field_count)
{
    put_text(s, name);
    put_n(s, field_count);
}

static inline void script_schema(script *s)
{
    s->number = 0;
    put_n(s, ++s->session);
    put_n(s, 4);
    put_table(s, "race.body", 2 + s->is_swapped);
    if (s->is_swapped)
        put_column(s, "added", ORR_U32, 1);
    put_column(s, "speed", ORR_I32, 1);
    put_column(s, "secret", ORR_BOOL, 1);
    put_table(s, "bag", 5);
    put_column(s, "owner", ORR_CHAR, 8);
    put_column(s, "note", ORR_STRING, 1);
    put_column(s, "weights", ORR_F32, 2);
    put_column(s, "lock", ORR_HANDLE, 1);
    put_column(s, "items", ORR_LIST, 1);
    wire_put_raw(&s->out, "\0\0\2\1", 4); /* a stamp, two bytes and one field */
    put_field(s, "kind", ORR_U8, 1, 1);
    put_table(s, "race.score", 1);
    put_column(s, "points", ORR_I64, 1);
    put_table(s, "cells", 1);
    put_column(s, "terrain", ORR_U8, WIRE_CELLS);
    script_send(s, WIRE_SCHEMA);
}

static inline void script_event(script *s, wire_event event, uint64_t number)
{
    put_int(s, event, 1);
    put_n(s, number);
    script_send(s, WIRE_FLOW_EVENT);
}

static inline void script_confirm(script *s, uint64_t entity, orr_fixed x)
{
    put_int(s, WIRE_BEGIN_CONFIRM, 1);
    put_int(s, 1000 + entity, 8);
    put_int(s, entity, 8);
    put_int(s, (uint32_t)x, 8);
    put_n(s, s->frame);
    script_send(s, WIRE_FLOW_EVENT);
}

static inline void script_bye(script *s, orr_line *line, wire_reason reason)
{
    put_n(s, reason);
    put_text(s, "so\x1blong");
    script_send_on(s, line, WIRE_BYE);
    line->state = ORR_LINE_LOST;
}

static inline void put_record_count(script *s, uint32_t flags, uint32_t digest, uint32_t count)
{
    put_int(s, digest, flags & WIRE_HAS_DIGEST ? 4 : 0);
    put_b(s, 0, 10); /* both orders */
    put_g(s, count, 4);
}

/* Its usual age is 1. */
static inline void put_snapshot(script *s, uint32_t flags, uint32_t digest, uint32_t count)
{
    put_n(s, s->session);
    put_n(s, ++s->number);
    put_n(s, s->frame);
    put_int(s, flags, 1);
    put_int(s, 1, 1);
    put_record_count(s, flags, digest, count);
}

static inline void put_update(script *s, uint32_t flags, uint32_t digest, uint32_t count)
{
    put_n(s, s->session);
    put_int(s, flags, 1);
    put_record_count(s, flags, digest, count);
}

/* Up to its place, with one table. */
static inline void put_entry(script *s, uint32_t gap, wire_object_kind kind, uint64_t key,
                             bool is_own, uint32_t table)
{
    put_g(s, gap, 0);
    put_b(s, 2, 2);
    put_b(s, kind, 3);
    put_w(s, (uint32_t)key);
    put_w(s, key >> 32);
    put_b(s, is_own, 1);
    put_g(s, 1, 0);
    put_g(s, table, 2);
}

/* At `x` and 0: exactly if it is the client's own, and otherwise in 64ths. */
static inline void put_body(script *s, uint32_t gap, uint64_t key, bool is_own, int32_t x,
                            int32_t speed)
{
    put_entry(s, gap, WIRE_ENTITY, key, is_own, BODY);
    put_w(s, zigzag(x));
    put_w(s, 0);
    if (s->is_swapped)
        put_w(s, 99);
    put_w(s, zigzag(speed));
    put_b(s, 1, is_own);
}

static inline void put_bag(script *s, uint32_t gap, uint64_t key)
{
    put_entry(s, gap, WIRE_SOUL, key, false, BAG);
    put_blob(s, "Ada", 3);
    put_blob(s, "", 0);
    put_b(s, 0x3fc00000, 32); /* 1.5 */
    put_b(s, 0xc0000000, 32); /* -2 */
    put_w(s, UINT64_MAX);
    put_blob(s, "\0\5\0\6", 4);
}

/* All ground, but for the second. */
static inline void put_cells(script *s, uint32_t gap, uint64_t first, uint8_t second)
{
    put_entry(s, gap, WIRE_CHANGED_CELLS, first, false, CELLS);
    for (int i = 0; i < WIRE_CELLS; i++)
        put_w(s, i == 1 ? second : 0);
}

/* By so many 64ths from that long ago, and with no field. */
static inline void put_move(script *s, uint32_t gap, uint32_t age, int32_t dx)
{
    put_g(s, gap, 0);
    put_b(s, 1, 1);
    if (age == 1)
        put_b(s, 1, 1);
    else
        put_b(s, age << 2 | 2, 6);
    put_g(s, zigzag(dx), 0);
    put_g(s, 0, 0);
    put_b(s, 0, 1);
}

static inline void put_removal(script *s, uint32_t gap)
{
    put_g(s, gap, 0);
    put_b(s, 0, 2);
}

/* What it hears */

static inline void script_hear_flow_event(script *s, wire_reader *r)
{
    const uint64_t event = wire_get_int(r, 1);
    const bool is_current = wire_get_n(r, UINT64_MAX) == s->stage;
    if (event == WIRE_SYNCHRONIZED)
        script_travel(s, s->level);
    if (event == WIRE_LOADING && is_current && wire_get_int(r, 1))
        script_level(s);
    if (event == WIRE_LEVEL_READY && is_current) {
        script_schema(s);
        script_event(s, WIRE_SERVER_READY, s->stage);
    }
}

static inline void script_hear_input(script *s, wire_reader *r)
{
    const uint64_t stamp = wire_get_int(r, 2);
    wire_get_n(r, UINT64_MAX);
    uint64_t serial = wire_get_n(r, UINT64_MAX);
    for (uint64_t left = wire_get_n(r, WIRE_MAX_CHANGES); left; left--, serial++) {
        const uint64_t frame = wire_get_n(r, UINT64_MAX);
        wire_get_n(r, UINT64_MAX);
        wire_get_raw(r, stamp == 2 ? 4 : 0);
        const int8_t move = (int8_t)wire_get_int(r, 1);
        if (serial <= s->serial)
            continue;
        s->serial = serial;
        s->late_inputs += frame <= s->frame + 1;
        for (uint64_t f = frame > s->frame ? frame : s->frame + 1; f < SCRIPT_FRAMES; f++)
            s->moves[f] = move;
    }
}

static inline void script_hear(script *s, orr_line *line, uint32_t type, wire_reader r)
{
    wire_clear(&s->heard[type % SCRIPT_TYPES]);
    wire_put_raw(&s->heard[type % SCRIPT_TYPES], r.bytes, r.count);
    s->heard_counts[type % SCRIPT_TYPES]++;
    if (type == WIRE_HELLO && wire_get_int(&r, 2) >> 8 != WIRE_KNOCK)
        script_welcome(s, line);
    if (type == WIRE_FLOW_EVENT)
        script_hear_flow_event(s, &r);
    if (type == WIRE_INPUT)
        script_hear_input(s, &r);
    if (type == WIRE_PING) {
        s->has_ping = true;
        s->echo = wire_get_int(&r, 8);
        s->pinged_ns = s->now_ns;
    }
}

/* Running it */

static inline void script_commit(script *s)
{
    s->frame++;
    if (s->has_ping) {
        put_int(s, s->echo, 8);
        put_n(s, (uint64_t)(s->now_ns - s->pinged_ns) / 1000);
        put_n(s, s->frame);
        put_n(s, (uint64_t)s->interval_ns);
        script_send(s, WIRE_PONG);
    }
    s->has_ping = false;
    if (s->on_frame)
        s->on_frame(s);
}

static inline void script_poll(script *s)
{
    orr_client_event event = {.size = sizeof event};
    orr_client_poll(s->client, s->now_ns);
    while (orr_client_next_event(s->client, &event)) {
        const size_t length = strlen(s->story);
        s->event_counts[event.kind % SCRIPT_EVENTS]++;
        if (event.kind == ORR_CLIENT_SPAWN || event.kind == ORR_CLIENT_DESPAWN)
            snprintf(s->story + length, sizeof s->story - length, "%c%llu ",
                     event.kind == ORR_CLIENT_SPAWN ? '+' : '-', (unsigned long long)event.key);
        if (s->on_event)
            s->on_event(s, &event);
    }
}

static inline void script_run(script *s, uint32_t milliseconds)
{
    while (milliseconds--) {
        s->now_ns += ORR_MILLISECOND;
        for (orr_line *line = s->lines; line < s->lines + s->line_count; line++) {
            for (packet *p; (p = script_take(&line->to_server, s->now_ns)); free(p)) {
                wire_reader all = wire_read(p->bytes, p->count);
                wire_reader body;
                for (uint32_t type; wire_get_message(&all, &type, &body);)
                    script_hear(s, line, type, body);
            }
        }
        if (s->now_ns >= s->commit_ns) {
            s->commit_ns += s->interval_ns;
            if (!s->is_paused)
                script_commit(s);
        }
        script_poll(s);
    }
}

/* Sends what has been written, and lets it arrive. */
static inline void script_deliver(script *s, uint32_t type)
{
    script_send(s, type);
    script_run(s, 1 + (uint32_t)(s->delay_ns / ORR_MILLISECOND));
}

static inline orr_client_status script_status(const script *s)
{
    orr_client_status status = {.size = sizeof status};
    orr_client_get_status(s->client, &status);
    return status;
}

static inline orr_client_statistics script_statistics(const script *s)
{
    orr_client_statistics statistics = {.size = sizeof statistics};
    orr_client_get_statistics(s->client, &statistics);
    return statistics;
}

/* False if it is not there within 10 seconds. */
static inline bool script_run_until(script *s, orr_client_state state)
{
    script_run(s, 1);
    for (int left = 10000; left && script_status(s).state != state; left--)
        script_run(s, 1);
    return script_status(s).state == state;
}

static inline void script_begin(script *s, orr_client_options options)
{
    *s = (script){.carrier = {sizeof s->carrier, s, script_open, script_receive, script_carry,
                              script_why, script_close},
                  .new_line = ORR_LINE_QUIET,
                  .now_ns = 5 * ORR_SECOND,
                  .commit_ns = 5 * ORR_SECOND,
                  .frame = 100,
                  .interval_ns = 20 * ORR_MILLISECOND};
    options.size = sizeof options;
    options.address = options.address ? options.address : "script://first";
    options.carrier = &s->carrier;
    s->client = orr_client_create(&options);
}

static inline void script_end(script *s)
{
    orr_client_destroy(s->client);
    for (orr_line *line = s->lines; line < s->lines + s->line_count; line++) {
        while (line->to_client)
            free(script_take(&line->to_client, INT64_MAX));
        while (line->to_server)
            free(script_take(&line->to_server, INT64_MAX));
    }
    for (int type = 0; type < SCRIPT_TYPES; type++)
        wire_free(&s->heard[type]);
    wire_free(&s->out);
    *s = (script){0};
}

#endif
