#include "message.h"

#include "payload.h"
#include "soul.h"

#include <stdio.h>

/* One that a Soul has said waits as work that is deferred to its own plugin, in a row that has its
 * type. So the kernel hashes it, and migrates it in a swap. */
typedef struct message {
    entry head;
    orr_message_info info;
    const rules *owner;
    orr_callback callback;
    uint32_t bytes; /* of its payload */
    uint32_t row_bytes;
} message;

/* Only as much of it is sent as its payload needs. */
typedef struct envelope {
    char name[NAME_BYTES];
    orr_soul soul; /* from here on, it is also a message's row */
    char payload[MAX_MESSAGE_BYTES];
} envelope;

static orr_status receive(void *data, void *rows, uint32_t bytes)
{
    const message *m = data;
    orr_context *orr = m->head.member->orr;
    const flow_self *self = m->head.member->flow;
    for (char *row = rows; row < (char *)rows + bytes; row += m->row_bytes) {
        const soul *s = soul_at(self, *(const orr_soul *)(const void *)row);
        if (s && soul_is_waiting(self, s)) {
            ORR_TRY(orr->defer(orr, m->callback, row, m->row_bytes));
            continue;
        }
        if (!s || !soul_is_playing(s) || !m->info.receive || !rules_are_in_force(self, m->owner))
            continue;
        const void *payload = m->bytes ? row + sizeof(orr_soul) : NULL;
        orr_status status = payload_check(self, m->info.type, payload);
        if (status == ORR_OK)
            status = m->info.receive(orr, s->handle, payload);
        if (!payload_is_rejected(status)) {
            ORR_TRY(status);
            continue;
        }
        self->now->bad_messages++;
        orr->log(orr, ORR_LOG_DEBUG, "message \"%s\" from owner %u is dropped: %s", m->head.name,
                 orr_owner_id(s->handle), orr->error(orr));
    }
    return ORR_OK;
}

/* The kernel checks the type. */
static orr_status declare_row(orr_context *orr, const char *name, const orr_type *payload,
                              orr_closure *function, message *m)
{
    const uint32_t bytes = payload ? payload->row_bytes : 0;
    const orr_field fields[] = {
        {sizeof(orr_field), "soul", 0, sizeof(orr_soul), .kind = ORR_HANDLE},
        {payload ? sizeof(orr_field) : 0, "value", sizeof(orr_soul), bytes, ORR_STRUCT,
         .type = payload},
        {0}};
    m->bytes = bytes;
    m->row_bytes = (uint32_t)sizeof(orr_soul) * (1 + (bytes + 7) / 8);
    m->callback = orr->callback(orr, name);
    return orr->add_callback(
        orr, name, &(orr_type){sizeof(orr_type), m->row_bytes, "message", fields}, function, m);
}

orr_status message_add(const orr_slot *interface, const rules *owner, shelf where,
                       const orr_message_info *given)
{
    const flow_self *self = self_of(interface);
    const uint32_t lowest = where == MODES ? 128 : 16;
    orr_message_info info;
    entry *made = NULL;
    provider_copy_sized(&info, sizeof info, given);
    ORR_TRY(registry_make(interface, MESSAGES, info.name, sizeof(message), &made));
    if (info.number < lowest || info.number > UINT16_MAX)
        return FAIL(self->orr, ORR_INVALID,
                    "its number is %u; use 128 to 65535, as 0 to 15 are the engine's and 16 to 127 "
                    "the bundled mixins'",
                    info.number);
    if (info.type && info.type->row_bytes > MAX_MESSAGE_BYTES)
        return FAIL(self->orr, ORR_LIMIT, "it has %u bytes, and may have %d", info.type->row_bytes,
                    MAX_MESSAGE_BYTES);

    message *m = (message *)made;
    char name[2 * NAME_BYTES];
    m->info = info;
    m->info.size = sizeof info;
    m->owner = owner;
    snprintf(name, sizeof name, "%s/%s", owner->head.name, info.name);
    ORR_TRY(declare_row(interface->caller, name, info.type, receive, m));
    registry_shelve(made);
    return ORR_OK;
}

static orr_status find(const flow_self *self, const char *name, const void *payload, uint32_t bytes,
                       const message **found)
{
    const entry *e = registry_find(self, MESSAGES, name);
    while (e &&
           (strcmp(e->name, name) != 0 || !rules_are_in_force(self, ((const message *)e)->owner)))
        e = e->next;
    if (!(*found = (const message *)e))
        return FAIL(self->orr, ORR_NOT_FOUND,
                    "there is no message \"%.80s\" in the running mode, or in its mixins",
                    name ? name : "");
    if (bytes != (*found)->bytes || (bytes && !payload))
        return FAIL(self->orr, ORR_INVALID, "message \"%s\" has %u bytes, not %u", name,
                    (*found)->bytes, payload ? bytes : 0);
    return ORR_OK;
}

