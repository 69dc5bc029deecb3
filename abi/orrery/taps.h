/* Hearing how the frame's time is spent, and what is logged. Served by the kernel, for observers.
 */
#ifndef ORRERY_TAPS_H
#define ORRERY_TAPS_H

#include "context.h"

#define ORR_TAPS_ID "taps/1"

/* A stretch of the frame thread's time, on CLOCK_MONOTONIC. It is told as it ends, so a phase comes
 * after its plugins, and a frame after its phases. No name needs escaping. */
typedef struct orr_span {
    uint32_t size;
    const char *category; /* "frame", "phase", "plugin" or "change" */
    const char *name;
    uint64_t frame;
    int64_t start_ns;
    int64_t end_ns;
} orr_span;

typedef uint32_t orr_topic;
enum {
    ORR_TOPIC_OTHER = 0,
    ORR_TOPIC_CHANGE = 1, /* a line of the report of a change that has been committed */
    ORR_TOPIC_FAULT = 2,  /* a line of a fault's report, or of its backtrace */
};

/* It lasts for the call. */
typedef struct orr_log_entry {
    uint32_t size;
    orr_log_level level;
    orr_topic topic;
    bool begins_report;
    uint64_t frame;
    const char *plugin;
    const char *message; /* any bytes at all */
} orr_log_entry;

/* Either function may be null. Neither may call the kernel. */
typedef struct orr_tap {
    uint32_t size;
    void *user;

    /* On the frame thread. It costs each turn two readings of the clock. */
    void (*on_span)(void *user, const orr_span *span);

    /* On any thread, one at a time, and after a fault perhaps in a signal handler. It gets all
     * but ORR_LOG_DEBUG, whatever [kernel] log_level says. */
    void (*on_log)(void *user, const orr_log_entry *entry);
} orr_tap;

typedef struct orr_taps orr_taps;
struct orr_taps {
    orr_slot slot;

    /* In `attach`. The tap is copied, and is taken away just after the caller's `detach`; so what
     * it uses is to be freed by a function that was given to `after_detach` before this call. A
     * kernel takes 8. */
    orr_status (*add)(const orr_taps *taps, const orr_tap *tap);
};

#endif
