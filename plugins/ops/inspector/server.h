/* The listening socket, and the thread that serves it. */
#ifndef INSPECTOR_SERVER_H
#define INSPECTOR_SERVER_H

#include "self.h"

typedef struct server server;

/* Logs the address to open. */
orr_status server_start(orr_context *orr, server **started);

/* These two are for the frame thread. The first does what the inquiries need of it. */
void server_gather(server *s);
inspector_metrics server_measure(const server *s);

void server_stop(server *s);

#endif
