/* What the files of `hob` share. */
#ifndef HOB_SELF_H
#define HOB_SELF_H

#include "sweep.h"

#include <orrery/api/jobs.h>
#include <orrery/assets.h>
#include <orrery/plugin.h>

#define HOB_MAX_LANDMARKS 256

/* The way that a hob was sent. */
typedef struct hob_route {
    orr_list steps;
    uint32_t taken;
    orr_cell goal;
} hob_route;

/* Steps are counted, not measured, so the distance is exact however long the run. */
typedef struct hob_totals {
    uint64_t arrived;
    uint64_t unreachable;
    uint64_t steps;
    uint64_t diagonal_steps;
} hob_totals;

typedef struct hob_queue {
    uint32_t head; /* the first row of `backlog` that still waits */
} hob_queue;

typedef struct hob_census {
    uint64_t count;
    double distance;
    uint64_t moving;
    uint64_t backlog;
} hob_census;

typedef struct hob_self {
    int64_t count;
    int64_t landmarks;
    const char *scenario;
    orr_fixed speed;
    bool prefer_roads;
    bool simd;

    const orr_world *world;
    const orr_level *level;
    const orr_nav *nav;
    const orr_jobs *jobs;
    const orr_assets *assets;

    hob_census *census;
    hob_totals *totals;
    hob_queue *queue;
    const orr_block *backlog; /* of orr_entity */
    const orr_block *goals;   /* of orr_cell: the crowd's landmarks */
    const orr_block *routes;  /* of hob_route, by entity index */

    orr_channel *step;
    orr_channel *arrived;
    orr_channel *unreachable;

    orr_query walkers; /* every column of hob_columns, in that order */
    orr_query waits;
    orr_query watched; /* waits and velocities, to be read in any phase */
    hob_sweeps sweeps;
    hob_gaits gaits;
} hob_self;

enum {
    HOB_WALKER_TERMS = 6
};

static inline hob_columns hob_columns_of(const orr_entity *entities, void *const *columns)
{
    return (hob_columns){entities,   columns[0], columns[1], columns[2],
                         columns[3], columns[4], columns[5]};
}

static inline orr_route_by hob_route_by(const hob_self *self)
{
    return self->prefer_roads ? ORR_BY_TIME : ORR_BY_LENGTH;
}

#endif
