/* Builds that come, go, change and crash under a running match. */
#include "flow_rig.h"

#include "forge.h"

#define JOUST "tests/plugins/game/fixtures/flow_joust.c"
#define JOUSTING "state = lists\nmode = joust\n[kernel]\nplugin_dirs = mods\n"
#define RECOVERING "[kernel]\non_fault = recover\n[plugins]\nrecover = on\n"

TestSuite(flow_swap, .fini = stop, .timeout = 60);

static void swap_without(const char *name)
{
    omitted = name;
    ASSERT_OK(RIG_APPLY(r, SWAP("game", .plugin = &game)));
    forget_calls();
}

Test(flow_swap, state_records_input_and_a_message_that_waits_are_migrated)
{
    forge(JOUST, "", "mods/joust.so");
    start_with(JOUSTING, PLUGINS(&game));
    rig_frames(r, 1);
    const orr_construct flag = list_of("flag").constructs[0];
    DO(RIG_APPLY(r, SWAP("joust", .text = forge(JOUST, "-DRESHAPED", "reshaped.so"))));
    cr_assert(rig_metric(r, "joust", "knight") == 101 && rig_metric(r, "joust", "record") == 102);
    cr_assert(rig_metric(r, "joust", "steered") == 103 && rig_metric(r, "joust", "heard") == 104);
    cr_assert_eq(*(int64_t *)field_of(flag, "bonus", ORR_I64), 100,
                 "a type may gain its first state");
    DO(RIG_APPLY(r, SWAP("joust", .text = scratch_path("mods/joust.so"))));
    cr_assert(rig_metric(r, "joust", "knight") == 1 && construct_info(flag).handle);
}

Test(flow_swap, the_constructs_of_a_type_that_has_gone_go_with_their_views)
{
    start_playing();
    const orr_soul ada = join(1);
    const orr_construct body = embody(ada), door = create("door");
    swap_without("body");
    cr_assert(is(construct_info(body).type, ""));
    rig_frames(r, 1);
    ASSERT_CALLS("lost:1 ");
    cr_assert(!soul_info(ada).body && entity_count() == 1 && construct_info(door).handle);
    swap_without("");
    cr_assert(*value_of(create("body")) == 7 && list_of(NULL).count == 2);
}

Test(flow_swap, a_state_that_has_gone_keeps_its_needs_and_one_that_was_asked_for_is_refused)
{
    start_with("state = play\nload_frames = 2\n", PLUGINS(&game));
    DO(flow->transition(flow, ORR_TO("s2", .level = "cave")));
    swap_without("s2");
    rig_frames(r, 1);
    ASSERT_CALLS("refused:play refused:mode ");
    swap_without("play");
    rig_frames(r, 2);
    cr_assert(is(top(), "play") && is(status().level, "yard"));
    DO(flow->transition(flow, ORR_TO("menu")));
    ASSERT_CALLS("closing:yard end:duel close:Level close:World enter:menu ");
}

Test(flow_swap, a_mode_that_has_gone_ends_for_its_mixins_and_begins_anew_when_it_is_back)
{
    start_with("state = play\nmode = party\n", PLUGINS(&game));
    const orr_soul ada = join(1);
    embody(ada);
    swap_without("party");
    rig_frames(r, 2);
    ASSERT_CALLS("a.closing:yard b.closing:yard a.lost:1 b.lost:1 a.left:1 b.left:1 a.end:party "
                 "b.end:party ");
    cr_assert(!status().mode && !soul_info(ada).has_joined);
    swap_without("");
    rig_frames(r, 2);
    ASSERT_CALLS("b.begin:party a.begin:party begin:party b.opened:yard a.opened:yard opened:yard "
                 "b.arriving:1 a.arriving:1 arriving:1 b.joined:1 a.joined:1 joined:1 ");
}

/* Its mode lists the mixin "a", unless that is omitted. */
static orr_status attach_guest(orr_context *orr)
{
    const game_self *self = orr->self;
    ORR_CONSTRUCT(horse, .name = "horse", .state = &tally_type, .on_create = thing_create,
                  .on_destroy = thing_destroy);
    static const orr_mixin uses[] = {ORR_MIXIN("a", NULL), {0}};
    const orr_rules polo = {sizeof polo, "polo", .mixins = is(omitted, "a") ? NULL : uses,
                            NOTED(mode)};
    ORR_TRY(self->world->query(self->world, NULL, &((game_self *)orr->self)->bare));
    ORR_TRY(add_state(self->flow, "stable", LEVEL, false));
    ORR_TRY(self->flow->add_mode(self->flow, &polo));
    return self->constructs->add_type(self->constructs, &horse);
}

static const orr_plugin guest = {GAME_HEAD("guest"), .attach = attach_guest};

Test(flow_swap, a_plugin_that_is_disabled_takes_its_constructs_at_once)
{
    start_with("state = play\n", PLUGINS(&game, &guest));
    const orr_soul ada = join(1);
    ASSERT_OK(souls->claim_body(souls, ada, create("horse")));
    create("door");
    create("horse");
    forget_calls();
    ASSERT_OK(RIG_APPLY(r, SET("plugins.guest=off")));
    ASSERT_CALLS("lost:1 ");
    cr_assert(list_of(NULL).count == 1 && entity_count() == 1 && !soul_info(ada).body);
    DO(RIG_APPLY(r, SET("plugins.guest=on")));
    cr_assert_eq(*value_of(create("horse")), 7);
}

