/* A swap that changes no layout touches no row. One that does builds the new rows beside the old,
 * which each part of the kernel keeps until the end. So undoing a change is putting those back, and
 * attaching the old builds again. `attach` and `detach` are kept from hashed state, so only a
 * change that calls `start` or `stop` pays for a snapshot. */
#include "swap.h"

#include "kernel.h"

#include <string.h>

/* Steps that call a plugin. Each is tried on its own, so that a crash ends only that one. */

static orr_status declare(void *data)
{
    orr_instance *instance = data;
    return orr_build_blame(orr_instance_declare(instance), instance->name,
                           instance->member->builds[0].build->path);
}

static orr_status attach(void *instance)
{
    return orr_instance_attach(instance);
}

static orr_status detach(void *instance)
{
    orr_instance_detach(instance);
    return ORR_OK;
}

static orr_status wind_down(void *instance)
{
    orr_instance_leave_world(instance);
    orr_instance_leave(instance);
    orr_instance_stop(instance);
    return ORR_OK;
}

static orr_status verify_work(void *kernel)
{
    return orr_post_verify(kernel);
}

static orr_status migrate_work(void *data)
{
    orr_change *change = data;
    return orr_post_catch_up(change->kernel, &change->deferred);
}

static orr_status try_step(orr_step *step, orr_instance *instance)
{
    const orr_status status = orr_fault_try_alone(instance->kernel, step, instance);
    return orr_change_blame(instance->kernel->change, status, instance->name);
}

/* Random draws cannot be refused, so they are taken back. */
static orr_status try_sealed(orr_step *step, orr_instance *instance)
{
    orr_kernel *kernel = instance->kernel;
    const uint64_t random_draws = instance->life.random_draws;
    const bool calls = step == attach ? instance->plugin.attach != NULL
                                      : instance->plugin.detach || instance->partings;
    kernel->frames.sealed = step == attach ? "attach" : "detach";
    orr_guard_set(kernel, calls ? ORR_RIGHTS_NONE : ORR_RIGHTS_ALL);
    const orr_status status = try_step(step, instance);
    orr_guard_set(kernel, ORR_RIGHTS_ALL);
    kernel->frames.sealed = NULL;
    instance->life.random_draws = random_draws;
    return status;
}

/* A build that crashes as it leaves must not be able to stay. Each try skips what has crashed. */
static void dismiss(orr_instance *instance)
{
    while (try_sealed(detach, instance) != ORR_OK) {
        instance->plugin.detach = NULL;
        if (!instance->partings || instance->kernel->faults.is_struck) {
            orr_instance_detach(instance);
            return;
        }
    }
}

/* Rosters. */

/* Whether an instance that is loaded needs another `self`, or none, to be in that roster. */
static bool is_replaced(const orr_instance *instance, const orr_change *change)
{
    const orr_member *member = orr_roster_find(change->roster, instance->name);
    return !member || member->renews;
}

/* Makes the roster the kernel's. Those who are not in it have been detached. */
static orr_status seat(orr_kernel *kernel, orr_roster *roster)
{
    orr_instance *seated[ORR_MAX_PLUGINS];
    ORR_EACH_MEMBER (member, &roster->members)
        if (!(seated[member->rank] = orr_instance_for(kernel, member->plugin.name)))
            return ORR_NO_MEMORY;
    ORR_EACH (orr_instance, instance, kernel->every_instance)
        instance->member = NULL;
    kernel->instance_count = roster->members.count;
    ORR_EACH_MEMBER (member, &roster->members) {
        orr_instance *instance = kernel->instances[member->rank] = seated[member->rank];
        instance->member = member;
        if (!instance->attached) {
            instance->plugin = member->plugin;
            instance->plugin.name = instance->name;
            instance->build = member->builds[0].build->image.hash;
        }
    }
    ORR_EACH (orr_instance, instance, kernel->every_instance) {
        if (!instance->member) {
            instance->plugin = (orr_plugin){.name = instance->name, .every = 1};
            instance->life = (orr_life){0};
            instance->paused = false;
        }
    }
    pthread_mutex_lock(&kernel->changes.lock);
    kernel->roster->holders--; /* never the last: the change holds both */
    kernel->roster = roster;
    roster->holders++;
    pthread_mutex_unlock(&kernel->changes.lock);
    return ORR_OK;
}

/* All declare before any attaches, so that each finds the events and callbacks of the rest. */
static orr_status install(orr_kernel *kernel)
{
    ORR_EACH_LOADED (instance, kernel)
        if (instance->member->renews)
            ORR_TRY(try_step(declare, instance));
    ORR_EACH_LOADED (instance, kernel)
        if (instance->member->renews)
            ORR_TRY(try_sealed(attach, instance));
    return ORR_OK;
}

