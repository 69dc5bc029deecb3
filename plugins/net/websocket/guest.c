#include "guest.h"

#include "monotonic.h"
#include "origin.h"
#include "wire.h"

#include <netinet/tcp.h>
#include <stdio.h>

#define UPGRADE_US (5 * LWS_US_PER_SEC)
#define CLOSING_US (2 * LWS_US_PER_SEC)
#define CROWDED_UPGRADE_NS ORR_SECOND
#define WARNING_GAP_NS (10 * ORR_SECOND)

/* Left to itself, Linux would hide megabytes of a stalled client's backlog from `net`. */
enum {
    SEND_BUFFER_BYTES = 64 << 10
};

enum {
    TRY_AGAIN_LATER = 1013
}; /* a status for closing, which the library has no name for */

struct ws_guest {
    ws_guests *guests;
    struct lws *socket;
    char address[64];
    int64_t arrived_ns;
    orr_link link;
    bool is_closing;
    bool is_turned_away;
    bool awaits_close; /* the client's answer to its close frame */
    bool is_deaf;      /* after a message that was too large */
    bool is_sending;

    wire_writer partial;
    ws_queue outbox;
    size_t unreleased; /* bytes that have left the outbox */
};

/* The library would linger for its own timeouts. This way, it finds the socket dead. */
static void cut(const ws_guest *guest)
{
    shutdown(lws_get_socket_fd(guest->socket), SHUT_RDWR);
}

/* False if it was not upgrading. */
static bool stop_upgrading(const ws_guest *guest)
{
    ws_guests *guests = guest->guests;
    const size_t before = guests->upgrading_count;
    guests->upgrading_count = 0;
    for (size_t i = 0; i < before; i++)
        if (guests->upgrading[i] != guest)
            guests->upgrading[guests->upgrading_count++] = guests->upgrading[i];
    return guests->upgrading_count < before;
}

static void time_out(const ws_guest *guest)
{
    guest->guests->counts->abandoned += stop_upgrading(guest);
    cut(guest);
}

bool guests_make_room(ws_guests *guests)
{
    if (guests->upgrading_count == MAX_UPGRADING &&
        monotonic_ns() - guests->upgrading[0]->arrived_ns >= CROWDED_UPGRADE_NS)
        time_out(guests->upgrading[0]);
    return guests->upgrading_count < MAX_UPGRADING;
}

void guests_adopt(ws_guests *guests, struct lws_vhost *vhost, int descriptor, const char *address)
{
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(descriptor, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER_BYTES}, sizeof(int));
    ws_guest *guest = malloc(sizeof *guest);
    if (!guest) {
        close(descriptor);
        return;
    }
    struct lws *socket = lws_adopt_socket_vhost(vhost, descriptor);
    if (!socket) {
        free(guest);
        return;
    }
    *guest = (ws_guest){.guests = guests, .socket = socket, .arrived_ns = monotonic_ns()};
    snprintf(guest->address, sizeof guest->address, "%s", address);
    guests->upgrading[guests->upgrading_count++] = guest;
    guests->counts->sockets++;
    lws_set_opaque_user_data(socket, guest);
    lws_set_timer_usecs(socket, UPGRADE_US);
}

static void set_sending(ws_guest *guest, bool is_sending)
{
    guest->guests->sending += (size_t)is_sending - (size_t)guest->is_sending;
    guest->is_sending = is_sending;
}

static void hang_up(ws_guest *guest)
{
    const ws_guests *guests = guest->guests;
    if (guest->link)
        guests->transports->hang_up(guests->transports, guests->port, guest->link);
    guest->link = 0;
}

static void forget(ws_guest *guest)
{
    hang_up(guest);
    stop_upgrading(guest);
    set_sending(guest, false);
    guest->guests->counts->sockets--;
    lws_set_opaque_user_data(guest->socket, NULL);
    wire_free(&guest->partial);
    ws_clear(&guest->outbox);
    free(guest);
}

/* The upgrade. A callback that returns -1 closes its socket. */

static int refuse(const ws_guest *guest, unsigned status, const char *why)
{
    guest->guests->counts->refused++;
    lws_return_http_status(guest->socket, status, why);
    return -1;
}

static void warn_of_origin(const ws_guest *guest, char *origin)
{
    ws_guests *guests = guest->guests;
    if (monotonic_ns() < guests->next_warning_ns)
        return;
    guests->next_warning_ns = monotonic_ns() + WARNING_GAP_NS;
    for (char *c = origin; *c; c++)
        if (*c <= ' ' || *c > '~')
            *c = '?';
    guests->orr->log(guests->orr, ORR_LOG_WARNING,
                     "refused %s, whose page is from %s; if that is yours, add it to [websocket] "
                     "origins",
                     guest->address, origin);
}

static int judge_upgrade(const ws_guest *guest, const char *upgrade)
{
    char origin[320];
    if (lws_hdr_copy(guest->socket, origin, sizeof origin, WSI_TOKEN_ORIGIN) < 0)
        return refuse(guest, HTTP_STATUS_FORBIDDEN, "The Origin is too long.");
    if (!origin_is_allowed(guest->guests->origins, origin)) {
        warn_of_origin(guest, origin);
        return refuse(guest, HTTP_STATUS_FORBIDDEN, "Pages from that origin may not connect.");
    }
    /* The library turns down other subprotocols, but would take a request with none. */
    if (strcasecmp(upgrade, "websocket") != 0 ||
        !lws_hdr_total_length(guest->socket, WSI_TOKEN_PROTOCOL))
        return refuse(guest, HTTP_STATUS_BAD_REQUEST,
                      "Open a WebSocket with the subprotocol " WS_SUBPROTOCOL ".");
    return 0;
}

