/* The server of replication's tests, their time and their dice. */
#ifndef TESTS_REPLICATION_BASE_H
#define TESTS_REPLICATION_BASE_H

#include "plugins/common/wire.h"
#include "rig.h"

#include <stdio.h>

/* Criterion reports each assertion that passes, which is too slow for a loop. */
#define CHECK(condition) ((condition) ? (void)0 : fail_in(__FILE__, __LINE__, #condition))
#define MUST(call) CHECK((call) == ORR_OK)

#define TICK_NS (20 * ORR_MILLISECOND)

static rig *r;
static uint64_t now; /* ticks */
static uint64_t seed;

static inline void fail_in(const char *file, int line, const char *text)
{
    cr_assert_fail("%s:%d, in tick %llu: %s\n%s\n%s", file, line, (unsigned long long)now, text,
                   orr_last_error(), r ? r->log : "");
}

static inline int32_t roll(uint32_t bound)
{
    return (int32_t)rig_random(&seed, bound);
}

#endif
