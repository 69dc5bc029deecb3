/* The gap at the start: the kernel has read its files some time before the first survey. */
#ifndef WATCH_GAP_H
#define WATCH_GAP_H

#include "self.h"

/* In `attach`, after that survey: makes news of what may have changed in the gap. */
orr_status gap_mark(watch_self *self);

#endif
