/* Accounts and the audit. */
#include "dust_rig.h"

Test(dust, mint_transfer_and_burn_move_exact_amounts)
{
    rig *r = rig_start(DUST_SERVICED, NULL);
    const orr_dust *dust = dust_of(r);
    const orr_entity first = dust_make_holder(r, 100);
    const orr_entity second = populace_make(r);
    cr_assert_eq(dust_balance(r, second), 0);
    ASSERT_OK(dust->transfer(dust, first, second, 30));
    ASSERT_OK(dust->transfer(dust, second, ORR_TREASURY, 10));
    ASSERT_OK(dust->burn(dust, first, 5));
    ASSERT_OK(dust->burn(dust, ORR_TREASURY, 3));
    rig_frames(r, 1);
    cr_assert_eq(dust_balance(r, first), 65);
    cr_assert_eq(dust_balance(r, second), 20);
    cr_assert_eq(dust_balance(r, ORR_TREASURY), 7);
    ASSERT_METRIC(r, "dust", "supply", 92);
    ASSERT_METRIC(r, "dust", "minted", 100);
    ASSERT_METRIC(r, "dust", "burned", 8);
    ASSERT_METRIC(r, "dust", "treasury", 7);
    ASSERT_METRIC(r, "dust", "accounts", 2);
    rig_stop(r);
}

Test(dust, a_call_that_fails_or_moves_nothing_changes_nothing)
{
    rig *r = rig_start(DUST_SERVICED, NULL);
    const orr_dust *dust = dust_of(r);
    const orr_entity rich = dust_make_holder(r, 10);
    const orr_entity poor = populace_make(r);
    const uint64_t hash = rig_hash(r);
    ASSERT_FAILS(dust->transfer(dust, rich, poor, 11), ORR_REFUSED, "has 10 dust, and needs 11");
    ASSERT_FAILS(dust->transfer(dust, rich, rich, 11), ORR_REFUSED, "has 10 dust");
    ASSERT_FAILS(dust->burn(dust, poor, 1), ORR_REFUSED, "the entity has 0 dust");
    ASSERT_FAILS(dust->burn(dust, ORR_TREASURY, 1), ORR_REFUSED, "the treasury has 0 dust");
    ASSERT_FAILS(dust->mint(dust, rich, -1), ORR_INVALID, "0 or more");
    ASSERT_FAILS(dust->burn(dust, rich, INT64_MIN), ORR_INVALID, "0 or more");
    ASSERT_FAILS(dust->transfer(dust, poor, rich, -5), ORR_INVALID, "0 or more");
    cr_assert_eq(dust->transfer(dust, rich, 0, 1), ORR_GONE);
    cr_assert_eq(dust->mint(dust, 0, 1), ORR_GONE);
    ASSERT_OK(dust->mint(dust, poor, 0));
    ASSERT_OK(dust->transfer(dust, poor, rich, 0));
    ASSERT_OK(dust->transfer(dust, rich, rich, 10));
    cr_assert_eq(rig_hash(r), hash);
    rig_stop(r);
}

Test(dust, minting_stops_short_of_an_overflow)
{
    rig *r = rig_start(DUST_SERVICED, NULL);
    const orr_dust *dust = dust_of(r);
    const orr_entity first = dust_make_holder(r, INT64_MAX - 1);
    const orr_entity second = populace_make(r);
    ASSERT_FAILS(dust->mint(dust, second, 2), ORR_LIMIT, "can mint 1 more");
    ASSERT_OK(dust->mint(dust, second, 1));
    ASSERT_OK(dust->transfer(dust, first, second, INT64_MAX - 1));
    ASSERT_OK(dust->transfer(dust, second, second, INT64_MAX));
    rig_frames(r, 1);
    cr_assert_eq(dust_balance(r, second), INT64_MAX);
    rig_stop(r);
}

Test(dust, the_treasury_inherits_and_a_reused_index_does_not)
{
    rig *r = rig_start(DUST_SERVICED, NULL);
    const orr_dust *dust = dust_of(r);
    const orr_entity dead = dust_make_holder(r, 40);
    const orr_entity heir = populace_replace(r, dead);
    int64_t balance = 0;
    cr_assert_eq(dust->balance(dust, dead, &balance), ORR_GONE);
    cr_assert_eq(dust->mint(dust, dead, 1), ORR_GONE);
    cr_assert_eq(dust_balance(r, heir), 0);
    cr_assert_eq(dust_balance(r, ORR_TREASURY), 40);
    ASSERT_METRIC(r, "dust", "accounts", 0);
    rig_frames(r, 1);
    rig_stop(r);
}

static orr_status pay_the_dying(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)bytes;
    const orr_dust *dust = orr->lookup(orr, ORR_DUST_ID, sizeof *dust);
    ORR_TRY(dust->burn(dust, *(orr_entity *)payload, 1));
    return dust->mint(dust, *(orr_entity *)payload, 10);
}

static orr_status listen_late(orr_context *orr)
{
    return orr->listen(orr, ORR_HOOK_DESTROYING, orr->callback(orr, "pay_the_dying"), 1000, 0);
}