Test(flow_swap, a_mode_whose_plugin_is_turned_off_and_on_between_frames_begins_anew)
{
    start_with("state = play\nmode = polo\n", PLUGINS(&game, &guest));
    join(1);
    forget_calls();
    ASSERT_OK(RIG_APPLY(r, SET("plugins.guest=off")));
    ASSERT_OK(RIG_APPLY(r, SET("plugins.guest=on")));
    rig_frames(r, 2);
    ASSERT_CALLS(
        "a.closing:yard a.left:1 a.end:polo a.begin:polo begin:polo a.opened:yard opened:yard "
        "a.arriving:1 arriving:1 a.joined:1 joined:1 ");
}

static orr_status attach_chat(orr_context *orr)
{
    const orr_flow *own = ((const game_self *)orr->self)->flow;
    ORR_RULES(chat, .name = "chat", NOTED(b));
    return own->add_mixin(own, &chat);
}

Test(flow_swap, a_mixin_that_is_turned_off_and_on_hears_of_no_end_before_its_beginning)
{
    static const orr_plugin chat = {GAME_HEAD("chat"), .attach = attach_chat};
    start_with("state = s1\nmode = lacking\n", PLUGINS(&game, &chat));
    ASSERT_OK(RIG_APPLY(r, SET("plugins.chat=off")));
    DO(RIG_APPLY(r, SET("plugins.chat=on")));
    rig_frames(r, 1);
    ASSERT_CALLS("b.begin:lacking ");
}

Test(flow_swap, a_mode_whose_mixins_change_ends_with_the_old_and_begins_with_the_new)
{
    start_with("state = s1\nmode = polo\n", PLUGINS(&game, &guest));
    omitted = "a";
    DO(RIG_APPLY(r, SWAP("guest", .plugin = &guest)));
    rig_frames(r, 1);
    ASSERT_CALLS("end:polo a.end:polo begin:polo ");
    omitted = "";
    DO(RIG_APPLY(r, SWAP("guest", .plugin = &guest)));
    DO(flow->push(flow, ORR_TO("hud")));
    ASSERT_CALLS("end:polo a.begin:polo begin:polo enter:hud ");
}

Test(flow_swap, a_mode_whose_plugin_lives_with_the_world_ends_before_that_stops)
{
    static const orr_plugin brief = {GAME_HEAD("guest"), .lifetime = ORR_SCOPE_WORLD,
                                     .attach = attach_guest};
    omitted = "a";
    start_with("state = play\nmode = polo\n", PLUGINS(&game, &brief));
    DO(flow->travel(flow, ORR_TRAVEL(NULL, .kind = ORR_RESET_WORLD)));
    ASSERT_CALLS("closing:yard end:polo close:Level close:World open:World open:Level begin:polo "
                 "opened:yard ");
}

Test(flow_swap, a_crash_in_any_callback_even_in_mid_travel_is_undone_without_a_trace)
{
    static const char *const sites[] = {
        "entered", "exited",    "uncovered", "directed",  "refused",  "begun",
        "opened",  "closing",   "ended",     "ruled",     "arriving", "joined",
        "dropped", "resumed",   "left",      "confirmed", "lost",     "heard",
        "created", "destroyed", "steered",   "ticked",    "teardown", "initialized"};
    forge(JOUST, "", "mods/joust.so");
    const char *bad = forge(JOUST, "-DCRASHES -DRESHAPED", "bad.so");
    start_with(JOUSTING, PLUGINS(&game));
    rig_frames(r, 19);
    const uint64_t calm = rig_hash(r);
    for (size_t i = 0; i < sizeof sites / sizeof *sites; i++) {
        stop();
        start_with(scratch_text(JOUSTING RECOVERING "[joust]\ncrash_in = %s\n", sites[i]),
                   PLUGINS(&game));
        rig_frames(r, 1);
        ASSERT_OK(RIG_APPLY(r, SWAP("joust", .text = bad)));
        rig_frames(r, 18);
        cr_assert(rig_totals(r).faults == 1 && rig_hash(r) == calm, "%s:\n%s", sites[i], r->log);
    }
}

static void start_with_guest_paused(const char *config)
{
    omitted = "a";
    start_with(scratch_text("%s" RECOVERING, config), PLUGINS(&game, &guest));
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_PAUSE, .name = "guest")));
}

static void resume_guest(void)
{
    rig_frames(r, 3);
    ASSERT_CALLS("");
    ASSERT_OK(RIG_APPLY(r, SWAP("guest", .plugin = &guest)));
    rig_frames(r, 2);
}

Test(flow_swap, while_the_mode_is_paused_after_a_fault_joins_and_requests_wait)
{
    start_with_guest_paused("state = play\nmode = polo\n");
    ASSERT_OK(souls->join(souls, ORR_LOCAL_PLAYER(1, "Ada")));
    ASSERT_OK(flow->push(flow, ORR_TO("hud")));
    resume_guest();
    ASSERT_CALLS("arriving:1 joined:1 enter:hud ");
}

Test(flow_swap, a_request_for_a_state_or_a_mode_that_is_paused_waits_for_it)
{
    start_with_guest_paused("state = play\n");
    ASSERT_OK(flow->push(flow, ORR_TO("stable")));
    resume_guest();
    ASSERT_CALLS("enter:stable ");
    stop();
    start_with_guest_paused("state = play\n");
    ASSERT_OK(flow->transition(flow, ORR_TO("play", .mode = "polo")));
    resume_guest();
    ASSERT_CALLS("closing:yard end:duel exit:play begin:polo opened:yard enter:play ");
}

Test(flow_swap, a_level_that_places_a_construct_of_a_paused_plugin_is_refused)
{
    start_with_guest_paused("state = play\n");
    write_cave("[construct.a]\ntype = horse\nat = 0, 0\n");
    DO(flow->travel(flow, ORR_TRAVEL("cave")));
    ASSERT_CALLS("refused:play refused:mode ");
    ASSERT_CONTAINS(refusal, "cave.ini:4: ");
    cr_assert_eq(rig_totals(r).faults, 0);
}
