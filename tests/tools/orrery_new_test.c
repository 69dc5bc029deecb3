/* `orrery new`, and the folder that it writes. */
#include "lamp_config.h"
#include "shell.h"

#define NEW_DOOR "\"$BUILT/orrery\" new door\n"

static void assert_script_fails(const char *script, const char *message)
{
    const outcome run = shell_run(script);
    cr_assert(run.status != 0, "it succeeded: %s", script);
    ASSERT_CONTAINS(run.err, message);
}

Test(command_new, the_commands_that_it_prints_build_test_and_run_the_plugin)
{
    const outcome run = shell_run("mkdir 'my games' && cd my*\n"
                                  "\"$BUILT/orrery\" new door >steps\n"
                                  "sed -n 's/--dev$/& --fast --frames 20/; /^  /p' steps | sh -e");
    ASSERT_CONTAINS(output_of(run), "The test passed.\n");
    ASSERT_CONTAINS(run.out, "ticks 20\n");
    ASSERT_CONTAINS(run.err, "Hello, world! Tick 20.\n");
    cr_assert(!strstr(run.err, "warning"), "%s", run.err);
    cr_assert_str_eq(shell_output("cd my*/door && ls -A && find . -name '*.so'"),
                     ".build\n.gitignore\nMakefile\ndoor.c\ndoor.ini\ndoor.so\ndoor_test.c\n"
                     "./door.so\n");
}

Test(command_new, the_service_fits_a_screen_and_joins_another_world)
{
    shell_output(NEW_DOOR "make -C door && [ $(wc -l <door/door.c) -le 40 ]");
    const char *world = SOURCE_DIR "/conf/world.ini";
    json_t *result =
        command_json(ORRERY("run", world, "--plugins", "door", "--fast", "--frames=3", "--json"));
    cr_assert(json_integer_value(json_at(result, "plugins.door.ticks")) == 3);
    json_decref(result);
    const char *details = output_of(ORRERY("plugins", "door", "--plugins", "door"));
    ASSERT_CONTAINS(details, "Tier 1,");
    ASSERT_CONTAINS(details, "(world, Persistent scope)\n      ticks: u64, a metric.");
}

/* The plugin has no sanitizer, which would catch the null pointer first. */
Test(command_new, state_that_is_used_in_attach_is_named_with_its_line)
{
    const outcome run = shell_run(NEW_DOOR "sed -i 's/on_frame_active/attach/' door/door.c\n"
                                           "make -C door CC=cc\n"
                                           "\"$BUILT/orrery\" run door/door.ini --dev --frames 1");
    cr_assert_eq(run.status, 1, "%s", run.err);
    ASSERT_CONTAINS(run.err, "self->state is null while its scope is closed");
    ASSERT_CONTAINS(run.err, "door.c:25");
}

Test(command_new, its_test_fails_when_the_plugin_is_wrong)
{
    assert_script_fails(NEW_DOOR "sed -i 's/ticks++/ticks += 2/' door/door.c && make -C door test",
                        "The test failed: 50 ticks in 25 frames");
}

Test(command_new, the_adaptive_kind_builds_passes_its_test_and_has_turns_in_the_plan)
{
    const char *out = shell_output("\"$BUILT/orrery\" new cup --kind adaptive\n"
                                   "make -C cup test CFLAGS=-Werror\n"
                                   "\"$BUILT/orrery\" check cup/cup.ini\n"
                                   "\"$BUILT/orrery\" run cup/cup.ini --fast --frames 20");
    ASSERT_CONTAINS(out, "The test passed.\n");
    ASSERT_CONTAINS(out, "Active          cup\n  Aggregation     cup\n  EndingFrame     cup\n");
    ASSERT_CONTAINS(out, "goals 10,");
    assert_script_fails("sed -i 's/goals++/goals--/' cup/cup.c && make -C cup test",
                        "after -15 goals");
}

Test(command_new, the_mode_kind_builds_passes_its_test_and_plays_race_after_race)
{
    const char *out = shell_output("\"$BUILT/orrery\" new dash --kind mode\n"
                                   "make -C dash test CFLAGS=-Werror\n"
                                   "\"$BUILT/orrery\" run dash/dash.ini --fast --frames 450");
    ASSERT_CONTAINS(out, "The test passed.\n");
    ASSERT_CONTAINS(out, "races 3\n");
    assert_script_fails("sed -i 's|ONE / 32|ONE / 64|' dash/dash.c && make -C dash test",
                        "0 races in 3 s");
}

Test(command_new, the_mode_races_on_once_a_mistake_in_its_level_is_mended)
{
    const char *out = shell_output(
        "export PATH=\"$BUILT:$PATH\"\n"
        "orrery new dash --kind mode && make -C dash && cd dash && cp track.ini good\n"
        "ctl() { orrery ctl --socket s \"$@\"; }\n"
        "for frames in 10 0; do\n"
        "    orrery run dash.ini --dev --set control.socket=s --set flow.load_frames=$frames \\\n"
        "        --frames 900 & server=$!\n"
        "    until ctl step 5; do kill -0 $server; sleep 0.05; done\n"
        "    echo mistake >>track.ini && ctl step 200 && cp good track.ini && ctl step 200\n"
        "    [ $(ctl get dash.state.races) -ge 2 ] && echo raced on after $frames\n"
        "    ctl quit && wait $server\n"
        "done");
    ASSERT_CONTAINS(out, "raced on after 10\n");
    ASSERT_CONTAINS(out, "raced on after 0\n");
}

