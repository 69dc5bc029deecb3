/* The kernel's own, checked copies of the layouts that plugins describe. A copy never changes and
 * lasts as long as the kernel, and equal descriptions share one. */
#ifndef KERNEL_TYPE_H
#define KERNEL_TYPE_H

#include "arena.h"

#include <orrery/host.h>

/* Every orr_type that the kernel holds is the head of one of these. */
typedef struct orr_checked_type {
    orr_type type;
    struct orr_checked_type *next; /* of the same name */
    uint32_t rules;
    uint32_t alignment;
    bool has_lists;
    bool has_initials;
    const orr_type *declared; /* this type, without its retired fields */
    uint32_t stored_bytes;    /* of a row, with them */
    const orr_field *arrays;  /* of a block of rows: whole rows, and then each retired field */
} orr_checked_type;

/* What a type must be, beyond well formed. */
enum {
    ORR_TYPE_WHOLE = 1 << 0, /* every member is described */
    ORR_TYPE_FLAT = 1 << 1,  /* no strings or lists */
};

static inline const orr_checked_type *orr_type_checked(const orr_type *copy)
{
    return (const orr_checked_type *)copy;
}

orr_status orr_type_copy(orr_kernel *kernel, const orr_type *type, uint32_t rules,
                         const orr_type **copy);

/* A copy that is shared with none, and lasts only as long as `arena`. */
orr_status orr_type_copy_into(orr_arena *arena, const orr_type *type, uint32_t rules,
                              const orr_type **copy);

/* `declared`, and then a table of retired fields, whose offsets this fills in. */
orr_status orr_type_extend(orr_kernel *kernel, const orr_type *declared, orr_field *retired,
                           const orr_type **stored);

static inline bool orr_type_is_metric(const orr_field *field)
{
    return field->flags & (ORR_COUNTER | ORR_GAUGE);
}

/* Whether two copies lay out the same fields in the same way, whatever else they say of them. */
bool orr_type_matches(const orr_type *a, const orr_type *b);

/* The size of one of the field's values. */
uint32_t orr_type_value_bytes(const orr_field *field);

/* Of any kind but ORR_STRUCT. */
uint32_t orr_type_kind_alignment(orr_kind kind);

/* The field of that name, or null. */
const orr_field *orr_type_field(const orr_type *type, const char *name);

/* The field that another plugin knows by `name`: the one so called, or that was; or null. */
const orr_field *orr_type_known_field(const orr_type *type, const char *name);

/* Finds that field, and checks that it holds `count` values of `kind`. */
orr_status orr_type_find_field(const orr_type *type, const char *name, orr_kind kind,
                               uint32_t count, const orr_field **field);

#endif
