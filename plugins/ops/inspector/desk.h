/* Requests that have to wait for the frame thread, or for control.
 *
 * Those who ask the same thing share one inquiry, for as long as work on it has not begun, and each
 * route rests between two rounds. So a crowd costs a bounded amount, and yet nobody is told of a
 * moment before they asked. The two threads share no lock: an inquiry's stage says whose it is. */
#ifndef INSPECTOR_DESK_H
#define INSPECTOR_DESK_H

#include "route.h"

#include <libwebsockets.h>
#include <stdatomic.h>

enum {
    MAX_INQUIRIES = 160,
};

typedef enum inquiry_stage {
    VACANT,
    QUEUED, /* until its route has rested */
    POSTED,
    TAKEN, /* by the frame thread */
    GATHERED,
    RELAYED, /* to control */
    ANSWERED,
} inquiry_stage;

typedef struct inquiry {
    _Atomic inquiry_stage stage;
    uint32_t holders;
    const route *route;
    char argument[MAX_ARGUMENT_BYTES];
    reply reply;
} inquiry;

typedef struct desk {
    orr_context *orr;
    struct lws_vhost *vhost;
    inquiry inquiries[MAX_INQUIRIES];
    int64_t rested_ns[ROUTE_COUNT];
    wire_writer spares[ROUTE_COUNT]; /* old bodies, which save the frame thread its page faults */
} desk;

/* The caller holds the inquiry until `desk_let_go`. Null if there are too many. */
inquiry *desk_ask(desk *d, const route *asked, const char *argument);
inquiry *desk_command(desk *d, const route *asked, const char *line, size_t bytes);
void desk_let_go(inquiry *held);

/* Moves each inquiry on. Gives the time at which there is more to do, or INT64_MAX. */
int64_t desk_turn(desk *d);

/* The frame thread's part. Gives how many inquiries it has dealt with. */
uint32_t desk_gather(desk *d);

void desk_free(desk *d);

#endif
