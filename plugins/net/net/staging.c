#include "staging.h"

#include "flat.h"
#include "handoff.h"
#include "rules.h"

enum {
    MAX_STAGED_BYTES = 256 << 20,
    KEPT_BYTES = 1 << 20,
    BUNDLE_BYTES = 512,
    BUNDLE_PLACES = 32,
    MAX_UNRELIABLE_BYTES = 8 << 10, /* for one client, between two sends */
};

/* Each item is one of these, and then what its function below writes. */
enum {
    MESSAGE,
    RULES,
    HANDING_OVER,
    HANDED_OVER,
    NET_CLOSING,
};

static orr_status check_memory(const net_self *self)
{
    orr_context *orr = self->orr;
    if (self->staged.has_failed)
        return orr->fail(orr, ORR_NO_MEMORY, "out of memory, for the messages of this frame");
    return ORR_OK;
}

orr_status stage_message(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)bytes;
    net_self *self = orr->self;
    const orr_message *message = payload;
    const orr_type *type = message->info->type;
    const size_t count = type ? type->row_bytes : 0;
    wire_writer *w = &self->staged;
    if (!self->metrics->connections)
        return ORR_OK;
    ORR_TRY(check_memory(self));
    if (w->count + message->to.count * sizeof(orr_soul) + count > MAX_STAGED_BYTES)
        return orr->fail(orr, ORR_LIMIT, "this frame would have more than %d MiB of messages",
                         MAX_STAGED_BYTES >> 20);
    const uint16_t stamp = flat_stamp(type);
    if (!rules_cover(self, message->info, stamp)) {
        wire_put_n(w, RULES);
        rules_stage(self, w);
    }
    wire_put_n(w, MESSAGE);
    wire_put_n(w, message->info->number);
    wire_put_n(w, !message->info->is_unreliable);
    wire_put_bytes(w, message->to.souls, message->to.count * sizeof(orr_soul));
    wire_put_bytes(w, message->at, message->at ? sizeof *message->at : 0);
    wire_put_n(w, 2 + count);
    wire_put_int(w, stamp, 2);
    if (wire_reserve(w, count)) {
        flat_copy(type, memset(w->bytes + w->count, 0, count), message->payload);
        w->count += count;
    }
    return check_memory(self);
}

/* Messages in a row for the same Souls. To visit each connection once for all of them is what keeps
 * a crowd's broadcasts cheap. */
typedef struct bundle {
    bool is_reliable;
    wire_reader souls;
    wire_writer messages;

    /* Either each of them has a place, or none has. */
    uint32_t place_count;
    struct place {
        orr_point at;
        size_t end; /* of its message */
    } places[BUNDLE_PLACES];
} bundle;

static bool sees(const connection *c, orr_point at)
{
    const int64_t dx = llabs((int64_t)at.x - c->centre.x);
    const int64_t dy = llabs((int64_t)at.y - c->centre.y);
    const int64_t radius = c->radius;
    return (dx <= radius) & (dy <= radius) && dx * dx + dy * dy <= radius * radius;
}

static void deliver(const net_self *self, const bundle *b, const connection *c, wire_writer *to)
{
    if (!b->place_count || !c->radius || !self->is_replicated) {
        wire_put_raw(to, b->messages.bytes, b->messages.count);
        return;
    }
    size_t start = 0;
    for (const struct place *p = b->places; p < b->places + b->place_count; start = p++->end)
        if (sees(c, p->at))
            wire_put_raw(to, b->messages.bytes + start, p->end - start);
}

static void release_bundle(const net_self *self, bundle *b)
{
    while (b->souls.count >= sizeof(orr_soul)) {
        orr_soul soul;
        memcpy(&soul, wire_get_raw(&b->souls, sizeof soul).bytes, sizeof soul);
        connection *c = connection_of_soul(self, soul);
        if (!c || c->has_ended)
            continue;
        if (b->messages.has_failed)
            c->reliable.has_failed |= b->is_reliable;
        else if (b->is_reliable)
            deliver(self, b, c, &c->reliable);
        else if (c->view.state >= ORR_CONNECTION_LOADED &&
                 c->unreliable.count < MAX_UNRELIABLE_BYTES)
            deliver(self, b, c, &c->unreliable);
    }
    wire_clear(&b->messages);
    b->place_count = 0;
}

