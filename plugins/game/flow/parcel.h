/* An input or a loadout, on its way to the next Idle. It waits as visits do, so that it keeps its
 * place among its sender's joins, drops and messages. */
#ifndef FLOW_PARCEL_H
#define FLOW_PARCEL_H

#include "self.h"

/* They wait in state, so these numbers never change. */
enum {
    PARCEL_INPUT = 1,
    PARCEL_LOADOUT = 2,
};

/* Its payload follows it. The kernel hashes both as bytes, so it has no padding. */
typedef struct parcel {
    orr_soul soul;
    uint64_t detail; /* an input's lag, in frames; a loadout's stage */
    uint32_t contents;
    uint32_t bytes; /* 0 for the initial values. Beyond MAX_MESSAGE_BYTES, none follow */
} parcel;

/* Any thread. A null `payload` stands for the initial values. */
orr_status parcel_send(const flow_self *self, parcel head, const void *payload);

/* The callback that takes one from outside the simulation, and the one to which each is deferred.
 */
orr_status admit_parcel(orr_context *orr, void *payload, uint32_t bytes);
orr_status take_parcel(orr_context *orr, void *payload, uint32_t bytes);

#endif
