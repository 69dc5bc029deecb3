#include "arena.h"

#include "bounds.h"
#include "error.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One page. Each build has an arena, and a heap of large chunks that are mostly unused becomes
 * resident bit by bit, swap after swap. */
#define SMALLEST_CHUNK (4 * ORR_KIB)

typedef struct orr_chunk {
    struct orr_chunk *next;
    size_t used;
    size_t capacity;
    alignas(64) char bytes[];
} orr_chunk;

static orr_chunk *add_chunk(orr_arena *arena, size_t bytes)
{
    const size_t capacity = orr_round_up(bytes, SMALLEST_CHUNK);
    orr_chunk *chunk = aligned_alloc(alignof(orr_chunk), sizeof *chunk + capacity);
    if (!chunk)
        return NULL;
    *chunk = (orr_chunk){.next = arena->chunks, .capacity = capacity};
    arena->chunks = chunk;
    return chunk;
}

void *orr_arena_take(orr_arena *arena, size_t bytes, size_t alignment)
{
    orr_chunk *chunk = arena->chunks;
    size_t start = chunk ? (chunk->used + alignment - 1) & ~(alignment - 1) : 0;
    if (!chunk || start + bytes > chunk->capacity) {
        chunk = add_chunk(arena, bytes > arena->used ? bytes : arena->used + 1);
        if (!chunk) {
            orr_error_format("out of memory");
            return NULL;
        }
        start = 0;
    }
    chunk->used = start + bytes;
    arena->used += bytes + alignment;
    return chunk->bytes + start;
}

void *orr_arena_new(orr_arena *arena, size_t bytes)
{
    void *memory = orr_arena_take(arena, bytes, alignof(max_align_t));
    return memory ? memset(memory, 0, bytes) : NULL;
}

char *orr_arena_copy_text(orr_arena *arena, const char *text)
{
    const size_t bytes = strlen(text) + 1;
    char *copy = orr_arena_take(arena, bytes, 1);
    return copy ? memcpy(copy, text, bytes) : NULL;
}

char *orr_arena_print(orr_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t bytes = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = orr_arena_take(arena, bytes, 1);
    if (!text)
        return NULL;
    va_start(arguments, format);
    vsnprintf(text, bytes, format, arguments);
    va_end(arguments);
    return text;
}

void orr_arena_reset(orr_arena *arena)
{
    const size_t used = arena->used;
    if (used == 0)
        return;
    if (arena->chunks->next) {
        orr_arena_free(arena);
        add_chunk(arena, 2 * used); /* if this fails, the next take says so */
    } else {
        arena->chunks->used = 0;
        arena->used = 0;
    }
}

void orr_arena_free(orr_arena *arena)
{
    while (arena->chunks) {
        orr_chunk *next = arena->chunks->next;
        free(arena->chunks);
        arena->chunks = next;
    }
    arena->used = 0;
}
