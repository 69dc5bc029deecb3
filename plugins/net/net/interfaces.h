/* What `net` serves. */
#ifndef NET_INTERFACES_H
#define NET_INTERFACES_H

#include "self.h"

extern const orr_net net_interface;
extern const orr_transports transports_interface;

#endif
