#include "archive.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define APPLICATION_ID 1330795082 /* "ORRJ" */
#define SPELL(macro) QUOTE(macro)
#define QUOTE(number) #number

enum {
    PATIENCE_MS = 5000 /* with a lock that a reader or a writer has */
};

#define ENTRIES_TABLE                                                                              \
    "CREATE TABLE entries (id INTEGER PRIMARY KEY, chapter INTEGER NOT NULL,"                      \
    " kind INTEGER NOT NULL, frame INTEGER NOT NULL, time_ns INTEGER NOT NULL,"                    \
    " hash INTEGER NOT NULL, sum INTEGER NOT NULL, data BLOB)"
#define FACTS_TABLE                                                                                \
    "CREATE TABLE facts (id INTEGER PRIMARY KEY, chapter INTEGER NOT NULL, kind INTEGER NOT NULL," \
    " sum INTEGER NOT NULL, name TEXT NOT NULL, value TEXT)"

static const char schema[] = "BEGIN;" ENTRIES_TABLE ";" FACTS_TABLE ";"
                             "CREATE INDEX facts_by_kind ON facts (kind, chapter);"
                             "PRAGMA user_version = 1;"
                             "PRAGMA application_id = " SPELL(APPLICATION_ID) ";COMMIT";

orr_status archive_fail(archive *a, orr_status status, const char *format, ...)
{
    va_list arguments;
    const int used = snprintf(a->error, sizeof a->error,
                              "%.400s: ", *a->path ? a->path : "the journal in memory");
    va_start(arguments, format);
    vsnprintf(a->error + used, sizeof a->error - (size_t)used, format, arguments);
    va_end(arguments);
    /* It may quote a stranger's file, and is shown on a terminal. */
    for (char *at = a->error; *at; at++)
        if ((unsigned char)*at < ' ' && *at != '\n')
            *at = '?';
    return status;
}

#define DAMAGED(a, format, ...)                                                                    \
    archive_fail(a, ORR_INVALID,                                                                   \
                 "it is damaged or cut short (" format "), and is left as it is; put a backup "    \
                 "in its place, or move it away to begin anew. Any -wal file goes with it",        \
                 __VA_ARGS__)

static orr_status refuse_stranger(archive *a)
{
    return archive_fail(a, ORR_INVALID, "it is not a journal, and is left as it is");
}

orr_status archive_judge(archive *a, int result)
{
    const int cause = sqlite3_system_errno(a->db);
    switch (result) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE:
        return ORR_OK;
    case SQLITE_NOTADB:
        return refuse_stranger(a);
    case SQLITE_CORRUPT:
    case SQLITE_ERROR: /* a table is missing, or is another */
        return DAMAGED(a, "%.200s", sqlite3_errmsg(a->db));
    case SQLITE_NOMEM:
        return archive_fail(a, ORR_NO_MEMORY, "out of memory");
    case SQLITE_FULL:
        return archive_fail(a, ORR_FAILED, "the disk is full");
    case SQLITE_BUSY:
        return archive_fail(
            a, ORR_FAILED,
            "another program has it locked; close whatever has it open, such as sqlite3");
    case SQLITE_CANTOPEN:
        return archive_fail(a, ORR_INVALID, "cannot open it: %s", strerror(cause));
    default:
        return archive_fail(a, ORR_FAILED, "%s%s%s", sqlite3_errstr(result),
                            result == SQLITE_IOERR ? ": " : "",
                            result != SQLITE_IOERR ? ""
                            : cause                ? strerror(cause)
                                    : "the disk may be full, or the file at its limit");
    }
}

orr_status archive_prepare(archive *a, const char *sql, const int64_t *numbers, int count,
                           sqlite3_stmt **statement)
{
    ORR_TRY(archive_judge(a, sqlite3_prepare_v2(a->db, sql, -1, statement, NULL)));
    for (int i = 0; i < count; i++)
        sqlite3_bind_int64(*statement, i + 1, numbers[i]);
    return ORR_OK;
}

