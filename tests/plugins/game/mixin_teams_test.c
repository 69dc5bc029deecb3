#include "mixin_rig.h"

static void assign(orr_soul soul, uint32_t team)
{
    ASSERT_OK(game.teams->assign(game.teams, soul, team));
}

Test(mixin_teams, each_who_joins_goes_to_the_smallest_team)
{
    START("[teams]\ncount = 3\n", MIXINS(ORR_WITH_TEAMS()));
    for (uint32_t account = 1; account <= 5; account++) {
        const orr_soul soul = join(account);
        cr_assert_eq(team_of(soul), (account - 1) % 3 + 1);
        cr_assert(told(soul)->assigned.soul == soul && told(soul)->assigned.team == team_of(soul));
    }
    quit(soul_of(1));
    quit(soul_of(4));
    drop(soul_of(3));
    cr_assert_eq(team_of(join(6)), 1);
    cr_assert_eq(team_of(join(7)), 1, "a dropped Soul keeps its place");
}

Test(mixin_teams, a_late_joiner_and_a_resumed_soul_learn_every_team)
{
    START("", MIXINS(ORR_WITH_TEAMS()));
    const orr_soul ada = join(1), bob = join(2);
    join_many(3, 70);
    quit(bob);
    *told(bob) = (inbox){0};
    const orr_soul late = join(71);
    drop(ada);
    assign(ada, 2);
    assign(soul_of(69), 0);
    frames(1);
    cr_assert(told(ada)->assigned.team == 1 && told(ada)->teams[69] == 1);

    *told(ada) = (inbox){0};
    join(1);
    cr_assert_eq(told(ada)->assigned.team, 2);
    for (uint64_t account = 1; account <= 71; account += account == 1 ? 2 : 1) {
        const orr_soul soul = soul_of(account);
        cr_assert_eq(told(ada)->teams[orr_owner_id(soul)], team_of(soul));
        cr_assert_eq(told(late)->teams[orr_owner_id(soul)], team_of(soul));
    }
}

Test(mixin_teams, a_wish_is_granted_within_the_tolerance)
{
    START("[teams]\ntolerance = 2\n", MIXINS(ORR_WITH_TEAMS()));
    join_many(1, 4);
    prefer(soul_of(1), 2);
    prefer(soul_of(3), 2);
    cr_assert(team_of(soul_of(1)) == 2 && team_of(soul_of(3)) == 1);
    cr_assert(metric("teams", "wishes_granted") == 1);
}

Test(mixin_teams, the_wish_of_a_soul_with_a_body_waits_for_the_next_mode)
{
    START("", MIXINS(ORR_WITH_SPAWN(), ORR_WITH_TEAMS()), .on_joined = ask_for_body);
    join_many(1, 3);
    prefer(soul_of(1), 2);
    cr_assert_eq(team_of(soul_of(1)), 1);
    travel(ORR_TRAVEL("fort", .kind = ORR_KEEP_SOULS));
    cr_assert(team_of(soul_of(1)) == 2 && size_of(1) == 2 && size_of(2) == 1);
}

Test(mixin_teams, a_flood_of_wishes_costs_the_others_one_message)
{
    START("", MIXINS(ORR_WITH_TEAMS()));
    const orr_soul ada = join(1), bob = join(2);
    join(3);
    const uint32_t before = told(bob)->count[TEAM_ROSTER];
    for (uint32_t i = 1; i <= 101; i++)
        SAY(ada, "prefer_team", orr_team_wish, 1 + i % 2);
    frames(3);
    cr_assert(metric("teams", "wishes_granted") == 101 && told(bob)->teams[1] == 2);
    cr_assert(told(bob)->count[TEAM_ROSTER] == before + 1 && told(bob)->count[TEAM_ASSIGNED] == 1);
}

Test(mixin_teams, a_team_that_there_is_not_is_refused)
{
    START("", MIXINS(ORR_WITH_TEAMS()));
    const orr_soul ada = join(1);
    prefer(ada, 3);
    prefer(ada, UINT32_MAX);
    ASSERT_FAILS(game.teams->assign(game.teams, ada, 3), ORR_INVALID, "there is no team 3");
    cr_assert(team_of(ada) == 1 && metric("flow", "bad_messages") == 2);
}

Test(mixin_teams, a_mode_with_too_many_teams_does_not_begin)
{
    prepare_game("", (orr_rules){MIXINS(ORR_WITH_TEAMS(.count = 65))}, NULL);
    ASSERT_FAILS(orr_kernel_run(game.r->kernel, 2, ORR_RUN_FAST), ORR_INVALID, "at most 64 teams");
    stop_game();
}

static orr_status hold_back(orr_context *orr, orr_soul soul)
{
    (void)orr;
    return game.souls->hold(game.souls, soul);
}

