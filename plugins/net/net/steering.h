/* A client's input, held back until the frame that it was made for. Only changes are posted, so a
 * record of the run stays small. */
#ifndef NET_STEERING_H
#define NET_STEERING_H

#include "connection.h"

void steering_hear(net_self *self, connection *c, wire_reader *body);

/* Once a frame: posts what is due in the next. */
void steering_tend(net_self *self, connection *c);

/* Puts the Soul's input back to its initial values, and forgets what the client has sent. */
void steering_let_go(const net_self *self, connection *c);

#endif
