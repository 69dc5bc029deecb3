/* One client's session: where it looks, and how its budget is shared between the two streams. */
#ifndef REPLICATION_VIEWER_H
#define REPLICATION_VIEWER_H

#include "self.h"

/* For each connection, after a capture. `user` is the self. */
void viewer_serve(void *user, const orr_connection *connection);

/* Ends the sessions that the latest capture did not serve; or all. */
void viewer_sweep(replication_self *self, bool ends_all);

#endif
