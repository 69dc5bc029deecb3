/* Hobs: entities that walk the open level from the middle of one cell to the middle of the next,
 * and do not block each other. A hob has the components ORR_HOB and ORR_POSITION, which `hob`
 * overwrites in each turn. Destroy one through `world`. They all end with the Level.
 *
 * Every function needs a phase that may mutate. A hob finishes the step that it is taking before it
 * follows a new order. */
#ifndef ORRERY_API_HOB_H
#define ORRERY_API_HOB_H

#include "level.h"
#include "world.h"

#define ORR_HOB_ID "hob/1"

/* Its field `cell` is the cell that the hob stands on or is stepping into. */
#define ORR_HOB "hob"

/* The row of three events:
 *   "hob.step"         the hob reached this cell: the stamp that wears the ground
 *   "hob.arrived"      this cell was its goal
 *   "hob.unreachable"  it has no route to this cell, its goal, and gives that up */
typedef struct orr_hob_event {
    orr_entity entity;
    orr_cell cell;
} orr_hob_event;

typedef struct orr_hob orr_hob;
struct orr_hob {
    orr_slot slot;

    /* Makes a standing hob on each cell. `entities` may be null. Like `world`'s `create`, it ends
     * the life of pointers to components. */
    orr_status (*spawn)(const orr_hob *hob, const orr_cell *cells, uint32_t count,
                        orr_entity *entities);

    /* Sends a hob to `goal`, where it stands. Having no route is an event, not a failure. */
    orr_status (*send)(const orr_hob *hob, orr_entity entity, orr_cell goal);

    /* Walks a hob in one direction until something is in the way. ORR_NOWHERE halts it. */
    orr_status (*steer)(const orr_hob *hob, orr_entity entity, orr_direction direction);

    /* Puts a hob on a cell at once, with no stamp. It goes on with its order from there. */
    orr_status (*place)(const orr_hob *hob, orr_entity entity, orr_cell cell);
};

#endif