/* The connection. */

static void begin_closing(ws_guest *guest)
{
    hang_up(guest);
    guest->is_closing = true;
    lws_set_timer_usecs(guest->socket, CLOSING_US);
}

static int close_with(ws_guest *guest, enum lws_close_status status, const char *why)
{
    if (!guest->is_closing)
        begin_closing(guest);
    guest->awaits_close = true;
    lws_close_reason(guest->socket, status, (unsigned char *)why, strlen(why));
    return -1;
}

static int admit(ws_guest *guest)
{
    const ws_guests *guests = guest->guests;
    stop_upgrading(guest);
    /* In this release of the library, a timer that is cancelled fires at once. */
    lws_set_timer_usecs(guest->socket, INT32_MAX * LWS_US_PER_SEC);
    if (guests->transports->accept(guests->transports, guests->port, guest, guest->address,
                                   &guest->link) != ORR_OK) {
        begin_closing(guest);
        guest->is_turned_away = true;
        lws_callback_on_writable(guest->socket);
    }
    return 0;
}

static void pass_on(const ws_guest *guest, const void *bytes, size_t count)
{
    const ws_guests *guests = guest->guests;
    guests->transports->receive(guests->transports, guests->port, guest->link, bytes,
                                (uint32_t)count);
}

static int take_part(ws_guest *guest, const void *bytes, size_t count)
{
    if (!guest->link || guest->is_deaf)
        return 0;
    if (!lws_frame_is_binary(guest->socket)) {
        guest->guests->counts->malformed++;
        return close_with(guest, LWS_CLOSE_STATUS_UNACCEPTABLE_OPCODE, "send binary messages");
    }
    const size_t announced = lws_remaining_packet_payload(guest->socket);
    if (announced > ORR_MAX_PACKET_IN ||
        guest->partial.count + count + announced > ORR_MAX_PACKET_IN) {
        guest->guests->counts->malformed++;
        guest->is_deaf = true;
        pass_on(guest, NULL, ORR_MAX_PACKET_IN + 1);
        return 0;
    }
    wire_put_raw(&guest->partial, bytes, count);
    if (guest->partial.has_failed)
        return close_with(guest, LWS_CLOSE_STATUS_UNEXPECTED_CONDITION, "out of memory");
    if (lws_is_final_fragment(guest->socket)) {
        pass_on(guest, guest->partial.count ? guest->partial.bytes : (const uint8_t *)"",
                guest->partial.count);
        wire_clear(&guest->partial);
    }
    return 0;
}

static void release(ws_guest *guest)
{
    const ws_guests *guests = guest->guests;
    if (guest->link && guest->unreleased)
        guests->transports->release(guests->transports, guests->port, guest->link,
                                    (uint32_t)guest->unreleased);
    guest->unreleased = 0;
}

static int write_more(ws_guest *guest)
{
    /* To close again would be to hang up, and a reset may then overtake the bye. */
    if (guest->awaits_close)
        return 0;
    release(guest);
    if (!ws_flush(&guest->outbox, guest->socket, &guest->unreleased))
        return -1;
    if (lws_partial_buffered(guest->socket))
        return 0;
    release(guest);
    if (guest->is_turned_away)
        return close_with(guest, (enum lws_close_status)TRY_AGAIN_LATER,
                          "the server takes no more connections now");
    if (guest->is_closing)
        return close_with(guest, LWS_CLOSE_STATUS_NORMAL, "");
    set_sending(guest, false);
    return 0;
}

int guest_take_event(ws_guest *guest, enum lws_callback_reasons reason, void *in, size_t count)
{
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        return refuse(guest, HTTP_STATUS_BAD_REQUEST, "This port serves only WebSocket.");
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return judge_upgrade(guest, in);
    case LWS_CALLBACK_RAW_ADOPT: /* what the library makes of the method CONNECT */
    case LWS_CALLBACK_RAW_RX:
        return -1;
    case LWS_CALLBACK_ESTABLISHED:
        return admit(guest);
    case LWS_CALLBACK_RECEIVE:
        return take_part(guest, in, count);
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return write_more(guest);
    case LWS_CALLBACK_TIMER:
        time_out(guest);
        return 0;
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        begin_closing(guest);
        return 0;
    case LWS_CALLBACK_WSI_DESTROY:
        forget(guest);
        return 0;
    default:
        return 0;
    }
}

static void queue_parcel(void *user, const orr_parcel *parcel)
{
    (void)user;
    ws_guest *guest = parcel->peer;
    const bool is_queued = !parcel->bytes || ws_push(&guest->outbox, parcel->data, parcel->bytes);
    if (!is_queued || parcel->flags & ORR_PARCEL_LAST)
        begin_closing(guest);
    set_sending(guest, true);
    lws_callback_on_writable(guest->socket);
}

void guests_collect(ws_guests *guests)
{
    guests->transports->collect(guests->transports, guests->port, queue_parcel, guests);
}
