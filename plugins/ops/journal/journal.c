/* The plugin's description, and its two interfaces. */
#include "recall.h"
#include "record.h"

#include <orrery/api/saves.h>

#include <inttypes.h>
#include <stdio.h>

static journal_self *self_of(const orr_slot *slot)
{
    return slot->provider->self;
}

/* journal/1 */

static orr_status resume(const orr_journal *journal)
{
    journal_self *self = self_of(&journal->slot);
    ORR_TRY(record_open(self));
    return recall_latest(self);
}

static void rewind_now(journal_self *self)
{
    orr_context *orr = self->orr;
    const uint64_t from = orr->frame->id;
    self->rewind.status = self->is_open
                              ? recall_time(self, orr->frame->time_ns - self->rewind.span_ns)
                              : orr->fail(orr, ORR_FAILED, "%s", self->open_error);
    self->rewind.span_ns = 0;
    self->rewind.frame = orr->frame->id;
    if (self->rewind.status == ORR_OK)
        orr->log(orr, ORR_LOG_INFO, "rewound from frame %" PRIu64, from);
    else
        snprintf(self->rewind.error, sizeof self->rewind.error, "%s", orr->error(orr));
}

static orr_status attend(const orr_journal *journal, const orr_milestone *milestone)
{
    journal_self *self = self_of(&journal->slot);
    record_milestone(self, milestone);
    if (self->rewind.span_ns && milestone->juncture == ORR_AFTER_STEP)
        rewind_now(self);
    return ORR_OK;
}

/* journal.saves/1 */

static orr_status check_wish(orr_context *orr, const orr_wish *wish)
{
    ORR_TRY(orr->may_write(orr, ORR_CLASS_LOCAL));
    return wish && wish->size >= offsetof(orr_wish, ticket) + sizeof wish->ticket
               ? ORR_OK
               : orr->fail(orr, ORR_INVALID, "set the size of the orr_wish before the call");
}

static orr_status save(const orr_saves *saves, orr_wish *wish)
{
    journal_self *self = self_of(&saves->slot);
    orr_context *orr = self->orr;
    ORR_TRY(check_wish(orr, wish));
    if (!*self->path)
        return orr->fail(orr, ORR_UNSUPPORTED, "the journal has no file; set [journal] path");
    if (!wish->ticket)
        wish->ticket = ++self->saves_asked;
    if (wish->ticket > self->saves_begun)
        return ORR_OK;
    if (!self->is_open)
        return orr->fail(orr, ORR_FAILED, "%s", self->open_error);
    const scribe_news news = scribe_tell(&self->scribe);
    wish->is_granted = news.saved_ticket >= wish->ticket;
    wish->frame = news.saved_frame;
    return !wish->is_granted && news.failed_ticket >= wish->ticket ? scribe_blame(&self->scribe)
                                                                   : ORR_OK;
}

static bool is_dev(const journal_self *self)
{
    bool answer = false;
    return self->reflect->is_dev(self->reflect, &answer) == ORR_OK && answer;
}

static orr_status rewind_by(const orr_saves *saves, int64_t span_ns, orr_wish *wish)
{
    journal_self *self = self_of(&saves->slot);
    orr_context *orr = self->orr;
    ORR_TRY(check_wish(orr, wish));
    if (!is_dev(self))
        return orr->fail(orr, ORR_REFUSED, "only a server that runs with --dev can be rewound");
    if (span_ns <= 0)
        return orr->fail(orr, ORR_INVALID, "a rewind goes back by more than no time");
    if (!wish->ticket && !self->rewind.span_ns) {
        wish->ticket = ++self->rewind.ticket;
        self->rewind.span_ns = span_ns;
    }
    if (wish->ticket != self->rewind.ticket)
        return orr->fail(orr, ORR_REFUSED, "another rewind has come at the same time");
    if (!self->rewind.span_ns && self->rewind.status != ORR_OK)
        return orr->fail(orr, ORR_FAILED, "%s", self->rewind.error);
    wish->is_granted = !self->rewind.span_ns;
    wish->frame = self->rewind.frame;
    return ORR_OK;
}

