/* Rows that are the program's state. Where the kernel drives it they are a block of its plugin's,
 * and otherwise plain memory that looks like one. Nothing else has to tell the two apart. */
#ifndef ADAPTIVE_STORE_H
#define ADAPTIVE_STORE_H

#include "base.h"

/* It points into itself, so it stays where it is made. */
typedef struct store {
    const orr_block *block;
    orr_context *orr;
    orr_class state_class;
    uint32_t row_bytes;
    orr_block own;
} store;

/* Plain memory, with no rows yet. */
void store_init(store *s, orr_context *orr, uint32_t row_bytes);

static inline bool store_is_block(const store *s)
{
    return s->block != &s->own;
}

static inline orr_status store_may_write(const store *s)
{
    return store_is_block(s) ? s->orr->may_write(s->orr, s->state_class) : ORR_OK;
}

static inline void *store_row(const store *s, size_t row)
{
    return (char *)s->block->rows + row * s->row_bytes;
}

/* New rows are to be written before they are read. */
orr_status store_resize(store *s, uint32_t count);

void store_free(store *s);

#endif
