#include "scribe.h"

#include "monotonic.h"
#include "thread.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_WAITING_BYTES = 256 << 20, /* of tapes */
    URGENT_BYTES = 16 << 20,       /* a tape of that many does not wait for its flush */
    MAX_CAPTURES = 4,              /* the frame thread waits for a fifth */
};

struct job {
    job *next;
    entry entry; /* ENTRY_NONE, for facts alone */
    fact *facts;
    orr_save *save;
    uint64_t ticket;
    const char *fault; /* why it cannot be written */
};

static void push(job_queue *queue, job *j)
{
    j->next = NULL;
    *queue->end = j;
    queue->end = &j->next;
}

static job *pop(job_queue *queue)
{
    job *j = queue->first;
    if (j && !(queue->first = j->next))
        queue->end = &queue->first;
    return j;
}

static void job_free(job *j)
{
    fact_free_all(&j->facts);
    free(j->entry.bytes);
    free(j);
}

static bool is_capture(const job *j)
{
    return j->entry.kind == ENTRY_HASH || j->entry.kind == ENTRY_SNAPSHOT;
}

/* These are called with the lock held. */

static void write_by(scribe *s, int64_t due_ns)
{
    if (!s->due_ns || due_ns < s->due_ns) {
        s->due_ns = due_ns;
        pthread_cond_signal(&s->to_write);
    }
}

static void seal_tape(scribe *s)
{
    if (!s->tape)
        return;
    s->tape->entry.id = ++s->last_id;
    push(&s->unwritten, s->tape);
    s->tape = NULL;
    s->tape_room = 0;
}

static void note_failure(scribe *s, int64_t lost_chapter, const char *why)
{
    if (!s->news.is_failing)
        s->orr->log(s->orr, ORR_LOG_ERROR,
                    "%s. The world goes on, and is saved only up to frame %" PRIu64, why,
                    s->news.frame);
    snprintf(s->error, sizeof s->error, "%s", why);
    s->news.is_failing = true;
    s->news.failures++;
    if (lost_chapter > s->news.lost_chapter)
        s->news.lost_chapter = lost_chapter;
}

static void note_success(scribe *s, const job *j)
{
    const entry *e = &j->entry;
    const bool begins_chapter = e->id == e->chapter;
    if (begins_chapter)
        s->whole_chapter = e->chapter;
    if (e->kind == ENTRY_TAPE) {
        s->taped_chapter = e->chapter;
        s->taped_frame = e->frame;
    }
    if (e->kind != ENTRY_NONE && e->chapter == s->whole_chapter &&
        (begins_chapter || e->frame > s->news.frame))
        s->news.frame = e->frame;
    if (begins_chapter && s->taped_chapter == e->chapter)
        s->news.frame = s->taped_frame;
    if (e->kind != ENTRY_SNAPSHOT)
        return;
    if (s->news.is_failing)
        s->orr->log(s->orr, ORR_LOG_INFO, "it is being written again");
    s->news.is_failing = false;
    s->news.snapshots++;
    if (j->ticket) {
        s->news.saved_ticket = j->ticket;
        s->news.saved_frame = e->frame;
    }
}

/* The writer. */

static orr_status write_job(const scribe *s, job *j)
{
    entry *e = &j->entry;
    const char *fault = e->kind == ENTRY_TAPE ? entry_pack(e) : j->fault;
    if (fault)
        return archive_fail(&s->store->archive, ORR_FAILED, "cannot record frame %" PRIu64 ": %s",
                            e->frame, fault);
    ORR_TRY(store_begin(s->store, j->ticket));
    orr_status status = store_add_facts(s->store, e->chapter, j->facts);
    if (status == ORR_OK && e->kind != ENTRY_NONE)
        status = store_add_entry(s->store, e);
    return store_end(s->store, status);
}

/* The record goes on without a snapshot, unless it is its chapter's first. */
static void write_next(scribe *s, job *j)
{
    const bool is_lost = j->entry.chapter <= s->news.lost_chapter;
    const bool is_spare = is_capture(j) && j->entry.id != j->entry.chapter;
    int64_t bytes = s->news.bytes;
    s->waiting_bytes -= j->entry.kind == ENTRY_TAPE ? j->entry.count : 0;
    pthread_mutex_unlock(&s->lock);
    const orr_status written = is_lost ? ORR_FAILED : write_job(s, j);
    const orr_status trimmed = written == ORR_OK && j->entry.kind == ENTRY_SNAPSHOT
                                   ? store_trim(s->store, s->most_bytes)
                                   : ORR_OK;
    if (written == ORR_OK && trimmed == ORR_OK)
        store_bytes(s->store, &bytes);
    pthread_mutex_lock(&s->lock);

    if (written == ORR_OK)
        note_success(s, j);
    else if (j->ticket)
        s->news.failed_ticket = j->ticket;
    if (!is_lost && (written != ORR_OK || trimmed != ORR_OK))
        note_failure(s, is_spare || written == ORR_OK ? 0 : j->entry.chapter,
                     s->store->archive.error);
    s->news.bytes = bytes;
    s->news.captures -= is_capture(j);
    job_free(j);
    pthread_cond_broadcast(&s->done);
}

