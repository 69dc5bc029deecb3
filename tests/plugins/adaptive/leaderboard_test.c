/* The leaderboard on conf/world.ini, against a count that the test makes from the same events. */
#include "rig.h"

#include <orrery/api/adaptive.h>
#include <orrery/api/inventory.h>
#include <orrery/api/world.h>
#include <orrery/scopes.h>

#include <stdlib.h>

#define SET(assignment) ORR_EDIT(ORR_EDIT_SET, .text = (assignment))

enum {
    HOBS = 60,
    PLACES = 10,
    DEEDS = 3,
};

typedef struct feat {
    orr_entity entity;
    uint32_t count;
} feat;

ORR_TYPE(who_type, feat, ORR_FIELD(feat, entity, ORR_HANDLE));
ORR_TYPE(haul_type, feat, ORR_FIELD(feat, entity, ORR_HANDLE), ORR_FIELD(feat, count, ORR_U32));

static rig *r;
static orr_reader *readers[DEEDS];
static int64_t worth[DEEDS] = {10, 1, 25};
static int64_t champion = 100;
static struct {
    orr_entity entity;
    int64_t deeds[DEEDS];
} tallies[HOBS];

static orr_status subscribe(orr_context *orr)
{
    ORR_TRY(orr->subscribe(orr, "hob.arrived", &who_type, ORR_OPTIONAL, &readers[0]));
    ORR_TRY(orr->subscribe(orr, "inventory.picked", &haul_type, ORR_OPTIONAL, &readers[1]));
    return orr->subscribe(orr, "achievement.unlocked", &who_type, ORR_OPTIONAL, &readers[2]);
}

static orr_status count_deeds(orr_context *orr)
{
    for (int deed = 0; deed < DEEDS; deed++) {
        orr_events events = {0};
        ORR_TRY(orr->read(orr, readers[deed], &events));
        for (uint32_t i = 0; i < events.count; i++) {
            const feat *done = (const feat *)events.rows + i;
            size_t at = 0;
            while (tallies[at].entity && tallies[at].entity != done->entity)
                at++;
            tallies[at].entity = done->entity;
            tallies[at].deeds[deed] += deed == 1 ? done->count : 1;
        }
    }
    return ORR_OK;
}

/* Its turn is the last in Active, so it has seen what the leaderboard has. */
static const orr_plugin clerk = {ORR_PLUGIN_HEAD,     .name = "clerk",
                                 .tier = 1,           .priority = 1000,
                                 .attach = subscribe, .on_frame_active = count_deeds};

static void start_world(uint64_t frames, const char *const *settings)
{
    r = rig_create(PLUGINS(&clerk));
    ASSERT_OK(orr_kernel_read_config(r->kernel, SOURCE_DIR "/conf/world.ini"));
    ASSERT_OK(orr_kernel_set(r->kernel, scratch_text("hob.count=%d", HOBS)));
    for (; settings && *settings; settings++)
        ASSERT_OK(orr_kernel_set(r->kernel, *settings));
    ASSERT_OK(orr_kernel_start(r->kernel));
    rig_frames(r, frames);
}

static void stop_world(void)
{
    rig_stop(r);
}

TestSuite(leaderboard, .fini = stop_world);

static double shown(const char *metric)
{
    return rig_metric(r, "leaderboard", metric);
}

static const orr_ranked *places(void)
{
    const orr_adaptive *adaptive = RIG_LOOKUP(r, orr_adaptive, ORR_ADAPTIVE_ID);
    orr_runner *runner = NULL;
    const void *frame = NULL;
    ASSERT_OK(adaptive->find(adaptive, "leaderboard", &runner));
    ASSERT_OK(runner->frame(runner, &frame));
    return frame;
}

static int by_rank(const void *first, const void *second)
{
    const orr_ranked *a = first;
    const orr_ranked *b = second;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    return a->key < b->key ? -1 : 1;
}

