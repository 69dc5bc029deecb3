/* A type as portable bytes: its fields' names, kinds and counts, and none of its offsets. */
#ifndef KERNEL_SCHEMA_H
#define KERNEL_SCHEMA_H

#include "arena.h"
#include "stream.h"

#include <orrery/state.h>

/* `type` is one of the kernel's copies. */
void orr_schema_write(orr_sink *sink, const orr_type *type);

/* Gives a checked type, laid out as a C compiler would. It lasts only as long as `arena`. */
orr_status orr_schema_read(orr_source *source, orr_arena *arena, const orr_type **type);

#endif
