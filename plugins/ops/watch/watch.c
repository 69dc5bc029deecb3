/* Turns what happens to plugin files and to the config into changes of the running kernel. */
#include "batch.h"
#include "events.h"
#include "gap.h"
#include "monotonic.h"
#include "survey.h"
#include "thread.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* The time between two surveys while something is going on. */
#define BUSY_GAP_NS (10 * ORR_MILLISECOND)

ORR_TYPE(metrics_type, watch_metrics,
         ORR_FIELD(watch_metrics, taken, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Changed files that the kernel took."),
         ORR_FIELD(watch_metrics, refused, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Refusals that were logged."),
         ORR_FIELD(watch_metrics, pending, ORR_U32, .flags = ORR_GAUGE,
                   .help = "Changed files that wait, or were refused."),
         ORR_FIELD(watch_metrics, overflows, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Times that inotify dropped events."));

/* Returns at the deadline or with an event; with false once the plugin is being detached. */
static bool sleep_until(const watch_self *self, int64_t due_ns)
{
    struct pollfd waits[] = {{.fd = self->stop, .events = POLLIN},
                             {.fd = self->inotify, .events = POLLIN}};
    const int64_t left_ns = due_ns - monotonic_ns();
    poll(waits, 2, left_ns > 0 ? (int)(left_ns / ORR_MILLISECOND) + 1 : 0);
    return !waits[0].revents;
}

static void *keep_watch(void *data)
{
    watch_self *self = data;
    int64_t surveyed_ns = 0;
    int64_t gap_ns = 0;
    while (sleep_until(self, surveyed_ns + gap_ns)) {
        if (events_read(self))
            gap_ns = BUSY_GAP_NS;
        if (monotonic_ns() < surveyed_ns + gap_ns)
            continue;
        survey(self);
        /* A write that the survey saw must not turn up later as an event, and count twice. */
        const bool has_events = events_read(self);
        const bool is_waiting = batch_advance(self);
        surveyed_ns = monotonic_ns();
        gap_ns = has_events || is_waiting ? BUSY_GAP_NS : self->poll;
    }
    return NULL;
}

static void release(watch_self *self)
{
    ledger_free(&self->ledger);
    if (self->inotify >= 0)
        close(self->inotify);
    close(self->stop);
}

static orr_status begin(watch_self *self)
{
    ORR_TRY(survey_begin(self));
    ORR_TRY(gap_mark(self));
    if (self->metrics->has_attached)
        self->orr->log(self->orr, ORR_LOG_WARNING,
                       "it was to stop, but that change was taken back; it goes on from the files "
                       "as they are now");
    self->metrics->has_attached = true;
    const int error = thread_start(&self->thread, "orrery-watch", keep_watch, self);
    return error ? self->orr->fail(self->orr, ORR_FAILED, "cannot start its thread: %s",
                                   strerror(error))
                 : ORR_OK;
}

static orr_status attach(orr_context *orr)
{
    watch_self *self = orr->self;
    self->orr = orr;
    self->inotify = -1;
    self->stop = eventfd(0, EFD_CLOEXEC);
    if (self->stop < 0)
        return orr->fail(orr, ORR_FAILED, "cannot make an eventfd: %s", strerror(errno));
    const orr_status status = begin(self);
    if (status != ORR_OK)
        release(self);
    return status;
}

static orr_status detach(orr_context *orr)
{
    watch_self *self = orr->self;
    eventfd_write(self->stop, 1);
    pthread_join(self->thread, NULL);
    release(self);
    return ORR_OK;
}

static orr_status measure(orr_context *orr)
{
    watch_self *self = orr->self;
    self->metrics->taken += atomic_exchange(&self->counts.taken, 0);
    self->metrics->refused += atomic_exchange(&self->counts.refused, 0);
    self->metrics->overflows += atomic_exchange(&self->counts.overflows, 0);
    self->metrics->pending = self->counts.pending;
    return ORR_OK;
}

#define DURATION(name, initial, help, least)                                                       \
    ORR_SETTING(watch_self, name, ORR_SETTING_DURATION, initial, help, .min = least, .max = "1h",  \
                .needs_restart = true)

static const orr_setting settings[] = {
    DURATION(quiet, "100ms", "How long no file must change before those that did are loaded.",
             "10ms"),
    DURATION(max_wait, "2s", "The longest that a finished file waits for others.", "10ms"),
    DURATION(grace, "3s", "How long a drop-in must be gone before its plugin stops.", "10ms"),
    DURATION(poll, "500ms", "The time between two looks for what inotify does not report.", "10ms"),
    {0},
};

ORR_PLUGIN(.name = "watch", .version = "1.0",
           .help = "Starts, swaps and stops plugins as their files change, and applies the config.",
           .flags = ORR_PLUGIN_OBSERVER, .self_bytes = sizeof(watch_self), .settings = settings,
           .blocks = ORR_TABLE(orr_block_info, ORR_STATE(watch_self, metrics, &metrics_type,
                                                         .state_class = ORR_CLASS_LOCAL)),
           .needs = ORR_TABLE(orr_need, ORR_NEED(watch_self, changes, ORR_CHANGES_ID),
                              ORR_NEED(watch_self, reflect, ORR_REFLECT_ID)),
           .attach = attach, .detach = detach, .measure = measure,
           .pinned = "it would be gone before it heard whether the change was refused");
