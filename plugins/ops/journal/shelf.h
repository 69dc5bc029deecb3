/* The files that plugins have read, so that the record can do without them. */
#ifndef JOURNAL_SHELF_H
#define JOURNAL_SHELF_H

#include "row.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct shelf {
    pthread_mutex_t lock;
    fact *written;
    fact *unwritten;
    atomic_bool has_news;
    bool has_change; /* a file is not as it was when it was last read */
    bool has_failed; /* for want of memory */
} shelf;

typedef struct shelf_news {
    fact *files; /* the caller's */
    bool has_change;
    bool has_failed;
} shelf_news;

/* An orr_asset_tap. */
const char *shelf_note(void *user, const char *path, const char *text);

/* As `shelf_note`, unless this run has read that file. */
void shelf_inherit(shelf *s, const char *path, const char *text);

/* What has been read since the last call. */
shelf_news shelf_take(shelf *s);

/* For when some may never have reached the journal: they are all news again. */
void shelf_doubt(shelf *s);

void shelf_free(shelf *s);

#endif
