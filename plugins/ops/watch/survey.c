#include "survey.h"

#include "events.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct sighting {
    stamp stamp;
    int64_t touched_ns;
    bool is_link;
} sighting;

static sighting look_at(const char *path, const source *from)
{
    struct stat name;
    if (lstat(path, &name) != 0)
        return (sighting){0};
    struct stat file = name;
    const bool is_link = S_ISLNK(name.st_mode);
    bool exists = !is_link || stat(path, &file) == 0;
    /* Reading a pipe could block for ever. The kernel refuses a plugin that is one by itself. */
    exists &= from->kind != ORR_SOURCE_CONFIG || S_ISREG(file.st_mode);

    const int64_t name_ns = nanoseconds(name.st_ctim);
    const int64_t file_ns = nanoseconds(file.st_ctim);
    return (sighting){
        .stamp = {exists, file.st_dev, file.st_ino, file.st_size, nanoseconds(file.st_mtim)},
        .touched_ns = name_ns > file_ns ? name_ns : file_ns,
        .is_link = is_link,
    };
}

/* A link that leads nowhere keeps its watch, since a linker is about to put the target back. */
static void follow_link(watch_self *self, version *file, const char *path)
{
    char target[PATH_MAX];
    if (!realpath(path, target))
        return;
    char *name = strrchr(target, '/') + 1;
    snprintf(file->target_name, sizeof file->target_name, "%s", name);
    *name = '\0';
    events_follow(self, &file->target_watch, target);
}

static void survey_version(watch_self *self, subject *item, uint32_t source_index)
{
    const source *from = &self->ledger.sources[source_index];
    version *file = &item->versions[source_index];
    const file_path path = subject_path(item, from);
    const sighting now = look_at(path.text, from);
    if (now.is_link)
        follow_link(self, file, path.text);
    else
        events_unfollow(self, &file->target_watch);

    /* With no events to go by, only the ctime shows a write that kept the size and the mtime.
     * Otherwise it shows a chmod, which is no new build, but may mend a refusal. */
    const bool is_unheard = self->has_lost_events || from->watch == NO_WATCH;
    const bool has_new_ctime = now.touched_ns != file->touched_ns;
    const bool is_touched = (has_new_ctime && (is_unheard || item->verdict == REFUSED)) ||
                            (file->is_unexplained && self->has_lost_events);
    file->is_unexplained = (file->is_unexplained || has_new_ctime) && !is_touched;
    if (is_touched || !stamp_equals(now.stamp, file->seen))
        subject_note_change(&self->ledger, item, source_index);
    file->is_written |= is_touched;
    file->is_open &= !self->has_lost_events;
    file->seen = now.stamp;
    file->touched_ns = now.touched_ns;
}

/* The watch comes first, so that each file is either in the listing or in an event. */
static void survey_source(watch_self *self, source *from)
{
    const char *directory = from->directory[0] ? from->directory : ".";
    events_follow(self, &from->watch, directory);
    if (from->kind == ORR_SOURCE_CONFIG) {
        ledger_subject_of(&self->ledger, from, from->config_name);
        return;
    }
    DIR *listing = opendir(directory);
    if (!listing)
        return;
    for (const struct dirent *entry = NULL; (entry = readdir(listing));)
        ledger_subject_of(&self->ledger, from, entry->d_name);
    closedir(listing);
}

void survey(watch_self *self)
{
    ledger *book = &self->ledger;
    for (uint32_t at = 0; at < book->source_count; at++)
        survey_source(self, &book->sources[at]);
    for (uint32_t i = 0; i < book->subject_count; i++) {
        subject *item = book->subjects[i];
        item->is_stale = false;
        for (uint32_t at = 0; at < book->source_count; at++)
            if (subject_lives_in(item, &book->sources[at]))
                survey_version(self, item, at);
    }
    self->has_lost_events = false;
    ledger_prune(book);

    if (book->is_full && !self->has_told_of_limit)
        self->orr->log(self->orr, ORR_LOG_WARNING,
                       "some plugin files are not watched: there is room for %u names",
                       book->subject_count);
    self->has_told_of_limit = book->is_full;
}

bool survey_still_holds(const ledger *book, const subject *item)
{
    for (uint32_t at = 0; at < book->source_count; at++) {
        const source *from = &book->sources[at];
        const file_path path = subject_path(item, from);
        if (subject_lives_in(item, from) &&
            !stamp_equals(look_at(path.text, from).stamp, item->versions[at].seen))
            return false;
    }
    return true;
}

static void count_source(void *count, orr_source_kind kind, const char *path)
{
    (void)kind;
    (void)path;
    ++*(uint32_t *)count;
}

static void add_source(void *user, orr_source_kind kind, const char *path)
{
    watch_self *self = user;
    struct stat facts;
    if (kind == ORR_SOURCE_CONFIG && stat(path, &facts) == 0 && !S_ISREG(facts.st_mode)) {
        self->orr->log(self->orr, ORR_LOG_INFO, "%s is no regular file, so it is not watched",
                       path);
        return;
    }
    source *added = &self->ledger.sources[self->ledger.source_count++];
    added->kind = kind;
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    if (kind == ORR_SOURCE_CONFIG) {
        snprintf(added->directory, sizeof added->directory, "%.*s", (int)(name - path), path);
        snprintf(added->config_name, sizeof added->config_name, "%s", name);
    } else {
        snprintf(added->directory, sizeof added->directory, "%s%s", path, name[0] ? "/" : "");
    }
}

orr_status survey_begin(watch_self *self)
{
    ledger *book = &self->ledger;
    uint32_t count = 0;
    ORR_TRY(self->changes->sources(self->changes, count_source, &count));
    if (count > 0 && !(book->sources = calloc(count, sizeof(source))))
        return self->orr->fail(self->orr, ORR_NO_MEMORY, "there is no memory for its sources");
    ORR_TRY(self->changes->sources(self->changes, add_source, self));
    survey(self);
    for (uint32_t i = 0; i < book->subject_count; i++)
        subject_take(book, book->subjects[i]);
    return ORR_OK;
}
