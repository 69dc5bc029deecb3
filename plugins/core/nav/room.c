/* Which entry of the cache a new goal gets.
 *
 * A crowd asks for the same goals in the same order in each turn, which is the worst case for
 * evicting the least recently used: each goal that comes back pushes out the next. So a plugin's
 * fields are held from one of its turns to the next, however far apart those are. */
#include "self.h"

/* Unless [nav] fields is set, the cache holds as many goals as fit in this, and at least so many.
 */
#define DEFAULT_CACHE_BYTES (256U << 20)
#define DEFAULT_LEAST_FIELDS 16

typedef enum entry_claim {
    CLAIM_NONE,
    CLAIM_HELD,   /* its plugin is likely to ask again */
    CLAIM_PINNED, /* its plugin may be reading it */
} entry_claim;

static uint32_t entry_limit(const nav_call *call)
{
    if (call->self->fields)
        return (uint32_t)call->self->fields;
    const uint32_t fitting = DEFAULT_CACHE_BYTES / nav_entry_bytes(call);
    return fitting > DEFAULT_LEAST_FIELDS ? fitting : DEFAULT_LEAST_FIELDS;
}

/* A plugin has let a field go once it has asked for others in a later frame. The present frame does
 * not count, since the plugin may be only part of the way through its goals. */
static entry_claim claim_on(const nav_call *call, const nav_entry *entry)
{
    if (nav_is_pinned(call, entry))
        return CLAIM_PINNED;
    if (!entry->pinned_until)
        return CLAIM_NONE;
    for (uint32_t i = 0; i < call->cache->entry_count; i++) {
        const nav_entry *other = &call->cache->entries[i];
        if (other->pinned_by == entry->pinned_by && other->pinned_until > entry->pinned_until &&
            !nav_is_pinned(call, other))
            return CLAIM_NONE;
    }
    return CLAIM_HELD;
}

/* Of two with equal claims, the one used longer ago goes. Of two from one frame it is the later,
 * so that if both are wanted again, the miss comes after the hit and cannot undo it. Pins go in the
 * order in which they were made, which keeps the promise of `field`. */
static bool goes_before(const nav_entry *entry, const nav_entry *other, entry_claim claim)
{
    if (claim != CLAIM_PINNED && entry->last_frame == other->last_frame)
        return entry->last_use > other->last_use;
    return entry->last_use < other->last_use;
}

static nav_entry *find_weakest(const nav_call *call, entry_claim *weakest_claim)
{
    nav_entry *weakest = call->cache->entries;
    *weakest_claim = claim_on(call, weakest);
    for (uint32_t i = 1; i < call->cache->entry_count; i++) {
        nav_entry *entry = &call->cache->entries[i];
        const entry_claim claim = claim_on(call, entry);
        if (claim == *weakest_claim ? goes_before(entry, weakest, claim) : claim < *weakest_claim) {
            weakest = entry;
            *weakest_claim = claim;
        }
    }
    return weakest;
}

/* Rather than break a claim, the cache goes past its setting, while it has entries left. */
nav_entry *room_find(const nav_call *call, bool will_pin)
{
    nav_cache *cache = call->cache;
    nav_entry *unused =
        cache->entry_count < NAV_MAX_FIELDS ? &cache->entries[cache->entry_count] : NULL;
    if (unused && cache->entry_count < entry_limit(call))
        return unused;
    entry_claim claim = CLAIM_NONE;
    nav_entry *weakest = find_weakest(call, &claim);
    if (claim == CLAIM_NONE)
        return weakest;
    return unused || !will_pin ? unused : weakest;
}
