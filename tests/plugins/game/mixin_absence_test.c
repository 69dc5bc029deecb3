/* A mode ends when a run is resumed without one of its mixins, which hears nothing of that. */
#include "mixin_rig.h"
#include "tests/kernel/recording_rig.h"

static void go_on_without(const char *mixin)
{
    const char *config = scratch_read(scratch_path("test.ini"), NULL);
    const char *line = scratch_text("\n%s = on", mixin);
    const char *at = strstr(config, line);
    game.r = restart(
        game.r,
        scratch_text("%.*s\n%s = off%s", (int)(at - config), config, mixin, at + strlen(line)),
        PLUGINS(&game_plugin));
    look_up_interfaces();
    frames(2);
}

static void bring_back(const char *mixin)
{
    const char *setting = scratch_text("plugins.%s=on", mixin);
    ASSERT_OK(RIG_APPLY(game.r, ORR_EDIT(ORR_EDIT_SET, .text = setting)));
    frames(2);
}

static void close_level(void)
{
    ASSERT_OK(game.flow->transition(game.flow, ORR_TO("waiting", .mode = "bare")));
    frames(1);
}

static void begin_match_without_level(void)
{
    ASSERT_OK(game.flow->transition(game.flow, ORR_TO("waiting", .mode = "match")));
    frames(1);
}

Test(mixin_absence, respawn_counts_no_wait_of_the_last_match)
{
    START("", MIXINS(ORR_WITH_SPAWN(), ORR_WITH_RESPAWN()));
    const orr_soul soul = join(1);
    request(soul);
    kill_body(soul);
    cr_assert_eq(metric("respawn", "waiting"), 1);
    go_on_without("respawn");
    bring_back("respawn");
    cr_assert(info_of(soul).has_joined && wait_of(soul) == 0);
    cr_assert_eq(metric("respawn", "waiting"), 0);
}

Test(mixin_absence, spawn_destroys_the_body_that_was_released_meanwhile)
{
    START("", MIXINS(ORR_WITH_SPAWN(.is_automatic = true)));
    const orr_soul soul = join(1);
    const orr_construct first = body_of(soul);
    go_on_without("spawn");
    bring_back("spawn");
    cr_assert(first && body_of(soul) && body_of(soul) != first);
    cr_assert_eq(metric("flow", "constructs"), 1);
}

Test(mixin_absence, spawn_does_not_take_a_level_that_closed_meanwhile_for_open)
{
    START("", MIXINS(ORR_WITH_SPAWN(.is_automatic = true)));
    const orr_soul soul = join(1);
    go_on_without("spawn");
    close_level();
    bring_back("spawn");
    begin_match_without_level();
    request(soul);
    cr_assert(info_of(soul).has_joined && !body_of(soul));
}

Test(mixin_absence, the_lobby_opens_again_even_with_no_level)
{
    START("[lobby]\nmin_players = 1\ncountdown = 0s\n", MIXINS(ORR_WITH_LOBBY()));
    ready(join(1), true);
    cr_assert_eq(lobby_status().phase, ORR_LOBBY_STARTED);
    go_on_without("lobby");
    close_level();
    bring_back("lobby");
    begin_match_without_level();
    cr_assert_eq(lobby_status().phase, ORR_LOBBY_WAITING);
}
