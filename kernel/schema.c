#include "schema.h"

#include "type.h"

void orr_schema_write(orr_sink *sink, const orr_type *type)
{
    uint32_t count = 0;
    while (type->fields[count].size)
        count++;
    orr_sink_put_number(sink, count, sizeof(uint16_t));
    ORR_EACH_ENTRY (orr_field, field, type->fields) {
        orr_sink_put_text(sink, field->name);
        orr_sink_put_text(sink, field->was);
        orr_sink_put_number(sink, field->kind, sizeof(uint8_t));
        orr_sink_put_number(sink, orr_field_count(field), sizeof(uint32_t));
        if (field->type)
            orr_schema_write(sink, field->type);
    }
}

static orr_status read_type(orr_source *source, orr_arena *arena, int depth, const orr_type **type,
                            uint32_t *alignment);

/* All but its offset. */
static orr_status read_field(orr_source *source, orr_arena *arena, int depth, orr_field *field,
                             uint32_t *alignment)
{
    uint32_t count = 0;
    field->size = sizeof *field;
    ORR_TRY(orr_source_take_text(source, &field->name));
    ORR_TRY(orr_source_take_text(source, &field->was));
    ORR_TRY(orr_source_take_number(source, sizeof(uint8_t), &field->kind));
    ORR_TRY(orr_source_take_number(source, sizeof(uint32_t), &count));
    if (field->kind < ORR_I8 || field->kind > ORR_LIST)
        return ORR_FAIL(ORR_INVALID, "there is no kind %u", field->kind);
    if (field->kind == ORR_STRUCT || field->kind == ORR_LIST)
        ORR_TRY(read_type(source, arena, depth + 1, &field->type, alignment));
    if (field->kind != ORR_STRUCT)
        *alignment = orr_type_kind_alignment(field->kind);
    if (count == 0 || count > ORR_MAX_ROW_BYTES / orr_type_value_bytes(field))
        return ORR_FAIL(ORR_INVALID, "a field cannot hold %u values", count);
    field->bytes = count * orr_type_value_bytes(field);
    return ORR_OK;
}

static orr_status read_type(orr_source *source, orr_arena *arena, int depth, const orr_type **type,
                            uint32_t *alignment)
{
    uint32_t count = 0;
    ORR_TRY(orr_source_take_number(source, sizeof(uint16_t), &count));
    if (count == 0 || count > ORR_MAX_TABLE || depth > ORR_MAX_TYPE_DEPTH)
        return ORR_FAIL(ORR_INVALID, "a type has 1 to %d fields, and nests at most %d deep",
                        ORR_MAX_TABLE, ORR_MAX_TYPE_DEPTH);
    orr_type *made = orr_arena_new(arena, sizeof *made);
    orr_field *fields = orr_arena_new(arena, (count + 1) * sizeof *fields);
    if (!made || !fields)
        return ORR_NO_MEMORY;

    size_t end = 0;
    *alignment = 1;
    for (orr_field *field = fields; field < fields + count; field++) {
        uint32_t own = 1;
        ORR_TRY(read_field(source, arena, depth, field, &own));
        field->offset = (uint32_t)orr_round_up(end, own);
        if ((end = field->offset + field->bytes) > ORR_MAX_ROW_BYTES)
            return ORR_FAIL(ORR_INVALID, "a row has at most %zu bytes", ORR_MAX_ROW_BYTES);
        *alignment = own > *alignment ? own : *alignment;
    }
    *made = (orr_type){sizeof *made, (uint32_t)orr_round_up(end, *alignment), "encoded", fields};
    *type = made;
    return ORR_OK;
}

orr_status orr_schema_read(orr_source *source, orr_arena *arena, const orr_type **type)
{
    const orr_type *unchecked = NULL;
    ORR_TRY(read_type(source, arena, 1, &unchecked, &(uint32_t){0}));
    return orr_type_copy_into(arena, unchecked, ORR_TYPE_WHOLE, type);
}
