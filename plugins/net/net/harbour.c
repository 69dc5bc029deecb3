#include "harbour.h"

#include "monotonic.h"

#include <orrery/context.h>

#include <stdatomic.h>
#include <stdio.h>

enum {
    PACKET_COST = 64, /* bytes, so that small packets are limited too */
    BURST_S = 2,
    KEPT_BYTES = 4 << 20, /* of a queue's memory, after a burst */
};

/* A berth is free once both sides are done with it. */
typedef struct berth {
    orr_link link;
    orr_port *port;
    void *peer;
    bool is_pending;
    bool has_offended;
    bool is_transport_done;
    bool is_net_done;
    int64_t unread_bytes;
    int64_t paid_until_ns; /* when the rate will have allowed for all that has come */
    _Atomic uint64_t released;
} berth;

struct orr_port {
    orr_port *next;
    harbour *harbour;
    void *owner;
    const char *name;
    orr_transport transport;
    wire_writer gathering; /* the frame thread's own */
    wire_writer outbox;
    wire_writer outbox_in_hand; /* the transport's own */
};

typedef struct label {
    orr_link link;
    uint32_t count;
    uint32_t flags;
} label;

static bool append(wire_writer *queue, const void *head, size_t head_bytes, const void *bytes,
                   size_t count)
{
    queue->has_failed = false;
    if (!wire_reserve(queue, head_bytes + count))
        return false;
    wire_put_raw(queue, head, head_bytes);
    wire_put_raw(queue, bytes, count);
    return true;
}

static void trade(wire_writer *full, wire_writer *empty)
{
    const wire_writer kept = *full;
    if (empty->capacity > KEPT_BYTES)
        wire_free(empty);
    wire_clear(empty);
    *full = *empty;
    *empty = kept;
}

static void stop_pending(harbour *h, berth *b)
{
    h->pending -= b->is_pending;
    b->is_pending = false;
}

static void free_if_done(harbour *h, berth *b)
{
    stop_pending(h, b);
    if (b->is_transport_done && b->is_net_done)
        b->link = 0;
}

bool harbour_open(harbour *h, harbour_limits limits)
{
    *h = (harbour){.lock = PTHREAD_MUTEX_INITIALIZER, .limits = limits};
    return (h->berths = calloc(limits.connections, sizeof(berth)));
}

void harbour_close(harbour *h)
{
    free(h->berths);
    wire_free(&h->inbox);
    wire_free(&h->inbox_in_hand);
    pthread_mutex_destroy(&h->lock);
}

uint64_t harbour_turned_away(harbour *h)
{
    pthread_mutex_lock(&h->lock);
    const uint64_t count = h->turned_away;
    pthread_mutex_unlock(&h->lock);
    return count;
}

orr_port *harbour_add_port(harbour *h, void *owner, const char *name, orr_transport transport)
{
    orr_port *port = malloc(sizeof *port);
    if (port) {
        *port = (orr_port){
            .next = h->ports, .harbour = h, .owner = owner, .name = name, .transport = transport};
        h->ports = port;
    }
    return port;
}

const char *harbour_port_name(const orr_port *port)
{
    return port->name;
}

void *harbour_port_owner(const orr_port *port)
{
    return port->owner;
}

void harbour_silence_port(orr_port *port)
{
    port->transport.wake = NULL;
}

static void forget_tidings(const harbour *h, const orr_port *port)
{
    tiding t;
    for (size_t at = 0; at < h->inbox.count; at += sizeof t + t.count) {
        memcpy(&t, h->inbox.bytes + at, sizeof t);
        t.port = t.port == port ? NULL : t.port;
        memcpy(h->inbox.bytes + at, &t, sizeof t);
    }
}

void harbour_remove_port(orr_port *port)
{
    harbour *h = port->harbour;
    pthread_mutex_lock(&h->lock);
    for (berth *b = h->berths; b < h->berths + h->limits.connections; b++) {
        if (b->link && b->port == port) {
            b->is_transport_done = b->is_net_done = true;
            free_if_done(h, b);
        }
    }
    forget_tidings(h, port);
    pthread_mutex_unlock(&h->lock);
    orr_port **place = &h->ports;
    while (*place != port)
        place = &(*place)->next;
    *place = port->next;
    wire_free(&port->gathering);
    wire_free(&port->outbox);
    wire_free(&port->outbox_in_hand);
    free(port);
}

