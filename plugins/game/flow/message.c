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
    char name[NAME_BYTES]; /* "" for input */
    orr_soul soul;         /* from here on, it is also a message's row */
    char payload[MAX_MESSAGE_BYTES];
} envelope;

static orr_status receive(void *data, void *rows, uint32_t bytes)
{
    const message *m = data;
    orr_context *orr = m->head.member->orr;
    const flow_self *self = m->head.member->flow;
    for (char *row = rows; row < (char *)rows + bytes; row += m->row_bytes) {
        const soul *s = soul_at(self, *(const orr_soul *)(const void *)row);
        if (!s || !soul_is_playing(s) || !m->info.receive || !rules_are_in_force(self, m->owner))
            continue;
        const void *payload = m->bytes ? row + sizeof(orr_soul) : NULL;
        orr_status status = payload_check(self, m->info.type, payload);
        if (status == ORR_OK)
            status = m->info.receive(orr, s->handle, payload);
        if (status != ORR_INVALID && status != ORR_REFUSED && status != ORR_GONE) {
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
        return FAIL(self, ORR_INVALID,
                    "its number is %u; use 128 to 65535, as 0 to 15 are the engine's and 16 to 127 "
                    "the bundled mixins'",
                    info.number);
    if (info.type && info.type->row_bytes > MAX_MESSAGE_BYTES)
        return FAIL(self, ORR_LIMIT, "it has %u bytes, and may have %d", info.type->row_bytes,
                    MAX_MESSAGE_BYTES);

    message *m = (message *)made;
    char name[2 * NAME_BYTES];
    m->info = info;
    m->owner = owner;
    snprintf(name, sizeof name, "%s/%s", owner->head.name, info.name);
    ORR_TRY(declare_row(interface->caller, name, info.type, receive, m));
    registry_shelve(MESSAGES, made);
    return ORR_OK;
}

orr_status message_add_input(rules *mode)
{
    const flow_self *self = mode->head.member->flow;
    const orr_type *type = mode->info.input;
    ORR_TRY(
        registry_make_block(mode->head.member, mode->head.name, "/inputs", type, 0, &mode->inputs));
    if (type->row_bytes > MAX_INPUT_BYTES || payload_has_lists(type))
        return FAIL(self, ORR_LIMIT, "its .input may have %d bytes, and no string or list",
                    MAX_INPUT_BYTES);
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
        return FAIL(self, ORR_NOT_FOUND,
                    "there is no message \"%.80s\" in the running mode, or in its mixins",
                    name ? name : "");
    if (bytes != (*found)->bytes || (bytes && !payload))
        return FAIL(self, ORR_INVALID, "message \"%s\" has %u bytes, not %u", name, (*found)->bytes,
                    payload ? bytes : 0);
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
        return FAIL(self, ORR_REFUSED, "message \"%s\" has no .receive, so no player can say it",
                    name);
    seal(&e, handle, payload, bytes);
    return self->orr->defer(self->orr, m->callback, (char *)&e + offsetof(envelope, soul),
                            m->row_bytes);
}

static orr_status reach_input(const rules *mode, orr_soul handle, void **input)
{
    const uint32_t owner = orr_owner_id(handle);
    const uint32_t bytes = mode->info.input->row_bytes;
    if (owner >= mode->inputs->count)
        ORR_TRY(registry_reset_row(mode->head.member, mode->inputs, bytes, owner));
    *input = (char *)mode->inputs->rows + owner * bytes;
    return ORR_OK;
}

static orr_status set_input(const flow_self *self, orr_soul handle, const void *input,
                            uint32_t bytes)
{
    const rules *mode = rules_running(self);
    soul *s = NULL;
    void *row = NULL;
    ORR_TRY(soul_find_to_write(self, handle, &s));
    if (!mode || !mode->inputs)
        return FAIL(self, ORR_CLOSED, "no mode that has an .input is running");
    if (bytes != mode->info.input->row_bytes || !input)
        return FAIL(self, ORR_INVALID, "the input of mode \"%s\" has %u bytes, not %u",
                    mode->head.name, mode->info.input->row_bytes, input ? bytes : 0);
    ORR_TRY(payload_check(self, mode->info.input, input));
    if (!soul_is_playing(s))
        return ORR_OK;
    ORR_TRY(reach_input(mode, handle, &row));
    memcpy(row, input, bytes);
    return ORR_OK;
}

/* The rules are the frame thread's to look at, so it is checked only as it is admitted. */
static orr_status post(const flow_self *self, envelope *e, orr_soul handle, const void *payload,
                       uint32_t bytes)
{
    orr_context *orr = self->orr;
    if (bytes > MAX_MESSAGE_BYTES || (bytes && !payload))
        return FAIL(self, ORR_INVALID, "the payload is null, or has more than %d bytes",
                    MAX_MESSAGE_BYTES);
    seal(e, handle, payload, bytes);
    return orr->post(orr, orr->callback(orr, "admit_message"), e,
                     (uint32_t)offsetof(envelope, payload) + bytes);
}

/* What was right when it was sent may be out of date by now, so that is no failure. */
static orr_status open_envelope(const flow_self *self, const envelope *e, uint32_t bytes)
{
    orr_context *orr = self->orr;
    if (bytes < offsetof(envelope, payload) || !memchr(e->name, 0, NAME_BYTES))
        return FAIL(self, ORR_INVALID, "only flow sends this");
    bytes -= (uint32_t)offsetof(envelope, payload);
    if (!soul_at(self, e->soul))
        return ORR_OK;
    if ((e->name[0] ? say(self, e->soul, e->name, e->payload, bytes)
                    : set_input(self, e->soul, e->payload, bytes)) != ORR_OK) {
        self->now->bad_messages++;
        orr->log(orr, ORR_LOG_DEBUG, "a post from owner %u is dropped: %s", orr_owner_id(e->soul),
                 orr->error(orr));
    }
    return ORR_OK;
}

/* An input waits as visits do, so that it keeps its place among a thread's drops and joins. */
orr_status admit_message(orr_context *orr, void *payload, uint32_t bytes)
{
    if (bytes >= offsetof(envelope, payload) && !((const envelope *)payload)->name[0])
        return orr->defer(orr, orr->callback(orr, "take_input"), payload, bytes);
    return open_envelope(orr->self, payload, bytes);
}

orr_status take_input(orr_context *orr, void *payload, uint32_t bytes)
{
    return open_envelope(orr->self, payload, bytes);
}

orr_status message_say(const orr_souls *souls, orr_soul handle, const char *name,
                       const void *payload, uint32_t bytes)
{
    const flow_self *self = self_of(&souls->slot);
    if (!provider_is_called_from_outside(self->orr))
        return say(self, handle, name, payload, bytes);
    envelope e;
    memset(e.name, 0, sizeof e.name);
    ORR_TRY(registry_take_name(self, "message", name, e.name));
    return post(self, &e, handle, payload, bytes);
}

orr_status message_set_input(const orr_souls *souls, orr_soul handle, const void *input,
                             uint32_t bytes)
{
    const flow_self *self = self_of(&souls->slot);
    if (!provider_is_called_from_outside(self->orr))
        return set_input(self, handle, input, bytes);
    envelope e;
    memset(e.name, 0, sizeof e.name);
    return post(self, &e, handle, input, bytes);
}

orr_status message_send(const orr_souls *souls, orr_audience audience, const char *name,
                        const void *payload, uint32_t bytes)
{
    const flow_self *self = self_of(&souls->slot);
    const message *m = NULL;
    orr_message sent = {.size = sizeof sent, .payload = bytes ? payload : NULL};
    ORR_TRY(self_may_read(self));
    ORR_TRY(find(self, name, payload, bytes, &m));
    ORR_TRY(soul_gather(self, audience, false, &sent.to));
    sent.info = &m->info;
    return sent.to.count ? self->orr->fire(self->orr, self->message, &sent, sizeof sent) : ORR_OK;
}

orr_status message_reset_input(const flow_self *self, orr_soul handle)
{
    const rules *mode = rules_running(self);
    if (!mode || !mode->inputs || !mode->inputs->open)
        return ORR_OK;
    return registry_reset_row(mode->head.member, mode->inputs, mode->info.input->row_bytes,
                              orr_owner_id(handle));
}

orr_status message_input_of(const flow_self *self, orr_soul handle, const void **input)
{
    const rules *mode = rules_running(self);
    void *row = NULL;
    ORR_TRY(mode && mode->inputs && mode->inputs->open ? reach_input(mode, handle, &row) : ORR_OK);
    *input = row;
    return ORR_OK;
}
