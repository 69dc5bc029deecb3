#include "crowd.h"

#include "land.h"
#include "move.h"
#include "order.h"

#include <stdlib.h>
#include <string.h>

enum {
    BATCH = 4096
};

static bool has_own_landmarks(const orr_grid *grid)
{
    return grid->landmark_count >= 2;
}

/* Lists the cells from which one of the level's landmarks can be reached. */
static orr_status list_surroundings(orr_context *orr, const orr_grid *grid, const uint32_t *regions,
                                    land *home)
{
    bool *has_landmark = calloc(grid_cell_count(grid) + 1, sizeof *has_landmark);
    *home = (land){.cells = has_landmark ? calloc(grid_cell_count(grid), sizeof(orr_cell)) : NULL};
    if (home->cells) {
        for (uint32_t i = 0; i < grid->landmark_count; i++)
            has_landmark[regions[orr_grid_index(grid, grid->landmarks[i])]] = true;
        for (uint32_t index = 0; index < grid_cell_count(grid); index++)
            if (regions[index] != 0 && has_landmark[regions[index]])
                home->cells[home->count++] = grid_cell_at(grid, index);
    }
    free(has_landmark);
    return home->cells ? ORR_OK : orr->fail(orr, ORR_NO_MEMORY, "out of memory");
}

static orr_status choose_goals(orr_context *orr, const orr_grid *grid, land home)
{
    const hob_self *self = orr->self;
    const orr_cell *goals = grid->landmarks;
    uint32_t count = grid->landmark_count;
    if (!has_own_landmarks(grid)) {
        /* The start of a shuffle, so that no cell is drawn twice. */
        goals = home.cells;
        count = self->landmarks < home.count ? (uint32_t)self->landmarks : home.count;
        for (uint32_t i = 0; i < count; i++) {
            const uint64_t drawn = i + orr->random(orr, home.count - i);
            const orr_cell cell = home.cells[drawn];
            home.cells[drawn] = home.cells[i];
            home.cells[i] = cell;
        }
    }
    count = count < HOB_MAX_LANDMARKS ? count : HOB_MAX_LANDMARKS;
    ORR_TRY(orr->resize(orr, self->goals, count));
    memcpy(self->goals->rows, goals, count * sizeof *goals);
    return ORR_OK;
}

/* Hobs set out at different moments of one step, so that their moves spread over the frames. */
static orr_status populate(orr_context *orr, const orr_grid *grid, land home)
{
    const hob_self *self = orr->self;
    if (home.count < 2)
        return orr->reject(orr, "count", "the level has no two joined cells to walk between");
    ORR_TRY(choose_goals(orr, grid, home));

    const uint64_t step_moments = (uint64_t)self->gaits.by[ORR_PACE_NORMAL][ORR_EAST].moments;
    for (int64_t left = self->count; left > 0; left -= BATCH) {
        const uint32_t count = left < BATCH ? (uint32_t)left : BATCH;
        orr_cell starts[BATCH];
        for (uint32_t i = 0; i < count; i++)
            starts[i] = land_draw(orr, home);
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
    orr_grid grid = {.size = sizeof grid};
    const uint32_t *regions = NULL;
    ORR_TRY(self->level->grid(self->level, &grid));
    ORR_TRY(self->nav->regions(self->nav, &regions));
    land home;
    orr_status status = has_own_landmarks(&grid) ? list_surroundings(orr, &grid, regions, &home)
                                                 : land_list(orr, &grid, regions, &home);
    if (status == ORR_OK)
        status = populate(orr, &grid, home);
    free(home.cells);
    return status;
}
