#include "recall.h"

#include "move.h"
#include "record.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FILE_BYTES = 1 << 30
};

typedef struct recall {
    journal_self *self;
    archive *archive;
    entry entry;
    fact *facts;
    int64_t goal_ns;
} recall;

static orr_status check_read(const recall *r, orr_status status)
{
    orr_context *orr = r->self->orr;
    return status == ORR_OK ? ORR_OK : orr->fail(orr, status, "%s", r->archive->error);
}

static orr_status play_tape(const recall *r)
{
    const orr_recording *recording = r->self->recording;
    const orr_frame *frame = r->self->orr->frame;
    orr_tape tape = {r->entry.bytes, r->entry.count};
    while (tape.bytes && frame->time_ns < r->goal_ns)
        ORR_TRY(recording->play(recording, &tape, frame->id + 1));
    if (tape.bytes || frame->id == r->entry.frame)
        return ORR_OK;
    return r->self->orr->fail(r->self->orr, ORR_INVALID, "it is damaged: some frames are missing");
}

/* Tapes of a later chapter are of no use, as a kill came before their snapshot was written. */
static orr_status load_and_play(recall *r)
{
    orr_context *orr = r->self->orr;
    const orr_recording *recording = r->self->recording;
    const int64_t chapter = r->entry.chapter;
    orr_status status = recording->load(recording, r->entry.bytes, r->entry.count);
    while (status == ORR_OK && orr->frame->time_ns < r->goal_ns) {
        ORR_TRY(check_read(r, archive_next(r->archive, r->entry.id, &r->entry)));
        if (r->entry.kind == ENTRY_NONE || r->entry.chapter != chapter)
            return ORR_OK;
        status = r->entry.kind == ENTRY_TAPE ? play_tape(r) : ORR_OK;
    }
    return check_read(
        r, status == ORR_OK ? ORR_OK : archive_fail(r->archive, status, "%s", orr->error(orr)));
}

static void note_changed_files(const recall *r)
{
    orr_context *orr = r->self->orr;
    const orr_assets *assets = r->self->assets;
    for (const fact *f = r->facts; f; f = f->next) {
        char *text = NULL;
        if (f->kind != FACT_FILE || !f->value)
            continue;
        const orr_status status = assets->read_text(assets, f->name, MAX_FILE_BYTES, &text);
        if (!fact_has_value(f, text))
            orr->log(orr, ORR_LOG_WARNING,
                     "%s has %s since it was read. What came of it stays as it was saved, until "
                     "it is loaded again",
                     f->name, status == ORR_OK ? "changed" : "gone");
        assets->release(assets, text);
    }
}

static bool has_owner_in(const fact *cast, const fact *setting)
{
    const size_t length = strcspn(setting->name, ".");
    while (cast && (cast->kind > FACT_PAUSED_BUILD || strlen(cast->name) != length ||
                    memcmp(cast->name, setting->name, length) != 0))
        cast = cast->next;
    return cast;
}

static void note_change(const recall *r, const fact *f, const char *was, const char *is)
{
    orr_context *orr = r->self->orr;
    orr->log(orr, f->kind == FACT_SETTING ? ORR_LOG_WARNING : ORR_LOG_INFO,
             "the state was saved with %s%s = %s, and goes on with %s",
             f->kind == FACT_SETTING ? "" : "the build ", f->name, was, is);
}

static void note_changed_cast(const recall *r, fact *cast)
{
    static const char unset[] = "its default";
    for (const fact *f = cast; f; f = f->next) {
        const fact *was = fact_find(r->facts, f->kind, f->name);
        if (was ? !fact_has_value(was, f->value)
                : f->kind == FACT_SETTING && has_owner_in(r->facts, f))
            note_change(r, f, was ? was->value : unset, f->value);
    }
    for (const fact *f = r->facts; f; f = f->next)
        if (f->kind == FACT_SETTING && !fact_find(cast, f->kind, f->name) && has_owner_in(cast, f))
            note_change(r, f, f->value, unset);
}

/* It goes on from the snapshot in `r->entry`. */
static orr_status run(recall *r, bool is_resume)
{
    const orr_recording *recording = r->self->recording;
    ORR_TRY(check_read(r, archive_facts(r->archive, r->entry.chapter, &r->facts)));
    recording->tap_assets(recording, NULL, NULL);
    fact *cast = NULL;
    record_list_cast(r->self, false, &cast);
    move_follow(&r->facts, cast, is_resume ? &r->self->shelf : NULL);
    if (is_resume)
        note_changed_files(r);
    note_changed_cast(r, cast);
    fact_free_all(&cast);
    recording->tap_assets(recording, fact_give_file, r->facts);
    const orr_status status = load_and_play(r);
    recording->tap_assets(recording, NULL, NULL);
    recording->tap_assets(recording, shelf_note, &r->self->shelf);
    return status;
}

static orr_status finish(recall *r, orr_status status)
{
    free(r->entry.bytes);
    fact_free_all(&r->facts);
    return status;
}

orr_status recall_latest(journal_self *self)
{
    orr_context *orr = self->orr;
    recall r = {self, &self->store.archive, .goal_ns = INT64_MAX};
    orr_status status =
        check_read(&r, archive_last_snapshot(r.archive, UINT64_MAX, INT64_MAX, &r.entry));
    if (status == ORR_OK && r.entry.kind == ENTRY_NONE) /* to see that none is in disguise */
        do
            status = check_read(&r, archive_next(r.archive, r.entry.id, &r.entry));
        while (status == ORR_OK && r.entry.kind != ENTRY_NONE);
    else if (status == ORR_OK && (status = run(&r, true)) == ORR_OK)
        orr->log(orr, ORR_LOG_INFO, "resumed %s after frame %" PRIu64, self->path, orr->frame->id);
    return finish(&r, status);
}

orr_status recall_time(journal_self *self, int64_t time_ns)
{
    orr_context *orr = self->orr;
    recall r = {self, &self->store.archive, .goal_ns = time_ns};
    scribe_wait(&self->scribe);
    orr_status status = archive_last_snapshot(r.archive, UINT64_MAX, time_ns, &r.entry);
    if (status == ORR_OK && r.entry.kind == ENTRY_NONE)
        status = archive_earliest_snapshot(r.archive, &r.entry);
    if ((status = check_read(&r, status)) == ORR_OK)
        status = r.entry.kind != ENTRY_NONE && r.entry.time_ns <= orr->frame->time_ns
                     ? run(&r, false)
                     : orr->fail(orr, ORR_NOT_FOUND, "the journal has nothing from before now");
    return finish(&r, status);
}
