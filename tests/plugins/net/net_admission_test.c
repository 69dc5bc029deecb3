/* Who gets in, and as which Soul: tokens, resumes and handoffs. */
#include "net_rig.h"

#define HANDING "handoff_secret_file = secret\n"

TestSuite(net_admission, .fini = stop, .timeout = 60);

static uint64_t in_seconds(int64_t count)
{
    return (uint64_t)(time(NULL) + count);
}

Test(net_admission, a_signed_token_gives_the_account_and_the_name_once)
{
    start("join_secret_file = secret\nroom = town");
    const token good = {42, in_seconds(600), {1}, "town", "Grace"};
    peer *p = bring(greet(WIRE_JOIN, signed_token(SECRET, good)), ORR_CONNECTION_PLAYING);
    cr_assert(p->account == 42 && !strcmp(soul_info(p).name, "Grace"));
    ASSERT_BYE(greet(WIRE_JOIN, signed_token(SECRET, good)), WIRE_USED);
    assert_unharmed(p);
    const token nameless = {43, in_seconds(600), .nonce = {1}};
    p = bring(greet(WIRE_JOIN, signed_token(SECRET, nameless)), ORR_CONNECTION_PLAYING);
    cr_assert(p->account == 43 && !strcmp(soul_info(p).name, "Ada"));
}

Test(net_admission, a_missing_forged_or_expired_token_is_refused_and_harms_not_the_account)
{
    start("join_secret_file = secret");
    const token good = {42, .expires_s = in_seconds(600)};
    peer *p = bring(greet(WIRE_JOIN, signed_token(SECRET, good)), ORR_CONNECTION_PLAYING);
    const token flawed[] = {{42, in_seconds(600), .room = "town"},
                            {42, .expires_s = in_seconds(2 * TOKEN_MAX_LIFE_S)},
                            {0, .expires_s = in_seconds(600)}};
    for (size_t i = 0; i < sizeof flawed / sizeof *flawed; i++)
        ASSERT_BYE(greet(WIRE_JOIN, signed_token(SECRET, flawed[i])), WIRE_FORGED);
    const token garbled = {42, in_seconds(600), {2}, .name = "\xc3("};
    ASSERT_BYE(greet(WIRE_JOIN, signed_token(SECRET, garbled)), WIRE_MALFORMED);
    const char *whole = (const char *)signed_token(SECRET, good).bytes;
    ASSERT_BYE(greet(WIRE_JOIN, text_of(scratch_text("%.*s", (int)strlen(whole) - 2, whole))),
               WIRE_FORGED);
    ASSERT_BYE(greet(WIRE_JOIN, text_of("1.18446744073709551658.9")), WIRE_FORGED);
    ASSERT_BYE(greet(WIRE_JOIN, text_of("")), WIRE_FORGED);
    ASSERT_BYE(greet(WIRE_JOIN, text_of(SECRET)), WIRE_FORGED);
    ASSERT_BYE(greet(WIRE_JOIN, signed_token(SECRET "!", good)), WIRE_FORGED);
    const char *tail = (const char *)signed_token(SECRET, good).bytes + strlen("1.42");
    ASSERT_BYE(greet(WIRE_JOIN, text_of(scratch_text("1.43%s", tail))), WIRE_FORGED);
    ASSERT_BYE(greet(WIRE_JOIN, signed_token(SECRET, (token){42, .expires_s = in_seconds(-1)})),
               WIRE_EXPIRED);
    assert_unharmed(p);
}

Test(net_admission, a_token_is_not_used_up_by_a_try_that_gets_no_welcome)
{
    start("join_secret_file = secret\n[flow]\nmax_souls = 1");
    const token early = {41, .expires_s = in_seconds(600)};
    const token late = {42, .expires_s = in_seconds(600)};
    peer *first = bring(greet(WIRE_JOIN, signed_token(SECRET, early)), ORR_CONNECTION_PLAYING);
    peer *p = greet(WIRE_JOIN, signed_token(SECRET, late));
    frames(1);
    ASSERT_BYE(p, WIRE_FULL);
    SAY(first, WIRE_BYE, "nn", WIRE_QUIT, 0);
    frames(3);
    ASSERT_BYE(greet(WIRE_JOIN, signed_token(SECRET, early)), WIRE_USED);
    p = bring(greet(WIRE_JOIN, signed_token(SECRET, late)), ORR_CONNECTION_PLAYING);
    ASSERT_BYE(greet(WIRE_JOIN, signed_token(SECRET, late)), WIRE_USED);
    assert_unharmed(p);
}

static peer *resume(const peer *old)
{
    return greet(WIRE_RESUME, reading(&old->token));
}

