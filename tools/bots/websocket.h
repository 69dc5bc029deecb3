/* A carrier for ws:// and wss:// URLs. It and all of its lines are for one thread. */
#ifndef BOTS_WEBSOCKET_H
#define BOTS_WEBSOCKET_H

#include "../client/orrery/carrier.h"

/* Fills in `carrier`. `trusted_certificate` is the path of a PEM file, or null to trust what the
 * system does. False if that file cannot be read, or memory has run out. */
bool websocket_carrier_open(orr_carrier *carrier, const char *trusted_certificate);

/* After each of its lines has been closed. */
void websocket_carrier_close(orr_carrier *carrier);

#endif
