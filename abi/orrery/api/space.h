/* Places: the cells of a level, and the points within them. A client can include it too. */
#ifndef ORRERY_API_SPACE_H
#define ORRERY_API_SPACE_H

#include "../base.h"

/* (0, 0) is the top left. As a field, a cell is ORR_U16: an array of two. */
typedef struct orr_cell {
    uint16_t x;
    uint16_t y;
} orr_cell;

/* A position or a velocity, in cells: the middle of cell (0, 0) is (0.5, 0.5). As a field, it is
 * ORR_FIXED: an array of two. */
typedef struct orr_point {
    orr_fixed x;
    orr_fixed y;
} orr_point;

/* Clockwise from east, so odd ones are diagonal. South is towards greater y. */
typedef uint8_t orr_direction;
enum {
    ORR_EAST = 0,
    ORR_SOUTH_EAST = 1,
    ORR_SOUTH = 2,
    ORR_SOUTH_WEST = 3,
    ORR_WEST = 4,
    ORR_NORTH_WEST = 5,
    ORR_NORTH = 6,
    ORR_NORTH_EAST = 7,
    ORR_NOWHERE = 8,
};

static inline bool orr_cell_equals(orr_cell a, orr_cell b)
{
    return a.x == b.x && a.y == b.y;
}

/* West or north of (0, 0), this and the next give a cell that no level contains. */
static inline orr_cell orr_cell_at(orr_point point)
{
    const orr_cell cell = {(uint16_t)((uint32_t)point.x / ORR_FIXED_ONE),
                           (uint16_t)((uint32_t)point.y / ORR_FIXED_ONE)};
    return cell;
}

/* For ORR_NOWHERE, the cell itself. */
static inline orr_cell orr_cell_beside(orr_cell cell, orr_direction direction)
{
    static const int8_t x[] = {1, 1, 0, -1, -1, -1, 0, 1, 0};
    static const int8_t y[] = {0, 1, 1, 1, 0, -1, -1, -1, 0};
    const orr_cell next = {(uint16_t)(cell.x + x[direction]), (uint16_t)(cell.y + y[direction])};
    return next;
}

/* For a cell that no level can contain, it wraps around. */
static inline orr_point orr_cell_middle(orr_cell cell)
{
    const orr_point middle = {(orr_fixed)((int64_t)cell.x * ORR_FIXED_ONE + ORR_FIXED_ONE / 2),
                              (orr_fixed)((int64_t)cell.y * ORR_FIXED_ONE + ORR_FIXED_ONE / 2)};
    return middle;
}

#endif
