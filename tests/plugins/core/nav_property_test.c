/* Random histories of terrain, paces and time, against the model. */
#include "nav_model.h"

enum {
    MAX_SIDE = 40,
    MAX_CELLS = MAX_SIDE * MAX_SIDE,
    REFRESH_FRAMES = 4,
    FAVOURITES = 3,
};

/* The two kernels live through the same history. Only the warm one is asked along the way. */
typedef struct history {
    uint64_t seed;
    land warm;
    land cold;
    uint64_t frames;
    orr_cell favourites[FAVOURITES];
    orr_pace present[MAX_CELLS];
    orr_pace next[MAX_CELLS];
    orr_pace live[MAX_CELLS];
} history;

static uint32_t draw(history *h, uint64_t bound)
{
    return (uint32_t)rig_random(&h->seed, bound);
}

static orr_cell draw_cell(history *h)
{
    return grid_cell_at(&h->warm.grid, draw(h, grid_cell_count(&h->warm.grid)));
}

static void begin(history *h, uint64_t seed)
{
    *h = (history){.seed = seed};
    const uint32_t width = 1 + draw(h, MAX_SIDE);
    const uint32_t height = 1 + draw(h, MAX_SIDE);
    const uint32_t clutter_percent = draw(h, 4) * 12;
    const uint32_t shore = draw(h, 2 * height);
    char *rows = land_rows(width, height);
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++)
            rows[y * (width + 1) + x] = *(draw(h, 100) < clutter_percent ? &"@@SSW"[draw(h, 5)]
                                          : y > shore                    ? "W"
                                                                         : ".");
    h->warm = land_draw(rows, scratch_text("refresh = 400ms\nfields = %u", 1 + draw(h, 8)));
    h->cold = land_draw(rows, "refresh = 400ms");
    for (int i = 0; i < FAVOURITES; i++)
        h->favourites[i] = draw_cell(h);
    memset(h->present, ORR_PACE_NORMAL, MAX_CELLS);
    memset(h->next, ORR_PACE_NORMAL, MAX_CELLS);
    memset(h->live, ORR_PACE_NORMAL, MAX_CELLS);
}

static void pass_frame(history *h)
{
    rig_frames(h->warm.r, 1);
    rig_frames(h->cold.r, 1);
    if (++h->frames % REFRESH_FRAMES == 0) {
        memcpy(h->live, h->next, MAX_CELLS);
        memcpy(h->next, h->present, MAX_CELLS);
    }
}

/* A few round paces make ties, the two extremes strain the 16-bit costs, and the rest is noise. */
static void change_paces(history *h)
{
    static const orr_pace usual[] = {ORR_PACE_FASTEST, ORR_PACE_SLOWEST, 8, ORR_PACE_NORMAL};
    const uint32_t kinds = draw(h, 5);
    orr_pace_change changes[MAX_CELLS];
    const uint32_t count = draw(h, draw(h, 2) ? 8 : MAX_CELLS);
    for (uint32_t i = 0; i < count; i++) {
        changes[i].cell = draw_cell(h);
        changes[i].pace = kinds ? usual[draw(h, kinds)] : (orr_pace)(4 + draw(h, 61));
        h->present[orr_grid_index(&h->warm.grid, changes[i].cell)] = changes[i].pace;
    }
    ASSERT_OK(h->warm.nav->set_paces(h->warm.nav, changes, count));
    ASSERT_OK(h->cold.nav->set_paces(h->cold.nav, changes, count));
}

static void change_terrain(history *h)
{
    orr_cell_change change = {.cell = draw_cell(h)};
    change.terrain = (orr_terrain)draw(h, 4);
    ASSERT_OK(h->warm.level->change(h->warm.level, &change, 1));
    ASSERT_OK(h->cold.level->change(h->cold.level, &change, 1));
}

