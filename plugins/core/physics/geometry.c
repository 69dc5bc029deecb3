#include "geometry.h"

/* The square root, rounded up, by Newton's method from a power of two above it. */
static int64_t root_above(wide value)
{
    if (value <= 0)
        return 0;
    const uint64_t high = (uint64_t)(value >> 64);
    const int bits = high ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll((uint64_t)value);
    int64_t root = INT64_C(1) << (bits + 1) / 2;
    while ((wide)root * root > value)
        root = (root + (int64_t)(value / root)) / 2;
    return root + ((wide)root * root < value);
}

share geometry_entry(orr_point offset, orr_point step, orr_fixed reach)
{
    if (dot(offset, offset) <= square(reach))
        return 0;
    const wide aside = cross(offset, step);
    const int64_t half_chord = root_above((wide)square(reach) * dot(step, step) - aside * aside);
    const int64_t before = most(0, -dot(offset, step) - half_chord);
    return (share)((wide)before * WHOLE / dot(step, step));
}

/* Rounded away from zero, so that a slide never leans into what it slides along. */
static orr_fixed push(orr_fixed normal, int64_t lack, int64_t length_squared)
{
    const wide slack = normal < 0 ? 1 - length_squared : length_squared - 1;
    return (orr_fixed)(((wide)normal * lack + slack) / length_squared);
}

orr_point geometry_slide(orr_point step, orr_point normal, int64_t floor)
{
    const int64_t lack = floor - dot(step, normal);
    if (lack <= 0)
        return step;
    return plus(step, (orr_point){push(normal.x, lack, dot(normal, normal)),
                                  push(normal.y, lack, dot(normal, normal))});
}
