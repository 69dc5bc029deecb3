#include "plugins/net/enet/screen.c" // NOLINT(bugprone-suspicious-include)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint32_t slot;
    screen_datagram(data, size, WIRE_MAX_CLIENT_PACKET, &slot);
    if (slot > ENET_PROTOCOL_MAXIMUM_PEER_ID)
        abort();
    return 0;
}
