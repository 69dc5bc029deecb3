/* Each line is an ENet host with one peer, so it has a socket of its own and shares nothing. */
#include "udp.h"

#include "udp_address.h"
#include "udp_peer.h"
#include "wire.h"

enum {
    CONNECT_MS = 3000,
    SILENCE_MS = 9000,
    LONGEST_GAP_MS = 1000, /* of the time between two polls, what counts as the server's silence */
    PING_INTERVAL_MS = 1000,
    MAX_BATCHES = 8,
    MAX_WAITING_BYTES = 16 << 20, /* behind a reliable packet that was lost */
};

struct orr_line {
    ENetEvent event; /* first, as it is all that ENet gives `intercept` to find the line by */
    ENetHost *host;
    ENetPeer *peer;
    udp_address address;
    seal_pair pair;
    seal_session session;
    orr_line_news state;
    const char *why;

    ENetPacket *first; /* that are open and wait; each one's `userData` is the next */
    ENetPacket *last;
    ENetPacket *shown;

    uint32_t polled_ms;
    uint32_t silent_ms;
};

static bool has_ended(const orr_line *line)
{
    return line->state >= ORR_LINE_LOST;
}

static void end(orr_line *line, orr_line_news state, const char *why)
{
    if (has_ended(line))
        return;
    line->state = state;
    line->why = why;
}

static void greet(orr_line *line)
{
    uint8_t greeting[SEAL_GREETING_BYTES];
    udp_peer_tune(line->peer, PING_INTERVAL_MS);
    seal_greet(&line->pair, greeting);
    if (!udp_peer_send_plain(line->peer, greeting, sizeof greeting))
        end(line, ORR_LINE_LOST, "out of memory");
}

static void confirm(orr_line *line, const ENetPacket *answer)
{
    const uint8_t *pinned = line->address.is_pinned ? line->address.key : NULL;
    if (seal_confirm(&line->session, &line->pair, pinned, answer->data, answer->dataLength))
        line->state = ORR_LINE_QUIET;
    else if (pinned)
        end(line, ORR_LINE_UNTRUSTED, "the server does not have the key that the address pins");
    else
        end(line, ORR_LINE_LOST, "the server's answer is not Orrery's handshake");
}

/* True if the packet is kept, which then holds only its content. */
static bool take_packet(orr_line *line, seal_channel channel, ENetPacket *packet)
{
    if (line->state == ORR_LINE_OPENING && channel == SEAL_RELIABLE) {
        confirm(line, packet);
        return false;
    }
    if (line->state != ORR_LINE_QUIET)
        return false;
    uint8_t *content = packet->data;
    if (seal_open(&line->session, channel, &content, &packet->dataLength) != SEAL_GENUINE) {
        if (channel == SEAL_RELIABLE)
            end(line, ORR_LINE_LOST, "a packet from the server was altered on its way");
        return false;
    }
    memmove(packet->data, content, packet->dataLength);
    packet->userData = NULL;
    if (line->first)
        line->last->userData = packet;
    else
        line->first = packet;
    line->last = packet;
    return true;
}

static const char *parting_text(uint32_t parting)
{
    switch (parting) {
    case UDP_BUSY:
        return "the server takes no more connections now";
    case UDP_BAD_GREETING:
        return "the server speaks another version of the handshake";
    case UDP_BAD_PACKET:
        return "a packet to the server was altered on its way";
    default:
        return "the server has closed the connection";
    }
}

static void take_event(orr_line *line, const ENetEvent *event)
{
    if (event->type == ENET_EVENT_TYPE_CONNECT)
        greet(line);
    else if (event->type == ENET_EVENT_TYPE_DISCONNECT)
        end(line, ORR_LINE_LOST, parting_text(event->data));
    else if (!take_packet(line, (seal_channel)event->channelID, event->packet))
        enet_packet_destroy(event->packet);
}

static void take_events(orr_line *line)
{
    ENetEvent event;
    while (enet_host_check_events(line->host, &event) > 0)
        take_event(line, &event);
}

/* Before each datagram. A disconnect makes ENet drop the packets that it holds, such as a bye. */
static int ENET_CALLBACK intercept(ENetHost *host, ENetEvent *event)
{
    orr_line *line = (orr_line *)event;
    take_events(line);
    const ENetAddress *server = &line->peer->address;
    if (host->receivedAddress.host != server->host || host->receivedAddress.port != server->port)
        return 1;
    if (line->state == ORR_LINE_QUIET)
        line->silent_ms = 0;
    return 0;
}

