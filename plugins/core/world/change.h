/* Everything that changes which entities there are, or which components they have. */
#ifndef WORLD_CHANGE_H
#define WORLD_CHANGE_H

#include "self.h"

/* Takes from every entity the components that the plugin of that name owns. */
orr_status change_strip(orr_context *orr, const char *owner);

/* orr_world.create, orr_world.destroy, orr_world.add and orr_world.remove */
orr_status change_create(const orr_world *world, orr_query query, uint32_t count, orr_batch *made);
orr_status change_destroy(const orr_world *world, const orr_entity *entities, uint32_t count);
orr_status change_add(const orr_world *world, orr_entity entity, orr_query query);
orr_status change_remove(const orr_world *world, orr_entity entity, orr_query query);

#endif