static bool next_tiding(wire_reader *queue, tiding *t, const uint8_t **bytes)
{
    if (!queue->count)
        return false;
    memcpy(t, wire_get_raw(queue, sizeof *t).bytes, sizeof *t);
    *bytes = wire_get_raw(queue, t->count).bytes;
    return true;
}

void harbour_take(harbour *h, tiding_visitor *visit, void *user)
{
    tiding t;
    const uint8_t *bytes = NULL;
    pthread_mutex_lock(&h->lock);
    trade(&h->inbox, &h->inbox_in_hand);
    const wire_reader all = wire_read(h->inbox_in_hand.bytes, h->inbox_in_hand.count);
    for (wire_reader rest = all; next_tiding(&rest, &t, &bytes);)
        h->berths[link_index(t.link)].unread_bytes = 0;
    pthread_mutex_unlock(&h->lock);
    for (wire_reader rest = all; next_tiding(&rest, &t, &bytes);)
        if (t.port)
            visit(user, &t, bytes);
}

void harbour_admit(harbour *h, orr_link link)
{
    pthread_mutex_lock(&h->lock);
    stop_pending(h, &h->berths[link_index(link)]);
    pthread_mutex_unlock(&h->lock);
}

bool harbour_send(orr_port *port, orr_link link, const void *bytes, size_t count, uint32_t flags)
{
    harbour *h = port->harbour;
    const bool is_queued = append(&port->gathering, &(label){link, (uint32_t)count, flags},
                                  sizeof(label), bytes, count);
    if (flags & ORR_PARCEL_LAST) {
        berth *b = &h->berths[link_index(link)];
        pthread_mutex_lock(&h->lock);
        b->is_net_done = true;
        free_if_done(h, b);
        pthread_mutex_unlock(&h->lock);
    }
    return is_queued;
}

void harbour_dispatch(harbour *h)
{
    for (orr_port *port = h->ports; port; port = port->next) {
        if (!port->gathering.count || !port->transport.wake)
            continue;
        pthread_mutex_lock(&h->lock);
        if (!port->outbox.count)
            trade(&port->gathering, &port->outbox);
        else if (append(&port->outbox, NULL, 0, port->gathering.bytes, port->gathering.count))
            wire_clear(&port->gathering);
        pthread_mutex_unlock(&h->lock);
        port->transport.wake(port->transport.user);
    }
}

uint64_t harbour_released(const harbour *h, orr_link link)
{
    return atomic_load_explicit(&h->berths[link_index(link)].released, memory_order_relaxed);
}

/* The transports' side. */

static bool report(const berth *b, tiding t, const void *bytes)
{
    t.link = b->link;
    t.port = b->port;
    return append(&b->port->harbour->inbox, &t, sizeof t, bytes, t.count);
}

/* Takes the lock, whether or not the link is still the transport's. */
static berth *lock_berth(const orr_port *port, orr_link link)
{
    harbour *h = port->harbour;
    pthread_mutex_lock(&h->lock);
    berth *b =
        link && link_index(link) < h->limits.connections ? &h->berths[link_index(link)] : NULL;
    return b && b->link == link && b->port == port && !b->is_transport_done ? b : NULL;
}

static orr_status unlock_berth(const orr_transports *transports, const orr_port *port,
                               const berth *b)
{
    orr_context *orr = transports->slot.provider;
    pthread_mutex_unlock(&port->harbour->lock);
    return b ? ORR_OK : orr->fail(orr, ORR_GONE, "the link has ended");
}

static berth *find_free_berth(const harbour *h)
{
    for (uint32_t i = 0; i < h->limits.connections && h->pending < h->limits.pending; i++)
        if (!h->berths[i].link)
            return &h->berths[i];
    return NULL;
}

