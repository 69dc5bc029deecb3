/* orrery run */
#include "lamp_config.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(command_run, .init = write_lamp_config, .timeout = 120);

static double number_at(json_t *root, const char *path)
{
    cr_assert(json_is_number(json_at(root, path)), "%s is no number", path);
    return json_number_value(json_at(root, path));
}

/* How log lines name it: with its build. */
static const char *lamp_in(const char *log)
{
    ASSERT_CONTAINS(log, "lamp@");
    return scratch_text("%.13s", strstr(log, "lamp@"));
}

Test(command_run, json_has_the_keys_that_scripts_rely_on)
{
    json_t *root = command_json(RUN("--frames", "5", "--fast", "--json", "--set", "lamp.nap=1ms"));
    cr_assert(number_at(root, "frames") == 5 && number_at(root, "dropped_ticks") == 0);
    cr_assert(number_at(root, "swaps") == 0 && number_at(root, "faults") == 0);
    cr_assert(strspn(json_string_value(json_at(root, "hash")), "0123456789abcdef") == 16);
    cr_assert(number_at(root, "tick_us.p50") >= 1000);
    cr_assert(number_at(root, "tick_us.p50") <= number_at(root, "tick_us.p99"));
    cr_assert(number_at(root, "tick_us.p99") <= number_at(root, "tick_us.max"));
    cr_assert(json_integer_value(json_at(root, "plugins.lamp.flickers")) == 5);
    cr_assert(number_at(root, "plugins.lamp.warmth") == 1.5);
    cr_assert(json_is_real(json_at(root, "plugins.lamp.whole")));
    cr_assert(json_is_null(json_at(root, "plugins.lamp.unknown")));
    json_decref(root);

    root = command_json(RUN("--frames", "0", "--json", "--set", "plugins.lamp=off"));
    cr_assert(number_at(root, "frames") == 0 && json_object_size(json_at(root, "plugins")) == 1 &&
              json_at(root, "plugins.recover"));
    json_decref(root);
}

static const char *hash_of(outcome run)
{
    const char *line = strstr(output_of(run), "hash  ");
    cr_assert(line, "%s", run.out);
    return scratch_text("%.*s", (int)strcspn(line, "\n"), line);
}

Test(command_run, only_the_simulations_inputs_change_the_hash)
{
    const outcome run = RUN("--frames", "10");
    ASSERT_CONTAINS(run.out, "lamp         flickers 10, warmth 1.50");
    cr_assert_str_eq(hash_of(RUN("--frames", "10", "--fast", "--dev", "--trace", "trace.json")),
                     hash_of(run));
    cr_assert_str_neq(hash_of(RUN("--frames", "10", "--set", "kernel.seed=2")), hash_of(run));
}

Test(command_run, a_failed_frame_exits_with_1_after_its_report_and_a_clean_stop)
{
    const outcome run = RUN("--fast", "--json", "--set", "lamp.fault=frame");
    cr_assert(run.status == 1);
    ASSERT_CONTAINS(run.err, "frame 3 failed in Active: plugin \"lamp\": the glass broke");
    ASSERT_CONTAINS(run.err, "put out");
    json_t *root = command_json((outcome){.out = run.out});
    cr_assert(number_at(root, "frames") == 2 && number_at(root, "faults") == 1);
    json_decref(root);
}

Test(command_run, dev_stops_a_write_in_the_wrong_phase_on_any_cpu)
{
    assert_refusal(RUN("--frames", "1", "--dev", "--set", "kernel.on_fault=abort", "--set",
                       "lamp.fault=write"),
                   128 + SIGABRT,
                   "faulted in EndingFrame, frame 1: it wrote to read-only state: world block "
                   "\"lamp.glow\", row 0, field \"warmth\"");
}

Test(command_run, with_json_logs_every_line_of_stderr_is_an_object)
{
    const outcome run = RUN("--fast", "--set", "kernel.log_format=json", "--set",
                            "lamp.label=\"\n\x1b", "--set", "lamp.fault=frame");
    size_t lines = 0;
    for (const char *line = run.err; *line; line += strcspn(line, "\n") + 1, lines++)
        json_decref(
            command_json((outcome){.out = scratch_text("%.*s", (int)strcspn(line, "\n"), line)}));
    cr_assert(lines == 3, "%s", run.err);
}

static int64_t nanoseconds_at(json_t *span, const char *key)
{
    return (int64_t)(number_at(span, key) * 1000 + 0.25);
}

static bool lies_in_one(json_t *spans, json_t *inner, const char *category)
{
    const int64_t start_ns = nanoseconds_at(inner, "ts");
    for (size_t i = 1; i < json_array_size(spans); i++) {
        json_t *outer = json_array_get(spans, i);
        if (strcmp(json_string_value(json_at(outer, "cat")), category) == 0 &&
            number_at(outer, "args.frame") == number_at(inner, "args.frame") &&
            nanoseconds_at(outer, "ts") <= start_ns &&
            nanoseconds_at(outer, "ts") + nanoseconds_at(outer, "dur") >=
                start_ns + nanoseconds_at(inner, "dur"))
            return true;
    }
    return false;
}

static json_t *read_trace(void)
{
    return command_json((outcome){.out = scratch_read(scratch_path("trace.json"), NULL)});
}

