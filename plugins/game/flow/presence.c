#include "presence.h"

#include "agenda.h"
#include "directory.h"
#include "input.h"
#include "luggage.h"
#include "stack.h"

static orr_status tell(const flow_self *self, const soul *s, uint32_t change, moment what)
{
    ORR_TRY(soul_announce(self, s, change, 0));
    return s->has_joined ? rules_tell(self, what, (errand){.soul = s->handle}) : ORR_OK;
}

static bool can_go_on(const flow_self *self, const soul *s)
{
    if (s->has_joined || s->is_dropped || !self->now->mode[0] || (s->has_arrived && s->holds))
        return false;
    return !s->loads_levels ||
           (s->has_arrived ? s->entered_stage : s->ready_stage) == self->now->stage;
}

orr_status presence_admit(const flow_self *self, soul *s)
{
    if (can_go_on(self, s) && !s->has_arrived) {
        s->has_arrived = true;
        ORR_TRY(rules_tell(self, ON_ARRIVING, (errand){.soul = s->handle}));
    }
    if (!can_go_on(self, s))
        return ORR_OK;
    ORR_TRY(input_reset(self, s));
    s->has_joined = true;
    return tell(self, s, ORR_SOUL_JOINED, ON_JOINED);
}

/* Gives the reason to turn a new player away, or ORR_OK. */
static orr_status find_obstacle(const flow_self *self, const soul *namesake)
{
    if (namesake)
        return ORR_REFUSED;
    if (stack_needs(self) & FORBIDS_SOULS)
        return ORR_CLOSED;
    return self->now->souls < (uint64_t)self->max_souls ? ORR_OK : ORR_LIMIT;
}

/* Any luggage follows the visit. */
static orr_status join(const flow_self *self, const visit *v, uint32_t luggage_bytes)
{
    soul *s = directory_find(self, v->account);
    if (s && s->is_dropped) {
        s->is_dropped = false;
        s->leaves_at_ns = 0;
        s->is_local = v->is_local;
        s->loads_levels = v->loads_levels;
        luggage_unpack(self, s, v + 1, luggage_bytes);
        ORR_TRY(tell(self, s, ORR_SOUL_RESUMED, ON_RESUMED));
        return presence_admit(self, s);
    }
    const orr_status obstacle = find_obstacle(self, s);
    if (obstacle != ORR_OK)
        return soul_announce(self, &(soul){.account = v->account}, ORR_SOUL_TURNED_AWAY,
                             (uint32_t)obstacle);

    const uint32_t owner = directory_free_owner(self);
    ORR_TRY(owner < self->roster->count ? ORR_OK
                                        : self->orr->resize(self->orr, self->roster, owner + 1));
    s = (soul *)self->roster->rows + owner;
    *s = (soul){.handle = ++self->now->serial << 16 | owner,
                .account = v->account,
                .is_local = v->is_local,
                .loads_levels = v->loads_levels};
    memcpy(s->name, v->name, strnlen(v->name, NAME_BYTES - 1));
    self->now->souls++;
    directory_add(self, s);
    ORR_TRY(soul_give_records(self, s));
    luggage_unpack(self, s, v + 1, luggage_bytes);
    ORR_TRY(soul_announce(self, s, ORR_SOUL_CREATED, 0));
    return presence_admit(self, s);
}

static orr_status enter(const flow_self *self, soul *s, uint64_t stage)
{
    if (stage != self->now->stage || stage != s->ready_stage)
        return ORR_OK;
    s->entered_stage = stage;
    return presence_admit(self, s);
}

void presence_set_grace(const flow_self *self, soul *s, int64_t grace_ns)
{
    s->leaves_at_ns = agenda_later(self->orr->frame->time_ns, grace_ns);
}

static orr_status drop(const flow_self *self, soul *s)
{
    if (s->is_dropped)
        return ORR_OK;
    s->is_dropped = true;
    s->ready_stage = s->entered_stage = 0;
    presence_set_grace(self, s, self->grace);
    ORR_TRY(input_reset(self, s));
    ORR_TRY(tell(self, s, ORR_SOUL_DROPPED, ON_DROPPED));
    return soul_release_body(self, s);
}

orr_status presence_end(const flow_self *self, soul *s, orr_farewell farewell)
{
    const bool had_joined = s->has_joined;
    s->has_joined = false;
    s->farewell = farewell;
    ORR_TRY(soul_release_body(self, s));
    ORR_TRY(had_joined ? rules_tell(self, ON_LEFT, (errand){.soul = s->handle}) : ORR_OK);
    if (had_joined || farewell != ORR_FAREWELL_MODE_ENDED)
        ORR_TRY(soul_announce(self, s, ORR_SOUL_LEFT, farewell));
    ORR_TRY(farewell == ORR_FAREWELL_HANDED_OVER ? luggage_send(self, s) : ORR_OK);
    s->has_arrived = false;
    s->team = s->holds = s->farewell = s->lag_frames = 0;
    if (farewell != ORR_FAREWELL_MODE_ENDED) {
        directory_remove(self, s);
        *s = (soul){0};
        self->now->souls--;
    }
    return ORR_OK;
}

static bool has_timed_out(const flow_self *self, const soul *s)
{
    return s->is_dropped && s->leaves_at_ns <= self->orr->frame->time_ns;
}

bool presence_is_unsettled(const flow_self *self)
{
    EACH_SOUL (s, self)
        if (has_timed_out(self, s) || can_go_on(self, s))
            return true;
    return false;
}

