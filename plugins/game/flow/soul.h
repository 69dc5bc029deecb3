/* The Souls that there are, and what the mode does with them. presence.h has their comings and
 * goings. */
#ifndef FLOW_SOUL_H
#define FLOW_SOUL_H

#include "self.h"

/* The roster grows only as a Soul is made, so a pointer to one lasts through any call to a mode. */
typedef struct soul {
    orr_soul handle; /* null for an owner id that is free */
    uint64_t account;
    char name[NAME_BYTES];
    orr_construct body;
    int64_t leaves_at_ns; /* while it is dropped */
    uint64_t ready_stage; /* of its latest `level_ready`, and of its `enter`; or 0 */
    uint64_t entered_stage;
    uint32_t lag_frames;
    uint32_t team;
    uint32_t holds;
    orr_farewell farewell;
    bool is_local;
    bool loads_levels;
    bool is_waiting; /* something that its side has sent does, for rules that are paused */
    bool is_dropped;
    bool has_arrived; /* at the running mode */
    bool has_joined;
} soul;

#define EACH_SOUL(s, self) for (soul *s = NULL; ((s) = soul_after(self, s));)

/* The one with the next owner id; the first, for null. */
soul *soul_after(const flow_self *self, const soul *s);

/* Or null. */
soul *soul_at(const flow_self *self, orr_soul handle);

orr_status soul_find_to_read(const flow_self *self, orr_soul handle, soul **found);
orr_status soul_find_to_write(const flow_self *self, orr_soul handle, soul **found);

static inline bool soul_is_playing(const soul *s)
{
    return s->has_joined && !s->is_dropped;
}

/* Whether what its side sends has to wait, so as not to overtake what does. */
bool soul_is_waiting(const flow_self *self, const soul *s);

/* Counts what a player has sent as dropped, for the reason that this thread last failed. */
void soul_count_bad(const flow_self *self, orr_soul handle, const char *what);

orr_status soul_gather(const flow_self *self, orr_audience audience, bool with_dropped,
                       orr_soul_list *list);

/* Emits "flow.soul". */
orr_status soul_announce(const flow_self *self, const soul *s, uint32_t change, uint32_t reason);

/* Gives new Souls new records; also those that came while a plugin was absent. */
orr_status soul_reset_records(const flow_self *self);

/* The same, for a Soul that has just been made, and that now becomes the newest. */
orr_status soul_give_records(const flow_self *self, const soul *s);

orr_status soul_release_body(const flow_self *self, soul *s);

extern const orr_souls soul_interface;

#endif
