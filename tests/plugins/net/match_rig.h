/* Whole games on loopback. Servers and crowds of bots are processes of their own. The test has a
 * few players itself, on the client library, so as to look at what a client sees. */
#ifndef TESTS_MATCH_RIG_H
#define TESTS_MATCH_RIG_H

#include "../ops/control_rig.h"
#include "plugins/common/monotonic.h"
#include "plugins/common/wire.h"
#include "plugins/game/arena/protocol.h"
#include "tools/bots/websocket.h"

#include <orrery/client.h>

#include <inttypes.h>

#define MATCH_SUITE(name) TestSuite(name, .init = match_set_up, .fini = match_tear_down)

/* The players play on while the test waits. */
#define UNTIL(condition)                                                                           \
    for (const int64_t since_ns = monotonic_ns(); !(condition);)                                   \
    poll_players(since_ns, #condition)

#define ASK(host, ...) ask(WORDS("ctl", "--socket", (host).socket, __VA_ARGS__))

typedef struct host {
    server process;
    const char *socket;
    const char *udp; /* with its key */
    const char *websocket;
} host;

typedef struct player {
    orr_client *client; /* null once it has vanished */
    orr_client_status status;
    orr_client_statistics statistics;
    uint32_t events[ORR_CLIENT_HANDOFF_FAILED + 1]; /* counts, by kind */
    uint32_t results;
    bool is_asleep; /* and is not polled */
} player;

static player players[24];
static size_t player_count;
static orr_carrier websocket;

ORR_TYPE(input_type, arena_input, ORR_FIELD(arena_input, move, ORR_I8));

static inline void match_set_up(void)
{
    cr_assert(chdir(scratch_path("")) == 0);
    cr_assert(websocket_carrier_open(&websocket, NULL));

    /* A level in which the teams begin within reach of each other. */
    scratch_write_map("pit.map", ".......\n.......\n.......\n.......\n.......\n");
    scratch_write("pit.ini", "[level]\nmap = pit.map\n[spawn.a]\nat = 1, 2\nteam = 1\n"
                             "[spawn.b]\nat = 5, 2\nteam = 2\n");
}

static inline void match_tear_down(void)
{
    control_tear_down();
    for (size_t i = 0; i < player_count; i++)
        orr_client_destroy(players[i].client);
    websocket_carrier_close(&websocket);
}

static inline void poll_player(player *p)
{
    orr_client_poll(p->client, monotonic_ns());
    for (orr_client_event e = {.size = sizeof e}; orr_client_next_event(p->client, &e);) {
        if (e.kind < sizeof p->events / sizeof *p->events)
            p->events[e.kind]++;
        p->results += e.kind == ORR_CLIENT_MESSAGE && strcmp(e.name, "result") == 0;
        if (e.kind == ORR_CLIENT_STATE && e.code == ORR_CLIENT_PLAYING)
            orr_client_send(p->client, "ready", &(bool){true}, sizeof(bool));
    }
    orr_client_get_status(p->client, &p->status);
    orr_client_get_statistics(p->client, &p->statistics);
}

static inline void poll_players(int64_t since_ns, const char *awaited)
{
    if (monotonic_ns() - since_ns > 90 * ORR_SECOND)
        cr_assert_fail("%s never came true; the logs are in %s", awaited, scratch_path(""));
    usleep(4000);
    for (player *p = players; p < players + player_count; p++)
        if (p->client && !p->is_asleep)
            poll_player(p);
}

static inline bool has_exited(pid_t process)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)process, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

static inline outcome await_end(server s)
{
    UNTIL(has_exited(s.process));
    return finish(s);
}

static inline outcome ask(const char *const *words)
{
    const pid_t process = command_begin(words, -1);
    UNTIL(has_exited(process));
    return command_finish(process);
}

/* A setting or a field of the server's. */
static inline int64_t number_at(host h, const char *path)
{
    return strtoll(said(ASK(h, "get", path)), NULL, 0);
}

static inline const char *logged_address(server s, const char *plugin)
{
    const char *line = NULL;
    UNTIL(has_exited(s.process) || ((line = strstr(server_log(s), plugin)) && strchr(line, '\n')));
    cr_assert(line, "the server has stopped: %s", server_log(s));
    ASSERT_CONTAINS(line, "listening at ");
    line = strstr(line, "listening at ") + strlen("listening at ");
    return scratch_text("%.*s", (int)strcspn(line, "\n"), line);
}

