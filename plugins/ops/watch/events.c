#include "events.h"

#include <errno.h>
#include <stdalign.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    WRITES = IN_CREATE | IN_MODIFY | IN_MOVED_TO,
    ENDS_OF_WRITING = IN_CLOSE_WRITE | IN_MOVED_TO | IN_MOVED_FROM | IN_DELETE,
    EVENTS = WRITES | ENDS_OF_WRITING | IN_ATTRIB | IN_MOVE_SELF | IN_DELETE_SELF,
    MAX_READS = 64, /* at a time, so that a flood leaves room for the rest of the thread's work */
};

static void tell_of_failure(watch_self *self, const char *directory, int error)
{
    if (error == ENOENT || error == ENOTDIR || error == self->told_error)
        return;
    self->told_error = error;
    const char *cause = error == ENOSPC   ? "no watch is left; raise fs.inotify.max_user_watches"
                        : error == EMFILE ? "no instance is left; raise "
                                            "fs.inotify.max_user_instances, or ulimit -n"
                                          : strerror(error);
    self->orr->log(self->orr, ORR_LOG_WARNING,
                   "inotify cannot watch %.500s: %s. Until it can, changes are found by polling",
                   directory, cause);
}

/* One directory has one watch, however many paths lead to it. */
static bool is_in_use(const ledger *book, int watch)
{
    for (uint32_t at = 0; at < book->source_count; at++) {
        if (book->sources[at].watch == watch)
            return true;
        for (uint32_t i = 0; i < book->subject_count; i++)
            if (book->subjects[i]->versions[at].target_watch == watch)
                return true;
    }
    return false;
}

void events_unfollow(watch_self *self, int *watch)
{
    const int old = *watch;
    *watch = NO_WATCH;
    if (old != NO_WATCH && !is_in_use(&self->ledger, old))
        inotify_rm_watch(self->inotify, old);
}

void events_follow(watch_self *self, int *watch, const char *directory)
{
    if (self->inotify < 0)
        self->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    /* IN_MASK_ADD, as replacing a mask can lose an event that comes just then. */
    const int added = self->inotify < 0
                          ? -1
                          : inotify_add_watch(self->inotify, directory,
                                              EVENTS | IN_MASK_ADD | IN_ONLYDIR | IN_EXCL_UNLINK);
    if (added < 0)
        tell_of_failure(self, directory, errno);
    if (added != *watch)
        events_unfollow(self, watch);
    *watch = added < 0 ? NO_WATCH : added;
}

/* A new name is a file that has just been opened, or a link to one that may be complete. */
static bool is_empty(const subject *item, const source *from)
{
    struct stat facts;
    const file_path path = subject_path(item, from);
    return stat(path.text, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_size == 0;
}

static void enter(const ledger *book, subject *item, uint32_t source_index, uint32_t mask)
{
    version *file = &item->versions[source_index];
    item->is_stale = true;
    if (mask & WRITES) {
        file->is_written = true;
        subject_note_change(book, item, source_index);
    }
    if (mask & IN_CREATE)
        file->is_open = is_empty(item, &book->sources[source_index]);
    else if (mask & (IN_MODIFY | ENDS_OF_WRITING))
        file->is_open = mask & IN_MODIFY;
}

static bool enter_for_source(ledger *book, uint32_t at, const struct inotify_event *event)
{
    const source *from = &book->sources[at];
    subject *named = from->watch == event->wd ? ledger_subject_of(book, from, event->name) : NULL;
    bool matters = false;
    for (uint32_t i = 0; i < book->subject_count; i++) {
        subject *item = book->subjects[i];
        const version *file = &item->versions[at];
        if ((named && item == named) ||
            (file->target_watch == event->wd && strcmp(file->target_name, event->name) == 0)) {
            enter(book, item, at, event->mask);
            matters = true;
        }
    }
    return matters;
}

static bool enter_event(watch_self *self, const struct inotify_event *event)
{
    if (event->mask & IN_Q_OVERFLOW) {
        self->has_lost_events = true;
        self->counts.overflows++;
    }
    bool matters = event->len == 0; /* it is about a directory, or the queue itself */
    for (uint32_t at = 0; event->len > 0 && at < self->ledger.source_count; at++)
        matters |= enter_for_source(&self->ledger, at, event);
    return matters;
}

bool events_read(watch_self *self)
{
    alignas(struct inotify_event) char buffer[16384];
    bool matters = false;
    for (int reads = 0; reads < MAX_READS && self->inotify >= 0; reads++) {
        const ssize_t bytes = read(self->inotify, buffer, sizeof buffer);
        if (bytes <= 0)
            break;
        for (const char *at = buffer; at < buffer + bytes;) {
            const struct inotify_event *event = (const void *)at;
            matters |= enter_event(self, event);
            at += sizeof *event + event->len;
        }
    }
    return matters;
}
