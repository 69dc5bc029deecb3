/* What the parts of `dust` share. */
#ifndef DUST_SELF_H
#define DUST_SELF_H

#include <orrery/api/dust.h>
#include <orrery/reflect.h>

/* No more than INT64_MAX is ever minted, so no balance, and no sum of them, can overflow. */
typedef struct dust_books {
    int64_t treasury;
    int64_t minted;
    int64_t burned;
    int64_t paid;
    uint64_t defaults;
    uint32_t accounts;
} dust_books;

/* Upkeep goes round the accounts once in each period. */
typedef struct upkeep_round {
    int64_t period_ns; /* the setting that `number` counts by; 0 while there is no upkeep */
    int64_t number;    /* periods since the World opened */
    uint32_t rows;     /* of `accounts`, when the round began */
    uint32_t charged;
} upkeep_round;

/* Outlasts the World, so that no later one repeats a handle. */
typedef struct dust_serial {
    uint64_t last;
} dust_serial;

typedef struct dust_report {
    int64_t supply;
    uint32_t obligations;
} dust_report;

typedef struct dust_self {
    int64_t upkeep;
    int64_t upkeep_period;
    bool audit;

    const orr_world *world;
    const orr_reflect *reflect;
    orr_channel *defaulted;
    bool owes_warning; /* Servicing is off, and the log does not say so yet */
    bool is_swept;     /* no account or obligation is a dead entity's */

    dust_report *report;
    dust_books *books;
    upkeep_round *round;
    dust_serial *serial;
    const orr_block *accounts;
    const orr_block *obligations;
    const orr_block *schedule;
} dust_self;

#endif
