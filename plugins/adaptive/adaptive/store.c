#include "store.h"

#include <stdlib.h>

void store_init(store *s, orr_context *orr, uint32_t row_bytes)
{
    *s = (store){.block = &s->own, .orr = orr, .row_bytes = row_bytes, .own.is_open = true};
}

orr_status store_resize(store *s, uint32_t count)
{
    if (store_is_block(s))
        return s->orr->resize(s->orr, s->block, count);
    if (count > s->own.capacity) {
        const uint32_t capacity = count > 2 * s->own.capacity ? count : 2 * s->own.capacity;
        ORR_TRY(base_grow(s->orr, &s->own.rows, (size_t)s->own.count * s->row_bytes,
                          (size_t)capacity * s->row_bytes));
        s->own.capacity = capacity;
    }
    s->own.count = count;
    return ORR_OK;
}

void store_free(store *s)
{
    free(s->own.rows);
}