static orr_status verify(orr_change *change)
{
    if (change->status != ORR_OK) {
        orr_error_restore(&change->error);
        return change->status;
    }
    ORR_TRY(orr_kept_verify(change->kernel));
    ORR_TRY(orr_event_verify(change->kernel));
    return orr_fault_try_alone(change->kernel, verify_work, change->kernel);
}

/* An old build that would not attach again is paused, though no roster says so. */
static bool is_to_pause(const orr_instance *instance, bool any_is_paused)
{
    bool pauses = instance->member->is_paused || !instance->attached;
    ORR_EACH_ENTRY (orr_need, need, instance->plugin.needs) {
        const bool follows = any_is_paused && !(need->flags & ORR_OPTIONAL);
        const orr_instance *provider =
            follows ? orr_slot_provider(instance->kernel, need->id) : NULL;
        pauses |= provider && provider->paused;
    }
    return pauses;
}

static void set_paused(const orr_kernel *kernel, bool from_roster)
{
    bool any_is_paused = false; /* of those so far, among which are its providers */
    ORR_EACH_LOADED (instance, kernel) {
        const bool paused = from_roster && is_to_pause(instance, any_is_paused);
        any_is_paused |= paused;
        if (instance->paused != paused) {
            instance->paused = paused;
            orr_slot_refresh(instance);
        }
    }
}

/* Clears away what nobody has claimed again. */
static void settle(orr_kernel *kernel, bool is_undone)
{
    ORR_EACH_LOADED (instance, kernel)
        instance->absence.is_kept = false;
    set_paused(kernel, true);
    orr_kept_conclude(kernel, is_undone);
    orr_block_settle(kernel);
    orr_event_settle(kernel);
    orr_hook_settle(kernel);
    orr_slot_settle(kernel);
    orr_frame_plan(kernel);
}

/* The change itself. */

static orr_status check_scopes(const orr_instance *instance, const orr_plugin *next)
{
    const orr_scope_stack *scopes = &instance->kernel->scopes;
    const orr_plugin *now = &instance->plugin;
    if (orr_scope_is_open(scopes, now->lifetime) != orr_scope_is_open(scopes, next->lifetime) ||
        orr_scope_is_open(scopes, now->scope) != orr_scope_is_open(scopes, next->scope))
        return ORR_FAIL(ORR_REFUSED,
                        "plugin \"%s\" would move between an open scope and a closed one; disable "
                        "it, and enable it again",
                        now->name);
    return ORR_OK;
}

/* Finds out whether some plugin will start or stop. One that was paused may have a start to make.
 */
static orr_status look_ahead(const orr_change *change, bool *starts_or_stops)
{
    const orr_kernel *kernel = change->kernel;
    *starts_or_stops = kernel->instance_count != change->roster->members.count;
    ORR_EACH_LOADED (instance, kernel) {
        const orr_member *member = orr_roster_find(change->roster, instance->name);
        *starts_or_stops |= !member || (instance->paused && !member->is_paused) ||
                            member->plugin.lifetime != instance->plugin.lifetime;
        ORR_TRY(member ? check_scopes(instance, &member->plugin)
                       : orr_event_check_leaving(instance, change->roster));
    }
    return ORR_OK;
}

static orr_status go_forward(orr_change *change, bool starts_or_stops)
{
    orr_kernel *kernel = change->kernel;
    if (!change->goes_back)
        ORR_TRY(orr_fault_try_alone(kernel, migrate_work, change));
    for (uint32_t i = kernel->instance_count; starts_or_stops && !change->is_dry_run && i-- > 0;)
        if (!orr_roster_find(change->roster, kernel->instances[i]->name))
            ORR_TRY(try_step(wind_down, kernel->instances[i]));
    ORR_EACH_LOADED_BACKWARDS (instance, kernel)
        if (is_replaced(instance, change))
            dismiss(instance);
    orr_post_stamp(kernel);

    ORR_TRY(seat(kernel, change->roster));
    set_paused(kernel, false); /* so that each can register with its providers */
    ORR_TRY(install(kernel));
    ORR_TRY(verify(change));
    orr_kept_warn_of_lapses(kernel);
    orr_post_warn_of_losses(kernel);
    set_paused(kernel, true);
    if (!starts_or_stops || change->is_dry_run)
        return ORR_OK;
    ORR_EACH_LOADED (instance, kernel)
        orr_absence_return(instance);
    ORR_EACH_LOADED (instance, kernel)
        ORR_TRY(try_step(orr_instance_catch_up, instance));
    return verify(change);
}

static void restore(orr_kernel *kernel, const orr_snapshot *snapshot)
{
    if (orr_snapshot_restore(kernel, snapshot) != ORR_OK)
        orr_log_failure(kernel);
}

/* Each `stop` gets its `start`, on state as new as that expects, which is then replaced. What the
 * change has left will not do for that: a block that was made in it is gone, and still named. */
