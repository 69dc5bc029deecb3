/* Souls whose side loads levels, and which an observer speaks for, as a network does. */
#include "flow_rig.h"

TestSuite(flow_remote, .fini = stop, .timeout = 60);

typedef struct outfit {
    bool is_bold;
    int32_t value;
} outfit;

ORR_TYPE(outfit_type, outfit, ORR_FIELD(outfit, is_bold, ORR_BOOL),
         ORR_FIELD(outfit, value, ORR_I32, .initial = 7));

static orr_soul ada;
static void (*at_commit)(const orr_souls *own); /* once */

static orr_status equip(orr_context *orr, orr_soul soul, const void *loadout)
{
    const int32_t value = ((const outfit *)loadout)->value;
    ORR_TRY(note_number(orr, "ready", value, soul));
    return value < 0 ? orr->fail(orr, ORR_INVALID, "on purpose") : ORR_OK;
}

static orr_status attach_league(orr_context *orr)
{
    static const orr_message_info messages[] = {
        ORR_MESSAGE("taunt", 129, &tally_type, .receive = hear),
        ORR_MESSAGE("cheer", 128, NULL),
        {0}};
    static const orr_mixin used[] = {ORR_MIXIN("a", NULL), {0}};
    ORR_RULES(league, .name = "league", .messages = messages, .input = &tally_type,
              .loadout = &outfit_type, .on_level_ready = equip, NOTED(mode));
    ORR_RULES(cup, .name = "cup", .messages = messages, .mixins = used, .input = &outfit_type);
    const orr_flow *own = ((const game_self *)orr->self)->flow;
    ORR_TRY(own->add_mode(own, &cup));
    return own->add_mode(own, &league);
}

static orr_status commit(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    if (at_commit)
        at_commit(((const game_self *)orr->self)->souls);
    at_commit = NULL;
    return ORR_OK;
}

static orr_status attach_relay(orr_context *orr)
{
    return orr->listen(orr, ORR_HOOK_COMMIT, orr->callback(orr, "commit"), 0, 0);
}

static const orr_plugin league = {GAME_HEAD("league"), .attach = attach_league};
static const orr_plugin relay = {
    GAME_HEAD("relay"), .flags = ORR_PLUGIN_OBSERVER,
    .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(commit, NULL)), .attach = attach_relay};

static const orr_player remote = {sizeof remote, .account = 1, .loads_levels = true};

static void start_league(const char *more)
{
    start_with(scratch_text("state = play\nmode = league\n%s", more),
               PLUGINS(&game, &league, &relay));
    DO(souls->join(souls, &remote));
    ada = soul_of(1);
}

static void load(int32_t value)
{
    DO(souls->level_ready(souls, ada, status().stage, &(outfit){.value = value}, sizeof(outfit)));
}

static void enter(void)
{
    DO(souls->enter(souls, ada, status().stage));
}

static void start_joined(const char *more)
{
    start_league(more);
    load(1);
    enter();
    forget_calls();
}

static orr_status hold_arrivals(orr_context *orr, const char *call, uint64_t soul)
{
    const orr_souls *own = ((const game_self *)orr->self)->souls;
    return is(call, "arriving") ? own->hold(own, soul) : ORR_OK;
}

Test(flow_remote, it_arrives_once_it_has_the_level_and_joins_once_it_has_entered)
{
    start_league("");
    enter();
    DO(souls->level_ready(souls, ada, status().stage - 1, NULL, 0));
    ASSERT_CALLS("");
    cr_assert(soul_info(ada).loads_levels && !soul_info(ada).is_approved);
    load(3);
    ASSERT_CALLS("ready:3 arriving:1 ");
    DO(souls->enter(souls, ada, status().stage + 1));
    cr_assert(soul_info(ada).is_approved && !soul_info(ada).has_joined);
    enter();
    ASSERT_CALLS("joined:1 ");
    cr_assert(soul_info(ada).is_approved);
}

Test(flow_remote, one_that_is_held_is_not_approved_and_one_that_loads_nothing_has_no_loadout)
{
    start_league("");
    meddle = hold_arrivals;
    load(1);
    enter();
    cr_assert(!soul_info(ada).is_approved && !soul_info(ada).has_joined);
    meddle = NULL;
    DO(souls->approve(souls, ada));
    rig_frames(r, 1);
    ada = join(2);
    load(1);
    ASSERT_CALLS("ready:1 arriving:1 joined:1 arriving:2 joined:2 ");
}

