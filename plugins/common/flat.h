/* Described structs as the wire has them: nested ones flattened, and with nothing in the padding.
 */
#ifndef COMMON_FLAT_H
#define COMMON_FLAT_H

#include "kind.h"
#include "wire.h"

#include <orrery/state.h>

#include <stdio.h>

/* A field that is no struct. */
typedef struct flat_field {
    const char *name; /* "slots.2.item", for the visitor's call */
    const orr_field *leaf;
    const orr_field *outermost; /* the row's own field in which it lies */
    uint32_t offset;            /* in the row */
    uint32_t flags;             /* its own, and those of the structs around it */
} flat_field;

typedef void flat_visitor(void *user, const flat_field *field);

static inline void flat_walk_within(const orr_type *type, const flat_field *outer,
                                    flat_visitor *visit, void *user)
{
    ORR_EACH_ENTRY (orr_field, field, type->fields) {
        /* Arrays of numbers stay whole. */
        const bool is_split = field->kind >= ORR_STRUCT;
        const uint32_t step = field->kind == ORR_STRUCT ? field->type->row_bytes
                              : is_split                ? (uint32_t)sizeof(orr_list)
                                                        : field->bytes;
        for (uint32_t at = 0; at < field->bytes && !(field->flags & ORR_RETIRED); at += step) {
            char name[256];
            const int length = snprintf(name, sizeof name - 12, "%.120s%s%.120s", outer->name,
                                        *outer->name ? "." : "", field->name);
            if (step < field->bytes)
                snprintf(name + length, 12, ".%u", at / step);
            const flat_field flat = {name, field, outer->outermost ? outer->outermost : field,
                                     outer->offset + field->offset + at,
                                     outer->flags | field->flags};
            if (field->kind == ORR_STRUCT)
                flat_walk_within(field->type, &flat, visit, user);
            else
                visit(user, &flat);
        }
    }
}

/* `type` may be null, here and below. */
static inline void flat_walk(const orr_type *type, flat_visitor *visit, void *user)
{
    if (type)
        flat_walk_within(type, &(flat_field){.name = ""}, visit, user);
}

static inline uint32_t flat_digest(uint32_t hash, const orr_type *type)
{
    ORR_EACH_ENTRY (orr_field, field, type->fields) {
        const uint32_t facts[] = {field->kind, field->offset, field->bytes, type->row_bytes};
        hash = fnv_32(hash, field->name, strlen(field->name));
        for (size_t i = 0; i < sizeof facts; i++)
            hash = fnv_32(hash, &(uint8_t){(uint8_t)(facts[i / 4] >> i % 4 * 8)}, 1);
        hash = field->kind == ORR_STRUCT ? flat_digest(hash, field->type) : hash;
    }
    return hash;
}

/* Stands for a layout. */
static inline uint16_t flat_stamp(const orr_type *type)
{
    const uint32_t hash = type ? flat_digest(FNV_32_START, type) : 0;
    return (uint16_t)(hash ^ hash >> 16);
}

static inline void flat_count_field(void *count, const flat_field *field)
{
    (void)field;
    ++*(uint32_t *)count;
}

static inline void flat_put_field(void *writer, const flat_field *field)
{
    wire_put_text(writer, field->name);
    wire_put_int(writer, field->leaf->kind, 1);
    wire_put_n(writer, field->offset);
    wire_put_n(writer, kind_count_in(field->leaf));
}

static inline void flat_put_layout(wire_writer *w, const orr_type *type)
{
    uint32_t count = 0;
    flat_walk(type, flat_count_field, &count);
    wire_put_int(w, flat_stamp(type), 2);
    wire_put_n(w, type ? type->row_bytes : 0);
    wire_put_n(w, count);
    flat_walk(type, flat_put_field, w);
}

/* Copies a row onto zeroes. Padding and what follows a text's NUL are whatever was in the server's
 * memory, so they stay behind. */
static inline void flat_copy(const orr_type *type, uint8_t *to, const uint8_t *from)
{
    ORR_EACH_ENTRY (orr_field, field, type ? type->fields : NULL) {
        const uint8_t *value = from + field->offset;
        if (field->kind != ORR_STRUCT)
            memcpy(to + field->offset, value,
                   field->kind == ORR_CHAR ? strnlen((const char *)value, field->bytes)
                                           : field->bytes);
        for (uint32_t at = 0; field->kind == ORR_STRUCT && at < field->bytes;
             at += field->type->row_bytes)
            flat_copy(field->type, to + field->offset + at, value + at);
    }
}

#endif
