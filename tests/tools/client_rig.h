/* What the client's tests share. */
#ifndef TESTS_CLIENT_RIG_H
#define TESTS_CLIENT_RIG_H

#include "client_script.h"

#include <criterion/criterion.h>

static script the_script;
static script *const s = &the_script;

static inline void finish(void)
{
    script_end(s);
}

static inline void reach(orr_client_state state)
{
    cr_assert(script_run_until(s, state), "it is in state %u, not %u: %s", script_status(s).state,
              state, script_status(s).why);
}

static inline void play(int64_t delay_ms)
{
    script_begin(s, (orr_client_options){0});
    s->delay_ns = delay_ms * ORR_MILLISECOND;
    reach(ORR_CLIENT_PLAYING);
}

static inline orr_replica entity(uint64_t key)
{
    return orr_client_find(s->client, ORR_REPLICA_ENTITY, key);
}

static inline orr_replica_info info_of(orr_replica replica)
{
    orr_replica_info info = {.size = sizeof info};
    cr_assert(orr_client_get_replica(s->client, replica, &info));
    return info;
}

static inline orr_client_level level_now(void)
{
    orr_client_level level = {.size = sizeof level};
    orr_client_get_level(s->client, &level);
    return level;
}

#define ASSERT_HEARD(type, literal)                                                                \
    cr_assert(s->heard[type].count == sizeof(literal) - 1 &&                                       \
              memcmp(s->heard[type].bytes, literal, sizeof(literal) - 1) == 0)

#endif
