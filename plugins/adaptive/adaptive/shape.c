#include "shape.h"

#include "kind.h"

#include <math.h>

static uint32_t element_bytes(const orr_field *field)
{
    return field->kind == ORR_STRUCT ? field->type->row_bytes : kind_bytes(field->kind);
}

static bool is_real(orr_kind kind)
{
    return kind == ORR_F32 || kind == ORR_F64;
}

static bool is_opaque(const orr_type *type)
{
    return !type->fields || !type->fields->size;
}

static orr_status measure(orr_context *orr, const orr_type *type, int depth, shape *made);

/* A member that is left out would be cleared as padding. `at` is where a field begins, or the row
 * ends. */
static orr_status check_gap(orr_context *orr, const orr_type *type, uint32_t at, uint32_t alignment)
{
    uint32_t end = 0;
    ORR_EACH_ENTRY (orr_field, field, type->fields)
        if (field->offset < at && field->offset + field->bytes > end)
            end = field->offset + field->bytes;
    if (at > round_up(end, alignment))
        return FAIL(orr, ORR_INVALID, "bytes %u to %u are in no field; describe every member", end,
                    at - 1);
    return ORR_OK;
}

/* A number that is described as another kind would be mangled as its NaNs are tidied. Signs are not
 * compared: an enum has whichever its compiler likes. */
static orr_status check_member(orr_context *orr, const orr_field *field)
{
    const orr_kind member = field->member_kind;
    if (member == ORR_POINTER)
        return FAIL(orr, ORR_INVALID,
                    "a pointer would hide changes in what it points to; keep text in an array of "
                    "ORR_CHAR");
    if (member >= ORR_I8 && member <= ORR_F64 &&
        (field->kind == ORR_STRUCT || kind_bytes(member) != kind_bytes(field->kind) ||
         is_real(member) != is_real(field->kind)))
        return FAIL(orr, ORR_INVALID, "its member is not of the kind that it is described as");
    return ORR_OK;
}

/* Against the fields before it, which have been measured. */
static orr_status check_overlap(orr_context *orr, const orr_type *type, const orr_field *field)
{
    ORR_EACH_ENTRY (orr_field, other, type->fields) {
        if (other == field)
            break;
        if (other->offset < field->offset + field->bytes &&
            field->offset < other->offset + other->bytes)
            return FAIL(orr, ORR_INVALID, "it overlaps \"%.64s\"", or_empty(other->name));
    }
    return ORR_OK;
}

static orr_status measure_field(orr_context *orr, const orr_field *field, int depth, shape *row)
{
    if (field->kind < ORR_I8 || field->kind > ORR_STRUCT)
        return FAIL(orr, ORR_INVALID,
                    "it can hold numbers, structs and arrays of ORR_CHAR, and no string or list");
    shape member = {.is_tidy = !is_real(field->kind) && field->kind != ORR_CHAR};
    if (field->kind == ORR_STRUCT)
        ORR_TRY(measure(orr, field->type, depth + 1, &member));
    else
        member.alignment = member.bytes = kind_bytes(field->kind);
    if (!field->bytes || field->bytes % member.bytes || field->offset > row->bytes ||
        field->bytes > row->bytes - field->offset)
        return FAIL(orr, ORR_INVALID, "%u bytes at offset %u cannot be of its kind", field->bytes,
                    field->offset);
    ORR_TRY(check_member(orr, field));
    ORR_TRY(check_overlap(orr, row->type, field));
    row->is_tidy &= member.is_tidy;
    if (member.alignment > row->alignment)
        row->alignment = member.alignment;
    return check_gap(orr, row->type, field->offset, member.alignment);
}

static orr_status measure(orr_context *orr, const orr_type *type, int depth, shape *made)
{
    if (!type)
        return FAIL(orr, ORR_INVALID, "its type is missing");
    if (depth > MAX_TYPE_DEPTH)
        return FAIL(orr, ORR_LIMIT, "types nest more than %d deep", MAX_TYPE_DEPTH);
    if (type->row_bytes == 0 || type->row_bytes > MAX_VALUE_BYTES)
        return FAIL(orr, ORR_LIMIT, "a value has 1 to %d bytes, not %u", MAX_VALUE_BYTES,
                    type->row_bytes);
    *made = (shape){ORR_STRUCT, type->row_bytes, 1, true, type};
    size_t described = 0;
    ORR_EACH_ENTRY (orr_field, field, type->fields) {
        TRY_WITHIN(orr, measure_field(orr, field, depth, made), "field \"%.64s\"",
                   or_empty(field->name));
        described += field->bytes;
    }
    if (is_opaque(type)) {
        made->alignment = sizeof(uint64_t);
        return ORR_OK;
    }
    made->is_tidy &= described == type->row_bytes;
    return check_gap(orr, type, type->row_bytes, made->alignment);
}

