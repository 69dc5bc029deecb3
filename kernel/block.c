#include "block.h"

#include "hash.h"
#include "kernel.h"
#include "layout.h"
#include "migrate.h"
#include "name.h"
#include "table.h"

#include <string.h>

#define EACH_OWNED(block, owner)                                                                   \
    for (orr_stored_block *block = (owner)->blocks; block; (block) = (block)->next_of_owner)

static orr_kernel *kernel_of(const orr_stored_block *block)
{
    return block->claim.owner->kernel;
}

void orr_block_connect(const orr_stored_block *block)
{
    const orr_rows *rows = &block->rows;
    if (block->is_declared && orr_claim_holds(block->claim))
        orr_instance_connect(block->claim.owner, rows->info.self_offset,
                             rows->info.layout == ORR_LAYOUT_SINGLE ? rows->view.rows : rows);
}

static orr_status set_count(const orr_instance *owner, orr_rows *rows, uint32_t count)
{
    const uint32_t old = rows->view.count;
    ORR_TRY(ORR_WITHIN(orr_rows_resize(&owner->kernel->guard, rows, count), "block \"%s.%s\"",
                       owner->name, rows->info.name));
    if (count > old)
        orr_rows_initialize(rows, old, count - old);
    return ORR_OK;
}

bool orr_block_is_to_be_open(const orr_kernel *kernel, const orr_block_info *info)
{
    return orr_block_lasts_with_plugin(info) || orr_scope_is_open(&kernel->scopes, info->scope);
}

/* Giving a block other rows. */

static void note_before(orr_stored_block *block)
{
    if (!kernel_of(block)->change || block->before.is_noted)
        return;
    block->before.is_noted = true;
    block->before.is_from_attach = block->is_from_attach;
    block->before.is_declared = block->is_declared;
    block->before.is_retired = block->is_retired;
    block->before.id = block->id;
    block->before.former_id = block->former_id;
    block->before.kept = block->kept;
    block->before.rows.info = block->rows.info;
}

/* In a change, the old rows wait until it is known whether they are needed again. */
static void replace_rows(orr_stored_block *block, orr_rows fresh)
{
    note_before(block);
    if (block->before.is_noted && !block->before.has_rows) {
        block->before.has_rows = true;
        block->rows.info = block->before.rows.info;
        block->before.rows = block->rows;
    } else {
        orr_rows_free(&block->rows);
    }
    block->rows = fresh;
    block->is_retired = false;
    orr_block_connect(block);
}

orr_status orr_block_start_afresh(orr_stored_block *block, const orr_block_info *info)
{
    orr_rows fresh = {.view.size = sizeof fresh.view, .info = *info};
    fresh.view.is_open = orr_block_is_to_be_open(kernel_of(block), info);
    ORR_TRY(set_count(block->claim.owner, &fresh, fresh.view.is_open ? info->rows : 0));
    replace_rows(block, fresh);
    return ORR_OK;
}

/* The new rows are the block's before they are filled, so that undoing the change frees them even
 * after a crash in the owner's `migrate`. */
static orr_status migrate(orr_stored_block *block, const orr_block_info *info)
{
    orr_kernel *kernel = kernel_of(block);
    orr_rows old = block->rows;
    orr_rows fresh = {.view = {.size = sizeof fresh.view, .is_open = true}, .info = *info};
    if (info->layout == ORR_LAYOUT_SINGLE && old.view.count > 1)
        return ORR_FAIL(ORR_INVALID, "it has %u rows, and an ORR_STATE has one", old.view.count);
    ORR_TRY(orr_rows_resize(&kernel->guard, &fresh, old.view.count));

    const bool is_undoable = kernel->change && !block->before.has_rows;
    if (is_undoable)
        replace_rows(block, fresh);
    const orr_kept_type *kept = block->kept;
    const orr_status status = orr_migrate(kept ? kept->claim.owner : block->claim.owner,
                                          kept ? kept->type.name : info->name, &fresh, &old);
    if (!is_undoable && status == ORR_OK)
        replace_rows(block, fresh);
    else if (!is_undoable)
        orr_rows_free(&fresh);
    if (status != ORR_OK && kernel->change) {
        kernel->change->status = orr_change_blame(kernel->change, status,
                                                  (kept ? kept->claim : block->claim).owner->name);
        kernel->change->error = orr_error_save();
    }
    return status;
}

