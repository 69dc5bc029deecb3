#include "pack.h"

#include "list.h"
#include "type.h"

/* With its padding, no row is more times its packed size than this. So a count that the bytes
 * cannot bear out takes no memory. */
#define MOST_GROWTH 8

static void write_list(orr_sink *sink, const orr_list_heap *lists, const orr_field *field,
                       orr_list list)
{
    const void *items = orr_list_find(lists, list);
    const uint32_t bytes = items ? list.bytes : 0;
    if (field->kind == ORR_LIST) {
        const orr_rows rows = orr_rows_over(field->type, items, bytes / field->type->row_bytes);
        orr_pack_write(sink, lists, &rows);
        return;
    }
    orr_sink_put_number(sink, bytes, sizeof bytes);
    if (bytes)
        orr_sink_put(sink, items, bytes);
}

static void end_texts(orr_strided texts, size_t rows, size_t bytes)
{
    for (size_t row = 0; row < rows; row++) {
        char *text = orr_strided_skip(texts, row).first;
        const size_t length = strnlen(text, bytes);
        memset(text + length, 0, bytes - length);
    }
}

static void write_field(orr_sink *sink, const orr_list_heap *lists, const orr_field *field,
                        orr_strided values, size_t rows)
{
    if (field->kind < ORR_STRUCT) {
        const orr_strided packed = {orr_sink_extend(sink, rows * field->bytes), field->bytes};
        if (packed.first)
            orr_strided_copy(packed, values, rows, field->bytes);
        if (packed.first && field->kind == ORR_CHAR)
            end_texts(packed, rows, field->bytes);
        return;
    }
    for (uint32_t at = 0; at < field->bytes; at += orr_type_value_bytes(field)) {
        const orr_strided element = orr_strided_within(values, at);
        ORR_EACH_ENTRY (orr_field, inner, field->kind == ORR_STRUCT ? field->type->fields : NULL)
            write_field(sink, lists, inner, orr_strided_within(element, inner->offset), rows);
        for (size_t row = 0; field->kind != ORR_STRUCT && row < rows; row++)
            write_list(sink, lists, field,
                       *(orr_list *)(void *)orr_strided_skip(element, row).first);
    }
}

void orr_pack_write(orr_sink *sink, const orr_list_heap *lists, const orr_rows *rows)
{
    const orr_type *type = orr_type_checked(rows->info.type)->declared;
    orr_sink_put_number(sink, rows->view.count, sizeof(uint32_t));
    ORR_EACH_ENTRY (orr_field, field, rows->view.count ? type->fields : NULL)
        write_field(sink, lists, field, orr_rows_values(rows, field), rows->view.count);
}

typedef struct reading {
    orr_source *source;
    orr_context *orr;
    orr_arena *arena;
    bool drops_handles;
} reading;

static orr_status read_list(const reading *r, const orr_field *field, orr_list *list)
{
    const char *text = NULL;
    uint32_t bytes = 0;
    if (field->kind == ORR_LIST) {
        orr_rows rows;
        ORR_TRY(orr_pack_read(r->source, r->orr, r->arena, field->type, r->drops_handles, &rows));
        return orr_list_store(r->orr, rows.view.rows,
                              (size_t)rows.view.count * field->type->row_bytes, list);
    }
    ORR_TRY(orr_source_take_number(r->source, sizeof bytes, &bytes));
    ORR_TRY(orr_source_take(r->source, bytes, &text));
    return orr_list_store(r->orr, text, bytes, list);
}

static orr_status read_plain(const reading *r, const orr_field *field, orr_strided values,
                             size_t rows)
{
    const char *packed = NULL;
    ORR_TRY(orr_source_take(r->source, rows * field->bytes, &packed));
    for (size_t i = 0; field->kind == ORR_BOOL && i < rows * field->bytes; i++)
        if ((unsigned char)packed[i] > 1)
            return ORR_FAIL(ORR_INVALID, "field \"%s\": a bool is 0 or 1", field->name);
    if (field->kind != ORR_HANDLE || !r->drops_handles)
        orr_strided_copy(values, (orr_strided){(char *)packed, field->bytes}, rows, field->bytes);
    return ORR_OK;
}

static orr_status read_field(const reading *r, const orr_field *field, orr_strided values,
                             size_t rows)
{
    if (field->kind < ORR_STRUCT)
        return read_plain(r, field, values, rows);
    for (uint32_t at = 0; at < field->bytes; at += orr_type_value_bytes(field)) {
        const orr_strided element = orr_strided_within(values, at);
        ORR_EACH_ENTRY (orr_field, inner, field->kind == ORR_STRUCT ? field->type->fields : NULL)
            ORR_TRY(read_field(r, inner, orr_strided_within(element, inner->offset), rows));
        for (size_t row = 0; field->kind != ORR_STRUCT && row < rows; row++)
            ORR_TRY(read_list(r, field, (orr_list *)(void *)orr_strided_skip(element, row).first));
    }
    return ORR_OK;
}

orr_status orr_pack_read_count(orr_source *source, const orr_type *type, uint32_t *count)
{
    ORR_TRY(orr_source_take_number(source, sizeof *count, count));
    return orr_source_expect(source, (size_t)*count * type->row_bytes / MOST_GROWTH);
}

orr_status orr_pack_read_values(orr_source *source, orr_context *orr, orr_arena *arena,
                                bool drops_handles, const orr_rows *rows)
{
    const reading r = {source, orr, arena, drops_handles};
    const orr_type *type = orr_type_checked(rows->info.type)->declared;
    ORR_EACH_ENTRY (orr_field, field, rows->view.count ? type->fields : NULL)
        ORR_TRY(read_field(&r, field, orr_rows_values(rows, field), rows->view.count));
    return ORR_OK;
}

orr_status orr_pack_read(orr_source *source, orr_context *orr, orr_arena *arena,
                         const orr_type *type, bool drops_handles, orr_rows *rows)
{
    uint32_t count = 0;
    ORR_TRY(orr_pack_read_count(source, type, &count));
    *rows = orr_rows_over(type, orr_arena_new(arena, (size_t)count * type->row_bytes), count);
    return rows->view.rows ? orr_pack_read_values(source, orr, arena, drops_handles, rows)
                           : ORR_NO_MEMORY;
}
