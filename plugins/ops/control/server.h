/* The clients of the socket. One thread reads and writes for all of them, and never waits for one.
 * A whole request gets a thread of its own, since a command may take long. */
#ifndef CONTROL_SERVER_H
#define CONTROL_SERVER_H

#include <orrery/plugin.h>

typedef struct server server;

/* `listening_socket` is -1 if clients come only by `server_connect`. */
orr_status server_start(orr_context *orr, int listening_socket, server **started);

/* Gives the other end of a new client's connection. Any thread. */
orr_status server_connect(server *s, int32_t *socket);

/* Waits for the commands in progress, sends their answers, and frees the server. */
void server_stop(server *stopped);

#endif
