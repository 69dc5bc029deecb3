#include "layout.h"

#include "value.h"

#include <stdio.h>

enum {
    MAX_NAME = 256,
    MAX_ITEMS = 1 << 16,
};

const char *layout_read_name(wire_reader *r, pool *p)
{
    const wire_reader text = wire_get_bytes(r);
    const char *name = pool_text(p, text.bytes, text.count);
    if (!name)
        wire_fail(r);
    return name ? name : "";
}

void *layout_read_array(wire_reader *r, pool *p, size_t item_bytes, uint32_t *count)
{
    *count = (uint32_t)wire_get_n(r, r->count < MAX_ITEMS ? r->count : MAX_ITEMS);
    void *items = pool_take(p, *count, item_bytes);
    if (!items) {
        wire_fail(r);
        *count = 0;
    }
    return items;
}

layout layout_read(wire_reader *r, pool *p)
{
    layout l = {.stamp = (uint32_t)wire_get_int(r, 2)};
    l.bytes = (uint32_t)wire_get_n(r, LAYOUT_MAX_BYTES);
    l.fields = layout_read_array(r, p, sizeof(field), &l.field_count);
    for (uint32_t i = 0; i < l.field_count && !r->has_failed; i++) {
        field *f = &l.fields[i];
        f->name = layout_read_name(r, p);
        f->kind = (orr_kind)wire_get_int(r, 1);
        f->offset = (uint32_t)wire_get_n(r, l.bytes);
        if (value_width(f->kind))
            f->count = (uint32_t)wire_get_n(r, (l.bytes - f->offset) / value_width(f->kind));
        else
            wire_fail(r);
    }
    return l;
}

/* Only counts, while `l` has no array. `name` has MAX_NAME bytes, and `length` of them are the
 * path so far; that also ends a type that holds itself. */
static const char *flatten(const orr_type *type, uint32_t offset, char *name, size_t length,
                           pool *p, layout *l)
{
    ORR_EACH_ENTRY (orr_field, f, type->fields) {
        const bool is_struct = f->kind == ORR_STRUCT && f->type;
        const uint32_t width = is_struct ? f->type->row_bytes : value_width(f->kind);
        if (!f->name || !width || f->bytes % width ||
            (uint64_t)f->offset + f->bytes > type->row_bytes)
            return "each field is numbers, text or structs, of its member's size";
        const uint32_t count = f->bytes / width;
        for (uint32_t i = 0; i < (is_struct ? count : 1); i++) {
            const size_t room = MAX_NAME - length;
            const int added = is_struct && count > 1
                                  ? snprintf(name + length, room, "%s.%u.", f->name, (unsigned)i)
                                  : snprintf(name + length, room, "%s.", f->name);
            if ((size_t)added >= room)
                return "a field's name is too long";
            const size_t end = length + (size_t)added;
            const uint32_t at = offset + f->offset + i * width;
            const char *fault = is_struct ? flatten(f->type, at, name, end, p, l) : NULL;
            if (fault)
                return fault;
            if (!is_struct && l->fields) {
                const char *copy = pool_text(p, name, end - 1);
                if (!copy)
                    return "it has too many fields";
                l->fields[l->field_count] =
                    (field){copy, f->kind, at, count, .initial = f->initial};
            }
            l->field_count += !is_struct;
        }
    }
    return NULL;
}

const char *layout_describe(const orr_type *type, pool *p, layout *l)
{
    char name[MAX_NAME];
    layout counted = {0};
    if (type->row_bytes > LAYOUT_MAX_BYTES)
        return "it is larger than 1 MiB";
    const char *fault = flatten(type, 0, name, 0, p, &counted);
    if (fault)
        return fault;
    *l = (layout){.bytes = type->row_bytes,
                  .fields = pool_take(p, counted.field_count, sizeof(field))};
    return l->fields ? flatten(type, 0, name, 0, p, l) : "it has too many fields";
}

const field *layout_find(const layout *l, const char *name)
{
    for (uint32_t i = 0; i < l->field_count; i++)
        if (strcmp(l->fields[i].name, name) == 0)
            return &l->fields[i];
    return NULL;
}

orr_client_value layout_get(const field *f, const uint8_t *at, uint32_t index)
{
    if (index >= (f->kind == ORR_CHAR ? 1 : f->count))
        return (orr_client_value){0};
    if (f->kind == ORR_CHAR) {
        const uint8_t *end = memchr(at, 0, f->count);
        return (orr_client_value){ORR_CHAR, end ? (uint32_t)(end - at) : f->count,
                                  .text = (const char *)at};
    }
    orr_client_value value = value_load(f->kind, at + index * value_width(f->kind));
    value.count = f->count;
    return value;
}

bool layout_set(const field *f, uint8_t *at, uint32_t index, orr_client_value value)
{
    const bool is_text = value.kind == ORR_CHAR || value.kind == ORR_STRING;
    if (is_text != (f->kind == ORR_CHAR) || index >= (is_text ? 1 : f->count))
        return false;
    if (!is_text) {
        value_store(f->kind, at + index * value_width(f->kind), value);
        return true;
    }
    const uint32_t most = f->count ? f->count - 1 : 0;
    const uint32_t count = !value.text ? 0 : value.count < most ? value.count : most;
    if (count)
        memmove(at, value.text, count);
    memset(at + count, 0, f->count - count);
    return true;
}

void layout_convert(const layout *to, uint8_t *target, const layout *from, const uint8_t *source)
{
    memset(target, 0, to->bytes);
    for (const field *f = to->fields; f < to->fields + to->field_count; f++) {
        const field *twin = layout_find(from, f->name);
        const orr_client_value initial = {ORR_F64, .number = f->initial};
        for (uint32_t i = 0; i < (f->kind == ORR_CHAR ? 1 : f->count); i++) {
            const orr_client_value value =
                twin ? layout_get(twin, source + twin->offset, i) : initial;
            if (!value.kind || !layout_set(f, target + f->offset, i, value))
                layout_set(f, target + f->offset, i, initial);
        }
    }
}
