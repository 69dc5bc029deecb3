/* Going over to another server, while playing on at this one. */
#ifndef CLIENT_HANDOFF_H
#define CLIENT_HANDOFF_H

#include "channel.h"

typedef struct handoff {
    channel channel;   /* to the new server, while there is an offer */
    wire_writer offer; /* its addresses and its pass */
    wire_reader pass;
    wire_reader untried; /* addresses */
    uint64_t untried_count;
    bool is_accepted;
    int64_t deadline_ns;
} handoff;

void handoff_free(handoff *h);

/* From the old server. */
void handoff_hear(orr_client *client, wire_reader *r);
void handoff_hear_refusal(orr_client *client);

void handoff_poll(orr_client *client);

#endif
