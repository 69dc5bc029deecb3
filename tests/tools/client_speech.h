/* The scripted server's messages. They share no encoder with the real one but wire.h, so they hold
 * the client, and through it the server, to version 1 of the protocol. */
#ifndef TESTS_CLIENT_SPEECH_H
#define TESTS_CLIENT_SPEECH_H

#include "client_lines.h"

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

#endif
