#include "luggage.h"

#include "registry.h"

enum {
    VERSION = 1,
    LENGTH_BYTES = 2,
};

typedef struct trunk {
    size_t used;
    unsigned char bytes[ORR_MAX_LUGGAGE];
} trunk;

/* The one with a record whose name comes next, so that the order of attaching shows nowhere. */
static const member *owner_after(const flow_self *self, const char *name)
{
    const member *next = NULL;
    for (const member *m = self->members; m; m = m->next)
        if (m->records && m->records->is_open && strcmp(m->orr->name, name) > 0 &&
            (!next || strcmp(m->orr->name, next->orr->name) < 0))
            next = m;
    return next;
}

static orr_status pack_record(const flow_self *self, const member *m, const soul *s, trunk *t)
{
    const size_t name_bytes = strlen(m->orr->name) + 1;
    const size_t start = t->used + name_bytes + LENGTH_BYTES;
    const size_t owner = orr_owner_id(s->handle);
    size_t bytes = 0;
    if (s->handle > *(const orr_soul *)m->newest->rows)
        return ORR_OK; /* its plugin has come since the Soul did, and has not looked at it */
    if (start > sizeof t->bytes)
        return ORR_LIMIT;
    ORR_TRY(self->records->encode(self->records, m->record_type,
                                  (char *)m->records->rows + owner * m->record_bytes, 1,
                                  t->bytes + start, sizeof t->bytes - start, &bytes));
    memcpy(t->bytes + t->used, m->orr->name, name_bytes);
    t->bytes[start - 2] = (unsigned char)bytes;
    t->bytes[start - 1] = (unsigned char)(bytes >> 8);
    t->used = start + bytes;
    return ORR_OK;
}

static orr_status pack(const flow_self *self, const soul *s, trunk *t)
{
    t->used = 1;
    t->bytes[0] = VERSION;
    for (const member *m = owner_after(self, ""); m; m = owner_after(self, m->orr->name)) {
        const orr_status status = pack_record(self, m, s, t);
        if (status == ORR_LIMIT)
            return FAIL(self->orr, ORR_LIMIT,
                        "with that of \"%s\", the records of owner %u take more than %d bytes; "
                        "keep less in them",
                        m->orr->name, orr_owner_id(s->handle), ORR_MAX_LUGGAGE);
        ORR_TRY(status);
    }
    return ORR_OK;
}

static orr_status offer(const flow_self *self, const soul *s, const char *server)
{
    orr_handover handover = {.size = sizeof handover, .soul = s->handle, .server = server};
    return self->orr->fire(self->orr, self->handing_over, &handover, sizeof handover);
}

orr_status luggage_hand_over(const orr_souls *souls, orr_soul handle, const char *server)
{
    const flow_self *self = self_of(&souls->slot);
    soul *s = NULL;
    trunk t;
    ORR_TRY(soul_find_to_read(self, handle, &s));
    ORR_TRY(registry_take_name(self, "server", server, (char[NAME_BYTES]){0}));
    ORR_TRY(pack(self, s, &t));
    return offer(self, s, server);
}

orr_status luggage_hand_over_all(const flow_self *self, const char *server)
{
    orr_context *orr = self->orr;
    trunk t;
    EACH_SOUL (s, self) {
        if (!s->loads_levels)
            continue;
        if (pack(self, s, &t) == ORR_OK)
            ORR_TRY(offer(self, s, server));
        else
            orr->log(orr, ORR_LOG_WARNING, "a Soul is not offered to \"%s\": %s", server,
                     orr->error(orr));
    }
    return ORR_OK;
}

orr_status luggage_send(const flow_self *self, const soul *s)
{
    orr_context *orr = self->orr;
    trunk t;
    const bool is_packed = pack(self, s, &t) == ORR_OK;
    if (!is_packed)
        orr->log(orr, ORR_LOG_ERROR, "a Soul is handed over without its records: %s",
                 orr->error(orr));
    const orr_player player = {.size = sizeof player,
                               .account = s->account,
                               .name = s->name,
                               .loads_levels = s->loads_levels,
                               .luggage = is_packed ? t.bytes : NULL,
                               .luggage_bytes = is_packed ? (uint32_t)t.used : 0};
    orr_handover handover = {.size = sizeof handover, .soul = s->handle, .player = &player};
    return orr->fire(orr, self->handed_over, &handover, sizeof handover);
}

/* It is decoded aside, so that a failure leaves the record as it was. */
static orr_status unpack_record(const flow_self *self, const soul *s, const char *plugin,
                                const void *encoded, size_t bytes)
{
    const size_t owner = orr_owner_id(s->handle);
    const member *m = self->members;
    uint32_t count = 0;
    while (m && strcmp(m->orr->name, plugin) != 0)
        m = m->next;
    if (!m || !m->records || !m->records->is_open)
        return ORR_OK;
    const orr_decoding to = {.size = sizeof to,
                             .room = 1,
                             .rows = self->orr->scratch(self->orr, m->record_bytes),
                             .type = m->record_type,
                             .owner = m->orr,
                             .name = "souls",
                             .drops_handles = true};
    ORR_TRY(to.rows ? self->records->decode(self->records, encoded, bytes, &to, &count)
                    : ORR_NO_MEMORY);
    if (owner >= m->records->count)
        ORR_TRY(m->orr->resize(m->orr, m->records, self->roster->count));
    memcpy((char *)m->records->rows + owner * m->record_bytes, to.rows, count * m->record_bytes);
    return ORR_OK;
}

/* False if it is malformed. */
static bool unpack_records(const flow_self *self, const soul *s, const unsigned char *at,
                           size_t left)
{
    orr_context *orr = self->orr;
    while (left) {
        const char *plugin = (const char *)at;
        const size_t start = strnlen(plugin, left) + 1 + LENGTH_BYTES;
        const size_t end =
            start <= left ? start + at[start - 2] + ((size_t)at[start - 1] << 8) : start;
        if (end > left)
            return false;
        if (unpack_record(self, s, plugin, at + start, end - start) != ORR_OK)
            orr->log(orr, ORR_LOG_WARNING,
                     "the record of \"%s\" that owner %u brings is left behind: %s", plugin,
                     orr_owner_id(s->handle), orr->error(orr));
        at += end;
        left -= end;
    }
    return true;
}

void luggage_unpack(const flow_self *self, const soul *s, const void *luggage, uint32_t bytes)
{
    const unsigned char *all = luggage;
    if (bytes && (all[0] != VERSION || !unpack_records(self, s, all + 1, bytes - 1)))
        self->orr->log(self->orr, ORR_LOG_WARNING,
                       "the luggage of owner %u is malformed, or of a later release; what is left "
                       "of it stays behind",
                       orr_owner_id(s->handle));
}
