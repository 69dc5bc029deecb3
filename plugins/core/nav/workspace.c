/* The memory in which a layer is searched. */
#include "self.h"

#include <string.h>

/* The front of a search is about as long as the level's edge. The pool starts with room for many
 * times that, so that only a contrived level makes it grow. */
#define QUEUE_BYTES_PER_SIDE_CELL 256

orr_status workspace_open(const nav_call *call, nav_layer layer, sheet *on)
{
    const orr_grid *grid = &call->grid;
    nav_workspace *workspace = &call->cache->workspaces[layer];
    ORR_TRY(chart_moves(call));
    ORR_TRY(nav_reserve(call, "marks", layer, sheet_bytes(grid), &workspace->marks));
    ORR_TRY(nav_reserve(call, "queue", layer,
                        (size_t)(grid->width + grid->height) * QUEUE_BYTES_PER_SIDE_CELL,
                        &workspace->queue.pool));
    *on = sheet_over(grid, workspace->marks->rows);
    return ORR_OK;
}

static inline void blank_marks(sheet_mark *restrict marks, const uint8_t *restrict moves,
                               const orr_pace *restrict paces, size_t count)
{
    for (size_t i = 0; i < count; i++)
        marks[i] = (uint16_t)(MARK_UNREACHED | (paces[i] - 1) << MARK_PACE_SHIFT | moves[i]);
}

void workspace_blank_row(const nav_call *call, nav_layer layer, const sheet *on, uint32_t y)
{
    const size_t width = call->grid.width;
    sheet_mark *marks = on->marks + sheet_place(on, (orr_cell){0, (uint16_t)y});
    const uint8_t *moves = (const uint8_t *)call->cache->moves->rows + y * width;
    orr_pace normal[GRID_MAX_SIDE];
    const orr_pace *paces = layer == NAV_LAYER_LENGTH ? memset(normal, ORR_PACE_NORMAL, width)
                                                      : nav_snapshot(call, layer) + y * width;
    size_t x = 0;
    for (; x + SHEET_RUN <= width; x += SHEET_RUN)
        blank_marks(marks + x, moves + x, paces + x, SHEET_RUN);
    blank_marks(marks + x, moves + x, paces + x, width - x);
}
