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

#include <string.h>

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
    MARK_FIXED = MARK_PACE_BITS << MARK_PACE_SHIFT | MARK_MOVES,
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

/* Rows are an odd number of cache lines apart, or a column would crowd a few cache sets. */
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
    for (orr_direction direction = 0; direction < ORR_NOWHERE; direction++)
        made.offsets[direction] =
            (uint32_t)(grid_dy(direction) * (int)made.stride + grid_dx(direction));
    return made;
}

static inline uint32_t sheet_place(const sheet *on, orr_cell cell)
{
    return (cell.y + 1U) * on->stride + cell.x + 1U;
}

static inline uint16_t mark_cost(sheet_mark mark)
{
    return (uint16_t)(mark >> MARK_COST_SHIFT);
}

static inline uint16_t mark_pace(sheet_mark mark)
{
    return (uint16_t)((mark >> MARK_PACE_SHIFT & MARK_PACE_BITS) + 1);
}

/* The mark, as reached at that cost and not settled. */
static inline sheet_mark mark_reached(sheet_mark mark, uint16_t cost)
{
    return (mark & MARK_FIXED) | (sheet_mark)cost << MARK_COST_SHIFT;
}

/* The compiler's own vectors: SSE2 on x86-64, NEON on AArch64, and plain code elsewhere. */
typedef uint16_t by_direction __attribute__((vector_size(16)));
typedef int16_t signed_by_direction __attribute__((vector_size(16)));
typedef uint32_t four_marks __attribute__((vector_size(16)));
typedef uint64_t two_halves __attribute__((vector_size(16)));

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "sheet_survey interleaves half marks");

/* What a cell sees around it. Each set has a bit for each direction. */
typedef struct survey {
    by_direction offers;  /* each neighbour's cost, if it stepped into this cell */
    uint32_t improved;    /* the neighbours for which that is better than what they have */
    uint32_t first_steps; /* the neighbours through which this cell has the cost that it has */
} survey;

static inline four_marks sheet_load(const sheet_mark *first)
{
    four_marks loaded;
    memcpy(&loaded, first, sizeof loaded);
    return loaded;
}

static inline survey sheet_survey(const sheet *on, uint32_t place)
{
    const sheet_mark *middle = on->marks + place;
    const four_marks above = sheet_load(middle - on->stride - 1);
    const four_marks level = sheet_load(middle - 1);
    const four_marks below = sheet_load(middle + on->stride - 1);
    const four_marks upright = __builtin_shufflevector(below, above, 1, 1, 5, 5);
    const four_marks sides = __builtin_shufflevector(level, upright, 2, 0, 4, 6);
    const four_marks straight = __builtin_shufflevector(sides, sides, 0, 2, 1, 3);
    const four_marks diagonal = __builtin_shufflevector(below, above, 2, 0, 4, 6);
    const by_direction costs = (by_direction)(straight >> 16 | (diagonal & 0xffff0000));
    const by_direction flags = (by_direction)((straight & 0xffff) | diagonal << 16);

    const by_direction lengths = {STRAIGHT_LENGTH, DIAGONAL_LENGTH, STRAIGHT_LENGTH,
                                  DIAGONAL_LENGTH, STRAIGHT_LENGTH, DIAGONAL_LENGTH,
                                  STRAIGHT_LENGTH, DIAGONAL_LENGTH};
    const by_direction paces = (flags >> MARK_PACE_SHIFT & MARK_PACE_BITS) + 1;
    const by_direction offers = lengths * paces + mark_cost(*middle);
    const by_direction improved =
        (by_direction)((signed_by_direction)((offers - costs) | flags) < 0);
    const by_direction through = lengths * mark_pace(*middle) + costs;
    const by_direction leads = (by_direction)(through == mark_cost(*middle)) & ~improved;

    const by_direction bits = {1, 2, 4, 8, 16, 32, 64, 128};
    const two_halves both = (two_halves)((improved & bits) | (leads & bits << 8));
    const uint32_t sets = (uint32_t)((both[0] | both[1]) * UINT64_C(0x0001000100010001) >> 48);
    const uint32_t moves = *middle & MARK_MOVES;
    return (survey){offers, sets & moves, sets >> 8 & moves};
}

/* Of equally good first steps, every search takes the lowest direction. The goal has none. */
static inline orr_direction survey_step(const survey *around)
{
    return (orr_direction)__builtin_ctz(around->first_steps | 1U << ORR_NOWHERE);
}

#endif
