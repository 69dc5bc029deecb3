#include "gap.h"

#include <string.h>

/* To read the config again, or to rescan a plugin that is off, changes nothing that has not changed
 * on the disk. So every file is news, unless it is the very one that a plugin was loaded from. */
static void forget_files(const ledger *book)
{
    for (uint32_t i = 0; i < book->subject_count; i++) {
        book->subjects[i]->is_doubted = true;
        for (uint32_t at = 0; at < book->source_count; at++)
            if (book->sources[at].kind != ORR_SOURCE_BUNDLED)
                book->subjects[i]->versions[at].taken = (stamp){0};
    }
}

static void recall_loaded_file(void *user, const orr_plugin_view *view)
{
    ledger *book = user;
    for (uint32_t at = 0; at < book->source_count; at++) {
        const source *from = &book->sources[at];
        const size_t length = strlen(from->directory);
        subject *item = strncmp(view->path, from->directory, length) == 0
                            ? ledger_subject_of(book, from, view->path + length)
                            : NULL;
        if (!item)
            continue;
        version *file = &item->versions[at];
        if (file->seen.inode == view->inode && file->seen.modified_ns == view->modified_ns) {
            subject_take(book, item);
        } else {
            file->taken = (stamp){.exists = true, .inode = view->inode};
            subject_note_change(book, item, at);
        }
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
    forget_files(&self->ledger);
    return self->reflect->plugins(self->reflect, recall_loaded_file, &self->ledger);
}
