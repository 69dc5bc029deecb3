/* The command line, `orrery check` and `orrery plugins`. */
#include "lamp_config.h"

#include <unistd.h>

TestSuite(command_usage, .init = write_lamp_config);

Test(command_usage, help_and_version_go_to_stdout)
{
    const char *help = output_of(ORRERY("--help"));
    ASSERT_CONTAINS(help, "orrery run CONFIG");
    cr_assert_str_eq(output_of(ORRERY("-h")), help);
    cr_assert_str_eq(output_of(ORRERY("help")), help);
    cr_assert_str_eq(output_of(ORRERY("run", "--help")), help);
    ASSERT_CONTAINS(output_of(ORRERY("help", "ctl")), "Usage: orrery ctl");
    ASSERT_CONTAINS(output_of(ORRERY("--version")), "orrery " ORR_VERSION " (ABI 1.");
    assert_refusal(ORRERY(NULL), 2, help);
}

Test(command_usage, bad_usage_exits_with_2_and_names_the_word)
{
    assert_refusal(ORRERY("game.ini"), 2,
                   "\"game.ini\" is no command: begin with one such as run or new");
    assert_refusal(ORRERY("run"), 2, "run needs a config file; see orrery run --help");
    assert_refusal(ORRERY("check"), 2, "check needs a config file");
    assert_refusal(RUN("other.ini"), 2, "\"other.ini\" is one argument too many");
    assert_refusal(RUN("--quick"), 2, "run has no option --quick");
    assert_refusal(RUN("-n5"), 2, "run has no option -n5");
    assert_refusal(RUN("--fra", "5"), 2, "run has no option --fra");
    assert_refusal(RUN("--fast=yes"), 2, "--fast takes no value");
    assert_refusal(ORRERY("check", "conf/game.ini", "--fast"), 2, "check has no option --fast");
    assert_refusal(RUN("--frames"), 2, "--frames needs a value");
    assert_refusal(RUN("--set", "count"), 2, "expected SECTION.KEY=VALUE");
    static const char *const counts[] = {
        "", "-1", " 1", "1.5", "1e3", "ten", "18446744073709551616"};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        assert_refusal(RUN("--frames", counts[i]), 2, "--frames takes a whole number");
}

Test(command_usage, options_go_anywhere_and_two_dashes_end_them)
{
    scratch_write("-odd.ini", "");
    ASSERT_CONTAINS(output_of(ORRERY("run", "--frames=2", "--fast", "--", "-odd.ini")),
                    "frames       2,");
}

Test(command_usage, bad_input_exits_with_2_and_a_failed_start_with_1)
{
    assert_refusal(ORRERY("run", "missing.ini"), 2, "orrery: missing.ini: cannot open it");
    assert_refusal(RUN("--plugins", "nowhere"), 2, "cannot read the plugin directory \"nowhere\"");
    assert_refusal(RUN("--set", "lamp.count=100"), 2,
                   "--set lamp.count: \"count\" in [lamp]: 100 is out of range: 0 to 99");
    assert_refusal(RUN("--set", "lamp.fault=setting"), 2, "the wick is too short");
    assert_refusal(RUN("--set", "lamp.fault=start"), 1,
                   "plugin \"lamp\" failed to start: there is no oil");
    copy_fixture("future", "more/future.so");
    assert_refusal(RUN("--plugins", "more"), 2, "more/future.so: it was built for ABI 2.0");
}

Test(command_usage, control_characters_in_the_input_do_not_reach_the_terminal)
{
    scratch_write("odd.ini", "[kernel]\nseed = \x1b[2J\xc2\x9b"
                             "0m é\n");
    assert_refusal(ORRERY("check", "odd.ini"), 2,
                   "odd.ini:2: \"seed\" in [kernel]: \"?[2J??0m é\" is not");
}

Test(command_usage, a_result_that_cannot_be_written_is_a_failure)
{
    const char *const words[] = {"/bin/sh", "-c", "exec \"$0\" --version >&-", WORDS(NULL)[0],
                                 NULL};
    assert_refusal(command_finish(command_begin(words, -1)), 1, "cannot write the result");
}

Test(command_usage, check_prints_the_frame_plan_and_runs_no_frame)
{
    const outcome run = ORRERY("check", "conf/game.ini", "--set", "lamp.every=2", "--set",
                               "lamp.budget=9", "--set", "kernel.log_level=debug");
    cr_assert_str_eq(output_of(run), "conf/game.ini is valid.\n"
                                     "\n"
                                     "Plugins, in the order in which they start:\n"
                                     "  lamp            tier 1  Persistent  conf/mods/lamp.so\n"
                                     "\n"
                                     "A frame, every 1 ms:\n"
                                     "  BeginningFrame  -\n"
                                     "  Servicing       skipped: [kernel] enable_servicing is off\n"
                                     "  Active          lamp (every 2 frames) (budget 9)\n"
                                     "  Aggregation     -\n"
                                     "  EndingFrame     lamp (every 2 frames)\n");
    cr_assert(strstr(run.err, "put out") && !strstr(run.err, "flickers"));
    assert_refusal(ORRERY("check", "conf/game.ini", "--set", "lamp.fault=setting"), 2, "wick");
}

Test(command_usage, plugins_lists_those_that_load_and_reports_the_rest)
{
    const char *line = "lamp          1     Persistent  Flickers once a frame.\n";
    ASSERT_CONTAINS(output_of(ORRERY("plugins", "--plugins", "conf/mods")), line);
    scratch_write("conf/mods/broken.so", "text");
    const outcome run = ORRERY("plugins", "--plugins", "conf/mods");
    cr_assert(run.status == 2);
    ASSERT_CONTAINS(run.out, line);
    ASSERT_CONTAINS(run.err, "conf/mods/broken.so: it is not a plugin");
}

Test(command_usage, plugins_describes_one_without_starting_it)
{
    static const char *const parts[] = {
        "lamp 2.1: Flickers once a frame.\n",
        "  count = 1  (whole number from 0 to 99)\n      How many wicks.\n",
        "  fault = none  (none|start|setting|frame|write|hang|stop)\n",
        "  glow  (world, Persistent scope)\n      flickers: u64, a metric. Turns taken.\n",
        "Events\n  lamp.lit\n",
        "Provides\n  lamp/1\n",
    };
    const outcome run = ORRERY("plugins", "lamp", "--plugins", "conf/mods");
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        ASSERT_CONTAINS(output_of(run), parts[i]);
    cr_assert_str_empty(run.err);
    cr_assert(symlink(BUILD_DIR "/tests/fixtures/atlas.so", scratch_path("own/atlas.so")) == 0);
    ASSERT_CONTAINS(output_of(ORRERY("plugins", "atlas", "--plugins", "own")),
                    "      corners: struct[2]\n        at: i32[2] = 5\n");
    ASSERT_CONTAINS(output_of(ORRERY("plugins", "control")), "It cannot be swapped, and its");
    ASSERT_CONTAINS(output_of(ORRERY("plugins", "control")), "  (optional)\n");
    ASSERT_CONTAINS(output_of(ORRERY("plugins", "kernel")),
                    "interval = 100ms  (duration from 10us to 1h)");
    assert_refusal(ORRERY("plugins", "lmap", "--plugins", "conf/mods"), 2,
                   "did you mean \"lamp\"?");
    assert_refusal(ORRERY("plugins", "lamp"), 2, "needs its folder added as a drop-in directory");
}
