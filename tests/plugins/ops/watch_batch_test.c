/* Which files go together, and what becomes of those that are refused. */
#include "watch_server.h"

TestSuite(watch_batch, .fini = server_kill);

#define OLD_BUILD " is refused, and the old build runs on: "

static void start_with_pair(const char *config)
{
    drop_in("dial", 1, "-DSERVES=dial/1");
    drop_in("hand", 1, "-DNEEDS=dial/1");
    dial("dial", 2, "-DSERVES=dial/2", "next/dial.so");
    dial("hand", 2, "-DNEEDS=dial/2", "next/hand.so");
    server_start(config);
}

Test(watch_batch, files_that_come_within_the_quiet_time_commit_together)
{
    drop_in("dial", 1, "");
    drop_in("hand", 1, "");
    const char *first = dial("dial", 2, "", "next/dial.so");
    const char *second = dial("hand", 2, "", "next/hand.so");
    server_start("[watch]\nquiet = 1s\nmax_wait = 1h\n");
    cr_assert(rename(first, scratch_path("mods/dial.so")) == 0);
    usleep(50 * 1000);
    cr_assert(rename(second, scratch_path("mods/hand.so")) == 0);
    cr_assert(frame_of("dial 2 runs") == frame_of("hand 2 runs"), "%s", server_log);
}

/* Writes all but the last byte of the file, and returns it still open. */
static int begin_copy(const char *from, const char *to)
{
    size_t bytes = 0;
    const char *content = scratch_read(scratch_path(from), &bytes);
    const int file = open(scratch_path(to), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    cr_assert(write(file, content, bytes - 1) == (ssize_t)bytes - 1);
    return file;
}

static void end_copy(const char *from, int file)
{
    size_t bytes = 0;
    const char *content = scratch_read(scratch_path(from), &bytes);
    cr_assert(write(file, content + bytes - 1, 1) == 1 && close(file) == 0);
}

Test(watch_batch, a_file_that_is_still_open_is_waited_for)
{
    start_with_pair("[watch]\nquiet = 10ms\nmax_wait = 1h\n");
    const int file = begin_copy("next/hand.so", "mods/hand.so");
    shell_output("cp next/dial.so mods && sleep 0.2");
    end_copy("next/hand.so", file);
    cr_assert(frame_of("dial 2 runs") == frame_of("hand 2 runs"));
    ASSERT_LOGGED(" error ", 0);
}

Test(watch_batch, a_file_that_stays_open_holds_up_no_other)
{
    drop_in("dial", 1, "");
    dial("dial", 2, "", "two.so");
    server_start(PATIENT);
    const int file = begin_copy("two.so", "mods/dial.so");
    settle();
    end_copy("two.so", file);
    await("dial 2 runs");
    ASSERT_LOGGED(" error ", 0);
}

Test(watch_batch, steady_writing_starves_nothing)
{
    drop_in("dial", 1, "");
    drop_in("hand", 1, "");
    server_start("[watch]\nquiet = 1h\nmax_wait = 100ms\n");
    drop_in("dial", 2, "");
    const char *busy = scratch_path("mods/hand.so");
    for (int waited_ms = 0; !times_logged("dial 2 runs") || !times_logged("swapped hand:");
         waited_ms += GLANCE_MS) {
        cr_assert(waited_ms < DEADLINE_MS && utimensat(AT_FDCWD, busy, NULL, 0) == 0);
        usleep(GLANCE_MS * 1000);
    }
    finish_whole("hand");
}

Test(watch_batch, files_that_fit_only_each_other_may_come_far_apart)
{
    start_with_pair(PATIENT);
    shell_output("mv next/dial.so mods");
    await("dial.so" OLD_BUILD "plugin \"hand\" needs dial/1");
    settle();
    shell_output("mv next/hand.so mods");
    cr_assert(frame_of("dial 2 runs") == frame_of("hand 2 runs"));
    settle();
    ASSERT_LOGGED("swapped dial:", 1);
    ASSERT_LOGGED(" error ", 1);
    finish_whole("dial");
}

Test(watch_batch, broken_files_hold_up_no_pair_and_are_each_told_of_once)
{
    start_with_pair(PATIENT);
    dial("gear", 1, "-DFAILS=ORR_CLOSED", "next/gear.so");
    dial("lost", 1, "-DNEEDS=nothing/1", "next/lost.so");
    shell_output("for name in a b c x y z; do echo junk >mods/$name.so; done\n"
                 "mv next/gear.so next/lost.so next/hand.so mods");
    await_times(" is refused", 9);
    await("gear.so is refused, and the server runs on without it: plugin \"gear\" failed");
    shell_output("mv next/dial.so mods");
    cr_assert(frame_of("dial 2 runs") == frame_of("hand 2 runs"));
    shell_output("rm mods/a.so");
    settle();
    ASSERT_LOGGED(" is refused", 9);

    json_t *result = server_finish();
    cr_assert(number_at(result, "plugins.watch.refused") == 9);
    cr_assert(number_at(result, "plugins.watch.taken") >= 3);
    cr_assert(number_at(result, "plugins.watch.pending") >= 7);
    json_decref(result);
}

Test(watch_batch, a_refusal_that_blames_no_file_of_the_batch_still_lets_a_pair_through)
{
    drop_in("axle", 1, "-DSERVES=shaft/1");
    drop_in("wheel", 1, "-DNEEDS=shaft/1");
    start_with_pair(PATIENT);
    drop_in("axle", 2, "");
    await("axle.so" OLD_BUILD);
    cr_assert(!strstr(strstr(server_log, OLD_BUILD), "\"axle\""), "%s", server_log);
    shell_output("mv next/* mods");
    cr_assert(frame_of("dial 2 runs") == frame_of("hand 2 runs"));
    ASSERT_LOGGED("swapped axle:", 0);
}

Test(watch_batch, a_second_file_of_one_name_is_refused_until_one_goes)
{
    drop_in("dial", 1, "");
    scratch_path("more/");
    scratch_write("game.ini", config_with(HASTY));
    server_launch(WORDS(RUN_WORDS, "--plugins", "more", "--plugins", "./mods/"));
    dial("dial", 2, "", "more/dial.so");
    await("dial.so" OLD_BUILD "two plugins are called \"dial\"");
    shell_output("rm mods/dial.so");
    await("dial 2 runs");
    finish_whole("dial");
}

static void assert_not_loaded_again(const char *flags)
{
    drop_in("dial", 1, "");
    server_start("on_fault = recover\n" PATIENT);
    drop_in("dial", 2, flags);
    await("faulted in");
    settle();
    scratch_write("game.ini", config_with("on_fault = recover\n" PATIENT "[dial]\nmark = 5\n"));
    await("dial 1 runs with mark 5");
    drop_in("dial", 3, "");
    await("dial 3 runs");

    json_t *result = server_finish();
    cr_assert(number_at(result, "faults") == 1, "%s", server_log);
    cr_assert(number_at(result, "plugins.dial.ticks") == number_at(result, "frames"));
    json_decref(result);
}

Test(watch_batch, a_build_that_was_taken_back_waits_for_its_file_to_change)
{
    assert_not_loaded_again("-DCRASHES=turn");
}

Test(watch_batch, a_build_that_crashed_as_it_came_waits_for_its_file_to_change)
{
    assert_not_loaded_again("-DCRASHES=attach");
}
