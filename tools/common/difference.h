/* Where the states of two kernels differ. Blocks and fields are matched by name. Where the builds
 * are not the same, those that only one of them has are left out. */
#ifndef TOOLS_DIFFERENCE_H
#define TOOLS_DIFFERENCE_H

#include <orrery/host.h>

#include <stdio.h>

enum {
    MAX_DIFFERENCES = 12
};

/* The first in one block. Or it is in a loose end, and has only the plugin and the field. */
typedef struct difference {
    char plugin[32]; /* that owns the type */
    char block[160];
    uint32_t row;
    char field[288]; /* "" if only one of them has that row */
    char *values[2]; /* as JSON */
} difference;

typedef struct differences {
    uint64_t frame;
    uint32_t count;
    difference items[MAX_DIFFERENCES];
} differences;

/* `found` is all zero, or has been freed. It fails only for want of memory. */
orr_status difference_find(orr_kernel *one, orr_kernel *other, bool have_same_builds,
                           differences *found);
void difference_free(differences *found);

/* A line for each. The last two are such as "in the record". */
void difference_put_text(FILE *out, const differences *found, const char *in_one,
                         const char *in_other);

/* The key "difference", with the first; or with null. */
void difference_put_json(FILE *out, const differences *found);

#endif
