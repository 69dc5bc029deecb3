/* What holds for both transports. */
#include "command.h"
#include "transports_trial.h"

#define FOR_BOTH(name)                                                                             \
    static void name(const char *transport);                                                       \
    Test(enet, name)                                                                               \
    {                                                                                              \
        name("enet");                                                                              \
    }                                                                                              \
    Test(websocket, name)                                                                          \
    {                                                                                              \
        name("websocket");                                                                         \
    }                                                                                              \
    static void name(const char *transport)

static const uint8_t *noise(void)
{
    static uint8_t bytes[ORR_MAX_PACKET_OUT];
    uint64_t seed = 1;
    for (size_t i = 1; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)rig_random(&seed, 256);
    return bytes;
}

static wire_reader await_message(trial *t, orr_line *line, wire_type wanted)
{
    for (;;) {
        wire_reader packet = trial_packet(t, line);
        wire_reader body;
        for (uint32_t type; wire_get_message(&packet, &type, &body);)
            if (type == wanted)
                return body;
    }
}

static orr_line *join(trial *t)
{
    static const uint8_t hello[] = {5, WIRE_HELLO, WIRE_VERSION, WIRE_JOIN, 1, 'A', 0};
    orr_line *line = trial_connect(t);
    t->carrier.send(line, hello, sizeof hello, true);
    await_message(t, line, WIRE_WELCOME);
    return line;
}

static void expect_bye(trial *t, orr_line *line, wire_reason reason)
{
    wire_reader bye = await_message(t, line, WIRE_BYE);
    cr_assert_eq(wire_get_n(&bye, UINT8_MAX), reason);
    AWAIT(t, trial_poll(t, line) == ORR_LINE_LOST);
    t->carrier.close(line);
}

FOR_BOTH(carries_packets_of_every_size_and_releases_their_bytes)
{
    const uint8_t *bytes = noise();
    trial t = trial_echo(transport, "");
    orr_line *line = trial_connect(&t);
    trial_round_trip(&t, line, "unreliable");
    trial_round_trip(&t, line, scratch_text("u%3000s", "in fragments"));
    const uint32_t sizes[] = {1, 125, 126, 1356, 1357, 4096, 5000, ORR_MAX_PACKET_IN};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        t.carrier.send(line, bytes, sizes[i], true);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        trial_expect(&t, line, bytes, sizes[i]);
    echo_send(bytes, ORR_MAX_PACKET_OUT, ORR_PARCEL_RELIABLE);
    trial_expect(&t, line, bytes, ORR_MAX_PACKET_OUT);
    AWAIT(&t, echo.held_bytes == 0);
    t.carrier.close(line);
    trial_end(&t);
}

FOR_BOTH(holds_the_bytes_of_a_stalled_client_until_it_reads)
{
    enum {
        PARTS = 32,
        PART_BYTES = 60000
    };
    const uint8_t *bytes = noise();
    trial t = trial_echo(transport, "");
    orr_line *line = trial_connect(&t);
    for (size_t i = 0; i < PARTS; i++)
        echo_send(bytes + i, PART_BYTES, ORR_PARCEL_RELIABLE);
    for (int i = 0; i < 300; i++)
        trial_turn(&t);
    cr_assert_gt(echo.held_bytes, PARTS * PART_BYTES / 2);
    for (size_t i = 0; i < PARTS; i++)
        trial_expect(&t, line, bytes + i, PART_BYTES);
    AWAIT(&t, echo.held_bytes == 0);
    t.carrier.close(line);
    trial_end(&t);
}

FOR_BOTH(delivers_what_a_client_sends_as_it_closes)
{
    trial t = trial_echo(transport, "");
    for (size_t i = 1; i <= 10; i++) {
        orr_line *line = trial_connect(&t);
        t.carrier.send(line, "first", 5, true);
        t.carrier.send(line, "bye", 3, true);
        t.carrier.close(line);
        AWAIT(&t, echo.hung_up == i);
        cr_assert_eq(echo.received, 2 * i);
        wire_free(&echo.outbox);
    }
    trial_end(&t);
}

