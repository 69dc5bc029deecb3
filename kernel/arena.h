/* Memory that is handed out piece by piece and taken back all at once. Each function that finds no
 * memory returns null and leaves a message. */
#ifndef KERNEL_ARENA_H
#define KERNEL_ARENA_H

#include <orrery/base.h>

typedef struct orr_arena {
    struct orr_chunk *chunks; /* newest first */
    size_t used;              /* since the last reset */
} orr_arena;

/* Uncleared. `alignment` is a power of two, 64 at most. */
void *orr_arena_take(orr_arena *arena, size_t bytes, size_t alignment);

/* Cleared, and aligned for any standard type. */
void *orr_arena_new(orr_arena *arena, size_t bytes);

char *orr_arena_copy_text(orr_arena *arena, const char *text);
char *orr_arena_print(orr_arena *arena, const char *format, ...) ORR_PRINTF(2);

/* Keeps one chunk with room for all that was handed out, so a steady load allocates nothing. */
void orr_arena_reset(orr_arena *arena);

void orr_arena_free(orr_arena *arena);

static inline size_t orr_round_up(size_t value, size_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

#endif
