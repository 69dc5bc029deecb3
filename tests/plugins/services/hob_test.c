#include "rig.h"

#include <orrery/api/hob.h>
#include <orrery/api/nav.h>
#include <orrery/scopes.h>

#include <math.h>

#define YARD                                                                                       \
    "............\n"                                                                               \
    "............\n"                                                                               \
    "....@.......\n"                                                                               \
    "....@....@@@\n"                                                                               \
    "....@....@..\n"

ORR_TYPE(event_type, orr_hob_event, ORR_FIELD(orr_hob_event, entity, ORR_HANDLE),
         ORR_FIELD(orr_hob_event, cell, ORR_U16));

typedef struct yard {
    rig *r;
    const orr_hob *hob;
    const orr_world *world;
    orr_query place;
    orr_reader *steps;
} yard;

static yard open_yard(const char *settings)
{
    scratch_write_map("yard.map", YARD);
    yard y = {
        .r = rig_start(scratch_text("[plugins]\nhob = on\n[level]\nmap = yard.map\n%s", settings),
                       NULL)};
    y.hob = RIG_LOOKUP(y.r, orr_hob, ORR_HOB_ID);
    y.world = RIG_LOOKUP(y.r, orr_world, ORR_WORLD_ID);
    ASSERT_OK(
        y.world->query(y.world,
                       ORR_TABLE(orr_term, ORR_TERM("position.x", ORR_READ, .kind = ORR_FIXED),
                                 ORR_TERM("position.y", ORR_READ, .kind = ORR_FIXED)),
                       &y.place));
    ASSERT_OK(y.r->orr->subscribe(y.r->orr, "hob.step", &event_type, 0, &y.steps));
    return y;
}

static orr_entity spawn(yard y, uint16_t x, uint16_t row)
{
    orr_entity entity = 0;
    ASSERT_OK(y.hob->spawn(y.hob, &(orr_cell){x, row}, 1, &entity));
    return entity;
}

static void assert_at(yard y, orr_entity entity, double x, double row)
{
    void *fields[2];
    ASSERT_OK(y.world->get(y.world, entity, y.place, fields));
    const double at_x = *(orr_fixed *)fields[0] / (double)ORR_FIXED_ONE;
    const double at_y = *(orr_fixed *)fields[1] / (double)ORR_FIXED_ONE;
    cr_assert(fabs(at_x - x) < 0.01 && fabs(at_y - row) < 0.01, "at (%g, %g), not (%g, %g)", at_x,
              at_y, x, row);
}

static orr_events read_steps(yard y)
{
    orr_events steps;
    ASSERT_OK(y.r->orr->read(y.r->orr, y.steps, &steps));
    return steps;
}

static double metric(yard y, const char *name)
{
    return rig_metric(y.r, "hob", name);
}

Test(hob, a_new_hob_stands_in_the_middle_of_its_cell)
{
    const yard y = open_yard("");
    const orr_entity hob = spawn(y, 2, 1);
    assert_at(y, hob, 2.5, 1.5);
    rig_frames(y.r, 30);
    assert_at(y, hob, 2.5, 1.5);
    cr_assert_eq(read_steps(y).count, 0);
    cr_assert_eq(metric(y, "count"), 1);
    cr_assert_eq(metric(y, "moving"), 0);
    rig_stop(y.r);
}

Test(hob, walks_four_cells_a_second_at_any_frame_rate)
{
    static const struct {
        const char *settings;
        uint64_t frames; /* in 2.4 s */
    } cases[] = {
        {"", 24},
        {"[kernel]\nrate = 60hz\n", 144},
        {"[kernel]\ninterval = 1.2s\n", 2},
        {"[hob]\nevery = 4\n", 24},
        {"[hob]\nspeed = 8\n", 12},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const yard y = open_yard(cases[i].settings);
        const orr_entity hob = spawn(y, 0, 0);
        ASSERT_OK(y.hob->steer(y.hob, hob, ORR_EAST));
        rig_frames(y.r, cases[i].frames);
        assert_at(y, hob, 0.5 + 9.6, 0.5);
        cr_assert_eq(metric(y, "distance"), 9);
        rig_stop(y.r);
    }
}

