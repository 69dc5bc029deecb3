/* The parts and the numbers of the wire protocol, for servers and clients alike. Its manual is
 * plugins/net/protocol.md. Nothing here is Linux's own. */
#ifndef COMMON_WIRE_H
#define COMMON_WIRE_H

#include "fnv.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    WIRE_VERSION = 1,
    WIRE_MAX_CLIENT_PACKET = 16 << 10,
    WIRE_MAX_SERVER_PACKET = 1 << 20,
    WIRE_MAX_NAME = 31,
    WIRE_MAX_ADDRESSES = 16, /* in an offer */
    WIRE_MAX_CHANGES = 32,   /* of input, in one message */
    WIRE_MAX_LEAD = 1024,    /* frames */
    WIRE_MAX_ID = 1 << 26,   /* of an object */
    WIRE_PLACE_RING = 16,    /* snapshots */
    WIRE_PLACE_SHIFT = 10,   /* from fixed point to 64ths */
    WIRE_CELLS = 64,         /* in one object */
    WIRE_FIRST_GAME_TYPE = 16,
};

typedef enum wire_type {
    WIRE_HELLO,
    WIRE_WELCOME,
    WIRE_BYE,
    WIRE_PING,
    WIRE_PONG,
    WIRE_RULES,
    WIRE_REFUSAL,
    WIRE_FLOW_EVENT,
    WIRE_LEVEL,
    WIRE_INPUT,
    WIRE_RECEIPT,
    WIRE_SCHEMA,
    WIRE_SNAPSHOT,
    WIRE_UPDATE,
    WIRE_HANDOFF,
    WIRE_EXTENSION, /* for all that a later release adds */
} wire_type;

typedef enum wire_way {
    WIRE_JOIN,
    WIRE_RESUME,
    WIRE_KNOCK,
} wire_way;

typedef enum wire_reason {
    WIRE_QUIT = 1,
    WIRE_OTHER_VERSION,
    WIRE_MALFORMED,
    WIRE_WRONG_STATE,
    WIRE_TOO_LARGE,
    WIRE_TOO_MANY,
    WIRE_FORGED,
    WIRE_EXPIRED,
    WIRE_USED,
    WIRE_FULL,
    WIRE_CLOSED,
    WIRE_TIMED_OUT,
    WIRE_STALLED,
    WIRE_REPLACED,
    WIRE_DISMISSED,
    WIRE_HANDED_OVER,
    WIRE_STOPPING,
    WIRE_NOT_ITS_BODY,
    WIRE_UNKNOWN_MESSAGE,
} wire_reason;

typedef enum wire_event {
    WIRE_TRAVEL,
    WIRE_SERVER_READY,
    WIRE_BEGIN_CONFIRM,
    WIRE_BEGIN_REJECT,
    WIRE_BODY_LOST,
    WIRE_SYNCHRONIZED,
    WIRE_LOADING,
    WIRE_LEVEL_READY,
} wire_event;

typedef enum wire_step {
    WIRE_OFFER,
    WIRE_ACCEPTANCE,
    WIRE_TICKET,
    WIRE_FAILURE,
} wire_step;

typedef enum wire_object_kind {
    WIRE_ENTITY,
    WIRE_CONSTRUCT,
    WIRE_SOUL,
    WIRE_ROW,
    WIRE_CHANGED_CELLS,
} wire_object_kind;

enum {
    WIRE_IS_UNRELIABLE = 1, /* of a game's message */
    WIRE_MAY_BE_SAID = 2,

    WIRE_IS_WHOLE = 1, /* of a snapshot or an update */
    WIRE_HAS_DIGEST = 2,
};

/* Writing. A writer starts as zeroes, and grows. If memory runs out, it takes no more, and says so.
 */

typedef struct wire_writer {
    uint8_t *bytes;
    size_t count;
    size_t capacity;
    bool has_failed;
} wire_writer;

/* Makes room for `more` bytes after those that it has. */
static inline bool wire_reserve(wire_writer *w, size_t more)
{
    if (w->has_failed || (w->bytes && more <= w->capacity - w->count))
        return !w->has_failed;
    const size_t capacity = (w->count + more) / 2 * 3 + 64;
    uint8_t *grown = realloc(w->bytes, capacity);
    w->has_failed = !grown;
    if (grown)
        *w = (wire_writer){grown, w->count, capacity, false};
    return grown;
}

