/* Handing a Soul to another server, by way of its client.
 *
 * An offer has a sealed pass, without which the new server keeps no place for a knock.
 *
 * The old server lets go only once it holds the new one's sealed acceptance, so a player whose
 * target is down stays. It seals the ticket only once the Soul has left, so nothing in the record
 * can be on both. The ticket bears the nonce of the one connection that knocked, so it works once,
 * and only until that times out. */
#ifndef NET_HANDOFF_H
#define NET_HANDOFF_H

#include "connection.h"

orr_status handoff_check_settings(const net_self *self);

/* The old server's part. */
void handoff_offer(net_self *self, orr_soul soul, const char *server);
void handoff_issue(net_self *self, orr_soul soul, const orr_player *player);

/* The new one's. */
void handoff_hear_knock(net_self *self, connection *c, wire_reader credential);

void handoff_hear(net_self *self, connection *c, wire_reader *body);

#endif
