#include "records.h"

#include "encoding.h"
#include "kernel.h"
#include "migrate.h"
#include "pack.h"
#include "schema.h"
#include "table.h"

enum {
    VERSION = 1
};

static orr_status encode(const orr_records *records, const orr_type *type, const void *rows,
                         uint32_t count, void *to, size_t room, size_t *bytes)
{
    orr_context *orr = records->slot.caller;
    orr_sink sink = {.bytes = to, .room = room};
    ORR_TRY(orr_kernel_check_thread(orr_kernel_of(orr), "encode rows"));
    if ((count && !rows) || (room && !to) || !bytes)
        return ORR_FAIL(ORR_INVALID,
                        "`encode` needs rows, room for them, and a place for the size");
    ORR_TRY(orr_type_copy(orr_kernel_of(orr), type, ORR_TYPE_WHOLE, &type));

    const orr_rows all = orr_rows_over(type, rows, count);
    orr_sink_put_number(&sink, VERSION, sizeof(uint8_t));
    orr_encoding_write(&sink, &orr_kernel_of(orr)->lists, &all);
    return orr_sink_finish(&sink, bytes);
}

static orr_status read_rows(orr_source source, orr_arena *arena, const orr_decoding *to,
                            orr_rows *rows)
{
    const orr_type *type = NULL;
    uint32_t version = 0;
    ORR_TRY(orr_source_take_number(&source, sizeof(uint8_t), &version));
    if (version != VERSION)
        return ORR_FAIL(ORR_INVALID, "the bytes are of format %u, and this release reads %d",
                        version, VERSION);
    ORR_TRY(orr_schema_read(&source, arena, &type));
    ORR_TRY(orr_pack_read(&source, to->owner, arena, type, to->drops_handles, rows));
    return source.left ? ORR_FAIL(ORR_INVALID, "%zu bytes follow the rows", source.left) : ORR_OK;
}

static orr_status carry_over(const orr_rows *from, const orr_decoding *to)
{
    orr_instance *owner = orr_instance_of(to->owner);
    const uint32_t count = from->view.count;
    const size_t bytes = (size_t)count * to->type->row_bytes;
    if (count > to->room)
        return ORR_FAIL(ORR_LIMIT, "there are %u rows, and room for %u", count, to->room);
    if (count == 0)
        return ORR_OK;
    if (orr_type_matches(from->info.type, to->type)) {
        memcpy(to->rows, from->view.rows, bytes);
        return ORR_OK;
    }
    if (owner->paused && owner->plugin.migrate)
        return ORR_FAIL(ORR_FAULTED, "the rows need migrating, and \"%s\" is paused after a fault",
                        owner->name);
    const orr_rows rows = orr_rows_over(to->type, memset(to->rows, 0, bytes), count);
    return orr_migrate_forward(owner, to->name ? to->name : to->type->name, &rows, from);
}

/* The kernel's own copies of types are never freed, so one from outside has an arena to itself. */
static orr_status decode(const orr_records *records, const void *from, size_t bytes,
                         const orr_decoding *given, uint32_t *count)
{
    orr_kernel *kernel = orr_kernel_of(records->slot.caller);
    orr_decoding to;
    ORR_TRY(orr_kernel_check_thread(kernel, "decode rows"));
    orr_table_copy_entry(&to, sizeof to, given);
    if ((bytes && !from) || (to.room && !to.rows) || !count)
        return ORR_FAIL(ORR_INVALID, "`decode` needs bytes, rows, and a place for their count");
    ORR_TRY(orr_type_copy(kernel, to.type, ORR_TYPE_WHOLE, &to.type));
    to.owner = to.owner ? to.owner : records->slot.caller;

    orr_arena arena = {0};
    orr_rows rows = {0};
    orr_status status = read_rows((orr_source){from, bytes}, &arena, &to, &rows);
    *count = status == ORR_OK ? rows.view.count : 0;
    if (status == ORR_OK)
        status = carry_over(&rows, &to);
    orr_arena_free(&arena);
    return status;
}

static orr_status initialize(const orr_records *records, const orr_type *type, void *rows,
                             uint32_t count)
{
    orr_kernel *kernel = orr_kernel_of(records->slot.caller);
    ORR_TRY(orr_kernel_check_thread(kernel, "initialize rows"));
    if (!rows)
        return ORR_FAIL(ORR_INVALID, "`initialize` needs rows");
    ORR_TRY(orr_type_copy(kernel, type, ORR_TYPE_WHOLE, &type));
    const orr_rows all =
        orr_rows_over(type, memset(rows, 0, (size_t)count * type->row_bytes), count);
    orr_rows_initialize(&all, 0, count);
    return ORR_OK;
}

const orr_records orr_records_interface = {
    .encode = encode,
    .decode = decode,
    .initialize = initialize,
};
