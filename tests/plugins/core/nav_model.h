/* For the tests of `nav`: a kernel with a level, and the plainest search that could check it. */
#ifndef TESTS_NAV_MODEL_H
#define TESTS_NAV_MODEL_H

#include "plugins/common/grid.h"
#include "rig.h"

#include <orrery/api/nav.h>

#include <stdlib.h>

#define CELL(x, y) ((orr_cell){(uint16_t)(x), (uint16_t)(y)})
#define NO_ROUTE UINT64_MAX

typedef struct land {
    rig *r;
    const orr_level *level;
    const orr_nav *nav;
    orr_grid grid;
} land;

/* Frames are 100 ms long. `settings` are lines of [nav]. */
static inline land land_load(const char *path, const char *settings,
                             const orr_plugin *const *plugins)
{
    rig *r = rig_start(scratch_text("[kernel]\ninterval = 100ms\n[plugins]\nnav = on\n"
                                    "[level]\nmap = %s\n[nav]\n%s\n",
                                    path, settings),
                       plugins);
    land made = {r,
                 RIG_LOOKUP(r, orr_level, ORR_LEVEL_ID),
                 RIG_LOOKUP(r, orr_nav, ORR_NAV_ID),
                 {.size = sizeof(orr_grid)}};
    ASSERT_OK(made.level->grid(made.level, &made.grid));
    return made;
}

static inline land land_draw(const char *rows, const char *settings)
{
    return land_load(scratch_write_map("land.map", rows), settings, NULL);
}

/* Rows of bare ground, to draw on. Cell (x, y) is at y * (width + 1) + x. */
static inline char *land_rows(uint32_t width, uint32_t height)
{
    const size_t length = (size_t)(width + 1) * height;
    char *rows = (char *)scratch_text("%*s", (int)length, "");
    for (size_t i = 0; i < length; i++)
        rows[i] = i % (width + 1) == width ? '\n' : '.';
    return rows;
}

static inline const orr_direction *land_field(const land *l, orr_cell goal, orr_route_by by)
{
    const orr_direction *steps = NULL;
    ASSERT_OK(l->nav->field(l->nav, goal, by, &steps));
    return steps;
}

static inline orr_route land_route(const land *l, orr_cell from, orr_cell goal, orr_route_by by)
{
    orr_route route = {0};
    ASSERT_OK(l->nav->route(l->nav, from, goal, by, &route));
    return route;
}

static inline void land_set_pace(const land *l, orr_cell cell, orr_pace pace)
{
    ASSERT_OK(l->nav->set_paces(l->nav, &(orr_pace_change){cell, pace}, 1));
}

static inline uint64_t land_metric(const land *l, const char *name)
{
    return (uint64_t)rig_metric(l->r, "nav", name);
}

/* Whether the route is what following the field gives, to its end. */
static inline bool route_follows(const orr_grid *grid, orr_route route, orr_cell from,
                                 const orr_direction *field)
{
    for (uint32_t i = 0; i < route.count; i++) {
        if (route.steps[i] != field[orr_grid_index(grid, from)])
            return false;
        from = orr_cell_beside(from, route.steps[i]);
    }
    return field[orr_grid_index(grid, from)] == ORR_NOWHERE;
}

/* Dijkstra's search, with a scan in place of a queue. Null `paces` are all normal. */
static inline void model_field(const orr_grid *grid, const orr_pace *paces, orr_cell goal,
                               orr_direction *steps)
{
    const uint32_t count = grid_cell_count(grid);
    uint64_t *costs = malloc(count * sizeof *costs);
    uint32_t *open = malloc(count * sizeof *open);
    if (!costs || !open)
        abort();
    memset(costs, 0xff, count * sizeof *costs);
    memset(steps, ORR_NOWHERE, count);
    open[0] = orr_grid_index(grid, goal);
    costs[open[0]] = 0;
    for (uint32_t open_count = 1; open_count > 0;) {
        uint32_t best = 0;
        for (uint32_t i = 1; i < open_count; i++)
            best = costs[open[i]] < costs[open[best]] ? i : best;
        const uint32_t settled = open[best];
        open[best] = open[--open_count];
        for (orr_direction step = 0; step != ORR_NOWHERE; step++) {
            const orr_cell cell =
                orr_cell_beside(grid_cell_at(grid, settled), (orr_direction)((step + 4) % 8));
            if (!grid_can_step(grid, cell, step))
                continue;
            const uint32_t at = orr_grid_index(grid, cell);
            const uint64_t pace = paces ? paces[at] : ORR_PACE_NORMAL;
            const uint64_t cost = costs[settled] + (grid_is_diagonal(step) ? 239 : 169) * pace;
            if (costs[at] == NO_ROUTE)
                open[open_count++] = at;
            if (cost < costs[at] || (cost == costs[at] && step < steps[at])) {
                costs[at] = cost;
                steps[at] = step;
            }
        }
    }
    free(costs);
    free(open);
}

#endif
