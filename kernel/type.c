#include "type.h"

#include "kernel.h"
#include "name.h"
#include "table.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    uint32_t bytes;
    uint32_t alignment;
} kinds[] = {
    [ORR_I8] = {"i8", 1, 1},
    [ORR_I16] = {"i16", 2, 2},
    [ORR_I32] = {"i32", 4, 4},
    [ORR_I64] = {"i64", 8, alignof(int64_t)},
    [ORR_U8] = {"u8", 1, 1},
    [ORR_U16] = {"u16", 2, 2},
    [ORR_U32] = {"u32", 4, 4},
    [ORR_U64] = {"u64", 8, alignof(uint64_t)},
    [ORR_F32] = {"f32", 4, 4},
    [ORR_F64] = {"f64", 8, alignof(double)},
    [ORR_BOOL] = {"bool", 1, 1},
    [ORR_FIXED] = {"fixed", 4, 4},
    [ORR_HANDLE] = {"handle", 8, alignof(uint64_t)},
    [ORR_CHAR] = {"char", 1, 1},
    [ORR_STRUCT] = {"struct", 0, 0},
    [ORR_STRING] = {"string", sizeof(orr_list), alignof(orr_list)},
    [ORR_LIST] = {"list", sizeof(orr_list), alignof(orr_list)},
};

static bool is_kind(orr_kind kind)
{
    return kind >= ORR_I8 && kind <= ORR_LIST;
}

const char *orr_kind_name(orr_kind kind)
{
    return is_kind(kind) ? kinds[kind].name : "unknown";
}

uint32_t orr_type_value_bytes(const orr_field *field)
{
    return field->kind == ORR_STRUCT && field->type ? field->type->row_bytes
                                                    : kinds[field->kind].bytes;
}

uint32_t orr_field_count(const orr_field *field)
{
    const uint32_t bytes = is_kind(field->kind) ? orr_type_value_bytes(field) : 0;
    return bytes ? field->bytes / bytes : 0;
}

static uint32_t alignment_of(const orr_field *field)
{
    return field->kind == ORR_STRUCT ? ((const orr_checked_type *)field->type)->alignment
                                     : kinds[field->kind].alignment;
}

static orr_status copy_type(orr_arena *arena, const orr_type *type, uint32_t rules, int depth,
                            orr_checked_type **copy);

/* Checks a field, and replaces what it points to with copies. */
static orr_status adopt_field(orr_arena *arena, orr_field *field, uint32_t rules, int depth)
{
    if (!is_kind(field->kind))
        return ORR_FAIL(ORR_INVALID, "there is no kind %u", field->kind);
    if (field->kind >= ORR_STRING && (rules & ORR_TYPE_FLAT))
        return ORR_FAIL(ORR_INVALID, "events, payloads and list items hold no string or list");

    if (field->kind == ORR_STRUCT || field->kind == ORR_LIST) {
        orr_checked_type *nested = NULL;
        const uint32_t flat = field->kind == ORR_LIST ? ORR_TYPE_FLAT : 0;
        ORR_TRY(copy_type(arena, field->type, rules | flat, depth + 1, &nested));
        field->type = &nested->type;
    } else {
        field->type = NULL;
    }
    field->name = orr_arena_print(arena, "%s", field->name);
    field->help = orr_arena_print(arena, "%s", field->help ? field->help : "");
    if (!field->name || !field->help)
        return ORR_NO_MEMORY;

    if (!field->bytes || orr_field_count(field) * orr_type_value_bytes(field) != field->bytes ||
        field->offset % alignment_of(field))
        return ORR_FAIL(ORR_INVALID, "%u bytes at offset %u cannot be of kind %s", field->bytes,
                        field->offset, orr_kind_name(field->kind));
    const bool is_number = field->kind <= ORR_FIXED && orr_field_count(field) == 1;
    if (orr_type_is_metric(field) && !is_number)
        return ORR_FAIL(ORR_INVALID, "a metric must be a single number");
    return ORR_OK;
}

static int compare_offsets(const void *a, const void *b)
{
    const uint32_t left = ((const orr_field *)a)->offset;
    const uint32_t right = ((const orr_field *)b)->offset;
    return (left > right) - (left < right);
}

