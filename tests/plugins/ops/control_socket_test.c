/* The socket's file, the wire format, and clients that misbehave. */
#include "control_rig.h"

#include "plugins/ops/control/address.h"

CONTROL_SUITE(control_socket);

#define NAMED "--set control.socket=game.sock"

static int dial(void)
{
    const int connection = address_reach("game.sock", 0, false);
    cr_assert(connection >= 0, "%s", strerror(errno));
    return connection;
}

static int say(const char *bytes, size_t count)
{
    const int connection = dial();
    send(connection, bytes, count, MSG_NOSIGNAL);
    return connection;
}

/* The start of all that comes until the server hangs up. */
static const char *hear(int connection)
{
    char text[4096] = "";
    recv(connection, text, sizeof text - 1, MSG_WAITALL);
    close(connection);
    return scratch_text("%s", text);
}

static const char *ask(const char *line)
{
    return hear(say(line, strlen(line)));
}

Test(control_socket, it_is_its_owners_alone_under_any_umask_and_goes_at_a_signal)
{
    umask(0);
    const server s = serve(NAMED);
    struct stat facts;
    cr_assert(stat("game.sock", &facts) == 0);
    cr_assert_eq(facts.st_mode, S_IFSOCK | 0600);
    kill(s.process, SIGTERM);
    cr_assert_eq(finish(s).status, 0);
    cr_assert(access("game.sock", F_OK) != 0);
}

Test(control_socket, another_user_is_refused_even_if_the_file_lets_them_in)
{
    if (geteuid() != 0)
        cr_skip_test("only root can be two users");
    const server s = serve(NAMED);
    cr_assert(chmod("game.sock", 0666) == 0 && chmod(".", 0711) == 0 && seteuid(65534) == 0);
    const char *answer = ask("pause\n");
    cr_assert(seteuid(0) == 0);
    ASSERT_CONTAINS(answer, "obeys only user 0");
    ASSERT_CONTAINS(ask("status\n"), ", running");
    quit(s);
}

Test(control_socket, one_in_a_folder_that_does_not_exist_stops_the_run_and_says_where)
{
    const outcome run = ORRERY("run", "game.ini", "--set", "control.socket=nowhere/socket");
    cr_assert(run.status != 0);
    ASSERT_CONTAINS(run.err, "nowhere/socket: No such file or directory");
}

Test(control_socket, a_stale_one_is_replaced)
{
    const server killed = serve(NAMED);
    kill(killed.process, SIGKILL);
    finish(killed);
    refused(CTL("--socket", "game.sock", "status"), 1, "no server answers at game.sock");
    quit(serve(NAMED));
}

Test(control_socket, a_live_one_is_left_to_its_server_by_a_second_run_and_by_a_check)
{
    const server s = serve(NAMED);
    said(CTL("--socket=game.sock", "step", "6"));
    for (int is_dev = 0; is_dev < 2; is_dev++) {
        const outcome second =
            ORRERY("run", "game.ini", "--set", "control.socket=game.sock", is_dev ? "--dev" : NULL);
        cr_assert_eq(second.status, 1);
        ASSERT_CONTAINS(second.err, "game.sock is in use by a running server");
    }
    ASSERT_CONTAINS(said(ORRERY("check", "game.ini", "--set", "control.socket=game.sock")),
                    "is valid");
    cr_assert_str_eq(ask("get cabinet.ticks\n"), "0 2\n7\n");
    quit(s);
}

Test(control_socket, a_path_that_cannot_be_one_stops_the_start_and_is_not_touched)
{
    scratch_write("notes", "keep me");
    refused(ORRERY("run", "game.ini", "--set", "control.socket=notes"), 2,
            "notes exists, and is no socket");
    cr_assert_str_eq(scratch_read("notes", NULL), "keep me");
    refused(ORRERY("check", "game.ini", "--set", "control.socket=absent/game.sock"), 2,
            "cannot open the folder of absent/game.sock");
    refused(ORRERY("run", "game.ini", "--set", scratch_text("control.socket=%0120d", 0)), 2,
            "longer than 80 bytes");
}

Test(control_socket, a_path_longer_than_an_address_works)
{
    const char *path = scratch_path(scratch_text("%0200d/game.sock", 0));
    const server s = serve(scratch_text("--set control.socket=%s", path));
    cr_assert(access(path, F_OK) == 0);
    quit(s);
    cr_assert(access(path, F_OK) != 0);
}

Test(control_socket, a_server_does_not_remove_the_socket_of_one_that_took_its_name)
{
    const server first = serve(NAMED);
    unlink("game.sock");
    const server second = serve(NAMED);
    kill(first.process, SIGTERM);
    cr_assert_eq(finish(first).status, 0);
    quit(second);
}

