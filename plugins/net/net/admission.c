#include "admission.h"

#include "handoff.h"
#include "ledger.h"
#include "plain_text.h"
#include "reunion.h"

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

bool admission_has_room(const net_self *self, uint64_t account, bool must_be_sure)
{
    uint32_t knocking = 0;
    uint32_t joining = 0;
    EACH_CONNECTION (c, self) {
        knocking += c->handoff.step == KNOCKING;
        joining += c->is_joining;
    }
    return (!knocking && !must_be_sure) || self->flow_status.vacancies > knocking + joining ||
           self->souls->find(self->souls, account, &(orr_soul){0}) == ORR_OK;
}

void admission_join(net_self *self, connection *c, orr_player player)
{
    connection *old = connection_of_account(self, player.account);
    if (old && (old->is_joining || old->handoff.step == LEAVING)) {
        connection_end(self, c, WIRE_CLOSED, "the account is just now joining, or moving on");
        return;
    }
    if (!c->has_a_past && !admission_has_room(self, player.account, false)) {
        connection_end(self, c, WIRE_FULL, "the last places are kept for players on their way");
        return;
    }
    if (old)
        connection_end(self, old, WIRE_REPLACED, "the account has connected again, from %s",
                       c->address);
    player.size = sizeof player;
    player.loads_levels = true;
    c->account = player.account;
    snprintf(c->name, sizeof c->name, "%s", player.name ? player.name : "");
    c->is_joining = true;
    if (self->souls->join(self->souls, &player) != ORR_OK)
        connection_end(self, c, WIRE_CLOSED, "%s", self->orr->error(self->orr));
}

static void join_by_token(net_self *self, connection *c, const char *name, wire_reader credential)
{
    token t;
    const char *why = NULL;
    const wire_reason reason = vault_redeem(&self->vault, credential, self->room, &t, &why);
    if (reason) {
        connection_end(self, c, reason, "%s", why);
        return;
    }
    c->join_token = self->vault.spent[self->vault.last_spent];
    ledger_note_spent(self);
    if (!plain_text_is_sound(t.name))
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
    char name[NAME_BYTES];
    wire_reader plain = vault_unseal(&self->vault, RESUME_TOKEN, credential, room);
    const orr_soul soul = wire_get_int(&plain, 8);
    const uint64_t account = wire_get_int(&plain, 8);
    const uint64_t serial = wire_get_int(&plain, 8);
    wire_get_text(&plain, name, sizeof name);
    const orr_soul_info info = self_soul(self, soul);
    const seat *s = &self->seats[orr_owner_id(soul)];
    if (plain.has_failed)
        connection_end(self, c, WIRE_FORGED, "the resume token is not one of this server's");
    else if (info.account != account && !reunion_invites(self, account, serial))
        connection_end(self, c, WIRE_EXPIRED, "the resume token's Soul has left");
    else if (info.account == account && s->soul == soul && serial < s->first_token)
        connection_end(self, c, WIRE_USED, "the resume token has been used");
    else
        admission_join(self, c, (orr_player){.account = account, .name = name});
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
    wire_put_text(&plain, c->name);
    vault_seal(&self->vault, RESUME_TOKEN, &plain, to);
    wire_free(&plain);
}

static void welcome(net_self *self, connection *c, orr_soul soul, bool is_resumed)
{
    orr_context *orr = self->orr;
    seat *s = &self->seats[orr_owner_id(soul)];
    c->forerunner = s->connection;
    *s = (seat){soul, c, s->soul == soul ? s->first_token : 0, c->account};
    c->view.soul = soul;
    c->is_joining = false;
    harbour_admit(&self->harbour, c->view.link);
    connection_enter(self, c, ORR_CONNECTION_SYNCHRONIZING);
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
    ledger_note_seat(self, soul);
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

static bool take_stranded(wire_writer *stranded, uint64_t account)
{
    for (size_t at = 0; at < stranded->count; at += 8) {
        wire_reader one = wire_read(stranded->bytes + at, 8);
        if (wire_get_int(&one, 8) == account) {
            memmove(stranded->bytes + at, stranded->bytes + (stranded->count -= 8), 8);
            return true;
        }
    }
    return false;
}

void admission_note_coming(net_self *self, const orr_soul_event *event)
{
    const bool is_resumed = event->change == ORR_SOUL_RESUMED;
    if (!is_resumed && event->change != ORR_SOUL_CREATED && event->change != ORR_SOUL_TURNED_AWAY)
        return;
    const orr_soul_info info = self_soul(self, event->soul);
    if (info.is_local)
        return;
    const bool has_a_past = take_stranded(&self->stranded, event->account) || is_resumed;
    connection *c = connection_of_account(self, event->account);
    if (c && c->is_joining && event->soul) {
        c->has_a_past |= has_a_past;
        welcome(self, c, event->soul, is_resumed);
    } else if (c && c->is_joining) {
        turn_away(self, c, event->reason);
    } else if (!c && info.loads_levels) { /* its connection went as it was joining */
        if (has_a_past)
            self->souls->drop(self->souls, event->soul);
        else
            self->souls->leave(self->souls, event->soul, ORR_FAREWELL_QUIT);
    }
}

void admission_note_going(net_self *self, const orr_soul_event *event)
{
    connection *c = connection_of_soul(self, event->soul);
    if (event->change == ORR_SOUL_LEFT && event->reason != ORR_FAREWELL_MODE_ENDED)
        ledger_vacate(self, event->soul);
    if (event->change == ORR_SOUL_LEFT && event->reason == ORR_FAREWELL_KICKED)
        reunion_forget(self, event->account);
    if (c && event->change == ORR_SOUL_LEFT && event->reason != ORR_FAREWELL_MODE_ENDED)
        connection_end(self, c, WIRE_DISMISSED, "%s",
                       event->reason == ORR_FAREWELL_KICKED ? "the game has kicked the player"
                                                            : "the game has dismissed the player");
    else if (c && event->change == ORR_SOUL_DROPPED && self_soul(self, event->soul).is_dropped)
        connection_end(self, c, WIRE_CLOSED, "the game has dropped the player");
}
