/* Where an event's rows wait, and each reader's place in them. */
#ifndef KERNEL_CHANNEL_H
#define KERNEL_CHANNEL_H

#include "instance.h"

#include <stdalign.h>

/* A callback may hold rows that it has read while more are emitted. So a pool that is outgrown is
 * not freed, but kept behind its successor until the next drain. */
typedef struct orr_event_pool {
    struct orr_event_pool *outgrown;
    size_t capacity;
    alignas(max_align_t) char rows[];
} orr_event_pool;

/* The rows of an event, in one layout. */
typedef struct orr_event_rows {
    const orr_type *type;
    orr_event_pool *pool;
    size_t count;
} orr_event_rows;

/* There is one for each name that has ever been emitted or asked for. */
struct orr_channel {
    orr_channel *next;
    orr_channel *next_busy;
    bool is_busy;
    bool has_warned;
    orr_scope scope; /* with which its unread rows end */
    orr_claim claim;
    const char *name; /* "plugin.event" */
    orr_reader *readers;
    orr_event_rows now;
    orr_event_rows before; /* the change in progress, if that migrated it */
};

struct orr_reader {
    orr_reader *next;
    orr_reader *next_of_channel;
    orr_claim claim;
    bool is_live; /* claimed, or at least not cleared away yet */
    uint32_t flags;
    orr_channel *channel;
    const orr_type *type;
    const orr_type *bound_to; /* the owner's layout, for which the next two were worked out */
    bool in_place;            /* its layout is the owner's, so rows need no conversion */
    const orr_field *strided; /* the owner's field, if that alone is read, where it lies */
    size_t cursor;            /* the first row that it has not had */
};

static inline bool orr_reader_is_reading(const orr_reader *reader)
{
    return reader->is_live && reader->claim.owner->life.running;
}

/* By "plugin.event"; or null. */
orr_channel *orr_channel_find(const orr_kernel *kernel, const char *name);

/* Gives it a pool of at least that many bytes, with the rows that it has. */
orr_status orr_channel_make_room(orr_channel *channel, size_t bytes);

/* Says that it holds rows, so that it is drained and saved. */
void orr_channel_mark_busy(orr_kernel *kernel, orr_channel *channel);

#endif
