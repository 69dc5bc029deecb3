/* The client library: joining, levels, resuming and handoff. */
#include "client_rig.h"

TestSuite(client_connection, .fini = finish);

static char states[32];

static void note_state(script *own, const orr_client_event *event)
{
    (void)own;
    if (event->kind == ORR_CLIENT_STATE)
        states[strlen(states)] = (char)('0' + event->code);
}

Test(client_connection, it_passes_through_every_state_and_quits)
{
    script_begin(s,
                 (orr_client_options){.name = "Ada", .credential = "key", .credential_bytes = 3});
    s->on_event = note_state;
    reach(ORR_CLIENT_PLAYING);
    ASSERT_HEARD(WIRE_HELLO, "\1\0\3Ada\3key");
    cr_assert_str_eq(script_status(s).room, "hall");
    cr_assert(script_status(s).soul == SCRIPT_SOUL && script_status(s).account == SCRIPT_ACCOUNT);

    orr_client_quit(s->client);
    cr_assert_eq(orr_client_send(s->client, "chat", (char[16]){0}, 16), ORR_CLOSED);
    reach(ORR_CLIENT_CLOSED);
    ASSERT_HEARD(WIRE_BYE, "\1\0");
    cr_assert_str_eq(states, "1234567");
    cr_assert(script_status(s).reason == ORR_CLIENT_QUIT && s->lines[0].is_closed);
}

Test(client_connection, a_quit_has_time_to_be_sent_again_on_a_slow_line)
{
    play(125);
    orr_client_quit(s->client);
    script_run(s, 2500);
    cr_assert(!s->lines[0].is_closed);
    reach(ORR_CLIENT_CLOSED);
    cr_assert_eq(script_status(s).reason, ORR_CLIENT_QUIT);
}

Test(client_connection, bad_options_close_it_and_say_why)
{
    const orr_client_options bad[] = {
        {0},
        {sizeof *bad, .address = "no port"},
        {sizeof *bad, .address = "ws://needs.a.carrier"},
        {sizeof *bad, "x", .name = "a name that has more than 31 bytes"},
        {sizeof *bad, "x", .credential_bytes = 16},
        {sizeof *bad, "x", .carrier = &(orr_carrier){.size = sizeof(orr_carrier)}},
    };
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        s->client = orr_client_create(&bad[i]);
        script_poll(s);
        cr_assert(script_status(s).reason == ORR_CLIENT_BAD_OPTIONS && *script_status(s).why);
        cr_assert_eq(s->event_counts[ORR_CLIENT_STATE], 1);
        script_end(s);
    }
}

Test(client_connection, an_older_releases_struct_is_not_overrun)
{
    play(0);
    orr_client_status status = {.size = offsetof(orr_client_status, why), .soul = 5};
    orr_client_get_status(s->client, &status);
    cr_assert(status.state == ORR_CLIENT_PLAYING && status.soul == 5 && !status.why);
}

Test(client_connection, a_first_line_that_fails_is_not_tried_again)
{
    const uint32_t cases[][2] = {{ORR_LINE_LOST, ORR_CLIENT_UNREACHABLE},
                                 {ORR_LINE_OPENING, ORR_CLIENT_UNREACHABLE},
                                 {ORR_LINE_UNTRUSTED, ORR_CLIENT_UNTRUSTED}};
    for (size_t i = 0; i < 3; i++) {
        script_begin(s, (orr_client_options){0});
        s->new_line = cases[i][0];
        script_run(s, 16000);
        cr_assert(script_status(s).reason == cases[i][1] && s->line_count == 1);
        script_end(s);
    }
}

Test(client_connection, a_level_is_fetched_once_and_the_last_four_are_remembered)
{
    play(5);
    const orr_client_level level = level_now();
    cr_assert(level.width == 10 && level.height == 8 && strcmp(level.mode, "race") == 0);
    cr_assert(level.terrain[63] == 0 && level.terrain[64] == 3);
    cr_assert(level.landmark_count == 1 && level.landmarks[0].cell.y == 2);
    cr_assert(level.spawn_points[0].cell.x == 3 && level.spawn_points[0].team == 2);

    const uint8_t tour[][2] = {{1, 2}, {0, 2}, {2, 3}, {3, 4}, {4, 5}, {0, 5}, {1, 6}};
    for (size_t i = 0; i < sizeof tour / sizeof *tour; i++) {
        script_travel(s, tour[i][0]);
        script_run(s, 100);
        cr_assert(level_now().landmarks[0].cell.x == tour[i][0] && s->fetches == tour[i][1]);
    }
}

