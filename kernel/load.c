#include "load.h"

#include "backlog.h"
#include "encoding.h"
#include "kernel.h"
#include "name.h"
#include "refill.h"
#include "save.h"

#include <inttypes.h>
#include <stdlib.h>

static orr_status read_scopes(orr_source *source, orr_scope_stack *scopes)
{
    orr_scope_stack saved = {0};
    ORR_TRY(orr_source_take_number(source, sizeof(uint8_t), &saved.open_count));
    if (saved.open_count == 0 || saved.open_count > ORR_SCOPE_COUNT)
        return ORR_FAIL(ORR_INVALID, "%u scopes cannot be open", saved.open_count);
    for (orr_scope scope = 0; scope < ORR_SCOPE_COUNT; scope++) {
        uint32_t paused = 0;
        saved.openings[scope] = scopes->openings[scope] + 1;
        if (scope >= saved.open_count)
            continue;
        ORR_TRY(orr_source_take_number(source, sizeof(uint8_t), &paused));
        ORR_TRY(orr_source_copy(source, &saved.time_ns[scope], sizeof(int64_t)));
        if (saved.time_ns[scope] < 0)
            return ORR_FAIL(ORR_INVALID, "a scope's time is out of range");
        saved.paused[scope] = paused;
        saved.running_count += saved.running_count == scope && !paused;
    }
    *scopes = saved;
    return ORR_OK;
}

static orr_status read_time(orr_source *source, orr_kernel *kernel)
{
    struct {
        int64_t seed, frame, time_ns, delta_ns, interval_ns, configured_ns;
    } saved;
    uint32_t version = 0;
    ORR_TRY(orr_source_take_number(source, sizeof(uint8_t), &version));
    if (version != ORR_SAVE_VERSION)
        return ORR_FAIL(ORR_INVALID, "it is of format %u, and this release reads %d", version,
                        ORR_SAVE_VERSION);
    ORR_TRY(orr_source_copy(source, &saved, sizeof saved));
    ORR_TRY(read_scopes(source, &kernel->scopes));
    for (orr_scope scope = 0; scope < ORR_SCOPE_COUNT; scope++)
        saved.frame = kernel->scopes.time_ns[scope] > saved.time_ns ? -1 : saved.frame;
    if (saved.frame < 0 || !orr_is_interval(saved.interval_ns))
        return ORR_FAIL(ORR_INVALID, "its frame, its time or its interval is out of range");
    if (saved.seed != kernel->settings.seed)
        orr_log_write(&kernel->host.context, ORR_LOG_WARNING,
                      "the run goes on with its own seed, %" PRId64 ", and not with [kernel] seed",
                      saved.seed);
    kernel->settings.seed = saved.seed;
    kernel->log.frame = kernel->frame.id = (uint64_t)saved.frame;
    kernel->frame.time_ns = saved.time_ns;
    kernel->frame.delta_ns = saved.delta_ns;
    kernel->clock.interval_ns = saved.interval_ns;
    kernel->recorder.configured_ns = saved.configured_ns;
    return ORR_OK;
}

/* Null, and no failure, for the empty name that ends a list. */
static orr_status read_plugin_name(orr_source *source, orr_kernel *kernel, orr_instance **instance)
{
    const char *name = NULL;
    *instance = NULL;
    ORR_TRY(orr_source_take_text(source, &name));
    if (!*name)
        return ORR_OK;
    ORR_TRY(orr_name_check("a plugin", name));
    if (kernel->every_instance_count > ORR_MAX_CATALOG)
        return ORR_FAIL(ORR_INVALID, "it names more than %d plugins", ORR_MAX_CATALOG);
    return (*instance = orr_instance_for(kernel, name)) ? ORR_OK : ORR_NO_MEMORY;
}

