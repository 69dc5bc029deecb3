#include "instance.h"

#include "kernel.h"

#include <string.h>

void orr_instance_connect(orr_instance *instance, uint32_t self_offset, const void *pointer)
{
    memcpy((char *)instance->context.self + self_offset, &pointer, sizeof pointer);
}

orr_status orr_instance_call(orr_instance *instance, orr_plugin_function *function,
                             const char *what)
{
    if (!function)
        return ORR_OK;
    orr_kernel *kernel = instance->kernel;
    orr_instance *outer = kernel->current;
    kernel->current = instance;
    orr_error_clear();
    const orr_status status = function(&instance->context);
    kernel->current = outer;
    return ORR_WITHIN(status, "plugin \"%s\" failed to %s", instance->plugin.name, what);
}

void orr_instance_notify(orr_instance *instance, orr_plugin_function *function, const char *what)
{
    if (orr_instance_call(instance, function, what) != ORR_OK)
        orr_log_failure(instance->kernel);
}

orr_status orr_instance_declare(orr_instance *instance)
{
    const orr_plugin *plugin = &instance->plugin;
    ORR_EACH_ENTRY (orr_block_info, block, plugin->blocks)
        ORR_TRY(orr_block_declare(instance, block));
    ORR_EACH_ENTRY (orr_event_info, event, plugin->events)
        ORR_TRY(orr_event_declare(instance, event));
    ORR_EACH_ENTRY (orr_callback_info, callback, plugin->callbacks)
        ORR_TRY(orr_callback_declare(instance, callback));
    ORR_EACH_ENTRY (orr_need, need, plugin->needs) {
        const void *slot = orr_slot_lookup(&instance->context, need->id, need->bytes);
        if (!slot)
            return ORR_NO_MEMORY;
        orr_instance_connect(instance, need->self_offset, slot);
    }
    return ORR_OK;
}

orr_status orr_instance_attach(orr_instance *instance)
{
    ORR_TRY(orr_instance_call(instance, instance->plugin.attach, "attach"));
    instance->attached = true;
    orr_slot_refresh(instance);
    return ORR_OK;
}

void orr_instance_detach(orr_instance *instance)
{
    if (!instance->attached)
        return;
    orr_instance_notify(instance, instance->plugin.detach, "detach");
    instance->attached = false;
    orr_slot_refresh(instance);
}

/* Takes away all that the instance registered while it ran, and lets providers do the same. */
static void retire(orr_instance *instance)
{
    orr_kernel *kernel = instance->kernel;
    instance->running = false;
    orr_hook_retire(instance);
    orr_event_retire(instance);

    orr_context *stopped = &instance->context;
    orr_hook_announce(kernel, ORR_KERNEL_HOOK_PLUGIN_STOPPED, &stopped, sizeof(orr_context *));
}

orr_status orr_instance_start(orr_instance *instance)
{
    instance->running = true;
    orr_event_resume(instance);
    const orr_status status = orr_instance_call(instance, instance->plugin.start, "start");
    if (status != ORR_OK) {
        const orr_saved_error saved = orr_error_save();
        retire(instance);
        orr_error_restore(&saved);
    }
    return status;
}

void orr_instance_stop(orr_instance *instance)
{
    if (!instance->running)
        return;
    orr_instance_notify(instance, instance->plugin.stop, "stop");
    retire(instance);
}

orr_status orr_instance_enter(orr_instance *instance)
{
    ORR_TRY(orr_instance_call(instance, instance->plugin.on_scope_opened, "start"));
    instance->entered = true;
    orr_slot_refresh(instance);
    return ORR_OK;
}

void orr_instance_leave(orr_instance *instance)
{
    if (!instance->entered)
        return;
    instance->entered = false;
    instance->owed_ns = 0;
    orr_slot_refresh(instance);
    orr_instance_notify(instance, instance->plugin.on_scope_closing, "stop");
}

orr_instance *orr_instance_find(const orr_kernel *kernel, const char *name)
{
    for (uint32_t i = 0; i < kernel->instance_count; i++)
        if (strcmp(kernel->instances[i]->plugin.name, name) == 0)
            return kernel->instances[i];
    return NULL;
}
