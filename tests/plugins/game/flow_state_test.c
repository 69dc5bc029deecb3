/* The stack of states, modes and their mixins, refusals, and the config. */
#include "flow_rig.h"

TestSuite(flow_state, .fini = stop, .timeout = 60);

static unsigned implied(unsigned set)
{
    return set & LEVEL ? set | WORLD : set;
}

/* Checks the way between two sets of requirements. `left` and `entered` are the states' calls. */
static void assert_passage(unsigned from, unsigned to, bool had_soul, bool has_soul,
                           const char *left, const char *entered)
{
    const unsigned ends = implied(from) & ~implied(to);
    const unsigned begins = implied(to) & ~implied(from);
    char text[512] = "";
    EXPECT(text, ends & LEVEL, "closing:yard ");
    EXPECT(text, had_soul && implied(from) & WORLD && (!has_soul || ends & WORLD), "left:1 ");
    EXPECT(text, ends & WORLD, "end:duel ");
    EXPECT(text, ends & LEVEL, "close:Level ");
    EXPECT(text, ends & WORLD, "close:World ");
    EXPECT(text, ends & NET, "close:net ");
    EXPECT(text, left, "exit:%s ", left);
    EXPECT(text, begins & NET, "open:net ");
    EXPECT(text, begins & WORLD, "open:World ");
    EXPECT(text, begins & LEVEL, "open:Level ");
    EXPECT(text, begins & WORLD, "begin:duel ");
    EXPECT(text, begins & LEVEL, "opened:yard ");
    EXPECT(text, true, "%s:%s ", entered, top());
    EXPECT(text, has_soul && begins & WORLD, "arriving:1 joined:1 ");
    ASSERT_CALLS(text);
    const orr_flow_status now = status();
    cr_assert(now.has_world == !!(implied(to) & WORLD) && !now.level == !(to & LEVEL));
    cr_assert(now.has_net == !!(to & NET) && now.souls == has_soul && !now.mode == !now.has_world);
}

/* Enters a state afresh, and says whether a Soul could join it. */
static bool begin_in(unsigned set)
{
    DO(flow->transition(flow, ORR_TO(set_name(false, set), .ends_session = true)));
    const bool has_soul = join(1);
    cr_assert_eq(has_soul, !(set & FORBIDS));
    forget_calls();
    return has_soul;
}

Test(flow_state, a_transition_between_any_two_sets_of_requirements_keeps_the_order)
{
    start_playing();
    for (unsigned pair = 0; pair < SETS * SETS; pair++) {
        const unsigned from = pair / SETS, to = pair % SETS;
        const bool had_soul = begin_in(from);
        DO(flow->transition(flow, ORR_TO(set_name(false, to))));
        assert_passage(from, to, had_soul, had_soul && !(to & FORBIDS), set_name(false, from),
                       "enter");
        cr_assert(status().depth == 1 && is(top(), set_name(false, to)));
    }
}

Test(flow_state, a_push_ends_what_it_does_not_need_and_the_pop_makes_that_anew)
{
    start_playing();
    for (unsigned pair = 0; pair < SETS * SETS; pair++) {
        const unsigned under = pair / SETS, over = pair % SETS;
        const bool had_soul = begin_in(under);
        DO(flow->push(flow, ORR_TO(set_name(false, over))));
        assert_passage(under, over, had_soul, had_soul && !(over & FORBIDS), NULL, "enter");
        const bool has_soul = join(1);
        forget_calls();
        DO(flow->pop(flow));
        assert_passage(over, under, has_soul, has_soul && !(under & FORBIDS), set_name(false, over),
                       "uncovered");
        cr_assert(is(top(), set_name(false, under)));
    }
}

