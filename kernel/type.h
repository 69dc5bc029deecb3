/* The kernel's own, checked copies of the layouts that plugins describe. */
#ifndef KERNEL_TYPE_H
#define KERNEL_TYPE_H

#include "instance.h"

/* Every orr_type that the kernel holds is the head of one of these. */
typedef struct orr_checked_type {
    orr_type type;
    uint32_t alignment;
    bool has_lists;
    const orr_instance *owner;     /* of a kept type */
    struct orr_checked_type *next; /* among kept types */
} orr_checked_type;

/* What a type must be, beyond well formed. */
enum {
    ORR_TYPE_WHOLE = 1 << 0, /* every member is described */
    ORR_TYPE_FLAT = 1 << 1,  /* no strings or lists */
};

/* Gives a kept type back as it is. */
orr_status orr_type_copy(orr_kernel *kernel, const orr_type *type, uint32_t rules,
                         const orr_type **copy);

static inline bool orr_type_has_lists(const orr_type *copy)
{
    return ((const orr_checked_type *)copy)->has_lists;
}

static inline bool orr_type_is_metric(const orr_field *field)
{
    return field->flags & (ORR_COUNTER | ORR_GAUGE);
}

/* Whether `type` describes the same layout as the kernel's `copy`. */
bool orr_type_matches(const orr_type *copy, const orr_type *type);

/* The size of one of the field's values. */
uint32_t orr_type_value_bytes(const orr_field *field);

/* Finds the field `name`, and checks that it holds `count` values of `kind`. */
orr_status orr_type_find_field(const orr_type *type, const char *name, orr_kind kind,
                               uint32_t count, const orr_field **field);

/* orr_context.keep_type and orr_context.bind_field */
orr_status orr_type_keep(orr_context *orr, const char *name, const orr_type *type,
                         const orr_type **kept);
orr_status orr_type_bind(orr_context *orr, const orr_type *kept, const char *name, orr_kind kind,
                         uint32_t count, const orr_field **field);

#endif
