/* Up to two servers, on a wall clock that moves only with their frames. */
#ifndef TESTS_NET_RIG_H
#define TESTS_NET_RIG_H

#include "net_venue.h"
#include "rig.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define FRAME_NS (50 * ORR_MILLISECOND)
#define SWAP(...) ORR_EDIT(ORR_EDIT_SWAP, .name = __VA_ARGS__)

/* The text since the last look was this. */
#define ASSERT_HEARD(p, expected) assert_text((p)->heard, expected, __LINE__)
#define ASSERT_CALLS(expected) assert_text(here->calls, expected, __LINE__)

/* After a frame, the connection has ended for that reason, and was told nothing else. */
#define ASSERT_BYE(p, reason) assert_last(p, "bye", reason, __LINE__)

/* The same, for a message that was only dropped. */
#define ASSERT_REFUSAL(p, reason) assert_last(p, "refusal", reason, __LINE__)

/* Asks for something, and runs the frame before which it is done. */
#define DO(call) (assert_done(call, __LINE__), frames(1))

/* The runner has one of each, for all of its files. While the time is 0, as it is in any other
 * test, the clock is the system's. */
__attribute__((weak)) int64_t net_rig_time_ns;

__attribute__((weak)) ORR_EXPORT int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    if (clock_id != CLOCK_MONOTONIC || !net_rig_time_ns)
        return (int)syscall(SYS_clock_gettime, clock_id, tp);
    *tp = (struct timespec){net_rig_time_ns / ORR_SECOND, net_rig_time_ns % ORR_SECOND};
    return 0;
}

static venue venues[2];
static rig *rigs[2]; /* a test may take one away, as if it were down */
static peer peers[64];
static size_t peer_count;

static inline void assert_done(orr_status status, int line)
{
    cr_assert(status == ORR_OK, "line %d: %s", line, orr_last_error());
}

static inline void assert_text(char *text, const char *expected, int line)
{
    cr_assert(!strcmp(text, expected), "line %d: got \"%s\", not \"%s\"", line, text, expected);
    *text = '\0';
}

static inline void frames(int count)
{
    for (int i = 0; i < 2 * count; i++) {
        net_rig_time_ns += i % 2 ? 0 : FRAME_NS;
        if (!rigs[i % 2])
            continue;
        here = &venues[i % 2];
        const orr_status status = orr_kernel_run(rigs[i % 2]->kernel, 1, ORR_RUN_FAST);
        if (status != ORR_OK)
            assert_done(status, __LINE__);
        venue_deliver(here);
    }
    here = venues;
}

/* Meanwhile, each client that has a Soul and is not silent pings. */
static inline void seconds(int count)
{
    while (count--) {
        for (const peer *p = peers; p < peers + peer_count; p++)
            if (p->soul && !p->is_silent && !p->is_closed)
                SAY(p, WIRE_PING, "8nn", 0, 0, 0);
        frames(ORR_SECOND / FRAME_NS);
    }
}

static inline void assert_last(peer *p, const char *what, wire_reason reason, int line)
{
    frames(1);
    assert_text(p->heard, scratch_text("%s:%d ", what, reason), line);
    cr_assert(p->is_closed == !strcmp(what, "bye"), "line %d", line);
}

/* `more` begins in [net]. The levels are "yard" and "cave". */
static inline const char *config_with(const char *more)
{
    scratch_write_map("yard.map", "....\n.@..\n");
    scratch_write("secret", SECRET "\n");
    if (access(scratch_path("cave.map"), F_OK) != 0)
        scratch_write_map("cave.map", "..\n");
    return scratch_text("[kernel]\ninterval = 50ms\n"
                        "[level]\nfile.yard = yard.map\nfile.cave = cave.map\n"
                        "[flow]\nstate = play\nmode = duel\nlevel = yard\nload_frames = 0\n"
                        "[net]\n%s\n",
                        more);
}

static inline void start_game(const orr_plugin *plugin, const char *more)
{
    const size_t index = rigs[0] != NULL;
    net_rig_time_ns += ORR_SECOND;
    here = &venues[index];
    rigs[index] = rig_start(config_with(more), PLUGINS(plugin, &memory));
    venue_look_up(here, rigs[index]->orr);
    frames(1);
}

