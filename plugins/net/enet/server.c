#include "server.h"

#include "monotonic.h"
#include "thread.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>

/* Each turn walks all of ENet's slots, so datagrams gather for this long between two. */
#define TURN_NS (1500 * INT64_C(1000))
#define RESEND_NS (10 * ORR_MILLISECOND)
#define SWEEP_NS (100 * ORR_MILLISECOND)
#define FAREWELL_NS (500 * ORR_MILLISECOND)

enum {
    MAX_BATCHES = 16, /* in a turn, so that a flood leaves time to send */
    MAX_WAITING_BYTES = 16 * ORR_MAX_PACKET_IN,
    BUFFER_BYTES_A_PEER = 2048,
    LEAST_BUFFER_BYTES = 200 << 10,
};

struct udp_server {
    ENetEvent event; /* first, as it is all that ENet gives `intercept` to find the server by */
    udp_guests guests;
    uint16_t port;
    int bell;
    pthread_t thread;
    atomic_bool is_stopping;
    bool has_peers; /* or may have, since the last sweep */
    int64_t swept_ns;
};

static void take_events(udp_server *server)
{
    ENetEvent event;
    while (enet_host_check_events(server->guests.host, &event) > 0)
        guests_take_event(&server->guests, &event);
}

/* Before each datagram. A disconnect makes ENet drop the packets that it holds, such as a bye. */
static int ENET_CALLBACK intercept(ENetHost *host, ENetEvent *event)
{
    (void)host;
    udp_server *server = (udp_server *)event;
    take_events(server);
    server->has_peers = true;
    return !guests_screen(&server->guests);
}

/* True if all that had come has been read. */
static bool exchange(udp_server *server)
{
    ENetHost *host = server->guests.host;
    udp_counts *counts = server->guests.counts;
    host->totalReceivedPackets = 0;
    const int result = enet_host_service(host, &server->event, 0);
    if (result > 0)
        guests_take_event(&server->guests, &server->event);
    take_events(server);
    counts->datagrams_in += host->totalReceivedPackets;
    counts->datagrams_out += host->totalSentPackets;
    host->totalSentPackets = 0;
    return result == 0 && host->totalReceivedPackets < UDP_BATCH;
}

/* Until the bell rings, or the time is up, which it never is if it is negative. */
static void wait_for(const udp_server *server, bool wants_datagrams, int64_t timeout_ns)
{
    struct pollfd waits[] = {{.fd = server->bell, .events = POLLIN},
                             {.fd = server->guests.host->socket, .events = POLLIN}};
    const struct timespec timeout = monotonic_timespec(timeout_ns);
    ppoll(waits, wants_datagrams ? 2 : 1, timeout_ns < 0 ? NULL : &timeout, NULL);
}

static void take_turn(udp_server *server)
{
    const int64_t began_ns = monotonic_ns();
    eventfd_t rings;
    if (eventfd_read(server->bell, &rings) == 0)
        guests_collect(&server->guests);
    bool is_drained = false;
    for (int batch = 0; batch < MAX_BATCHES && !is_drained; batch++)
        is_drained = exchange(server);
    if (began_ns - server->swept_ns >= SWEEP_NS) {
        server->has_peers = guests_sweep(&server->guests, began_ns) > 0;
        server->swept_ns = began_ns;
    }
    const int64_t rest_ns = began_ns + TURN_NS - monotonic_ns();
    if (is_drained && rest_ns > 0)
        wait_for(server, false, rest_ns);
}

static void *serve(void *data)
{
    udp_server *server = data;
    const udp_guests *guests = &server->guests;
    while (!server->is_stopping) {
        wait_for(server, true,
                 guests->held_packets ? RESEND_NS
                 : server->has_peers  ? SWEEP_NS
                                      : -1);
        take_turn(server);
    }
    const int64_t deadline_ns = monotonic_ns() + FAREWELL_NS;
    guests_collect(&server->guests);
    do
        take_turn(server);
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

static orr_status open_host(orr_context *orr, const udp_options *options, udp_server *server)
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
    server->guests.host = host;
    fcntl(host->socket, F_SETFD, FD_CLOEXEC);
    if (enet_socket_bind(host->socket, &address) != 0 ||
        enet_socket_get_address(host->socket, &address) != 0)
        return orr->fail(orr, ORR_FAILED, "cannot listen at %s:%u: %s; set [enet] %s",
                         options->host, options->port, strerror(errno),
                         errno == EADDRNOTAVAIL ? "host to an address of this machine"
                                                : "port to another, or to 0 for any free one");
    server->port = address.port;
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

static orr_status begin(orr_context *orr, const udp_options *options, udp_server *server)
{
    if (server->bell < 0)
        return orr->fail(orr, ORR_FAILED, "cannot make an eventfd: %s", strerror(errno));
    if (sodium_init() < 0)
        return orr->fail(orr, ORR_FAILED, "cannot start libsodium");
    ORR_TRY(make_key(&server->guests));
    ORR_TRY(open_host(orr, options, server));
    if (!guests_open(&server->guests))
        return orr->fail(orr, ORR_NO_MEMORY, "no memory for %zu peers", options->max_peers);
    const int error = thread_start(&server->thread, "orr-enet", serve, server);
    if (error)
        return orr->fail(orr, ORR_FAILED, "cannot start a thread: %s", strerror(error));

    char key[2 * SEAL_KEY_BYTES + 1];
    sodium_bin2hex(key, sizeof key, server->guests.key.public_key, SEAL_KEY_BYTES);
    orr->log(orr, ORR_LOG_INFO, "listening at %s:%u/%s", options->host, server->port, key);
    return ORR_OK;
}

static void destroy(udp_server *server)
{
    if (server->guests.host) {
        guests_close(&server->guests);
        enet_host_destroy(server->guests.host);
    }
    if (server->bell >= 0)
        close(server->bell);
    sodium_memzero(server, sizeof *server);
    free(server);
}

orr_status server_start(orr_context *orr, const udp_options *options, udp_server **started)
{
    udp_server *server = calloc(1, sizeof *server);
    if (!server)
        return orr->fail(orr, ORR_NO_MEMORY, "no memory for the server");
    server->guests = (udp_guests){
        .transports = options->transports, .port = options->queues, .counts = options->counts};
    server->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    const orr_status status = begin(orr, options, server);
    if (status == ORR_OK)
        *started = server;
    else
        destroy(server);
    return status;
}

uint16_t server_port(const udp_server *server)
{
    return server->port;
}

void server_wake(udp_server *server)
{
    eventfd_write(server->bell, 1);
}

void server_stop(udp_server *server)
{
    server->is_stopping = true;
    server_wake(server);
    pthread_join(server->thread, NULL);
    destroy(server);
}
