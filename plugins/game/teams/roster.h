/* Who is in which team: the count of it, and the telling. */
#ifndef TEAMS_ROSTER_H
#define TEAMS_ROSTER_H

#include "self.h"

/* Counts a Soul in `team`, and no longer in the one that it had. */
orr_status roster_enter(const teams_self *self, orr_soul soul, uint32_t team);

/* Tells one Soul of all who have a team. */
orr_status roster_tell_all(orr_context *orr, orr_soul soul);

/* Tells everyone of the changes since the last call. */
orr_status roster_tell_changes(orr_context *orr);

#endif