orr_status archive_ask(archive *a, const char *sql, const int64_t *numbers, int count,
                       int64_t *answer)
{
    sqlite3_stmt *statement = NULL;
    ORR_TRY(archive_prepare(a, sql, numbers, count, &statement));
    const int result = sqlite3_step(statement);
    const orr_status status = archive_judge(a, result);
    if (answer)
        *answer = result == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_finalize(statement);
    return status;
}

/* Opening. */

/* SQLite makes up the rest of a page that is cut, and takes a file of one byte for an empty one. */
static orr_status check_length(archive *a, bool is_new)
{
    struct stat file = {0};
    struct stat log = {0};
    int64_t page_bytes = 0;
    ORR_TRY(archive_ask(a, "PRAGMA page_size", NO_NUMBERS, &page_bytes));
    if (!*a->path || !page_bytes || stat(a->path, &file) != 0 || file.st_size % page_bytes == 0)
        return ORR_OK;
    stat(sqlite3_filename_wal(sqlite3_db_filename(a->db, "main")), &log);
    return log.st_size && !is_new ? ORR_OK : DAMAGED(a, "%s", "it ends within a page");
}

static orr_status check_pages(archive *a, const char *pragma)
{
    sqlite3_stmt *statement = NULL;
    ORR_TRY(archive_prepare(a, pragma, NO_NUMBERS, &statement));
    orr_status status = archive_judge(a, sqlite3_step(statement));
    const char *verdict = (const char *)sqlite3_column_text(statement, 0);
    const char *last_line = verdict ? strrchr(verdict, '\n') : NULL;
    if (verdict && strcmp(verdict, "ok") != 0)
        status = DAMAGED(a, "%.200s", last_line ? last_line + 1 : verdict);
    sqlite3_finalize(statement);
    return status;
}

/* A column of another type would change what is written to it. */
static orr_status check_tables(archive *a)
{
    static const char sql[] =
        "SELECT count(*) FROM sqlite_master WHERE sql IN ('" ENTRIES_TABLE "', '" FACTS_TABLE "')";
    int64_t tables = 0;
    ORR_TRY(archive_ask(a, sql, NO_NUMBERS, &tables));
    return tables == 2 ? ORR_OK : DAMAGED(a, "%s", "its tables are not as they were made");
}

static orr_status check_facts(archive *a);

static orr_status check(archive *a, bool *is_new)
{
    int64_t application = 0;
    int64_t version = 0;
    int64_t tables = 0;
    ORR_TRY(archive_ask(a, "PRAGMA application_id", NO_NUMBERS, &application));
    ORR_TRY(archive_ask(a, "PRAGMA user_version", NO_NUMBERS, &version));
    *is_new = !application && !version;
    if (application != APPLICATION_ID && !*is_new)
        return refuse_stranger(a);
    if (version != ARCHIVE_VERSION && !*is_new)
        return archive_fail(a, ORR_INVALID,
                            "it is of format %" PRId64 ", and this release reads format %d; open "
                            "it with the release that wrote it, or a later one",
                            version, ARCHIVE_VERSION);
    ORR_TRY(archive_ask(a, "SELECT count(*) FROM sqlite_master", NO_NUMBERS, &tables));
    if (*is_new && tables)
        return refuse_stranger(a);
    ORR_TRY(check_length(a, *is_new));
    ORR_TRY(check_pages(a, "PRAGMA quick_check(1)"));
    if (*is_new)
        return ORR_OK;
    ORR_TRY(check_tables(a));
    ORR_TRY(check_facts(a));
    return check_pages(a, "PRAGMA integrity_check(facts)"); /* which compares their index */
}

