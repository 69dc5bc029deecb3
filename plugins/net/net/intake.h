/* Reading what the transports have queued. */
#ifndef NET_INTAKE_H
#define NET_INTAKE_H

#include "self.h"

void intake_drain(net_self *self);

#endif
