#include "row.h"

#include "fnv.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    QUICKEST_LEVEL = 1
};

const char entry_no_memory[] = "there is no memory for it";
const char entry_too_large[] = "it has more than 4 GiB";

static const char *replace_bytes(entry *e, void *bytes, size_t result)
{
    if (ZSTD_isError(result)) {
        free(bytes);
        return ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation
                   ? entry_no_memory
                   : ZSTD_getErrorName(result);
    }
    free(e->bytes);
    e->bytes = bytes;
    e->count = result;
    return NULL;
}

const char *entry_pack(entry *e)
{
    if (e->count > MAX_UNPACKED_BYTES)
        return entry_too_large;
    const size_t room = ZSTD_compressBound(e->count);
    ZSTD_CCtx *packer = ZSTD_createCCtx();
    void *packed = packer ? malloc(room) : NULL;
    const char *fault = entry_no_memory;
    if (packed) {
        ZSTD_CCtx_setParameter(packer, ZSTD_c_compressionLevel, QUICKEST_LEVEL);
        ZSTD_CCtx_setParameter(packer, ZSTD_c_checksumFlag, true);
        fault = replace_bytes(e, packed, ZSTD_compress2(packer, packed, room, e->bytes, e->count));
    }
    ZSTD_freeCCtx(packer);
    return fault || e->count <= MAX_PACKED_BYTES ? fault
                                                 : "it has more than 1 GB once it is packed";
}

const char *entry_unpack(entry *e)
{
    const unsigned long long room = ZSTD_getFrameContentSize(e->bytes, e->count);
    if (room == ZSTD_CONTENTSIZE_ERROR || room == ZSTD_CONTENTSIZE_UNKNOWN)
        return "it does not begin as zstd's do";
    if (room > MAX_UNPACKED_BYTES)
        return entry_too_large;
    void *plain = malloc(room + 1);
    return plain ? replace_bytes(e, plain, ZSTD_decompress(plain, room, e->bytes, e->count))
                 : entry_no_memory;
}

static uint64_t sum_numbers(const uint64_t *numbers, size_t count)
{
    uint64_t sum = FNV_64_START;
    for (size_t i = 0; i < count; i++)
        for (int shift = 0; shift < 64; shift += 8)
            sum = fnv_64(sum, &(uint8_t){(uint8_t)(numbers[i] >> shift)}, 1);
    return sum;
}

uint64_t entry_sum(const entry *e)
{
    const uint64_t numbers[] = {(uint64_t)e->id, (uint64_t)e->chapter, e->kind,
                                e->frame,        (uint64_t)e->time_ns, e->hash};
    return sum_numbers(numbers, sizeof numbers / sizeof *numbers);
}

uint64_t fact_sum(const fact *f, int64_t chapter)
{
    const uint64_t numbers[] = {(uint64_t)chapter, f->kind};
    const uint64_t sum = fnv_64(sum_numbers(numbers, 2), f->name, strlen(f->name) + 1);
    return f->value ? fnv_64(sum, f->value, strlen(f->value) + 1) : sum;
}

fact *fact_add(fact **list, fact_kind kind, const char *name, size_t name_bytes, const char *value)
{
    const size_t value_bytes = value ? strlen(value) + 1 : 0;
    fact *made = malloc(sizeof *made + name_bytes + 1 + value_bytes);
    if (!made)
        return NULL;
    *made = (fact){.next = *list, .kind = kind, .build_file = -1};
    memcpy(made->name, name, name_bytes);
    made->name[name_bytes] = '\0';
    if (value)
        made->value = memcpy(made->name + name_bytes + 1, value, value_bytes);
    return *list = made;
}

fact *fact_find(fact *list, fact_kind kind, const char *name)
{
    while (list && (list->kind != kind || strcmp(list->name, name) != 0))
        list = list->next;
    return list;
}

const char *fact_give_file(void *list, const char *path, const char *text)
{
    const fact *file = fact_find(list, FACT_FILE, path);
    return file ? file->value : text;
}

bool fact_has_value(const fact *f, const char *value)
{
    return f->value && value ? strcmp(f->value, value) == 0 : f->value == value;
}

void fact_free_all(fact **list)
{
    while (*list) {
        fact *first = *list;
        *list = first->next;
        if (first->build_file >= 0)
            close(first->build_file);
        free(first);
    }
}
