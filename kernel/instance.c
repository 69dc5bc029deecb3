#include "instance.h"

#include "context.h"
#include "kernel.h"
#include "setting.h"

#include <stdio.h>
#include <string.h>

void orr_instance_connect(orr_instance *instance, uint32_t self_offset, const void *pointer)
{
    memcpy((char *)instance->context.self + self_offset, &pointer, sizeof pointer);
}

static orr_status call(orr_instance *instance, orr_plugin_function *function, const char *what)
{
    if (!function)
        return ORR_OK;
    orr_kernel *kernel = instance->kernel;
    orr_instance *outer = kernel->current;
    kernel->current = instance;
    orr_error_clear();
    const orr_status status = function(&instance->context);
    kernel->current = outer;
    orr_fault_note_return(&kernel->faults, outer, instance, status);
    return ORR_WITHIN(status, "plugin \"%s\" failed to %s", instance->name, what);
}

orr_status orr_instance_call(orr_instance *instance, orr_plugin_function *function,
                             const char *what)
{
    return instance->paused ? ORR_OK : call(instance, function, what);
}

/* For functions that take things down, whose failure is logged and stops nothing. */
static void notify(orr_instance *instance, orr_plugin_function *function, const char *what)
{
    if (orr_instance_call(instance, function, what) != ORR_OK)
        orr_log_failure(instance->kernel);
}

orr_status orr_instance_declare(orr_instance *instance)
{
    orr_kernel *kernel = instance->kernel;
    orr_plugin *plugin = &instance->plugin;
    instance->attachment++;
    orr_arena_reset(&instance->arena);
    void *self = orr_arena_take(&instance->arena, plugin->self_bytes, 64);
    if (!self)
        return ORR_NO_MEMORY;
    instance->context.self = memset(self, 0, plugin->self_bytes);
    instance->context.lifetime = plugin->lifetime;
    ORR_TRY(orr_setting_apply(&kernel->roster->config, &instance->arena, plugin, self));
    if (plugin->every == 1)
        instance->life.owed_ns = 0;

    /* Other code, or other settings, might have worked them out differently. */
    ORR_TRY(orr_block_drop_own_caches(instance));
    ORR_EACH_ENTRY (orr_block_info, block, plugin->blocks)
        ORR_TRY(orr_block_declare(instance, block));
    ORR_EACH_ENTRY (orr_event_info, event, plugin->events)
        ORR_TRY(orr_event_declare(instance, event));
    ORR_EACH_ENTRY (orr_callback_info, callback, plugin->callbacks)
        ORR_TRY(orr_callback_declare(instance, callback));
    ORR_EACH_ENTRY (orr_need, need, plugin->needs) {
        if (!need->bytes)
            continue;
        const void *slot = orr_slot_lookup(&instance->context, need->id, need->bytes);
        if (!slot)
            return ORR_NO_MEMORY;
        orr_instance_connect(instance, need->self_offset, slot);
    }
    return ORR_OK;
}

orr_status orr_instance_attach(orr_instance *instance)
{
    instance->is_detaching = false;
    ORR_TRY(call(instance, instance->plugin.attach, "attach"));
    instance->attached = true;
    orr_slot_refresh(instance);
    return ORR_OK;
}

void orr_instance_detach(orr_instance *instance)
{
    instance->is_detaching = true;
    if (instance->attached) {
        if (call(instance, instance->plugin.detach, "detach") != ORR_OK)
            orr_log_failure(instance->kernel);
        instance->attached = false;
        orr_slot_refresh(instance);
    }
    orr_instance *outer = instance->kernel->current;
    instance->kernel->current = instance;
    while (instance->partings) {
        const orr_parting *parting = instance->partings;
        instance->partings = parting->earlier; /* first, so that one which crashes is not retried */
        parting->function(parting->data);
    }
    instance->kernel->current = outer;
    instance->attachment++;
}

orr_status orr_instance_check_attaching(const orr_instance *instance, const char *what)
{
    const orr_kernel *kernel = instance->kernel;
    ORR_TRY(orr_kernel_check_thread(kernel, what));
    if (instance->attached || instance->is_detaching || !instance->member ||
        kernel->current != instance || !kernel->frames.sealed)
        return ORR_FAIL(ORR_WRONG_PHASE,
                        "only a plugin's attach may %s, so that each new build does", what);
    return ORR_OK;
}

