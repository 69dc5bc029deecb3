#include "table.h"

#include "bounds.h"
#include "error.h"

#include <string.h>

enum {
    LARGEST_ENTRY = 4096
};

static uint32_t size_of(const void *entry)
{
    return entry ? *(const uint32_t *)entry : 0;
}

void orr_table_copy_entry(void *to, size_t bytes, const void *from)
{
    const size_t given = size_of(from);
    memset(to, 0, bytes);
    if (from)
        memcpy(to, from, given < bytes ? given : bytes);
    *(uint32_t *)to = (uint32_t)bytes;
}

orr_status orr_table_answer(void *to, const void *from, size_t bytes, const char *what)
{
    const uint32_t size = size_of(to);
    if (size < sizeof size)
        return ORR_FAIL(ORR_INVALID, "set the size of the %s before the call", what);
    memcpy(to, from, size < bytes ? size : bytes);
    *(uint32_t *)to = size;
    return ORR_OK;
}

void *orr_table_copy(orr_arena *arena, const void *table, size_t entry_bytes, const char *what)
{
    const uint32_t stride = size_of(table);
    size_t count = 0;
    for (const char *entry = table; size_of(entry); entry += stride) {
        if (size_of(entry) != stride || stride > LARGEST_ENTRY || stride % sizeof(void *)) {
            orr_error_format("the table of %s is malformed; it must end with a zeroed entry", what);
            return NULL;
        }
        if (++count > ORR_MAX_TABLE) {
            orr_error_format("there are more than %d %s", ORR_MAX_TABLE, what);
            return NULL;
        }
    }
    char *copy = orr_arena_new(arena, (count + 1) * entry_bytes);
    for (size_t i = 0; copy && i < count; i++)
        orr_table_copy_entry(copy + i * entry_bytes, entry_bytes, (const char *)table + i * stride);
    return copy;
}
