/* A connection's way from Synchronizing to Playing, which it takes again with each travel. */
#ifndef NET_JOURNEY_H
#define NET_JOURNEY_H

#include "connection.h"

/* A flow event from the client. */
void journey_hear(net_self *self, connection *c, wire_reader *body);

/* For a new stage: sends it back to Loading. */
void journey_follow_stage(net_self *self, connection *c);

/* Once a frame: what the server has to do next, and the timeouts. */
void journey_tend(net_self *self, connection *c);

/* For each row of "flow.soul". */
void journey_note_body(net_self *self, const orr_soul_event *event);

#endif
