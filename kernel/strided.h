/* One field's values, in rows or in a column. */
#ifndef KERNEL_STRIDED_H
#define KERNEL_STRIDED_H

#include <stddef.h>

typedef struct orr_strided {
    char *first;
    size_t stride;
} orr_strided;

static inline orr_strided orr_strided_skip(orr_strided values, size_t rows)
{
    return (orr_strided){values.first + rows * values.stride, values.stride};
}

/* The values that lie `bytes` further into each row. */
static inline orr_strided orr_strided_within(orr_strided values, size_t bytes)
{
    return (orr_strided){values.first + bytes, values.stride};
}

void orr_strided_copy(orr_strided to, orr_strided from, size_t rows, size_t bytes);

#endif
