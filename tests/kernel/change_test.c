/* Changes other than swaps: settings, the config file, and plugins that come and go. */
#include "probe.h"

#include <orrery/snapshots.h>

#include <unistd.h>

#define SET(assignment) ORR_EDIT(ORR_EDIT_SET, .text = (assignment))
#define RESCAN(plugin) ORR_EDIT(ORR_EDIT_RESCAN, .name = (plugin))

NOTING(attach)
NOTING(detach)
NOTING(stop)
NOTING(turn)
NOTING(restored)

typedef struct tally {
    uint64_t sum;
    orr_list name;
} tally;

ORR_TYPE(tally_type, tally, ORR_FIELD(tally, sum, ORR_U64, .flags = ORR_COUNTER),
         ORR_FIELD(tally, name, ORR_STRING));

typedef struct mill_self {
    int64_t speed;
    int64_t sails;
    const char *owner;
    tally *state;
} mill_self;

static orr_status check_speed(orr_context *orr)
{
    const mill_self *self = orr->self;
    return self->speed == 13 ? orr->reject(orr, "speed", "unlucky") : attach(orr);
}

static orr_status start(orr_context *orr)
{
    orr->random(orr, 0);
    return note_call(orr, "start");
}

static orr_status grind(orr_context *orr)
{
    const mill_self *self = orr->self;
    self->state->sum += (uint64_t)self->speed;
    return ORR_OK;
}

static const orr_plugin mill = {
    ORR_PLUGIN_HEAD,
    .name = "mill",
    .tier = 1,
    .self_bytes = sizeof(mill_self),
    .settings =
        ORR_TABLE(orr_setting, ORR_SETTING(mill_self, speed, ORR_SETTING_INT, "1", "", .max = "99"),
                  ORR_SETTING(mill_self, sails, ORR_SETTING_INT, "4", "", .needs_restart = true),
                  ORR_SETTING(mill_self, owner, ORR_SETTING_TEXT, NULL, "")),
    .blocks = ORR_TABLE(orr_block_info, ORR_STATE(mill_self, state, &tally_type)),
    .attach = check_speed,
    .detach = detach,
    .start = start,
    .stop = stop,
    .on_frame_active = grind,
    .restored = restored,
};

static const mill_self *mill_of(rig *r)
{
    return context_of(r, "mill")->self;
}

static orr_status save(rig *r, const char *config)
{
    scratch_write("test.ini", config);
    return RIG_APPLY(r, ORR_EDIT(ORR_EDIT_READ_CONFIG));
}

static bool is_loaded(rig *r, const char *plugin)
{
    return orr_instance_find(orr_instance_of(r->orr)->kernel, plugin);
}

Test(kernel_change, a_new_setting_attaches_its_plugin_again_and_no_other)
{
    rig *r = rig_start("[mill]\nowner = Ada", PLUGINS(&mill, PLUGIN("barn", .attach = attach)));
    rig_frames(r, 1);
    forget_journal();
    ASSERT_OK(RIG_APPLY(r, SET("mill.speed=10")));
    assert_journal("mill.detach mill.attach");
    ASSERT_OK(RIG_APPLY(r, SET("mill.speed=10"), SET("barn.every=2")));
    assert_journal("barn.attach");
    rig_frames(r, 1);
    cr_assert(rig_metric(r, "mill", "sum") == 11 && strcmp(mill_of(r)->owner, "Ada") == 0);
    ASSERT_CONTAINS(r->log, "[mill] speed is now 10");
    cr_assert(rig_totals(r).swaps == 0);
    rig_stop(r);
}

Test(kernel_change, an_invalid_config_changes_nothing_and_says_where)
{
    static const char *const cases[][2] = {
        {"[mill]\nspeed = 5\nspede = 1", "test.ini:3: unknown key \"spede\""},
        {"[mill]\nspeed = 100", "test.ini:2: \"speed\" in [mill]: 100 is out of range"},
        {"[mill]\nspeed = 5\nsails = many", "test.ini:3: \"sails\" in [mill]"},
        {"[mill]\nspeed = 5\n[kernel]\nseed = x", "test.ini:4: \"seed\" in [kernel]"},
        {"[plugins]\ntimers = on\n[mill]\nspeed = 13", "test.ini:4: \"speed\" in [mill]: unlucky"},
        {"[mill]\nspeed = 5\n[plugins]\nmil = on", "did you mean \"mill\"?"},
        {"[mill]\nspeed = 5\n[plugins]\nhob = on", "[level]"},
        {"[mill\n", "test.ini:1"},
        {"", "test.ini is empty"},
    };
    rig *r = rig_start("[mill]\nspeed = 2", PLUGINS(&mill));
    const uint64_t hash = rig_hash(r);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ASSERT_FAILS(save(r, cases[i][0]), ORR_INVALID, cases[i][1]);
        cr_assert(mill_of(r)->speed == 2 && rig_hash(r) == hash, "%s", cases[i][0]);
        cr_assert(!is_loaded(r, "timers") && !is_loaded(r, "world"));
        forget_journal();
    }
    ASSERT_OK(save(r, "[mill]\nspeed = 5"));
    cr_assert(mill_of(r)->speed == 5);
    rig_stop(r);
}