static void check_route(history *h, const land *l, orr_cell goal, orr_route_by by,
                        const orr_direction *expected)
{
    const orr_cell from = draw_cell(h);
    const bool is_there =
        orr_cell_equals(from, goal) && grid_medium(&l->grid, goal) != ORR_TERRAIN_BLOCKED;
    const bool has_route = is_there || expected[orr_grid_index(&l->grid, from)] != ORR_NOWHERE;
    orr_route route = {0};
    const orr_status status = l->nav->route(l->nav, from, goal, by, &route);
    if (status != (has_route ? ORR_OK : ORR_REFUSED) ||
        (has_route && !route_follows(&l->grid, route, from, expected)))
        cr_assert_fail("(%u, %u) to (%u, %u) by %u gave status %d and another route", from.x,
                       from.y, goal.x, goal.y, by, status);
}

static void check_goal(history *h, const land *l)
{
    const orr_cell goal = draw(h, 3) ? h->favourites[draw(h, FAVOURITES)] : draw_cell(h);
    const orr_route_by by = draw(h, 4) ? ORR_BY_TIME : ORR_BY_LENGTH;
    orr_direction expected[MAX_CELLS];
    model_field(&l->grid, by == ORR_BY_TIME ? h->live : NULL, goal, expected);
    for (uint32_t routes = draw(h, 6); routes > 0; routes--)
        check_route(h, l, goal, by, expected);
    if (draw(h, 2))
        cr_assert(memcmp(land_field(l, goal, by), expected, grid_cell_count(&l->grid)) == 0);
}

Test(nav_property, routes_and_fields_are_the_models_whether_warm_or_cold)
{
    uint64_t searches = 0;
    uint64_t refreshed = 0;
    for (uint64_t seed = 1; seed <= 30; seed++) {
        history h;
        begin(&h, seed);
        for (int turn = 0; turn < 150; turn++) {
            const uint32_t kind = draw(&h, 30);
            if (kind < 1)
                change_terrain(&h);
            else if (kind < 4)
                change_paces(&h);
            else if (kind < 18)
                pass_frame(&h);
            else
                check_goal(&h, &h.warm);
        }
        cr_assert_eq(rig_hash(h.warm.r), rig_hash(h.cold.r));
        for (int i = 0; i < 4; i++)
            check_goal(&h, &h.cold);
        searches += land_metric(&h.warm, "searches");
        refreshed += land_metric(&h.warm, "fields_refreshed");
        rig_stop(h.warm.r);
        rig_stop(h.cold.r);
    }
    cr_assert(searches > 100 && refreshed > 100, "the histories must take every path");
}

/* Numbers the regions by asking the model who can reach each cell that has no number yet. */
static void model_regions(const orr_grid *grid, uint32_t *regions)
{
    uint32_t count = 0;
    for (uint32_t first = 0; first < grid_cell_count(grid); first++) {
        if (regions[first] || grid->terrain[first] == ORR_TERRAIN_BLOCKED)
            continue;
        orr_direction steps[MAX_CELLS];
        model_field(grid, NULL, grid_cell_at(grid, first), steps);
        regions[first] = ++count;
        for (uint32_t i = 0; i < grid_cell_count(grid); i++)
            regions[i] = steps[i] == ORR_NOWHERE ? regions[i] : count;
    }
}

Test(nav_property, regions_are_the_models_in_the_order_of_their_first_cells)
{
    for (uint64_t seed = 1; seed <= 25; seed++) {
        history h;
        begin(&h, seed);
        for (int round = 0; round < 2; round++) {
            uint32_t expected[MAX_CELLS] = {0};
            model_regions(&h.warm.grid, expected);
            const uint32_t *regions = NULL;
            ASSERT_OK(h.warm.nav->regions(h.warm.nav, &regions));
            cr_assert(!memcmp(regions, expected, grid_cell_count(&h.warm.grid) * sizeof *regions));
            for (int i = 0; i < 40; i++)
                change_terrain(&h);
        }
        rig_stop(h.warm.r);
        rig_stop(h.cold.r);
    }
}
