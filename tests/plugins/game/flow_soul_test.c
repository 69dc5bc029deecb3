/* Souls: their comings and goings, records, Bodies, input and messages. */
#include "flow_rig.h"

ORR_TYPE(event_type, orr_soul_event, ORR_FIELD(orr_soul_event, soul, ORR_HANDLE),
         ORR_FIELD(orr_soul_event, account, ORR_U64), ORR_FIELD(orr_soul_event, change, ORR_U32),
         ORR_FIELD(orr_soul_event, reason, ORR_U32));

static orr_reader *reader;

/* The players' side. It notes "sent:NAME=VALUE>OWNERS". */
static orr_status deliver(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)bytes;
    const orr_message *sent = payload;
    char text[64] = "";
    EXPECT(text, true, "%s=%d%s>", sent->info->name, ((const tally *)sent->payload)->value,
           sent->info->is_unreliable ? "?" : "");
    for (uint32_t i = 0; i < sent->to.count; i++)
        EXPECT(text, true, "%u", orr_owner_id(sent->to.souls[i]));
    return note(orr, "sent", text, 0);
}

static orr_status attach_side(orr_context *orr)
{
    return orr->listen(orr, ORR_HOOK_MESSAGE, orr->callback(orr, "deliver"), 0, 0);
}

static const orr_plugin side = {GAME_HEAD("side"), .attach = attach_side,
                                .callbacks =
                                    ORR_TABLE(orr_callback_info, ORR_CALLBACK(deliver, NULL))};

static void start_match(void)
{
    start_with("state = play\ngrace = 50ms\nmax_souls = 4\n", PLUGINS(&game, &side));
    ASSERT_OK(r->orr->subscribe(r->orr, "flow.soul", &event_type, 0, &reader));
}

TestSuite(flow_soul, .init = start_match, .fini = stop, .timeout = 60);