Test(hob, a_diagonal_is_walked_at_the_same_speed)
{
    const yard y = open_yard("");
    const orr_entity hob = spawn(y, 3, 4);
    ASSERT_OK(y.hob->steer(y.hob, hob, ORR_NORTH_WEST));
    rig_frames(y.r, 10);
    assert_at(y, hob, 3.5 - 4 / M_SQRT2, 4.5 - 4 / M_SQRT2);
    cr_assert_float_eq(metric(y, "distance"), 2 * M_SQRT2, 1e-9);
    rig_stop(y.r);
}

Test(hob, each_step_is_stamped_once_and_in_order)
{
    const yard y = open_yard("");
    const orr_entity hob = spawn(y, 0, 2);
    ASSERT_OK(y.hob->steer(y.hob, hob, ORR_EAST));
    rig_frames(y.r, 50);
    const orr_events steps = read_steps(y);
    cr_assert_eq(steps.count, 3, "the wall stops it");
    for (uint32_t i = 0; i < steps.count; i++) {
        const orr_hob_event step = ((const orr_hob_event *)steps.rows)[i];
        cr_assert(step.entity == hob && step.cell.x == i + 1 && step.cell.y == 2);
    }
    assert_at(y, hob, 3.5, 2.5);
    rig_stop(y.r);
}

Test(hob, a_halted_hob_finishes_its_step_and_the_edge_stops_one)
{
    const yard y = open_yard("");
    const orr_entity halted = spawn(y, 5, 0);
    const orr_entity edge = spawn(y, 1, 1);
    ASSERT_OK(y.hob->steer(y.hob, halted, ORR_EAST));
    ASSERT_OK(y.hob->steer(y.hob, edge, ORR_WEST));
    rig_frames(y.r, 1);
    ASSERT_OK(y.hob->steer(y.hob, halted, ORR_NOWHERE));
    rig_frames(y.r, 20);
    assert_at(y, halted, 6.5, 0.5);
    assert_at(y, edge, 0.5, 1.5);
    rig_stop(y.r);
}

Test(hob, a_sent_hob_goes_round_a_wall_and_arrives_once)
{
    const yard y = open_yard("");
    orr_reader *arrivals = NULL;
    ASSERT_OK(y.r->orr->subscribe(y.r->orr, "hob.arrived", &event_type, 0, &arrivals));
    const orr_entity hob = spawn(y, 3, 4);
    ASSERT_OK(y.hob->send(y.hob, hob, (orr_cell){5, 4}));
    rig_frames(y.r, 100);
    assert_at(y, hob, 5.5, 4.5);
    cr_assert_eq(metric(y, "distance"), 8);
    cr_assert_eq(metric(y, "arrived"), 1);
    orr_events events;
    ASSERT_OK(y.r->orr->read(y.r->orr, arrivals, &events));
    cr_assert(events.count == 1 && ((const orr_hob_event *)events.rows)->entity == hob);
    rig_stop(y.r);
}

Test(hob, a_hob_that_is_sent_to_its_own_cell_arrives_without_a_step)
{
    const yard y = open_yard("");
    ASSERT_OK(y.hob->send(y.hob, spawn(y, 3, 4), (orr_cell){3, 4}));
    rig_frames(y.r, 3);
    cr_assert(metric(y, "arrived") == 1 && metric(y, "steps") == 0);
    rig_stop(y.r);
}

Test(hob, an_unreachable_goal_is_counted_and_reported)
{
    const yard y = open_yard("");
    const orr_entity hob = spawn(y, 0, 0);
    for (int i = 0; i < 10; i++)
        ASSERT_OK(y.hob->send(y.hob, hob, i % 2 ? (orr_cell){4, 2} : (orr_cell){11, 4}));
    rig_frames(y.r, 20);
    cr_assert(metric(y, "unreachable") == 10 && metric(y, "steps") == 0);
    ASSERT_CONTAINS(y.r->log, "the goal (11, 4) is unreachable from (0, 0)");
    ASSERT_CONTAINS(y.r->log, "more are only counted");
    rig_stop(y.r);
}

