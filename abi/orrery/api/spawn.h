/* The mixin `spawn` gives Souls their Bodies when the mode asks: it chooses a prefab and a place,
 * has them validated, creates the construct and claims it. It destroys a Body that it made as that
 * is released, and moves one that has survived travel to a spawn point of the new level. */
#ifndef ORRERY_API_SPAWN_H
#define ORRERY_API_SPAWN_H

#include "flow.h"

#define ORR_SPAWN_ID "spawn/1"

/* Why a Soul gets no Body. A mode's own reasons count from 128. */
enum {
    ORR_SPAWN_NOT_STARTED = 1, /* lobby */
    ORR_SPAWN_TOO_SOON = 2,    /* respawn */
    ORR_SPAWN_SPECTATING = 3,  /* spectator */
    ORR_SPAWN_NO_ROOM = 4,     /* the level has no open cell */
};

typedef struct orr_spawn_request {
    uint32_t size;
    orr_soul soul;
    const char *prefab;
    orr_point at;     /* at first, the spawn point of its team that is furthest from other Bodies */
    uint32_t refusal; /* 0 lets it go ahead */
} orr_spawn_request;

/* Fired with the orr_spawn_request, before the mode sees it: for other mixins to set `refusal`. */
#define ORR_HOOK_SPAWNING "spawn.spawning"

typedef struct orr_spawn_options {
    uint32_t size;
    const char *prefab; /* a construct type or a [flow] prefab; null is "body" */

    /* May change the prefab and the place, refuse, or overrule a refusal. */
    orr_status (*validate)(orr_context *orr, orr_spawn_request *request);

    /* It makes the request itself, in the next tick: for a Soul that joins or resumes, and for all
     * as a level opens. */
    bool is_automatic;
} orr_spawn_options;

/* For a mode's `mixins`: ORR_WITH_SPAWN(.prefab = "knight") */
#define ORR_WITH_SPAWN(...) ORR_MIXIN_WITH_OPTIONS(spawn, __VA_ARGS__)

/* ORR_CLOSED unless the running mode lists the mixin. It needs a phase that may mutate. */
typedef struct orr_spawn orr_spawn;
struct orr_spawn {
    orr_slot slot;

    /* Tries to give a Body to each of the audience that has none and is not dropped. The mode hears
     * of each in `on_body_confirmed`. A refusal is no failure: it is told to the Soul's side. While
     * no Level is open, this does nothing. */
    orr_status (*request)(const orr_spawn *spawn, orr_audience audience);
};

#endif
