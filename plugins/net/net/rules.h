/* The running mode's messages, as clients know them. */
#ifndef NET_RULES_H
#define NET_RULES_H

#include "connection.h"

/* Describes them anew, and tells every client if that differs. */
void rules_refresh(net_self *self);

/* A game's message from a client. */
void rules_hear(net_self *self, connection *c, uint32_t type, wire_reader *body);

#endif
