/* The socket, and the thread that serves it. */
#ifndef ENET_SERVER_H
#define ENET_SERVER_H

#include "guest.h"

#include <orrery/context.h>

typedef struct udp_server udp_server;

typedef struct udp_options {
    const char *host;
    uint16_t port;
    size_t max_peers;
    const orr_transports *transports;
    orr_port *queues;
    udp_counts *counts;
} udp_options;

/* Logs where it listens. */
orr_status server_start(orr_context *orr, const udp_options *options, udp_server **started);

uint16_t server_port(const udp_server *server);

void server_wake(udp_server *server);

/* Gives what waits a moment to get out, and frees the server. */
void server_stop(udp_server *server);

#endif
