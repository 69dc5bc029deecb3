/* What a transport plugin calls, served by `net`. A transport moves packets on a thread of its own,
 * and does not look into them. Both queues, and their limits, are `net`'s.
 *
 * All but `add` are for one thread at a time, which may be any. */
#ifndef ORRERY_API_TRANSPORTS_H
#define ORRERY_API_TRANSPORTS_H

#include "../base.h"

#define ORR_TRANSPORTS_ID "net.transports/1"

/* The most bytes in a packet from a client, and in one to it. */
#define ORR_MAX_PACKET_IN 16384
#define ORR_MAX_PACKET_OUT 1048576

/* A connection. Generational, and zero is null. */
typedef uint64_t orr_link;

/* The queues of one transport, from `add` until after its plugin's `detach`. */
typedef struct orr_port orr_port;

typedef struct orr_transport {
    uint32_t size;
    void *user;

    /* There are parcels to `collect`. It is called on the frame thread, and must not wait. */
    void (*wake)(void *user);
} orr_transport;

enum {
    ORR_PARCEL_RELIABLE = 1 << 0, /* in order, and sure to arrive; otherwise it may be dropped */

    /* The link has ended, so close the connection: after this parcel, which may be empty, and those
     * before it have gone, or after two seconds. */
    ORR_PARCEL_LAST = 1 << 1,
};

/* A packet to send. It lasts for the visitor's call. */
typedef struct orr_parcel {
    uint32_t size;
    uint32_t flags;
    orr_link link;
    void *peer; /* as it was given to `accept` */
    const void *data;
    uint32_t bytes;
} orr_parcel;

typedef void orr_parcel_visitor(void *user, const orr_parcel *parcel);

typedef struct orr_transports orr_transports;
struct orr_transports {
    orr_slot slot;

    /* In `attach`. The port's links end after the caller's `detach`. */
    orr_status (*add)(const orr_transports *transports, const orr_transport *transport,
                      orr_port **port);

    /* 32 secret bytes for this transport, made from the server's key and the caller's name. */
    orr_status (*key)(const orr_transports *transports, orr_port *port, uint8_t *key);

    /* A client has connected, from `address`, which is for the log. Call this before any costly
     * handshake, so that net's limits and timeouts cover that. ORR_LIMIT: close the connection. */
    orr_status (*accept)(const orr_transports *transports, orr_port *port, void *peer,
                         const char *address, orr_link *link);

    /* Queues a packet. If it is past a limit, `net` ends the link, and tells the client why. So for
     * one that is too large to be read, pass null, and `bytes` above ORR_MAX_PACKET_IN. */
    orr_status (*receive)(const orr_transports *transports, orr_port *port, orr_link link,
                          const void *data, uint32_t bytes);

    /* The connection has ended. No parcel of the link is shown from now on, so `peer` can go. */
    orr_status (*hang_up)(const orr_transports *transports, orr_port *port, orr_link link);

    /* Shows each waiting parcel to `visit`, in order. That may call any of these but `collect`. */
    orr_status (*collect)(const orr_transports *transports, orr_port *port,
                          orr_parcel_visitor *visit, void *user);

    /* The transport no longer holds that many bytes of the link's parcels: they have arrived, or
     * the system has them, or they were dropped. This is how `net` knows of a stalled client. */
    orr_status (*release)(const orr_transports *transports, orr_port *port, orr_link link,
                          uint32_t bytes);

    /* From the transport's `detach`, while its thread still runs: ends each link with a last
     * parcel, which says that the server is stopping. */
    orr_status (*say_goodbye)(const orr_transports *transports, orr_port *port);
};

#endif
