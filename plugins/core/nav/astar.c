/* One route: A*, from the goal towards the start, so that it finds the same costs as a flood.
 *
 * The estimate lets a cell improve another in its own bucket, which is then settled again. The
 * search ends only when the start's bucket is empty. By then every cell on any best route has its
 * true cost, so the choice among equal steps is the flood's too. */
#include "self.h"
#include "survey.h"

#include <stdlib.h>

/* The estimate never assumes a pace slower than normal, which bounds its change in one step. */
#define ESTIMATE_STEP (DIAGONAL_LENGTH * ORR_PACE_NORMAL)
_Static_assert(2 * (DEAREST_STEP + QUEUE_BUCKET_WIDTH) <= INT16_MAX &&
                   DEAREST_STEP + 2 * (ESTIMATE_STEP + QUEUE_BUCKET_WIDTH) <= INT16_MAX,
               "the costs that are compared must be less than half a turn apart");

typedef struct search {
    sheet on;
    bucket_queue *queue;
    orr_cell start;
    int pace;          /* of the estimate */
    uint32_t *reached; /* the places to blank afterwards */
    size_t reached_count;
} search;

/* The cost of the way to the start, if it were clear and all at the fastest pace. */
static inline uint16_t estimate(const search *state, uint32_t place)
{
    const orr_cell cell = sheet_cell(&state->on, place);
    const int across = abs(cell.x - state->start.x);
    const int down = abs(cell.y - state->start.y);
    const int diagonals = across < down ? across : down;
    const int saving = 2 * STRAIGHT_LENGTH - DIAGONAL_LENGTH;
    return (uint16_t)(((across + down) * STRAIGHT_LENGTH - diagonals * saving) * state->pace);
}

static void expand(search *state, const queue_batch *batch)
{
    offer_list offers;
    survey_batch(&state->on, batch, false, &offers);
    for (size_t i = 0; i < offers.count; i++) {
        const uint32_t place = offers.places[i];
        const sheet_mark mark = state->on.marks[place];
        if (!mark_is_worse(mark, offers.costs[i]))
            continue;
        state->reached[state->reached_count] = place;
        state->reached_count += (mark & MARK_UNREACHED) != 0;
        state->on.marks[place] = mark_reached(mark, offers.costs[i]);
        queue_push(state->queue, place, (uint16_t)(offers.costs[i] + estimate(state, place)));
    }
}

static orr_status spread(const nav_call *call, search *state, orr_cell goal)
{
    bucket_queue *queue = state->queue;
    sheet_mark *marks = state->on.marks;
    const uint32_t first = sheet_place(&state->on, goal);
    marks[first] = mark_reached(marks[first], 0);
    state->reached[state->reached_count++] = first;
    ORR_TRY(queue_start(call->orr, queue, first, estimate(state, first)));
    const sheet_mark *start = marks + sheet_place(&state->on, state->start);
    while (!(*start & MARK_SETTLED) || (queue->filled >> queue->present & 1)) {
        queue_batch batch;
        ORR_TRY(queue_settle(call->orr, queue, &state->on, &batch));
        expand(state, &batch);
        call->self->metrics->cells_settled += batch.count;
    }
    return ORR_OK;
}

static uint32_t trace(const search *state, orr_direction *steps)
{
    uint32_t place = sheet_place(&state->on, state->start);
    for (uint32_t count = 0;; count++) {
        const orr_direction direction = survey_step(&state->on, place);
        if (direction == ORR_NOWHERE)
            return count;
        steps[count] = direction;
        place += state->on.offsets[direction];
    }
}

orr_status astar_route(const nav_call *call, orr_cell from, orr_cell goal, nav_layer layer,
                       uint32_t *step_count)
{
    nav_cache *cache = call->cache;
    nav_workspace *workspace = &cache->workspaces[layer];
    sheet on;
    ORR_TRY(workspace_open(call, layer, &on));
    /* One more than the cells: `expand` writes each place first, and counts it only if it is new.
     */
    ORR_TRY(nav_reserve(call, "reached", 0, (grid_cell_count(&call->grid) + 1) * sizeof(uint32_t),
                        &cache->reached));
    for (uint32_t y = 0; !workspace->is_blank && y < call->grid.height; y++)
        workspace_blank_row(call, layer, &on, y);
    workspace->is_blank = true;

    search state = {.on = on,
                    .queue = &workspace->queue,
                    .start = from,
                    .pace =
                        layer == NAV_LAYER_LENGTH ? ORR_PACE_NORMAL : call->self->schedule->fastest,
                    .reached = cache->reached->rows};
    const orr_status status = spread(call, &state, goal);
    if (status == ORR_OK)
        *step_count = trace(&state, cache->route->rows);
    for (size_t i = 0; i < state.reached_count; i++) {
        sheet_mark *mark = &on.marks[state.reached[i]];
        *mark = (*mark & MARK_TRAITS) | MARK_UNREACHED;
    }
    call->self->metrics->searches++;
    return status;
}
