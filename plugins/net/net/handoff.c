#include "handoff.h"

#include "admission.h"
#include "plain_text.h"
#include "udp_address.h"

#define GAPS ", \t"

/* What a URL may be is its carrier's to say. */
static bool is_address(const char *start, size_t length)
{
    char text[512];
    snprintf(text, sizeof text, "%.*s", (int)length, start);
    const char *scheme_end = strstr(text, "://");
    return length < sizeof text && (scheme_end ? scheme_end > text && scheme_end[3]
                                               : udp_address_parse(text, &(udp_address){0}));
}

/* Gives how many there are. `w` may be null. */
static uint32_t put_addresses(wire_writer *w, const char *text)
{
    uint32_t count = 0;
    for (size_t length = 0; *(text += strspn(text, GAPS)); text += length, count++) {
        length = strcspn(text, GAPS);
        if (w)
            wire_put_bytes(w, text, length);
    }
    return count;
}

static orr_status check_addresses(orr_context *orr, const orr_entry *server)
{
    const char *text = server->text + strspn(server->text, GAPS);
    if (put_addresses(NULL, text) > WIRE_MAX_ADDRESSES)
        return orr->reject(orr, server->key, "a client takes at most %d addresses; leave some out",
                           WIRE_MAX_ADDRESSES);
    do {
        const size_t length = strcspn(text, GAPS);
        if (!is_address(text, length))
            return orr->reject(orr, server->key,
                               "\"%.*s\" is not HOST:PORT, HOST:PORT/KEY or a URL; give its "
                               "addresses, as in 10.0.0.2:7777, wss://example.org",
                               (int)length, text);
        text += length + strspn(text + length, GAPS);
    } while (*text);
    return ORR_OK;
}

orr_status handoff_check_settings(const net_self *self)
{
    orr_context *orr = self->orr;
    ORR_EACH_ENTRY (orr_entry, server, self->server) {
        if (!*self->handoff_secret_file)
            return orr->reject(orr, server->key,
                               "it needs a handoff_secret_file, as that server does");
        ORR_TRY(check_addresses(orr, server));
    }
    return ORR_OK;
}

static void tell_sealed(net_self *self, connection *c, wire_step step, wire_writer *plain)
{
    wire_put_int(self_draft(self), step, 1);
    vault_seal(&self->vault, step == WIRE_TICKET ? TICKET : ACCEPTANCE, plain, &self->draft);
    connection_tell(self, c, WIRE_HANDOFF);
    wire_free(plain);
}

static void stay(const net_self *self, connection *c, const char *why)
{
    self->orr->log(self->orr, ORR_LOG_WARNING, "owner %u stays, and does not go to \"%s\": %s",
                   orr_owner_id(c->view.soul), c->handoff.server, why);
    c->handoff.step = STAYING;
}

static void put_pass(const net_self *self, const connection *c, wire_writer *to)
{
    wire_writer plain = {0};
    wire_put_int(&plain, c->account, 8);
    vault_seal(&self->vault, PASS, &plain, to);
    wire_free(&plain);
}

void handoff_offer(net_self *self, orr_soul soul, const char *server)
{
    connection *c = connection_of_soul(self, soul);
    if (!c || c->handoff.step == LEAVING)
        return;
    c->handoff = (handoff){.step = OFFERED, .offered_ns = self->now_ns};
    snprintf(c->handoff.server, sizeof c->handoff.server, "%s", server);
    ORR_EACH_ENTRY (orr_entry, known, self->server) {
        if (strcmp(known->name, server) != 0)
            continue;
        wire_writer *body = self_draft(self);
        wire_put_int(body, WIRE_OFFER, 1);
        wire_put_text(body, server);
        wire_put_n(body, put_addresses(NULL, known->text));
        put_addresses(body, known->text);
        put_pass(self, c, body);
        connection_tell(self, c, WIRE_HANDOFF);
        return;
    }
    stay(self, c, "the config has no [net] server.NAME for it");
}

/* So one player keeps one place, however often they knock. */
static void end_knocks_of(net_self *self, uint64_t account)
{
    EACH_CONNECTION (c, self)
        if (c->handoff.step == KNOCKING && c->handoff.account == account)
            connection_end(self, c, WIRE_REPLACED, "the account has knocked again");
}

void handoff_hear_knock(net_self *self, connection *c, wire_reader credential)
{
    uint8_t room[WIRE_MAX_CLIENT_PACKET];
    wire_reader pass = vault_unseal(&self->vault, PASS, credential, room);
    const uint64_t account = wire_get_int(&pass, 8);
    if (!self->vault.handoff.count) {
        connection_end(self, c, WIRE_CLOSED, "this server has no [net] handoff_secret_file");
        return;
    }
    if (pass.has_failed) {
        connection_end(self, c, WIRE_FORGED,
                       "the pass is forged, or the two servers have different handoff secrets");
        return;
    }
    end_knocks_of(self, account);
    orr_soul namesake = 0;
    self->souls->find(self->souls, account, &namesake);
    if (self_soul(self, namesake).is_local) {
        connection_end(self, c, WIRE_DISMISSED, "the account is playing at the server itself");
        return;
    }
    if (!admission_has_room(self, account, true)) {
        connection_end(self, c, WIRE_FULL, "the server is full, or takes no players now");
        return;
    }
    wire_writer plain = {0};
    c->handoff.step = KNOCKING;
    c->handoff.account = account;
    c->since_ns = self->now_ns;
    randombytes_buf(c->handoff.nonce, sizeof c->handoff.nonce);
    wire_put_raw(&plain, c->handoff.nonce, sizeof c->handoff.nonce);
    wire_put_int(&plain, account, 8);
    wire_put_text(&plain, self->room);
    tell_sealed(self, c, WIRE_ACCEPTANCE, &plain);
}

