/* A journal, as `orrery replay` plays it and as a server resumes it. An input that begins as
 * SQLite's files do is the journal. Any other is a list of edits to the rows of a good one, whose
 * checksums are then made right again. recording_fuzz.c changes the saves and tapes themselves. */
#include "fuzz.h"
#include "tools/replay/player.h"

#include <orrery/assets.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define JOURNAL "world.journal"
#define ENTRY " WHERE id = (SELECT id FROM entries ORDER BY id LIMIT 1 OFFSET ?1)"
#define FACT " WHERE id = (SELECT id FROM facts ORDER BY id LIMIT 1 OFFSET ?1)"

/* An edit is a byte for one of these, a byte for the row (?1), a byte for a length, and that many
 * bytes: as a number (?2), and as they are (?3). */
static const char *const edits[] = {
    "UPDATE entries SET id = ?2" ENTRY,
    "UPDATE entries SET chapter = ?2" ENTRY,
    "UPDATE entries SET kind = ?2" ENTRY,
    "UPDATE entries SET frame = ?2" ENTRY,
    "UPDATE entries SET time_ns = ?2" ENTRY,
    "UPDATE entries SET hash = ?2" ENTRY,
    "UPDATE entries SET data = ?3" ENTRY,
    "UPDATE entries SET data = (SELECT data FROM entries WHERE id = ?2)" ENTRY,
    "INSERT INTO entries SELECT ?2, chapter, kind, frame, time_ns, hash, 0, data FROM "
    "entries" ENTRY,
    "DELETE FROM entries" ENTRY,
    "UPDATE facts SET chapter = ?2" FACT,
    "UPDATE facts SET kind = ?2" FACT,
    "UPDATE facts SET name = ?3" FACT,
    "UPDATE facts SET value = nullif(?3, x'')" FACT,
    "INSERT INTO facts SELECT ?2, chapter, kind, 0, name, value FROM facts" FACT,
    "DELETE FROM facts" FACT,
};

#define EDIT_COUNT (sizeof edits / sizeof *edits)

static fuzz_bytes good;

/* In place of the C library's: waiting for the disk would take most of the time. */
ORR_EXPORT int fsync(int fd)
{
    return fd < 0 ? -1 : 0;
}

ORR_EXPORT int fdatasync(int fildes)
{
    return fsync(fildes);
}

static void sum_entry(sqlite3_context *call, int count, sqlite3_value **values)
{
    (void)count;
    const entry e = {.id = sqlite3_value_int64(values[0]),
                     .chapter = sqlite3_value_int64(values[1]),
                     .kind = (entry_kind)sqlite3_value_int(values[2]),
                     .frame = (uint64_t)sqlite3_value_int64(values[3]),
                     .time_ns = sqlite3_value_int64(values[4]),
                     .hash = (uint64_t)sqlite3_value_int64(values[5])};
    sqlite3_result_int64(call, (int64_t)entry_sum(&e));
}

static void sum_fact(sqlite3_context *call, int count, sqlite3_value **values)
{
    (void)count;
    const char *name = (const char *)sqlite3_value_text(values[2]);
    fact *f = NULL;
    INSIST(name && fact_add(&f, (fact_kind)sqlite3_value_int(values[1]), name, strlen(name),
                            (const char *)sqlite3_value_text(values[3])));
    sqlite3_result_int64(call, (int64_t)fact_sum(f, sqlite3_value_int64(values[0])));
    fact_free_all(&f);
}

/* One that breaks a constraint does nothing. */
static void apply_edit(sqlite3 *db, const uint8_t *head, size_t count)
{
    const fuzz_bytes text = fuzz_confine(head + 3, count);
    sqlite3_stmt *edit = NULL;
    int64_t number = 0;
    memcpy(&number, head + 3, count < sizeof number ? count : sizeof number);
    INSIST(sqlite3_prepare_v2(db, edits[head[0] % EDIT_COUNT], -1, &edit, NULL) == SQLITE_OK);
    sqlite3_bind_int(edit, 1, head[1] % 32);
    sqlite3_bind_int64(edit, 2, number);
    sqlite3_bind_blob(edit, 3, text.bytes, (int)count, free);
    sqlite3_step(edit);
    sqlite3_finalize(edit);
}

