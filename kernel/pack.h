/* The values of described rows as portable bytes, a whole field at a time. */
#ifndef KERNEL_PACK_H
#define KERNEL_PACK_H

#include "arena.h"
#include "rows.h"
#include "stream.h"

#include <orrery/context.h>

/* Their count, and then their values. */
void orr_pack_write(orr_sink *sink, orr_context *orr, const orr_rows *rows);

/* Gives rows of a checked type, in `arena`. Their strings and lists are stored. */
orr_status orr_pack_read(orr_source *source, orr_context *orr, orr_arena *arena,
                         const orr_type *type, bool drops_handles, orr_rows *rows);

#endif
