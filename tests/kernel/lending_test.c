/* What a provider needs to run its caller's code: add_callback, after_detach and lends_code. */
#include "probe.h"

#include <signal.h>

#define SWAP(name_text, build) ORR_EDIT(ORR_EDIT_SWAP, .name = (name_text), .plugin = (build))

NOTING(attach)
NOTING(detach)

typedef struct knock {
    uint32_t times;
} knock;

typedef struct wider_knock {
    uint64_t force;
    uint64_t times;
} wider_knock;

ORR_TYPE(knock_type, knock, ORR_FIELD(knock, times, ORR_U32));
ORR_TYPE(wider_type, wider_knock, ORR_FIELD(wider_knock, force, ORR_U64),
         ORR_FIELD(wider_knock, times, ORR_U64));

static orr_status answer(void *data, void *payload, uint32_t bytes)
{
    note("%s:%d", (const char *)data,
         bytes == sizeof(knock) ? (int)((knock *)payload)->times
                                : (int)((wider_knock *)payload)->times);
    return ORR_OK;
}

static orr_status add_answer(orr_context *orr)
{
    return orr->add_callback(orr, "answer", &knock_type, answer, "old");
}

static orr_status add_wider_answer(orr_context *orr)
{
    return orr->add_callback(orr, "answer", &wider_type, answer, "new");
}

Test(lending, an_added_callback_gets_its_data_and_follows_swaps_as_a_listed_one_does)
{
    rig *r = rig_start("", PLUGINS(PLUGIN("door", .attach = add_answer)));
    const orr_callback handle = r->orr->callback(r->orr, "door.answer");
    ASSERT_OK(r->orr->call(r->orr, handle, &(knock){1}, sizeof(knock)));
    ASSERT_FAILS(r->orr->call(r->orr, handle, "", 1), ORR_INVALID, "takes rows of 4 bytes");
    ASSERT_OK(r->orr->defer(r->orr, handle, &(knock){2}, sizeof(knock)));
    ASSERT_OK(RIG_APPLY(r, SWAP("door", PLUGIN("door", .attach = add_wider_answer))));
    rig_frames(r, 1);
    assert_journal("old:1 new:2");
    ASSERT_OK(RIG_APPLY(r, SWAP("door", PLUGIN("door"))));
    ASSERT_FAILS(r->orr->check_callback(r->orr, handle), ORR_GONE, "this build does not have it");
    rig_stop(r);
}

static void part(void *text)
{
    note("%s", (const char *)text);
}

static orr_status add_out_of_turn(orr_context *orr)
{
    ASSERT_FAILS(add_wider_answer(orr), ORR_WRONG_PHASE, "only a plugin's attach may add");
    ASSERT_FAILS(orr->after_detach(orr, part, "late"), ORR_WRONG_PHASE, "only a plugin's attach");
    return note_call(orr, "refused");
}

static void add_after_detach(void *orr)
{
    add_out_of_turn(orr);
}

static orr_status add_badly(orr_context *orr)
{
    ORR_TRY(orr->after_detach(orr, add_after_detach, orr));
    ORR_TRY(add_answer(orr));
    ASSERT_FAILS(add_answer(orr), ORR_INVALID, "clashes with \"door.answer\"");
    ASSERT_FAILS(orr->add_callback(orr, "a.b", NULL, answer, NULL), ORR_INVALID, "with no dot");
    ASSERT_FAILS(orr->add_callback(orr, "a", NULL, NULL, NULL), ORR_INVALID, "needs a function");
    ASSERT_FAILS(orr->add_callback(orr, NULL, NULL, answer, NULL), ORR_INVALID, "cannot name");
    ASSERT_FAILS(orr->after_detach(orr, NULL, NULL), ORR_INVALID, "needs a function");
    return ORR_OK;
}

Test(lending, both_calls_check_their_arguments_and_are_for_attach_only)
{
    rig *r = rig_start("", PLUGINS(PLUGIN("door", .attach = add_badly, .start = add_out_of_turn,
                                          .detach = add_out_of_turn)));
    ASSERT_FAILS(add_answer(r->orr), ORR_WRONG_PHASE, "only a plugin's attach");
    ASSERT_OK(RIG_APPLY(r, SWAP("door", PLUGIN("door"))));
    assert_journal("door.refused door.refused door.refused");
    rig_stop(r);
}

