/* What the parts of `spawn` share. */
#ifndef SPAWN_SELF_H
#define SPAWN_SELF_H

#include <orrery/api/level.h>
#include <orrery/api/spawn.h>

typedef struct spawn_state {
    bool is_level_open;
    bool is_any_due;
    uint64_t surveyed_frame; /* with the phase: when the places' clearances were measured */
    orr_phase surveyed_phase;
    uint64_t spawned;
    uint64_t refused;
    uint64_t moved;
} spawn_state;

typedef struct spawn_self {
    const orr_flow *flow;
    const orr_souls *souls;
    const orr_constructs *constructs;
    const orr_level *level;
    const orr_world *world;

    spawn_state *state;
    const orr_block *places;

    const orr_hook *spawning;
    orr_query positions;
} spawn_self;

#endif
