#include "recorder.h"

#include "cast.h"
#include "kernel.h"
#include "load.h"
#include "save.h"
#include "tape.h"
#include "text.h"

#include <inttypes.h>
#include <stdlib.h>

static bool has_journal(const orr_kernel *kernel)
{
    return kernel->recorder.journal->slot.is_available && !kernel->options.is_trial;
}

bool orr_recorder_is_on(const orr_kernel *kernel)
{
    return kernel->recorder.is_wanted && !kernel->recorder.is_playing;
}

void orr_recorder_end_chapter(orr_kernel *kernel)
{
    kernel->recorder.is_wanted = has_journal(kernel) || kernel->options.on_milestone;
    kernel->recorder.is_outdated = true;
}

/* What the frames that were played have staged is not to leave with the next. An interval that the
 * config has changed since the save is meant. */
static void go_live(orr_kernel *kernel)
{
    orr_kernel *before = orr_guard_enter(kernel);
    if (kernel->recorder.configured_ns != kernel->roster->settings.interval)
        kernel->clock.interval_ns = kernel->roster->settings.interval;
    if (orr_block_drop_caches(kernel) != ORR_OK)
        orr_log_failure(kernel);
    orr_snapshot_tell_restored(kernel);
    if (kernel->recorder.lost_work)
        orr_log_write(&kernel->host.context, ORR_LOG_WARNING,
                      "%" PRIu64 " posts and pieces of deferred work are dropped, as no plugin has "
                      "their callbacks now",
                      kernel->recorder.lost_work);
    kernel->recorder.lost_work = 0;
    kernel->recorder.has_loaded = false;
    orr_guard_leave(before);
}

orr_status orr_recorder_resume(orr_kernel *kernel, const void *save, size_t bytes)
{
    orr_recorder *recorder = &kernel->recorder;
    if (save)
        return orr_load_save(kernel, (orr_source){save, bytes});
    if (!has_journal(kernel))
        return ORR_OK;
    recorder->is_attending = recorder->may_load = true;
    const orr_status status = recorder->journal->resume(recorder->journal);
    recorder->is_attending = false;
    if (status == ORR_OK && recorder->has_loaded)
        go_live(kernel);
    return status;
}

/* The host goes first, as the journal may put the state back. */
static void tell(orr_kernel *kernel, orr_juncture juncture, orr_tape tape)
{
    orr_recorder *recorder = &kernel->recorder;
    const orr_milestone milestone = {sizeof milestone, juncture, tape};
    const orr_saved_error saved = orr_error_save();
    recorder->is_attending = true;
    recorder->may_load = false;
    if (kernel->options.on_milestone)
        kernel->options.on_milestone(kernel->options.user, &milestone);
    recorder->may_load = juncture == ORR_AFTER_STEP && !kernel->frames.is_dispatching;
    if (has_journal(kernel) && recorder->journal->attend(recorder->journal, &milestone) != ORR_OK)
        orr_log_failure(kernel);
    recorder->is_attending = false;
    if (recorder->has_loaded && kernel->stage == ORR_KERNEL_STARTED)
        go_live(kernel);
    orr_error_restore(&saved);
}

void orr_recorder_tell(orr_kernel *kernel, orr_juncture juncture)
{
    orr_recorder *recorder = &kernel->recorder;
    if (!orr_recorder_is_on(kernel) || recorder->is_attending ||
        kernel->stage != ORR_KERNEL_STARTED)
        return;
    orr_tape_add_interval(kernel);

    /* The state is no longer where this tape leads, so nobody is to take its hash for that. */
    const bool is_cut_off = recorder->is_outdated || recorder->has_gap;
    if (!is_cut_off)
        tell(kernel, juncture, (orr_tape){recorder->tape.bytes, recorder->tape.used});
    recorder->tape.used = 0;
    if ((recorder->is_outdated || recorder->has_gap) && juncture != ORR_BEFORE_CHANGE &&
        kernel->stage == ORR_KERNEL_STARTED) {
        recorder->is_outdated = recorder->has_gap = false;
        recorder->interval_ns = kernel->clock.interval_ns;
        tell(kernel, ORR_NEW_CHAPTER, (orr_tape){0});
        if (juncture == ORR_RUN_ENDS)
            tell(kernel, juncture, (orr_tape){0});
    }
}

