#include "update.h"

#include "record.h"

enum {
    GAP_ORDER = 2,
};

/* A client in its first pass has nothing to remove. */
static bool is_due(const object *o, const viewer *v)
{
    if (!o->shape)
        return v->settled;
    return o->born > v->settled || record_changed(o, o->owner == v->owner) > v->settled;
}

static void put_record(bits *b, const schema *s, const object *o, const viewer *v)
{
    const bool is_owner = o->owner == v->owner;
    if (!o->shape) {
        bits_put(b, IS_REMOVAL, 2);
    } else if (o->born > v->settled) {
        record_put_identity(b, o, is_owner);
        record_put_values(b, s, o, is_owner);
    } else {
        bits_put(b, IS_CHANGE, 1);
        record_put_changes(b, s, o, is_owner, v->settled);
    }
}

/* Goes on with the pass, into `records`, and gives how many there are. */
static uint32_t advance(replication_self *self, viewer *v, int64_t budget_bytes)
{
    const board *all = &self->board;
    bits *b = &self->records;
    uint32_t count = 0;
    uint32_t after_last = 0;
    bits_clear(b);
    if (!v->next_id)
        v->pass_began = self->easel.number;
    for (; v->next_id < all->objects.count; v->next_id++) {
        const uint32_t id = v->next_id;
        if (all->groups_touched.items[id / BOARD_GROUP] <= v->settled)
            v->next_id |= BOARD_GROUP - 1;
        if (all->touched.items[id] <= v->settled || !is_due(&all->objects.items[id], v))
            continue;
        if ((int64_t)bits_bytes(b) >= budget_bytes || !bits_reserve(b, RECORD_HEAD_BYTES))
            return count;
        bits_put_g(b, id - after_last, GAP_ORDER);
        put_record(b, &self->schema, &all->objects.items[id], v);
        after_last = id + 1;
        count++;
    }
    v->settled = v->pass_began;
    v->next_id = 0;
    return count;
}

static uint32_t digest(const replication_self *self, const viewer *v)
{
    uint32_t sum = 0;
    ARRAY_EACH (o, self->board.objects)
        sum += o->shape ? record_digest(&self->schema, o, o->owner == v->owner, NULL) : 0;
    return sum;
}

void update_write(replication_self *self, viewer *v, int64_t budget_bytes, bool wants_digest)
{
    wire_writer *body = &self->body;
    bits *b = &self->packed;
    const uint32_t count = advance(self, v, budget_bytes);
    const bool turns_whole = !v->is_whole && v->settled && v->has_first_entities;
    const bool has_digest = wants_digest && v->settled == self->easel.number;
    wire_clear(body);
    body->has_failed = self->records.memory.has_failed;
    if (!count && !turns_whole && !has_digest)
        return;
    v->is_whole |= turns_whole;
    self->metrics->records += count;

    bits_clear(b);
    if (bits_reserve(b, RECORD_HEAD_BYTES)) {
        bits_put(b, GAP_ORDER, 10);
        bits_put_g(b, count, COUNT_ORDER);
        bits_append(b, &self->records);
    }
    wire_put_n(body, v->session);
    wire_put_int(body, (turns_whole ? WIRE_IS_WHOLE : 0) | (has_digest ? WIRE_HAS_DIGEST : 0), 1);
    if (has_digest)
        wire_put_int(body, digest(self, v), 4);
    body->has_failed |= b->memory.has_failed;
    wire_put_raw(body, b->memory.bytes, bits_bytes(b));
}
