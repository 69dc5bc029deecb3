/* The state hash. It is taken over described values, never over memory, so padding, layout and
 * addresses do not reach it. Its parts are added up, so neither does the order of their making. */
#ifndef KERNEL_HASH_H
#define KERNEL_HASH_H

#include "block.h"
#include "list.h"

#include <orrery/reflect.h>

/* The finalizer of SplitMix64: every bit of the result depends on every bit of `value`. */
static inline uint64_t orr_hash_scramble(uint64_t value)
{
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

#define ORR_HASH_STEP UINT64_C(0x9e3779b97f4a7c15)

static inline uint64_t orr_hash_word(uint64_t hash, uint64_t word)
{
    return orr_hash_scramble(hash + ORR_HASH_STEP + word);
}

/* Continues `hash` over `bytes` of rows of `type`; over plain bytes, if that is null. */
uint64_t orr_hash_rows(const orr_list_heap *lists, uint64_t hash, const orr_type *type,
                       const void *rows, size_t bytes);

typedef struct orr_onlooker {
    orr_loose_end_visitor *visit;
    void *user;
} orr_onlooker;

/* Gives `hash`, once any onlooker has seen it. */
static inline uint64_t orr_hash_show(const orr_onlooker *onlooker, const char *plugin,
                                     const char *kind, const char *name, uint64_t hash)
{
    if (onlooker)
        onlooker->visit(onlooker->user,
                        &(orr_loose_end){sizeof(orr_loose_end), plugin, kind, name, hash});
    return hash;
}

/* The state's hash is the sum of these. */
uint64_t orr_hash_block_rows(const orr_list_heap *lists, uint64_t id, const orr_rows *rows);
uint64_t orr_hash_block(const orr_stored_block *block);
uint64_t orr_hash_loose_ends(const orr_kernel *kernel, const orr_onlooker *onlooker);

uint64_t orr_hash_state(const orr_kernel *kernel);

#endif
