/* What compilers, linkers and installers do to plugin files. */
#include "watch_server.h"

TestSuite(watch_files, .fini = server_kill);

#define LINK "cc -shared -fPIC -I\"$CHECKOUT/abi\" -DNAME=dial \"$CHECKOUT/" DIAL_SOURCE "\" "

/* Asserts that the script gives the dial exactly one swap. */
static void assert_one_swap(const char *script)
{
    const int before = times_logged("swapped dial:");
    shell_output(script);
    await_times("swapped dial:", before + 1);
    settle();
    cr_assert(times_logged("swapped dial:") == before + 1, "%s\n%s", script, server_log);
}

static void start_with_dial(const char *config)
{
    drop_in("dial", 1, "");
    dial("dial", 2, "", "two.so");
    server_start(config);
}

Test(watch_files, each_way_of_writing_a_file_gives_one_swap)
{
    start_with_dial(PATIENT);
    assert_one_swap("cp two.so mods/dial.so");
    await("dial 2 runs");
    assert_one_swap(LINK "-DEDITION=3 -o mods/dial.so");
    await("dial 3 runs");
    assert_one_swap("install two.so mods/dial.so");
    assert_one_swap("cp two.so mods/.linking && mv mods/.linking mods/dial.so");
    assert_one_swap("cp two.so mods/dial.so");
    assert_one_swap("touch mods/dial.so");
    assert_one_swap("ln -f two.so mods/dial.so");
    ASSERT_LOGGED(" error ", 0);
    finish_whole("dial");
}

Test(watch_files, a_build_with_the_size_and_the_time_of_the_last_is_noticed)
{
    dial("dial", 1, "", "one.so");
    dial("dial", 2, "", "two.so");
    shell_output("truncate -s 64K one.so two.so && touch -r one.so two.so\n"
                 "mkdir mods && cp -p one.so mods/dial.so");
    server_start(PATIENT);
    assert_one_swap("cp -p two.so mods/dial.so");
    await("dial 2 runs");
    finish_whole("dial");
}

Test(watch_files, reading_a_file_or_changing_its_mode_swaps_nothing)
{
    start_with_dial(PATIENT);
    shell_output("cat mods/dial.so >copy && chmod 700 mods/dial.so && ln mods/dial.so link");
    settle();
    ASSERT_LOGGED("swapped dial:", 0);
}

Test(watch_files, make_clean_and_make_keep_the_state_of_a_new_plugin)
{
    shell_output("\"$BUILT/orrery\" new door && make -C door");
    scratch_write("game.ini", config_with(PATIENT "[door]\nperiod = 20ms\n"));
    server_launch(WORDS(RUN_WORDS, "--plugins", "door"));
    shell_output("make -C door clean");
    settle();
    shell_output("sed -i s/Hello/Welcome/ door/door.c && make -C door");
    await("Welcome, world!");
    settle();
    ASSERT_LOGGED("swapped door:", 1);
    finish_whole("door");
}

Test(watch_files, a_new_file_starts_and_a_removed_one_stops)
{
    server_start(HASTY);
    drop_in("dial", 1, "");
    await("dial 1 runs");
    shell_output("rm mods/dial.so");
    await("stopped dial");
    drop_in("dial", 2, "");
    await("dial 2 runs");
    shell_output("mv mods/dial.so elsewhere.so");
    await_times("stopped dial", 2);
    ASSERT_LOGGED(" error ", 0);
}

Test(watch_files, a_removed_plugin_runs_on_while_another_needs_it)
{
    drop_in("dial", 1, "-DSERVES=dial/1");
    drop_in("hand", 1, "-DNEEDS=dial/1");
    server_start(HASTY);
    shell_output("rm mods/dial.so");
    await("the file of \"dial\" is gone, but it runs on: \"hand\" needs it");
    settle();
    ASSERT_LOGGED("stopped dial", 0);
    shell_output("rm mods/hand.so");
    await("stopped hand");
    await("stopped dial");
}

