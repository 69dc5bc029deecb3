#include "record.h"

#include "flat.h"

/* Each size has a load of its own. Copied into a word and read back, a value stalls the processor.
 */
static uint64_t load_number(const uint8_t *data, uint32_t bytes)
{
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    switch (bytes) {
    case sizeof u16:
        memcpy(&u16, data, sizeof u16);
        return u16;
    case sizeof u32:
        memcpy(&u32, data, sizeof u32);
        return u32;
    case sizeof u64:
        memcpy(&u64, data, sizeof u64);
        return u64;
    default:
        return *data;
    }
}

static void put_number(bits *b, orr_kind kind, const uint8_t *data, uint32_t bytes)
{
    const unsigned spare = 64 - 8 * bytes;
    const uint64_t number = load_number(data, bytes);
    if (kind == ORR_BOOL)
        bits_put(b, number != 0, 1);
    else if (kind == ORR_F32 || kind == ORR_F64)
        bits_put_64(b, number, 8 * bytes);
    else if (kind <= ORR_I64 || kind == ORR_FIXED)
        bits_put_w(b, bits_fold_sign((int64_t)(number << spare) >> spare));
    else
        bits_put_w(b, number);
}

/* No code takes more than twice the bytes of its value. */
static void put_value(void *b, const flagged *f, const stamped *v)
{
    const uint8_t *data = object_value_data(v, f);
    if (!bits_reserve(b, 2 * (size_t)v->bytes + 8))
        return;
    if (f->kind >= ORR_CHAR) {
        bits_put_w(b, v->bytes);
        for (uint32_t at = 0; at < v->bytes; at++)
            bits_put(b, data[at], 8);
        return;
    }
    const uint32_t step = kind_bytes(f->kind);
    for (uint32_t at = 0; at < v->bytes; at += step)
        put_number(b, f->kind, data + at, step);
}

void record_put_identity(bits *b, const object *o, bool is_owner)
{
    bits_put(b, IS_ENTRY, 2);
    bits_put(b, o->kind, 3);
    bits_put_w(b, (uint32_t)o->key);
    bits_put_w(b, o->key >> 32);
    bits_put(b, is_owner, 1);
    bits_put_g(b, o->table_count, 0);
    for (uint32_t i = 0; i < o->table_count; i++)
        bits_put_g(b, o->tables[i], 2);
}

void record_put_values(bits *b, const schema *s, const object *o, bool is_owner)
{
    object_visit(s, o, is_owner, put_value, b);
}

typedef struct delta {
    bits *bits;
    uint32_t since;
    record_span span;
} delta;

static void put_if_changed(void *user, const flagged *f, const stamped *v)
{
    delta *d = user;
    if (!bits_reserve(d->bits, 1))
        return;
    bits_put(d->bits, v->changed > d->since, 1);
    if (v->changed > d->since) {
        d->span.end = v->changed < d->span.end ? v->changed : d->span.end;
        put_value(d->bits, f, v);
    } else if (v->changed > d->span.first) {
        d->span.first = v->changed;
    }
}

record_span record_put_changes(bits *b, const schema *s, const object *o, bool is_owner,
                               uint32_t since)
{
    delta d = {b, since, {0, UINT32_MAX}};
    bits_put(b, 1, 1);
    object_visit(s, o, is_owner, put_if_changed, &d);
    return d.span;
}

static void digest_value(void *hash, const flagged *f, const stamped *v)
{
    *(uint32_t *)hash = fnv_32(*(uint32_t *)hash, object_value_data(v, f), v->bytes);
}

uint32_t record_digest(const schema *s, const object *o, bool is_owner, const orr_point *place)
{
    uint32_t hash = fnv_32(FNV_32_START, &o->kind, sizeof o->kind);
    hash = fnv_32(hash, &o->key, sizeof o->key);
    hash = place ? fnv_32(hash, place, sizeof *place) : hash;
    object_visit(s, o, is_owner, digest_value, &hash);
    return hash;
}