static inline void wire_clear(wire_writer *w)
{
    w->count = 0;
    w->has_failed = false;
}

static inline void wire_free(wire_writer *w)
{
    free(w->bytes);
    *w = (wire_writer){0};
}

static inline void wire_put_raw(wire_writer *w, const void *bytes, size_t count)
{
    if (!count || !wire_reserve(w, count))
        return;
    memcpy(w->bytes + w->count, bytes, count);
    w->count += count;
}

/* An integer of `count` bytes. */
static inline void wire_put_int(wire_writer *w, uint64_t value, size_t count)
{
    uint8_t bytes[8];
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
    wire_put_raw(w, bytes, count);
}

static inline void wire_put_n(wire_writer *w, uint64_t value)
{
    uint8_t bytes[10];
    size_t count = 0;
    for (; value > 0x7f; value >>= 7)
        bytes[count++] = (uint8_t)(value | 0x80);
    bytes[count++] = (uint8_t)value;
    wire_put_raw(w, bytes, count);
}

static inline void wire_put_bytes(wire_writer *w, const void *bytes, size_t count)
{
    wire_put_n(w, count);
    wire_put_raw(w, bytes, count);
}

static inline void wire_put_text(wire_writer *w, const char *text)
{
    wire_put_bytes(w, text, text ? strlen(text) : 0);
}

/* Adds all of a message to a packet, or none of it. */
static inline void wire_put_message(wire_writer *packet, uint32_t type, const void *body,
                                    size_t count)
{
    if (!wire_reserve(packet, count + 20))
        return;
    wire_writer longer = *packet;
    wire_put_n(&longer, count);
    wire_put_n(&longer, type);
    wire_put_raw(&longer, body, count);
    *packet = longer;
}

/* Reading. Past the end, or after any bad part, all is zero or empty. So read every part, and then
 * ask `has_failed` once. */

typedef struct wire_reader {
    const uint8_t *bytes;
    size_t count; /* that are left */
    bool has_failed;
} wire_reader;

static inline wire_reader wire_read(const void *bytes, size_t count)
{
    return (wire_reader){bytes, count, false};
}

static inline void wire_fail(wire_reader *r)
{
    r->count = 0;
    r->has_failed = true;
}

/* The next `count` bytes, as a reader of their own. */
static inline wire_reader wire_get_raw(wire_reader *r, uint64_t count)
{
    if (count > r->count)
        wire_fail(r);
    if (r->has_failed || !count)
        return (wire_reader){(const uint8_t *)"", 0, r->has_failed};
    const wire_reader part = wire_read(r->bytes, (size_t)count);
    r->bytes += count;
    r->count -= (size_t)count;
    return part;
}

static inline uint64_t wire_get_int(wire_reader *r, size_t count)
{
    const wire_reader part = wire_get_raw(r, count);
    uint64_t value = 0;
    for (size_t i = 0; i < part.count; i++)
        value |= (uint64_t)part.bytes[i] << 8 * i;
    return value;
}

/* One that is more than `most` is bad. */
static inline uint64_t wire_get_n(wire_reader *r, uint64_t most)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && r->count; shift += 7) {
        const uint64_t byte = wire_get_int(r, 1);
        value |= (byte & 0x7f) << shift;
        if (value > most || (shift == 63 && byte > 1))
            break;
        if (byte < 0x80)
            return value;
    }
    wire_fail(r);
    return 0;
}

static inline wire_reader wire_get_bytes(wire_reader *r)
{
    return wire_get_raw(r, wire_get_n(r, UINT32_MAX));
}

/* Text that does not fit in `capacity`, with a NUL after it, is bad. */
static inline void wire_get_text(wire_reader *r, char *text, size_t capacity)
{
    const wire_reader part = wire_get_bytes(r);
    if (part.count >= capacity || memchr(part.bytes, 0, part.count))
        wire_fail(r);
    const size_t count = r->has_failed ? 0 : part.count;
    memcpy(text, part.bytes, count);
    text[count] = '\0';
}

/* False at the end of a packet, and for a bad one. */
static inline bool wire_get_message(wire_reader *packet, uint32_t *type, wire_reader *body)
{
    if (!packet->count)
        return false;
    const uint64_t count = wire_get_n(packet, UINT32_MAX);
    *type = (uint32_t)wire_get_n(packet, UINT16_MAX);
    *body = wire_get_raw(packet, count);
    return !packet->has_failed;
}

#endif
