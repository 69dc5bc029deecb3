/* The HookDispatcher. A key is turned into a hook once; a dispatch then only walks a list. */
#ifndef KERNEL_HOOK_H
#define KERNEL_HOOK_H

#include "buffer.h"
#include "hash.h"
#include "instance.h"
#include "stream.h"

#include <orrery/reflect.h>

typedef struct orr_listener orr_listener;

typedef struct orr_keyed_hook {
    orr_hook view;           /* first, so that a plugin's pointer leads back here */
    orr_listener *listeners; /* in the order of calling */
    struct orr_keyed_hook *next;
    uint64_t id;    /* the hash of the key */
    uint32_t depth; /* of dispatches in progress, during which no listener is unlinked */
    bool has_removed;
} orr_keyed_hook;

/* The first five are numbered as their phases are. */
typedef enum orr_kernel_hook {
    ORR_KERNEL_HOOK_INIT = ORR_PHASE_BEGINNING,
    ORR_KERNEL_HOOK_SERVICING = ORR_PHASE_SERVICING,
    ORR_KERNEL_HOOK_ACTIVE = ORR_PHASE_ACTIVE,
    ORR_KERNEL_HOOK_AGGREGATION = ORR_PHASE_AGGREGATION,
    ORR_KERNEL_HOOK_CLEANUP = ORR_PHASE_ENDING,
    ORR_KERNEL_HOOK_SOFT_CLOSE,
    ORR_KERNEL_HOOK_HARD_CLOSE,
    ORR_KERNEL_HOOK_COMMIT,
    ORR_KERNEL_HOOK_DISCARD,
    ORR_KERNEL_HOOK_SCOPE_OPENED,
    ORR_KERNEL_HOOK_SCOPE_CLOSING,
    ORR_KERNEL_HOOK_PLUGIN_STOPPED,
    ORR_KERNEL_HOOK_END,
} orr_kernel_hook;

typedef struct orr_hook_dispatcher {
    orr_keyed_hook own[ORR_KERNEL_HOOK_END];
    orr_keyed_hook *first;
    orr_index *by_key; /* all but its own */
    uint32_t count;
    orr_listener *spare_listeners;
    uint64_t listeners_added;
} orr_hook_dispatcher;

void orr_hook_init(orr_hook_dispatcher *hooks);

/* Stops at the first listener that fails. */
orr_status orr_hook_dispatch(orr_kernel *kernel, orr_keyed_hook *hook, void *payload,
                             uint32_t bytes);

/* For a hook that tells of something being taken down: failures are logged, and stop nothing. */
void orr_hook_announce(orr_kernel *kernel, orr_kernel_hook which, void *payload, uint32_t bytes);

/* Shows each plugin that listens, at the place of its first listener. */
void orr_hook_show_listeners(const orr_keyed_hook *hook, orr_plugin_visitor *visit, void *user);

/* Puts the listeners of an instance that stops back as `attach` left them. */
void orr_hook_retire(const orr_instance *instance);

/* Ends a change, and with it the listeners that no `attach` has added again. */
void orr_hook_settle(orr_kernel *kernel);

/* Forgets the dispatches that a fault has left. */
void orr_hook_unwind(orr_hook_dispatcher *hooks);

/* For a snapshot. */
orr_status orr_hook_save(const orr_kernel *kernel, orr_buffer *saved);
orr_status orr_hook_load(orr_kernel *kernel, const orr_buffer *saved);

/* For a save: what has become of the simulation's listeners since `attach`. */
void orr_hook_encode(orr_sink *sink, const orr_kernel *kernel);
orr_status orr_hook_decode(orr_source *source, orr_kernel *kernel);

/* In place of a commit. It calls no listener of that, but spends those that are for once. */
orr_status orr_hook_discard(orr_kernel *kernel);

uint64_t orr_hook_hash(const orr_kernel *kernel, const orr_onlooker *onlooker);

/* orr_context.hook, orr_context.listen, orr_context.unlisten and orr_context.fire */
orr_status orr_hook_find(orr_context *orr, const char *key, const orr_hook **view);
orr_status orr_hook_listen(orr_context *orr, const char *key, orr_callback handle, int32_t priority,
                           uint32_t flags);
orr_status orr_hook_unlisten(orr_context *orr, const char *key, orr_callback handle);
orr_status orr_hook_fire(orr_context *orr, const orr_hook *view, void *payload, uint32_t bytes);

#endif