/* A gap that alignment does not explain is a member that was left out, and would go unhashed. */
static orr_status check_coverage(const orr_checked_type *copy, bool whole)
{
    size_t end = 0;
    for (const orr_field *field = copy->type.fields;; field++) {
        const size_t start = field->size ? field->offset : copy->type.row_bytes;
        if (start < end)
            return ORR_FAIL(ORR_INVALID, "field \"%s\" overlaps the next, or the end of the row",
                            field[-1].name);
        if (whole && start > orr_round_up(end, field->size ? alignment_of(field) : copy->alignment))
            return ORR_FAIL(ORR_INVALID, "bytes %zu to %zu are in no field; describe every member",
                            end, start - 1);
        if (!field->size)
            return ORR_OK;
        end = start + field->bytes;
    }
}

static orr_status adopt_fields(orr_arena *arena, orr_checked_type *copy, uint32_t rules, int depth)
{
    orr_field *fields = orr_table_copy(arena, copy->type.fields, sizeof *fields, "fields");
    if (!fields)
        return ORR_INVALID;
    size_t count = 0;
    for (orr_field *field = fields; field->size; field++, count++) {
        ORR_TRY(orr_name_check_key("a field", field->name));
        for (const orr_field *earlier = fields; earlier < field; earlier++)
            if (strcmp(earlier->name, field->name) == 0)
                return ORR_FAIL(ORR_INVALID, "field \"%s\" is described twice", field->name);
        const char *name = field->name; /* adopt_field replaces it */
        ORR_TRY(ORR_WITHIN(adopt_field(arena, field, rules, depth), "field \"%s\"", name));
        if (alignment_of(field) > copy->alignment)
            copy->alignment = alignment_of(field);
        copy->has_lists |= field->kind >= ORR_STRING ||
                           (field->kind == ORR_STRUCT && orr_type_has_lists(field->type));
    }
    qsort(fields, count, sizeof *fields, compare_offsets);
    copy->type.fields = fields;
    if (copy->type.row_bytes % copy->alignment)
        return ORR_FAIL(ORR_INVALID, "rows of %u bytes would misalign its fields; is it packed?",
                        copy->type.row_bytes);
    return check_coverage(copy, rules & ORR_TYPE_WHOLE);
}

static orr_status copy_type(orr_arena *arena, const orr_type *type, uint32_t rules, int depth,
                            orr_checked_type **copy)
{
    if (!type)
        return ORR_FAIL(ORR_INVALID, "its type is missing");
    if (depth > ORR_MAX_TYPE_DEPTH)
        return ORR_FAIL(ORR_INVALID, "types nest more than %d deep", ORR_MAX_TYPE_DEPTH);
    orr_checked_type *made = orr_arena_new(arena, sizeof *made);
    if (!made)
        return ORR_NO_MEMORY;
    orr_table_copy_entry(&made->type, sizeof made->type, type);
    made->alignment = 1;
    ORR_TRY(orr_name_check_key("a type", made->type.name));
    made->type.name = orr_arena_print(arena, "%s", made->type.name);
    if (!made->type.name)
        return ORR_NO_MEMORY;
    if (made->type.row_bytes == 0 || made->type.row_bytes > ORR_MAX_ROW_BYTES)
        return ORR_FAIL(ORR_INVALID, "type %s: a row has 1 to %zu bytes", made->type.name,
                        ORR_MAX_ROW_BYTES);
    *copy = made;
    return ORR_WITHIN(adopt_fields(arena, made, rules, depth), "type %s", made->type.name);
}

static bool is_kept(const orr_kernel *kernel, const orr_type *type)
{
    ORR_EACH (const orr_checked_type, kept, kernel->kept_types)
        if (&kept->type == type)
            return true;
    return false;
}

