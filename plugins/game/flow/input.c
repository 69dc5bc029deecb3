#include "input.h"

#include "payload.h"

orr_status input_add(rules *mode)
{
    const flow_self *self = mode->head.member->flow;
    const orr_type *type = mode->info.input;
    ORR_TRY(
        registry_make_block(mode->head.member, mode->head.name, "/inputs", type, 0, &mode->inputs));
    if (type->row_bytes > MAX_INPUT_BYTES || payload_has_lists(type))
        return FAIL(self->orr, ORR_LIMIT, "its .input may have %d bytes, and no string or list",
                    MAX_INPUT_BYTES);
    return ORR_OK;
}

static orr_status reach(const rules *mode, orr_soul handle, void **input)
{
    const uint32_t owner = orr_owner_id(handle);
    const uint32_t bytes = mode->info.input->row_bytes;
    if (owner >= mode->inputs->count)
        ORR_TRY(registry_reset_row(mode->head.member, mode->inputs, bytes, owner));
    *input = (char *)mode->inputs->rows + owner * bytes;
    return ORR_OK;
}

static orr_status set(const flow_self *self, soul *s, const void *input, uint32_t bytes,
                      uint32_t lag_frames)
{
    const rules *mode = rules_running(self);
    void *row = NULL;
    if (!mode || !mode->inputs)
        return FAIL(self->orr, ORR_CLOSED, "no mode that has an .input is running");
    if (bytes != mode->info.input->row_bytes || !input)
        return FAIL(self->orr, ORR_INVALID, "the input of mode \"%s\" has %u bytes, not %u",
                    mode->head.name, mode->info.input->row_bytes, input ? bytes : 0);
    ORR_TRY(payload_check(self, mode->info.input, input));
    if (!soul_is_playing(s))
        return ORR_OK;
    ORR_TRY(reach(mode, s->handle, &row));
    memcpy(row, input, bytes);
    s->lag_frames = lag_frames;
    return ORR_OK;
}

/* What was right when it was sent may be out of date by now, so that is no failure. */
orr_status input_take(const flow_self *self, soul *s, const parcel *p)
{
    if (p->bytes) {
        if (set(self, s, p + 1, p->bytes, (uint32_t)p->detail) != ORR_OK)
            soul_count_bad(self, s->handle, "an input");
    } else if (soul_is_playing(s)) {
        ORR_TRY(input_reset(self, s));
        s->lag_frames = (uint32_t)p->detail;
    }
    return ORR_OK;
}

orr_status input_set(const orr_souls *souls, orr_soul handle, const void *input, uint32_t bytes)
{
    const flow_self *self = self_of(&souls->slot);
    soul *s = NULL;
    if (!provider_is_called_from_outside(self->orr)) {
        ORR_TRY(soul_find_to_write(self, handle, &s));
        return set(self, s, input, bytes, 0);
    }
    if (!input || !bytes || bytes > MAX_MESSAGE_BYTES)
        return FAIL(self->orr, ORR_INVALID, "the input is null or empty, or has more than %d bytes",
                    MAX_MESSAGE_BYTES);
    return input_steer(souls, handle, input, bytes, 0);
}

orr_status input_steer(const orr_souls *souls, orr_soul handle, const void *input, uint32_t bytes,
                       uint32_t lag_frames)
{
    return parcel_send(self_of(&souls->slot), (parcel){handle, lag_frames, PARCEL_INPUT, bytes},
                       input);
}

orr_status input_reset(const flow_self *self, soul *s)
{
    const rules *mode = rules_running(self);
    s->lag_frames = 0;
    if (!mode || !mode->inputs || !mode->inputs->is_open)
        return ORR_OK;
    return registry_reset_row(mode->head.member, mode->inputs, mode->info.input->row_bytes,
                              orr_owner_id(s->handle));
}

orr_status input_of(const flow_self *self, orr_soul handle, const void **input)
{
    const rules *mode = rules_running(self);
    void *row = NULL;
    ORR_TRY(mode && mode->inputs && mode->inputs->is_open ? reach(mode, handle, &row) : ORR_OK);
    *input = row;
    return ORR_OK;
}
