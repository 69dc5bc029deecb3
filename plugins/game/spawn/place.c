#include "place.h"

#include "grid.h"
#include "mixin.h"

enum {
    OPEN_CELLS = 16
};

static orr_status add(orr_context *orr, orr_cell cell, place_kind kind, uint32_t team)
{
    const spawn_self *self = orr->self;
    const uint32_t row = self->places->count;
    ORR_TRY(orr->resize(orr, self->places, row + 1));
    ((place *)self->places->rows)[row] =
        (place){.cell = cell, .kind = kind, .team = team, .clearance = UINT64_MAX};
    return ORR_OK;
}

/* Cuts the grid into stretches, and adds a cell of land from each that has any. */
static orr_status add_open_cells(orr_context *orr, const orr_grid *grid)
{
    for (uint32_t stretch = 0; stretch < OPEN_CELLS; stretch++) {
        const uint32_t first = grid_cell_count(grid) * stretch / OPEN_CELLS;
        const uint32_t length = grid_cell_count(grid) * (stretch + 1) / OPEN_CELLS - first;
        for (uint32_t tried = 0; tried < length; tried++) {
            const uint32_t index = first + (length / 2 + tried) % length;
            if (grid->terrain[index] < ORR_TERRAIN_WATER) {
                ORR_TRY(add(orr, grid_cell_at(grid, index), PLACE_OPEN_CELL, 0));
                break;
            }
        }
    }
    return ORR_OK;
}

static void note_survey(orr_context *orr)
{
    const spawn_self *self = orr->self;
    self->state->surveyed_frame = orr->frame->id;
    self->state->surveyed_phase = orr->frame->phase;
}

orr_status place_list_all(orr_context *orr)
{
    const spawn_self *self = orr->self;
    orr_grid grid = {.size = sizeof grid};
    ORR_TRY(self->level->grid(self->level, &grid));

    ORR_TRY(orr->resize(orr, self->places, 0));
    for (uint32_t i = 0; i < grid.spawn_point_count; i++)
        ORR_TRY(add(orr, grid.spawn_points[i].cell, PLACE_SPAWN_POINT, grid.spawn_points[i].team));
    for (uint32_t i = 0; i < grid.landmark_count; i++)
        ORR_TRY(add(orr, grid.landmarks[i], PLACE_LANDMARK, 0));
    note_survey(orr);
    return add_open_cells(orr, &grid);
}

bool place_find_position(const spawn_self *self, orr_construct body, void *position[2])
{
    orr_construct_info it = {.size = sizeof it};
    return body && self->constructs->get(self->constructs, body, &it) == ORR_OK && it.view &&
           self->world->get(self->world, it.view, self->positions, position) == ORR_OK;
}

static uint64_t square(int64_t number)
{
    return (uint64_t)(number * number);
}

void place_occupy(const spawn_self *self, orr_point at)
{
    place *places = self->places->rows;
    for (uint32_t i = 0; i < self->places->count; i++) {
        const orr_point middle = orr_cell_middle(places[i].cell);
        const uint64_t gap = square((int64_t)middle.x - at.x) + square((int64_t)middle.y - at.y);
        if (gap < places[i].clearance)
            places[i].clearance = gap;
    }
}

static orr_status survey_body(orr_context *orr, orr_soul soul)
{
    const spawn_self *self = orr->self;
    orr_soul_info info;
    void *position[2];
    ORR_TRY(mixin_get_soul(self->souls, soul, &info));
    if (place_find_position(self, info.body, position))
        place_occupy(self, (orr_point){*(orr_fixed *)position[0], *(orr_fixed *)position[1]});
    return ORR_OK;
}

/* Bodies are measured once in a phase, so that a wave of requests does not cost its square. */
static orr_status survey(orr_context *orr)
{
    const spawn_self *self = orr->self;
    if (self->state->surveyed_frame == orr->frame->id &&
        self->state->surveyed_phase == orr->frame->phase)
        return ORR_OK;
    note_survey(orr);
    place *places = self->places->rows;
    for (uint32_t i = 0; i < self->places->count; i++)
        places[i].clearance = UINT64_MAX;
    return mixin_for_each(self->souls, survey_body);
}

/* The team's own spawn points beat those for all, which beat another team's. */
static uint32_t rank(const place *it, uint32_t team)
{
    if (it->kind != PLACE_SPAWN_POINT)
        return it->kind;
    return PLACE_SPAWN_POINT + (it->team == team ? 2u : it->team == 0 ? 1u : 0u);
}

static bool is_better(const place *one, const place *other, uint32_t team)
{
    if (rank(one, team) != rank(other, team))
        return rank(one, team) > rank(other, team);
    if (one->clearance != other->clearance)
        return one->clearance > other->clearance;
    return one->uses < other->uses;
}

orr_status place_choose(orr_context *orr, uint32_t team, orr_point *at)
{
    const spawn_self *self = orr->self;
    orr_grid grid = {.size = sizeof grid};
    ORR_TRY(self->level->grid(self->level, &grid));
    ORR_TRY(survey(orr));

    place *places = self->places->rows;
    place *best = NULL;
    for (uint32_t i = 0; i < self->places->count; i++)
        if (grid_medium(&grid, places[i].cell) != ORR_TERRAIN_BLOCKED &&
            (!best || is_better(&places[i], best, team)))
            best = &places[i];
    if (!best)
        return orr->fail(orr, ORR_NOT_FOUND, "the level has no open cell to spawn on");
    best->uses++;
    *at = orr_cell_middle(best->cell);
    return ORR_OK;
}
