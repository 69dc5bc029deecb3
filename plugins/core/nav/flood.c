/* Making a field: Dijkstra's search, outwards from the goal, in pieces of any size.
 *
 * A bucket is narrower than any step, so a cell's cost is final when its bucket comes up, and so
 * are the costs of all the cells that it could best step to. Its first step is chosen then, and
 * takes the place of its moves. The field is copied out row by row at the end: written cell by
 * cell, it would double the cache lines that the front of the search touches. */
#include "self.h"
#include "survey.h"

/* Blanking or collecting this many cells takes about as long as settling one. */
#define CELLS_PER_WORK 8

static uint64_t row_work(const orr_grid *grid)
{
    return grid->width / CELLS_PER_WORK + 1;
}

uint64_t flood_work(const nav_call *call, uint64_t floods)
{
    const uint64_t pass = call->grid.height * row_work(&call->grid);
    return pass + floods * (call->cache->open_cells + pass);
}

nav_flood flood_begin(const nav_call *call, orr_cell goal, nav_layer layer)
{
    nav_workspace *workspace = &call->cache->workspaces[layer];
    const uint32_t blank_rows = workspace->is_blank ? call->grid.height : 0;
    workspace->is_blank = false;
    return (nav_flood){.goal = goal, .layer = layer, .stage = FLOOD_BLANKING, .row = blank_rows};
}

static orr_status blank(const nav_call *call, nav_flood *flood, const sheet *on)
{
    if (flood->row < call->grid.height) {
        workspace_blank_row(call, flood->layer, on, flood->row++);
        flood->work += row_work(&call->grid);
        return ORR_OK;
    }
    const uint32_t goal = sheet_place(on, flood->goal);
    on->marks[goal] = mark_reached(on->marks[goal], 0);
    flood->stage = FLOOD_SPREADING;
    flood->row = 0;
    return queue_start(call->orr, &call->cache->workspaces[flood->layer].queue, goal, 0);
}

static void expand(const sheet *on, bucket_queue *queue, const queue_batch *batch)
{
    offer_list offers;
    survey_batch(on, batch, true, &offers);
    sheet_mark *marks = on->marks;
    for (size_t i = 0; i < offers.count; i++) {
        sheet_mark *mark = marks + offers.places[i];
        if (mark_is_worse(*mark, offers.costs[i])) {
            *mark = mark_reached(*mark, offers.costs[i]);
            queue_push(queue, offers.places[i], offers.costs[i]);
        }
    }
}

static orr_status spread(const nav_call *call, nav_flood *flood, const sheet *on)
{
    bucket_queue *queue = &call->cache->workspaces[flood->layer].queue;
    queue_batch batch;
    ORR_TRY(queue_settle(call->orr, queue, on, &batch));
    expand(on, queue, &batch);
    flood->work += batch.count;
    call->self->metrics->cells_settled += batch.count;
    if (!queue->filled)
        flood->stage = FLOOD_COLLECTING;
    return ORR_OK;
}

static inline void copy_steps(orr_direction *restrict steps, const sheet_mark *restrict marks,
                              size_t count)
{
    for (size_t i = 0; i < count; i++)
        steps[i] = marks[i] & MARK_UNREACHED ? ORR_NOWHERE : (orr_direction)marks[i];
}

/* Each row is blanked for the next search while it is in the cache. */
static void collect(const nav_call *call, nav_flood *flood, const sheet *on, orr_direction *steps)
{
    const size_t width = call->grid.width;
    const sheet_mark *marks = on->marks + sheet_place(on, (orr_cell){0, (uint16_t)flood->row});
    orr_direction *row = steps + flood->row * width;
    size_t x = 0;
    for (; x + SHEET_RUN <= width; x += SHEET_RUN)
        copy_steps(row + x, marks + x, SHEET_RUN);
    copy_steps(row + x, marks + x, width - x);

    workspace_blank_row(call, flood->layer, on, flood->row++);
    flood->work += row_work(&call->grid);
    if (flood->row == call->grid.height) {
        call->cache->workspaces[flood->layer].is_blank = true;
        flood->stage = FLOOD_DONE;
    }
}

orr_status flood_advance(const nav_call *call, nav_flood *flood, uint64_t until,
                         orr_direction *steps)
{
    sheet on;
    ORR_TRY(workspace_open(call, flood->layer, &on));
    while (flood->stage != FLOOD_DONE && flood->work < until) {
        if (flood->stage == FLOOD_BLANKING)
            ORR_TRY(blank(call, flood, &on));
        else if (flood->stage == FLOOD_SPREADING)
            ORR_TRY(spread(call, flood, &on));
        else
            collect(call, flood, &on, steps);
    }
    return ORR_OK;
}
