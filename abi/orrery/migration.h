/* Migration. When a new build describes its rows differently, the kernel carries each field over by
 * name: see orr_field.was and orr_field.initial. A plugin's `migrate` is for what that cannot do.
 *
 *     orr_values old, now;
 *     if (rows->before(rows, "hp", ORR_F32, &old) && rows->after(rows, "hp", ORR_I32, &now))
 *         for (uint32_t row = 0; row < rows->count; row++)
 *             ORR_VALUE(int32_t, now, row) = (int32_t)ORR_VALUE(float, old, row);
 */
#ifndef ORRERY_MIGRATION_H
#define ORRERY_MIGRATION_H

#include "state.h"

/* Where one field is in each row. */
typedef struct orr_values {
    const orr_field *field;
    void *first;
    size_t stride;
} orr_values;

#define ORR_VALUE(type, values, row)                                                               \
    (*(type *)(void *)((char *)(values).first + (size_t)(row) * (values).stride))

typedef struct orr_migration orr_migration;
struct orr_migration {
    uint32_t size;
    uint32_t count;   /* of rows, on both sides */
    const char *name; /* of the block, component, event or callback that they belong to */

    /* Finds a field of the old rows, which are only to be read. False if they have none of that
     * name and kind, so a `migrate` that has done its work can stay in the source. */
    bool (*before)(const orr_migration *rows, const char *field, orr_kind kind, orr_values *values);

    /* The same for the new rows, in which the kernel has done what it can. A field that it could
     * not carry over must be asked for here, and filled in, or the swap is refused. */
    bool (*after)(const orr_migration *rows, const char *field, orr_kind kind, orr_values *values);
};

#endif
