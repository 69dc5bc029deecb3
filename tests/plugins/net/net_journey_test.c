/* A connection's way through its states, and what it can do at the end of it. */
#include "net_rig.h"

TestSuite(net_journey, .fini = stop, .timeout = 60);

static void travel(const orr_travel *where)
{
    DO(here->flow->travel(here->flow, where));
}

Test(net_journey, a_connection_passes_through_the_seven_states_in_order)
{
    venues->replicates = venues->holds_arrivals = true;
    start("");
    peer *p = connect_to(here);
    frames(1);
    cr_assert(view_of(p).state == ORR_CONNECTION_PENDING_HANDSHAKE &&
              !strcmp(view_of(p).transport, "memory"));
    say_hello(p, WIRE_JOIN, "Ada", text_of(""));
    frames(2);
    ASSERT_HEARD(p, "welcome rules ");
    cr_assert(view_of(p).state == ORR_CONNECTION_SYNCHRONIZING &&
              !strcmp(soul_info(p).name, "Ada"));
    say_synchronized(p);
    frames(1);
    ASSERT_HEARD(p, "travel:duel:yard ");
    cr_assert(view_of(p).state == ORR_CONNECTION_LOADING && view_of(p).lead_frames == 4 &&
              view_of(p).round_trip_ns == 30 * ORR_MILLISECOND);
    say_loading(p, false);
    frames(1);
    cr_assert(view_of(p).state == ORR_CONNECTION_LEVEL_LOADING && !p->level.count);
    say_level_ready(p, 3);
    frames(5);
    ASSERT_CALLS("loadout=3 arriving=7 ");
    DO(here->net->caught_up(here->net, p->link)); /* too early to count */
    cr_assert(view_of(p).state == ORR_CONNECTION_LEVEL_LOADED);
    DO(here->souls->approve(here->souls, p->soul));
    frames(5);
    cr_assert(view_of(p).state == ORR_CONNECTION_LOADED && !*p->heard && !*here->calls);
    DO(here->net->caught_up(here->net, p->link));
    ASSERT_HEARD(p, "ready ");
    frames(1);
    ASSERT_CALLS("joined:1 ");
    cr_assert(view_of(p).state == ORR_CONNECTION_PLAYING && metric("playing") == 1 &&
              metric("joins") == 1);
}

static bool is_like(const wire_writer *got, const wire_writer *expected)
{
    return got->count >= expected->count && !memcmp(got->bytes, expected->bytes, expected->count);
}

Test(net_journey, the_welcome_and_a_pong_give_the_clock)
{
    start("room = town");
    peer *p = player_in(ORR_CONNECTION_SYNCHRONIZING);
    wire_put_text(PUT(draft(), "n", WIRE_VERSION), "town");
    cr_assert(is_like(&p->last[WIRE_WELCOME],
                      PUT(&drafted, "88nn", p->soul, soul_info(p).account, FRAME_NS, frame_id())));
    SAY(p, WIRE_PING, "8nn1", 99, 1000, 2, 0xff); /* with a part from a later version */
    frames(1);
    cr_assert(is_like(&p->last[WIRE_PONG], PUT(draft(), "8nnn", 99, 50000, frame_id(), FRAME_NS)));
}

Test(net_journey, each_state_has_its_timeout)
{
    static const int limits_s[] = {2, 2, 5, 5, 3, 5, 3};
    venues->replicates = true;
    start("handshake_timeout = 2s\nload_timeout = 5s\ntimeout = 3s");
    peer *other = player();
    for (orr_connection_state state = 0; state <= ORR_CONNECTION_PLAYING; state++) {
        here->holds_arrivals = state == ORR_CONNECTION_LEVEL_LOADED;
        peer *p = player_in(state);
        p->is_silent = limits_s[state] == 3; /* pings put off none of the rest */
        seconds(limits_s[state] - 1);
        frames(10);
        cr_assert(!p->is_closed, "%u", state);
        frames(11);
        ASSERT_BYE(p, WIRE_TIMED_OUT);
        frames(1);
        cr_assert(soul_count() == 1 + (state == ORR_CONNECTION_PLAYING), "%u", state);
    }
    assert_unharmed(other);
}