Test(flow_remote, an_unsound_loadout_gives_the_initial_values_and_a_rejected_one_a_kick)
{
    static const char junk[5000] = {2};
    start_joined("");
    DO(souls->level_ready(souls, ada, status().stage, NULL, 0));
    cr_assert(rig_metric(r, "flow", "bad_messages") == 0);
    DO(souls->level_ready(souls, ada, status().stage, junk, sizeof(outfit)));
    DO(souls->level_ready(souls, ada, status().stage, junk, 3));
    DO(souls->level_ready(souls, ada, status().stage, junk, sizeof junk));
    cr_assert(rig_metric(r, "flow", "bad_messages") == 3);
    load(-1);
    ASSERT_CALLS("ready:7 ready:7 ready:7 ready:7 ready:-1 left:1 ");
    cr_assert(!soul_of(1));
}

Test(flow_remote, once_joined_it_stays_so_until_the_mode_ends)
{
    start_joined("");
    DO(flow->travel(flow, ORR_TRAVEL(NULL)));
    forget_calls();
    load(2);
    DO(souls->drop(souls, ada));
    DO(souls->join(souls, &remote));
    ASSERT_CALLS("ready:2 dropped:1 resumed:1 ");
    DO(flow->travel(flow, ORR_TRAVEL(NULL, .kind = ORR_KEEP_SOULS)));
    rig_frames(r, 2);
    cr_assert(strstr(calls, "left:1") && !strstr(calls, "arriving") && !soul_info(ada).is_approved);
    forget_calls();
    load(3);
    enter();
    ASSERT_CALLS("ready:3 arriving:1 joined:1 ");
}

Test(flow_remote, before_it_has_joined_a_travel_or_a_drop_has_it_load_again)
{
    start_league("");
    meddle = hold_arrivals;
    load(1);
    enter();
    DO(flow->travel(flow, ORR_TRAVEL(NULL)));
    DO(souls->approve(souls, ada));
    enter();
    load(2);
    DO(souls->drop(souls, ada));
    DO(souls->join(souls, &remote));
    enter();
    cr_assert(!soul_info(ada).has_joined);
    DO(souls->drop(souls, ada));
    cr_assert(join(1) == ada && soul_info(ada).has_joined && !soul_info(ada).loads_levels);
}

Test(flow_remote, while_no_mode_runs_a_level_ready_does_nothing)
{
    start_league("");
    DO(flow->transition(flow, ORR_TO("play", .mode = "")));
    load(1);
    DO(flow->transition(flow, ORR_TO("play", .mode = "league")));
    enter();
    cr_assert(!strstr(calls, "ready") && !strstr(calls, "arriving"));
}

static void visit_briefly(const orr_souls *own)
{
    const uint64_t stage = status().stage;
    ASSERT_OK(own->level_ready(own, ada, stage, NULL, 0));
    ASSERT_OK(own->say(own, ada, "taunt", &(tally){1}, sizeof(tally)));
    ASSERT_OK(own->enter(own, ada, stage));
    ASSERT_OK(own->say(own, ada, "taunt", &(tally){2}, sizeof(tally)));
    ASSERT_OK(own->leave(own, ada, ORR_FAREWELL_QUIT));
    ASSERT_OK(own->say(own, ada, "taunt", &(tally){3}, sizeof(tally)));
}

Test(flow_remote, what_is_posted_at_a_commit_is_done_in_order_before_the_next_frame)
{
    start_league("");
    at_commit = visit_briefly;
    rig_frames(r, 2);
    ASSERT_CALLS("ready:7 arriving:1 joined:1 heard:2 left:1 ");
}

Test(flow_remote, while_the_mode_is_paused_after_a_fault_it_all_waits_in_order)
{
    start_league("[kernel]\non_fault = recover\n[plugins]\nrecover = on\n");
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_PAUSE, .name = "league")));
    ASSERT_OK(souls->level_ready(souls, ada, status().stage, NULL, 0));
    ASSERT_OK(souls->enter(souls, ada, status().stage));
    ASSERT_OK(souls->steer(souls, ada, &(tally){5}, sizeof(tally), 4));
    rig_frames(r, 3);
    ASSERT_CALLS("");
    DO(RIG_APPLY(r, SWAP("league", .plugin = &league)));
    ASSERT_CALLS("ready:7 arriving:1 joined:1 ");
    cr_assert_eq(soul_info(ada).lag_frames, 4);
}

