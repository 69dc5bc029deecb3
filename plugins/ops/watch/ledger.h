/* What is on the disk, beside what the kernel was last given. */
#ifndef WATCH_LEDGER_H
#define WATCH_LEDGER_H

#include <orrery/changes.h>

#include <limits.h>
#include <time.h>

enum {
    MAX_NAME = 31,
    MAX_SUBJECTS = 8192, /* twice what the kernel's catalog holds */
    NO_WATCH = 0,        /* inotify counts from 1 */
};

/* A place that the kernel reads from. */
typedef struct source {
    orr_source_kind kind;
    char directory[PATH_MAX];       /* "", or a path that ends with a slash */
    char config_name[NAME_MAX + 1]; /* for ORR_SOURCE_CONFIG */
    int watch;
} source;

/* Tells one version of a file from another. It is all zero where there is no such name. */
typedef struct stamp {
    bool exists; /* false too for a link that leads nowhere */
    uint64_t device;
    uint64_t inode;
    int64_t bytes;
    int64_t modified_ns;
} stamp;

/* A subject's file in one source. */
typedef struct version {
    bool is_unexplained; /* its ctime has moved: by a chmod, unless events prove to be lost */
    stamp seen;
    stamp taken;
    int64_t touched_ns; /* its ctime, which a chmod moves too */
    bool is_written;    /* since it was taken, whatever its stamp says */
    bool is_open;       /* for writing */

    /* For a link: the directory in which its target lies or last lay, and its name there. */
    int target_watch;
    char target_name[NAME_MAX + 1];
} version;

typedef enum verdict {
    UNTRIED,
    REFUSED, /* it is offered again with whatever comes next */
    FAULTED, /* it is not */
} verdict;

/* What one edit is about: the config, or a plugin. */
typedef struct subject {
    char name[MAX_NAME + 1]; /* "" for the config */
    int64_t changed_ns;
    bool is_stale;   /* an event has come since its stamps were read */
    bool is_doubted; /* it is news only as it may have changed in the gap; see gap.h */
    verdict verdict;
    char told_cause[1024]; /* the refusal that was logged last */
    version versions[];    /* one for each source */
} subject;

typedef struct ledger {
    source *sources;
    uint32_t source_count;
    subject *subjects[MAX_SUBJECTS]; /* sorted by name */
    uint32_t subject_count;
    bool is_full;
} ledger;

typedef struct file_path {
    char text[PATH_MAX + NAME_MAX + 1];
} file_path;

/* The subject that a file of that name in `from` belongs to, which is added if it is new. Null for
 * a file that the kernel would not read, and where there is no room. */
subject *ledger_subject_of(ledger *book, const source *from, const char *file_name);

/* Forgets the plugins that have no file, and of which the kernel knows that. */
void ledger_prune(ledger *book);

void ledger_free(ledger *book);

/* Whether the subject could have a file in that source, and what its path would be. */
bool subject_lives_in(const subject *item, const source *from);
file_path subject_path(const subject *item, const source *from);

/* Whether that version differs from what the kernel has, in a way that the kernel should hear. */
bool subject_has_news(const ledger *book, const subject *item, uint32_t source_index);

/* That version has changed just now, so any verdict on the subject is void. */
void subject_note_change(const ledger *book, subject *item, uint32_t source_index);

/* The kernel has the subject as it was last seen. */
void subject_take(const ledger *book, subject *item);

bool stamp_equals(stamp one, stamp other);

static inline int64_t nanoseconds(struct timespec time)
{
    return time.tv_sec * ORR_SECOND + time.tv_nsec;
}

#endif
