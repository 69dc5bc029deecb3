/* Writing and reading portable bytes, within bounds. */
#ifndef KERNEL_STREAM_H
#define KERNEL_STREAM_H

#include "buffer.h"
#include "error.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they lie");

/* It goes on counting once it is full; or if it has a buffer, it adds to that. */
typedef struct orr_sink {
    char *bytes;
    size_t room;
    size_t used;
    orr_buffer *buffer;
    bool has_failed; /* to grow the buffer */
} orr_sink;

/* Empties the buffer first. */
static inline orr_sink orr_sink_into(orr_buffer *buffer)
{
    buffer->used = 0;
    return (orr_sink){.buffer = buffer};
}

/* Where the next bytes go; null if they do not fit. */
static inline char *orr_sink_extend(orr_sink *sink, size_t bytes)
{
    if (sink->buffer) {
        char *room = sink->has_failed ? NULL : orr_buffer_extend(sink->buffer, bytes);
        sink->has_failed = !room;
        return room;
    }
    sink->used += bytes;
    return sink->bytes && sink->used <= sink->room ? sink->bytes + (sink->used - bytes) : NULL;
}

static inline void orr_sink_put(orr_sink *sink, const void *from, size_t bytes)
{
    char *to = orr_sink_extend(sink, bytes);
    if (to && bytes)
        memcpy(to, from, bytes);
}

/* The low `bytes` of a number. */
static inline void orr_sink_put_number(orr_sink *sink, uint32_t number, size_t bytes)
{
    orr_sink_put(sink, &number, bytes);
}

static inline void orr_sink_put_text(orr_sink *sink, const char *text)
{
    orr_sink_put(sink, text, strlen(text) + 1);
}

/* For a sink with fixed room: gives the size that was needed, and fails if that was more. */
static inline orr_status orr_sink_finish(const orr_sink *sink, size_t *bytes)
{
    if ((*bytes = sink->used) <= sink->room)
        return ORR_OK;
    return ORR_FAIL(ORR_LIMIT, "the encoding takes %zu bytes, and there is room for %zu",
                    sink->used, sink->room);
}

typedef struct orr_source {
    const char *next;
    size_t left;
} orr_source;

static inline orr_status orr_source_expect(const orr_source *source, size_t bytes)
{
    return bytes <= source->left ? ORR_OK : ORR_FAIL(ORR_INVALID, "the bytes are cut short");
}

static inline orr_status orr_source_take(orr_source *source, size_t bytes, const char **taken)
{
    ORR_TRY(orr_source_expect(source, bytes));
    *taken = source->next;
    *source = (orr_source){source->next + bytes, source->left - bytes};
    return ORR_OK;
}

static inline orr_status orr_source_copy(orr_source *source, void *to, size_t bytes)
{
    const char *taken = NULL;
    ORR_TRY(orr_source_take(source, bytes, &taken));
    memcpy(to, taken, bytes);
    return ORR_OK;
}

static inline orr_status orr_source_take_number(orr_source *source, size_t bytes, uint32_t *number)
{
    *number = 0;
    return orr_source_copy(source, number, bytes);
}

static inline orr_status orr_source_take_text(orr_source *source, const char **text)
{
    return orr_source_take(source, source->left ? strnlen(source->next, source->left) + 1 : 1,
                           text);
}

#endif
