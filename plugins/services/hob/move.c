#include "move.h"

#include "order.h"

/* How long a member of the crowd with nowhere to go waits before it tries again. */
#define REST_MOMENTS MOMENTS_PER_SECOND

orr_status hob_ground_gather(orr_context *orr, hob_ground *ground)
{
    const hob_self *self = orr->self;
    const orr_cell *goals = self->goals->rows;
    ground->grid.size = sizeof ground->grid;
    ground->gaits = &self->gaits;
    ground->goal_count = self->goals->count;
    ORR_TRY(self->level->grid(self->level, &ground->grid));
    for (uint32_t i = 0; i < ground->goal_count; i++)
        ORR_TRY(self->nav->field(self->nav, goals[i], hob_route_by(self), &ground->fields[i]));
    return self->nav->paces(self->nav, &ground->paces);
}

static orr_status follow_landmarks(orr_context *orr, const hob_ground *ground,
                                   const hob_columns *hob, bool has_stepped,
                                   orr_direction *direction)
{
    const hob_self *self = orr->self;
    const uint32_t index = orr_grid_index(&ground->grid, *hob->cell);
    uint32_t landmark = (uint32_t)*hob->errand - ERRAND_LANDMARK;
    *direction = ground->fields[landmark][index];
    if (*direction != ORR_NOWHERE)
        return ORR_OK;

    const orr_cell goal = ((const orr_cell *)self->goals->rows)[landmark];
    if (!orr_cell_equals(*hob->cell, goal))
        ORR_TRY(hob_report_no_route(orr, hob, goal));
    else if (has_stepped)
        ORR_TRY(hob_report_arrival(orr, hob));

    landmark += 1 + (uint32_t)orr->random(orr, ground->goal_count - 1);
    landmark %= ground->goal_count;
    *hob->errand = (hob_errand)(ERRAND_LANDMARK + landmark);
    *direction = ground->fields[landmark][index];
    return ORR_OK;
}

static orr_direction next_step(orr_context *orr, const hob_route *route)
{
    const orr_direction *steps = orr->list_items(orr, route->steps);
    return route->taken < route->steps.bytes / sizeof *steps ? steps[route->taken] : ORR_NOWHERE;
}

/* A route is planned once, and again only where the level has changed across it. */
static orr_status follow_route(orr_context *orr, const hob_ground *ground, const hob_columns *hob,
                               orr_direction *direction)
{
    hob_route *route = hob_route_of(orr->self, hob);
    if (orr_cell_equals(*hob->cell, route->goal)) {
        *hob->errand = ERRAND_NONE;
        ORR_TRY(hob_report_arrival(orr, hob));
    } else if (!grid_can_step(&ground->grid, *hob->cell, next_step(orr, route))) {
        ORR_TRY(hob_send(orr, hob, route->goal));
    }

    if (*hob->errand == ERRAND_NONE) {
        *route = (hob_route){0};
    } else {
        *direction = next_step(orr, route);
        route->taken++;
    }
    return ORR_OK;
}

/* Leaves `direction` at ORR_NOWHERE if the hob has no step to take. */
static orr_status choose_direction(orr_context *orr, const hob_ground *ground,
                                   const hob_columns *hob, bool has_stepped,
                                   orr_direction *direction)
{
    const hob_self *self = orr->self;
    const uint32_t errand = *hob->errand;
    if (errand != ERRAND_NONE)
        *direction = hob_way_out(&ground->grid, *hob->cell);
    if (*direction != ORR_NOWHERE) {
        hob_forget_steps(self, hob);
        return ORR_OK;
    }
    if (errand - ERRAND_LANDMARK < ground->goal_count)
        return follow_landmarks(orr, ground, hob, has_stepped, direction);
    if (hob_route_of(self, hob))
        return follow_route(orr, ground, hob, direction);
    if (errand - ERRAND_STEER < ORR_NOWHERE &&
        grid_can_step(&ground->grid, *hob->cell, (orr_direction)(errand - ERRAND_STEER)))
        *direction = (orr_direction)(errand - ERRAND_STEER);
    else
        *hob->errand = ERRAND_NONE;
    return ORR_OK;
}