orr_status orr_recorder_read_asset(orr_kernel *kernel, const char *path, size_t max_bytes,
                                   char **text)
{
    orr_recorder *recorder = &kernel->recorder;
    *text = NULL;
    orr_status status = orr_text_read(path, max_bytes, text);
    const orr_saved_error saved = orr_error_save();
    orr_trap_lock(&recorder->tap_lock);
    const char *chosen = recorder->tap ? recorder->tap(recorder->tap_user, path, *text) : *text;
    orr_error_restore(&saved);
    if (chosen != *text) {
        char *copy = chosen ? strdup(chosen) : NULL;
        free(*text);
        status = (*text = copy) ? ORR_OK
                 : chosen       ? ORR_OUT_OF_MEMORY()
                          : ORR_FAIL(ORR_INVALID, "%.500s: the record has no such file", path);
    }
    orr_trap_unlock(&recorder->tap_lock);
    return status;
}

/* The interface. */

static orr_kernel *kernel_of(const orr_recording *recording)
{
    return orr_kernel_of(recording->slot.provider);
}

static orr_status show_cast(const orr_recording *recording, orr_cast_visitor *visit_member,
                            orr_assignment_visitor *visit_setting, void *user)
{
    ORR_TRY(orr_kernel_check_thread(kernel_of(recording), "ask for the cast"));
    return orr_cast_show(kernel_of(recording), visit_member, visit_setting, user);
}

static orr_status capture(const orr_recording *recording, orr_save **save)
{
    orr_kernel *kernel = kernel_of(recording);
    ORR_TRY(orr_frame_check_between(kernel, "a save"));
    orr_kernel *before = orr_guard_enter(kernel);
    const orr_status status = orr_save_capture(kernel, save);
    orr_guard_leave(before);
    return status;
}

static orr_status encode(const orr_recording *recording, const orr_save *save, void *to,
                         size_t room, size_t *bytes)
{
    (void)recording;
    return save ? orr_save_encode(save, to, room, bytes) : ORR_FAIL(ORR_GONE, "the save is null");
}

static orr_status hash(const orr_recording *recording, const orr_save *save, uint64_t *result)
{
    (void)recording;
    if (!save)
        return ORR_FAIL(ORR_GONE, "the save is null");
    *result = orr_save_hash(save);
    return ORR_OK;
}

static orr_status release(const orr_recording *recording, orr_save *save)
{
    (void)recording;
    orr_save_release(save);
    return ORR_OK;
}

static orr_status check_may_load(const orr_kernel *kernel, const char *what)
{
    ORR_TRY(orr_frame_check_between(kernel, what));
    if (kernel->frames.is_dispatching ||
        (kernel->recorder.is_attending && !kernel->recorder.may_load))
        return ORR_FAIL(ORR_WRONG_PHASE, "%s is for the host, and for a journal after a step",
                        what);
    return ORR_OK;
}

static orr_status load(const orr_recording *recording, const void *save, size_t bytes)
{
    orr_kernel *kernel = kernel_of(recording);
    ORR_TRY(check_may_load(kernel, "loading a save"));
    orr_kernel *before = orr_guard_enter(kernel);
    const orr_status status = orr_load_save(kernel, (orr_source){save, bytes});
    orr_guard_leave(before);
    ORR_TRY(status);
    kernel->recorder.has_loaded = kernel->recorder.is_attending;
    orr_recorder_end_chapter(kernel);
    return ORR_OK;
}

static orr_status play(const orr_recording *recording, orr_tape *tape, uint64_t last_frame)
{
    orr_kernel *kernel = kernel_of(recording);
    ORR_TRY(check_may_load(kernel, "playing a tape"));
    if (!kernel->scopes.open_count)
        return ORR_FAIL(ORR_WRONG_PHASE, "a tape goes on from a save; load that first");
    orr_recorder_end_chapter(kernel);
    return orr_tape_play(kernel, tape, last_frame);
}

static orr_status tap_assets(const orr_recording *recording, orr_asset_tap *tap, void *user)
{
    orr_recorder *recorder = &kernel_of(recording)->recorder;
    orr_trap_lock(&recorder->tap_lock);
    const bool is_taken = tap && recorder->tap;
    if (!is_taken) {
        recorder->tap = tap;
        recorder->tap_user = user;
    }
    orr_trap_unlock(&recorder->tap_lock);
    return is_taken
               ? ORR_FAIL(ORR_REFUSED,
                          "the assets are tapped already; there is one tap, which a journal takes")
               : ORR_OK;
}

static orr_status is_playing(const orr_recording *recording, bool *answer)
{
    *answer = kernel_of(recording)->recorder.is_playing;
    return ORR_OK;
}

const orr_recording orr_recorder_interface = {
    .cast = show_cast,
    .capture = capture,
    .encode = encode,
    .hash = hash,
    .release = release,
    .load = load,
    .play = play,
    .tap_assets = tap_assets,
    .is_playing = is_playing,
};
