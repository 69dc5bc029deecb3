/* /api/world/entities: where everything is. The columns go out much as they lie. */
#include "route.h"

static const orr_component *position_of(const orr_entity_table *table)
{
    ORR_EACH_ENTRY (orr_component, component, table->components)
        if (strcmp(component->name, ORR_POSITION) == 0)
            return component;
    return NULL;
}

static void describe_table(void *out, const orr_entity_table *table)
{
    if (!position_of(table))
        return;
    json_open(out, NULL, '{');
    json_open(out, "components", '[');
    ORR_EACH_ENTRY (orr_component, component, table->components)
        json_text(out, NULL, component->name);
    json_close(out, ']');
    json_count(out, "count", table->count);
    json_close(out, '}');
}

static void copy_column(wire_writer *out, const orr_component *position, const char *name,
                        size_t count)
{
    ORR_EACH_ENTRY (orr_field, field, position->type->fields)
        if (strcmp(field->name, name) == 0)
            wire_put_raw(out, orr_column(position->block, field->offset),
                         count * sizeof(orr_fixed));
}

static void copy_table(void *user, const orr_entity_table *table)
{
    wire_writer *out = user;
    const orr_component *position = position_of(table);
    const size_t count = table->count;
    if (!position || !wire_reserve(out, count * (sizeof(uint32_t) + sizeof(orr_point))))
        return;
    uint32_t *indexes = (uint32_t *)(void *)(out->bytes + out->count);
    for (size_t i = 0; i < count; i++)
        indexes[i] = orr_entity_index(table->entities[i]);
    out->count += count * sizeof *indexes;
    copy_column(out, position, "x", count);
    copy_column(out, position, "y", count);
}

void entities_gather(orr_context *orr, const char *argument, reply *r)
{
    (void)argument;
    const orr_world *world = ((const inspector_self *)orr->self)->world;
    wire_writer *out = &r->body;
    uint32_t json_bytes = 0;
    wire_put_raw(out, &json_bytes, sizeof json_bytes);
    json_begin(out);
    json_count(out, "frame", orr->frame->id);
    json_open(out, "tables", '[');
    world->tables(world, describe_table, out);
    json_close(out, ']');
    json_close(out, '}');
    wire_put_raw(out, "   ", -out->count % sizeof(uint32_t));
    if (out->has_failed)
        return;
    json_bytes = (uint32_t)(out->count - sizeof json_bytes);
    memcpy(out->bytes, &json_bytes, sizeof json_bytes);
    world->tables(world, copy_table, out);
}
