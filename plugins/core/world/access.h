/* Reaching entities' fields, a table or an entity at a time. */
#ifndef WORLD_ACCESS_H
#define WORLD_ACCESS_H

#include "table.h"

/* The rows of a matching table from `first_row` on. `columns` has room for each term. */
orr_batch access_batch(const table *source, term_list terms, uint32_t first_row, void **columns);

/* orr_world.check, orr_world.select and orr_world.get */
orr_status access_check(const orr_world *world, orr_entity entity);
orr_status access_select(const orr_world *world, orr_query query, orr_selection *selection);
orr_status access_get(const orr_world *world, orr_entity entity, orr_query query, void **fields);
orr_status access_components(const orr_world *world, orr_component_visitor *visit, void *user);
orr_status access_tables(const orr_world *world, orr_entity_table_visitor *visit, void *user);

#endif
