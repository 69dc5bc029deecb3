/* What is taken back leaves no trace: a dry run, a refused change, and a build that faults. */
#include "door.h"

#include <stdlib.h>

#define SET(assignment) ORR_EDIT(ORR_EDIT_SET, .text = (assignment))
#define REVERT(plugin) ORR_EDIT(ORR_EDIT_REVERT, .name = (plugin))
#define PAUSE(plugin) ORR_EDIT(ORR_EDIT_PAUSE, .name = (plugin))
#define DRY_RUN(r, ...) rig_apply(r, ORR_TABLE(orr_edit, __VA_ARGS__), ORR_DRY_RUN)
#define RECOVERING "[kernel]\non_fault = recover\nguard = pages\n"

#define NAMED(name, ...) PLUGIN(name, .self_bytes = sizeof(door_self), __VA_ARGS__)
#define EVENT(type) .events = ORR_TABLE(orr_event_info, ORR_EVENT(door_self, opened, type))
#define NEED(...)                                                                                  \
    .needs = ORR_TABLE(orr_need, {sizeof(orr_need), offsetof(door_self, world), sizeof(orr_slot),  \
                                  .id = __VA_ARGS__})
#define RING CALLBACKS(ORR_CALLBACK(ring, NULL))
#define HEALTH(...) TYPE(4, FIELD("health", 0, 4, ORR_I32, __VA_ARGS__))
#define CRASHING .tier = 1, .on_frame_active = crash

NOTING(attach)
NOTING(start)
NOTING(stop)
NOTING(restored)
NOTING_CALLBACK(ring)

static orr_status crash(orr_context *orr)
{
    (void)orr;
    abort();
}

static orr_status refuse(orr_context *orr)
{
    return orr->fail(orr, ORR_FAILED, "on purpose");
}

/* Swaps in a build that faults, and runs the frame that takes it back. */
static void survive(rig *r, const orr_plugin *bad)
{
    const uint64_t faults = rig_totals(r).faults;
    ASSERT_OK(RIG_APPLY(r, SWAP(bad)));
    rig_frames(r, 1);
    cr_assert(rig_totals(r).faults == faults + 1 && !strstr(r->log, "cannot go back"), "%s",
              r->log);
}

static orr_status subscribe(orr_context *orr)
{
    return orr->subscribe(orr, "door.opened", ONE(ORR_I32, 4), 0,
                          &((door_self *)orr->self)->reader);
}

Test(kernel_undo, a_dry_run_and_a_foreseen_refusal_stop_nothing)
{
    rig *r = rig_start("", PLUGINS(DOOR(EVENT(ONE(ORR_I32, 4)), .start = start, .stop = stop),
                                   NAMED("reader", .attach = subscribe)));
    forget_journal();
    ASSERT_FAILS(RIG_APPLY(r, SET("plugins.door=off")), ORR_NOT_FOUND, "cannot stop without it");
    ASSERT_OK(DRY_RUN(r, SET("plugins.door=off"), SET("plugins.reader=off")));
    assert_journal("");
    rig_stop(r);
    assert_journal("door.stop");
}

static orr_status scribble(orr_context *orr)
{
    *(volatile int32_t *)((door_self *)orr->self)->state = 0;
    return ORR_OK;
}

static orr_status draw_and_post(orr_context *orr)
{
    const orr_callback handle = orr->callback(orr, "ring");
    orr->random(orr, 0);
    ASSERT_FAILS(orr->defer(orr, handle, NULL, 0), ORR_WRONG_PHASE, "attach runs on every swap");
    return orr->post(orr, handle, NULL, 0);
}

Test(kernel_undo, attach_cannot_write_and_its_draws_and_posts_are_taken_back)
{
    rig *r = rig_start(RECOVERING, PLUGINS(DOOR(STATE(ONE(ORR_I32, 4)), RING)));
    VALUE(r, int32_t) = 7;
    const uint64_t hash = rig_hash(r);
    const orr_plugin *writing = DOOR(STATE(ONE(ORR_I32, 4)), .attach = scribble);
    const orr_plugin *busy = DOOR(STATE(ONE(ORR_I32, 4)), RING, .attach = draw_and_post);
    ASSERT_FAILS(RIG_APPLY(r, SWAP(writing)), ORR_FAULTED, "faulted in attach");
    ASSERT_OK(DRY_RUN(r, SWAP(busy)));
    cr_assert(rig_hash(r) == hash);
    rig_frames(r, 1);
    assert_journal("");
    rig_stop(r);
}

