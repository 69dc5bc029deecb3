/* What a client may not do, and the limits. Another always plays on beside it. */
#include "net_rig.h"

TestSuite(net_guard, .fini = stop, .timeout = 60);

Test(net_guard, a_hello_of_another_version_or_with_bad_parts_is_turned_away)
{
    start("");
    peer *p = connect_to(here);
    SAY(p, WIRE_HELLO, "n", WIRE_VERSION + 1);
    ASSERT_BYE(p, WIRE_OTHER_VERSION);
    SAY(p = connect_to(here), WIRE_HELLO, "n1", WIRE_VERSION, WIRE_JOIN);
    ASSERT_BYE(p, WIRE_MALFORMED);
    ASSERT_BYE(greet(WIRE_KNOCK + 1, text_of("")), WIRE_MALFORMED);
    ASSERT_BYE(greet(WIRE_JOIN, text_of("too short")), WIRE_MALFORMED);
    static const char *const names[] = {"a\nb", "\xc0\x80", SECRET};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        say_hello(p = connect_to(here), WIRE_JOIN, names[i], text_of(""));
        ASSERT_BYE(p, WIRE_MALFORMED);
    }
    cr_assert(soul_count() == 0 && metric("refused") == 7);
}

Test(net_guard, nobody_joins_a_server_that_is_full_shut_or_offline)
{
    start("[flow]\nmax_souls = 1");
    peer *first = player();
    peer *p = greet(WIRE_JOIN, text_of(""));
    frames(1);
    ASSERT_BYE(p, WIRE_FULL);
    DO(here->flow->transition(here->flow, ORR_TO("shut")));
    ASSERT_BYE(first, WIRE_DISMISSED);
    p = greet(WIRE_JOIN, text_of(""));
    frames(1);
    ASSERT_BYE(p, WIRE_CLOSED);
    DO(here->flow->transition(here->flow, ORR_TO("offline")));
    ASSERT_BYE(greet(WIRE_JOIN, text_of("")), WIRE_CLOSED);
}

/* What a client says to leave that state. */
static void say_step(const peer *p, orr_connection_state state)
{
    if (state == ORR_CONNECTION_PENDING_HANDSHAKE)
        say_hello(p, WIRE_JOIN, "", text_of(""));
    else if (state == ORR_CONNECTION_SYNCHRONIZING)
        say_synchronized(p);
    else if (state == ORR_CONNECTION_LOADING)
        say_loading(p, true);
    else
        say_level_ready(p, 1);
}

Test(net_guard, a_step_out_of_turn_ends_the_connection_in_every_state)
{
    venues->replicates = true;
    start("");
    peer *other = player();
    for (orr_connection_state state = 0; state <= ORR_CONNECTION_PLAYING; state++) {
        here->holds_arrivals = state == ORR_CONNECTION_LEVEL_LOADED;
        for (orr_connection_state step = 0; step <= ORR_CONNECTION_LEVEL_LOADING; step++) {
            if (step == state)
                continue;
            peer *p = player_in(state);
            say_step(p, step);
            ASSERT_BYE(p, WIRE_WRONG_STATE);
        }
    }
    assert_unharmed(other);
}

Test(net_guard, input_and_messages_before_play_are_refused)
{
    venues->replicates = true;
    start("");
    peer *p = player_in(ORR_CONNECTION_PENDING_HANDSHAKE);
    say_taunt(p, 1);
    ASSERT_BYE(p, WIRE_WRONG_STATE);
    p = player_in(ORR_CONNECTION_SYNCHRONIZING);
    for (orr_connection_state state = ORR_CONNECTION_SYNCHRONIZING; state < ORR_CONNECTION_PLAYING;
         state++) {
        say_taunt(bring(p, state), 1);
        ASSERT_REFUSAL(p, WIRE_WRONG_STATE);
        SAY(p, WIRE_INPUT, "2nnnnn4", p->input_stamp, 0, 1, 1, 0, 0, 5);
        ASSERT_REFUSAL(p, WIRE_WRONG_STATE);
    }
    cr_assert(!strstr(here->calls, "taunt"));
    assert_unharmed(bring(p, ORR_CONNECTION_PLAYING));
}

