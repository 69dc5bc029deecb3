/* The codes of ../protocol.md#bits, for writing. */
#ifndef REPLICATION_BITS_H
#define REPLICATION_BITS_H

#include "wire.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "whole words are stored as they lie");

enum {
    BITS_AT_ONCE = 56
};

typedef struct bits {
    wire_writer memory; /* whose own count stays 0 */
    size_t count;
} bits;

static inline void bits_clear(bits *b)
{
    wire_clear(&b->memory);
    b->count = 0;
}

/* Nothing below checks for room, so this comes first. */
static inline bool bits_reserve(bits *b, size_t bytes)
{
    return wire_reserve(&b->memory, b->count / 8 + bytes + 2 * sizeof(uint64_t));
}

/* At most BITS_AT_ONCE, and `value` has no more. */
static inline void bits_put(bits *b, uint64_t value, unsigned count)
{
    uint8_t *at = b->memory.bytes + b->count / 8;
    const unsigned used = b->count % 8;
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): a new byte is masked. */
    const uint64_t word = (*at & ((1U << used) - 1)) | value << used;
    b->count += count;
    memcpy(at, &word, sizeof word);
}

static inline void bits_put_64(bits *b, uint64_t value, unsigned count)
{
    bits_put(b, (uint32_t)value, count < 32 ? count : 32);
    if (count > 32)
        bits_put(b, value >> 32, count - 32);
}

/* Of a value that is not 0. */
static inline unsigned bits_log(uint64_t value)
{
    return 63 - (unsigned)__builtin_clzll(value);
}

static inline uint64_t bits_fold_sign(int64_t value)
{
    return (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0);
}

/* g(order), of a value below 2^27. */
static inline void bits_put_g(bits *b, uint64_t value, unsigned order)
{
    const uint64_t biased = value + (UINT64_C(1) << order);
    const unsigned log = bits_log(biased);
    const uint64_t rest = biased ^ UINT64_C(1) << log;
    bits_put(b, (rest << 1 | 1) << (log - order), 2 * log - order + 1);
}

static inline void bits_put_w(bits *b, uint64_t value)
{
    if (!value) {
        bits_put(b, 0, 1);
        return;
    }
    const unsigned log = bits_log(value);
    bits_put(b, log << 1 | 1, 7);
    bits_put_64(b, value ^ UINT64_C(1) << log, log);
}

/* How many of those that are left can be moved at once. */
static inline unsigned bits_piece(size_t left)
{
    return left < BITS_AT_ONCE ? (unsigned)left : BITS_AT_ONCE;
}

/* A piece of what has been put, from the bit `at` on. */
static inline uint64_t bits_peek(const bits *b, size_t at)
{
    uint64_t word;
    memcpy(&word, b->memory.bytes + at / 8, sizeof word);
    return word >> at % 8 & ((UINT64_C(1) << bits_piece(b->count - at)) - 1);
}

/* Copies the bits of another. */
static inline void bits_append(bits *b, const bits *more)
{
    b->memory.has_failed |= more->memory.has_failed;
    if (!bits_reserve(b, more->count / 8))
        return;
    for (size_t at = 0; at < more->count; at += BITS_AT_ONCE)
        bits_put(b, bits_peek(more, at), bits_piece(more->count - at));
}

static inline size_t bits_bytes(const bits *b)
{
    return (b->count + 7) / 8;
}

#endif