orr_status orr_type_copy(orr_kernel *kernel, const orr_type *type, uint32_t rules,
                         const orr_type **copy)
{
    if (is_kept(kernel, type) && !((rules & ORR_TYPE_FLAT) && orr_type_has_lists(type))) {
        *copy = type;
        return ORR_OK;
    }
    orr_checked_type *made = NULL;
    ORR_TRY(copy_type(&kernel->arena, type, rules, 1, &made));
    *copy = &made->type;
    return ORR_OK;
}

bool orr_type_matches(const orr_type *copy, const orr_type *type)
{
    if (!type || copy->row_bytes != type->row_bytes)
        return false;
    size_t unmatched = 0;
    ORR_EACH_ENTRY (orr_field, field, copy->fields)
        unmatched++;
    ORR_EACH_ENTRY (orr_field, given, type->fields) {
        const orr_field *field = copy->fields;
        while (field->size && field->offset != given->offset)
            field++;
        if (!field->size || !given->name || strcmp(field->name, given->name) != 0 ||
            field->kind != given->kind || field->bytes != given->bytes ||
            (field->type && !orr_type_matches(field->type, given->type)))
            return false;
        unmatched--;
    }
    return unmatched == 0;
}

orr_status orr_type_keep(orr_context *orr, const char *name, const orr_type *type,
                         const orr_type **kept)
{
    orr_instance *owner = orr_instance_of(orr);
    orr_kernel *kernel = owner->kernel;
    ORR_TRY(orr_kernel_check_thread(kernel, "keep a type"));
    ORR_TRY(orr_name_check_key("a type", name));
    size_t count = 0;
    ORR_EACH (const orr_checked_type, old, kernel->kept_types) {
        if (old->owner == owner && strcmp(old->type.name, name) == 0) {
            if (!orr_type_matches(&old->type, type))
                return ORR_FAIL(ORR_INVALID, "\"%s\" is kept already, with another layout", name);
            *kept = &old->type;
            return ORR_OK;
        }
        if (++count == ORR_MAX_KEPT_TYPES)
            return ORR_FAIL(ORR_LIMIT, "more than %d types are kept", ORR_MAX_KEPT_TYPES);
    }
    orr_checked_type *copy = NULL;
    ORR_TRY(copy_type(&kernel->arena, type, ORR_TYPE_WHOLE, 1, &copy));
    copy->type.name = orr_arena_print(&kernel->arena, "%s", name);
    if (!copy->type.name)
        return ORR_NO_MEMORY;
    copy->owner = owner;
    copy->next = kernel->kept_types;
    kernel->kept_types = copy;
    *kept = &copy->type;
    return ORR_OK;
}

orr_status orr_type_find_field(const orr_type *type, const char *name, orr_kind kind,
                               uint32_t count, const orr_field **field)
{
    orr_suggestion suggestion = {.typed = name};
    ORR_EACH_ENTRY (orr_field, candidate, type->fields) {
        if (strcmp(candidate->name, name) != 0) {
            orr_name_suggest(&suggestion, candidate->name);
            continue;
        }
        if (!is_kind(kind))
            return ORR_FAIL(ORR_INVALID, "say which .kind field \"%s\" is to be; it is %s", name,
                            orr_kind_name(candidate->kind));
        if (candidate->kind != kind || orr_field_count(candidate) != count)
            return ORR_FAIL(ORR_INVALID, "field \"%s\" holds %u of %s, not %u of %s", name,
                            orr_field_count(candidate), orr_kind_name(candidate->kind), count,
                            orr_kind_name(kind));
        *field = candidate;
        return ORR_OK;
    }
    return ORR_FAIL(ORR_NOT_FOUND, "there is no field \"%.80s\"%s", name, suggestion.hint);
}

orr_status orr_type_bind(orr_context *orr, const orr_type *kept, const char *name, orr_kind kind,
                         uint32_t count, const orr_field **field)
{
    ORR_TRY(orr_kernel_check_thread(orr_kernel_of(orr), "bind a field"));
    if (!is_kept(orr_kernel_of(orr), kept))
        return ORR_FAIL(ORR_INVALID, "fields are bound in a type that keep_type gave");
    ORR_TRY(orr_name_check_key("a field", name));
    return ORR_WITHIN(orr_type_find_field(kept, name, kind, count, field), "%s", kept->name);
}
