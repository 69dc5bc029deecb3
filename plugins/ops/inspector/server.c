/* The listening socket is not the library's own, which would not say why it cannot listen, and
 * would accept without limit. */
#include "server.h"

#include "monotonic.h"
#include "relay.h"
#include "tcp_listener.h"
#include "thread.h"
#include "visit.h"
#include "ws.h"

#define DOOR_PROTOCOL "door"
#define FAREWELL_NS (100 * ORR_MILLISECOND)

struct server {
    lws_sorted_usec_list_t alarm; /* first, so that its callback finds the rest */
    struct lws_context *context;
    desk desk;
    visits visits;
    uint16_t port;
    uint64_t inquiries; /* the frame thread's */
    pthread_t thread;
    atomic_bool is_stopping;
};

static void accept_visits(server *s, struct lws *listener)
{
    while (!s->is_stopping && visits_make_room(&s->visits)) {
        const int descriptor =
            accept4(lws_get_socket_fd(listener), NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (descriptor >= 0)
            visits_adopt(&s->visits, descriptor);
        else if (errno == EAGAIN || errno == ECONNABORTED)
            return;
        else
            break;
    }
    ws_shut_door(listener);
}

static int take_door_event(struct lws *listener, enum lws_callback_reasons reason, void *user,
                           void *in, size_t count)
{
    (void)user;
    (void)in;
    (void)count;
    if (reason == LWS_CALLBACK_RAW_RX_FILE)
        accept_visits(lws_context_user(lws_get_context(listener)), listener);
    else if (reason == LWS_CALLBACK_TIMER)
        ws_listen(listener, true);
    return 0;
}

static void ring(lws_sorted_usec_list_t *alarm)
{
    lws_cancel_service(((server *)alarm)->context);
}

/* A `timeout_ms` of 0 waits for something to happen, and one of -1 does not. */
static void take_turn(server *s, int timeout_ms)
{
    lws_service(s->context, timeout_ms);
    const int64_t next_ns = desk_turn(&s->desk);
    visits_turn(&s->visits);
    if (next_ns == INT64_MAX)
        return;
    const int64_t left_us = (next_ns - monotonic_ns()) / 1000;
    lws_sul_schedule(s->context, 0, &s->alarm, ring, (left_us > 0 ? left_us : 0) + LWS_US_PER_MS);
}

/* The farewell is for the answer to `quit`. */
static void *serve(void *data)
{
    server *s = data;
    while (!s->is_stopping)
        take_turn(s, 0);
    const int64_t deadline_ns = monotonic_ns() + FAREWELL_NS;
    while (visits_await_command(&s->visits) && monotonic_ns() < deadline_ns) {
        take_turn(s, -1);
        usleep(1000);
    }
    lws_sul_cancel(&s->alarm);
    return NULL;
}

static void announce(orr_context *orr, const server *s)
{
    const inspector_self *self = orr->self;
    const bool is_everywhere = strcmp(self->host, "0.0.0.0") == 0 || strcmp(self->host, "::") == 0;
    orr->log(orr, ORR_LOG_INFO, "open http://%s/%s",
             tcp_name_of(is_everywhere ? "127.0.0.1" : self->host, s->port).text,
             self->gate.token[0] ? "#token=TOKEN, with the token that is in token_file" : "");
}

static orr_status begin(orr_context *orr, server *s)
{
    static const struct lws_protocols protocols[] = {
        {.name = "http", .callback = visit_take_event, .tx_packet_size = CHUNK_BYTES},
        {.name = DOOR_PROTOCOL, .callback = take_door_event},
        {.name = RELAY_PROTOCOL, .callback = relay_take_event},
        {0}};
    const struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .max_http_header_data = 16 << 10, /* a browser sends the host's cookies too */
        .user = s};
    const inspector_self *self = orr->self;
    lws_sock_file_fd_type listener = {0};
    if (!(s->context = ws_open(info, false, &s->desk.vhost)))
        return orr->fail(orr, ORR_FAILED, "cannot start libwebsockets");
    s->port = (uint16_t)self->port;
    ORR_TRY(tcp_listen(orr, self->host, &s->port, &listener.filefd));
    if (!lws_adopt_descriptor_vhost(s->desk.vhost, LWS_ADOPT_RAW_FILE_DESC, listener, DOOR_PROTOCOL,
                                    NULL))
        return orr->fail(orr, ORR_FAILED, "libwebsockets does not take the listening socket");
    const int error = thread_start(&s->thread, "orrery-inspect", serve, s);
    if (error)
        return orr->fail(orr, ORR_FAILED, "cannot start a thread: %s", strerror(error));
    announce(orr, s);
    return ORR_OK;
}

static void destroy(server *s)
{
    if (s->context)
        lws_context_destroy(s->context);
    desk_free(&s->desk);
    free(s);
}

orr_status server_start(orr_context *orr, server **started)
{
    server *s = calloc(1, sizeof *s);
    if (!s)
        return orr->fail(orr, ORR_NO_MEMORY, "no memory for the server");
    s->desk.orr = orr;
    s->visits.desk = &s->desk;
    const orr_status status = begin(orr, s);
    if (status == ORR_OK)
        *started = s;
    else
        destroy(s);
    return status;
}

void server_gather(server *s)
{
    const uint32_t count = desk_gather(&s->desk);
    s->inquiries += count;
    if (count)
        lws_cancel_service(s->context);
}

inspector_metrics server_measure(const server *s)
{
    return (inspector_metrics){.port = s->port,
                               .connections = s->visits.count,
                               .requests = s->visits.requests,
                               .refused = s->visits.refused,
                               .inquiries = s->inquiries};
}

void server_stop(server *s)
{
    s->is_stopping = true;
    lws_cancel_service(s->context);
    pthread_join(s->thread, NULL);
    destroy(s);
}