Test(net_journey, one_that_is_held_or_has_no_body_or_no_level_waits_for_ever)
{
    start("timeout = 2s\nload_timeout = 2s\nhandshake_timeout = 2s");
    peer *spectator = player();
    here->holds_arrivals = true;
    peer *held = player_in(ORR_CONNECTION_LEVEL_LOADED);
    seconds(30);
    cr_assert(view_of(held).state == ORR_CONNECTION_LEVEL_LOADED && held->pongs == 30);
    assert_unharmed(spectator);
    DO(here->flow->transition(here->flow, ORR_TO("lobby")));
    ASSERT_HEARD(held, "rules travel:: ");
    bring(held, ORR_CONNECTION_PLAYING);
    seconds(30);
    cr_assert(!held->is_closed && held->level_bytes == 0);
}

Test(net_journey, neither_slow_loading_nor_a_stall_of_the_server_times_a_client_out)
{
    start("");
    peer *p = player_in(ORR_CONNECTION_LEVEL_LOADING);
    p->is_silent = true;
    seconds(45);
    bring(p, ORR_CONNECTION_PLAYING);
    net_rig_time_ns += 3600 * ORR_SECOND;
    frames(5);
    assert_unharmed(p);
}

Test(net_journey, travel_after_travel_does_not_keep_a_dead_connection)
{
    start("load_timeout = 3s");
    peer *dead = player();
    peer *live = player();
    dead->is_silent = true;
    for (int i = 0; i < 3; i++) {
        travel(ORR_TRAVEL(NULL));
        seconds(2);
    }
    ASSERT_CONTAINS(dead->heard, scratch_text("bye:%d", WIRE_TIMED_OUT));
    assert_unharmed(bring(live, ORR_CONNECTION_PLAYING));
}

Test(net_journey, a_client_that_lacks_the_level_is_sent_it)
{
    start("");
    peer *p = player_in(ORR_CONNECTION_LOADING);
    say_loading(p, true);
    frames(1);
    const uint8_t *end = p->level.bytes + p->level.count;
    cr_assert(p->level.count == p->level_bytes && is_like(&p->level, PUT(draft(), "nn", 4, 2)));
    cr_assert(end[-3] == 4 << 2 && end[-2] == 3 && end[-1] == 1 << 2);
    cr_assert(fnv_64(FNV_64_START, p->level.bytes, p->level.count) == p->checksum);
}

Test(net_journey, a_large_level_goes_no_faster_than_the_client_takes_it)
{
    static char rows[500 * 501 + 1];
    for (size_t i = 0; i + 1 < sizeof rows; i++)
        rows[i] = (char)(i % 501 == 500 ? '\n' : i % 501 % 2 && i / 501 % 2 ? '@' : '.');
    scratch_write_map("cave.map", rows);
    start("");
    travel(ORR_TRAVEL("cave"));
    peer *p = player_in(ORR_CONNECTION_LOADING);
    p->is_stalled = true;
    say_loading(p, true);
    seconds(15);
    cr_assert(p->level.count > 0 && p->level.count < 100000 && p->level_bytes > 120000);
    p->is_stalled = false;
    DO(here->transports->release(here->transports, here->port, p->link, p->held_bytes));
    frames(5);
    cr_assert(fnv_64(FNV_64_START, p->level.bytes, p->level.count) == p->checksum);
}

