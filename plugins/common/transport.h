/* The life of a transport plugin: when its socket opens and closes. Its `self` begins with a
 * `transport`, and it defines its own `server`. */
#ifndef COMMON_TRANSPORT_H
#define COMMON_TRANSPORT_H

#include "opening.h"

#include <orrery/api/transports.h>

/* The socket, and the thread that serves it. */
typedef struct server server;

uint16_t server_port(const server *s);
void server_wake(server *s);

/* Gives what waits a moment to get out, and frees the server. */
void server_stop(server *s);

typedef struct transport {
    const orr_transports *transports;
    const orr_clock *clock;
    orr_port *queues;
    server *server; /* null until it listens */
    opening opening;
} transport;

static inline void transport_wake(void *user)
{
    const transport *t = user;
    if (t->server)
        server_wake(t->server);
}

/* For `attach`. `open` is to set `server`. */
static inline orr_status transport_attach(orr_context *orr, orr_status (*open)(orr_context *orr))
{
    transport *t = orr->self;
    const orr_transport entry = {.size = sizeof entry, .user = t, .wake = transport_wake};
    ORR_TRY(t->transports->add(t->transports, &entry, &t->queues));
    return opening_begin(orr, &t->opening, open);
}

/* To be among the plugin's callbacks. */
static inline orr_status on_first_frame(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    transport *t = orr->self;
    return opening_try(orr, &t->opening, t->clock);
}

static inline orr_status transport_detach(orr_context *orr)
{
    transport *t = orr->self;
    if (t->server) {
        t->transports->say_goodbye(t->transports, t->queues);
        server_stop(t->server);
        t->server = NULL;
    }
    return ORR_OK;
}

static inline uint16_t transport_port(const transport *t)
{
    return t->server ? server_port(t->server) : 0;
}

#endif