orr_status shape_of_type(orr_context *orr, const orr_type *type, shape *made)
{
    *made = SHAPE_OF_NOTHING;
    return type ? measure(orr, type, 1, made) : ORR_OK;
}

orr_status shape_of_node(orr_context *orr, const orr_node_info *info, shape *made)
{
    if (info->type || info->kind == ORR_STRUCT)
        return measure(orr, info->type, 1, made);
    if (info->kind && info->kind != ORR_I64 && info->kind != ORR_F64)
        return FAIL(orr, ORR_INVALID, "its .kind is ORR_I64 or ORR_F64; for others, give a .type");
    if (info->kind != ORR_F64 && !(info->initial >= -0x1p63 && info->initial < 0x1p63 &&
                                   (double)(int64_t)info->initial == info->initial))
        return FAIL(orr, ORR_INVALID, "its .initial, %g, is no int64_t", info->initial);
    *made = shape_of_word(info->kind ? info->kind : ORR_I64);
    return ORR_OK;
}

static void tidy_floats(orr_kind kind, char *values, size_t bytes)
{
    for (char *value = values; value < values + bytes; value += kind_bytes(kind)) {
        if (kind == ORR_F64) {
            uint64_t bits;
            memcpy(&bits, value, sizeof bits);
            memcpy(value, &(uint64_t){shape_tidy_double(bits)}, sizeof bits);
        } else {
            float real;
            memcpy(&real, value, sizeof real);
            memcpy(value, &(float){isnan(real) ? NAN : real}, sizeof real);
        }
    }
}

/* `to` is all zeroes. */
static void copy_fields(const orr_type *type, char *to, const char *from)
{
    if (is_opaque(type))
        memcpy(to, from, type->row_bytes);
    ORR_EACH_ENTRY (orr_field, field, type->fields) {
        const uint32_t at = field->offset;
        if (field->kind == ORR_STRUCT)
            for (uint32_t within = 0; within < field->bytes; within += element_bytes(field))
                copy_fields(field->type, to + at + within, from + at + within);
        else
            memcpy(to + at, from + at,
                   field->kind == ORR_CHAR ? strnlen(from + at, field->bytes) : field->bytes);
        if (is_real(field->kind))
            tidy_floats(field->kind, to + at, field->bytes);
    }
}

void shape_tidy(const shape *s, void *to, const void *from)
{
    if (s->kind == ORR_STRUCT && !s->is_tidy) {
        copy_fields(s->type, memset(to, 0, s->bytes), from);
    } else if (s->bytes) {
        memcpy(to, from, s->bytes);
        if (s->kind == ORR_F64)
            tidy_floats(ORR_F64, to, s->bytes);
    }
}

/* As the kernel does for a new row. */
static void write_number(orr_kind kind, void *value, double number)
{
    if (kind == ORR_FIXED)
        number = number * ORR_FIXED_ONE + (number < 0 ? -0.5 : 0.5);
    if (kind == ORR_F64)
        memcpy(value, &number, sizeof number);
    else if (kind == ORR_F32)
        memcpy(value, &(float){(float)number}, sizeof(float));
    else if (number >= -0x1p63 && number < 0x1p64) /* its low bytes, which come first */
        memcpy(value, &(uint64_t){number < 0 ? (uint64_t)(int64_t)number : (uint64_t)number},
               kind_bytes(kind));
}

static void initialize_fields(const orr_type *type, char *row)
{
    ORR_EACH_ENTRY (orr_field, field, type->fields) {
        for (uint32_t at = 0; at < field->bytes; at += element_bytes(field)) {
            if (field->kind == ORR_STRUCT)
                initialize_fields(field->type, row + field->offset + at);
            else if (field->initial != 0)
                write_number(field->kind, row + field->offset + at, field->initial);
        }
    }
}

void shape_initialize(const shape *s, void *value, double number)
{
    memset(value, 0, s->bytes);
    if (s->kind == ORR_STRUCT)
        initialize_fields(s->type, value);
    else if (number != 0)
        write_number(s->kind, value, number);
    if (s->kind == ORR_F64)
        tidy_floats(ORR_F64, value, s->bytes);
}

void row_type_add(row_type *row, const char *name, shape member)
{
    const uint32_t offset = (uint32_t)round_up(row->end, member.alignment);
    if (member.bytes)
        row->fields[row->count++] = (orr_field){.size = sizeof(orr_field),
                                                .name = name,
                                                .offset = offset,
                                                .bytes = member.bytes,
                                                .kind = member.kind,
                                                .type = member.type};
    row->end = offset + member.bytes;
    row->type = (orr_type){sizeof(orr_type), (uint32_t)round_up(row->end, sizeof(uint64_t)), "row",
                           row->fields};
}
