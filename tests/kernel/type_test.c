#include "probe.h"

static rig *r;
static orr_context *orr;

static void start_rig(void)
{
    r = rig_start("", NULL);
    orr = r->orr;
}

static void stop_rig(void)
{
    rig_stop(r);
}

TestSuite(kernel_type, .init = start_rig, .fini = stop_rig);

#define FIELD(field_name, at, field_bytes, ...)                                                    \
    {                                                                                              \
        .size = sizeof(orr_field), .name = (field_name), .offset = (at), .bytes = (field_bytes),   \
        .kind = __VA_ARGS__                                                                        \
    }
#define TYPE(row_bytes, ...)                                                                       \
    (&(const orr_type){sizeof(orr_type), row_bytes, "row", ORR_TABLE(orr_field, __VA_ARGS__)})

static void assert_refused(const orr_type *type, const char *reason)
{
    const orr_type *kept = NULL;
    ASSERT_FAILS(orr->keep_type(orr, "thing", type, &kept), ORR_INVALID, reason);
    cr_assert(!kept);
}

Test(kernel_type, a_member_that_is_left_out_is_refused_and_padding_is_not)
{
    assert_refused(TYPE(8, FIELD("a", 4, 4, ORR_U32)), "bytes 0 to 3 are in no field");
    assert_refused(TYPE(12, FIELD("a", 0, 4, ORR_U32), FIELD("b", 8, 4, ORR_U32)), "bytes 4 to 7");
    assert_refused(TYPE(8, FIELD("a", 0, 4, ORR_U32)), "bytes 4 to 7");
    const orr_type *kept = NULL;
    ASSERT_OK(orr->keep_type(
        orr, "padded",
        TYPE(24, FIELD("c", 16, 1, ORR_BOOL), FIELD("a", 0, 1, ORR_U8), FIELD("b", 8, 8, ORR_F64)),
        &kept));
}

Test(kernel_type, fields_that_do_not_fit_are_refused)
{
    assert_refused(TYPE(8, FIELD("a", 0, 8, ORR_U64), FIELD("b", 4, 4, ORR_U32)), "\"a\" overlaps");
    assert_refused(TYPE(4, FIELD("a", 0, 8, ORR_U32)), "\"a\" overlaps");
    assert_refused(TYPE(4, FIELD("a", UINT32_MAX - 3, 8, ORR_U32)), "in no field");
    assert_refused(TYPE(4, FIELD("a", 0, 4, ORR_U64)), "4 bytes at offset 0 cannot be of kind u64");
    assert_refused(TYPE(4, FIELD("a", 0, 0, ORR_U8)), "0 bytes");
    assert_refused(TYPE(8, FIELD("a", 0, 1, ORR_U8), FIELD("b", 1, 4, ORR_U32)), "at offset 1");
    assert_refused(TYPE(12, FIELD("a", 0, 8, ORR_F64), FIELD("b", 8, 4, ORR_U32)),
                   "would misalign");
    assert_refused(TYPE(0, FIELD("a", 0, 1, ORR_U8)), "a row has 1 to");
    assert_refused(TYPE(UINT32_MAX, FIELD("a", 0, 1, ORR_U8)), "a row has 1 to");
}

Test(kernel_type, bad_names_kinds_and_metrics_are_refused)
{
    assert_refused(NULL, "type is missing");
    assert_refused(TYPE(1, FIELD("a\"", 0, 1, ORR_U8)), "cannot name a field");
    assert_refused(TYPE(1, FIELD(NULL, 0, 1, ORR_U8)), "cannot name a field");
    assert_refused(TYPE(2, FIELD("a", 0, 1, ORR_U8), FIELD("a", 1, 1, ORR_U8)), "described twice");
    assert_refused(TYPE(1, FIELD("a", 0, 1, 0)), "no kind 0");
    assert_refused(TYPE(1, FIELD("a", 0, 1, ORR_LIST + 1)), "no kind 18");
    assert_refused(TYPE(8, FIELD("a", 0, 8, ORR_U32, .flags = ORR_GAUGE)), "a single number");
    assert_refused(TYPE(8, FIELD("a", 0, 8, ORR_HANDLE, .flags = ORR_COUNTER)), "a single number");
}

