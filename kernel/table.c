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

orr_status orr_table_check_flags(uint32_t flags, uint32_t known, const char *what)
{
    return flags & ~known ? ORR_FAIL(ORR_INVALID, "%s takes no flag %#x", what, flags & ~known)
                          : ORR_OK;
}

orr_status orr_table_copy(orr_arena *arena, void *table, size_t entry_bytes, const char *what)
{
    const char *given = NULL;
    memcpy(&given, table, sizeof given);
    const uint32_t stride = size_of(given);
    size_t count = 0;
    for (const char *entry = given; size_of(entry); entry += stride) {
        if (size_of(entry) != stride || stride > LARGEST_ENTRY || stride % sizeof(void *))
            return ORR_FAIL(ORR_INVALID,
                            "the table of %s is malformed; it must end with a zeroed entry", what);
        if (++count > ORR_MAX_TABLE)
            return ORR_FAIL(ORR_INVALID, "there are more than %d %s", ORR_MAX_TABLE, what);
    }
    char *copy = orr_arena_new(arena, (count + 1) * entry_bytes);
    if (!copy)
        return ORR_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        orr_table_copy_entry(copy + i * entry_bytes, entry_bytes, given + i * stride);
    memcpy(table, &copy, sizeof copy);
    return ORR_OK;
}
