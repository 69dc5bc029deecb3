/* Saves and tapes for a test. Their bytes last until it ends. */
#ifndef TESTS_RECORDING_RIG_H
#define TESTS_RECORDING_RIG_H

#include "rig.h"

#define SWITCH(assignment) ORR_EDIT(ORR_EDIT_SET, .text = "plugins." assignment)

typedef struct saved {
    char *bytes;
    size_t count;
} saved;

static inline const orr_recording *recording_of(rig *of)
{
    return RIG_LOOKUP(of, orr_recording, ORR_RECORDING_ID);
}

static inline saved encode_save(rig *of, const orr_save *save)
{
    const orr_recording *recording = recording_of(of);
    saved made = {0};
    ASSERT_FAILS(recording->encode(recording, save, NULL, 0, &made.count), ORR_LIMIT, "room for 0");
    made.bytes = (char *)scratch_text("%*s", (int)made.count, "");
    ASSERT_OK(recording->encode(recording, save, made.bytes, made.count, &made.count));
    return made;
}

static inline saved save_of(rig *of)
{
    orr_save *save = NULL;
    ASSERT_OK(recording_of(of)->capture(recording_of(of), &save));
    const saved made = encode_save(of, save);
    ASSERT_OK(recording_of(of)->release(recording_of(of), save));
    return made;
}

static inline orr_status load_into(rig *into, saved save)
{
    return recording_of(into)->load(recording_of(into), save.bytes, save.count);
}

static inline rig *resume(saved save, const char *config, const orr_plugin *const *plugins)
{
    rig *fresh = rig_create(plugins);
    ASSERT_OK(orr_kernel_read_config(fresh->kernel, scratch_write("resumed.ini", config)));
    ASSERT_OK(orr_kernel_start_from(fresh->kernel, save.bytes, save.count));
    return fresh;
}

/* Stops a kernel, and goes on in a fresh one. */
static inline rig *restart(rig *old, const char *config, const orr_plugin *const *plugins)
{
    const saved save = save_of(old);
    rig_stop(old);
    return resume(save, config, plugins);
}

static inline void assert_in_step(rig *one, rig *other, int frames)
{
    for (int i = 0; i <= frames; i++) {
        rig_frames(one, i > 0);
        rig_frames(other, i > 0);
        cr_assert(rig_hash(one) == rig_hash(other), "they differ after %d frames, in frame %d", i,
                  (int)one->orr->frame->id);
    }
}

/* What `scribe` has heard: the latest chapter's tape, and a digit for each juncture. */
static char taped[8192];
static size_t taped_count;
static char junctures[512];

static inline orr_status attend(const orr_journal *unused, const orr_milestone *milestone)
{
    (void)unused;
    junctures[strlen(junctures) % (sizeof junctures - 1)] = (char)('0' + milestone->juncture);
    taped_count = milestone->juncture == ORR_NEW_CHAPTER ? 0 : taped_count;
    cr_assert(taped_count + milestone->tape.bytes <= sizeof taped);
    if (milestone->tape.bytes)
        memcpy(taped + taped_count, milestone->tape.data, milestone->tape.bytes);
    taped_count += milestone->tape.bytes;
    return ORR_OK;
}

static inline orr_status resume_nothing(const orr_journal *unused)
{
    (void)unused;
    return ORR_OK;
}

static orr_journal scribe_functions = {.resume = resume_nothing, .attend = attend};
static const orr_plugin scribe = {
    ORR_PLUGIN_HEAD, .name = "scribe", .flags = ORR_PLUGIN_OBSERVER,
    .provides =
        ORR_TABLE(orr_provide, ORR_PROVIDE(scribe_functions, ORR_JOURNAL_ID, .always = true))};

static inline void play_all(rig *on)
{
    orr_tape tape = {taped, taped_count};
    ASSERT_OK(recording_of(on)->play(recording_of(on), &tape, ORR_FOREVER));
    cr_assert(tape.bytes == 0);
}

#endif
