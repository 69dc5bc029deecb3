/* The queues between the transports' threads and the frame thread. All of it is under one lock,
 * which neither side holds for longer than a copy. */
#ifndef NET_HARBOUR_H
#define NET_HARBOUR_H

#include "wire.h"

#include <orrery/api/transports.h>

#include <pthread.h>

enum {
    ADDRESS_BYTES = 64,
};

typedef struct harbour_limits {
    uint32_t connections;
    uint32_t pending;
    int64_t bytes_a_second; /* from one client */
} harbour_limits;

typedef struct harbour {
    pthread_mutex_t lock;
    harbour_limits limits;
    struct berth *berths; /* by the low bits of a link */
    orr_port *ports;
    uint64_t serial;
    uint32_t pending;
    uint64_t turned_away;
    wire_writer inbox;
    wire_writer inbox_in_hand; /* the frame thread's own */
} harbour;

/* What a transport has reported. */
typedef struct tiding {
    enum {
        ARRIVED, /* its bytes are the address, with a NUL */
        PACKET,
        OFFENDED, /* its one byte is a wire_reason */
        HUNG_UP,
    } kind;
    uint32_t count;
    orr_link link;
    orr_port *port; /* null, if that has been removed */
    int64_t at_ns;
} tiding;

typedef void tiding_visitor(void *user, const tiding *t, const uint8_t *bytes);

static inline uint32_t link_index(orr_link link)
{
    return (uint16_t)link;
}

/* The frame thread's side. */

bool harbour_open(harbour *h, harbour_limits limits);
void harbour_close(harbour *h);

uint64_t harbour_turned_away(harbour *h);

/* Null where there is no memory. */
orr_port *harbour_add_port(harbour *h, void *owner, const char *name, orr_transport transport);
const char *harbour_port_name(const orr_port *port);
void *harbour_port_owner(const orr_port *port);

/* Both are for a transport whose thread has ended. After the first, it is not woken. */
void harbour_silence_port(orr_port *port);
void harbour_remove_port(orr_port *port);

void harbour_take(harbour *h, tiding_visitor *visit, void *user);

/* The link no longer counts as a pending handshake. */
void harbour_admit(harbour *h, orr_link link);

/* Parcels gather, until `harbour_dispatch` hands them over and wakes their transports. Every link
 * needs a last one, even after it has hung up. False where there is no memory. */
bool harbour_send(orr_port *port, orr_link link, const void *bytes, size_t count, uint32_t flags);
void harbour_dispatch(harbour *h);

/* All the bytes that the link's transport has let go of. */
uint64_t harbour_released(const harbour *h, orr_link link);

/* The transports' side: those of orr_transports. */

orr_status harbour_accept(const orr_transports *transports, orr_port *port, void *peer,
                          const char *address, orr_link *link);
orr_status harbour_receive(const orr_transports *transports, orr_port *port, orr_link link,
                           const void *bytes, uint32_t count);
orr_status harbour_hang_up(const orr_transports *transports, orr_port *port, orr_link link);
orr_status harbour_collect(const orr_transports *transports, orr_port *port,
                           orr_parcel_visitor *visit, void *user);
orr_status harbour_release(const orr_transports *transports, orr_port *port, orr_link link,
                           uint32_t count);

#endif