static void *write_on(void *data)
{
    scribe *s = data;
    pthread_mutex_lock(&s->lock);
    while (!s->is_stopping) {
        const struct timespec due = monotonic_timespec(s->due_ns);
        if (!s->due_ns) {
            pthread_cond_wait(&s->to_write, &s->lock);
        } else if (monotonic_ns() < s->due_ns) {
            pthread_cond_clockwait(&s->to_write, &s->lock, CLOCK_MONOTONIC, &due);
        } else {
            s->due_ns = 0;
            s->is_writing = true;
            seal_tape(s);
            while (s->unwritten.first)
                write_next(s, pop(&s->unwritten));
            s->is_writing = false;
            pthread_cond_broadcast(&s->done);
        }
    }
    pthread_mutex_unlock(&s->lock);
    return NULL;
}

/* The packer. */

static const char *pack(const orr_recording *recording, job *j)
{
    entry *e = &j->entry;
    if (!j->save)
        return "there is no memory for a copy of the state";
    if (e->kind == ENTRY_SNAPSHOT)
        recording->encode(recording, j->save, NULL, 0, &e->count);
    if (e->count > MAX_UNPACKED_BYTES)
        return entry_too_large;
    recording->hash(recording, j->save, &e->hash);
    if (e->kind == ENTRY_HASH)
        return NULL;
    if (!(e->bytes = malloc(e->count)) ||
        recording->encode(recording, j->save, e->bytes, e->count, &e->count) != ORR_OK)
        return "there is no memory for its snapshot";
    return entry_pack(e);
}

static void *pack_on(void *data)
{
    scribe *s = data;
    pthread_mutex_lock(&s->lock);
    while (!s->is_stopping) {
        job *j = pop(&s->unpacked);
        if (!j) {
            pthread_cond_wait(&s->to_pack, &s->lock);
            continue;
        }
        pthread_mutex_unlock(&s->lock);
        j->fault = pack(s->recording, j);
        pthread_mutex_lock(&s->lock);
        orr_save *surplus = s->spare;
        s->spare = j->save;
        push(&s->unwritten, j);
        write_by(s, monotonic_ns());
        pthread_mutex_unlock(&s->lock);
        s->recording->release(s->recording, surplus);
        pthread_mutex_lock(&s->lock);
    }
    pthread_mutex_unlock(&s->lock);
    return NULL;
}

/* The frame thread. */

static void join_threads(scribe *s, bool has_writer, bool has_packer)
{
    pthread_mutex_lock(&s->lock);
    s->is_stopping = true;
    pthread_cond_signal(&s->to_write);
    pthread_cond_signal(&s->to_pack);
    pthread_mutex_unlock(&s->lock);
    if (has_writer)
        pthread_join(s->writer, NULL);
    if (has_packer)
        pthread_join(s->packer, NULL);
}

orr_status scribe_start(scribe *s, int64_t last_id)
{
    s->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    s->to_write = s->to_pack = s->done = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    s->unwritten.end = &s->unwritten.first;
    s->unpacked.end = &s->unpacked.first;
    s->last_id = last_id;
    int error = thread_start(&s->writer, "orrery-journal", write_on, s);
    const bool has_writer = !error;
    if (has_writer && !(error = thread_start(&s->packer, "orrery-packer", pack_on, s)))
        return ORR_OK;
    join_threads(s, has_writer, false);
    return archive_fail(&s->store->archive, ORR_FAILED, "cannot start a thread: %s",
                        strerror(error));
}

void scribe_wait(scribe *s)
{
    pthread_mutex_lock(&s->lock);
    write_by(s, monotonic_ns());
    while (s->due_ns || s->is_writing || s->news.captures)
        pthread_cond_wait(&s->done, &s->lock);
    pthread_mutex_unlock(&s->lock);
}

void scribe_stop(scribe *s)
{
    scribe_wait(s);
    join_threads(s, true, true);
    s->recording->release(s->recording, s->spare);
}

