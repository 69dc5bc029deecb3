/* The order of plugins: dependencies first, then the lower priority, then the name. */
#ifndef KERNEL_ORDER_H
#define KERNEL_ORDER_H

#include "instance.h"

/* Works out what depends on what, refuses a cycle, and puts the kernel's instances in order. */
orr_status orr_order_plugins(orr_kernel *kernel);

/* Sorts some of them. A dependency counts even where it runs through a plugin that is left out. */
void orr_order_sort(orr_instance **instances, uint32_t count);

#endif
