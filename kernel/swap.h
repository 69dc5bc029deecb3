/* The frame thread's step from one roster to the next, which is taken whole or not at all. */
#ifndef KERNEL_SWAP_H
#define KERNEL_SWAP_H

#include "change.h"

/* Needs Idle. After a failure, or a dry run, the old builds run on the old state. */
orr_status orr_swap_commit(orr_change *change);

/* The same for a kernel's first roster, with nothing to go back to and no scope open yet. */
orr_status orr_swap_first(orr_change *change);

#endif
