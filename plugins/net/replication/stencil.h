/* All who do not own an entity are told of it in the same bits. So the first client of a capture
 * has them encoded, and the rest get a copy. That matters most when the server is short of time:
 * clients then acknowledge late, and are sent whole entries over and over. */
#ifndef REPLICATION_STENCIL_H
#define REPLICATION_STENCIL_H

#include "record.h"

enum {
    STENCILS = 4096,    /* ids that are a multiple of this apart take turns */
    STENCIL_WORDS = 11, /* of BITS_AT_ONCE; a longer entry is always encoded */
};

typedef struct stencil {
    uint32_t id;
    uint32_t capture;
    uint32_t entry_count; /* of bits, here and below; 0 if there are none yet */
    uint32_t changes_count;
    record_span span; /* for which `changes` holds */
    uint64_t changes;
    uint64_t entry[STENCIL_WORDS];
} stencil;

static inline stencil *stencil_for(stencil *all, uint32_t id, uint32_t capture)
{
    stencil *s = &all[id % STENCILS];
    if (s->id != id || s->capture != capture) {
        s->id = id;
        s->capture = capture;
        s->entry_count = s->changes_count = 0;
    }
    return s;
}

_Static_assert(STENCIL_WORDS * sizeof(uint64_t) < RECORD_HEAD_BYTES, "a copy reserves no room");

/* Each `keep` takes what `b` has from the bit `start` on. Each `put` is false if it has nothing. */

static inline void stencil_keep_entry(stencil *s, const bits *b, size_t start)
{
    const size_t count = b->count - start;
    if (b->memory.has_failed || count > STENCIL_WORDS * BITS_AT_ONCE)
        return;
    s->entry_count = (uint32_t)count;
    for (size_t at = 0; at < count; at += BITS_AT_ONCE)
        s->entry[at / BITS_AT_ONCE] = bits_peek(b, start + at);
}

static inline bool stencil_put_entry(const stencil *s, bits *b)
{
    const uint64_t *word = s->entry;
    for (size_t at = 0; at < s->entry_count; at += BITS_AT_ONCE)
        bits_put(b, *word++, bits_piece(s->entry_count - at));
    return s->entry_count;
}

static inline void stencil_keep_changes(stencil *s, const bits *b, size_t start, record_span span)
{
    if (b->memory.has_failed || b->count - start > BITS_AT_ONCE)
        return;
    s->changes_count = (uint32_t)(b->count - start);
    s->changes = bits_peek(b, start);
    s->span = span;
}

static inline bool stencil_put_changes(const stencil *s, bits *b, uint32_t since)
{
    if (!s->changes_count || since < s->span.first || since >= s->span.end)
        return false;
    bits_put(b, s->changes, s->changes_count);
    return true;
}

#endif
