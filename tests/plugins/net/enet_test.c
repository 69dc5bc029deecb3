#include "plugins/common/udp_peer.h"
#include "transports_trial.h"

/* Stands between one client and the server. */
static struct {
    int socket;
    uint16_t server;
    uint16_t client;
    wire_writer seen;
    uint64_t loss_percent;
    uint64_t seed;
    bool tampers; /* with the next large datagram from the server */
} relay;

static void pump_relay(void)
{
    uint8_t bytes[2048];
    struct sockaddr_in from = {0};
    for (ssize_t count;
         (count = recvfrom(relay.socket, bytes, sizeof bytes, MSG_DONTWAIT,
                           (struct sockaddr *)&from, &(socklen_t){sizeof from})) > 0;) {
        const bool is_from_server = ntohs(from.sin_port) == relay.server;
        if (!is_from_server)
            relay.client = ntohs(from.sin_port);
        wire_put_raw(&relay.seen, bytes, (size_t)count);
        if (relay.tampers && is_from_server && count > 500) {
            bytes[300] ^= 1;
            relay.tampers = false;
        }
        const struct sockaddr_in to = loopback(is_from_server ? relay.client : relay.server);
        const uint64_t luck = rig_random(&relay.seed, 100);
        const int copies = luck < relay.loss_percent ? 0 : luck < 2 * relay.loss_percent ? 2 : 1;
        for (int i = 0; i < copies; i++)
            sendto(relay.socket, bytes, (size_t)count, 0, (const struct sockaddr *)&to, sizeof to);
    }
}

static orr_line *connect_by_relay(trial *t)
{
    uint16_t port;
    relay.socket = loopback_bind(SOCK_DGRAM, &port);
    relay.server = t->port;
    t->on_turn = pump_relay;
    return trial_dial(t, scratch_text("127.0.0.1:%u", port), ORR_LINE_QUIET);
}

/* A client on bare ENet, which can send what the carrier would not. */
typedef struct bare {
    ENetHost *host;
    ENetPeer *peer;
    seal_session session;
} bare;

static ENetEvent bare_await(trial *t, const bare *b, ENetEventType type)
{
    ENetEvent event;
    AWAIT(t, enet_host_service(b->host, &event, 0) > 0);
    cr_assert_eq(event.type, type);
    return event;
}

static bare bare_begin(const trial *t)
{
    bare b = {.host = enet_host_create(NULL, 1, SEAL_CHANNELS, 0, 0)};
    const ENetAddress server = {htonl(INADDR_LOOPBACK), t->port};
    b.peer = enet_host_connect(b.host, &server, SEAL_CHANNELS, 0);
    enet_host_flush(b.host);
    return b;
}

static bare bare_connect(trial *t)
{
    seal_pair pair;
    uint8_t greeting[SEAL_GREETING_BYTES];
    cr_assert(sodium_init() >= 0);
    bare b = bare_begin(t);
    bare_await(t, &b, ENET_EVENT_TYPE_CONNECT);
    seal_greet(&pair, greeting);
    cr_assert(udp_peer_send_plain(b.peer, greeting, sizeof greeting));
    ENetPacket *answer = bare_await(t, &b, ENET_EVENT_TYPE_RECEIVE).packet;
    cr_assert(seal_confirm(&b.session, &pair, NULL, answer->data, answer->dataLength));
    enet_packet_destroy(answer);
    return b;
}

static void bare_send(const bare *b, seal_channel channel, const uint8_t *bytes, size_t count)
{
    const uint32_t flags = channel == SEAL_RELIABLE ? ENET_PACKET_FLAG_RELIABLE : 0;
    cr_assert(enet_peer_send(b->peer, (uint8_t)channel, enet_packet_create(bytes, count, flags)) ==
              0);
    enet_host_flush(b->host);
}

