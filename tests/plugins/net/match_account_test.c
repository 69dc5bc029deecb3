/* Who gets in, who comes back, and who moves on to another server. */
#include "match_rig.h"
#include "shell.h"
#include "tools/client/udp.h"

#include <arpa/inet.h>

MATCH_SUITE(match_account);

static const char secret[] = "a secret of the test's own, and long enough";

static void assert_refused(const player *p, uint32_t reason)
{
    UNTIL(p->status.state == ORR_CLIENT_CLOSED || p->status.state == ORR_CLIENT_PLAYING);
    cr_assert(p->status.reason == reason, "reason %u, not %u: %s", p->status.reason, reason,
              p->status.why);
}

static void dress(player *p, uint32_t colour)
{
    UNTIL(is_playing(p));
    cr_assert(orr_client_send(p->client, "outfit", &colour, sizeof colour) == ORR_OK, "%s",
              orr_client_error(p->client));
    UNTIL(of_soul(p, p->status.soul, "arena.souls.colour").integer == colour);
}

static player *resume(const char *address, const orr_client_status *from)
{
    return JOIN(address, .credential = from->resume_token,
                .credential_bytes = from->resume_token_bytes, .is_resuming = true);
}

/* It has the Soul and the record that it had, and a new Body, which obeys. */
static void assert_back(player *p, const orr_client_status *before)
{
    UNTIL(has_body(p));
    cr_assert(p->status.soul == before->soul && p->status.account == before->account);
    cr_assert_eq(of_soul(p, before->soul, "arena.souls.colour").integer, 9);
    const orr_replica body = orr_client_find(p->client, ORR_REPLICA_ENTITY, p->status.body_entity);
    orr_replica_info then = {.size = sizeof then};
    cr_assert(orr_client_get_replica(p->client, body, &then) && then.is_own);
    orr_replica_info now = then;
    steer(p, then.at.x % ORR_FIXED_ONE > ORR_FIXED_ONE / 2 ? -9 : 9, 0);
    UNTIL(orr_client_get_replica(p->client, body, &now) && now.at.x != then.at.x);
    steer(p, 0, 0);
}

static orr_line *cut_line;
static bool is_cutting;

/* To the client the line is lost, but the server hears nothing of that. */
static orr_line_news receive_until_cut(orr_line *line, const void **bytes, uint32_t *count)
{
    cut_line = is_cutting ? line : cut_line;
    is_cutting = false;
    return line == cut_line ? ORR_LINE_LOST : udp_carrier.receive(line, bytes, count);
}

static void close_unless_cut(orr_line *line)
{
    if (line != cut_line)
        udp_carrier.close(line);
}

Test(match_account, a_player_comes_back_to_the_same_soul_also_over_a_half_open_connection)
{
    const host h = host_start("");
    player *friend = JOIN(h.udp);
    player *p = JOIN(h.udp);
    UNTIL(has_body(p) && has_body(friend));
    dress(p, 9);
    const orr_client_status first = p->status;

    for (int i = 0; i < 2; i++) { /* a drop on each transport */
        char token[1024];
        orr_client_status kept = p->status;
        kept.resume_token = memcpy(token, kept.resume_token, kept.resume_token_bytes);
        orr_client_destroy(p->client);
        p->client = NULL;
        UNTIL(of_soul(friend, first.soul, "flow.roster.is_dropped").integer);
        assert_back(p = resume(i ? h.udp : h.websocket, &kept), &first);
        assert_refused(resume(h.udp, &kept), WIRE_USED);
        UNTIL(!of_soul(friend, first.soul, "flow.roster.is_dropped").integer);
    }

    orr_carrier fragile = udp_carrier;
    fragile.receive = receive_until_cut;
    fragile.close = close_unless_cut;
    for (int i = 0; i < 2; i++) { /* each is left half open, and ends late */
        player *old = p;
        old->is_asleep = true;
        p = JOIN(i ? h.udp : h.websocket, .credential = old->status.resume_token,
                 .credential_bytes = old->status.resume_token_bytes, .is_resuming = true,
                 .carrier = i ? &fragile : NULL);
        assert_back(p, &first);
        old->is_asleep = false;
        UNTIL(old->status.state == ORR_CLIENT_CLOSED);
        assert_refused(old, WIRE_REPLACED);
    }

    is_cutting = true; /* and the library resumes by itself */
    UNTIL(p->statistics.resumes == 2);
    udp_carrier.close(cut_line);
    cut_line = NULL;
    assert_back(p, &first);
    assert_true_copies();
    cr_assert(count_of(friend, "flow.roster") == 2 && friend->events[ORR_CLIENT_WELCOME] == 1);
    json_t *report = host_stop(h);
    cr_assert(figure(report, "plugins.net.joins") == 2 &&
              figure(report, "plugins.net.resumes") == 5);
    json_decref(report);
    orr_client_destroy(p->client); /* before its carrier goes */
    p->client = NULL;
}

