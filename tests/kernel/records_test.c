/* Rows as bytes, and back into the same layout or another. */
#include "kernel/kernel.h"
#include "probe.h"
#include "records_sample.h"

#define INTO(row, row_type, ...)                                                                   \
    (&(const orr_decoding){sizeof(orr_decoding), 1, (row), (row_type), __VA_ARGS__})

static rig *r;
static const orr_records *records;
static orr_context *stable; /* a plugin that has a `migrate` */
static unsigned char bytes[65536];
static size_t used;
static uint32_t count;

static orr_status note_stable(orr_context *orr)
{
    stable = orr;
    return ORR_OK;
}

static orr_status clamp_life(orr_context *orr, const orr_migration *rows)
{
    (void)orr;
    orr_values old, now;
    note("%s", rows->name);
    if (rows->before(rows, "health", ORR_I32, &old) && rows->after(rows, "life", ORR_I16, &now))
        ORR_VALUE(int16_t, now, 0) = ORR_VALUE(int32_t, old, 0) > 999 ? 999 : 1;
    return ORR_OK;
}

static const orr_plugin stable_plugin = {ORR_PLUGIN_HEAD, .name = "stable", .attach = note_stable,
                                         .migrate = clamp_life};

static void start(void)
{
    r = rig_start("[kernel]\non_fault = recover\n[plugins]\nrecover = on\n",
                  PLUGINS(&stable_plugin));
    records = RIG_LOOKUP(r, orr_records, ORR_RECORDS_ID);
}

static void stop(void)
{
    rig_stop(r);
}

TestSuite(kernel_records, .init = start, .fini = stop);

static void encode(const orr_type *type, const void *rows, uint32_t row_count)
{
    ASSERT_OK(records->encode(records, type, rows, row_count, bytes, sizeof bytes, &used));
}

static void encode_hero(int filler, int32_t health)
{
    hero h;
    ASSERT_OK(make_hero(r->orr, &h, filler));
    h.health = health;
    encode(&hero_type, &h, 1);
}

static orr_status decode(const orr_decoding *to)
{
    return records->decode(records, bytes, used, to, &count);
}

static const void *items_of(orr_list list)
{
    return r->orr->list_items(r->orr, list);
}

Test(kernel_records, the_format_is_as_the_manual_states)
{
    static const char expected[] = "\1\2\0"
                                   "slot\0\0\5\1\0\0\0"
                                   "owner\0\0\15\1\0\0\0"
                                   "\2\0\0\0"
                                   "\1\2"
                                   "\3\0\0\0\0\0\0\0\4\1\0\0\0\0\0\0";
    encode(&gear_type, (gear[]){{1, 3}, {2, 260}}, 2);
    cr_assert_eq(used, sizeof expected - 1);
    cr_assert_arr_eq(bytes, expected, used);
}

Test(kernel_records, rows_come_back_whole_and_their_padding_never_shows)
{
    unsigned char first[512];
    hero back;
    encode_hero(0xff, -300);
    memcpy(first, bytes, sizeof first);
    encode_hero(0, -300);
    cr_assert_arr_eq(first, bytes, used);
    ASSERT_OK(decode(INTO(&back, &hero_type, .owner = stable)));
    assert_journal("");
    cr_assert(count == 1 && back.is_alive && back.health == -300 && back.weight == 80.5);
    cr_assert(back.horse == 77 && back.hands[1].owner == 51 && back.scars[2] == 3);
    cr_assert(!strcmp(back.title, "Sir") && !strcmp(items_of(back.motto), "onward"));
    cr_assert(back.bag.bytes == 2 * sizeof(gear) &&
              ((const gear *)items_of(back.bag))[1].slot == 2);
}

Test(kernel_records, a_later_layout_takes_them_by_name_and_handles_can_be_dropped)
{
    later_hero h;
    encode_hero(0xff, -300);
    for (int drops = 0; drops < 2; drops++) {
        ASSERT_OK(decode(INTO(&h, &later_hero_type, .drops_handles = drops)));
        const later_gear *bag = items_of(h.bag);
        cr_assert(h.life == -300 && h.weight == 80.5f && h.luck == 7 && !strcmp(h.title, "Sir"));
        cr_assert(h.hands[1].slot == 2 && h.hands[2].wear == 9 && bag[1].wear == 9);
        cr_assert(h.hands[1].owner == (drops ? 0 : 51) && bag[0].owner == (drops ? 0 : 50));
    }
}

