/* One frame's movement. It lives in scratch memory, and its rows are those of `shapes`. */
#ifndef PHYSICS_SCENE_H
#define PHYSICS_SCENE_H

#include "index.h"
#include "shapes.h"
#include "walls.h"

/* A circle slides at each turn but the last, at which it stops for the rest of the frame. */
#define MAX_TURNS 4

/* One at each turn, one for a nudge, and one for being put back. A buried circle has one for the
 * wall too, but turns only once. */
#define MAX_HITS (MAX_TURNS + 2)

/* A circle on its present leg: at `from` at the time `since`, and at `to` as the frame ends. */
typedef struct body {
    orr_point from;
    orr_point to;
    orr_point wish; /* the step that its velocity asks for */
    share since;
    orr_fixed radius;
    uint32_t layers;
    uint32_t mask;
    uint32_t last_leg;
    uint8_t turns; /* each has ended a leg */
    bool is_trigger;
    bool is_buried;   /* its centre began in a wall */
    bool is_held;     /* for having too many neighbours */
    bool is_doubtful; /* it has been found in another circle, perhaps by rounding */
} body;

/* A leg that has ended. */
typedef struct leg {
    orr_point from;
    share since;
    uint32_t blocker; /* NO_ROW is a wall */
    uint32_t earlier; /* the same body's leg before it, if it has one */
} leg;

typedef struct scene {
    const physics_self *self;
    walls level;
    uint32_t count;
    body *bodies;
    leg *legs; /* with room for MAX_TURNS for each body */
    uint32_t leg_count;
    orr_contact *hits; /* with room for MAX_HITS for each body */
    uint32_t hit_count;
} scene;

static inline bool bodies_meet(const body *a, const body *b)
{
    return (a->layers & b->mask) && (b->layers & a->mask);
}

static inline bool bodies_collide(const body *a, const body *b)
{
    return bodies_meet(a, b) && !a->is_trigger && !b->is_trigger;
}

static inline bool body_heeds_walls(const body *mover)
{
    return (mover->mask & ORR_WALLS) && !mover->is_buried;
}

/* For a time in its present leg. */
static inline orr_point body_at(const body *mover, share time)
{
    return point_along(mover->from, mover->to, time - mover->since, WHOLE - mover->since);
}

static inline box body_box(const body *mover)
{
    return box_around(mover->from, mover->to, mover->radius + SKIN);
}

typedef bool stretch_test(orr_point offset, orr_point step, orr_fixed reach);

/* Whether `test` holds for two bodies in any stretch of the frame in which neither turns. */
bool scene_ever(const scene *frame, uint32_t a, uint32_t b, stretch_test *test);

/* Leaves out a blocker that has turned the row before. */
void scene_report_hit(scene *frame, uint32_t row, uint32_t blocker);

/* The three stages of a turn, in order. */
orr_status motion_run(orr_context *orr, scene *frame);
orr_status settle_run(orr_context *orr, scene *frame);
orr_status triggers_run(orr_context *orr, const scene *frame);

#endif
