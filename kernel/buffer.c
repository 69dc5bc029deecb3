#include "buffer.h"

#include "error.h"

#include <stdlib.h>
#include <string.h>

void *orr_buffer_extend(orr_buffer *buffer, size_t bytes)
{
    const size_t used = buffer->used + bytes;
    if (used > buffer->capacity || !buffer->bytes) {
        const size_t capacity = 2 * used + 4096;
        char *grown = realloc(buffer->bytes, capacity);
        if (!grown) {
            orr_error_format("out of memory");
            return NULL;
        }
        buffer->bytes = grown;
        buffer->capacity = capacity;
    }
    buffer->used = used;
    return buffer->bytes + used - bytes;
}

orr_status orr_buffer_append(orr_buffer *buffer, const void *from, size_t bytes)
{
    void *room = orr_buffer_extend(buffer, bytes);
    if (room && bytes)
        memcpy(room, from, bytes);
    return room ? ORR_OK : ORR_NO_MEMORY;
}

orr_status orr_buffer_pad(orr_buffer *buffer, size_t total_bytes)
{
    const size_t lacking = total_bytes - buffer->used;
    void *room = orr_buffer_extend(buffer, lacking);
    if (room)
        memset(room, 0, lacking);
    return room ? ORR_OK : ORR_NO_MEMORY;
}

void orr_buffer_swap(orr_buffer *a, orr_buffer *b)
{
    const orr_buffer held = *a;
    *a = *b;
    *b = held;
}

void orr_buffer_free(orr_buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (orr_buffer){0};
}
