/* The context: a plugin's view of the kernel, and the first argument of each of its callbacks. */
#ifndef ORRERY_CONTEXT_H
#define ORRERY_CONTEXT_H

#include "state.h"

typedef struct orr_frame {
    uint32_t size;
    orr_phase phase;
    uint64_t id;      /* counts from 1; in Idle, that of the frame before */
    int64_t delta_ns; /* in a plugin's turn, the simulated time since its last one */
    int64_t time_ns;  /* the sum of every frame's delta, this one's included */
} orr_frame;

typedef uint32_t orr_log_level;
enum {
    ORR_LOG_DEBUG = 0,
    ORR_LOG_INFO = 1,
    ORR_LOG_WARNING = 2,
    ORR_LOG_ERROR = 3,
};

/* Stands for a named function of some plugin. It is made from the name alone, so it may be kept in
 * state, as an ORR_HANDLE, and means the same in every run and every build. */
typedef uint64_t orr_callback;

/* A callback that comes with data of its own; see orr_context.add_callback. */
typedef orr_status orr_closure(void *data, void *payload, uint32_t bytes);

typedef struct orr_channel orr_channel; /* an event, as its owner holds it */
typedef struct orr_reader orr_reader;   /* one plugin's place in an event's stream */

/* Rows of events, in the reader's own layout. They last until the callback returns. */
typedef struct orr_events {
    const void *rows;
    uint32_t count;
    uint32_t stride; /* the size of the reader's struct, unless it asked for ORR_STRIDED */
} orr_events;

typedef struct orr_hook {
    uint32_t size;
    const char *key;
    uint64_t fires; /* dispatches so far */
    uint64_t calls; /* listeners called by them */
} orr_hook;

enum {
    ORR_OPTIONAL = 1 << 0, /* for a need or a subscription: go on without the other side */
    ORR_ONCE = 1 << 1,     /* for a listener: remove it as it is called */
    ORR_STRIDED = 1 << 2, /* for a subscription to one field: read it where it lies, with no copy */
};

/* What a plugin registers in `attach` lasts until `detach`; what the next build registers again
 * goes on where it was. What it registers later lasts until its instance stops, through any swap.
 * It never has to undo either. */
struct orr_context {
    uint32_t size;
    orr_scope lifetime;
    const char *name;
    uint64_t id; /* a hash of the name, for state that has to remember a plugin */
    void *self;  /* the plugin's own struct; see orr_plugin.self_bytes */
    const orr_frame *frame;

    /* Messages. Any thread. */

    void (*log)(orr_context *orr, orr_log_level level, const char *format, ...) ORR_PRINTF(3);

    /* Sets this thread's error message, and returns `status`. */
    orr_status (*fail)(orr_context *orr, orr_status status, const char *format, ...) ORR_PRINTF(3);

    /* Fails with ORR_INVALID, blaming the file and line on which the plugin's `key` was set. */
    orr_status (*reject)(orr_context *orr, const char *key, const char *format, ...) ORR_PRINTF(3);

    /* The message of this thread's last failure. It may be passed on to `fail` or `reject`. */
    const char *(*error)(orr_context *orr);

    /* The frame. */

    /* Asks to do `wanted` work items, and returns how many the plugin's budget still allows in
     * this frame. Budgets bind in Active only. Keep the rest, in order, for the next turn. */
    uint32_t (*take_budget)(orr_context *orr, uint32_t wanted);

    /* The next number below `bound` from the plugin's own seeded stream; 0 means any 64 bits. */
    uint64_t (*random)(orr_context *orr, uint64_t bound);

    /* The simulated time for which `scope` has been open and not paused. */
    int64_t (*scope_time_ns)(orr_context *orr, orr_scope scope);

    /* Uncleared memory from the frame's pool, aligned to 64 bytes, until the callback returns. The
     * pool is emptied once a frame. Null, with a message, where there is none. */
    void *(*scratch)(orr_context *orr, size_t bytes);

    /* Calls `job` on this thread, with the rights that the frame thread has now. It is for worker
     * threads, while the frame thread waits for them, and for the frame thread's own share. With
     * on_fault = recover, a fault in a job ends only that job: this call, and each later one in the
     * frame, answers ORR_FAULTED, and the frame fails. */
    orr_status (*run_job)(orr_context *orr, void (*job)(void *data), void *data);

    /* State. */

    /* Whether this plugin may write its state of that class, here and now. A function of an
     * interface asks this before it changes anything. */
    orr_status (*may_write)(orr_context *orr, orr_class state_class);

    /* Sets the number of live rows of one of the plugin's blocks. New rows are zero, but for any
     * orr_field.initial. Shrinking keeps the memory. Allowed where `may_write` allows the block's
     * class. */
    orr_status (*resize)(orr_context *orr, const orr_block *block, uint32_t count);

    /* Finds the plugin's block of that name, or makes it. Its type may be one that another plugin
     * keeps: that is how state is held on another's behalf. The first call of a new build may
     * give another layout, and migrates the rows. `self_offset` is not used. */
    orr_status (*make_block)(orr_context *orr, const orr_block_info *info, const orr_block **block);