static void assert_agrees_with_the_count(void)
{
    const orr_world *world = RIG_LOOKUP(r, orr_world, ORR_WORLD_ID);
    orr_ranked expected[HOBS] = {{0}};
    size_t entrants = 0;
    double champions = 0;
    for (size_t i = 0; i < HOBS; i++) {
        if (world->check(world, tallies[i].entity) != ORR_OK)
            continue;
        expected[entrants].key = tallies[i].entity;
        for (int deed = 0; deed < DEEDS; deed++)
            expected[entrants].score += tallies[i].deeds[deed] * worth[deed];
        champions += expected[entrants++].score >= champion;
    }
    qsort(expected, entrants, sizeof *expected, by_rank);
    cr_assert_gt(entrants, PLACES);
    cr_assert_arr_eq(places(), expected, PLACES * sizeof *expected);
    cr_assert_eq(shown("best_score"), (double)expected[0].score);
    cr_assert_eq(shown("entrants"), (double)entrants);
    cr_assert_eq(shown("champions"), champions);
}

Test(leaderboard, its_totals_are_the_services_own_and_those_of_tier_2_come_a_frame_later)
{
    start_world(1000, NULL);
    for (int frame = 0; frame < 100; frame++) {
        const double picked = rig_metric(r, "inventory", "picked");
        const double unlocked = rig_metric(r, "achievement", "unlocked");
        rig_frames(r, 1);
        cr_assert_eq(shown("arrivals"), rig_metric(r, "hob", "arrived"));
        cr_assert(shown("items") == picked && shown("unlocks") == unlocked);
    }
    cr_assert(shown("arrivals") > 0 && shown("items") > 0 && shown("unlocks") > 0);
}

Test(leaderboard, its_places_agree_with_the_count_and_follow_new_settings)
{
    start_world(1000, NULL);
    for (int round = 0; round < 20; round++) {
        rig_frames(r, 7);
        assert_agrees_with_the_count();
    }
    worth[0] = 1;
    worth[1] = 7;
    champion = 48;
    ASSERT_OK(RIG_APPLY(r, SET("leaderboard.arrival=1"), SET("leaderboard.item=7"),
                        SET("leaderboard.champion=48")));
    rig_frames(r, 1);
    assert_agrees_with_the_count();
    cr_assert(shown("champions") > 0 && shown("champions") < shown("entrants"));
}

Test(leaderboard, a_destroyed_entity_is_forgotten_and_so_are_all_that_go_with_the_level)
{
    start_world(1000, NULL);
    const orr_world *world = RIG_LOOKUP(r, orr_world, ORR_WORLD_ID);
    for (int round = 0; round < 20; round++) {
        const orr_entity leader = places()[0].key;
        ASSERT_OK(world->destroy(world, &leader, 1));
        rig_frames(r, 1);
        assert_agrees_with_the_count();
    }
    const orr_scopes *scopes = RIG_LOOKUP(r, orr_scopes, ORR_SCOPES_ID);
    ASSERT_OK(scopes->close(scopes, ORR_SCOPE_LEVEL));
    rig_frames(r, 1);
    cr_assert(shown("entrants") == 0 && shown("arrivals") == 0 && places()[0].key == 0);
}

Test(leaderboard, a_deed_that_is_heard_of_after_its_doer_has_gone_is_not_credited)
{
    start_world(1, NULL);
    while (rig_metric(r, "inventory", "picked") == 0)
        rig_frames(r, 1);
    const orr_world *world = RIG_LOOKUP(r, orr_world, ORR_WORLD_ID);
    orr_query everything = 0;
    orr_selection left = {0};
    ASSERT_OK(world->query(world, NULL, &everything));
    while (world->select(world, everything, &left) == ORR_OK && left.count)
        ASSERT_OK(world->destroy(world, left.batches->entities, left.batches->count));
    rig_frames(r, 1);
    cr_assert_eq(shown("entrants"), 0);
}

Test(leaderboard, it_runs_without_the_optional_services)
{
    start_world(1000,
                (const char *const[]){"plugins.inventory=off", "plugins.achievement=off", NULL});
    assert_agrees_with_the_count();
    cr_assert(shown("items") == 0 && shown("unlocks") == 0);
    rig_stop(r);
    r = rig_start("[plugins]\nleaderboard = on", NULL);
    rig_frames(r, 3);
    cr_assert_eq(shown("entrants"), 0);
}
