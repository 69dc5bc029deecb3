/* What the tests of `dust` share. */
#ifndef TESTS_DUST_RIG_H
#define TESTS_DUST_RIG_H

#include "populace.h"

#include <orrery/api/dust.h>

/* Frames of 100 ms, with the audit on. More keys of [dust] may follow. */
#define DUST_SERVICED                                                                              \
    "[kernel]\ninterval = 100ms\nenable_servicing = on\n"                                          \
    "[plugins]\ndust = on\n[dust]\naudit = on\n"

static inline const orr_dust *dust_of(rig *r)
{
    return RIG_LOOKUP(r, orr_dust, ORR_DUST_ID);
}

static inline int64_t dust_balance(rig *r, orr_entity entity)
{
    int64_t balance = -1;
    ASSERT_OK(dust_of(r)->balance(dust_of(r), entity, &balance));
    return balance;
}

static inline orr_entity dust_make_holder(rig *r, int64_t amount)
{
    const orr_entity entity = populace_make(r);
    ASSERT_OK(dust_of(r)->mint(dust_of(r), entity, amount));
    return entity;
}

#endif
