/* The collider component, and the functions that make, change and read one circle. */
#ifndef PHYSICS_CIRCLE_H
#define PHYSICS_CIRCLE_H

#include "self.h"

/* Declares the component, and makes the queries. */
orr_status circle_declare(orr_context *orr);

/* Fails unless the point is within ORR_PHYSICS_MAX_PLACE. `role` leads the message. */
orr_status circle_check_place(orr_context *orr, const char *role, orr_point place);

static inline orr_circle circle_read(void *const *columns, uint32_t row)
{
    return (orr_circle){
        .size = sizeof(orr_circle),
        .at = {((const orr_fixed *)columns[FIELD_X])[row],
               ((const orr_fixed *)columns[FIELD_Y])[row]},
        .velocity = ((const orr_point *)columns[FIELD_VELOCITY])[row],
        .radius = ((const orr_fixed *)columns[FIELD_RADIUS])[row],
        .layers = ((const uint32_t *)columns[FIELD_LAYERS])[row],
        .mask = ((const uint32_t *)columns[FIELD_MASK])[row],
        .is_trigger = ((const bool *)columns[FIELD_IS_TRIGGER])[row],
    };
}

orr_status circle_create(const orr_physics *physics, const orr_circle *given, orr_entity *entity);
orr_status circle_set(const orr_physics *physics, orr_entity entity, const orr_circle *given);
orr_status circle_get(const orr_physics *physics, orr_entity entity, orr_circle *circle);
orr_status circle_set_velocity(const orr_physics *physics, orr_entity entity, orr_point velocity);

#endif