Test(hob, a_route_is_planned_again_when_a_wall_is_built_across_it)
{
    const yard y = open_yard("");
    const orr_level *level = RIG_LOOKUP(y.r, orr_level, ORR_LEVEL_ID);
    const orr_entity hob = spawn(y, 0, 0);
    ASSERT_OK(y.hob->send(y.hob, hob, (orr_cell){11, 0}));
    rig_frames(y.r, 2);
    ASSERT_OK(level->change(level, &(orr_cell_change){{6, 0}, ORR_TERRAIN_BLOCKED}, 1));
    rig_frames(y.r, 60);
    assert_at(y, hob, 11.5, 0.5);
    cr_assert_gt(metric(y, "distance"), 11);

    ASSERT_OK(y.hob->send(y.hob, hob, (orr_cell){0, 0}));
    rig_frames(y.r, 2);
    ASSERT_OK(level->change(
        level, (orr_cell_change[]){{{4, 0}, ORR_TERRAIN_BLOCKED}, {{4, 1}, ORR_TERRAIN_WATER}}, 2));
    rig_frames(y.r, 60);
    cr_assert(metric(y, "unreachable") == 1 && metric(y, "moving") == 0);
    rig_stop(y.r);
}

Test(hob, one_that_is_buried_deep_in_a_wall_gives_up_its_goal_and_walks_again_once_dug_out)
{
    const yard y = open_yard("");
    const orr_level *level = RIG_LOOKUP(y.r, orr_level, ORR_LEVEL_ID);
    const orr_entity hob = spawn(y, 0, 0);
    for (uint16_t i = 0; i < 4; i++)
        ASSERT_OK(level->change(level, &(orr_cell_change){{i % 2, i / 2}, ORR_TERRAIN_BLOCKED}, 1));
    ASSERT_OK(y.hob->send(y.hob, hob, (orr_cell){3, 0}));
    rig_frames(y.r, 20);
    assert_at(y, hob, 0.5, 0.5);
    ASSERT_OK(level->change(level, &(orr_cell_change){{1, 0}, ORR_TERRAIN_GROUND}, 1));
    ASSERT_OK(y.hob->send(y.hob, hob, (orr_cell){3, 0}));
    rig_frames(y.r, 20);
    cr_assert(metric(y, "unreachable") == 1 && metric(y, "arrived") == 1);
    rig_stop(y.r);
}

Test(hob, a_cell_that_a_plugin_has_set_outside_the_level_fails_the_frame)
{
    const yard y = open_yard("");
    const orr_entity hob = spawn(y, 0, 0);
    orr_query cells = 0;
    void *cell = NULL;
    ASSERT_OK(y.world->query(
        y.world, ORR_TABLE(orr_term, ORR_TERM("hob.cell", ORR_WRITE, .kind = ORR_U16, .count = 2)),
        &cells));
    ASSERT_OK(y.hob->steer(y.hob, hob, ORR_EAST));
    ASSERT_OK(y.world->get(y.world, hob, cells, &cell));
    *(orr_cell *)cell = (orr_cell){60000, 60000};
    ASSERT_FAILS(orr_kernel_run(y.r->kernel, 9, ORR_RUN_FAST), ORR_FAILED,
                 "on (60000, 60000), outside the level");
    rig_stop(y.r);
}

Test(hob, a_step_takes_the_time_of_the_cell_that_it_leaves)
{
    const yard y = open_yard("");
    const orr_nav *nav = RIG_LOOKUP(y.r, orr_nav, ORR_NAV_ID);
    ASSERT_OK(nav->set_paces(nav, (orr_pace_change[]){{{0, 0}, 8}, {{1, 0}, 8}}, 2));
    const orr_entity hob = spawn(y, 0, 0);
    ASSERT_OK(y.hob->steer(y.hob, hob, ORR_EAST));
    rig_frames(y.r, 10);
    assert_at(y, hob, 0.5 + 2 + 3, 0.5);
    rig_stop(y.r);
}

Test(hob, moves_past_the_budget_wait_in_order)
{
    const yard y = open_yard("[hob]\nbudget = 2\nspeed = 10\n");
    orr_entity hobs[6];
    for (size_t i = 0; i < 6; i++) {
        hobs[i] = spawn(y, 0, 0);
        ASSERT_OK(y.hob->steer(y.hob, hobs[i], ORR_EAST));
    }
    uint32_t stamped = 0;
    for (int frame = 0; frame < 24; frame++) {
        rig_frames(y.r, 1);
        const orr_events steps = read_steps(y);
        cr_assert_leq(steps.count, 2);
        for (uint32_t i = 0; i < steps.count; i++, stamped++)
            cr_assert_eq(((const orr_hob_event *)steps.rows)[i].cell.x, stamped / 6 + 1,
                         "no hob takes a second step while another waits for its first");
    }
    cr_assert_eq(stamped, 24 * 2 - 6,
                 "all of the budget is used; each hob's first move is no step");
    cr_assert_gt(metric(y, "backlog"), 0);

    ASSERT_OK(y.world->destroy(y.world, hobs, 3));
    rig_frames(y.r, 100);
    cr_assert_eq(metric(y, "backlog"), 0);
    for (size_t i = 3; i < 6; i++)
        assert_at(y, hobs[i], 11.5, 0.5);
    rig_stop(y.r);
}

