#include "gap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Files are stamped from a clock that may lag by a tick of the scheduler. */
#define STAMP_LAG_NS (10 * ORR_MILLISECOND)

/* On the clock of file stamps. The kernel read nothing before then. */
static int64_t process_start_ns(void)
{
    enum {
        NAME_FIELD = 2,
        START_FIELD = 22,
    };
    char line[1024] = "";
    FILE *file = fopen("/proc/self/stat", "re");
    if (!file)
        return 0;
    const char *field = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    fclose(file);
    for (int number = NAME_FIELD; field && number < START_FIELD; number++)
        field = strchr(field + 1, ' ');
    if (!field)
        return 0;
    const int64_t since_boot_ns = strtoll(field, NULL, 10) * (ORR_SECOND / sysconf(_SC_CLK_TCK));
    return now_ns(CLOCK_REALTIME) - now_ns(CLOCK_BOOTTIME) + since_boot_ns;
}

static void mark_recent_files(const ledger *book)
{
    const int64_t since_ns = process_start_ns() - STAMP_LAG_NS;
    for (uint32_t i = 0; i < book->subject_count; i++)
        for (uint32_t at = 0; at < book->source_count; at++)
            if (book->subjects[i]->versions[at].touched_ns >= since_ns)
                book->subjects[i]->versions[at].taken = (stamp){0};
}

/* To read the config again, or to rescan a plugin that is off, does no harm. To rescan one that is
 * loaded is to swap it, so there the build has to be compared first. */
static void mark_loaded_plugin(void *user, const orr_plugin_view *view)
{
    ledger *book = user;
    for (uint32_t at = 0; at < book->source_count; at++) {
        const source *from = &book->sources[at];
        const size_t length = strlen(from->directory);
        subject *item = strncmp(view->path, from->directory, length) == 0
                            ? ledger_subject_of(book, from, view->path + length)
                            : NULL;
        version *file = item ? &item->versions[at] : NULL;
        if (!file || file->taken.exists)
            continue;
        /* A file was read from here, and this stamp is like none that it could have now. */
        file->taken = (stamp){.exists = true, .inode = UINT64_MAX};
        subject_note_change(book, item, at);
        if (file->seen.exists && view->plugin->pinned)
            file->taken = file->seen;
        else if (file->seen.exists)
            snprintf(item->loaded_build, sizeof item->loaded_build, "%.8s", view->build);
    }
}

static void find_self(void *user, const orr_plugin_view *view)
{
    watch_self *self = user;
    if (strcmp(view->plugin->name, self->orr->name) == 0)
        self->came_late = view->came_late;
}

/* In mid-run a file may differ from what runs for a reason: a fault, or a swap by hand. */
orr_status gap_mark(watch_self *self)
{
    ORR_TRY(self->reflect->plugins(self->reflect, find_self, self));
    if (self->came_late || self->metrics->has_attached)
        return ORR_OK;
    mark_recent_files(&self->ledger);
    return self->reflect->plugins(self->reflect, mark_loaded_plugin, &self->ledger);
}

void gap_check(watch_self *self)
{
    const ledger *book = &self->ledger;
    for (uint32_t i = 0; i < book->subject_count; i++) {
        subject *item = book->subjects[i];
        if (!item->loaded_build[0])
            continue;
        /* Only the kernel can say which build a file holds, and a dry run's report names it. */
        char report[4096];
        const orr_edit edits[] = {ORR_EDIT(ORR_EDIT_RESCAN, .name = item->name), {0}};
        const orr_status status =
            self->changes->apply(self->changes, edits, ORR_DRY_RUN, report, sizeof report);
        if (status == ORR_OK && strstr(report, item->loaded_build))
            subject_take(book, item);
    }
}
