#include "mixin_rig.h"

static void find_position(orr_soul soul, void **position)
{
    orr_construct_info it = {.size = sizeof it};
    ASSERT_OK(game.constructs->get(game.constructs, body_of(soul), &it));
    ASSERT_OK(game.world->get(game.world, it.view, game.positions, position));
}

static bool stands_on(orr_soul soul, int x, int y)
{
    void *position[2];
    find_position(soul, position);
    return *(orr_fixed *)position[0] == x * ORR_FIXED_ONE + ORR_FIXED_ONE / 2 &&
           *(orr_fixed *)position[1] == y * ORR_FIXED_ONE + ORR_FIXED_ONE / 2;
}

static orr_soul spawn_in_team(uint64_t account, uint32_t team)
{
    const orr_soul soul = join(account);
    ASSERT_OK(game.souls->set_team(game.souls, soul, team));
    request(soul);
    return soul;
}

Test(mixin_spawn, a_request_serves_those_who_have_no_body_and_are_not_dropped)
{
    START("", MIXINS(ORR_WITH_SPAWN()));
    const orr_soul ada = join(1), bob = join(2), cy = join(3);
    cr_assert(!body_of(ada), "the mode decides when");
    request(ada);
    const orr_construct first = body_of(ada);
    drop(cy);
    request(ORR_EVERYONE);
    cr_assert(first && body_of(ada) == first && body_of(bob) && !body_of(cy));
    cr_assert(metric("spawn", "spawned") == 2);
    quit(bob);
    ASSERT_FAILS(game.spawn->request(game.spawn, bob), ORR_GONE, "has left");
}

Test(mixin_spawn, a_body_gets_its_teams_point_that_is_furthest_from_where_bodies_are_now)
{
    START("", MIXINS(ORR_WITH_SPAWN()));
    const orr_soul ada = spawn_in_team(1, 1);
    cr_assert(stands_on(ada, 0, 0));
    cr_assert(stands_on(spawn_in_team(2, 1), 9, 0));

    void *position[2];
    find_position(ada, position);
    *(orr_fixed *)position[0] = 3 * ORR_FIXED_ONE;
    cr_assert(stands_on(spawn_in_team(3, 1), 0, 0));
    cr_assert(stands_on(spawn_in_team(4, 2), 4, 1));
}

Test(mixin_spawn, a_crowd_shares_the_points_evenly)
{
    START("", MIXINS(ORR_WITH_SPAWN()));
    join_many(1, 9);
    for (uint64_t account = 1; account <= 9; account++)
        ASSERT_OK(game.souls->set_team(game.souls, soul_of(account), 1));
    request(ORR_TEAM(1));
    int at_first = 0, at_last = 0;
    for (uint64_t account = 1; account <= 9; account++) {
        at_first += stands_on(soul_of(account), 0, 0);
        at_last += stands_on(soul_of(account), 9, 0);
    }
    cr_assert(at_first == 3 && at_last == 3);
}

Test(mixin_spawn, it_falls_back_to_any_point_then_a_landmark_then_an_open_cell)
{
    START("", MIXINS(ORR_WITH_SPAWN()));
    const orr_soul ada = spawn_in_team(1, 3);
    cr_assert(stands_on(ada, 2, 2), "the point for all");

    const struct {
        const char *level;
        int x, y;
    } steps[] = {{"fort", 7, 3}, {"park", 5, 3}, {"islet", 3, 1}};
    for (size_t i = 0; i < 3; i++) {
        travel(ORR_TRAVEL(steps[i].level, .kind = ORR_RESET_WORLD));
        request(ada);
        cr_assert(stands_on(ada, steps[i].x, steps[i].y), "in %s", steps[i].level);
    }
    travel(ORR_TRAVEL("sea"));
    cr_assert(stands_on(ada, 3, 1), "a survivor stays, with nowhere to go");
    kill_body(ada);
    request(ada);
    cr_assert(!body_of(ada) && refusal_of(ada) == ORR_SPAWN_NO_ROOM);
}

Test(mixin_spawn, a_point_that_has_been_walled_up_is_passed_over)
{
    START("", MIXINS(ORR_WITH_SPAWN()));
    const orr_level *level = RIG_LOOKUP(game.r, orr_level, ORR_LEVEL_ID);
    ASSERT_OK(level->change(level, &(orr_cell_change){{4, 1}, ORR_TERRAIN_BLOCKED}, 1));
    cr_assert(stands_on(spawn_in_team(1, 2), 2, 2));
}

static orr_status vet(orr_context *orr, orr_spawn_request *asked)
{
    cr_assert_str_eq(orr->name, "game");
    cr_assert_str_eq(asked->prefab, "ghost");
    request(ORR_EVERYONE);
    if (info_of(asked->soul).account == 1)
        asked->refusal = 130;
    asked->prefab = "body";
    asked->at.x += ORR_FIXED_ONE;
    return ORR_OK;
}

Test(mixin_spawn, the_mode_may_refuse_or_change_a_request_and_make_others_meanwhile)
{
    START("", MIXINS(ORR_WITH_SPAWN(.prefab = "ghost", .validate = vet)));
    const orr_soul ada = join(1), bob = join(2);
    request(ada);
    cr_assert(!body_of(ada) && refusal_of(ada) == 130 && stands_on(bob, 3, 2));
    cr_assert(metric("spawn", "refused") == 1 && metric("flow", "constructs") == 1);
}

