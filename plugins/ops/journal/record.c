#include "record.h"

#include "monotonic.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define RETRY_NS (2 * ORR_SECOND)

enum {
    MAX_MEGABYTES_IN_MEMORY = 256
};

static orr_status open_store(journal_self *self)
{
    const bool is_capped = !*self->path && self->max_megabytes > MAX_MEGABYTES_IN_MEMORY;
    int64_t last_id = 0;
    self->scribe = (scribe){
        self->orr, self->recording, &self->store, self->flush,
        .most_bytes = 1000000 * (is_capped ? MAX_MEGABYTES_IN_MEMORY : self->max_megabytes)};
    ORR_TRY(store_open(&self->store, self->path));
    ORR_TRY(archive_end(&self->store.archive, &last_id, &self->scribe.news.frame));
    ORR_TRY(store_bytes(&self->store, &self->scribe.news.bytes));
    return scribe_start(&self->scribe, last_id);
}

orr_status record_open(journal_self *self)
{
    const orr_status status = open_store(self);
    if ((self->is_open = status == ORR_OK))
        return ORR_OK;
    store_close(&self->store);
    return self->orr->fail(self->orr, status, "%s", self->store.archive.error);
}

/* An error here is what makes the exit status 1. */
void record_close(journal_self *self)
{
    orr_context *orr = self->orr;
    if (!self->is_open) {
        if (*self->open_error)
            orr->log(orr, ORR_LOG_ERROR, "nothing has been saved: %s", self->open_error);
        return;
    }
    scribe_stop(&self->scribe);
    store_close(&self->store);
    if (self->scribe.news.is_failing)
        orr->log(orr, ORR_LOG_ERROR, "the run is saved only up to frame %" PRIu64 ": %s",
                 self->scribe.news.frame, self->scribe.error);
}

typedef struct listing {
    fact **facts;
    bool opens_builds;
    bool has_failed;
} listing;

static void list_member(void *user, const orr_cast_member *member)
{
    listing *l = user;
    fact *f = fact_add(l->facts, member->is_faulty ? FACT_PAUSED_BUILD : FACT_BUILD, member->name,
                       strlen(member->name), member->build);
    l->has_failed |= !f || (l->opens_builds && *member->path &&
                            (f->build_file = open(member->path, O_RDONLY | O_CLOEXEC)) < 0);
}

static void list_setting(void *user, const char *assignment)
{
    listing *l = user;
    const size_t key_bytes = strcspn(assignment, "=");
    l->has_failed |=
        !fact_add(l->facts, FACT_SETTING, assignment, key_bytes, assignment + key_bytes + 1);
}

bool record_list_cast(const journal_self *self, bool opens_builds, fact **facts)
{
    listing l = {facts, opens_builds, false};
    return self->recording->cast(self->recording, list_member, list_setting, &l) == ORR_OK &&
           !l.has_failed;
}

static void add_snapshot(journal_self *self, int64_t chapter, fact *facts)
{
    const uint64_t ticket = self->saves_asked > self->saves_begun ? self->saves_asked : 0;
    self->saves_begun = self->saves_asked;
    self->snapshot_ns = self->orr->frame->time_ns;
    self->chapter = scribe_add_capture(&self->scribe, chapter, ENTRY_SNAPSHOT, ticket, facts);
}

static void begin_chapter(journal_self *self, shelf_news read)
{
    read.has_failed |= !record_list_cast(self, *self->path, &read.files);
    add_snapshot(self, 0, read.files);
    if (read.has_failed)
        scribe_lose(&self->scribe, self->chapter,
                    "there is no memory, or no file descriptor, for a new chapter of the journal");
}

/* A failure is not tried again in every frame, unless somebody is waiting. */
static bool may_retry(journal_self *self, orr_juncture juncture)
{
    const bool is_urgent = juncture == ORR_RUN_ENDS || self->saves_asked > self->saves_begun;
    if (juncture == ORR_BEFORE_CHANGE || (!is_urgent && monotonic_ns() < self->retry_ns))
        return false;
    self->retry_ns = monotonic_ns() + RETRY_NS;
    return true;
}

/* For a journal that is enabled as the world runs. */
static bool open_late(journal_self *self)
{
    orr_context *orr = self->orr;
    if (record_open(self) == ORR_OK) {
        const uint64_t end = scribe_tell(&self->scribe).frame;
        if (end)
            orr->log(orr, ORR_LOG_WARNING,
                     "%s has a record up to frame %" PRIu64 ". This world is "
                     "added to it, and is what the next start resumes",
                     self->path, end);
        *self->open_error = '\0';
        return true;
    }
    if (!*self->open_error)
        orr->log(orr, ORR_LOG_ERROR, "%s", orr->error(orr));
    snprintf(self->open_error, sizeof self->open_error, "%s", orr->error(orr));
    self->saves_begun = self->saves_asked;
    return false;
}

/* With --fast, snapshots come no more often than they can be written. */
static void go_on(journal_self *self, const orr_milestone *milestone, const scribe_news *news)
{
    const bool is_due = self->orr->frame->time_ns - self->snapshot_ns >= self->snapshot_every;
    scribe_add_tape(&self->scribe, self->chapter, milestone->tape);
    if (self->saves_asked > self->saves_begun || (is_due && !news->captures) ||
        (milestone->juncture == ORR_RUN_ENDS && *self->path))
        add_snapshot(self, self->chapter, NULL);
    else if (milestone->juncture == ORR_BEFORE_CHANGE && *self->path)
        scribe_add_capture(&self->scribe, self->chapter, ENTRY_HASH, 0, NULL);
}

/* A chapter has one text for each file. So a change to one ends it, before the step that read it.
 */
void record_milestone(journal_self *self, const orr_milestone *milestone)
{
    if (!self->is_open && !(may_retry(self, milestone->juncture) && open_late(self)))
        return;
    const scribe_news news = scribe_tell(&self->scribe);
    const bool is_lost = self->chapter <= news.lost_chapter;
    if (is_lost && self->chapter && !may_retry(self, milestone->juncture))
        return;
    if (is_lost)
        shelf_doubt(&self->shelf);
    const shelf_news read = shelf_take(&self->shelf);
    if (is_lost || read.has_change || read.has_failed || milestone->juncture == ORR_NEW_CHAPTER) {
        begin_chapter(self, read);
        return;
    }
    if (read.files)
        scribe_add_facts(&self->scribe, self->chapter, read.files);
    go_on(self, milestone, &news);
}
