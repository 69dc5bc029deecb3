#include "physics_rig.h"

#include <orrery/snapshots.h>

TestSuite(physics, .fini = close_yard);

/* To within `slack` units along each axis. */
static void assert_near(orr_entity entity, orr_point expected, int slack)
{
    const orr_point at = circle_of(entity).at;
    cr_assert(abs(at.x - expected.x) <= slack && abs(at.y - expected.y) <= slack,
              "it is at (%f, %f), not (%f, %f)", at.x / 65536.0, at.y / 65536.0,
              expected.x / 65536.0, expected.y / 65536.0);
}

static void steer(orr_entity entity, orr_point velocity)
{
    ASSERT_OK(the.physics->set_velocity(the.physics, entity, velocity));
}

static orr_entity make_trigger(orr_point at, orr_fixed radius)
{
    return make(ORR_CIRCLE(.at = at, .radius = radius, .layers = 4, .mask = 2, .is_trigger = true));
}

Test(physics, a_circle_slides_along_a_wall_and_loses_nothing_at_its_seams)
{
    open_yard("..........\n..........\n@@@@@@@@@@\n", "");
    const orr_entity ball = make(BALL(.at = AT(1, 1), .velocity = AT(2, 4)));
    for (int i = 0; i < 12; i++)
        run_frame(ORR_SECOND / 4);
    assert_near(ball, AT(7, 1.5), 0);
    cr_assert(the.hit.count == 1 && has_contact(the.hit, ball, 0));
    cr_assert_eq(circle_of(ball).velocity.y, CELLS(4));
    run_frame(2 * ORR_SECOND);
    run_frame(ORR_SECOND);
    assert_near(ball, AT(9.5, 1.5), 0);
}

Test(physics, a_circle_passes_down_a_corridor_of_its_own_width)
{
    open_yard("..@@@@..\n........\n..@@@@..\n", "");
    const orr_entity ball = make(BALL(.at = AT(0.5, 1.5), .velocity = AT(7, 0)));
    run_frame(ORR_SECOND);
    assert_near(ball, AT(7.5, 1.5), 0);
    cr_assert_eq(the.hit.count, 0);
}

Test(physics, nothing_slips_between_walls_that_share_only_a_corner)
{
    open_yard(".@\n@.\n", "");
    const orr_entity mote = make(ORR_CIRCLE(.at = AT(0.5, 0.5), .velocity = AT(1024, 1024),
                                            .radius = ORR_PHYSICS_MIN_RADIUS, .mask = ORR_WALLS));
    run_frame(ORR_SECOND);
    assert_near(mote, AT(1 - 1.0 / 256, 1 - 1.0 / 256), 0);
    const orr_ray_hit hit = cast(ORR_RAY(.from = AT(0.5, 0.5), .to = AT(1.5, 1.5), .mask = EVERY));
    cr_assert(hit.is_hit && !hit.entity && hit.at.x == CELLS(1) && hit.at.y == CELLS(1));
}

Test(physics, walls_follow_the_terrain_and_water_is_one_only_if_set)
{
    open_field(8, 1, "");
    const orr_entity ball = make(BALL(.at = AT(0.5, 0.5), .velocity = AT(99, 0)));
    set_terrain(2, 0, ORR_TERRAIN_WATER);
    set_terrain(5, 0, ORR_TERRAIN_BLOCKED);
    run_frame(TENTH);
    assert_near(ball, AT(4.5, 0.5), 0);
    set_terrain(5, 0, ORR_TERRAIN_SWAMP);
    run_frame(TENTH);
    assert_near(ball, AT(7.5, 0.5), 0);
    ASSERT_OK(RIG_APPLY(the.rig, ORR_EDIT(ORR_EDIT_SET, .text = "physics.water_is_wall=on")));
    steer(ball, AT(-99, 0));
    run_frame(TENTH);
    assert_near(ball, AT(3.5, 0.5), 0);
}

