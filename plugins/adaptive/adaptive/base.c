#include "base.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)

orr_status base_check_name(orr_context *orr, const char *name)
{
    if (name && *name && strnlen(name, MAX_NAME + 1) <= MAX_NAME)
        return ORR_OK;
    return FAIL(orr, ORR_INVALID, "it needs a name of 1 to %d bytes", MAX_NAME);
}

orr_status base_check_interval(orr_context *orr, const char *what, int64_t interval_ns)
{
    if (interval_ns >= 10000 && interval_ns <= LONGEST_DELTA_NS)
        return ORR_OK;
    return FAIL(orr, ORR_INVALID, "%s is from 10us to 1h, not %" PRId64 "ns", what, interval_ns);
}

/* A large collection is touched at random, so with small pages each change would miss the TLB. */
static char *allocate(size_t bytes)
{
    if (bytes < HUGE_PAGE)
        return aligned_alloc(64, round_up(bytes, 64));
    char *memory = aligned_alloc(HUGE_PAGE, round_up(bytes, HUGE_PAGE));
    if (memory)
        madvise(memory, round_up(bytes, HUGE_PAGE), MADV_HUGEPAGE);
    return memory;
}

orr_status base_grow(orr_context *orr, void *memory, size_t old_bytes, size_t bytes)
{
    if (bytes <= old_bytes)
        return ORR_OK;
    char *old = NULL;
    memcpy(&old, memory, sizeof old);
    char *grown = allocate(bytes);
    if (!grown)
        return OUT_OF_MEMORY(orr);
    if (old)
        memcpy(grown, old, old_bytes);
    memset(grown + old_bytes, 0, bytes - old_bytes);
    memcpy(memory, &grown, sizeof grown);
    free(old);
    return ORR_OK;
}

void *buffer_extend(orr_context *orr, buffer *b, size_t bytes)
{
    if (b->used + bytes > b->capacity) {
        const size_t capacity = 2 * b->capacity + bytes;
        if (base_grow(orr, &b->items, b->used, capacity) != ORR_OK)
            return NULL;
        b->capacity = capacity;
    }
    b->used += bytes;
    return (char *)b->items + b->used - bytes;
}
