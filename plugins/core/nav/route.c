/* Answering `route`, from a field or by a search. Both give the same steps. */
#include "self.h"

/* Searches for one goal add up to its demand, each in proportion to the cells that it settled,
 * until a field is the better buy. That takes three long searches, or 255 very short ones. */
enum {
    DEMAND_FOR_FIELD = 255,
    DEMAND_MOST_PER_SEARCH = DEMAND_FOR_FIELD / 3,
    DEMAND_PER_WHOLE_LEVEL = 4 * DEMAND_FOR_FIELD,
};

static void add_demand(const nav_call *call, uint8_t *demand, uint64_t settled)
{
    const uint64_t share = 1 + settled * DEMAND_PER_WHOLE_LEVEL / call->cache->open_cells;
    const uint64_t sum =
        *demand + (share < DEMAND_MOST_PER_SEARCH ? share : DEMAND_MOST_PER_SEARCH);
    *demand = (uint8_t)(sum < DEMAND_FOR_FIELD ? sum : DEMAND_FOR_FIELD);
}

static uint32_t follow(const orr_grid *grid, const orr_direction *field, orr_cell cell,
                       orr_direction *steps)
{
    for (uint32_t count = 0;; count++) {
        const orr_direction direction = field[orr_grid_index(grid, cell)];
        if (direction == ORR_NOWHERE)
            return count;
        steps[count] = direction;
        cell = orr_cell_beside(cell, direction);
    }
}

static orr_status check_joined(const nav_call *call, orr_cell from, orr_cell goal)
{
    ORR_TRY(chart_regions(call));
    const uint32_t *regions = call->cache->regions->rows;
    const uint32_t from_region = regions[orr_grid_index(&call->grid, from)];
    const uint32_t goal_region = regions[orr_grid_index(&call->grid, goal)];
    if (from_region && from_region == goal_region)
        return ORR_OK;
    return call->orr->fail(
        call->orr, ORR_REFUSED, "there is no route from (%u, %u) to (%u, %u): %s", from.x, from.y,
        goal.x, goal.y,
        from_region && goal_region ? "they are in different regions" : "one of them is blocked");
}

orr_status route_find(const nav_call *call, orr_cell from, orr_cell goal, orr_route_by by,
                      orr_route *route)
{
    nav_cache *cache = call->cache;
    nav_metrics *metrics = call->self->metrics;
    const size_t cells = grid_cell_count(&call->grid);
    ORR_TRY(check_joined(call, from, goal));
    ORR_TRY(nav_reserve(call, "route", 0, cells, &cache->route));
    ORR_TRY(nav_reserve(call, "demand", 0, (ORR_BY_TIME + 1) * cells, &cache->demand));
    uint8_t *demand =
        (uint8_t *)cache->demand->rows + by * cells + orr_grid_index(&call->grid, goal);

    const orr_direction *field = NULL;
    uint32_t count = 0;
    ORR_TRY(fields_borrow(call, goal, by, *demand == DEMAND_FOR_FIELD, &field));
    if (field) {
        count = follow(&call->grid, field, from, cache->route->rows);
        *demand = 0;
    } else {
        const uint64_t settled_before = metrics->cells_settled;
        ORR_TRY(astar_route(call, from, goal, nav_layer_of(call, by), &count));
        add_demand(call, demand, metrics->cells_settled - settled_before);
    }
    metrics->routes++;
    *route = (orr_route){cache->route->rows, count};
    return ORR_OK;
}
