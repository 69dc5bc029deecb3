/* A move: a hob reaches its cell, stamps it, and sets out for the next. */
#ifndef HOB_MOVE_H
#define HOB_MOVE_H

#include "self.h"

/* What moves read. It is gathered once in each turn, and workers share it. */
typedef struct hob_ground {
    orr_grid grid;
    const orr_pace *paces;
    const hob_gaits *gaits;
    uint32_t goal_count;
    const orr_direction *fields[HOB_MAX_LANDMARKS]; /* towards each of the crowd's goals */
} hob_ground;

orr_status hob_ground_gather(orr_context *orr, hob_ground *ground);

/* Makes one move of any kind, for the first of `hob`. Frame thread only. */
orr_status move_hob(orr_context *orr, const hob_ground *ground, const hob_columns *hob);

/* The due moves of a piece of a table, on their way through a turn. */
typedef struct hob_moves {
    uint16_t *rows;
    uint32_t count;
    orr_hob_event *stamps; /* has room for `count` */
    uint32_t stamp_count;
    uint32_t diagonal_count;
} hob_moves;

/* move_hob in bulk, on any thread, for the case that nearly every move is: a member of the crowd
 * takes one more step on its way. The other rows are left in `moves`, untouched and in order. */
void move_crowd(const hob_ground *ground, const hob_columns *columns, hob_moves *moves);

#endif
