/* From a travel to level-ready: finding the level, or fetching it. */
#ifndef CLIENT_LEVEL_H
#define CLIENT_LEVEL_H

#include "terrain.h"

enum {
    LEVEL_KEPT = 4
};

typedef struct kept_level {
    uint64_t identity; /* of its UUID and its checksum */
    wire_writer whole;
} kept_level;

typedef struct level {
    pool pool;
    const char *mode;
    const char *name;
    const char *uuid;
    uint64_t stage;
    uint64_t checksum;
    uint32_t bytes;
    bool is_fetching;
    wire_writer fetched;
    terrain terrain;
    kept_level kept[LEVEL_KEPT]; /* the latest first; while there is terrain, its own */
} level;

void level_free(level *l);

void level_hear_travel(orr_client *client, wire_reader *r);
void level_hear_part(orr_client *client, wire_reader *r);

#endif
