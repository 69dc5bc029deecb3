#include "index.h"

#include "hash.h"
#include "name.h"

#include <string.h>

struct orr_index {
    orr_index *children[4]; /* by the next two bits of the hash */
    uint64_t hash;
    void *thing;
    char name[];
};

static uint64_t hash_of(const char *name)
{
    return orr_hash_scramble(orr_name_hash(ORR_NAME_HASH, name));
}

/* The link to the name's node, or else the null one in whose place that would go. */
static orr_index **link_to(orr_index **link, const char *name, uint64_t hash)
{
    for (uint64_t path = hash; *link; path >>= 2) {
        if ((*link)->hash == hash && strcmp((*link)->name, name) == 0)
            break;
        link = &(*link)->children[path % 4];
    }
    return link;
}

void *orr_index_find(orr_index *index, const char *name)
{
    const orr_index *node = *link_to(&index, name, hash_of(name));
    return node ? node->thing : NULL;
}

orr_status orr_index_put(orr_index **index, orr_arena *arena, const char *name, void *thing)
{
    const uint64_t hash = hash_of(name);
    orr_index **link = link_to(index, name, hash);
    if (!*link) {
        const size_t name_bytes = strlen(name) + 1;
        if (!(*link = orr_arena_new(arena, sizeof **link + name_bytes)))
            return ORR_NO_MEMORY;
        (*link)->hash = hash;
        memcpy((*link)->name, name, name_bytes);
    }
    (*link)->thing = thing;
    return ORR_OK;
}