static void describe(const orr_stored_block *block, const orr_block_info *info)
{
    const orr_instance *owner = block->claim.owner;
    const orr_block_info *old = &block->rows.info;
    orr_change *change = owner->kernel->change;
    if (!change || !orr_roster_find(change->base, owner->name))
        return;
    if (block->is_retired)
        orr_change_note(change, "%s.%s is %s", owner->name, info->name,
                        orr_goes_back(owner) ? "back" : "added");
    else if (old->state_class != info->state_class || old->scope != info->scope)
        orr_change_note(
            change, "%s.%s goes from %s state of the %s scope to %s state of the %s scope",
            owner->name, info->name, orr_class_name(old->state_class), orr_scope_name(old->scope),
            orr_class_name(info->state_class), orr_scope_name(info->scope));
}

static orr_status redescribe(orr_stored_block *block, orr_block_info info)
{
    const orr_instance *owner = block->claim.owner;
    const orr_block_info old = block->rows.info;
    const bool has_rows = block->rows.view.count && (!block->is_retired || orr_goes_back(owner));
    if (!has_rows || !orr_block_is_to_be_open(owner->kernel, &info) ||
        (info.state_class == ORR_CLASS_CACHE && !orr_type_matches(old.type, info.type)))
        return orr_block_start_afresh(block, &info);

    if (!block->kept) {
        const orr_type *declared = info.type;
        ORR_TRY(orr_layout_succeed(owner, old.type, declared, &info.type));
        orr_layout_describe(owner, info.name, orr_type_checked(old.type)->declared, declared);
    }
    if (old.state_class != info.state_class || old.layout != info.layout ||
        !orr_type_matches(old.type, info.type))
        return migrate(block, &info);
    block->rows.info = info;
    block->is_retired = false;
    orr_block_connect(block);
    return ORR_OK;
}

/* Gives the block another description, and keeps what it can of the rows. An `attach` may ask for
 * that, though it may not write them itself. */
static orr_status reshape(orr_stored_block *block, orr_block_info info)
{
    orr_kernel *kernel = kernel_of(block);
    const orr_rights rights = kernel->guard.rights;
    note_before(block);
    describe(block, &info);
    orr_guard_set(kernel, kernel->change ? ORR_RIGHTS_ALL : rights);
    const orr_status status = redescribe(block, info);
    orr_guard_set(kernel, rights);
    return status;
}

/* Claiming a block. */

/* A block never outlives its plugin's instance, unless it is local and Persistent. */
static orr_scope scope_in_force(const orr_instance *owner, const orr_block_info *info)
{
    const orr_scope lifetime = owner->plugin.lifetime;
    return orr_block_lasts_with_plugin(info) || info->scope > lifetime ? info->scope : lifetime;
}

/* Checks a block's description, and replaces its type with the kernel's copy. */
static orr_status adopt_info(const orr_instance *owner, orr_block_info *info, orr_kept_type **kept)
{
    const bool is_hashed = orr_class_is_hashed(info->state_class);
    if (info->state_class > ORR_CLASS_LOCAL || info->scope > ORR_SCOPE_LEVEL ||
        info->layout > ORR_LAYOUT_SINGLE)
        return ORR_FAIL(ORR_INVALID, "there is no such class, scope or layout");
    if (is_hashed && orr_instance_is_observer(owner))
        return ORR_FAIL(ORR_INVALID, "an observer's blocks are cache or local");
    if (info->layout == ORR_LAYOUT_SINGLE)
        info->rows = 1;
    info->scope = scope_in_force(owner, info);

    *kept = orr_kept_find(owner->kernel, info->type);
    if (*kept) {
        info->type = (*kept)->layout;
        return ORR_OK;
    }
    const bool whole = is_hashed || info->layout == ORR_LAYOUT_COLUMNS;
    return orr_type_copy(owner->kernel, info->type, whole ? ORR_TYPE_WHOLE : 0, &info->type);
}

/* Metrics are reported by plugin and name, whichever block they are in. */
static orr_status check_metrics(const orr_instance *owner, const orr_type *type)
{
    EACH_OWNED (block, owner) {
        const orr_block_info *other = &block->rows.info;
        if (!orr_claim_holds(block->claim) || other->layout != ORR_LAYOUT_SINGLE)
            continue;
        ORR_EACH_ENTRY (orr_field, field, type->fields) {
            const orr_field *namesake = orr_type_field(other->type, field->name);
            if (orr_type_is_metric(field) && namesake && orr_type_is_metric(namesake))
                return ORR_FAIL(ORR_INVALID, "block \"%s\" has a metric \"%s\" too; rename one",
                                other->name, field->name);
        }
    }
    return ORR_OK;
}