/* The file may be anybody's, so nothing that is in it gets to run. */
static orr_status connect_to(archive *a, bool for_writing)
{
    static const int turned_off[] = {SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_ENABLE_VIEW,
                                     SQLITE_DBCONFIG_TRUSTED_SCHEMA};
    char *name = NULL; /* with "./", so that no path is one of SQLite's special names */
    if (asprintf(&name, "%s%s", !*a->path ? ":memory:" : *a->path == '/' ? "" : "./", a->path) < 0)
        return archive_fail(a, ORR_NO_MEMORY, "out of memory");
    const int flags =
        for_writing ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
    const int result = sqlite3_open_v2(name, &a->db, flags | SQLITE_OPEN_NOMUTEX, NULL);
    free(name);
    ORR_TRY(archive_judge(a, result));
    for (size_t i = 0; i < sizeof turned_off / sizeof *turned_off; i++)
        sqlite3_db_config(a->db, turned_off[i], false, NULL);
    sqlite3_db_config(a->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true, NULL);
    sqlite3_busy_timeout(a->db, PATIENCE_MS);
    return ORR_OK;
}

orr_status archive_open(archive *a, const char *path, bool for_writing)
{
    struct stat file;
    bool is_new = false;
    *a = (archive){.path = path};
    if (*path && stat(path, &file) == 0 && !S_ISREG(file.st_mode))
        return archive_fail(a, ORR_INVALID, "a journal is a file, and this is none");
    ORR_TRY(connect_to(a, for_writing));
    ORR_TRY(check(a, &is_new));
    if (is_new && !for_writing)
        return archive_fail(a, ORR_INVALID, "it is empty");
    if (for_writing && sqlite3_db_readonly(a->db, "main"))
        return archive_fail(
            a, ORR_INVALID,
            "this user may not write to it; change its owner, or set another [journal] path");
    return is_new ? archive_judge(a, sqlite3_exec(a->db, schema, NULL, NULL, NULL)) : ORR_OK;
}

