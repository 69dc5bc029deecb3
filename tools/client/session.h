/* The objects that came under one schema, by their ids and by their keys. */
#ifndef CLIENT_SESSION_H
#define CLIENT_SESSION_H

#include "object.h"
#include "trails.h"

typedef struct entry {
    uint32_t id;
    uint32_t trail; /* the object's, so that a move need not touch it */
    object *object;
} entry;

/* In the order of their ids, as a message's records are. While one is applied, a removal leaves a
 * null object, and new ids wait in `arrivals`. */
typedef struct stream {
    entry *entries;
    uint32_t count;
    uint32_t capacity;
    entry *arrivals;
    uint32_t arrival_count;
    uint32_t arrival_capacity;
    bool has_gaps;
} stream;

typedef enum stream_kind {
    SNAPSHOTS,
    UPDATES,
    STREAM_COUNT,
} stream_kind;

typedef struct session {
    uint64_t number;
    schema schema;
    stream streams[STREAM_COUNT];
    trails trails;
    object **buckets;
    uint32_t bucket_count; /* a power of two */
    uint32_t object_count;
    size_t allowance;
} session;

/* From a schema message. Null for a bad one. */
session *session_create(wire_reader *r);
void session_destroy(session *s);

/* The entry with that id, or null. `cursor` starts as 0, and the ids must rise. */
entry *stream_seek(stream *s, uint32_t id, uint32_t *cursor);

/* A new entry, whose id is higher than that of any other arrival. Null if memory has run out. */
entry *stream_arrive(stream *s, uint32_t id);

/* After a message. */
void stream_settle(stream *s);

void session_link(session *s, object *o);
void session_unlink(session *s, const object *o);

/* The first of the objects that may have that key; `next` leads to the others. */
object *session_bucket(const session *s, uint64_t key);

uint32_t session_digest(const session *s, stream_kind kind);

#endif
