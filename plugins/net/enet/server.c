#include "server.h"

#include "monotonic.h"
#include "thread.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>

/* Each turn walks all of ENet's slots, so datagrams gather for this long between two. */
#define TURN_NS (1500 * INT64_C(1000))
#define TURN_NS_A_PEER INT64_C(2000)
#define RESEND_NS (10 * ORR_MILLISECOND)
#define SWEEP_NS (100 * ORR_MILLISECOND)
#define FAREWELL_NS (500 * ORR_MILLISECOND)

enum {
    MAX_BATCHES = 16, /* in a turn, so that a flood leaves time to send */
    MAX_WAITING_BYTES = 16 * ORR_MAX_PACKET_IN,
    BUFFER_BYTES_A_PEER = 2048,
    LEAST_BUFFER_BYTES = 200 << 10,
};

struct server {
    ENetEvent event; /* first, as it is all that ENet gives `intercept` to find the server by */
    udp_guests guests;
    uint16_t port;
    int bell;
    pthread_t thread;
    atomic_bool is_stopping;
    bool has_peers; /* or may have, since the last sweep */
    int64_t swept_ns;
};

static void take_events(server *s)
{
    ENetEvent event;
    while (enet_host_check_events(s->guests.host, &event) > 0)
        guests_take_event(&s->guests, &event);
}

/* Before each datagram. A disconnect makes ENet drop the packets that it holds, such as a bye. */
static int ENET_CALLBACK intercept(ENetHost *host, ENetEvent *event)
{
    (void)host;
    server *s = (server *)event;
    take_events(s);
    s->has_peers = true;
    return !guests_screen(&s->guests);
}

/* True if all that had come has been read, and answered. */
static bool exchange(server *s)
{
    ENetHost *host = s->guests.host;
    udp_counts *counts = s->guests.counts;
    host->totalReceivedPackets = 0;
    const int result = enet_host_service(host, &s->event, 0);
    s->guests.has_replied = false;
    if (result > 0)
        guests_take_event(&s->guests, &s->event);
    take_events(s);
    counts->datagrams_in += host->totalReceivedPackets;
    counts->datagrams_out += host->totalSentPackets;
    host->totalSentPackets = 0;
    return result >= 0 && udp_host_is_drained(host, &s->event) && !s->guests.has_replied;
}

/* Until the bell rings, or the time is up, which it never is if it is negative. */
static void wait_for(const server *s, bool wants_datagrams, int64_t timeout_ns)
{
    struct pollfd waits[] = {{.fd = s->bell, .events = POLLIN},
                             {.fd = s->guests.host->socket, .events = POLLIN}};
    const struct timespec timeout = monotonic_timespec(timeout_ns);
    ppoll(waits, wants_datagrams ? 2 : 1, timeout_ns < 0 ? NULL : &timeout, NULL);
}

static void take_turn(server *s)
{
    const int64_t began_ns = monotonic_ns();
    eventfd_t rings;
    if (eventfd_read(s->bell, &rings) == 0)
        guests_collect(&s->guests);
    bool is_drained = false;
    for (int batch = 0; batch < MAX_BATCHES && !is_drained; batch++)
        is_drained = exchange(s);
    if (began_ns - s->swept_ns >= SWEEP_NS) {
        s->has_peers = guests_sweep(&s->guests, began_ns) > 0;
        s->swept_ns = began_ns;
    }
    const int64_t turn_ns = TURN_NS + (int64_t)s->guests.host->connectedPeers * TURN_NS_A_PEER;
    const int64_t rest_ns = began_ns + turn_ns - monotonic_ns();
    if (is_drained && rest_ns > 0)
        wait_for(s, false, rest_ns);
}

static void *serve(void *data)
{
    server *s = data;
    const udp_guests *guests = &s->guests;
    while (!s->is_stopping) {
        wait_for(s, true, guests->held_packets ? RESEND_NS : s->has_peers ? SWEEP_NS : -1);
        take_turn(s);
    }
    const int64_t deadline_ns = monotonic_ns() + FAREWELL_NS;
    guests_collect(&s->guests);
    do
        take_turn(s);
    while (guests->held_packets && monotonic_ns() < deadline_ns);
    return NULL;
}

/* Forcing takes a privilege. Returns the size that it has, which Linux reports doubled. */
static int enlarge_buffer(int socket, int option, int forcing_option, int bytes)
{
    if (setsockopt(socket, SOL_SOCKET, forcing_option, &bytes, sizeof bytes) != 0)
        setsockopt(socket, SOL_SOCKET, option, &bytes, sizeof bytes);
    getsockopt(socket, SOL_SOCKET, option, &bytes, &(socklen_t){sizeof bytes});
    return bytes / 2;
}

