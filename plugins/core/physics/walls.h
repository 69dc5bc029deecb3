/* Circles and rays against the level. The terrain is read as it is now, so nothing goes stale. */
#ifndef PHYSICS_WALLS_H
#define PHYSICS_WALLS_H

#include "self.h"

typedef struct walls {
    orr_grid grid;
    orr_terrain lowest; /* this terrain is a wall, and so is any above it */
} walls;

typedef struct wall_contact {
    share when;       /* NEVER if the way is clear */
    orr_point normal; /* out of the wall, of any length */
} wall_contact;

orr_status walls_read(const physics_self *self, walls *level);

bool walls_contain(const walls *level, orr_point point);

/* The first wall in the way of a circle whose centre is in the open. A ray has no radius. */
wall_contact walls_sweep(const walls *level, orr_point from, orr_point to, orr_fixed radius);

/* The square of the distance to the nearest wall, or of `radius` if that is less. */
int64_t walls_clearance(const walls *level, orr_point at, orr_fixed radius);

/* For a centre that is in a wall: how far towards `to` it gets, going only to the nearest open
 * cell. */
orr_point walls_escape(const walls *level, orr_point from, orr_point to);

#endif