orr_status presence_settle(const flow_self *self)
{
    EACH_SOUL (s, self)
        ORR_TRY(has_timed_out(self, s) ? presence_end(self, s, ORR_FAREWELL_TIMED_OUT)
                                       : presence_admit(self, s));
    return ORR_OK;
}

orr_status presence_end_all(const flow_self *self, orr_farewell farewell)
{
    soul *all = self->roster->rows;
    for (uint32_t owner = self->roster->count; owner-- > 0;)
        ORR_TRY(all[owner].handle ? presence_end(self, &all[owner], farewell) : ORR_OK);
    return ORR_OK;
}

/* Visits. */

static orr_status queue(const flow_self *self, visit v)
{
    return self_queue(self, "take_visit", &v, sizeof v, &v.is_from_outside);
}

/* While the rules are paused after a fault, visits wait, so that they miss no callback. */
static bool must_wait(const flow_self *self, const visit *v)
{
    if (v->is_from_outside)
        return true;
    const bool is_paused = rules_are_paused(self);
    soul *s = v->soul ? soul_at(self, v->soul) : directory_find(self, v->account);
    if (s)
        s->is_waiting = is_paused;
    return is_paused;
}

orr_status take_visit(orr_context *orr, void *payload, uint32_t bytes)
{
    const flow_self *self = orr->self;
    for (const visit *v = payload; v < (const visit *)payload + bytes / sizeof *v; v++) {
        soul *s = soul_at(self, v->soul);
        if (must_wait(self, v))
            ORR_TRY(queue(self, *v));
        else if (!v->soul)
            ORR_TRY(join(self, v, 0));
        else if (s && v->is_entering)
            ORR_TRY(enter(self, s, v->stage));
        else if (s)
            ORR_TRY(v->farewell ? presence_end(self, s, v->farewell) : drop(self, s));
    }
    return ORR_OK;
}

/* Only as much of it is sent as its luggage needs. */
typedef struct traveller {
    visit visit;
    char luggage[ORR_MAX_LUGGAGE];
} traveller;

static orr_status queue_traveller(const flow_self *self, visit *v, uint32_t luggage_bytes)
{
    return self_queue(self, "take_traveller", v, (uint32_t)sizeof *v + luggage_bytes,
                      &v->is_from_outside);
}

orr_status take_traveller(orr_context *orr, void *payload, uint32_t bytes)
{
    const flow_self *self = orr->self;
    if (bytes < sizeof(visit))
        return FAIL(self->orr, ORR_INVALID, "only flow sends this");
    bytes -= (uint32_t)sizeof(visit);
    return must_wait(self, payload) ? queue_traveller(self, payload, bytes)
                                    : join(self, payload, bytes);
}

orr_status presence_join(const orr_souls *souls, const orr_player *given)
{
    const flow_self *self = self_of(&souls->slot);
    orr_player player;
    provider_copy_sized(&player, sizeof player, given);
    const size_t length = player.name ? strnlen(player.name, NAME_BYTES) : 0;
    if (!player.account)
        return FAIL(self->orr, ORR_INVALID, "a player needs an account id other than 0");
    if (length == NAME_BYTES)
        return FAIL(self->orr, ORR_LIMIT, "a player's name has at most %d bytes", NAME_BYTES - 1);
    if (player.luggage && player.luggage_bytes > ORR_MAX_LUGGAGE)
        return FAIL(self->orr, ORR_LIMIT, "a player's luggage has at most %d bytes, not %u",
                    ORR_MAX_LUGGAGE, player.luggage_bytes);
    visit v = {.account = player.account,
               .is_local = player.is_local,
               .loads_levels = player.loads_levels};
    if (length)
        memcpy(v.name, player.name, length);
    if (!player.luggage)
        return queue(self, v);
    traveller t;
    t.visit = v;
    memcpy(t.luggage, player.luggage, player.luggage_bytes);
    return queue_traveller(self, &t.visit, player.luggage_bytes);
}

orr_status presence_drop(const orr_souls *souls, orr_soul handle)
{
    const flow_self *self = self_of(&souls->slot);
    return handle ? queue(self, (visit){.soul = handle})
                  : FAIL(self->orr, ORR_GONE, "the Soul is null");
}

orr_status presence_enter(const orr_souls *souls, orr_soul handle, uint64_t stage)
{
    const flow_self *self = self_of(&souls->slot);
    if (!handle)
        return FAIL(self->orr, ORR_GONE, "the Soul is null");
    return queue(self, (visit){.soul = handle, .stage = stage, .is_entering = true});
}

orr_status presence_leave(const orr_souls *souls, orr_soul handle, orr_farewell farewell)
{
    const flow_self *self = self_of(&souls->slot);
    if (!handle)
        return FAIL(self->orr, ORR_GONE, "the Soul is null");
    if (farewell != ORR_FAREWELL_QUIT && farewell != ORR_FAREWELL_KICKED &&
        farewell != ORR_FAREWELL_HANDED_OVER)
        return FAIL(self->orr, ORR_INVALID,
                    "a Soul is made to leave with ORR_FAREWELL_QUIT or ORR_FAREWELL_KICKED, or "
                    "with ORR_FAREWELL_HANDED_OVER");
    ORR_TRY(queue(self, (visit){.soul = handle, .farewell = farewell}));

    /* One that is turned away as it arrives is not to join in the meantime. */
    soul *s = self_may_write(self) == ORR_OK ? soul_at(self, handle) : NULL;
    if (s && !s->has_joined)
        s->holds++;
    return ORR_OK;
}
