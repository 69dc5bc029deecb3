#include "scope.h"

#include "kernel.h"

static void settle(orr_kernel *kernel)
{
    orr_scope_stack *scopes = &kernel->scopes;
    scopes->running_count = 0;
    while (scopes->running_count < scopes->open_count && !scopes->paused[scopes->running_count])
        scopes->running_count++;
    orr_frame_plan(kernel);
}

/* Plugins start and enter in one pass, so each finds its dependencies ready. */
static orr_status bring_up(orr_kernel *kernel, orr_scope scope)
{
    ORR_TRY(orr_block_open_scope(kernel, scope));
    ORR_EACH_LOADED (instance, kernel) {
        if (instance->plugin.lifetime == scope)
            ORR_TRY(orr_instance_start(instance));
        if (instance->plugin.scope == scope)
            ORR_TRY(orr_instance_enter(instance));
    }
    if (scope == ORR_SCOPE_WORLD)
        ORR_EACH_LOADED (instance, kernel)
            ORR_TRY(orr_instance_join_world(instance));
    return ORR_OK;
}

static void take_down(orr_kernel *kernel, orr_scope scope)
{
    if (scope == ORR_SCOPE_WORLD)
        ORR_EACH_LOADED_BACKWARDS (instance, kernel)
            orr_instance_leave_world(instance);
    orr_absence_close_scope(kernel, scope);
    ORR_EACH_LOADED_BACKWARDS (instance, kernel) {
        if (instance->plugin.scope == scope)
            orr_instance_leave(instance);
        if (instance->plugin.lifetime == scope)
            orr_instance_stop(instance);
    }
    orr_event_close_scope(kernel, scope);
    orr_block_close_scope(kernel, scope);
    kernel->scopes.open_count = scope;
    kernel->scopes.paused[scope] = false;
    kernel->scopes.time_ns[scope] = 0;
    orr_post_drop_closed(kernel);
}

/* Both take the scope by value, so a listener that writes to its payload harms nothing. */
static orr_status tell_opened(orr_kernel *kernel, orr_scope scope)
{
    return orr_hook_dispatch(kernel, &kernel->hooks.own[ORR_KERNEL_HOOK_SCOPE_OPENED], &scope,
                             sizeof scope);
}

static void tell_closing(orr_kernel *kernel, orr_scope scope)
{
    orr_hook_announce(kernel, ORR_KERNEL_HOOK_SCOPE_CLOSING, &scope, sizeof scope);
}

void orr_scope_close(orr_kernel *kernel, orr_scope scope)
{
    orr_scope_stack *scopes = &kernel->scopes;
    scopes->is_changing = true;
    while (orr_scope_is_open(scopes, scope)) {
        tell_closing(kernel, scopes->open_count - 1);
        take_down(kernel, scopes->open_count - 1);
    }
    scopes->is_changing = false;
    settle(kernel);
}

orr_status orr_scope_open(orr_kernel *kernel, orr_scope scope)
{
    orr_scope_stack *scopes = &kernel->scopes;
    const orr_scope first = scopes->open_count;
    orr_status status = ORR_OK;
    bool is_half_open = false;
    scopes->is_changing = true;
    while (status == ORR_OK && !orr_scope_is_open(scopes, scope)) {
        const orr_scope next = scopes->open_count++;
        scopes->openings[next]++;
        status = bring_up(kernel, next);
        is_half_open = status != ORR_OK;
        if (status == ORR_OK)
            status = tell_opened(kernel, next);
    }
    if (status != ORR_OK) {
        const orr_saved_error saved = orr_error_save();
        if (is_half_open)
            take_down(kernel, scopes->open_count - 1);
        orr_scope_close(kernel, first);
        orr_error_restore(&saved);
    }
    scopes->is_changing = false;
    settle(kernel);
    return status;
}

int64_t orr_scope_time(orr_context *orr, orr_scope scope)
{
    return scope < ORR_SCOPE_COUNT ? orr_kernel_of(orr)->scopes.time_ns[scope] : 0;
}

static orr_status check_change(const orr_kernel *kernel, orr_scope scope)
{
    ORR_TRY(orr_frame_check_change(kernel, "change a scope"));
    ORR_TRY(orr_kernel_check_not_observing(kernel));
    if (scope == ORR_SCOPE_PERSISTENT || scope >= ORR_SCOPE_COUNT)
        return ORR_FAIL(ORR_INVALID, "the scopes that can change are Session, World and Level");
    if (kernel->frame.phase != ORR_PHASE_IDLE)
        return ORR_FAIL(ORR_WRONG_PHASE, "scopes change in Idle, not in %s; defer the call",
                        orr_phase_name(kernel->frame.phase));
    if (kernel->scopes.is_changing || kernel->scopes.open_count == 0)
        return ORR_FAIL(ORR_WRONG_PHASE, "plugins are starting or stopping; defer the call");
    return ORR_OK;
}

static orr_status open_scope(const orr_scopes *scopes, orr_scope scope)
{
    orr_kernel *kernel = orr_kernel_of(scopes->slot.provider);
    ORR_TRY(check_change(kernel, scope));
    return orr_scope_open(kernel, scope);
}

static orr_status close_scope(const orr_scopes *scopes, orr_scope scope)
{
    orr_kernel *kernel = orr_kernel_of(scopes->slot.provider);
    ORR_TRY(check_change(kernel, scope));
    /* A plugin whose code is on the stack would return to find its state gone. */
    ORR_EACH_LOADED (instance, kernel) {
        const bool is_calling = instance->open_calls || &instance->context == scopes->slot.caller;
        if (is_calling && instance->plugin.lifetime >= scope)
            return ORR_FAIL(ORR_INVALID,
                            "the %s scope cannot close in a call from plugin \"%s\", which lives "
                            "in it; defer the call to a plugin that outlives it",
                            orr_scope_name(scope), instance->plugin.name);
    }
    orr_scope_close(kernel, scope);
    return ORR_OK;
}

static orr_status set_paused(const orr_scopes *scopes, orr_scope scope, bool paused)
{
    orr_kernel *kernel = orr_kernel_of(scopes->slot.provider);
    ORR_TRY(check_change(kernel, scope));
    if (!orr_scope_is_open(&kernel->scopes, scope))
        return ORR_FAIL(ORR_CLOSED, "the %s scope is closed", orr_scope_name(scope));
    kernel->scopes.paused[scope] = paused;
    settle(kernel);
    return ORR_OK;
}

static orr_status innermost(const orr_scopes *scopes, orr_scope *scope)
{
    const orr_kernel *kernel = orr_kernel_of(scopes->slot.provider);
    ORR_TRY(orr_kernel_check_thread(kernel, "ask about scopes"));
    if (kernel->scopes.open_count == 0)
        return ORR_FAIL(ORR_CLOSED, "no scope is open");
    *scope = kernel->scopes.open_count - 1;
    return ORR_OK;
}

const orr_scopes orr_scope_interface = {
    .open = open_scope,
    .close = close_scope,
    .set_paused = set_paused,
    .innermost = innermost,
};