Test(net_guard, a_malformed_packet_or_a_message_of_the_servers_ends_the_connection)
{
    static const struct {
        size_t count;
        uint8_t bytes[8];
    } packets[] = {{2, {9, WIRE_PING}},
                   {3, {1, WIRE_PING, 0}},
                   {3, {1, WIRE_RECEIPT, 0}},
                   {3, {1, WIRE_INPUT, 0}},
                   {7, {5, WIRE_INPUT, [6] = 33}},
                   {3, {1, WIRE_HANDOFF, 0}},
                   {2, {0, WIRE_FLOW_EVENT}},
                   {3, {1, WIRE_FLOW_EVENT, WIRE_LOADING}},
                   {2, {0, WIRE_SNAPSHOT}},
                   {3, {1, WIRE_FLOW_EVENT, WIRE_BODY_LOST}},
                   {4, {0, 0x80, 0x80, 4}}};
    start("");
    peer *other = player();
    for (size_t i = 0; i < sizeof packets / sizeof *packets; i++) {
        peer *p = player();
        send_packet(p, packets[i].bytes, packets[i].count);
        ASSERT_BYE(p, WIRE_MALFORMED);
    }
    assert_unharmed(other);
}

Test(net_guard, what_a_later_client_adds_is_ignored)
{
    start("");
    peer *p = connect_to(here);
    SAY(p, WIRE_HELLO, "n1nn8", WIRE_VERSION, WIRE_JOIN, 0, 0, UINT64_MAX);
    bring(p, ORR_CONNECTION_PLAYING);
    SAY(p, WIRE_EXTENSION, "n8", 1, UINT64_MAX);
    SAY(p, WIRE_FLOW_EVENT, "1", WIRE_LEVEL_READY + 1);
    SAY(p, WIRE_HANDOFF, "1", WIRE_FAILURE + 1);
    frames(4);
    ASSERT_HEARD(p, "");
    assert_unharmed(p);
}

Test(net_guard, a_message_that_the_mode_does_not_take_is_only_dropped)
{
    start("");
    peer *p = player();
    const uint16_t stamp = p->tally_stamp;
    SAY(p, 16, "24", stamp, 1);
    ASSERT_REFUSAL(p, WIRE_UNKNOWN_MESSAGE);
    SAY(p, SCORE, "24", stamp, 1);
    ASSERT_REFUSAL(p, WIRE_UNKNOWN_MESSAGE);
    SAY(p, TAUNT, "24", stamp + 1U, 1);
    ASSERT_REFUSAL(p, WIRE_UNKNOWN_MESSAGE);
    SAY(p, TAUNT, "22", stamp, 1);
    ASSERT_REFUSAL(p, WIRE_MALFORMED);
    SAY(p, TAUNT, "28", stamp, 1);
    ASSERT_REFUSAL(p, WIRE_TOO_LARGE);
    SAY(p, WIRE_HANDOFF, "1n", WIRE_ACCEPTANCE, 0);
    ASSERT_REFUSAL(p, WIRE_WRONG_STATE);
    ASSERT_CALLS("");
    assert_unharmed(p);
}

static orr_rules odd_mode = {sizeof odd_mode, .name = "duel"};

static orr_status attach_odd(orr_context *orr)
{
    return add_game(orr, &odd_mode);
}

Test(net_guard, a_number_outside_a_games_range_or_a_clash_is_refused_at_load)
{
    static const orr_plugin odd = {GAME_HEAD, .attach = attach_odd};
    static const uint32_t numbers[] = {WIRE_FLOW_EVENT, 127, 65536, TAUNT};
    start("");
    peer *p = player();
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        odd_mode.messages = ORR_TABLE(orr_message_info, ORR_MESSAGE("one", TAUNT, NULL),
                                      ORR_MESSAGE("two", numbers[i], NULL));
        cr_assert(RIG_APPLY(rigs[0], SWAP("game", .plugin = &odd)) != ORR_OK);
        ASSERT_CONTAINS(orr_last_error(), numbers[i] == TAUNT ? "clashes" : "use 128 to 65535");
        assert_unharmed(p);
    }
}

static void say_input(const peer *p, orr_construct body, uint64_t serial, uint64_t frame)
{
    SAY(p, WIRE_INPUT, "2nnnnn4", p->input_stamp, body, serial, 1, frame, 0, 100 + serial);
}

