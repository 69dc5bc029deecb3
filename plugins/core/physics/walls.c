#include "walls.h"

/* How far a buried circle looks for open ground, in cells. */
#define ESCAPE_REACH 16

orr_status walls_read(const physics_self *self, walls *level)
{
    level->grid = (orr_grid){.size = sizeof level->grid};
    level->lowest = self->water_is_wall ? ORR_TERRAIN_WATER : ORR_TERRAIN_BLOCKED;
    return self->level->grid(self->level, &level->grid);
}

/* Rounds down below zero too. */
static int32_t cell_of(orr_fixed coordinate)
{
    return (int32_t)(((uint32_t)coordinate + (UINT32_C(1) << 31)) >> 16) - (1 << 15);
}

static box cells_under(box area)
{
    return (box){{cell_of(area.low.x), cell_of(area.low.y)},
                 {cell_of(area.high.x), cell_of(area.high.y)}};
}

static box cell_box(int32_t x, int32_t y)
{
    return (box){{x * ORR_FIXED_ONE, y * ORR_FIXED_ONE},
                 {(x + 1) * ORR_FIXED_ONE, (y + 1) * ORR_FIXED_ONE}};
}

static inline bool is_wall(const walls *level, int32_t x, int32_t y)
{
    const orr_grid *grid = &level->grid;
    return (uint32_t)x >= grid->width || (uint32_t)y >= grid->height ||
           grid->terrain[(uint32_t)y * grid->width + (uint32_t)x] >= level->lowest;
}

bool walls_contain(const walls *level, orr_point point)
{
    return is_wall(level, cell_of(point.x), cell_of(point.y));
}

/* Sweeping. Only faces and corners that border on the open count, so a circle slides over the
 * seam between two cells. */

typedef struct sweep {
    orr_point from;
    orr_point step;
    orr_fixed radius;
    box bounds;
    wall_contact first;
} sweep;

/* `end` is the face's low end, and `normal` is one unit along an axis. */
static void meet_face(sweep *moving, orr_point end, orr_point normal)
{
    const orr_point offset = minus(moving->from, end);
    const int64_t speed = -dot(moving->step, normal);
    const int64_t gap = most(0, dot(offset, normal) - moving->radius);
    if ((dot(offset, normal) < 0) | (gap >= speed))
        return;
    const orr_point along = {normal.y != 0, normal.x != 0};
    const int64_t place = dot(offset, along) * speed + dot(moving->step, along) * gap;
    if (place < 0 || place > ORR_FIXED_ONE * speed)
        return;
    const share when = (share)(gap * WHOLE / speed);
    if (when < moving->first.when)
        moving->first = (wall_contact){when, normal};
}

static void meet_corner(sweep *moving, orr_point corner)
{
    const orr_point offset = minus(moving->from, corner);
    if (!closes_in(offset, moving->step, moving->radius))
        return;
    const share when = geometry_entry(offset, moving->step, moving->radius + SKIN);
    if (when < moving->first.when)
        moving->first =
            (wall_contact){when, point_along(offset, plus(offset, moving->step), when, WHOLE)};
}

/* Of each pair of faces, only the one that is against the step can be met. */
static void meet_cell(const walls *level, sweep *moving, int32_t x, int32_t y)
{
    const box cell = cell_box(x, y);
    const bool open_x[] = {!is_wall(level, x - 1, y), !is_wall(level, x + 1, y)};
    const bool open_y[] = {!is_wall(level, x, y - 1), !is_wall(level, x, y + 1)};
    const orr_fixed edge_x[] = {cell.low.x, cell.high.x};
    const orr_fixed edge_y[] = {cell.low.y, cell.high.y};
    const int side_x = moving->step.x < 0;
    const int side_y = moving->step.y < 0;
    if (open_x[side_x])
        meet_face(moving, (orr_point){edge_x[side_x], cell.low.y}, (orr_point){2 * side_x - 1, 0});
    if (open_y[side_y])
        meet_face(moving, (orr_point){cell.low.x, edge_y[side_y]}, (orr_point){0, 2 * side_y - 1});
    for (int i = 0; i < 4; i++) {
        const orr_point corner = {edge_x[i % 2], edge_y[i / 2]};
        if (box_meets(moving->bounds, (box){corner, corner}) && open_x[i % 2] && open_y[i / 2])
            meet_corner(moving, corner);
    }
}

wall_contact walls_sweep(const walls *level, orr_point from, orr_point to, orr_fixed radius)
{
    sweep moving = {from, minus(to, from), radius, box_around(from, to, radius), {.when = NEVER}};
    const pieces way = pieces_of(from, to, radius);
    for (int64_t piece = 0; pieces_go_on(&way, piece, moving.first.when); piece++) {
        const box cells = cells_under(pieces_box(&way, piece));
        for (int32_t y = cells.low.y; y <= cells.high.y; y++)
            for (int32_t x = cells.low.x; x <= cells.high.x; x++)
                if (is_wall(level, x, y))
                    meet_cell(level, &moving, x, y);
    }
    return moving.first;
}

int64_t walls_clearance(const walls *level, orr_point at, orr_fixed radius)
{
    int64_t nearest = square(radius);
    const box cells = cells_under(box_around(at, at, radius));
    for (int32_t y = cells.low.y; y <= cells.high.y; y++)
        for (int32_t x = cells.low.x; x <= cells.high.x; x++)
            if (is_wall(level, x, y))
                nearest = least(nearest, distance_squared(at, box_nearest(cell_box(x, y), at)));
    return nearest;
}

/* Of open cells that are equally near, it takes the one that lets it go furthest. */
orr_point walls_escape(const walls *level, orr_point from, orr_point to)
{
    const orr_point start = {clamp(cell_of(from.x), 0, level->grid.width - 1),
                             clamp(cell_of(from.y), 0, level->grid.height - 1)};
    const box cells = box_around(start, start, ESCAPE_REACH);
    int64_t nearest = INT64_MAX;
    orr_point best = from;
    for (int32_t y = cells.low.y; y <= cells.high.y; y++) {
        for (int32_t x = cells.low.x; x <= cells.high.x; x++) {
            if (is_wall(level, x, y))
                continue;
            const box cell = cell_box(x, y);
            const int64_t depth = distance_squared(from, box_nearest(cell, from));
            if (depth > nearest)
                continue;
            const orr_point middle = point_along(cell.low, cell.high, 1, 2);
            const orr_point end = box_nearest(box_around(from, middle, 0), to);
            if (depth < nearest || distance_squared(end, to) < distance_squared(best, to))
                best = end;
            nearest = depth;
        }
    }
    return best;
}
