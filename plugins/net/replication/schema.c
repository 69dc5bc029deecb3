#include "schema.h"

#include "flat.h"
#include "object.h"

typedef struct maker {
    schema *schema;
    const schema_sources *from;
    wire_writer tables;
    bool has_failed;

    /* Of the table in hand. */
    table table;
    uint32_t row_bytes; /* 0 for columns */
    uint32_t value_bytes;
    wire_writer fields;
} maker;

typedef struct cells_row {
    uint8_t terrain[WIRE_CELLS];
} cells_row;

ORR_TYPE(construct_type, construct_row,
         ORR_FIELD(construct_row, handle, ORR_HANDLE, .flags = ORR_REPLICATED),
         ORR_FIELD(construct_row, soul, ORR_HANDLE, .flags = ORR_REPLICATED));
ORR_TYPE(cells_type, cells_row, ORR_FIELD(cells_row, terrain, ORR_U8, .flags = ORR_REPLICATED));

/* The kernel's copies of descriptions never change, so their addresses stand for them. */

static void hash_component(void *hash, const orr_component *component)
{
    const uintptr_t fields = component->type ? (uintptr_t)component->type->fields : 0;
    *(uint64_t *)hash = (*(uint64_t *)hash ^ fields) * UINT64_C(0x9e3779b97f4a7c15) + 1;
}

static void hash_block(void *hash, const orr_block_view *view)
{
    const uintptr_t parts[] = {(uintptr_t)view->block, (uintptr_t)view->info->type->fields,
                               view->info->layout};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        *(uint64_t *)hash = (*(uint64_t *)hash ^ parts[i]) * UINT64_C(0x9e3779b97f4a7c15) + 1;
}

uint64_t schema_hash_sources(const schema_sources *from)
{
    uint64_t hash = 0;
    from->world->components(from->world, hash_component, &hash);
    from->reflect->blocks(from->reflect, hash_block, &hash);
    return hash;
}

static void gather_flags(void *flags, const flat_field *flat)
{
    *(uint32_t *)flags |= flat->flags;
}

static void add_field(void *user, const flat_field *flat)
{
    maker *m = user;
    schema *s = m->schema;
    const orr_field *leaf = flat->leaf;
    const orr_field *column = flat->outermost;
    flagged f = {.kind = leaf->kind, .item = leaf->kind == ORR_LIST ? leaf->type : NULL};
    uint32_t flags = flat->flags;
    if (!(flags & ORR_REPLICATED))
        return;
    flat_walk(f.item, gather_flags, &flags); /* a list goes whole, so one secret in it hides it */
    f.is_owner_only = flags & ORR_OWNER_ONLY;
    f.bytes = field_is_list(&f) ? (uint32_t)sizeof(orr_list) : leaf->bytes;
    f.start = m->row_bytes ? 0 : column->offset;
    f.stride = m->row_bytes ? m->row_bytes : column->bytes;
    f.within = flat->offset - f.start;
    if (!ARRAY_RESERVE(s->fields, s->fields.count + 1)) {
        m->has_failed = true;
        return;
    }
    s->fields.items[s->fields.count++] = f;
    m->table.field_count++;
    m->table.kept_bytes += object_value_bytes(&f);
    m->value_bytes += f.bytes;

    wire_put_text(&m->fields, flat->name);
    wire_put_int(&m->fields, f.kind, 1);
    wire_put_int(&m->fields, f.is_owner_only, 1);
    wire_put_n(&m->fields, f.bytes / kind_bytes(f.kind));
    if (f.item)
        flat_put_layout(&m->fields, f.item);
}

static void add_table(maker *m, const char *name, const orr_type *type, orr_layout layout, table t)
{
    schema *s = m->schema;
    orr_context *orr = m->from->orr;
    m->table = t;
    m->table.first_field = s->fields.count;
    m->row_bytes = layout == ORR_LAYOUT_COLUMNS ? 0 : type->row_bytes;
    m->value_bytes = 0;
    wire_clear(&m->fields);
    flat_walk(type, add_field, m);
    if (!m->table.field_count)
        return;
    if (m->table.field_count > MAX_FIELDS || m->value_bytes > MAX_TABLE_BYTES ||
        s->tables.count == MAX_TABLES) {
        orr->log(
            orr, ORR_LOG_WARNING,
            "\"%s\" is not replicated: it has %u flagged fields, of %u bytes, and the limits are "
            "%d, %d, and %d components and blocks",
            name, m->table.field_count, m->value_bytes, MAX_FIELDS, MAX_TABLE_BYTES, MAX_TABLES);
        s->fields.count = m->table.first_field;
        return;
    }
    m->has_failed |= m->fields.has_failed || !ARRAY_RESERVE(s->tables, s->tables.count + 1);
    if (m->has_failed)
        return;
    s->tables.items[s->tables.count++] = m->table;
    wire_put_text(&m->tables, name);
    wire_put_n(&m->tables, m->table.field_count);
    wire_put_raw(&m->tables, m->fields.bytes, m->fields.count);
}

static void add_component(void *user, const orr_component *component)
{
    maker *m = user;
    if (strcmp(component->name, ORR_POSITION) == 0)
        m->schema->position = component->type;
    else if (component->type)
        add_table(m, component->name, component->type, ORR_LAYOUT_COLUMNS,
                  (table){.source = component->type, .role = OF_ENTITIES});
}

static void add_block(void *user, const orr_block_view *view)
{
    maker *m = user;
    const orr_block_info *info = view->info;
    char name[192];
    if (strcmp(view->plugin, m->from->world->slot.provider->name) == 0)
        return; /* those are the components */
    if (strchr(info->name, '/'))
        return; /* flow's own, in the types of a mode: each player's input, and a loadout */
    const bool is_by_owner =
        strcmp(info->name, "souls") == 0 ||
        (strcmp(info->name, "roster") == 0 && strcmp(view->plugin, m->from->flow) == 0);
    snprintf(name, sizeof name, "%s.%s", view->plugin, info->name);
    add_table(m, name, info->type, info->layout,
              (table){.source = view->block, .role = is_by_owner ? OF_SOULS : OF_ROWS});
}

bool schema_make(schema *s, const schema_sources *from)
{
    maker m = {.schema = s, .from = from};
    *s = (schema){.sources = schema_hash_sources(from)};
    add_table(&m, "construct", &construct_type, ORR_LAYOUT_ROWS,
              (table){.source = &construct_type});
    add_table(&m, "cells", &cells_type, ORR_LAYOUT_ROWS, (table){.source = &cells_type});
    from->world->components(from->world, add_component, &m);
    from->reflect->blocks(from->reflect, add_block, &m);
    wire_put_n(&s->told, s->tables.count);
    wire_put_raw(&s->told, m.tables.bytes, m.tables.count);
    m.has_failed |= m.tables.has_failed || s->told.has_failed;
    wire_free(&m.tables);
    wire_free(&m.fields);
    return !m.has_failed;
}

void schema_free(schema *s)
{
    free(s->tables.items);
    free(s->fields.items);
    wire_free(&s->told);
    *s = (schema){0};
}

uint16_t schema_find(const schema *s, const void *source)
{
    ARRAY_EACH (t, s->tables)
        if (t->source == source)
            return (uint16_t)(t - s->tables.items);
    return NO_TABLE;
}