static void seal(envelope *e, orr_soul handle, const void *payload, uint32_t bytes)
{
    e->soul = handle;
    memset(e->payload + bytes, 0, (sizeof(orr_soul) - bytes % sizeof(orr_soul)) % sizeof(orr_soul));
    if (bytes)
        memcpy(e->payload, payload, bytes);
}

static orr_status say(const flow_self *self, orr_soul handle, const char *name, const void *payload,
                      uint32_t bytes)
{
    const message *m = NULL;
    envelope e;
    ORR_TRY(find(self, name, payload, bytes, &m));
    if (!m->info.receive)
        return FAIL(self->orr, ORR_REFUSED,
                    "message \"%s\" has no .receive, so no player can say it", name);
    seal(&e, handle, payload, bytes);
    return self->orr->defer(self->orr, m->callback, (char *)&e + offsetof(envelope, soul),
                            m->row_bytes);
}

/* What was right when it was sent may be out of date by now, so that is no failure. */
orr_status admit_message(orr_context *orr, void *payload, uint32_t bytes)
{
    const flow_self *self = orr->self;
    const envelope *e = payload;
    if (bytes < offsetof(envelope, payload) || !memchr(e->name, 0, NAME_BYTES))
        return FAIL(self->orr, ORR_INVALID, "only flow sends this");
    bytes -= (uint32_t)offsetof(envelope, payload);
    if (soul_at(self, e->soul) && say(self, e->soul, e->name, e->payload, bytes) != ORR_OK)
        soul_count_bad(self, e->soul, "a post");
    return ORR_OK;
}

orr_status message_say(const orr_souls *souls, orr_soul handle, const char *name,
                       const void *payload, uint32_t bytes)
{
    const flow_self *self = self_of(&souls->slot);
    orr_context *orr = self->orr;
    if (!provider_is_called_from_outside(orr))
        return say(self, handle, name, payload, bytes);

    /* The rules are the frame thread's to look at, so it is checked only as it is admitted. */
    envelope e;
    memset(e.name, 0, sizeof e.name);
    ORR_TRY(registry_take_name(self, "message", name, e.name));
    if (bytes > MAX_MESSAGE_BYTES || (bytes && !payload))
        return FAIL(self->orr, ORR_INVALID, "the payload is null, or has more than %d bytes",
                    MAX_MESSAGE_BYTES);
    seal(&e, handle, payload, bytes);
    return orr->post(orr, orr->callback(orr, "admit_message"), &e,
                     (uint32_t)offsetof(envelope, payload) + bytes);
}

static orr_status send(const flow_self *self, orr_audience audience, const orr_point *at,
                       const char *name, const void *payload, uint32_t bytes)
{
    const message *m = NULL;
    orr_message sent = {.size = sizeof sent, .payload = bytes ? payload : NULL, .at = at};
    ORR_TRY(self_may_read(self));
    ORR_TRY(find(self, name, payload, bytes, &m));
    ORR_TRY(soul_gather(self, audience, false, &sent.to));
    sent.info = &m->info;
    return sent.to.count ? self->orr->fire(self->orr, self->message, &sent, sizeof sent) : ORR_OK;
}

orr_status message_send(const orr_souls *souls, orr_audience audience, const char *name,
                        const void *payload, uint32_t bytes)
{
    return send(self_of(&souls->slot), audience, NULL, name, payload, bytes);
}

orr_status message_send_near(const orr_souls *souls, orr_point at, const char *name,
                             const void *payload, uint32_t bytes)
{
    return send(self_of(&souls->slot), ORR_EVERYONE, &at, name, payload, bytes);
}

/* Flow's copy, which has the size of today's struct. */
static const orr_message_info *info_of(const flow_self *self, const rules *owner, const char *name)
{
    const entry *e = self->shelves[MESSAGES];
    while (e && (((const message *)e)->owner != owner || strcmp(e->name, name) != 0))
        e = e->next;
    return e ? &((const message *)e)->info : NULL;
}

orr_status message_protocol(const orr_flow *flow, orr_protocol *protocol)
{
    const flow_self *self = self_of(&flow->slot);
    orr_protocol known = {0};
    size_t count = 0;
    ORR_TRY(self_may_read(self));
    const rules *mode = rules_running(self);
    if (!mode)
        return provider_answer(self->orr, protocol, &known, sizeof known);

    for (const entry *e = self->shelves[MESSAGES]; e; e = e->next)
        count++;
    const orr_message_info **all =
        self->orr->scratch(self->orr, count * sizeof(const orr_message_info *));
    if (!all)
        return ORR_NO_MEMORY;
    known =
        (orr_protocol){.messages = all, .input = mode->info.input, .loadout = mode->info.loadout};
    const lineup line = rules_line_up(self, mode);
    for (uint32_t i = 0; i < line.count; i++)
        ORR_EACH_ENTRY (orr_message_info, info, line.all[i]->info.messages)
            all[known.message_count++] = info_of(self, line.all[i], info->name);
    return provider_answer(self->orr, protocol, &known, sizeof known);
}