Test(hob, bad_orders_are_refused_and_change_nothing)
{
    const yard y = open_yard("");
    const orr_entity hob = spawn(y, 0, 0);
    const orr_entity dead = spawn(y, 0, 0);
    orr_batch other;
    ASSERT_OK(y.world->destroy(y.world, &dead, 1));
    ASSERT_OK(y.world->create(y.world, y.place, 1, &other));
    const orr_entity no_hob = other.entities[0];
    const uint64_t hash = rig_hash(y.r);

    ASSERT_FAILS(y.hob->spawn(y.hob, (orr_cell[]){{0, 0}, {4, 2}}, 2, NULL), ORR_INVALID, "(4, 2)");
    ASSERT_FAILS(y.hob->spawn(y.hob, &(orr_cell){12, 0}, 1, NULL), ORR_INVALID, "(12, 0)");
    ASSERT_FAILS(y.hob->steer(y.hob, hob, 9), ORR_INVALID, "no direction 9");
    cr_assert_eq(y.hob->send(y.hob, hob, (orr_cell){12, 0}), ORR_INVALID);
    cr_assert_eq(y.hob->send(y.hob, dead, (orr_cell){1, 0}), ORR_GONE);
    cr_assert_eq(y.hob->steer(y.hob, no_hob, ORR_EAST), ORR_NOT_FOUND);
    cr_assert_eq(rig_hash(y.r), hash);
    rig_stop(y.r);
}

typedef struct meddler_self {
    const orr_hob *hob;
} meddler_self;

static orr_status spawn_late(orr_context *orr)
{
    const orr_hob *hob = ((meddler_self *)orr->self)->hob;
    return hob->spawn(hob, &(orr_cell){0, 0}, 1, NULL);
}

Test(hob, tier_2_cannot_spawn)
{
    const orr_plugin meddler = {
        ORR_PLUGIN_HEAD,
        .name = "meddler",
        .tier = 2,
        .self_bytes = sizeof(meddler_self),
        .needs = ORR_TABLE(orr_need, ORR_NEED(meddler_self, hob, ORR_HOB_ID)),
        .on_frame_aggregation = spawn_late,
    };
    scratch_write_map("yard.map", YARD);
    rig *r = rig_start("[level]\nmap = yard.map\n", PLUGINS(&meddler));
    ASSERT_FAILS(orr_kernel_run(r->kernel, 1, ORR_RUN_FAST), ORR_WRONG_PHASE, "Aggregation");
    cr_assert_eq(rig_metric(r, "hob", "count"), 0);
    rig_stop(r);
}

Test(hob, hobs_end_with_the_level_and_the_next_has_a_new_crowd)
{
    const yard y = open_yard("[hob]\ncount = 20\n");
    const orr_scopes *scopes = RIG_LOOKUP(y.r, orr_scopes, ORR_SCOPES_ID);
    const orr_entity hob = spawn(y, 0, 0);
    rig_frames(y.r, 5);
    ASSERT_OK(scopes->close(scopes, ORR_SCOPE_LEVEL));
    cr_assert_eq(y.world->check(y.world, hob), ORR_GONE);
    cr_assert_eq(rig_metric(y.r, "world", "entities"), 0);
    ASSERT_FAILS(y.hob->spawn(y.hob, &(orr_cell){0, 0}, 1, NULL), ORR_CLOSED, "Level");
    ASSERT_OK(scopes->open(scopes, ORR_SCOPE_LEVEL));
    rig_frames(y.r, 5);
    cr_assert(metric(y, "count") == 20 && metric(y, "moving") == 20);
    rig_stop(y.r);
}

