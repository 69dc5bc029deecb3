/* A plugin that a save has, and the kernel does not. Its blocks stay, and open and close with their
 * scopes, so it finds them when it comes back, as a plugin that was paused does. */
#ifndef KERNEL_ABSENCE_H
#define KERNEL_ABSENCE_H

#include "instance.h"

/* Its life, less the steps that were in scopes which have closed since. */
orr_life orr_absence_life(const orr_instance *instance);

/* Gives a plugin that is loaded now its life back, if that has been kept. */
void orr_absence_return(orr_instance *instance);

#endif
