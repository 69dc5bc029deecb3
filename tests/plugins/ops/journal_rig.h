/* For the tests of the journal and of `orrery replay`. abacus.ini runs the abacus fixture, and
 * keeps j.db. Its frames are an hour long, so a server takes its first and then only those of `ctl
 * step`. */
#ifndef TESTS_JOURNAL_RIG_H
#define TESTS_JOURNAL_RIG_H

#include "control_rig.h"
#include "forge.h"
#include "shell.h"

#include <sqlite3.h>

#define JOURNAL_SUITE(name) TestSuite(name, .init = journal_set_up, .fini = control_tear_down)
#define JOURNALED "--set", "plugins.journal=on", "--set", "journal.path=j.db"
#define FAST(config, ...) ORRERY("run", config, "--fast", "--json", "--frames", __VA_ARGS__)
#define ABACUS(...) FAST("abacus.ini", __VA_ARGS__)
#define REPLAY(...) ORRERY("replay", "j.db", __VA_ARGS__)

static const char arena_config[] = SOURCE_DIR "/conf/arena.ini";

static inline void journal_set_up(void)
{
    control_set_up();
    cr_assert(symlink(BUILD_DIR "/tests/fixtures/abacus.so", scratch_path("own/abacus.so")) == 0);
    scratch_write("abacus.ini", "[kernel]\ninterval = 1h\nplugin_dirs = own\n"
                                "[plugins]\njournal = on\nwatch = off\n"
                                "[journal]\npath = j.db\nsnapshot_every = 10h\n");
}

/* Builds the fixture with that flag, as FLAG/abacus.so. */
static inline const char *forge_abacus(const char *flag)
{
    return forge("tests/plugins/fixtures/abacus.c", scratch_text("-D%s", flag),
                 scratch_text("%s/abacus.so", flag));
}

static inline server serve_abacus(const char *options)
{
    return serve_in(".", scratch_text("abacus.ini --json --set plugins.control=on %s", options));
}

static inline long number_of(outcome run, const char *path)
{
    return strtol(json_text(run, path), NULL, 10);
}

static inline long status_number(const char *path)
{
    return strtol(status_of(path), NULL, 10);
}

static inline void assert_same_hash(outcome one, outcome other)
{
    cr_assert_str_eq(json_text(one, "hash"), json_text(other, "hash"));
}

static inline void kill_server(server s)
{
    kill(s.process, SIGKILL);
    cr_assert_eq(finish(s).status, 128 + SIGKILL);
}

/* Runs one statement on j.db, and gives the first number of its answer, or 0. */
static inline long sql(const char *text)
{
    sqlite3 *db = NULL;
    sqlite3_stmt *statement = NULL;
    cr_assert(sqlite3_open("j.db", &db) == SQLITE_OK &&
                  sqlite3_busy_timeout(db, 60000) == SQLITE_OK &&
                  sqlite3_prepare_v2(db, text, -1, &statement, NULL) == SQLITE_OK,
              "%s", sqlite3_errmsg(db));
    const long answer =
        sqlite3_step(statement) == SQLITE_ROW ? (long)sqlite3_column_int64(statement, 0) : 0;
    cr_assert(sqlite3_finalize(statement) == SQLITE_OK, "%s", sqlite3_errmsg(db));
    sqlite3_close(db);
    return answer;
}

#endif
