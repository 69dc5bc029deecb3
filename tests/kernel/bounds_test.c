/* The limits in kernel/README.md that no test of a part comes up against. */
#include "probe.h"

typedef struct pebble {
    uint32_t grams;
} pebble;

ORR_TYPE(pebble_type, pebble, ORR_FIELD(pebble, grams, ORR_U32));

static orr_status make_block(orr_context *orr, const char *name)
{
    const orr_block_info info = {sizeof info, .name = name, .type = &pebble_type};
    return orr->make_block(orr, &info, &(const orr_block *){NULL});
}

static orr_status keep_type(orr_context *orr, const char *name)
{
    return orr->keep_type(orr, name, &pebble_type, &(const orr_type *){NULL});
}

/* The kernel has a few of its own. */
static void assert_most(orr_status (*make)(orr_context *orr, const char *name), int most)
{
    rig *r = rig_start("", PLUGINS(PLUGIN("hoarder")));
    orr_context *orr = context_of(r, "hoarder");
    orr_status status = ORR_OK;
    int made = 0;
    for (char name[16]; status == ORR_OK && made <= most; made += status == ORR_OK) {
        snprintf(name, sizeof name, "n%d", made);
        status = make(orr, name);
    }
    ASSERT_FAILS(status, ORR_LIMIT, scratch_text("more than %d", most));
    cr_assert(made > most - 16 && made <= most, "it made %d", made);
    rig_frames(r, 1);
    rig_stop(r);
}

Test(kernel_bounds, there_are_at_most_32768_blocks)
{
    assert_most(make_block, 32768);
}

Test(kernel_bounds, at_most_4096_types_are_kept)
{
    assert_most(keep_type, 4096);
}

NOTING_CALLBACK(ring)

Test(kernel_bounds, there_are_at_most_4096_callbacks)
{
    static orr_callback_info table[1001];
    for (int i = 0; i < 1000; i++) {
        table[i] = (orr_callback_info)ORR_CALLBACK(ring, NULL);
        table[i].name = scratch_text("ring%d", i);
    }
#define RINGER(name) PLUGIN(name, .callbacks = table)
    rig_stop(rig_start("", PLUGINS(RINGER("a"), RINGER("b"), RINGER("c"), RINGER("d"))));
    rig_refuse("", PLUGINS(RINGER("a"), RINGER("b"), RINGER("c"), RINGER("d"), RINGER("e")),
               ORR_LIMIT, "more than 4096 callbacks");
}

Test(kernel_bounds, a_self_and_a_row_have_16_mib_and_scratch_4_gib)
{
    rig *r = rig_start("", PLUGINS(PLUGIN("stout", .self_bytes = 16 << 20)));
    const orr_type wide = {sizeof wide, (16 << 20) + 4, "wide", pebble_type.fields};
    ASSERT_FAILS(r->orr->keep_type(r->orr, "wide", &wide, &(const orr_type *){NULL}), ORR_INVALID,
                 "16777216");
    cr_assert_null(r->orr->scratch(r->orr, ((size_t)4 << 30) + 1));
    ASSERT_CONTAINS(orr_last_error(), "more than 4096 MiB of scratch memory");
    rig_stop(r);
    rig_refuse("", PLUGINS(PLUGIN("fat", .self_bytes = (16 << 20) + 1)), ORR_INVALID,
               "its self is larger than 16 MiB");
}
