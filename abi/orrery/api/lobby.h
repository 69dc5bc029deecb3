/* The mixin `lobby` holds a match back until its players are ready and a countdown has run. It
 * opens with each level, and until the start it has `spawn` refuse. Spectators and dropped Souls do
 * not count. */
#ifndef ORRERY_API_LOBBY_H
#define ORRERY_API_LOBBY_H

#include "flow.h"

#define ORR_LOBBY_ID "lobby/1"

/* The message "ready", from a player. */
typedef struct orr_readiness {
    bool is_ready;
} orr_readiness;

typedef uint32_t orr_lobby_phase;
enum {
    ORR_LOBBY_WAITING = 0,
    ORR_LOBBY_COUNTING = 1,
    ORR_LOBBY_STARTED = 2,
};

/* Also the message "lobby", to everyone as any of the first three changes, and to a Soul that joins
 * or resumes. */
typedef struct orr_lobby_status {
    orr_lobby_phase phase;
    uint32_t players;
    uint32_t ready;
    int64_t left_ns; /* of the countdown */
} orr_lobby_status;

typedef struct orr_lobby_verdict {
    uint32_t size;
    uint32_t players;
    uint32_t ready;

    /* At first: [lobby] min_players are ready, and so are the rest, or `patience` has run out. */
    bool may_start;
} orr_lobby_verdict;

typedef struct orr_lobby_options {
    uint32_t size;

    /* In each tick until the start. The countdown runs while `may_start` holds. */
    orr_status (*decide)(orr_context *orr, orr_lobby_verdict *verdict);
    orr_status (*on_start)(orr_context *orr, const orr_lobby_status *status);
} orr_lobby_options;

/* For a mode's `mixins`: ORR_WITH_LOBBY(.on_start = kick_off) */
#define ORR_WITH_LOBBY(...) ORR_MIXIN_WITH_OPTIONS(lobby, __VA_ARGS__)

/* ORR_CLOSED unless the running mode lists the mixin. `reopen` needs a phase that may mutate. */
typedef struct orr_lobby orr_lobby;
struct orr_lobby {
    orr_slot slot;

    /* The counts are those of the last tick, and stand still after the start. */
    orr_status (*status)(const orr_lobby *lobby, orr_lobby_status *status);

    /* Goes back to waiting, with nobody ready, as a new level does. */
    orr_status (*reopen)(const orr_lobby *lobby);
};

#endif
