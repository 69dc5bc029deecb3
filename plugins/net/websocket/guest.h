/* Connections, from TCP's handshake to their end. All of this is for the transport's thread. */
#ifndef WEBSOCKET_GUEST_H
#define WEBSOCKET_GUEST_H

#include "ws.h"

#include <orrery/api/transports.h>
#include <orrery/context.h>

#include <stdatomic.h>

enum {
    MAX_UPGRADING = 256
};

typedef struct ws_counts {
    _Atomic uint64_t refused;
    _Atomic uint64_t malformed;
    _Atomic uint64_t abandoned;
    _Atomic uint32_t sockets;
} ws_counts;

typedef struct ws_guest ws_guest;

/* The members from `upgrading` on start as zeroes. */
typedef struct ws_guests {
    orr_context *orr;
    const orr_transports *transports;
    orr_port *port;
    ws_counts *counts;
    const char *origins;

    ws_guest *upgrading[MAX_UPGRADING]; /* the oldest first */
    size_t upgrading_count;
    size_t sending; /* guests with a parcel, or a closing, that has not gone through */
    int64_t next_warning_ns;
} ws_guests;

/* Whether another may come. If too many are upgrading, one that dawdles is made to go. */
bool guests_make_room(ws_guests *guests);

/* Takes over a socket that has just been accepted. */
void guests_adopt(ws_guests *guests, struct lws_vhost *vhost, int descriptor, const char *address);

/* The library's callback, for a socket whose opaque data is `guest`. */
int guest_take_event(ws_guest *guest, enum lws_callback_reasons reason, void *in, size_t count);

/* Queues at each socket what `net` has to send. */
void guests_collect(ws_guests *guests);

#endif
