/* The functions that a plugin is handed. */
#ifndef KERNEL_CONTEXT_H
#define KERNEL_CONTEXT_H

#include "instance.h"

/* Fills in the context of an instance that has its kernel and its name. */
void orr_context_init(orr_instance *instance);

#endif
