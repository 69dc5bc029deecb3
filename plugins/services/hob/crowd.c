#include "crowd.h"

#include "move.h"
#include "order.h"

#include <stdlib.h>
#include <string.h>

enum {
    BATCH = 4096
};

/* The cells in which the crowd may start. This is needed once for a level and can be large, so it
 * is not taken from the frame's pool, which would keep the memory. */
typedef struct homeland {
    orr_grid grid;
    const uint32_t *regions;
    uint32_t *weights; /* by region: the count of its land, and then whether it is chosen */
    orr_cell *cells;
    uint32_t cell_count;
} homeland;

static bool has_own_landmarks(const orr_grid *grid)
{
    return grid->landmark_count >= 2;
}

/* The regions of the level's landmarks; or else the one with the most land. */
static void choose_regions(homeland *home)
{
    const orr_grid *grid = &home->grid;
    if (has_own_landmarks(grid)) {
        for (uint32_t i = 0; i < grid->landmark_count; i++)
            home->weights[home->regions[orr_grid_index(grid, grid->landmarks[i])]] = 1;
    } else {
        uint32_t largest = 0;
        for (uint32_t index = 0; index < grid_cell_count(grid); index++) {
            const uint32_t region = home->regions[index];
            if (grid->terrain[index] < ORR_TERRAIN_WATER &&
                ++home->weights[region] > home->weights[largest])
                largest = region;
        }
        memset(home->weights, 0, (grid_cell_count(grid) + 1) * sizeof *home->weights);
        home->weights[largest] = 1;
    }
    home->weights[0] = 0;

    for (uint32_t index = 0; index < grid_cell_count(grid); index++)
        if (home->weights[home->regions[index]])
            home->cells[home->cell_count++] = grid_cell_at(grid, index);
}

static orr_status choose_goals(orr_context *orr, homeland *home)
{
    const hob_self *self = orr->self;
    const orr_cell *goals = home->grid.landmarks;
    uint32_t count = home->grid.landmark_count;
    if (!has_own_landmarks(&home->grid)) {
        /* The start of a shuffle, so that no cell is drawn twice. */
        goals = home->cells;
        count = self->landmarks < home->cell_count ? (uint32_t)self->landmarks : home->cell_count;
        for (uint32_t i = 0; i < count; i++) {
            const uint64_t drawn = i + orr->random(orr, home->cell_count - i);
            const orr_cell cell = home->cells[drawn];
            home->cells[drawn] = home->cells[i];
            home->cells[i] = cell;
        }
    }
    count = count < HOB_MAX_LANDMARKS ? count : HOB_MAX_LANDMARKS;
    ORR_TRY(orr->resize(orr, self->goals, count));
    memcpy(self->goals->rows, goals, count * sizeof *goals);
    return ORR_OK;
}

/* Hobs set out at different moments of one step, so that their moves spread over the frames. */
static orr_status populate(orr_context *orr, homeland *home)
{
    const hob_self *self = orr->self;
    choose_regions(home);
    if (home->cell_count < 2)
        return orr->reject(orr, "count", "the level has no two joined cells to walk between");
    ORR_TRY(choose_goals(orr, home));

    const uint64_t step_moments = (uint64_t)self->gaits.by[ORR_PACE_NORMAL][ORR_EAST].moments;
    for (int64_t left = self->count; left > 0; left -= BATCH) {
        const uint32_t count = left < BATCH ? (uint32_t)left : BATCH;
        orr_cell starts[BATCH];
        for (uint32_t i = 0; i < count; i++)
            starts[i] = home->cells[orr->random(orr, home->cell_count)];
        hob_columns made;
        ORR_TRY(hob_create(orr, starts, count, &made));
        for (uint32_t i = 0; i < count; i++) {
            made.errand[i] = (hob_errand)(ERRAND_LANDMARK + orr->random(orr, self->goals->count));
            made.wait[i] = (int32_t)orr->random(orr, step_moments);
        }
    }

    /* Asking for the fields now keeps their making out of the first frame. */
    hob_ground ground;
    return hob_ground_gather(orr, &ground);
}

orr_status hob_crowd_create(orr_context *orr)
{
    const hob_self *self = orr->self;
    homeland home = {.grid.size = sizeof home.grid};
    ORR_TRY(self->level->grid(self->level, &home.grid));
    ORR_TRY(self->nav->regions(self->nav, &home.regions));
    home.weights = calloc(grid_cell_count(&home.grid) + 1, sizeof *home.weights);
    home.cells = calloc(grid_cell_count(&home.grid), sizeof *home.cells);
    const orr_status status = home.weights && home.cells
                                  ? populate(orr, &home)
                                  : orr->fail(orr, ORR_NO_MEMORY, "out of memory");
    free(home.weights);
    free(home.cells);
    return status;
}