/* The bundled conf/server.ini, on free ports, with little waiting, and with patience for a slow
 * machine. `settings` has a space between each two. */
static inline host host_start_with(const char *options, const char *settings)
{
    const char *all = scratch_text(
        "plugins.control=on enet.port=0 websocket.port=0 lobby.countdown=0s respawn.delay=200ms "
        "arena.intermission=100ms flow.grace=1h net.timeout=90s net.handshake_timeout=90s %s",
        settings);
    host h = {.process = background(".", scratch_text("run '%s/conf/server.ini' --json %s "
                                                      "$(printf ' --set %%s' %s)",
                                                      SOURCE_DIR, options, all))};
    h.socket = logged_address(h.process, " control@");
    h.udp = logged_address(h.process, " enet@");
    h.websocket = logged_address(h.process, " websocket@");
    return h;
}

static inline host host_start(const char *settings)
{
    return host_start_with("", settings);
}

/* Both give the final report, which the caller frees. */
static inline json_t *host_stop(host h)
{
    kill(h.process.process, SIGTERM);
    return command_json(await_end(h.process));
}

static inline json_t *bots_stop(server bots)
{
    kill(bots.process, SIGINT);
    return command_json(await_end(bots));
}

static inline server bots_start(const char *address, int count, const char *options)
{
    return background(".", scratch_text("bots %s --count %d --json %s", address, count, options));
}

static inline int64_t figure(json_t *report, const char *path)
{
    return json_integer_value(json_at(report, path));
}

/* All were playing at the end, on their first connection, and with true copies. */
static inline void assert_untroubled(json_t *bots)
{
    cr_assert(figure(bots, "playing") == figure(bots, "count") && !figure(bots, "disconnects") &&
                  !figure(bots, "mismatches"),
              "%s", json_dumps(bots, 0));
}

/* JOIN(address, .name = "Ada") */
#define JOIN(...) join((orr_client_options){.size = sizeof(orr_client_options), __VA_ARGS__})

static inline player *join(orr_client_options options)
{
    cr_assert(player_count < sizeof players / sizeof *players);
    options.carrier = options.carrier ? options.carrier : &websocket;
    options.digest_period_ns = 200 * ORR_MILLISECOND;
    player *p = &players[player_count++];
    *p = (player){orr_client_create(&options), .status.size = sizeof p->status,
                  .statistics.size = sizeof p->statistics};
    cr_assert(p->client && orr_client_describe(p->client, ORR_CLIENT_INPUT, &input_type) == ORR_OK);
    return p;
}

static inline bool is_playing(const player *p)
{
    if (p->status.state == ORR_CLIENT_CLOSED)
        cr_assert_fail("a client has closed: %s", p->status.why);
    return p->status.state == ORR_CLIENT_PLAYING;
}

static inline bool has_body(const player *p)
{
    return is_playing(p) && orr_client_find(p->client, ORR_REPLICA_ENTITY, p->status.body_entity);
}

static inline void steer(player *p, int8_t x, int8_t y)
{
    const arena_input input = {.move = {x, y}};
    cr_assert_eq(orr_client_set_input(p->client, &input, sizeof input), ORR_OK);
}

/* A field of a Soul's, as that player sees it. */
static inline orr_client_value of_soul(const player *p, uint64_t soul, const char *path)
{
    return orr_client_get(p->client, orr_client_find(p->client, ORR_REPLICA_SOUL, soul), path, 0);
}

static inline uint32_t count_of(const player *p, const char *table)
{
    return orr_client_list(p->client, table, NULL, 0);
}

/* Of each player that is connected: by all digests so far, and the next of both streams. */
static inline void assert_true_copies(void)
{
    uint64_t before[sizeof players / sizeof *players] = {0};
    for (size_t i = 0; i < player_count; i++)
        before[i] = players[i].statistics.digests;
    for (size_t i = 0; i < player_count; i++) {
        const player *p = &players[i];
        if (p->client && p->status.state != ORR_CLIENT_CLOSED)
            UNTIL(is_playing(p) && p->statistics.digests >= before[i] + 3);
        cr_assert_eq(p->statistics.mismatches, 0);
    }
}

#endif
