/* The reliable stream: the board. It goes in passes, each with what has changed since the one
 * before began. So a value that changes faster than the budget allows is sent only as it then is,
 * and no object is starved. */
#ifndef REPLICATION_UPDATE_H
#define REPLICATION_UPDATE_H

#include "self.h"

/* Writes the self's `body`, which is left empty if there is nothing to say. */
void update_write(replication_self *self, viewer *v, int64_t budget_bytes, bool wants_digest);

#endif
