/* The hashed state: each cell's pace, and the two snapshots that routes by time go by. */
#include "self.h"

#include <string.h>

/* A field takes time in proportion to the cells, so with this default the refresh of one field
 * takes the same share of each frame on any large level. */
#define DEFAULT_CELLS_PER_SECOND 16384
#define DEFAULT_LEAST_REFRESH_NS (2 * ORR_SECOND)

static int64_t refresh_ns(const nav_call *call)
{
    if (call->self->refresh)
        return call->self->refresh;
    const int64_t scaled_ns = grid_cell_count(&call->grid) * ORR_SECOND / DEFAULT_CELLS_PER_SECOND;
    return scaled_ns > DEFAULT_LEAST_REFRESH_NS ? scaled_ns : DEFAULT_LEAST_REFRESH_NS;
}

orr_status pace_open(orr_context *orr)
{
    nav_call call;
    ORR_TRY(nav_begin(orr, &call));
    nav_self *self = call.self;
    ORR_TRY(orr->resize(orr, self->paces, grid_cell_count(&call.grid)));
    ORR_TRY(orr->resize(orr, self->snapshots, NAV_SNAPSHOTS * self->paces->count));
    memset(self->paces->rows, ORR_PACE_NORMAL, self->paces->count);
    memset(self->snapshots->rows, ORR_PACE_NORMAL, self->snapshots->count);
    *self->schedule = (nav_schedule){.due_ns = refresh_ns(&call), .fastest = ORR_PACE_NORMAL};
    return ORR_OK;
}

static orr_status check_change(const nav_call *call, const orr_pace_change *change)
{
    ORR_TRY(grid_check_cell(call->orr, &call->grid, "the cell ", change->cell));
    if (change->pace >= ORR_PACE_FASTEST && change->pace <= ORR_PACE_SLOWEST)
        return ORR_OK;
    return call->orr->fail(call->orr, ORR_INVALID, "a pace is from %d to %d, not %u, for (%u, %u)",
                           ORR_PACE_FASTEST, ORR_PACE_SLOWEST, change->pace, change->cell.x,
                           change->cell.y);
}

orr_status pace_set(const nav_call *call, const orr_pace_change *changes, uint32_t count)
{
    if (count && !changes)
        return call->orr->fail(call->orr, ORR_INVALID, "the changes are null");
    for (uint32_t i = 0; i < count; i++)
        ORR_TRY(check_change(call, &changes[i]));

    orr_pace *paces = call->self->paces->rows;
    nav_schedule *schedule = call->self->schedule;
    for (uint32_t i = 0; i < count; i++) {
        paces[orr_grid_index(&call->grid, changes[i].cell)] = changes[i].pace;
        if (changes[i].pace < schedule->fastest)
            schedule->fastest = changes[i].pace;
    }
    return ORR_OK;
}

/* Equal snapshots do not trade places, so the live one keeps its fields. */
void pace_change_over(const nav_call *call, int64_t now_ns)
{
    nav_schedule *schedule = call->self->schedule;
    const orr_block *paces = call->self->paces;
    schedule->due_ns = now_ns - now_ns % refresh_ns(call) + refresh_ns(call);
    schedule->period++;
    schedule->live ^= schedule->snapshots_differ;

    const nav_layer next = schedule->live ^ 1;
    memcpy(nav_snapshot(call, next), paces->rows, paces->count);
    schedule->snapshots_differ =
        memcmp(nav_snapshot(call, schedule->live), paces->rows, paces->count) != 0;
    fields_drop(call->cache, next);
}
