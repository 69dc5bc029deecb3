#include "guest.h"

#include "monotonic.h"
#include "screen.h"

#include <stdio.h>

#define CLOSING_NS (2 * ORR_SECOND)
#define HALF_OPEN_NS (3 * ORR_SECOND)
#define CROWDED_HALF_OPEN_NS (500 * ORR_MILLISECOND)

enum {
    PING_INTERVAL_MS = 2000
};

typedef enum guest_stage {
    GUEST_ABSENT, /* or in ENet's own handshake */
    GUEST_GREETING,
    GUEST_SEALED,
    GUEST_CLOSING,
} guest_stage;

struct udp_guest {
    udp_guests *guests;
    ENetPeer *peer;
    guest_stage stage;
    orr_link link;
    int64_t since_ns; /* that it has been half open, or closing */
    uint32_t connect_id;
    seal_session session;
};

static void hang_up(udp_guest *guest)
{
    const udp_guests *guests = guest->guests;
    if (guest->link)
        guests->transports->hang_up(guests->transports, guests->port, guest->link);
    guest->link = 0;
}

static void forget(udp_guest *guest)
{
    hang_up(guest);
    sodium_memzero(&guest->session, sizeof guest->session);
    *guest = (udp_guest){.guests = guest->guests, .peer = guest->peer};
}

static void cut(udp_guest *guest)
{
    forget(guest);
    enet_peer_disconnect_now(guest->peer, UDP_CLOSED);
}

/* The disconnect follows what has been sent. */
static void dismiss(udp_guest *guest, udp_parting parting)
{
    hang_up(guest);
    guest->stage = GUEST_CLOSING;
    guest->since_ns = monotonic_ns();
    guest->guests->has_replied = true;
    enet_peer_disconnect_later(guest->peer, parting);
}

static void admit(udp_guest *guest)
{
    const udp_guests *guests = guest->guests;
    char host[INET_ADDRSTRLEN] = "";
    char address[sizeof host + 6];
    enet_address_get_host_ip(&guest->peer->address, host, sizeof host);
    snprintf(address, sizeof address, "%s:%u", host, guest->peer->address.port);

    forget(guest);
    guest->stage = GUEST_GREETING;
    udp_peer_tune(guest->peer, PING_INTERVAL_MS);
    if (guest->peer->channelCount != SEAL_CHANNELS)
        dismiss(guest, UDP_BAD_GREETING);
    else if (guests->transports->accept(guests->transports, guests->port, guest, address,
                                        &guest->link) != ORR_OK)
        dismiss(guest, UDP_BUSY);
}

static void answer(udp_guest *guest, const ENetPacket *greeting)
{
    uint8_t bytes[SEAL_ANSWER_BYTES];
    if (seal_answer(&guest->session, &guest->guests->key, greeting->data, greeting->dataLength,
                    bytes) &&
        udp_peer_send_plain(guest->peer, bytes, sizeof bytes)) {
        guest->stage = GUEST_SEALED;
        guest->guests->has_replied = true;
    } else {
        guest->guests->counts->malformed++;
        dismiss(guest, UDP_BAD_GREETING);
    }
}

static void pass_on(udp_guest *guest, seal_channel channel, ENetPacket *packet)
{
    const udp_guests *guests = guest->guests;
    uint8_t *bytes = packet->data;
    size_t count = packet->dataLength;
    const seal_verdict verdict = seal_open(&guest->session, channel, &bytes, &count);
    if (verdict == SEAL_GENUINE) {
        guests->transports->receive(guests->transports, guests->port, guest->link, bytes,
                                    (uint32_t)count);
        return;
    }
    ++*(verdict == SEAL_REPLAYED ? &guests->counts->replayed : &guests->counts->forged);
    if (channel == SEAL_RELIABLE)
        dismiss(guest, UDP_BAD_PACKET);
}

void guests_take_event(udp_guests *guests, const ENetEvent *event)
{
    udp_guest *guest = &guests->slots[event->peer->incomingPeerID];
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        admit(guest);
    } else if (event->type == ENET_EVENT_TYPE_DISCONNECT) {
        forget(guest);
    } else {
        if (guest->stage == GUEST_SEALED)
            pass_on(guest, (seal_channel)event->channelID, event->packet);
        else if (guest->stage == GUEST_GREETING && event->channelID == SEAL_RELIABLE)
            answer(guest, event->packet);
        enet_packet_destroy(event->packet);
    }
}

