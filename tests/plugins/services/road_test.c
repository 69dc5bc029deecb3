#include "rig.h"

#include <orrery/api/deform.h>
#include <orrery/api/hob.h>
#include <orrery/api/nav.h>
#include <orrery/api/road.h>

enum {
    WIDTH = 30
};

#define LAND "..............................\n"
#define LEVEL "[level]\nmap = field.map\n[plugins]\nroad = on\n"

ORR_TYPE(change_type, orr_grade_change, ORR_FIELD(orr_grade_change, cell, ORR_U16),
         ORR_FIELD(orr_grade_change, grade, ORR_U8));

static rig *start(const char *settings, const orr_plugin *const *plugins)
{
    scratch_write_map("field.map", LAND LAND LAND LAND "W.............................\n");
    return rig_start(scratch_text(LEVEL "%s", settings), plugins);
}

static void stamp(rig *r, orr_cell cell, int times)
{
    const orr_deform *deform = RIG_LOOKUP(r, orr_deform, ORR_DEFORM_ID);
    for (int i = 0; i < times; i++)
        ASSERT_OK(deform->stamp(deform, &cell, 1));
}

static orr_grade grade_at(rig *r, size_t index)
{
    const orr_road *road = RIG_LOOKUP(r, orr_road, ORR_ROAD_ID);
    const orr_grade *grades = NULL;
    ASSERT_OK(road->grades(road, &grades));
    return grades[index];
}

static orr_pace pace_at(rig *r, size_t index)
{
    const orr_nav *nav = RIG_LOOKUP(r, orr_nav, ORR_NAV_ID);
    const orr_pace *paces = NULL;
    ASSERT_OK(nav->paces(nav, &paces));
    return paces[index];
}

Test(road, wear_makes_a_trail_then_a_road_whose_pace_follows_a_frame_later)
{
    rig *r = start("[deform]\nheal_period = 1h\n", NULL);
    stamp(r, (orr_cell){5, 0}, 9);
    rig_frames(r, 1);
    cr_assert_eq(grade_at(r, 5), ORR_GRADE_WILD);

    stamp(r, (orr_cell){5, 0}, 1);
    rig_frames(r, 1);
    cr_assert(grade_at(r, 5) == ORR_GRADE_TRAIL && pace_at(r, 5) == ORR_PACE_NORMAL);
    cr_assert(rig_metric(r, "road", "trails") == 1 && rig_metric(r, "road", "roads") == 0);
    rig_frames(r, 1);
    cr_assert_eq(pace_at(r, 5), 13);

    stamp(r, (orr_cell){5, 0}, 30);
    rig_frames(r, 2);
    cr_assert(grade_at(r, 5) == ORR_GRADE_ROAD && pace_at(r, 5) == 10);
    cr_assert(rig_metric(r, "road", "trails") == 0 && rig_metric(r, "road", "roads") == 1);
    rig_stop(r);
}

Test(road, an_unused_road_fades_at_half_the_wear_that_made_it)
{
    rig *r = start("[deform]\nheal_period = 100ms\n", NULL);
    orr_reader *reader = NULL;
    ASSERT_OK(r->orr->subscribe(r->orr, "road.changed", &change_type, 0, &reader));
    stamp(r, (orr_cell){5, 0}, 40);
    rig_frames(r, 80);
    cr_assert_eq(grade_at(r, 5), ORR_GRADE_ROAD);
    rig_frames(r, 1);
    cr_assert_eq(grade_at(r, 5), ORR_GRADE_TRAIL);
    rig_frames(r, 59);
    cr_assert_eq(grade_at(r, 5), ORR_GRADE_TRAIL);
    rig_frames(r, 2);
    cr_assert(grade_at(r, 5) == ORR_GRADE_WILD && pace_at(r, 5) == ORR_PACE_NORMAL);

    orr_events events;
    ASSERT_OK(r->orr->read(r->orr, reader, &events));
    const orr_grade history[] = {ORR_GRADE_TRAIL, ORR_GRADE_ROAD, ORR_GRADE_TRAIL, ORR_GRADE_WILD};
    cr_assert_eq(events.count, 4);
    for (size_t i = 0; i < 4; i++)
        cr_assert_eq(((const orr_grade_change *)events.rows)[i].grade, history[i]);
    rig_stop(r);
}

Test(road, none_forms_on_water)
{
    rig *r = start("", NULL);
    stamp(r, (orr_cell){0, 4}, 60);
    rig_frames(r, 2);
    cr_assert_eq(grade_at(r, 4 * WIDTH), ORR_GRADE_WILD);
    rig_stop(r);
}

