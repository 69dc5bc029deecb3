#include "absence.h"

#include "kernel.h"

#include <string.h>

static bool has_lasted(const orr_instance *instance, orr_scope scope)
{
    const orr_scope_stack *scopes = &instance->kernel->scopes;
    return orr_scope_is_open(scopes, scope) &&
           scopes->openings[scope] == instance->absence.openings[scope];
}

orr_life orr_absence_life(const orr_instance *instance)
{
    orr_life life = instance->absence.life;
    life.running &= has_lasted(instance, instance->absence.lifetime);
    life.entered &= life.running && has_lasted(instance, instance->absence.scope);
    life.in_world &= life.running && has_lasted(instance, ORR_SCOPE_WORLD);
    life.owed_ns = life.entered ? life.owed_ns : 0;
    return life;
}

/* By name, as the order in which a kernel has met them is no part of the state. */
void orr_absence_close_scope(orr_kernel *kernel, orr_scope scope)
{
    for (const char *last = "";;) {
        orr_instance *next = NULL;
        ORR_EACH (orr_instance, instance, kernel->every_instance)
            if (orr_is_absent(instance) && instance->absence.lifetime == scope &&
                strcmp(instance->name, last) > 0 &&
                (!next || strcmp(instance->name, next->name) < 0))
                next = instance;
        if (!next)
            return;
        orr_instance_stop(next);
        last = next->name;
    }
}

/* Its build may have other scopes than it had. */
void orr_absence_return(orr_instance *instance)
{
    const orr_scope_stack *scopes = &instance->kernel->scopes;
    orr_life *life = &instance->life;
    if (!instance->absence.is_kept || orr_instance_is_observer(instance))
        return;
    *life = orr_absence_life(instance);
    life->running &= orr_scope_is_open(scopes, instance->plugin.lifetime);
    life->entered &= life->running && orr_scope_is_open(scopes, instance->plugin.scope);
    life->in_world &= life->running && instance->plugin.lifetime < ORR_SCOPE_WORLD;
    life->owed_ns = instance->plugin.every > 1 ? life->owed_ns : 0;
    orr_slot_refresh(instance);
}
