/* A level as its files give it, on the heap. Reading one touches no state: any thread may do it. */
#ifndef LEVEL_READING_H
#define LEVEL_READING_H

#include "outline.h"

#include <orrery/assets.h>

#include <string.h>

/* A copy of a line of a level INI. */
typedef struct reading_line {
    struct reading_line *next;
    struct reading_line *next_key; /* of the same section */
    const char *section;
    const char *key; /* "" for the line that opens the section */
    const char *value;
    const char *place;
    char texts[];
} reading_line;

typedef struct level_reading {
    orr_context *orr;
    const orr_assets *assets;

    /* How it went. The message is kept here, as each thread has its own. */
    orr_status status;
    char error[1024];
    bool is_unreadable; /* the file itself, so that the config's line is to blame */

    level_outline outline;
    orr_terrain *terrain;

    orr_placement *placements; /* a table, or null */
    orr_level_value *values;   /* their tables, end to end */
    reading_line *lines;       /* which hold the texts of both */

    char path[];
} level_reading;

/* A reading that is still to be run; or null, with a message. */
level_reading *reading_create(orr_context *orr, const orr_assets *assets, const char *name,
                              const char *path);

/* Reads the file, of either kind, and sets `status`. */
void reading_run(level_reading *reading);

/* `reading` may be null. */
void reading_destroy(level_reading *reading);

static inline bool reading_is_of(const level_reading *reading, const char *name)
{
    return reading && strcmp(reading->outline.name.text, name) == 0;
}

#endif
