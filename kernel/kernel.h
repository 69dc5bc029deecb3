/* The kernel object, which is the sum of its parts. Each part is a file, and keeps its own member.
 */
#ifndef KERNEL_KERNEL_H
#define KERNEL_KERNEL_H

#include "absence.h"
#include "arena.h"
#include "block.h"
#include "callback.h"
#include "change.h"
#include "clock.h"
#include "error.h"
#include "event.h"
#include "fault.h"
#include "frame.h"
#include "guard.h"
#include "hook.h"
#include "index.h"
#include "instance.h"
#include "list.h"
#include "log.h"
#include "post.h"
#include "recorder.h"
#include "scope.h"
#include "slot.h"
#include "snapshot.h"
#include "tap.h"
#include "type.h"

#include <orrery/host.h>

#include <pthread.h>

typedef enum orr_kernel_stage {
    ORR_KERNEL_NEW,
    ORR_KERNEL_STARTED,
    ORR_KERNEL_BROKEN, /* its set-up, its start or a frame failed */
} orr_kernel_stage;

struct orr_kernel {
    /* What every frame touches comes first. */
    orr_kernel_stage stage;
    _Atomic pthread_t frame_thread;
    orr_instance *current; /* whose callback the kernel is in; otherwise the host */
    orr_frame frame;
    orr_guard guard;
    orr_scope_stack scopes;
    orr_post_office posts;
    orr_hook_dispatcher hooks;
    orr_event_pools events;
    orr_list_heap lists;
    orr_ticker clock;
    orr_kernel_options options;
    orr_kernel_settings settings; /* as they were at the start */
    orr_change_queue changes;
    orr_fault_log faults;
    orr_traps traps;
    orr_recorder recorder;
    orr_tap_board taps;
    orr_frame_manager frames;

    orr_instance host; /* stands for the kernel, and for the program that embeds it */
    orr_instance *instances[ORR_MAX_PLUGINS]; /* those that are loaded, by rank */
    uint32_t instance_count;
    orr_instance *every_instance;
    uint32_t every_instance_count;
    orr_index *instances_by_name;
    orr_roster *roster; /* until the start, only a config and a catalog, which the host adds to */
    orr_change *change; /* that is being committed; or null */
    uint64_t swaps;

    orr_arena arena; /* whatever lasts as long as the kernel */
    orr_logger log;
    orr_block_store blocks;
    orr_index *types; /* by name: the latest, which leads to its namesakes */
    orr_kept_type *kept_types;
    uint32_t kept_type_count;
    orr_index *kept_types_by_name;
    orr_snapshot *snapshots;
    orr_slot_link *slots;
    orr_index *slots_by_interface;
    orr_callback_table callbacks;
};

/* Walks a linked list. */
#define ORR_EACH(type, item, first) for (type *item = (first); item; (item) = (item)->next)

/* Walks the loaded plugins, in the order in which they start; and in that in which they stop. */
#define ORR_EACH_LOADED(instance, kernel)                                                          \
    for (orr_instance *const *instance##_at = (kernel)->instances, *instance = NULL;               \
         instance##_at < (kernel)->instances + (kernel)->instance_count &&                         \
         ((instance) = *instance##_at);                                                            \
         instance##_at++)
#define ORR_EACH_LOADED_BACKWARDS(instance, kernel)                                                \
    for (orr_instance *const *instance##_at = (kernel)->instances + (kernel)->instance_count,      \
                             *instance = NULL;                                                     \
         instance##_at > (kernel)->instances && ((instance) = *--instance##_at);)

static inline orr_kernel *orr_kernel_of(orr_context *orr)
{
    return orr_instance_of(orr)->kernel;
}

/* Returns `status`. After a failure that left a step half taken, the kernel will not start. */
orr_status orr_kernel_break_on(orr_kernel *kernel, orr_status status);

/* Makes this thread the frame thread. */
static inline void orr_kernel_claim_thread(orr_kernel *kernel)
{
    atomic_store_explicit(&kernel->frame_thread, pthread_self(), memory_order_relaxed);
}

/* Fails within an observer's callback. The host is outside the simulation too, but may drive it. */
static inline orr_status orr_kernel_check_not_observing(const orr_kernel *kernel)
{
    if (kernel->current == &kernel->host || !orr_instance_is_observer(kernel->current))
        return ORR_OK;
    return ORR_FAIL(ORR_INVALID,
                    "plugin \"%s\" is an observer, which reaches the simulation only through posts",
                    kernel->current->plugin.name);
}

static inline bool orr_kernel_is_frame_thread(const orr_kernel *kernel)
{
    return pthread_equal(atomic_load_explicit(&kernel->frame_thread, memory_order_relaxed),
                         pthread_self());
}

/* Fails on any thread but the frame thread. `what` is for the message: "emit". */
static inline orr_status orr_kernel_check_thread(const orr_kernel *kernel, const char *what)
{
    if (orr_kernel_is_frame_thread(kernel))
        return ORR_OK;
    return ORR_FAIL(ORR_WRONG_THREAD, "only the frame thread may %s; other threads can post", what);
}

#endif
