/* What a report shows of the stack. */
#include "recover_rig.h"

#include <sys/stat.h>

TestSuite(recover_backtrace, .timeout = 60);

static const char *report_with_path(const char *flags, const char *path)
{
    drop_in("trouble", flags);
    rig *r = start_world(NULL, NULL);
    const char *before = scratch_text("%s", getenv("PATH"));
    setenv("PATH", path ? path : before, 1);
    rig_frames(r, 2);
    setenv("PATH", before, 1);
    cr_assert_eq(rig_totals(r).faults, 1);
    const char *log = scratch_text("%s", r->log);
    rig_stop(r);
    return log;
}

static const char *report_of(const char *flags)
{
    return report_with_path(flags, NULL);
}

Test(recover_backtrace, it_ends_with_the_outermost_plugin)
{
    const char *log = report_of("-DSTRIKE=stray");
    ASSERT_CONTAINS(log, "#0 stray at ");
    ASSERT_CONTAINS(log, "#2 take_turn at ");
    cr_assert_eq(count_of(log, ":   #"), 3, "%s", log);
}

Test(recover_backtrace, it_shows_the_libraries_and_the_plugins_in_between)
{
    const char *log = report_of("-DSTRIKE=give_up -DSITE=IN_TIMER");
    ASSERT_CONTAINS(log, " abort (libc.so");
    ASSERT_CONTAINS(log, " orr_callback_invoke ");
    ASSERT_CONTAINS(log, "(timers");
    cr_assert(!strstr(log, "orr_kernel_run"), "%s", log);
}

Test(recover_backtrace, an_inlined_call_has_a_line_of_its_own)
{
    const char *log = report_of("-O2 -DSTRIKE=stray_inline");
    ASSERT_CONTAINS(log, scratch_text("#0 poke at " SOURCE_DIR "%s (trouble, inlined)",
                                      line_in(TROUBLE, "poke")));
    ASSERT_CONTAINS(log, scratch_text("#0 stray_inline at " SOURCE_DIR "%s ",
                                      line_in(TROUBLE, "stray_inline")));
}

Test(recover_backtrace, a_recursion_is_folded)
{
    const char *log = report_of("-DSTRIKE=recurse");
    cr_assert_leq(count_of(log, " recurse at "), 2, "%s", log);
    ASSERT_CONTAINS(log, " more, through the same calls");
}

Test(recover_backtrace, names_from_cpp_are_spelt_as_in_the_source)
{
    static const char source[] = "tests/plugins/ops/fixtures/thrower.cpp";
    forge(source, "-fvisibility=hidden -Wl,--no-as-needed -lstdc++", "mods/thrower.so");
    const outcome run = RUN_WORLD("--frames", "2", "--set", "kernel.on_fault=recover");
    cr_assert_eq(run.status, 0, "%s", run.err);
    ASSERT_CONTAINS(run.err,
                    scratch_text("circus::juggler<int>::drop(orr_context*) at " SOURCE_DIR "%s ",
                                 line_in(source, "drop")));
}

Test(recover_backtrace, without_debug_information_it_gives_offsets_and_says_why)
{
    const char *log = report_of("-DSTRIKE=stray -g0");
    ASSERT_CONTAINS(log, "#0 stray (trouble+0x");
    ASSERT_CONTAINS(log, "plugin \"trouble\" has no debug information; build it with -g");
    ASSERT_CONTAINS(report_of("-DSTRIKE=stray -s"), "#0 ? (trouble+0x");
}

Test(recover_backtrace, without_addr2line_it_gives_offsets_and_says_why)
{
    const char *log = report_with_path("-DSTRIKE=stray", scratch_path("empty/"));
    ASSERT_CONTAINS(log, "#0 ? (trouble+0x");
    ASSERT_CONTAINS(log, "addr2line could not be run; the package binutils has it");
}

Test(recover_backtrace, an_addr2line_that_hangs_is_ended)
{
    chmod(scratch_write("bin/addr2line", "#!/bin/sh\nexec /bin/sleep 3600\n"), 0755);
    const char *log = report_with_path("-DSTRIKE=stray", scratch_path("bin"));
    ASSERT_CONTAINS(log, "(trouble+0x");
    ASSERT_CONTAINS(log, "addr2line took more than 3s");
}
