/* The values of described rows as portable bytes, a whole field at a time. */
#ifndef KERNEL_PACK_H
#define KERNEL_PACK_H

#include "arena.h"
#include "list.h"
#include "rows.h"
#include "stream.h"

#include <orrery/context.h>

/* Their count, and then their values. */
void orr_pack_write(orr_sink *sink, const orr_list_heap *lists, const orr_rows *rows);

/* Gives rows of a checked type, in `arena`. Their strings and lists are stored. */
orr_status orr_pack_read(orr_source *source, orr_context *orr, orr_arena *arena,
                         const orr_type *type, bool drops_handles, orr_rows *rows);

/* The same in two steps, into rows that have that count, are zero, and have those fields. */
orr_status orr_pack_read_count(orr_source *source, const orr_type *type, uint32_t *count);
orr_status orr_pack_read_values(orr_source *source, orr_context *orr, orr_arena *arena,
                                bool drops_handles, const orr_rows *rows);

#endif
