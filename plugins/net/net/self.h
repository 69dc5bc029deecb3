/* What the files of `net` share. All of it is this process's own: the simulation hears of a
 * connection only through the posts that `flow.souls/1` makes. README.md lists the limits. */
#ifndef NET_SELF_H
#define NET_SELF_H

#include "chart.h"
#include "harbour.h"
#include "vault.h"

#include <orrery/api/flow.h>
#include <orrery/api/net.h>
#include <orrery/api/saves.h>
#include <orrery/clock.h>

enum {
    NAME_BYTES = WIRE_MAX_NAME + 1,
    MAX_OWNERS = 1 << 16,
};

typedef struct net_metrics {
    uint64_t connections;
    uint64_t playing;
    uint64_t joins;
    uint64_t resumes;
    uint64_t drops;
    uint64_t handoffs;
    uint64_t turned_away;
    uint64_t refused;
    uint64_t late_inputs;
    uint64_t bytes_in;
    uint64_t bytes_out;
} net_metrics;

/* What is known of an owner id. */
typedef struct seat {
    orr_soul soul;
    struct connection *connection; /* or null; see its `forerunner` */
    uint64_t first_token;          /* the serial of its earliest resume token that is not used up */
    uint64_t account;              /* 0 once the Soul is gone */
} seat;

/* Of the running mode, as clients were last told. */
typedef struct rules {
    wire_writer told;
    wire_writer marks; /* of the messages that are known to be covered; see rules.h */
    uint16_t input_stamp;
    uint32_t input_bytes;
    uint16_t loadout_stamp;
    uint32_t loadout_bytes;
} rules;

typedef struct net_self {
    orr_context *orr;

    const char *room;
    int64_t send_rate;
    int64_t timeout;
    int64_t handshake_timeout;
    int64_t load_timeout;
    int64_t exit_when_empty;
    int64_t max_connections;
    int64_t max_pending;
    int64_t max_bytes_in;
    int64_t max_messages;
    int64_t max_queued;
    const char *key_file;
    const char *join_secret_file;
    const char *handoff_secret_file;
    const orr_entry *server;

    const orr_flow *flow;
    const orr_souls *souls;
    const orr_constructs *constructs;
    const orr_world *world;
    const orr_level *level;
    const orr_clock *clock;
    const orr_saves *saves;
    orr_reader *soul_events;
    orr_query places;
    net_metrics *metrics;

    harbour harbour;
    vault vault;
    chart chart;
    rules rules;
    seat *seats;
    struct connection **connections; /* by link_index; null where there is none */
    uint32_t connections_end;
    wire_writer stranded; /* accounts whose connections ended between a ticket and its Soul */
    wire_writer staged;   /* see staging.h */
    wire_writer draft;    /* the body of the message that is being written */

    /* Timeouts run on this, which stands still while the server does. */
    int64_t now_ns;
    int64_t wall_ns;
    int64_t occupied_ns; /* when a client was last here; 0 until one has been */

    /* Of the frame that is being committed. Its texts are for the callback that asked. */
    orr_flow_status flow_status;
    bool has_mode;
    bool begins_round;
    uint32_t next_turn; /* the first connection that has had none in this round */

    /* See reunion.h, and ledger.h. */
    uint64_t committed_frame;
    bool has_moved;
    wire_writer invitations;
    struct {
        char *journal; /* its path, or "" */
        pthread_mutex_t key_lock;
        bool has_key;
        int file;
        bool has_file;
        bool has_failed;
    } ledger;

    bool is_replicated;
    uint32_t sessions;
} net_self;

static inline wire_writer *self_draft(net_self *self)
{
    wire_clear(&self->draft);
    return &self->draft;
}

/* All zero, but for its size, if the Soul has left. */
static inline orr_soul_info self_soul(const net_self *self, orr_soul soul)
{
    orr_soul_info info = {.size = sizeof info};
    self->souls->get(self->souls, soul, &info);
    return info;
}

#endif
