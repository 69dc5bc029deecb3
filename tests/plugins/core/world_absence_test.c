/* What `world` and `timers` hold for a plugin that a resumed run lacks. */
#include "tests/kernel/recording_rig.h"
#include "world_rig.h"

#include <orrery/api/timers.h>

#define CONFIG(medic) "[plugins]\nworld = on\ntimers = on\nmedic = " medic "\n"

typedef struct medic_self {
    const orr_world *world;
    const orr_timers *timers;
} medic_self;

static int alarms;
static bool has_badge_fields;

static orr_status alarm_bell(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)orr;
    (void)payload;
    (void)bytes;
    alarms++;
    return ORR_OK;
}

static orr_status attach_medic(orr_context *orr)
{
    const orr_world *world = ((medic_self *)orr->self)->world;
    ORR_TRY(world->declare(world, "badge", has_badge_fields ? &health_type : NULL));
    return world->declare(world, "health", &health_type);
}

static orr_status start_medic(orr_context *orr)
{
    const orr_timers *timers = ((medic_self *)orr->self)->timers;
    return timers->after(timers, ORR_SCOPE_PERSISTENT, 1, orr->callback(orr, "alarm_bell"), 0,
                         NULL);
}

static const orr_plugin medic = {
    ORR_PLUGIN_HEAD,
    .name = "medic",
    .lifetime = ORR_SCOPE_LEVEL,
    .self_bytes = sizeof(medic_self),
    .needs = ORR_TABLE(orr_need, ORR_NEED(medic_self, world, ORR_WORLD_ID),
                       ORR_NEED(medic_self, timers, ORR_TIMERS_ID)),
    .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(alarm_bell, NULL)),
    .attach = attach_medic,
    .start = start_medic};

static rig *r;
static const orr_world *world;
static orr_entity patients[6];

static void go_on(const char *config)
{
    r = r ? restart(r, config, PLUGINS(&medic)) : rig_start(config, PLUGINS(&medic));
    world = RIG_LOOKUP(r, orr_world, ORR_WORLD_ID);
}

static void admit_patients(void)
{
    go_on(CONFIG("on"));
    for (int i = 0; i < 6; i++) {
        patients[i] = create_one(
            world, query_of(world, TERMS(HEALTH_POINTS(ORR_WRITE), ORR_TERM("badge", ORR_WITH))));
        *(int64_t *)field_of(world, patients[i], query_of(world, TERMS(HEALTH_POINTS(ORR_WRITE)))) =
            100 + i;
    }
}

static void stop(void)
{
    rig_stop(r);
}

TestSuite(world_absence, .init = admit_patients, .fini = stop);

static void shuffle_without_the_medic(void)
{
    go_on(CONFIG("off"));
    ASSERT_FAILS(world->query(world, TERMS(HEALTH_POINTS(ORR_READ)), &(orr_query){0}),
                 ORR_NOT_FOUND, "position, hidden");
    ASSERT_OK(world->destroy(world, &patients[0], 1));
    ASSERT_OK(world->add(world, patients[2], query_of(world, TERMS(POSITION_X(ORR_READ)))));
    rig_frames(r, 2);
    go_on(CONFIG("off"));
    ASSERT_OK(world->add(world, patients[1], query_of(world, TERMS(POSITION_X(ORR_READ)))));
    rig_frames(r, 2);
    cr_assert(alarms == 0);
}

static void assert_all_is_kept(void)
{
    const orr_query query = query_of(world, TERMS(HEALTH_POINTS(ORR_READ)));
    for (int i = 1; i < 6; i++)
        cr_assert(*(int64_t *)field_of(world, patients[i], query) == 100 + i, "patient %d", i);
    cr_assert(count_matching(world, query_of(world, TERMS(ORR_TERM("badge", ORR_WITH)))) == 5);
    rig_frames(r, 2);
    cr_assert(alarms == 1);
}

Test(world_absence, components_move_with_their_entities_and_timers_wait_for_a_later_start)
{
    shuffle_without_the_medic();
    go_on(CONFIG("on"));
    assert_all_is_kept();
}

Test(world_absence, or_for_the_plugin_to_be_enabled_live)
{
    shuffle_without_the_medic();
    ASSERT_OK(RIG_APPLY(r, SWITCH("medic=on")));
    assert_all_is_kept();
}

Test(world_absence, both_end_with_the_absent_plugins_lifetime)
{
    go_on(CONFIG("off"));
    rig_reopen(r, ORR_SCOPE_LEVEL);
    cr_assert(rig_metric(r, "timers", "pending") == 0);
    go_on(CONFIG("on"));
    cr_assert(count_matching(world, query_of(world, TERMS(HEALTH_POINTS(ORR_READ)))) == 0);
    cr_assert(rig_metric(r, "world", "entities") == 6);
}

Test(world_absence, a_world_is_resumed_after_a_plugin_with_components_was_disabled)
{
    ASSERT_OK(RIG_APPLY(r, SWITCH("medic=off")));
    go_on(CONFIG("off"));
    ASSERT_OK(world->destroy(world, patients, 2));
    cr_assert(rig_metric(r, "world", "entities") == 4);
}

Test(world_absence, a_tag_that_has_gained_fields_since_the_save_gets_rows)
{
    has_badge_fields = true;
    go_on(CONFIG("on"));
    const orr_query query =
        query_of(world, TERMS(ORR_TERM("badge.points", ORR_READ, .kind = ORR_I64)));
    cr_assert(*(int64_t *)field_of(world, patients[5], query) == 0);
}