orr_status harbour_accept(const orr_transports *transports, orr_port *port, void *peer,
                          const char *address, orr_link *link)
{
    orr_context *orr = transports->slot.provider;
    harbour *h = port->harbour;
    char text[ADDRESS_BYTES] = "";
    snprintf(text, sizeof text, "%s", address ? address : "");
    pthread_mutex_lock(&h->lock);
    berth *b = find_free_berth(h);
    if (b) {
        *b = (berth){
            .link = ++h->serial << 16 | (uint64_t)(b - h->berths), .port = port, .peer = peer};
        b->is_pending = report(b, (tiding){ARRIVED, .count = sizeof text}, text);
        b->link = b->is_pending ? b->link : 0;
        h->pending += b->is_pending;
    }
    *link = b ? b->link : 0;
    h->turned_away += !*link;
    pthread_mutex_unlock(&h->lock);
    return *link ? ORR_OK
                 : orr->fail(orr, ORR_LIMIT, "[net] max_connections or max_pending is reached");
}

/* The second limit holds while no frames run. */
static bool is_too_much(const harbour *h, berth *b, uint32_t count, int64_t now_ns)
{
    const int64_t rate = h->limits.bytes_a_second;
    b->paid_until_ns = (b->paid_until_ns > now_ns ? b->paid_until_ns : now_ns) +
                       (count + PACKET_COST) * ORR_SECOND / rate;
    b->unread_bytes += count + PACKET_COST;
    return b->paid_until_ns > now_ns + BURST_S * ORR_SECOND || b->unread_bytes > 2 * BURST_S * rate;
}

orr_status harbour_receive(const orr_transports *transports, orr_port *port, orr_link link,
                           const void *bytes, uint32_t count)
{
    const int64_t now_ns = monotonic_ns();
    berth *b = lock_berth(port, link);
    if (b && !b->has_offended && !b->is_net_done) {
        uint8_t offence = WIRE_TOO_LARGE;
        if (count <= ORR_MAX_PACKET_IN) {
            const bool is_taken = !is_too_much(port->harbour, b, count, now_ns) &&
                                  report(b, (tiding){PACKET, count, .at_ns = now_ns}, bytes);
            offence = is_taken ? 0 : WIRE_TOO_MANY;
        }
        b->has_offended = offence && report(b, (tiding){OFFENDED, .count = 1}, &offence);
    }
    return unlock_berth(transports, port, b);
}

/* If there is no memory to report it, the connection times out. */
orr_status harbour_hang_up(const orr_transports *transports, orr_port *port, orr_link link)
{
    berth *b = lock_berth(port, link);
    if (b) {
        report(b, (tiding){.kind = HUNG_UP}, NULL);
        b->is_transport_done = true;
        free_if_done(port->harbour, b);
    }
    return unlock_berth(transports, port, b);
}

orr_status harbour_collect(const orr_transports *transports, orr_port *port,
                           orr_parcel_visitor *visit, void *user)
{
    (void)transports;
    harbour *h = port->harbour;
    pthread_mutex_lock(&h->lock);
    trade(&port->outbox, &port->outbox_in_hand);
    pthread_mutex_unlock(&h->lock);

    wire_reader rest = wire_read(port->outbox_in_hand.bytes, port->outbox_in_hand.count);
    while (rest.count) {
        label l;
        memcpy(&l, wire_get_raw(&rest, sizeof l).bytes, sizeof l);
        orr_parcel parcel = {
            sizeof parcel, l.flags, l.link, NULL, wire_get_raw(&rest, l.count).bytes, l.count};
        berth *b = lock_berth(port, l.link);
        parcel.peer = b ? b->peer : NULL;
        if (b && l.flags & ORR_PARCEL_LAST) {
            b->is_transport_done = true;
            free_if_done(h, b);
        }
        pthread_mutex_unlock(&h->lock);
        if (b)
            visit(user, &parcel);
    }
    return ORR_OK;
}

orr_status harbour_release(const orr_transports *transports, orr_port *port, orr_link link,
                           uint32_t count)
{
    berth *b = lock_berth(port, link);
    if (b)
        atomic_fetch_add_explicit(&b->released, count, memory_order_relaxed);
    return unlock_berth(transports, port, b);
}
