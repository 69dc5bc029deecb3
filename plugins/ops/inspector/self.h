#ifndef INSPECTOR_SELF_H
#define INSPECTOR_SELF_H

#include "gate.h"
#include "opening.h"

#include <orrery/api/adaptive.h>
#include <orrery/api/control.h>
#include <orrery/api/flow.h>
#include <orrery/api/net.h>
#include <orrery/changes.h>
#include <orrery/reflect.h>
#include <orrery/taps.h>

typedef struct inspector_metrics {
    uint32_t port;
    uint32_t connections;
    uint64_t requests;
    uint64_t refused;
    uint64_t inquiries;
} inspector_metrics;

typedef struct inspector_self {
    const char *host;
    int64_t port;
    const char *token_file;
    const char *names;
    int64_t unhealthy_after;

    const orr_changes *changes;
    const orr_clock *clock;
    const orr_control *control;
    const orr_reflect *reflect;
    const orr_taps *taps;

    /* Any of these may be absent. */
    const orr_world *world;
    const orr_level *level;
    const orr_flow *flow;
    const orr_souls *souls;
    const orr_constructs *constructs;
    const orr_net *net;
    const orr_adaptive *adaptive;

    gate gate;
    struct timeline *timeline;
    struct logbook *logbook;
    struct server *server; /* null until it listens */

    /* The frame thread's. */
    inspector_metrics *metrics;
    opening opening;
    uint64_t levels_opened;
    wire_writer sightings; /* of graphs' nodes, at the latest look */
} inspector_self;

#endif
