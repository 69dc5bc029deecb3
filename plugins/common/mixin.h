/* What every mode mixin needs. A mixin's rules have the name of its plugin. */
#ifndef COMMON_MIXIN_H
#define COMMON_MIXIN_H

#include <orrery/api/flow.h>
#include <orrery/api/spectator.h>

/* Copies what the running mode gave the caller. Read it at each use, as the mode can be swapped. */
#define MIXIN_OPTIONS(flow, copy)                                                                  \
    (flow)->options((flow), (flow)->slot.caller->name, (copy), sizeof *(copy))

/* For a function of the mixin's interface: ORR_CLOSED unless the running mode lists the mixin. */
static inline orr_status mixin_may_read(const orr_flow *flow)
{
    uint32_t size = 0;
    return MIXIN_OPTIONS(flow, &size);
}

/* The same for one that changes something, which the phase must allow too. */
static inline orr_status mixin_may_write(const orr_flow *flow)
{
    ORR_TRY(mixin_may_read(flow));
    return flow->slot.caller->may_write(flow->slot.caller, ORR_CLASS_WORLD);
}

/* A mixin that was enabled in mid-match has had no `on_begin`. */
static inline orr_status mixin_unlisten(orr_context *orr, const char *hook, const char *callback)
{
    const orr_status status = orr->unlisten(orr, hook, orr->callback(orr, callback));
    return status == ORR_GONE ? ORR_OK : status;
}

/* For `on_begin`, so that a mixin that no mode lists is never called. One that was absent as the
 * last mode ended has had no `on_end`. */
static inline orr_status mixin_listen(orr_context *orr, const char *hook, const char *callback)
{
    ORR_TRY(mixin_unlisten(orr, hook, callback));
    return orr->listen(orr, hook, orr->callback(orr, callback), 0, 0);
}

static inline orr_status mixin_get_soul(const orr_souls *souls, orr_soul soul, orr_soul_info *info)
{
    *info = (orr_soul_info){.size = sizeof *info};
    return souls->get(souls, soul, info);
}

/* Calls `visit` for each Soul that has joined the mode. */
static inline orr_status mixin_for_each(const orr_souls *souls, orr_soul_function *visit)
{
    orr_soul_list all;
    ORR_TRY(souls->list(souls, ORR_EVERYONE, &all));
    for (uint32_t i = 0; i < all.count; i++)
        ORR_TRY(visit(souls->slot.caller, all.souls[i]));
    return ORR_OK;
}

/* `spectator` is an optional need: under a mode without it, everyone plays. */
static inline bool mixin_is_spectator(const orr_spectator *spectator, orr_soul soul)
{
    orr_spectating spectating;
    return spectator->slot.is_available && spectator->get(spectator, soul, &spectating) == ORR_OK &&
           spectating.is_spectator;
}

/* One that has not joined, or is leaving, may have no `on_left` to come, so must not be counted. */
static inline orr_status mixin_check_joined(const orr_souls *souls, orr_soul soul)
{
    orr_soul_info info;
    ORR_TRY(mixin_get_soul(souls, soul, &info));
    if (info.has_joined && !info.farewell)
        return ORR_OK;
    return souls->slot.caller->fail(souls->slot.caller, ORR_REFUSED,
                                    "Soul %u has not joined the mode, or is leaving it",
                                    orr_owner_id(soul));
}

#endif
