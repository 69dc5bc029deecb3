#include "refill.h"

#include "kernel.h"
#include "layout.h"

orr_status orr_refill_from_snapshot(orr_stored_block *block, const orr_rows *saved, bool is_new)
{
    orr_kernel *kernel = block->claim.owner->kernel;
    if (saved) {
        /* If the frame that is undone migrated it, that has to happen again. */
        if (saved->info.type != block->rows.info.type && !block->is_from_attach)
            block->claim.attachment = 0;
        const orr_status status = orr_rows_copy(&kernel->guard, &block->rows, saved);
        orr_block_connect(block);
        return status;
    }
    if (block->is_retired ||
        (!orr_block_is_hashed(block) &&
         block->rows.view.is_open == orr_block_is_to_be_open(kernel, &block->rows.info)))
        return ORR_OK;
    if (orr_block_is_hashed(block) && block->rows.info.rows > 0 && is_new) {
        block->is_retired = true; /* even its first rows would be a trace of the future */
        orr_rows_free(&block->rows);
        return ORR_OK;
    }
    return orr_block_start_afresh(block, &block->rows.info);
}

static void list_heirs(orr_block_store *store)
{
    orr_stored_block **last = &store->heirs;
    ORR_EACH (orr_stored_block, block, store->first) {
        if (block->former_id) {
            *last = block;
            last = &block->next_heir;
        }
    }
    *last = NULL;
}

orr_status orr_refill_prepare(orr_kernel *kernel)
{
    list_heirs(&kernel->blocks);
    ORR_EACH (orr_stored_block, block, kernel->blocks.first) {
        const orr_block_info *info = &block->rows.info;
        block->is_loaded = false;
        if (block->is_retired ||
            (orr_block_is_hashed(block) && !(orr_block_is_held(block) && block->is_from_attach) &&
             info->rows)) {
            block->is_retired = true;
            orr_rows_free(&block->rows);
        } else if (!orr_block_lasts_with_plugin(info)) {
            ORR_TRY(orr_block_start_afresh(block, info));
        }
    }
    return ORR_OK;
}

/* Whoever asks for it next describes it anew, as after a swap. */
static orr_status adopt_saved(orr_stored_block *block, const orr_saved_block *saved)
{
    orr_block_info info = saved->info;
    info.name = block->rows.info.name;
    info.type = saved->kept ? saved->kept->layout : NULL;
    if (!saved->kept)
        ORR_TRY(orr_type_copy(block->claim.owner->kernel, saved->rows.type, ORR_TYPE_WHOLE,
                              &info.type));
    info.rows = info.layout == ORR_LAYOUT_SINGLE;
    block->claim.attachment = 0;
    block->kept = saved->kept;
    block->is_from_attach = saved->is_from_attach;
    block->is_declared = false;
    ORR_TRY(orr_block_start_afresh(block, &info));
    block->rows.info.rows = info.rows ? 1 : saved->info.rows;
    return ORR_OK;
}

/* The block that takes the saved rows of `named`: itself, unless it has been renamed since. */
static orr_stored_block *find_heir(orr_stored_block *named)
{
    named->is_loaded = true;
    if (orr_block_is_held(named))
        return named;
    const orr_block_store *store = &named->claim.owner->kernel->blocks;
    for (orr_stored_block *heir = store->heirs; heir; heir = heir->next_heir)
        if (heir->former_id == named->id && orr_block_is_held(heir) && !heir->is_loaded)
            return heir;
    return named;
}

orr_status orr_refill_from_save(orr_instance *owner, const orr_saved_block *saved)
{
    orr_stored_block *block = NULL;
    orr_block_info described = saved->info;
    const uint32_t count = saved->rows.count;
    ORR_TRY(orr_type_copy(owner->kernel, saved->rows.type, ORR_TYPE_WHOLE, &described.type));
    ORR_TRY(orr_block_find_or_add(owner, &described, &block));
    block = find_heir(block);
    const bool is_removed = !orr_block_is_held(block) && owner->member && saved->is_from_attach;
    if (is_removed && count)
        orr_log_write(&owner->kernel->host.context, ORR_LOG_WARNING,
                      "%s.%s is removed, with its rows", owner->name, saved->info.name);
    ORR_TRY(orr_block_is_held(block) || is_removed ? ORR_OK : adopt_saved(block, saved));

    orr_rows *rows = &block->rows;
    const bool is_single = rows->info.layout == ORR_LAYOUT_SINGLE;
    if (is_removed || !orr_block_is_hashed(block) || !saved->is_open || !rows->view.is_open ||
        (is_single && count == 0))
        return orr_encoding_take(&saved->rows, owner, "", NULL);
    if (is_single && count > 1)
        return ORR_FAIL(ORR_INVALID, "it has %u rows, and an ORR_STATE has one", count);
    ORR_TRY(orr_rows_resize(&owner->kernel->guard, rows, 0));
    ORR_TRY(orr_rows_resize(&owner->kernel->guard, rows, count));
    orr_block_connect(block);
    orr_instance *describer = block->kept ? block->kept->claim.owner : owner;
    const char *name = block->kept ? block->kept->type.name : rows->info.name;
    if (count)
        orr_layout_warn_of_loss(describer, name, saved->rows.type,
                                orr_type_checked(rows->info.type)->declared);
    return orr_encoding_take(&saved->rows, describer, name, rows);
}
