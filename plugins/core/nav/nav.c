/* The nav/1 interface, the frame's turn, and the plugin's description. */
#include "self.h"

static orr_status check_request(const nav_call *call, orr_cell goal, orr_route_by by)
{
    if (by > ORR_BY_TIME)
        return call->orr->fail(call->orr, ORR_INVALID,
                               "routes go ORR_BY_LENGTH or ORR_BY_TIME, not by %u", by);
    return grid_check_cell(call->orr, &call->grid, "the goal ", goal);
}

static orr_status get_route(const orr_nav *nav, orr_cell from, orr_cell goal, orr_route_by by,
                            orr_route *route)
{
    nav_call call;
    ORR_TRY(nav_begin(nav->slot.provider, &call));
    ORR_TRY(grid_check_cell(call.orr, &call.grid, "the start ", from));
    ORR_TRY(check_request(&call, goal, by));
    return route_find(&call, from, goal, by, route);
}

static orr_status get_field(const orr_nav *nav, orr_cell goal, orr_route_by by,
                            const orr_direction **steps)
{
    nav_call call;
    ORR_TRY(nav_begin(nav->slot.provider, &call));
    ORR_TRY(check_request(&call, goal, by));
    return fields_pin(&call, nav->slot.caller->id, goal, by, steps);
}

static orr_status get_regions(const orr_nav *nav, const uint32_t **regions)
{
    nav_call call;
    ORR_TRY(nav_begin(nav->slot.provider, &call));
    ORR_TRY(chart_regions(&call));
    *regions = call.cache->regions->rows;
    return ORR_OK;
}

static orr_status get_paces(const orr_nav *nav, const orr_pace **paces)
{
    const nav_self *self = nav->slot.provider->self;
    *paces = self->paces->rows;
    return ORR_OK;
}

static orr_status set_paces(const orr_nav *nav, const orr_pace_change *changes, uint32_t count)
{
    orr_context *orr = nav->slot.provider;
    nav_call call;
    ORR_TRY(orr->may_write(orr, ORR_CLASS_WORLD));
    ORR_TRY(nav_begin(orr, &call));
    return pace_set(&call, changes, count);
}

/* The turn of a changeover does no slice, which would write over the fields that were live when
 * the frame began. */
static orr_status take_turn(orr_context *orr)
{
    nav_call call;
    ORR_TRY(nav_begin(orr, &call));
    const nav_schedule *schedule = call.self->schedule;
    const int64_t now_ns = orr->scope_time_ns(orr, ORR_SCOPE_LEVEL);
    if (now_ns >= schedule->due_ns)
        pace_change_over(&call, now_ns);
    else if (schedule->snapshots_differ)
        return refresh_slice(&call, schedule->due_ns - now_ns);
    return ORR_OK;
}

static orr_status measure(orr_context *orr)
{
    nav_self *self = orr->self;
    self->metrics->fields = self->cache->entry_count;
    return ORR_OK;
}

static const orr_nav functions = {.route = get_route,
                                  .field = get_field,
                                  .regions = get_regions,
                                  .paces = get_paces,
                                  .set_paces = set_paces};

typedef struct nav_cell {
    orr_pace pace;
} nav_cell;

ORR_TYPE(cell_type, nav_cell, ORR_FIELD(nav_cell, pace, ORR_U8));

ORR_TYPE(schedule_type, nav_schedule, ORR_FIELD(nav_schedule, due_ns, ORR_I64),
         ORR_FIELD(nav_schedule, period, ORR_U64), ORR_FIELD(nav_schedule, live, ORR_U32),
         ORR_FIELD(nav_schedule, snapshots_differ, ORR_BOOL),
         ORR_FIELD(nav_schedule, fastest, ORR_U8));

ORR_TYPE(metrics_type, nav_metrics,
         ORR_FIELD(nav_metrics, fields, ORR_U32, .flags = ORR_GAUGE, .help = "Goals in the cache."),
         ORR_FIELD(nav_metrics, routes, ORR_U64, .flags = ORR_COUNTER, .help = "Routes given."),
         ORR_FIELD(nav_metrics, searches, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Routes that took a search of their own."),
         ORR_FIELD(nav_metrics, fields_built, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Fields made while a caller waited."),
         ORR_FIELD(nav_metrics, fields_refreshed, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Fields made ahead of a changeover, in slices."),
         ORR_FIELD(nav_metrics, cells_settled, ORR_U64, .flags = ORR_COUNTER,
                   .help = "The work of all searches and fields."));

ORR_OPAQUE_TYPE(cache_type, nav_cache);

static const orr_setting settings[] = {
    ORR_SETTING(nav_self, refresh, ORR_SETTING_DURATION, NULL,
                "How often routes by time take up new paces. Unset: 1s for each 16,384 cells, and "
                "at least 2s.",
                .min = "1ms", .max = "8760h"),
    ORR_SETTING(
        nav_self, fields, ORR_SETTING_INT, NULL,
        "How many goals keep their fields. Unset: as many as fit in 256 MiB, from 16 to 512.",
        .min = "1", .max = "512"),
    {0},
};

static const orr_block_info blocks[] = {
    ORR_STATE(nav_self, schedule, &schedule_type, .scope = ORR_SCOPE_LEVEL),
    ORR_BLOCK(nav_self, paces, &cell_type, .scope = ORR_SCOPE_LEVEL),
    ORR_BLOCK(nav_self, snapshots, &cell_type, .scope = ORR_SCOPE_LEVEL),
    ORR_STATE(nav_self, cache, &cache_type, .state_class = ORR_CLASS_CACHE,
              .scope = ORR_SCOPE_LEVEL),
    ORR_STATE(nav_self, metrics, &metrics_type, .state_class = ORR_CLASS_LOCAL,
              .scope = ORR_SCOPE_LEVEL),
    {0},
};

ORR_PLUGIN(.name = "nav", .version = "1.0",
           .help = "Shortest and quickest routes, with one search for a whole crowd.", .tier = 1,
           .scope = ORR_SCOPE_LEVEL, .self_bytes = sizeof(nav_self), .settings = settings,
           .blocks = blocks, .provides = ORR_TABLE(orr_provide, ORR_PROVIDE(functions, ORR_NAV_ID)),
           .needs = ORR_TABLE(orr_need, ORR_NEED(nav_self, level, ORR_LEVEL_ID)),
           .on_scope_opened = pace_open, .on_frame_active = take_turn, .measure = measure);
