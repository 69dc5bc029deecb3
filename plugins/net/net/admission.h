/* From a hello to a Soul, and from a Soul's end to a bye. */
#ifndef NET_ADMISSION_H
#define NET_ADMISSION_H

#include "connection.h"

void admission_hear_hello(net_self *self, connection *c, wire_reader *body);

/* Whether the account has a Soul, or there is a place for it besides those that knocks were
 * promised. Unless it `must_be_sure`, and while there is no such promise, that is left for flow to
 * say. */
bool admission_has_room(const net_self *self, uint64_t account, bool must_be_sure);

/* Asks flow for the player's Soul, in place of any connection that has it now. */
void admission_join(net_self *self, connection *c, orr_player player);

/* For each row of "flow.soul". */
void admission_note_coming(net_self *self, const orr_soul_event *event);
void admission_note_going(net_self *self, const orr_soul_event *event);

#endif