static orr_status answer_closed(orr_context *orr)
{
    return orr->fail(orr, ORR_CLOSED, "the mill is shut");
}

Test(kernel_change, a_refusal_blames_one_edit_and_is_never_the_callers_end)
{
    const struct {
        const orr_plugin *barn;
        const char *assignment;
        const char *outcome; /* which of barn, mill and the setting is blamed */
    } cases[] = {
        {PLUGIN("barn", .attach = answer_closed), "mill.speed=3", "100"},
        {PLUGIN("barn", .tier = 7), "mill.speed=3", "100"},
        {PLUGIN("barn", .attach = attach), "mill.speed=13", "010"},
        {PLUGIN("barn", .attach = attach), "mill.speed=100", "001"},
        {PLUGIN("barn", .attach = attach), "kernel.rate=fast", "001"},
        {PLUGIN("barn", .attach = attach), "silo.size=1", "001"},
        {PLUGIN("barn", .attach = attach), "mill.speed=3", "000"},
    };
    rig *r = rig_start("", PLUGINS(&mill, PLUGIN("barn", .attach = attach)));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        bool blamed[] = {true, true, true};
        const orr_status status = RIG_APPLY(
            r,
            ORR_EDIT(ORR_EDIT_SWAP, .name = "barn", .plugin = cases[i].barn,
                     .is_blamed = &blamed[0]),
            ORR_EDIT(ORR_EDIT_SWAP, .name = "mill", .plugin = &mill, .is_blamed = &blamed[1]),
            ORR_EDIT(ORR_EDIT_SET, .text = cases[i].assignment, .is_blamed = &blamed[2]));
        cr_assert(status != ORR_CLOSED && (status == ORR_OK) == !strchr(cases[i].outcome, '1'));
        for (size_t edit = 0; edit < COUNT_OF(blamed); edit++)
            cr_assert(blamed[edit] == (cases[i].outcome[edit] == '1'), "case %zu", i);
        forget_journal();
    }
    rig_stop(r);
}

Test(kernel_change, a_setting_that_needs_a_restart_says_so_and_keeps_its_value)
{
    rig *r = rig_start("[mill]\nsails = 6", PLUGINS(&mill));
    const uint64_t hash = rig_hash(r);
    ASSERT_FAILS(RIG_APPLY(r, SET("mill.sails=8")), ORR_REFUSED,
                 "\"sails\" in [mill] needs a restart");
    ASSERT_FAILS(RIG_APPLY(r, SET("kernel.seed=8")), ORR_REFUSED, "needs a restart");
    ASSERT_OK(save(r, "[mill]\nsails = 8\nspeed = 3\n[kernel]\nseed = 2"));
    ASSERT_CONTAINS(r->report, "test.ini:2: \"sails\" in [mill] needs a restart");
    ASSERT_CONTAINS(r->report, "test.ini:5: \"seed\" in [kernel] needs a restart");
    cr_assert(mill_of(r)->sails == 6 && mill_of(r)->speed == 3 && rig_hash(r) == hash);
    ASSERT_OK(save(r, "[mill]\nspeed = 4"));
    ASSERT_CONTAINS(r->report, "\"sails\" in [mill] needs a restart");
    cr_assert(mill_of(r)->sails == 6 && mill_of(r)->speed == 4);
    rig_stop(r);
}

Test(kernel_change, the_latest_word_on_a_key_stands)
{
    rig *r = rig_start("[mill]\nspeed = 2", PLUGINS(&mill));
    ASSERT_OK(RIG_APPLY(r, SET("mill.speed=7")));
    ASSERT_OK(save(r, "[mill]\nowner = Ada\nspeed = 2"));
    cr_assert(mill_of(r)->speed == 7);
    ASSERT_OK(save(r, "[mill]\nspeed = 3"));
    cr_assert(mill_of(r)->speed == 3 && !mill_of(r)->owner[0]);
    rig_stop(r);
}