void archive_close(archive *a)
{
    /* That moves the log into the file, which then stands alone. */
    if (a->is_writable) {
        sqlite3_busy_timeout(a->db, 0);
        sqlite3_db_config(a->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false, NULL);
        sqlite3_exec(a->db, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
    }
    sqlite3_close(a->db);
    a->db = NULL;
    a->is_writable = false;
}

/* Reading. */

#define ENTRIES_WHERE                                                                              \
    "SELECT id, chapter, kind, frame, time_ns, hash, sum, data FROM entries WHERE "

static orr_status take_entry(archive *a, sqlite3_stmt *row, entry *e)
{
    const void *packed = sqlite3_column_blob(row, 7);
    *e = (entry){.id = sqlite3_column_int64(row, 0),
                 .chapter = sqlite3_column_int64(row, 1),
                 .kind = (entry_kind)sqlite3_column_int(row, 2),
                 .frame = (uint64_t)sqlite3_column_int64(row, 3),
                 .time_ns = sqlite3_column_int64(row, 4),
                 .hash = (uint64_t)sqlite3_column_int64(row, 5),
                 .count = packed ? (size_t)sqlite3_column_bytes(row, 7) : 0};
    if (entry_sum(e) != (uint64_t)sqlite3_column_int64(row, 6) || e->kind == ENTRY_NONE)
        return DAMAGED(a, "entry %" PRId64 " fails its checksum", e->id);
    if (e->kind == ENTRY_HASH)
        return ORR_OK;
    if (!(e->bytes = malloc(e->count + 1)))
        return archive_fail(a, ORR_NO_MEMORY, "out of memory");
    if (packed)
        memcpy(e->bytes, packed, e->count);
    const char *fault = entry_unpack(e);
    if (fault == entry_no_memory)
        return archive_fail(a, ORR_NO_MEMORY,
                            "there is no memory to unpack entry %" PRId64 ", of frame %" PRIu64,
                            e->id, e->frame);
    return fault ? DAMAGED(a, "entry %" PRId64 ", of frame %" PRIu64 ": %s", e->id, e->frame, fault)
                 : ORR_OK;
}

static orr_status read_entry(archive *a, const char *sql, const int64_t *numbers, int count,
                             entry *e)
{
    sqlite3_stmt *row = NULL;
    free(e->bytes);
    *e = (entry){0};
    ORR_TRY(archive_prepare(a, sql, numbers, count, &row));
    const int result = sqlite3_step(row);
    const orr_status status =
        result == SQLITE_ROW ? take_entry(a, row, e) : archive_judge(a, result);
    sqlite3_finalize(row);
    return status;
}

orr_status archive_next(archive *a, int64_t after_id, entry *e)
{
    return read_entry(a, ENTRIES_WHERE "id > ?1 ORDER BY id LIMIT 1", NUMBERS(after_id), e);
}

orr_status archive_earliest_snapshot(archive *a, entry *e)
{
    static const char sql[] =
        ENTRIES_WHERE "id = (SELECT id FROM entries WHERE kind = ?1 ORDER BY time_ns, id DESC)";
    return read_entry(a, sql, NUMBERS(ENTRY_SNAPSHOT), e);
}

orr_status archive_last_snapshot(archive *a, uint64_t most_frame, int64_t most_time_ns, entry *e)
{
    const int64_t frame = most_frame < INT64_MAX ? (int64_t)most_frame : INT64_MAX;
    return read_entry(
        a, ENTRIES_WHERE "kind = ?1 AND frame <= ?2 AND time_ns <= ?3 ORDER BY id DESC LIMIT 1",
        NUMBERS(ENTRY_SNAPSHOT, frame, most_time_ns), e);
}

orr_status archive_end(archive *a, int64_t *id, uint64_t *frame)
{
    static const char last_frame[] =
        "SELECT frame FROM entries WHERE chapter ="
        " (SELECT chapter FROM entries WHERE kind = ?1 ORDER BY id DESC) ORDER BY id DESC";
    ORR_TRY(archive_ask(a, "SELECT max(id) FROM entries", NO_NUMBERS, id));
    if (*id < 0 || *id > INT64_MAX / 2)
        return DAMAGED(a, "it has an entry %" PRId64, *id);
    return archive_ask(a, last_frame, NUMBERS(ENTRY_SNAPSHOT), (int64_t *)frame);
}

static orr_status take_fact(archive *a, sqlite3_stmt *row, fact **facts)
{
    const int64_t chapter = sqlite3_column_int64(row, 0);
    const char *name = (const char *)sqlite3_column_text(row, 3);
    const fact *f = fact_add(facts, (fact_kind)sqlite3_column_int(row, 1), name ? name : "",
                             name ? strlen(name) : 0, (const char *)sqlite3_column_text(row, 4));
    if (!f)
        return archive_fail(a, ORR_NO_MEMORY, "out of memory");
    if (fact_sum(f, chapter) != (uint64_t)sqlite3_column_int64(row, 2) ||
        (!f->value && f->kind != FACT_FILE))
        return DAMAGED(a, "a fact of chapter %" PRId64 " fails its checksum", chapter);
    return ORR_OK;
}

#define FACTS "SELECT chapter, kind, sum, name, value FROM facts"

/* With no list, they are only checked. */
static orr_status read_facts(archive *a, const char *sql, const int64_t *numbers, int count,
                             fact **facts)
{
    sqlite3_stmt *row = NULL;
    orr_status status = archive_prepare(a, sql, numbers, count, &row);
    for (int result = SQLITE_ROW; status == ORR_OK && result == SQLITE_ROW;) {
        fact *unwanted = NULL;
        result = sqlite3_step(row);
        status = result == SQLITE_ROW ? take_fact(a, row, facts ? facts : &unwanted)
                                      : archive_judge(a, result);
        fact_free_all(&unwanted);
    }
    sqlite3_finalize(row);
    return status;
}

/* All of them, as damage can hide one from the search for its chapter's. */
static orr_status check_facts(archive *a)
{
    return read_facts(a, FACTS, NO_NUMBERS, NULL);
}

orr_status archive_facts(archive *a, int64_t chapter, fact **facts)
{
    static const char sql[] =
        FACTS " WHERE (kind IN (?3, ?4, ?5) AND chapter = ?1) OR"
              " id IN (SELECT max(id) FROM facts WHERE chapter <= ?1 AND kind = ?2 GROUP BY name)"
              " ORDER BY id";
    fact_free_all(facts);
    return read_facts(
        a, sql, NUMBERS(chapter, FACT_FILE, FACT_BUILD, FACT_PAUSED_BUILD, FACT_SETTING), facts);
}
