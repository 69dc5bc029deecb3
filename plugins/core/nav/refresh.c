/* Making the fields for the next snapshot ahead of time, a slice in each turn. It only warms the
 * cache: a field that is not ready at the changeover is made when it is asked for. */
#include "self.h"

static nav_layer next_layer(const nav_call *call)
{
    return call->self->schedule->live ^ 1;
}

static bool is_waiting(const nav_call *call, const nav_entry *entry)
{
    return entry->by == ORR_BY_TIME && !entry->has_field[next_layer(call)] &&
           entry->has_field[call->self->schedule->live] &&
           entry->last_period + 1 >= call->self->schedule->period;
}

/* The entry in progress, or else a newly begun one; null when none waits. */
static nav_entry *pick_entry(const nav_call *call)
{
    nav_cache *cache = call->cache;
    for (uint32_t i = 0; !cache->refreshing && i < cache->entry_count; i++) {
        if (is_waiting(call, &cache->entries[i])) {
            cache->refreshing = &cache->entries[i];
            cache->refresh = flood_begin(call, cache->refreshing->goal, next_layer(call));
        }
    }
    return cache->refreshing;
}

/* What is left to do, shared among the turns before the changeover, this one included. */
static uint64_t slice_work(const nav_call *call, int64_t left_ns)
{
    const nav_cache *cache = call->cache;
    uint64_t waiting = 0;
    for (uint32_t i = 0; i < cache->entry_count; i++)
        waiting += is_waiting(call, &cache->entries[i]);
    const int64_t turn_ns = call->orr->frame->delta_ns;
    if (waiting == 0 || turn_ns == 0)
        return 0;
    const uint64_t work = flood_work(call, waiting) - (cache->refreshing ? cache->refresh.work : 0);
    const uint64_t turns = (uint64_t)((left_ns + turn_ns - 1) / turn_ns);
    return work / turns + 1;
}

orr_status refresh_slice(const nav_call *call, int64_t left_ns)
{
    nav_cache *cache = call->cache;
    nav_flood *flood = &cache->refresh;
    uint64_t allowed = slice_work(call, left_ns);
    for (nav_entry *entry; allowed > 0 && (entry = pick_entry(call));) {
        const uint64_t until = flood->work + allowed;
        ORR_TRY(flood_advance(call, flood, until, fields_steps(call, entry, flood->layer)));
        allowed = until > flood->work ? until - flood->work : 0;
        if (flood->stage == FLOOD_DONE) {
            entry->has_field[flood->layer] = true;
            call->self->metrics->fields_refreshed++;
            cache->refreshing = NULL;
        }
    }
    return ORR_OK;
}
