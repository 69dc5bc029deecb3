/* A level's cells and spots, with the changes that replication brings. */
#ifndef CLIENT_TERRAIN_H
#define CLIENT_TERRAIN_H

#include "object.h"

typedef struct terrain {
    pool pool;
    uint32_t width;
    uint32_t height;
    uint8_t *cells;
    uint8_t *original; /* made as the first cell changes */
    orr_client_spot *landmarks;
    orr_client_spot *spawn_points;
    uint32_t landmark_count;
    uint32_t spawn_point_count;
} terrain;

/* False for a bad one, which leaves it empty. */
bool terrain_read(terrain *t, wire_reader whole);
void terrain_free(terrain *t);

void terrain_paint(orr_client *client, const object *cells);
void terrain_restore(orr_client *client, uint64_t first);

#endif
