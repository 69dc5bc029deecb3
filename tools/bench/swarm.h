/* A game in which entities drift to and fro, and the first few are the players' Bodies. views.mjs
 * has the same one. */
#ifndef BENCH_SWARM_H
#define BENCH_SWARM_H

#include <orrery/api/world.h>
#include <orrery/plugin.h>

enum {
    SWARM_ENTITIES = 10000,
    SWARM_PLAYERS = 64,
};

#define SWARM_RADIUS "20.5"

extern const orr_plugin swarm_plugin;

/* Its callback `swarm.set_tick` takes a uint32_t, and puts each entity where this says. */
orr_point swarm_place(uint32_t number, uint32_t tick);

#endif
