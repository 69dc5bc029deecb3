#include "hash.h"

#include "backlog.h"
#include "kernel.h"
#include "name.h"

#include <math.h>
#include <string.h>

static uint64_t hash_bytes(uint64_t hash, const char *bytes, size_t count)
{
    hash = orr_hash_word(hash, count);
    for (size_t at = 0; at < count; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, count - at < sizeof word ? count - at : sizeof word);
        hash = orr_hash_word(hash, word);
    }
    return hash;
}

/* Compilers disagree on which NaN an operation gives, so all count as one. */
static uint64_t real_bits(double real)
{
    uint64_t bits = UINT64_MAX;
    if (!isnan(real))
        memcpy(&bits, &real, sizeof bits);
    return bits;
}

/* The first `bytes` of a word. At a constant size a copy is a plain load. */
static inline uint64_t load_word(const void *value, uint32_t bytes)
{
    uint64_t word = 0;
    if (bytes == 1)
        memcpy(&word, value, 1);
    else if (bytes == 2)
        memcpy(&word, value, 2);
    else if (bytes == 4)
        memcpy(&word, value, 4);
    else
        memcpy(&word, value, 8);
    return word;
}

/* For the kinds whose value is more, or less, than their bits. */
static uint64_t hash_meaning(const orr_list_heap *lists, uint64_t hash, const orr_field *field,
                             const void *value)
{
    switch (field->kind) {
    case ORR_F32:
        return orr_hash_word(hash, real_bits((double)*(const float *)value));
    case ORR_F64:
        return orr_hash_word(hash, real_bits(*(const double *)value));
    case ORR_CHAR:
        return hash_bytes(hash, value, strnlen(value, field->bytes));
    case ORR_STRUCT:
        return orr_hash_rows(lists, hash, field->type, value, field->type->row_bytes);
    default: {
        const orr_list list = *(const orr_list *)value;
        const void *items = orr_list_find(lists, list);
        return orr_hash_rows(lists, hash, field->type, items, items ? list.bytes : 0);
    }
    }
}

/* A sum in which each value has a key of its own, so that none waits for the one before. */
static inline uint64_t hash_bits(uint64_t key, orr_strided values, size_t count, uint32_t bytes)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++, key += ORR_HASH_STEP)
        sum += orr_hash_scramble(key ^ load_word(values.first + i * values.stride, bytes));
    return sum;
}

static uint64_t hash_field(const orr_list_heap *lists, const orr_field *field, orr_strided values,
                           size_t rows)
{
    const orr_kind kind = field->kind;
    const bool is_bits = kind < ORR_CHAR && kind != ORR_F32 && kind != ORR_F64;
    const uint32_t bytes = kind == ORR_CHAR ? field->bytes : orr_type_value_bytes(field);
    uint64_t hash = orr_name_hash(ORR_NAME_HASH, field->name);
    for (uint32_t at = 0; at < field->bytes; at += bytes) {
        const orr_strided column = orr_strided_within(values, at);
        if (is_bits)
            hash = hash_bits(orr_hash_word(hash, rows), column, rows, bytes);
        for (size_t row = 0; !is_bits && row < rows; row++)
            hash = hash_meaning(lists, hash, field, orr_strided_skip(column, row).first);
    }
    return hash;
}

uint64_t orr_hash_rows(const orr_list_heap *lists, uint64_t hash, const orr_type *type,
                       const void *rows, size_t bytes)
{
    if (!type || bytes == 0)
        return hash_bytes(hash, rows, bytes);
    uint64_t sum = 0;
    ORR_EACH_ENTRY (orr_field, field, type->fields) {
        const orr_strided values = {(char *)rows + field->offset, type->row_bytes};
        sum += hash_field(lists, field, values, bytes / type->row_bytes);
    }
    return orr_hash_word(hash, sum);
}

uint64_t orr_hash_block_rows(const orr_list_heap *lists, uint64_t id, const orr_rows *rows)
{
    uint64_t sum = 0;
    if (rows->view.count == 0)
        return 0;
    ORR_EACH_ENTRY (orr_field, field, orr_type_checked(rows->info.type)->declared->fields)
        sum += hash_field(lists, field, orr_rows_values(rows, field), rows->view.count);
    return orr_hash_word(id, sum);
}

uint64_t orr_hash_block(const orr_stored_block *block)
{
    return orr_block_is_hashed(block)
               ? orr_hash_block_rows(&block->claim.owner->kernel->lists, block->id, &block->rows)
               : 0;
}

static uint64_t hash_time(const orr_kernel *kernel)
{
    const orr_scope_stack *scopes = &kernel->scopes;
    uint64_t hash = orr_hash_word(0, (uint64_t)kernel->settings.seed);
    hash = orr_hash_word(hash, kernel->frame.id);
    hash = orr_hash_word(hash, (uint64_t)kernel->frame.time_ns);
    hash = orr_hash_word(hash, (uint64_t)kernel->clock.interval_ns);
    for (orr_scope scope = 0; scope < scopes->open_count; scope++) {
        hash = orr_hash_word(hash, (uint64_t)scopes->time_ns[scope]);
        hash = orr_hash_word(hash, scopes->paused[scope]);
    }
    return hash;
}

uint64_t orr_hash_loose_ends(const orr_kernel *kernel, const orr_onlooker *onlooker)
{
    uint64_t sum = orr_hash_show(onlooker, kernel->host.name, "time", "", hash_time(kernel));
    ORR_EACH (const orr_instance, instance, kernel->every_instance) {
        const orr_life life = orr_life_of(instance);
        const uint64_t drawn = orr_hash_word(instance->context.id, life.random_draws);
        if (!orr_instance_is_observer(instance) && (life.random_draws || life.owed_ns))
            sum += orr_hash_show(onlooker, instance->name, "random stream", "",
                                 orr_hash_word(drawn, (uint64_t)life.owed_ns));
    }
    sum += orr_backlog_hash(kernel, onlooker);
    sum += orr_post_hash(kernel, onlooker);
    return sum + orr_hook_hash(kernel, onlooker);
}

uint64_t orr_hash_state(const orr_kernel *kernel)
{
    uint64_t sum = orr_hash_loose_ends(kernel, NULL);
    ORR_EACH (const orr_stored_block, block, kernel->blocks.first)
        sum += orr_hash_block(block);
    return sum;
}
