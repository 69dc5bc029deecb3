/* Joining, resuming and leaving. */
#ifndef CLIENT_CONNECTION_H
#define CLIENT_CONNECTION_H

#include "channel.h"

enum {
    CONNECTION_MAX_CREDENTIAL = 1024
};

typedef struct connection {
    channel channel;
    wire_way way; /* of the next hello; a knock, while a ticket waits for its welcome */
    uint8_t credential[CONNECTION_MAX_CREDENTIAL];
    uint32_t credential_bytes;
    bool was_welcomed; /* ever */
    bool is_quitting;
    uint32_t tries; /* to resume, since it last played */
    int64_t welcomed_ns;
    int64_t lost_ns;     /* before the first of those */
    int64_t deadline_ns; /* for the next try, for a welcome, or for the end of quitting */
} connection;

/* Whether it has been welcomed on the line that it has. */
bool connection_is_up(const orr_client *client);

/* Opens the line when it is time, and hands what has come to whoever it is for. */
void connection_poll(orr_client *client);

/* Goes over to a channel that has been given a ticket. */
void connection_move(orr_client *client, channel *to);

void connection_close(orr_client *client, uint32_t reason, const char *why);

#endif
