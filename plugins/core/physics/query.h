/* Ray casts and overlaps. Ties go to the lower handle, so no answer depends on the index. */
#ifndef PHYSICS_QUERY_H
#define PHYSICS_QUERY_H

#include <orrery/api/physics.h>

orr_status query_cast(const orr_physics *physics, const orr_ray *given, orr_ray_hit *hit);
orr_status query_overlap(const orr_physics *physics, orr_point at, orr_fixed radius, uint32_t mask,
                         orr_nearby *found);

#endif