Test(net_journey, when_the_level_changes_under_a_loading_client_its_old_answers_are_ignored)
{
    start("");
    peer *p = player_in(ORR_CONNECTION_LEVEL_LOADING);
    peer *early = player_in(ORR_CONNECTION_SYNCHRONIZING);
    say_level_ready(p, 1);
    say_loading(p, true);
    travel(ORR_TRAVEL("cave"));
    frames(3);
    ASSERT_HEARD(p, "travel:duel:cave ");
    cr_assert(view_of(p).state == ORR_CONNECTION_LOADING && !p->level.count && !*here->calls);
    say_synchronized(early);
    bring(p, ORR_CONNECTION_PLAYING);
    ASSERT_CALLS("loadout=1 arriving=7 joined:1 ");
    ASSERT_HEARD(early, "travel:duel:cave ");
}

Test(net_journey, every_kind_of_travel_keeps_the_connection_and_the_soul)
{
    start("");
    peer *p = player();
    for (orr_travel_kind kind = ORR_SWAP_LEVEL; kind <= ORR_KEEP_SOULS; kind++) {
        embody(p);
        p->heard[0] = '\0';
        travel(ORR_TRAVEL("cave", .kind = kind));
        ASSERT_HEARD(p, "travel:duel:cave ");
        bring(p, ORR_CONNECTION_PLAYING);
        ASSERT_CALLS(kind == ORR_KEEP_SOULS ? "left:1 loadout=1 arriving=41 joined:1 "
                                            : "loadout=1 ");
        cr_assert((p->body != 0) == (kind == ORR_SWAP_LEVEL));
        DO(here->souls->release_body(here->souls, p->soul));
        p->heard[0] = '\0';
        assert_unharmed(p);
    }
    DO(here->flow->transition(here->flow, ORR_TO("play", .ends_session = true)));
    ASSERT_BYE(p, WIRE_DISMISSED);
    assert_unharmed(player());
}

Test(net_journey, the_mode_can_turn_a_player_away_after_its_last_words)
{
    venues->holds_arrivals = true;
    start("");
    peer *p = player_in(ORR_CONNECTION_LEVEL_LOADING);
    say_level_ready(p, -1);
    frames(1);
    ASSERT_BYE(p, WIRE_DISMISSED);
    p = player_in(ORR_CONNECTION_LEVEL_LOADED);
    frames(1);
    tell(p->soul, "taunt", 5);
    DO(here->souls->leave(here->souls, p->soul, ORR_FAREWELL_KICKED));
    ASSERT_HEARD(p, scratch_text("taunt=5 bye:%d ", WIRE_DISMISSED));
    cr_assert(soul_count() == 0 && metric("connections") == 0);
}

Test(net_journey, the_owner_alone_hears_of_its_body)
{
    start("");
    peer *p = player();
    peer *other = player();
    DO(here->souls->refuse_body(here->souls, p->soul, 3));
    const orr_construct body = embody(p);
    cr_assert(is_like(&p->last[WIRE_FLOW_EVENT], PUT(draft(), "18844n", WIRE_BEGIN_CONFIRM, body, 0,
                                                     (uint32_t)-3, 5, frame_id())));
    DO(here->constructs->destroy(here->constructs, body));
    ASSERT_HEARD(p, "reject:3 confirm lost ");
    ASSERT_HEARD(other, "");
}

static void finish_loading(const peer *p)
{
    say_loading(p, false);
    say_level_ready(p, 1);
    frames(3);
}

Test(net_journey, the_latest_word_on_a_body_waits_for_a_client_that_is_loading)
{
    start("");
    peer *p = player();
    travel(ORR_TRAVEL(NULL));
    DO(here->souls->refuse_body(here->souls, p->soul, 0));
    finish_loading(p);
    ASSERT_HEARD(p, "travel:duel:yard ready reject:0 ");
    travel(ORR_TRAVEL(NULL));
    DO(here->souls->refuse_body(here->souls, p->soul, 2));
    travel(ORR_TRAVEL(NULL));
    finish_loading(p);
    ASSERT_HEARD(p, "travel:duel:yard travel:duel:yard ready ");
    travel(ORR_TRAVEL(NULL));
    DO(here->souls->refuse_body(here->souls, p->soul, 2));
    embody(p);
    finish_loading(p);
    ASSERT_HEARD(p, "travel:duel:yard ready confirm ");
}

