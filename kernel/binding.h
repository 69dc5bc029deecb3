/* Showing an owner's rows to a reader, in the reader's layout, field by field and by name. */
#ifndef KERNEL_BINDING_H
#define KERNEL_BINDING_H

#include <orrery/state.h>

/* Checks that `from` has every field of `to`. `in_place` says whether rows of `from` can be read as
 * rows of `to` just as they are. */
orr_status orr_binding_check(const orr_type *to, const orr_type *from, bool *in_place);

/* The field of `from` that is a whole row of `to`, or null. The types have passed that check. */
const orr_field *orr_binding_sole_source(const orr_type *to, const orr_type *from);

/* Converts rows between types that passed that check. Bytes of `to` in no field become zero. */
void orr_binding_convert(const orr_type *to, void *to_rows, const orr_type *from,
                         const void *from_rows, size_t count);

#endif
