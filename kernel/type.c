#include "type.h"

#include "kernel.h"
#include "name.h"
#include "number.h"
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

uint32_t orr_type_kind_alignment(orr_kind kind)
{
    return kinds[kind].alignment;
}

uint32_t orr_field_count(const orr_field *field)
{
    const uint32_t bytes = is_kind(field->kind) ? orr_type_value_bytes(field) : 0;
    return bytes ? field->bytes / bytes : 0;
}

static uint32_t alignment_of(const orr_field *field)
{
    return field->kind == ORR_STRUCT ? orr_type_checked(field->type)->alignment
                                     : kinds[field->kind].alignment;
}

static orr_status copy_type(orr_arena *arena, const orr_type *type, uint32_t rules, int depth,
                            orr_checked_type **copy);

/* Checking and copying. */

/* Signs are not compared: an enum has whichever its compiler likes. */
static orr_status check_member(const orr_field *field)
{
    const orr_kind member = field->member_kind;
    const bool is_float = field->kind == ORR_F32 || field->kind == ORR_F64;
    if (member == ORR_POINTER)
        return ORR_FAIL(ORR_INVALID,
                        "a pointer would outlive what it points to; keep text in an array "
                        "of ORR_CHAR or in an ORR_STRING");
    if (is_kind(member) &&
        (kinds[member].bytes != kinds[field->kind].bytes || is_float != orr_number_is_real(member)))
        return ORR_FAIL(ORR_INVALID, "it is described as %s, and its member is %s",
                        orr_kind_name(field->kind), orr_kind_name(member));
    return ORR_OK;
}

