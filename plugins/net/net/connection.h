/* One client, and what is on its way to it. */
#ifndef NET_CONNECTION_H
#define NET_CONNECTION_H

#include "self.h"

/* The changes of input that wait for their frames; see steering.h. */
typedef struct steering {
    uint64_t serial; /* of the latest that was taken; 0 if the Soul's input is the initial one */
    wire_writer changes;
} steering;

/* See handoff.h. */
typedef struct handoff {
    enum {
        STAYING,
        OFFERED, /* these two on the old server */
        LEAVING,
        KNOCKING, /* and this on the new */
    } step;
    uint64_t account; /* that knocks */
    int64_t offered_ns;
    char server[NAME_BYTES];
    uint8_t nonce[VAULT_NONCE_BYTES];
} handoff;

/* One that has ended stays in memory until the end of the commit, and takes nothing more. */
typedef struct connection {
    orr_connection view;
    orr_port *port;
    char address[ADDRESS_BYTES];
    bool has_ended;

    uint64_t account;
    char name[NAME_BYTES];
    bool is_joining; /* flow has been asked for its Soul */
    bool has_a_past; /* its Soul is worth a grace period */
    uint64_t token;  /* the serial of the resume token that it was given */

    spent_token join_token; /* that it has used up; or zeroes */

    /* One whose Soul had the same owner id earlier in this frame, and that is yet to be told. */
    struct connection *forerunner;

    bool is_caught_up;
    bool is_refused_a_body; /* while it was not Playing */
    uint32_t refusal_reason;
    size_t level_sent; /* of the chart's bytes */

    int64_t since_ns; /* when its state began, or last made progress */
    int64_t heard_ns;
    int64_t flowing_ns;    /* when its queue was last within the limit */
    int64_t said_until_ns; /* when the rate will have allowed for its messages */
    uint64_t last_refusal_frame;

    orr_point centre; /* of what it sees */
    orr_fixed radius; /* 0 for no bound */

    steering steering;
    handoff handoff;

    wire_writer reliable;
    wire_writer unreliable;
    bool is_urgent; /* those do not wait for a frame of [net] send_rate */
} connection;

#define EACH_CONNECTION(c, self) for (connection *c = NULL; ((c) = connection_after(self, c));)

/* The next that has not ended; the first, for null. */
connection *connection_after(const net_self *self, const connection *c);

/* Null if there is none, or it has ended. */
connection *connection_of_link(const net_self *self, orr_link link);
connection *connection_of_soul(const net_self *self, orr_soul soul);

void connection_begin(net_self *self, orr_port *port, orr_link link, const char *address);
void connection_enter(const net_self *self, connection *c, orr_connection_state state);

/* Sends the self's draft, reliably. */
void connection_tell(net_self *self, connection *c, uint32_t type);

void connection_send(connection *c, uint32_t type, const void *body, size_t count,
                     bool is_reliable);

/* Drops a message, and goes on. */
void connection_refuse(net_self *self, connection *c, uint32_t type, wire_reason reason);

/* Says goodbye, unless `reason` is 0, and lets go of its Soul. */
void connection_end(net_self *self, connection *c, wire_reason reason, const char *format, ...)
    ORR_PRINTF(4);

/* Ends it for a message that could not be read, if that is so. */
bool connection_is_sound(net_self *self, connection *c, const wire_reader *body, const char *what);

/* Brings its view's `queued_bytes` up to date, and gives that. */
uint64_t connection_measure_queue(const net_self *self, connection *c);

/* Hands all that is due to the transports, and frees those that have ended. */
void connection_flush_all(net_self *self);

#endif
