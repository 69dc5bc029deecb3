/* How a client's packets travel. The library has UDP built in, and an engine can give it another
 * way, such as its own WebSocket. No function waits for the network. */
#ifndef ORRERY_CARRIER_H
#define ORRERY_CARRIER_H

#include <stdbool.h>
#include <stdint.h>

/* One connection, as its carrier holds it. */
typedef struct orr_line orr_line;

typedef uint32_t orr_line_news;
enum {
    ORR_LINE_OPENING = 0,
    ORR_LINE_QUIET = 1,     /* it is open, and no packet waits */
    ORR_LINE_PACKET = 2,    /* which lasts until the next `receive` or `close` */
    ORR_LINE_LOST = 3,      /* it could not be opened, or has ended; after all that had come */
    ORR_LINE_UNTRUSTED = 4, /* the server is not the one that was meant, so do not try again */
};

typedef struct orr_carrier {
    uint32_t size;
    void *user;

    /* Null if the address is not of this carrier's kind, or cannot be used; `why` then says so. It
     * may wait for a host's name to be looked up. */
    orr_line *(*open)(void *user, const char *address, const char **why);

    orr_line_news (*receive)(orr_line *line, const void **data, uint32_t *bytes);

    /* On a line that is open. A packet that is not reliable may be lost, but is never repeated, or
     * delivered after a later one. */
    void (*send)(orr_line *line, const void *data, uint32_t bytes, bool is_reliable);

    /* For a line that is lost or untrusted. It lasts until `close`. */
    const char *(*why)(orr_line *line);

    /* Lets out what it can of what was sent, and frees the line. */
    void (*close)(orr_line *line);
} orr_carrier;

#endif
