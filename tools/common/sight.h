/* Looking at a kernel's hashed state, by its descriptions. */
#ifndef TOOLS_SIGHT_H
#define TOOLS_SIGHT_H

#include "value_text.h"

#include <orrery/host.h>

#include <stdio.h>

/* Rows of any kind: a block's, a list's, or the structs of a field. */
typedef struct sight {
    orr_context *orr;
    const orr_type *type;
    char *rows;
    uint32_t count;
    uint32_t column_rows; /* the capacity, if they lie in columns; otherwise 0 */
} sight;

bool sight_is_hashed(const orr_block_view *view);
sight sight_of_block(orr_context *orr, const orr_block_view *view);

/* The rows in one value of an ORR_STRUCT or an ORR_LIST. */
sight sight_within(orr_context *orr, const orr_field *field, char *place);

/* Where a field's values begin, in that row. */
static inline char *sight_place(const sight *s, const orr_field *field, uint32_t row)
{
    return s->column_rows
               ? s->rows + (size_t)field->offset * s->column_rows + (size_t)row * field->bytes
               : s->rows + (size_t)row * s->type->row_bytes + field->offset;
}

void sight_put_value(FILE *out, orr_context *orr, const orr_field *field, char *place);
void sight_put_row(FILE *out, const sight *s, uint32_t row);

#endif
