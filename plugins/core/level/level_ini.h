/* The level INI format: a map, and what stands on it. */
#ifndef LEVEL_LEVEL_INI_H
#define LEVEL_LEVEL_INI_H

#include "reading.h"

/* Whether the file is to be read as one. */
bool level_ini_has_suffix(const char *path);

/* Fills in `reading` from its `path`. A mistake gives ORR_INVALID, with "path:line: cause". */
orr_status level_ini_read(level_reading *reading);

#endif