Test(hob, the_crowd_arrives_at_the_levels_landmarks_only)
{
    const yard y = open_yard("landmark.a = 0, 4\nlandmark.b = 8, 4\n[hob]\ncount = 50\n");
    orr_reader *arrivals = NULL;
    ASSERT_OK(y.r->orr->subscribe(y.r->orr, "hob.arrived", &event_type, 0, &arrivals));
    rig_frames(y.r, 200);
    orr_events events;
    ASSERT_OK(y.r->orr->read(y.r->orr, arrivals, &events));
    uint32_t at_a = 0;
    for (uint32_t i = 0; i < events.count; i++) {
        const orr_cell cell = ((const orr_hob_event *)events.rows)[i].cell;
        cr_assert(cell.y == 4 && (cell.x == 0 || cell.x == 8));
        at_a += cell.x == 0;
    }
    cr_assert(at_a >= 100 && events.count - at_a >= 100);
    cr_assert_eq(metric(y, "unreachable"), 0);
    rig_stop(y.r);
}

Test(hob, drawn_landmarks_are_reachable_under_any_seed)
{
    for (int seed = 0; seed < 20; seed++) {
        const yard y = open_yard(scratch_text("[kernel]\nseed = %d\n[hob]\ncount = 40\n", seed));
        rig_frames(y.r, 100);
        cr_assert(metric(y, "unreachable") == 0 && metric(y, "moving") == 40);
        cr_assert_geq(metric(y, "arrived"), 40);
        rig_stop(y.r);
    }
}

Test(hob, a_walled_in_landmark_is_counted_and_the_crowd_goes_on)
{
    const yard y = open_yard("landmark.a = 0, 4\nlandmark.b = 8, 4\nlandmark.shut = 11, 4\n"
                             "[hob]\ncount = 50\n");
    rig_frames(y.r, 300);
    const double arrived = metric(y, "arrived");
    rig_frames(y.r, 300);
    cr_assert(metric(y, "unreachable") > 0 && metric(y, "arrived") > arrived + 100);
    rig_stop(y.r);
}

Test(hob, a_crowd_needs_room_to_walk)
{
    scratch_write_map("cramped.map", ".@\n@.\n");
    rig_refuse("[plugins]\nhob = on\n[level]\nmap = cramped.map\n[hob]\ncount = 1\n", NULL,
               ORR_INVALID, "test.ini:6: \"count\" in [hob]: the level has no two joined cells");
}

/* Covers the bulk path and the vector path, which the tests of single hobs do not reach. */
Test(hob, no_member_of_a_crowd_jumps_or_enters_a_wall)
{
    enum {
        COUNT = 2100
    };
    const yard y = open_yard("[kernel]\nrate = 60hz\n[hob]\ncount = 2100\n");
    static orr_fixed last[2][COUNT];
    for (int frame = 0; frame < 200; frame++) {
        orr_selection selection;
        rig_frames(y.r, 1);
        ASSERT_OK(y.world->select(y.world, y.place, &selection));
        cr_assert(selection.count == 1 && selection.batches->count == COUNT);
        const orr_fixed *xs = selection.batches->columns[0];
        const orr_fixed *ys = selection.batches->columns[1];
        uint32_t faults = 0;
        for (size_t i = 0; i < COUNT; i++) {
            const double moved = hypot(xs[i] - last[0][i], ys[i] - last[1][i]) / ORR_FIXED_ONE;
            faults += frame > 0 && moved > 4.0 / 60 + 0.005;
            faults += YARD[(ys[i] >> 16) * 13 + (xs[i] >> 16)] != '.';
            last[0][i] = xs[i];
            last[1][i] = ys[i];
        }
        cr_assert_eq(faults, 0, "in frame %d", frame);
    }
    /* Each hob loses up to a step to its late start, and up to one that is not finished. */
    const double each = metric(y, "distance") / COUNT;
    cr_assert(each < 4.0 * 200 / 60 && each > 4.0 * 200 / 60 - 1.5, "%g cells each", each);
    cr_assert_eq(read_steps(y).count, metric(y, "steps"));
    rig_stop(y.r);
}

static orr_query query_for(yard y, orr_term term)
{
    orr_query query = 0;
    ASSERT_OK(y.world->query(y.world, ORR_TABLE(orr_term, term), &query));
    return query;
}

Test(hob, more_can_be_spawned_from_the_hobs_own_column_of_cells)
{
    const yard y = open_yard("");
    const orr_query cells =
        query_for(y, (orr_term)ORR_TERM("hob.cell", ORR_READ, .kind = ORR_U16, .count = 2));
    spawn(y, 7, 3);
    orr_selection all;
    for (int doubling = 0; doubling < 12; doubling++) {
        ASSERT_OK(y.world->select(y.world, cells, &all));
        ASSERT_OK(y.hob->spawn(y.hob, all.batches->columns[0], all.batches->count, NULL));
    }
    ASSERT_OK(y.world->select(y.world, cells, &all));
    cr_assert_eq(all.batches->count, 4096);
    assert_at(y, all.batches->entities[4095], 7.5, 3.5);
    rig_stop(y.r);
}

