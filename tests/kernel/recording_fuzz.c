/* The decoders of saves and tapes. Each input is taken as it is, and as changes to valid ones. The
 * values in a save are trusted, so no frame runs on one that has been changed. */
#include "recording_sample.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct sample {
    uint8_t bytes[2048];
    size_t count;
} sample;

static sample valid_save, valid_tape;

static void insist(bool holds)
{
    if (!holds)
        abort();
}

static void keep_tape(void *user, const orr_milestone *milestone)
{
    (void)user;
    insist(valid_tape.count + milestone->tape.bytes <= sizeof valid_tape.bytes);
    if (milestone->tape.bytes)
        memcpy(valid_tape.bytes + valid_tape.count, milestone->tape.data, milestone->tape.bytes);
    valid_tape.count += milestone->tape.bytes;
}

static void ignore_line(void *user, orr_log_level level, const char *line)
{
    (void)user;
    (void)level;
    (void)line;
}

/* `bards` may be null. */
static orr_kernel *start(const orr_plugin *bards, const orr_recording **recording)
{
    const orr_kernel_options options = {sizeof options, .on_log = ignore_line,
                                        .on_milestone = valid_save.count ? NULL : keep_tape};
    orr_kernel *kernel = NULL;
    insist(orr_kernel_create(&options, &kernel) == ORR_OK);
    insist(orr_kernel_add_plugin(kernel, &crier_plugin) == ORR_OK);
    insist((!bards || orr_kernel_add_plugin(kernel, bards) == ORR_OK) &&
           orr_kernel_start(kernel) == ORR_OK);
    orr_context *orr = orr_kernel_context(kernel);
    *recording = orr->lookup(orr, ORR_RECORDING_ID, sizeof **recording);
    return kernel;
}

static void find_hero(void *found, const orr_block_view *view)
{
    if (strcmp(view->info->name, "heroes") == 0)
        *(hero **)found = view->block->rows;
}

static void make_samples(void)
{
    const orr_recording *recording = NULL;
    orr_kernel *kernel = start(&bard_plugin, &recording);
    orr_context *orr = orr_kernel_context(kernel);
    const orr_reflect *reflect = orr->lookup(orr, ORR_REFLECT_ID, sizeof *reflect);
    orr_save *save = NULL;
    hero *h = NULL;
    insist(orr_kernel_run(kernel, 4, ORR_RUN_FAST) == ORR_OK);
    insist(recording->capture(recording, &save) == ORR_OK);
    insist(recording->encode(recording, save, valid_save.bytes, sizeof valid_save.bytes,
                             &valid_save.count) == ORR_OK);
    insist(recording->release(recording, save) == ORR_OK);
    insist(reflect->blocks(reflect, find_hero, &h) == ORR_OK && h);
    insist(reflect->write(reflect, &h[0].bag, &h[1].bag, sizeof h->bag) == ORR_OK);
    insist(orr->post(orr, orr->callback(orr, "bard.hear"), &(gear){1, 2}, sizeof(gear)) == ORR_OK);
    insist(orr->post(orr, orr->callback(orr, "bard.ring"), "x", 1) == ORR_OK);
    insist(orr_kernel_begin_frame(kernel, &(int64_t){5}, NULL) == ORR_OK);
    insist(orr_kernel_end_frame(kernel) == ORR_OK);
    orr_kernel_destroy(kernel);
}

static sample changed(sample valid, const uint8_t *data, size_t size)
{
    for (size_t i = 0; i + 2 < size; i += 3)
        valid.bytes[(size_t)(data[i] | data[i + 1] << 8) % valid.count] = data[i + 2];
    return valid;
}

static uint64_t hash_of(const orr_recording *recording)
{
    orr_save *save = NULL;
    uint64_t hash = 0;
    insist(recording->capture(recording, &save) == ORR_OK &&
           recording->hash(recording, save, &hash) == ORR_OK);
    insist(recording->encode(recording, save, NULL, 0, &(size_t){0}) == ORR_LIMIT);
    insist(recording->release(recording, save) == ORR_OK);
    return hash;
}

static void load(const orr_recording *recording, const uint8_t *bytes, size_t count)
{
    const uint64_t before = hash_of(recording);
    const orr_status status = recording->load(recording, bytes, count);
    const uint64_t after = hash_of(recording);
    insist(status == ORR_OK || (status == ORR_INVALID && after == before));
}

static void play(const orr_recording *recording, orr_tape tape)
{
    const orr_status status = recording->play(recording, &tape, 8);
    insist(status == ORR_OK || status == ORR_INVALID);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!valid_save.count)
        make_samples();
    const orr_recording *recording = NULL;
    orr_kernel *kernel = start(size % 2 ? &bard_plugin : NULL, &recording);
    const sample save = changed(valid_save, data, size);
    const sample tape = changed(valid_tape, data, size);
    insist(recording->load(recording, valid_save.bytes, valid_save.count) == ORR_OK);
    play(recording, (orr_tape){tape.bytes, tape.count});
    play(recording, (orr_tape){data, size});
    load(recording, data, size);
    load(recording, save.bytes, save.count);
    orr_kernel_destroy(kernel);
    return 0;
}
