#include "encoding.h"

#include "kernel.h"
#include "migrate.h"
#include "pack.h"
#include "schema.h"

void orr_encoding_write(orr_sink *sink, const orr_list_heap *lists, const orr_rows *rows)
{
    orr_schema_write(sink, orr_type_checked(rows->info.type)->declared);
    orr_pack_write(sink, lists, rows);
}

orr_status orr_encoding_open(orr_source *source, orr_arena *arena, orr_encoded *encoded)
{
    *encoded = (orr_encoded){.schema = *source, .source = source, .arena = arena};
    ORR_TRY(orr_schema_read(source, arena, &encoded->type));
    encoded->schema.left -= source->left;
    return orr_pack_read_count(source, encoded->type, &encoded->count);
}

/* A schema has no offsets, so a type whose members are described out of order is told by its own.
 */
static bool has_same_fields(const orr_encoded *encoded, const orr_type *type)
{
    orr_sink own = {orr_arena_new(encoded->arena, encoded->schema.left),
                    .room = encoded->schema.left};
    orr_schema_write(&own, type);
    return orr_type_matches(encoded->type, type) ||
           (own.bytes && own.used == own.room &&
            memcmp(own.bytes, encoded->schema.next, own.used) == 0);
}

orr_status orr_encoding_take(const orr_encoded *encoded, orr_instance *owner, const char *name,
                             const orr_rows *to)
{
    orr_context *orr = &owner->context;
    if (to && has_same_fields(encoded, orr_type_checked(to->info.type)->declared))
        return orr_pack_read_values(encoded->source, orr, encoded->arena, false, to);
    void *memory = orr_arena_new(encoded->arena, (size_t)encoded->count * encoded->type->row_bytes);
    const orr_rows from = orr_rows_over(encoded->type, memory, encoded->count);
    ORR_TRY(memory ? orr_pack_read_values(encoded->source, orr, encoded->arena, false, &from)
                   : ORR_NO_MEMORY);
    return to && encoded->count ? orr_migrate_forward(owner, name, to, &from) : ORR_OK;
}

void orr_encoding_write_work(orr_sink *sink, orr_work work)
{
    const orr_type *type = work.type;
    const bool is_rows = type && work.bytes % type->row_bytes == 0;
    orr_sink_put(sink, &work.handle, sizeof work.handle);
    orr_sink_put_number(sink, is_rows, sizeof(uint8_t));
    if (is_rows) {
        const orr_rows rows = orr_rows_over(type, work.payload, work.bytes / type->row_bytes);
        orr_encoding_write(sink, NULL, &rows); /* a payload has no lists */
        return;
    }
    orr_sink_put_number(sink, work.bytes, sizeof work.bytes);
    orr_sink_put(sink, work.payload, work.bytes);
}

static orr_status read_rows(orr_source *source, orr_arena *arena, orr_kernel *kernel,
                            const orr_named_callback *callback, orr_work *work)
{
    orr_encoded encoded;
    ORR_TRY(orr_encoding_open(source, arena, &encoded));
    if (!callback)
        return orr_encoding_take(&encoded, &kernel->host, "", NULL);
    if (!(work->type = callback->info.payload) || orr_is_absent(callback->claim.owner))
        ORR_TRY(orr_type_copy(kernel, encoded.type, ORR_TYPE_WHOLE | ORR_TYPE_FLAT, &work->type));
    const size_t bytes = (size_t)encoded.count * work->type->row_bytes;
    if (bytes > ORR_MAX_QUEUE_BYTES)
        return ORR_FAIL(ORR_INVALID, "a payload has more than %zu bytes", ORR_MAX_QUEUE_BYTES);
    const orr_rows rows = orr_rows_over(work->type, orr_arena_new(arena, bytes), encoded.count);
    work->payload = rows.view.rows;
    work->bytes = (uint32_t)bytes;
    return rows.view.rows
               ? orr_encoding_take(&encoded, callback->claim.owner, callback->info.name, &rows)
               : ORR_NO_MEMORY;
}

orr_status orr_encoding_read_work(orr_source *source, orr_arena *arena, orr_kernel *kernel,
                                  orr_work *work)
{
    uint32_t is_rows = 0;
    const char *bytes = NULL;
    *work = (orr_work){0};
    ORR_TRY(orr_source_copy(source, &work->handle, sizeof work->handle));
    ORR_TRY(orr_source_take_number(source, sizeof(uint8_t), &is_rows));
    const orr_named_callback *callback = orr_callback_of_state(kernel, work->handle);
    if (!callback) {
        kernel->recorder.lost_work++;
        work->handle = 0;
    }
    if (is_rows)
        return read_rows(source, arena, kernel, callback, work);
    ORR_TRY(orr_source_take_number(source, sizeof work->bytes, &work->bytes));
    ORR_TRY(orr_source_take(source, work->bytes, &bytes));
    work->payload = bytes;
    return ORR_OK;
}
