/* The mixins' counts stay true of Souls that bring their records from another server. */
#include "luggage.h"
#include "mixin_rig.h"

static const orr_mixin all[] = {WITH_ALL, {0}};

static void start_server(void)
{
    stop_game();
    start_game("[lobby]\ncountdown = 0s\n[respawn]\ndelay = 1h\n", (orr_rules){.mixins = all},
               &porter_plugin);
}

/* Account 1 is left ready, dead and with a wish for team 2. */
static orr_soul play_until_dead(void)
{
    start_server();
    const orr_soul ada = join(1), bob = join(2);
    ready(ada, true);
    ready(bob, true);
    request(ORR_EVERYONE);
    prefer(ada, 2);
    kill_body(ada);
    cr_assert(wait_of(ada) > 0 && metric("respawn", "waiting") == 1);
    return ada;
}

static void hand_over(orr_soul soul)
{
    ASSERT_OK(game.souls->leave(game.souls, soul, ORR_FAREWELL_HANDED_OVER));
    frames(1);
}

static orr_soul come_with_luggage(void)
{
    ASSERT_OK(game.souls->join(game.souls, &porter.player));
    frames(1);
    return soul_of(1);
}

TestSuite(mixin_handover, .fini = stop_game);

Test(mixin_handover, a_new_soul_keeps_its_wish_and_nothing_of_its_last_match)
{
    hand_over(play_until_dead());
    start_server();
    const orr_soul ada = come_with_luggage();
    cr_assert(team_of(ada) == 2 && !seat_of(ada).is_spectator && wait_of(ada) == 0);
    cr_assert(lobby_status().players == 1 && lobby_status().ready == 0);
    cr_assert(metric("spectator", "players") == 1 && metric("respawn", "waiting") == 0);
}

Test(mixin_handover, a_soul_that_resumes_with_luggage_is_counted_once)
{
    hand_over(play_until_dead());
    drop(play_until_dead());
    const orr_soul ada = come_with_luggage();
    cr_assert(team_of(ada) == 1 && !seat_of(ada).is_spectator);
    cr_assert(metric("spectator", "players") == 2 && metric("respawn", "waiting") == 0);
    quit(ada);
    cr_assert(metric("spectator", "players") == 1 && team_of(join(3)) == 1);
    cr_assert_eq(team_of(join(4)), 1, "the teams were even");
}
