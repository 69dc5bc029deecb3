/* What can be asked for, but for files. api.md says what each route gives. */
#ifndef INSPECTOR_ROUTE_H
#define INSPECTOR_ROUTE_H

#include "reply.h"
#include "self.h"

enum {
    ROUTE_COUNT = 13,
    MAX_ARGUMENT_BYTES = 256,
};

/* A step in answering. It writes to the reply, or fails it. */
typedef void route_step(orr_context *orr, const char *argument, reply *r);

typedef struct route {
    const char *path;
    const char *parameter; /* of the query, whose value is the argument: "name=" */
    const char *type;      /* null is JSON */
    audience audience;

    /* Either control answers, */
    const char *command;
    bool takes_command; /* as the body of a POST */

    /* or these do, of which each may be null. */
    route_step *gather; /* on the frame thread, between two frames */
    route_step *finish; /* then on the inspector's */

    /* Whether the frame thread can be spared the question. */
    bool (*is_evident)(orr_context *orr, reply *r);
    int64_t patience_ns; /* for the frame thread; 0 is the usual */
} route;

extern const route routes[ROUTE_COUNT];

const route *route_find(const char *path);

route_step health_gather;
bool health_is_evident(orr_context *orr, reply *r);

route_step metrics_gather, metrics_finish;
route_step plugins_gather, plugins_finish;
route_step timeline_gather, timeline_finish;
route_step logbook_finish;
route_step world_gather, layer_gather, entities_gather;
route_step flow_gather, game_gather;
route_step graphs_gather;

/* Reads the argument of `?after=`, or fails the reply. */
bool route_read_serial(const char *argument, reply *r, uint64_t *serial);

#endif
