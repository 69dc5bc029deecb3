#include "self.h"

enum {
    MANY_EVENTS = 1 << 14,
    MANY_BYTES = 1 << 20,
    ALIGNMENT = 8,
};

void events_free(events *e)
{
    free(e->queue);
    wire_free(&e->payloads);
}

void events_begin_poll(events *e)
{
    const uint32_t old = e->taken > e->polled ? e->taken : e->polled;
    e->count -= old;
    if (e->count)
        memmove(e->queue, e->queue + old, e->count * sizeof *e->queue);
    e->taken = 0;
    e->has_messages = false;
    wire_clear(&e->payloads);
}

void events_end_poll(events *e)
{
    e->polled = e->count;
}

bool events_are_many(const events *e)
{
    return e->count >= MANY_EVENTS || e->payloads.count >= MANY_BYTES;
}

void events_add(events *e, orr_client_event event)
{
    if (array_reserve(&e->queue, &e->capacity, e->count + 1, sizeof event))
        e->queue[e->count++] = event;
    else
        e->has_failed = true;
}

uint8_t *events_add_message(events *e, const char *name, uint32_t bytes)
{
    const size_t offset = e->payloads.count;
    const size_t padded = ((size_t)bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!wire_reserve(&e->payloads, padded)) {
        e->has_failed = true;
        return NULL;
    }
    e->payloads.count += padded;
    e->has_messages = true;
    events_add(e, (orr_client_event){
                      .kind = ORR_CLIENT_MESSAGE, .bytes = bytes, .key = offset, .name = name});
    return e->payloads.bytes + offset;
}

bool orr_client_next_event(orr_client *client, orr_client_event *out)
{
    events *e = &client->events;
    if (e->taken == e->count)
        return false;
    orr_client_event event = e->queue[e->taken++];
    if (event.kind == ORR_CLIENT_MESSAGE) {
        event.payload = e->payloads.bytes + event.key;
        event.key = 0;
    }
    client_give(out, &event, sizeof event);
    return true;
}
