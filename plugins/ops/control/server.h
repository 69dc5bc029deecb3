/* The clients of the socket. One thread reads and writes for all of them, and never waits for one.
 * A whole request gets a thread of its own, since a command may take long. */
#ifndef CONTROL_SERVER_H
#define CONTROL_SERVER_H

#include <orrery/plugin.h>

typedef struct server server;

orr_status server_start(orr_context *orr, int listening_socket, server **started);

/* Waits for the commands in progress, sends their answers, and frees the server. */
void server_stop(server *stopped);

#endif
