/* Bringing players and their Souls together again, once a journal has put the world at another
 * frame: after a restart, or a rewind. */
#ifndef NET_REUNION_H
#define NET_REUNION_H

#include "connection.h"

/* The plugin's `restored`, and its listener to ORR_HOOK_DISCARD. */
orr_status reunion_note_restored(orr_context *orr);
orr_status reunion_discard(orr_context *orr, void *payload, uint32_t bytes);

/* First in each commit. After such a move it empties `events`, which may name other Souls than the
 * connections know by those handles. */
void reunion_tend(net_self *self, orr_events *events);

/* Whether a resume token whose Soul is gone lets its account join anew. */
bool reunion_invites(const net_self *self, uint64_t account, uint64_t serial);

/* The account is back, or is not wanted. */
void reunion_forget(net_self *self, uint64_t account);

#endif
