/* Choosing the records that fit in a budget. */
#ifndef REPLICATION_TRIAGE_H
#define REPLICATION_TRIAGE_H

#include "self.h"

/* Leaves in `candidates`, whose bits are known, the client's own and the most urgent of the rest.
 * While any budget is left, that is at least one, however large. */
void triage_choose(replication_self *self, viewer *v, int64_t budget_bytes);

#endif
