#include "schema.h"

#include "value.h"

enum {
    MAX_SHAPES = 4096,
    MAX_SHAPE_TABLES = 256,
};

static void read_field(schema *s, field *f, wire_reader *r)
{
    f->name = layout_read_name(r, &s->pool);
    f->kind = (orr_kind)wire_get_int(r, 1);
    f->is_owner_only = wire_get_int(r, 1);
    f->count = (uint32_t)wire_get_n(r, LAYOUT_MAX_BYTES);
    if (f->kind == ORR_LIST)
        f->item = layout_read(r, &s->pool);
    else if (f->kind != ORR_STRING && !value_width(f->kind))
        wire_fail(r);
}

void schema_read(schema *s, wire_reader *r)
{
    s->tables = layout_read_array(r, &s->pool, sizeof(table), &s->table_count);
    for (uint32_t t = 0; t < s->table_count && !r->has_failed; t++) {
        layout *l = &s->tables[t].layout;
        s->tables[t].name = layout_read_name(r, &s->pool);
        l->fields = layout_read_array(r, &s->pool, sizeof(field), &l->field_count);
        for (uint32_t i = 0; i < l->field_count && !r->has_failed; i++)
            read_field(s, &l->fields[i], r);
    }
}

static bool lay_out(shape *made)
{
    for (uint32_t t = 0; t < made->table_count; t++) {
        const layout *l = &made->tables[t]->layout;
        for (const field *f = l->fields; f < l->fields + l->field_count; f++) {
            if (f->is_owner_only && !made->is_own)
                continue;
            made->members[made->member_count++] = (member){made->tables[t], f, made->row_bytes};
            made->row_bytes +=
                schema_is_blob(f) ? (uint32_t)sizeof(void *) : f->count * value_width(f->kind);
            if (made->row_bytes > LAYOUT_MAX_BYTES)
                return false;
        }
    }
    return true;
}

static const shape *add_shape(schema *s, const table **tables, uint32_t count, bool is_own)
{
    uint64_t field_count = 0;
    for (uint32_t t = 0; t < count; t++)
        field_count += tables[t]->layout.field_count;
    shape *made = s->shape_count < MAX_SHAPES ? pool_take(&s->pool, 1, sizeof *made) : NULL;
    if (!made)
        return NULL;
    *made = (shape){.before = s->last_shape, .table_count = count, .is_own = is_own};
    made->tables = pool_take(&s->pool, count, sizeof(const table *));
    made->members = pool_take(&s->pool, field_count, sizeof(member));
    if (!made->tables || !made->members)
        return NULL;
    memcpy(made->tables, tables, count * sizeof(const table *));
    if (!lay_out(made))
        return NULL;
    s->shape_count++;
    return s->last_shape = made;
}

const shape *schema_read_shape(schema *s, bit_reader *b)
{
    const table *tables[MAX_SHAPE_TABLES];
    const bool is_own = bits_get(b, 1);
    const uint32_t count = bits_get_golomb(b, 0);
    if (count > MAX_SHAPE_TABLES)
        return NULL;
    for (uint32_t t = 0; t < count; t++) {
        const uint32_t index = bits_get_golomb(b, 2);
        if (index >= s->table_count)
            return NULL;
        tables[t] = &s->tables[index];
    }
    for (const shape *known = s->last_shape; known; known = known->before)
        if (known->is_own == is_own && known->table_count == count &&
            memcmp(known->tables, tables, count * sizeof(const table *)) == 0)
            return known;
    return add_shape(s, tables, count, is_own);
}

bool shape_has(const shape *s, const char *table_name)
{
    for (uint32_t t = 0; t < s->table_count; t++)
        if (strcmp(s->tables[t]->name, table_name) == 0)
            return true;
    return false;
}
