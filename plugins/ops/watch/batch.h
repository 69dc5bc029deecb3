/* When to go to the kernel, and with what. */
#ifndef WATCH_BATCH_H
#define WATCH_BATCH_H

#include "self.h"

/* Offers what has changed, if its time has come. Returns whether anything still waits for its time,
 * so that another survey is due soon. */
bool batch_advance(watch_self *self);

#endif
