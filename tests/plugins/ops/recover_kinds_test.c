/* Each kind of fault, under each setting of on_fault. */
#include "recover_rig.h"

#include <signal.h>

TestSuite(recover_kinds, .timeout = 60);

typedef struct kind {
    const char *way; /* in the fixture */
    const char *cause;
    int signal; /* that ends the process; 0 for a failure that is returned */
    const char *setting;
    const char *site;
    const char *phase;
} kind;

static const char *flags_for(kind k, int from)
{
    return scratch_text("-DSTRIKE=%s -DSITE=%s -DFROM=%d", k.way, k.site, from);
}

static void assert_is_undone(rig *r, kind k, const char *shape, uint64_t frames_until)
{
    const uint64_t frame = r->orr->frame->id + frames_until;
    const uint64_t faults = rig_totals(r).faults;
    const char *good = standing_of(r, "trouble").build;
    const char *flags = scratch_text("%s %s", flags_for(k, (int)frame), shape);
    ASSERT_OK(swap_in(r, "trouble", build_of("trouble", flags)));
    const char *bad = standing_of(r, "trouble").build;
    r->log[0] = '\0';
    rig_frames(r, frames_until + 5);

    assert_reports(r->log, bad, k.phase, frame);
    ASSERT_CONTAINS(r->log, k.cause);
    if (k.signal)
        assert_shows_line(r->log, k.way);
    cr_assert_eq(rig_totals(r).faults, faults + 1, "%s", r->log);
    cr_assert_str_eq(standing_of(r, "trouble").build, good);
}

static void assert_is_survived(kind k)
{
    drop_in("trouble", "");
    rig *r = start_world(SETTINGS(k.setting), NULL);
    rig_frames(r, 20);
    assert_is_undone(r, k, "", 1);
    assert_is_undone(r, k, "-DRESHAPED", 1000);
    assert_ends_like(r, start_calm_world());
}

static void assert_is_fatal(kind k)
{
    drop_in("trouble", flags_for(k, 7));
    let_commands_crash();
    const outcome run = RUN_WORLD("--frames", "9", "--set", k.setting, "--set",
                                  "kernel.guard=pages", "--set", "kernel.log_level=error");
    cr_assert_eq(run.status, k.signal ? 128 + k.signal : 1, "%d: %s", run.status, run.err);
    ASSERT_CONTAINS(run.err, k.cause);
    if (k.signal) {
        ASSERT_CONTAINS(run.err, "plugin \"trouble\", build ");
        ASSERT_CONTAINS(run.err, scratch_text("faulted in %s, frame 7: ", k.phase));
        assert_shows_line(run.err, k.way);
    }
}

#define KIND(name, ...)                                                                            \
    Test(recover_kinds, name##_is_undone_at_once_or_1000_frames_later)                             \
    {                                                                                              \
        assert_is_survived((kind){__VA_ARGS__});                                                   \
    }                                                                                              \
    Test(recover_kinds, name##_is_reported_and_ends_the_process_under_abort)                       \
    {                                                                                              \
        assert_is_fatal((kind){__VA_ARGS__});                                                      \
    }

#define UNGUARDED "kernel.guard=off", "IN_ACTIVE", "Active"
#define WATCHED HASTY, "IN_ACTIVE", "Active"
#define WRITTEN "world block \"trouble.tally\", row 0, field \"digest\""

KIND(a_bad_pointer, "stray", "it used a bad pointer, to address 0x0", SIGSEGV, UNGUARDED)
KIND(a_call_through_null, "call_null", "it called through a bad pointer", SIGSEGV, UNGUARDED)
#ifdef __x86_64__ /* other processors give a result */
KIND(a_division_by_zero, "divide", "it divided by zero", SIGFPE, UNGUARDED)
#endif
KIND(an_abort, "give_up", "it aborted", SIGABRT, UNGUARDED)
KIND(a_failed_assert, "insist", "it aborted", SIGABRT, UNGUARDED)
KIND(a_stack_overflow, "recurse", "its stack overflowed", SIGSEGV, UNGUARDED)
KIND(an_endless_loop, "spin", "it hung", SIGABRT, WATCHED)
KIND(a_loop_that_sleeps, "doze", "it hung", SIGABRT, WATCHED)
KIND(a_loop_that_logs, "chatter", "it hung", SIGABRT, WATCHED)
KIND(one_long_sleep, "oversleep", "it hung", SIGABRT, WATCHED)
KIND(a_deadlock, "deadlock", "it hung", SIGABRT, WATCHED)
KIND(a_write_to_guarded_pages, "scribble", WRITTEN, SIGABRT, "kernel.guard=pages", "IN_CLEANUP",
     "EndingFrame")
KIND(a_returned_failure, "refuse", "not today", 0, UNGUARDED)

Test(recover_kinds, a_write_that_the_default_guard_stops_is_undone)
{
    assert_is_survived(
        (kind){"scribble", WRITTEN, SIGABRT, "kernel.guard=auto", "IN_AGGREGATION", "Aggregation"});
}
