/* Finds things by name. It is a hash trie, which only ever gains nodes, so it can live in an arena.
 * A null pointer is an empty index. */
#ifndef KERNEL_INDEX_H
#define KERNEL_INDEX_H

#include "arena.h"

typedef struct orr_index orr_index;

/* What was last put under that name, or null. */
void *orr_index_find(orr_index *index, const char *name);

/* It copies the name. If that fails, the index is as it was. */
orr_status orr_index_put(orr_index **index, orr_arena *arena, const char *name, void *thing);

#endif
