/* The mixin `spectator` lets a Soul watch. A spectator has no Body and no team, `spawn` refuses it
 * and `lobby` does not wait for it. It may follow a player, and goes on to another as that leaves.
 */
#ifndef ORRERY_API_SPECTATOR_H
#define ORRERY_API_SPECTATOR_H

#include "flow.h"

#define ORR_SPECTATOR_ID "spectator/1"

/* The message "spectate", from a player; and "spectating", to it, with what then holds. */
typedef struct orr_spectating {
    orr_soul followed; /* anything but a player stands for any player; null while there is none */
    bool is_spectator;
} orr_spectating;

typedef struct orr_spectator_change {
    uint32_t size;
    orr_soul soul;
    bool is_spectator; /* what it is to be */
    bool is_allowed;   /* at first: unless it would be one more than [spectator] max_players */
} orr_spectator_change;

/* Fired with the orr_spectator_change, to be read only: for other mixins, once a Soul that joins
 * has been made a player or a spectator, and as it changes. */
#define ORR_HOOK_SPECTATOR_CHANGED "spectator.changed"

typedef struct orr_spectator_options {
    uint32_t size;

    /* As a Soul joins, which it does as a spectator if it may not play, and as it asks to change.
     */
    orr_status (*decide)(orr_context *orr, orr_spectator_change *change);

    /* Not as it joins. For one that now plays, the moment to ask for its Body. */
    orr_status (*on_changed)(orr_context *orr, const orr_spectator_change *change);
} orr_spectator_options;

/* For a mode's `mixins`: ORR_WITH_SPECTATOR() */
#define ORR_WITH_SPECTATOR(...) ORR_MIXIN_WITH_OPTIONS(spectator, __VA_ARGS__)

/* ORR_CLOSED unless the running mode lists the mixin. `set` needs a phase that may mutate. */
typedef struct orr_spectator orr_spectator;
struct orr_spectator {
    orr_slot slot;

    /* A Soul that has yet to join is a spectator. */
    orr_status (*get)(const orr_spectator *spectator, orr_soul soul, orr_spectating *spectating);

    /* Without asking `decide`. */
    orr_status (*set)(const orr_spectator *spectator, orr_soul soul, orr_spectating spectating);
};

#endif