Test(physics, fast_circles_meet_where_they_are_at_the_same_time)
{
    open_field(100, 100, "");
    const orr_entity east = make(BALL(.at = AT(10, 5), .velocity = AT(1024, 0)));
    const orr_entity west = make(BALL(.at = AT(90, 5), .velocity = AT(-1024, 0)));
    const orr_entity across = make(BALL(.at = AT(10, 50), .velocity = AT(1000, 0)));
    const orr_entity down = make(BALL(.at = AT(40, 20), .velocity = AT(0, 1000)));
    const orr_entity late = make(BALL(.at = AT(20, 20), .velocity = AT(0, 1000)));
    run_frame(ORR_SECOND);
    assert_near(east, AT(49.5, 5), 8);
    assert_near(west, AT(50.5, 5), 8);
    cr_assert(has_contact(the.hit, east, west) && has_contact(the.hit, west, east));
    cr_assert(has_contact(the.hit, across, down) && has_contact(the.hit, down, across));
    assert_near(late, AT(20, 99.5), 0);
}

Test(physics, a_follower_is_slowed_only_by_what_it_catches_up_with)
{
    open_field(60, 4, "");
    const orr_entity behind = make(BALL(.at = AT(1, 1), .velocity = AT(20, 0)));
    make(BALL(.at = AT(2, 1), .velocity = AT(20, 0)));
    const orr_entity chaser = make(BALL(.at = AT(1, 3), .velocity = AT(40, 0)));
    const orr_entity chased = make(BALL(.at = AT(5, 3), .velocity = AT(20, 0)));
    run_frame(ORR_SECOND);
    assert_near(behind, AT(21, 1), 0);
    assert_near(chased, AT(25, 3), 0);
    assert_near(chaser, AT(24, 3), 10);
    cr_assert(the.hit.count == 1 && has_contact(the.hit, chaser, chased));
}

Test(physics, a_circle_slides_round_a_standing_one_and_does_not_push_it)
{
    open_field(20, 10, "");
    const orr_entity ball = make(BALL(.at = AT(2, 5.25), .velocity = AT(4, 0)));
    const orr_entity turret = make(BALL(.at = AT(5, 5)));
    for (int i = 0; i < 30; i++)
        run_frame(TENTH);
    assert_near(turret, AT(5, 5), 0);
    cr_assert(circle_of(ball).at.x > CELLS(10) && circle_of(ball).at.y >= CELLS(6));
}

Test(physics, circles_meet_only_if_each_is_in_the_mask_of_the_other)
{
    open_field(10, 1, "");
    make(ORR_CIRCLE(.at = AT(3, 0.5), .radius = CELLS(1), .layers = 4, .mask = 8));
    make(ORR_CIRCLE(.at = AT(6, 0.5), .radius = CELLS(1), .layers = 8, .mask = 2));
    const orr_entity ghost = make(ORR_CIRCLE(.at = AT(1, 0.5), .velocity = AT(20, 0),
                                             .radius = CELLS(0.5), .layers = 2, .mask = 4));
    run_frame(ORR_SECOND);
    assert_near(ghost, AT(21, 0.5), 0);
}

Test(physics, a_circle_in_a_wall_or_a_circle_can_only_get_out)
{
    open_yard("..@@@...\n..@@@...\n..@@@...\n", "");
    const orr_entity buried = make(BALL(.at = AT(2.75, 0.5), .velocity = AT(5, 0)));
    const orr_entity outside = make(BALL(.at = AT(100, 0.5), .velocity = AT(5, 0)));
    const orr_entity wedged = make(BALL(.at = AT(6, 2.5), .velocity = AT(-5, 0)));
    make(BALL(.at = AT(5.75, 2.5)));
    run_frame(ORR_SECOND);
    assert_near(buried, AT(2.75, 0.5), 0);
    assert_near(outside, AT(100, 0.5), 0);
    assert_near(wedged, AT(6, 2.5), 0);
    cr_assert(has_contact(the.hit, buried, 0) && has_contact(the.hit, outside, 0));
    steer(buried, AT(-5, 0));
    steer(outside, AT(-500, 0));
    steer(wedged, AT(5, 0));
    run_frame(ORR_SECOND);
    run_frame(ORR_SECOND);
    assert_near(buried, AT(0.5, 0.5), 0);
    assert_near(outside, AT(5.5, 0.5), 0);
    assert_near(wedged, AT(7.5, 2.5), 0);
}

