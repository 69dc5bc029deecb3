/* A plugin that stands in for the benchmark's map: 1024 by 1024 cells of streets and houses. */
#include <orrery/api/level.h>
#include <orrery/plugin.h>

#include <string.h>

enum {
    PLOT = 32,      /* each has one house, of its own size and place */
    LANDMARKS = 16, /* each way */
};

typedef struct town_self {
    int64_t side;
    bool landmarks;
    const orr_level *level;
} town_self;

/* On each of the cells of a lattice that is open. */
static uint32_t place_landmarks(const orr_terrain *terrain, size_t side, orr_cell *landmarks)
{
    uint32_t count = 0;
    for (size_t y = 0; y < side; y += side / LANDMARKS)
        for (size_t x = 0; x < side; x += side / LANDMARKS)
            if (terrain[y * side + x] == ORR_TERRAIN_GROUND)
                landmarks[count++] = (orr_cell){(uint16_t)x, (uint16_t)y};
    return count;
}

static orr_status start(orr_context *orr)
{
    const town_self *self = orr->self;
    const size_t side = (size_t)self->side / PLOT * PLOT;
    orr_cell landmarks[LANDMARKS * LANDMARKS];
    orr_terrain *terrain = orr->scratch(orr, side * side);
    if (!terrain)
        return ORR_NO_MEMORY;
    memset(terrain, ORR_TERRAIN_GROUND, side * side);
    for (size_t plot = 0; plot < side / PLOT * (side / PLOT); plot++) {
        const size_t width = 6 + orr->random(orr, 22);
        const size_t height = 6 + orr->random(orr, 22);
        const size_t left = plot % (side / PLOT) * PLOT + orr->random(orr, PLOT - width);
        const size_t top = plot / (side / PLOT) * PLOT + orr->random(orr, PLOT - height);
        for (size_t y = top; y < top + height; y++)
            memset(terrain + y * side + left, ORR_TERRAIN_BLOCKED, width);
    }
    const orr_grid grid = {.size = sizeof grid,
                           .width = (uint32_t)side,
                           .height = (uint32_t)side,
                           .terrain = terrain,
                           .landmarks = landmarks,
                           .landmark_count =
                               self->landmarks ? place_landmarks(terrain, side, landmarks) : 0};
    return self->level->build(self->level, &grid);
}

ORR_PLUGIN(.name = "town", .self_bytes = sizeof(town_self),
           .settings = ORR_TABLE(orr_setting,
                                 ORR_SETTING(town_self, side, ORR_SETTING_INT, "1024", "In cells.",
                                             .min = "32", .max = "4096"),
                                 ORR_SETTING(town_self, landmarks, ORR_SETTING_BOOL, "off",
                                             "Whether it has any.")),
           .needs = ORR_TABLE(orr_need, ORR_NEED(town_self, level, ORR_LEVEL_ID)), .start = start);
