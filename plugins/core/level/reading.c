#include "reading.h"

#include "level_ini.h"
#include "map.h"

#include <stdio.h>
#include <stdlib.h>

level_reading *reading_create(orr_context *orr, const orr_assets *assets, const char *name,
                              const char *path)
{
    const size_t path_bytes = strlen(path) + 1;
    level_reading *reading = calloc(1, sizeof *reading + path_bytes);
    if (!reading) {
        orr->fail(orr, ORR_NO_MEMORY, "there is no memory to read %s", path);
        return NULL;
    }
    reading->orr = orr;
    reading->assets = assets;
    reading->outline.has_names = true;
    snprintf(reading->outline.name.text, sizeof(level_name), "%s", name);
    memcpy(reading->path, path, path_bytes);
    return reading;
}

void reading_run(level_reading *reading)
{
    orr_context *orr = reading->orr;
    reading->status = level_ini_has_suffix(reading->path) ? level_ini_read(reading)
                                                          : map_read(reading, reading->path);
    if (reading->status == ORR_OK)
        return;
    snprintf(reading->error, sizeof reading->error, "%s", orr->error(orr));

    /* A mistake within the file starts with "path:line". */
    const size_t length = strlen(reading->path);
    reading->is_unreadable = reading->status != ORR_NO_MEMORY &&
                             strncmp(reading->error, reading->path, length) == 0 &&
                             strncmp(reading->error + length, ": ", 2) == 0;
}

void reading_destroy(level_reading *reading)
{
    if (!reading)
        return;
    while (reading->lines) {
        reading_line *line = reading->lines;
        reading->lines = line->next;
        free(line);
    }
    free(reading->terrain);
    free(reading->placements);
    free(reading->values);
    free(reading);
}
