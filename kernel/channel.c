#include "channel.h"

#include "kernel.h"

#include <stdlib.h>
#include <string.h>

orr_channel *orr_channel_find(const orr_kernel *kernel, const char *name)
{
    return orr_index_find(kernel->events.channels_by_name, name);
}

orr_status orr_channel_make_room(orr_channel *channel, size_t bytes)
{
    orr_event_pool *old = channel->now.pool;
    if (old && bytes <= old->capacity)
        return ORR_OK;
    const size_t capacity = 2 * bytes + 4 * ORR_KIB;
    orr_event_pool *grown = malloc(sizeof *grown + capacity);
    if (!grown)
        return ORR_OUT_OF_MEMORY();
    *grown = (orr_event_pool){.outgrown = old, .capacity = capacity};
    if (old)
        memcpy(grown->rows, old->rows, channel->now.count * channel->now.type->row_bytes);
    channel->now.pool = grown;
    return ORR_OK;
}

void orr_channel_mark_busy(orr_kernel *kernel, orr_channel *channel)
{
    if (channel->is_busy)
        return;
    channel->is_busy = true;
    channel->next_busy = kernel->events.busy;
    kernel->events.busy = channel;
}