Test(kernel_type, nesting_is_checked_to_its_bottom)
{
    assert_refused(TYPE(4, FIELD("a", 0, 4, ORR_STRUCT)), "field \"a\": its type is missing");
    assert_refused(
        TYPE(8, FIELD("a", 0, 8, ORR_STRUCT, .type = TYPE(8, FIELD("b", 0, 4, ORR_U32)))),
        "field \"a\": type row: bytes 4 to 7");
    assert_refused(
        TYPE(8, FIELD("a", 0, 8, ORR_LIST, .type = TYPE(8, FIELD("b", 0, 8, ORR_STRING)))),
        "hold no string or list");

    orr_field fields[2] = {FIELD("again", 0, 4, ORR_STRUCT)};
    const orr_type endless = {sizeof endless, 4, "endless", fields};
    fields[0].type = &endless;
    assert_refused(&endless, "nest more than 8 deep");
}

Test(kernel_type, events_and_payloads_hold_no_strings_even_through_a_kept_type)
{
    const orr_type *kept = NULL;
    orr_reader *reader = NULL;
    const orr_type *text = TYPE(8, FIELD("text", 0, 8, ORR_STRING));
    ASSERT_OK(orr->keep_type(orr, "text", text, &kept));
    ASSERT_FAILS(orr->subscribe(orr, "a.b", kept, ORR_OPTIONAL, &reader), ORR_INVALID,
                 "no string or list");
    const orr_event_info events[2] = {{.size = sizeof *events, .name = "said", .type = text}};
    rig_refuse("", PLUGINS(PLUGIN("odd", .self_bytes = 8, .events = events)), ORR_INVALID,
               "event \"odd.said\"");
}

Test(kernel_type, a_kept_type_is_a_copy_and_is_kept_once)
{
    char name[] = "speed";
    const orr_type *kept = NULL;
    const orr_type *again = NULL;
    ASSERT_OK(orr->keep_type(orr, "motion", TYPE(4, FIELD(name, 0, 4, ORR_FIXED)), &kept));
    name[0] = 'x';
    cr_assert_str_eq(kept->name, "motion");
    cr_assert_str_eq(kept->fields[0].name, "speed");
    ASSERT_OK(orr->keep_type(orr, "motion", TYPE(4, FIELD("speed", 0, 4, ORR_FIXED)), &again));
    cr_assert(again == kept);
    ASSERT_FAILS(orr->keep_type(orr, "motion", TYPE(4, FIELD("speed", 0, 4, ORR_I32)), &again),
                 ORR_INVALID, "another layout");
}

Test(kernel_type, a_field_is_bound_by_name_kind_and_count)
{
    const orr_type *given = TYPE(12, FIELD("mass", 0, 4, ORR_U32), FIELD("speed", 4, 8, ORR_FIXED));
    const orr_type *kept = NULL;
    const orr_field *field = NULL;
    ASSERT_OK(orr->keep_type(orr, "motion", given, &kept));
    ASSERT_OK(orr->bind_field(orr, kept, "speed", ORR_FIXED, 2, &field));
    cr_assert(field->offset == 4 && orr_field_count(field) == 2);
    ASSERT_FAILS(orr->bind_field(orr, kept, "speed", ORR_FIXED, 1, &field), ORR_INVALID,
                 "motion: field \"speed\" holds 2 of fixed, not 1 of fixed");
    ASSERT_FAILS(orr->bind_field(orr, kept, "sped", ORR_FIXED, 2, &field), ORR_NOT_FOUND,
                 "did you mean \"speed\"?");
    ASSERT_FAILS(orr->bind_field(orr, given, "speed", ORR_FIXED, 2, &field), ORR_INVALID,
                 "keep_type");
}
