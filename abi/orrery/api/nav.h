/* Routes over the open level. A step goes to one of eight neighbours, from land to land or from
 * water to water. A diagonal step is √2 long, and needs both cells beside it passable too.
 *
 * Every answer depends on hashed state alone: `route` and `field` agree step for step, whatever
 * was asked before. Changes of terrain count at once. */
#ifndef ORRERY_API_NAV_H
#define ORRERY_API_NAV_H

#include "level.h"

#define ORR_NAV_ID "nav/1"

/* The time that a step out of a cell takes, in sixteenths of the time on bare ground. */
typedef uint8_t orr_pace;
enum {
    ORR_PACE_FASTEST = 4,
    ORR_PACE_NORMAL = 16,
    ORR_PACE_SLOWEST = 64,
};

typedef struct orr_pace_change {
    orr_cell cell;
    orr_pace pace;
} orr_pace_change;

typedef uint32_t orr_route_by;
enum {
    ORR_BY_LENGTH = 0,
    ORR_BY_TIME = 1, /* by paces, as they were one to two periods of [nav] refresh ago */
};

/* The steps last until the next call of `route`, or the callback's return. */
typedef struct orr_route {
    const orr_direction *steps;
    uint32_t count;
} orr_route;

typedef struct orr_nav orr_nav;
struct orr_nav {
    orr_slot slot;

    /* The best route, or ORR_REFUSED where there is none. Many requests for one goal share one
     * search. */
    orr_status (*route)(const orr_nav *nav, orr_cell from, orr_cell goal, orr_route_by by,
                        orr_route *route);

    /* For a crowd: each cell's first step towards `goal`. It is ORR_NOWHERE at the goal, and where
     * there is no route. The array lasts until the callback returns or the terrain changes, across
     * calls for up to 256 goals, and workers may read it. Ask again in each turn: that is cheap,
     * and it is how a field is known to be worth keeping and refreshing. */
    orr_status (*field)(const orr_nav *nav, orr_cell goal, orr_route_by by,
                        const orr_direction **steps);

    /* Each cell's region. Two cells have a route between them if their regions are equal and not
     * 0, which is for blocked cells. Regions count from 1, in the order of their first cells. The
     * array lasts as a field does. */
    orr_status (*regions)(const orr_nav *nav, const uint32_t **regions);

    /* Each cell's pace now, until the callback returns. */
    orr_status (*paces)(const orr_nav *nav, const orr_pace **paces);

    /* Sets all of them or, if one is invalid, none. Needs a phase that may mutate. */
    orr_status (*set_paces)(const orr_nav *nav, const orr_pace_change *changes, uint32_t count);
};

#endif