Test(flow_state, an_overlay_adds_its_needs_and_ends_nothing_under_it)
{
    start_playing();
    for (unsigned pair = 0; pair < SETS * SETS; pair++) {
        const unsigned under = pair / SETS, over = pair % SETS, next = (over * 7 + under) % SETS;
        const bool has_soul = begin_in(under);
        DO(flow->push(flow, ORR_TO(set_name(true, over))));
        assert_passage(under, under | over, has_soul, has_soul, NULL, "enter");
        if ((under | over) & FORBIDS)
            cr_assert(!join(2));
        DO(flow->transition(flow, ORR_TO(set_name(true, next))));
        assert_passage(under | over, under | next, has_soul, has_soul, set_name(true, over),
                       "enter");
        DO(flow->pop(flow));
        assert_passage(under | next, under, has_soul, has_soul, set_name(true, next), "uncovered");
    }
}

Test(flow_state, a_transition_takes_the_overlays_with_it_and_leaves_what_is_covered)
{
    start_with("state = menu\n", PLUGINS(&game));
    ASSERT_OK(flow->push(flow, ORR_TO("s1")));
    ASSERT_OK(flow->push(flow, ORR_TO("hud")));
    DO(flow->push(flow, ORR_TO("pause")));
    forget_calls();
    DO(flow->transition(flow, ORR_TO("play")));
    ASSERT_CALLS("exit:pause exit:hud exit:s1 open:Level opened:yard enter:play ");
    cr_assert(status().depth == 2 && is(status().states[0], "menu") && !status().is_paused);
}

Test(flow_state, a_pop_goes_back_to_the_level_and_the_mode_that_were_covered)
{
    start_playing();
    DO(flow->push(flow, ORR_TO("s2", .level = "cave", .mode = "race")));
    ASSERT_CALLS("closing:yard end:duel close:Level open:Level create:door begin:race opened:cave "
                 "enter:s2 ");
    DO(flow->pop(flow));
    ASSERT_CALLS("closing:cave end:race destroy:door close:Level exit:s2 open:Level begin:duel "
                 "opened:yard uncovered:play ");
}

Test(flow_state, a_pause_stops_the_world_the_mode_and_the_states_under_it)
{
    start_playing();
    embody(join(1));
    create("stats");
    create("door");
    DO(flow->push(flow, ORR_TO("hud")));
    forget_calls();
    notes_ticks = true;
    const int64_t time_ns = r->orr->scope_time_ns(r->orr, ORR_SCOPE_LEVEL);
    DO(flow->push(flow, ORR_TO("pause")));
    ASSERT_CALLS("enter:pause tick:pause tick:stats ");
    DO(flow->push(flow, ORR_TO("o0")));
    ASSERT_CALLS("enter:o0 tick:pause tick:overlay tick:stats ");
    cr_assert(status().is_paused && r->orr->scope_time_ns(r->orr, ORR_SCOPE_LEVEL) == time_ns);
    ASSERT_OK(flow->pop(flow));
    DO(flow->pop(flow));
    ASSERT_CALLS("exit:o0 uncovered:pause exit:pause uncovered:hud tick:state tick:overlay input:7 "
                 "tick:body tick:stats tick:door tick:mode ");
    cr_assert_gt(r->orr->scope_time_ns(r->orr, ORR_SCOPE_LEVEL), time_ns);
}

Test(flow_state, mixins_hear_of_beginnings_before_the_mode_and_of_ends_after_it)
{
    start_with("state = menu\nmode = party\n", PLUGINS(&game));
    const orr_soul ada = join(1);
    DO(flow->transition(flow, ORR_TO("play")));
    embody(ada);
    ASSERT_CALLS("exit:menu open:World open:Level b.begin:party a.begin:party begin:party "
                 "b.opened:yard a.opened:yard opened:yard enter:play b.arriving:1 a.arriving:1 "
                 "arriving:1 b.joined:1 a.joined:1 joined:1 create:body b.confirmed:1 "
                 "a.confirmed:1 confirmed:1 ");
    DO(flow->transition(flow, ORR_TO("play", .mode = "race")));
    ASSERT_CALLS("closing:yard a.closing:yard b.closing:yard lost:1 a.lost:1 b.lost:1 left:1 "
                 "a.left:1 b.left:1 end:party a.end:party b.end:party exit:play begin:race "
                 "opened:yard enter:play arriving:1 joined:1 ");
}

