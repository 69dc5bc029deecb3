#include "store.h"

#include "builds.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static orr_status refuse_second(archive *a)
{
    return archive_fail(a, ORR_FAILED,
                        "another server is writing to it; stop that one, or set [journal] path to "
                        "another file");
}

/* This lock comes first, as to open and close the file would undo SQLite's locks on it for another
 * kernel of this process. */
static orr_status lock_folder(store *s, const char *folder)
{
    archive *a = &s->archive;
    const int error = mkdir(folder, 0755) == 0 ? 0 : errno;
    if (error == ENOENT)
        return archive_fail(a, ORR_INVALID,
                            "its folder does not exist; make that, or change [journal] path");
    if ((error && error != EEXIST) ||
        (s->folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return archive_fail(a, errno == ENOSPC ? ORR_FAILED : ORR_INVALID,
                            "cannot make the folder %.200s beside it: %s", folder, strerror(errno));
    if (flock(s->folder, LOCK_EX | LOCK_NB) == 0)
        return ORR_OK;
    return errno == EWOULDBLOCK
               ? refuse_second(a)
               : archive_fail(a, ORR_FAILED, "cannot lock it: %s", strerror(errno));
}

/* This one holds under any name, and if the folder is removed. SQLite locks other bytes. Why a file
 * cannot be opened is for the archive to say. */
static orr_status lock_file(store *s, const char *path)
{
    struct stat facts;
    struct flock first_byte = {.l_type = F_WRLCK, .l_len = 1};
    if ((stat(path, &facts) == 0 && !S_ISREG(facts.st_mode)) ||
        (s->file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)) < 0 ||
        fcntl(s->file, F_OFD_SETLK, &first_byte) == 0)
        return ORR_OK;
    return errno == EAGAIN || errno == EACCES
               ? refuse_second(&s->archive)
               : archive_fail(&s->archive, ORR_FAILED, "cannot lock it: %s", strerror(errno));
}

orr_status store_open(store *s, const char *path)
{
    char folder[PATH_MAX];
    *s = (store){.archive.path = path, .folder = -1, .file = -1};
    if (!*path)
        return archive_open(&s->archive, path, true);
    if (!builds_folder(path, folder))
        return archive_fail(&s->archive, ORR_INVALID, "the path is too long");
    ORR_TRY(lock_folder(s, folder));
    orr_status status = lock_file(s, path);
    status = status == ORR_OK ? archive_open(&s->archive, path, true) : status;
    if (status != ORR_OK)
        rmdir(folder); /* if it is empty */
    return status;
}

void store_close(store *s)
{
    archive_close(&s->archive);
    if (s->file >= 0)
        close(s->file);
    if (s->folder >= 0)
        close(s->folder);
    s->file = s->folder = -1;
}

static orr_status run(store *s, const char *sql)
{
    return archive_judge(&s->archive, sqlite3_exec(s->archive.db, sql, NULL, NULL, NULL));
}

/* What has been written is seldom read again, so it is not worth a cache of more than 256 KiB. */
orr_status store_begin(store *s, bool is_synced)
{
    if (!s->archive.is_writable)
        ORR_TRY(run(s, "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 67108864;"
                       "PRAGMA secure_delete = OFF; PRAGMA cache_size = -256"));
    s->archive.is_writable = true;
    ORR_TRY(run(s, is_synced ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL"));
    return run(s, "BEGIN IMMEDIATE");
}

orr_status store_end(store *s, orr_status status)
{
    if (status == ORR_OK)
        status = run(s, "COMMIT");
    if (!sqlite3_get_autocommit(s->archive.db))
        sqlite3_exec(s->archive.db, "ROLLBACK", NULL, NULL, NULL);
    /* The log may be what has taken up the room. Once the file has all of it, it is used again. */
    if (status != ORR_OK)
        sqlite3_wal_checkpoint(s->archive.db, NULL);
    return status;
}

static orr_status finish(store *s, sqlite3_stmt *statement, int bound)
{
    const orr_status status =
        archive_judge(&s->archive, bound == SQLITE_OK ? sqlite3_step(statement) : bound);
    sqlite3_finalize(statement);
    return status;
}

orr_status store_add_entry(store *s, const entry *e)
{
    sqlite3_stmt *insert = NULL;
    ORR_TRY(archive_prepare(&s->archive, "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                            NUMBERS(e->id, e->chapter, e->kind, (int64_t)e->frame, e->time_ns,
                                    (int64_t)e->hash, (int64_t)entry_sum(e)),
                            &insert));
    return finish(s, insert, sqlite3_bind_blob64(insert, 8, e->bytes, e->count, SQLITE_STATIC));
}

/* A file holds for later chapters too, so it is added only when it has changed. */
static orr_status add_fact(store *s, int64_t chapter, const fact *f)
{
    static const char sql[] =
        "INSERT INTO facts (chapter, kind, sum, name, value) SELECT ?1, ?2, ?3, ?5, ?6"
        " WHERE ?2 != ?4 OR NOT EXISTS (SELECT 1 FROM facts WHERE value IS ?6 AND"
        " id = (SELECT max(id) FROM facts WHERE kind = ?4 AND name = ?5 AND chapter <= ?1))";
    sqlite3_stmt *insert = NULL;
    ORR_TRY(archive_prepare(&s->archive, sql,
                            NUMBERS(chapter, f->kind, (int64_t)fact_sum(f, chapter), FACT_FILE),
                            &insert));
    sqlite3_bind_text(insert, 5, f->name, -1, SQLITE_STATIC);
    return finish(s, insert, sqlite3_bind_text(insert, 6, f->value, -1, SQLITE_STATIC));
}

orr_status store_add_facts(store *s, int64_t chapter, const fact *facts)
{
    for (const fact *f = facts; f; f = f->next) {
        const int error = f->build_file >= 0 ? builds_keep(s->folder, f->value, f->build_file) : 0;
        if (error)
            return archive_fail(&s->archive, ORR_FAILED,
                                "cannot keep the build of %s beside it: %s", f->name,
                                error == ENOSPC ? "the disk is full" : strerror(error));
        ORR_TRY(add_fact(s, chapter, f));
    }
    return ORR_OK;
}

orr_status store_bytes(store *s, int64_t *bytes)
{
    return archive_ask(&s->archive,
                       "SELECT (page_count - freelist_count) * page_size"
                       " FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
                       NO_NUMBERS, bytes);
}

/* When in doubt, it is. */
static bool is_used(void *user, const char *hash)
{
    store *s = user;
    sqlite3_stmt *search = NULL;
    archive_prepare(&s->archive, "SELECT 1 FROM facts WHERE kind <= ?1 AND value = ?2",
                    NUMBERS(FACT_PAUSED_BUILD), &search);
    sqlite3_bind_text(search, 2, hash, -1, SQLITE_STATIC);
    const int result = sqlite3_step(search);
    sqlite3_finalize(search);
    return result != SQLITE_DONE;
}

static orr_status drop_before(store *s, int64_t id, bool *has_dropped_facts)
{
    static const char drop_facts[] =
        "DELETE FROM facts WHERE chapter < ?1 AND id NOT IN"
        " (SELECT max(id) FROM facts WHERE chapter <= ?1 AND kind = ?2 GROUP BY name)";
    archive *a = &s->archive;
    int64_t chapter = 0;
    ORR_TRY(archive_ask(a, "SELECT chapter FROM entries WHERE id = ?1", NUMBERS(id), &chapter));
    ORR_TRY(archive_ask(a, "DELETE FROM entries WHERE id < ?1", NUMBERS(id), NULL));
    ORR_TRY(archive_ask(a, drop_facts, NUMBERS(chapter, FACT_FILE), NULL));
    *has_dropped_facts |= sqlite3_changes(a->db) > 0;
    return ORR_OK;
}

static orr_status drop_oldest(store *s, int64_t most_bytes, bool *has_dropped_facts)
{
    static const char nth[] =
        "SELECT id FROM entries WHERE kind = ?1 ORDER BY id LIMIT 1 OFFSET ?2";
    for (;;) {
        int64_t bytes = 0;
        int64_t id = 0;
        ORR_TRY(store_bytes(s, &bytes));
        if (bytes > most_bytes)
            ORR_TRY(archive_ask(&s->archive, nth, NUMBERS(ENTRY_SNAPSHOT, 2), &id));
        if (!id)
            return ORR_OK;
        ORR_TRY(archive_ask(&s->archive, nth, NUMBERS(ENTRY_SNAPSHOT, 1), &id));
        ORR_TRY(drop_before(s, id, has_dropped_facts));
    }
}

orr_status store_trim(store *s, int64_t most_bytes)
{
    bool has_dropped_facts = false;
    ORR_TRY(store_begin(s, false));
    ORR_TRY(store_end(s, drop_oldest(s, most_bytes, &has_dropped_facts)));
    if (has_dropped_facts && s->folder >= 0)
        builds_prune(s->folder, is_used, s);
    return ORR_OK;
}
