/* A block's .was. */
#include "recording_rig.h"

#include <stdlib.h>

typedef struct purse {
    int32_t gold;
} purse;

typedef struct wallet {
    int64_t gold;
} wallet;

ORR_TYPE(purse_type, purse, ORR_FIELD(purse, gold, ORR_I32));
ORR_TYPE(wallet_type, wallet, ORR_FIELD(wallet, gold, ORR_I64));

typedef struct miser {
    purse *purse;
    wallet *wallet;
} miser;

static bool is_to_crash;

static orr_status fill_purse(orr_context *orr)
{
    ((miser *)orr->self)->purse->gold += 1;
    return ORR_OK;
}

static orr_status fill_wallet(orr_context *orr)
{
    if (is_to_crash)
        abort();
    ((miser *)orr->self)->wallet->gold += 10;
    return ORR_OK;
}

#define MISER ORR_PLUGIN_HEAD, .name = "miser", .tier = 1, .self_bytes = sizeof(miser)
#define WALLET ORR_STATE(miser, wallet, &wallet_type, .was = "purse")
#define SWAP(build) ORR_EDIT(ORR_EDIT_SWAP, .name = "miser", .plugin = &(build))

static const orr_plugin old = {MISER, .on_frame_active = fill_purse,
                               .blocks =
                                   ORR_TABLE(orr_block_info, ORR_STATE(miser, purse, &purse_type))};
static const orr_plugin renamed = {MISER, .on_frame_active = fill_wallet,
                                   .blocks = ORR_TABLE(orr_block_info, WALLET)};

typedef struct holding {
    const char *name;
    int32_t gold;
} holding;

static void look(void *user, const orr_block_view *view)
{
    holding *h = user;
    if (strcmp(view->info->name, h->name) == 0 && view->block->count)
        memcpy(&h->gold, view->block->rows, sizeof h->gold);
}

/* -1 if there is no such block. */
static int32_t gold_in(rig *r, const char *block)
{
    holding h = {block, -1};
    ASSERT_OK(r->reflect->blocks(r->reflect, look, &h));
    return h.gold;
}

static rig *save_up(const char *config)
{
    rig *r = rig_start(config, PLUGINS(&old));
    rig_frames(r, 3);
    return r;
}

Test(block_rename, a_swap_keeps_the_rows_and_a_dry_run_the_name)
{
    rig *r = save_up("");
    const uint64_t hash = rig_hash(r);
    ASSERT_OK(rig_apply(r, ORR_TABLE(orr_edit, SWAP(renamed)), ORR_DRY_RUN));
    cr_assert(rig_hash(r) == hash && gold_in(r, "purse") == 3 && gold_in(r, "wallet") == -1);
    for (int again = 0; again < 2; again++) {
        ASSERT_OK(RIG_APPLY(r, SWAP(renamed)));
        cr_assert_eq(!strstr(r->report, "miser.purse is renamed to wallet"), again);
        rig_frames(r, 1);
    }
    cr_assert(gold_in(r, "wallet") == 23 && gold_in(r, "purse") == -1);
    cr_assert(!strstr(r->log, "removed"), "%s", r->log);
    rig_stop(r);
}

Test(block_rename, going_back_after_a_fault_loses_nothing_since_the_swap)
{
    rig *r = save_up("[kernel]\non_fault = recover\n");
    ASSERT_OK(RIG_APPLY(r, SWAP(renamed)));
    rig_frames(r, 2);
    is_to_crash = true;
    rig_frames(r, 1);
    cr_assert(gold_in(r, "purse") == 24 && gold_in(r, "wallet") == -1, "%s", r->log);
    rig_stop(r);
}

Test(block_rename, a_save_of_the_old_build_comes_out_as_a_swap_does)
{
    rig *r = save_up("");
    rig *resumed = resume(save_of(r), "", PLUGINS(&renamed));
    ASSERT_OK(RIG_APPLY(r, SWAP(renamed)));
    cr_assert_eq(gold_in(resumed, "wallet"), 3);
    assert_in_step(r, resumed, 2);
    rig_stop(r);
    rig_stop(resumed);
}

Test(block_rename, a_block_that_both_builds_have_takes_nothing_from_its_former_name)
{
    const orr_plugin both = {MISER, .on_frame_active = fill_wallet,
                             .blocks =
                                 ORR_TABLE(orr_block_info, ORR_STATE(miser, wallet, &wallet_type),
                                           ORR_STATE(miser, purse, &purse_type))};
    rig *r = rig_start("", PLUGINS(&both));
    rig_frames(r, 1);
    rig *resumed = resume(save_of(r), "", PLUGINS(&renamed));
    ASSERT_OK(RIG_APPLY(r, SWAP(renamed)));
    cr_assert(gold_in(r, "wallet") == 10 && gold_in(resumed, "wallet") == 10);
    rig_stop(r);
    rig_stop(resumed);
}