Test(enet, logs_an_address_that_pins_its_key)
{
    trial t = trial_echo("enet", "");
    const char *plain = scratch_text("127.0.0.1:%u", t.port);
    cr_assert_eq(strlen(t.address), strlen(plain) + 1 + 64);
    t.carrier.close(trial_connect(&t));
    t.carrier.close(trial_dial(&t, plain, ORR_LINE_QUIET));

    char *digit = t.address + strlen(t.address) - 5;
    *digit = *digit == '0' ? '1' : '0';
    orr_line *line = trial_dial(&t, t.address, ORR_LINE_UNTRUSTED);
    ASSERT_CONTAINS(t.carrier.why(line), "key");
    t.carrier.close(line);
    trial_end(&t);
}

Test(enet, the_carrier_refuses_what_is_no_address)
{
    const char *const addresses[] = {"",
                                     "127.0.0.1",
                                     "127.0.0.1:",
                                     ":1",
                                     "127.0.0.1:0",
                                     "127.0.0.1:65536",
                                     "127.0.0.1:1x",
                                     "127.0.0.1:1/",
                                     "127.0.0.1:1/ab",
                                     "ws://127.0.0.1:1",
                                     scratch_text("127.0.0.1:1/%063dg", 0)};
    for (size_t i = 0; i < sizeof addresses / sizeof *addresses; i++) {
        const char *why = "";
        cr_assert_null(udp_carrier.open(NULL, addresses[i], &why), "%s", addresses[i]);
        ASSERT_CONTAINS(why, "HOST:PORT");
    }
}

Test(enet, a_server_that_is_not_there_is_given_up)
{
    trial t = {.carrier = udp_carrier};
    const int silent = loopback_bind(SOCK_DGRAM, &t.port);
    orr_line *line = trial_dial(&t, scratch_text("127.0.0.1:%u", t.port), ORR_LINE_LOST);
    ASSERT_CONTAINS(t.carrier.why(line), "no server answers");
    t.carrier.close(line);
    close(silent);
}

Test(enet, nothing_on_the_wire_is_readable)
{
    trial t = trial_echo("enet", "");
    orr_line *line = connect_by_relay(&t);
    trial_round_trip(&t, line, "a reliable secret");
    trial_round_trip(&t, line, "unreliable secret");
    cr_assert_null(memmem(relay.seen.bytes, relay.seen.count, "secret", 6));
    t.carrier.close(line);
    trial_end(&t);
}

Test(enet, reliable_packets_come_in_order_through_loss_and_duplicates)
{
    trial t = trial_echo("enet", "");
    relay.loss_percent = 10;
    orr_line *line = connect_by_relay(&t);
    for (int i = 0; i < 100; i++)
        t.carrier.send(line, scratch_text("%2000d", i), 2000, true);
    for (int i = 0; i < 100; i++)
        trial_expect(&t, line, scratch_text("%2000d", i), 2000);
    t.carrier.close(line);
    trial_end(&t);
}

Test(enet, an_unreliable_packet_passes_a_reliable_one_that_is_lost)
{
    trial t = trial_echo("enet", "");
    orr_line *line = connect_by_relay(&t);
    relay.loss_percent = 100;
    t.carrier.send(line, "reliable", 8, true);
    pump_relay();
    relay.loss_percent = 0;
    t.carrier.send(line, "unreliable", 10, false);
    AWAIT(&t, echo.received == 1); /* the client resends only when it is polled */
    t.carrier.close(line);
    trial_end(&t);
}

Test(enet, a_client_drops_an_altered_unreliable_packet_and_leaves_at_a_reliable_one)
{
    trial t = trial_echo("enet", "");
    orr_line *line = connect_by_relay(&t);
    relay.tampers = true;
    echo_send(scratch_text("%600s", ""), 600, 0);
    AWAIT(&t, !relay.tampers);
    trial_round_trip(&t, line, "unharmed");

    relay.tampers = true;
    echo_send(scratch_text("%600s", ""), 600, ORR_PARCEL_RELIABLE);
    orr_line_news news;
    AWAIT(&t, (news = trial_poll(&t, line)) != ORR_LINE_QUIET);
    cr_assert_eq(news, ORR_LINE_LOST);
    ASSERT_CONTAINS(t.carrier.why(line), "altered");
    t.carrier.close(line);
    trial_end(&t);
}