/* Checks a field, and replaces what it points to with copies. */
static orr_status adopt_field(orr_arena *arena, orr_field *field, uint32_t rules, int depth)
{
    if (!is_kind(field->kind))
        return ORR_FAIL(ORR_INVALID, "there is no kind %u", field->kind);
    ORR_TRY(check_member(field));
    ORR_TRY(orr_table_check_flags(
        field->flags, ORR_COUNTER | ORR_GAUGE | ORR_REPLICATED | ORR_OWNER_ONLY, "a field"));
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
    field->name = orr_arena_copy_text(arena, field->name);
    field->help = orr_arena_copy_text(arena, field->help ? field->help : "");
    field->was = orr_arena_copy_text(arena, field->was ? field->was : "");
    if (!field->name || !field->help || !field->was)
        return ORR_NO_MEMORY;

    if (!field->bytes || orr_field_count(field) * orr_type_value_bytes(field) != field->bytes ||
        field->offset % alignment_of(field))
        return ORR_FAIL(ORR_INVALID, "%u bytes at offset %u cannot be of kind %s", field->bytes,
                        field->offset, orr_kind_name(field->kind));
    const bool is_number = field->kind <= ORR_FIXED && orr_field_count(field) == 1;
    if (orr_type_is_metric(field) && !is_number)
        return ORR_FAIL(ORR_INVALID, "a metric must be a single number");
    uint64_t value = 0;
    const long double initial = orr_number_round(field->kind, (long double)field->initial);
    if (field->initial != 0 &&
        (field->kind > ORR_FIXED || !orr_number_write(field->kind, &value, initial)))
        return ORR_FAIL(ORR_INVALID, "its .initial, %g, is no value of kind %s", field->initial,
                        orr_kind_name(field->kind));
    return field->was[0] ? orr_name_check_key("a field", field->was) : ORR_OK;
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

/* A kept type may be described back to the kernel, with its retired fields at the end. */
static bool is_declared(const orr_field *field)
{
    return field->size && !(field->flags & ORR_RETIRED);
}

static void take_traits(orr_checked_type *copy, const orr_field *field)
{
    const orr_checked_type *nested =
        field->kind == ORR_STRUCT ? orr_type_checked(field->type) : NULL;
    copy->has_lists |= nested ? nested->has_lists : field->kind >= ORR_STRING;
    copy->has_initials |= nested ? nested->has_initials : field->initial != 0;
}

static orr_status adopt_fields(orr_arena *arena, orr_checked_type *copy, uint32_t rules, int depth)
{
    orr_field *fields = (orr_field *)copy->type.fields;
    ORR_TRY(orr_table_copy(arena, &fields, sizeof *fields, "fields"));
    size_t count = 0;
    for (orr_field *field = fields; is_declared(field); field++, count++) {
        ORR_TRY(orr_name_check_key("a field", field->name));
        for (const orr_field *earlier = fields; earlier < field; earlier++)
            if (strcmp(earlier->name, field->name) == 0)
                return ORR_FAIL(ORR_INVALID, "field \"%s\" is described twice", field->name);
        const char *name = field->name; /* adopt_field replaces it */
        ORR_TRY(ORR_WITHIN(adopt_field(arena, field, rules, depth), "field \"%s\"", name));
        if (alignment_of(field) > copy->alignment)
            copy->alignment = alignment_of(field);
        take_traits(copy, field);
    }
    fields[count] = (orr_field){0};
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
    made->type.name = orr_arena_copy_text(arena, made->type.name);
    if (!made->type.name)
        return ORR_NO_MEMORY;
    if (made->type.row_bytes == 0 || made->type.row_bytes > ORR_MAX_ROW_BYTES)
        return ORR_FAIL(ORR_INVALID, "type %s: a row has 1 to %zu bytes", made->type.name,
                        ORR_MAX_ROW_BYTES);
    orr_field *arrays = orr_arena_new(arena, 2 * sizeof *arrays);
    if (!arrays)
        return ORR_NO_MEMORY;
    *arrays = (orr_field){.size = sizeof *arrays, .bytes = made->type.row_bytes};
    made->arrays = arrays;
    made->declared = &made->type;
    made->stored_bytes = made->type.row_bytes;
    *copy = made;
    return ORR_WITHIN(adopt_fields(arena, made, rules, depth), "type %s", made->type.name);
}

/* Sharing equal copies. */

static bool is_same_text(const char *copy, const char *given)
{
    return strcmp(copy, given ? given : "") == 0;
}

static bool is_same_type(const orr_type *copy, const orr_type *given);

static bool is_same_field(const orr_field *copy, const orr_field *given)
{
    return copy->offset == given->offset && copy->bytes == given->bytes &&
           copy->kind == given->kind && copy->member_kind == given->member_kind &&
           copy->flags == given->flags && copy->initial == given->initial &&
           is_same_text(copy->name, given->name) && is_same_text(copy->was, given->was) &&
           is_same_text(copy->help, given->help) &&
           (!copy->type || is_same_type(copy->type, given->type));
}

/* Whether copying `given`, which has not been checked, would give `copy` once more. */
static bool is_same_type(const orr_type *copy, const orr_type *given)
{
    if (!given || copy->row_bytes != given->row_bytes || !is_same_text(copy->name, given->name))
        return false;
    ptrdiff_t unmatched = 0;
    ORR_EACH_ENTRY (orr_field, field, copy->fields)
        unmatched++;
    ORR_EACH_ENTRY (orr_field, entry, given->fields) {
        orr_field field;
        orr_table_copy_entry(&field, sizeof field, entry);
        if (!is_declared(&field))
            break;
        const orr_field *known = copy->fields;
        while (known->size && known->offset != field.offset)
            known++;
        if (!known->size || !is_same_field(known, &field) || --unmatched < 0)
            return false;
    }
    return unmatched == 0;
}

static orr_checked_type *namesakes_of(const orr_kernel *kernel, const orr_type *type)
{
    return orr_index_find(kernel->types, type && type->name ? type->name : "");
}

static orr_status remember(orr_kernel *kernel, orr_checked_type *made)
{
    made->next = namesakes_of(kernel, &made->type);
    return orr_index_put(&kernel->types, &kernel->arena, made->type.name, made);
}

orr_status orr_type_copy(orr_kernel *kernel, const orr_type *type, uint32_t rules,
                         const orr_type **copy)
{
    orr_checked_type *found = namesakes_of(kernel, type);
    while (found && !(found->rules == rules && found->declared == &found->type &&
                      is_same_type(&found->type, type)))
        found = found->next;
    if (!found) {
        ORR_TRY(copy_type(&kernel->arena, type, rules, 1, &found));
        found->rules = rules;
        ORR_TRY(remember(kernel, found));
    }
    *copy = &found->type;
    return ORR_OK;
}

orr_status orr_type_copy_into(orr_arena *arena, const orr_type *type, uint32_t rules,
                              const orr_type **copy)
{
    orr_checked_type *made = NULL;
    ORR_TRY(copy_type(arena, type, rules, 1, &made));
    *copy = &made->type;
    return ORR_OK;
}

/* Retired fields. */

static bool has_retired(const orr_checked_type *stored, const orr_field *retired)
{
    const orr_field *field = stored->arrays + 1;
    for (; field->size && retired->size; field++, retired++)
        if (!is_same_field(field, retired))
            return false;
    return !field->size && !retired->size;
}

orr_status orr_type_extend(orr_kernel *kernel, const orr_type *declared, orr_field *retired,
                           const orr_type **stored)
{
    orr_checked_type extended = *orr_type_checked(declared);
    size_t count = 0;
    for (; retired[count].size; count++) {
        retired[count].offset = (uint32_t)orr_round_up(extended.stored_bytes, sizeof(uint64_t));
        extended.stored_bytes = retired[count].offset + retired[count].bytes;
        take_traits(&extended, &retired[count]);
    }
    ORR_EACH (const orr_checked_type, known, namesakes_of(kernel, declared)) {
        *stored = &known->type;
        if (known->declared == declared && has_retired(known, retired))
            return ORR_OK;
    }

    size_t own = 0;
    while (declared->fields[own].size)
        own++;
    orr_checked_type *made = orr_arena_new(&kernel->arena, sizeof *made);
    orr_field *fields = orr_arena_new(&kernel->arena, (own + count + 1) * sizeof *fields);
    orr_field *arrays = orr_arena_new(&kernel->arena, (1 + count + 1) * sizeof *arrays);
    if (!made || !fields || !arrays)
        return ORR_NO_MEMORY;
    memcpy(fields, declared->fields, own * sizeof *fields);
    arrays[0] = extended.arrays[0];
    for (size_t i = 0; i < count; i++) {
        if (!(retired[i].name = orr_arena_copy_text(&kernel->arena, retired[i].name)))
            return ORR_NO_MEMORY;
        fields[own + i] = arrays[1 + i] = retired[i];
    }
    *made = extended;
    made->type.fields = fields;
    made->arrays = arrays;
    ORR_TRY(remember(kernel, made));
    *stored = &made->type;
    return ORR_OK;
}

/* Comparing layouts, and finding fields. */

/* Two fields that take each other's names leave a layout that only looks the same. */
static bool trades_names(const orr_type *type, const orr_field *a, const orr_field *b)
{
    return strcmp(a->was, b->was) != 0 &&
           (orr_type_field(type, a->was) || orr_type_field(type, b->was));
}

bool orr_type_matches(const orr_type *a, const orr_type *b)
{
    const orr_field *left = a->fields;
    const orr_field *right = b->fields;
    for (; a != b && left->size && right->size; left++, right++)
        if (left->offset != right->offset || left->bytes != right->bytes ||
            left->kind != right->kind || strcmp(left->name, right->name) != 0 ||
            trades_names(a, left, right) ||
            (left->type && !orr_type_matches(left->type, right->type)))
            return false;
    return a->row_bytes == b->row_bytes && left->size == right->size;
}

const orr_field *orr_type_field(const orr_type *type, const char *name)
{
    ORR_EACH_ENTRY (orr_field, field, type->fields)
        if (strcmp(field->name, name) == 0)
            return field;
    return NULL;
}

const orr_field *orr_type_known_field(const orr_type *type, const char *name)
{
    const orr_field *field = orr_type_field(type, name);
    ORR_EACH_ENTRY (orr_field, renamed, field ? NULL : type->fields)
        if (strcmp(renamed->was, name) == 0)
            return renamed;
    return field;
}

orr_status orr_type_find_field(const orr_type *type, const char *name, orr_kind kind,
                               uint32_t count, const orr_field **field)
{
    const orr_field *found = orr_type_known_field(type, name);
    if (!found) {
        orr_suggestion suggestion = {.typed = name};
        for (const orr_field *other = type->fields; is_declared(other); other++)
            orr_name_suggest(&suggestion, other->name);
        return ORR_FAIL(ORR_NOT_FOUND, "there is no field \"%.80s\"%s", name, suggestion.hint);
    }
    if (!is_kind(kind))
        return ORR_FAIL(ORR_INVALID, "say which .kind field \"%s\" is to be; it is %s", name,
                        orr_kind_name(found->kind));
    if (found->kind != kind || orr_field_count(found) != count)
        return ORR_FAIL(ORR_INVALID, "field \"%s\" holds %u of %s, not %u of %s", name,
                        orr_field_count(found), orr_kind_name(found->kind), count,
                        orr_kind_name(kind));
    *field = found;
    return ORR_OK;
}
