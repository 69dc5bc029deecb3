/* The cache of fields. Each entry has a block of its own, so no field ever moves. */
#include "self.h"

orr_direction *fields_steps(const nav_call *call, const nav_entry *entry, nav_layer layer)
{
    return (orr_direction *)entry->steps->rows +
           layer % NAV_SNAPSHOTS * grid_cell_count(&call->grid);
}

static bool is_for(const nav_entry *entry, orr_cell goal, orr_route_by by)
{
    return orr_cell_equals(entry->goal, goal) && entry->by == by;
}

static nav_entry *find(nav_cache *cache, orr_cell goal, orr_route_by by)
{
    const uint32_t key = (by * GRID_MAX_SIDE + goal.y) * GRID_MAX_SIDE + goal.x;
    uint16_t *hint = &cache->hints[key * 0x9e3779b1U >> (32 - NAV_HINT_BITS)];
    if (*hint < cache->entry_count && is_for(&cache->entries[*hint], goal, by))
        return &cache->entries[*hint];
    for (uint32_t i = 0; i < cache->entry_count; i++) {
        if (is_for(&cache->entries[i], goal, by)) {
            *hint = (uint16_t)i;
            return &cache->entries[i];
        }
    }
    return NULL;
}

static orr_status assign(const nav_call *call, nav_entry *entry, orr_cell goal, orr_route_by by)
{
    nav_cache *cache = call->cache;
    const uint32_t number = (uint32_t)(entry - cache->entries);
    ORR_TRY(nav_reserve(call, "field", number, nav_entry_bytes(call), &entry->steps));
    *entry = (nav_entry){.goal = goal, .by = by, .steps = entry->steps};
    cache->entry_count += number == cache->entry_count;
    if (cache->refreshing == entry)
        cache->refreshing = NULL;
    return ORR_OK;
}

static orr_status build(const nav_call *call, nav_entry *entry, nav_layer layer)
{
    /* The refresh will need the other snapshot's workspace, in a frame that must not allocate. */
    sheet unused;
    if (entry->by == ORR_BY_TIME)
        ORR_TRY(workspace_open(call, layer ^ 1, &unused));

    nav_flood flood = flood_begin(call, entry->goal, layer);
    ORR_TRY(flood_advance(call, &flood, UINT64_MAX, fields_steps(call, entry, layer)));
    entry->has_field[layer] = true;
    call->self->metrics->fields_built++;
    return ORR_OK;
}

static orr_status use(const nav_call *call, nav_entry *entry, const orr_direction **steps)
{
    const nav_layer layer = nav_layer_of(call, entry->by);
    if (!entry->has_field[layer])
        ORR_TRY(build(call, entry, layer));
    /* Pinned entries stay in the order in which they were pinned. */
    if (!nav_is_pinned(call, entry))
        entry->last_use = ++call->cache->uses;
    entry->last_frame = call->orr->frame->id;
    entry->last_period = call->self->schedule->period;
    *steps = fields_steps(call, entry, layer);
    return ORR_OK;
}

orr_status fields_pin(const nav_call *call, uint64_t caller_id, orr_cell goal, orr_route_by by,
                      const orr_direction **steps)
{
    nav_entry *entry = find(call->cache, goal, by);
    if (!entry) {
        entry = room_find(call, true);
        ORR_TRY(assign(call, entry, goal, by));
    }
    ORR_TRY(use(call, entry, steps));
    entry->last_use = ++call->cache->uses;
    entry->pinned_by = caller_id;
    entry->pinned_until = call->orr->frame->id + 1;
    return ORR_OK;
}

orr_status fields_borrow(const nav_call *call, orr_cell goal, orr_route_by by, bool may_build,
                         const orr_direction **steps)
{
    *steps = NULL;
    nav_entry *entry = find(call->cache, goal, by);
    if (!entry && may_build) {
        entry = room_find(call, false);
        if (entry)
            ORR_TRY(assign(call, entry, goal, by));
    }
    const bool can_use = entry && (may_build || entry->has_field[nav_layer_of(call, by)]);
    return can_use ? use(call, entry, steps) : ORR_OK;
}

void fields_drop(nav_cache *cache, nav_layer layer)
{
    for (uint32_t i = 0; i < cache->entry_count; i++)
        cache->entries[i].has_field[layer] = false;
    cache->workspaces[layer].is_blank = false;
    cache->refreshing = NULL;
}
