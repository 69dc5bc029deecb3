/* The mixin `respawn` asks `spawn` for a new Body some time after a Soul has lost its own in
 * play, and has it refuse until then. Dropping and resuming does not cut the wait short. Waits are
 * on the World's time, and end with the level. */
#ifndef ORRERY_API_RESPAWN_H
#define ORRERY_API_RESPAWN_H

#include "spawn.h"

#define ORR_RESPAWN_ID "respawn/1"

/* Also the message "respawning", to the Soul: as it dies, and with what is left as it resumes. */
typedef struct orr_respawn_wait {
    orr_soul soul;
    int64_t delay_ns; /* at first, [respawn] delay. A negative one lasts until the next level */
} orr_respawn_wait;

typedef struct orr_respawn_options {
    uint32_t size;
    orr_status (*choose_delay)(orr_context *orr, orr_respawn_wait *wait);
} orr_respawn_options;

/* For a mode's `mixins`, which must have `spawn` too: ORR_WITH_RESPAWN() */
#define ORR_WITH_RESPAWN(...) ORR_MIXIN_WITH_OPTIONS(respawn, __VA_ARGS__)

/* ORR_CLOSED unless the running mode lists the mixin. */
typedef struct orr_respawn orr_respawn;
struct orr_respawn {
    orr_slot slot;

    /* What is left of a Soul's wait: 0 if it has none, and negative if that has no end. */
    orr_status (*time_left)(const orr_respawn *respawn, orr_soul soul, int64_t *left_ns);
};

#endif