static orr_entity make_mover(orr_point at, orr_fixed radius, orr_point velocity)
{
    return make(
        ORR_CIRCLE(.at = at, .velocity = velocity, .radius = radius, .layers = 2, .mask = EVERY));
}

/* The leader is wedged in a corner, where it creeps a few units, and the follower closes up behind
 * it. The numbers come from a search: the mote is needed for the rounding. */
Test(physics, a_circle_that_is_put_back_puts_back_one_whose_way_it_then_blocks)
{
    open_field(4, 3, "");
    const orr_entity leader = make_mover(AT(3.25, 0.75), 70000, (orr_point){27, -25});
    const orr_entity follower = make_mover(AT(2, 1.25), CELLS(0.5), (orr_point){195335, 12763});
    make_mover(AT(2.5, 2.25), ORR_PHYSICS_MIN_RADIUS, (orr_point){-2625595, -43486948});
    run_frame(ORR_SECOND);
    cr_assert_eq(rig_metric(the.rig, "physics", "put_back"), 2);
    assert_near(leader, AT(3.25, 0.75), 0);
    assert_near(follower, AT(2, 1.25), 0);
    cr_assert(has_contact(the.hit, follower, leader));
}

Test(physics, a_trigger_tells_once_of_entering_and_of_leaving_or_being_destroyed)
{
    open_field(20, 4, "");
    const orr_entity zone = make_trigger(AT(5, 2), CELLS(1));
    const orr_entity ball = make(BALL(.at = AT(2, 2), .velocity = AT(1, 0)));
    for (int x = 3; x <= 8; x++) {
        run_frame(ORR_SECOND);
        assert_near(ball, AT(x, 2), 0);
        cr_assert(the.entered.count == (x == 4) && the.left.count == (x == 7), "at %d", x);
    }
    ASSERT_OK(the.physics->set(the.physics, ball, BALL(.at = AT(5, 2))));
    run_frame(TENTH);
    cr_assert(has_contact(the.entered, zone, ball));
    cr_assert_eq(rig_metric(the.rig, "physics", "inside"), 1);
    ASSERT_OK(the.world->destroy(the.world, &ball, 1));
    const orr_entity heir = make(BALL(.at = AT(5, 2)));
    run_frame(TENTH);
    cr_assert(has_contact(the.left, zone, ball) && has_contact(the.entered, zone, heir));
    cr_assert_eq(rig_metric(the.rig, "physics", "entries"), 3);
}

Test(physics, a_trigger_follows_the_path_that_was_taken)
{
    open_field(100, 10, "");
    const orr_entity on_the_slide = make_trigger(AT(30, 9.5), ORR_PHYSICS_MIN_RADIUS);
    make_trigger(AT(50.25, 5.25), CELLS(1));
    const orr_entity ball = make(BALL(.at = AT(1, 1), .velocity = AT(1024, 1024)));
    run_frame(ORR_SECOND);
    assert_near(ball, AT(99.5, 9.5), 0);
    cr_assert(the.entered.count == 1 && has_contact(the.entered, on_the_slide, ball));
    cr_assert(the.left.count == 1 && has_contact(the.left, on_the_slide, ball));
}

Test(physics, a_position_written_through_world_is_seen_from_the_next_turn_warm_or_cold)
{
    open_field(20, 4, "");
    const orr_snapshots *snapshots = RIG_LOOKUP(the.rig, orr_snapshots, ORR_SNAPSHOTS_ID);
    const orr_entity ball = make(BALL(.at = AT(2, 2)));
    orr_snapshot *snapshot = NULL;
    write_position(ball, AT(15, 2));
    ASSERT_OK(snapshots->take(snapshots, &snapshot));
    for (int is_cold = 0; is_cold < 2; is_cold++) {
        cr_assert(overlap(AT(2, 2), 0, 2).count == 1 && overlap(AT(15, 2), 0, 2).count == 0);
        run_frame(TENTH);
        cr_assert(overlap(AT(2, 2), 0, 2).count == 0 && overlap(AT(15, 2), 0, 2).count == 1);
        ASSERT_OK(snapshots->restore(snapshots, snapshot));
    }
    ASSERT_OK(snapshots->release(snapshots, snapshot));
}