Test(mixin_teams, a_soul_that_has_not_joined_takes_no_place)
{
    START("", MIXINS(ORR_WITH_TEAMS(), ORR_WITH_SPECTATOR()), .on_arriving = hold_back);
    const orr_soul ada = join(1);
    ASSERT_FAILS(game.teams->assign(game.teams, ada, 1), ORR_REFUSED, "has not joined");
    ASSERT_FAILS(game.teams->place(game.teams, ada), ORR_REFUSED, "has not joined");
    ASSERT_FAILS(game.spectator->set(game.spectator, ada, (orr_spectating){0}), ORR_REFUSED,
                 "has not joined");
    ASSERT_OK(game.souls->approve(game.souls, ada));
    frames(2);
    cr_assert_eq(team_of(ada), 1);
}

static orr_status keep_bosses_apart(orr_context *orr, orr_team_choice *choice)
{
    (void)orr;
    if (info_of(choice->soul).account >= 100)
        choice->team = 3;
    return ORR_OK;
}

static orr_status lead_team_three(orr_context *orr, const orr_team_choice *choice)
{
    (void)orr;
    cr_assert_eq(team_of(choice->soul), choice->team);
    return choice->team == 3 ? game.teams->assign(game.teams, soul_of(1), 3) : ORR_OK;
}

Test(mixin_teams, the_mode_has_the_last_word_and_may_assign_as_it_hears)
{
    START("", MIXINS(ORR_WITH_TEAMS(.count = 3, .choose = keep_bosses_apart,
                                    .on_assigned = lead_team_three)));
    const orr_soul ada = join(1), boss = join(100);
    cr_assert(team_of(boss) == 3 && team_of(ada) == 3 && told(ada)->assigned.team == 3);
    prefer(boss, 1);
    cr_assert_eq(team_of(boss), 3);
}

Test(mixin_teams, place_heeds_a_team_that_was_set_behind_its_back)
{
    START("", MIXINS(ORR_WITH_TEAMS()));
    const orr_soul ada = join(1), bob = join(2);
    assign(bob, 0);
    ASSERT_OK(game.souls->set_team(game.souls, ada, 2));
    frames(1);
    ASSERT_OK(game.teams->place(game.teams, bob));
    ASSERT_OK(game.teams->place(game.teams, ada));
    cr_assert(team_of(bob) == 1 && team_of(ada) == 2 && told(bob)->teams[1] == 2);
}

Test(mixin_teams, balance_makes_the_fewest_moves_and_takes_the_willing_first)
{
    START("", MIXINS(ORR_WITH_SPAWN(), ORR_WITH_TEAMS(.count = 3)), .on_joined = ask_for_body);
    join_many(1, 9);
    const uint32_t before[] = {0, 1, 1, 1, 1, 1, 2, 2, 2, 3};
    for (uint64_t account = 1; account <= 9; account++)
        assign(soul_of(account), before[account]);
    prefer(soul_of(1), 3);
    prefer(soul_of(5), 1);
    ASSERT_OK(game.teams->balance(game.teams));
    const uint32_t after[] = {0, 3, 1, 1, 3, 1, 2, 2, 2, 3};
    for (uint64_t account = 1; account <= 9; account++)
        cr_assert_eq(team_of(soul_of(account)), after[account], "account %d", (int)account);
    ASSERT_OK(game.teams->balance(game.teams));
    cr_assert(metric("teams", "rebalanced") == 2);
}

Test(mixin_teams, balance_heeds_teams_that_were_set_behind_its_back_in_the_same_frame)
{
    START("", MIXINS(ORR_WITH_TEAMS()));
    join_many(1, 4);
    /* Every way to put four Souls in no team, in either, or in one past the count. */
    for (uint32_t way = 0; way < 256; way++) {
        for (uint32_t i = 0; i < 4; i++)
            ASSERT_OK(game.souls->set_team(game.souls, soul_of(i + 1), way >> 2 * i & 3));
        const uint32_t in_teams = size_of(1) + size_of(2) + size_of(3);
        ASSERT_OK(game.teams->balance(game.teams));
        cr_assert_eq(size_of(1) + size_of(2), in_teams, "way %u", way);
        cr_assert(size_of(1) <= size_of(2) + 1 && size_of(2) <= size_of(1) + 1, "way %u", way);
    }
}

Test(mixin_teams, balance_empties_the_teams_that_a_lower_count_has_left_over)
{
    START("[teams]\ncount = 4\n", MIXINS(ORR_WITH_TEAMS()));
    join_many(1, 8);
    ASSERT_OK(RIG_APPLY(game.r, ORR_EDIT(ORR_EDIT_SET, .text = "teams.count=2")));
    ASSERT_OK(game.teams->balance(game.teams));
    cr_assert(size_of(1) == 4 && size_of(2) == 4 && metric("teams", "rebalanced") == 4);
}