Test(net_guard, an_input_for_anothers_body_a_stale_one_or_a_far_frame_is_refused)
{
    start("");
    peer *p = player();
    peer *other = player();
    const orr_construct stale = embody(p);
    DO(here->constructs->destroy(here->constructs, stale));
    embody(other);
    embody(p);
    p->heard[0] = '\0';
    say_input(p, other->body, 1, 0);
    ASSERT_REFUSAL(p, WIRE_NOT_ITS_BODY);
    say_input(p, stale, 1, 0);
    ASSERT_REFUSAL(p, WIRE_NOT_ITS_BODY);
    say_input(p, p->body, 1, frame_id() + 2 + WIRE_MAX_LEAD);
    ASSERT_REFUSAL(p, WIRE_TOO_LARGE);
    cr_assert_eq(here->input, 7);
    say_input(p, p->body, 1, 0);
    frames(2);
    cr_assert_eq(here->input, 101);
    DO(here->constructs->destroy(here->constructs, p->body));
    cr_assert_eq(here->input, 7); /* the other's */
}

Test(net_guard, past_256_waiting_changes_the_last_is_replaced)
{
    start("");
    peer *p = player();
    embody(p);
    const uint64_t base = frame_id() + 1;
    for (uint64_t serial = 1; serial <= 300; serial++)
        say_input(p, 0, serial, base + serial);
    frames(1);
    seconds(14);
    cr_assert_eq(here->input, 100 + 255);
    seconds(1);
    cr_assert_eq(here->input, 100 + 300);
}

Test(net_guard, a_packet_that_is_too_large_or_too_many_bytes_end_the_connection)
{
    static char padding[ORR_MAX_PACKET_IN - 3];
    start("");
    peer *other = player();
    peer *p = player();
    const wire_writer largest_ping = {(uint8_t *)padding, .count = sizeof padding};
    send_packet(p, NULL, ORR_MAX_PACKET_IN + 1);
    ASSERT_BYE(p, WIRE_TOO_LARGE);
    p = player();
    for (int i = 0; i < 20; i++, frames(6))
        say(p, WIRE_PING, &largest_ping);
    cr_assert(p->pongs == 20 && !p->is_closed);
    for (int i = 0; i < 9; i++)
        say(p, WIRE_PING, &largest_ping);
    ASSERT_BYE(p, WIRE_TOO_MANY);

    p = player();
    for (int i = 0; i < 20; i++, net_rig_time_ns += ORR_SECOND) /* while no frames run */
        say(p, WIRE_PING, &largest_ping);
    ASSERT_BYE(p, WIRE_TOO_MANY);
    assert_unharmed(other);
}

Test(net_guard, messages_past_the_rate_are_refused_until_it_allows_more)
{
    start("max_messages = 2");
    peer *p = player();
    peer *other = player();
    for (uint32_t i = 1; i <= 9; i++)
        say_taunt(p, i);
    ASSERT_REFUSAL(p, WIRE_TOO_MANY);
    frames(1);
    ASSERT_CALLS("taunt=1 taunt=2 taunt=3 taunt=4 ");
    assert_unharmed(other);
    seconds(1);
    assert_unharmed(p);
}

Test(net_guard, pending_handshakes_and_connections_are_limited_and_their_places_come_back)
{
    start("max_pending = 2\nmax_connections = 4\nhandshake_timeout = 1s");
    peer *first = player();
    peer extra;
    connect_to(here);
    peer *gone = connect_to(here);
    ASSERT_FAILS(peer_open(&extra, here), ORR_LIMIT, "max_pending");
    DO(hang_up(gone));
    connect_to(here);
    ASSERT_FAILS(send_packet(gone, "", 0), ORR_GONE, "has ended");
    seconds(2);
    for (int i = 0; i < 3; i++)
        player();
    ASSERT_FAILS(peer_open(&extra, here), ORR_LIMIT, "max_connections");
    ASSERT_FAILS(here->net->send(here->net, gone->link, NEWS, "", 0, 0), ORR_GONE, "has ended");
    cr_assert(metric("turned_away") == 2 && metric("connections") == 4);
    assert_unharmed(first);
}

static void send_news(int count)
{
    static const news item;
    while (count--)
        assert_done(here->souls->send(here->souls, ORR_EVERYONE, "news", &item, sizeof item), 0);
    frames(1);
}