Test(client_connection, a_game_provides_its_level_and_takes_its_time_to_load)
{
    script_begin(s, (orr_client_options){.loads_levels = true});
    reach(ORR_CLIENT_LOADING);
    cr_assert_eq(orr_client_level_ready(s->client, NULL, 0), ORR_REFUSED);
    cr_assert_eq(orr_client_provide_level(s->client, SCRIPT_LEVEL(0), SCRIPT_LEVEL_BYTES), ORR_OK);
    const uint32_t pings = s->heard_counts[WIRE_PING];
    script_run(s, 15000);
    cr_assert(s->event_counts[ORR_CLIENT_LEVEL] == 1 && s->heard_counts[WIRE_PING] >= pings + 14);
    cr_assert_eq(orr_client_level_ready(s->client, "\7", 1), ORR_INVALID);
    cr_assert_eq(orr_client_level_ready(s->client, &(uint16_t){7}, 2), ORR_OK);
    reach(ORR_CLIENT_PLAYING);
    ASSERT_HEARD(WIRE_FLOW_EVENT, "\7\1\1\0\2\7\0");
    cr_assert_eq(s->fetches, 0);

    script_travel(s, 1);
    reach(ORR_CLIENT_LOADING);
    cr_assert_eq(orr_client_provide_level(s->client, SCRIPT_LEVEL(0), SCRIPT_LEVEL_BYTES), ORR_OK);
    reach(ORR_CLIENT_LEVEL_LOADING);
    cr_assert(s->fetches == 1 && memcmp(level_now().whole, SCRIPT_LEVEL(1), 15) == 0);
}

Test(client_connection, a_level_that_is_unsound_closes_it_though_its_checksum_is_right)
{
    /* The width, the height, the landmarks, the spawn points, and runs of cells. */
    static const char levels[][8] = {
        {2, 2, 1, 1, 0, 1, 0, 0},  /* the runs are missing */
        {0, 2, 0, 0, 0, 0, 0, 0},  /* it has no cell */
        {2, 2, 0, 0, 16, 0, 0, 0}, /* a run goes past the last cell */
        {2, 2, 0, 1, 2, 0, 0, 0},  /* a spawn point is outside */
    };
    for (size_t i = 0; i < sizeof levels / sizeof *levels; i++) {
        play(0);
        put_int(s, WIRE_TRAVEL, 1);
        put_n(s, ++s->stage);
        wire_put_raw(&s->out, "\4race\1x\1x", 9);
        put_int(s, fnv_64(FNV_64_START, levels[i], sizeof *levels), 8);
        put_n(s, sizeof *levels);
        script_send(s, WIRE_FLOW_EVENT);
        put_n(s, s->stage);
        put_n(s, 0);
        wire_put_bytes(&s->out, levels[i], sizeof *levels);
        script_deliver(s, WIRE_LEVEL);
        cr_assert(script_status(s).state == ORR_CLIENT_CLOSED && !level_now().terrain, "%zu", i);
        cr_assert(script_status(s).reason == ORR_CLIENT_BROKEN, "%s", script_status(s).why);
        finish();
    }
    play(0);
}

Test(client_connection, a_travel_overtakes_a_level_that_is_on_its_way)
{
    play(20);
    script_travel(s, 1);
    script_run(s, 30);
    script_travel(s, 2);
    script_run(s, 300);
    cr_assert(script_status(s).state == ORR_CLIENT_PLAYING && level_now().landmarks[0].cell.x == 2);
}

Test(client_connection, it_resumes_with_each_new_token_and_sends_its_input_again)
{
    play(5);
    orr_client_set_input(s->client, &(int8_t){9}, 1);
    script_run(s, 200);
    s->line->state = ORR_LINE_LOST;
    reach(ORR_CLIENT_PLAYING);
    ASSERT_HEARD(WIRE_HELLO, "\1\1\0\2t1");
    script_bye(s, s->line, WIRE_STOPPING);
    script_run(s, 1000);
    ASSERT_HEARD(WIRE_HELLO, "\1\1\0\2t2");
    cr_assert(script_statistics(s).resumes == 2 && s->fetches == 1 && s->serial == 1);
    cr_assert_arr_eq(script_status(s).resume_token, "t3", 2);
}

Test(client_connection, another_process_resumes_with_the_token)
{
    script_begin(s, (orr_client_options){.credential = "t9", 2, .is_resuming = true});
    reach(ORR_CLIENT_PLAYING);
    ASSERT_HEARD(WIRE_HELLO, "\1\1\0\2t9");
}

