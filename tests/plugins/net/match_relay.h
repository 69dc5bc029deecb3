/* A bad network: a UDP relay on loopback, in a thread of its own. Its choices are seeded. */
#ifndef TESTS_MATCH_RELAY_H
#define TESTS_MATCH_RELAY_H

#include "plugins/common/monotonic.h"
#include "rig.h"

#include <arpa/inet.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    RELAY_CLIENTS = 16,
    RELAY_DATAGRAM = 1500,
};

typedef struct parcel {
    struct parcel *next;
    int64_t due_ns;
    int socket;
    struct sockaddr_in to;
    size_t count;
    uint8_t bytes[RELAY_DATAGRAM];
} parcel;

typedef struct relay {
    uint64_t seed;
    uint32_t delay_ms;  /* each way */
    uint32_t jitter_ms; /* more, at most; so datagrams overtake one another */
    uint32_t loss_percent;
    uint32_t duplicate_percent;

    uint32_t lost; /* to be read once it has stopped */
    uint32_t duplicated;
    uint32_t reordered;

    pthread_t thread;
    atomic_bool is_stopping;
    parcel *waiting; /* by when they are due */
    uint32_t socket_count;
    struct pollfd sockets[1 + RELAY_CLIENTS]; /* the clients' way in, and then each one's way out */
    struct sockaddr_in ends[1 + RELAY_CLIENTS]; /* the server, and then each client */
} relay;

static inline void relay_hold(relay *r, const parcel *p)
{
    const uint64_t jitter_ms = rig_random(&r->seed, r->jitter_ms + 1);
    parcel *held = malloc(sizeof *held);
    if (!held)
        abort();
    *held = *p;
    held->due_ns = monotonic_ns() + (int64_t)(r->delay_ms + jitter_ms) * ORR_MILLISECOND;
    parcel **at = &r->waiting;
    while (*at && (*at)->due_ns <= held->due_ns)
        at = &(*at)->next;
    r->reordered += *at && (*at)->socket == p->socket && (*at)->to.sin_port == p->to.sin_port;
    held->next = *at;
    *at = held;
}

static inline void relay_open_socket(relay *r, struct sockaddr_in end)
{
    const struct sockaddr_in own = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    const int opened = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (r->socket_count > RELAY_CLIENTS || bind(opened, (struct sockaddr *)&own, sizeof own) != 0)
        abort();
    r->ends[r->socket_count] = end;
    r->sockets[r->socket_count++] = (struct pollfd){opened, .events = POLLIN};
}

static inline void relay_take(relay *r, uint32_t index)
{
    parcel p = {0};
    struct sockaddr_in from = {0};
    const ssize_t count = recvfrom(r->sockets[index].fd, p.bytes, sizeof p.bytes, 0,
                                   (struct sockaddr *)&from, &(socklen_t){sizeof from});
    if (count < 0)
        return;
    uint32_t out = index ? 0 : 1;
    while (out && out < r->socket_count && r->ends[out].sin_port != from.sin_port)
        out++;
    if (out == r->socket_count)
        relay_open_socket(r, from);
    p.count = (size_t)count;
    p.socket = r->sockets[out].fd;
    p.to = r->ends[index];
    const bool is_lost = rig_random(&r->seed, 100) < r->loss_percent;
    const bool is_doubled = !is_lost && rig_random(&r->seed, 100) < r->duplicate_percent;
    r->lost += is_lost;
    r->duplicated += is_doubled;
    for (int copies = !is_lost + is_doubled; copies; copies--)
        relay_hold(r, &p);
}

static inline void *relay_run(void *user)
{
    relay *r = user;
    while (!r->is_stopping || r->waiting) {
        const int64_t wait_ns = r->waiting ? r->waiting->due_ns - monotonic_ns() : ORR_SECOND / 20;
        const struct timespec wait = monotonic_timespec(wait_ns > 0 ? wait_ns : 0);
        ppoll(r->sockets, r->is_stopping ? 0 : r->socket_count, &wait, NULL);
        for (uint32_t i = 0; i < r->socket_count && !r->is_stopping; i++)
            if (r->sockets[i].revents)
                relay_take(r, i);
        while (r->waiting && r->waiting->due_ns <= monotonic_ns()) {
            parcel *p = r->waiting;
            sendto(p->socket, p->bytes, p->count, 0, (struct sockaddr *)&p->to, sizeof p->to);
            r->waiting = p->next;
            free(p);
        }
    }
    return NULL;
}

/* Takes a server's 127.0.0.1:PORT/KEY, and gives the same by way of the relay. */
static inline const char *relay_start(relay *r, const char *address)
{
    char *key = NULL;
    const uint16_t port = (uint16_t)strtoul(strchr(address, ':') + 1, &key, 10);
    struct sockaddr_in own = {0};
    relay_open_socket(r, (struct sockaddr_in){AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}});
    cr_assert(getsockname(r->sockets[0].fd, (struct sockaddr *)&own, &(socklen_t){sizeof own}) ==
              0);
    cr_assert(pthread_create(&r->thread, NULL, relay_run, r) == 0);
    return scratch_text("127.0.0.1:%d%s", ntohs(own.sin_port), key);
}

static inline void relay_stop(relay *r)
{
    r->is_stopping = true;
    pthread_join(r->thread, NULL);
    for (uint32_t i = 0; i < r->socket_count; i++)
        close(r->sockets[i].fd);
}

#endif
