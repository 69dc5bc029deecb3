/* HTTP's headers: reading a request's, and writing an answer's. */
#ifndef INSPECTOR_HEAD_H
#define INSPECTOR_HEAD_H

#include "route.h"

#include <libwebsockets.h>

enum {
    MAX_HEAD_BYTES = 2048, /* of an answer */
};

void head_read_credentials(struct lws *socket, credentials *shown);

/* The Content-Length; 0 if there is none. */
uint64_t head_read_length(struct lws *socket);

/* Leaves `argument` as it is if the query lacks the parameter. False if that is too long. */
bool head_read_argument(struct lws *socket, const char *parameter,
                        char argument[MAX_ARGUMENT_BYTES]);

/* Gives the number of bytes. `asked` may be null, and `game_host` "". */
size_t head_write(char head[MAX_HEAD_BYTES], const reply *answer, size_t body_bytes,
                  const route *asked, const char *game_host);

#endif
