#include "mixin_rig.h"

#define START_DUEL(...)                                                                            \
    START("", MIXINS(__VA_ARGS__), .on_joined = ask_for_body, .on_resumed = ask_for_body)

Test(mixin_respawn, a_new_body_comes_after_the_delay_and_no_sooner)
{
    START_DUEL(ORR_WITH_RESPAWN(), ORR_WITH_SPAWN());
    const orr_soul ada = join(1), bob = join(2);
    kill_body(ada);
    cr_assert(told(ada)->wait.soul == ada && told(ada)->wait.delay_ns == 2 * ORR_SECOND);
    frames(19);
    request(ada);
    cr_assert(!body_of(ada) && refusal_of(ada) == ORR_SPAWN_TOO_SOON);
    cr_assert(wait_of(ada) == 100 * ORR_MILLISECOND && metric("respawn", "waiting") == 1);
    frames(1);
    cr_assert(body_of(ada) && wait_of(ada) == 0 && metric("respawn", "waiting") == 0);
    cr_assert(metric("respawn", "deaths") == 1 && told(bob)->count[RESPAWNING] == 0);
}

Test(mixin_respawn, dropping_and_resuming_does_not_cut_the_wait_short)
{
    START_DUEL(ORR_WITH_SPAWN(), ORR_WITH_RESPAWN());
    const orr_soul ada = join(1);
    kill_body(ada);
    drop(ada);
    frames(4);
    join(1);
    cr_assert(!body_of(ada) && told(ada)->wait.delay_ns == 1500 * ORR_MILLISECOND);
    frames(14);
    cr_assert(body_of(ada));
}

Test(mixin_respawn, a_wait_that_ends_while_the_soul_is_dropped_is_served_as_it_resumes)
{
    START("", MIXINS(ORR_WITH_SPAWN(), ORR_WITH_RESPAWN()), .on_joined = ask_for_body);
    const orr_soul ada = join(1);
    kill_body(ada);
    drop(ada);
    frames(50);
    cr_assert(body_of(join(1)));
}

Test(mixin_respawn, dropping_leaving_spectating_and_travel_are_no_deaths)
{
    START_DUEL(ORR_WITH_SPAWN(), ORR_WITH_RESPAWN(), ORR_WITH_SPECTATOR());
    join_many(1, 4);
    drop(soul_of(1));
    quit(soul_of(2));
    spectate(soul_of(3), true, 0);
    const orr_travel *const travels[] = {
        ORR_TRAVEL("fort", .survivors = ORR_SURVIVE_SESSION),
        ORR_TRAVEL("yard", .kind = ORR_RESET_WORLD),
        ORR_TRAVEL("park", .kind = ORR_KEEP_SOULS),
    };
    for (size_t i = 0; i < 3; i++) {
        request(soul_of(4));
        const orr_construct body = body_of(soul_of(4));
        travel(travels[i]);
        cr_assert(body && body_of(soul_of(4)) != body);
    }
    cr_assert(metric("respawn", "deaths") == 0 && told(soul_of(4))->count[RESPAWNING] == 0);
}

static orr_status clear_the_field(orr_context *orr)
{
    (void)orr;
    if (body_of(soul_of(1)))
        kill_body(soul_of(1));
    return ORR_OK;
}

Test(mixin_respawn, a_body_that_the_mode_destroys_as_the_level_closes_is_no_death)
{
    START("", MIXINS(ORR_WITH_SPAWN(), ORR_WITH_RESPAWN()), .on_joined = ask_for_body,
          .on_level_closing = clear_the_field);
    const orr_soul ada = join(1);
    cr_assert(body_of(ada));
    travel(ORR_TRAVEL("fort"));
    cr_assert(!body_of(ada) && metric("respawn", "deaths") == 0);
}

Test(mixin_respawn, spectating_does_not_cut_the_wait_short_nor_bring_a_refusal_at_its_end)
{
    START_DUEL(ORR_WITH_SPAWN(), ORR_WITH_SPECTATOR(), ORR_WITH_RESPAWN());
    const orr_soul ada = join(1);
    kill_body(ada);
    spectate(ada, true, 0);
    spectate(ada, false, 0);
    request(ada);
    cr_assert_eq(refusal_of(ada), ORR_SPAWN_TOO_SOON);
    spectate(ada, true, 0);
    frames(30);
    cr_assert(!body_of(ada) && !refusal_of(ada) && metric("respawn", "waiting") == 0);
}