orr_status orr_instance_after_detach(orr_context *orr, void (*function)(void *data), void *data)
{
    orr_instance *instance = orr_instance_of(orr);
    ORR_TRY(orr_instance_check_attaching(instance, "call after_detach"));
    if (!function)
        return ORR_FAIL(ORR_INVALID, "after_detach needs a function");
    orr_parting *parting = orr_arena_new(&instance->arena, sizeof *parting);
    if (!parting)
        return ORR_NO_MEMORY;
    *parting = (orr_parting){instance->partings, function, data};
    instance->partings = parting;
    return ORR_OK;
}

/* Takes away all that the instance registered while it ran, and lets providers do the same. */
static void retire(orr_instance *instance)
{
    instance->life.running = false;
    orr_hook_retire(instance);
    orr_context *stopped = &instance->context;
    orr_hook_announce(instance->kernel, ORR_KERNEL_HOOK_PLUGIN_STOPPED, &stopped,
                      sizeof(orr_context *));
}

/* A paused plugin takes no step up. It catches up when it runs again. */
orr_status orr_instance_start(orr_instance *instance)
{
    if (instance->life.running || instance->paused)
        return ORR_OK;
    instance->life.running = true;
    orr_event_resume(instance);
    const orr_status status = call(instance, instance->plugin.start, "start");
    if (status != ORR_OK) {
        const orr_saved_error saved = orr_error_save();
        retire(instance);
        orr_error_restore(&saved);
    }
    return status;
}

void orr_instance_stop(orr_instance *instance)
{
    if (!orr_life_of(instance).running)
        return;
    notify(instance, instance->plugin.stop, "stop");
    retire(instance);
}

orr_status orr_instance_forget(void *data)
{
    orr_instance *instance = data;
    instance->life.entered = instance->life.in_world = false;
    orr_slot_refresh(instance);
    if (instance->life.running)
        retire(instance);
    return ORR_OK;
}

orr_status orr_instance_enter(orr_instance *instance)
{
    if (instance->life.entered || instance->paused)
        return ORR_OK;
    ORR_TRY(call(instance, instance->plugin.on_scope_opened, "start"));
    instance->life.entered = true;
    orr_slot_refresh(instance);
    return ORR_OK;
}

void orr_instance_leave(orr_instance *instance)
{
    if (!instance->life.entered)
        return;
    instance->life.entered = false;
    instance->life.owed_ns = 0;
    orr_slot_refresh(instance);
    notify(instance, instance->plugin.on_scope_closing, "stop");
}

orr_status orr_instance_join_world(orr_instance *instance)
{
    if (instance->life.in_world || instance->paused || instance->plugin.lifetime >= ORR_SCOPE_WORLD)
        return ORR_OK;
    ORR_TRY(call(instance, instance->plugin.on_world_initialized, "join the new World"));
    instance->life.in_world = true;
    return ORR_OK;
}

void orr_instance_leave_world(orr_instance *instance)
{
    if (!instance->life.in_world)
        return;
    instance->life.in_world = false;
    notify(instance, instance->plugin.on_world_teardown, "leave the World");
}

orr_status orr_instance_catch_up(void *data)
{
    orr_instance *instance = data;
    const orr_scope_stack *scopes = &instance->kernel->scopes;
    if (orr_scope_is_open(scopes, instance->plugin.lifetime))
        ORR_TRY(orr_instance_start(instance));
    if (orr_scope_is_open(scopes, instance->plugin.scope))
        ORR_TRY(orr_instance_enter(instance));
    return orr_scope_is_open(scopes, ORR_SCOPE_WORLD) ? orr_instance_join_world(instance) : ORR_OK;
}

orr_status orr_instance_tell_restored(orr_instance *instance)
{
    return call(instance, instance->attached ? instance->plugin.restored : NULL, "be restored");
}

orr_instance *orr_instance_find(const orr_kernel *kernel, const char *name)
{
    orr_instance *instance = orr_index_find(kernel->instances_by_name, name);
    return instance && instance->member ? instance : NULL;
}

orr_instance *orr_instance_for(orr_kernel *kernel, const char *name)
{
    orr_instance *known = orr_index_find(kernel->instances_by_name, name);
    if (known)
        return known;
    orr_instance *made = orr_arena_new(&kernel->arena, sizeof *made);
    if (!made || orr_index_put(&kernel->instances_by_name, &kernel->arena, name, made) != ORR_OK)
        return NULL;
    *made = (orr_instance){.kernel = kernel, .next = kernel->every_instance, .attachment = 1};
    snprintf(made->name, sizeof made->name, "%s", name);
    orr_context_init(made);
    kernel->every_instance = made;
    kernel->every_instance_count++;
    return made;
}