static uint64_t id_of(const orr_instance *owner, const char *name)
{
    return name ? orr_name_hash(orr_name_hash(owner->context.id, "."), name) : 0;
}

static orr_stored_block **bucket_of(orr_block_store *store, uint64_t id)
{
    return &store->buckets[orr_hash_scramble(id) % (ORR_MAX_BLOCKS / 8)];
}

static void set_id(orr_block_store *store, orr_stored_block *block, uint64_t id)
{
    orr_stored_block **link = bucket_of(store, block->id);
    while (*link && *link != block)
        link = &(*link)->next_in_bucket;
    if (*link)
        *link = block->next_in_bucket;
    block->id = id;
    block->next_in_bucket = *bucket_of(store, id);
    *bucket_of(store, id) = block;
}

orr_status orr_block_find_or_add(orr_instance *owner, const orr_block_info *info,
                                 orr_stored_block **found)
{
    orr_kernel *kernel = owner->kernel;
    orr_block_store *store = &kernel->blocks;
    const uint64_t id = id_of(owner, info->name);
    for (*found = *bucket_of(store, id); *found; *found = (*found)->next_in_bucket)
        if ((*found)->id == id)
            return ORR_OK;

    ORR_TRY(kernel->change ? ORR_OK : orr_block_may_write(&owner->context, info->state_class));
    if (store->count == ORR_MAX_BLOCKS)
        return ORR_FAIL(ORR_LIMIT, "there are more than %d blocks", ORR_MAX_BLOCKS);
    orr_stored_block *block = orr_arena_new(&store->arena, sizeof *block);
    const char *name = orr_arena_copy_text(&kernel->arena, info->name);
    if (!block || !name)
        return ORR_NO_MEMORY;
    *block = (orr_stored_block){.rows.info = *info, .claim.owner = owner, .is_retired = true};
    set_id(store, block, id);
    block->rows.info.name = name;
    block->rows.info.was = NULL;
    *(store->last ? &store->last->next : &store->first) = block;
    block->next_of_owner = owner->blocks;
    *found = store->last = owner->blocks = block;
    store->count++;
    return ORR_OK;
}

/* For a block that the last build lacked: finds the one that it had in its place, by the .was of
 * either, and has the two trade names. So the rows stay where they are. */
static orr_stored_block *take_over_former(orr_stored_block *block, uint64_t former_id)
{
    const orr_instance *owner = block->claim.owner;
    if (!block->is_retired || !owner->kernel->change || (!former_id && !orr_goes_back(owner)))
        return block;
    ORR_EACH (orr_stored_block, former, owner->kernel->blocks.first) {
        const bool is_kin =
            former->id == former_id || (former->former_id == block->id && orr_goes_back(owner));
        if (!is_kin || former->is_retired || orr_block_is_held(former))
            continue;
        note_before(block);
        note_before(former);
        const uint64_t id = block->id;
        const char *name = block->rows.info.name;
        set_id(&owner->kernel->blocks, block, former->id);
        block->rows.info.name = former->rows.info.name;
        set_id(&owner->kernel->blocks, former, id);
        former->rows.info.name = name;
        orr_change_note(owner->kernel->change, "%s.%s is renamed to %s", owner->name,
                        block->rows.info.name, name);
        return former;
    }
    return block;
}

static bool is_described_by(const orr_stored_block *block, const orr_block_info *info)
{
    const orr_block_info *old = &block->rows.info;
    return old->state_class == info->state_class && old->layout == info->layout &&
           old->scope == info->scope &&
           orr_type_matches(orr_type_checked(old->type)->declared,
                            orr_type_checked(info->type)->declared);
}

