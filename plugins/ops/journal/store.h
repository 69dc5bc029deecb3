/* A journal that this server has to itself, with its folder of builds: adding to it, and keeping it
 * within its size. It is for one thread at a time. */
#ifndef JOURNAL_STORE_H
#define JOURNAL_STORE_H

#include "archive.h"

typedef struct store {
    archive archive;
    int folder; /* locked; or -1, for a journal in memory */
    int file;   /* likewise */
} store;

/* Locks and checks it. It is not changed before `store_begin`. Close it after a failure too. */
orr_status store_open(store *s, const char *path);
void store_close(store *s);

/* A transaction. One that `is_synced` outlasts a loss of power. */
orr_status store_begin(store *s, bool is_synced);

/* Commits, unless `status` is a failure. Gives what came of it. */
orr_status store_end(store *s, orr_status status);

/* Its bytes are packed. */
orr_status store_add_entry(store *s, const entry *e);
orr_status store_add_facts(store *s, int64_t chapter, const fact *facts);

/* Drops the oldest snapshots, with all that leads on from them, but for the last two. */
orr_status store_trim(store *s, int64_t most_bytes);

orr_status store_bytes(store *s, int64_t *bytes);

#endif
