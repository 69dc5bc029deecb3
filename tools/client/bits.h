/* The codes of snapshots and updates. Past the end, or after a bad code, all is zero. */
#ifndef CLIENT_BITS_H
#define CLIENT_BITS_H

#include "wire.h"

typedef struct bit_reader {
    wire_reader *source; /* which says whether it has failed */
    uint64_t held;
    uint32_t held_count;
} bit_reader;

static inline void bits_fail(bit_reader *b)
{
    wire_fail(b->source);
    *b = (bit_reader){.source = b->source};
}

static inline bool bits_have_failed(const bit_reader *b)
{
    return b->source->has_failed;
}

static inline uint64_t bits_left(const bit_reader *b)
{
    return (uint64_t)b->source->count * 8 + b->held_count;
}

/* b(count), for at most 32. */
static inline uint32_t bits_get(bit_reader *b, uint32_t count)
{
    if (count > b->held_count) {
        wire_reader *r = b->source;
        for (; b->held_count <= 56 && r->count; r->count--, b->held_count += 8)
            b->held |= (uint64_t)*r->bytes++ << b->held_count;
        if (count > b->held_count) {
            bits_fail(b);
            return 0;
        }
    }
    const uint64_t value = b->held & ((UINT64_C(1) << count) - 1);
    b->held >>= count;
    b->held_count -= count;
    return (uint32_t)value;
}

/* The same, for at most 64. */
static inline uint64_t bits_get_long(bit_reader *b, uint32_t count)
{
    const uint64_t low = bits_get(b, count < 32 ? count : 32);
    return count > 32 ? low | (uint64_t)bits_get(b, count - 32) << 32 : low;
}

/* g(order) */
static inline uint32_t bits_get_golomb(bit_reader *b, uint32_t order)
{
    uint32_t length = order;
    while (!bits_get(b, 1)) {
        if (++length > 31) {
            bits_fail(b);
            return 0;
        }
    }
    return bits_get(b, length) + (UINT32_C(1) << length) - (UINT32_C(1) << order);
}

/* w */
static inline uint64_t bits_get_wide(bit_reader *b)
{
    if (!bits_get(b, 1))
        return 0;
    const uint32_t length = bits_get(b, 6);
    return bits_get_long(b, length) + (UINT64_C(1) << length);
}

/* ±, in two's complement, so that sums wrap. */
static inline uint64_t bits_signed(uint64_t code)
{
    return code & 1 ? ~(code >> 1) : code >> 1;
}

#endif
