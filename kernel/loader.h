/* Decides which plugins run, and opens them. */
#ifndef KERNEL_LOADER_H
#define KERNEL_LOADER_H

#include <orrery/host.h>

/* Opens the plugins that are on and those that they need, gives them their settings and what their
 * descriptors declare, and puts them in order. None of their callbacks has run by then. */
orr_status orr_loader_load(orr_kernel *kernel);

#endif
