/* The plugins that could be loaded. Their names come from their files, none of which is opened. */
#ifndef KERNEL_CATALOG_H
#define KERNEL_CATALOG_H

#include "arena.h"
#include "name.h"

#include <orrery/host.h>

typedef struct orr_candidate {
    const char *name;
    const char *path;             /* "" for one that was registered directly */
    const orr_plugin *descriptor; /* of such a one */
    bool is_bundled;
    bool is_faulty; /* it begins paused */
} orr_candidate;

typedef struct orr_directory {
    struct orr_directory *next;
    const char *path;
    bool is_bundled;
} orr_directory;

typedef struct orr_catalog {
    orr_arena *arena;
    orr_directory *directories; /* in the order of adding, so the bundled one is first */
    uint32_t count;
    orr_candidate *candidates[ORR_MAX_CATALOG]; /* by name */
} orr_catalog;

orr_status orr_catalog_add_directory(orr_catalog *catalog, const char *path, bool is_bundled);
orr_status orr_catalog_add_build(orr_catalog *catalog, orr_cast_member build);
orr_status orr_catalog_add_descriptor(orr_catalog *catalog, const orr_plugin *plugin);

/* Looks in the directories again, for one plugin's file. */
orr_status orr_catalog_rescan(orr_catalog *catalog, const char *name);

/* `to` is empty. */
orr_status orr_catalog_copy(orr_catalog *to, const orr_catalog *from);

/* The candidate of that name, or null. */
const orr_candidate *orr_catalog_find(const orr_catalog *catalog, const char *name);

bool orr_catalog_is_same_file(const char *path, const char *other_path);

void orr_catalog_suggest(const orr_catalog *catalog, orr_suggestion *suggestion);

#endif
