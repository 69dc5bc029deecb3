/* Each circle as physics last saw it, which is what casts and overlaps are answered from.
 *
 * `world` does not tell when a position is written. An index over the components would therefore
 * answer one way when stale and another when made afresh. These rows are hashed state, and the
 * index is a cache of them alone. */
#ifndef PHYSICS_SHAPES_H
#define PHYSICS_SHAPES_H

#include "self.h"

typedef struct shape {
    orr_entity entity;
    orr_point at;
    orr_fixed radius;
    uint32_t layers; /* none for a trigger, which no query finds */
} shape;

static inline shape *shape_at(const physics_self *self, uint32_t row)
{
    return (shape *)self->shapes->rows + row;
}

/* Has the index, and the table of rows, cover every shape. */
orr_status shapes_warm(orr_context *orr);

/* For a turn that has filled the index itself. */
orr_status shapes_adopt_index(orr_context *orr);

/* Makes sure that `shapes_put` cannot pass the limit. The entity is null for one not yet made. */
orr_status shapes_admit(orr_context *orr, orr_entity entity);

orr_status shapes_put(orr_context *orr, shape seen);

/* Listens for ORR_HOOK_DESTROYING. */
orr_status shapes_forget(orr_context *orr, void *payload, uint32_t bytes);

#endif