static orr_status tell_name(orr_context *orr, const char **name)
{
    *name = orr->name;
    return ORR_OK;
}

Test(flow_state, a_mixin_gets_its_options_and_its_answers_from_the_running_mode)
{
    a_options options;
    const char *name = NULL;
    start_with("state = play\nmode = party\n", PLUGINS(&game));
    ASSERT_OK(flow->options(flow, "a", &options, sizeof options));
    ASSERT_OK(ORR_ASK(flow, tell_name, &name));
    cr_assert(options.level == 3 && is(name, "game"));
    DO(flow->transition(flow, ORR_TO("play", .mode = "")));
    ASSERT_FAILS(flow->options(flow, "a", &options, sizeof options), ORR_CLOSED, "\"a\"");
    ASSERT_FAILS(ORR_ASK(flow, tell_name, &name), ORR_CLOSED, "no mode is running");
    cr_assert_eq(options.level, 0);
}

Test(flow_state, a_request_in_a_frame_waits_for_its_end)
{
    start_with("state = menu\n", PLUGINS(&game));
    ASSERT_OK(orr_kernel_begin_frame(r->kernel, NULL, NULL));
    ASSERT_OK(flow->push(flow, ORR_TO("hud")));
    ASSERT_OK(orr_kernel_end_frame(r->kernel));
    ASSERT_CALLS("");
    rig_frames(r, 1);
    ASSERT_CALLS("enter:hud ");
}

Test(flow_state, a_level_goes_live_after_load_frames_and_later_requests_wait_behind_it)
{
    start_with("state = play\nload_frames = 3\n", PLUGINS(&game));
    cr_assert(is(status().level, "yard"), "the first level is not waited for");
    ASSERT_OK(flow->travel(flow, ORR_TRAVEL("cave")));
    ASSERT_OK(flow->push(flow, ORR_TO("hud")));
    rig_frames(r, 3);
    ASSERT_CALLS("");
    cr_assert_eq(status().requests, 2);
    rig_frames(r, 1);
    ASSERT_CALLS("closing:yard close:Level open:Level create:door opened:cave enter:hud ");
    cr_assert(rig_metric(r, "flow", "travels") == 1 && rig_metric(r, "flow", "transitions") == 2);
}

/* Refusals. */

Test(flow_state, a_name_that_there_is_not_fails_at_once)
{
    start_playing();
    const uint64_t hash = rig_hash(r);
    ASSERT_FAILS(flow->transition(flow, ORR_TO("plai")), ORR_NOT_FOUND,
                 "state \"plai\"; there are: hud, menu, ");
    ASSERT_FAILS(flow->push(flow, ORR_TO("play", .mode = "golf")), ORR_NOT_FOUND, "mode \"golf\"");
    ASSERT_FAILS(flow->travel(flow, ORR_TRAVEL("moon")), ORR_NOT_FOUND,
                 "no [level] file.moon; there are: cave, yard");
    ASSERT_FAILS(flow->travel(flow, ORR_TRAVEL(NULL, .mode = "lacking")), ORR_NOT_FOUND,
                 "uses the mixin \"chat\"");
    ASSERT_FAILS(flow->push(flow, ORR_TO("Play")), ORR_INVALID, "cannot name a state");
    ASSERT_FAILS(flow->push(flow, NULL), ORR_INVALID, "cannot name a state");
    ASSERT_FAILS(flow->travel(flow, NULL), ORR_INVALID, "the travel is null");
    ASSERT_FAILS(flow->travel(flow, ORR_TRAVEL(NULL, .kind = 3)), ORR_INVALID, "no such .kind");
    ASSERT_FAILS(flow->travel(flow, ORR_TRAVEL(NULL, .survivors = 5)), ORR_INVALID, ".survivors");
    cr_assert_eq(rig_hash(r), hash);
}