Test(command_new, a_copy_of_the_arena_builds_and_runs_as_its_page_says)
{
    const char *out =
        shell_output("export PATH=\"$BUILT:$PATH\" ORRERY_SOURCE=\"$CHECKOUT\" CFLAGS=-Werror\n"
                     "sed -n '/^orrery /p; /^cp /p' \"$CHECKOUT/plugins/game/arena/README.md\" |\n"
                     "    sed 's/--dev$/--fast --frames 1/' | sh -e\n"
                     "sed -i 's/.matches = /&77 + /' arena/records.c && make -C arena\n"
                     "orrery run \"$CHECKOUT/conf/arena.ini\" --plugins arena --fast --frames 200");
    ASSERT_CONTAINS(out, "matches 77,");
}

Test(command_new, names_that_mean_something_to_c_or_to_make_work)
{
    static const char *const names[] = {"2d", "int", "test", "clock",
                                        "a_name_of_thirty_one_characters"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        output_of(ORRERY("new", names[i], "--kind", "service"));
        ASSERT_CONTAINS(shell_output(scratch_text("make -C %s test CFLAGS=-Werror", names[i])),
                        "The test passed.");
    }
}

Test(command_new, a_bad_name_or_kind_writes_nothing)
{
    static const char *const names[] = {
        "",   "Door",   "my-door", "a/b",
        "..", "kernel", "plugins", "a_name_with_thirty_two_character"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_refusal(ORRERY("new", names[i]), 2,
                       scratch_text("orrery: \"%s\" cannot name a plugin", names[i]));
    assert_refusal(ORRERY("new"), 2, "new needs a name");
    assert_refusal(ORRERY("new", "door", "--kind", "gadget"), 2, "\"gadget\"; the kinds are: ");
    assert_refusal(ORRERY("new", "door", "--kind", "common"), 2, "service");
    assert_refusal(ORRERY("path", "home"), 2, "use headers, library or plugins");
    cr_assert_str_eq(shell_output("ls -A"), "stderr\nstdout\n");
}

Test(command_new, what_exists_is_never_overwritten)
{
    const char *mine = scratch_write("door/door.c", "mine");
    assert_refusal(ORRERY("new", "door"), 2, "./door: it exists already");
    cr_assert_str_eq(scratch_read(mine, NULL), "mine");
    cr_assert_str_eq(shell_output("ls -A door"), "door.c\n");
}

Test(command_new, a_write_that_fails_leaves_no_half_of_a_folder)
{
    /* Under `make coverage`, the limit would also cut gcov's counts short. */
    assert_script_fails("export GCOV_PREFIX=/dev/null; trap '' XFSZ; ulimit -f 1\n" NEW_DOOR,
                        "cannot write door/");
    cr_assert_str_eq(shell_output("ls -A"), "stderr\nstdout\n");
}

Test(command_new, a_bundled_plugins_name_gets_a_warning)
{
    const outcome run = ORRERY("new", "timers");
    ASSERT_CONTAINS(output_of(run), "make -C timers\n");
    ASSERT_CONTAINS(run.err, "warning: a bundled plugin is called \"timers\"");
    cr_assert_str_empty(ORRERY("new", "door").err);
}

Test(command_new, a_failed_compile_or_link_leaves_the_last_build)
{
    shell_output(NEW_DOOR "make -C door && cp door/door.so good");
    scratch_write("door/more.c", "not C");
    assert_script_fails("make -C door", "more.c");
    scratch_write("door/more.c", "int missing(void);\nint call(void) { return missing(); }\n");
    assert_script_fails("make -C door", "missing");
    shell_output("cmp door/door.so good");
}

Test(command_new, it_rebuilds_after_a_header_changes_and_not_otherwise)
{
    shell_output(NEW_DOOR "cd door && touch hinge.h && echo '#include \"hinge.h\"' >>door.c\n"
                          "make");
    cr_assert_str_empty(shell_output("cd door && make"));
    assert_script_fails("echo '#error rusty' >door/hinge.h && make -C door", "rusty");
}

Test(command_new, it_builds_against_its_writer_or_else_the_orrery_on_the_path_or_one_named)
{
    shell_install("first");
    const char *out = shell_output("mv first \"it's (a, #1) \\$x\" && it*/bin/orrery new door\n"
                                   "PATH=\"$BUILT:$PATH\" make -C door test");
    ASSERT_CONTAINS(out, "(a, #1) $x/include'");

    shell_output("mv it* 'the second'");
    assert_script_fails("make -C door ORRERY=nowhere", "cannot run nowhere; put orrery on PATH");
    out = shell_output("PATH=\"$PWD/the second/bin:$PATH\" make -C door test");
    ASSERT_CONTAINS(out, "/the second/include'");

    ASSERT_CONTAINS(shell_output("make -C door test ORRERY=\"$BUILT/orrery\""), "-c door.c");
}