static void serve(orr_line *line)
{
    const uint32_t now_ms = enet_time_get();
    const uint32_t gap_ms = now_ms - line->polled_ms;
    line->silent_ms += gap_ms < LONGEST_GAP_MS ? gap_ms : LONGEST_GAP_MS;
    line->polled_ms = now_ms;
    udp_peer_hasten(line->peer);

    for (int batch = 0; batch < MAX_BATCHES && !has_ended(line); batch++) {
        line->host->totalReceivedPackets = 0;
        if (enet_host_service(line->host, &line->event, 0) > 0)
            take_event(line, &line->event);
        take_events(line);
        if (udp_host_is_drained(line->host, &line->event))
            break;
    }

    if (line->peer->state == ENET_PEER_STATE_CONNECTING && line->silent_ms > CONNECT_MS)
        end(line, ORR_LINE_LOST, "no server answers at that address");
    else if (line->silent_ms > SILENCE_MS)
        end(line, ORR_LINE_LOST, "the server has stopped answering");
}

static orr_line_news receive(orr_line *line, const void **bytes, uint32_t *count)
{
    /* The call after a poll's last packet would only ask the system again, to no end. */
    if (!line->first && !line->shown && !has_ended(line))
        serve(line);
    enet_packet_destroy(line->shown);
    line->shown = line->first;
    if (!line->shown)
        return line->state;
    line->first = line->shown->userData;
    *bytes = line->shown->data;
    *count = (uint32_t)line->shown->dataLength;
    return ORR_LINE_PACKET;
}

static void send_packet(orr_line *line, const void *bytes, uint32_t count, bool is_reliable)
{
    if (line->state != ORR_LINE_QUIET)
        return;
    const seal_channel channel = is_reliable ? SEAL_RELIABLE : SEAL_UNRELIABLE;
    if (udp_peer_send(line->peer, &line->session, channel, bytes, count))
        enet_host_flush(line->host);
    else if (is_reliable)
        end(line, ORR_LINE_LOST, "a packet could not be sent");
}

static const char *why_ended(orr_line *line)
{
    return line->why ? line->why : "";
}

static void close_line(orr_line *line)
{
    if (line->peer) {
        enet_host_flush(line->host);
        enet_peer_disconnect_now(line->peer, UDP_CLOSED);
    }
    enet_packet_destroy(line->shown);
    while (line->first) {
        ENetPacket *packet = line->first;
        line->first = packet->userData;
        enet_packet_destroy(packet);
    }
    if (line->host)
        enet_host_destroy(line->host);
    sodium_memzero(line, sizeof *line);
    free(line);
    enet_deinitialize();
}

/* Null, or why not. */
static const char *connect_line(orr_line *line)
{
    ENetAddress server = {.port = line->address.port};
    if (enet_address_set_host(&server, line->address.host) != 0)
        return "no IPv4 address is known for that host";
    line->host = enet_host_create(NULL, 1, SEAL_CHANNELS, 0, 0);
    if (!line->host)
        return "cannot open a socket; the process may be at its limit of open files";
    line->host->maximumPacketSize = WIRE_MAX_SERVER_PACKET + SEAL_MAX_OVERHEAD;
    line->host->maximumWaitingData = MAX_WAITING_BYTES;
    line->host->intercept = intercept;
    line->peer = enet_host_connect(line->host, &server, SEAL_CHANNELS, 0);
    if (!line->peer)
        return "out of memory";
    enet_peer_timeout(line->peer, 0, UDP_PATIENCE_MS, UDP_PATIENCE_MS);
    enet_host_flush(line->host);
    line->polled_ms = enet_time_get();
    return NULL;
}

static orr_line *open_line(void *user, const char *text, const char **why)
{
    (void)user;
    udp_address address;
    if (strstr(text, "://")) {
        *why = "a URL needs a carrier of its own; UDP takes HOST:PORT or HOST:PORT/KEY";
        return NULL;
    }
    if (!udp_address_parse(text, &address)) {
        *why = "the address is not HOST:PORT, or HOST:PORT/KEY with a key of 64 hex digits";
        return NULL;
    }
    orr_line *line = calloc(1, sizeof *line);
    if (!line || sodium_init() < 0 || enet_initialize() != 0) {
        *why = line ? "cannot start libsodium and ENet" : "out of memory";
        free(line);
        return NULL;
    }
    line->address = address;
    const char *failure = connect_line(line);
    if (!failure)
        return line;
    *why = failure;
    close_line(line);
    return NULL;
}

const orr_carrier udp_carrier = {
    .size = sizeof(orr_carrier),
    .open = open_line,
    .receive = receive,
    .send = send_packet,
    .why = why_ended,
    .close = close_line,
};
