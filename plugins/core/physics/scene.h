/* One frame's movement. It lives in scratch memory, and its rows are those of `shapes`. */
#ifndef PHYSICS_SCENE_H
#define PHYSICS_SCENE_H

#include "index.h"
#include "shapes.h"
#include "walls.h"

/* A circle slides at each turn but the last, at which it stops for the rest of the frame. */
#define MAX_TURNS 4

/* A circle on its present leg: at `from` at the time `since`, and at `to` as the frame ends. */
typedef struct body {
    orr_point from;
    orr_point to;
    share since;
    orr_fixed radius;
    uint32_t layers;
    uint32_t mask;
    uint8_t turns;
    bool is_trigger;
    bool is_buried;   /* its centre began in a wall */
    bool is_doubtful; /* a rounded position has decided something for it */
} body;

/* A leg that has ended. */
typedef struct leg {
    orr_point from;
    share since;
    uint32_t blocker; /* NO_ROW is a wall */
} leg;

/* It is set at a body's first turn, so most are never touched. */
typedef struct trail {
    orr_point wish; /* the step that it set out on */
    leg legs[MAX_TURNS];
} trail;

typedef struct scene {
    const physics_self *self;
    walls level;
    uint32_t count;
    body *bodies;
    trail *trails;
    orr_contact *hits; /* with room for one at each turn */
    uint32_t hit_count;
} scene;

static inline bool bodies_meet(const body *a, const body *b)
{
    return a != b && (a->layers & b->mask) && (b->layers & a->mask);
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

/* For any time in the frame. `next` is lowered to the time of its next turn. */
static inline orr_point scene_position(const scene *frame, uint32_t row, share time, share *next)
{
    const body *mover = &frame->bodies[row];
    if (time >= mover->since)
        return body_at(mover, time);
    const leg *past = &frame->trails[row].legs[mover->turns - 1];
    leg end = {.from = mover->from, .since = mover->since};
    while (past->since > time)
        end = *past--;
    *next = (share)least(*next, end.since);
    return point_along(past->from, end.from, time - past->since, end.since - past->since);
}

/* Whether `test` holds for two bodies in any stretch of the frame in which neither turns. */
static inline bool scene_ever(const scene *frame, uint32_t a, uint32_t b,
                              bool (*test)(orr_point offset, orr_point step, orr_fixed reach))
{
    const orr_fixed reach = frame->bodies[a].radius + frame->bodies[b].radius;
    share time = WHOLE;
    orr_point offset =
        minus(scene_position(frame, a, 0, &time), scene_position(frame, b, 0, &time));
    for (;;) {
        share next = WHOLE;
        const orr_point later =
            minus(scene_position(frame, a, time, &next), scene_position(frame, b, time, &next));
        if (test(offset, minus(later, offset), reach))
            return true;
        if (time == WHOLE)
            return false;
        offset = later;
        time = next;
    }
}

/* The three stages of a turn, in order. */
orr_status motion_run(orr_context *orr, scene *frame);
orr_status settle_run(orr_context *orr, const scene *frame);
orr_status triggers_run(orr_context *orr, const scene *frame);

#endif
