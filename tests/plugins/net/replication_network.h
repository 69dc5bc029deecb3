/* A transport and a carrier in memory, with delay, jitter, loss and duplicates between them. */
#ifndef TESTS_REPLICATION_NETWORK_H
#define TESTS_REPLICATION_NETWORK_H

#include "replication_base.h"

#include <orrery/api/net.h>
#include <orrery/client.h>

#define CLEAR ((weather){0})

enum {
    PLAYERS = 4,
    IN_FLIGHT = 1024,
};

typedef struct weather {
    uint32_t delay;  /* ticks, each way */
    uint32_t jitter; /* up to this many more, which reorders what is not reliable */
    int32_t loss;    /* these two are percentages */
    int32_t duplicates;
} weather;

typedef struct lane {
    struct packet {
        uint64_t due;
        wire_writer data;
    } packets[IN_FLIGHT];
    uint32_t count;
    uint64_t reliable_due;
} lane;

typedef struct orr_line {
    orr_client *client;
    orr_link link;
    weather weather;
    bool is_stalled; /* it is not polled, and so takes nothing */
    bool may_close;
    lane up;
    lane down;
    wire_writer taken;
    size_t largest_unreliable;
    size_t bytes[WIRE_FIRST_GAME_TYPE]; /* of the bodies that were sent to it, by their type */
    uint32_t held;                      /* bytes that the transport has yet to release */
    uint32_t events[ORR_CLIENT_HANDOFF_FAILED + 1];
    char story[256]; /* spawns and despawns of entities, as many as fit */
    char heard[256]; /* the initial of each message, as many as fit */
} player;

static player players[PLAYERS];
static const orr_transports *transports;
static orr_port *port;

static inline void put_on(lane *l, weather w, const void *bytes, size_t count, bool is_reliable)
{
    const int copies = is_reliable ? 1 : roll(100) < w.loss ? 0 : 1 + (roll(100) < w.duplicates);
    for (int i = 0; i < copies; i++) {
        struct packet p = {now + w.delay + (uint64_t)roll(w.jitter + 1), {0}};
        p.due += is_reliable && roll(100) < w.loss ? 2 * w.delay : 0;
        if (is_reliable)
            l->reliable_due = p.due = p.due > l->reliable_due ? p.due : l->reliable_due;
        wire_put_raw(&p.data, bytes, count);
        CHECK(l->count < IN_FLIGHT);
        l->packets[l->count++] = p;
    }
}

static inline bool take_from(lane *l, wire_writer *taken)
{
    for (struct packet *p = l->packets; p < l->packets + l->count; p++) {
        if (p->due > now)
            continue;
        wire_free(taken);
        *taken = p->data;
        memmove(p, p + 1, (size_t)(l->packets + --l->count - p) * sizeof *p);
        return true;
    }
    return false;
}

/* A pong says for how long its ping was held, by the wall's clock. Here that is no time. */
static inline void carry_down(void *user, const orr_parcel *parcel)
{
    (void)user;
    player *p = parcel->peer;
    const bool is_reliable = parcel->flags & ORR_PARCEL_RELIABLE;
    wire_reader rest = wire_read(parcel->data, parcel->bytes);
    wire_reader body;
    if (!p)
        return;
    for (uint32_t type; wire_get_message(&rest, &type, &body);) {
        p->bytes[type % WIRE_FIRST_GAME_TYPE] += body.count;
        if (type != WIRE_PONG)
            continue;
        uint8_t *held = (uint8_t *)body.bytes + 8;
        while (*held & 0x80)
            *held++ = 0x80;
        *held = 0;
    }
    if (!is_reliable && parcel->bytes > p->largest_unreliable)
        p->largest_unreliable = parcel->bytes;
    if (parcel->bytes)
        put_on(&p->down, p->weather, parcel->data, parcel->bytes, is_reliable);
    if (!is_reliable && !p->is_stalled)
        transports->release(transports, port, p->link, parcel->bytes);
    else
        p->held += parcel->bytes;
}

static inline orr_line *open_line(void *user, const char *address, const char **why)
{
    (void)why;
    player *p = user;
    MUST(transports->accept(transports, port, p, address, &p->link));
    return p;
}

static inline orr_line_news receive(player *p, const void **bytes, uint32_t *count)
{
    if (!take_from(&p->down, &p->taken))
        return ORR_LINE_QUIET;
    *bytes = p->taken.bytes;
    *count = (uint32_t)p->taken.count;
    return ORR_LINE_PACKET;
}

static inline void carry_up(player *p, const void *bytes, uint32_t count, bool is_reliable)
{
    put_on(&p->up, p->weather, bytes, count, is_reliable);
}

static inline const char *why_lost(player *p)
{
    (void)p;
    return "the line is lost";
}

static inline void close_line(player *p)
{
    transports->hang_up(transports, port, p->link);
}

/* The test collects after each frame, so there is no thread to wake. */
static inline void wake(void *user)
{
    (void)user;
}

static inline orr_status attach_memory(orr_context *orr)
{
    transports = *(const orr_transports **)orr->self;
    return transports->add(transports, &(orr_transport){sizeof(orr_transport), NULL, wake}, &port);
}

typedef struct memory_self {
    const orr_transports *transports;
} memory_self;

static const orr_plugin memory = {
    ORR_PLUGIN_HEAD,
    .name = "memory",
    .flags = ORR_PLUGIN_OBSERVER,
    .self_bytes = sizeof(memory_self),
    .needs = ORR_TABLE(orr_need, ORR_NEED(memory_self, transports, ORR_TRANSPORTS_ID)),
    .attach = attach_memory};

#endif