/* Each is first taken to be absent, and those that are loaded then return. */
static orr_status read_plugin(orr_source *source, orr_instance *instance)
{
    orr_kernel *kernel = instance->kernel;
    uint8_t facts[3];
    orr_absence saved = {.is_kept = true};
    ORR_TRY(orr_source_copy(source, facts, sizeof facts));
    ORR_TRY(orr_source_copy(source, &saved.life.random_draws, sizeof(uint64_t)));
    ORR_TRY(orr_source_copy(source, &saved.life.owed_ns, sizeof(int64_t)));
    saved.life.running = facts[0] & ORR_SAVED_RUNNING;
    saved.life.entered = facts[0] & ORR_SAVED_ENTERED;
    saved.life.in_world = facts[0] & ORR_SAVED_IN_WORLD;
    saved.lifetime = facts[1];
    saved.scope = facts[2];
    if (saved.lifetime > ORR_SCOPE_LEVEL || saved.scope > ORR_SCOPE_LEVEL ||
        saved.life.owed_ns < 0 || saved.life.owed_ns > kernel->frame.time_ns)
        return ORR_FAIL(ORR_INVALID, "plugin \"%s\" has a scope or a time that is out of range",
                        instance->name);
    memcpy(saved.openings, kernel->scopes.openings, sizeof saved.openings);
    instance->absence = saved;
    if (instance->member) {
        orr_absence_return(instance);
        instance->absence.is_kept = false;
    } else {
        instance->plugin = (orr_plugin){.name = instance->name, .every = 1};
        orr_log_write(&kernel->host.context, ORR_LOG_WARNING,
                      "plugin \"%s\" is not enabled; its state is kept until it is",
                      instance->name);
    }
    return ORR_OK;
}

static orr_status read_block_with(orr_source *source, orr_instance *owner, orr_arena *arena)
{
    orr_kernel *kernel = owner->kernel;
    orr_saved_block saved = {.info.size = sizeof saved.info};
    orr_instance *keeper = NULL;
    const char *kept = NULL;
    uint8_t facts[5];
    ORR_TRY(orr_source_take_text(source, &saved.info.name));
    ORR_TRY(read_plugin_name(source, kernel, &keeper));
    ORR_TRY(orr_source_take_text(source, &kept));
    ORR_TRY(orr_source_copy(source, facts, sizeof facts));
    ORR_TRY(orr_source_take_number(source, sizeof(uint32_t), &saved.info.rows));
    ORR_TRY(orr_name_check_key("a block", saved.info.name));
    saved.info.state_class = facts[0];
    saved.info.scope = facts[1];
    saved.info.layout = facts[2];
    saved.is_from_attach = facts[3];
    saved.is_open = facts[4];
    if (facts[0] > ORR_CLASS_DERIVED || facts[1] > ORR_SCOPE_LEVEL || facts[2] > ORR_LAYOUT_SINGLE)
        return ORR_FAIL(ORR_INVALID, "there is no such class, scope or layout");
    ORR_TRY(orr_encoding_open(source, arena, &saved.rows));
    ORR_TRY(keeper ? orr_kept_recall(keeper, kept, saved.rows.type, &saved.kept) : ORR_OK);
    return ORR_WITHIN(orr_refill_from_save(owner, &saved), "block \"%s.%s\"", owner->name,
                      saved.info.name);
}

static orr_status read_block(orr_source *source, orr_instance *owner)
{
    orr_arena arena = {0};
    const orr_status status = read_block_with(source, owner, &arena);
    orr_arena_free(&arena);
    return status;
}

/* A list whose entries each begin with a plugin's name. */
static orr_status read_each(orr_source *source, orr_kernel *kernel,
                            orr_status (*read_rest)(orr_source *source, orr_instance *instance))
{
    for (;;) {
        orr_instance *instance = NULL;
        ORR_TRY(read_plugin_name(source, kernel, &instance));
        if (!instance)
            return ORR_OK;
        ORR_TRY(read_rest(source, instance));
    }
}

typedef struct loading {
    orr_kernel *kernel;
    orr_source source;
    orr_arena arena;
} loading;

static void end_lives(orr_kernel *kernel)
{
    ORR_EACH (orr_instance, instance, kernel->every_instance) {
        instance->absence.is_kept = false;
        if (instance->member && !orr_instance_is_observer(instance)) {
            instance->life = (orr_life){0};
            orr_slot_refresh(instance);
        }
    }
}

