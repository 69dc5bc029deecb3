/* A session's tables, and the shapes in which its objects have them. */
#ifndef CLIENT_SCHEMA_H
#define CLIENT_SCHEMA_H

#include "bits.h"
#include "layout.h"

typedef struct table {
    const char *name;
    layout layout;
} table;

typedef struct member {
    const table *table;
    const field *field;
    uint32_t offset; /* in an object's row */
} member;

/* Objects with the same tables share one. */
typedef struct shape {
    struct shape *before;
    const table **tables;
    member *members;
    uint32_t table_count;
    uint32_t member_count;
    uint32_t row_bytes;
    bool is_own;
} shape;

typedef struct schema {
    pool pool;
    table *tables;
    uint32_t table_count;
    uint32_t shape_count;
    shape *last_shape;
} schema;

/* Text, a string or a list, which a row holds as a pointer. */
static inline bool schema_is_blob(const field *f)
{
    return f->kind >= ORR_CHAR;
}

void schema_read(schema *s, wire_reader *r);

/* An entry's `is_own` and its tables. Null for a bad one, or one too many. */
const shape *schema_read_shape(schema *s, bit_reader *b);

bool shape_has(const shape *s, const char *table_name);

#endif
