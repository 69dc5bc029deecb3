#include "order.h"

#include <string.h>

enum {
    LOGGED_FAILURES = 5
};

orr_status hob_report_arrival(orr_context *orr, const hob_columns *hob)
{
    hob_self *self = orr->self;
    self->totals->arrived++;
    return orr->emit(orr, self->arrived, &(orr_hob_event){*hob->entity, *hob->cell}, 1);
}

orr_status hob_report_no_route(orr_context *orr, const hob_columns *hob, orr_cell goal)
{
    hob_self *self = orr->self;
    const uint64_t failures = ++self->totals->unreachable;
    if (failures <= LOGGED_FAILURES)
        orr->log(orr, ORR_LOG_WARNING, "the goal (%u, %u) is unreachable from (%u, %u)%s", goal.x,
                 goal.y, hob->cell->x, hob->cell->y,
                 failures == LOGGED_FAILURES ? "; more are only counted, as hob.unreachable" : "");
    return orr->emit(orr, self->unreachable, &(orr_hob_event){*hob->entity, goal}, 1);
}

orr_status hob_create(orr_context *orr, const orr_cell *cells, uint32_t count, hob_columns *made)
{
    const hob_self *self = orr->self;
    orr_batch batch;
    ORR_TRY(self->world->create(self->world, self->walkers, count, &batch));
    *made = hob_columns_of(batch.entities, batch.columns);
    for (uint32_t row = 0; row < count; row++) {
        made->cell[row] = cells[row];
        made->wait[row] = WAIT_STANDING;
        hob_place(made, row);
    }
    return ORR_OK;
}

static void set_errand(const hob_columns *hob, hob_errand errand)
{
    *hob->errand = errand;
    if (*hob->wait == WAIT_STANDING && errand != ERRAND_NONE)
        *hob->wait = 0;
}

hob_route *hob_route_of(const hob_self *self, const hob_columns *hob)
{
    const uint32_t index = orr_entity_index(*hob->entity);
    const bool has_route = *hob->errand == ERRAND_ROUTE && index < self->routes->count;
    return has_route ? (hob_route *)self->routes->rows + index : NULL;
}

void hob_forget_steps(const hob_self *self, const hob_columns *hob)
{
    hob_route *route = hob_route_of(self, hob);
    if (route)
        *route = (hob_route){.goal = route->goal};
}

orr_direction hob_way_out(const orr_grid *grid, orr_cell cell)
{
    static const orr_direction straight_first[] = {ORR_EAST,       ORR_SOUTH,      ORR_WEST,
                                                   ORR_NORTH,      ORR_SOUTH_EAST, ORR_SOUTH_WEST,
                                                   ORR_NORTH_WEST, ORR_NORTH_EAST};
    if (grid_medium(grid, cell) != ORR_TERRAIN_BLOCKED)
        return ORR_NOWHERE;
    for (size_t i = 0; i < ORR_NOWHERE; i++)
        if (grid_medium(grid, orr_cell_beside(cell, straight_first[i])) == ORR_TERRAIN_GROUND)
            return straight_first[i];
    return ORR_NOWHERE;
}

/* A hob that has to step out of a wall first gets an empty route, and plans once it is out. */
orr_status hob_send(orr_context *orr, const hob_columns *hob, orr_cell goal)
{
    const hob_self *self = orr->self;
    orr_grid grid = {.size = sizeof grid};
    orr_route found = {0};
    ORR_TRY(self->level->grid(self->level, &grid));
    const orr_status status =
        self->nav->route(self->nav, *hob->cell, goal, hob_route_by(self), &found);
    if (status != ORR_REFUSED) {
        ORR_TRY(status);
    } else if (hob_way_out(&grid, *hob->cell) == ORR_NOWHERE) {
        set_errand(hob, ERRAND_NONE);
        return hob_report_no_route(orr, hob, goal);
    }

    hob_route route = {.goal = goal};
    const uint32_t index = orr_entity_index(*hob->entity);
    ORR_TRY(orr->store_list(orr, found.steps, found.count * sizeof *found.steps, &route.steps));
    if (index >= self->routes->count)
        ORR_TRY(orr->resize(orr, self->routes, index + 1));
    ((hob_route *)self->routes->rows)[index] = route;
    set_errand(hob, ERRAND_ROUTE);
    return ORR_OK;
}

static orr_status check_footing(orr_context *orr, const orr_cell *cells, uint32_t count)
{
    const hob_self *self = orr->self;
    orr_grid grid = {.size = sizeof grid};
    ORR_TRY(orr->may_write(orr, ORR_CLASS_WORLD));
    ORR_TRY(self->level->grid(self->level, &grid));
    for (uint32_t i = 0; i < count; i++)
        if (grid_medium(&grid, cells[i]) == ORR_TERRAIN_BLOCKED)
            return orr->fail(orr, ORR_INVALID,
                             "a hob cannot stand on (%u, %u): it is blocked, or outside the level",
                             cells[i].x, cells[i].y);
    return ORR_OK;
}

static orr_status spawn(const orr_hob *hob, const orr_cell *cells, uint32_t count,
                        orr_entity *entities)
{
    orr_context *orr = hob->slot.provider;
    ORR_TRY(check_footing(orr, cells, count));
    if (count == 0)
        return ORR_OK;
    /* The cells may be those of other hobs, in a column that making more will move. */
    orr_cell *copy = orr->scratch(orr, count * sizeof *copy);
    if (!copy)
        return ORR_NO_MEMORY;
    hob_columns made;
    ORR_TRY(hob_create(orr, memcpy(copy, cells, count * sizeof *copy), count, &made));
    for (uint32_t i = 0; entities && i < count; i++)
        entities[i] = made.entity[i];
    return ORR_OK;
}

static orr_status find(orr_context *orr, const orr_entity *entity, hob_columns *found)
{
    const hob_self *self = orr->self;
    void *fields[HOB_WALKER_TERMS];
    ORR_TRY(orr->may_write(orr, ORR_CLASS_WORLD));
    ORR_TRY(self->world->get(self->world, *entity, self->walkers, fields));
    *found = hob_columns_of(entity, fields);
    return ORR_OK;
}

static orr_status send(const orr_hob *hob, orr_entity entity, orr_cell goal)
{
    hob_columns found;
    ORR_TRY(find(hob->slot.provider, &entity, &found));
    return hob_send(hob->slot.provider, &found, goal);
}

static orr_status steer(const orr_hob *hob, orr_entity entity, orr_direction direction)
{
    orr_context *orr = hob->slot.provider;
    hob_columns found;
    ORR_TRY(find(orr, &entity, &found));
    if (direction > ORR_NOWHERE)
        return orr->fail(orr, ORR_INVALID, "there is no direction %u", direction);
    set_errand(&found, direction == ORR_NOWHERE ? ERRAND_NONE : ERRAND_STEER + direction);
    return ORR_OK;
}

static orr_status place(const orr_hob *hob, orr_entity entity, orr_cell cell)
{
    orr_context *orr = hob->slot.provider;
    hob_columns found;
    ORR_TRY(find(orr, &entity, &found));
    ORR_TRY(check_footing(orr, &cell, 1));
    hob_forget_steps(orr->self, &found);
    *found.cell = cell;
    *found.velocity = (hob_velocity){0};
    if (*found.wait < WAIT_QUEUED)
        *found.wait = 0;
    hob_place(&found, 0);
    return ORR_OK;
}

const orr_hob hob_interface = {.spawn = spawn, .send = send, .steer = steer, .place = place};