/* Change N has the value 10 N, and is for frame `base` + 2 N. The player saw N frames before it. */
static void say_changes(const peer *p, uint64_t base, uint64_t first, uint64_t count)
{
    PUT(draft(), "2nnn", p->input_stamp, p->body, first, count);
    for (uint64_t serial = first; serial < first + count; serial++)
        PUT(&drafted, "nn4", base + 2 * serial, serial, 10 * serial);
    say(p, WIRE_INPUT, &drafted);
}

Test(net_journey, inputs_that_are_lost_doubled_and_reordered_each_steer_their_own_frame)
{
    start("");
    peer *p = player();
    embody(p);
    const uint64_t base = frame_id() + 1;
    say_changes(p, base, 1, 3); /* the lists with only 1, and with 1 and 2, are lost */
    say_changes(p, base, 2, 3);
    say_changes(p, base, 1, 1);
    while (frame_id() < base + 10) {
        frames(1);
        const uint64_t serial = frame_id() > base + 8 ? 4 : (frame_id() - base) / 2;
        cr_assert(here->input == (serial ? 10 * (int32_t)serial : 7), "%d", here->input);
        cr_assert(soul_info(p).lag_frames == serial);
        say_changes(p, base, 1, 2);
    }
    cr_assert(metric("late_inputs") == 0 && metric("refused") == 0);
}

Test(net_journey, a_client_that_sets_its_clock_back_overrules_what_it_said_of_later_frames)
{
    start("");
    peer *p = player();
    embody(p);
    const uint64_t base = frame_id();
    say_changes(p, base + 8, 1, 1);
    say_changes(p, base, 2, 1);
    frames(14);
    cr_assert(here->input == 20 && metric("refused") == 0, "%d", here->input);
}

Test(net_journey, a_message_that_fits_in_no_packet_is_refused_and_the_player_stays)
{
    static const char large[ORR_MAX_PACKET_OUT];
    start("");
    peer *p = player();
    ASSERT_FAILS(here->net->send(here->net, p->link, 200, large, sizeof large, ORR_PARCEL_RELIABLE),
                 ORR_LIMIT, "fits in no packet");
    ASSERT_FAILS(here->net->send(here->net, p->link, 1 << 16, large, 1, 0), ORR_LIMIT, "65536");
    assert_unharmed(p);
}

Test(net_journey, a_late_input_steers_at_once_and_still_tells_the_frame_that_was_seen)
{
    start("");
    peer *p = player();
    embody(p);
    const uint64_t base = frame_id();
    say_changes(p, base, 1, 1);
    frames(8);
    say_changes(p, base, 1, 2);
    frames(2);
    cr_assert(here->input == 20 && metric("late_inputs") == 1);
    cr_assert_eq(frame_id() - soul_info(p).lag_frames, base + 2);
}

Test(net_journey, silence_and_travel_let_go_of_an_input_until_it_is_repeated)
{
    venues->replicates = true;
    start("");
    peer *p = player();
    embody(p);
    for (int round = 0; round < 3; round++) {
        say_changes(p, 0, 1, 1);
        frames(2);
        cr_assert(here->input == 10 && soul_info(p).lag_frames == 1);
        if (round == 1)
            travel(ORR_TRAVEL(NULL));
        frames(round == 1 ? 1 : 22);
        cr_assert_eq(here->input, 7);
        bring(p, ORR_CONNECTION_PLAYING);
    }
}

Test(net_journey, unreliable_messages_keep_to_the_send_rate_and_skip_those_who_load)
{
    start("send_rate = 5hz");
    peer *p = player();
    peer *loading = player_in(ORR_CONNECTION_LOADING);
    int sends = 0;
    for (int i = 0; i < 20; i++) {
        tell(p->soul, "score", 1);
        tell(loading->soul, "score", 1);
        frames(1);
        sends += *p->heard != '\0';
        p->heard[0] = '\0';
    }
    cr_assert(sends == 5 && !*loading->heard, "%d", sends);
}