static void apply_edits(const uint8_t *data, size_t size)
{
    static const char ending[] =
        "UPDATE entries SET sum = sum_entry(id, chapter, kind, frame, time_ns, hash);"
        "UPDATE facts SET sum = sum_fact(chapter, kind, name, value); COMMIT";
    sqlite3 *db = NULL;
    INSIST(sqlite3_open(JOURNAL, &db) == SQLITE_OK);
    sqlite3_create_function(db, "sum_entry", 6, SQLITE_UTF8, NULL, sum_entry, NULL, NULL);
    sqlite3_create_function(db, "sum_fact", 4, SQLITE_UTF8, NULL, sum_fact, NULL, NULL);
    INSIST(sqlite3_exec(db, "BEGIN", NULL, NULL, NULL) == SQLITE_OK);
    for (size_t at = 0; at + 3 <= size && at + 3 + data[at + 2] <= size; at += 3U + data[at + 2])
        apply_edit(db, data + at, data[at + 2]);
    INSIST(sqlite3_exec(db, ending, NULL, NULL, NULL) == SQLITE_OK);
    sqlite3_close(db);
}

static bool replay(uint64_t last_frame)
{
    player p = {.original = {.journal = JOURNAL, .builds = ".", .on_log = fuzz_ignore_line},
                .last_frame = last_frame};
    const bool has_played =
        archive_open(&p.archive, JOURNAL, false) == ORR_OK && player_play(&p) == ORR_OK;
    INSIST(has_played || strstr(p.archive.error, JOURNAL ": "));
    player_free(&p);
    return has_played && !p.has_mismatch;
}

/* Resumes the journal if there is one, reads a file, and runs. */
static bool serve(uint64_t frames)
{
    orr_kernel *kernel =
        fuzz_kernel(TEXTS("journal"), TEXTS(("journal.path=" JOURNAL), "journal.snapshot_every=1s",
                                            "kernel.plugin_dirs=.", "abacus.gift_every=3"));
    orr_context *orr = orr_kernel_context(kernel);
    const orr_assets *assets = orr->lookup(orr, ORR_ASSETS_ID, sizeof *assets);
    char *text = NULL;
    const bool has_started = orr_kernel_start(kernel) == ORR_OK;
    INSIST(has_started || strstr(orr_last_error(), JOURNAL));
    if (has_started) {
        INSIST(assets->read_text(assets, "pit.map", 1024, &text) == ORR_OK);
        assets->release(assets, text);
        INSIST(orr_kernel_run(kernel, frames, ORR_RUN_FAST) == ORR_OK);
    }
    orr_kernel_destroy(kernel);
    return has_started;
}

static void remove_journal(void)
{
    for (const char *const *name = TEXTS(JOURNAL, JOURNAL "-wal", JOURNAL "-shm"); *name; name++)
        unlink(*name);
}

void fuzz_set_up(void)
{
    fuzz_bring(BUILD_DIR "/tests/fixtures/abacus.so", "");
    fuzz_bring(SOURCE_DIR "/tests/support/pit.map", "");
    remove_journal();
    INSIST(serve(15) && serve(15) && replay(ORR_FOREVER) && replay(20));
    good = fuzz_read(JOURNAL);
    fuzz_seed(good.bytes, good.count);
    for (size_t edit = 0; edit < EDIT_COUNT; edit++)
        fuzz_seed((uint8_t[]){(uint8_t)edit, (uint8_t)(edit % 5), 1, 2}, 4);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const bool is_whole = size >= 6 && memcmp(data, "SQLite", 6) == 0;
    remove_journal();
    fuzz_write(JOURNAL, is_whole ? (const void *)data : good.bytes, is_whole ? size : good.count);
    if (!is_whole)
        apply_edits(data, size);
    replay(size % 3 ? ORR_FOREVER : 20);
    serve(1);
    return 0;
}
