/* The fields that are flagged, found in the descriptions of every component and block. */
#ifndef REPLICATION_SCHEMA_H
#define REPLICATION_SCHEMA_H

#include "array.h"
#include "wire.h"

#include <orrery/api/world.h>
#include <orrery/reflect.h>

enum {
    MAX_TABLES = 1024,
    MAX_FIELDS = 256,       /* of a table */
    MAX_TABLE_BYTES = 4096, /* of their values */
    MAX_LIST_BYTES = 4096,

    /* The first two tables are made up here. */
    CONSTRUCT_TABLE = 0,
    CELLS_TABLE = 1,
    NO_TABLE = UINT16_MAX,
};

/* A row of the first. */
typedef struct construct_row {
    uint64_t handle;
    uint64_t soul;
} construct_row;

typedef struct flagged {
    orr_kind kind;
    uint32_t bytes;
    bool is_owner_only;
    const orr_type *item; /* of a list */

    /* In row r, it is at `start * capacity + r * stride + within`, from a block's rows. */
    uint32_t start;
    uint32_t stride;
    uint32_t within;
} flagged;

typedef struct table {
    const void *source; /* a component's type, or the block */
    enum {
        OF_ENTITIES, /* and the two that are made up */
        OF_SOULS,    /* its rows are by owner id */
        OF_ROWS,     /* or of constructs, which shows only as one of those points to it */
    } role;
    uint32_t first_field;
    uint32_t field_count;
    uint32_t kept_bytes; /* that an object needs for them; see object.h */
    bool has_constructs;
} table;

typedef struct schema {
    uint64_t sources; /* a hash of the descriptions that it was made from */
    ARRAY(table) tables;
    ARRAY(flagged) fields;
    wire_writer told; /* the tables, as the wire has them */
    const orr_type *position;
} schema;

typedef struct schema_sources {
    orr_context *orr;
    const orr_reflect *reflect;
    const orr_world *world;
    const char *flow; /* the name of the plugin that has the roster */
} schema_sources;

/* Cheap. It is another whenever a description or a block is. */
uint64_t schema_hash_sources(const schema_sources *from);

/* False where there is no memory. Either way it is to be freed. */
bool schema_make(schema *s, const schema_sources *from);
void schema_free(schema *s);

/* Or NO_TABLE. */
uint16_t schema_find(const schema *s, const void *source);

static inline bool field_is_list(const flagged *f)
{
    return f->kind >= ORR_STRING;
}

#define EACH_FIELD(f, s, t)                                                                        \
    for (const flagged *f = (s)->fields.items + (t)->first_field,                                  \
                       *f##_end = (f) + (t)->field_count;                                          \
         (f) < f##_end; (f)++)

#endif
