#include "parcel.h"

#include "input.h"
#include "loadout.h"
#include "payload.h"

/* Only as much of it is sent as its payload needs. */
typedef struct packed {
    parcel head;
    char payload[MAX_MESSAGE_BYTES];
} packed;

static uint32_t carried_bytes(const parcel *head)
{
    return head->bytes <= MAX_MESSAGE_BYTES ? head->bytes : 0;
}

/* With a `type` that fits, the sender's padding stays behind. */
static uint32_t pack(packed *p, const parcel *head, const orr_type *type, const void *payload)
{
    const uint32_t bytes = carried_bytes(head);
    p->head = *head;
    if (bytes && type && type->row_bytes == bytes)
        payload_copy(type, memset(p->payload, 0, bytes), payload);
    else if (bytes)
        memcpy(p->payload, payload, bytes);
    return (uint32_t)sizeof *head + bytes;
}

static orr_status defer(const flow_self *self, const parcel *head, const void *payload)
{
    const rules *mode = rules_running(self);
    const orr_type *type = NULL;
    packed p;
    if (mode)
        type = head->contents == PARCEL_INPUT ? mode->info.input : mode->info.loadout;
    return self->orr->defer(self->orr, self->take_parcel, &p, pack(&p, head, type, payload));
}

orr_status parcel_send(const flow_self *self, parcel head, const void *payload)
{
    packed p;
    head.bytes = payload ? head.bytes : 0;
    if (!provider_is_called_from_outside(self->orr))
        return defer(self, &head, payload);
    return self->orr->post(self->orr, self->admit_parcel, &p, pack(&p, &head, NULL, payload));
}

static orr_status check(const flow_self *self, const parcel *head, uint32_t bytes)
{
    if (bytes < sizeof *head || bytes - sizeof *head != carried_bytes(head))
        return FAIL(self->orr, ORR_INVALID, "only flow sends this");
    return ORR_OK;
}

orr_status admit_parcel(orr_context *orr, void *payload, uint32_t bytes)
{
    const parcel *head = payload;
    ORR_TRY(check(orr->self, head, bytes));
    return defer(orr->self, head, head + 1);
}

orr_status take_parcel(orr_context *orr, void *payload, uint32_t bytes)
{
    const flow_self *self = orr->self;
    const parcel *head = payload;
    ORR_TRY(check(self, head, bytes));
    soul *s = soul_at(self, head->soul);
    if (!s)
        return ORR_OK;

    /* Inputs come in every frame, and no callback hears of them, so they wait only if they must. */
    if (head->contents == PARCEL_LOADOUT)
        s->is_waiting = rules_are_paused(self);
    if (soul_is_waiting(self, s))
        return orr->defer(orr, self->take_parcel, payload, bytes);
    return head->contents == PARCEL_LOADOUT ? loadout_take(self, s, head)
                                            : input_take(self, s, head);
}