    /* Makes the plugin the owner of a fully described type, under `name`, and gives the kernel's
     * copy, which holds no pointer into a plugin. In a new build's `attach` it may be another
     * layout: the copy follows, and every block of it is migrated. */
    orr_status (*keep_type)(orr_context *orr, const char *name, const orr_type *type,
                            const orr_type **kept);

    /* Finds a field of a kept type by name, and checks that it holds `count` values of `kind`.
     * Read the offset from `field` at each use: it follows the owner's layout. A swap that takes
     * the field away is refused. */
    orr_status (*bind_field)(orr_context *orr, const orr_type *kept, const char *name,
                             orr_kind kind, uint32_t count, const orr_field **field);

    /* Copies `bytes` into a new string or list. Put it in a described field of a block before the
     * callback returns. */
    orr_status (*store_list)(orr_context *orr, const void *items, size_t bytes, orr_list *list);

    /* The items, followed by a NUL, until the next `store_list` or the callback's return. Null for
     * a value that `store_list` did not give. */
    const void *(*list_items)(orr_context *orr, orr_list list);

    /* Events. Each reader gets each event once, in order, however seldom it reads. */

    /* Appends rows to one of the plugin's events. Not in BeginningFrame or EndingFrame. */
    orr_status (*emit)(orr_context *orr, orr_channel *channel, const void *rows, uint32_t count);

    /* In `attach`: reads the event "plugin.name" from now on. `type` describes the reader's own
     * struct, and only the fields that it uses; they are bound by name. A reader gets nothing from
     * before its plugin's `start`. `flags`: ORR_OPTIONAL, ORR_STRIDED. */
    orr_status (*subscribe)(orr_context *orr, const char *event, const orr_type *type,
                            uint32_t flags, orr_reader **reader);

    /* Takes the events that wait: as many as the budget allows in Active, and otherwise all. */
    orr_status (*read)(orr_context *orr, orr_reader *reader, orr_events *events);

    /* Callbacks. One whose function is missing, or whose plugin has stopped, answers ORR_GONE. One
     * whose plugin's `scope` is closed answers ORR_CLOSED; see orr_callback_info.always. One whose
     * plugin is paused after a fault answers ORR_FAULTED, and work that is deferred to it waits. */

    /* The handle for "function" of this plugin, or for "plugin.function". Any thread. */
    orr_callback (*callback)(orr_context *orr, const char *name);

    /* Whether it could be called now. ORR_FAULTED also while a resumed run lacks its plugin. */
    orr_status (*check_callback)(orr_context *orr, orr_callback callback);

    /* Calls it now, and returns its status. */
    orr_status (*call)(orr_context *orr, orr_callback callback, void *payload, uint32_t bytes);

    /* Calls it with a copy of `payload`, in the Idle before the next frame. This is how Tier 2
     * changes the world. Deferred work is hashed state, and its failure fails that frame. It is
     * dropped if the callback is gone or closed before then. */
    orr_status (*defer)(orr_context *orr, orr_callback callback, const void *payload,
                        uint32_t bytes);

    /* The same from outside the simulation, on any thread. Posts run at the next frame boundary,
     * and while the clock is paused. One that fails is logged, and the run goes on. */
    orr_status (*post)(orr_context *orr, orr_callback callback, const void *payload,
                       uint32_t bytes);

    /* Hooks. The kernel's own keys are in plugin.h. */

    /* Finds the hook of that key, or makes it. Keep the pointer in `self`. */
    orr_status (*hook)(orr_context *orr, const char *key, const orr_hook **hook);

    /* Adds one of the plugin's callbacks. Lower priorities are called first, and equal ones in the
     * order in which their plugins start. A listener that is added during a dispatch waits for the
     * next. `flags`: ORR_ONCE. */
    orr_status (*listen)(orr_context *orr, const char *key, orr_callback callback, int32_t priority,
                         uint32_t flags);

    /* Removes one of the plugin's listeners. During a dispatch, it is not called if it has not been
     * yet. */
    orr_status (*unlisten)(orr_context *orr, const char *key, orr_callback callback);

    /* Calls the listeners that are not gone or closed, and stops at the first that fails. */
    orr_status (*fire)(orr_context *orr, const orr_hook *hook, void *payload, uint32_t bytes);

    /* Interfaces. */

    /* The slot for an interface of `bytes` bytes, for callers that cannot declare an ORR_NEED,
     * such as a host program. It loads nothing and changes no order. Null where there is no
     * memory, or `id` is malformed. */
    const void *(*lookup)(orr_context *orr, const char *id, size_t bytes);

    /* What no table can say beforehand. Both are for `attach`, and a provider may call them on its
     * caller's context; see orr_provide.lends_code. */

    /* Adds to the plugin's callbacks, as if the descriptor had listed it. */
    orr_status (*add_callback)(orr_context *orr, const char *name, const orr_type *payload,
                               orr_closure *function, void *data);

    /* Has `function` called after the plugin's `detach`, or after an `attach` that failed. The last
     * to be added is called first. */
    orr_status (*after_detach)(orr_context *orr, void (*function)(void *data), void *data);
};

#endif
