/* The bare loop: position += velocity, on two int32 axes. */
#ifndef BENCH_BARE_H
#define BENCH_BARE_H

#include <stdint.h>

enum {
    BARE_X,
    BARE_Y,
    BARE_VELOCITY_X,
    BARE_VELOCITY_Y,
    BARE_COLUMNS
};

/* Each column is aligned to 32 bytes. */
void bare_move(void *const *columns, uint32_t count);

const char *bare_kind(void);

/* Plain arrays, with the advantages that blocks have: huge pages, and no two in the same cache
 * sets. Free `memory`. */
typedef struct bare_arrays {
    void *memory;
    void *columns[BARE_COLUMNS];
    uint32_t count;
} bare_arrays;

bare_arrays bare_create(uint32_t count);

/* The median time of one pass, once the arrays are in whatever cache holds them. */
double bare_time_ns(const bare_arrays *arrays);

#endif
