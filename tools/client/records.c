#include "records.h"

#include "self.h"

typedef struct reading {
    orr_client *client;
    session *session;
    stream *stream;
    bit_reader bits;
    bool has_places;
    bool is_shown;
    uint32_t move_order;
    uint32_t usual_age;
} reading;

static place read_place(reading *r, bool is_exact)
{
    place p;
    for (int axis = 0; axis < 2; axis++) {
        const uint64_t value = bits_signed(bits_get_wide(&r->bits));
        p.at[axis] = (orr_fixed)(value << (is_exact ? 0 : WIRE_PLACE_SHIFT));
    }
    return p;
}

static place read_move(reading *r, const entry *e)
{
    const trails *t = &r->session->trails;
    uint32_t age = r->usual_age;
    if (!bits_get(&r->bits, 1)) {
        if (!bits_get(&r->bits, 1))
            return bits_get(&r->bits, 1) ? read_place(r, e->object->shape->is_own)
                                         : trails_latest(t, e->trail);
        age = bits_get(&r->bits, 4);
    }
    place p = trails_at(t, e->trail, t->number - age);
    for (int axis = 0; axis < 2; axis++) {
        const uint64_t step = bits_signed(bits_get_golomb(&r->bits, r->move_order));
        p.at[axis] = (orr_fixed)((uint64_t)p.at[axis] + (step << WIRE_PLACE_SHIFT));
    }
    return p;
}

static void apply_change(reading *r, const entry *e)
{
    if (r->has_places)
        trails_record(&r->session->trails, e->trail, read_move(r, e));
    if (!bits_get(&r->bits, 1))
        return;
    object_read(e->object, &r->bits, false, &r->session->allowance);
    if (r->is_shown && e->object->kind == WIRE_CHANGED_CELLS)
        terrain_paint(r->client, e->object);
}

static void discard(reading *r, object *o)
{
    session_unlink(r->session, o);
    object_destroy(o, &r->session->allowance);
}

static void apply_removal(reading *r, entry *e)
{
    if (r->is_shown)
        scene_hide(r->client, e->object);
    if (r->has_places)
        trails_remove(&r->session->trails, e->trail);
    discard(r, e->object);
    e->object = NULL;
    r->stream->has_gaps = true;
}

/* Null for a bad one. */
static object *read_object(reading *r, place *p)
{
    session *s = r->session;
    const uint8_t kind = (uint8_t)bits_get(&r->bits, 3);
    const uint64_t key_low = (uint32_t)bits_get_wide(&r->bits);
    const uint64_t key = key_low | bits_get_wide(&r->bits) << 32;
    const shape *own = schema_read_shape(&s->schema, &r->bits);
    object *o = own ? object_create(own, &s->allowance) : NULL;
    if (!o)
        return NULL;
    o->kind = kind;
    o->key = key;
    if (r->has_places)
        *p = read_place(r, own->is_own);
    object_read(o, &r->bits, true, &s->allowance);
    if (!bits_have_failed(&r->bits))
        return o;
    object_destroy(o, &s->allowance);
    return NULL;
}

static bool apply_entry(reading *r, uint32_t id, entry *e)
{
    trails *t = &r->session->trails;
    place p = {0};
    object *o = read_object(r, &p);
    if (!o)
        return false;
    session_link(r->session, o);

    if (e && object_is_same(e->object, o)) {
        scene_pass_on(&r->client->scene, e->object, o);
        discard(r, e->object);
        o->trail = e->trail;
        if (r->has_places)
            trails_record(t, o->trail, p);
    } else {
        if (e)
            apply_removal(r, e);
        if ((r->has_places && !trails_add(t, p, &o->trail)) ||
            (!e && !(e = stream_arrive(r->stream, id)))) {
            discard(r, o);
            return false;
        }
    }
    *e = (entry){id, o->trail, o};
    return !r->is_shown || scene_show(r->client, o);
}

static bool apply_record(reading *r, uint32_t id, entry *e)
{
    if (bits_get(&r->bits, 1)) {
        if (e)
            apply_change(r, e);
        return e;
    }
    if (bits_get(&r->bits, 1))
        return apply_entry(r, id, e);
    if (e && !bits_have_failed(&r->bits))
        apply_removal(r, e);
    return true;
}

void records_apply(orr_client *client, session *s, stream_kind kind, uint32_t usual_age,
                   wire_reader *r)
{
    reading at = {.client = client,
                  .session = s,
                  .stream = &s->streams[kind],
                  .bits = {.source = r},
                  .has_places = kind == SNAPSHOTS,
                  .is_shown = s == client->scene.shown,
                  .usual_age = usual_age};
    const uint32_t gap_order = bits_get(&at.bits, 5);
    at.move_order = bits_get(&at.bits, 5);
    uint32_t cursor = 0;
    uint64_t id = 0;
    for (uint32_t left = bits_get_golomb(&at.bits, 4); left && !r->has_failed; left--, id++) {
        id += bits_get_golomb(&at.bits, gap_order);
        if (id >= WIRE_MAX_ID ||
            !apply_record(&at, (uint32_t)id, stream_seek(at.stream, (uint32_t)id, &cursor)))
            bits_fail(&at.bits);
    }
    stream_settle(at.stream);
}
