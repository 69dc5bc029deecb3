/* Getting the kernel to take as much of a batch as it will, in as few changes as may be. */
#ifndef WATCH_OFFER_H
#define WATCH_OFFER_H

#include "self.h"

/* Each subject ends up taken or with a verdict, unless it changes meanwhile. Refusals are logged.
 */
void offer(watch_self *self, subject *const *subjects, uint32_t count);

#endif
