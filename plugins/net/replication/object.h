/* The server's copy of one thing that clients are shown. Each value is stamped with the capture in
 * which it last changed. So a delta needs no copy of what a client has, only the number of a
 * capture that it is known to have. */
#ifndef REPLICATION_OBJECT_H
#define REPLICATION_OBJECT_H

#include "schema.h"

enum {
    MAX_PARTS = 66, /* an entity's components, and a construct's two */
};

/* Its bytes follow; for a list, a pointer to them. */
typedef struct stamped {
    uint32_t changed;
    uint32_t bytes;
} stamped;

/* One cache line. */
typedef struct object {
    uint64_t key;
    uint64_t shape;   /* a hash of its tables; 0 while there is no object */
    uint16_t *tables; /* their numbers, and then each one's values */

    /* Captures. */
    uint32_t born; /* with another key, shape or owner it is born again */
    uint32_t seen;
    uint32_t changed;
    uint32_t changed_for_owner;
    uint32_t moved; /* by as much as others are shown */

    orr_point at;
    uint16_t owner; /* 0 is none */
    uint8_t kind;
    uint8_t table_count;
    uint8_t priority; /* of one with a place; 0 is the usual */
} object;

/* Where an object's values are to be read. */
typedef struct recipe {
    uint64_t shape;
    uint32_t count;
    struct part {
        const orr_block *block;
        uint32_t row;
        uint16_t table;
    } parts[MAX_PARTS];
} recipe;

static inline void recipe_clear(recipe *r)
{
    r->shape = 1;
    r->count = 0;
}

static inline void recipe_add(recipe *r, uint16_t number, const orr_block *block, uint32_t row)
{
    if (r->count == MAX_PARTS)
        return;
    r->shape = ((r->shape ^ r->shape >> 31) + number + 1) * UINT64_C(0x9e3779b97f4a7c15) | 1;
    r->parts[r->count++] = (struct part){block, row, number};
}

/* What all objects of one capture share. */
typedef struct easel {
    orr_context *orr;
    const schema *schema;
    uint32_t number;
    wire_writer scratch;
    bool has_failed; /* for want of memory */
    bool has_cut;    /* a list that is too long */
} easel;

/* Brings it up to date, whatever it was before. */
void object_capture(easel *e, object *o, uint8_t kind, uint64_t key, uint16_t owner,
                    const recipe *r);

void object_clear(const schema *s, object *o);

static inline uint32_t object_value_bytes(const flagged *f)
{
    return (uint32_t)sizeof(stamped) + (f->bytes + 7) / 8 * 8;
}

static inline stamped *object_first_value(const object *o)
{
    return (stamped *)(void *)(o->tables + (o->table_count + 3) / 4 * 4);
}

static inline stamped *object_next_value(const stamped *v, const flagged *f)
{
    return (stamped *)(void *)((char *)v + object_value_bytes(f));
}

static inline const uint8_t *object_value_data(const stamped *v, const flagged *f)
{
    return field_is_list(f) ? *(uint8_t *const *)(const void *)(v + 1) : (const uint8_t *)(v + 1);
}

typedef void value_visitor(void *user, const flagged *f, const stamped *v);

/* In the order of the wire. */
static inline void object_visit(const schema *s, const object *o, bool is_owner,
                                value_visitor *visit, void *user)
{
    const stamped *v = o->table_count ? object_first_value(o) : NULL;
    for (uint32_t i = 0; i < o->table_count; i++) {
        EACH_FIELD (f, s, &s->tables.items[o->tables[i]]) {
            if (is_owner || !f->is_owner_only)
                visit(user, f, v);
            v = object_next_value(v, f);
        }
    }
}

#endif
