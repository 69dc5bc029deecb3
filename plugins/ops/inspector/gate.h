/* Who may ask. It goes by a request's headers, and knows nothing of sockets. */
#ifndef INSPECTOR_GATE_H
#define INSPECTOR_GATE_H

#include "wire.h"

enum {
    MIN_TOKEN_BYTES = 16,
    MAX_TOKEN_BYTES = 256,
    MAX_HEADER_BYTES = 320, /* of those below, with the NUL */
};

typedef struct gate {
    const char *host;                /* that it listens at */
    const char *names;               /* others that it goes by, with commas or blanks between */
    char token[MAX_TOKEN_BYTES + 1]; /* zeroes after its end; all zeroes for none */
} gate;

/* Each is "" if the request lacks it. */
typedef struct credentials {
    char host[MAX_HEADER_BYTES];
    char origin[MAX_HEADER_BYTES];
    char fetch_site[MAX_HEADER_BYTES];
    char fetch_mode[MAX_HEADER_BYTES];
    char authorization[MAX_HEADER_BYTES];
} credentials;

typedef enum audience {
    FOR_OPERATORS, /* who have the token, if there is one */
    FOR_PLAYERS,
    FOR_LINKS, /* and another site may link to it */
} audience;

typedef struct verdict {
    unsigned status; /* of HTTP; 0 lets the request in */
    const char *why;
} verdict;

verdict gate_judge(const gate *g, const credentials *shown, audience wanted);

/* How much of a Host header is the name, without the port; 0 if it is malformed. A name has only
 * letters, digits and "-._", or is an IPv6 address in brackets. */
size_t gate_name_length(const char *host);

#endif
