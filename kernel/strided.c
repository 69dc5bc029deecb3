#include "strided.h"

#include <string.h>

static inline void copy_each(orr_strided to, orr_strided from, size_t rows, size_t bytes)
{
#pragma GCC unroll 4
    for (size_t row = 0; row < rows; row++)
        memcpy(to.first + row * to.stride, from.first + row * from.stride, bytes);
}

/* Constant sizes compile to plain moves. */
void orr_strided_copy(orr_strided to, orr_strided from, size_t rows, size_t bytes)
{
    if (to.stride == bytes && from.stride == bytes)
        memcpy(to.first, from.first, rows * bytes);
    else if (bytes == 1)
        copy_each(to, from, rows, 1);
    else if (bytes == 2)
        copy_each(to, from, rows, 2);
    else if (bytes == 4)
        copy_each(to, from, rows, 4);
    else if (bytes == 8)
        copy_each(to, from, rows, 8);
    else if (bytes == 16)
        copy_each(to, from, rows, 16);
    else
        copy_each(to, from, rows, bytes);
}
