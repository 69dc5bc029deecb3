/* The carrier that is built in: sealed packets over ENet, as plugins/net/enet/README.md has it. */
#ifndef CLIENT_UDP_H
#define CLIENT_UDP_H

#include "orrery/carrier.h"

/* For HOST:PORT, and for HOST:PORT/KEY, which trusts only the server with that public key. */
extern const orr_carrier udp_carrier;

#endif
