/* What the game sees: the objects of one session, behind handles that outlast it. */
#ifndef CLIENT_SCENE_H
#define CLIENT_SCENE_H

#include "session.h"

typedef struct slot {
    object *object;     /* null while it is free */
    const shape *shape; /* the object's, so that a listing need not touch it */
    uint32_t generation;
    uint32_t next_free;
} slot;

typedef struct scene {
    session *shown;
    session *coming; /* after a swap, until it is whole */
    slot *slots;
    uint32_t slot_count;
    uint32_t slot_capacity;
    uint32_t free; /* plus 1 */
} scene;

void scene_free(scene *s);

/* Everything despawns. */
void scene_clear(orr_client *client);

/* The coming session takes the place of the shown one. These two are false if memory runs out. */
bool scene_take_over(orr_client *client);

/* It spawns, unless it has been passed a handle. The streams are not in step, so one thing may be
 * two objects for a while, as when an entity gains a place. The later then waits for the handle. */
bool scene_show(orr_client *client, object *o);

void scene_hide(orr_client *client, object *o);
void scene_pass_on(scene *s, object *from, object *to);

orr_replica scene_handle(const scene *s, uint32_t index);

/* Null for a null or stale handle. */
const object *scene_object(const scene *s, orr_replica replica);

#endif
