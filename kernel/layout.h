/* How one build's layout of some rows relates to the next's. */
#ifndef KERNEL_LAYOUT_H
#define KERNEL_LAYOUT_H

#include "instance.h"

/* The field of `from` that `field`, of `to`, takes its values from; or null. If the owner is going
 * back to an earlier build, renames are followed backwards. */
const orr_field *orr_layout_source(const orr_instance *owner, const orr_field *field,
                                   const orr_type *to, const orr_type *from);

/* The same, where a retired field is on either side: for a live field that goes back, what it held
 * before the swap. */
const orr_field *orr_layout_retired_source(const orr_instance *owner, const orr_field *field,
                                           const orr_type *to, const orr_type *from);

/* The layout in which rows that were `stored` are stored from now on: `declared`, and if the kernel
 * recovers from faults, the fields that going back would need. */
orr_status orr_layout_succeed(const orr_instance *owner, const orr_type *stored,
                              const orr_type *declared, const orr_type **successor);

/* A flag of a retired field, and the one thing about a type that is learnt late: `migrate` made the
 * next build's values from it, so those mean nothing to the build that it belongs to. */
#define ORR_CONVERTED (UINT32_C(1) << 31)

void orr_layout_mark_converted(const orr_instance *owner, const orr_field *source,
                               const orr_type *to);

/* Adds the differences to the report of the change in progress. */
void orr_layout_describe(const orr_instance *owner, const char *name, const orr_type *from,
                         const orr_type *to);

/* For a load, which has no report: logs each field of `saved` whose values `to` has no place for.
 */
void orr_layout_warn_of_loss(const orr_instance *owner, const char *name, const orr_type *saved,
                             const orr_type *to);

/* "u32", or "u32[4]". */
typedef struct orr_shape {
    char text[24];
} orr_shape;

orr_shape orr_layout_shape(const orr_field *field);

#endif