orr_status move_hob(orr_context *orr, const hob_ground *ground, const hob_columns *hob)
{
    const hob_self *self = orr->self;
    if (!orr_grid_contains(&ground->grid, *hob->cell))
        return orr->fail(orr, ORR_FAILED, "a plugin has put a hob on (%u, %u), outside the level",
                         hob->cell->x, hob->cell->y);
    const bool has_stepped = hob_is_stepping(*hob->velocity);
    if (has_stepped) {
        self->totals->steps++;
        self->totals->diagonal_steps += hob_is_diagonal(*hob->velocity);
        ORR_TRY(orr->emit(orr, self->step, &(orr_hob_event){*hob->entity, *hob->cell}, 1));
    }

    orr_direction direction = ORR_NOWHERE;
    ORR_TRY(choose_direction(orr, ground, hob, has_stepped, &direction));
    if (direction == ORR_NOWHERE) {
        *hob->velocity = (hob_velocity){0};
        *hob->wait = *hob->errand == ERRAND_NONE ? WAIT_STANDING : REST_MOMENTS;
    } else {
        const orr_pace pace = ground->paces[orr_grid_index(&ground->grid, *hob->cell)];
        hob_begin_step(hob, 0, &ground->gaits->by[pace][direction]);
    }
    return ORR_OK;
}

/* Where a move will read the maps. */
typedef struct lookup {
    const orr_direction *direction;
    const orr_pace *pace;
} lookup;

static inline lookup look_ahead(const hob_ground *ground, const hob_columns *hobs, uint32_t row)
{
    static const orr_direction nowhere = ORR_NOWHERE;
    const orr_cell cell = hobs->cell[row];
    const uint32_t landmark = (uint32_t)hobs->errand[row] - ERRAND_LANDMARK;
    if (landmark >= ground->goal_count || !orr_grid_contains(&ground->grid, cell))
        return (lookup){&nowhere, ground->paces};

    const uint32_t index = orr_grid_index(&ground->grid, cell);
    const lookup found = {ground->fields[landmark] + index, ground->paces + index};
    __builtin_prefetch(found.direction);
    __builtin_prefetch(found.pace);
    __builtin_prefetch(hobs->entity + row);
    __builtin_prefetch(hobs->velocity + row);
    return found;
}

enum {
    LOOKAHEAD = 32 /* moves; a power of two */
};

/* Each move reads two maps at a place of its own, and both reads miss the cache. So they are begun
 * some moves ahead, and are under way while the moves before them are made. */
void move_crowd(const hob_ground *ground, const hob_columns *columns, hob_moves *moves)
{
    const hob_columns hobs = *columns;
    const uint32_t count = moves->count;
    hob_moves done = {.rows = moves->rows, .stamps = moves->stamps};
    lookup ahead[LOOKAHEAD];
    for (uint32_t i = 0; i < count && i < LOOKAHEAD; i++)
        ahead[i] = look_ahead(ground, &hobs, done.rows[i]);

    for (uint32_t i = 0; i < count; i++) {
        const uint16_t row = done.rows[i];
        const lookup maps = ahead[i % LOOKAHEAD];
        if (i + LOOKAHEAD < count)
            ahead[i % LOOKAHEAD] = look_ahead(ground, &hobs, done.rows[i + LOOKAHEAD]);

        const orr_direction direction = *maps.direction;
        const hob_velocity velocity = hobs.velocity[row];
        const hob_gait *gait = &ground->gaits->by[*maps.pace][direction % ORR_NOWHERE];
        if (direction == ORR_NOWHERE || !hob_is_stepping(velocity) ||
            hobs.wait[row] + gait->moments <= 0) {
            done.rows[done.count++] = row;
            continue;
        }
        done.stamps[done.stamp_count++] = (orr_hob_event){hobs.entity[row], hobs.cell[row]};
        done.diagonal_count += hob_is_diagonal(velocity);
        hob_begin_step(&hobs, row, gait);
    }
    *moves = done;
}
