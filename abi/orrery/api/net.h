/* The connections of a server. A game has no need of this: its Souls, messages and input are the
 * same online. It is for observers, such as `replication`. What it tells is no part of the
 * simulation, which must not branch on it. */
#ifndef ORRERY_API_NET_H
#define ORRERY_API_NET_H

#include "level.h"
#include "souls.h"
#include "transports.h"

#define ORR_NET_ID "net/1"

/* As a listener to ORR_HOOK_COMMIT, `net` takes in what has come at the first of these priorities,
 * and sends at the second. To `send`, listen between them. */
#define ORR_NET_RECEIVES (-100)
#define ORR_NET_SENDS 100

typedef uint32_t orr_connection_state;
enum {
    ORR_CONNECTION_PENDING_HANDSHAKE = 0,
    ORR_CONNECTION_SYNCHRONIZING = 1,
    ORR_CONNECTION_LOADING = 2,
    ORR_CONNECTION_LEVEL_LOADING = 3,
    ORR_CONNECTION_LEVEL_LOADED = 4,
    ORR_CONNECTION_LOADED = 5,
    ORR_CONNECTION_PLAYING = 6,
};

/* What a client last said of the snapshots that it has; the wire protocol explains it. */
typedef struct orr_receipt {
    uint32_t session;
    uint32_t number;
    uint32_t earlier;
    bool wants_digest;
} orr_receipt;

typedef struct orr_connection {
    uint32_t size;
    orr_connection_state state;
    orr_link link;  /* its low 16 bits are a small number that no other connection has */
    orr_soul soul;  /* null until the handshake is done */
    uint64_t stage; /* of which it was last told; see orr_flow_status */
    const char *transport;
    const char *address;
    int64_t round_trip_ns; /* these two are as the client reports them */
    uint32_t lead_frames;
    uint32_t queued_bytes; /* that its transport still holds */
    uint64_t bytes_in;
    uint64_t bytes_out;
    orr_receipt receipt;
    bool has_turn; /* in this frame, to be sent to. It has one turn in each round */
} orr_connection;

/* What it is handed lasts for its call. */
typedef void orr_connection_visitor(void *user, const orr_connection *connection);

typedef struct orr_net_status {
    uint32_t size; /* set by the caller */
    uint32_t connections;
    bool begins_round; /* this frame does; rounds come at [net] send_rate */
    uint64_t stage;    /* as in orr_flow_status */

    /* The terrain that clients load, which is the open level's from before it changed; or null. */
    const orr_terrain *terrain;
    uint32_t cells;
} orr_net_status;

typedef struct orr_net orr_net;
struct orr_net {
    orr_slot slot;

    orr_status (*status)(const orr_net *net, orr_net_status *status);

    /* `visit` may call the rest. */
    orr_status (*connections)(const orr_net *net, orr_connection_visitor *visit, void *user);

    /* These are for the plugin that replicates. */

    /* In `attach`: until the caller detaches, a connection stays Loaded until it has `caught_up`.
     */
    orr_status (*replicate)(const orr_net *net);
    orr_status (*caught_up)(const orr_net *net, orr_link link);

    /* One message of the wire protocol, from ORR_HOOK_COMMIT. `flags`: ORR_PARCEL_RELIABLE. */
    orr_status (*send)(const orr_net *net, orr_link link, uint32_t type, const void *body,
                       uint32_t bytes, uint32_t flags);

    /* A number for a session of replication, which this run has not given before. */
    orr_status (*new_session)(const orr_net *net, uint32_t *session);

    /* What the client sees, for `send_near`: a circle with its edge, whose radius is above 0. It
     * holds until it is set again or the caller detaches. With none, the client sees everything. */
    orr_status (*set_sight)(const orr_net *net, orr_link link, orr_point centre, orr_fixed radius);
};

#endif
