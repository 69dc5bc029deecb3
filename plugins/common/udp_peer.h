/* How both ends use ENet. Nothing here is Linux's own. */
#ifndef COMMON_UDP_PEER_H
#define COMMON_UDP_PEER_H

#include "seal.h"

#include <enet/enet.h>
#include <enet/time.h>

enum {
    UDP_BATCH = 256, /* the most datagrams that one enet_host_service reads */
    UDP_RETRY_MS = 1000,
    UDP_CONNECT_RETRY_MS = 300,
    UDP_PATIENCE_MS = 60 * 60 * 1000, /* ENet's own timeout; each end has a better one */
};

/* The number that a server's disconnect carries. */
typedef enum udp_parting {
    UDP_CLOSED,
    UDP_BUSY,
    UDP_BAD_GREETING,
    UDP_BAD_PACKET,
} udp_parting;

/* For a peer that has just connected. The throttle takes jitter for congestion, and would drop
 * unreliable packets, so it never decelerates. */
static inline void udp_peer_tune(ENetPeer *peer, uint32_t ping_interval_ms)
{
    enet_peer_throttle_configure(peer, ENET_PEER_PACKET_THROTTLE_INTERVAL,
                                 ENET_PEER_PACKET_THROTTLE_SCALE, 0);
    enet_peer_timeout(peer, 0, UDP_PATIENCE_MS, UDP_PATIENCE_MS);
    enet_peer_ping_interval(peer, ping_interval_ms);
}

/* ENet doubles the wait before each resend, without bound and with no setting for one. After a
 * minute in which the other end was busy, all reliable traffic would stand still for another. */
static inline void udp_peer_hasten(ENetPeer *peer)
{
    const uint32_t most_ms =
        peer->state < ENET_PEER_STATE_CONNECTED ? UDP_CONNECT_RETRY_MS : UDP_RETRY_MS;
    ENetList *sent = &peer->sentReliableCommands;
    for (ENetListNode *node = enet_list_begin(sent); node != enet_list_end(sent);
         node = enet_list_next(node)) {
        ENetOutgoingCommand *command = (ENetOutgoingCommand *)node;
        if (command->roundTripTimeout > most_ms) {
            command->roundTripTimeout = most_ms;
            if (ENET_TIME_LESS(command->sentTime + most_ms, peer->nextTimeout))
                peer->nextTimeout = command->sentTime + most_ms;
        }
    }
}

/* After enet_host_service, which stops reading at any event but a packet. Each call walks every
 * slot twice, so one that would find nothing is worth saving. */
static inline bool udp_host_is_drained(const ENetHost *host, const ENetEvent *event)
{
    return (event->type == ENET_EVENT_TYPE_NONE || event->type == ENET_EVENT_TYPE_RECEIVE) &&
           host->totalReceivedPackets < UDP_BATCH;
}

/* Seals a packet and queues it. The packet is ENet's; null if it could not be sent. */
static inline ENetPacket *udp_peer_send(ENetPeer *peer, seal_session *session, seal_channel channel,
                                        const void *bytes, size_t count)
{
    ENetPacket *packet =
        enet_packet_create(NULL, count + seal_overhead(channel),
                           channel == SEAL_RELIABLE ? ENET_PACKET_FLAG_RELIABLE
                                                    : ENET_PACKET_FLAG_UNRELIABLE_FRAGMENT);
    if (packet && seal_close(session, channel, bytes, count, packet->data) &&
        enet_peer_send(peer, (uint8_t)channel, packet) == 0)
        return packet;
    enet_packet_destroy(packet);
    return NULL;
}

/* The handshake's two packets are the only ones that go as they are. */
static inline bool udp_peer_send_plain(ENetPeer *peer, const uint8_t *bytes, size_t count)
{
    ENetPacket *packet = enet_packet_create(bytes, count, ENET_PACKET_FLAG_RELIABLE);
    if (packet && enet_peer_send(peer, SEAL_RELIABLE, packet) == 0)
        return true;
    enet_packet_destroy(packet);
    return false;
}

#endif
