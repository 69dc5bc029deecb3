/* Circles that move through the open level, and are stopped by its walls and by each other. All of
 * it is fixed point, and in cells. A circle is an entity with ORR_POSITION and ORR_COLLIDER, and
 * lasts as long as that; destroy it through `world`. To move one at once, `set` it.
 *
 * `cast` and `overlap` see at once what `create` and `set` do, and that an entity is destroyed. Any
 * other change that is made through `world` they see from physics' next turn on.
 *
 * Every function needs the Level open, and those that change something a phase that may mutate. */
#ifndef ORRERY_API_PHYSICS_H
#define ORRERY_API_PHYSICS_H

#include "world.h"

#define ORR_PHYSICS_ID "physics/1"

/* Its fields have the names of orr_circle's, from `velocity` on. */
#define ORR_COLLIDER "collider"

/* The layer of blocked cells, and of all that is outside the level. The other 31 are the game's. */
#define ORR_WALLS UINT32_C(1)

/* A call that passes one of these gets ORR_LIMIT. Places and speeds are along each axis. */
#define ORR_PHYSICS_MAX_PLACE (8192 * ORR_FIXED_ONE)
#define ORR_PHYSICS_MAX_SPEED (1024 * ORR_FIXED_ONE)
#define ORR_PHYSICS_MIN_RADIUS (ORR_FIXED_ONE / 256)
#define ORR_PHYSICS_MAX_RADIUS (64 * ORR_FIXED_ONE)

/* A longer frame moves circles only as far as one of this length. */
#define ORR_PHYSICS_MAX_DELTA ORR_SECOND

/* Two circles meet if each is in a layer that is in the other's mask. Walls stop one whose mask has
 * ORR_WALLS, be it a trigger or not. */
typedef struct orr_circle {
    uint32_t size;
    orr_point at;
    orr_point velocity; /* cells a second: what the circle tries for. Nothing else changes it */
    orr_fixed radius;
    uint32_t layers;
    uint32_t mask;
    bool is_trigger; /* it stops nothing, and tells of what enters and leaves it */
} orr_circle;

/* ORR_CIRCLE(.at = here, .radius = ORR_FIXED_ONE / 2, .layers = 2, .mask = ORR_WALLS | 2) */
#define ORR_CIRCLE(...) (&(const orr_circle){.size = sizeof(orr_circle), __VA_ARGS__})

/* The row of three events:
 *   "physics.hit"      the entity was stopped, or turned aside, by the other; null is a wall
 *   "physics.entered"  the other has come into the entity, which is a trigger
 *   "physics.left"     it has gone out again, or either has been destroyed
 * What goes right through a trigger enters and leaves in one frame, so read "entered" first. */
typedef struct orr_contact {
    orr_entity entity;
    orr_entity other;
} orr_contact;

/* It passes through triggers. One that starts inside something hits it there. */
typedef struct orr_ray {
    uint32_t size;
    orr_point from;
    orr_point to;
    uint32_t mask;
    orr_entity ignored;
} orr_ray;

#define ORR_RAY(...) (&(const orr_ray){.size = sizeof(orr_ray), __VA_ARGS__})

typedef struct orr_ray_hit {
    uint32_t size; /* set by the caller */
    bool is_hit;
    orr_entity entity; /* null for a wall */
    orr_point at;      /* `to`, if nothing is hit */
} orr_ray_hit;

/* The nearest centre first, until the callback returns. */
typedef struct orr_nearby {
    const orr_entity *entities;
    uint32_t count;
} orr_nearby;

/* How far a circle that meets nothing moves along one axis in a frame, for a client that predicts.
 */
static inline orr_fixed orr_physics_distance(orr_fixed velocity, int64_t delta_ns)
{
    const int64_t moving_ns = delta_ns < ORR_PHYSICS_MAX_DELTA ? delta_ns : ORR_PHYSICS_MAX_DELTA;
    return (orr_fixed)(velocity * moving_ns / ORR_SECOND);
}

typedef struct orr_physics orr_physics;
struct orr_physics {
    orr_slot slot;

    /* Makes an entity that is this circle. `entity` may be null. */
    orr_status (*create)(const orr_physics *physics, const orr_circle *circle, orr_entity *entity);

    /* Makes any entity this circle, with the components that it lacks. */
    orr_status (*set)(const orr_physics *physics, orr_entity entity, const orr_circle *circle);

    /* The caller sets the size. */
    orr_status (*get)(const orr_physics *physics, orr_entity entity, orr_circle *circle);

    orr_status (*set_velocity)(const orr_physics *physics, orr_entity entity, orr_point velocity);

    /* The first thing in the ray's way that is in a layer of its mask. */
    orr_status (*cast)(const orr_physics *physics, const orr_ray *ray, orr_ray_hit *hit);

    /* The circles, but for triggers, that overlap this one and are in a layer of the mask. */
    orr_status (*overlap)(const orr_physics *physics, orr_point at, orr_fixed radius, uint32_t mask,
                          orr_nearby *found);
};

#endif