Test(net_admission, a_dropped_player_resumes_the_same_soul_and_the_token_is_then_used_up)
{
    start("");
    peer *old = player();
    DO(hang_up(old));
    seconds(20);
    peer *unlucky = resume(old);
    frames(2);
    DO(hang_up(unlucky)); /* as if its welcome were lost */
    peer *p = resume(old);
    frames(2);
    ASSERT_HEARD(p, "welcome-back rules ");
    cr_assert(bring(p, ORR_CONNECTION_PLAYING)->soul == old->soul && metric("resumes") == 2);
    ASSERT_CALLS("dropped:1 resumed:1 dropped:1 resumed:1 loadout=1 ");
    ASSERT_BYE(resume(old), WIRE_USED);
    ASSERT_BYE(resume(unlucky), WIRE_USED);
    p->token.bytes[30] ^= 1;
    ASSERT_BYE(resume(p), WIRE_FORGED);
    seconds(31);
    ASSERT_CALLS("");
    assert_unharmed(p);
}

Test(net_admission, a_half_open_connection_gives_way_and_its_late_end_does_nothing)
{
    start("[flow]\ngrace = 1s");
    peer *old = bring(greet(WIRE_JOIN, text_of(SECRET)), ORR_CONNECTION_PLAYING);
    for (int round = 0; round < 3; round++) {
        here->calls[0] = '\0';
        peer *p = round ? resume(old) : greet(WIRE_JOIN, text_of(SECRET));
        SAY(old, WIRE_BYE, "nn", WIRE_QUIT, 0);
        if (round == 2)
            hang_up(old);
        else
            ASSERT_BYE(old, WIRE_REPLACED);
        cr_assert(bring(p, ORR_CONNECTION_PLAYING)->soul == old->soul && hang_up(old) == ORR_GONE);
        seconds(2);
        ASSERT_CALLS("dropped:1 resumed:1 loadout=1 ");
        assert_unharmed(old = p);
    }
}

Test(net_admission, after_the_grace_period_or_a_quit_there_is_one_leave_and_no_way_back)
{
    start("[flow]\ngrace = 1s");
    peer *lost = player();
    peer *quitter = player();
    SAY(quitter, WIRE_BYE, "nn", WIRE_QUIT, 0);
    hang_up(quitter);
    DO(hang_up(lost));
    seconds(3);
    ASSERT_CALLS("left:2 dropped:1 left:1 ");
    peer *heir = player();
    cr_assert(orr_owner_id(heir->soul) == orr_owner_id(lost->soul));
    ASSERT_BYE(resume(lost), WIRE_EXPIRED);
    ASSERT_BYE(resume(quitter), WIRE_EXPIRED);
    assert_unharmed(heir);
}

Test(net_admission, one_that_goes_as_it_is_joining_keeps_no_place_unless_it_had_one)
{
    start("");
    DO(hang_up(greet(WIRE_JOIN, text_of(""))));
    frames(2);
    cr_assert_eq(soul_count(), 0);
    peer *old = player();
    DO(hang_up(resume(old)));
    frames(2);
    cr_assert(soul_info(old).is_dropped);
    peer *p = resume(old);
    ASSERT_BYE(resume(old), WIRE_CLOSED); /* the second at once */
    assert_unharmed(bring(p, ORR_CONNECTION_PLAYING));
}

Test(net_admission, an_owner_id_can_pass_to_another_within_one_frame)
{
    start("");
    peer *kicked = player();
    peer *heir = greet(WIRE_JOIN, text_of(""));
    frames(1);
    tell(kicked->soul, "taunt", 5);
    DO(here->souls->leave(here->souls, kicked->soul, ORR_FAREWELL_KICKED));
    cr_assert(orr_owner_id(heir->soul) == orr_owner_id(kicked->soul));
    ASSERT_HEARD(kicked, scratch_text("taunt=5 bye:%d ", WIRE_DISMISSED));
    ASSERT_HEARD(heir, "welcome rules ");
    assert_unharmed(bring(heir, ORR_CONNECTION_PLAYING));
}

Test(net_admission, a_local_players_soul_is_never_a_clients)
{
    start("join_secret_file = secret");
    peer *p = greet(WIRE_JOIN, signed_token(SECRET, (token){42, .expires_s = in_seconds(600)}));
    frames(1);
    DO(here->souls->join(here->souls, ORR_LOCAL_PLAYER(42, "Bot")));
    ASSERT_BYE(p, WIRE_DISMISSED);
    cr_assert_eq(soul_count(), 1);
}

