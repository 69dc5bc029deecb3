/* Finding a way through a level's terrain. */
#ifndef BOTS_ROUTE_H
#define BOTS_ROUTE_H

#include <orrery/api/world.h>
#include <orrery/client.h>

enum {
    ROUTE_STEPS = 16
};

/* The middles of the first cells of a way. */
typedef struct route {
    orr_point steps[ROUTE_STEPS];
    uint32_t count;
} route;

orr_point route_middle(uint32_t x, uint32_t y);

/* To as near to `goal` as one gets within some 30 cells. */
route route_find(const orr_client_level *level, orr_point from, orr_point goal);

/* Whether a circle of that radius can go straight from one to the other. */
bool route_is_clear(const orr_client_level *level, orr_point from, orr_point to, orr_fixed radius);

#endif
