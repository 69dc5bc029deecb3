#include "binding.h"

#include "strided.h"
#include "type.h"

#include <string.h>

orr_status orr_binding_check(const orr_type *to, const orr_type *from, bool *in_place)
{
    *in_place = to->row_bytes == from->row_bytes;
    ORR_EACH_ENTRY (orr_field, field, to->fields) {
        const orr_field *source = NULL;
        bool nested_in_place = true;
        ORR_TRY(
            orr_type_find_field(from, field->name, field->kind, orr_field_count(field), &source));
        if (field->kind == ORR_STRUCT)
            ORR_TRY(orr_binding_check(field->type, source->type, &nested_in_place));
        *in_place &= nested_in_place && field->offset == source->offset;
    }
    return ORR_OK;
}

const orr_field *orr_binding_sole_source(const orr_type *to, const orr_type *from)
{
    const orr_field *first = to->fields;
    return first->bytes == to->row_bytes && first->kind != ORR_STRUCT
               ? orr_type_known_field(from, first->name)
               : NULL;
}

static void convert_fields(const orr_type *to, orr_strided to_rows, const orr_type *from,
                           orr_strided from_rows, size_t count)
{
    ORR_EACH_ENTRY (orr_field, field, to->fields) {
        const orr_field *source = orr_type_known_field(from, field->name);
        orr_strided to_values = orr_strided_within(to_rows, field->offset);
        orr_strided from_values = orr_strided_within(from_rows, source->offset);
        if (field->kind != ORR_STRUCT) {
            orr_strided_copy(to_values, from_values, count, field->bytes);
            continue;
        }
        for (uint32_t i = 0; i < orr_field_count(field); i++) {
            convert_fields(field->type, to_values, source->type, from_values, count);
            to_values.first += field->type->row_bytes;
            from_values.first += source->type->row_bytes;
        }
    }
}

void orr_binding_convert(const orr_type *to, void *to_rows, const orr_type *from,
                         const void *from_rows, size_t count)
{
    memset(to_rows, 0, count * to->row_bytes);
    convert_fields(to, (orr_strided){to_rows, to->row_bytes}, from,
                   (orr_strided){(char *)from_rows, from->row_bytes}, count);
}
