#include "mixin_rig.h"

static bool is(orr_lobby_status status, orr_lobby_phase phase, uint32_t players, uint32_t ready)
{
    return status.phase == phase && status.players == players && status.ready == ready;
}

Test(mixin_lobby, the_match_starts_a_countdown_after_enough_players_are_all_ready)
{
    START("", MIXINS(ORR_WITH_LOBBY()));
    const orr_soul ada = join(1);
    ready(ada, true);
    frames(400);
    cr_assert(is(lobby_status(), ORR_LOBBY_WAITING, 1, 1));

    ready(join(2), true);
    cr_assert(is(told(ada)->lobby, ORR_LOBBY_COUNTING, 2, 2));
    cr_assert_eq(told(ada)->lobby.left_ns, 3 * ORR_SECOND);
    const uint32_t heard = told(ada)->count[LOBBY];
    frames(29);
    cr_assert(lobby_status().left_ns == 100 * ORR_MILLISECOND && told(ada)->count[LOBBY] == heard);
    frames(1);
    cr_assert(is(told(ada)->lobby, ORR_LOBBY_STARTED, 2, 2));

    ready(ada, false);
    cr_assert(lobby_status().phase == ORR_LOBBY_STARTED && metric("lobby", "starts") == 1);
    cr_assert(metric("flow", "bad_messages") == 1);
}

Test(mixin_lobby, a_change_of_mind_a_newcomer_or_a_drop_breaks_the_countdown_off)
{
    START("", MIXINS(ORR_WITH_LOBBY()));
    const orr_soul ada = join(1), bob = join(2);
    ready(ada, true);
    ready(bob, true);
    frames(10);
    ready(bob, false);
    cr_assert(is(told(ada)->lobby, ORR_LOBBY_WAITING, 2, 1));
    ready(bob, true);
    cr_assert_eq(lobby_status().left_ns, 3 * ORR_SECOND);

    const orr_soul cy = join(3);
    cr_assert(is(told(cy)->lobby, ORR_LOBBY_WAITING, 3, 2));
    drop(cy);
    cr_assert(is(lobby_status(), ORR_LOBBY_COUNTING, 2, 2));
    drop(bob);
    join(2);
    cr_assert(is(told(bob)->lobby, ORR_LOBBY_WAITING, 2, 1), "one that resumes is not ready");
    cr_assert(metric("lobby", "cancelled") == 3);
}

Test(mixin_lobby, a_player_who_keeps_changing_its_mind_holds_it_up_only_for_the_patience)
{
    START("[lobby]\npatience = 2s\ncountdown = 1s\n", MIXINS(ORR_WITH_LOBBY()));
    const orr_soul ada = join(1), bob = join(2), pest = join(3);
    ready(ada, true);
    ready(bob, true);
    for (int frame = 2; frame < 30; frame++)
        ready(pest, frame % 2 == 0);
    cr_assert_eq(lobby_status().phase, ORR_LOBBY_COUNTING);
    frames(1);
    cr_assert_eq(lobby_status().phase, ORR_LOBBY_STARTED);
}

Test(mixin_lobby, with_a_patience_of_zero_it_waits_for_ever)
{
    START("[lobby]\npatience = 0s\nmin_players = 1\ncountdown = 0s\n", MIXINS(ORR_WITH_LOBBY()));
    const orr_soul ada = join(1), bob = join(2);
    ready(ada, true);
    frames(1000);
    cr_assert_eq(lobby_status().phase, ORR_LOBBY_WAITING);
    ready(bob, true);
    cr_assert_eq(lobby_status().phase, ORR_LOBBY_STARTED);
}

Test(mixin_lobby, a_late_joiner_and_a_resumed_soul_hear_that_it_has_started)
{
    START("[lobby]\nmin_players = 1\ncountdown = 0s\n", MIXINS(ORR_WITH_LOBBY()));
    const orr_soul ada = join(1), bob = join(2);
    drop(bob);
    ready(ada, true);
    cr_assert_eq(told(bob)->lobby.phase, ORR_LOBBY_WAITING);
    cr_assert_eq(told(join(2))->lobby.phase, ORR_LOBBY_STARTED);
    cr_assert_eq(told(join(3))->lobby.phase, ORR_LOBBY_STARTED);
}

Test(mixin_lobby, the_countdown_stands_still_while_the_world_is_paused)
{
    START("[lobby]\nmin_players = 1\n", MIXINS(ORR_WITH_LOBBY()));
    ready(join(1), true);
    ASSERT_OK(game.flow->push(game.flow, ORR_TO("paused")));
    frames(100);
    ASSERT_OK(game.flow->pop(game.flow));
    frames(5);
    cr_assert(lobby_status().phase == ORR_LOBBY_COUNTING && lobby_status().left_ns > ORR_SECOND);
}

static orr_status start_with_three(orr_context *orr, orr_lobby_verdict *verdict)
{
    (void)orr;
    verdict->may_start = verdict->players == 3;
    return ORR_OK;
}

static orr_status kick_off(orr_context *orr, const orr_lobby_status *status)
{
    (void)orr;
    cr_assert(is(*status, ORR_LOBBY_STARTED, 3, 0));
    return game.spawn->request(game.spawn, ORR_EVERYONE);
}

Test(mixin_lobby, the_mode_may_decide_and_nobody_spawns_before_the_start)
{
    START("", MIXINS(ORR_WITH_LOBBY(.decide = start_with_three, .on_start = kick_off),
                     ORR_WITH_SPAWN()));
    join_many(1, 3);
    const orr_soul ada = soul_of(1);
    request(ada);
    cr_assert(!body_of(ada) && refusal_of(ada) == ORR_SPAWN_NOT_STARTED);
    frames(30);
    cr_assert(metric("spawn", "spawned") == 3);
}

Test(mixin_lobby, reopening_leaves_nobody_ready)
{
    START("[lobby]\nmin_players = 1\ncountdown = 0s\n", MIXINS(ORR_WITH_LOBBY()));
    const orr_soul ada = join(1);
    ready(ada, true);
    ASSERT_OK(game.lobby->reopen(game.lobby));
    cr_assert(is(told(ada)->lobby, ORR_LOBBY_WAITING, 1, 0));
    frames(5);
    ready(ada, true);
    cr_assert(metric("lobby", "starts") == 2);
}

Test(mixin_lobby, a_byte_that_is_no_bool_is_dropped)
{
    START("", MIXINS(ORR_WITH_LOBBY()));
    SAY(join(1), "ready", uint8_t, 0x7f);
    frames(1);
    cr_assert(lobby_status().ready == 0 && metric("flow", "bad_messages") == 1);
}