enum {
    CROWD = 600
};

/* The last count is of all. */
static void count_turn(void *user, const orr_connection *connection)
{
    int *turns = user;
    turns[(uint16_t)connection->link] += connection->has_turn;
    turns[CROWD] += connection->has_turn;
}

Test(net_journey, the_frames_of_a_round_share_a_crowd)
{
    static peer crowd[CROWD];
    static int turns[CROWD + 1];
    start("send_rate = 5hz\nmax_pending = 600");
    for (size_t i = 0; i < CROWD; i++)
        assert_done(peer_open(&crowd[i], here), __LINE__);
    frames(4);
    for (int frame = 1; frame <= 8; frame++) {
        frames(1);
        ASSERT_OK(here->net->connections(here->net, count_turn, turns));
        cr_assert_eq(turns[CROWD], frame * CROWD / 4);
    }
    for (size_t i = 0; i < CROWD; i++)
        cr_assert_eq(turns[i], 2);
}

typedef struct wider {
    int32_t value;
    int32_t more;
} wider;

ORR_TYPE(wider_type, wider, ORR_FIELD(wider, value, ORR_I32, .initial = 7),
         ORR_FIELD(wider, more, ORR_I32));
DUEL(wider_duel, &wider_type);

static orr_status attach_wider(orr_context *orr)
{
    return add_game(orr, &wider_duel);
}

Test(net_journey, a_swap_that_changes_the_input_brings_new_rules_and_drops_nobody)
{
    static const orr_plugin wider_game = {GAME_HEAD, .attach = attach_wider};
    start("");
    peer *p = player();
    embody(p);
    say_changes(p, frame_id(), 1, 4);
    frames(2);
    say_changes(p, frame_id(), 5, 1); /* which the swap overtakes */
    DO(RIG_APPLY(rigs[0], SWAP("game", .plugin = &wider_game)));
    frames(10);
    ASSERT_HEARD(p, scratch_text("confirm rules refusal:%d ", WIRE_UNKNOWN_MESSAGE));
    cr_assert(here->input == 7 && p->input_stamp != p->tally_stamp);
    SAY(p, WIRE_INPUT, "2nnnnn44", p->input_stamp, p->body, 6, 1, 0, 0, 60, 0);
    assert_unharmed(p);
    cr_assert_eq(here->input, 60);
}

static orr_status greet_first_peer(orr_context *orr)
{
    return souls_of(orr)->send(souls_of(orr), peers->soul, "toast", &(tally){2}, sizeof(tally));
}

/* A client that took this for the duel's would misread it. */
ORR_RULES(feast, .name = "feast", .on_begin = greet_first_peer,
          .messages = ORR_TABLE(orr_message_info, ORR_MESSAGE("toast", TAUNT, &tally_type)));

static orr_status attach_two_modes(orr_context *orr)
{
    const game_self *self = orr->self;
    ORR_TRY(self->flow->add_mode(self->flow, &feast));
    return attach_game(orr);
}

Test(net_journey, a_message_follows_the_rules_of_its_own_mode_though_both_speak_in_one_frame)
{
    static const orr_plugin two_modes = {GAME_HEAD, .attach = attach_two_modes};
    start_game(&two_modes, "");
    peer *p = player();
    tell(p->soul, "taunt", 1);
    DO(here->flow->transition(here->flow, ORR_TO("play", .mode = "feast")));
    ASSERT_HEARD(p, "taunt=1 rules taunt=2 travel:feast:yard ");
    DO(here->flow->transition(here->flow, ORR_TO("play", .mode = "duel")));
    ASSERT_HEARD(p, "rules travel:duel:yard ");
    DO(here->flow->transition(here->flow, ORR_TO("play", .mode = "feast")));
    ASSERT_HEARD(p, "rules taunt=2 travel:feast:yard ");
}

