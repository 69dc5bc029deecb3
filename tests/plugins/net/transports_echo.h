/* A stand-in for `net`, which shows what a transport hands over, and sends whatever a test likes.
 */
#ifndef TESTS_TRANSPORTS_ECHO_H
#define TESTS_TRANSPORTS_ECHO_H

#include "plugins/common/wire.h"

#include <orrery/api/transports.h>
#include <orrery/plugin.h>

#include <pthread.h>
#include <stdatomic.h>

static struct {
    pthread_mutex_t lock;
    orr_transport transport;
    wire_writer outbox;
    void *peer; /* of the latest link, which is the only one that gets parcels */
    _Atomic orr_link link;
    atomic_bool is_full;
    _Atomic size_t received;
    _Atomic size_t hung_up;
    _Atomic size_t held_bytes;
} echo = {.lock = PTHREAD_MUTEX_INITIALIZER};

static inline void echo_send(const void *bytes, size_t count, uint32_t flags)
{
    pthread_mutex_lock(&echo.lock);
    wire_put_message(&echo.outbox, flags, bytes, count);
    echo.held_bytes += count;
    pthread_mutex_unlock(&echo.lock);
}

static inline void echo_wake(void)
{
    if (echo.transport.wake)
        echo.transport.wake(echo.transport.user);
}

static orr_status echo_add(const orr_transports *t, const orr_transport *transport, orr_port **port)
{
    (void)t;
    echo.transport = *transport;
    *port = NULL;
    return ORR_OK;
}

static orr_status echo_key(const orr_transports *t, orr_port *port, uint8_t *key)
{
    (void)t, (void)port;
    memset(key, 7, 32);
    return ORR_OK;
}

static orr_status echo_accept(const orr_transports *t, orr_port *port, void *peer,
                              const char *address, orr_link *link)
{
    (void)t, (void)port, (void)address;
    if (echo.is_full)
        return ORR_LIMIT;
    echo.peer = peer;
    *link = ++echo.link;
    return ORR_OK;
}

/* A packet that starts with "u" comes back unreliably. */
static orr_status echo_receive(const orr_transports *t, orr_port *port, orr_link link,
                               const void *bytes, uint32_t count)
{
    (void)t, (void)port, (void)link;
    if (bytes && count)
        echo_send(bytes, count, *(const char *)bytes == 'u' ? 0 : ORR_PARCEL_RELIABLE);
    echo.received++;
    return ORR_OK;
}

static orr_status echo_hang_up(const orr_transports *t, orr_port *port, orr_link link)
{
    (void)t, (void)port;
    if (link == echo.link)
        echo.peer = NULL;
    echo.hung_up++;
    return ORR_OK;
}

static orr_status echo_collect(const orr_transports *t, orr_port *port, orr_parcel_visitor *visit,
                               void *user)
{
    (void)t, (void)port;
    pthread_mutex_lock(&echo.lock);
    wire_writer taken = echo.outbox;
    echo.outbox = (wire_writer){0};
    pthread_mutex_unlock(&echo.lock);
    wire_reader rest = wire_read(taken.bytes, taken.count);
    wire_reader body;
    for (uint32_t flags; echo.peer && wire_get_message(&rest, &flags, &body);)
        visit(user, &(orr_parcel){sizeof(orr_parcel), flags, echo.link, echo.peer, body.bytes,
                                  (uint32_t)body.count});
    wire_free(&taken);
    return ORR_OK;
}

static orr_status echo_release(const orr_transports *t, orr_port *port, orr_link link,
                               uint32_t count)
{
    (void)t, (void)port, (void)link;
    echo.held_bytes -= count;
    return ORR_OK;
}

static orr_status echo_say_goodbye(const orr_transports *t, orr_port *port)
{
    (void)t, (void)port;
    echo_send("", 0, ORR_PARCEL_RELIABLE | ORR_PARCEL_LAST);
    echo_wake();
    echo.transport.wake = NULL;
    return ORR_OK;
}

static const orr_transports echo_interface = {
    .add = echo_add,
    .key = echo_key,
    .accept = echo_accept,
    .receive = echo_receive,
    .hang_up = echo_hang_up,
    .collect = echo_collect,
    .release = echo_release,
    .say_goodbye = echo_say_goodbye,
};

static const orr_plugin echo_plugin = {
    ORR_PLUGIN_HEAD, .name = "net", .flags = ORR_PLUGIN_OBSERVER,
    .provides =
        ORR_TABLE(orr_provide, ORR_PROVIDE(echo_interface, ORR_TRANSPORTS_ID, .always = true))};

#endif
