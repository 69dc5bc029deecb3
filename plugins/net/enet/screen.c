#include "screen.h"

#include "wire.h"

#include <enet/enet.h>

enum {
    LEAST_FRAGMENT_BYTES = 512
}; /* a little less than ENet's least MTU gives */

static screen_verdict screen_fragment(const ENetProtocolSendFragment *fragment, size_t most_bytes)
{
    const uint32_t total = ENET_NET_TO_HOST_32(fragment->totalLength);
    if (total > most_bytes)
        return SCREEN_TOO_LARGE;
    return ENET_NET_TO_HOST_32(fragment->fragmentCount) > total / LEAST_FRAGMENT_BYTES + 1
               ? SCREEN_MALFORMED
               : SCREEN_FIT;
}

static screen_verdict screen_command(wire_reader *datagram, size_t most_bytes)
{
    const uint8_t kind = datagram->bytes[0] & ENET_PROTOCOL_COMMAND_MASK;
    if (kind == ENET_PROTOCOL_COMMAND_NONE || kind >= ENET_PROTOCOL_COMMAND_COUNT)
        return SCREEN_MALFORMED;
    ENetProtocol command = {0};
    const wire_reader head = wire_get_raw(datagram, enet_protocol_command_size(kind));
    memcpy(&command, head.bytes, head.count);

    switch (kind) {
    case ENET_PROTOCOL_COMMAND_SEND_RELIABLE:
        wire_get_raw(datagram, ENET_NET_TO_HOST_16(command.sendReliable.dataLength));
        return SCREEN_FIT;
    case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE:
        wire_get_raw(datagram, ENET_NET_TO_HOST_16(command.sendUnreliable.dataLength));
        return SCREEN_FIT;
    case ENET_PROTOCOL_COMMAND_SEND_FRAGMENT:
    case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT:
        wire_get_raw(datagram, ENET_NET_TO_HOST_16(command.sendFragment.dataLength));
        return screen_fragment(&command.sendFragment, most_bytes);
    case ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED:
        return SCREEN_MALFORMED;
    default:
        return SCREEN_FIT;
    }
}

screen_verdict screen_datagram(const uint8_t *bytes, size_t count, size_t most_bytes,
                               uint32_t *slot)
{
    wire_reader datagram = wire_read(bytes, count);
    const uint32_t high = (uint32_t)wire_get_int(&datagram, 1);
    const uint32_t head = high << 8 | (uint32_t)wire_get_int(&datagram, 1);
    *slot = head & ENET_PROTOCOL_MAXIMUM_PEER_ID;
    if (head & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME)
        wire_get_raw(&datagram, 2);

    screen_verdict verdict =
        head & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED ? SCREEN_MALFORMED : SCREEN_FIT;
    while (verdict == SCREEN_FIT && datagram.count)
        verdict = screen_command(&datagram, most_bytes);
    return datagram.has_failed ? SCREEN_MALFORMED : verdict;
}