static void push_stick(const orr_souls *own)
{
    ASSERT_OK(own->steer(own, ada, &(tally){5}, sizeof(tally), 3));
}

Test(flow_remote, an_input_that_is_posted_at_a_commit_steers_the_next_frame)
{
    start_joined("");
    embody(ada);
    at_commit = push_stick;
    rig_frames(r, 1);
    notes_ticks = true;
    rig_frames(r, 1);
    cr_assert(strstr(calls, "input:5") && soul_info(ada).lag_frames == 3);
    DO(souls->steer(souls, ada, "?", 1, 9));
    cr_assert(!strstr(calls, "input:7") && rig_metric(r, "flow", "bad_messages") == 1);
    DO(souls->steer(souls, ada, NULL, 0, 2));
    cr_assert(strstr(calls, "input:7") && soul_info(ada).lag_frames == 2);
    DO(souls->drop(souls, ada));
    cr_assert_eq(soul_info(ada).lag_frames, 0);
}

Test(flow_remote, the_padding_of_what_waits_is_not_hashed)
{
    uint64_t hashes[2];
    for (int filler = 0; filler < 2; filler++) {
        outfit padded;
        memset(&padded, filler, sizeof padded);
        padded.is_bold = true;
        padded.value = 1;
        stop();
        start_league("");
        ASSERT_OK(souls->level_ready(souls, ada, status().stage, &padded, sizeof padded));
        hashes[filler] = rig_hash(r);
    }
    cr_assert_eq(hashes[0], hashes[1]);
}

static uint64_t latest_stage;

static orr_status check_stage(orr_context *orr, const char *call, uint64_t subject)
{
    (void)orr;
    (void)subject;
    if (is(call, "begin") || is(call, "end") || is(call, "opened")) {
        cr_assert(status().stage > latest_stage || is(call, "opened"), "%s", calls);
        latest_stage = status().stage;
    }
    return ORR_OK;
}

Test(flow_remote, the_stage_grows_with_each_level_and_mode_and_with_nothing_else)
{
    start_with("state = menu\n", PLUGINS(&game));
    cr_assert_eq(status().stage, 1);
    const orr_destination *const changes[] = {ORR_TO("s1"),
                                              ORR_TO("play"),
                                              ORR_TO("play", .mode = "race"),
                                              ORR_TO("play", .mode = ""),
                                              ORR_TO("play", .level = "cave"),
                                              ORR_TO("menu")};
    for (size_t i = 0; i < sizeof changes / sizeof(const orr_destination *); i++) {
        const uint64_t before = status().stage;
        DO(flow->transition(flow, changes[i]));
        const uint64_t after = status().stage;
        DO(flow->push(flow, ORR_TO("hud")));
        DO(flow->pop(flow));
        cr_assert(after > before && status().stage == after, "%zu", i);
    }
    DO(flow->transition(flow, ORR_TO("play", .mode = "duel")));
    latest_stage = status().stage;
    meddle = check_stage;
    DO(flow->travel(flow, ORR_TRAVEL(NULL, .kind = ORR_KEEP_SOULS)));
}

Test(flow_remote, the_status_tells_how_many_more_could_join)
{
    start_league("max_souls = 3\n");
    cr_assert_eq(status().vacancies, 2);
    DO(flow->push(flow, ORR_TO("o8")));
    cr_assert_eq(status().vacancies, 0);
}

Test(flow_remote, the_protocol_is_that_of_the_running_mode)
{
    orr_protocol p = {.size = sizeof p};
    start_league("");
    ASSERT_OK(flow->protocol(flow, &p));
    cr_assert(p.message_count == 2 && p.input == &tally_type && p.loadout == &outfit_type);
    DO(flow->transition(flow, ORR_TO("play", .mode = "cup")));
    ASSERT_OK(flow->protocol(flow, &p));
    cr_assert(p.message_count == 3 && is(p.messages[0]->name, "ready") && !p.loadout);
    cr_assert(p.messages[1]->number == 129 && p.messages[2]->number == 128);
    DO(flow->transition(flow, ORR_TO("menu")));
    ASSERT_OK(flow->protocol(flow, &p));
    cr_assert(!p.message_count && !p.input);
}
