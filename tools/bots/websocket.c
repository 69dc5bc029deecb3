#include "websocket.h"

#include "wire.h"
#include "ws.h"

#include <ctype.h>
#include <poll.h>
#include <stdio.h>

enum {
    OPENING_S = 10,
    CLOSING_S = 2,
    READ_BYTES = 16 << 10,
    MAX_URL = 1023,
    MAX_PASSES = 64,
};

typedef struct hub {
    struct lws_context *context;
    struct lws_vhost *host;
    uint64_t round;      /* of service, for all lines at once */
    bool has_more_to_do; /* after a pass over the sockets */
} hub;

/* It is freed once both its user and the library are done with it. */
struct orr_line {
    hub *hub;
    struct lws *socket;
    bool is_closed;
    bool awaits_close; /* the server's answer to its close frame */
    orr_line_news state;
    char why[192];
    uint64_t round; /* the latest of which it has shown all */

    wire_writer partial;
    ws_queue inbox;
    ws_message *shown;
    ws_queue outbox;
};

/* Returns what makes a callback close the socket. */
static int end(orr_line *line, orr_line_news state, const char *why, const char *detail)
{
    if (line->state < ORR_LINE_LOST) {
        line->state = state;
        snprintf(line->why, sizeof line->why, "%s%s%s", why, detail ? ": " : "",
                 detail ? detail : "");
    }
    return -1;
}

static void free_line(orr_line *line)
{
    wire_free(&line->partial);
    ws_clear(&line->inbox);
    ws_clear(&line->outbox);
    free(line->shown);
    free(line);
}

static int take_part(orr_line *line, const void *bytes, size_t count)
{
    if (!lws_frame_is_binary(line->socket) || line->partial.count + count > WIRE_MAX_SERVER_PACKET)
        return end(line, ORR_LINE_LOST, "the server has sent text, or too large a packet", NULL);
    wire_put_raw(&line->partial, bytes, count);
    if (!lws_is_final_fragment(line->socket)) {
        line->hub->has_more_to_do = true;
        return 0;
    }
    if (line->partial.has_failed ||
        !ws_push(&line->inbox, line->partial.bytes, line->partial.count))
        return end(line, ORR_LINE_LOST, "out of memory", NULL);
    wire_clear(&line->partial);
    return 0;
}

static int write_more(orr_line *line)
{
    if (!ws_flush(&line->outbox, line->socket, &(size_t){0}))
        return -1;
    if (!line->is_closed || line->awaits_close || lws_partial_buffered(line->socket))
        return 0;
    line->awaits_close = true;
    lws_close_reason(line->socket, LWS_CLOSE_STATUS_NORMAL, NULL, 0);
    return -1;
}

/* A close frame has two bytes of status, and then any reason. */
static void take_parting(orr_line *line, const char *bytes, size_t count)
{
    char reason[124] = "";
    for (size_t i = 0; i + 2 < count && i + 1 < sizeof reason; i++)
        reason[i] = (char)(isprint((unsigned char)bytes[i + 2]) ? bytes[i + 2] : '?');
    end(line, ORR_LINE_LOST, "the server has closed the connection", *reason ? reason : NULL);
}

/* Here the library passes OpenSSL's verdict as the count. */
static int judge_certificate(orr_line *line, size_t is_trusted)
{
    return is_trusted
               ? 0
               : end(line, ORR_LINE_UNTRUSTED,
                     "the server's certificate is not trusted, or is for another host", NULL);
}

static int on_event(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in,
                    size_t count)
{
    (void)user;
    orr_line *line = socket ? lws_get_opaque_user_data(socket) : NULL;
    if (!line)
        return 0;
    switch (reason) {
    case LWS_CALLBACK_OPENSSL_PERFORM_SERVER_CERT_VERIFICATION:
        return judge_certificate(line, count);
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
        end(line, ORR_LINE_LOST, "cannot open a WebSocket", in);
        return 0;
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
        line->state = ORR_LINE_QUIET;
        return line->is_closed ? -1 : 0;
    case LWS_CALLBACK_CLIENT_RECEIVE:
        return take_part(line, in, count);
    case LWS_CALLBACK_CLIENT_WRITEABLE:
        return write_more(line);
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        take_parting(line, in, count);
        return 0;
    case LWS_CALLBACK_WSI_DESTROY:
        end(line, ORR_LINE_LOST, "the connection has ended", NULL);
        line->socket = NULL;
        if (line->is_closed)
            free_line(line);
        return 0;
    default:
        return 0;
    }
}

/* A pass reads each socket once, which may leave a large packet unfinished. */
static void serve(hub *h)
{
    h->has_more_to_do = true;
    for (int pass = 0; pass < MAX_PASSES && h->has_more_to_do; pass++) {
        h->has_more_to_do = false;
        lws_service(h->context, -1);
    }
    h->round++;
}

