/* The Orrery plugin ABI. A plugin is NAME.so, and exports one symbol, which ORR_PLUGIN defines.
 *
 * It holds no mutable globals. What must last is in blocks (state.h). What merely connects it to
 * the kernel is in its `self`: a struct of its own design, which the kernel makes and fills in
 * from the tables below, and which lasts from `attach` to `detach`. */
#ifndef ORRERY_PLUGIN_H
#define ORRERY_PLUGIN_H

#include "base.h"
#include "context.h"
#include "migration.h"
#include "setting.h"
#include "state.h"

/* An interface that the plugin serves. */
typedef struct orr_provide {
    uint32_t size;
    uint32_t bytes;
    const void *functions;
    const char *id; /* "world/1", or "world.more/1"; by default the plugin `world` provides it */
    bool always;    /* serve from `attach` to `detach`, not only while the plugin's scope is open */

    /* Its callers come to hold pointers into this build or its `self`. So whenever the provider is
     * attached again, so is each plugin that has an ORR_NEED of it, unless that is `pinned`. */
    bool lends_code;
} orr_provide;

/* ORR_PROVIDE(functions, ORR_WORLD_ID), where `functions` is a constant orr_world. */
#define ORR_PROVIDE(table, ...)                                                                    \
    {                                                                                              \
        .size = sizeof(orr_provide), .bytes = sizeof(table), .functions = &(table),                \
        .id = __VA_ARGS__                                                                          \
    }

/* An interface that the plugin calls. Its provider is loaded with it, and goes before it. */
typedef struct orr_need {
    uint32_t size;
    uint32_t self_offset;
    uint32_t bytes; /* of the interface; 0 if `self` has no member for it */
    const char *id;
    uint32_t flags; /* ORR_OPTIONAL: do not load the provider, and let it be shorter-lived */
} orr_need;

/* ORR_NEED(self, world, ORR_WORLD_ID), where `self.world` is a `const orr_world *`. */
#define ORR_NEED(self, member, ...)                                                                \
    {                                                                                              \
        .size = sizeof(orr_need), .self_offset = offsetof(self, member),                           \
        .bytes = sizeof(*((self *)0)->member), .id = __VA_ARGS__                                   \
    }

/* The same for one that it never calls, such as a mixin's: ORR_NEED_LOADED(ORR_SPAWN_ID) */
#define ORR_NEED_LOADED(...)                                                                       \
    {                                                                                              \
        .size = sizeof(orr_need), .id = __VA_ARGS__                                                \
    }

/* An event that the plugin emits, known to others as "plugin.name". Its rows hold no string or
 * list. Those still unread are dropped when the plugin's scope closes. */
typedef struct orr_event_info {
    uint32_t size;
    uint32_t self_offset;
    const char *name;
    const orr_type *type;
    bool always; /* keep unread rows until the plugin stops */
} orr_event_info;

/* `self.member` is an `orr_channel *`. */
#define ORR_EVENT(self, member, ...)                                                               \
    {                                                                                              \
        .size = sizeof(orr_event_info), .self_offset = offsetof(self, member), .name = #member,    \
        .type = __VA_ARGS__                                                                        \
    }

/* A function that hooks, posts and timers can name. */
typedef struct orr_callback_info {
    uint32_t size;
    const char *name;
    orr_status (*function)(orr_context *orr, void *payload, uint32_t bytes);
    const orr_type *payload; /* the payload is rows of this; null: plain bytes, with no padding */
    bool always;             /* from `start` to `stop`, not only while the plugin's scope is open */
} orr_callback_info;

/* ORR_CALLBACK(swing, &push_type), or ORR_CALLBACK(tidy_up, NULL, .always = true) */
#define ORR_CALLBACK(callback_function, ...)                                                       \
    {                                                                                              \
        .size = sizeof(orr_callback_info), .name = #callback_function,                             \
        .function = (callback_function), .payload = __VA_ARGS__                                    \
    }

/* Every callback is optional. One that fails stops the start, or fails the frame. */
typedef orr_status orr_plugin_function(orr_context *orr);

enum {
    /* It looks on and is no part of the simulation, so enabling it changes no hash, unless it loads
     * a plugin that is. Its blocks are cache or local, it emits no events, and its calls that would
     * change blocks or scopes are refused: it can post. */
    ORR_PLUGIN_OBSERVER = 1 << 0,
    /* It decides when scopes open (scopes.h), so the kernel opens only Persistent. */
    ORR_PLUGIN_OPENS_SCOPES = 1 << 1,
};