static orr_status claim(orr_instance *owner, orr_block_info info, bool is_declared,
                        orr_stored_block **claimed)
{
    orr_kept_type *kept = NULL;
    ORR_TRY(adopt_info(owner, &info, &kept));
    ORR_TRY(orr_block_find_or_add(owner, &info, claimed));
    const uint64_t former_id = id_of(owner, info.was);
    orr_stored_block *block = *claimed = take_over_former(*claimed, former_id);
    if (orr_block_is_held(block) && is_declared)
        return ORR_FAIL(ORR_INVALID, "it is declared twice");
    if (orr_block_is_held(block) && !is_described_by(block, &info))
        return ORR_FAIL(ORR_INVALID, "it exists, with another class, scope or layout");
    if (orr_block_is_held(block))
        return ORR_OK;

    const bool is_as_before = !block->is_retired && is_described_by(block, &info);
    if (!is_as_before && !owner->kernel->change)
        ORR_TRY(orr_block_may_write(&owner->context, info.state_class));
    if (info.layout == ORR_LAYOUT_SINGLE)
        ORR_TRY(check_metrics(owner, info.type));
    info.name = block->rows.info.name;
    info.was = NULL; /* which is the build's own text */
    note_before(block);
    block->former_id = former_id;
    block->claim = orr_claim_by(owner);
    block->is_from_attach = !owner->attached;
    block->kept = kept;
    block->is_declared = is_declared;
    if (!is_as_before || is_declared || owner->kernel->change)
        return reshape(block, info);
    if (orr_type_matches(block->rows.info.type, info.type))
        block->rows.info = info; /* whose initial values and flags no save has */
    return ORR_OK;
}

orr_status orr_block_declare(orr_instance *owner, const orr_block_info *info)
{
    orr_stored_block *block = NULL;
    ORR_TRY(orr_name_check_key("a block", info->name));
    return ORR_WITHIN(claim(owner, *info, true, &block), "block \"%s\"", info->name);
}

orr_status orr_block_make(orr_context *orr, const orr_block_info *info, const orr_block **view)
{
    orr_stored_block *block = NULL;
    orr_block_info given;
    orr_table_copy_entry(&given, sizeof given, info);
    ORR_TRY(orr_kernel_check_thread(orr_kernel_of(orr), "make a block"));
    ORR_TRY(orr_name_check_key("a block", given.name));
    ORR_TRY(
        ORR_WITHIN(claim(orr_instance_of(orr), given, false, &block), "block \"%s\"", given.name));
    *view = &block->rows.view;
    return ORR_OK;
}

orr_status orr_block_follow(const orr_kernel *kernel, const orr_kept_type *kept)
{
    ORR_EACH (orr_stored_block, block, kernel->blocks.first) {
        orr_block_info info = block->rows.info;
        info.type = kept->layout;
        if (block->kept == kept && !block->is_retired)
            ORR_TRY(ORR_WITHIN(reshape(block, info), "\"%s\"", kept->type.name));
    }
    return ORR_OK;
}

/* Using it. */

orr_status orr_block_may_write(orr_context *orr, orr_class state_class)
{
    const orr_kernel *kernel = orr_kernel_of(orr);
    ORR_TRY(orr_kernel_check_thread(kernel, "change state"));
    const orr_phase phase = kernel->frame.phase;
    if (!orr_class_is_hashed(state_class))
        return ORR_OK;
    ORR_TRY(orr_kernel_check_not_observing(kernel));
    const bool is_derived_turn = state_class == ORR_CLASS_DERIVED &&
                                 phase == ORR_PHASE_AGGREGATION && &kernel->current->context == orr;
    if (kernel->frames.sealed)
        return orr_frame_check_change(kernel, "change hashed state");
    if (!kernel->frames.measuring && (orr_frame_may_mutate(phase) || is_derived_turn))
        return ORR_OK;
    return ORR_FAIL(
        ORR_WRONG_PHASE,
        "plugin \"%s\" may not change %s state of \"%s\" in %s; defer the change to the "
        "next frame",
        kernel->current->plugin.name, orr_class_name(state_class), orr->name,
        orr_frame_moment(kernel));
}

orr_status orr_block_resize(orr_context *orr, const orr_block *view, uint32_t count)
{
    orr_stored_block *block = (orr_stored_block *)view;
    if (!block || &block->claim.owner->context != orr)
        return ORR_FAIL(ORR_INVALID, "plugin \"%s\" may resize its own blocks only", orr->name);
    const orr_block_info *info = &block->rows.info;
    ORR_TRY(orr_block_may_write(orr, info->state_class));
    if (!view->is_open)
        return ORR_FAIL(ORR_CLOSED, "block \"%s.%s\" needs the %s scope, which is closed",
                        orr->name, info->name, orr_scope_name(info->scope));
    if (info->layout == ORR_LAYOUT_SINGLE)
        return ORR_FAIL(ORR_INVALID, "block \"%s.%s\" has one row", orr->name, info->name);
    return set_count(block->claim.owner, &block->rows, count);
}

