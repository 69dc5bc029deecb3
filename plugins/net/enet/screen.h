/* A look at each datagram before ENet has it. ENet has one limit for packets of both directions,
 * and allocates for as many fragments as a sender cares to announce. */
#ifndef ENET_SCREEN_H
#define ENET_SCREEN_H

#include <stddef.h>
#include <stdint.h>

typedef enum screen_verdict {
    SCREEN_FIT,
    SCREEN_MALFORMED,
    SCREEN_TOO_LARGE, /* it has a part of a packet of more than `most_bytes` */
} screen_verdict;

/* `slot` is the peer that it claims to be from, and is not checked. */
screen_verdict screen_datagram(const uint8_t *bytes, size_t count, size_t most_bytes,
                               uint32_t *slot);

#endif
