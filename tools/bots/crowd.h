/* All the bots: letting them in, and giving each its turn. */
#ifndef BOTS_CROWD_H
#define BOTS_CROWD_H

#include "bot.h"
#include "histogram.h"
#include "token.h"

#include <signal.h>

typedef struct crowd {
    const char *address;
    const orr_carrier *carrier; /* or null */
    const token_secret *secret; /* or null */
    uint64_t seed;
    uint32_t count;
    const volatile sig_atomic_t *interrupts; /* the first ends the play, and the second the wait */

    bot *bots;
    uint32_t started;
    uint32_t counts[ORR_CLIENT_CLOSED + 1]; /* of those, by their state */
    histogram round_trips_ns;               /* of each playing bot, each second */
} crowd;

/* Plays for that long, and then gives any bot that is on its way a moment to arrive. It ends early
 * once none can play. */
void crowd_play(crowd *c, int64_t duration_ns);

/* Has all quit, and destroys their clients. */
void crowd_leave(crowd *c);

#endif
