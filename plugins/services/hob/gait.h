/* How a hob is stored, and the arithmetic of one step. */
#ifndef HOB_GAIT_H
#define HOB_GAIT_H

#include "grid.h"

#include <orrery/api/hob.h>
#include <orrery/api/nav.h>

/* Time is counted in moments of 2^-20 s, and velocity in 2^-8 cells a second. Their product over
 * one step fits 32 bits, and a shift turns it into an orr_fixed. */
#define MOMENTS_PER_SECOND (1 << 20)
#define VELOCITY_ONE 256
#define PRODUCT_TO_FIXED_SHIFT 12

typedef struct hob_velocity {
    int16_t x;
    int16_t y;
} hob_velocity;

/* Values of `wait` that are no time, and do not count down. */
enum {
    WAIT_QUEUED = INT32_MAX - 1, /* its move is in the backlog */
    WAIT_STANDING = INT32_MAX,
};

typedef uint16_t hob_errand;
enum {
    ERRAND_NONE = 0,
    ERRAND_ROUTE = 1,
    ERRAND_STEER = 2,                            /* plus the direction */
    ERRAND_LANDMARK = ERRAND_STEER + ORR_NOWHERE /* plus the landmark's number */
};

/* The component. A position is never added up: it is worked out from these, so it cannot drift. */
typedef struct hob_row {
    orr_cell cell; /* that it stands on, or is stepping into */
    int32_t wait;  /* moments until it is there, and its next move is due */
    hob_velocity velocity;
    hob_errand errand;
} hob_row;

/* Some hobs, column by column. */
typedef struct hob_columns {
    const orr_entity *entity;
    orr_cell *cell;
    int32_t *wait;
    hob_velocity *velocity;
    hob_errand *errand;
    orr_fixed *x;
    orr_fixed *y;
} hob_columns;

static inline hob_columns hob_columns_from(const hob_columns *all, uint32_t row)
{
    return (hob_columns){all->entity + row, all->cell + row, all->wait + row, all->velocity + row,
                         all->errand + row, all->x + row,    all->y + row};
}

/* One step, at one pace, in one direction. */
typedef struct hob_gait {
    int32_t moments;
    hob_velocity velocity;
    orr_cell offset; /* added to a cell, with wrap-around */
} hob_gait;

typedef struct hob_gaits {
    hob_gait by[ORR_PACE_SLOWEST + 1][ORR_NOWHERE];
} hob_gaits;

void hob_gaits_init(hob_gaits *gaits, orr_fixed cells_per_second);

static inline bool hob_is_stepping(hob_velocity velocity)
{
    return (velocity.x | velocity.y) != 0;
}

static inline bool hob_is_diagonal(hob_velocity velocity)
{
    return (velocity.x != 0) & (velocity.y != 0);
}

/* What `wait` has overrun is taken off the new step, so that speed does not depend on the rate. */
static inline void hob_begin_step(const hob_columns *hobs, uint32_t row, const hob_gait *gait)
{
    hobs->cell[row].x += gait->offset.x;
    hobs->cell[row].y += gait->offset.y;
    hobs->wait[row] += gait->moments;
    hobs->velocity[row] = gait->velocity;
}

/* Sets the position: short of the cell's middle by what is left of the step. */
static inline void hob_place(const hob_columns *hobs, uint32_t row)
{
    const int32_t wait = hobs->wait[row];
    const int32_t left = wait > 0 && wait < WAIT_QUEUED ? wait : 0;
    const hob_velocity velocity = hobs->velocity[row];
    const orr_point middle = orr_cell_middle(hobs->cell[row]);
    /* Wide, so that a cell outside every level wraps around as in the vector version. */
    hobs->x[row] = (orr_fixed)((int64_t)middle.x - (velocity.x * left >> PRODUCT_TO_FIXED_SHIFT));
    hobs->y[row] = (orr_fixed)((int64_t)middle.y - (velocity.y * left >> PRODUCT_TO_FIXED_SHIFT));
}

#endif
