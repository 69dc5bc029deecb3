/* A journal's SQLite file: opening it, and reading it. format.md describes it. `orrery replay` uses
 * this too. An archive is for one thread at a time. */
#ifndef JOURNAL_ARCHIVE_H
#define JOURNAL_ARCHIVE_H

#include "row.h"

#include <sqlite3.h>

enum {
    ARCHIVE_VERSION = 1,
    ARCHIVE_ERROR_BYTES = 768,
};

typedef struct archive {
    sqlite3 *db;
    const char *path; /* "" for one in memory */
    bool is_writable;
    char error[ARCHIVE_ERROR_BYTES]; /* after a failure; it names the file */
} archive;

/* Checks the file before anything is written to it. For writing, one that is absent or empty
 * becomes a journal. ORR_INVALID blames the file. Close it after a failure too. */
orr_status archive_open(archive *a, const char *path, bool for_writing);
void archive_close(archive *a);

/* Each replaces `*e`, whose bytes come unpacked. With none to give, its kind is ENTRY_NONE. */
orr_status archive_next(archive *a, int64_t after_id, entry *e);
orr_status archive_last_snapshot(archive *a, uint64_t most_frame, int64_t most_time_ns, entry *e);

/* In simulated time. After a rewind, one that was written before it may be of a future that has
 * been given up. */
orr_status archive_earliest_snapshot(archive *a, entry *e);

/* The greatest id, and the frame that a resume leads to; or 0. */
orr_status archive_end(archive *a, int64_t *id, uint64_t *frame);

/* Its builds and settings, and each file as it had it. Free them after a failure too. */
orr_status archive_facts(archive *a, int64_t chapter, fact **facts);

/* For the code that writes. */

orr_status archive_fail(archive *a, orr_status status, const char *format, ...) ORR_PRINTF(3);

/* ORR_OK, or else what that result of SQLite's means. */
orr_status archive_judge(archive *a, int result);

/* `numbers` are bound from ?1 on. */
orr_status archive_prepare(archive *a, const char *sql, const int64_t *numbers, int count,
                           sqlite3_stmt **statement);

/* Runs one statement, and gives the first column of its first row, or 0. `answer` may be null. */
orr_status archive_ask(archive *a, const char *sql, const int64_t *numbers, int count,
                       int64_t *answer);

#define NUMBERS(...)                                                                               \
    (const int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)
#define NO_NUMBERS NULL, 0

#endif