/* The events since the last look, as "CHANGE:ACCOUNT/REASON ". */
static void assert_events(const char *expected)
{
    static const char *const changes[] = {"",        "turned_away", "created", "joined",
                                          "dropped", "resumed",     "left",    "confirmed",
                                          "refused", "lost"};
    char text[512] = "";
    orr_events events;
    ASSERT_OK(r->orr->read(r->orr, reader, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const orr_soul_event *event = (const orr_soul_event *)events.rows + i;
        cr_assert_eq(!event->soul, event->change == ORR_SOUL_TURNED_AWAY);
        EXPECT(text, true, "%s:%u", changes[event->change], (unsigned)event->account);
        EXPECT(text, event->reason, "/%u", event->reason);
        EXPECT(text, true, " ");
    }
    cr_assert(!expected || is(text, expected), "got \"%s\", not \"%s\"", text, expected);
}

Test(flow_soul, one_joins_gets_a_body_and_leaves_and_its_side_hears_of_each_step)
{
    const orr_soul ada = join(70);
    ASSERT_OK(souls->refuse_body(souls, ada, 5));
    const orr_construct body = embody(ada);
    const orr_soul_info info = soul_info(ada);
    cr_assert(info.account == 70 && is(info.name, "Ada") && info.is_local && info.has_joined);
    cr_assert(info.body == body && construct_info(body).soul == ada);
    DO(souls->leave(souls, ada, ORR_FAREWELL_KICKED));
    ASSERT_CALLS("arriving:1 joined:1 create:body confirmed:1 lost:1 left:1 ");
    assert_events("created:70 joined:70 refused:70/5 confirmed:70 lost:70 left:70/2 ");
    cr_assert(construct_info(body).handle && !construct_info(body).soul && !status().souls);
}

Test(flow_soul, the_lowest_owner_id_is_used_again_and_the_old_handle_is_refused)
{
    const orr_soul gone = join(1);
    join(2);
    *record_of("game", gone) = 40;
    DO(souls->leave(souls, gone, ORR_FAREWELL_QUIT));
    const orr_soul next = join(3);
    cr_assert(orr_owner_id(next) == 1 && *record_of("game", next) == 7);
    forget_calls();
    ASSERT_FAILS(souls->set_team(souls, gone, 1), ORR_GONE, "has left");
    ASSERT_FAILS(souls->set_input(souls, gone, &(tally){1}, sizeof(tally)), ORR_GONE, "has left");
    ASSERT_FAILS(souls->send(souls, gone, "score", &(tally){1}, sizeof(tally)), ORR_GONE,
                 "has left");
    ASSERT_OK(souls->say(souls, gone, "taunt", &(tally){1}, sizeof(tally)));
    ASSERT_OK(souls->drop(souls, gone));
    DO(souls->leave(souls, gone, ORR_FAREWELL_QUIT));
    ASSERT_CALLS("");
}

Test(flow_soul, a_player_is_turned_away_if_here_already_or_forbidden_or_there_is_no_room)
{
    for (uint64_t account = 1; account <= 4; account++)
        join(account);
    assert_events(NULL);
    join(1);
    join(5);
    DO(flow->push(flow, ORR_TO("o8")));
    join(6);
    assert_events("turned_away:1/11 turned_away:5/8 turned_away:6/5 ");
    DO(flow->transition(flow, ORR_TO("s10")));
    assert_events("left:4/4 left:3/4 left:2/4 left:1/4 ");
    ASSERT_FAILS(souls->join(souls, ORR_LOCAL_PLAYER(0, "")), ORR_INVALID, "other than 0");
    ASSERT_FAILS(souls->join(souls, ORR_LOCAL_PLAYER(1, scratch_text("%32s", ""))), ORR_LIMIT,
                 "31 bytes");
    ASSERT_FAILS(souls->leave(souls, 1, ORR_FAREWELL_TIMED_OUT), ORR_INVALID, "ORR_FAREWELL_QUIT");
}

Test(flow_soul, a_grace_period_releases_the_body_and_ends_in_exactly_one_leave)
{
    const orr_soul ada = join(1);
    embody(ada);
    forget_calls();
    assert_events(NULL);
    DO(souls->drop(souls, ada));
    DO(souls->drop(souls, ada));
    rig_frames(r, 3);
    ASSERT_CALLS("dropped:1 lost:1 ");
    ASSERT_OK(souls->leave(souls, ada, ORR_FAREWELL_QUIT)); /* just too late */
    rig_frames(r, 10);
    ASSERT_CALLS("left:1 ");
    assert_events("dropped:1 lost:1 left:1/3 ");
}

Test(flow_soul, a_resume_keeps_the_soul_its_team_and_its_record_and_ends_the_grace_period)
{
    const orr_soul ada = join(1);
    *record_of("game", ada) = 40;
    ASSERT_OK(souls->set_team(souls, ada, 2));
    DO(souls->drop(souls, ada));
    rig_frames(r, 3);
    cr_assert(soul_info(ada).is_dropped && join(1) == ada);
    rig_frames(r, 10);
    ASSERT_CALLS("arriving:1 joined:1 dropped:1 resumed:1 ");
    cr_assert(soul_info(ada).team == 2 && *record_of("game", ada) == 40);
}

/* Owner 1 gets none, 2 gets 100 ms and 3 gets for ever. */
static orr_status grant_grace(orr_context *orr, const char *call, uint64_t soul)
{
    static const int64_t graces_ns[] = {0, 0, 100 * ORR_MILLISECOND, INT64_MAX};
    const orr_souls *own = ((const game_self *)orr->self)->souls;
    if (is(call, "left"))
        cr_assert_eq(soul_info(soul).farewell, ORR_FAREWELL_TIMED_OUT);
    return is(call, "dropped") ? own->set_grace(own, soul, graces_ns[orr_owner_id(soul)]) : ORR_OK;
}

Test(flow_soul, the_mode_sets_the_grace_period)
{
    for (uint64_t account = 1; account <= 3; account++)
        ASSERT_FAILS(souls->set_grace(souls, join(account), 0), ORR_REFUSED, "is not dropped");
    meddle = grant_grace;
    for (uint64_t account = 1; account <= 3; account++)
        ASSERT_OK(souls->drop(souls, soul_of(account)));
    forget_calls();
    rig_frames(r, 10);
    ASSERT_CALLS("dropped:1 dropped:2 dropped:3 left:1 ");
    rig_frames(r, 1);
    ASSERT_CALLS("left:2 ");
    rig_frames(r, 100);
    ASSERT_FAILS(souls->set_grace(souls, soul_of(3), -1), ORR_INVALID, "0 or more");
}

static orr_status hold_twice(orr_context *orr, const char *call, uint64_t soul)
{
    const orr_souls *own = ((const game_self *)orr->self)->souls;
    for (int i = 0; i < 2 && is(call, "arriving"); i++)
        ORR_TRY(own->hold(own, soul));
    return ORR_OK;
}

Test(flow_soul, one_that_is_held_joins_once_each_hold_is_approved_and_it_is_connected)
{
    meddle = hold_twice;
    const orr_soul ada = join(1);
    ASSERT_FAILS(souls->claim_body(souls, ada, create("body")), ORR_REFUSED, "has not joined");
    ASSERT_OK(souls->approve(souls, ada));
    ASSERT_OK(souls->say(souls, ada, "taunt", &(tally){1}, sizeof(tally)));
    rig_frames(r, 3);
    DO(souls->drop(souls, ada));
    ASSERT_OK(souls->approve(souls, ada));
    ASSERT_FAILS(souls->approve(souls, ada), ORR_REFUSED, "is not being held");
    rig_frames(r, 2);
    ASSERT_CALLS("arriving:1 create:body ");
    join(1);
    ASSERT_FAILS(souls->hold(souls, ada), ORR_REFUSED, "has joined already");
    const orr_soul bob = join(2);
    ASSERT_OK(souls->approve(souls, bob));
    DO(souls->approve(souls, bob));
    rig_frames(r, 1);
    ASSERT_CALLS("joined:1 arriving:2 joined:2 ");
}

static orr_status kick(orr_context *orr, const char *call, uint64_t soul)
{
    const orr_souls *own = ((const game_self *)orr->self)->souls;
    return is(call, "arriving") ? own->leave(own, soul, ORR_FAREWELL_KICKED) : ORR_OK;
}

Test(flow_soul, one_that_is_kicked_as_it_arrives_never_joins)
{
    meddle = kick;
    join(1);
    rig_frames(r, 2);
    ASSERT_CALLS("arriving:1 ");
    assert_events("created:1 left:1/2 ");
}

Test(flow_soul, one_that_is_dropped_as_the_mode_changes_arrives_when_it_resumes)
{
    DO(souls->drop(souls, join(1)));
    forget_calls();
    DO(flow->transition(flow, ORR_TO("play", .mode = "race")));
    ASSERT_CALLS("closing:yard left:1 end:duel exit:play begin:race opened:yard enter:play ");
    join(1);
    ASSERT_CALLS("arriving:1 joined:1 ");
}

Test(flow_soul, a_body_has_one_soul_and_a_soul_one_body)
{
    const orr_soul ada = join(1), bob = join(2);
    const orr_construct body = embody(ada), spare = create("body");
    ASSERT_FAILS(souls->claim_body(souls, ada, spare), ORR_REFUSED, "release that first");
    ASSERT_FAILS(souls->claim_body(souls, bob, body), ORR_REFUSED, "another Soul's Body");
    forget_calls();
    ASSERT_OK(souls->release_body(souls, ada));
    ASSERT_OK(souls->release_body(souls, ada));
    ASSERT_OK(souls->claim_body(souls, bob, body));
    ASSERT_OK(constructs->destroy(constructs, body));
    ASSERT_CALLS("lost:1 confirmed:2 lost:2 destroy:body ");
    ASSERT_FAILS(souls->claim_body(souls, bob, body), ORR_GONE, "destroyed");
    DO(souls->drop(souls, bob));
    ASSERT_FAILS(souls->claim_body(souls, bob, spare), ORR_REFUSED, "is dropped");
}

static void assert_inputs(const char *first, const char *second)
{
    const char *expected =
        scratch_text("tick:state %stick:body %stick:body tick:mode ", first, second);
    forget_calls();
    notes_ticks = true;
    rig_frames(r, 1);
    ASSERT_CALLS(expected);
}

Test(flow_soul, input_steers_its_own_body_until_the_next_and_a_drop_clears_it)
{
    const orr_soul ada = join(1), bob = join(2);
    const orr_construct first = embody(bob), second = create("body");
    ASSERT_OK(souls->set_input(souls, ada, &(tally){10}, sizeof(tally)));
    ASSERT_OK(souls->set_input(souls, bob, &(tally){20}, sizeof(tally)));
    assert_inputs("input:20 ", "");
    ASSERT_OK(souls->claim_body(souls, ada, second));
    assert_inputs("input:20 ", "input:10 ");
    DO(souls->drop(souls, bob));
    ASSERT_OK(souls->set_input(souls, bob, &(tally){30}, sizeof(tally)));
    ASSERT_OK(souls->claim_body(souls, join(2), first));
    assert_inputs("input:7 ", "input:10 ");
    ASSERT_FAILS(souls->set_input(souls, ada, "x", 1), ORR_INVALID, "has 4 bytes, not 1");
    DO(flow->travel(flow, ORR_TRAVEL(NULL, .mode = "race")));
    ASSERT_FAILS(souls->set_input(souls, ada, "x", 1), ORR_CLOSED, "has an .input");
}

Test(flow_soul, a_message_goes_to_one_a_team_or_all_but_not_to_the_dropped)
{
    for (uint32_t account = 1; account <= 4; account++)
        ASSERT_OK(souls->set_team(souls, join(account), 1 + account % 2));
    DO(souls->drop(souls, soul_of(4)));
    forget_calls();
    const orr_audience audiences[] = {soul_of(2),  soul_of(4),  ORR_TEAM(2),
                                      ORR_TEAM(1), ORR_TEAM(9), ORR_EVERYONE};
    for (int32_t i = 0; i < 6; i++)
        ASSERT_OK(
            souls->send(souls, audiences[i], i ? "score" : "taunt", &(tally){i}, sizeof(tally)));
    ASSERT_CALLS("sent:taunt=0>2 sent:score=2?>13 sent:score=3?>2 sent:score=5?>123 ");
    orr_soul_list team;
    ASSERT_OK(souls->list(souls, ORR_TEAM(1), &team));
    cr_assert(team.count == 2 && team.souls[1] == soul_of(4));
    ASSERT_FAILS(souls->send(souls, ORR_EVERYONE, "score", "x", 1), ORR_INVALID, "4 bytes, not 1");
    ASSERT_FAILS(souls->send(souls, ORR_EVERYONE, "ready", NULL, 0), ORR_NOT_FOUND, "\"ready\"");
}

Test(flow_soul, what_is_said_is_received_in_order_while_its_rules_are_in_force)
{
    const orr_soul ada = join(1);
    ASSERT_FAILS(souls->say(souls, ada, "taunt", NULL, sizeof(tally)), ORR_INVALID,
                 "4 bytes, not 0");
    ASSERT_FAILS(souls->say(souls, ada, "score", &(tally){1}, sizeof(tally)), ORR_REFUSED,
                 "no .receive");
    ASSERT_OK(souls->say(souls, ada, "taunt", &(tally){1}, sizeof(tally)));
    ASSERT_OK(souls->say(souls, ada, "taunt", &(tally){2}, sizeof(tally)));
    ASSERT_OK(flow->transition(flow, ORR_TO("play", .mode = "party")));
    DO(souls->say(souls, ada, "taunt", &(tally){3}, sizeof(tally)));
    ASSERT_CONTAINS(calls, "joined:1 heard:1 heard:2 closing:yard ");
    cr_assert(!strstr(calls, "heard:3"));
    forget_calls();
    DO(souls->say(souls, ada, "ready", NULL, 0));
    ASSERT_CALLS("heard:-1 ");
}

static orr_status verdict;

static orr_status judge(orr_context *orr, const char *call, uint64_t soul)
{
    (void)soul;
    return is(call, "heard") ? orr->fail(orr, verdict, "no good") : ORR_OK;
}

Test(flow_soul, a_bad_message_is_dropped_and_any_other_failure_fails_the_frame)
{
    static const orr_status verdicts[] = {ORR_INVALID, ORR_REFUSED, ORR_GONE};
    const orr_soul ada = join(1);
    meddle = judge;
    for (int i = 0; i < 3; i++) {
        verdict = verdicts[i];
        DO(souls->say(souls, ada, "taunt", &(tally){1}, sizeof(tally)));
    }
    cr_assert_eq(rig_metric(r, "flow", "bad_messages"), 3);
    verdict = ORR_FAILED;
    ASSERT_OK(souls->say(souls, ada, "taunt", &(tally){1}, sizeof(tally)));
    ASSERT_FAILS(orr_kernel_run(r->kernel, 1, ORR_RUN_FAST), ORR_FAILED,
                 "in Idle: plugin \"game\": no good");
}

static int32_t read_late;

static orr_status declare(orr_context *orr)
{
    const orr_souls *own = ((const game_self *)orr->self)->souls;
    ORR_TRY(own->declare_record(own, &tally_type));
    ASSERT_FAILS(own->declare_record(own, &tally_type), ORR_INVALID, "one record");
    return ORR_OK;
}

static orr_status read_record(orr_context *orr)
{
    const orr_souls *own = ((const game_self *)orr->self)->souls;
    const tally *record = NULL;
    ORR_TRY(soul_of(2) ? own->record(own, soul_of(2), &record) : ORR_OK);
    read_late = record ? record->value : 0;
    return ORR_OK;
}

Test(flow_soul, a_plugin_that_comes_late_can_read_its_records_in_any_phase)
{
    static const orr_plugin late = {GAME_HEAD("late"), .attach = declare,
                                    .on_frame_init = read_record};
    static const orr_plugin brief = {GAME_HEAD("brief"), .lifetime = ORR_SCOPE_LEVEL,
                                     .attach = declare, .on_frame_init = read_record};
    stop();
    start_with("state = play\n[plugins]\nlate = off\nbrief = off\n", PLUGINS(&game, &late, &brief));
    join(1);
    *record_of("game", join(2)) = 40;
    DO(RIG_APPLY(r, SET("plugins.late=on")));
    cr_assert_eq(read_late, 7);
    DO(RIG_APPLY(r, SET("plugins.late=off"), SET("plugins.brief=on")));
    join(3);
    *record_of("brief", soul_of(2)) = 50;
    DO(flow->travel(flow, ORR_TRAVEL(NULL)));
    cr_assert_eq(read_late, 7);
    ASSERT_FAILS(souls->record(souls, soul_of(2), &(tally *){0}), ORR_INVALID, "has no record");
}

Test(flow_soul, each_is_found_by_its_account_and_takes_the_least_owner_id_however_they_churn)
{
    orr_soul known[97] = {0};
    bool is_taken[98] = {true};
    uint64_t seed = 5;
    stop();
    start_playing();
    for (int turn = 0; turn < 1500; turn++) {
        const uint64_t who = rig_random(&seed, 97);
        const uint64_t account = (who + 1) << 40;
        cr_assert_eq(soul_of(account), known[who]);
        if (known[who]) {
            DO(souls->leave(souls, known[who], ORR_FAREWELL_QUIT));
            is_taken[orr_owner_id(known[who])] = false;
            known[who] = 0;
        } else {
            bool *least = memchr(is_taken, false, sizeof is_taken);
            known[who] = join(account);
            cr_assert_eq(orr_owner_id(known[who]), least - is_taken);
            *least = true;
        }
        if (turn % 500 == 250) /* which empties the caches */
            ASSERT_OK(RIG_APPLY(r, SWAP("flow")));
        forget_calls();
    }
}
