/* `orrery ctl` itself: its usage, and how it finds a server. */
#include "tests/plugins/ops/control_rig.h"

#include "plugins/ops/control/address.h"

CONTROL_SUITE(ctl);

static void assert_bad_usage_exits_with_2(void)
{
    refused(ORRERY("ctl"), 2, "ctl needs a command: one of status, pause");
    refused(CTL("stauts"), 2, "\"stauts\" is no command");
    refused(CTL("status", "now"), 2, "\"now\" is one argument too many");
    refused(CTL("swap"), 2, "use: swap NAME [FILE]");
    refused(CTL("set", "cabinet.u8", "1", "--dry-run"), 2, "set has no option --dry-run");
    refused(CTL("swap", "cabinet", "--dry-run", "--now"), 2, "--now");
    refused(CTL("status", "--socket"), 2, "--socket needs a path");
    refused(CTL("status", "--socket", scratch_text("%0120d", 0)), 2, "too long");
    refused(CTL("set", "cabinet.note", scratch_text("%020000d", 0)), 2, "at most 16384 bytes");
}

Test(ctl, bad_usage_exits_with_2_with_a_server_or_without)
{
    ASSERT_CONTAINS(said(ORRERY("--help")), "orrery ctl");
    ASSERT_CONTAINS(said(CTL("--help")), "step [N]");
    assert_bad_usage_exits_with_2();
    const server s = serve("");
    assert_bad_usage_exits_with_2();
    quit(s);
}

Test(ctl, without_a_server_it_exits_with_1_and_says_how_to_start_one)
{
    refused(CTL("status"), 1, "start one with `orrery run CONFIG --dev`");
    const outcome run = CTL("--json", "--socket", "a\"b", "status");
    cr_assert_eq(run.status, 1);
    ASSERT_CONTAINS(json_text((outcome){.out = run.out}, "error"), "no server answers at a\\\"b");
}

Test(ctl, it_takes_the_only_server_or_the_one_in_its_folder_or_lists_them)
{
    scratch_write("one/game.ini", "[kernel]\nseed = 11\n");
    scratch_write("two/game.ini", "[kernel]\nseed = 22\n");
    const server one = serve_in("one", "game.ini --dev");
    cr_assert_str_eq(said(CTL("get", "kernel.seed")), "11\n");

    const server two = serve_in("two", "game.ini --dev");
    cr_assert_str_eq(said(finish(background("one", "ctl get kernel.seed"))), "11\n");
    cr_assert_str_eq(said(finish(background("two", "ctl get kernel.seed"))), "22\n");
    const outcome listed = CTL("quit");
    refused(listed, 2, "2 servers are running; choose one with --socket");
    ASSERT_CONTAINS(listed.err,
                    scratch_text("%s runs in %s", server_socket(two), scratch_path("two")));

    const server twin = serve_in("one", "game.ini --dev");
    refused(finish(background("one", "ctl quit")), 2, "3 servers are running");
    quit(twin);
    quit(one);
    quit(two);
}

Test(ctl, a_killed_servers_socket_is_passed_over_and_the_next_server_clears_it_away)
{
    const server killed = serve("");
    const server alive = serve("");
    kill(killed.process, SIGKILL);
    finish(killed);
    cr_assert_eq(frames_now(), 1);
    cr_assert(access(server_socket(killed), F_OK) == 0);
    quit(serve(""));
    cr_assert(access(server_socket(killed), F_OK) != 0);
    quit(alive);
}

Test(ctl, with_no_runtime_folder_both_sides_use_a_private_temporary_one)
{
    unsetenv("XDG_RUNTIME_DIR");
    const server s = serve("");
    const char *folder = scratch_path(scratch_text("temporary/orrery-%u", geteuid()));
    struct stat facts;
    cr_assert(stat(folder, &facts) == 0 && facts.st_mode == (S_IFDIR | 0700));
    cr_assert_eq(frames_now(), 1);
    quit(s);
}

Test(ctl, neither_side_uses_a_folder_that_is_not_private_and_the_server_runs_on)
{
    for (int is_link = 0; is_link < 2; is_link++) {
        cr_assert(is_link
                      ? rmdir("runtime/orrery") == 0 && symlink("../mods", "runtime/orrery") == 0
                      : mkdir("runtime/orrery", 0700) == 0 && chmod("runtime/orrery", 0770) == 0);
        refused(CTL("status"), 1, "with mode 700");
        const outcome run = ORRERY("run", "game.ini", "--fast", "--frames", "3", "--json");
        cr_assert_str_eq(json_text(run, "frames"), "3");
        ASSERT_CONTAINS(run.err, "`orrery ctl` cannot reach this server");
    }
}

Test(ctl, an_answer_that_is_cut_short_or_garbled_is_a_failure)
{
    static const char *const answers[] = {"", "0 10\nhalf", "HTTP/1.1 400\n"};
    const int listening = address_reach("mock.sock", 0, true);
    cr_assert(listening >= 0 && listen(listening, 1) == 0);
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++) {
        const server client = background(".", "ctl --socket mock.sock status");
        const int connection = accept(listening, NULL, NULL);
        send(connection, answers[i], strlen(answers[i]), MSG_NOSIGNAL);
        close(connection);
        refused(finish(client), 1, "gave no whole answer");
    }
    close(listening);
}
