/* Faults and signals, as they look from outside the process. */
#include "recover_rig.h"
#include "shell.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#define RECOVERING "--set", "kernel.on_fault=recover"

TestSuite(recover_process, .init = let_commands_crash, .timeout = 60);

static void await_log(const char *part)
{
    for (int tries = 0; tries < 6000; tries++) {
        if (strstr(scratch_read(scratch_path("stderr"), NULL), part))
            return;
        usleep(10000);
    }
    cr_assert_fail("the log never said \"%s\"", part);
}

static int faults_in(outcome run)
{
    json_t *result = command_json(run);
    const int faults = (int)json_integer_value(json_at(result, "faults"));
    json_decref(result);
    return faults;
}

Test(recover_process, a_run_that_recovered_counts_the_fault_and_succeeds)
{
    drop_in("trouble", "-DSTRIKE=stray -DFROM=3");
    const outcome run =
        RUN_WORLD("--frames", "9", "--json", RECOVERING, "--set", "kernel.log_format=json");
    cr_assert_eq(faults_in(run), 1);
    ASSERT_CONTAINS(run.out, "\"frames\": 9");
    ASSERT_CONTAINS(run.err, "\"message\": \"  #0 stray at ");
}

Test(recover_process, a_fault_on_a_plugins_own_thread_is_reported_and_fatal_even_with_recover)
{
    for (int aborts = 0; aborts < 2; aborts++) {
        const char *way = aborts ? "give_up" : "stray";
        drop_in("trouble", scratch_text("-DSTRIKE=%s -DSITE=IN_OWN_THREAD", way));
        const outcome run = RUN_WORLD(RECOVERING);
        cr_assert_eq(run.status, 128 + (aborts ? SIGABRT : SIGSEGV), "%s", run.err);
        ASSERT_CONTAINS(run.err, "plugin \"trouble\", build ");
        ASSERT_CONTAINS(run.err, "faulted in a thread of its own");
        assert_shows_line(run.err, way);
    }
}

Test(recover_process, workers_that_crash_or_hang_together_under_abort_make_one_report)
{
    for (int hangs = 0; hangs < 2; hangs++) {
        const char *way = hangs ? "spin" : "stray";
        drop_in("trouble", scratch_text("-DSTRIKE=%s -DSITE=IN_WORKER", way));
        const outcome run = RUN_WORLD("--frames", "9", "--set", "jobs.workers=4", "--set", HASTY);
        cr_assert_eq(run.status, 128 + (hangs ? SIGABRT : SIGSEGV), "%s", run.err);
        cr_assert_eq(count_of(run.err, "faulted in"), 1, "%s", run.err);
        assert_shows_line(run.err, way);
    }
}

Test(recover_process, a_signal_from_outside_is_no_fault_and_has_its_usual_effect)
{
    static const int signals[] = {SIGSEGV, SIGABRT, SIGFPE, SIGXCPU};
    drop_in("trouble", "-DSTRIKE=linger");
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        const pid_t server =
            command_begin(WORLD_WORDS(RECOVERING, "--set", "recover.watchdog=0s"), -1);
        await_log("lingers");
        kill(server, signals[i]);
        const outcome run = command_finish(server);
        cr_assert_eq(run.status, 128 + signals[i], "%s", run.err);
        cr_assert(!strstr(run.err, "faulted"), "%s", run.err);
    }
}

Test(recover_process, time_in_which_the_process_is_stopped_does_not_trip_the_watchdog)
{
    drop_in("trouble", "-DSTRIKE=linger");
    const pid_t server = command_begin(
        WORLD_WORDS(RECOVERING, "--json", "--frames", "2", "--set", "recover.watchdog=1s"), -1);
    await_log("lingers");
    usleep(150000); /* for the watchdog to see the frame */
    kill(server, SIGSTOP);
    usleep(1500000);
    kill(server, SIGCONT);
    usleep(150000);
    scratch_write("leave", "");
    cr_assert_eq(faults_in(command_finish(server)), 0);
}

Test(recover_process, a_log_that_nobody_reads_for_a_while_does_not_trip_the_watchdog)
{
    int ends[2];
    drop_in("trouble", "-DSTRIKE=ramble");
    cr_assert_eq(pipe2(ends, O_CLOEXEC), 0);
    const pid_t server = command_begin(WORLD_WORDS(RECOVERING, "--json", "--frames", "1", "--set",
                                                   HASTY, "--set", "recover.give_up=1s"),
                                       ends[1]);
    close(ends[1]);
    char text[4096];
    cr_assert_gt(read(ends[0], text, sizeof text), 0);
    sleep(2);
    while (read(ends[0], text, sizeof text) > 0)
        continue;
    close(ends[0]);
    cr_assert_eq(faults_in(command_finish(server)), 0);
}

Test(recover_process, a_report_that_hangs_on_a_lock_that_the_fault_left_held_ends_in_an_abort)
{
    drop_in("trouble", "-DSTRIKE=gag -DSITE=IN_WORKER");
    const outcome run = RUN_WORLD("--frames", "9", RECOVERING, "--set", "jobs.workers=2", "--set",
                                  HASTY, "--set", "recover.give_up=1s");
    cr_assert_eq(run.status, 128 + SIGABRT, "%s", run.err);
}

Test(recover_process, a_fault_that_holds_the_heaps_lock_is_explained_all_the_same)
{
#ifdef __SANITIZE_ADDRESS__
    cr_skip_test("the sanitizer has a heap of its own");
#endif
    drop_in("trouble", "-DSTRIKE=free_twice");
    const outcome run = RUN_WORLD("--frames", "9", "--set", "kernel.log_level=error");
    cr_assert_eq(run.status, 128 + SIGABRT, "%s", run.err);
    assert_shows_line(run.err, "free_twice");
}

Test(recover_process, a_hang_that_no_signal_reaches_ends_in_an_abort_that_says_so)
{
    drop_in("trouble", "-DSTRIKE=hide");
    const outcome run =
        RUN_WORLD("--frames", "9", RECOVERING, "--set", HASTY, "--set", "recover.give_up=1s");
    cr_assert_eq(run.status, 128 + SIGABRT, "%s", run.err);
    ASSERT_CONTAINS(run.err, "the frame thread has been stuck for 1500ms");
}

Test(recover_process, gdb_finds_the_plugins_source_line_in_the_core)
{
    /* Every later command is forbidden to dump core. */
    FILE *shell = popen("exec sh", "w");
    drop_in("trouble", "-DSTRIKE=stray");
    fprintf(
        shell,
        "cd '%s'; ulimit -c unlimited; exec '%s' run '%s' --plugins mods --fast --frames 9 2>log\n",
        scratch_path(""), command_program, world_config);
    pclose(shell);
    ASSERT_CONTAINS(scratch_read(scratch_path("log"), NULL), "faulted in Active");
    if (shell_run("command -v gdb; ls core*").status != 0)
        cr_skip_test("there is no gdb, or no core in the working directory");
    const char *shown = shell_output("gdb -nx -batch -ex 'bt 1' \"$BUILT/orrery\" core*; rm core*");
    ASSERT_CONTAINS(shown, "#0  stray (");
    ASSERT_CONTAINS(shown, line_in(TROUBLE, "stray"));
}

Test(recover_process, a_plugin_that_calls_exit_is_named)
{
    drop_in("trouble", "-DSTRIKE=walk_out");
    const outcome run = RUN_WORLD(RECOVERING);
    cr_assert_eq(run.status, 3, "%s", run.err);
    ASSERT_CONTAINS(run.err, "plugin \"trouble\" called exit in Active");
}
