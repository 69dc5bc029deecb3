#include "pool.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_BYTES = 16 << 20
};

typedef union pool_piece {
    union pool_piece *before;
    double alignment;
} pool_piece;

void *pool_take(pool *p, uint64_t count, size_t item_bytes)
{
    if (count > MAX_BYTES || p->bytes + count * item_bytes > MAX_BYTES)
        return NULL;
    const size_t bytes = sizeof(pool_piece) + (size_t)count * item_bytes;
    pool_piece *piece = calloc(1, bytes);
    if (!piece)
        return NULL;
    piece->before = p->last;
    *p = (pool){piece, p->bytes + bytes};
    return piece + 1;
}

char *pool_text(pool *p, const void *text, size_t count)
{
    char *copy = pool_take(p, (uint64_t)count + 1, 1);
    return copy && count ? memcpy(copy, text, count) : copy;
}

void pool_free(pool *p)
{
    while (p->last) {
        pool_piece *piece = p->last;
        p->last = piece->before;
        free(piece);
    }
    p->bytes = 0;
}

bool array_reserve(void *items, uint32_t *capacity, uint32_t count, size_t item_bytes)
{
    if (count <= *capacity)
        return true;
    const uint32_t more = count + count / 4 + 8;
    void *array;
    memcpy(&array, items, sizeof array);
    array = more > count && more < SIZE_MAX / item_bytes ? realloc(array, more * item_bytes) : NULL;
    if (!array)
        return false;
    memcpy(items, &array, sizeof array);
    *capacity = more;
    return true;
}