Test(control_socket, it_comes_and_goes_with_the_plugin_in_a_running_kernel)
{
    rig *r = rig_start("[plugins]\ncontrol = off\n[control]\nsocket = game.sock\n", NULL);
    rig_frames(r, 1);
    const server rival = serve(NAMED);
    ASSERT_FAILS(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SET, .text = "plugins.control=on")), ORR_INVALID,
                 "is in use by a running server");
    quit(rival);

    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SET, .text = "plugins.control=on")));
    const int waiting = say("pause\n", 6);
    ASSERT_CONTAINS(ask("step 0\n"), "step takes"); /* so the first has been read */
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SET, .text = "plugins.control=off")));
    ASSERT_CONTAINS(hear(waiting), "stopped before it could answer");
    cr_assert(access("game.sock", F_OK) != 0);

    /* The pause whose client has gone must not stop these frames. */
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SET, .text = "plugins.control=on")));
    rig_frames(r, 3);
    cr_assert_eq(r->orr->frame->id, 4);
    rig_stop(r);
}

Test(control_socket, the_wire_format_is_a_line_of_words_and_a_counted_answer)
{
    const server s = serve(NAMED);
    cr_assert_str_eq(ask("  step\t2\r\n"), "0 21\npaused after frame 3\n");
    ASSERT_CONTAINS(ask("set cabinet.note=\"a \\\"b\\\"\\n\\\\\"\n"), "= \"a \\\"b\\\"\\n\\\\\"");
    cr_assert_str_eq(ask("get \"cabinet\n"), "2 22\na quote is not closed\n");
    ASSERT_CONTAINS(ask("get \"\\t\"\n"), "the escapes are");
    ASSERT_CONTAINS(ask("get \"\\\n"), "the escapes are");
    ASSERT_CONTAINS(ask("\n"), "needs a command");
    ASSERT_CONTAINS(hear(say("quit\0x\n", 7)), "no NUL");
    ASSERT_CONTAINS(ask(scratch_text("%020000d", 0)), "at most 16384 bytes");

    char words[2 * 257 + 2] = {[2 * 257] = '\n'};
    for (size_t i = 0; i < 257; i++)
        words[2 * i] = 'a', words[2 * i + 1] = ' ';
    ASSERT_CONTAINS(ask(words), "at most 256 words");

    const int cut_short = say("step 1", 6);
    shutdown(cut_short, SHUT_WR);
    ASSERT_CONTAINS(hear(cut_short), "ends with a line feed");
    cr_assert_str_eq(ask("get cabinet.ticks\n"), "0 2\n3\n");
    quit(s);
}

Test(control_socket, clients_that_stall_or_never_read_hold_up_no_frame_and_no_other_client)
{
    static const char large[] = "get cabinet.scrolls.text\n"; /* more than a socket holds */
    const server s = serve(NAMED);
    const int slow = say("get cabinet", 11);
    ASSERT_CONTAINS(ask("step 4\n"), "after frame 5");
    send(slow, ".ticks\n", 7, MSG_NOSIGNAL);
    cr_assert_str_eq(hear(slow), "0 2\n5\n");

    for (int i = 0; i < 5; i++) {
        char bells[12001] = "";
        memset(bells, '\a', sizeof bells - 1);
        ASSERT_CONTAINS(ask(scratch_text("set cabinet.scrolls[%d].text %s\n", i, bells)), "u0007");
    }
    const int deaf = say(large, strlen(large));
    ASSERT_CONTAINS(ask("status\n"), "ticks 5");
    cr_assert(strlen(said(CTL("--socket=game.sock", "get", "cabinet.scrolls.text"))) > 360000);
    close(deaf);

    int idlers[200];
    for (size_t i = 0; i < 200; i++)
        idlers[i] = i % 20 ? say("sta", i % 4) : say(large, strlen(large));
    close(say("step 2\n", 7));
    EVENTUALLY(strcmp(ask("get cabinet.ticks\n"), "0 2\n7\n") == 0);
    quit(s);
    for (size_t i = 0; i < 200; i++)
        close(idlers[i]);
}

Test(control_socket, any_mix_of_path_parts_and_garbage_gets_a_whole_answer)
{
    static const char *const parts[] = {
        ".",  ".rows", ".drawer", ".trail", ".corners",
        ".x", ".y",    "[0]",     "[1..3]", "[",
        "]",  "..",    ".shelf",  ".odd/1", " ",
        "\"", "\\",    "=",       "\xff",   "--json",
        "-1", ".note", ".label",  ".memo",  "[99999999999999999999]"};
    const server s = serve(NAMED);
    uint64_t seed = 1;
    int answered[3] = {0};
    for (int round = 0; round < 1000; round++) {
        const bool sets = rig_random(&seed, 2);
        const char *line = sets ? "set cabinet" : "get cabinet";
        for (uint64_t left = rig_random(&seed, 5); left > 0; left--)
            line =
                scratch_text("%s%s", line, parts[rig_random(&seed, sizeof parts / sizeof *parts)]);
        const char *answer = ask(scratch_text("%s%s\n", line, sets ? " 1" : ""));
        char *body = NULL;
        cr_assert(answer[0] >= '0' && answer[0] <= '2', "%s got %s", line, answer);
        const size_t bytes = strtoul(answer + 2, &body, 10);
        cr_assert(bytes > 4000 || bytes == strlen(body + 1), "%s got %s", line, answer);
        answered[answer[0] - '0']++;
    }
    cr_assert(answered[0] > 50 && answered[2] > 50);
    quit(s);
}