Test(net_journey, with_no_mode_nobody_comes_to_play_while_one_is_on_its_way)
{
    start("");
    DO(here->flow->transition(here->flow, ORR_TO("lobby")));
    DO(RIG_APPLY(rigs[0], ORR_EDIT(ORR_EDIT_SET, .text = "flow.load_frames=20")));
    DO(here->flow->transition(here->flow, ORR_TO("play", .level = "yard", .mode = "duel")));
    peer *p = player_in(ORR_CONNECTION_LEVEL_LOADED);
    frames(25);
    ASSERT_HEARD(p, "rules travel:duel:yard ");
    assert_unharmed(bring(p, ORR_CONNECTION_PLAYING));
}

Test(net_journey, net_refuses_a_swap_and_all_under_it_can_be_swapped)
{
    static const char *const names[] = {"flow", "world", "level"};
    start("");
    peer *p = player();
    ASSERT_FAILS(RIG_APPLY(rigs[0], SWAP("net")), ORR_REFUSED, "it holds the connections");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        peer *joining = greet(WIRE_JOIN, text_of(""));
        frames(1);
        DO(RIG_APPLY(rigs[0], SWAP(names[i])));
        assert_unharmed(p);
        const orr_construct body = embody(bring(joining, ORR_CONNECTION_PLAYING));
        cr_assert(joining->body == body);
    }
}

Test(net_journey, a_frame_that_fails_sends_nothing_and_loses_no_join)
{
    start("[kernel]\non_fault = recover\n[plugins]\nrecover = on");
    peer *p = player();
    DO(RIG_APPLY(rigs[0],
                 SWAP("game", .plugin = &game))); /* so that there is a build to go back to */
    peer *joining = greet(WIRE_JOIN, text_of(""));
    frames(1);
    here->failures_due = 1;
    frames(3);
    cr_assert(here->failures_due == 0);
    ASSERT_HEARD(p, "");
    ASSERT_HEARD(joining, "welcome rules ");
    assert_unharmed(p);
}

Test(net_journey, an_empty_server_stops_but_not_before_its_first_player)
{
    start("exit_when_empty = 2s");
    seconds(3);
    peer *p = player();
    seconds(3);
    SAY(p, WIRE_BYE, "nn", WIRE_QUIT, 0);
    connect_to(here); /* is no player */
    frames(39);
    cr_assert(!strstr(rigs[0]->log, "is empty"));
    net_rig_time_ns += FRAME_NS;
    const uint64_t before = frame_id();
    rig_frames(rigs[0], 100);
    cr_assert_eq(frame_id(), before + 1);
    ASSERT_CONTAINS(rigs[0]->log, "the server is empty");
}

Test(net_journey, a_server_is_not_empty_while_a_player_may_come_back)
{
    start("exit_when_empty = 1s\n[flow]\ngrace = 4s");
    DO(hang_up(player()));
    seconds(4);
    cr_assert(!strstr(rigs[0]->log, "is empty"));
    while (soul_count())
        frames(1);
    seconds(2);
    ASSERT_CONTAINS(rigs[0]->log, "the server is empty");
}

Test(net_journey, messages_keep_their_order_whoever_else_gets_them)
{
    start("");
    peer *players[] = {player(), player()};
    frames(1);
    players[0]->heard[0] = players[1]->heard[0] = '\0';
    char expected[2][1024] = {""};
    uint64_t seed = 1;
    for (int i = 0; i < 90; i++) {
        const uint64_t to = i < 70 ? 2 : rig_random(&seed, 3);
        tell(to == 2 ? ORR_EVERYONE : players[to]->soul, "taunt", i);
        for (uint64_t p = 0; p < 2; p++)
            if (to == p || to == 2)
                sprintf(strchr(expected[p], '\0'), "taunt=%d ", i);
    }
    frames(1);
    ASSERT_HEARD(players[0], expected[0]);
    ASSERT_HEARD(players[1], expected[1]);
}
