/* Hashed blocks, as JSON. A pattern is a block's "plugin.name"; or all before a dot or a slash in
 * it, such as "hob" or "world.position". */
#ifndef REPLAY_DUMP_H
#define REPLAY_DUMP_H

#include "stage.h"

#include <stdio.h>

bool dump_has(const stage *s, const char *pattern);

/* The key "blocks", with the rows of each, by its name. */
void dump_put(FILE *out, const stage *s, const char *pattern);

#endif
