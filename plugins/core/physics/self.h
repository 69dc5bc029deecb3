#ifndef PHYSICS_SELF_H
#define PHYSICS_SELF_H

#include "geometry.h"

#include <orrery/api/level.h>
#include <orrery/context.h>

#define MAX_CIRCLES 65536
#define MAX_TOUCHES 1048576

/* The columns of both queries. */
enum {
    FIELD_X,
    FIELD_Y,
    FIELD_VELOCITY,
    FIELD_RADIUS,
    FIELD_LAYERS,
    FIELD_MASK,
    FIELD_IS_TRIGGER,
    FIELD_COUNT
};

typedef struct physics_totals {
    uint64_t hits;
    uint64_t entries;
    uint64_t crowded;
    uint64_t put_back;
} physics_totals;

typedef struct physics_self {
    bool water_is_wall;
    int64_t max_neighbours;

    const orr_world *world;
    const orr_level *level;
    orr_query reading;
    orr_query writing;

    physics_totals *totals;
    const orr_block *shapes; /* of shape */
    const orr_block *inside; /* of orr_contact, in order: what each trigger holds */

    struct index_head *index;
    const orr_block *nodes;
    const orr_block *buckets;
    const orr_block *rows;    /* for each entity index, its row in `shapes` if it has one */
    const orr_block *sorting; /* of ranked: room for one call's results */
    struct physics_gauges *gauges;

    orr_channel *hit;
    orr_channel *entered;
    orr_channel *left;
} physics_self;

/* Grows a cache block to have at least `count` rows. */
static inline orr_status make_room(orr_context *orr, const orr_block *block, uint32_t count)
{
    return count <= block->count ? ORR_OK : orr->resize(orr, block, count + count / 2);
}

#endif
