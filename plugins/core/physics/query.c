#include "query.h"

#include "circle.h"
#include "heap.h"
#include "index.h"
#include "provider.h"
#include "shapes.h"
#include "walls.h"

typedef struct beam {
    const physics_self *self;
    const orr_ray *ray;
    share when;
    orr_entity entity;
} beam;

static bool cast_at(void *data, uint32_t row)
{
    beam *first = data;
    const orr_ray *ray = first->ray;
    const shape *target = shape_at(first->self, row);
    const orr_point offset = minus(ray->from, target->at);
    const orr_point step = minus(ray->to, ray->from);
    if (!(target->layers & ray->mask) || target->entity == ray->ignored ||
        !passes_within(offset, step, target->radius))
        return true;
    const share when = geometry_entry(offset, step, target->radius);
    if (when < first->when || (when == first->when && target->entity < first->entity)) {
        first->when = when;
        first->entity = target->entity;
    }
    return true;
}

static orr_status cast_at_walls(beam *first)
{
    const orr_ray *ray = first->ray;
    walls level;
    ORR_TRY(walls_read(first->self, &level));
    first->when =
        walls_contain(&level, ray->from) ? 0 : walls_sweep(&level, ray->from, ray->to, 0).when;
    return ORR_OK;
}

orr_status query_cast(const orr_physics *physics, const orr_ray *given, orr_ray_hit *hit)
{
    orr_context *orr = physics->slot.provider;
    orr_ray ray;
    provider_copy_sized(&ray, sizeof ray, given);
    if (!ray.size || !hit)
        return orr->fail(orr, ORR_INVALID,
                         "pass an orr_ray whose size is set, as ORR_RAY does, and an orr_ray_hit");
    ORR_TRY(circle_check_place(orr, "the ray's start", ray.from));
    ORR_TRY(circle_check_place(orr, "the ray's end", ray.to));
    ORR_TRY(shapes_warm(orr));

    beam first = {.self = orr->self, .ray = &ray, .when = NEVER};
    if (ray.mask & ORR_WALLS)
        ORR_TRY(cast_at_walls(&first));
    const pieces way = pieces_of(ray.from, ray.to, 0);
    for (int64_t piece = 0; pieces_go_on(&way, piece, first.when); piece++)
        index_search(first.self, &(index_query){pieces_box(&way, piece), ray.mask, NO_ROW}, cast_at,
                     &first);
    const orr_ray_hit found = {.is_hit = first.when != NEVER,
                               .entity = first.entity,
                               .at =
                                   point_along(ray.from, ray.to, least(first.when, WHOLE), WHOLE)};
    return provider_answer(orr, hit, &found, sizeof found);
}

typedef struct area {
    const physics_self *self;
    orr_point at;
    orr_fixed radius;
    uint32_t mask;
    heap nearest; /* by distance and then handle */
} area;

static bool collect(void *data, uint32_t row)
{
    area *around = data;
    const shape *other = shape_at(around->self, row);
    const int64_t apart = distance_squared(around->at, other->at);
    if ((other->layers & around->mask) && apart < square(around->radius + other->radius))
        heap_push(&around->nearest, (ranked){.major = (uint64_t)apart, .minor = other->entity});
    return true;
}

orr_status query_overlap(const orr_physics *physics, orr_point at, orr_fixed radius, uint32_t mask,
                         orr_nearby *found)
{
    orr_context *orr = physics->slot.provider;
    const physics_self *self = orr->self;
    if (!found)
        return orr->fail(orr, ORR_INVALID, "pass an orr_nearby for the answer");
    if (radius < 0 || radius > ORR_PHYSICS_MAX_PLACE)
        return orr->fail(orr, ORR_LIMIT, "the area's radius must be from 0 to %d cells",
                         ORR_PHYSICS_MAX_PLACE / ORR_FIXED_ONE);
    ORR_TRY(circle_check_place(orr, "the area's centre", at));
    ORR_TRY(shapes_warm(orr));
    ORR_TRY(make_room(orr, self->sorting, self->shapes->count));

    area around = {self, at, radius, mask, {.items = self->sorting->rows}};
    index_search(self, &(index_query){box_around(at, at, radius), mask, NO_ROW}, collect, &around);
    orr_entity *entities = orr->scratch(orr, around.nearest.count * sizeof *entities);
    if (!entities)
        return ORR_NO_MEMORY;
    *found = (orr_nearby){entities, around.nearest.count};
    while (around.nearest.count)
        *entities++ = heap_pop(&around.nearest).minor;
    return ORR_OK;
}