typedef struct orr_plugin {
    uint32_t size;
    uint16_t abi_major;
    uint16_t abi_minor;
    const char *name; /* at most 31 lower-case letters, digits and underscores */
    const char *version;
    const char *help; /* one line */
    uint32_t flags;

    uint32_t tier;      /* 1 has the Active turn, 2 the Aggregation turn, 0 neither */
    orr_scope lifetime; /* its instance starts and stops with this scope */
    orr_scope scope;    /* what its turns need open and not paused, if narrower than `lifetime` */

    /* Defaults for the keys of the same names, which every plugin's section takes. */
    int32_t priority; /* after dependencies, the lower number goes first; then the name */
    uint32_t every;   /* take turns in every Nth frame only */
    uint32_t budget;  /* work items in each Active turn; 0 is no limit */

    uint32_t self_bytes;
    const orr_setting *settings;
    const orr_block_info *blocks;
    const orr_provide *provides;
    const orr_need *needs;
    const orr_event_info *events;
    const orr_callback_info *callbacks;

    /* Once for each `self`, so on every swap and every change of a setting: registrations, local
     * state and the plugin's own threads. Hashed state is read-only to them, and they cannot emit
     * or defer. A callback that fails is not followed by its opposite. */
    orr_plugin_function *attach;
    orr_plugin_function *detach;

    /* Once for each lifetime, in Idle, and never on a swap. Dependencies start first and stop last.
     */
    orr_plugin_function *start;
    orr_plugin_function *stop;

    /* As `scope` opens and closes, in the same order, inside `start` and `stop`. */
    orr_plugin_function *on_scope_opened;
    orr_plugin_function *on_scope_closing;

    /* For a plugin that outlives the World: after one has opened, and before it closes. */
    orr_plugin_function *on_world_initialized;
    orr_plugin_function *on_world_teardown;

    /* The frame's turns, in order. */
    orr_plugin_function *on_frame_init;
    orr_plugin_function *on_frame_servicing;
    orr_plugin_function *on_frame_active;
    orr_plugin_function *on_frame_aggregation;
    orr_plugin_function *on_frame_cleanup;

    /* Brings metrics in local state up to date before they are read, while its scope is open. It
     * runs at no set time, so hashed state is read-only to it, and it cannot use events, hooks or
     * `defer`. */
    orr_plugin_function *measure;

    /* In a swap, for each set of the plugin's rows whose layout changes. It may run before `attach`
     * has, so it touches those rows and reads settings, and no more. */
    orr_status (*migrate)(orr_context *orr, const orr_migration *rows);

    /* The state has been put back, perhaps from the middle of one of this plugin's calls, and its
     * cache blocks are empty. It drops staged output, and whatever `self` says of the past. */
    orr_plugin_function *restored;

    /* Why it cannot be swapped, as in "it holds the control socket". Only an observer may say so.
     */
    const char *pinned;
} orr_plugin;

/* Opens the initializer of a descriptor that is registered directly, with no .so. */
#define ORR_PLUGIN_HEAD                                                                            \
    .size = sizeof(orr_plugin), .abi_major = ORR_ABI_MAJOR, .abi_minor = ORR_ABI_MINOR

/* Ends a plugin's source: ORR_PLUGIN(.name = "door", .tier = 1, .on_frame_active = swing); */
#define ORR_PLUGIN(...)                                                                            \
    ORR_SPARSE(static const orr_plugin orr_descriptor = {ORR_PLUGIN_HEAD, __VA_ARGS__};)           \
    ORR_EXPORT const orr_plugin *orrery_plugin(void);                                              \
    const orr_plugin *orrery_plugin(void)                                                          \
    {                                                                                              \
        return &orr_descriptor;                                                                    \
    }                                                                                              \
    typedef int orr_plugin_ends_here

/* The kernel's hooks, which only it fires, and whose prefixes are its own. The first five follow
 * their phase's turns, and skip a listener whose plugin has no turn in this frame. */
#define ORR_HOOK_INIT "frame.init"
#define ORR_HOOK_SERVICING "frame.servicing"
#define ORR_HOOK_ACTIVE "frame.active"
#define ORR_HOOK_AGGREGATION "frame.aggregation"
#define ORR_HOOK_CLEANUP "frame.cleanup"
#define ORR_HOOK_SOFT_CLOSE "frame.soft_close" /* first in EndingFrame, before the pools drain */
#define ORR_HOOK_HARD_CLOSE "frame.hard_close" /* after on_frame_cleanup */

/* The frame has succeeded, so release what it has staged for the outside. A frame that is only
 * being played again has the second in its place: drop that. So in both, a plugin of the simulation
 * changes nothing: it cannot read events, defer, fire or listen, and random numbers are not of its
 * stream. */
#define ORR_HOOK_COMMIT "frame.commit"
#define ORR_HOOK_DISCARD "frame.discard"

/* After a scope has opened, and before it closes. The payload is the orr_scope. */
#define ORR_HOOK_SCOPE_OPENED "scope.opened"
#define ORR_HOOK_SCOPE_CLOSING "scope.closing"

/* After a plugin's `stop`, so that providers can drop what they hold for it. The payload is the
 * address of its context: an `orr_context **`. */
#define ORR_HOOK_PLUGIN_STOPPED "plugin.stopped"

#endif
