#include "snapshot.h"

#include "acquaintance.h"
#include "record.h"
#include "triage.h"

enum {
    HEAD_BYTES = 24, /* at most, until a run is years old */
};

typedef struct packer {
    const scene *scene;
    const schema *schema;
    bits bits;
    uint32_t number;
    uint32_t usual_age;
    unsigned move_order;
    uint16_t owner;
    uint64_t moves; /* the sum of their codes, and how many: for the next snapshot's order */
    uint32_t move_count;
} packer;

static void put_place(packer *p, const acquaintance *a, const object *o)
{
    const orr_point at = o->owner == p->owner ? o->at : scene_past(p->scene, a->id, p->number);
    bits_put_w(&p->bits, bits_fold_sign(at.x));
    bits_put_w(&p->bits, bits_fold_sign(at.y));
}

static inline void put_move(packer *p, const acquaintance *a, const object *o)
{
    const uint32_t age = p->number - a->acked;
    if (o->owner != p->owner && o->moved <= a->acked) {
        bits_put(&p->bits, 0, 3);
        return;
    }
    if (o->owner == p->owner || age >= WIRE_PLACE_RING) {
        bits_put(&p->bits, 4, 3);
        put_place(p, a, o);
        return;
    }
    const orr_point from = scene_past(p->scene, a->id, a->acked);
    const orr_point to = scene_past(p->scene, a->id, p->number);
    const uint64_t dx = bits_fold_sign(to.x - from.x);
    const uint64_t dy = bits_fold_sign(to.y - from.y);
    if (age == p->usual_age)
        bits_put(&p->bits, 1, 1);
    else
        bits_put(&p->bits, age << 2 | 2, 6);
    bits_put_g(&p->bits, dx, p->move_order);
    bits_put_g(&p->bits, dy, p->move_order);
    p->moves += bits_log(dx + 1) + bits_log(dy + 1);
    p->move_count += 2;
}

/* Or null, for the client's own. */
static inline stencil *stencil_of(const packer *p, const acquaintance *a, const object *o)
{
    return o->owner == p->owner ? NULL : stencil_for(p->scene->stencils.items, a->id, p->number);
}

static void put_entry(packer *p, const acquaintance *a, const object *o)
{
    stencil *shared = stencil_of(p, a, o);
    const size_t start = p->bits.count;
    if (shared && stencil_put_entry(shared, &p->bits))
        return;
    record_put_identity(&p->bits, o, !shared);
    put_place(p, a, o);
    record_put_values(&p->bits, p->schema, o, !shared);
    if (shared)
        stencil_keep_entry(shared, &p->bits, start);
}

static inline void put_changes(packer *p, const acquaintance *a, const object *o)
{
    stencil *shared = stencil_of(p, a, o);
    const size_t start = p->bits.count;
    if (shared && stencil_put_changes(shared, &p->bits, a->acked))
        return;
    const record_span span = record_put_changes(&p->bits, p->schema, o, !shared, a->acked);
    if (shared)
        stencil_keep_changes(shared, &p->bits, start, span);
}

static inline void put_record(packer *p, const acquaintance *a)
{
    if (!a->born) {
        bits_put(&p->bits, IS_REMOVAL, 2);
        return;
    }
    const object *o = &p->scene->objects.items[a->id];
    if (!a->acked) {
        put_entry(p, a, o);
        return;
    }
    bits_put(&p->bits, IS_CHANGE, 1);
    put_move(p, a, o);
    if (record_changed(o, o->owner == p->owner) > a->acked)
        put_changes(p, a, o);
    else
        bits_put(&p->bits, 0, 1);
}

