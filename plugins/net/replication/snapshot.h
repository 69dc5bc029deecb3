/* The unreliable stream: the entities near one client, as deltas from what it has acknowledged. */
#ifndef REPLICATION_SNAPSHOT_H
#define REPLICATION_SNAPSHOT_H

#include "self.h"

/* Writes the self's `body`, for the entities that `interest` has found. Gives the bytes that
 * are not held to the budget; see triage.h. */
int64_t snapshot_write(replication_self *self, viewer *v, const orr_receipt *receipt,
                       int64_t budget_bytes, bool wants_digest);

#endif
