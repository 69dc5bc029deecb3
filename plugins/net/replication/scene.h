/* The entities that have a place, by their index; and where each was in the latest captures. */
#ifndef REPLICATION_SCENE_H
#define REPLICATION_SCENE_H

#include "stencil.h"

typedef struct spot {
    orr_point at;
    uint32_t id;
} spot;

typedef struct scene {
    ARRAY(object) objects;
    ARRAY(orr_point) past[WIRE_PLACE_RING]; /* in 64ths, by a capture's number and then by id */
    ARRAY(spot) spots;                      /* of those that the latest capture saw */
    ARRAY(stencil) stencils;
} scene;

static inline int32_t scene_round(orr_fixed coordinate)
{
    const int64_t nearest =
        ((int64_t)coordinate + (1 << (WIRE_PLACE_SHIFT - 1))) >> WIRE_PLACE_SHIFT;
    return (int32_t)(nearest < INT32_MAX >> WIRE_PLACE_SHIFT ? nearest
                                                             : INT32_MAX >> WIRE_PLACE_SHIFT);
}

static inline orr_point scene_past(const scene *s, uint32_t id, uint32_t number)
{
    return s->past[number % WIRE_PLACE_RING].items[id];
}

/* Makes room for the ids below `end`, and for `more` spots. */
bool scene_reserve(scene *s, uint32_t end, uint32_t more);

/* For an object that has just been captured. */
static inline void scene_place(scene *s, uint32_t id, orr_point at, uint32_t number)
{
    object *o = &s->objects.items[id];
    const orr_point before = scene_past(s, id, number - 1);
    const orr_point now = {scene_round(at.x), scene_round(at.y)};
    s->past[number % WIRE_PLACE_RING].items[id] = now;
    o->moved = (now.x ^ before.x) | (now.y ^ before.y) ? number : o->moved;
    o->changed_for_owner = (at.x ^ o->at.x) | (at.y ^ o->at.y) ? number : o->changed_for_owner;
    o->at = at;
    s->spots.items[s->spots.count++] = (spot){at, id};
}

/* Clears those that the capture did not see. */
void scene_sweep(scene *s, const easel *e);

void scene_free(scene *s, const schema *described);

#endif
