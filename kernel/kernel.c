#include "kernel.h"

#include "context.h"
#include "loader.h"
#include "swap.h"
#include "table.h"
#include "text.h"

#include <stdlib.h>
#include <string.h>

static orr_status set_up(orr_kernel *kernel)
{
    orr_context *host = &kernel->host.context;
    kernel->faults.recover = orr_slot_lookup(host, ORR_RECOVER_ID, sizeof(orr_recover));
    kernel->recorder.journal = orr_slot_lookup(host, ORR_JOURNAL_ID, sizeof(orr_journal));
    ORR_TRY(kernel->faults.recover && kernel->recorder.journal
                ? orr_roster_create(NULL, &kernel->roster)
                : ORR_NO_MEMORY);
    const char *bundled = kernel->options.bundled_dir;
    return bundled ? orr_catalog_add_directory(&kernel->roster->catalog, bundled, true) : ORR_OK;
}

orr_status orr_kernel_create(const orr_kernel_options *options, orr_kernel **kernel)
{
    orr_kernel *made = calloc(1, sizeof *made);
    *kernel = NULL;
    if (!made)
        return ORR_OUT_OF_MEMORY();
    orr_table_copy_entry(&made->options, sizeof made->options, options);
    orr_kernel_claim_thread(made);
    made->frame.size = sizeof made->frame;
    made->current = &made->host;
    made->host = (orr_instance){.kernel = made,
                                .plugin = orr_kernel_descriptor,
                                .name = "kernel",
                                .attachment = 1,
                                .attached = true,
                                .life.running = true};
    made->log.level = ORR_LOG_INFO;
    made->taps.is_timing = made->options.on_span;
    made->clock.speed = 1;
    orr_context_init(&made->host);
    orr_hook_init(&made->hooks);
    pthread_mutex_init(&made->log.lock, NULL);
    pthread_mutex_init(&made->posts.lock, NULL);
    pthread_mutex_init(&made->changes.lock, NULL);
    pthread_mutex_init(&made->recorder.tap_lock, NULL);
    sem_init(&made->clock.wake, 0, 0);

    const orr_status status = set_up(made);
    if (status == ORR_OK)
        *kernel = made;
    else
        orr_kernel_destroy(made);
    return status;
}

static orr_status check_new(const orr_kernel *kernel)
{
    if (kernel->stage == ORR_KERNEL_NEW)
        return ORR_OK;
    return ORR_FAIL(ORR_WRONG_PHASE, "the kernel has been started already, or has failed");
}

orr_status orr_kernel_break_on(orr_kernel *kernel, orr_status status)
{
    if (status != ORR_OK) {
        kernel->stage = ORR_KERNEL_BROKEN;
        kernel->host.is_detaching = true; /* no frame will come to commit its changes */
    }
    return status;
}

orr_status orr_kernel_read_config(orr_kernel *kernel, const char *path)
{
    ORR_TRY(check_new(kernel));
    if (kernel->roster->config.path)
        return ORR_FAIL(ORR_INVALID, "%s: a kernel reads one config file", path);
    return orr_kernel_break_on(kernel, orr_config_read(&kernel->roster->config, path));
}

orr_status orr_kernel_set(orr_kernel *kernel, const char *assignment)
{
    const orr_config_entry *entry = NULL;
    ORR_TRY(check_new(kernel));
    return orr_config_set(&kernel->roster->config, assignment, "--set", &entry);
}

orr_status orr_kernel_add_directory(orr_kernel *kernel, const char *path)
{
    ORR_TRY(check_new(kernel));
    return orr_kernel_break_on(kernel,
                               orr_catalog_add_directory(&kernel->roster->catalog, path, false));
}

orr_status orr_kernel_add_plugin(orr_kernel *kernel, const orr_plugin *plugin)
{
    ORR_TRY(check_new(kernel));
    return orr_catalog_add_descriptor(&kernel->roster->catalog, plugin);
}

orr_status orr_kernel_add_build(orr_kernel *kernel, const orr_cast_member *given)
{
    orr_cast_member build;
    ORR_TRY(check_new(kernel));
    orr_table_copy_entry(&build, sizeof build, given);
    return orr_catalog_add_build(&kernel->roster->catalog, build);
}

static orr_status add_plugin_dirs(orr_roster *roster)
{
    const orr_config_entry *entry = orr_config_find(&roster->config, "kernel", "plugin_dirs");
    if (!entry)
        return ORR_OK;
    char *rest = orr_arena_copy_text(&roster->arena, entry->value);
    if (!rest)
        return ORR_NO_MEMORY;
    while (rest) {
        const char *path =
            orr_config_path(&roster->arena, entry, orr_text_trim(strsep(&rest, ",")));
        if (!path)
            return ORR_NO_MEMORY;
        if (path[0])
            ORR_TRY(ORR_WITHIN(orr_catalog_add_directory(&roster->catalog, path, false), "%s",
                               entry->place));
    }
    return ORR_OK;
}

static orr_status read_settings(orr_kernel *kernel)
{
    orr_roster *roster = kernel->roster;
    const orr_config_entry *on_fault = orr_config_find(&roster->config, "kernel", "on_fault");
    if (!on_fault && kernel->options.is_dev)
        ORR_TRY(orr_config_set(&roster->config, "kernel.on_fault=recover", "--dev", &on_fault));
    ORR_TRY(orr_section_read(&roster->config, &roster->settings));
    kernel->settings = roster->settings;
    kernel->clock.interval_ns = roster->settings.interval;
    kernel->log.level = roster->settings.log_level;
    kernel->log.format = roster->settings.log_format;
    return add_plugin_dirs(roster);
}

