#include "rows.h"

#include "arena.h"
#include "error.h"
#include "number.h"
#include "type.h"

#include <string.h>

/* Rows are in mapped pages, in which AddressSanitizer would see no overrun unless told where the
 * live ones end. Outside such a build these two do nothing. */
#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, bytes) ((void)(address), (void)(bytes))
#define ASAN_UNPOISON_MEMORY_REGION(address, bytes) ((void)(address), (void)(bytes))
#endif

enum {
    CACHE_LINE = 64
};

orr_strided orr_rows_values(const orr_rows *rows, const orr_field *field)
{
    if (rows->info.layout == ORR_LAYOUT_COLUMNS || (field->flags & ORR_RETIRED))
        return (orr_strided){orr_column(&rows->view, field->offset), field->bytes};
    return (orr_strided){(char *)rows->view.rows + field->offset, rows->info.type->row_bytes};
}

orr_rows orr_rows_over(const orr_type *type, const void *first, size_t count)
{
    return (orr_rows){.view = {.count = (uint32_t)count, .rows = (void *)first}, .info.type = type};
}

/* The packed arrays that make them up. */
static const orr_field *arrays_of(const orr_rows *rows)
{
    const orr_type *type = rows->info.type;
    return rows->info.layout == ORR_LAYOUT_COLUMNS ? type->fields : orr_type_checked(type)->arrays;
}

static void unmap(const orr_rows *rows)
{
    ASAN_UNPOISON_MEMORY_REGION(rows->view.rows, rows->mapped_bytes);
    orr_guard_unmap(rows->view.rows, rows->mapped_bytes);
}

void orr_rows_free(orr_rows *rows)
{
    unmap(rows);
    *rows = (orr_rows){.view.size = sizeof rows->view, .info = rows->info};
}

static void copy_arrays(const orr_block *to, const orr_rows *from)
{
    ORR_EACH_ENTRY (orr_field, array, from->view.count ? arrays_of(from) : NULL) {
        const size_t bytes = (size_t)from->view.count * array->bytes;
        ASAN_UNPOISON_MEMORY_REGION(orr_column(to, array->offset), bytes);
        memcpy(orr_column(to, array->offset), orr_column(&from->view, array->offset), bytes);
    }
}

/* Columns are an odd number of cache lines apart for each byte of field, so that walking several
 * side by side does not crowd the same cache sets. */
static size_t column_capacity(size_t rows)
{
    return orr_round_up(rows, CACHE_LINE) | CACHE_LINE;
}

static orr_status grow(const orr_guard *guard, orr_rows *rows, uint32_t count)
{
    const size_t row_bytes = orr_type_checked(rows->info.type)->stored_bytes;
    const size_t most =
        ORR_MAX_BLOCK_BYTES / row_bytes < INT32_MAX ? ORR_MAX_BLOCK_BYTES / row_bytes : INT32_MAX;
    if (count > most)
        return ORR_FAIL(ORR_LIMIT, "%u rows are more than the limit of %zu", count, most);
    const bool columns = rows->info.layout == ORR_LAYOUT_COLUMNS;
    size_t capacity = (size_t)rows->view.capacity * 3 / 2;
    capacity = capacity > count && capacity <= most ? capacity : count;
    capacity = columns ? column_capacity(capacity) : capacity;

    size_t bytes = capacity * row_bytes;
    void *memory = orr_guard_map(guard, rows->info.state_class, &bytes);
    if (!memory)
        return ORR_NO_MEMORY;
    if (!columns && bytes / row_bytes <= most)
        capacity = bytes / row_bytes;

    ASAN_POISON_MEMORY_REGION(memory, bytes);
    const orr_block grown = {.rows = memory, .capacity = (uint32_t)capacity};
    copy_arrays(&grown, rows);
    unmap(rows);
    rows->view.rows = memory;
    rows->view.capacity = grown.capacity;
    rows->mapped_bytes = bytes;
    rows->used_rows = rows->view.count;
    return ORR_OK;
}

orr_status orr_rows_resize(const orr_guard *guard, orr_rows *rows, uint32_t count)
{
    if (count > rows->view.capacity)
        ORR_TRY(grow(guard, rows, count));
    const size_t old = rows->view.count;
    const size_t dirty_end = count < rows->used_rows ? count : rows->used_rows;
    ORR_EACH_ENTRY (orr_field, array, count != old ? arrays_of(rows) : NULL) {
        char *values = orr_column(&rows->view, array->offset);
        const size_t bytes = array->bytes;
        if (count < old)
            ASAN_POISON_MEMORY_REGION(values + count * bytes, (old - count) * bytes);
        else
            ASAN_UNPOISON_MEMORY_REGION(values + old * bytes, (count - old) * bytes);
        if (dirty_end > old)
            memset(values + old * bytes, 0, (dirty_end - old) * bytes);
    }
    rows->view.count = count;
    if (count > rows->used_rows)
        rows->used_rows = count;
    return ORR_OK;
}

static void initialize_field(const orr_field *field, orr_strided values, size_t count)
{
    const bool nests = field->kind == ORR_STRUCT && orr_type_checked(field->type)->has_initials;
    if (!nests && field->initial == 0)
        return;
    const uint32_t bytes = orr_type_value_bytes(field);
    uint64_t initial = 0;
    if (!nests)
        orr_number_write(field->kind, &initial,
                         orr_number_round(field->kind, (long double)field->initial));
    for (char *first = values.first; first < values.first + field->bytes; first += bytes) {
        ORR_EACH_ENTRY (orr_field, inner, nests ? field->type->fields : NULL)
            initialize_field(inner, (orr_strided){first + inner->offset, values.stride}, count);
        if (!nests)
            orr_strided_copy((orr_strided){first, values.stride},
                             (orr_strided){(char *)&initial, 0}, count, bytes);
    }
}

void orr_rows_initialize(const orr_rows *rows, size_t first, size_t count)
{
    const orr_type *type = rows->info.type;
    ORR_EACH_ENTRY (orr_field, field, orr_type_checked(type)->has_initials ? type->fields : NULL)
        initialize_field(field, orr_strided_skip(orr_rows_values(rows, field), first), count);
}

orr_status orr_rows_copy(const orr_guard *guard, orr_rows *to, const orr_rows *from)
{
    if (to->info.type != from->info.type || to->info.layout != from->info.layout ||
        to->info.state_class != from->info.state_class || !from->view.is_open)
        orr_rows_free(to);
    to->info = from->info;
    ORR_TRY(orr_rows_resize(guard, to, from->view.count));
    copy_arrays(&to->view, from);
    to->view.is_open = from->view.is_open;
    return ORR_OK;
}
