/* Choosing the records that fit in a budget. */
#ifndef REPLICATION_TRIAGE_H
#define REPLICATION_TRIAGE_H

#include "self.h"

/* Leaves in `candidates`, whose bits are known, the client's own and the most urgent of the rest.
 * While any budget is left, that is at least one, however large.
 *
 * Its own count as half of max_bytes at most, or they could starve the rest. Gives the bytes that
 * they have beyond that. */
int64_t triage_choose(replication_self *self, viewer *v, int64_t budget_bytes);

#endif