FOR_BOTH(frees_the_place_of_a_client_that_never_takes_its_last_parcel)
{
    const char *gauge = strcmp(transport, "enet") == 0 ? "peers" : "sockets";
    trial t = trial_echo(transport, "");
    orr_line *line = trial_connect(&t);
    AWAIT(&t, trial_metric(&t, gauge) == 1);
    echo_send(noise(), ORR_MAX_PACKET_OUT, ORR_PARCEL_RELIABLE | ORR_PARCEL_LAST);
    AWAIT(&t, trial_metric(&t, gauge) == 0);
    t.carrier.close(line);
    trial_end(&t);
}

FOR_BOTH(closes_a_connection_that_net_has_no_room_for)
{
    trial t = trial_echo(transport, "");
    echo.is_full = true;
    orr_line *line = t.carrier.open(t.carrier.user, t.address, &(const char *){NULL});
    AWAIT(&t, trial_poll(&t, line) == ORR_LINE_LOST);
    ASSERT_CONTAINS(t.carrier.why(line), "no more connections");
    t.carrier.close(line);
    trial_end(&t);
}

FOR_BOTH(says_bye_to_a_packet_that_is_too_large)
{
    const uint8_t *bytes = noise();
    trial t = trial_arena(transport);
    const uint32_t sizes[] = {ORR_MAX_PACKET_IN + 1, 200000};
    for (size_t i = 0; i < 2; i++) {
        orr_line *line = join(&t);
        t.carrier.send(line, bytes, sizes[i], true);
        expect_bye(&t, line, WIRE_TOO_LARGE);
    }
    trial_end(&t);
}

FOR_BOTH(a_client_that_is_busy_as_the_server_stops_still_gets_the_bye)
{
    trial t = trial_arena(transport);
    orr_line *line = join(&t);
    trial_stop_server(&t);
    t.carrier.send(line, (const uint8_t[]){0, WIRE_PING}, 2, false);
    t.carrier.send(line, (const uint8_t[]){0, WIRE_PING}, 2, false);
    expect_bye(&t, line, WIRE_STOPPING);
    trial_end(&t);
}

FOR_BOTH(a_taken_port_ends_the_run_but_passes_the_check)
{
    trial t = trial_echo(transport, "");
    scratch_write("second.ini", scratch_text("[plugins]\n%s = on\n[%s]\nport = %u\n", transport,
                                             transport, t.port));
    cr_assert_eq(ORRERY("check", "second.ini").status, 0);
    const outcome run = ORRERY("run", "second.ini", "--frames", "100", "--fast");
    cr_assert_eq(run.status, 1);
    ASSERT_CONTAINS(run.err, scratch_text("cannot listen at 127.0.0.1:%u: Address already in use; "
                                          "set [%s] port",
                                          t.port, transport));
    trial_end(&t);
}

FOR_BOTH(a_bad_host_ends_the_run)
{
    scratch_write("test.ini", scratch_text("[plugins]\n%s = on\n[%s]\nport = 0\nhost = no..host\n",
                                           transport, transport));
    const outcome run = ORRERY("run", "test.ini", "--frames", "100", "--fast");
    cr_assert_eq(run.status, 1);
    ASSERT_CONTAINS(run.err, scratch_text("set [%s] host", transport));
}

FOR_BOTH(can_be_disabled_and_enabled_in_a_running_server)
{
    trial t = trial_arena(transport);
    orr_line *line = join(&t);
    ASSERT_OK(
        RIG_APPLY(t.r, ORR_EDIT(ORR_EDIT_SET, .text = scratch_text("plugins.%s=off", transport))));
    expect_bye(&t, line, WIRE_STOPPING);
    ASSERT_OK(
        RIG_APPLY(t.r, ORR_EDIT(ORR_EDIT_SET, .text = scratch_text("plugins.%s=on", transport))));
    snprintf(t.address, sizeof t.address, "%s127.0.0.1:%u", t.carrier.user ? "ws://" : "",
             (unsigned)trial_metric(&t, "port"));
    t.carrier.close(join(&t));
    trial_end(&t);
}
