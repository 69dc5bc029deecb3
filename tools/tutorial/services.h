/* What the dungeon's plugins offer each other. */
#ifndef DUNGEON_SERVICES_H
#define DUNGEON_SERVICES_H

#include <orrery/api/souls.h>

/* The layers of physics, after ORR_WALLS. */
enum {
    HEROES = 1 << 1,
    MONSTERS = 1 << 2,
};

/* The event "horde.slain": who has slain a monster. */
typedef struct slaying {
    orr_soul soul;
    uint64_t account;
} slaying;

ORR_TYPE(slaying_type, slaying, ORR_FIELD(slaying, soul, ORR_HANDLE),
         ORR_FIELD(slaying, account, ORR_U64));

#define HORDE_ID "horde/1"

typedef struct horde_api horde_api;
struct horde_api {
    orr_slot slot;

    /* Needs a phase that may mutate. */
    orr_status (*wound)(const horde_api *horde, orr_entity victim, int32_t damage, slaying by);
};

#define LEGENDS_ID "legends/1"

typedef struct legends_api legends_api;
struct legends_api {
    orr_slot slot;

    /* Of the account's character, from all of its visits. A newcomer has rank 1. */
    orr_status (*rank)(const legends_api *legends, uint64_t account, int32_t *rank);
};

#endif
