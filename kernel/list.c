#include "list.h"

#include "kernel.h"

#include <string.h>

/* Lies before each list's items. `orr_list.place` is the offset just past it, so never 0. */
typedef struct header {
    uint32_t bytes;
    uint32_t moved_to; /* during a collection, so that lists that were shared stay shared */
} header;

static size_t footprint(size_t bytes)
{
    return sizeof(header) + orr_round_up(bytes + 1, sizeof(header));
}

static header *find_header(const orr_buffer *heap, orr_list list)
{
    const size_t end = (size_t)list.place + list.bytes;
    if (list.place == 0 || list.place % sizeof(header) || end >= heap->used)
        return NULL;
    header *head = (header *)(void *)(heap->bytes + list.place) - 1;
    return head->bytes == list.bytes ? head : NULL;
}

const void *orr_list_find(const orr_list_heap *lists, orr_list list)
{
    static const uint64_t nothing = 0;
    if (list.bytes == 0)
        return &nothing;
    const header *head = find_header(&lists->heap, list);
    return head ? head + 1 : NULL;
}

const void *orr_list_items(orr_context *orr, orr_list list)
{
    return orr_list_find(&orr_kernel_of(orr)->lists, list);
}

orr_status orr_list_store(orr_context *orr, const void *items, size_t bytes, orr_list *list)
{
    orr_kernel *kernel = orr_kernel_of(orr);
    orr_buffer *heap = &kernel->lists.heap;
    ORR_TRY(orr_kernel_check_thread(kernel, "store a list"));
    if (bytes == 0) {
        *list = (orr_list){0};
        return ORR_OK;
    }
    if (!items)
        return ORR_FAIL(ORR_INVALID, "the items of a list are null");
    if (bytes > ORR_MAX_LIST_BYTES || heap->used + footprint(bytes) > ORR_MAX_LIST_BYTES)
        return ORR_FAIL(ORR_LIMIT, "strings and lists would take more than %zu MiB",
                        ORR_MAX_LIST_BYTES / ORR_MIB);

    /* The items may be part of another list, and growing the heap moves those. */
    const size_t source = (uintptr_t)items - (uintptr_t)heap->bytes;
    const bool from_heap = source < heap->used;
    header *head = orr_buffer_extend(heap, footprint(bytes));
    if (!head)
        return ORR_NO_MEMORY;
    *head = (header){.bytes = (uint32_t)bytes};
    char *copy = (char *)(head + 1);
    memcpy(copy, from_heap ? heap->bytes + source : items, bytes);
    copy[bytes] = '\0';
    *list = (orr_list){.place = (uint32_t)(copy - heap->bytes), .bytes = (uint32_t)bytes};
    return ORR_OK;
}

static void rescue_list(orr_list_heap *lists, orr_list *list)
{
    header *head = find_header(&lists->heap, *list);
    if (!head) {
        list->place = 0;
        return;
    }
    if (!head->moved_to) {
        memcpy(lists->spare.bytes + lists->spare.used, head, footprint(head->bytes));
        head->moved_to = (uint32_t)(lists->spare.used + sizeof *head);
        lists->spare.used += footprint(head->bytes);
    }
    list->place = head->moved_to;
}

static void rescue_field(orr_list_heap *lists, const orr_field *field, orr_strided values,
                         size_t rows)
{
    const bool nests = field->kind == ORR_STRUCT && orr_type_checked(field->type)->has_lists;
    if (!nests && field->kind < ORR_STRING)
        return;
    for (uint32_t at = 0; at < field->bytes; at += orr_type_value_bytes(field)) {
        ORR_EACH_ENTRY (orr_field, inner, nests ? field->type->fields : NULL)
            rescue_field(lists, inner,
                         (orr_strided){values.first + at + inner->offset, values.stride}, rows);
        for (size_t row = 0; !nests && row < rows; row++)
            rescue_list(lists, (orr_list *)(void *)(values.first + at + row * values.stride));
    }
}

void orr_list_rescue(orr_list_heap *lists, const orr_rows *rows)
{
    ORR_EACH_ENTRY (orr_field, field, rows->view.count ? rows->info.type->fields : NULL)
        rescue_field(lists, field, orr_rows_values(rows, field), rows->view.count);
}

void orr_list_collect(orr_kernel *kernel)
{
    orr_list_heap *lists = &kernel->lists;
    const size_t room = ORR_MAX_LIST_BYTES - lists->survivor_bytes;
    const size_t patience = lists->survivor_bytes + ORR_MIB;
    if (lists->heap.used - lists->survivor_bytes <= (patience < room / 2 ? patience : room / 2))
        return;

    /* With room for everything, a collection cannot fail half way. Without it, try later. */
    lists->spare.used = 0;
    if (!orr_buffer_extend(&lists->spare, lists->heap.used))
        return;
    lists->spare.used = 0;
    ORR_EACH (const orr_stored_block, block, kernel->blocks.first)
        orr_list_rescue(lists, &block->rows);
    orr_snapshot_rescue_lists(kernel);
    orr_buffer_swap(&lists->heap, &lists->spare);
    lists->survivor_bytes = lists->heap.used;
}

void orr_list_free_all(orr_list_heap *lists)
{
    orr_buffer_free(&lists->heap);
    orr_buffer_free(&lists->spare);
}