static inline void start(const char *more)
{
    start_game(&game, more);
}

static inline void stop(void)
{
    for (size_t i = 0; i < 2; i++) {
        here = &venues[i];
        if (rigs[i])
            rig_stop(rigs[i]);
        rigs[i] = NULL;
        *here = (venue){0};
    }
    while (peer_count)
        peer_free(&peers[--peer_count]);
    wire_free(&drafted);
    net_rig_time_ns = 0;
}

static inline double metric(const char *name)
{
    return rig_metric(rigs[0], "net", name);
}

static inline int soul_count(void)
{
    return (int)rig_metric(rigs[0], "flow", "souls");
}

static inline uint64_t frame_id(void)
{
    return rigs[0]->orr->frame->id;
}

static inline void match_link(void *user, const orr_connection *connection)
{
    orr_connection *wanted = user;
    if (connection->link == wanted->link)
        *wanted = *connection;
}

/* Its state is UINT32_MAX if the server has no such connection. */
static inline orr_connection view_of(const peer *p)
{
    orr_connection view = {.link = p->link, .state = UINT32_MAX};
    assert_done(p->at->net->connections(p->at->net, match_link, &view), __LINE__);
    return view;
}

static inline orr_soul_info soul_info(const peer *p)
{
    orr_soul_info info = {.size = sizeof info};
    assert_done(p->at->souls->get(p->at->souls, p->soul, &info), __LINE__);
    return info;
}

static inline peer *connect_to(venue *v)
{
    cr_assert(peer_count < sizeof peers / sizeof *peers);
    assert_done(peer_open(&peers[peer_count], v), __LINE__);
    return &peers[peer_count++];
}

static inline peer *greet(wire_way way, wire_reader credential)
{
    peer *p = connect_to(venues);
    say_hello(p, way, "Ada", credential);
    return p;
}

/* Does a client's part until the connection is in that state, and forgets what was heard. */
static inline peer *bring(peer *p, orr_connection_state goal)
{
    orr_connection_state last = ORR_CONNECTION_PENDING_HANDSHAKE;
    for (int i = 0; i < 12 && view_of(p).state != goal; i++) {
        const orr_connection_state state = view_of(p).state;
        if (state != last && state == ORR_CONNECTION_SYNCHRONIZING)
            say_synchronized(p);
        else if (state != last && state == ORR_CONNECTION_LOADING)
            say_loading(p, false);
        else if (state != last && state == ORR_CONNECTION_LEVEL_LOADING)
            say_level_ready(p, 1);
        else if (state == ORR_CONNECTION_LOADED)
            p->at->net->caught_up(p->at->net, p->link);
        last = state;
        frames(1);
    }
    frames(goal == ORR_CONNECTION_PLAYING);
    cr_assert(view_of(p).state == goal, "not in state %u: %s\n%s", goal, p->heard, rigs[0]->log);
    p->heard[0] = '\0';
    return p;
}

/* A new player, of whose coming the game's calls are forgotten. */
static inline peer *player_in(orr_connection_state state)
{
    peer *p = state ? greet(WIRE_JOIN, text_of("")) : connect_to(venues);
    bring(p, state);
    here->calls[0] = '\0';
    return p;
}

static inline peer *player(void)
{
    return player_in(ORR_CONNECTION_PLAYING);
}

static inline orr_construct embody(const peer *p)
{
    orr_construct body = 0;
    assert_done(here->constructs->create(here->constructs, "body", (orr_point){-3, 5}, &body),
                __LINE__);
    DO(here->souls->claim_body(here->souls, p->soul, body));
    return body;
}

static inline void tell(orr_audience audience, const char *message, int32_t value)
{
    assert_done(here->souls->send(here->souls, audience, message, &(tally){value}, sizeof(tally)),
                __LINE__);
}

/* It hears the game, and the game hears it. */
static inline void assert_unharmed(peer *p)
{
    here->calls[0] = '\0';
    say_taunt(p, 41);
    tell(p->soul, "taunt", 42);
    frames(2);
    ASSERT_HEARD(p, "taunt=42 ");
    ASSERT_CONTAINS(here->calls, "taunt=41 ");
    here->calls[0] = '\0';
}

#endif
