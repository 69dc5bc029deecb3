/* What a poll has to tell the game. */
#ifndef CLIENT_EVENTS_H
#define CLIENT_EVENTS_H

#include "orrery/client.h"
#include "wire.h"

typedef struct events {
    orr_client_event *queue; /* a message's `key` is its payload's offset, which may move */
    uint32_t count;
    uint32_t capacity;
    uint32_t taken;
    uint32_t polled; /* those beyond came of the game's own calls, and outlast the next poll */
    wire_writer payloads;
    bool has_messages;
    bool has_failed;
} events;

void events_free(events *e);
void events_begin_poll(events *e);
void events_end_poll(events *e);

/* Whether the poll should leave what else has come to the next. */
bool events_are_many(const events *e);

void events_add(events *e, orr_client_event event);

/* Gives room for the payload, or null. */
uint8_t *events_add_message(events *e, const char *name, uint32_t bytes);

#endif
