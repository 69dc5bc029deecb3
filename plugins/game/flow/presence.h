/* A Soul's way from its making to its end, all of which is taken in Idle:
 *
 *     made -> arrived -> joined <-> dropped -> left the mode -> gone
 *
 * It arrives once a mode is running, and joins once nothing holds it. One that loads levels waits
 * for its side before each of those steps. When a mode ends, it goes back to the beginning. */
#ifndef FLOW_PRESENCE_H
#define FLOW_PRESENCE_H

#include "soul.h"

/* What a player's side has asked for. With luggage it is hashed as bytes, so it has no padding. */
typedef struct visit {
    orr_soul soul; /* null to join */
    uint64_t account;
    uint64_t stage; /* to enter */
    char name[NAME_BYTES];
    orr_farewell farewell; /* 0 to drop, or to enter */
    bool is_entering;
    bool is_local;
    bool loads_levels;
    bool is_from_outside;
} visit;

/* Those of orr_souls, and the callbacks to which they send their visits: without luggage, and with
 * it. */
orr_status presence_join(const orr_souls *souls, const orr_player *given);
orr_status presence_drop(const orr_souls *souls, orr_soul handle);
orr_status presence_leave(const orr_souls *souls, orr_soul handle, orr_farewell farewell);
orr_status presence_enter(const orr_souls *souls, orr_soul handle, uint64_t stage);
orr_status take_visit(orr_context *orr, void *payload, uint32_t bytes);
orr_status take_traveller(orr_context *orr, void *payload, uint32_t bytes);

/* Takes a Soul as far towards joining as it can go. */
orr_status presence_admit(const flow_self *self, soul *s);

orr_status presence_end(const flow_self *self, soul *s, orr_farewell farewell);

void presence_set_grace(const flow_self *self, soul *s, int64_t grace_ns);

/* Whether `presence_settle` has work: a Soul that can go on, or a grace period that is over. */
bool presence_is_unsettled(const flow_self *self);
orr_status presence_settle(const flow_self *self);

/* Each Soul leaves, the highest owner id first. */
orr_status presence_end_all(const flow_self *self, orr_farewell farewell);

#endif