Test(dust, other_listeners_can_use_an_account_before_it_is_settled)
{
    const orr_plugin undertaker = {
        ORR_PLUGIN_HEAD, .name = "undertaker", .attach = listen_late,
        .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(pay_the_dying, NULL))};
    rig *r = rig_start(DUST_SERVICED, PLUGINS(&undertaker));
    cr_assert_eq(dust_balance(r, populace_replace(r, dust_make_holder(r, 5))), 0);
    cr_assert_eq(dust_balance(r, ORR_TREASURY), 14);
    rig_stop(r);
}

Test(dust, the_ledger_outlasts_a_level_and_ends_with_the_world)
{
    rig *r = rig_start(DUST_SERVICED, NULL);
    const orr_dust *dust = dust_of(r);
    const orr_entity entity = dust_make_holder(r, 40);
    rig_reopen(r, ORR_SCOPE_LEVEL);
    cr_assert_eq(dust_balance(r, entity), 40);
    populace_close(r, ORR_SCOPE_WORLD);
    ASSERT_FAILS(dust->mint(dust, ORR_TREASURY, 1), ORR_CLOSED, "World");
    rig_frames(r, 1);
    populace_open_all(r);
    cr_assert_eq(dust->burn(dust, entity, 1), ORR_GONE);
    cr_assert_eq(dust_balance(r, populace_make(r)), 0);
    ASSERT_METRIC(r, "dust", "supply", 0);
    rig_stop(r);
}

static orr_status try_every_function(orr_context *orr)
{
    const orr_dust *dust = orr->lookup(orr, ORR_DUST_ID, sizeof *dust);
    int64_t balance = 0;
    cr_assert_eq(dust->mint(dust, ORR_TREASURY, 1), ORR_WRONG_PHASE);
    cr_assert_eq(dust->burn(dust, ORR_TREASURY, 0), ORR_WRONG_PHASE);
    cr_assert_eq(dust->transfer(dust, ORR_TREASURY, ORR_TREASURY, 0), ORR_WRONG_PHASE);
    cr_assert_eq(dust->oblige(dust, 0, ORR_TREASURY, 1, ORR_SECOND, NULL), ORR_WRONG_PHASE);
    cr_assert_eq(dust->cancel(dust, 0), ORR_WRONG_PHASE);
    return dust->balance(dust, ORR_TREASURY, &balance);
}

Test(dust, read_only_phases_allow_only_reading)
{
    const orr_plugin meddler = {ORR_PLUGIN_HEAD,
                                .name = "meddler",
                                .tier = 2,
                                .on_frame_init = try_every_function,
                                .on_frame_aggregation = try_every_function,
                                .on_frame_cleanup = try_every_function};
    rig *r = rig_start(DUST_SERVICED, PLUGINS(&meddler));
    rig_frames(r, 1);
    ASSERT_METRIC(r, "dust", "minted", 0);
    rig_stop(r);
}

static void find_balances(void *user, const orr_block_view *view)
{
    if (strcmp(view->plugin, "dust") != 0 || strcmp(view->info->name, "accounts") != 0)
        return;
    ORR_EACH_ENTRY (orr_field, field, view->info->type->fields)
        if (strcmp(field->name, "balance") == 0)
            *(int64_t **)user = orr_column(view->block, field->offset);
}

static void corrupt(rig *r, orr_entity entity, int64_t difference)
{
    int64_t *balances = NULL;
    ASSERT_OK(r->reflect->blocks(r->reflect, find_balances, &balances));
    if (balances)
        balances[orr_entity_index(entity)] += difference;
}

Test(dust, the_audit_names_the_frame_and_the_difference)
{
    for (int difference = -7; difference <= 7; difference += 14) {
        rig *r = rig_start(DUST_SERVICED, NULL);
        const orr_entity entity = dust_make_holder(r, 100);
        rig_frames(r, 4);
        corrupt(r, entity, difference);
        ASSERT_FAILS(orr_kernel_run(r->kernel, 10, ORR_RUN_FAST), ORR_FAILED,
                     scratch_text("the audit of frame 5 finds a difference of %+d", difference));
        ASSERT_CONTAINS(orr_last_error(), "EndingFrame");
        rig_stop(r);
    }
}

Test(dust, the_audit_finds_a_negative_balance_in_a_sum_that_is_right)
{
    rig *r = rig_start(DUST_SERVICED, NULL);
    corrupt(r, dust_make_holder(r, 1), 5);
    corrupt(r, dust_make_holder(r, 1), -5);
    ASSERT_FAILS(orr_kernel_run(r->kernel, 1, ORR_RUN_FAST), ORR_FAILED, "a negative balance");
    rig_stop(r);
}

Test(dust, the_audit_is_off_by_default)
{
    rig *r = rig_start("[plugins]\ndust = on\n", NULL);
    const orr_entity entity = dust_make_holder(r, 100);
    corrupt(r, entity, 7);
    rig_frames(r, 1);
    cr_assert_eq(dust_balance(r, entity), 107);
    rig_stop(r);
}