/* Half of the time for which the new server waits is left for the ticket. */
static void take_acceptance(net_self *self, connection *c, wire_reader plain)
{
    char room[NAME_BYTES];
    const wire_reader nonce = wire_get_raw(&plain, sizeof c->handoff.nonce);
    const uint64_t account = wire_get_int(&plain, 8);
    wire_get_text(&plain, room, sizeof room);
    const bool is_late = self->now_ns - c->handoff.offered_ns > self->handshake_timeout / 2;
    const char *flaw = NULL;
    if (plain.has_failed || account != c->account)
        flaw = "the acceptance is forged, or is for another account";
    else if (strcmp(room, c->handoff.server) != 0)
        flaw = "the server that answered has another [net] room";
    else if (is_late)
        flaw = "the acceptance came too late";
    else if (self->souls->leave(self->souls, c->view.soul, ORR_FAREWELL_HANDED_OVER) != ORR_OK)
        flaw = self->orr->error(self->orr);
    if (flaw) {
        stay(self, c, flaw);
        connection_refuse(self, c, WIRE_HANDOFF, is_late ? WIRE_EXPIRED : WIRE_FORGED);
        return;
    }
    memcpy(c->handoff.nonce, nonce.bytes, nonce.count);
    c->handoff.step = LEAVING;
}

void handoff_issue(net_self *self, orr_soul soul, const orr_player *player)
{
    connection *c = connection_of_soul(self, soul);
    wire_writer plain = {0};
    if (!c || c->handoff.step != LEAVING) {
        self->orr->log(self->orr, ORR_LOG_WARNING,
                       "account %" PRIu64 " has been handed over, but no client took its ticket",
                       player->account);
        return;
    }
    wire_put_raw(&plain, c->handoff.nonce, sizeof c->handoff.nonce);
    wire_put_int(&plain, player->account, 8);
    wire_put_text(&plain, player->name);
    wire_put_bytes(&plain, player->luggage, player->luggage_bytes);
    tell_sealed(self, c, WIRE_TICKET, &plain);
    self->metrics->handoffs++;
    connection_end(self, c, WIRE_HANDED_OVER, "the player goes on to \"%s\"", c->handoff.server);
}

static void take_ticket(net_self *self, connection *c, wire_reader plain)
{
    char name[NAME_BYTES];
    const wire_reader nonce = wire_get_raw(&plain, sizeof c->handoff.nonce);
    orr_player player = {.account = wire_get_int(&plain, 8), .name = name};
    wire_get_text(&plain, name, sizeof name);
    const wire_reader luggage = wire_get_bytes(&plain);
    player.luggage = luggage.count ? luggage.bytes : NULL;
    player.luggage_bytes = (uint32_t)luggage.count;
    c->handoff.step = STAYING;
    c->has_a_past = true;
    if (plain.has_failed)
        connection_end(self, c, WIRE_FORGED, "the ticket is forged");
    else if (sodium_memcmp(nonce.bytes, c->handoff.nonce, nonce.count) != 0)
        connection_end(self, c, WIRE_USED, "the ticket is for another connection");
    else
        admission_join(self, c, player);
}

static void take_failure(const net_self *self, connection *c, wire_reader text)
{
    char why[160];
    snprintf(why, sizeof why, "the client says: %.*s", (int)text.count, (const char *)text.bytes);
    stay(self, c, plain_text_is_sound(why) ? why : "the client could not reach it");
}

void handoff_hear(net_self *self, connection *c, wire_reader *body)
{
    uint8_t room[WIRE_MAX_CLIENT_PACKET];
    const uint64_t step = wire_get_int(body, 1);
    if (step > WIRE_FAILURE) /* a later release's */
        return;
    const wire_reader bytes = wire_get_bytes(body);
    if (!connection_is_sound(self, c, body, "handoff"))
        return;
    if (step == WIRE_TICKET && c->handoff.step == KNOCKING)
        take_ticket(self, c, vault_unseal(&self->vault, TICKET, bytes, room));
    else if (step == WIRE_ACCEPTANCE && c->handoff.step == OFFERED)
        take_acceptance(self, c, vault_unseal(&self->vault, ACCEPTANCE, bytes, room));
    else if (step == WIRE_FAILURE && c->handoff.step == OFFERED)
        take_failure(self, c, bytes);
    else if (c->view.soul)
        connection_refuse(self, c, WIRE_HANDOFF, WIRE_WRONG_STATE);
    else
        connection_end(self, c, WIRE_WRONG_STATE, "a ticket is for a connection that has knocked");
}