Test(physics, a_ray_that_meets_several_at_once_names_the_lowest_handle)
{
    open_field(10, 4, "");
    orr_entity twins[3];
    for (int i = 0; i < 3; i++)
        twins[i] = make(BALL(.at = AT(5, 2)));
    for (int i = 0; i < 3; i++) {
        ASSERT_OK(the.physics->set(the.physics, twins[i], BALL(.at = AT(5, 2))));
        const orr_ray_hit hit = cast(ORR_RAY(.from = AT(1, 2), .to = AT(9, 2), .mask = EVERY));
        cr_assert(hit.entity == twins[0] && hit.at.x == CELLS(4.5));
    }
}

Test(physics, circles_outlive_the_level_and_end_with_the_world)
{
    open_field(10, 4, "");
    make_trigger(AT(2, 2), CELLS(1));
    const orr_entity ball = make(BALL(.at = AT(2, 2)));
    run_frame(TENTH);
    rig_reopen(the.rig, ORR_SCOPE_LEVEL);
    cr_assert_eq(overlap(AT(2, 2), 0, EVERY).entities[0], ball);
    run_frame(TENTH);
    cr_assert(the.entered.count == 0 && the.left.count == 0);
    rig_reopen(the.rig, ORR_SCOPE_WORLD);
    cr_assert_eq(overlap(AT(2, 2), 0, EVERY).count, 0);
    cr_assert_eq(rig_metric(the.rig, "physics", "circles"), 0);
}

Test(physics, the_longest_frame_at_the_greatest_speed_ends_at_the_limits)
{
    open_field(2, 2, "");
    const orr_entity comet = make(ORR_CIRCLE(.at = AT(-8192, 8000), .velocity = AT(1024, 1024),
                                             .radius = ORR_PHYSICS_MAX_RADIUS, .layers = 2));
    run_frame(3600 * ORR_SECOND);
    assert_near(comet, AT(-7168, 8192), 0);
    write_position(comet, (orr_point){INT32_MAX, INT32_MIN});
    run_frame(ORR_SECOND);
    assert_near(comet, AT(8192, -7168), 0);
    const orr_ray_hit hit =
        cast(ORR_RAY(.from = AT(-8192, 8192), .to = AT(8192, -7168), .mask = 2));
    cr_assert_eq(hit.entity, comet);
    cr_assert_eq(overlap(AT(8192, 0), ORR_PHYSICS_MAX_PLACE, 2).count, 1);
}

Test(physics, a_pile_past_max_neighbours_stands_still)
{
    open_field(20, 20, "max_neighbours = 8\n");
    orr_entity pile[10];
    for (int i = 0; i < 10; i++)
        pile[i] = make(BALL(.at = AT(10, 10), .velocity = AT(i + 1, 0)));
    run_frame(TENTH);
    assert_near(pile[9], AT(10, 10), 0);
    cr_assert_eq(rig_metric(the.rig, "physics", "crowded"), 10);
    ASSERT_OK(the.world->destroy(the.world, pile, 1));
    run_frame(ORR_SECOND / 2);
    assert_near(pile[9], AT(15, 10), 0);
}

Test(physics, a_circle_that_is_held_still_stops_its_follower)
{
    open_field(20, 1, "max_neighbours = 2\n");
    const orr_entity follower = make(BALL(.at = AT(1, 0.5), .velocity = AT(4, 0)));
    const orr_entity leader = make(BALL(.at = AT(5, 0.5), .velocity = AT(4, 0)));
    for (int i = 0; i < 3; i++)
        make(BALL(.at = AT(9, 0.5)));
    run_frame(ORR_SECOND);
    assert_near(leader, AT(5, 0.5), 0);
    assert_near(follower, AT(4, 0.5), 8);
}

Test(physics, too_many_touches_fail_the_frame)
{
    open_field(4, 4, "");
    for (int i = 0; i < 1025; i++)
        make(BALL(.at = AT(2, 2), .is_trigger = true));
    ASSERT_FAILS(orr_kernel_run(the.rig->kernel, 1, ORR_RUN_FAST), ORR_LIMIT,
                 "more than 1048576 circles in one frame");
}

