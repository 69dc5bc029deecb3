/* Matches that are recorded: replayed, resumed after a kill, and rewound. */
#include "match_rig.h"

#include <enet/enet.h>

MATCH_SUITE(match_journal);

#define RECORDED                                                                                   \
    "plugins.journal=on journal.path=match.journal journal.snapshot_every=250ms kernel.rate=30hz "

static bool is_free(int type, int port)
{
    const struct sockaddr_in at = {AF_INET, htons((uint16_t)port),
                                   .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    const int probe = socket(AF_INET, type, 0);
    const bool is_bound = bind(probe, (const struct sockaddr *)&at, sizeof at) == 0;
    close(probe);
    return is_bound;
}

/* The same each time, and below those that the system deals out between two servers. */
static const char *on_own_ports(const char *settings)
{
    static int port;
    for (int next = 10000 + getpid() % 20000; !port; next++)
        port = is_free(SOCK_DGRAM, next) && is_free(SOCK_STREAM, next) ? next : 0;
    return scratch_text("%s enet.port=%d websocket.port=%d", settings, port, port);
}

/* Stops the server, and replays all of its journal while another has its ports. */
static void assert_replays(host h, int64_t chapters)
{
    json_t *live = host_stop(h);
    const host squatter = host_start(on_own_ports(""));
    const outcome run = await_end(background(".", "replay match.journal --json"));
    json_t *replayed = command_json(run);
    cr_assert(json_equal(json_at(live, "hash"), json_at(replayed, "hash")) &&
                  figure(replayed, "frame") == figure(live, "frame") &&
                  figure(replayed, "frames") >= figure(live, "frame") &&
                  figure(replayed, "hashes") >= 4 && figure(replayed, "chapters") >= chapters &&
                  !strstr(run.err, "listening"),
              "%s%s", run.out, run.err);
    json_decref(host_stop(squatter));
    json_decref(replayed);
    json_decref(live);
}

static void assert_all_resumed(server bots, int64_t times)
{
    json_t *report = bots_stop(bots); /* which fails unless all are playing */
    cr_assert(figure(report, "resumes") >= times * figure(report, "count") &&
                  !figure(report, "mismatches"),
              "%s", json_dumps(report, 0));
    json_decref(report);
}

static int64_t colour_of(const player *p)
{
    return of_soul(p, p->status.soul, "arena.souls.colour").integer;
}

static void dress(const player *p, uint32_t colour)
{
    UNTIL(has_body(p));
    cr_assert_eq(orr_client_send(p->client, "outfit", &colour, sizeof colour), ORR_OK);
    UNTIL(colour_of(p) == colour);
}

static bool has_moved(player *p, orr_replica_info *last)
{
    const orr_replica_info then = *last;
    const orr_replica body = orr_client_find(p->client, ORR_REPLICA_ENTITY, p->status.body_entity);
    if (!has_body(p) || !orr_client_get_replica(p->client, body, last))
        return false;
    steer(p, p->status.frame / 16 % 2 ? 40 : -40, 0);
    return last->key == then.key && last->at.x != then.at.x;
}

static void assert_back(player *p, uint64_t resumes)
{
    orr_replica_info body = {.size = sizeof body};
    UNTIL(is_playing(p) && p->statistics.resumes >= resumes);
    UNTIL(has_moved(p, &body));
    steer(p, 0, 0);
}

Test(match_journal, a_match_of_64_bots_with_drops_travel_and_a_swap_replays_to_the_same_hashes)
{
    const host h = host_start(
        on_own_ports(RECORDED "lobby.min_players=65 spectator.max_players=0 arena.winning_score=1 "
                              "level.file.courtyard=pit.ini flow.grace=200ms"));
    const server crowds[] = {bots_start(h.udp, 30, ""), bots_start(h.websocket, 30, "--seed 2")};
    const server doomed = bots_start(h.websocket, 4, "--seed 3");
    const player *p = JOIN(h.udp);
    UNTIL(p->results);
    said(ASK(h, "set", "arena.winning_score", "1000"));
    said(ASK(h, "set", "lobby.min_players", "2"));
    kill(doomed.process, SIGKILL);
    await_end(doomed);
    UNTIL(number_at(h, "lobby.state.starts") > 1 && has_body(p) &&
          count_of(p, "flow.roster") == 61);
    said(ASK(h, "swap", "arena"));
    assert_true_copies();
    cr_assert(number_at(h, "net.drops") == 4 && number_at(h, "flow.travels"));
    for (int i = 0; i < 2; i++)
        assert_all_resumed(crowds[i], 0);
    assert_replays(h, 2);
}

/* A UDP client takes nine seconds to give up on a server that has vanished. */
static void hurry(player *p)
{
    while (p->status.state == ORR_CLIENT_PLAYING) {
        enet_time_set(enet_time_get() + 1000);
        poll_player(p);
    }
}

Test(match_journal, players_ride_out_a_kill_and_a_stop_as_the_same_souls_and_all_of_it_replays)
{
    host h = host_start(on_own_ports(RECORDED));
    const server bots = bots_start(h.websocket, 4, "");
    JOIN(h.udp); /* pins the key */
    JOIN(h.websocket);
    dress(&players[0], 9);
    dress(&players[1], 10);
    const uint64_t souls[] = {players[0].status.soul, players[1].status.soul};
    UNTIL(number_at(h, "net.playing") == 6);
    const int64_t frame = (int64_t)players->status.frame;
    UNTIL(number_at(h, "journal.metrics.frame") > frame + 2);

    for (uint64_t round = 1; round <= 2; round++) {
        kill(h.process.process, round == 1 ? SIGKILL : SIGTERM);
        await_end(h.process);
        hurry(players);
        h = host_start(on_own_ports(RECORDED));
        for (int i = 0; i < 2; i++) {
            assert_back(&players[i], round);
            cr_assert(players[i].status.soul == souls[i] && colour_of(&players[i]) == 9 + i);
        }
        UNTIL(number_at(h, "net.playing") == 6);
        cr_assert(!number_at(h, "net.joins") && number_at(h, "flow.souls") == 6);
    }
    assert_true_copies();
    assert_all_resumed(bots, 2);
    assert_replays(h, 3);
}

Test(match_journal, clients_follow_a_rewind_as_the_same_souls_or_else_as_new_ones)
{
    const host h =
        host_start_with("--dev", on_own_ports(RECORDED "plugins.watch=off recover.watchdog=0s"));
    const server crowds[] = {bots_start(h.udp, 2, ""), bots_start(h.websocket, 2, "--seed 2")};
    player *old = JOIN(h.udp);
    dress(old, 9);
    UNTIL(number_at(h, "net.playing") == 5);
    const uint64_t soul = old->status.soul;
    const uint64_t then = old->status.frame + 2;
    UNTIL(old->status.snapshot_frame > then + 4);
    player *late = JOIN(h.websocket);
    dress(late, 11);
    dress(old, 10);
    const uint64_t account = late->status.account;

    said(ASK(h, "pause"));
    const int64_t frames = strtol(json_text(ASK(h, "status", "--json"), "frame"), NULL, 10);
    said(ASK(h, "rewind", scratch_text("%.3f", (double)(frames - (int64_t)then) / 30)));
    said(ASK(h, "resume"));
    assert_back(old, 1);
    assert_back(late, 1);
    cr_assert(old->status.soul == soul && colour_of(old) == 9);
    cr_assert(late->status.account == account && colour_of(late) != 11);
    UNTIL(number_at(h, "net.playing") == 6 && count_of(late, "flow.roster") == 6);
    cr_assert(number_at(h, "net.joins") == 7 && number_at(h, "net.resumes") == 5);
    assert_true_copies();

    said(ASK(h, "rewind", "1000"));
    assert_back(old, 2);
    assert_back(late, 2);
    UNTIL(number_at(h, "net.playing") == 6);
    assert_true_copies();
    for (int i = 0; i < 2; i++)
        assert_all_resumed(crowds[i], 2);
    assert_replays(h, 3);
}
