/* Memory: pools that are freed all at once, and arrays that grow. */
#ifndef CLIENT_POOL_H
#define CLIENT_POOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* It starts as zeroes. */
typedef struct pool {
    union pool_piece *last;
    size_t bytes;
} pool;

/* Zeroed. Null once the pool has 16 MiB, so that a server cannot have it grow without end. */
void *pool_take(pool *p, uint64_t count, size_t item_bytes);

/* With a NUL after it. */
char *pool_text(pool *p, const void *text, size_t count);

void pool_free(pool *p);

/* Makes room for `count` items in the array whose pointer is at `items`. */
bool array_reserve(void *items, uint32_t *capacity, uint32_t count, size_t item_bytes);

#endif
