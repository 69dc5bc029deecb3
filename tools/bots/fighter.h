/* How a bot plays the arena. */
#ifndef BOTS_FIGHTER_H
#define BOTS_FIGHTER_H

#include "route.h"

typedef struct fighter {
    route route;
    orr_replica enemy;
    uint32_t thoughts; /* until it plans again */
    int64_t died_ns;
    int64_t respawn_ns; /* how long it was last without a Body */
} fighter;

/* As the mode begins or ends. */
void fighter_enlist(orr_client *client, bool is_arena);

/* True for the result of a match. */
bool fighter_hear(fighter *f, orr_client *client, const orr_client_event *event, uint64_t *dice,
                  int64_t now_ns);

void fighter_think(fighter *f, orr_client *client, uint64_t *dice, int64_t now_ns);

#endif
