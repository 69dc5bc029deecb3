/* Looking into the kernel from outside. */
#ifndef KERNEL_REFLECT_H
#define KERNEL_REFLECT_H

#include "instance.h"

extern const orr_reflect orr_reflect_interface;

void orr_reflect_show(const orr_instance *instance, orr_plugin_visitor *visit, void *user);

#endif
