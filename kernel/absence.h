/* A plugin that a save has, and the kernel does not. It is much like one that is paused: its
 * blocks, its listeners and the work that is deferred to it wait, for as long as their scopes last.
 */
#ifndef KERNEL_ABSENCE_H
#define KERNEL_ABSENCE_H

#include "instance.h"

static inline bool orr_is_absent(const orr_instance *instance)
{
    return instance->absence.is_kept && !instance->member;
}

/* Its life, less the steps that were in scopes which have closed since. */
orr_life orr_absence_life(const orr_instance *instance);

/* Of any plugin, absent or not. */
static inline orr_life orr_life_of(const orr_instance *instance)
{
    return orr_is_absent(instance) ? orr_absence_life(instance) : instance->life;
}

/* Stops those that live with the scope, so that providers drop what they hold for them. */
void orr_absence_close_scope(orr_kernel *kernel, orr_scope scope);

/* Gives a plugin that is loaded now its life back, if that has been kept. */
void orr_absence_return(orr_instance *instance);

#endif
