/* Connections, from ENet's handshake to their end. All of this is for the transport's thread. */
#ifndef ENET_GUEST_H
#define ENET_GUEST_H

#include "udp_peer.h"

#include <orrery/api/transports.h>

#include <stdatomic.h>

typedef struct udp_counts {
    _Atomic uint64_t datagrams_in;
    _Atomic uint64_t datagrams_out;
    _Atomic uint64_t malformed;
    _Atomic uint64_t forged;
    _Atomic uint64_t replayed;
    _Atomic uint64_t abandoned;
    _Atomic uint32_t peers;
} udp_counts;

typedef struct udp_guest udp_guest;

typedef struct udp_guests {
    const orr_transports *transports;
    orr_port *port;
    udp_counts *counts;
    seal_pair key;
    ENetHost *host;
    udp_guest *slots; /* one for each of the host's peers */
    size_t held_packets;
    bool has_replied; /* to a packet, with something that ENet has yet to send */
    size_t half_open;
} udp_guests;

/* For those whose other members are set. False for want of memory. */
bool guests_open(udp_guests *guests);

/* Disconnects whoever is left, at once. */
void guests_close(udp_guests *guests);

/* Whether ENet may have the datagram that the host has just read. */
bool guests_screen(udp_guests *guests);

void guests_take_event(udp_guests *guests, const ENetEvent *event);

/* Queues in ENet what `net` has to send. */
void guests_collect(udp_guests *guests);

/* Ends the connections whose time is up, and returns how many slots are in use. */
uint32_t guests_sweep(udp_guests *guests, int64_t now_ns);

#endif
