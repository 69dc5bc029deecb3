#include "soul.h"

#include "construct.h"
#include "directory.h"
#include "input.h"
#include "loadout.h"
#include "luggage.h"
#include "message.h"
#include "presence.h"

#include <inttypes.h>

soul *soul_after(const flow_self *self, const soul *s)
{
    soul *all = self->roster->rows;
    for (size_t owner = s ? (size_t)(s - all) + 1 : 1; owner < self->roster->count; owner++)
        if (all[owner].handle)
            return &all[owner];
    return NULL;
}

soul *soul_at(const flow_self *self, orr_soul handle)
{
    soul *all = self->roster->rows;
    const uint32_t owner = orr_owner_id(handle);
    return handle && owner < self->roster->count && all[owner].handle == handle ? &all[owner]
                                                                                : NULL;
}

orr_status soul_find_to_read(const flow_self *self, orr_soul handle, soul **found)
{
    ORR_TRY(self_may_read(self));
    *found = soul_at(self, handle);
    return *found ? ORR_OK : FAIL(self->orr, ORR_GONE, "the Soul is null, or has left");
}

orr_status soul_find_to_write(const flow_self *self, orr_soul handle, soul **found)
{
    ORR_TRY(self_may_write(self));
    return soul_find_to_read(self, handle, found);
}

orr_status soul_announce(const flow_self *self, const soul *s, uint32_t change, uint32_t reason)
{
    return self->orr->emit(self->orr, self->soul,
                           &(orr_soul_event){s->handle, s->account, change, reason}, 1);
}

bool soul_is_waiting(const flow_self *self, const soul *s)
{
    return s->is_waiting && rules_are_paused(self);
}

void soul_count_bad(const flow_self *self, orr_soul handle, const char *what)
{
    orr_context *orr = self->orr;
    self->now->bad_messages++;
    orr->log(orr, ORR_LOG_DEBUG, "%s from owner %u is dropped: %s", what, orr_owner_id(handle),
             orr->error(orr));
}

/* Looking. */

orr_status soul_gather(const flow_self *self, orr_audience audience, bool with_dropped,
                       orr_soul_list *list)
{
    soul *one = NULL;
    if (audience < ORR_TEAM(0)) {
        ORR_TRY(soul_find_to_read(self, audience, &one));
        *list = (orr_soul_list){&one->handle, with_dropped || !one->is_dropped};
        return ORR_OK;
    }
    orr_soul *souls = self->orr->scratch(self->orr, self->roster->count * sizeof *souls);
    if (!souls)
        return ORR_NO_MEMORY;
    *list = (orr_soul_list){souls, 0};
    EACH_SOUL (s, self)
        if ((s->has_joined || audience == ORR_EVERY_SOUL) && (with_dropped || !s->is_dropped) &&
            (audience >= ORR_EVERY_SOUL || audience == ORR_TEAM(s->team)))
            souls[list->count++] = s->handle;
    return ORR_OK;
}

static orr_status list_souls(const orr_souls *souls, orr_audience audience, orr_soul_list *list)
{
    ORR_TRY(self_may_read(self_of(&souls->slot)));
    return soul_gather(self_of(&souls->slot), audience, true, list);
}

static orr_status find(const orr_souls *souls, uint64_t account, orr_soul *handle)
{
    const flow_self *self = self_of(&souls->slot);
    ORR_TRY(self_may_read(self));
    const soul *s = directory_find(self, account);
    if (!s)
        return FAIL(self->orr, ORR_NOT_FOUND, "account %" PRIu64 " has no Soul", account);
    *handle = s->handle;
    return ORR_OK;
}

static orr_status get(const orr_souls *souls, orr_soul handle, orr_soul_info *info)
{
    const flow_self *self = self_of(&souls->slot);
    soul *s = NULL;
    ORR_TRY(soul_find_to_read(self, handle, &s));
    const orr_soul_info known = {.account = s->account,
                                 .name = s->name,
                                 .team = s->team,
                                 .body = s->body,
                                 .is_local = s->is_local,
                                 .has_joined = s->has_joined,
                                 .is_dropped = s->is_dropped,
                                 .farewell = s->farewell,
                                 .loads_levels = s->loads_levels,
                                 .is_approved = s->has_arrived && !s->holds,
                                 .lag_frames = s->lag_frames};
    return provider_answer(self->orr, info, &known, sizeof known);
}

