/* Looking into a running kernel, served by the kernel. What a visitor is handed lasts for its
 * call. */
#ifndef ORRERY_REFLECT_H
#define ORRERY_REFLECT_H

#include "plugin.h"

#define ORR_REFLECT_ID "reflect/1"

typedef struct orr_plugin_view {
    uint32_t size;
    bool is_running;
    const char *path;         /* "" for a descriptor that was registered directly */
    const orr_plugin *plugin; /* with the priority, `every` and budget that are in force */
    const char *build;        /* the hash of its file, as 16 hex digits; logs show the first 8 */
    bool came_late;           /* that build was loaded after the start */
    bool went_back;           /* to it, after a fault, so its file may well hold another */
    bool is_paused;           /* after a fault: its own, or that of a plugin that it needs */

    /* Which version of the file at `path` the build was read from. */
    uint64_t inode;
    int64_t modified_ns;
} orr_plugin_view;

typedef struct orr_setting_view {
    uint32_t size;
    const char *key;
    const char *text;  /* the value in force, as a user would write it */
    const char *place; /* "game.ini:12"; null for a default */
    const orr_setting *setting;
} orr_setting_view;

typedef struct orr_totals {
    uint32_t size;   /* set by the caller */
    uint64_t swaps;  /* plugins that took a new build; going back after a fault does not count */
    uint64_t faults; /* crashes, hangs and failed frames */
} orr_totals;

typedef struct orr_block_view {
    uint32_t size;
    const char *plugin;
    const orr_block_info *info;
    const orr_block *block;
    const orr_type *kept; /* the kept type that it follows, and that one's owner; or null */
    const char *keeper;
} orr_block_view;

typedef struct orr_metric {
    uint32_t size;
    bool is_real; /* which of the two values holds */
    const orr_field *field;
    int64_t integer;
    double real;
} orr_metric;

/* A part of the hashed state that is in no block. */
typedef struct orr_loose_end {
    uint32_t size;
    const char *plugin; /* whose doing it is; or "kernel" */
    const char *kind;   /* "time", "random stream", "event", "deferred work" or "listener" */
    const char *name;   /* of the event, the callback or the hook; or "" */
    uint64_t hash;
} orr_loose_end;

typedef void orr_plugin_visitor(void *user, const orr_plugin_view *view);
typedef void orr_setting_visitor(void *user, const orr_setting_view *view);
typedef void orr_block_visitor(void *user, const orr_block_view *view);
typedef void orr_metric_visitor(void *user, const orr_metric *metric);
typedef void orr_loose_end_visitor(void *user, const orr_loose_end *end);

typedef struct orr_reflect orr_reflect;
struct orr_reflect {
    orr_slot slot;

    /* Every loaded plugin, in the order in which they start. */
    orr_status (*plugins)(const orr_reflect *reflect, orr_plugin_visitor *visit, void *user);

    /* The plugins that have a turn in `phase`, in the order in which they take it, and then those
     * that listen to its hook. ORR_CLOSED for a phase that is skipped. */
    orr_status (*turns)(const orr_reflect *reflect, orr_phase phase, orr_plugin_visitor *visit,
                        void *user);

    orr_status (*blocks)(const orr_reflect *reflect, orr_block_visitor *visit, void *user);

    /* The metrics of a running plugin. */
    orr_status (*metrics)(const orr_reflect *reflect, const char *plugin, orr_metric_visitor *visit,
                          void *user);

    /* The hash of the simulation's state; settings and code are no part of it. It reads every
     * hashed block. */
    orr_status (*hash)(const orr_reflect *reflect, uint64_t *hash);

    /* One block's share of that; 0 for an empty, cache or local block. */
    orr_status (*hash_block)(const orr_reflect *reflect, const orr_block *block, uint64_t *hash);

    /* Every key of a loaded plugin's section, or of the section "kernel". */
    orr_status (*settings)(const orr_reflect *reflect, const char *plugin,
                           orr_setting_visitor *visit, void *user);

    orr_status (*totals)(const orr_reflect *reflect, orr_totals *totals);

    /* An operator's hand on the state, and so open to observers: copies `bytes` to `place`, within
     * one field of a live row, and empties every cache block. Idle only, and not from a visitor. */
    orr_status (*write)(const orr_reflect *reflect, void *place, const void *value, size_t bytes);

    /* The plugins that listen to a hook, in the order in which they are called. */
    orr_status (*listeners)(const orr_reflect *reflect, const orr_hook *hook,
                            orr_plugin_visitor *visit, void *user);

    /* With the blocks, they are all that `hash` covers. Several may have the same names, as an
     * event has one for each reader that is behind. */
    orr_status (*loose_ends)(const orr_reflect *reflect, orr_loose_end_visitor *visit, void *user);

    /* Whether the kernel runs as under --dev. The simulation must not branch on it. */
    orr_status (*is_dev)(const orr_reflect *reflect, bool *is_dev);
};

#endif