Test(kernel_records, a_value_that_would_be_altered_is_refused_unless_the_owner_converts_it)
{
    later_hero h;
    encode_hero(0, 100000);
    ASSERT_FAILS(decode(INTO(&h, &later_hero_type, .owner = NULL)), ORR_INVALID, "value 100000");
    ASSERT_OK(decode(INTO(&h, &later_hero_type, .owner = stable, .name = "heroes")));
    assert_journal("heroes");
    cr_assert_eq(h.life, 999);
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_PAUSE, .name = "stable")));
    ASSERT_FAILS(decode(INTO(&h, &later_hero_type, .owner = stable)), ORR_FAULTED, "paused");
}

Test(kernel_records, an_owner_that_has_gone_back_a_build_still_takes_them_as_older)
{
    later_hero h;
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SWAP, .name = "stable", .plugin = PLUGIN("stable"))));
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_REVERT, .name = "stable")));
    hero heavy = {.weight = 0.1};
    encode(&hero_type, &heavy, 1);
    ASSERT_FAILS(decode(INTO(&h, &later_hero_type, .owner = stable)), ORR_INVALID, "\"weight\"");
}

Test(kernel_records, too_little_room_is_told_what_it_takes)
{
    static gear many[5000], back[5000];
    size_t needed = 0;
    for (uint32_t i = 0; i < COUNT_OF(many); i++)
        many[i].owner = i;
    ASSERT_FAILS(records->encode(records, &gear_type, many, 5000, NULL, 0, &needed), ORR_LIMIT,
                 "room for 0");
    encode(&gear_type, many, 5000);
    cr_assert_eq(used, needed);
    ASSERT_FAILS(decode(INTO(back, &gear_type, .owner = NULL)), ORR_LIMIT, "5000 rows");
    ASSERT_OK(decode(&(orr_decoding){sizeof(orr_decoding), count, back, .type = &gear_type}));
    cr_assert_arr_eq(back, many, sizeof many);
    encode(&gear_type, NULL, 0);
    ASSERT_OK(decode(INTO(back, &gear_type, .owner = NULL)));
    cr_assert_eq(count, 0);
}

Test(kernel_records, rows_that_are_not_wholly_described_are_refused)
{
    ORR_OPAQUE_TYPE(opaque_type, gear);
    ASSERT_FAILS(records->encode(records, &opaque_type, &(gear){0}, 1, bytes, sizeof bytes, &used),
                 ORR_INVALID, "describe every member");
}

Test(kernel_records, bytes_that_are_cut_short_too_deep_or_of_another_format_are_refused)
{
    hero h;
    encode_hero(0, 1);
    const size_t whole = used;
    for (used = 0; used < whole; used++)
        cr_assert_eq(decode(INTO(&h, &hero_type, .owner = NULL)), ORR_INVALID, "%zu", used);
    used++;
    ASSERT_FAILS(decode(INTO(&h, &hero_type, .owner = NULL)), ORR_INVALID, "1 bytes follow");
    for (used = 1; used < 1000; used += 10)
        memcpy(bytes + used, (char[]){1, 0, 'a', 0, 0, ORR_STRUCT, 1, 0, 0, 0}, 10);
    ASSERT_FAILS(decode(INTO(&h, &hero_type, .owner = NULL)), ORR_INVALID, "at most 8 deep");
    bytes[0] = 2;
    ASSERT_FAILS(decode(INTO(&h, &hero_type, .owner = NULL)), ORR_INVALID, "of format 2");
}

Test(kernel_records, changed_bytes_do_no_harm_and_the_kernel_keeps_nothing_of_them)
{
    uint64_t seed = 1;
    later_hero h;
    encode_hero(0, 1);
    ASSERT_OK(decode(INTO(&h, &later_hero_type, .owner = NULL)));
    const size_t kept = r->kernel->arena.used;
    for (int i = 0; i < 20000; i++) {
        unsigned char *byte = &bytes[rig_random(&seed, used)];
        const unsigned char was = *byte;
        *byte = (unsigned char)rig_random(&seed, i % 2 ? 256 : 18);
        const orr_status status = decode(INTO(&h, &later_hero_type, .owner = NULL));
        cr_assert(status == ORR_OK || status == ORR_INVALID || status == ORR_LIMIT);
        *byte = was;
    }
    cr_assert_eq(r->kernel->arena.used, kept);
}
