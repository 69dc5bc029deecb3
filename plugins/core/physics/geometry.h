/* Points, boxes and straight steps. Every yes or no here is exact.
 *
 * Coordinates are within 2^29 units, so a difference fits an orr_fixed, a product of two fits 64
 * bits, and the square of that fits 128. */
#ifndef PHYSICS_GEOMETRY_H
#define PHYSICS_GEOMETRY_H

#include <orrery/api/physics.h>

__extension__ typedef __int128 wide;

/* A part of a step, or of the frame, from 0 to WHOLE. */
typedef uint32_t share;
#define WHOLE (UINT32_C(1) << 30)
#define NEVER UINT32_MAX

/* A circle stops this many units short of anything round, to leave room for rounding. */
#define SKIN 8

/* Both ends are part of it. */
typedef struct box {
    orr_point low;
    orr_point high;
} box;

static inline int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t most(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline orr_fixed clamp(int64_t value, int64_t low, int64_t high)
{
    return (orr_fixed)least(most(value, low), high);
}

static inline int64_t square(int64_t value)
{
    return value * value;
}

static inline orr_point plus(orr_point a, orr_point b)
{
    return (orr_point){a.x + b.x, a.y + b.y};
}

static inline orr_point minus(orr_point a, orr_point b)
{
    return (orr_point){a.x - b.x, a.y - b.y};
}

static inline bool is_same(orr_point a, orr_point b)
{
    return a.x == b.x && a.y == b.y;
}

static inline int64_t dot(orr_point a, orr_point b)
{
    return (int64_t)a.x * b.x + (int64_t)a.y * b.y;
}

static inline int64_t cross(orr_point a, orr_point b)
{
    return (int64_t)a.x * b.y - (int64_t)a.y * b.x;
}

static inline int64_t distance_squared(orr_point a, orr_point b)
{
    return dot(minus(a, b), minus(a, b));
}

/* The longer of its two sides. */
static inline orr_fixed extent(orr_point step)
{
    return (orr_fixed)most(most(step.x, -step.x), most(step.y, -step.y));
}

static inline orr_point point_within(orr_point point, orr_fixed limit)
{
    return (orr_point){clamp(point.x, -limit, limit), clamp(point.y, -limit, limit)};
}

static inline orr_fixed part_of(orr_fixed length, int64_t part, int64_t whole)
{
    return (orr_fixed)((length * part + (length < 0 ? -whole : whole) / 2) / whole);
}

/* The nearest point to `part / whole` of the way. */
static inline orr_point point_along(orr_point from, orr_point to, int64_t part, int64_t whole)
{
    if (part == 0 || part == whole)
        return part ? to : from;
    return (orr_point){from.x + part_of(to.x - from.x, part, whole),
                       from.y + part_of(to.y - from.y, part, whole)};
}

static inline box box_around(orr_point a, orr_point b, orr_fixed margin)
{
    return (box){{(orr_fixed)least(a.x, b.x) - margin, (orr_fixed)least(a.y, b.y) - margin},
                 {(orr_fixed)most(a.x, b.x) + margin, (orr_fixed)most(a.y, b.y) + margin}};
}

static inline box box_joined(box a, box b)
{
    return (box){box_around(a.low, b.low, 0).low, box_around(a.high, b.high, 0).high};
}

static inline bool box_meets(box a, box b)
{
    return ((a.high.x - b.low.x) | (b.high.x - a.low.x) | (a.high.y - b.low.y) |
            (b.high.y - a.low.y)) >= 0;
}

static inline orr_point box_nearest(box area, orr_point to)
{
    return (orr_point){clamp(to.x, area.low.x, area.high.x), clamp(to.y, area.low.y, area.high.y)};
}

/* Whether a point at `offset` from a centre, taking `step`, draws nearer and is then within
 * `reach`. One that is within it already may leave. */
static inline bool closes_in(orr_point offset, orr_point step, orr_fixed reach)
{
    const int64_t approach = -dot(offset, step);
    if (approach <= 0)
        return false;
    if (approach >= dot(step, step))
        return dot(plus(offset, step), plus(offset, step)) < square(reach);
    const wide aside = cross(offset, step);
    return aside * aside < (wide)square(reach) * dot(step, step);
}

/* Whether it is within `reach` anywhere on the way. */
static inline bool passes_within(orr_point offset, orr_point step, orr_fixed reach)
{
    return dot(offset, offset) < square(reach) || closes_in(offset, step, reach);
}

/* How much of a step that passes within `reach` comes before it does. */
share geometry_entry(orr_point offset, orr_point step, orr_fixed reach);

/* The step, pushed along `normal` until their dot product is at least `floor`. */
orr_point geometry_slide(orr_point step, orr_point normal, int64_t floor);

/* A long way is searched in pieces, nearest first, so that the cost is by its length and not by the
 * area of its box. */
typedef struct pieces {
    orr_point from;
    orr_point to;
    orr_fixed radius;
    int64_t count;
} pieces;

static inline pieces pieces_of(orr_point from, orr_point to, orr_fixed radius)
{
    const orr_fixed length = (orr_fixed)most(4 * ORR_FIXED_ONE, 2 * radius);
    const orr_fixed way = extent(minus(to, from));
    return (pieces){from, to, radius, way < length ? 1 : 1 + way / length};
}

static inline box pieces_box(const pieces *way, int64_t number)
{
    return box_around(point_along(way->from, way->to, number, way->count),
                      point_along(way->from, way->to, number + 1, way->count), way->radius + SKIN);
}

/* Whether there is such a piece, and it could hold something as early as `found`. */
static inline bool pieces_go_on(const pieces *way, int64_t number, share found)
{
    return number < way->count && number * WHOLE <= (found + INT64_C(1)) * way->count;
}

#endif
