/* The sheet on which a search works: one 32-bit mark for each cell, holding all that the search
 * needs to know of it, so that a cell's neighbourhood is three loads.
 *
 * A mark keeps only the low 16 bits of the cell's cost to the goal. A search compares the costs of
 * neighbours and nothing else, and those differ by little more than one step, so the difference
 * modulo 2^16 has the right sign. No route is too long for that. */
#ifndef NAV_SHEET_H
#define NAV_SHEET_H

#include "grid.h"

#include <orrery/api/nav.h>

enum {
    /* 239 / 169 is within 0.002% of √2. A step costs its length times the pace of the cell left. */
    STRAIGHT_LENGTH = 169,
    DIAGONAL_LENGTH = 239,
    CHEAPEST_STEP = STRAIGHT_LENGTH * ORR_PACE_FASTEST,
    DEAREST_STEP = DIAGONAL_LENGTH * ORR_PACE_SLOWEST,
};

typedef uint32_t sheet_mark;
enum {
    MARK_MOVES = 0xff, /* a bit for each direction in which a step is allowed */
    MARK_PACE_SHIFT = 8,
    MARK_PACE_BITS = 0x3f, /* the pace, less one */
    MARK_TRAITS = MARK_PACE_BITS << MARK_PACE_SHIFT | MARK_MOVES,
    MARK_SETTLED = 1 << 14, /* its neighbours have been offered its present cost */
    MARK_UNREACHED = 1 << 15,
    MARK_COST_SHIFT = 16,
};

/* Rows are walked in runs of this length, since at -O2 gcc vectorises no loop with a remainder. */
#define SHEET_RUN 16

/* A place is an index into `marks`. There is a border, so every cell has eight places around it. */
typedef struct sheet {
    sheet_mark *marks;
    uint32_t stride;
    uint32_t offsets[ORR_NOWHERE]; /* added to a place, with wrap-around, to take a step */
} sheet;

/* Rows are an odd number of cache lines apart, or a column would crowd a few cache sets. The
 * border takes two marks of a row, and a load of four reads one more. */
static inline uint32_t sheet_stride(const orr_grid *grid)
{
    return ((grid->width + 3 + 15) & ~15U) | 16;
}

static inline size_t sheet_bytes(const orr_grid *grid)
{
    return (size_t)sheet_stride(grid) * (grid->height + 2) * sizeof(sheet_mark);
}

static inline sheet sheet_over(const orr_grid *grid, sheet_mark *marks)
{
    sheet made = {.marks = marks, .stride = sheet_stride(grid)};
    for (orr_direction direction = 0; direction != ORR_NOWHERE; direction++)
        made.offsets[direction] =
            (uint32_t)(grid_dy(direction) * (int)made.stride + grid_dx(direction));
    return made;
}

static inline uint32_t sheet_place(const sheet *on, orr_cell cell)
{
    return (cell.y + 1U) * on->stride + cell.x + 1U;
}

static inline orr_cell sheet_cell(const sheet *on, uint32_t place)
{
    return (orr_cell){(uint16_t)(place % on->stride - 1), (uint16_t)(place / on->stride - 1)};
}

static inline uint16_t mark_cost(sheet_mark mark)
{
    return (uint16_t)(mark >> MARK_COST_SHIFT);
}

/* The mark, as reached at that cost and not settled. */
static inline sheet_mark mark_reached(sheet_mark mark, uint16_t cost)
{
    return (mark & MARK_TRAITS) | (sheet_mark)cost << MARK_COST_SHIFT;
}

/* Whether the mark is unreached, or has a greater cost. That flag is where a difference's sign is.
 */
static inline bool mark_is_worse(sheet_mark mark, uint16_t cost)
{
    return ((uint16_t)(cost - mark_cost(mark)) | mark) & MARK_UNREACHED;
}

#endif