static orr_status emit_one(orr_context *orr)
{
    return orr->emit(orr, ((door_self *)orr->self)->opened, (int32_t[]){1, 2}, 1);
}

Test(kernel_undo, an_event_that_was_first_emitted_in_a_refused_change_drains)
{
    rig *r =
        rig_start("[plugins]\nlast = off", PLUGINS(DOOR(EVENT(ONE(ORR_I32, 4)), PROVIDES("door/1")),
                                                   NAMED("reader", .attach = subscribe),
                                                   NAMED("last", NEED("door/1"), .start = refuse)));
    const orr_plugin *wider =
        DOOR(EVENT(TYPE(8, FIELD("hp", 0, 4, ORR_I32), FIELD("more", 4, 4, ORR_I32))),
             PROVIDES("door/1"), .on_world_initialized = emit_one);
    orr_instance_of(context_of(r, "door"))->life.in_world = false; /* so that the change calls it */
    const uint64_t hash = rig_hash(r);
    ASSERT_FAILS(RIG_APPLY(r, SWAP(wider), SET("plugins.last=on")), ORR_FAILED, "on purpose");
    cr_assert(rig_hash(r) == hash);
    rig_frames(r, 2);
    rig_stop(r);
}

/* Blocks that are made at run time. */

static const orr_block *made;

static orr_status make_of(orr_context *orr, const orr_type *type)
{
    return orr->make_block(
        orr, &(orr_block_info){sizeof(orr_block_info), .name = "extra", .type = type, .rows = 3},
        &made);
}

static orr_status make(orr_context *orr)
{
    return make_of(orr, ONE(ORR_I32, 4));
}

static orr_status make_wider(orr_context *orr)
{
    return make_of(orr, ONE(ORR_I64, 8));
}

static orr_status make_and_crash(orr_context *orr)
{
    ORR_TRY(make(orr));
    return crash(orr);
}

Test(kernel_undo, a_dry_run_that_declares_a_made_block_leaves_it_be)
{
    rig *r = rig_start("", PLUGINS(DOOR(.start = make)));
    ((int32_t *)made->rows)[2] = 5;
    const uint64_t hash = rig_hash(r);
    const orr_plugin *next =
        DOOR(.blocks = ORR_TABLE(orr_block_info, ORR_BLOCK(door_self, extra, ONE(ORR_I32, 4))));
    ASSERT_OK(DRY_RUN(r, SWAP(next)));
    cr_assert(rig_hash(r) == hash);
    rig_stop(r);
}

Test(kernel_undo, a_block_that_a_bad_build_made_goes_with_it)
{
    const orr_plugin *good = DOOR(.tier = 0);
    rig *undisturbed = rig_start(RECOVERING, PLUGINS(good));
    rig *r = rig_start(RECOVERING, PLUGINS(good));
    survive(r, DOOR(.tier = 1, .on_frame_active = make_and_crash));
    survive(r, DOOR(CRASHING, .attach = make));
    rig_frames(undisturbed, 2);
    cr_assert(rig_hash(r) == rig_hash(undisturbed));
    rig_stop(undisturbed);
    rig_stop(r);
}

Test(kernel_undo, a_block_that_migrates_in_a_frame_does_so_again_and_finds_its_way_back)
{
    rig *r = rig_start(RECOVERING,
                       PLUGINS(DOOR(.tier = 1, .on_frame_active = make), NAMED("gate", .tier = 0)));
    rig_frames(r, 1);
    ((int32_t *)made->rows)[0] = 5;
    const orr_plugin *wider = DOOR(.tier = 1, .on_frame_active = make_wider);
    ASSERT_OK(RIG_APPLY(r, SWAP(wider)));
    survive(r, NAMED("gate", CRASHING));
    cr_assert(((int64_t *)made->rows)[0] == 5);

    ((int64_t *)made->rows)[0] = INT64_C(1) << 40;
    ASSERT_OK(RIG_APPLY(r, REVERT("door")));
    ASSERT_OK(RIG_APPLY(r, SET("kernel.log_level=debug")));
    rig_frames(r, 1);
    cr_assert(((int32_t *)made->rows)[0] == 5 && rig_totals(r).faults == 1);
    rig_stop(r);
}

