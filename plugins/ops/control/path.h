/* Paths, such as hob.speed and world.slots[3].row. A walk follows one, and hands each value under
 * it to a visitor. It is for the frame thread, in Idle. */
#ifndef CONTROL_PATH_H
#define CONTROL_PATH_H

#include "value.h"

#include <orrery/reflect.h>

#define SWITCHES "plugins"

enum {
    MAX_PATH_BYTES = 2048, /* more than the kernel's longest names, nested as deep as it allows */
    ROWS_UNASKED = 10,
    MAX_SPAN = 4096,
};

typedef struct leaf {
    value value;
    bool is_setting; /* its value is text that lasts for the visit */
    bool is_path;    /* a setting that names a file */
    bool is_cache;
    orr_list *list; /* the list that it is in, whose items may not be written; or null */
} leaf;

typedef struct walk walk;
struct walk {
    orr_context *orr;
    const orr_reflect *reflect;

    /* A status other than ORR_OK ends the walk. */
    orr_status (*on_leaf)(walk *w, const leaf *found);

    /* For something with more rows than were visited, or with none. */
    orr_status (*on_rows)(walk *w, uint64_t count);

    bool takes_new_keys; /* visit a key of a family, such as item.NAME, that is not set yet */
    bool is_listing;     /* the path has turned out to name more than one value */
    leaf around;         /* what holds for every leaf below this point */
    size_t length;
    char path[MAX_PATH_BYTES]; /* in full, to this point */
};

/* ORR_INVALID for a path that names nothing. "" is everything. */
orr_status path_walk(walk *w, const char *path);

orr_status path_check_plugin(orr_context *orr, const char *name);

/* What follows `name` at the start of `path`: "", ".FIELD..." or "[ROW]...". Otherwise null. */
const char *path_after(const char *path, const char *name);

/* For the parts of the walk. `rest` is what is left of the path. */

/* Cuts the walk's path to `length`, and adds to it. */
void path_extend(walk *w, size_t length, const char *format, ...) ORR_PRINTF(3);

/* Fails, since there is no `typed` at this point. */
orr_status path_refuse(const walk *w, const char *what, const char *typed, const char *hint);

typedef struct span {
    bool is_given;
    uint64_t first;
    uint64_t last;
} span;

/* Takes [ROW] or [FIRST..LAST] off `*rest`, if it is there. */
orr_status path_take_span(walk *w, const char **rest, span *taken);

/* These expect the path of the walk to end with the name of the block, the plugin or "entity". */

orr_status field_walk_block(walk *w, const orr_block_view *view, const char *rest);
orr_status field_walk_row(walk *w, const orr_block_view *view, uint32_t row, const char *rest);

/* Sets `is_found` if `key` is a setting, a family or one of its keys. "" is every setting. */
orr_status setting_walk(walk *w, const orr_plugin *plugin, const char *key, bool *is_found);

/* How many entities the plugin holds, in blocks named as `world` names them; -1 if it has none. */
int64_t entity_count(const walk *w, const char *plugin);
orr_status entity_walk(walk *w, const char *plugin, const char *rest);

#endif