Test(hob, a_placed_hob_goes_on_to_its_goal_from_there)
{
    const yard y = open_yard("");
    const orr_entity hob = spawn(y, 0, 0);
    ASSERT_OK(y.hob->send(y.hob, hob, (orr_cell){8, 0}));
    rig_frames(y.r, 1);
    ASSERT_FAILS(y.hob->place(y.hob, hob, (orr_cell){4, 2}), ORR_INVALID, "(4, 2)");
    ASSERT_OK(y.hob->place(y.hob, hob, (orr_cell){8, 3}));
    assert_at(y, hob, 8.5, 3.5);
    rig_frames(y.r, 20);
    assert_at(y, hob, 8.5, 0.5);
    cr_assert(metric(y, "distance") == 3 && metric(y, "arrived") == 1);
    rig_stop(y.r);
}

Test(hob, hobs_step_out_of_a_wall_that_is_built_on_them)
{
    const yard y = open_yard("landmark.a = 0, 4\nlandmark.b = 8, 4\n[hob]\ncount = 200\n");
    const orr_level *level = RIG_LOOKUP(y.r, orr_level, ORR_LEVEL_ID);
    const orr_entity sent = spawn(y, 4, 1);
    rig_frames(y.r, 50);
    ASSERT_OK(level->change(level, &(orr_cell_change){{4, 1}, ORR_TERRAIN_BLOCKED}, 1));
    ASSERT_OK(y.hob->send(y.hob, sent, (orr_cell){0, 0}));
    rig_frames(y.r, 50);
    assert_at(y, sent, 0.5, 0.5);
    cr_assert(metric(y, "unreachable") == 0 && metric(y, "moving") == 200);
    rig_stop(y.r);
}

Test(hob, one_that_loses_its_position_in_the_backlog_walks_on_when_it_is_back)
{
    const yard y = open_yard("[hob]\nbudget = 1\n");
    const orr_query position = query_for(y, (orr_term)ORR_TERM(ORR_POSITION, ORR_WITH));
    const orr_entity hobs[] = {spawn(y, 0, 0), spawn(y, 0, 1)};
    ASSERT_OK(y.hob->steer(y.hob, hobs[0], ORR_EAST));
    ASSERT_OK(y.hob->steer(y.hob, hobs[1], ORR_EAST));
    rig_frames(y.r, 1);
    cr_assert_eq(metric(y, "backlog"), 1);
    ASSERT_OK(y.world->remove(y.world, hobs[1], position));
    rig_frames(y.r, 2);
    ASSERT_OK(y.world->add(y.world, hobs[1], position));
    rig_frames(y.r, 80);
    assert_at(y, hobs[1], 11.5, 1.5);
    rig_stop(y.r);
}

static orr_status veto_once(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload, (void)bytes;
    return orr->fail(orr, ORR_FAILED, "not now");
}

static orr_status listen_for_deaths(orr_context *orr)
{
    return orr->listen(orr, ORR_HOOK_DESTROYING, orr->callback(orr, "veto_once"), 0, ORR_ONCE);
}

Test(hob, none_reaches_the_next_level_and_metrics_hold_between_levels)
{
    const orr_plugin objector = {ORR_PLUGIN_HEAD, .name = "objector", .attach = listen_for_deaths,
                                 .callbacks =
                                     ORR_TABLE(orr_callback_info, ORR_CALLBACK(veto_once, NULL))};
    scratch_write_map("yard.map", YARD);
    rig *r = rig_start("[plugins]\nhob = on\n[level]\nmap = yard.map\n[hob]\ncount = 20\n",
                       PLUGINS(&objector));
    rig_reopen(r, ORR_SCOPE_LEVEL);
    ASSERT_CONTAINS(r->log, "not now");
    cr_assert_eq(rig_metric(r, "hob", "count"), 20);

    const orr_scopes *scopes = RIG_LOOKUP(r, orr_scopes, ORR_SCOPES_ID);
    rig_frames(r, 20);
    ASSERT_OK(scopes->close(scopes, ORR_SCOPE_LEVEL));
    cr_assert(rig_metric(r, "hob", "count") == 0 && rig_metric(r, "hob", "distance") > 100);
    rig_stop(r);
}