/* `now` has the count of refusals. */
static void add_block_hash(void *sum, const orr_block_view *view)
{
    uint64_t hash = 0;
    if (!is(view->info->name, "now") || !is(view->plugin, "flow"))
        ASSERT_OK(r->reflect->hash_block(r->reflect, view->block, &hash));
    *(uint64_t *)sum += hash;
}

static void assert_refused(orr_status asked, const char *why)
{
    const double refused = rig_metric(r, "flow", "refused");
    uint64_t before = 0, after = 0;
    ASSERT_OK(asked);
    forget_calls();
    ASSERT_OK(r->reflect->blocks(r->reflect, add_block_hash, &before));
    rig_frames(r, 1);
    ASSERT_OK(r->reflect->blocks(r->reflect, add_block_hash, &after));
    const char *expected =
        scratch_text("refused:%s %s", top(), status().mode ? "refused:mode " : "");
    ASSERT_CALLS(expected);
    ASSERT_CONTAINS(refusal, why);
    ASSERT_CONTAINS(r->log, refusal);
    cr_assert(before == after && rig_metric(r, "flow", "refused") == refused + 1);
}

Test(flow_state, a_bad_level_is_refused_before_anything_is_torn_down)
{
    static const char *const cases[][2] = {
        {"[spawn.a]\nat = 9, 9\n", "cave.ini:4: \"at\" in [spawn.a]"},
        {"[construct.a]\ntype = dor\nat = 0, 0\n",
         "cave.ini:4: no enabled plugin has added the construct type \"dor\""},
        {"[construct.a]\ntype = door\nat = 0, 0\nvalu = 1\n",
         "cave.ini:6: a \"door\" has no field \"valu\"; it has: value"},
        {"[construct.a]\ntype = door\nat = 0, 0\nvalue = lots\n", "cave.ini:6: \"value\": "}};
    start_playing();
    embody(join(1));
    create("door");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_cave(cases[i][0]);
        assert_refused(flow->travel(flow, ORR_TRAVEL("cave", .kind = ORR_KEEP_SOULS)), cases[i][1]);
    }
    remove(scratch_path("cave.ini"));
    assert_refused(flow->transition(flow, ORR_TO("s2", .level = "cave", .ends_session = true)),
                   "the transition to \"s2\" is refused: ");
    write_cave("");
    DO(flow->travel(flow, ORR_TRAVEL("cave")));
    cr_assert(is(status().level, "cave"));
}

Test(flow_state, a_request_that_does_not_fit_the_stack_is_refused)
{
    start_playing();
    assert_refused(flow->pop(flow), "the pop is refused: there is no state under");
    assert_refused(flow->transition(flow, ORR_TO("hud")), "only of another; push it");
    assert_refused(flow->push(flow, ORR_TO("hud", .level = "cave")), "cannot end the Session");
    assert_refused(flow->push(flow, ORR_TO("hud", .mode = "race")), "cannot end the Session");
    assert_refused(flow->push(flow, ORR_TO("hud", .ends_session = true)), "cannot end the Session");
    for (int depth = 1; depth < 16; depth++)
        DO(flow->push(flow, ORR_TO("menu")));
    assert_refused(flow->travel(flow, ORR_TRAVEL("cave")),
                   "no state that is in force needs a Level");
    assert_refused(flow->push(flow, ORR_TO("menu")), "the stack has 16 states already");
}

Test(flow_state, only_256_requests_wait)
{
    start_with("state = play\nload_frames = 5\n", PLUGINS(&game));
    for (int i = 0; i < 256; i++)
        ASSERT_OK(flow->travel(flow, ORR_TRAVEL(NULL)));
    rig_frames(r, 1);
    assert_refused(flow->pop(flow), "256 requests are waiting already");
}

/* The start and the end. */

