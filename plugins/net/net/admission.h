/* From a hello to a Soul, and from a Soul's end to a bye. */
#ifndef NET_ADMISSION_H
#define NET_ADMISSION_H

#include "connection.h"

void admission_hear_hello(net_self *self, connection *c, wire_reader *body);

/* Asks flow for the player's Soul, in place of any connection that has it now. */
void admission_join(net_self *self, connection *c, orr_player player);

/* For each row of "flow.soul". */
void admission_note_coming(net_self *self, const orr_soul_event *event);
void admission_note_going(net_self *self, const orr_soul_event *event);

#endif