bool guests_screen(udp_guests *guests)
{
    const ENetHost *host = guests->host;
    const ENetAddress *from = &host->receivedAddress;
    uint32_t slot;
    const screen_verdict verdict = screen_datagram(host->receivedData, host->receivedDataLength,
                                                   ORR_MAX_PACKET_IN + SEAL_MAX_OVERHEAD, &slot);
    /* Nothing can be sent to port 0, and ENet gives up its round of the peers when a send fails. */
    if (verdict == SCREEN_FIT && from->port)
        return true;
    guests->counts->malformed++;
    if (verdict != SCREEN_TOO_LARGE || slot >= host->peerCount)
        return false;
    const udp_guest *guest = &guests->slots[slot];
    if (guest->link && guest->peer->address.host == from->host &&
        guest->peer->address.port == from->port)
        guests->transports->receive(guests->transports, guests->port, guest->link, NULL,
                                    ORR_MAX_PACKET_IN + 1);
    return false;
}

static void release(const udp_guest *guest, size_t count)
{
    const udp_guests *guests = guest->guests;
    if (guest->link && count)
        guests->transports->release(guests->transports, guests->port, guest->link, (uint32_t)count);
}

/* ENet frees a peer's packets before it gives the slot to another. */
static void ENET_CALLBACK on_packet_freed(ENetPacket *packet)
{
    const udp_guest *guest = packet->userData;
    const seal_channel channel =
        packet->flags & ENET_PACKET_FLAG_RELIABLE ? SEAL_RELIABLE : SEAL_UNRELIABLE;
    guest->guests->held_packets--;
    release(guest, packet->dataLength - seal_overhead(channel));
}

static void send_parcel(void *user, const orr_parcel *parcel)
{
    udp_guests *guests = user;
    udp_guest *guest = parcel->peer;
    const seal_channel channel =
        parcel->flags & ORR_PARCEL_RELIABLE ? SEAL_RELIABLE : SEAL_UNRELIABLE;
    ENetPacket *packet =
        guest->stage == GUEST_SEALED && parcel->bytes
            ? udp_peer_send(guest->peer, &guest->session, channel, parcel->data, parcel->bytes)
            : NULL;
    if (packet) {
        packet->userData = guest;
        packet->freeCallback = on_packet_freed;
        guests->held_packets++;
    } else {
        release(guest, parcel->bytes);
    }
    if (parcel->flags & ORR_PARCEL_LAST || (parcel->bytes && !packet))
        dismiss(guest, UDP_CLOSED);
}

void guests_collect(udp_guests *guests)
{
    guests->transports->collect(guests->transports, guests->port, send_parcel, guests);
}

/* ENet tells of no connection until its handshake is over, and anyone can begin one in another's
 * name. True if it may go on waiting. */
static bool watch_half_open(udp_guest *guest, int64_t now_ns, int64_t patience_ns)
{
    if (!guest->since_ns || guest->connect_id != guest->peer->connectID) {
        guest->connect_id = guest->peer->connectID;
        guest->since_ns = now_ns;
    }
    if (now_ns - guest->since_ns < patience_ns)
        return true;
    guest->guests->counts->abandoned++;
    forget(guest);
    enet_peer_reset(guest->peer);
    return false;
}

uint32_t guests_sweep(udp_guests *guests, int64_t now_ns)
{
    const ENetHost *host = guests->host;
    const bool is_crowded = 2 * guests->half_open > host->peerCount - host->connectedPeers;
    uint32_t used = 0;
    guests->half_open = 0;
    for (size_t i = 0; i < host->peerCount; i++) {
        udp_guest *guest = &guests->slots[i];
        if (guest->stage == GUEST_CLOSING && now_ns - guest->since_ns >= CLOSING_NS)
            cut(guest);
        else if (guest->peer->state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT)
            guests->half_open +=
                watch_half_open(guest, now_ns, is_crowded ? CROWDED_HALF_OPEN_NS : HALF_OPEN_NS);
        if (guest->peer->state != ENET_PEER_STATE_DISCONNECTED) {
            udp_peer_hasten(guest->peer);
            used++;
        }
    }
    guests->counts->peers = used;
    return used;
}

bool guests_open(udp_guests *guests)
{
    guests->slots = calloc(guests->host->peerCount, sizeof *guests->slots);
    for (size_t i = 0; guests->slots && i < guests->host->peerCount; i++)
        guests->slots[i] = (udp_guest){.guests = guests, .peer = &guests->host->peers[i]};
    return guests->slots;
}

void guests_close(udp_guests *guests)
{
    for (size_t i = 0; guests->slots && i < guests->host->peerCount; i++)
        cut(&guests->slots[i]);
    free(guests->slots);
    guests->slots = NULL;
}
