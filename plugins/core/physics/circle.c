#include "circle.h"

#include "provider.h"
#include "shapes.h"

typedef struct collider {
    orr_point velocity;
    orr_fixed radius;
    uint32_t layers;
    uint32_t mask;
    bool is_trigger;
} collider;

ORR_TYPE(collider_type, collider, ORR_FIELD(collider, velocity, ORR_FIXED),
         ORR_FIELD(collider, radius, ORR_FIXED, .flags = ORR_REPLICATED),
         ORR_FIELD(collider, layers, ORR_U32), ORR_FIELD(collider, mask, ORR_U32),
         ORR_FIELD(collider, is_trigger, ORR_BOOL));

static orr_status bind(const orr_world *world, orr_access access, orr_query *query)
{
    const orr_term terms[FIELD_COUNT + 1] = {
        [FIELD_X] = ORR_TERM(ORR_POSITION ".x", access, .kind = ORR_FIXED),
        [FIELD_Y] = ORR_TERM(ORR_POSITION ".y", access, .kind = ORR_FIXED),
        [FIELD_VELOCITY] =
            ORR_TERM(ORR_COLLIDER ".velocity", access, .kind = ORR_FIXED, .count = 2),
        [FIELD_RADIUS] = ORR_TERM(ORR_COLLIDER ".radius", access, .kind = ORR_FIXED),
        [FIELD_LAYERS] = ORR_TERM(ORR_COLLIDER ".layers", access, .kind = ORR_U32),
        [FIELD_MASK] = ORR_TERM(ORR_COLLIDER ".mask", access, .kind = ORR_U32),
        [FIELD_IS_TRIGGER] = ORR_TERM(ORR_COLLIDER ".is_trigger", access, .kind = ORR_BOOL),
    };
    return world->query(world, terms, query);
}

orr_status circle_declare(orr_context *orr)
{
    physics_self *self = orr->self;
    ORR_TRY(self->world->declare(self->world, ORR_COLLIDER, &collider_type));
    ORR_TRY(bind(self->world, ORR_READ, &self->reading));
    return bind(self->world, ORR_WRITE, &self->writing);
}

static orr_status check_within(orr_context *orr, const char *role, orr_point point, orr_fixed limit,
                               const char *unit)
{
    if (is_same(point, point_within(point, limit)))
        return ORR_OK;
    return orr->fail(orr, ORR_LIMIT, "%s (%d, %d) is past the limit of %d %s along an axis", role,
                     point.x / ORR_FIXED_ONE, point.y / ORR_FIXED_ONE, limit / ORR_FIXED_ONE, unit);
}

orr_status circle_check_place(orr_context *orr, const char *role, orr_point place)
{
    return check_within(orr, role, place, ORR_PHYSICS_MAX_PLACE, "cells");
}

static orr_status check_velocity(orr_context *orr, orr_point velocity)
{
    return check_within(orr, "the velocity", velocity, ORR_PHYSICS_MAX_SPEED, "cells a second");
}

/* Gives a copy that has the size of today's struct. */
static orr_status admit(orr_context *orr, orr_entity entity, const orr_circle *given,
                        orr_circle *circle)
{
    ORR_TRY(orr->may_write(orr, ORR_CLASS_WORLD));
    provider_copy_sized(circle, sizeof *circle, given);
    if (!circle->size)
        return orr->fail(orr, ORR_INVALID,
                         "pass an orr_circle whose size is set, as ORR_CIRCLE does");
    ORR_TRY(circle_check_place(orr, "the position", circle->at));
    ORR_TRY(check_velocity(orr, circle->velocity));
    if (circle->radius < ORR_PHYSICS_MIN_RADIUS || circle->radius > ORR_PHYSICS_MAX_RADIUS)
        return orr->fail(
            orr, ORR_LIMIT, "the radius is %d, and must be from %d to %d, where a cell is %d",
            circle->radius, ORR_PHYSICS_MIN_RADIUS, ORR_PHYSICS_MAX_RADIUS, ORR_FIXED_ONE);
    return shapes_admit(orr, entity);
}

static orr_status store(orr_context *orr, orr_entity entity, void *const *fields,
                        const orr_circle *circle)
{
    *(orr_fixed *)fields[FIELD_X] = circle->at.x;
    *(orr_fixed *)fields[FIELD_Y] = circle->at.y;
    *(orr_point *)fields[FIELD_VELOCITY] = circle->velocity;
    *(orr_fixed *)fields[FIELD_RADIUS] = circle->radius;
    *(uint32_t *)fields[FIELD_LAYERS] = circle->layers;
    *(uint32_t *)fields[FIELD_MASK] = circle->mask;
    *(bool *)fields[FIELD_IS_TRIGGER] = circle->is_trigger;
    return shapes_put(
        orr, (shape){entity, circle->at, circle->radius, circle->is_trigger ? 0 : circle->layers});
}

static orr_status find(orr_context *orr, orr_entity entity, orr_query query, void **fields)
{
    const physics_self *self = orr->self;
    const orr_status status = self->world->get(self->world, entity, query, fields);
    if (status == ORR_NOT_FOUND)
        return orr->fail(orr, status, "the entity is not a circle; `set` makes it one");
    return status;
}

orr_status circle_create(const orr_physics *physics, const orr_circle *given, orr_entity *entity)
{
    orr_context *orr = physics->slot.provider;
    const physics_self *self = orr->self;
    orr_batch made;
    orr_circle circle;
    ORR_TRY(admit(orr, 0, given, &circle));
    ORR_TRY(self->world->create(self->world, self->writing, 1, &made));
    if (entity)
        *entity = made.entities[0];
    return store(orr, made.entities[0], made.columns, &circle);
}

orr_status circle_set(const orr_physics *physics, orr_entity entity, const orr_circle *given)
{
    orr_context *orr = physics->slot.provider;
    const physics_self *self = orr->self;
    void *fields[FIELD_COUNT];
    orr_circle circle;
    ORR_TRY(admit(orr, entity, given, &circle));
    ORR_TRY(self->world->add(self->world, entity, self->writing));
    ORR_TRY(find(orr, entity, self->writing, fields));
    return store(orr, entity, fields, &circle);
}

orr_status circle_get(const orr_physics *physics, orr_entity entity, orr_circle *circle)
{
    orr_context *orr = physics->slot.provider;
    const physics_self *self = orr->self;
    void *fields[FIELD_COUNT];
    ORR_TRY(find(orr, entity, self->reading, fields));
    const orr_circle known = circle_read(fields, 0);
    return provider_answer(orr, circle, &known, sizeof known);
}

orr_status circle_set_velocity(const orr_physics *physics, orr_entity entity, orr_point velocity)
{
    orr_context *orr = physics->slot.provider;
    const physics_self *self = orr->self;
    void *fields[FIELD_COUNT];
    ORR_TRY(check_velocity(orr, velocity));
    ORR_TRY(find(orr, entity, self->writing, fields));
    *(orr_point *)fields[FIELD_VELOCITY] = velocity;
    return ORR_OK;
}
