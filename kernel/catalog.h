/* The plugins that could be loaded. Their names come from their files, none of which is opened. */
#ifndef KERNEL_CATALOG_H
#define KERNEL_CATALOG_H

#include "name.h"

#include <orrery/host.h>

typedef struct orr_candidate {
    struct orr_candidate *next;
    const char *name;
    const char *path;             /* "" for one that was registered directly */
    const orr_plugin *descriptor; /* of such a one */
    bool is_bundled;
} orr_candidate;

typedef struct orr_catalog {
    orr_candidate *first; /* by name */
    uint32_t count;
} orr_catalog;

orr_status orr_catalog_scan(orr_kernel *kernel, const char *directory, bool is_bundled);

/* The candidate of that name, or null. */
const orr_candidate *orr_catalog_find(const orr_catalog *catalog, const char *name);

void orr_catalog_suggest(const orr_catalog *catalog, orr_suggestion *suggestion);

#endif