static orr_status arrange(orr_context *orr)
{
    ORR_TRY(orr->after_detach(orr, part, "first"));
    ORR_TRY(orr->after_detach(orr, part, "second"));
    return attach(orr);
}

#define ARRANGER PLUGIN("door", .attach = arrange, .detach = detach)

Test(lending, after_detach_calls_the_latest_first_after_each_detach)
{
    rig *r = rig_start("", PLUGINS(ARRANGER));
    ASSERT_OK(RIG_APPLY(r, SWAP("door", ARRANGER)));
    assert_journal("door.attach door.detach second first door.attach");
    rig_stop(r);
    assert_journal("door.detach second first");
}

Test(lending, after_detach_follows_an_attach_that_fails_at_the_start_or_in_a_swap)
{
    failing_entry = "door.attach";
    rig_refuse("", PLUGINS(ARRANGER), ORR_FAILED, "on purpose");
    assert_journal("door.attach second first");
    rig *r = rig_start("", PLUGINS(PLUGIN("door")));
    ASSERT_FAILS(RIG_APPLY(r, SWAP("door", ARRANGER)), ORR_FAILED, "on purpose");
    assert_journal("door.attach second first");
    rig_stop(r);
    assert_journal("");
}

Test(lending, after_detach_is_kept_for_an_old_build_that_will_not_attach_again)
{
    rig *r = rig_start("", PLUGINS(ARRANGER, PLUGIN("bell")));
    failing_entry = "door.attach";
    ASSERT_FAILS(RIG_APPLY(r, SWAP("door", ARRANGER)), ORR_FAILED, "on purpose");
    ASSERT_CONTAINS(r->log, "it is paused until a new build arrives");
    forget_journal();
    failing_entry = NULL;
    ASSERT_OK(rig_apply(r, ORR_TABLE(orr_edit, SWAP("bell", PLUGIN("bell"))), ORR_DRY_RUN));
    assert_journal("second first door.attach");
    rig_stop(r);
    assert_journal("door.detach second first");
}

static void crash(void *unused)
{
    (void)unused;
    note("crash");
    raise(SIGABRT);
}

static orr_status arrange_crashes(orr_context *orr)
{
    for (int i = 0; i < 2; i++) {
        ORR_TRY(orr->after_detach(orr, part, "calm"));
        ORR_TRY(orr->after_detach(orr, crash, NULL));
    }
    return ORR_OK;
}

Test(lending, a_crash_after_detach_skips_no_other_call_and_is_the_plugins_fault)
{
    rig *r = rig_start("[kernel]\non_fault = recover",
                       PLUGINS(PLUGIN("door", .attach = arrange_crashes, .detach = detach)));
    ASSERT_OK(RIG_APPLY(r, SWAP("door", PLUGIN("door", .attach = attach))));
    assert_journal("door.detach crash calm crash calm door.attach");
    cr_assert_eq(rig_totals(r).faults, 2);
    ASSERT_CONTAINS(r->log, "plugin \"door\" faulted in detach");
    rig_stop(r);
}

#define LENDER(lends)                                                                              \
    PLUGIN("lender", .attach = attach, .detach = detach,                                           \
           .provides = ORR_TABLE(orr_provide,                                                      \
                                 ORR_PROVIDE(bare_interface, "lender/1", .lends_code = (lends))))
#define USER(...) PLUGIN(__VA_ARGS__, .attach = attach, .detach = detach)

Test(lending, those_who_need_a_provider_that_lends_code_are_attached_again_with_it)
{
    const orr_plugin *const *plugins =
        PLUGINS(LENDER(true), USER("a", NEEDS("lender/1"), PROVIDES("a/1")),
                USER("b", NEEDS("lender/1", .flags = ORR_OPTIONAL)), USER("c", NEEDS("a/1")));
    const char *all = "b.detach a.detach lender.detach lender.attach a.attach b.attach";
    rig *r = rig_start("", plugins);
    forget_journal();
    ASSERT_OK(RIG_APPLY(r, SWAP("lender", LENDER(true))));
    assert_journal(all);
    cr_assert_eq(rig_totals(r).swaps, 1);
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SET, .text = "lender.every=2")));
    assert_journal(all);

    /* It is the build that leaves whose code they hold. */
    ASSERT_OK(RIG_APPLY(r, SWAP("lender", LENDER(false))));
    assert_journal(all);
    ASSERT_OK(RIG_APPLY(r, SWAP("lender", LENDER(false))));
    assert_journal("lender.detach lender.attach");
    rig_stop(r);
}