static orr_status drop_cache(orr_stored_block *block)
{
    const orr_rows *rows = &block->rows;
    const bool is_warm = rows->info.state_class == ORR_CLASS_CACHE && rows->view.rows;
    return is_warm && !block->is_retired ? orr_block_start_afresh(block, &rows->info) : ORR_OK;
}

orr_status orr_block_drop_own_caches(const orr_instance *owner)
{
    EACH_OWNED (block, owner)
        ORR_TRY(drop_cache(block));
    return ORR_OK;
}

orr_status orr_block_drop_caches(const orr_kernel *kernel)
{
    ORR_EACH (orr_stored_block, block, kernel->blocks.first)
        ORR_TRY(drop_cache(block));
    return ORR_OK;
}

orr_status orr_block_restart(const orr_instance *owner)
{
    EACH_OWNED (block, owner)
        if (!block->is_retired && !orr_block_lasts_with_plugin(&block->rows.info))
            ORR_TRY(orr_block_start_afresh(block, &block->rows.info));
    return ORR_OK;
}

/* The ends of changes and of scopes. */

void orr_block_undo(const orr_kernel *kernel)
{
    ORR_EACH (orr_stored_block, block, kernel->blocks.first) {
        if (!block->before.is_noted)
            continue;
        if (block->before.has_rows) {
            orr_change_discard(kernel->change, &block->rows);
            block->rows = block->before.rows;
        }
        block->rows.info = block->before.rows.info;
        block->is_from_attach = block->before.is_from_attach;
        block->is_declared = block->before.is_declared;
        block->is_retired = block->before.is_retired;
        set_id(&kernel_of(block)->blocks, block, block->before.id);
        block->former_id = block->before.former_id;
        block->kept = block->before.kept;
        block->before.is_noted = block->before.has_rows = false;
        orr_block_connect(block);
    }
}

void orr_block_settle(const orr_kernel *kernel)
{
    ORR_EACH (orr_stored_block, block, kernel->blocks.first) {
        const orr_instance *owner = block->claim.owner;
        if (block->before.has_rows)
            orr_change_discard(kernel->change, &block->before.rows);
        block->before.is_noted = block->before.has_rows = false;

        if (orr_is_absent(owner))
            continue;
        const bool is_dropped = block->is_from_attach && !orr_claim_holds(block->claim);
        if (is_dropped && owner->member && !block->is_retired)
            orr_change_warn(kernel->change, "%s.%s is removed, with its rows", owner->name,
                            block->rows.info.name);
        block->is_retired |= is_dropped || !owner->member;
        if (block->is_retired && !(owner->member && orr_fault_recovers(kernel)))
            orr_change_discard(kernel->change, &block->rows);
    }
}

orr_status orr_block_open_scope(const orr_kernel *kernel, orr_scope scope)
{
    ORR_EACH (orr_stored_block, block, kernel->blocks.first) {
        if (block->rows.info.scope != scope || block->rows.view.is_open)
            continue;
        block->is_retired |= orr_is_absent(block->claim.owner); /* no save has its first rows */
        ORR_TRY(block->is_retired ? ORR_OK : orr_block_start_afresh(block, &block->rows.info));
    }
    return ORR_OK;
}

void orr_block_close_scope(const orr_kernel *kernel, orr_scope scope)
{
    ORR_EACH (orr_stored_block, block, kernel->blocks.first) {
        if (block->rows.info.scope == scope && !orr_block_lasts_with_plugin(&block->rows.info)) {
            orr_rows_free(&block->rows);
            orr_block_connect(block);
        }
    }
}

bool orr_block_locate(const orr_kernel *kernel, const void *address, orr_block_place *place)
{
    ORR_EACH (const orr_stored_block, block, kernel->blocks.first) {
        const orr_rows *rows = &block->rows;
        if ((uintptr_t)address - (uintptr_t)rows->view.rows >= rows->mapped_bytes)
            continue;
        *place = (orr_block_place){.block = block, .field = "(padding)"};
        ORR_EACH_ENTRY (orr_field, field, rows->info.type->fields) {
            const orr_strided values = orr_rows_values(rows, field);
            const size_t distance = (uintptr_t)address - (uintptr_t)values.first;
            const size_t row = distance / values.stride;
            const size_t within = distance % values.stride;
            if (row < rows->view.capacity && within < field->bytes)
                *place = (orr_block_place){block, row, field->name, field->bytes - within};
        }
        return true;
    }
    return false;
}