static orr_status delay_by_account(orr_context *orr, orr_respawn_wait *wait)
{
    const uint64_t account = info_of(wait->soul).account;
    cr_assert_eq(wait->delay_ns, 2 * ORR_SECOND);
    wait->delay_ns = account == 1 ? 0 : account == 2 ? -1 : INT64_MAX;
    return account == 4 ? ask_for_body(orr, wait->soul) : ORR_OK;
}

Test(mixin_respawn, the_mode_may_choose_no_delay_or_one_that_ends_with_the_level)
{
    START_DUEL(ORR_WITH_SPAWN(), ORR_WITH_RESPAWN(.choose_delay = delay_by_account));
    join_many(1, 4);
    for (uint64_t account = 1; account <= 4; account++)
        kill_body(soul_of(account));
    frames(1);
    cr_assert(body_of(soul_of(1)) && body_of(soul_of(4)) && wait_of(soul_of(4)) == 0);
    frames(100);
    cr_assert(wait_of(soul_of(2)) < 0 && wait_of(soul_of(3)) < 0 && !body_of(soul_of(2)));
    cr_assert(told(soul_of(2))->wait.delay_ns < 0);

    travel(ORR_TRAVEL("fort"));
    request(ORR_EVERYONE);
    cr_assert(body_of(soul_of(2)) && body_of(soul_of(3)));
}

Test(mixin_respawn, a_wait_ends_as_the_soul_leaves_or_the_mode_gives_it_a_body)
{
    START_DUEL(ORR_WITH_SPAWN(), ORR_WITH_RESPAWN());
    const orr_soul ada = join(1), bob = join(2);
    kill_body(ada);
    kill_body(bob);
    quit(bob);
    orr_construct own = 0;
    ASSERT_OK(game.constructs->create(game.constructs, "ghost", (orr_point){0}, &own));
    ASSERT_OK(game.souls->claim_body(game.souls, ada, own));
    cr_assert(wait_of(ada) == 0 && metric("respawn", "waiting") == 0);
}

Test(mixin_respawn, a_mode_without_spawn_does_not_begin)
{
    prepare_game("", (orr_rules){MIXINS(ORR_WITH_RESPAWN())}, NULL);
    ASSERT_FAILS(orr_kernel_run(game.r->kernel, 2, ORR_RUN_FAST), ORR_INVALID, "ORR_WITH_SPAWN");
    stop_game();
}

static orr_status replace_at_once(orr_context *orr, orr_soul soul, orr_construct body)
{
    (void)body;
    return ask_for_body(orr, soul);
}

Test(mixin_respawn, a_body_that_the_mode_replaces_as_it_is_lost_is_no_death)
{
    START("", MIXINS(ORR_WITH_SPAWN(), ORR_WITH_RESPAWN()), .on_joined = ask_for_body,
          .on_body_lost = replace_at_once);
    const orr_soul ada = join(1);
    kill_body(ada);
    cr_assert(body_of(ada) && metric("respawn", "deaths") == 0);
}

static orr_status spring_trap(orr_context *orr, orr_soul soul, orr_construct body)
{
    (void)orr;
    (void)soul;
    return game.constructs->destroy(game.constructs, body);
}

static orr_status attach_trap(orr_context *orr)
{
    ORR_RULES(trap, .name = "trap", .on_body_confirmed = spring_trap);
    const game_self *self = orr->self;
    return self->flow->add_mixin(self->flow, &trap);
}

static const orr_plugin trap_plugin = {
    ORR_PLUGIN_HEAD,
    .name = "trap",
    .self_bytes = sizeof(game_self),
    .needs = ORR_TABLE(orr_need, ORR_NEED(game_self, flow, ORR_FLOW_ID)),
    .attach = attach_trap,
};

Test(mixin_respawn, a_body_that_dies_as_it_is_confirmed_comes_back_too)
{
    START_BESIDE(&trap_plugin, "",
                 MIXINS(ORR_MIXIN("trap", NULL), ORR_WITH_SPAWN(), ORR_WITH_RESPAWN()),
                 .on_joined = ask_for_body);
    join(1);
    frames(20);
    cr_assert(metric("respawn", "deaths") == 2);
}
