#include "admission.h"

#include "handoff.h"
#include "plain_text.h"

enum {
    MIN_IDENTITY = 16,
    MAX_IDENTITY = 256,
};

static connection *connection_of_account(const net_self *self, uint64_t account)
{
    EACH_CONNECTION (c, self)
        if (c->account == account && (c->view.soul || c->is_joining))
            return c;
    return NULL;
}

void admission_join(net_self *self, connection *c, orr_player player)
{
    connection *old = connection_of_account(self, player.account);
    if (old && (old->is_joining || old->handoff.step == LEAVING)) {
        connection_end(self, c, WIRE_CLOSED, "the account is just now joining, or moving on");
        return;
    }
    if (old)
        connection_end(self, old, WIRE_REPLACED, "the account has connected again, from %s",
                       c->address);
    player.size = sizeof player;
    player.loads_levels = true;
    c->account = player.account;
    c->is_joining = true;
    if (self->souls->join(self->souls, &player) != ORR_OK)
        connection_end(self, c, WIRE_CLOSED, "%s", self->orr->error(self->orr));
}

static void join_by_token(net_self *self, connection *c, const char *name, wire_reader credential)
{
    token t;
    const char *why = NULL;
    const wire_reason reason = vault_redeem(&self->vault, credential, self->room, &t, &why);
    if (reason)
        connection_end(self, c, reason, "%s", why);
    else if (!plain_text_is_sound(t.name))
        connection_end(self, c, WIRE_MALFORMED, "the join token's name is not plain UTF-8");
    else
        admission_join(self, c,
                       (orr_player){.account = t.account, .name = *t.name ? t.name : name});
}

/* A client cannot choose the result, so it cannot take another's. The top half of the ids is left
 * to local players. */
static void join_by_identity(net_self *self, connection *c, const char *name, wire_reader identity)
{
    static const uint8_t purpose[] = "orrery account id";
    uint8_t hash[crypto_generichash_BYTES_MIN];
    if (identity.count && (identity.count < MIN_IDENTITY || identity.count > MAX_IDENTITY)) {
        connection_end(self, c, WIRE_MALFORMED, "a player's secret has %d to %d bytes",
                       MIN_IDENTITY, MAX_IDENTITY);
        return;
    }
    if (identity.count)
        crypto_generichash(hash, sizeof hash, identity.bytes, identity.count, purpose,
                           sizeof purpose - 1);
    else
        randombytes_buf(hash, sizeof hash);
    wire_reader bits = wire_read(hash, sizeof hash);
    admission_join(self, c, (orr_player){.account = wire_get_int(&bits, 8) >> 1 | 1, .name = name});
}

static void resume(net_self *self, connection *c, wire_reader credential)
{
    uint8_t room[WIRE_MAX_CLIENT_PACKET];
    wire_reader plain = vault_unseal(&self->vault, RESUME_TOKEN, credential, room);
    const orr_soul soul = wire_get_int(&plain, 8);
    const uint64_t account = wire_get_int(&plain, 8);
    const uint64_t serial = wire_get_int(&plain, 8);
    const orr_soul_info info = self_soul(self, soul);
    const seat *s = &self->seats[orr_owner_id(soul)];
    if (plain.has_failed)
        connection_end(self, c, WIRE_FORGED, "the resume token is not one of this server's");
    else if (info.account != account)
        connection_end(self, c, WIRE_EXPIRED, "the resume token's Soul has left");
    else if (s->soul == soul && serial < s->first_token)
        connection_end(self, c, WIRE_USED, "the resume token has been used");
    else
        admission_join(self, c, (orr_player){.account = account, .name = info.name});
}

