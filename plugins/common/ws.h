/* What servers and clients on libwebsockets share. */
#ifndef COMMON_WS_H
#define COMMON_WS_H

#include <libwebsockets.h>

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define WS_SUBPROTOCOL "orrery"

/* The log is the whole process's, and would outlive a function of a plugin's. So it is only ever
 * turned off, and errors are found out by other means. */
static inline void ws_silence(void)
{
    if (lwsl_visible(~0))
        lws_set_log_level(0, NULL);
}

typedef struct ws_message {
    struct ws_message *next;
    size_t count;
    uint8_t room[]; /* for the frame's header, and then the bytes */
} ws_message;

/* It starts as zeroes. */
typedef struct ws_queue {
    ws_message *first;
    ws_message *last;
} ws_queue;

static inline uint8_t *ws_bytes(ws_message *message)
{
    return message->room + LWS_PRE;
}

static inline bool ws_push(ws_queue *queue, const void *bytes, size_t count)
{
    ws_message *message = malloc(sizeof *message + LWS_PRE + count);
    if (!message)
        return false;
    *message = (ws_message){.count = count};
    if (count)
        memcpy(ws_bytes(message), bytes, count);
    *(queue->first ? &queue->last->next : &queue->first) = message;
    queue->last = message;
    return true;
}

/* Null if there is none. The caller frees it. */
static inline ws_message *ws_pop(ws_queue *queue)
{
    ws_message *message = queue->first;
    if (message)
        queue->first = message->next;
    return message;
}

static inline void ws_clear(ws_queue *queue)
{
    while (queue->first)
        free(ws_pop(queue));
}

/* Sends until the system takes no more, and adds the bytes to `*sent`. The library keeps the rest
 * of the last message, so the socket is asked to call back. False if the connection has failed. */
static inline bool ws_flush(ws_queue *queue, struct lws *socket, size_t *sent)
{
    while (queue->first && !lws_partial_buffered(socket)) {
        ws_message *message = ws_pop(queue);
        const int written = lws_write(socket, ws_bytes(message), message->count, LWS_WRITE_BINARY);
        *sent += message->count;
        free(message);
        if (written < 0)
            return false;
    }
    if (lws_partial_buffered(socket))
        lws_callback_on_writable(socket);
    return true;
}

#endif