static void start_again(orr_change *change, const orr_snapshot *snapshot)
{
    orr_kernel *kernel = change->kernel;
    orr_instance *stopped[ORR_MAX_PLUGINS];
    uint32_t count = 0;
    ORR_EACH_LOADED (instance, kernel)
        if (!orr_roster_find(change->roster, instance->name) && !instance->life.running)
            stopped[count++] = instance;
    if (count)
        restore(kernel, snapshot);
    for (uint32_t i = count; i-- > 0;)
        try_step(orr_instance_forget, stopped[i]);
    for (uint32_t i = 0; i < count; i++)
        if (orr_block_restart(stopped[i]) != ORR_OK ||
            try_step(orr_instance_catch_up, stopped[i]) != ORR_OK)
            orr_log_failure(kernel);
}

static void go_back(orr_change *change, uint64_t since)
{
    orr_kernel *kernel = change->kernel;
    for (uint32_t i = kernel->instance_count; kernel->roster != change->base && i-- > 0;) {
        orr_instance *instance = kernel->instances[i];
        if (!orr_roster_find(change->base, instance->name))
            try_step(wind_down, instance);
        if (is_replaced(instance, change))
            dismiss(instance);
    }
    orr_block_undo(kernel);
    orr_kept_conclude(kernel, true);
    orr_event_undo(kernel);
    orr_post_take_back(kernel, since);
    if (change->deferred.bytes)
        orr_buffer_swap(&kernel->posts.deferred, &change->deferred);
    seat(kernel, change->base); /* its instances all exist, so this cannot fail */
    set_paused(kernel, false);
    ORR_EACH_LOADED_BACKWARDS (instance, kernel)
        if (!instance->attached && instance->partings)
            dismiss(instance); /* it would not attach after an earlier change */
    ORR_EACH_LOADED (instance, kernel)
        if (!instance->attached && try_step(declare, instance) != ORR_OK)
            orr_log_failure(kernel);
    ORR_EACH_LOADED (instance, kernel)
        if (!instance->attached && try_sealed(attach, instance) != ORR_OK)
            orr_log_write(&kernel->host.context, ORR_LOG_ERROR,
                          "%s; it is paused until a new build arrives", orr_last_error());
    orr_event_verify(kernel);
}

static void adopt_settings(orr_kernel *kernel, const orr_change *change)
{
    const orr_kernel_settings *settings = &change->roster->settings;
    if (settings->interval != change->base->settings.interval)
        kernel->clock.interval_ns = settings->interval;
    kernel->log.level = settings->log_level;
    kernel->log.format = settings->log_format;
    kernel->swaps += change->swaps;
}

static orr_status transact(orr_change *change, orr_snapshot **snapshot)
{
    orr_kernel *kernel = change->kernel;
    bool starts_or_stops = false;
    ORR_TRY(look_ahead(change, &starts_or_stops));
    ORR_TRY(starts_or_stops ? orr_snapshot_take(kernel, snapshot) : ORR_OK);

    const uint64_t since = kernel->traps.progress + 1;
    kernel->change = change;
    kernel->scopes.is_changing = true;
    const orr_status status = go_forward(change, starts_or_stops);
    const bool is_undone = status != ORR_OK || change->is_dry_run;
    if (is_undone) {
        const orr_saved_error saved = orr_error_save();
        const size_t notes = change->notes.used;
        go_back(change, since);
        settle(kernel, true);
        kernel->change = NULL;
        if (!change->is_dry_run)
            start_again(change, *snapshot);
        if (*snapshot)
            restore(kernel, *snapshot);
        change->notes.used = notes;
        orr_error_restore(&saved);
    } else {
        settle(kernel, false);
        kernel->change = NULL;
        orr_post_drop_closed(kernel);
        adopt_settings(kernel, change);
        orr_recorder_end_chapter(kernel);
    }
    kernel->scopes.is_changing = false;
    return status;
}

orr_status orr_swap_commit(orr_change *change)
{
    orr_kernel *kernel = change->kernel;
    orr_snapshot *snapshot = NULL;
    if (!change->is_dry_run)
        orr_recorder_tell(kernel, ORR_BEFORE_CHANGE);
    orr_kernel *before = orr_guard_enter(kernel);
    const orr_status status = transact(change, &snapshot);
    orr_snapshot_release(kernel, snapshot);
    orr_guard_leave(before);
    return status;
}

orr_status orr_swap_first(orr_change *change)
{
    orr_kernel *kernel = change->kernel;
    kernel->change = change;
    orr_status status = seat(kernel, change->roster);
    if (status == ORR_OK)
        status = install(kernel);
    if (status == ORR_OK)
        status = verify(change);
    settle(kernel, false);
    kernel->change = NULL;
    return status;
}
