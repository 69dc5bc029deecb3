#include "mixin_rig.h"

Test(mixin_spectator, those_past_the_limit_watch_until_a_seat_is_free)
{
    START("[spectator]\nmax_players = 2\n", MIXINS(ORR_WITH_SPECTATOR()));
    const orr_soul ada = join(1), bob = join(2), cy = join(3);
    cr_assert(told(bob)->count[SPECTATING] == 1 && !told(bob)->spectating.is_spectator);
    cr_assert(told(cy)->spectating.is_spectator && told(cy)->spectating.followed == ada);

    drop(bob);
    spectate(cy, false, 0);
    cr_assert(told(cy)->count[SPECTATING] == 2 && told(cy)->spectating.is_spectator);
    quit(bob);
    spectate(cy, false, ada);
    cr_assert(!seat_of(cy).is_spectator && !seat_of(cy).followed);
    cr_assert(metric("spectator", "players") == 2 && metric("spectator", "spectators") == 0);
    cr_assert(metric("spectator", "refused") == 1);
}

Test(mixin_spectator, a_follower_goes_on_to_another_player_and_is_told)
{
    START("", MIXINS(ORR_WITH_SPECTATOR()));
    const orr_soul ada = join(1), bob = join(2), cy = join(3), eye = join(4);
    spectate(eye, true, cy);
    quit(ada);
    cr_assert_eq(told(eye)->spectating.followed, cy);
    spectate(cy, true, 0);
    cr_assert_eq(told(eye)->spectating.followed, bob);
    quit(bob);
    cr_assert(told(eye)->spectating.is_spectator && told(eye)->spectating.followed == 0);

    drop(eye);
    const orr_soul dee = join(5);
    join(4);
    cr_assert(told(eye)->spectating.followed == dee && seat_of(cy).followed == dee);
}

Test(mixin_spectator, nobody_follows_what_is_no_player)
{
    START("", MIXINS(ORR_WITH_SPECTATOR()));
    const orr_soul ada = join(1), other = join(2), eye = join(3), gone = join(4);
    spectate(other, true, 0);
    quit(gone);
    const orr_soul wishes[] = {eye, other, gone, ORR_EVERYONE, ORR_TEAM(1), ada + (1 << 16)};
    for (size_t i = 0; i < sizeof wishes / sizeof *wishes; i++) {
        spectate(eye, true, wishes[i]);
        cr_assert_eq(told(eye)->spectating.followed, ada, "wish %zu", i);
    }
}

Test(mixin_spectator, a_byte_that_is_no_bool_is_dropped)
{
    START("", MIXINS(ORR_WITH_SPECTATOR()));
    const orr_soul ada = join(1);
    uint8_t noise[sizeof(orr_spectating)];
    memset(noise, 0xfe, sizeof noise);
    ASSERT_OK(game.souls->say(game.souls, ada, "spectate", noise, sizeof noise));
    frames(1);
    cr_assert(!seat_of(ada).is_spectator && metric("flow", "bad_messages") == 1);
}

static orr_status keep_everyone_seated(orr_context *orr, orr_spectator_change *change)
{
    (void)orr;
    if (info_of(change->soul).account == 9)
        change->is_allowed = false;
    else
        change->is_allowed = !change->is_spectator;
    return ORR_OK;
}

static orr_status send_in(orr_context *orr, const orr_spectator_change *change)
{
    return change->is_spectator ? ORR_OK : ask_for_body(orr, change->soul);
}

Test(mixin_spectator, the_mode_decides_and_set_does_not_ask_it)
{
    START("[spectator]\nmax_players = 1\n",
          MIXINS(ORR_WITH_SPAWN(),
                 ORR_WITH_SPECTATOR(.decide = keep_everyone_seated, .on_changed = send_in)));
    const orr_soul ada = join(1), bob = join(2), banned = join(9);
    spectate(ada, true, 0);
    cr_assert(!seat_of(ada).is_spectator && !seat_of(bob).is_spectator);
    cr_assert(seat_of(banned).is_spectator && !body_of(ada), "on_changed is not for joining");
    ASSERT_OK(game.spectator->set(game.spectator, banned, (orr_spectating){0}));
    cr_assert(body_of(banned));
}

static orr_status send_back(orr_context *orr, orr_soul soul, orr_construct body)
{
    (void)orr;
    (void)body;
    return info_of(soul).farewell ? ORR_OK
                                  : game.spectator->set(game.spectator, soul, (orr_spectating){0});
}

Test(mixin_spectator, a_soul_that_is_seated_again_in_mid_change_keeps_its_team)
{
    START("", MIXINS(ORR_WITH_SPAWN(), ORR_WITH_TEAMS(), ORR_WITH_SPECTATOR()),
          .on_joined = ask_for_body, .on_body_lost = send_back);
    const orr_soul ada = join(1);
    spectate(ada, true, 0);
    cr_assert(!told(ada)->spectating.is_spectator && team_of(ada) == 1);
}