/* The first line that asks again, having had all of a round, begins the next for everyone. */
static orr_line_news receive(orr_line *line, const void **bytes, uint32_t *count)
{
    if (!line->inbox.first && line->socket && line->round == line->hub->round)
        serve(line->hub);
    free(line->shown);
    line->shown = ws_pop(&line->inbox);
    if (!line->shown) {
        line->round = line->hub->round;
        return line->state;
    }
    *bytes = ws_bytes(line->shown);
    *count = (uint32_t)line->shown->count;
    return ORR_LINE_PACKET;
}

/* After a write that fails, the library drops what it has yet to read, such as a bye. */
static bool has_hung_up(const orr_line *line)
{
    struct pollfd wait = {.fd = lws_get_socket_fd(line->socket), .events = POLLRDHUP};
    return poll(&wait, 1, 0) > 0;
}

static void send_packet(orr_line *line, const void *bytes, uint32_t count, bool is_reliable)
{
    if (line->state != ORR_LINE_QUIET || (!is_reliable && line->outbox.first) || has_hung_up(line))
        return;
    if (ws_push(&line->outbox, bytes, count))
        ws_flush(&line->outbox, line->socket, &(size_t){0});
    else
        end(line, ORR_LINE_LOST, "out of memory", NULL);
}

static const char *why_ended(orr_line *line)
{
    return line->why;
}

static void close_line(orr_line *line)
{
    if (!line->socket) {
        free_line(line);
        return;
    }
    line->is_closed = true;
    if (line->state == ORR_LINE_QUIET) {
        lws_set_timeout(line->socket, PENDING_TIMEOUT_USER_OK, CLOSING_S);
        lws_callback_on_writable(line->socket);
    } else {
        lws_set_timeout(line->socket, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
    }
    serve(line->hub);
}

/* False if it is no URL of a WebSocket. */
static bool connect_line(orr_line *line, const char *url)
{
    char parts[MAX_URL + 1];
    char path[MAX_URL + 2];
    char authority[MAX_URL + 1];
    const char *scheme;
    const char *rest;
    struct lws_client_connect_info info = {.context = line->hub->context,
                                           .vhost = line->hub->host,
                                           .path = path,
                                           .host = authority,
                                           .protocol = WS_SUBPROTOCOL,
                                           .alpn = "http/1.1",
                                           .opaque_user_data = line};
    snprintf(parts, sizeof parts, "%s", url);
    /* A leading "+" would be taken for the path of a Unix socket. */
    if (lws_parse_uri(parts, &scheme, &info.address, &info.port, &rest) != 0 || !*info.address ||
        *info.address == '+' || info.port < 1 || info.port > UINT16_MAX)
        return false;
    const char *after_scheme = url + strlen(scheme) + strlen("://");
    snprintf(authority, sizeof authority, "%.*s", (int)strcspn(after_scheme, "/"), after_scheme);
    snprintf(path, sizeof path, "/%s", rest + (*rest == '/'));
    info.ssl_connection = strcmp(scheme, "wss") == 0 ? LCCSCF_USE_SSL : 0;
    line->socket = lws_client_connect_via_info(&info);
    if (!line->socket)
        end(line, ORR_LINE_LOST, "cannot open a WebSocket to that host", NULL);
    return true;
}

static orr_line *open_line(void *user, const char *url, const char **why)
{
    orr_line *line = calloc(1, sizeof *line);
    if (!line) {
        *why = "out of memory";
        return NULL;
    }
    line->hub = user;
    line->round = line->hub->round;
    if ((strncmp(url, "ws://", 5) == 0 || strncmp(url, "wss://", 6) == 0) &&
        strlen(url) <= MAX_URL && connect_line(line, url))
        return line;
    free(line);
    *why = "the address is not ws://HOST:PORT or wss://HOST:PORT";
    return NULL;
}

static bool is_readable(const char *path)
{
    FILE *file = fopen(path, "r");
    return file && fclose(file) == 0;
}

bool websocket_carrier_open(orr_carrier *carrier, const char *trusted_certificate)
{
    static const struct lws_protocols protocols[] = {
        {.name = WS_SUBPROTOCOL, .callback = on_event, .rx_buffer_size = READ_BYTES}, {0}};
    if (trusted_certificate && !is_readable(trusted_certificate))
        return false;
    hub *h = calloc(1, sizeof *h);
    if (!h)
        return false;
    const struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = protocols,
        .options = trusted_certificate ? LWS_SERVER_OPTION_DISABLE_OS_CA_CERTS : 0,
        .client_ssl_ca_filepath = trusted_certificate,
        .http_proxy_address = "", /* round trips are measured to the server, not to $http_proxy */
        .pt_serv_buf_size = READ_BYTES,
        .timeout_secs = OPENING_S};
    h->context = ws_open(info, true, &h->host);
    if (!h->context) {
        free(h);
        return false;
    }
    *carrier = (orr_carrier){.size = sizeof *carrier,
                             .user = h,
                             .open = open_line,
                             .receive = receive,
                             .send = send_packet,
                             .why = why_ended,
                             .close = close_line};
    return true;
}

void websocket_carrier_close(orr_carrier *carrier)
{
    hub *h = carrier->user;
    if (h)
        lws_context_destroy(h->context);
    free(h);
    *carrier = (orr_carrier){0};
}