Test(enet, replayed_and_forged_unreliable_packets_are_dropped_and_counted)
{
    trial t = trial_echo("enet", "");
    bare b = bare_connect(&t);
    uint8_t sealed[1 + SEAL_MAX_OVERHEAD];
    cr_assert(seal_close(&b.session, SEAL_UNRELIABLE, "u", 1, sealed));
    bare_send(&b, SEAL_UNRELIABLE, sealed, sizeof sealed);
    bare_send(&b, SEAL_UNRELIABLE, sealed, sizeof sealed);
    sealed[3] = 0xff;
    bare_send(&b, SEAL_UNRELIABLE, sealed, sizeof sealed);
    AWAIT(&t, trial_metric(&t, "replayed") == 1 && trial_metric(&t, "forged") == 1);
    cr_assert_eq(echo.received, 1);

    cr_assert(seal_close(&b.session, SEAL_UNRELIABLE, "u", 1, sealed));
    bare_send(&b, SEAL_UNRELIABLE, sealed, sizeof sealed);
    AWAIT(&t, echo.received == 2);
    enet_host_destroy(b.host);
    trial_end(&t);
}

Test(enet, a_replayed_reliable_packet_ends_the_link)
{
    trial t = trial_echo("enet", "");
    bare b = bare_connect(&t);
    uint8_t sealed[SEAL_TAG_BYTES];
    cr_assert(seal_close(&b.session, SEAL_RELIABLE, "", 0, sealed));
    bare_send(&b, SEAL_RELIABLE, sealed, sizeof sealed);
    bare_send(&b, SEAL_RELIABLE, sealed, sizeof sealed);
    cr_assert_eq(bare_await(&t, &b, ENET_EVENT_TYPE_DISCONNECT).data, UDP_BAD_PACKET);
    cr_assert(echo.received == 1 && echo.hung_up == 1);
    enet_host_destroy(b.host);
    trial_end(&t);
}

Test(enet, what_is_no_greeting_ends_the_link)
{
    trial t = trial_echo("enet", "");
    const bare b = bare_begin(&t);
    bare_await(&t, &b, ENET_EVENT_TYPE_CONNECT);
    bare_send(&b, SEAL_RELIABLE, (const uint8_t *)"hello", 5);
    cr_assert_eq(bare_await(&t, &b, ENET_EVENT_TYPE_DISCONNECT).data, UDP_BAD_GREETING);
    enet_host_destroy(b.host);
    trial_end(&t);
}

Test(enet, stray_datagrams_harm_nobody)
{
    trial t = trial_echo("enet", "");
    orr_line *line = trial_connect(&t);
    const int stray = loopback_bind(SOCK_DGRAM, &(uint16_t){0});
    const struct sockaddr_in to = loopback(t.port);
    uint8_t bytes[5000];
    uint64_t seed = 1;
    for (int i = 0; i < 50; i++) {
        for (size_t at = 0; at < sizeof bytes; at++)
            bytes[at] = (uint8_t)rig_random(&seed, 256);
        sendto(stray, bytes, rig_random(&seed, i % 2 ? 40 : sizeof bytes), 0,
               (const struct sockaddr *)&to, sizeof to);
    }
    trial_round_trip(&t, line, "still here");
    cr_assert_gt(trial_metric(&t, "malformed"), 0);
    close(stray);
    t.carrier.close(line);
    trial_end(&t);
}

Test(enet, unfinished_handshakes_give_up_their_slots)
{
    trial t = trial_echo("enet", "max_peers = 2\n");
    const bare idlers[] = {bare_begin(&t), bare_begin(&t)};
    AWAIT(&t, trial_metric(&t, "abandoned") == 2);
    t.carrier.close(trial_connect(&t));
    enet_host_destroy(idlers[0].host);
    enet_host_destroy(idlers[1].host);
    trial_end(&t);
}
