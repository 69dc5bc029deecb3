/* Arrays that grow. */
#ifndef REPLICATION_ARRAY_H
#define REPLICATION_ARRAY_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count;                                                                            \
        uint32_t capacity;                                                                         \
    }

/* Makes room for `wanted` items, of which new ones are zero. False where there is no memory. */
#define ARRAY_RESERVE(array, wanted)                                                               \
    ((wanted) <= (array).capacity ||                                                               \
     array_grow(&(array).items, &(array).capacity, (wanted), sizeof *(array).items))

#define ARRAY_EACH(item, array)                                                                    \
    for (__typeof__(*(array).items) *item = (array).items;                                         \
         (item) && (item) < (array).items + (array).count; (item)++)

/* `items` is the address of a pointer. */
static inline bool array_grow(void *items, uint32_t *capacity, size_t wanted, size_t item_bytes)
{
    const size_t more = wanted + wanted / 4 + 8;
    char *grown = NULL;
    memcpy(&grown, items, sizeof grown);
    if (!(grown = realloc(grown, more * item_bytes)))
        return false;
    memset(grown + *capacity * item_bytes, 0, (more - *capacity) * item_bytes);
    memcpy(items, &grown, sizeof grown);
    *capacity = (uint32_t)more;
    return true;
}

#endif
