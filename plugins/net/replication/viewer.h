/* One client's session: where it looks, and how its budget is shared between the two streams. */
#ifndef REPLICATION_VIEWER_H
#define REPLICATION_VIEWER_H

#include "self.h"

/* For each connection, after a capture. */
void viewer_serve(void *self, const orr_connection *connection);

/* Ends the sessions that the latest capture did not serve; or all. */
void viewer_sweep(replication_self *self, bool ends_all);

#endif
