#include "probe.h"

NOTING(attach)
NOTING(detach)
NOTING(start)
NOTING(stop)
NOTING(opened)
NOTING(closing)
NOTING(joined)
NOTING(left)
NOTING(turn)

#define IMAGE .attach = attach, .detach = detach
#define LIFE .start = start, .stop = stop
#define SCOPE .on_scope_opened = opened, .on_scope_closing = closing
#define WORLD .on_world_initialized = joined, .on_world_teardown = left

static orr_status on_opened(orr_context *orr, void *payload, uint32_t bytes)
{
    cr_assert(bytes == sizeof(orr_scope));
    return note_call(orr, scratch_text("+%s", orr_scope_name(*(orr_scope *)payload)));
}

static orr_status on_closing(orr_context *orr, void *payload, uint32_t bytes)
{
    cr_assert(bytes == sizeof(orr_scope));
    return note_call(orr, scratch_text("-%s", orr_scope_name(*(orr_scope *)payload)));
}

static orr_status on_stopped(orr_context *orr, void *payload, uint32_t bytes)
{
    cr_assert(bytes == sizeof(orr_context *));
    return note_call(orr, scratch_text("lost_%s", (*(orr_context **)payload)->name));
}

static orr_status attach_herald(orr_context *orr)
{
    ORR_TRY(listen_with(orr, ORR_HOOK_SCOPE_OPENED, "on_opened", 0, 0));
    ORR_TRY(listen_with(orr, ORR_HOOK_SCOPE_CLOSING, "on_closing", 0, 0));
    return listen_with(orr, ORR_HOOK_PLUGIN_STOPPED, "on_stopped", 0, 0);
}

static const orr_plugin herald = {
    ORR_PLUGIN_HEAD,
    .name = "herald",
    .attach = attach_herald,
    .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(on_opened, NULL),
                           ORR_CALLBACK(on_closing, NULL), ORR_CALLBACK(on_stopped, NULL)),
};

static const orr_plugin opener = {ORR_PLUGIN_HEAD, .name = "opener",
                                  .flags = ORR_PLUGIN_OPENS_SCOPES};

static orr_scope innermost(rig *r)
{
    orr_scope scope = 0;
    ASSERT_OK(scopes_of(r->orr)->innermost(scopes_of(r->orr), &scope));
    return scope;
}

Test(kernel_scope, plugins_come_up_by_scope_and_dependency_and_go_down_in_reverse)
{
    rig *r = rig_start("", PLUGINS(PLUGIN("ant", IMAGE, LIFE, SCOPE, .lifetime = ORR_SCOPE_LEVEL,
                                          NEEDS("zebra/1")),
                                   PLUGIN("bee", IMAGE, LIFE, .lifetime = ORR_SCOPE_SESSION),
                                   PLUGIN("zebra", IMAGE, LIFE, SCOPE, .scope = ORR_SCOPE_LEVEL,
                                          PROVIDES("zebra/1"))));
    assert_journal("bee.attach zebra.attach ant.attach zebra.start bee.start zebra.opened "
                   "ant.start ant.opened");
    cr_assert(innermost(r) == ORR_SCOPE_LEVEL);
    rig_stop(r);
    assert_journal("ant.closing ant.stop zebra.closing bee.stop zebra.stop ant.detach zebra.detach "
                   "bee.detach");
}

Test(kernel_scope, survivors_and_listeners_hear_of_a_world_going_and_coming)
{
    rig *r =
        rig_start("", PLUGINS(&herald, PLUGIN("mortal", LIFE, WORLD, .lifetime = ORR_SCOPE_WORLD),
                              PLUGIN("old", IMAGE, LIFE, WORLD),
                              PLUGIN("young", WORLD, .lifetime = ORR_SCOPE_SESSION)));
    forget_journal();
    close_scope(r, ORR_SCOPE_WORLD);
    assert_journal(
        "herald.-Level herald.-World young.left old.left mortal.stop herald.lost_mortal");
    cr_assert(innermost(r) == ORR_SCOPE_SESSION);
    close_scope(r, ORR_SCOPE_LEVEL);
    open_scope(r, ORR_SCOPE_SESSION);
    assert_journal("");
    open_scope(r, ORR_SCOPE_LEVEL);
    assert_journal("mortal.start old.joined young.joined herald.+World herald.+Level");
    rig_stop(r);
}

