/* What servers and clients on libwebsockets share. */
#ifndef COMMON_WS_H
#define COMMON_WS_H

#include <libwebsockets.h>

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define WS_SUBPROTOCOL "orrery"

/* Makes a context with one host, and spares the other contexts of the process. Null if it fails.
 *
 * The log is the whole process's, and would outlive a function of a plugin's, so it is only ever
 * turned off. Only the host is told to use TLS: a context that is told so renumbers a slot that all
 * share, and those before it then leak. OpenSSL starts by itself. */
static inline struct lws_context *ws_open(struct lws_context_creation_info info, bool has_tls,
                                          struct lws_vhost **host)
{
    if (lwsl_visible(~0))
        lws_set_log_level(0, NULL);
    info.uid = info.gid = -1;
    info.options |= LWS_SERVER_OPTION_EXPLICIT_VHOSTS;
    struct lws_context *context = lws_create_context(&info);
    if (!context)
        return NULL;
    info.options |= has_tls ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0;
    *host = lws_create_vhost(context, &info);
    if (*host)
        return context;
    lws_context_destroy(context);
    return NULL;
}

static inline void ws_listen(struct lws *socket, bool is_to_listen)
{
    lws_rx_flow_control(socket, LWS_RXFLOW_REASON_USER_BOOL | LWS_RXFLOW_REASON_FLAG_PROCESS_NOW |
                                    (is_to_listen ? LWS_RXFLOW_REASON_APPLIES_ENABLE
                                                  : LWS_RXFLOW_REASON_APPLIES_DISABLE));
}

/* For a listening socket that the library has adopted as a file: those who come in the next moment
 * wait in the system's backlog. At its LWS_CALLBACK_TIMER, have it listen again. */
static inline void ws_shut_door(struct lws *listener)
{
    ws_listen(listener, false);
    lws_set_timer_usecs(listener, 20 * LWS_US_PER_MS);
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