scribe_news scribe_tell(scribe *s)
{
    pthread_mutex_lock(&s->lock);
    const scribe_news news = s->news;
    pthread_mutex_unlock(&s->lock);
    return news;
}

orr_status scribe_blame(scribe *s)
{
    pthread_mutex_lock(&s->lock);
    const orr_status status = s->orr->fail(s->orr, ORR_FAILED, "%s", s->error);
    pthread_mutex_unlock(&s->lock);
    return status;
}

void scribe_lose(scribe *s, int64_t chapter, const char *why)
{
    pthread_mutex_lock(&s->lock);
    note_failure(s, chapter, why);
    pthread_mutex_unlock(&s->lock);
}

static job *job_make(const scribe *s, int64_t chapter, entry_kind kind, fact *facts)
{
    const orr_frame *frame = s->orr->frame;
    job *j = malloc(sizeof *j);
    if (j)
        *j = (job){.entry = {.chapter = chapter,
                             .kind = kind,
                             .frame = frame->id,
                             .time_ns = frame->time_ns},
                   .facts = facts};
    else
        fact_free_all(&facts);
    return j;
}

static const char no_memory[] = "there is no memory for the journal";

static const char *extend_tape(scribe *s, int64_t chapter, orr_tape tape)
{
    if (s->waiting_bytes + tape.bytes > MAX_WAITING_BYTES)
        return "more than 256 MiB of the journal wait for the disk";
    if (!s->tape && !(s->tape = job_make(s, chapter, ENTRY_TAPE, NULL)))
        return no_memory;
    entry *e = &s->tape->entry;
    /* The other half of the interval is for the writing. */
    if (!e->count)
        write_by(s, monotonic_ns() + s->flush_ns / 2);
    if (!e->bytes || e->count + tape.bytes > s->tape_room) {
        const size_t room = 2 * (e->count + tape.bytes) + 256;
        void *grown = realloc(e->bytes, room);
        if (!grown)
            return no_memory;
        e->bytes = grown;
        s->tape_room = room;
    }
    memcpy((char *)e->bytes + e->count, tape.data, tape.bytes);
    e->count += tape.bytes;
    e->frame = s->orr->frame->id;
    e->time_ns = s->orr->frame->time_ns;
    s->waiting_bytes += tape.bytes;
    if (e->count >= URGENT_BYTES)
        write_by(s, monotonic_ns());
    return NULL;
}

void scribe_add_tape(scribe *s, int64_t chapter, orr_tape tape)
{
    pthread_mutex_lock(&s->lock);
    const char *fault =
        tape.bytes && chapter > s->news.lost_chapter ? extend_tape(s, chapter, tape) : NULL;
    if (fault)
        note_failure(s, chapter, fault);
    pthread_mutex_unlock(&s->lock);
}

void scribe_add_facts(scribe *s, int64_t chapter, fact *facts)
{
    job *j = job_make(s, chapter, ENTRY_NONE, facts);
    pthread_mutex_lock(&s->lock);
    if (j)
        push(&s->unwritten, j);
    else
        note_failure(s, chapter, no_memory);
    write_by(s, monotonic_ns());
    pthread_mutex_unlock(&s->lock);
}

int64_t scribe_add_capture(scribe *s, int64_t chapter, entry_kind kind, uint64_t ticket,
                           fact *facts)
{
    job *j = job_make(s, chapter, kind, facts);
    pthread_mutex_lock(&s->lock);
    seal_tape(s);
    const int64_t id = ++s->last_id;
    chapter = chapter ? chapter : id;
    if (!j) {
        note_failure(s, chapter, no_memory);
        s->news.failed_ticket = ticket ? ticket : s->news.failed_ticket;
        pthread_mutex_unlock(&s->lock);
        return chapter;
    }
    while (s->news.captures == MAX_CAPTURES)
        pthread_cond_wait(&s->done, &s->lock);
    s->news.captures++;
    j->save = s->spare;
    s->spare = NULL;
    pthread_mutex_unlock(&s->lock);

    if (s->recording->capture(s->recording, &j->save) != ORR_OK) {
        s->recording->release(s->recording, j->save);
        j->save = NULL;
    }
    j->entry.id = id;
    j->entry.chapter = chapter;
    j->ticket = ticket;
    pthread_mutex_lock(&s->lock);
    push(&s->unpacked, j);
    pthread_cond_signal(&s->to_pack);
    pthread_mutex_unlock(&s->lock);
    return chapter;
}
