/* Tables: the entities that have one set of components, and a block for each of those. They are
 * numbered in the order in which the World first put an entity in them. */
#ifndef WORLD_TABLE_H
#define WORLD_TABLE_H

#include "registry.h"

/* Component numbers, in the order of the components' ids. */
typedef struct component_set {
    uint32_t count;
    uint16_t members[MAX_MEMBERS];
} component_set;

/* What hashed state says of a table. */
typedef struct signature {
    uint64_t key;        /* the hash of `components` */
    orr_list components; /* their ids, ascending */
} signature;

/* What is cached of it. */
typedef struct table {
    const orr_block *entities;
    uint32_t count; /* that of `entities`, except between table_vacate and table_shrink */
    component_set set;

    /* By component number: null where the table lacks it, and `entities` for a tag. */
    const orr_block *blocks[MAX_COMPONENTS];
} table;

static inline table *table_at(const world_self *self, uint32_t number)
{
    return (table *)self->tables->rows + number;
}

static inline void *table_value(const orr_block *block, const orr_field *field, uint32_t row)
{
    return (char *)orr_column(block, field->offset) + (size_t)row * field->bytes;
}

orr_status table_fill_cache(orr_context *orr);

/* Comes first in every call that looks at a table. */
static inline orr_status table_prepare(orr_context *orr)
{
    const world_self *self = orr->self;
    if (!world_is_open(self))
        return world_answer_closed(orr);
    return self->tables->count == self->signatures->count ? ORR_OK : table_fill_cache(orr);
}

orr_status table_set_include(orr_context *orr, component_set *set, uint16_t number);
void table_set_exclude(component_set *set, uint16_t number);

/* Adds `rows` zeroed rows to the table of that set, which it makes if need be. Making one moves
 * the others. */
orr_status table_extend(orr_context *orr, const component_set *set, uint32_t rows,
                        uint16_t *number);

/* Copies rows, in the components that both tables have, and tells their slots where they are. */
void table_move_rows(const world_self *self, uint16_t to, uint32_t to_row, uint16_t from,
                     uint32_t from_row, uint32_t count);

/* Gives up a row, and fills the hole with the last one. */
void table_vacate(const world_self *self, uint16_t number, uint32_t row);

/* Cuts the table's blocks down to its `count`. */
void table_shrink(orr_context *orr, const table *shrunk);

#endif
