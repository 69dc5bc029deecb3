/* The fields of a payload, of a list's row or of a table, with nested structs flattened. */
#ifndef CLIENT_LAYOUT_H
#define CLIENT_LAYOUT_H

#include "orrery/client.h"
#include "pool.h"
#include "wire.h"

enum {
    LAYOUT_MAX_BYTES = 1 << 20
};

typedef struct layout {
    uint32_t stamp;
    uint32_t bytes;
    uint32_t field_count;
    struct field *fields;
} layout;

typedef struct field {
    const char *name;
    orr_kind kind;
    uint32_t offset;
    uint32_t count;
    bool is_owner_only;
    double initial;
    layout item; /* of a list */
} field;

/* Each of these three fails the reader if the pool is full. */
const char *layout_read_name(wire_reader *r, pool *p);
void *layout_read_array(wire_reader *r, pool *p, size_t item_bytes, uint32_t *count);
layout layout_read(wire_reader *r, pool *p);

/* Gives what is wrong with the type, or null. */
const char *layout_describe(const orr_type *type, pool *p, layout *l);

const field *layout_find(const layout *l, const char *name);

/* `at` is where the field's values begin. */
orr_client_value layout_get(const field *f, const uint8_t *at, uint32_t index);

/* False if there is no such index, or if one of the two is text and the other is not. */
bool layout_set(const field *f, uint8_t *at, uint32_t index, orr_client_value value);

void layout_convert(const layout *to, uint8_t *target, const layout *from, const uint8_t *source);

#endif
