/* The .map format of the Moving AI benchmarks: a header, then one line for each row of cells. */
#ifndef LEVEL_MAP_H
#define LEVEL_MAP_H

#include "reading.h"

/* Gives `reading` its sides and its terrain. A malformed file gives ORR_INVALID, with
 * "path:line: cause". */
orr_status map_read(level_reading *reading, const char *path);

#endif