Test(mixin_spawn, an_unknown_prefab_is_an_error_each_time)
{
    START("", MIXINS(ORR_WITH_SPAWN(.prefab = "dragon")));
    const orr_soul ada = join(1);
    for (int i = 0; i < 2; i++)
        ASSERT_FAILS(game.spawn->request(game.spawn, ada), ORR_NOT_FOUND, "dragon");
}

Test(mixin_spawn, it_destroys_a_released_body_only_if_it_made_it)
{
    START("", MIXINS(ORR_WITH_SPAWN()));
    const orr_soul ada = spawn_in_team(1, 0), bob = join(2);
    orr_construct own = 0;
    ASSERT_OK(game.constructs->create(game.constructs, "ghost", (orr_point){0}, &own));
    ASSERT_OK(game.souls->claim_body(game.souls, bob, own));
    drop(ada);
    drop(bob);
    cr_assert(metric("flow", "constructs") == 1);
    ASSERT_OK(game.constructs->destroy(game.constructs, own));
}

static orr_status replace_at_once(orr_context *orr, orr_soul soul, orr_construct body)
{
    (void)body;
    return ask_for_body(orr, soul);
}

Test(mixin_spawn, a_mode_that_asks_as_a_body_is_lost_leaves_none_behind)
{
    START("", MIXINS(ORR_WITH_SPAWN()), .on_body_lost = replace_at_once);
    const orr_soul ada = spawn_in_team(1, 0);
    const orr_construct first = body_of(ada);
    ASSERT_OK(game.souls->release_body(game.souls, ada));
    cr_assert(body_of(ada) && body_of(ada) != first && metric("flow", "constructs") == 1);
    travel(ORR_TRAVEL("fort", .kind = ORR_RESET_WORLD));
    cr_assert(!body_of(ada) && metric("flow", "constructs") == 0);
    request(ada);
    quit(ada);
    cr_assert(metric("flow", "constructs") == 0);
}

Test(mixin_spawn, a_body_that_survives_travel_moves_to_a_point_of_its_team)
{
    START("", MIXINS(ORR_WITH_SPAWN()));
    const orr_soul ada = spawn_in_team(1, 2);
    const orr_construct body = body_of(ada);
    travel(ORR_TRAVEL("fort"));
    cr_assert(body_of(ada) == body && stands_on(ada, 8, 3));
    travel(ORR_TRAVEL("park", .kind = ORR_RESET_WORLD, .survivors = ORR_SURVIVE_WORLD));
    cr_assert(body_of(ada) == body && stands_on(ada, 5, 3));
    cr_assert(metric("spawn", "moved") == 2);
}

Test(mixin_spawn, a_body_with_no_view_survives_too)
{
    START("", MIXINS(ORR_WITH_SPAWN(.prefab = "ghost")));
    const orr_soul ada = spawn_in_team(1, 0), bob = spawn_in_team(2, 0);
    travel(ORR_TRAVEL("fort"));
    cr_assert(body_of(ada) && body_of(bob) && metric("spawn", "moved") == 0);
}

Test(mixin_spawn, with_no_level_a_request_does_nothing)
{
    START("", MIXINS(ORR_WITH_SPAWN()));
    const orr_soul ada = join(1);
    ASSERT_OK(game.flow->transition(game.flow, ORR_TO("waiting")));
    frames(2);
    request(ada);
    cr_assert(info_of(ada).has_joined && !body_of(ada) && !refusal_of(ada));
}

static orr_status hand_to_the_heir(orr_context *orr, orr_soul soul, orr_construct body)
{
    (void)orr;
    return info_of(soul).is_dropped ? game.souls->claim_body(game.souls, soul_of(2), body) : ORR_OK;
}

Test(mixin_spawn, a_released_body_that_the_mode_hands_on_is_spared)
{
    START("", MIXINS(ORR_WITH_SPAWN()), .on_body_lost = hand_to_the_heir);
    const orr_soul ada = spawn_in_team(1, 0), heir = join(2);
    const orr_construct body = body_of(ada);
    drop(ada);
    cr_assert(body_of(heir) == body);
}

static orr_status make_its_own(orr_context *orr, orr_spawn_request *asked)
{
    (void)orr;
    orr_construct own = 0;
    ORR_TRY(game.constructs->create(game.constructs, "ghost", asked->at, &own));
    return game.souls->claim_body(game.souls, asked->soul, own);
}

Test(mixin_spawn, no_second_body_is_made_if_the_override_claims_one)
{
    START("", MIXINS(ORR_WITH_SPAWN(.validate = make_its_own)));
    cr_assert(body_of(spawn_in_team(1, 0)) && metric("flow", "constructs") == 1);
}

Test(mixin_spawn, an_automatic_one_serves_whoever_joins_or_resumes_and_all_in_a_new_level)
{
    START("", MIXINS(ORR_WITH_SPAWN(.is_automatic = true), ORR_WITH_TEAMS()));
    const orr_soul ada = join(1), bob = join(2);
    cr_assert(body_of(ada) && body_of(bob) && stands_on(ada, 0, 0));
    kill_body(bob);
    drop(ada);
    cr_assert(!body_of(ada) && body_of(join(1)));
    cr_assert(!body_of(bob), "a death is for `respawn`");
    travel(ORR_TRAVEL(NULL, .kind = ORR_RESET_WORLD));
    cr_assert(body_of(ada) && body_of(bob) && metric("spawn", "spawned") == 5);
}
