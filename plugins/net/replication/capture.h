/* Reading the simulation into objects. It is done once for all clients. */
#ifndef REPLICATION_CAPTURE_H
#define REPLICATION_CAPTURE_H

#include "self.h"

/* If memory runs out, the easel says so. */
void capture_all(replication_self *self, const orr_net_status *net);

#endif
