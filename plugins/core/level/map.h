/* The .map format of the Moving AI benchmarks: a header, then one line for each row of cells. A
 * malformed file gives ORR_INVALID, with "path:line: cause". */
#ifndef LEVEL_MAP_H
#define LEVEL_MAP_H

#include "grid.h"
#include "scan.h"

#include <orrery/context.h>

/* The largest level, as UTF-16 with CRLF line ends, is just over half of this. */
#define MAP_MAX_BYTES ((size_t)4 * GRID_MAX_SIDE * GRID_MAX_SIDE)

/* Starts with the first three members set. */
typedef struct map_reader {
    orr_context *orr;
    const char *path;
    scan_lines lines;
    const char *line_start; /* of the line that was taken last, before any indent */
    uint32_t width;
    uint32_t height;
} map_reader;

/* Sets `width` and `height`. */
orr_status map_read_header(map_reader *reader);

/* Fills in `width` times `height` cells, and insists that the file ends there. */
orr_status map_read_rows(map_reader *reader, orr_terrain *terrain);

#endif