/* A port of the test's own, which refuses every connection. */
static const char *closed_url(void)
{
    struct sockaddr_in own = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    const int port = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert(bind(port, (struct sockaddr *)&own, sizeof own) == 0);
    cr_assert(getsockname(port, (struct sockaddr *)&own, &(socklen_t){sizeof own}) == 0);
    return scratch_text("ws://127.0.0.1:%d", ntohs(own.sin_port));
}

Test(match_account, a_handoff_keeps_the_record_and_a_player_stays_while_the_target_is_down)
{
    scratch_write("handoff.secret", secret);
    const host dungeon = host_start("net.room=dungeon net.handoff_secret_file=handoff.secret "
                                    "lobby.min_players=9");
    const host town = host_start(scratch_text(
        "net.room=town net.handoff_secret_file=handoff.secret net.server.dungeon=%s,%s "
        "arena.next_server=dungeon arena.winning_score=1 arena.intermission=1h "
        "level.file.courtyard=pit.ini level.file.foundry=pit.ini flow.prefab.body=body,damage=100",
        closed_url(), dungeon.udp));
    kill(dungeon.process.process, SIGSTOP);
    player *p = JOIN(town.websocket, .name = "Ada");
    dress(p, 9);
    const orr_client_status before = p->status;
    const server bots = bots_start(town.udp, 1, "");

    UNTIL(p->events[ORR_CLIENT_HANDOFF_FAILED]);
    ASSERT_CONTAINS(orr_client_error(p->client), "no server answers");
    for (int owner = 1; owner <= 2; owner++)
        UNTIL(strstr(server_log(town.process), scratch_text("owner %d stays", owner)));
    assert_true_copies();
    cr_assert(p->status.soul == before.soul && p->events[ORR_CLIENT_WELCOME] == 1);
    cr_assert_eq(of_soul(p, before.soul, "arena.souls.deaths").integer, 1);

    kill(dungeon.process.process, SIGCONT);
    said(ASK(town, "set", "arena.match.intermission_ns", "0")); /* on to a second match */
    UNTIL(p->statistics.handoffs && is_playing(p) && count_of(p, "flow.roster") == 2);
    cr_assert_str_eq(p->status.room, "dungeon");
    cr_assert_eq(p->status.account, before.account);
    cr_assert_str_eq(of_soul(p, p->status.soul, "flow.roster.name").text, "Ada");
    cr_assert_eq(of_soul(p, p->status.soul, "arena.souls.colour").integer, 9);
    cr_assert_eq(of_soul(p, p->status.soul, "arena.souls.deaths").integer, 2);

    json_t *reports[] = {bots_stop(bots), host_stop(town), host_stop(dungeon)};
    assert_untroubled(reports[0]);
    cr_assert_eq(figure(reports[0], "handoffs"), 1);
    cr_assert(figure(reports[1], "plugins.net.handoffs") == 2);
    cr_assert(figure(reports[1], "plugins.flow.souls") == 0);
    for (int i = 0; i < 3; i++)
        json_decref(reports[i]);
}

static const char *token_from(outcome run)
{
    return scratch_text("%.*s", (int)strcspn(said(run), "\n"), run.out);
}

#define TOKEN(file, ...) token_from(ask(WORDS("token", "--secret-file", file, __VA_ARGS__)))

static player *present(const char *address, const char *token)
{
    return JOIN(address, .credential = token, .credential_bytes = (uint32_t)strlen(token));
}

