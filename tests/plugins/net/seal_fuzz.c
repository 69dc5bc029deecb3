/* Takes the input as a greeting, as an answer, and as a packet of each channel. */
#include "plugins/common/seal.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void try_packet(seal_channel channel, const uint8_t *data, size_t size)
{
    seal_session session = {0};
    uint8_t *room = malloc(size + SEAL_MAX_OVERHEAD);
    if (!room)
        return;
    uint8_t *bytes = memcpy(room + SEAL_MAX_OVERHEAD, data, size);
    size_t count = size;
    if (seal_open(&session, channel, &bytes, &count) == SEAL_GENUINE)
        abort();

    bytes = room;
    count = size + seal_overhead(channel);
    if (!seal_close(&session, channel, data, size, room) ||
        seal_open(&session, channel, &bytes, &count) != SEAL_GENUINE || count != size ||
        memcmp(bytes, data, size) != 0)
        abort();
    free(room);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    seal_pair pair = {{9}, {1}};
    seal_session session;
    uint8_t answer[SEAL_ANSWER_BYTES];
    if (sodium_init() < 0)
        abort();
    seal_answer(&session, &pair, data, size, answer);
    if (seal_confirm(&session, &pair, NULL, data, size))
        abort();
    try_packet(SEAL_RELIABLE, data, size);
    try_packet(SEAL_UNRELIABLE, data, size);
    return 0;
}
