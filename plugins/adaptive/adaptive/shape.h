/* What a value is made of, and the one form in which equal values have equal bytes. */
#ifndef ADAPTIVE_SHAPE_H
#define ADAPTIVE_SHAPE_H

#include "base.h"

typedef struct shape {
    orr_kind kind; /* ORR_I64, ORR_F64 or ORR_STRUCT; 0 for no value at all */
    uint32_t bytes;
    uint32_t alignment;
    bool is_tidy; /* however it was written: it has no padding, float or text */
    const orr_type *type;
} shape;

#define SHAPE_OF_NOTHING ((shape){.alignment = 1, .is_tidy = true})

/* Checks a type; null gives the shape of nothing. */
orr_status shape_of_type(orr_context *orr, const orr_type *type, shape *made);

orr_status shape_of_node(orr_context *orr, const orr_node_info *info, shape *made);

/* Copies a value, with zeroes for padding and after a text's NUL, and with one kind of NaN. */
void shape_tidy(const shape *s, void *to, const void *from);

/* What a root holds at first. `number` is for one that is no struct. */
void shape_initialize(const shape *s, void *value, double number);

static inline uint64_t shape_tidy_double(uint64_t bits)
{
    const uint64_t infinity = UINT64_C(0x7ff) << 52;
    return bits << 1 > infinity << 1 ? infinity | UINT64_C(1) << 51 : bits;
}

/* A description that is put together at run time. All zero is empty. */
typedef struct row_type {
    orr_type type;
    orr_field fields[6]; /* a task's outcome has five, and a zeroed one ends the table */
    uint32_t count;
    uint32_t end;
} row_type;

/* Adds a member where a compiler would, unless it is nothing. The first must need the alignment of
 * a uint64_t. */
void row_type_add(row_type *row, const char *name, shape member);

static inline shape shape_of_word(orr_kind kind)
{
    return (shape){kind, sizeof(uint64_t), sizeof(uint64_t), kind != ORR_F64, NULL};
}

#endif