/* The start is a change too, from a roster with nobody in it. */
static orr_status load(orr_kernel *kernel)
{
    orr_change *change = calloc(1, sizeof *change);
    if (!change)
        return ORR_OUT_OF_MEMORY();
    *change = (orr_change){.kernel = kernel, .roster = orr_roster_hold(kernel)};
    change->roster->number = 1;
    orr_status status = orr_roster_create(NULL, &change->base);
    if (status == ORR_OK)
        status = orr_loader_choose(change);
    if (status == ORR_OK)
        status = orr_swap_first(change);
    change->status = status;
    orr_change_finish(change);
    return status;
}

static orr_status start(orr_kernel *kernel, const void *save, size_t bytes)
{
    ORR_TRY(read_settings(kernel));
    orr_guard_init(kernel);
    orr_trap_open(kernel);
    ORR_TRY(load(kernel));

    orr_scope innermost = ORR_SCOPE_LEVEL;
    bool has_work = false;
    ORR_EACH_LOADED (instance, kernel) {
        has_work |= !orr_instance_is_observer(instance);
        if (instance->plugin.flags & ORR_PLUGIN_OPENS_SCOPES)
            innermost = ORR_SCOPE_PERSISTENT;
    }
    if (!has_work && kernel->roster->config.path)
        orr_log_write(&kernel->host.context, ORR_LOG_WARNING,
                      "no plugin is on, so frames do nothing; add a line like NAME = on under "
                      "[" ORR_SWITCHES "]");

    /* A journal plays frames to catch up, which only a kernel that has started does. */
    kernel->stage = ORR_KERNEL_STARTED;
    const orr_status resumed = orr_recorder_resume(kernel, save, bytes);
    kernel->stage = ORR_KERNEL_BROKEN;
    return resumed == ORR_OK ? orr_scope_open(kernel, innermost) : resumed;
}

orr_status orr_kernel_start_from(orr_kernel *kernel, const void *save, size_t bytes)
{
    ORR_TRY(check_new(kernel));
    orr_kernel_claim_thread(kernel);
    kernel->stage = ORR_KERNEL_BROKEN;
    orr_kernel *before = orr_guard_enter(kernel);
    const orr_status status = start(kernel, save, bytes);
    orr_guard_leave(before);
    ORR_TRY(status);
    kernel->stage = ORR_KERNEL_STARTED;
    orr_recorder_end_chapter(kernel);
    orr_recorder_tell(kernel, ORR_NEW_CHAPTER);
    return ORR_OK;
}

orr_status orr_kernel_start(orr_kernel *kernel)
{
    return orr_kernel_start_from(kernel, NULL, 0);
}

orr_context *orr_kernel_context(orr_kernel *kernel)
{
    return &kernel->host.context;
}

/* The posts that wait run first, so that a clean stop loses none. */
static void end_record(orr_kernel *kernel)
{
    if (kernel->stage == ORR_KERNEL_STARTED && kernel->frame.phase == ORR_PHASE_IDLE &&
        kernel->recorder.is_wanted && orr_frame_idle(kernel) == ORR_OK)
        orr_recorder_tell(kernel, ORR_RUN_ENDS);
}

static void stop(orr_kernel *kernel)
{
    const orr_saved_error saved = orr_error_save();
    end_record(kernel);
    orr_kernel *before = orr_guard_enter(kernel);
    orr_kernel_claim_thread(kernel);
    kernel->stage = ORR_KERNEL_BROKEN;
    kernel->frame.phase = ORR_PHASE_IDLE;
    orr_scope_close(kernel, ORR_SCOPE_PERSISTENT);
    ORR_EACH_LOADED_BACKWARDS (instance, kernel)
        orr_instance_detach(instance);
    orr_guard_leave(before);
    orr_error_restore(&saved);
}

void orr_kernel_destroy(orr_kernel *kernel)
{
    if (!kernel)
        return;
    if (kernel->roster)
        stop(kernel);
    orr_trap_close(kernel);
    orr_roster_release(kernel->roster);
    while (kernel->snapshots)
        orr_snapshot_release(kernel, kernel->snapshots);
    ORR_EACH (orr_instance, instance, kernel->every_instance)
        orr_arena_free(&instance->arena);
    ORR_EACH (orr_stored_block, block, kernel->blocks.first)
        orr_rows_free(&block->rows);
    orr_event_free_all(kernel);
    orr_list_free_all(&kernel->lists);
    orr_post_free_all(&kernel->posts);
    orr_arena_free(&kernel->frames.pool);
    orr_arena_free(&kernel->blocks.arena);
    orr_arena_free(&kernel->arena);
    pthread_mutex_destroy(&kernel->log.lock);
    pthread_mutex_destroy(&kernel->posts.lock);
    pthread_mutex_destroy(&kernel->changes.lock);
    pthread_mutex_destroy(&kernel->recorder.tap_lock);
    orr_buffer_free(&kernel->recorder.tape);
    sem_destroy(&kernel->clock.wake);
    free(kernel);
}
