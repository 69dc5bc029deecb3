/* Strings and lists. They are immutable and lie one after another in a heap. Because blocks are
 * described, the kernel can find those that are still held, so nobody ever frees one. */
#ifndef KERNEL_LIST_H
#define KERNEL_LIST_H

#include "buffer.h"
#include "rows.h"

#include <orrery/host.h>

typedef struct orr_list_heap {
    orr_buffer heap;
    orr_buffer spare; /* what the survivors are copied into */
    size_t survivor_bytes;
} orr_list_heap;

/* The items; or null, for a value that store_list did not give. */
const void *orr_list_find(const orr_list_heap *lists, orr_list list);

/* Drops what no block or snapshot holds, once enough has been added to make that worth while. Idle
 * only. */
void orr_list_collect(orr_kernel *kernel);

/* During a collection, keeps the lists that these rows hold. */
void orr_list_rescue(orr_list_heap *lists, const orr_rows *rows);

void orr_list_free_all(orr_list_heap *lists);

/* orr_context.store_list and orr_context.list_items */
orr_status orr_list_store(orr_context *orr, const void *items, size_t bytes, orr_list *list);
const void *orr_list_items(orr_context *orr, orr_list list);

#endif