Test(net_admission, when_the_net_session_is_swapped_or_the_game_drops_them_clients_resume)
{
    start("");
    peer *old = player();
    DO(here->flow->travel(here->flow, ORR_TRAVEL("cave", .swaps_net = true)));
    ASSERT_BYE(old, WIRE_CLOSED);
    peer *p = bring(resume(old), ORR_CONNECTION_PLAYING);
    ASSERT_CALLS("dropped:1 resumed:1 loadout=1 ");
    DO(here->souls->drop(here->souls, p->soul));
    ASSERT_BYE(p, WIRE_CLOSED);
    assert_unharmed(bring(resume(p), ORR_CONNECTION_PLAYING));
}

Test(net_admission, a_transport_that_goes_says_goodbye_and_its_players_can_resume)
{
    start("");
    peer *old = player();
    ASSERT_OK(here->transports->say_goodbye(here->transports, here->port));
    ASSERT_BYE(old, WIRE_STOPPING);
    peer *p = bring(resume(old), ORR_CONNECTION_PLAYING);
    greet(WIRE_JOIN, text_of("")); /* which net has not seen yet */
    DO(RIG_APPLY(rigs[0], SWAP("memory", .plugin = &memory)));
    cr_assert(metric("connections") == 0 && soul_info(p).is_dropped && soul_count() == 1);
    assert_unharmed(bring(resume(p), ORR_CONNECTION_PLAYING));
}

/* Handoffs, from the town to the dungeon. */

static void start_both(const char *dungeon)
{
    start(HANDING "room = town\nserver.dungeon = 127.0.0.1:7777, ws://127.0.0.1:7778");
    start(dungeon);
}

/* Gives the client's second connection, once that has had its answer. */
static peer *knock(peer *p)
{
    peer *there = connect_to(&venues[1]);
    say_knock(there, p);
    frames(1);
    return there;
}

static peer *offer_and_knock(peer *p)
{
    DO(here->souls->hand_over(here->souls, p->soul, "dungeon"));
    ASSERT_HEARD(p, "offer ");
    return knock(p);
}

static void pass_on(const peer *from, peer *to)
{
    to->heard[0] = '\0';
    say(to, WIRE_HANDOFF, &from->last[WIRE_HANDOFF]);
}

static void fetch_ticket(const peer *there, peer *p)
{
    pass_on(there, p);
    frames(2);
    ASSERT_HEARD(p, scratch_text("ticket bye:%d ", WIRE_HANDED_OVER));
}

Test(net_admission, a_handoff_carries_the_record_in_a_sealed_ticket_that_works_once)
{
    start_both(HANDING "room = dungeon\njoin_secret_file = secret");
    peer *p = player();
    say_taunt(p, 123456789);
    frames(1);
    peer *there = offer_and_knock(p);
    cr_assert(memmem(p->last[WIRE_HANDOFF].bytes, p->last[WIRE_HANDOFF].count,
                     "\2\016127.0.0.1:7777\023ws:", 20));
    fetch_ticket(there, p);
    ASSERT_CALLS("taunt=123456789 left:1 ");
    cr_assert(soul_count() == 0 && metric("handoffs") == 1);
    const wire_writer *ticket = &p->last[WIRE_HANDOFF];
    cr_assert(!memmem(ticket->bytes, ticket->count, &(int32_t){123456789}, 4));
    pass_on(p, there);
    bring(there, ORR_CONNECTION_PLAYING);
    cr_assert(there->account == p->account && !strcmp(soul_info(there).name, "Ada"));
    assert_text(venues[1].calls, "loadout=1 arriving=123456789 joined:1 ", __LINE__);

    pass_on(p, there);
    ASSERT_REFUSAL(there, WIRE_WRONG_STATE);
    peer *again = knock(p);
    pass_on(p, again);
    ASSERT_BYE(again, WIRE_USED);
    pass_on(p, again = connect_to(&venues[1]));
    ASSERT_BYE(again, WIRE_WRONG_STATE);
    ticket->bytes[50] ^= 1;
    pass_on(p, again = knock(p));
    ASSERT_BYE(again, WIRE_FORGED);
    ASSERT_BYE(resume(p), WIRE_EXPIRED);
    cr_assert(!there->is_closed && !*venues[1].calls);
}

Test(net_admission, an_acceptance_and_a_ticket_are_short_lived)
{
    start_both(HANDING "room = dungeon");
    peer *p = player();
    peer *there = offer_and_knock(p);
    seconds(6);
    pass_on(there, p);
    ASSERT_REFUSAL(p, WIRE_EXPIRED);
    assert_unharmed(p);
    fetch_ticket(there = offer_and_knock(p), p);
    there->heard[0] = '\0';
    seconds(10);
    ASSERT_BYE(there, WIRE_TIMED_OUT);
    pass_on(p, there = knock(p));
    ASSERT_BYE(there, WIRE_USED);
}

