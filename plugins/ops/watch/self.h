/* What the parts of `watch` share. Once `attach` has returned, all but `counts` is the thread's. */
#ifndef WATCH_SELF_H
#define WATCH_SELF_H

#include "ledger.h"

#include <orrery/reflect.h>

#include <pthread.h>
#include <stdatomic.h>

typedef struct watch_metrics {
    uint64_t taken;
    uint64_t refused;
    uint64_t overflows;
    uint32_t pending;
    bool has_attached;
} watch_metrics;

typedef struct watch_self {
    int64_t quiet;
    int64_t max_wait;
    int64_t grace;
    int64_t poll;
    const orr_changes *changes;
    const orr_reflect *reflect;
    watch_metrics *metrics;

    orr_context *orr;
    pthread_t thread;
    int stop; /* an eventfd */
    int inotify;
    int told_error; /* the last errno from inotify that was logged */
    bool has_told_of_limit;
    bool has_lost_events;
    bool came_late;         /* it was turned on in mid-run */
    int64_t batch_began_ns; /* 0 while nothing is ready */
    ledger ledger;

    /* On their way to `metrics`, which is the frame thread's. */
    struct {
        atomic_uint taken;
        atomic_uint refused;
        atomic_uint overflows;
        atomic_uint pending;
    } counts;
} watch_self;

#endif
