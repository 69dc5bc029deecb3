#include "payload.h"

#include "plain_text.h"

#include <math.h>

/* Gives what is wrong with the value at `value`, or null, and its size. */
static const char *find_flaw(const orr_field *field, const unsigned char *value, uint32_t *bytes)
{
    float single;
    double real;
    switch (field->kind) {
    case ORR_BOOL:
        *bytes = 1;
        return *value > 1 ? "a bool is 0 or 1" : NULL;
    case ORR_F32:
        memcpy(&single, value, *bytes = sizeof single);
        return isfinite(single) ? NULL : "the number is not finite";
    case ORR_F64:
        memcpy(&real, value, *bytes = sizeof real);
        return isfinite(real) ? NULL : "the number is not finite";
    case ORR_CHAR:
        if (!memchr(value, 0, *bytes = field->bytes))
            return "the text has no end";
        return plain_text_is_sound((const char *)value)
                   ? NULL
                   : "the text is not UTF-8, or has a control character";
    default:
        *bytes = field->bytes;
        return NULL;
    }
}

orr_status payload_check(const flow_self *self, const orr_type *type, const void *row)
{
    ORR_EACH_ENTRY (orr_field, field, type ? type->fields : NULL) {
        for (uint32_t at = 0, bytes = 0; at < field->bytes; at += bytes) {
            const unsigned char *value = (const unsigned char *)row + field->offset + at;
            const char *flaw = find_flaw(field, value, &bytes);
            if (flaw)
                return FAIL(self->orr, ORR_INVALID, "field \"%s\": %s", field->name, flaw);
            if (field->kind == ORR_STRUCT) {
                bytes = field->type->row_bytes;
                ORR_TRY(payload_check(self, field->type, value));
            }
        }
    }
    return ORR_OK;
}

void payload_copy(const orr_type *type, void *to, const void *from)
{
    ORR_EACH_ENTRY (orr_field, field, type->fields) {
        char *copy = (char *)to + field->offset;
        const char *value = (const char *)from + field->offset;
        if (field->kind != ORR_STRUCT)
            memcpy(copy, value,
                   field->kind == ORR_CHAR ? strnlen(value, field->bytes) : field->bytes);
        else
            for (uint32_t at = 0; at < field->bytes; at += field->type->row_bytes)
                payload_copy(field->type, copy + at, value + at);
    }
}

bool payload_has_lists(const orr_type *type)
{
    ORR_EACH_ENTRY (orr_field, field, type->fields)
        if (field->kind > ORR_STRUCT ||
            (field->kind == ORR_STRUCT && payload_has_lists(field->type)))
            return true;
    return false;
}
