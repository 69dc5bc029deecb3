#include "reunion.h"

#include "ledger.h"
#include "staging.h"

#define INVITATION_NS (60 * ORR_SECOND)

/* For a player who had a Soul as the world moved. */
typedef struct invitation {
    uint64_t account;
    uint64_t first_token;
    int64_t until_ns;
} invitation;

#define EACH_INVITATION(i, self)                                                                   \
    for (size_t at = 0; at < (self)->invitations.count / sizeof(invitation); at++)                 \
        for (invitation *i = (invitation *)(void *)(self)->invitations.bytes + at; i; (i) = NULL)

/* A recovery goes back no further than the last commit, so all that clients know still holds. */
orr_status reunion_note_restored(orr_context *orr)
{
    net_self *self = orr->self;
    const uint64_t frame = orr->frame->id;
    staging_discard(self);
    self->has_moved |= self->committed_frame ? frame < self->committed_frame : frame > 0;
    return ORR_OK;
}

orr_status reunion_discard(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    net_self *self = orr->self;
    staging_discard(self);
    self->has_moved = true;
    return orr->read(orr, self->soul_events, &(orr_events){0});
}

bool reunion_invites(const net_self *self, uint64_t account, uint64_t serial)
{
    EACH_INVITATION (i, self)
        if (i->account == account && serial >= i->first_token && self->now_ns < i->until_ns)
            return true;
    return false;
}

void reunion_forget(net_self *self, uint64_t account)
{
    EACH_INVITATION (i, self)
        if (i->account == account)
            i->until_ns = 0;
}

/* One whose Soul is here is invited too, as the next rewind may come before they are back. */
static void invite_all(net_self *self)
{
    bool is_any_good = false;
    EACH_INVITATION (i, self)
        is_any_good |= self->now_ns < i->until_ns;
    if (!is_any_good)
        wire_clear(&self->invitations);
    for (seat *s = self->seats; s < self->seats + MAX_OWNERS; s++) {
        if (!s->account)
            continue;
        const invitation fresh = {s->account, s->first_token, self->now_ns + INVITATION_NS};
        wire_put_raw(&self->invitations, &fresh, sizeof fresh);
        s->connection = NULL;
        if (self_soul(self, s->soul).account != s->account)
            ledger_vacate(self, s->soul);
    }
}

static void drop_all(const net_self *self)
{
    orr_soul_list all = {0};
    self->souls->list(self->souls, ORR_EVERY_SOUL, &all);
    for (uint32_t i = 0; i < all.count; i++) {
        const orr_soul_info info = self_soul(self, all.souls[i]);
        if (info.loads_levels && !info.is_local && !info.is_dropped)
            self->souls->drop(self->souls, all.souls[i]);
    }
}

/* One that has had no welcome could not resume, so it stays, and its join is made again. */
static void begin_again(net_self *self, connection *c)
{
    const orr_player player = {sizeof player, c->account, c->name, .loads_levels = true};
    if (c->view.soul) {
        c->view.soul = 0;
        connection_end(self, c, WIRE_CLOSED, "the world has been rewound");
    } else if (c->is_joining && self->souls->join(self->souls, &player) != ORR_OK) {
        connection_end(self, c, WIRE_CLOSED, "%s", self->orr->error(self->orr));
    }
}

void reunion_tend(net_self *self, orr_events *events)
{
    if (!self->committed_frame)
        ledger_open(self);
    self->committed_frame = self->orr->frame->id;
    if (!self->has_moved)
        return;
    self->has_moved = false;
    self->chart.stage = events->count = 0; /* a stage's number may come again, for another level */
    staging_discard(self);
    wire_clear(&self->stranded);
    invite_all(self);
    drop_all(self);
    EACH_CONNECTION (c, self)
        begin_again(self, c);
}
