#include "object.h"

#include "flat.h"

static void free_list(void *user, const flagged *f, const stamped *v)
{
    (void)user;
    if (field_is_list(f))
        free((void *)object_value_data(v, f));
}

void object_clear(const schema *s, object *o)
{
    object_visit(s, o, true, free_list, NULL);
    free(o->tables);
    *o = (object){0};
}

static bool give_shape(const schema *s, object *o, const recipe *r)
{
    size_t bytes = (r->count + 3) / 4 * 4 * sizeof *o->tables;
    for (uint32_t i = 0; i < r->count; i++)
        bytes += s->tables.items[r->parts[i].table].kept_bytes;
    if (r->count && !(o->tables = calloc(1, bytes)))
        return false;
    for (uint32_t i = 0; i < r->count; i++)
        o->tables[i] = r->parts[i].table;
    o->table_count = (uint8_t)r->count;
    o->shape = r->shape;
    return true;
}

static bool copy_list(easel *e, stamped *v, const flagged *f, const uint8_t *source)
{
    orr_list list;
    memcpy(&list, source, sizeof list);
    const uint8_t *items = list.bytes ? e->orr->list_items(e->orr, list) : NULL;
    const uint32_t step = f->item ? f->item->row_bytes : 1;
    uint32_t bytes = items ? list.bytes : 0;
    e->has_cut |= bytes > MAX_LIST_BYTES;
    bytes = (bytes > MAX_LIST_BYTES ? MAX_LIST_BYTES : bytes) / step * step;
    if (f->item && bytes) {
        wire_clear(&e->scratch);
        if ((e->has_failed |= !wire_reserve(&e->scratch, bytes)))
            return false;
        memset(e->scratch.bytes, 0, bytes);
        for (uint32_t at = 0; at < bytes; at += step)
            flat_copy(f->item, e->scratch.bytes + at, items + at);
        items = e->scratch.bytes;
    }
    uint8_t **kept = (uint8_t **)(void *)(v + 1);
    if (bytes == v->bytes && (!bytes || memcmp(*kept, items, bytes) == 0))
        return false;
    uint8_t *copy = bytes ? malloc(bytes) : NULL;
    if (bytes && !copy) {
        e->has_failed = true;
        return false;
    }
    free(*kept);
    *kept = copy ? memcpy(copy, items, bytes) : NULL;
    v->bytes = bytes;
    return true;
}

/* Gives whether it has changed. The usual sizes are spelt out, so that each is one comparison. */
static inline bool copy_value(easel *e, stamped *v, const flagged *f, const uint8_t *source)
{
    if (field_is_list(f))
        return copy_list(e, v, f, source);
    const uint32_t bytes =
        f->kind == ORR_CHAR ? (uint32_t)strnlen((const char *)source, f->bytes) : f->bytes;
    const bool is_same = bytes != v->bytes ? false
                         : bytes == 4      ? memcmp(v + 1, source, 4) == 0
                         : bytes == 8      ? memcmp(v + 1, source, 8) == 0
                         : bytes == 1      ? memcmp(v + 1, source, 1) == 0
                                           : memcmp(v + 1, source, bytes) == 0;
    if (is_same)
        return false;
    memcpy(v + 1, source, v->bytes = bytes);
    return true;
}

void object_capture(easel *e, object *o, uint8_t kind, uint64_t key, uint16_t owner,
                    const recipe *r)
{
    const schema *s = e->schema;
    if (o->key != key || o->shape != r->shape || o->owner != owner) {
        object_clear(s, o);
        *o = (object){.key = key, .born = e->number, .owner = owner, .kind = kind};
        if ((e->has_failed |= !give_shape(s, o, r)))
            return;
    }
    o->seen = e->number;
    stamped *v = r->count ? object_first_value(o) : NULL;
    for (const struct part *part = r->parts; part < r->parts + r->count; part++) {
        const uint8_t *rows = part->block->rows;
        EACH_FIELD (f, s, &s->tables.items[part->table]) {
            const size_t at = (size_t)f->start * part->block->capacity +
                              (size_t)part->row * f->stride + f->within;
            if (copy_value(e, v, f, rows + at)) {
                v->changed = o->changed_for_owner = e->number;
                o->changed = f->is_owner_only ? o->changed : e->number;
            }
            v = object_next_value(v, f);
        }
    }
}
