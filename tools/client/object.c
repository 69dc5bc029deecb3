#include "object.h"

#include "value.h"

typedef struct blob {
    uint32_t count;
    uint8_t bytes[]; /* and a NUL */
} blob;

/* With what the allocator and the indexes add, roughly. */
static size_t cost_of(size_t bytes)
{
    return bytes + 128;
}

static void *take(size_t bytes, size_t *allowance)
{
    void *taken = cost_of(bytes) <= *allowance ? calloc(1, bytes) : NULL;
    *allowance -= taken ? cost_of(bytes) : 0;
    return taken;
}

/* Null if it is empty. */
static blob *blob_at(const uint8_t *at)
{
    void *found;
    memcpy(&found, at, sizeof found);
    return found;
}

static void replace_blob(uint8_t *at, void *with, size_t *allowance)
{
    blob *old = blob_at(at);
    *allowance += old ? cost_of(sizeof *old + old->count + 1) : 0;
    free(old);
    memcpy(at, &with, sizeof with);
}

object *object_create(const shape *s, size_t *allowance)
{
    object *o = take(sizeof *o + s->row_bytes, allowance);
    if (o) {
        o->shape = s;
        o->slot = o->trail = OBJECT_NONE;
    }
    return o;
}

void object_destroy(object *o, size_t *allowance)
{
    const shape *s = o->shape;
    for (const member *m = s->members; m < s->members + s->member_count; m++)
        if (schema_is_blob(m->field))
            replace_blob(o->row + m->offset, NULL, allowance);
    *allowance += cost_of(sizeof *o + s->row_bytes);
    free(o);
}

static void read_blob(uint8_t *at, bit_reader *b, size_t *allowance)
{
    const uint64_t count = bits_get_wide(b);
    const bool is_there = count && count <= bits_left(b) / 8;
    blob *made = is_there ? take(sizeof *made + (size_t)count + 1, allowance) : NULL;
    if (count && !made)
        bits_fail(b);
    while (made && made->count < count)
        made->bytes[made->count++] = (uint8_t)bits_get(b, 8);
    replace_blob(at, made, allowance);
}

static uint64_t read_number(orr_kind kind, bit_reader *b)
{
    if (kind == ORR_BOOL)
        return bits_get(b, 1);
    if (value_is_float(kind))
        return bits_get_long(b, 8 * value_width(kind));
    return value_is_signed(kind) ? bits_signed(bits_get_wide(b)) : bits_get_wide(b);
}

void object_read(object *o, bit_reader *b, bool is_entry, size_t *allowance)
{
    const shape *s = o->shape;
    for (const member *m = s->members; m < s->members + s->member_count; m++) {
        const field *f = m->field;
        uint8_t *at = o->row + m->offset;
        if (!is_entry && !bits_get(b, 1))
            continue;
        if (schema_is_blob(f))
            read_blob(at, b, allowance);
        else
            for (uint32_t i = 0; i < f->count && !bits_have_failed(b); i++)
                value_store_bits(f->kind, at + i * value_width(f->kind), read_number(f->kind, b));
    }
}

bool object_is_same(const object *a, const object *b)
{
    if (a->kind != b->kind || a->key != b->key)
        return false;
    return a->kind != WIRE_ROW ||
           (a->shape->table_count && shape_has(b->shape, a->shape->tables[0]->name));
}

uint32_t object_digest(const object *o, const orr_fixed *at)
{
    uint8_t head[17] = {o->kind};
    value_store_bits(ORR_U64, head + 1, o->key);
    for (int axis = 0; at && axis < 2; axis++)
        value_store_bits(ORR_FIXED, head + 9 + 4 * axis, (uint32_t)at[axis]);
    uint32_t digest = fnv_32(FNV_32_START, head, at ? 17 : 9);

    const shape *s = o->shape;
    for (const member *m = s->members; m < s->members + s->member_count; m++) {
        const field *f = m->field;
        const uint8_t *values = o->row + m->offset;
        if (!schema_is_blob(f))
            digest = fnv_32(digest, values, f->count * value_width(f->kind));
        else if (blob_at(values))
            digest = fnv_32(digest, blob_at(values)->bytes, blob_at(values)->count);
    }
    return digest;
}

/* What follows `start` in `path`, or null. */
static const char *after(const char *path, const char *start)
{
    const size_t length = strlen(start);
    return strncmp(path, start, length) == 0 ? path + length : NULL;
}

/* `rest` is empty for the list itself, or else as ".2.kind". */
static orr_client_value get_in_list(const layout *item, const blob *list, const char *rest,
                                    uint32_t index)
{
    const uint32_t rows = list && item->bytes ? list->count / item->bytes : 0;
    if (!*rest)
        return index ? (orr_client_value){0} : (orr_client_value){ORR_LIST, .count = rows};
    char *end;
    const unsigned long row = strtoul(rest + 1, &end, 10);
    const field *f = end > rest + 1 && *end == '.' ? layout_find(item, end + 1) : NULL;
    if (!f || row >= rows)
        return (orr_client_value){0};
    return layout_get(f, list->bytes + row * item->bytes + f->offset, index);
}

orr_client_value object_get(const object *o, const char *path, uint32_t index)
{
    const shape *s = o->shape;
    for (const member *m = s->members; m < s->members + s->member_count; m++) {
        const field *f = m->field;
        const char *rest = after(path, m->table->name);
        rest = rest && *rest == '.' ? after(rest + 1, f->name) : NULL;
        if (!rest || (*rest && (*rest != '.' || f->kind != ORR_LIST)))
            continue;
        if (!schema_is_blob(f))
            return layout_get(f, o->row + m->offset, index);
        const blob *held = blob_at(o->row + m->offset);
        if (f->kind == ORR_LIST)
            return get_in_list(&f->item, held, rest, index);
        if (!index)
            return (orr_client_value){f->kind, held ? held->count : 0,
                                      .text = held ? (const char *)held->bytes : ""};
    }
    return (orr_client_value){0};
}
