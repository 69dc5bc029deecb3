#include "player.h"

#include "monotonic.h"

#include <inttypes.h>
#include <stdlib.h>

#define STATUS_GAP_NS (200 * ORR_MILLISECOND)

enum {
    STRIDE = 64 /* frames, between two looks at the clock */
};

static uint64_t frame_of(const player *p)
{
    return p->original.orr->frame->id;
}

static bool is_over(const player *p)
{
    return p->has_mismatch || p->differences.count || frame_of(p) >= p->last_frame;
}

static orr_status blame(player *p, const stage *s, orr_status status)
{
    return status == ORR_OK ? ORR_OK
                            : archive_fail(&p->archive, status, "%s%s",
                                           s->plugins ? "with --plugins: " : "", orr_last_error());
}

static void show_progress(player *p)
{
    char text[STATUS_LINE_BYTES];
    if (monotonic_ns() < p->status_due_ns)
        return;
    p->status_due_ns = monotonic_ns() + STATUS_GAP_NS;
    const uint64_t goal = p->last_frame < p->end_frame ? p->last_frame : p->end_frame;
    const double done =
        goal > frame_of(p) && frame_of(p) >= p->first_frame
            ? (double)(frame_of(p) - p->first_frame) / (double)(goal - p->first_frame)
            : 1;
    snprintf(text, sizeof text, "frame %" PRIu64 "/%" PRIu64 " [%-10.*s] %d%%  hashes %" PRIu64,
             frame_of(p), goal, (int)(done * 10), "##########", (int)(done * 100), p->hashes);
    status_line_show(&p->status, text);
}

static void check_hash(player *p)
{
    uint64_t hash = 0;
    p->original.reflect->hash(p->original.reflect, &hash);
    p->has_mismatch = hash != p->entry.hash;
    p->hashes += !p->has_mismatch;
    p->matched_frame = p->has_mismatch ? p->matched_frame : frame_of(p);
}

static orr_status compare(player *p)
{
    return blame(p, &p->other,
                 difference_find(p->original.kernel, p->other.kernel, false, &p->differences));
}

static orr_status open_other(player *p)
{
    p->is_in_other = true;
    const orr_status status = stage_open(&p->other, p->facts, &p->entry);
    p->is_in_other = false;
    ORR_TRY(blame(p, &p->other, status));
    return compare(p);
}

/* The recorded builds have just played that much, so no failure is the input's. */
static orr_status play_other(player *p, orr_tape tape, uint64_t last_frame)
{
    p->is_in_other = true;
    const orr_status status = p->other.recording->play(p->other.recording, &tape, last_frame);
    p->is_in_other = false;
    return status == ORR_OK ? compare(p) : blame(p, &p->other, ORR_FAILED);
}

static void close_stages(player *p)
{
    p->is_in_other = true;
    stage_close(&p->other);
    p->is_in_other = false;
    stage_close(&p->original);
}

static orr_status lack_frames(player *p)
{
    return archive_fail(&p->archive, ORR_INVALID,
                        "it is damaged: frames before %" PRIu64 " are missing", p->entry.frame);
}

static orr_status open_chapter(player *p)
{
    if (p->entry.frame > p->last_frame)
        return archive_fail(&p->archive, ORR_INVALID,
                            "it has nothing between frames %" PRIu64 " and %" PRIu64
                            ", where --to is",
                            frame_of(p), p->entry.frame);
    p->frame = p->entry.frame;
    close_stages(p);
    p->chapters += p->chapter != p->entry.chapter;
    p->chapter = p->entry.chapter;
    p->opened_id = p->entry.id;
    ORR_TRY(archive_facts(&p->archive, p->chapter, &p->facts));
    ORR_TRY(blame(p, &p->original, stage_open(&p->original, p->facts, &p->entry)));
    p->matched_frame = frame_of(p);
    check_hash(p);
    return p->other.plugins ? open_other(p) : ORR_OK;
}