Test(physics, the_last_circle_can_be_set_but_no_more_made)
{
    open_field(4, 4, "");
    const orr_physics *physics = the.physics;
    for (int i = 1; i < 65536; i++)
        if (physics->create(physics, BALL(.at = AT(2, 2)), NULL) != ORR_OK)
            cr_assert_fail("%s", orr_last_error());
    const orr_entity last = make(BALL(.at = AT(2, 2)));
    ASSERT_FAILS(physics->create(physics, BALL(.at = AT(2, 2)), NULL), ORR_LIMIT, "limit of 65536");
    ASSERT_OK(physics->set(physics, last, BALL(.at = AT(1, 1))));
    run_frame(TENTH);
    cr_assert_eq(overlap(AT(2, 2), 0, 2).count, 65535);
}

Test(physics, a_bad_call_is_refused_and_changes_nothing)
{
    open_field(4, 4, "");
    const orr_physics *physics = the.physics;
    const orr_entity ball = make(BALL(.at = AT(2, 2)));
    orr_query nothing = 0;
    orr_batch bare;
    ASSERT_OK(the.world->query(the.world, NULL, &nothing));
    ASSERT_OK(the.world->create(the.world, nothing, 1, &bare));
    const orr_entity other = bare.entities[0];
    const uint64_t before = rig_hash(the.rig);
    ASSERT_FAILS(physics->create(physics, NULL, NULL), ORR_INVALID, "ORR_CIRCLE");
    ASSERT_FAILS(physics->create(physics, ORR_CIRCLE(.radius = 1), NULL), ORR_LIMIT, "from 256");
    ASSERT_FAILS(physics->set(physics, other, ORR_CIRCLE(.radius = CELLS(65))), ORR_LIMIT,
                 "radius");
    ASSERT_FAILS(physics->set(physics, ball, BALL(.at = AT(0, -8193))), ORR_LIMIT, "8192 cells");
    ASSERT_FAILS(physics->set(physics, 0, BALL(.at = AT(1, 1))), ORR_GONE, "null");
    ASSERT_FAILS(physics->set_velocity(physics, ball, AT(1025, 0)), ORR_LIMIT,
                 "1024 cells a second");
    ASSERT_FAILS(physics->set_velocity(physics, other, AT(1, 0)), ORR_NOT_FOUND, "not a circle");
    ASSERT_FAILS(physics->get(physics, ball, &(orr_circle){0}), ORR_INVALID, "size");
    ASSERT_FAILS(physics->cast(physics, ORR_RAY(.to = AT(9000, 0)),
                               &(orr_ray_hit){.size = sizeof(orr_ray_hit)}),
                 ORR_LIMIT, "the ray's end");
    ASSERT_FAILS(physics->overlap(physics, AT(0, 0), -1, 2, &(orr_nearby){0}), ORR_LIMIT, "radius");
    cr_assert_eq(rig_hash(the.rig), before);
    ASSERT_OK(physics->set(physics, other, BALL(.at = AT(1, 1))));
    cr_assert_eq(overlap(AT(1, 1), 0, 2).entities[0], other);
}

Test(physics, the_shorter_structs_of_an_earlier_release_are_read_and_filled_as_far_as_they_go)
{
    open_field(4, 4, "");
    orr_circle circle = *BALL(.at = AT(2, 2), .is_trigger = true);
    orr_ray_hit hit = {.size = sizeof hit};
    circle.size = offsetof(orr_circle, is_trigger);
    const orr_entity ball = make(&circle);
    orr_ray ray = *ORR_RAY(.from = AT(1, 2), .to = AT(3, 2), .mask = 2, .ignored = ball);
    ray.size = offsetof(orr_ray, ignored);
    ASSERT_OK(the.physics->cast(the.physics, &ray, &hit));
    circle = (orr_circle){.size = offsetof(orr_circle, radius), .radius = -1};
    ASSERT_OK(the.physics->get(the.physics, ball, &circle));
    cr_assert(hit.entity == ball && circle.at.x == AT(2, 2).x && circle.radius == -1);
}