/* Going back. */

static orr_status to_cents(orr_context *orr, const orr_migration *rows)
{
    (void)orr;
    orr_values old;
    orr_values now;
    if (rows->before(rows, "hp", ORR_F32, &old) && rows->after(rows, "hp", ORR_I32, &now))
        ORR_VALUE(int32_t, now, 0) = (int32_t)(100 * ORR_VALUE(float, old, 0));
    return ORR_OK;
}

Test(kernel_undo, what_migrate_converted_is_not_taken_for_the_old_value)
{
    rig *r = rig_start(RECOVERING, PLUGINS(DOOR(STATE(ONE(ORR_F32, 4)))));
    VALUE(r, float) = 1.5F;
    survive(r, DOOR(STATE(ONE(ORR_I32, 4)), .migrate = to_cents, CRASHING));
    cr_assert(VALUE(r, float) == 1.5F);
    ASSERT_CONTAINS(r->log, "as they were before the swap");
    rig_stop(r);
}

static orr_status listen(orr_context *orr)
{
    return listen_with(orr, "bell", "ring", 0, 0);
}

static orr_status listen_once(orr_context *orr)
{
    return listen_with(orr, "bell", "ring", 0, ORR_ONCE);
}

Test(kernel_undo, a_listener_that_a_bad_build_moved_into_attach_is_still_there)
{
    rig *r = rig_start(RECOVERING, PLUGINS(DOOR(RING, .start = listen)));
    survive(r, DOOR(RING, .attach = listen, CRASHING));
    fire_bell(r);
    assert_journal("door.ring");
    rig_stop(r);
}

Test(kernel_undo, a_listener_that_a_bad_build_left_out_is_still_spent)
{
    rig *r = rig_start(RECOVERING, PLUGINS(DOOR(RING, .attach = listen_once)));
    fire_bell(r);
    survive(r, DOOR(RING, CRASHING));
    fire_bell(r);
    assert_journal("door.ring");
    rig_stop(r);
}

Test(kernel_undo, work_for_a_callback_that_a_bad_build_lacked_is_done)
{
    rig *r = rig_start(RECOVERING, PLUGINS(DOOR(RING)));
    ASSERT_OK(r->orr->defer(r->orr, r->orr->callback(r->orr, "door.ring"), NULL, 0));
    survive(r, DOOR(CRASHING));
    assert_journal("door.ring");
    rig_stop(r);
}

static orr_status take(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)orr;
    note("%d in %u", *(const int32_t *)payload, bytes);
    return ORR_OK;
}

Test(kernel_undo, waiting_work_outlasts_a_dry_run_and_two_plugins_going_back)
{
    rig *r = rig_start(RECOVERING, PLUGINS(DOOR(CALLBACKS(ORR_CALLBACK(take, ONE(ORR_I32, 4)))),
                                           NAMED("gate", .tier = 0)));
    const orr_callback handle = r->orr->callback(r->orr, "door.take");
    const orr_plugin *door = DOOR(CALLBACKS(ORR_CALLBACK(take, HEALTH(.was = "hp"))), CRASHING);
    const orr_plugin *gate = NAMED("gate", CRASHING);
    ASSERT_OK(r->orr->defer(r->orr, handle, &(int32_t){6}, 4));
    ASSERT_OK(RIG_APPLY(r, SWAP(door)));
    const uint64_t hash = rig_hash(r);
    ASSERT_OK(DRY_RUN(r, SWAP(door)));
    cr_assert(rig_hash(r) == hash);
    ASSERT_OK(RIG_APPLY(r, SWAP(gate)));
    ASSERT_OK(r->orr->defer(r->orr, handle, &(int32_t){7}, 4));
    rig_frames(r, 1);
    assert_journal("6 in 4 7 in 4 6 in 4 7 in 4 6 in 4 7 in 4");
    rig_stop(r);
}

static orr_status crash_at_two(orr_context *orr)
{
    return ((door_self *)orr->self)->speed == 2 ? crash(orr) : ORR_OK;
}

#define TUNED                                                                                      \
    .tier = 1, .on_frame_active = crash_at_two,                                                    \
    .settings = ORR_TABLE(orr_setting, ORR_SETTING(door_self, speed, ORR_SETTING_INT, "1", ""))

