/* The decoder of records/1. Each input is decoded as it is, and as changes to a valid encoding. */
#include "records_sample.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
    ROOM = 4
};

static orr_kernel *kernel;
static const orr_records *records;
static uint8_t valid[1024];
static size_t valid_bytes;

static void insist(bool holds)
{
    if (!holds)
        abort();
}

static void start(void)
{
    hero heroes[2];
    insist(orr_kernel_create(NULL, &kernel) == ORR_OK && orr_kernel_start(kernel) == ORR_OK);
    orr_context *orr = orr_kernel_context(kernel);
    records = orr->lookup(orr, ORR_RECORDS_ID, sizeof *records);
    insist(make_hero(orr, &heroes[0], 0) == ORR_OK && make_hero(orr, &heroes[1], 0) == ORR_OK);
    insist(records->encode(records, &hero_type, heroes, 2, valid, sizeof valid, &valid_bytes) ==
           ORR_OK);
}

/* What has been decoded can be encoded. */
static void decode(const uint8_t *data, size_t size, const orr_type *type)
{
    void *rows = malloc((size_t)ROOM * type->row_bytes);
    const orr_decoding to = {sizeof to, ROOM, rows, type, .drops_handles = size % 2};
    uint32_t count = 0;
    size_t bytes = 0;
    const orr_status status = records->decode(records, data, size, &to, &count);
    insist(status == ORR_OK || status == ORR_INVALID || status == ORR_LIMIT);
    insist(status != ORR_OK ||
           records->encode(records, type, rows, count, NULL, 0, &bytes) == ORR_LIMIT);
    free(rows);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!kernel)
        start();
    uint8_t *changed = malloc(valid_bytes);
    insist(changed);
    memcpy(changed, valid, valid_bytes);
    for (size_t i = 0; i + 2 < size; i += 3)
        changed[(size_t)(data[i] | data[i + 1] << 8) % valid_bytes] = data[i + 2];
    decode(data, size, &later_hero_type);
    decode(changed, valid_bytes, &hero_type);
    decode(changed, valid_bytes, &later_hero_type);
    free(changed);

    /* A frame lets go of the lists. */
    insist(orr_kernel_run(kernel, 1, ORR_RUN_FAST) == ORR_OK);
    return 0;
}