Test(net_guard, a_burst_harms_no_healthy_client_and_a_stalled_one_is_dropped)
{
    start("max_queued = 65536\ntimeout = 3s");
    peer *healthy = player();
    peer *slow = player();
    peer *stalled = player();
    slow->is_stalled = stalled->is_stalled = true;
    send_news(200);
    seconds(2);
    cr_assert(view_of(stalled).queued_bytes == stalled->held_bytes && !stalled->pongs);
    slow->is_stalled = false;
    DO(here->transports->release(here->transports, here->port, slow->link, slow->held_bytes));
    seconds(1);
    ASSERT_BYE(stalled, WIRE_STALLED);
    assert_unharmed(slow);

    slow->is_stalled = true;
    slow->held_bytes = 0;
    for (int i = 0; i < 10; i++)
        send_news(40);
    ASSERT_BYE(slow, WIRE_STALLED);
    cr_assert(slow->held_bytes < 16 * 65536 + 41 * sizeof(news) && healthy->news == 600);
    assert_unharmed(healthy);
}

Test(net_guard, a_message_past_256_mib_in_a_frame_is_refused_and_is_not_sent,
     .disabled = IS_SANITIZED)
{
    static const news item;
    start("");
    peer *p = player();
    peer *glutton = player();
    glutton->is_stalled = true;
    int sent = 0;
    while (sent < 65536 &&
           here->souls->send(here->souls, glutton->soul, "news", &item, sizeof item) == ORR_OK)
        sent++;
    cr_assert(sent > 65000 && sent < 65536, "%d", sent);
    ASSERT_FAILS(here->souls->send(here->souls, p->soul, "news", &item, sizeof item), ORR_LIMIT,
                 "more than 256 MiB of messages");
    frames(1);
    cr_assert_eq(p->news, 0);
    ASSERT_BYE(glutton, WIRE_STALLED);
    assert_unharmed(p);
}

Test(net_guard, unreliable_messages_past_8_kib_between_two_sends_are_dropped)
{
    start("");
    peer *p = player();
    frames(3);
    const double before = metric("bytes_out");
    for (int i = 0; i < 3000; i++)
        tell(p->soul, "score", 1);
    frames(3);
    const double bytes = metric("bytes_out") - before;
    cr_assert(bytes >= 8192 && bytes < 9500, "%g", bytes);
    p->heard[0] = '\0';
    assert_unharmed(p);
}

Test(net_guard, bad_settings_are_refused_with_what_to_do)
{
    static const char *const cases[][2] = {
        {"room = The Town", "lower-case"},
        {"server.cave = 10.0.0.2:7777", "needs a handoff_secret_file"},
        {"handoff_secret_file = secret\nserver.cave = nowhere", "give its addresses"},
        {"handoff_secret_file = secret\nserver.cave = ws://a, a:1, a:port", "\"a:port\" is not"},
        {"handoff_secret_file = secret\nserver.cave = a:1/abcd", "\"a:1/abcd\" is not"},
        {"handoff_secret_file = secret\nserver.cave = a:1 a:2 a:3 a:4 a:5 a:6 a:7 a:8 a:9 "
         "b:1 b:2 b:3 b:4 b:5 b:6 b:7 b:8",
         "at most 16 addresses"},
        {"key_file = public.pem", "it is a PEM file"},
        {"join_secret_file = short", "32 to 1,024 characters"},
        {"key_file = no/such/folder", "cannot make"}};
    scratch_write("short", "open sesame");
    scratch_write("public.pem", "-----BEGIN CERTIFICATE-----\n" SECRET "\n");
    here = venues;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        rig_refuse(config_with(cases[i][0]), PLUGINS(&game, &memory), ORR_INVALID, cases[i][1]);
}

Test(net_guard, the_key_file_is_made_once_and_gives_the_same_key_in_each_run)
{
    uint8_t keys[3][32];
    for (size_t i = 0; i < 3; i++, stop()) {
        start(i < 2 ? "key_file = server.key" : "");
        DO(here->transports->key(here->transports, here->port, keys[i]));
    }
    cr_assert(!memcmp(keys[0], keys[1], 32) && memcmp(keys[0], keys[2], 32) != 0);
}
