/* Taking the state from a save, which may be of other builds, and of other plugins. */
#ifndef KERNEL_LOAD_H
#define KERNEL_LOAD_H

#include "stream.h"

#include <orrery/host.h>

/* Idle only. After a failure the state is as it was; or before the start, of no use. */
orr_status orr_load_save(orr_kernel *kernel, orr_source save);

#endif