void admission_hear_hello(net_self *self, connection *c, wire_reader *body)
{
    char name[NAME_BYTES];
    const uint64_t version = wire_get_n(body, UINT64_MAX);
    if (!body->has_failed && version != WIRE_VERSION) {
        connection_end(self, c, WIRE_OTHER_VERSION,
                       "the client speaks version %" PRIu64 " of the protocol, and the server %d",
                       version, WIRE_VERSION);
        return;
    }
    const uint64_t way = wire_get_int(body, 1);
    wire_get_text(body, name, sizeof name);
    const wire_reader credential = wire_get_bytes(body);
    if (body->has_failed || way > WIRE_KNOCK || !plain_text_is_sound(name))
        connection_end(self, c, WIRE_MALFORMED,
                       "the hello is malformed, or its name is not up to 31 bytes of plain UTF-8");
    else if (!self->flow_status.has_net)
        connection_end(self, c, WIRE_CLOSED, "no flow state that has .needs_net is in force");
    else if (way == WIRE_KNOCK)
        handoff_hear_knock(self, c, credential);
    else if (way == WIRE_RESUME)
        resume(self, c, credential);
    else if (self->vault.join.count)
        join_by_token(self, c, name, credential);
    else
        join_by_identity(self, c, name, credential);
}

static void put_resume_token(net_self *self, connection *c, wire_writer *to)
{
    wire_writer plain = {0};
    c->token = vault_next_serial(&self->vault);
    wire_put_int(&plain, c->view.soul, 8);
    wire_put_int(&plain, c->account, 8);
    wire_put_int(&plain, c->token, 8);
    vault_seal(&self->vault, RESUME_TOKEN, &plain, to);
    wire_free(&plain);
}

static void welcome(net_self *self, connection *c, orr_soul soul, bool is_resumed)
{
    orr_context *orr = self->orr;
    seat *s = &self->seats[orr_owner_id(soul)];
    *s = (seat){soul, c, s->soul == soul ? s->first_token : 0};
    c->view.soul = soul;
    c->is_joining = false;
    c->has_a_past |= is_resumed;
    harbour_admit(&self->harbour, c->view.link);
    connection_enter(self, c, ORR_SYNCHRONIZING);
    ++*(is_resumed ? &self->metrics->resumes : &self->metrics->joins);
    orr->log(orr, ORR_LOG_INFO, "owner %u %s over %s, from %s", orr_owner_id(soul),
             is_resumed ? "resumes" : "joins", c->view.transport, c->address);

    wire_writer *body = self_draft(self);
    wire_put_n(body, WIRE_VERSION);
    wire_put_text(body, self->room);
    wire_put_int(body, soul, 8);
    wire_put_int(body, c->account, 8);
    wire_put_n(body, (uint64_t)orr->frame->delta_ns);
    wire_put_n(body, orr->frame->id);
    wire_put_int(body, is_resumed, 1);
    put_resume_token(self, c, body);
    connection_tell(self, c, WIRE_WELCOME);
    connection_send(c, WIRE_RULES, self->rules.told.bytes, self->rules.told.count, true);
}

static void turn_away(net_self *self, connection *c, uint32_t obstacle)
{
    if (obstacle == ORR_LIMIT)
        connection_end(self, c, WIRE_FULL, "the server is full");
    else if (obstacle == ORR_CLOSED)
        connection_end(self, c, WIRE_CLOSED, "the server takes no players now");
    else
        connection_end(self, c, WIRE_DISMISSED, "the account is playing at the server itself");
}

void admission_note_coming(net_self *self, const orr_soul_event *event)
{
    const bool is_resumed = event->change == ORR_SOUL_RESUMED;
    if (!is_resumed && event->change != ORR_SOUL_CREATED && event->change != ORR_SOUL_TURNED_AWAY)
        return;
    connection *c = connection_of_account(self, event->account);
    if (c && c->is_joining && event->soul)
        welcome(self, c, event->soul, is_resumed);
    else if (c && c->is_joining)
        turn_away(self, c, event->reason);
    else if (!c && event->soul && self_soul(self, event->soul).loads_levels)
        self->souls->drop(self->souls, event->soul); /* its connection went as it was joining */
}

void admission_note_going(net_self *self, const orr_soul_event *event)
{
    connection *c = connection_of_soul(self, event->soul);
    if (c && event->change == ORR_SOUL_LEFT && event->reason != ORR_FAREWELL_MODE_ENDED)
        connection_end(self, c, WIRE_DISMISSED, "%s",
                       event->reason == ORR_FAREWELL_KICKED ? "the game has kicked the player"
                                                            : "the game has dismissed the player");
    else if (c && event->change == ORR_SOUL_DROPPED && self_soul(self, event->soul).is_dropped)
        connection_end(self, c, WIRE_CLOSED, "the game has dropped the player");
}