Test(kernel_change, the_interval_and_the_log_follow_their_settings)
{
    rig *r = rig_start("[kernel]\nrate = 10hz", PLUGINS(&mill));
    static const char *const words[] = {"kernel.interval=5ms", "kernel.rate=50hz",
                                        "kernel.interval=1s"};
    static const int64_t intervals_ms[] = {5, 20, 1000};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        ASSERT_OK(RIG_APPLY(r, SET(words[i])));
        rig_frames(r, 1);
        cr_assert(r->orr->frame->delta_ns == intervals_ms[i] * ORR_MILLISECOND);
    }
    ASSERT_OK(RIG_APPLY(r, SET("kernel.log_level=error"), SET("mill.speed=42")));
    cr_assert(!strstr(r->log, "speed is now"));
    rig_stop(r);
}

Test(kernel_change, a_plugin_that_is_disabled_leaves_nothing_and_starts_afresh)
{
    rig *r = rig_start("[plugins]\nmill = off", PLUGINS(&mill));
    const uint64_t hash = rig_hash(r);
    for (int round = 0; round < 2; round++) {
        ASSERT_OK(RIG_APPLY(r, SET("plugins.mill=on")));
        assert_journal("mill.attach mill.start");
        cr_assert(mill_of(r)->state->sum == 0);
        mill_of(r)->state->sum = 5;
        ASSERT_OK(RIG_APPLY(r, SET("plugins.mill=off")));
        assert_journal("mill.stop mill.detach");
        cr_assert(rig_hash(r) == hash);
    }
    rig_stop(r);
}

Test(kernel_change, a_start_that_fails_takes_back_the_starts_and_stops_before_it)
{
    const orr_plugin *sawmill = PLUGIN("sawmill", .start = start, .stop = stop);
    const orr_plugin *barn = PLUGIN("barn", .start = start, .stop = stop);
    rig *r = rig_start("[plugins]\nsawmill = off\nbarn = off", PLUGINS(&mill, sawmill, barn));
    rig_frames(r, 3);
    const uint64_t hash = rig_hash(r);
    failing_entry = "sawmill.start";
    forget_journal();
    ASSERT_FAILS(save(r, "[plugins]\nmill = off"), ORR_FAILED,
                 "plugin \"sawmill\" failed to start");
    assert_journal("mill.stop mill.detach barn.start sawmill.start barn.stop mill.attach "
                   "mill.restored mill.start mill.restored");
    cr_assert(rig_hash(r) == hash);
    rig_frames(r, 1);
    cr_assert(rig_metric(r, "mill", "sum") == 4);
    rig_stop(r);
}

Test(kernel_change, a_provider_comes_and_goes_with_its_need_and_optional_users_attach_again)
{
    const orr_plugin *hard = PLUGIN("hard", NEEDS("timers/1"));
    const orr_plugin *soft =
        PLUGIN("soft", NEEDS("timers/1", .flags = ORR_OPTIONAL), .attach = attach);
    rig *r = rig_start("[plugins]\nhard = off", PLUGINS(hard, soft));
    const orr_slot *slot = ((needy_self *)context_of(r, "soft")->self)->slot;
    forget_journal();
    ASSERT_OK(RIG_APPLY(r, SET("plugins.hard=on")));
    cr_assert(slot->is_available);
    ASSERT_FAILS(RIG_APPLY(r, SET("plugins.timers=off")), ORR_INVALID,
                 "plugin \"hard\" needs timers/1");
    ASSERT_OK(RIG_APPLY(r, SET("plugins.hard=off")));
    ASSERT_CONTAINS(r->report, "stopped timers");
    cr_assert(!slot->is_available);
    assert_journal("soft.attach soft.attach");
    rig_stop(r);
}

Test(kernel_change, a_file_starts_swaps_and_stops_unless_it_is_needed_or_off)
{
    const char *path = copy_fixture("lamp", "mods/lamp.so");
    rig *r = rig_start("[kernel]\nplugin_dirs = mods\n[lamp]\nevery = 1", NULL);
    ASSERT_OK(RIG_APPLY(r, RESCAN("lamp")));
    cr_assert(rig_totals(r).swaps == 1 && unlink(path) == 0);
    ASSERT_FAILS(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_RESCAN, .name = "lamp", .text = path)),
                 ORR_NOT_FOUND, "lamp.so is gone");
    ASSERT_OK(RIG_APPLY(r, RESCAN("lamp")));
    cr_assert(!is_loaded(r, "lamp"));
    copy_fixture("lamp", "mods/lamp.so");
    ASSERT_OK(RIG_APPLY(r, RESCAN("lamp")));
    ASSERT_CONTAINS(r->report, "started lamp: build ");

    ASSERT_OK(RIG_APPLY(r, SET("plugins.lamp=off")));
    scratch_write("mods/lamp.so", "never opened");
    ASSERT_OK(RIG_APPLY(r, RESCAN("lamp")));
    ASSERT_FAILS(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SWAP, .name = "lamp")), ORR_NOT_FOUND,
                 "no plugin \"lamp\" is loaded");
    rig_stop(r);
}