Test(command_run, a_trace_nests_turns_in_phases_in_frames)
{
    output_of(RUN("--frames", "2", "--trace", "trace.json"));
    json_t *root = read_trace();
    json_t *spans = json_at(root, "traceEvents");
    for (size_t i = 1; i < json_array_size(spans); i++) {
        json_t *span = json_array_get(spans, i);
        const char *category = json_string_value(json_at(span, "cat"));
        cr_assert_str_eq(json_string_value(json_at(span, "ph")), "X");
        cr_assert(lies_in_one(spans, span, strcmp(category, "plugin") == 0 ? "phase" : "frame"));
        note("%s", json_string_value(json_at(span, "name")));
    }
    const char *frame = "BeginningFrame lamp Active Aggregation lamp EndingFrame frame";
    assert_journal(scratch_text("%s %s", frame, frame));
    json_decref(root);
}

Test(command_run, a_trace_is_whole_after_a_failure_and_a_bad_path_is_refused)
{
    cr_assert(RUN("--trace", "trace.json", "--set", "lamp.fault=frame").status == 1);
    json_decref(read_trace());
    assert_refusal(RUN("--trace", "nowhere/trace.json"), 2,
                   "cannot write the trace nowhere/trace.json");
}

static pid_t begin_and_wait_for_a_turn(const char *assignment)
{
    const pid_t process = command_begin(WORDS("run", "conf/game.ini", "--json", "--set",
                                              "kernel.log_level=debug", "--set", assignment),
                                        -1);
    while (!strstr(scratch_read(scratch_path("stderr"), NULL), "flickers"))
        usleep(2000);
    return process;
}

static void assert_clean_stop(int number, const char *assignment)
{
    const pid_t process = begin_and_wait_for_a_turn(assignment);
    cr_assert(kill(process, number) == 0);
    const outcome run = command_finish(process);
    json_t *root = command_json(run);
    const double frames = number_at(root, "frames");
    cr_assert(frames >= 1 && frames == number_at(root, "plugins.lamp.flickers"));
    const char *last_cleanup =
        strstr(run.err, scratch_text("#%.0f %s: cleans up", frames, lamp_in(run.err)));
    cr_assert(last_cleanup && strstr(last_cleanup, "put out"), "%s", run.err);
    json_decref(root);
}

Test(command_run, a_signal_ends_the_frame_in_progress_and_stops_the_plugins)
{
    assert_clean_stop(SIGINT, "lamp.nap=100ms");
    assert_clean_stop(SIGTERM, "lamp.nap=100ms");
}

Test(command_run, a_signal_does_not_wait_for_the_next_tick)
{
    assert_clean_stop(SIGINT, "kernel.interval=1h");
    assert_clean_stop(SIGTERM, "kernel.interval=1h");
}

Test(command_run, a_later_signal_ends_a_frame_that_is_stuck)
{
    const pid_t process = begin_and_wait_for_a_turn("lamp.fault=hang");
    siginfo_t ending = {0};
    while (waitid(P_PID, (id_t)process, &ending, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           !ending.si_pid) {
        cr_assert(kill(process, SIGTERM) == 0);
        usleep(50000);
    }
    cr_assert(command_finish(process).status == 128 + SIGTERM);
}

/* All that a run of four frames shows on a terminal of that kind and width. */
static const char *run_on_terminal(const char *kind, unsigned short columns)
{
    static char shown[8192];
    const int master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    cr_assert(master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0);
    const int terminal = open(ptsname(master), O_WRONLY | O_NOCTTY | O_CLOEXEC);
    cr_assert(ioctl(terminal, TIOCSWINSZ, &(struct winsize){.ws_col = columns}) == 0);
    setenv("TERM", kind, 1);
    const pid_t process = command_begin(
        WORDS("run", "conf/game.ini", "--frames", "4", "--fast", "--set", "kernel.log_level=debug"),
        terminal);
    close(terminal);
    size_t used = 0;
    for (ssize_t got = 0; (got = read(master, shown + used, sizeof shown - 1 - used)) > 0;)
        used += (size_t)got;
    shown[used] = '\0';
    close(master);
    cr_assert(!strchr(output_of(command_finish(process)), '\x1b'));
    return shown;
}

#define ERASE "\r\x1b[K"

Test(command_run, a_terminal_gets_a_status_line_that_logs_scroll_above_and_that_is_erased)
{
    const char *shown = run_on_terminal("xterm", 120);
    ASSERT_CONTAINS(shown, ERASE "frame 1/4 [##        ] 25%  tick ");
    ASSERT_CONTAINS(shown, "  lamp.flickers 1" ERASE);
    ASSERT_CONTAINS(shown, scratch_text("#2 %s: flickers\r\nframe 1/4", lamp_in(shown)));
    cr_assert(!strstr(strrchr(shown, '\x1b'), "frame"));
}

Test(command_run, the_status_line_fits_a_narrow_terminal)
{
    ASSERT_CONTAINS(run_on_terminal("xterm", 30), ERASE "frame 1/4 [##        ] 25%" ERASE);
}

Test(command_run, a_file_or_a_dumb_terminal_gets_no_status_line)
{
    cr_assert(!strchr(run_on_terminal("dumb", 80), '\x1b'));
    setenv("TERM", "xterm", 1);
    const outcome run = RUN("--frames", "4");
    cr_assert(run.status == 0 && !strpbrk(run.err, "\r\x1b"));
}

Test(command_run, a_plugin_that_fails_to_stop_fails_the_run)
{
    const outcome run = RUN("--frames", "1", "--fast", "--set", "lamp.fault=stop");
    cr_assert_eq(run.status, 1);
    ASSERT_CONTAINS(run.err, "it smoulders");
}
