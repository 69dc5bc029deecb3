#include "ledger.h"

#include "monotonic.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SUFFIX ".so"

/* Hidden files, backups and a linker's temporary files all fail this. */
static bool read_name(const source *from, const char *file_name, char *name)
{
    if (from->kind == ORR_SOURCE_CONFIG)
        return strcmp(file_name, from->config_name) == 0;
    const size_t length = strspn(file_name, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (length == 0 || length > MAX_NAME || strcmp(file_name + length, SUFFIX) != 0)
        return false;
    memcpy(name, file_name, length);
    return true;
}

static uint32_t place_of(const ledger *book, const char *name)
{
    uint32_t low = 0;
    for (uint32_t high = book->subject_count; low < high;) {
        const uint32_t middle = (low + high) / 2;
        if (strcmp(book->subjects[middle]->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

subject *ledger_subject_of(ledger *book, const source *from, const char *file_name)
{
    char name[MAX_NAME + 1] = "";
    if (!read_name(from, file_name, name))
        return NULL;
    const uint32_t place = place_of(book, name);
    if (place < book->subject_count && strcmp(book->subjects[place]->name, name) == 0)
        return book->subjects[place];

    subject *item = book->subject_count < MAX_SUBJECTS
                        ? calloc(1, sizeof *item + book->source_count * sizeof(version))
                        : NULL;
    if (!item) {
        book->is_full = true;
        return NULL;
    }
    memcpy(item->name, name, sizeof name);
    memmove(&book->subjects[place + 1], &book->subjects[place],
            (book->subject_count++ - place) * sizeof(subject *));
    return book->subjects[place] = item;
}

static bool is_listed(const version *file)
{
    return file->seen.inode || file->taken.inode;
}

void ledger_prune(ledger *book)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < book->subject_count; i++) {
        subject *item = book->subjects[i];
        bool is_wanted = !item->name[0];
        for (uint32_t at = 0; at < book->source_count; at++)
            is_wanted |= is_listed(&item->versions[at]);
        if (is_wanted)
            book->subjects[kept++] = item;
        else
            free(item);
    }
    book->subject_count = kept;
}

void ledger_free(ledger *book)
{
    for (uint32_t i = 0; i < book->subject_count; i++)
        free(book->subjects[i]);
    free(book->sources);
}

bool subject_lives_in(const subject *item, const source *from)
{
    return (from->kind == ORR_SOURCE_CONFIG) == !item->name[0];
}

file_path subject_path(const subject *item, const source *from)
{
    file_path path;
    if (item->name[0])
        snprintf(path.text, sizeof path.text, "%s%s" SUFFIX, from->directory, item->name);
    else
        snprintf(path.text, sizeof path.text, "%s%s", from->directory, from->config_name);
    return path;
}

static bool is_shadowed(const ledger *book, const subject *item, uint32_t source_index)
{
    if (book->sources[source_index].kind != ORR_SOURCE_BUNDLED)
        return false;
    for (uint32_t at = 0; at < book->source_count; at++)
        if (book->sources[at].kind == ORR_SOURCE_DROP_IN && is_listed(&item->versions[at]))
            return true;
    return false;
}

/* Only a drop-in's going is news. A `make clean` in Orrery's own tree must not stop every plugin,
 * this one among them. */
bool subject_has_news(const ledger *book, const subject *item, uint32_t source_index)
{
    const version *file = &item->versions[source_index];
    const orr_source_kind kind = book->sources[source_index].kind;
    if ((kind != ORR_SOURCE_DROP_IN && !file->seen.exists) || is_shadowed(book, item, source_index))
        return false;
    return !stamp_equals(file->seen, file->taken) || (file->is_written && file->seen.exists);
}

void subject_note_change(const ledger *book, subject *item, uint32_t source_index)
{
    if (is_shadowed(book, item, source_index))
        return;
    item->changed_ns = monotonic_ns();
    item->is_doubted = false;
    item->verdict = UNTRIED;
    item->told_cause[0] = '\0';
}

void subject_take(const ledger *book, subject *item)
{
    for (uint32_t at = 0; at < book->source_count; at++) {
        item->versions[at].taken = item->versions[at].seen;
        item->versions[at].is_written = item->versions[at].is_unexplained = false;
    }
    item->is_doubted = false;
    item->verdict = UNTRIED;
}

bool stamp_equals(stamp one, stamp other)
{
    return one.exists == other.exists && one.device == other.device && one.inode == other.inode &&
           one.bytes == other.bytes && one.modified_ns == other.modified_ns;
}
