/* Messages, over a line of either carrier. */
#ifndef CLIENT_CHANNEL_H
#define CLIENT_CHANNEL_H

#include "orrery/client.h"
#include "wire.h"

enum {
    CHANNEL_MAX_ADDRESS = 512, /* with its NUL */
    CHANNEL_MAX_PAYLOAD = WIRE_MAX_CLIENT_PACKET - 128,
};

typedef struct channel {
    const orr_carrier *carrier;
    orr_line *line; /* null while it is closed */
    bool is_open;
    wire_reader rest; /* of the latest packet */
    wire_reader last; /* the same, from the latest message on */
    char address[CHANNEL_MAX_ADDRESS];
} channel;

typedef enum channel_news {
    CHANNEL_QUIET,
    CHANNEL_OPENED,
    CHANNEL_MESSAGE,
    CHANNEL_LOST,
    CHANNEL_UNTRUSTED,
    CHANNEL_MALFORMED,
} channel_news;

/* To its address. Gives why it cannot, or null. */
const char *channel_open(orr_client *client, channel *c);
void channel_close(channel *c);

/* A body lasts until the next call, or until the channel closes. */
channel_news channel_receive(orr_client *client, channel *c, uint32_t *type, wire_reader *body);

/* Has the latest message come again. */
void channel_put_back(channel *c);

/* For news that ends it. */
const char *channel_why(const channel *c, channel_news news);

/* A message is written to what `channel_begin` gives, and added to the packet, which is flushed. */
wire_writer *channel_begin(orr_client *client);
void channel_add(orr_client *client, uint32_t type);
void channel_flush(orr_client *client, channel *c, bool is_reliable);

/* Those last two, for a reliable one. */
void channel_send(orr_client *client, channel *c, uint32_t type);

void channel_send_hello(orr_client *client, channel *c, wire_way way, const void *credential,
                        size_t count);

#endif