static orr_status change_from_a_turn(orr_context *orr)
{
    const orr_changes *changes = orr->lookup(orr, ORR_CHANGES_ID, sizeof *changes);
    return changes->apply(changes, ORR_TABLE(orr_edit, SET("kernel.rate=1hz")), 0, NULL, 0);
}

Test(kernel_change, a_callback_cannot_make_one)
{
    rig *r =
        rig_start("", PLUGINS(PLUGIN("eager", .tier = 1, .on_frame_active = change_from_a_turn)));
    ASSERT_FAILS(try_frame(r), ORR_WRONG_PHASE, "outside every callback");
    rig_stop(r);
}

static orr_status defer_to_self(orr_context *orr)
{
    return orr->defer(orr, orr->callback(orr, "later"), NULL, 0);
}

NOTING_CALLBACK(later)

Test(kernel_change, a_paused_plugin_and_its_dependents_miss_no_work_and_no_start)
{
    const orr_plugin *base =
        PLUGIN("base", PROVIDES("base/1"), .start = defer_to_self,
               .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(later, NULL)));
    const orr_plugin *leaf = PLUGIN("leaf", NEEDS("base/1"), .lifetime = ORR_SCOPE_LEVEL, .tier = 1,
                                    .start = start, .on_frame_active = turn);
    rig *r =
        rig_start("", PLUGINS(base, leaf, PLUGIN("other", .tier = 1, .on_frame_active = turn)));
    forget_journal();
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_PAUSE, .name = "base")));
    rig_reopen(r, ORR_SCOPE_LEVEL);
    rig_frames(r, 2);
    assert_journal("other.turn other.turn");
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SWAP, .name = "base")));
    rig_frames(r, 1);
    assert_journal("leaf.start base.later leaf.turn other.turn");
    rig_stop(r);
}

Test(kernel_change, a_need_with_no_member_loads_orders_and_pauses_as_any_other)
{
    const orr_plugin *user =
        PLUGIN("a_user", .tier = 1, .start = start, .on_frame_active = turn,
               .needs = ORR_TABLE(orr_need, ORR_NEED_LOADED("base/1"), ORR_NEED_LOADED("jobs/1")));
    rig_refuse("", PLUGINS(user), ORR_INVALID, "\"a_user\" needs base/1");
    rig *r = rig_start("", PLUGINS(user, PLUGIN("base", PROVIDES("base/1"), .start = start)));
    rig_frames(r, 1);
    assert_journal("base.start a_user.start a_user.turn");
    cr_assert(context_of(r, "jobs"));
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_PAUSE, .name = "base")));
    rig_frames(r, 1);
    assert_journal("");
    rig_stop(r);
}

Test(kernel_change, a_snapshot_outlasts_collections_and_scopes_but_not_a_change)
{
    orr_plugin fleeting = mill;
    fleeting.lifetime = ORR_SCOPE_LEVEL;
    rig *r = rig_start("", PLUGINS(&fleeting));
    const orr_snapshots *snapshots = RIG_LOOKUP(r, orr_snapshots, ORR_SNAPSHOTS_ID);
    orr_context *orr = context_of(r, "mill");
    orr_snapshot *snapshot = NULL;
    static const char ballast[1 << 21];
    ASSERT_OK(orr->store_list(orr, "a", 1, &mill_of(r)->state->name));
    ASSERT_OK(orr->store_list(orr, "Ada", 3, &mill_of(r)->state->name));
    ASSERT_OK(snapshots->take(snapshots, &snapshot));
    const uint64_t hash = rig_hash(r);

    ASSERT_OK(orr->store_list(orr, ballast, sizeof ballast, &mill_of(r)->state->name));
    rig_frames(r, 2);
    close_scope(r, ORR_SCOPE_WORLD);
    ASSERT_OK(snapshots->restore(snapshots, snapshot));
    cr_assert(rig_hash(r) == hash &&
              strcmp(orr->list_items(orr, mill_of(r)->state->name), "Ada") == 0);
    rig_frames(r, 1);
    cr_assert(rig_metric(r, "mill", "sum") == 1);

    ASSERT_OK(RIG_APPLY(r, SET("mill.speed=2")));
    ASSERT_FAILS(snapshots->restore(snapshots, snapshot), ORR_GONE, "from before a change");
    rig_stop(r);
}
