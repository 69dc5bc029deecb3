/* Dust: a ledger of whole numbers, in which any entity can hold an account. It ends with the World.
 *
 * An account opens when it is first paid something, and is never negative. What a destroyed entity
 * leaves goes to the treasury. An amount is 0 or more. Every function but `balance` needs a phase
 * that may mutate. */
#ifndef ORRERY_API_DUST_H
#define ORRERY_API_DUST_H

#include "world.h"

#define ORR_DUST_ID "dust/1"

/* Stands for the treasury, in place of an entity. It is not null, so that a handle which was never
 * set is refused, and spends nothing. */
#define ORR_TREASURY UINT64_MAX

/* Generational. Zero is null. */
typedef uint64_t orr_obligation;

/* The event "dust.defaulted": the entity paid all that it had, and that was too little. The rest is
 * forgiven. */
typedef struct orr_shortfall {
    orr_entity entity;
    orr_obligation obligation; /* null for upkeep */
    int64_t unpaid;
} orr_shortfall;

typedef struct orr_dust orr_dust;
struct orr_dust {
    orr_slot slot;

    /* 0 for an entity that has no account. */
    orr_status (*balance)(const orr_dust *dust, orr_entity entity, int64_t *balance);

    /* ORR_LIMIT if more than INT64_MAX would have been minted in this World. */
    orr_status (*mint)(const orr_dust *dust, orr_entity to, int64_t amount);

    /* Both answer ORR_REFUSED if `from` has too little. */
    orr_status (*burn)(const orr_dust *dust, orr_entity from, int64_t amount);
    orr_status (*transfer)(const orr_dust *dust, orr_entity from, orr_entity to, int64_t amount);

    /* Has an entity pay `amount`, in Servicing, for each period of the World's time that passes
     * from now. That ends when the payer is destroyed or the calling plugin stops. The treasury
     * takes the place of a payee that is destroyed. `obligation` may be null. */
    orr_status (*oblige)(const orr_dust *dust, orr_entity payer, orr_entity payee, int64_t amount,
                         int64_t period_ns, orr_obligation *obligation);

    /* ORR_GONE if it has already ended. */
    orr_status (*cancel)(const orr_dust *dust, orr_obligation obligation);
};

#endif
