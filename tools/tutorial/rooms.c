/* Generates each floor: a row of rooms, joined by corridors. Each room's middle is a landmark.
 * Heroes begin in the first. The last has the stairs, and no way in but through a wall. */
#include "protocol.h"

#include <orrery/plugin.h>

#include <string.h>

enum {
    ROOMS = 5,
    PLOT = WIDTH / ROOMS, /* each room lies in a strip this wide */
};

typedef struct rooms_self {
    const orr_level *level;
} rooms_self;

static void carve(orr_terrain *terrain, int left, int top, int right, int bottom)
{
    for (int y = top; y <= bottom; y++)
        for (int x = left; x <= right; x++)
            terrain[y * WIDTH + x] = ORR_TERRAIN_GROUND;
}

static int roll(orr_context *orr, int least, int most)
{
    return least + (int)orr->random(orr, (uint64_t)(most - least) + 1);
}

static orr_status generate(orr_context *orr, void *payload, uint32_t bytes)
{
    const rooms_self *self = orr->self;
    orr_terrain terrain[WIDTH * HEIGHT];
    orr_cell middles[ROOMS];
    memset(terrain, ORR_TERRAIN_BLOCKED, sizeof terrain);

    for (int room = 0; room < ROOMS; room++) {
        const int x = room * PLOT + PLOT / 2;
        const int y = roll(orr, 4, HEIGHT - 5);
        const int across = roll(orr, 2, PLOT / 2 - 2);
        const int down = roll(orr, 2, 3);
        carve(terrain, x - across, y - down, x + across, y + down);
        middles[room] = (orr_cell){(uint16_t)x, (uint16_t)y};
        if (room < ROOMS - 2) { /* east, to a shaft that crosses the next room */
            carve(terrain, x, y, x + PLOT, y);
            carve(terrain, x + PLOT, 4, x + PLOT, HEIGHT - 5);
        }
    }
    const orr_grid floor = {
        .size = sizeof floor,
        .width = WIDTH,
        .height = HEIGHT,
        .terrain = terrain,
        .landmarks = middles,
        .landmark_count = ROOMS,
        .spawn_points = &(orr_spawn_point){.cell = middles[0]},
        .spawn_point_count = 1,
    };
    return self->level->build(self->level, &floor);
}

static orr_status attach(orr_context *orr)
{
    return orr->listen(orr, ORR_HOOK_LEVEL_LOADING, orr->callback(orr, "generate"), 0, 0);
}

ORR_PLUGIN(.name = "rooms", .help = "Generates the dungeon's floors.",
           .self_bytes = sizeof(rooms_self),
           .needs = ORR_TABLE(orr_need, ORR_NEED(rooms_self, level, ORR_LEVEL_ID)),
           .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(generate, NULL)),
           .attach = attach);