Test(kernel_undo, a_bad_setting_goes_back_before_any_build_does)
{
    rig *r = rig_start(RECOVERING, PLUGINS(DOOR(.tier = 0)));
    const orr_plugin *tuned = DOOR(TUNED);
    ASSERT_OK(RIG_APPLY(r, SWAP(tuned)));
    static const char *const words[] = {"door.speed=3", "door.speed=4", "door.speed=5",
                                        "door.speed=6", "door.speed=2"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        ASSERT_OK(RIG_APPLY(r, SET(words[i])));
    rig_frames(r, 1);
    ASSERT_CONTAINS(r->log, "door is back on its earlier settings");
    cr_assert(self_of(r, "door")->speed == 6 && rig_totals(r).faults == 1);
    ASSERT_OK(RIG_APPLY(r, REVERT("door")));
    ASSERT_CONTAINS(r->report, "door is back on build");

    ASSERT_OK(RIG_APPLY(r, SWAP(tuned), SET("door.speed=2")));
    rig_frames(r, 1);
    cr_assert(!strstr(r->log, "paused"), "a key that only the bad build knows barred the way back");
    rig_stop(r);
}

Test(kernel_undo, the_way_back_leads_through_a_paused_build_and_its_renames)
{
    rig *r = rig_start(RECOVERING, PLUGINS(DOOR(STATE(ONE(ORR_I32, 4)))));
    VALUE(r, int32_t) = 7;
    const orr_plugin *second = DOOR(STATE(HEALTH(.was = "hp")), CRASHING);
    const orr_plugin *third = DOOR(STATE(HEALTH(.help = "")), CRASHING);
    ASSERT_OK(RIG_APPLY(r, SWAP(second)));
    ASSERT_OK(RIG_APPLY(r, PAUSE("door")));
    ASSERT_OK(RIG_APPLY(r, SWAP(third)));
    rig_frames(r, 1);
    cr_assert(VALUE(r, int32_t) == 7 && rig_totals(r).faults == 2);
    rig_stop(r);
}

/* Providers and dependents. */

Test(kernel_undo, a_provider_that_a_bad_build_did_not_need_keeps_its_state)
{
    rig *r = rig_start(RECOVERING, PLUGINS(PLUGIN("door", IN_WORLD)));
    const orr_world *world = RIG_LOOKUP(r, orr_world, ORR_WORLD_ID);
    orr_query bare = 0;
    ASSERT_OK(world->query(world, NULL, &bare));
    ASSERT_OK(world->create(world, bare, 3, NULL));
    survive(r, DOOR(CRASHING));
    cr_assert(rig_metric(r, "world", "entities") == 3);
    rig_stop(r);
}

Test(kernel_undo, dependents_pause_with_an_old_build_that_will_not_attach_again)
{
    const orr_plugin *door = DOOR(PROVIDES("door/1"), .attach = attach);
    rig *r = rig_start(
        "", PLUGINS(door, NAMED("guest", NEED("door/1"), .tier = 1, .on_frame_active = refuse)));
    failing_entry = "door.attach";
    ASSERT_FAILS(RIG_APPLY(r, SWAP(door)), ORR_FAILED, "on purpose");
    rig_frames(r, 1);
    failing_entry = NULL;
    ASSERT_OK(RIG_APPLY(r, SWAP(door)));
    ASSERT_FAILS(try_frame(r), ORR_FAILED, "plugin \"guest\"");
    rig_stop(r);
}

Test(kernel_undo, a_paused_plugin_hears_of_a_restore)
{
    rig *r = rig_start(RECOVERING, PLUGINS(DOOR(.restored = restored), NAMED("gate", .tier = 0)));
    ASSERT_OK(RIG_APPLY(r, PAUSE("door")));
    survive(r, NAMED("gate", CRASHING));
    assert_journal("door.restored");
    rig_stop(r);
}

Test(kernel_undo, a_dry_start_leaves_an_optional_slot_without_a_provider)
{
    rig *r = rig_start(
        "[plugins]\ndoor = off",
        PLUGINS(DOOR(PROVIDES("door/1")), NAMED("guest", NEED("door/1", .flags = ORR_OPTIONAL))));
    ASSERT_OK(DRY_RUN(r, SET("plugins.door=on")));
    cr_assert(!self_of(r, "guest")->world->slot.provider);
    rig_stop(r);
}