static orr_status play_tape(player *p)
{
    orr_tape tape = {p->entry.bytes, p->entry.count};
    while (tape.bytes && !is_over(p)) {
        const uint64_t from = frame_of(p);
        const uint64_t stride = p->other.plugins ? 1 : STRIDE;
        const uint64_t to = p->last_frame - from < stride ? p->last_frame : from + stride;
        const orr_tape same = tape;
        ORR_TRY(
            blame(p, &p->original, p->original.recording->play(p->original.recording, &tape, to)));
        p->frames += frame_of(p) - from;
        p->frame = frame_of(p);
        ORR_TRY(p->other.plugins ? play_other(p, same, to) : ORR_OK);
        show_progress(p);
    }
    return tape.bytes || frame_of(p) == p->entry.frame ? ORR_OK : lack_frames(p);
}

/* Reads the next entry. If that is a snapshot to go on from, it does, and the entry is used up. */
static orr_status advance(player *p)
{
    archive *a = &p->archive;
    int64_t oldest_id = 0;
    const int64_t last_id = p->entry.id;
    ORR_TRY(archive_ask(a, "SELECT min(id) FROM entries", NO_NUMBERS, &oldest_id));
    ORR_TRY(archive_next(a, last_id, &p->entry));
    const bool is_overtaken = oldest_id > last_id;
    if (p->entry.kind != ENTRY_SNAPSHOT || (p->entry.chapter == p->chapter && !is_overtaken))
        return ORR_OK;
    if (is_overtaken && p->entry.frame != frame_of(p))
        p->original.orr->log(p->original.orr, ORR_LOG_WARNING,
                             "the server has meanwhile dropped the record up to frame %" PRIu64
                             ", so the replay goes on from there",
                             p->entry.frame);
    return open_chapter(p);
}

/* A kill can leave the tapes of a chapter, without the snapshot that it began with. */
static orr_status play_entry(player *p)
{
    if (p->entry.chapter != p->chapter || p->entry.id == p->opened_id)
        return ORR_OK;
    if (p->entry.kind == ENTRY_TAPE)
        return play_tape(p);
    if (p->entry.frame != frame_of(p))
        return lack_frames(p);
    check_hash(p);
    return ORR_OK;
}

/* A comparison begins at the beginning, as it is to find the first difference. */
static orr_status find_start(player *p)
{
    archive *a = &p->archive;
    ORR_TRY(archive_end(a, &p->end_id, &p->end_frame));
    if (p->last_frame != ORR_FOREVER && !p->other.plugins)
        ORR_TRY(archive_last_snapshot(a, p->last_frame, INT64_MAX, &p->entry));
    if (p->entry.kind == ENTRY_NONE)
        ORR_TRY(archive_next(a, 0, &p->entry));
    while (p->entry.kind != ENTRY_NONE && p->entry.kind != ENTRY_SNAPSHOT)
        ORR_TRY(archive_next(a, p->entry.id, &p->entry));
    if (p->entry.kind == ENTRY_NONE)
        return archive_fail(a, ORR_INVALID, "it is empty");
    if ((p->first_frame = p->entry.frame) > p->last_frame)
        return archive_fail(a, ORR_INVALID,
                            "it begins with frame %" PRIu64 ", so --to is too early",
                            p->first_frame);
    return open_chapter(p);
}

/* A server may be trimming the journal. To hold one view of it for the whole replay would make
 * that server's log grow without bound. */
static orr_status in_one_view(player *p, orr_status (*read)(player *p))
{
    ORR_TRY(archive_ask(&p->archive, "BEGIN", NO_NUMBERS, NULL));
    ORR_TRY(read(p));
    return archive_ask(&p->archive, "COMMIT", NO_NUMBERS, NULL);
}

orr_status player_play(player *p)
{
    ORR_TRY(in_one_view(p, find_start));
    while (!is_over(p) && p->entry.id < p->end_id) {
        ORR_TRY(in_one_view(p, advance));
        if (p->entry.kind == ENTRY_NONE)
            break;
        ORR_TRY(play_entry(p));
    }
    if (!is_over(p) && p->last_frame != ORR_FOREVER)
        return archive_fail(&p->archive, ORR_INVALID,
                            "it ends with frame %" PRIu64 ", so --to is too late", frame_of(p));
    if (p->other.plugins && !p->other.stand_ins)
        return archive_fail(&p->archive, ORR_INVALID, "none of its plugins has a NAME.so in %s",
                            p->other.plugins);
    return ORR_OK;
}

void player_free(player *p)
{
    close_stages(p);
    difference_free(&p->differences);
    fact_free_all(&p->facts);
    free(p->entry.bytes);
    archive_close(&p->archive);
}
