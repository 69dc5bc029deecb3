#include "town.h"

#include <orrery/api/level.h>

#include <string.h>

enum {
    SIDE = 1024,
    PLOT = 32, /* each has one house, of its own size and place */
};

typedef struct town_self {
    const orr_level *level;
} town_self;

static orr_status start(orr_context *orr)
{
    const town_self *self = orr->self;
    orr_terrain *terrain = orr->scratch(orr, (size_t)SIDE * SIDE);
    if (!terrain)
        return ORR_NO_MEMORY;
    memset(terrain, ORR_TERRAIN_GROUND, (size_t)SIDE * SIDE);
    for (size_t plot = 0; plot < (size_t)(SIDE / PLOT) * (SIDE / PLOT); plot++) {
        const size_t width = 6 + orr->random(orr, 22);
        const size_t height = 6 + orr->random(orr, 22);
        const size_t left = plot % (SIDE / PLOT) * PLOT + orr->random(orr, PLOT - width);
        const size_t top = plot / (SIDE / PLOT) * PLOT + orr->random(orr, PLOT - height);
        for (size_t y = top; y < top + height; y++)
            memset(terrain + y * SIDE + left, ORR_TERRAIN_BLOCKED, width);
    }
    const orr_grid grid = {.size = sizeof grid, .width = SIDE, .height = SIDE, .terrain = terrain};
    return self->level->build(self->level, &grid);
}

const orr_plugin town_plugin = {
    ORR_PLUGIN_HEAD,
    .name = "town",
    .self_bytes = sizeof(town_self),
    .needs = ORR_TABLE(orr_need, ORR_NEED(town_self, level, ORR_LEVEL_ID)),
    .start = start,
};