static orr_status give_path(const orr_saves *saves, const char **path)
{
    *path = self_of(&saves->slot)->path;
    return ORR_OK;
}

/* The file is opened later, as a kernel that is only being checked must leave it alone. */
static orr_status attach(orr_context *orr)
{
    journal_self *self = orr->self;
    self->orr = orr;
    self->shelf.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (!*self->path && !is_dev(self))
        return orr->reject(orr, "path", "a journal needs a file, unless the run has --dev");
    return self->recording->tap_assets(self->recording, shelf_note, &self->shelf);
}

static orr_status detach(orr_context *orr)
{
    journal_self *self = orr->self;
    self->recording->tap_assets(self->recording, NULL, NULL);
    record_close(self);
    shelf_free(&self->shelf);
    return ORR_OK;
}

static orr_status measure(orr_context *orr)
{
    journal_self *self = orr->self;
    const scribe_news news =
        self->is_open ? scribe_tell(&self->scribe) : (scribe_news){.is_failing = *self->open_error};
    *self->metrics =
        (journal_metrics){news.frame, news.is_failing, news.failures, news.snapshots, news.bytes};
    return ORR_OK;
}

#define METRIC(name, kind, flag, text)                                                             \
    ORR_FIELD(journal_metrics, name, kind, .flags = (flag), .help = (text))

ORR_TYPE(metrics_type, journal_metrics,
         METRIC(frame, ORR_U64, ORR_GAUGE, "The frame that has been written last."),
         METRIC(failing, ORR_U64, ORR_GAUGE, "1 from a failure to write, until the next snapshot."),
         METRIC(failures, ORR_U64, ORR_COUNTER, "Writes that have failed."),
         METRIC(snapshots, ORR_U64, ORR_COUNTER, "Those that this run has written."),
         METRIC(bytes, ORR_I64, ORR_GAUGE, "What the journal holds."));

static const orr_setting settings[] = {
    ORR_SETTING(journal_self, path, ORR_SETTING_PATH, NULL,
                "The file, which is resumed if it is there. With none, --dev keeps one in memory.",
                .needs_restart = true),
    ORR_SETTING(journal_self, flush, ORR_SETTING_DURATION, "100ms", "The most that a kill loses.",
                .min = "1ms", .max = "1min", .needs_restart = true),
    ORR_SETTING(journal_self, snapshot_every, ORR_SETTING_DURATION, "30s",
                "The simulated time between two snapshots, and so between two hashes.",
                .min = "1ms", .max = "24h", .needs_restart = true),
    ORR_SETTING(journal_self, max_megabytes, ORR_SETTING_INT, "1000",
                "Past this, the oldest of the record is dropped.", .min = "1", .max = "1000000",
                .needs_restart = true),
    {0},
};

static const orr_journal journal_functions = {.resume = resume, .attend = attend};
static const orr_saves saves_functions = {.save = save, .rewind = rewind_by, .path = give_path};

/* It attaches first, so that it sees each file that another reads. */
ORR_PLUGIN(.name = "journal", .version = "1.0",
           .help = "Records the run, to resume it after a stop or a kill, and to replay it.",
           .flags = ORR_PLUGIN_OBSERVER, .priority = -1000000, .self_bytes = sizeof(journal_self),
           .settings = settings,
           .blocks = ORR_TABLE(orr_block_info, ORR_STATE(journal_self, metrics, &metrics_type,
                                                         .state_class = ORR_CLASS_LOCAL)),
           .provides = ORR_TABLE(orr_provide,
                                 ORR_PROVIDE(journal_functions, ORR_JOURNAL_ID, .always = true),
                                 ORR_PROVIDE(saves_functions, ORR_SAVES_ID, .always = true)),
           .needs = ORR_TABLE(orr_need, ORR_NEED(journal_self, recording, ORR_RECORDING_ID),
                              ORR_NEED(journal_self, assets, ORR_ASSETS_ID),
                              ORR_NEED(journal_self, reflect, ORR_REFLECT_ID)),
           .attach = attach, .detach = detach, .measure = measure,
           .pinned = "it holds the journal's file");
