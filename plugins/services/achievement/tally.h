/* How often each entity has been the subject of an event, and what that unlocks. */
#ifndef ACHIEVEMENT_TALLY_H
#define ACHIEVEMENT_TALLY_H

#include "self.h"

orr_status tally_make_block(orr_context *orr, watched_event *event);

/* Counts the rows that wait. Each unlock is emitted, and its reward is added to `owed`. */
orr_status tally_drain(orr_context *orr, const watched_event *event);

/* The count of a living entity. It stops soon after the event's last goal. */
uint32_t tally_count(const watched_event *event, orr_entity entity);

void tally_clear(const watched_event *event, orr_entity entity);

#endif