Test(net_admission, the_player_stays_if_the_target_is_down_or_unknown)
{
    start(HANDING "server.dungeon = 127.0.0.1:7777");
    peer *p = player();
    DO(here->souls->hand_over(here->souls, p->soul, "moon"));
    ASSERT_CONTAINS(rigs[0]->log, "does not go to \"moon\": the config has no");
    DO(here->flow->travel(here->flow, ORR_TRAVEL(NULL, .swaps_net = true, .server = "dungeon")));
    ASSERT_HEARD(p, "offer ");
    seconds(12);
    wire_put_text(PUT(draft(), "1", WIRE_FAILURE), "no answer");
    say(p, WIRE_HANDOFF, &drafted);
    assert_unharmed(p);
    ASSERT_CONTAINS(rigs[0]->log, "the client says: no answer");
}

Test(net_admission, the_player_stays_if_the_acceptance_is_not_for_this_handoff)
{
    static const char *const cases[][2] = {{HANDING "room = attic", "another [net] room"},
                                           {HANDING "room = dungeon", "for another account"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++, stop()) {
        start_both(cases[i][0]);
        peer *p = player();
        peer *there = offer_and_knock(p);
        pass_on(i ? offer_and_knock(player()) : there, p);
        ASSERT_REFUSAL(p, WIRE_FORGED);
        ASSERT_CONTAINS(rigs[0]->log, cases[i][1]);
        assert_unharmed(p);
    }
    start("");
    ASSERT_BYE(greet(WIRE_KNOCK, text_of("")), WIRE_CLOSED);
}

Test(net_admission, a_knock_needs_a_pass_under_the_targets_own_secret)
{
    scratch_write("other", SECRET "!");
    start_both("room = dungeon\nhandoff_secret_file = other");
    peer *p = player();
    ASSERT_BYE(offer_and_knock(p), WIRE_FORGED);
    ASSERT_BYE(greet(WIRE_KNOCK, text_of("anyone's")), WIRE_FORGED);
    ASSERT_BYE(greet(WIRE_KNOCK, reading(&p->token)), WIRE_FORGED);
    assert_unharmed(p);
}

Test(net_admission, an_account_keeps_one_place_however_often_it_knocks)
{
    start_both(HANDING "room = dungeon\n[flow]\nmax_souls = 2");
    peer *p = player();
    peer *first = offer_and_knock(p);
    ASSERT_HEARD(first, "acceptance ");
    peer *second = knock(p);
    ASSERT_BYE(first, WIRE_REPLACED);
    peer *others = offer_and_knock(player());
    ASSERT_HEARD(others, "acceptance ");
    fetch_ticket(second, p);
}

Test(net_admission, an_acceptance_keeps_a_place_so_that_no_ticket_finds_the_target_full)
{
    start_both(HANDING "room = dungeon\n[flow]\nmax_souls = 2");
    peer *p = player();
    peer *second = player();
    DO(venues[1].souls->join(venues[1].souls, ORR_LOCAL_PLAYER(second->account, "Bot")));
    ASSERT_BYE(offer_and_knock(second), WIRE_DISMISSED);
    peer *there = offer_and_knock(p);
    ASSERT_BYE(offer_and_knock(player()), WIRE_FULL);
    peer *stranger = connect_to(&venues[1]);
    say_hello(stranger, WIRE_JOIN, "", text_of(""));
    ASSERT_BYE(stranger, WIRE_FULL);
    fetch_ticket(there, p);
    pass_on(p, there);
    cr_assert(bring(there, ORR_CONNECTION_PLAYING)->account == p->account);
}

Test(net_admission, a_handoff_survives_an_heir_to_its_owner_id_and_a_drop_at_the_door)
{
    start_both(HANDING "room = dungeon");
    peer *p = bring(greet(WIRE_JOIN, text_of(SECRET)), ORR_CONNECTION_PLAYING);
    say_taunt(p, 5);
    peer *there = offer_and_knock(p);
    pass_on(there, p);
    peer *heir = greet(WIRE_JOIN, text_of(""));
    frames(2);
    ASSERT_HEARD(p, scratch_text("ticket bye:%d ", WIRE_HANDED_OVER));
    cr_assert(orr_owner_id(heir->soul) == orr_owner_id(p->soul));
    pass_on(p, there);
    DO(hang_up(there));
    frames(3);
    say_hello(there = connect_to(&venues[1]), WIRE_JOIN, "", text_of(SECRET));
    bring(there, ORR_CONNECTION_PLAYING);
    ASSERT_CONTAINS(venues[1].calls, "arriving=5 ");
}
