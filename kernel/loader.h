/* Decides which plugins run, and opens them. */
#ifndef KERNEL_LOADER_H
#define KERNEL_LOADER_H

#include "change.h"

/* Gives the change's roster its members: the plugins that are on and those that they need, in
 * order, with their settings checked. It opens the builds that are new, and calls none of their
 * callbacks. Any thread. */
orr_status orr_loader_choose(orr_change *change);

#endif