static bool has_room(const bundle *b, wire_reader souls, bool has_place)
{
    return b->messages.count < BUNDLE_BYTES && b->place_count < BUNDLE_PLACES &&
           has_place == (b->place_count > 0) && souls.count == b->souls.count &&
           memcmp(souls.bytes, b->souls.bytes, souls.count) == 0;
}

static void release_message(const net_self *self, wire_reader *r, bundle bundles[2])
{
    const uint32_t type = (uint32_t)wire_get_n(r, UINT16_MAX);
    bundle *b = &bundles[wire_get_n(r, 1)];
    const wire_reader souls = wire_get_bytes(r);
    const wire_reader at = wire_get_bytes(r);
    const wire_reader body = wire_get_bytes(r);
    if (r->has_failed || !souls.count)
        return;
    if (!has_room(b, souls, at.count))
        release_bundle(self, b);
    wire_put_message(&b->messages, type, body.bytes, body.count);
    b->souls = souls;
    if (at.count) {
        struct place *p = &b->places[b->place_count++];
        memcpy(&p->at, at.bytes, sizeof p->at);
        p->end = b->messages.count;
    }
}

static void release_rules(net_self *self, wire_reader *r)
{
    const wire_reader description = wire_get_bytes(r);
    if (!r->has_failed)
        rules_tell(self, description);
}

orr_status stage_handing_over(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)bytes;
    net_self *self = orr->self;
    const orr_handover *handover = payload;
    wire_put_n(&self->staged, HANDING_OVER);
    wire_put_n(&self->staged, handover->soul);
    wire_put_text(&self->staged, handover->server);
    return check_memory(self);
}

static void release_handing_over(net_self *self, wire_reader *r)
{
    char server[NAME_BYTES];
    const orr_soul soul = wire_get_n(r, UINT64_MAX);
    wire_get_text(r, server, sizeof server);
    handoff_offer(self, soul, server);
}

orr_status stage_handed_over(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)bytes;
    net_self *self = orr->self;
    const orr_handover *handover = payload;
    wire_put_n(&self->staged, HANDED_OVER);
    wire_put_n(&self->staged, handover->soul);
    wire_put_n(&self->staged, handover->player->account);
    wire_put_text(&self->staged, handover->player->name);
    wire_put_bytes(&self->staged, handover->player->luggage, handover->player->luggage_bytes);
    return check_memory(self);
}

static void release_handed_over(net_self *self, wire_reader *r)
{
    char name[NAME_BYTES];
    const orr_soul soul = wire_get_n(r, UINT64_MAX);
    orr_player player = {.account = wire_get_n(r, UINT64_MAX), .name = name};
    wire_get_text(r, name, sizeof name);
    const wire_reader luggage = wire_get_bytes(r);
    player.luggage = luggage.bytes;
    player.luggage_bytes = (uint32_t)luggage.count;
    handoff_issue(self, soul, &player);
}

orr_status stage_net_closing(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    net_self *self = orr->self;
    wire_put_n(&self->staged, NET_CLOSING);
    return check_memory(self);
}

void staging_discard(net_self *self)
{
    wire_clear(&self->staged);
    wire_clear(&self->rules.marks); /* the rules that they stand for may have been among it */
}

void staging_release(net_self *self)
{
    wire_reader rest = wire_read(self->staged.bytes, self->staged.count);
    bundle bundles[2] = {{.is_reliable = false}, {.is_reliable = true}};
    while (rest.count) {
        const uint64_t kind = wire_get_n(&rest, NET_CLOSING);
        if (kind == MESSAGE)
            release_message(self, &rest, bundles);
        if (kind != MESSAGE || !rest.count) {
            release_bundle(self, &bundles[false]);
            release_bundle(self, &bundles[true]);
        }
        switch (kind) {
        case MESSAGE:
            break;
        case RULES:
            release_rules(self, &rest);
            break;
        case HANDING_OVER:
            release_handing_over(self, &rest);
            break;
        case HANDED_OVER:
            release_handed_over(self, &rest);
            break;
        default:
            EACH_CONNECTION (c, self)
                connection_end(self, c, WIRE_CLOSED, "the net session has ended");
        }
    }
    wire_free(&bundles[false].messages);
    wire_free(&bundles[true].messages);
    if (self->staged.capacity > KEPT_BYTES)
        wire_free(&self->staged);
    wire_clear(&self->staged);
}