static orr_status read_all(void *data)
{
    loading *l = data;
    orr_kernel *kernel = l->kernel;
    ORR_TRY(read_time(&l->source, kernel));
    end_lives(kernel);
    ORR_TRY(read_each(&l->source, kernel, read_plugin));
    ORR_TRY(read_each(&l->source, kernel, orr_callback_decode));
    ORR_TRY(orr_refill_prepare(kernel));
    ORR_TRY(read_each(&l->source, kernel, read_block));
    ORR_TRY(orr_backlog_decode(&l->source, &l->arena, kernel));
    ORR_TRY(orr_hook_decode(&l->source, kernel));
    ORR_TRY(orr_post_decode_deferred(&l->source, &l->arena, kernel));
    return l->source.left ? ORR_FAIL(ORR_INVALID, "%zu bytes follow it", l->source.left) : ORR_OK;
}

/* Observers, and plugins that the save lacks, start in the scopes that it has open. */
static orr_status bring_up(orr_kernel *kernel)
{
    orr_status status = ORR_OK;
    kernel->scopes.is_changing = true;
    for (uint32_t i = 0; i < kernel->instance_count && status == ORR_OK; i++)
        status = orr_fault_try_alone(kernel, orr_instance_catch_up, kernel->instances[i]);
    kernel->scopes.is_changing = false;
    orr_frame_plan(kernel);
    return status;
}

/* Their scopes may be closed in the save, and are in any case others. */
static void take_down_observers(orr_kernel *kernel)
{
    ORR_EACH_LOADED_BACKWARDS (instance, kernel) {
        if (!orr_instance_is_observer(instance))
            continue;
        orr_instance_leave_world(instance);
        if (instance->plugin.scope != ORR_SCOPE_PERSISTENT)
            orr_instance_leave(instance);
        if (instance->plugin.lifetime != ORR_SCOPE_PERSISTENT)
            orr_instance_stop(instance);
    }
}

/* Half a state is fit for no plugin to see, not even to stop on. */
static void abandon(orr_kernel *kernel)
{
    kernel->scopes.open_count = kernel->scopes.running_count = 0;
    end_lives(kernel);
}

static orr_status load(orr_kernel *kernel, orr_source save)
{
    loading l = {kernel, save, {0}};
    const orr_status status = orr_fault_try_alone(kernel, read_all, &l);
    orr_arena_free(&l.arena);
    if (status != ORR_OK)
        abandon(kernel);
    ORR_TRY(ORR_WITHIN(status == ORR_OK || status == ORR_NO_MEMORY ? status : ORR_INVALID,
                       "the saved state cannot be loaded"));
    orr_frame_plan(kernel);
    orr_snapshot_tell_restored(kernel);
    return bring_up(kernel);
}

/* A load alters more than a snapshot holds, such as who is absent, so it is undone by another. */
static orr_status go_back(orr_kernel *kernel, const orr_save *before)
{
    size_t bytes = 0;
    orr_save_encode(before, NULL, 0, &bytes);
    char *encoded = malloc(bytes);
    orr_status status =
        encoded ? orr_save_encode(before, encoded, bytes, &bytes) : ORR_OUT_OF_MEMORY();
    if (status == ORR_OK)
        status = load(kernel, (orr_source){encoded, bytes});
    free(encoded);
    return status;
}

orr_status orr_load_save(orr_kernel *kernel, orr_source save)
{
    orr_save *before = NULL;
    if (!kernel->scopes.open_count)
        return load(kernel, save);
    orr_status status = orr_save_capture(kernel, &before);
    if (status == ORR_OK) {
        take_down_observers(kernel);
        orr_snapshot_outdate_all(kernel);
        if ((status = load(kernel, save)) != ORR_OK) {
            const orr_saved_error error = orr_error_save();
            if (orr_kernel_break_on(kernel, go_back(kernel, before)) != ORR_OK)
                orr_log_failure(kernel);
            orr_error_restore(&error);
        }
    }
    orr_save_release(before);
    return status;
}
