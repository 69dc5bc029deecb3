/* A construct's fields from text: that of a [flow] prefab, and that of a level file. */
#ifndef FLOW_PREFAB_H
#define FLOW_PREFAB_H

#include "construct.h"

typedef struct prefab {
    const construct_type *type;
    const orr_entry *entry; /* null for a bare type */
} prefab;

/* A prefab comes before a type of the same name. */
orr_status prefab_find(const flow_self *self, const char *name, prefab *found);

/* Sets the prefab's fields, and then those of the table `values`. With a null `row`, it only
 * checks. */
orr_status prefab_fill(const flow_self *self, const prefab *p, const orr_level_value *values,
                       void *row);

/* Tries that on a row of initial values, which the type's `check` then sees. `place` is for the
 * message. */
orr_status prefab_check(const flow_self *self, const prefab *p, const orr_level_value *values,
                        const char *place);

/* As a type is added, so that a swap or a new setting that does not fit it is refused. */
orr_status prefab_check_all_of(const flow_self *self, const construct_type *t);

orr_status prefab_find_field(const flow_self *self, const construct_type *t, const char *name,
                             const orr_field **field);

#endif