/* Records. */

typedef struct newest_row {
    orr_soul soul;
} newest_row;

ORR_TYPE(newest_type, newest_row, ORR_FIELD(newest_row, soul, ORR_HANDLE));

static orr_status declare_record(const orr_souls *souls, const orr_type *type)
{
    const flow_self *self = self_of(&souls->slot);
    member *m = NULL;
    ORR_TRY(registry_enrol(&souls->slot, &m));
    if (m->records || !type)
        return FAIL(self->orr, ORR_INVALID, "a plugin declares one record, which needs a type");
    m->record_type = type;
    m->record_bytes = type->row_bytes;
    ORR_TRY(registry_make_block(m, "souls", "/newest", &newest_type, 1, &m->newest));
    return registry_make_block(m, "souls", "", type, 1, &m->records);
}

/* A Soul's handle is greater than that of any before it. */
static orr_status reset_records_of(const flow_self *self, const member *m)
{
    orr_soul *newest = m->records && m->records->is_open ? m->newest->rows : NULL;
    if (!newest || *newest == self->now->newest_soul)
        return ORR_OK;
    EACH_SOUL (s, self)
        if (s->handle > *newest)
            ORR_TRY(registry_reset_row(m, m->records, m->record_bytes, orr_owner_id(s->handle)));
    *newest = self->now->newest_soul;
    return ORR_OK;
}

orr_status soul_reset_records(const flow_self *self)
{
    for (const member *m = self->members; m; m = m->next)
        ORR_TRY(reset_records_of(self, m));
    return ORR_OK;
}

orr_status soul_give_records(const flow_self *self, const soul *s)
{
    for (const member *m = self->members; m; m = m->next) {
        orr_soul *newest = m->records && m->records->is_open ? m->newest->rows : NULL;
        if (!newest || *newest != self->now->newest_soul)
            continue;
        ORR_TRY(registry_reset_row(m, m->records, m->record_bytes, orr_owner_id(s->handle)));
        *newest = s->handle;
    }
    self->now->newest_soul = s->handle;
    return soul_reset_records(self);
}

static orr_status find_record(const orr_souls *souls, orr_soul handle, void *record)
{
    const flow_self *self = self_of(&souls->slot);
    soul *s = NULL;
    ORR_TRY(soul_find_to_read(self, handle, &s));
    const member *m = self->members;
    while (m && m->orr != souls->slot.caller)
        m = m->next;
    if (!m || !m->records)
        return FAIL(self->orr, ORR_INVALID,
                    "plugin \"%s\" has no record; call declare_record in its attach",
                    souls->slot.caller->name);

    /* The plugin may have started after Souls had come. All get rows at once, so that none moves.
     * Where nothing may be written, row 0 stands in: it is no Soul's, and has the initial values.
     */
    size_t owner = orr_owner_id(handle);
    const bool is_stale = m->records->count && handle > *(const orr_soul *)m->newest->rows;
    if (is_stale && self_may_write(self) != ORR_OK)
        owner = 0;
    else if (is_stale)
        ORR_TRY(reset_records_of(self, m));
    if (owner >= m->records->count)
        ORR_TRY(m->orr->resize(m->orr, m->records, self->roster->count));
    const void *row = (char *)m->records->rows + owner * m->record_bytes;
    memcpy(record, &row, sizeof row);
    return ORR_OK;
}

/* The mode's side. */

static orr_status change_holds(const orr_souls *souls, orr_soul handle, int change)
{
    const flow_self *self = self_of(&souls->slot);
    soul *s = NULL;
    ORR_TRY(soul_find_to_write(self, handle, &s));
    if (s->has_joined || (change < 0 && s->holds == 0))
        return FAIL(self->orr, ORR_REFUSED, "the Soul %s",
                    s->has_joined ? "has joined already" : "is not being held");
    s->holds += (uint32_t)change;
    return ORR_OK;
}

