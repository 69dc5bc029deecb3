/* The parts of a record that both streams share. Each needs RECORD_HEAD_BYTES reserved, and
 * reserves for the values itself. */
#ifndef REPLICATION_RECORD_H
#define REPLICATION_RECORD_H

#include "bits.h"
#include "object.h"

enum {
    RECORD_HEAD_BYTES = 64 + 3 * MAX_PARTS,

    COUNT_ORDER = 4, /* of the code for a message's count of records */

    /* What follows a record's gap: one bit for a change, and two for the others. */
    IS_CHANGE = 1,
    IS_ENTRY = 2,
    IS_REMOVAL = 0,
};

static inline uint32_t record_changed(const object *o, bool is_owner)
{
    return is_owner ? o->changed_for_owner : o->changed;
}

/* An entry, up to its place; and the rest of it. */
void record_put_identity(bits *b, const object *o, bool is_owner);
void record_put_values(bits *b, const schema *s, const object *o, bool is_owner);

/* The captures from `first` up to `end`. */
typedef struct record_span {
    uint32_t first;
    uint32_t end;
} record_span;

/* A change's fields: those that have changed after the capture `since`. It gives each `since` that
 * has the same ones. */
record_span record_put_changes(bits *b, const schema *s, const object *o, bool is_owner,
                               uint32_t since);

/* `place` is null for an object that has none. */
uint32_t record_digest(const schema *s, const object *o, bool is_owner, const orr_point *place);

#endif