Test(kernel_scope, with_a_plugin_that_opens_scopes_the_kernel_opens_only_persistent)
{
    rig *r = rig_start("", PLUGINS(&opener, PLUGIN("ant", LIFE, .lifetime = ORR_SCOPE_SESSION,
                                                   .on_frame_init = turn)));
    rig_frames(r, 1);
    cr_assert(innermost(r) == ORR_SCOPE_PERSISTENT);
    rig_stop(r);
    assert_journal("");
}

Test(kernel_scope, an_opening_that_fails_undoes_exactly_what_had_succeeded)
{
    static const char *const cases[][2] = {
        {"ant.start", "ant.start"},
        {"ant.opened", "ant.start ant.opened ant.stop"},
        {"bee.joined", "ant.start ant.opened bee.joined ant.closing ant.stop"},
        {"cat.joined", "ant.start ant.opened bee.joined cat.joined bee.left ant.closing ant.stop"},
        {"dog.start", "ant.start ant.opened bee.joined cat.joined dog.start cat.left bee.left "
                      "ant.closing ant.stop"},
    };
    rig *r = rig_start("", PLUGINS(&opener, PLUGIN("ant", LIFE, SCOPE, .lifetime = ORR_SCOPE_WORLD),
                                   PLUGIN("bee", WORLD), PLUGIN("cat", WORLD),
                                   PLUGIN("dog", LIFE, .lifetime = ORR_SCOPE_LEVEL)));
    const orr_scopes *scopes = scopes_of(r->orr);
    open_scope(r, ORR_SCOPE_SESSION);
    const uint64_t hash = rig_hash(r);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        failing_entry = cases[i][0];
        ASSERT_FAILS(scopes->open(scopes, ORR_SCOPE_LEVEL), ORR_FAILED, "on purpose");
        ASSERT_CONTAINS(orr_last_error(), scratch_text("plugin \"%.3s\" failed to", failing_entry));
        assert_journal(cases[i][1]);
        cr_assert(innermost(r) == ORR_SCOPE_SESSION && rig_hash(r) == hash);
    }
    failing_entry = NULL;
    open_scope(r, ORR_SCOPE_LEVEL);
    rig_frames(r, 1);
    rig_stop(r);
}

Test(kernel_scope, a_listener_that_fails_closes_the_scope_again)
{
    rig *r = rig_start("", PLUGINS(&opener, &herald));
    forget_journal();
    failing_entry = "herald.+World";
    const orr_scopes *scopes = scopes_of(r->orr);
    ASSERT_FAILS(scopes->open(scopes, ORR_SCOPE_LEVEL), ORR_FAILED, "herald.on_opened");
    assert_journal("herald.+Session herald.+World herald.-World herald.-Session");
    rig_stop(r);
}

Test(kernel_scope, a_failed_attach_or_start_takes_down_only_what_came_up)
{
    const orr_plugin *const *plugins =
        PLUGINS(PLUGIN("ant", IMAGE, LIFE), PLUGIN("bee", IMAGE, LIFE), PLUGIN("cat", IMAGE, LIFE));
    failing_entry = "bee.attach";
    rig_refuse("", plugins, ORR_FAILED, "plugin \"bee\" failed to attach: on purpose");
    assert_journal("ant.attach bee.attach ant.detach");
    failing_entry = "bee.start";
    rig_refuse("", plugins, ORR_FAILED, "plugin \"bee\" failed to start: on purpose");
    assert_journal("ant.attach bee.attach cat.attach ant.start bee.start ant.stop cat.detach "
                   "bee.detach ant.detach");
}

Test(kernel_scope, a_failure_while_closing_is_logged_and_stops_nothing)
{
    rig *r = rig_start("", PLUGINS(PLUGIN("ant", LIFE, .lifetime = ORR_SCOPE_LEVEL),
                                   PLUGIN("bee", LIFE, .lifetime = ORR_SCOPE_LEVEL)));
    failing_entry = "bee.stop";
    close_scope(r, ORR_SCOPE_LEVEL);
    assert_journal("ant.start bee.start bee.stop ant.stop");
    ASSERT_CONTAINS(r->log, "plugin \"bee\" failed to stop: on purpose");
    rig_stop(r);
}

static void assert_frame(rig *r, const char *turns, int64_t world_seconds, int64_t level_seconds)
{
    rig_frames(r, 1);
    assert_journal(turns);
    cr_assert(r->orr->scope_time_ns(r->orr, ORR_SCOPE_WORLD) == world_seconds * ORR_SECOND);
    cr_assert(r->orr->scope_time_ns(r->orr, ORR_SCOPE_LEVEL) == level_seconds * ORR_SECOND);
}

