/* Where Bodies appear. */
#ifndef SPAWN_PLACE_H
#define SPAWN_PLACE_H

#include "self.h"

/* From the worst to the best. */
typedef uint8_t place_kind;
enum {
    PLACE_OPEN_CELL = 1,
    PLACE_LANDMARK = 2,
    PLACE_SPAWN_POINT = 3,
};

/* A row of `places`. */
typedef struct place {
    orr_cell cell;
    place_kind kind;
    uint32_t team;
    uint32_t uses;
    uint64_t clearance; /* the square of the distance to the nearest Body */
} place;

/* Lists the places of the level that has opened, as if there were no Body in it. */
orr_status place_list_all(orr_context *orr);

/* The best place for a member of `team`. ORR_NOT_FOUND if the level has no room for anyone. */
orr_status place_choose(orr_context *orr, uint32_t team, orr_point *at);

/* Takes note that a Body has been put there. */
void place_occupy(const spawn_self *self, orr_point at);

/* Points at the x and the y of a Body's first view. False if there are none. */
bool place_find_position(const spawn_self *self, orr_construct body, void *position[2]);

#endif