static void refuse_bad_tokens(host h, const char *used)
{
    const char *brief = TOKEN("join.secret", "--account", "42", "--seconds", "1");
    const time_t expired = time(NULL) + 2;
    scratch_write("other.secret", "some other secret, which is long enough too");
    const char *fresh = TOKEN("join.secret", "--account", "43");
    cr_assert(strncmp(fresh, "1.43.", 5) == 0);
    for (int i = 0; i < 2; i++) {
        const char *address = i ? h.udp : h.websocket;
        assert_refused(present(address, ""), WIRE_FORGED);
        assert_refused(present(address, TOKEN("other.secret", "--account", "42")), WIRE_FORGED);
        assert_refused(present(address, scratch_text("1.42.%s", fresh + 5)), WIRE_FORGED);
        assert_refused(present(address, used), WIRE_USED);
    }
    UNTIL(time(NULL) >= expired);
    assert_refused(present(h.udp, brief), WIRE_EXPIRED);

    const outcome bots = ask(WORDS("bots", h.udp, "--count", "3"));
    cr_assert_eq(bots.status, 1);
    ASSERT_CONTAINS(bots.err, "token");
}

Test(match_account, only_a_good_token_gets_in_and_the_server_exits_once_it_is_empty)
{
    scratch_write("join.secret", secret);
    const host h = host_start("net.join_secret_file=join.secret net.exit_when_empty=100ms");
    const server bots = bots_start(h.websocket, 2, "--secret-file join.secret");
    const char *token =
        TOKEN("join.secret", "--account", "42", "--name", "Ada", "--room", "orrery");
    player *p = present(h.udp, token);
    UNTIL(is_playing(p) && count_of(p, "flow.roster") == 3);
    cr_assert_eq(p->status.account, 42);
    cr_assert_str_eq(of_soul(p, p->status.soul, "flow.roster.name").text, "Ada");

    refuse_bad_tokens(h, token);
    assert_true_copies();
    cr_assert(p->events[ORR_CLIENT_WELCOME] == 1 && count_of(p, "flow.roster") == 3);
    json_t *report = bots_stop(bots);
    assert_untroubled(report);
    json_decref(report);

    cr_assert(!has_exited(h.process.process));
    orr_client_quit(p->client);
    report = command_json(await_end(h.process));
    cr_assert(figure(report, "plugins.net.joins") == 3);
    cr_assert(figure(report, "plugins.net.refused") == 10);
    ASSERT_CONTAINS(h.udp, scratch_text(":%" PRId64 "/", figure(report, "plugins.enet.port")));
    ASSERT_CONTAINS(h.websocket,
                    scratch_text(":%" PRId64, figure(report, "plugins.websocket.port")));
    json_decref(report);
}

Test(match_account, a_pinned_key_lasts_over_a_restart_and_no_other_server_passes_for_it)
{
    /* Clients keep it, so that file gives this key in every release. */
    static const char key[] = "/198624b64d4ac123f963adc2b7af23ad610a5bdb9acd77640ef4f7ad49cc9238";
    scratch_write("server.key", "0123456789abcdef0123456789abcdef\n");
    for (int i = 0; i < 2; i++) {
        const host h = host_start(i ? "net.key_file=server.key" : "");
        const player *p = JOIN(scratch_text("%.*s%s", (int)strcspn(h.udp, "/"), h.udp, key));
        assert_refused(p, i ? 0 : ORR_CLIENT_UNTRUSTED);
        cr_assert_eq(p->status.state, i ? ORR_CLIENT_PLAYING : ORR_CLIENT_CLOSED);
        json_decref(host_stop(h));
    }
}

Test(match_account, the_manuals_example_for_a_backend_makes_a_token_that_gets_in)
{
    if (shell_run("command -v node").status != 0)
        cr_skip_test("node is absent");
    scratch_write("join.secret", scratch_text("%s\n", secret));
    const char *token = token_from(shell_run(scratch_text(
        "sed -n '/^```js$/,/^```$/{/```/!p}' \"$CHECKOUT/plugins/net/net/README.md\" >backend.mjs\n"
        "echo 'console.log(joinToken(process.argv[2], 2n ** 62n + 1n, \"Zoë\"))' >>backend.mjs\n"
        "node backend.mjs \"%s\"",
        secret)));
    const host h = host_start("net.join_secret_file=join.secret");
    const player *p = present(h.websocket, token);
    UNTIL(is_playing(p) && count_of(p, "flow.roster"));
    cr_assert_eq(p->status.account, (UINT64_C(1) << 62) + 1);
    cr_assert_str_eq(of_soul(p, p->status.soul, "flow.roster.name").text, "Zoë");
    json_decref(host_stop(h));
}
