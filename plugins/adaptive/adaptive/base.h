/* What every part of `adaptive` uses: its limits, which README.md lists, and a few small tools. */
#ifndef ADAPTIVE_BASE_H
#define ADAPTIVE_BASE_H

#include "provider.h"

#include "failure.h"

#include <orrery/api/adaptive.h>

#include <stdatomic.h>

enum {
    MAX_NODES = 1 << 24, /* what a handle has room for */
    MAX_EDGES = 1 << 26, /* beyond each node's first */
    MAX_NESTING = 2000,
    MAX_VALUE_BYTES = 1 << 20,
    MAX_TYPE_DEPTH = 6, /* the kernel's, less the two rows that a value may be wrapped in */
    MAX_ENTRIES = (1 << 24) - 1,
    MAX_CHAIN = 64, /* of collections, each derived from the last */
    MAX_TOP_ROWS = 1024,
    MAX_KEPT_NODES = 1020,
    OWN_KEPT_BLOCKS = 4, /* beside those: "graph", "runner", "frame" and "time" */

    MAX_MODEL_BYTES = 1 << 24,
    MAX_NAME = 63,      /* of an intent, a task, a subscription or a node that is state */
    MAX_ROUTINES = 256, /* intents, and tasks */
    MAX_LANE_BYTES = 1 << 26,
    MAX_CHAINED_INTENTS = 1000000,
    MAX_SUBSCRIPTIONS = 4096,
    MAX_COMPANIONS = 4096, /* observers, and disposables */
    MAX_TASKS = 1024,
    MAX_TASK_THREADS = 4,
    MAX_QUEUED_FRAMES = 1024,
};

#define LONGEST_DELTA_NS (3600 * ORR_SECOND)

/* The plugin's `self`. */
typedef struct service {
    struct loan *loan;
    struct hosting *programs;
} service;

static inline service *service_of(const orr_adaptive *adaptive)
{
    return adaptive->slot.provider->self;
}

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Tells threads apart, at the cost of one load. */
static inline const void *this_thread(void)
{
    return __builtin_thread_pointer();
}

static inline size_t round_up(size_t number, size_t unit)
{
    return (number + unit - 1) / unit * unit;
}

static inline const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* Both fail with a message. `what` is for that: "a run's interval". */
orr_status base_check_name(orr_context *orr, const char *name);
orr_status base_check_interval(orr_context *orr, const char *what, int64_t interval_ns);

/* Lengthens `*memory`, which is from here or null, and clears what it adds. `memory` is the address
 * of a pointer of any type. */
orr_status base_grow(orr_context *orr, void *memory, size_t old_bytes, size_t bytes);

/* An array that grows, and keeps its memory. All zero is empty. */
typedef struct buffer {
    void *items;
    size_t used; /* in bytes */
    size_t capacity;
} buffer;

/* Room for `bytes` more at the end, uncleared; or null, with a message. */
void *buffer_extend(orr_context *orr, buffer *b, size_t bytes);

static inline void buffer_swap(buffer *a, buffer *b)
{
    const buffer first = *a;
    *a = *b;
    *b = first;
}

#define BUFFER_COUNT(type, b) ((b)->used / sizeof(type))
#define BUFFER_AT(type, b, index) (&((type *)(b)->items)[index])

#endif