/* A copy of the command finds its bundled plugins beside itself. */
static void start_with_bundled_dial(void)
{
    dial("dial", 1, "", "home/plugins/dial.so");
    shell_output("cp \"$BUILT/orrery\" home\n"
                 "cp \"$BUILT/plugins/watch.so\" \"$BUILT/plugins/recover.so\" home/plugins");
    scratch_write("game.ini", config_with(HASTY "[plugins]\ndial = on\n"));
    server_launch((const char *const[]){scratch_path("home/orrery"), RUN_WORDS, NULL});
}

Test(watch_files, a_drop_in_shadows_a_bundled_plugin_and_gives_way_to_it)
{
    start_with_bundled_dial();
    drop_in("dial", 2, "");
    await("dial 2 runs");
    dial("dial", 3, "", "home/plugins/dial.so");
    settle();
    ASSERT_LOGGED("swapped dial:", 1);
    shell_output("rm mods/dial.so");
    await("dial 3 runs");
    finish_whole("dial");
}

Test(watch_files, bundled_plugins_outlast_their_files_and_swap_when_those_return)
{
    start_with_bundled_dial();
    shell_output("mkdir spare && mv home/plugins/* spare");
    settle();
    dial("dial", 2, "", "spare/dial.so");
    dial("idle", 1, "-DCRASHES=attach", "spare/idle.so");
    shell_output("mv spare/* home/plugins");
    await("dial 2 runs");
    await("plugin \"watch\" cannot be swapped: it would be gone before");
    settle();
    ASSERT_LOGGED("stopped", 0);
    ASSERT_LOGGED("idle", 0);
    finish_whole("dial");
}

Test(watch_files, a_link_is_followed_as_it_and_its_target_change)
{
    dial("dial", 1, "", "out/libdial.so.1");
    dial("dial", 2, "", "two.so");
    dial("dial", 4, "", "other/four.so");
    shell_output("mkdir mods && ln -s ../out/libdial.so.1 mods/dial.so");
    server_start(PATIENT);
    assert_one_swap("cp two.so out/libdial.so.1");
    await("dial 2 runs");
    shell_output("rm out/libdial.so.1");
    settle();
    assert_one_swap(LINK "-DEDITION=3 -o out/libdial.so.1");
    await("dial 3 runs");
    assert_one_swap("ln -sf ../other/four.so mods/dial.so");
    await("dial 4 runs");
    assert_one_swap("touch other/four.so");
    shell_output("touch out/libdial.so.1");
    settle();
    ASSERT_LOGGED("swapped dial:", 4);
    ASSERT_LOGGED(" error ", 0);
    finish_whole("dial");
}

Test(watch_files, files_that_cannot_be_plugins_are_ignored)
{
    server_start(HASTY);
    shell_output("cd mods && for name in .dial.so dial.so~ dial.so.tmp dial.so.1 '#dial.so#' \\\n"
                 "    Dial.so my-dial.so 'a b.so' .so dial.o 4913 "
                 "a_name_that_is_32_characters_long.so; do echo junk >\"$name\"; done");
    settle();
    json_t *result = server_finish();
    cr_assert(number_at(result, "plugins.watch.pending") <= 1); /* the beacon may yet count */
    cr_assert(number_at(result, "plugins.watch.refused") == 0, "%s", server_log);
    json_decref(result);
}

static int watches_held(void)
{
    const char *script = scratch_text("cat /proc/%d/fdinfo/* 2>&1 | grep -c ^inotify", (int)server);
    return (int)strtol(shell_output(script), NULL, 10);
}

Test(watch_files, a_directory_may_be_removed_or_replaced)
{
    start_with_dial("[watch]\nquiet = 10ms\ngrace = 1h\npoll = 20ms\n");
    const int watches = watches_held();
    assert_one_swap("cp mods/beacon.so . && rm -r mods && sleep 0.1\n"
                    "mkdir mods && mv beacon.so two.so mods && mv mods/two.so mods/dial.so");
    await("dial 2 runs");
    dial("dial", 3, "", "next/dial.so");
    assert_one_swap("cp mods/beacon.so next && mv mods old && mv next mods");
    await("dial 3 runs");
    cr_assert(watches_held() == watches);
    finish_whole("dial");
}

