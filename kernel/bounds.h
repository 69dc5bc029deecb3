/* Every limit of the kernel. README.md in this folder lists them for users. */
#ifndef KERNEL_BOUNDS_H
#define KERNEL_BOUNDS_H

#include <orrery/base.h>

#define ORR_KIB ((size_t)1 << 10)
#define ORR_MIB ((size_t)1 << 20)
#define ORR_GIB ((size_t)1 << 30)

enum {
    ORR_MAX_NAME = 31, /* of a plugin, a setting or an entry of a family */
    ORR_MAX_KEY = 127, /* of a block, a type, a field, an event, a callback or a hook */
    ORR_MAX_MESSAGE = 1024,
    ORR_MAX_PLUGINS = 512,
    ORR_MAX_CATALOG = 4096,
    ORR_MAX_TABLE = 1024, /* entries in one table of a descriptor, or fields in a type */
    ORR_MAX_TYPE_DEPTH = 8,
    ORR_MAX_KEPT_TYPES = 4096,
    ORR_MAX_BLOCKS = 32768,
    ORR_MAX_CALLBACKS = 4096,
    ORR_MAX_HOOKS = 4096,
    ORR_MAX_READERS = 4096,
    ORR_MAX_CALL_DEPTH = 64,
    ORR_MAX_TAPS = 8,
    ORR_MAX_CONFIG_ENTRIES = 4096,
    ORR_MAX_EARLIER_BUILDS = 4,  /* that a plugin can go back through */
    ORR_MAX_RETIRED_FIELDS = 64, /* of one type */
    ORR_MAX_STACK_FRAMES = 64,   /* in the report of a fault */
    ORR_MAX_JOB_THREADS = 256,   /* that a watchdog can interrupt */
};

#define ORR_MAX_CONFIG_BYTES ORR_MIB
#define ORR_MAX_IMAGE_BYTES ORR_GIB
#define ORR_MAX_SELF_BYTES (16 * ORR_MIB)
#define ORR_MAX_ROW_BYTES (16 * ORR_MIB)
#define ORR_MAX_BLOCK_BYTES (16 * ORR_GIB)
#define ORR_MAX_LIST_BYTES ORR_GIB          /* of all strings and lists together */
#define ORR_MAX_EVENT_BYTES (256 * ORR_MIB) /* unread, of one event */
#define ORR_MAX_QUEUE_BYTES (256 * ORR_MIB) /* of waiting posts, and of deferred work */
#define ORR_MAX_SCRATCH_BYTES (4 * ORR_GIB) /* in one frame */
#define ORR_MIN_INTERVAL_NS INT64_C(10000)
#define ORR_MAX_INTERVAL_NS (3600 * ORR_SECOND)

static inline bool orr_is_interval(int64_t time_ns)
{
    return time_ns >= ORR_MIN_INTERVAL_NS && time_ns <= ORR_MAX_INTERVAL_NS;
}

#define ORR_PHASE_COUNT 6
#define ORR_SCOPE_COUNT 4

#endif
