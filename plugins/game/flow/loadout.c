#include "loadout.h"

#include "payload.h"
#include "presence.h"

orr_status loadout_add(rules *mode)
{
    const flow_self *self = mode->head.member->flow;
    const orr_type *type = mode->info.loadout;
    ORR_TRY(registry_make_block(mode->head.member, mode->head.name, "/loadout", type, 0,
                                &mode->loadout));
    if (type->row_bytes > MAX_MESSAGE_BYTES || payload_has_lists(type))
        return FAIL(self->orr, ORR_LIMIT, "its .loadout may have %d bytes, and no string or list",
                    MAX_MESSAGE_BYTES);
    return ORR_OK;
}

orr_status loadout_send(const orr_souls *souls, orr_soul handle, uint64_t stage,
                        const void *loadout, uint32_t bytes)
{
    return parcel_send(self_of(&souls->slot), (parcel){handle, stage, PARCEL_LOADOUT, bytes},
                       loadout);
}

static orr_status check(const flow_self *self, const rules *mode, const parcel *p)
{
    const uint32_t bytes = mode->loadout ? mode->info.loadout->row_bytes : 0;
    if (p->bytes != bytes)
        return FAIL(self->orr, ORR_INVALID, "the loadout of mode \"%s\" has %u bytes, not %u",
                    mode->head.name, bytes, p->bytes);
    return payload_check(self, mode->info.loadout, p + 1);
}

/* Gives the parcel's payload if that is sound, and otherwise the initial values. */
static orr_status unpack(const flow_self *self, const rules *mode, const parcel *p,
                         const void **loadout)
{
    if (p->bytes && check(self, mode, p) == ORR_OK) {
        *loadout = p + 1;
        return ORR_OK;
    }
    if (p->bytes)
        soul_count_bad(self, p->soul, "a loadout");
    if (!mode->loadout || !mode->loadout->is_open)
        return ORR_OK;
    ORR_TRY(registry_reset_row(mode->head.member, mode->loadout, mode->info.loadout->row_bytes, 0));
    *loadout = mode->loadout->rows;
    return ORR_OK;
}

orr_status loadout_take(const flow_self *self, soul *s, const parcel *p)
{
    const rules *mode = rules_running(self);
    if (!mode || !s->loads_levels || s->is_dropped || p->detail != self->now->stage)
        return ORR_OK;
    errand e = {.about_loadout = mode->info.on_level_ready, .soul = s->handle};
    ORR_TRY(unpack(self, mode, p, &e.data));
    const orr_status status = registry_call(mode->head.member, &e);
    if (payload_is_rejected(status)) {
        soul_count_bad(self, s->handle, "a loadout");
        return presence_end(self, s, ORR_FAREWELL_KICKED);
    }
    TRY_WITHIN(self->orr, status, "on_level_ready of \"%s\"", mode->head.name);
    s->ready_stage = p->detail;
    return presence_admit(self, s);
}
