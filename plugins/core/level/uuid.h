/* UUIDs: read from text, or made from content. */
#ifndef LEVEL_UUID_H
#define LEVEL_UUID_H

#include <orrery/base.h>

#define UUID_EXAMPLE "5b0c7a1e-3f52-4c0b-9a57-0d6e2f8c41aa"

typedef struct level_uuid {
    char text[sizeof UUID_EXAMPLE]; /* in lower case */
} level_uuid;

/* Whether `text` is a UUID, in either case. */
bool uuid_parse(const char *text, level_uuid *uuid);

/* Starts as zero. It tells content apart, but is no defence against a forger. */
typedef struct uuid_digest {
    uint64_t high;
    uint64_t low;
} uuid_digest;

void uuid_absorb(uuid_digest *digest, const void *bytes, size_t count);

/* The UUID is of version 8, the one for schemes of one's own. */
level_uuid uuid_from_digest(uuid_digest digest);

#endif
