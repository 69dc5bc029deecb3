/* Looking into a running kernel, served by the kernel. What a visitor is handed lasts for its
 * call. */
#ifndef ORRERY_REFLECT_H
#define ORRERY_REFLECT_H

#include "plugin.h"

#define ORR_REFLECT_ID "reflect/1"

typedef struct orr_plugin_view {
    uint32_t size;
    bool running;
    const char *path;         /* "" for a descriptor that was registered directly */
    const orr_plugin *plugin; /* with the priority, `every` and budget that are in force */
} orr_plugin_view;

typedef struct orr_block_view {
    uint32_t size;
    const char *plugin;
    const orr_block_info *info;
    const orr_block *block;
    uint64_t hash; /* its share of the state hash; 0 for an empty, cache or local block */
} orr_block_view;

typedef struct orr_metric {
    uint32_t size;
    bool is_real; /* which of the two values holds */
    const orr_field *field;
    int64_t integer;
    double real;
} orr_metric;

typedef void orr_plugin_visitor(void *user, const orr_plugin_view *view);
typedef void orr_block_visitor(void *user, const orr_block_view *view);
typedef void orr_metric_visitor(void *user, const orr_metric *metric);

typedef struct orr_reflect orr_reflect;
struct orr_reflect {
    orr_slot slot;

    /* Every loaded plugin, in the order in which they start. */
    orr_status (*plugins)(const orr_reflect *reflect, orr_plugin_visitor *visit, void *user);

    /* The plugins that have a turn in `phase`, in the order in which they take it. ORR_CLOSED for
     * a phase that is skipped. */
    orr_status (*turns)(const orr_reflect *reflect, orr_phase phase, orr_plugin_visitor *visit,
                        void *user);

    orr_status (*blocks)(const orr_reflect *reflect, orr_block_visitor *visit, void *user);

    /* The metrics of a running plugin. */
    orr_status (*metrics)(const orr_reflect *reflect, const char *plugin, orr_metric_visitor *visit,
                          void *user);

    /* The hash of the simulation's state; settings and code are no part of it. It reads every
     * hashed block. */
    orr_status (*hash)(const orr_reflect *reflect, uint64_t *hash);
};

#endif
