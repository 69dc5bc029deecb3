/* The listening socket is not the library's own, which would not say why it cannot listen, and
 * would accept without limit. */
#include "server.h"

#include "monotonic.h"
#include "tcp_listener.h"
#include "thread.h"

/* Each turn polls every socket, so with a crowd, messages gather for this long between two. */
#define TURN_NS ORR_MILLISECOND
#define FAREWELL_NS (500 * ORR_MILLISECOND)

enum {
    CROWD = 32,
    ACCEPTS_A_TURN = 32,
    PING_S = 30,
    PATIENCE_S = 60 * 60, /* `net` has better timeouts */
};

struct server {
    ws_guests guests;
    struct lws_context *context;
    struct lws_vhost *vhost;
    uint16_t port;
    int64_t next_warning_ns;
    pthread_t thread;
    atomic_bool has_parcels;
    atomic_bool is_stopping;
};

static void warn_of_files(server *s)
{
    orr_context *orr = s->guests.orr;
    if (monotonic_ns() < s->next_warning_ns)
        return;
    s->next_warning_ns = monotonic_ns() + 60 * ORR_SECOND;
    orr->log(orr, ORR_LOG_WARNING,
             "clients must wait, as the process can open no more files; raise `ulimit -n`");
}

static void accept_guests(server *s, struct lws *listener)
{
    for (int i = 0; i < ACCEPTS_A_TURN; i++) {
        if (s->is_stopping || !guests_make_room(&s->guests)) {
            ws_shut_door(listener);
            return;
        }
        tcp_address from = {0};
        socklen_t bytes = sizeof from;
        const int descriptor =
            accept4(lws_get_socket_fd(listener), &from.any, &bytes, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (descriptor < 0) {
            const int error = errno;
            if (error == EMFILE)
                warn_of_files(s);
            if (error != EAGAIN && error != ECONNABORTED)
                ws_shut_door(listener);
            return;
        }
        char host[INET6_ADDRSTRLEN] = "";
        getnameinfo(&from.any, bytes, host, sizeof host, NULL, 0, NI_NUMERICHOST);
        guests_adopt(&s->guests, s->vhost, descriptor, tcp_name_of(host, tcp_port_of(&from)).text);
    }
}

static int on_event(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in,
                    size_t count)
{
    (void)user;
    ws_guest *guest = socket ? lws_get_opaque_user_data(socket) : NULL;
    if (guest)
        return guest_take_event(guest, reason, in, count);
    if (reason == LWS_CALLBACK_RAW_RX_FILE)
        accept_guests(lws_context_user(lws_get_context(socket)), socket);
    else if (reason == LWS_CALLBACK_TIMER)
        ws_listen(socket, true);
    return 0;
}

static void rest(void)
{
    const struct timespec turn = monotonic_timespec(TURN_NS);
    nanosleep(&turn, NULL);
}

static void *serve(void *data)
{
    server *s = data;
    while (!s->is_stopping) {
        lws_service(s->context, 0);
        if (!s->has_parcels && s->guests.counts->sockets > CROWD)
            rest();
        if (atomic_exchange(&s->has_parcels, false))
            guests_collect(&s->guests);
    }
    const int64_t deadline_ns = monotonic_ns() + FAREWELL_NS;
    guests_collect(&s->guests);
    while (s->guests.sending && monotonic_ns() < deadline_ns) {
        lws_service(s->context, -1);
        rest();
    }
    return NULL;
}

static orr_status open_context(orr_context *orr, const ws_options *options, server *s)
{
    static const lws_retry_bo_t keep_alive = {.secs_since_valid_ping = PING_S,
                                              .secs_since_valid_hangup = PATIENCE_S};
    static const struct lws_protocols protocols[] = {
        {.name = WS_SUBPROTOCOL, .callback = on_event, .tx_packet_size = ORR_MAX_PACKET_OUT}, {0}};
    const bool has_tls = *options->certificate;
    const struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .options = LWS_SERVER_OPTION_DISABLE_OS_CA_CERTS,
        .ssl_cert_filepath = has_tls ? options->certificate : NULL,
        .ssl_private_key_filepath = has_tls ? options->private_key : NULL,
        .alpn = "http/1.1",
        .retry_and_idle_policy = &keep_alive,
        .max_http_header_data = 16 << 10, /* a browser sends the host's cookies too */
        .user = s};
    s->context = ws_open(info, has_tls, &s->vhost);
    if (!s->context)
        return orr->fail(orr, ORR_FAILED, "cannot start libwebsockets%s",
                         has_tls ? " with that certificate and private_key" : "");
    return ORR_OK;
}

static orr_status begin(orr_context *orr, const ws_options *options, server *s)
{
    lws_sock_file_fd_type listener = {0};
    ORR_TRY(open_context(orr, options, s));
    ORR_TRY(tcp_listen(orr, options->host, &s->port, &listener.filefd));
    if (!lws_adopt_descriptor_vhost(s->vhost, LWS_ADOPT_RAW_FILE_DESC, listener, WS_SUBPROTOCOL,
                                    NULL)) {
        close(listener.filefd);
        return orr->fail(orr, ORR_FAILED, "libwebsockets does not take the listening socket");
    }
    const int error = thread_start(&s->thread, "orrery-ws", serve, s);
    if (error)
        return orr->fail(orr, ORR_FAILED, "cannot start a thread: %s", strerror(error));
    orr->log(orr, ORR_LOG_INFO, "listening at %s://%s", *options->certificate ? "wss" : "ws",
             tcp_name_of(options->host, s->port).text);
    return ORR_OK;
}

static void destroy(server *s)
{
    if (s->context)
        lws_context_destroy(s->context);
    free(s);
}

orr_status server_start(orr_context *orr, const ws_options *options, server **started)
{
    server *s = calloc(1, sizeof *s);
    if (!s)
        return orr->fail(orr, ORR_NO_MEMORY, "no memory for the server");
    s->guests = (ws_guests){.orr = orr,
                            .transports = options->transports,
                            .port = options->queues,
                            .counts = options->counts,
                            .origins = options->origins};
    s->port = options->port;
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
    if (!atomic_exchange(&s->has_parcels, true))
        lws_cancel_service(s->context);
}

void server_stop(server *s)
{
    s->is_stopping = true;
    lws_cancel_service(s->context);
    pthread_join(s->thread, NULL);
    destroy(s);
}
