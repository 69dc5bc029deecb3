/* The running mode's messages, as clients know them. */
#ifndef NET_RULES_H
#define NET_RULES_H

#include "connection.h"

/* Describes them anew, and tells every client if that differs. */
void rules_refresh(net_self *self);

/* A mode that begins, or a new build, may speak before the commit. Then its rules have to go out
 * first, and yet after what the one before it has said. So a message that the latest rules to be
 * staged do not cover has new ones staged ahead of it, as `bytes`. */
bool rules_cover(const net_self *self, const orr_message_info *message, uint16_t stamp);
void rules_stage(net_self *self, wire_writer *to);

/* Sends a description to every client. False if it is the one that they have. */
bool rules_tell(net_self *self, wire_reader description);

/* A game's message from a client. */
void rules_hear(net_self *self, connection *c, uint32_t type, wire_reader *body);

#endif
