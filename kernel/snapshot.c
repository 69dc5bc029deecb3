#include "snapshot.h"

#include "backlog.h"
#include "kernel.h"
#include "refill.h"

#include <stdlib.h>

struct orr_snapshot {
    orr_snapshot *next;
    uint64_t roster; /* its number; 0 while the snapshot is not whole */
    orr_frame frame;
    orr_scope_stack scopes;
    int64_t interval_ns;
    orr_life lives[ORR_MAX_PLUGINS]; /* by rank */
    orr_buffer blocks; /* an orr_rows for each block, in order; empty for one that is not hashed */
    orr_buffer events;
    orr_buffer listeners;
    orr_buffer deferred;
};

static size_t block_count(const orr_snapshot *snapshot)
{
    return snapshot->blocks.used / sizeof(orr_rows);
}

static orr_rows *rows_at(const orr_snapshot *snapshot, size_t index)
{
    return (orr_rows *)(void *)snapshot->blocks.bytes + index;
}

static orr_status save_blocks(const orr_kernel *kernel, orr_snapshot *snapshot)
{
    ORR_TRY(orr_buffer_pad(&snapshot->blocks, kernel->blocks.count * sizeof(orr_rows)));
    orr_rows *saved = rows_at(snapshot, 0);
    ORR_EACH (const orr_stored_block, block, kernel->blocks.first) {
        if (orr_block_is_hashed(block))
            ORR_TRY(orr_rows_copy(NULL, saved, &block->rows));
        else
            orr_rows_free(saved);
        if (block->is_retired)
            saved->info.type = NULL;
        saved++;
    }
    return ORR_OK;
}

orr_status orr_snapshot_take(orr_kernel *kernel, orr_snapshot **snapshot)
{
    if (!*snapshot) {
        if (!(*snapshot = calloc(1, sizeof **snapshot)))
            return ORR_OUT_OF_MEMORY();
        (*snapshot)->next = kernel->snapshots;
        kernel->snapshots = *snapshot;
    }
    orr_snapshot *saved = *snapshot;
    saved->roster = 0;
    saved->frame = kernel->frame;
    saved->scopes = kernel->scopes;
    saved->interval_ns = kernel->clock.interval_ns;
    for (uint32_t i = 0; i < kernel->instance_count; i++)
        saved->lives[i] = kernel->instances[i]->life;
    saved->events.used = saved->listeners.used = saved->deferred.used = 0;
    ORR_TRY(save_blocks(kernel, saved));
    ORR_TRY(orr_backlog_save(kernel, &saved->events));
    ORR_TRY(orr_hook_save(kernel, &saved->listeners));
    ORR_TRY(orr_buffer_append(&saved->deferred, kernel->posts.deferred.bytes,
                              kernel->posts.deferred.used));
    saved->roster = kernel->roster->number;
    return ORR_OK;
}

static orr_status load_blocks(const orr_kernel *kernel, const orr_snapshot *snapshot)
{
    size_t index = 0;
    ORR_EACH (orr_stored_block, block, kernel->blocks.first) {
        const orr_rows *saved = index < block_count(snapshot) ? rows_at(snapshot, index) : NULL;
        ORR_TRY(orr_refill_from_snapshot(block, saved && saved->view.is_open ? saved : NULL,
                                         !saved || !saved->info.type));
        index++;
    }
    return orr_block_drop_caches(kernel);
}

static orr_status tell_restored(void *instance)
{
    return orr_instance_tell_restored(instance);
}

/* The state is back, whatever a plugin makes of that. */
void orr_snapshot_tell_restored(orr_kernel *kernel)
{
    ORR_EACH_LOADED (instance, kernel)
        if (orr_fault_try_alone(kernel, tell_restored, instance) != ORR_OK)
            orr_log_failure(kernel);
}

orr_status orr_snapshot_restore(orr_kernel *kernel, const orr_snapshot *snapshot)
{
    if (!snapshot || snapshot->roster != kernel->roster->number)
        return ORR_FAIL(ORR_GONE,
                        "the snapshot is not whole, or is from before a change or a load");
    kernel->frame = snapshot->frame;
    kernel->log.frame = snapshot->frame.id;
    kernel->scopes = snapshot->scopes;
    kernel->clock.interval_ns = snapshot->interval_ns;
    for (uint32_t i = 0; i < kernel->instance_count; i++) {
        kernel->instances[i]->life = snapshot->lives[i];
        orr_slot_refresh(kernel->instances[i]);
    }
    orr_frame_plan(kernel);
    kernel->posts.deferred.used = kernel->posts.deferred_in_hand.used = 0;
    ORR_TRY(orr_buffer_append(&kernel->posts.deferred, snapshot->deferred.bytes,
                              snapshot->deferred.used));
    ORR_TRY(load_blocks(kernel, snapshot));
    ORR_TRY(orr_backlog_load(kernel, &snapshot->events));
    ORR_TRY(orr_hook_load(kernel, &snapshot->listeners));
    orr_snapshot_tell_restored(kernel);
    return ORR_OK;
}

void orr_snapshot_release(orr_kernel *kernel, orr_snapshot *snapshot)
{
    if (!snapshot)
        return;
    orr_snapshot **link = &kernel->snapshots;
    while (*link != snapshot)
        link = &(*link)->next;
    *link = snapshot->next;
    for (size_t i = 0; i < block_count(snapshot); i++)
        orr_rows_free(rows_at(snapshot, i));
    orr_buffer_free(&snapshot->blocks);
    orr_buffer_free(&snapshot->events);
    orr_buffer_free(&snapshot->listeners);
    orr_buffer_free(&snapshot->deferred);
    free(snapshot);
}

void orr_snapshot_outdate_all(const orr_kernel *kernel)
{
    ORR_EACH (orr_snapshot, snapshot, kernel->snapshots)
        snapshot->roster = 0;
}

void orr_snapshot_rescue_lists(orr_kernel *kernel)
{
    ORR_EACH (const orr_snapshot, snapshot, kernel->snapshots)
        for (size_t i = 0; i < block_count(snapshot); i++)
            orr_list_rescue(&kernel->lists, rows_at(snapshot, i));
}

static orr_status take(const orr_snapshots *snapshots, orr_snapshot **snapshot)
{
    orr_kernel *kernel = orr_kernel_of(snapshots->slot.provider);
    ORR_TRY(orr_frame_check_between(kernel, "a snapshot"));
    orr_kernel *before = orr_guard_enter(kernel);
    const orr_status status = orr_snapshot_take(kernel, snapshot);
    orr_guard_leave(before);
    return status;
}

static orr_status restore(const orr_snapshots *snapshots, const orr_snapshot *snapshot)
{
    orr_kernel *kernel = orr_kernel_of(snapshots->slot.provider);
    ORR_TRY(orr_frame_check_between(kernel, "a restore"));
    orr_kernel *before = orr_guard_enter(kernel);
    const orr_status status = orr_snapshot_restore(kernel, snapshot);
    if (status == ORR_OK && !kernel->recorder.is_recovering)
        orr_recorder_end_chapter(kernel);
    orr_guard_leave(before);
    return status;
}

static orr_status release(const orr_snapshots *snapshots, orr_snapshot *snapshot)
{
    orr_kernel *kernel = orr_kernel_of(snapshots->slot.provider);
    ORR_TRY(orr_kernel_check_thread(kernel, "release a snapshot"));
    orr_snapshot_release(kernel, snapshot);
    return ORR_OK;
}

const orr_snapshots orr_snapshot_interface = {.take = take, .restore = restore, .release = release};