/* The server is left stopped, with its queue of events full. */
static void overflow_inotify(void)
{
    const long room = strtol(shell_output("cat /proc/sys/fs/inotify/max_queued_events"), NULL, 10);
    if (room > 2000000)
        cr_skip_test("inotify's queue is too long to fill");
    const char *noise[] = {scratch_write("mods/tick", ""), scratch_write("mods/tock", "")};
    cr_assert(kill(server, SIGSTOP) == 0 && waitpid(server, NULL, WUNTRACED) == server);
    for (long i = 0; i <= room; i++)
        cr_assert(utimensat(AT_FDCWD, noise[i % 2], NULL, 0) == 0);
}

/* A look at the files may see a write before the news comes that its event was dropped. */
Test(watch_files, what_looked_like_a_chmod_counts_once_events_prove_to_be_lost)
{
    start_with_dial(PATIENT);
    shell_output("chmod 700 mods/dial.so");
    settle();
    ASSERT_LOGGED("swapped dial:", 0);
    overflow_inotify();
    kill(server, SIGCONT);
    ASSERT_LOGGED("swapped dial:", 1);
}

Test(watch_files, a_change_whose_event_was_dropped_is_found)
{
    drop_in("hand", 1, "");
    dial("dial", 1, "", "one.so");
    dial("dial", 2, "", "two.so");
    shell_output("truncate -s 64K one.so two.so && touch -r one.so two.so\n"
                 "cp -p one.so mods/dial.so");
    server_start(PATIENT);
    overflow_inotify();
    shell_output("cp -p two.so mods/dial.so");
    kill(server, SIGCONT);

    await("dial 2 runs");
    settle();
    ASSERT_LOGGED("swapped dial:", 1);
    ASSERT_LOGGED("swapped hand:", 0);
    json_t *result = server_finish();
    cr_assert(number_at(result, "plugins.watch.overflows") == 1);
    json_decref(result);
}

/* The limit is that of a user namespace, which only this server is in. */
static void run_without(const char *limit, const char *advice)
{
    const char *lower = scratch_text("echo 0 >/proc/sys/user/%s", limit);
    if (shell_run(scratch_text("unshare -Ur sh -c '%s'", lower)).status != 0)
        cr_skip_test("user namespaces are not allowed here");
    drop_in("dial", 1, "");
    scratch_write("game.ini", config_with("[watch]\nquiet = 10ms\npoll = 20ms\n"));
    server_launch((const char *const[]){"/usr/bin/env", "unshare", "-Ur", "sh", "-c",
                                        scratch_text("%s && exec \"$@\"", lower), "sh",
                                        command_program, RUN_WORDS, NULL});
    drop_in("dial", 2, "");
    await("dial 2 runs");
    settle();
    ASSERT_LOGGED(advice, 1);
    finish_whole("dial");
}

Test(watch_files, with_no_watch_left_it_says_so_and_polls)
{
    run_without("max_inotify_watches", "raise fs.inotify.max_user_watches");
}

Test(watch_files, with_no_instance_left_it_says_so_and_polls)
{
    run_without("max_inotify_instances", "raise fs.inotify.max_user_instances");
}

Test(watch_files, a_file_cut_at_every_twentieth_disturbs_nothing_and_the_whole_file_loads)
{
    start_with_dial(PATIENT);
    size_t bytes = 0;
    const char *whole = scratch_read(scratch_path("two.so"), &bytes);
    for (int cut = 0; cut < 20; cut++) {
        scratch_write_bytes("mods/dial.so", whole, bytes * (size_t)cut / 20);
        await_times("dial.so is refused, and the old build runs on: ", cut + 1);
    }
    ASSERT_LOGGED("swapped", 0);
    ASSERT_LOGGED("dial 1 runs", 1);
    scratch_write_bytes("mods/dial.so", whole, bytes);
    cr_assert(frame_of("dial 2 runs") > frame_of("dial.so is refused"));
    finish_whole("dial");
}
