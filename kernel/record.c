#include "record.h"

#include "type.h"

#include <string.h>

orr_status orr_record_check(const orr_type *to, const orr_type *from, bool *in_place)
{
    *in_place = to->row_bytes == from->row_bytes;
    ORR_EACH_ENTRY (orr_field, field, to->fields) {
        const orr_field *source = NULL;
        bool nested_in_place = true;
        ORR_TRY(
            orr_type_find_field(from, field->name, field->kind, orr_field_count(field), &source));
        if (field->kind == ORR_STRUCT)
            ORR_TRY(orr_record_check(field->type, source->type, &nested_in_place));
        *in_place &= nested_in_place && field->offset == source->offset;
    }
    return ORR_OK;
}

static const orr_field *source_of(const orr_field *field, const orr_type *from)
{
    const orr_field *source = from->fields;
    while (strcmp(source->name, field->name) != 0)
        source++;
    return source;
}

const orr_field *orr_record_sole_source(const orr_type *to, const orr_type *from)
{
    const orr_field *first = to->fields;
    return first->bytes == to->row_bytes && first->kind != ORR_STRUCT ? source_of(first, from)
                                                                      : NULL;
}

/* One value in each of many rows, on both sides. */
typedef struct transfer {
    char *to;
    size_t to_stride;
    const char *from;
    size_t from_stride;
    size_t count;
} transfer;

static inline void copy_each(transfer t, size_t bytes)
{
    for (size_t row = 0; row < t.count; row++)
        memcpy(t.to + row * t.to_stride, t.from + row * t.from_stride, bytes);
}

static void convert_fields(const orr_type *to, const orr_type *from, transfer rows)
{
    ORR_EACH_ENTRY (orr_field, field, to->fields) {
        const orr_field *source = source_of(field, from);
        transfer values = rows;
        values.to += field->offset;
        values.from += source->offset;

        if (field->kind == ORR_STRUCT) {
            for (uint32_t i = 0; i < orr_field_count(field); i++) {
                convert_fields(field->type, source->type, values);
                values.to += field->type->row_bytes;
                values.from += source->type->row_bytes;
            }
        } else if (field->bytes == 8) { /* constant sizes compile to plain moves */
            copy_each(values, 8);
        } else if (field->bytes == 4) {
            copy_each(values, 4);
        } else {
            copy_each(values, field->bytes);
        }
    }
}

void orr_record_convert(const orr_type *to, void *to_rows, const orr_type *from,
                        const void *from_rows, size_t count)
{
    memset(to_rows, 0, count * to->row_bytes);
    convert_fields(to, from, (transfer){to_rows, to->row_bytes, from_rows, from->row_bytes, count});
}
