/* The socket, and the thread that serves it. */
#ifndef ENET_SERVER_H
#define ENET_SERVER_H

#include "guest.h"
#include "transport.h"

#include <orrery/context.h>

typedef struct udp_options {
    const char *host;
    uint16_t port;
    size_t max_peers;
    const orr_transports *transports;
    orr_port *queues;
    udp_counts *counts;
} udp_options;

/* Logs where it listens. */
orr_status server_start(orr_context *orr, const udp_options *options, server **started);

#endif