/* Notes what each record costs. Past `most_bytes` it only measures, and gives false. */
static bool pack(packer *p, replication_self *self, const viewer *v, int64_t most_bytes)
{
    const acquaintance *known = v->acquaintances.items;
    const uint32_t count = self->candidates.count;
    const uint32_t span = count ? known[self->candidates.items[count - 1].place].id + 1 : 0;
    const unsigned gap_order = count ? bits_log(span / count) : 0;
    uint32_t next_id = 0;
    bool fits = true;
    bits_clear(&p->bits);
    if (!bits_reserve(&p->bits, RECORD_HEAD_BYTES))
        return true;
    bits_put(&p->bits, gap_order | p->move_order << 5, 10);
    bits_put_g(&p->bits, count, COUNT_ORDER);
    for (uint32_t i = 0; i < count && bits_reserve(&p->bits, RECORD_HEAD_BYTES); i++) {
        candidate *c = &self->candidates.items[i];
        const acquaintance *a = &known[c->place];
        bits_put_g(&p->bits, a->id - next_id, gap_order);
        next_id = a->id + 1;
        const size_t start = p->bits.count;
        put_record(p, a);
        c->bits = (uint32_t)(p->bits.count - start);
        if ((int64_t)bits_bytes(&p->bits) > most_bytes) {
            fits = false;
            p->bits.count = 0;
        }
    }
    return fits;
}

static uint32_t digest(const replication_self *self, const viewer *v)
{
    uint32_t sum = 0;
    ARRAY_EACH (id, self->interest.found) {
        const object *o = &self->scene.objects.items[*id];
        const bool is_owner = o->owner == v->owner;
        const orr_point rounded = {scene_round(o->at.x) * (1 << WIRE_PLACE_SHIFT),
                                   scene_round(o->at.y) * (1 << WIRE_PLACE_SHIFT)};
        sum += record_digest(&self->schema, o, is_owner, is_owner ? &o->at : &rounded);
    }
    return sum;
}

/* Bit i: the snapshot i before this one has arrived. A client that lies harms only its own copy. */
static uint64_t read_receipt(const viewer *v, const orr_receipt *receipt, uint32_t number)
{
    const uint32_t age = number - receipt->number;
    if (receipt->session != v->session || receipt->number < v->first || age == 0 || age >= 64)
        return 0;
    return ((uint64_t)receipt->earlier << 1 | 1) << age;
}

int64_t snapshot_write(replication_self *self, viewer *v, const orr_receipt *receipt,
                       int64_t budget_bytes, bool wants_digest)
{
    wire_writer *body = &self->body;
    const uint32_t number = self->easel.number;
    const uint64_t arrived = read_receipt(v, receipt, number);
    packer p = {&self->scene,
                &self->schema,
                self->packed,
                number,
                .usual_age = arrived ? (uint32_t)__builtin_ctzll(arrived) : 0,
                .move_order = v->move_order,
                .owner = v->owner};
    wire_clear(body);
    if ((body->has_failed = !acquaintance_review(self, v, arrived)))
        return 0;
    const int64_t room = budget_bytes > HEAD_BYTES ? budget_bytes - HEAD_BYTES : budget_bytes > 0;
    int64_t excused = 0;
    const uint32_t due = self->candidates.count;
    self->packed = (bits){0}; /* so that a fault from here on leaks it, and cannot free it twice */
    if (!pack(&p, self, v, room)) {
        excused = triage_choose(self, v, room);
        pack(&p, self, v, INT64_MAX);
    }
    self->packed = p.bits;
    ARRAY_EACH (c, self->candidates) {
        acquaintance *a = &v->acquaintances.items[c->place];
        a->sent |= 1;
        a->waited = 0;
        a->is_known = true;
    }
    if (p.move_count)
        v->move_order = (uint8_t)((p.moves + p.move_count / 2) / p.move_count);
    self->metrics->records += self->candidates.count;

    const bool is_whole = self->candidates.count == due;
    const bool has_digest = is_whole && wants_digest;
    wire_put_n(body, v->session);
    wire_put_n(body, number);
    wire_put_n(body, self->captured.frame);
    wire_put_int(body, (is_whole ? WIRE_IS_WHOLE : 0) | (has_digest ? WIRE_HAS_DIGEST : 0), 1);
    wire_put_int(body, p.usual_age, 1);
    if (has_digest)
        wire_put_int(body, digest(self, v), 4);
    body->has_failed |= p.bits.memory.has_failed;
    wire_put_raw(body, p.bits.memory.bytes, bits_bytes(&p.bits));
    return excused;
}