Test(kernel_scope, a_paused_or_closed_scope_has_no_turns_and_no_time)
{
    rig *r = rig_start("[kernel]\ninterval = 1s",
                       PLUGINS(PLUGIN("ant", .on_frame_init = turn),
                               PLUGIN("bee", .scope = ORR_SCOPE_WORLD, .on_frame_init = turn),
                               PLUGIN("cat", .scope = ORR_SCOPE_LEVEL, .on_frame_init = turn)));
    assert_frame(r, "ant.turn bee.turn cat.turn", 1, 1);
    pause_scope(r, ORR_SCOPE_WORLD, true);
    pause_scope(r, ORR_SCOPE_LEVEL, true);
    assert_frame(r, "ant.turn", 1, 1);
    pause_scope(r, ORR_SCOPE_WORLD, false);
    assert_frame(r, "ant.turn bee.turn", 2, 1);
    close_scope(r, ORR_SCOPE_LEVEL);
    assert_frame(r, "ant.turn bee.turn", 3, 0);
    open_scope(r, ORR_SCOPE_LEVEL);
    assert_frame(r, "ant.turn bee.turn cat.turn", 4, 1);
    pause_scope(r, ORR_SCOPE_SESSION, true);
    assert_frame(r, "ant.turn", 4, 1);
    rig_stop(r);
}

static orr_status close_level(orr_context *orr)
{
    return scopes_of(orr)->close(scopes_of(orr), ORR_SCOPE_LEVEL);
}

Test(kernel_scope, scopes_change_in_idle_only_and_not_while_they_are_changing)
{
    rig *r = rig_start("", NULL);
    const orr_scopes *scopes = scopes_of(r->orr);
    ASSERT_FAILS(scopes->close(scopes, ORR_SCOPE_PERSISTENT), ORR_INVALID,
                 "Session, World and Level");
    ASSERT_FAILS(scopes->open(scopes, 4), ORR_INVALID, "Session, World and Level");
    ASSERT_OK(orr_kernel_begin_frame(r->kernel, NULL, NULL));
    ASSERT_FAILS(close_level(r->orr), ORR_WRONG_PHASE, "not in Active");
    ASSERT_OK(orr_kernel_end_frame(r->kernel));
    ASSERT_OK(close_level(r->orr));
    ASSERT_FAILS(scopes->set_paused(scopes, ORR_SCOPE_LEVEL, true), ORR_CLOSED,
                 "Level scope is closed");
    rig_stop(r);
    rig_refuse("", PLUGINS(PLUGIN("hasty", .start = close_level)), ORR_WRONG_PHASE,
               "defer the call");
    rig_refuse("", PLUGINS(PLUGIN("hasty", .attach = close_level)), ORR_WRONG_PHASE,
               "use start or stop");
}

static orr_status travel(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    return close_level(orr);
}

static orr_status ask_to_travel(orr_context *orr, void *payload, uint32_t bytes)
{
    return orr->call(orr, orr->callback(orr, "guide.travel"), payload, bytes);
}

Test(kernel_scope, a_scope_does_not_close_under_a_plugin_that_is_in_a_call)
{
    const orr_callback_info *callbacks =
        ORR_TABLE(orr_callback_info, ORR_CALLBACK(travel, NULL), ORR_CALLBACK(ask_to_travel, NULL));
    rig *r = rig_start(
        "", PLUGINS(PLUGIN("guide", .callbacks = callbacks),
                    PLUGIN("guest", .lifetime = ORR_SCOPE_LEVEL, .callbacks = callbacks)));
    orr_context *orr = r->orr;
    const char *reason = "in a call from plugin \"guest\", which lives in it";
    ASSERT_FAILS(close_level(context_of(r, "guest")), ORR_INVALID, reason);
    ASSERT_FAILS(orr->call(orr, orr->callback(orr, "guest.ask_to_travel"), NULL, 0), ORR_INVALID,
                 reason);

    ASSERT_OK(orr->defer(orr, orr->callback(orr, "guide.travel"), NULL, 0));
    ASSERT_OK(orr->defer(orr, orr->callback(orr, "guest.travel"), NULL, 0));
    rig_frames(r, 1);
    cr_assert(innermost(r) == ORR_SCOPE_WORLD);
    rig_stop(r);
}
