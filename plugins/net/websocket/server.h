/* The listening socket, and the thread that serves it. */
#ifndef WEBSOCKET_SERVER_H
#define WEBSOCKET_SERVER_H

#include "guest.h"
#include "transport.h"

/* What it points to lasts as long as the server. */
typedef struct ws_options {
    const char *host;
    uint16_t port;
    const char *certificate; /* empty for no TLS */
    const char *private_key;
    const char *origins;
    const orr_transports *transports;
    orr_port *queues;
    ws_counts *counts;
} ws_options;

/* Logs where it listens. */
orr_status server_start(orr_context *orr, const ws_options *options, server **started);

#endif