Test(client_connection, it_gives_up_resuming_after_a_few_tries)
{
    play(0);
    s->line->state = s->new_line = ORR_LINE_LOST;
    script_run(s, 29000);
    cr_assert_eq(script_status(s).state, ORR_CLIENT_PENDING_HANDSHAKE);
    script_run(s, 6000);
    cr_assert(script_status(s).reason == ORR_CLIENT_UNREACHABLE && s->line_count < 24);
    cr_assert_str_eq(script_status(s).why, "the script has cut it");
}

Test(client_connection, time_on_the_way_back_to_play_is_not_taken_from_the_time_to_resume)
{
    script_begin(s, (orr_client_options){.loads_levels = true});
    for (int restart = 0; restart < 3; restart++) {
        reach(ORR_CLIENT_LOADING);
        script_run(s, 31000);
        script_bye(s, s->line, WIRE_STOPPING);
        reach(ORR_CLIENT_PENDING_HANDSHAKE);
    }
    cr_assert_eq(script_statistics(s).resumes, 2);
}

Test(client_connection, only_some_byes_are_resumed_from_and_their_text_is_harmless)
{
    for (wire_reason reason = WIRE_QUIT; reason <= WIRE_UNKNOWN_MESSAGE; reason++) {
        play(0);
        script_bye(s, s->line, reason);
        script_run(s, 500);
        if ((reason >= 10 && reason <= 13) || reason == 17)
            cr_assert_eq(script_status(s).state, ORR_CLIENT_PLAYING);
        else
            cr_assert(script_status(s).reason == reason &&
                      !strcmp(script_status(s).why, "so?long"));
        script_end(s);
    }
}

static void offer(const char *first, const char *second)
{
    put_int(s, WIRE_OFFER, 1);
    put_text(s, "annex");
    put_n(s, 2);
    put_text(s, first);
    put_text(s, second);
    put_text(s, "pass");
    script_send(s, WIRE_HANDOFF);
    script_run(s, 20);
}

static void seal(orr_line *line, wire_step step, const char *sealed)
{
    put_int(s, step, 1);
    put_text(s, sealed);
    script_send_on(s, line, WIRE_HANDOFF);
}

Test(client_connection, it_is_handed_over_by_the_first_address_that_works)
{
    play(0);
    offer("script://down", "script://second");
    ASSERT_HEARD(WIRE_HELLO, "\1\2\0\4pass");
    seal(&s->lines[2], WIRE_ACCEPTANCE, "yes");
    script_run(s, 20);
    ASSERT_HEARD(WIRE_HANDOFF, "\1\3yes");
    cr_assert_eq(script_status(s).state, ORR_CLIENT_PLAYING);

    seal(s->line, WIRE_TICKET, "go");
    script_bye(s, s->line, WIRE_HANDED_OVER);
    script_run(s, 20);
    ASSERT_HEARD(WIRE_HANDOFF, "\2\2go");
    script_welcome(s, &s->lines[2]);
    reach(ORR_CLIENT_PLAYING);
    cr_assert(script_statistics(s).handoffs == 1 && s->lines[0].is_closed);

    s->line->state = ORR_LINE_LOST;
    reach(ORR_CLIENT_PLAYING);
    cr_assert_str_eq(s->line->address, "script://second");
}

Test(client_connection, it_stays_if_the_target_is_down_or_silent_or_refuses_or_is_refused)
{
    play(0);
    offer("script://down", "script://down");
    cr_assert(s->heard[WIRE_HANDOFF].bytes[0] == WIRE_FAILURE);
    cr_assert_str_eq(orr_client_error(s->client),
                     "cannot go over to script://down: the script has cut it");

    offer("script://down", "script://silent");
    script_run(s, 6000);
    offer("script://down", "script://full");
    script_bye(s, &s->lines[s->line_count - 1], WIRE_FULL);
    script_run(s, 20);
    cr_assert_eq(s->heard_counts[WIRE_HANDOFF], 3);

    offer("script://down", "script://stranger");
    seal(&s->lines[s->line_count - 1], WIRE_ACCEPTANCE, "forged");
    script_run(s, 20);
    put_n(s, WIRE_HANDOFF);
    put_n(s, WIRE_FORGED);
    script_deliver(s, WIRE_REFUSAL);
    cr_assert_eq(s->event_counts[ORR_CLIENT_HANDOFF_FAILED], 4);
    cr_assert_eq(script_status(s).state, ORR_CLIENT_PLAYING);
    for (uint32_t i = 0; i < s->line_count; i++)
        cr_assert_eq(s->lines[i].is_closed, i > 0);
}