static orr_status hold(const orr_souls *souls, orr_soul handle)
{
    return change_holds(souls, handle, 1);
}

static orr_status approve(const orr_souls *souls, orr_soul handle)
{
    return change_holds(souls, handle, -1);
}

static orr_status set_grace(const orr_souls *souls, orr_soul handle, int64_t grace_ns)
{
    const flow_self *self = self_of(&souls->slot);
    soul *s = NULL;
    ORR_TRY(soul_find_to_write(self, handle, &s));
    if (!s->is_dropped)
        return FAIL(self->orr, ORR_REFUSED,
                    "the Soul is not dropped; set its grace period in on_dropped");
    if (grace_ns < 0)
        return FAIL(self->orr, ORR_INVALID, "a grace period is 0 or more, not %" PRId64 "ns",
                    grace_ns);
    presence_set_grace(self, s, grace_ns);
    return ORR_OK;
}

static orr_status set_team(const orr_souls *souls, orr_soul handle, uint32_t team)
{
    soul *s = NULL;
    ORR_TRY(soul_find_to_write(self_of(&souls->slot), handle, &s));
    s->team = team;
    return ORR_OK;
}

static orr_status claim_body(const orr_souls *souls, orr_soul handle, orr_construct body)
{
    const flow_self *self = self_of(&souls->slot);
    soul *s = NULL;
    slot *place = NULL;
    ORR_TRY(soul_find_to_write(self, handle, &s));
    ORR_TRY(construct_find(self, body, &place));
    if (!soul_is_playing(s))
        return FAIL(self->orr, ORR_REFUSED, "the Soul %s",
                    s->is_dropped ? "is dropped" : "has not joined the mode");
    if (s->body || place->soul || place->is_dying)
        return FAIL(self->orr, ORR_REFUSED, "%s",
                    s->body       ? "the Soul has a Body; release that first"
                    : place->soul ? "the construct is another Soul's Body"
                                  : "the construct is being destroyed");
    ORR_TRY(soul_announce(self, s, ORR_SOUL_BODY_CONFIRMED, 0));
    s->body = body;
    place->soul = handle;
    return rules_tell(self, ON_BODY_CONFIRMED, (errand){.soul = handle, .body = body});
}

orr_status soul_release_body(const flow_self *self, soul *s)
{
    const orr_construct body = s->body;
    slot *place = NULL;
    if (!body)
        return ORR_OK;
    s->body = 0;
    ORR_TRY(construct_find(self, body, &place));
    place->soul = 0;
    ORR_TRY(soul_announce(self, s, ORR_SOUL_BODY_LOST, 0));
    return rules_tell(self, ON_BODY_LOST, (errand){.soul = s->handle, .body = body});
}

static orr_status release_body(const orr_souls *souls, orr_soul handle)
{
    soul *s = NULL;
    ORR_TRY(soul_find_to_write(self_of(&souls->slot), handle, &s));
    return soul_release_body(self_of(&souls->slot), s);
}

static orr_status refuse_body(const orr_souls *souls, orr_soul handle, uint32_t reason)
{
    soul *s = NULL;
    ORR_TRY(soul_find_to_write(self_of(&souls->slot), handle, &s));
    return soul_announce(self_of(&souls->slot), s, ORR_SOUL_BODY_REFUSED, reason);
}

const orr_souls soul_interface = {
    .join = presence_join,
    .drop = presence_drop,
    .leave = presence_leave,
    .say = message_say,
    .set_input = input_set,
    .find = find,
    .list = list_souls,
    .get = get,
    .declare_record = declare_record,
    .record = find_record,
    .hold = hold,
    .approve = approve,
    .set_grace = set_grace,
    .set_team = set_team,
    .claim_body = claim_body,
    .release_body = release_body,
    .refuse_body = refuse_body,
    .send = message_send,
    .send_near = message_send_near,
    .hand_over = luggage_hand_over,
    .level_ready = loadout_send,
    .enter = presence_enter,
    .steer = input_steer,
};
