/* The kernel's own readers, for plugins whose files are to be read as a config is. */
#ifndef KERNEL_ASSETS_H
#define KERNEL_ASSETS_H

#include <orrery/assets.h>

extern const orr_assets orr_assets_interface;

#endif