static void enlarge_buffers(orr_context *orr, const ENetHost *host)
{
    const int by_peers = (int)host->peerCount * BUFFER_BYTES_A_PEER;
    const int wanted = by_peers > LEAST_BUFFER_BYTES ? by_peers : LEAST_BUFFER_BYTES;
    const int in = enlarge_buffer(host->socket, SO_RCVBUF, SO_RCVBUFFORCE, wanted);
    const int out = enlarge_buffer(host->socket, SO_SNDBUF, SO_SNDBUFFORCE, wanted);
    const int least = in < out ? in : out;
    if (least < wanted)
        orr->log(orr, ORR_LOG_WARNING,
                 "the system caps the socket's buffers, so more than about %d peers may lose "
                 "packets; lower max_peers, or raise net.core.rmem_max and wmem_max to %d",
                 least / BUFFER_BYTES_A_PEER, wanted);
}

static orr_status open_host(orr_context *orr, const udp_options *options, server *s)
{
    ENetAddress address = {.port = options->port};
    if (enet_address_set_host(&address, options->host) != 0)
        return orr->fail(orr, ORR_FAILED,
                         "cannot listen at \"%s\", which has no IPv4 address; set [enet] host to "
                         "one of this machine's, or to 0.0.0.0 for all",
                         options->host);
    ENetHost *host = enet_host_create(NULL, options->max_peers, SEAL_CHANNELS, 0, 0);
    if (!host)
        return orr->fail(orr, ORR_FAILED, "cannot open a UDP socket: %s", strerror(errno));
    s->guests.host = host;
    fcntl(host->socket, F_SETFD, FD_CLOEXEC);
    if (enet_socket_bind(host->socket, &address) != 0 ||
        enet_socket_get_address(host->socket, &address) != 0)
        return orr->fail(orr, ORR_FAILED, "cannot listen at %s:%u: %s; set [enet] %s",
                         options->host, options->port, strerror(errno),
                         errno == EADDRNOTAVAIL ? "host to an address of this machine"
                                                : "port to another, or to 0 for any free one");
    s->port = address.port;
    host->maximumPacketSize = ORR_MAX_PACKET_OUT + SEAL_MAX_OVERHEAD;
    host->maximumWaitingData = MAX_WAITING_BYTES;
    host->intercept = intercept;
    enlarge_buffers(orr, host);
    return ORR_OK;
}

static orr_status make_key(udp_guests *guests)
{
    uint8_t seed[crypto_kx_SEEDBYTES];
    ORR_TRY(guests->transports->key(guests->transports, guests->port, seed));
    crypto_kx_seed_keypair(guests->key.public_key, guests->key.secret_key, seed);
    sodium_memzero(seed, sizeof seed);
    return ORR_OK;
}

static orr_status begin(orr_context *orr, const udp_options *options, server *s)
{
    if (s->bell < 0)
        return orr->fail(orr, ORR_FAILED, "cannot make an eventfd: %s", strerror(errno));
    if (sodium_init() < 0)
        return orr->fail(orr, ORR_FAILED, "cannot start libsodium");
    ORR_TRY(make_key(&s->guests));
    ORR_TRY(open_host(orr, options, s));
    if (!guests_open(&s->guests))
        return orr->fail(orr, ORR_NO_MEMORY, "no memory for %zu peers", options->max_peers);
    const int error = thread_start(&s->thread, "orrery-enet", serve, s);
    if (error)
        return orr->fail(orr, ORR_FAILED, "cannot start a thread: %s", strerror(error));

    char key[2 * SEAL_KEY_BYTES + 1];
    sodium_bin2hex(key, sizeof key, s->guests.key.public_key, SEAL_KEY_BYTES);
    orr->log(orr, ORR_LOG_INFO, "listening at %s:%u/%s", options->host, s->port, key);
    return ORR_OK;
}

static void destroy(server *s)
{
    if (s->guests.host) {
        guests_close(&s->guests);
        enet_host_destroy(s->guests.host);
    }
    if (s->bell >= 0)
        close(s->bell);
    sodium_memzero(s, sizeof *s);
    free(s);
}

orr_status server_start(orr_context *orr, const udp_options *options, server **started)
{
    server *s = calloc(1, sizeof *s);
    if (!s)
        return orr->fail(orr, ORR_NO_MEMORY, "no memory for the server");
    s->guests = (udp_guests){
        .transports = options->transports, .port = options->queues, .counts = options->counts};
    s->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    const orr_status status = begin(orr, options, s);
    if (status == ORR_OK)
        *started = s;
    else
        destroy(s);
    return status;
}

uint16_t server_port(const server *s)
{
    return s->port;
}

void server_wake(server *s)
{
    eventfd_write(s->bell, 1);
}

void server_stop(server *s)
{
    s->is_stopping = true;
    server_wake(s);
    pthread_join(s->thread, NULL);
    destroy(s);
}