/* A road runs two rows from the straight line between the hob and its goal. */
static void walk_beside_a_road(const char *prefer_roads, double *distance, int *frames)
{
    rig *r = start(scratch_text("hob = on\n[hob]\nprefer_roads = %s\n[deform]\nheal_period = 1h\n",
                                prefer_roads),
                   NULL);
    for (int x = 0; x < WIDTH; x++)
        stamp(r, (orr_cell){(uint16_t)x, 2}, 50);
    rig_frames(r, 50);
    const orr_hob *hob = RIG_LOOKUP(r, orr_hob, ORR_HOB_ID);
    orr_entity walker = 0;
    ASSERT_OK(hob->spawn(hob, &(orr_cell){0, 0}, 1, &walker));
    ASSERT_OK(hob->send(hob, walker, (orr_cell){WIDTH - 1, 0}));
    for (*frames = 0; *frames < 1000 && rig_metric(r, "hob", "arrived") == 0; ++*frames)
        rig_frames(r, 1);
    *distance = rig_metric(r, "hob", "distance");
    rig_stop(r);
}

Test(road, attracts_hobs_and_is_faster_unless_they_do_not_prefer_it)
{
    double distances[2];
    int frames[2];
    walk_beside_a_road("false", &distances[0], &frames[0]);
    walk_beside_a_road("true", &distances[1], &frames[1]);
    cr_assert(distances[0] == WIDTH - 1 && frames[0] == 73);
    cr_assert(distances[1] > distances[0] && frames[1] < 60, "%g cells in %d frames", distances[1],
              frames[1]);
}

typedef struct trampler_self {
    const orr_deform *deform;
} trampler_self;

static orr_status trample(orr_context *orr)
{
    const orr_deform *deform = ((trampler_self *)orr->self)->deform;
    return deform->stamp(deform, &(orr_cell){7, 0}, 1);
}

Test(road, finds_wear_from_before_it_started_in_each_level)
{
    const orr_plugin trampler = {
        ORR_PLUGIN_HEAD,
        .name = "trampler",
        .lifetime = ORR_SCOPE_LEVEL,
        .priority = -1,
        .self_bytes = sizeof(trampler_self),
        .needs = ORR_TABLE(orr_need, ORR_NEED(trampler_self, deform, ORR_DEFORM_ID)),
        .start = trample,
    };
    rig *r = start("[deform]\nwear_per_stamp = 200\n", PLUGINS(&trampler));
    stamp(r, (orr_cell){8, 0}, 1);
    rig_frames(r, 1);
    rig_reopen(r, ORR_SCOPE_LEVEL);
    rig_frames(r, 1);
    cr_assert(grade_at(r, 7) == ORR_GRADE_ROAD && pace_at(r, 7) == 10);
    cr_assert(grade_at(r, 8) == ORR_GRADE_WILD && pace_at(r, 8) == ORR_PACE_NORMAL,
              "the last level's deferred paving must not reach this one");
    rig_stop(r);
}

Test(road, a_road_needs_more_wear_than_a_trail)
{
    scratch_write_map("field.map", LAND);
    rig_refuse(LEVEL "[road]\nroad_wear = 40\n", NULL, ORR_INVALID,
               "test.ini:6: \"road_wear\" in [road]: it is 40, and must be above trail_wear");
}

Test(road, follows_a_change_of_terrain)
{
    rig *r = start("[deform]\nheal_period = 1h\n", NULL);
    const orr_level *level = RIG_LOOKUP(r, orr_level, ORR_LEVEL_ID);
    stamp(r, (orr_cell){5, 0}, 60);
    stamp(r, (orr_cell){0, 4}, 60);
    rig_frames(r, 2);
    ASSERT_OK(level->change(
        level, (orr_cell_change[]){{{5, 0}, ORR_TERRAIN_WATER}, {{0, 4}, ORR_TERRAIN_GROUND}}, 2));
    rig_frames(r, 2);
    cr_assert(grade_at(r, 5) == ORR_GRADE_WILD && pace_at(r, 5) == ORR_PACE_NORMAL);
    cr_assert(grade_at(r, 4 * WIDTH) == ORR_GRADE_ROAD && rig_metric(r, "road", "roads") == 1);
    rig_stop(r);
}

Test(road, speeds_up_the_pace_that_a_cell_had_and_gives_it_back)
{
    rig *r = start("[deform]\nheal_period = 100ms\n", NULL);
    const orr_nav *nav = RIG_LOOKUP(r, orr_nav, ORR_NAV_ID);
    ASSERT_OK(nav->set_paces(nav, &(orr_pace_change){{5, 0}, 32}, 1));
    stamp(r, (orr_cell){5, 0}, 45);
    stamp(r, (orr_cell){6, 0}, 45);
    rig_frames(r, 2);
    cr_assert(pace_at(r, 5) == 20 && pace_at(r, 6) == 10);
    ASSERT_OK(nav->set_paces(nav, &(orr_pace_change){{6, 0}, 64}, 1));
    rig_frames(r, 200);
    cr_assert(pace_at(r, 5) == 32 && pace_at(r, 6) == 64);
    rig_stop(r);
}