Test(flow_state, with_no_default_state_nothing_opens_until_one_is_asked_for)
{
    start_with("", PLUGINS(&game));
    ASSERT_CONTAINS(r->log, "set [flow] state = hud, or another");
    DO(flow->push(flow, ORR_TO("menu")));
    ASSERT_CALLS("open:Session enter:menu ");
}

Test(flow_state, a_bad_config_is_refused_at_the_start_with_its_place)
{
    static const char *const cases[][2] = {{"state = plai\n", "the state \"plai\""},
                                           {"state = Play!\n", "cannot name a state"},
                                           {"state = hud\n", "needs another under it"},
                                           {"mode = golf\n", "the mode \"golf\""},
                                           {"mode = lacking\n", "the mixin \"chat\""},
                                           {"level = moon\n", "no [level] file.moon"},
                                           {"prefab.gate = dor\n", "construct type \"dor\""},
                                           {"prefab.gate = door, valu = 1\n", "no field \"valu\""},
                                           {"prefab.gate = door, 1\n", "expected field = value"},
                                           {"grace = -1s\n", "grace"},
                                           {"max_souls = 65536\n", "max_souls"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ASSERT_FAILS(try_start(cases[i][0], PLUGINS(&game)), ORR_INVALID, cases[i][1]);
        ASSERT_CONTAINS(orr_last_error(), "test.ini:8: ");
        stop();
    }
    scratch_write("pit.ini", "[level]\nmap = yard.map\n[construct.a]\ntype = dor\nat = 0, 0\n");
    ASSERT_FAILS(try_start("[level]\nfile.pit = pit.ini\n", PLUGINS(&game)), ORR_INVALID,
                 "pit.ini:4: ");
}

Test(flow_state, a_shutdown_ends_everything_from_the_inside_out)
{
    start_with("state = s6\nlevel = cave\n", PLUGINS(&game));
    embody(join(1));
    create("campaign");
    create("stats");
    DO(flow->push(flow, ORR_TO("pause")));
    forget_calls();
    stop();
    ASSERT_CALLS("closing:cave destroy:door close:Level lost:1 left:1 end:duel destroy:body "
                 "teardown:stats teardown:campaign close:World destroy:stats close:Session "
                 "destroy:campaign close:net exit:pause exit:s6 close:Persistent ");
}

/* What plugins add. */

typedef struct big {
    uint8_t bytes[4097];
} big;

typedef struct wordy {
    orr_list text;
} wordy;

ORR_TYPE(big_type, big, ORR_FIELD(big, bytes, ORR_U8));
ORR_TYPE(wordy_type, wordy, ORR_FIELD(wordy, text, ORR_STRING));

#define MESSAGES(...) .messages = ORR_TABLE(orr_message_info, __VA_ARGS__)
#define MIXINS(...) .mixins = ORR_TABLE(orr_mixin, __VA_ARGS__)
#define FOUR(n)                                                                                    \
    ORR_MIXIN(n "a", NULL), ORR_MIXIN(n "b", NULL), ORR_MIXIN(n "c", NULL), ORR_MIXIN(n "d", NULL)
#define SIXTEEN(n) FOUR(n "a"), FOUR(n "b"), FOUR(n "c"), FOUR(n "d")
#define GOLF(...)                                                                                  \
    {                                                                                              \
        sizeof(orr_rules), "golf", __VA_ARGS__                                                     \
    }

static const struct {
    orr_rules mode;
    const char *why;
} bad_modes[] = {
    {{sizeof(orr_rules), .name = "duel"}, "plugin \"game\" has added a mode \"duel\" already"},
    {GOLF(MIXINS(ORR_MIXIN("a", NULL), ORR_MIXIN("a", NULL))), "lists the mixin \"a\" twice"},
    {GOLF(MIXINS(ORR_MIXIN("a", NULL)), MESSAGES(ORR_MESSAGE("ready", 128, NULL))),
     "\"ready\" (128) of \"golf\" clashes with \"ready\" (16) of \"a\""},
    {GOLF(MESSAGES(ORR_MESSAGE("x", 128, NULL), ORR_MESSAGE("y", 128, NULL))),
     "clashes with \"x\""},
    {GOLF(MESSAGES(ORR_MESSAGE("x", 127, NULL))), "its number is 127"},
    {GOLF(MESSAGES(ORR_MESSAGE("x", 65536, NULL))), "its number is 65536"},
    {GOLF(MESSAGES(ORR_MESSAGE("x", 128, &big_type))), "4097 bytes, and may have 4096"},
    {GOLF(MESSAGES(ORR_MESSAGE("x", 128, &wordy_type))), "string"},
    {GOLF(MIXINS(SIXTEEN("a"), SIXTEEN("b"), ORR_MIXIN("c", NULL))), "more than 32 mixins"},
    {GOLF(.input = &big_type), "its .input may have 256 bytes"},
    {GOLF(.input = &wordy_type), "no string or list"},
};

static size_t bad_mode;

static orr_status add_bad_mode(orr_context *orr)
{
    const game_self *self = orr->self;
    return self->flow->add_mode(self->flow, &bad_modes[bad_mode].mode);
}

Test(flow_state, a_bad_mode_or_a_clash_of_messages_is_refused_at_load)
{
    static const orr_plugin golf = {GAME_HEAD("golf"), .attach = add_bad_mode};
    for (bad_mode = 0; bad_mode < sizeof bad_modes / sizeof *bad_modes; bad_mode++) {
        cr_assert_neq(try_start("", PLUGINS(&game, &golf)), ORR_OK, "%s", bad_modes[bad_mode].why);
        ASSERT_CONTAINS(orr_last_error(), bad_modes[bad_mode].why);
        stop();
    }
}

static orr_status add_too_much(orr_context *orr)
{
    static char names[1025][8];
    const game_self *self = orr->self;
    ORR_FLOW_STATE(pausing, .name = "nap", .pauses_world = true);
    ORR_RULES(steered, .name = "steered", .input = &tally_type);
    ORR_CONSTRUCT(eternal, .name = "eternal", .lifetime = 4);
    ASSERT_FAILS(self->flow->add_state(self->flow, &pausing), ORR_INVALID, "only an overlay");
    ASSERT_FAILS(self->flow->add_mixin(self->flow, &steered), ORR_INVALID, "only a mode has");
    ASSERT_FAILS(self->constructs->add_type(self->constructs, &eternal), ORR_INVALID, "lifetime");
    for (unsigned i = 0; i < 1025; i++) {
        snprintf(names[i], sizeof *names, "n%u", i);
        ORR_TRY(add_state(self->flow, names[i], 0, false));
    }
    return ORR_OK;
}

static orr_status add_late(orr_context *orr)
{
    const game_self *self = orr->self;
    ASSERT_FAILS(add_state(self->flow, "late", 0, false), ORR_WRONG_PHASE, "in its `attach`");
    return self->souls->declare_record(self->souls, &tally_type);
}

static orr_status add_one(orr_context *orr)
{
    return add_state(orr->lookup(orr, ORR_FLOW_ID, sizeof(orr_flow)), "one", 0, false);
}

Test(flow_state, only_what_is_sound_is_added_and_only_in_attach)
{
    static const orr_plugin greedy = {GAME_HEAD("greedy"), .attach = add_too_much};
    static const orr_plugin stranger = {ORR_PLUGIN_HEAD, .name = "stranger", .priority = 100,
                                        .attach = add_one};
    static const orr_plugin tardy = {GAME_HEAD("tardy"), .attach = add_one, .start = add_late};
    ASSERT_FAILS(try_start("", PLUGINS(&greedy)), ORR_LIMIT, "more than 1024 states");
    stop();
    ASSERT_FAILS(try_start("", PLUGINS(&game, &tardy)), ORR_WRONG_PHASE, "in its `attach`");
    stop();
    ASSERT_FAILS(try_start("", PLUGINS(&game, &stranger)), ORR_INVALID, "an ORR_NEED of flow/1");
}
