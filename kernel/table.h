/* Tables that another release may have built. */
#ifndef KERNEL_TABLE_H
#define KERNEL_TABLE_H

#include "arena.h"

/* Copies a struct that starts with its size into this release's `bytes`: a longer one is cut, and
 * a shorter one is filled with zeroes. */
void orr_table_copy_entry(void *to, size_t bytes, const void *from);

/* The other way: fills in as much of a caller's struct as the size at its start says that it has.
 * `what` is for the message, if that size is not set. */
orr_status orr_table_answer(void *to, const void *from, size_t bytes, const char *what);

/* Refuses any flag but those that are `known`, so that a later release can give it a meaning. */
orr_status orr_table_check_flags(uint32_t flags, uint32_t known, const char *what);

/* Replaces `*table`, a pointer to entries or null, with a table of copies, as by
 * orr_table_copy_entry. `what` is for the message about one that is malformed. */
orr_status orr_table_copy(orr_arena *arena, void *table, size_t entry_bytes, const char *what);

#endif
