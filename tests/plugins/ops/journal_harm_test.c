/* The journal when things go wrong: kills, a full disk, damage, and a second server. */
#include "journal_rig.h"

#include "plugins/common/monotonic.h"
#include "plugins/ops/control/address.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/sendfile.h>

JOURNAL_SUITE(journal_harm);

/* Kills. The server runs --fast, so it is nearly always packing, writing or trimming. */

/* A sanitizer or gcov makes each start ten times as slow, and learns nothing from a kill. */
#if defined(__SANITIZE_ADDRESS__) || defined(COVERAGE)
#define KILLS 20
#else
#define KILLS 200
#endif

static const char pond[] =
    "[kernel]\nrate = 10hz\nenable_servicing = on\nplugin_dirs = own\nlog_level = error\n"
    "[level]\nmap = pond.map\nlandmark.a = 0, 0\nlandmark.b = 7, 3\nlandmark.c = 0, 3\n"
    "[hob]\ncount = 6\n[jobs]\nworkers = 1\n[inventory]\nitem.berry = 12\ncapacity = 2\n"
    "[achievement]\nrule.walker = 5 hob.step, reward 2000\n[abacus]\nballast = 2500\n"
    "[dust]\nupkeep = 1\nupkeep_period = 10s\naudit = on\n[control]\nsocket = pond.sock\n"
    "[journal]\npath = copy.db\nflush = 1ms\nsnapshot_every = 5s\nmax_megabytes = 1\n"
    "[plugins]\nhob = on\ninventory = on\nachievement = on\n";

/* Straight to the socket, as a process for each request would take most of the test's time. */
static int request(const char *line)
{
    int connection = -1;
    for (int tries = 0; (connection = address_reach("pond.sock", 0, false)) < 0; usleep(500))
        cr_assert(++tries < 120000, "%s", scratch_read("stderr", NULL));
    cr_assert(send(connection, line, strlen(line), MSG_NOSIGNAL) > 0);
    return connection;
}

static long answer(const char *line, const char *path)
{
    char text[16384] = "";
    const int connection = request(line);
    cr_assert(recv(connection, text, sizeof text - 1, MSG_WAITALL) > 0 && *text == '0', "%s", text);
    close(connection);
    return number_of((outcome){.out = strchr(text, '\n')}, path);
}

static void copy_file(const char *from, const char *to)
{
    unlink(to);
    const int source = open(from, O_RDONLY);
    if (source < 0)
        return;
    const int copy = open(to, O_WRONLY | O_CREAT, 0600);
    while (sendfile(copy, source, NULL, 1 << 30) > 0)
        continue;
    close(copy);
    close(source);
}

static int skip_sync_setting(void *user, int action, const char *name, const char *value,
                             const char *database, const char *trigger)
{
    (void)user, (void)value, (void)database, (void)trigger;
    return action == SQLITE_PRAGMA && strcmp(name, "synchronous") == 0 ? SQLITE_IGNORE : SQLITE_OK;
}

/* For this process alone, which would otherwise spend its time waiting for the disk. */
static int never_sync(sqlite3 *db, char **error, const struct sqlite3_api_routines *api)
{
    (void)error, (void)api;
    sqlite3_exec(db, "PRAGMA synchronous = OFF", NULL, NULL, NULL);
    return sqlite3_set_authorizer(db, skip_sync_setting, NULL);
}

/* It resumes a copy, so that the next server finds the journal just as the kill has left it. */
static void assert_resumes(rig *straight, long promised)
{
    copy_file("j.db", "copy.db");
    copy_file("j.db-wal", "copy.db-wal");
    copy_file("j.db-journal", "copy.db-journal");
    rig *r = rig_start(scratch_text("%sjournal = on\n", pond), NULL);
    const uint64_t frame = r->orr->frame->id;
    cr_assert(frame >= (uint64_t)promised && frame >= straight->orr->frame->id);
    rig_frames(straight, frame - straight->orr->frame->id);
    cr_assert_eq(rig_hash(r), rig_hash(straight));
    cr_assert_eq(rig_metric(r, "inventory", "held") + rig_metric(r, "inventory", "lying"), 12);
    cr_assert_eq(rig_metric(r, "dust", "supply"), rig_metric(r, "achievement", "rewarded"));
    rig_frames(r, 1); /* for the audit */
    rig_stop(r);
}

Test(journal_harm, after_each_of_200_kills_it_resumes_with_all_that_it_had_promised)
{
    uint64_t seed = 7;
    uint64_t start_up_us = 20000;
    long promised = 0;
    scratch_write_map("pond.map", "........\n..@@....\n....S...\n........\n");
    scratch_write("pond.ini", scratch_text("%sjournal = on\ncontrol = on\n", pond));
    rig *straight = rig_start(pond, NULL);
    sqlite3_auto_extension((void (*)(void))never_sync);
    control_child_count = 1;
    for (int round = 0; round < KILLS; round++) {
        const uint64_t plan = rig_random(&seed, 6);
        const int64_t began_ns = monotonic_ns();
        control_children[0] =
            command_begin(WORDS("run", "pond.ini", "--fast", "--set", "journal.path=j.db"), -1);
        for (int saves = round == KILLS / 4 ? 60 : 0; saves > 0; saves--) /* to fill it up */
            promised = answer("save --json\n", "frame");
        if (plan > 1 && round != KILLS / 4) {
            const long shown = answer("status --json\n", "plugins.journal.frame");
            start_up_us = (uint64_t)(monotonic_ns() - began_ns) / 1000;
            promised = plan == 2 ? answer("save --json\n", "frame") : shown;
        }
        const int pending = plan > 3 ? request(plan == 4 ? "swap hob\n" : "save\n") : -1;
        usleep((useconds_t)rig_random(&seed, plan > 1 ? 4000 : start_up_us));
        if (plan == 3)
            promised = answer("status --json\n", "plugins.journal.frame");
        kill(control_children[0], SIGKILL);
        const outcome run = command_finish(control_children[0]);
        control_children[0] = 0;
        cr_assert(run.status == 128 + SIGKILL && !*run.err, "%d: %s", run.status, run.err);
        if (pending >= 0)
            close(pending);
        assert_resumes(straight, promised);
    }
    cr_assert(rig_metric(straight, "dust", "paid") > 0 &&
              rig_metric(straight, "inventory", "dropped") > 0);
    cr_assert_eq((uint64_t)number_of(REPLAY("--json"), "frame"), straight->orr->frame->id);
    cr_assert_gt(sql("SELECT min(frame) FROM entries"), 0, "nothing was trimmed");
    sqlite3_reset_auto_extension();
    rig_stop(straight);
}

/* It watches the file, as a request to the server might be what makes that write. */
Test(journal_harm, frames_and_writes_reach_the_file_unasked_while_the_clock_is_paused)
{
    const server s = serve_abacus("--set journal.snapshot_every=24h");
    said(CTL("save"));
    said(CTL("set", "abacus.knob", "10"));
    said(CTL("step", "6"));
    EVENTUALLY(sql("SELECT max(frame) FROM entries") == 7);
    const outcome before = CTL("status", "--json");
    kill_server(s);
    assert_same_hash(before, REPLAY("--json"));
    assert_same_hash(before, ABACUS("0"));
}

Test(journal_harm, tapes_whose_first_snapshot_a_kill_forestalled_are_passed_over)
{
    const outcome first = ABACUS("5");
    cr_assert_eq(number_of(ABACUS("4"), "frame"), 9);
    sql("DELETE FROM entries WHERE kind = 3 AND chapter > 1");
    assert_same_hash(first, REPLAY("--json"));
    const outcome resumed = ABACUS("0");
    assert_same_hash(first, resumed);
    cr_assert_eq(number_of(resumed, "plugins.journal.frame"), 5);
    const outcome last = ABACUS("2");
    assert_same_hash(last, REPLAY("--json"));
}

/* A full disk. */

static void limit_files(server s, rlim_t bytes)
{
    struct rlimit limit;
    cr_assert(getrlimit(RLIMIT_FSIZE, &limit) == 0);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    cr_assert(prlimit(s.process, RLIMIT_FSIZE, &limit, NULL) == 0);
}

static server serve_until_full(void)
{
    const server s = serve_abacus("");
    said(CTL("step", "4"));
    said(CTL("save"));
    limit_files(s, 8000); /* which leaves room for the log */
    said(CTL("step", "5"));
    EVENTUALLY(status_number("plugins.journal.failing") == 1);
    ASSERT_CONTAINS(server_log(s), "The world goes on, and is saved only up to frame 5");
    return s;
}

Test(journal_harm, on_a_full_disk_the_world_goes_on_and_so_does_the_writing_once_there_is_room)
{
    const server s = serve_until_full();
    refused(CTL("save"), 1, "j.db: disk I/O error");
    cr_assert_str_eq(said(CTL("step", "5")), "paused after frame 15\n");
    ASSERT_CONTAINS(said(CTL("status")), "failing 1");
    cr_assert_eq(number_of(REPLAY("--json"), "frame"), 5);
    limit_files(s, RLIM_INFINITY);
    for (int tries = 0; status_number("plugins.journal.failing"); usleep(100000))
        cr_assert(++tries < 600, "%s", server_log(s));
    const outcome before = CTL("status", "--json");
    kill_server(s);
    assert_same_hash(before, ABACUS("0"));
}

Test(journal_harm, a_run_whose_end_was_not_saved_exits_with_1_and_the_file_still_opens)
{
    const server s = serve_until_full();
    said(CTL("quit"));
    const outcome run = finish(s);
    cr_assert_eq(run.status, 1, "%d: %s", run.status, run.err);
    ASSERT_CONTAINS(run.err, "the run is saved only up to frame 5");
    cr_assert_eq(number_of(ABACUS("0"), "plugins.abacus.ticks"), 5);
}

Test(journal_harm, a_log_that_has_taken_up_the_room_makes_way)
{
    const server s = serve_abacus("");
    said(CTL("save"));
    limit_files(s, 60000);
    for (int saves = 0; CTL("save").status == 0;)
        cr_assert(++saves < 100);
    said(CTL("step", "2"));
    cr_assert_str_eq(said(CTL("save")), "saved up to frame 3\n");
    const outcome run = quit(s);
    assert_same_hash(run, ABACUS("0"));
}

Test(journal_harm, a_build_that_cannot_be_kept_fails_the_save_and_a_later_one_makes_up_for_it)
{
    const server s = serve_abacus("");
    said(CTL("save"));
    forge_abacus("WIDE");
    const char *obstacle =
        scratch_path("j.db.builds/unfinished/"); /* where the copy is first written */
    said(CTL("swap", "abacus", "WIDE/abacus.so"));
    said(CTL("step", "2"));
    refused(CTL("save"), 1, "cannot keep the build of abacus beside it");
    cr_assert(rmdir(obstacle) == 0);
    cr_assert_str_eq(said(CTL("save")), "saved up to frame 3\n");
    const outcome run = quit(s);
    assert_same_hash(run, REPLAY("--json"));
}

/* Files that are refused. */

static void assert_holds(const char *bytes, size_t count)
{
    size_t now = 0;
    const char *content = scratch_read("j.db", &now);
    cr_assert(now == count && memcmp(content, bytes, count) == 0, "the file has changed");
}

static void assert_refused(const char *part)
{
    size_t count = 0;
    const char *bytes = scratch_read("j.db", &count);
    refused(ABACUS("1"), 2, part);
    refused(REPLAY("--json"), 2, part);
    assert_holds(bytes, count);
}

Test(journal_harm, a_file_that_is_cut_or_newer_or_a_strangers_is_refused_and_left_as_it_is)
{
    size_t count = 0;
    cr_assert_eq(number_of(ABACUS("5", "--set", "abacus.ballast=1000"), "frame"), 5);
    const char *bytes = scratch_read("j.db", &count);
    const size_t cuts[] = {1, 50, 4096, count / 2, count - 4096, count - 1};
    for (size_t i = 0; i < sizeof cuts / sizeof *cuts; i++) {
        scratch_write_bytes("j.db", bytes, cuts[i]);
        assert_refused("is left as it is");
    }
    static const char *const edits[][2] = {
        {"PRAGMA user_version = 2", "it is of format 2, and this release reads format 1"},
        {"PRAGMA application_id = 5", "it is not a journal"},
        {"ALTER TABLE facts ADD COLUMN more", "its tables are not as they were made"},
        {"UPDATE facts SET chapter = 99 WHERE id = 1", "fails its checksum"},
        {"UPDATE entries SET kind = 2 WHERE kind = 3", "fails its checksum"},
    };
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        scratch_write_bytes("j.db", bytes, count);
        sql(edits[i][0]);
        assert_refused(edits[i][1]);
    }
    unlink("j.db");
    sql("CREATE TABLE recipes (name)");
    assert_refused("it is not a journal");
    scratch_write("j.db", "A letter to the editor, which is no database.\n");
    assert_refused("it is not a journal");
    refused(ABACUS("1", "--set", "journal.path=own"), 2, "a journal is a file");
    refused(ABACUS("1", "--set", "journal.path=no/j.db"), 2, "its folder does not exist");
}

Test(journal_harm, a_flipped_bit_is_refused_or_is_harmless)
{
    size_t count = 0;
    uint64_t seed = 1;
    int refusals = 0;
    const outcome whole = ABACUS("9", "--set", "abacus.gift_every=2");
    sql("DELETE FROM entries WHERE id = (SELECT max(id) FROM entries)"); /* to end with a tape */
    char *bytes = (char *)scratch_read("j.db", &count);
    for (int round = 0; round < 40; round++) {
        size_t at = 0;
        while (!bytes[at = rig_random(&seed, count)])
            continue;
        const char sound = bytes[at];
        bytes[at] = (char)(sound ^ 1 << rig_random(&seed, 8));
        scratch_write_bytes("j.db", bytes, count);
        const outcome run = round % 2 ? REPLAY("--json") : ABACUS("0");
        if (run.status == 0) {
            assert_same_hash(run, whole);
        } else {
            refused(run, 2, "j.db: ");
            assert_holds(bytes, count);
            refusals++;
        }
        bytes[at] = sound;
    }
    cr_assert_gt(refusals, 20);
}

Test(journal_harm, a_second_server_is_refused_under_any_name_and_the_first_goes_on)
{
    cr_assert(symlink("../j.db", scratch_path("links/early.db")) == 0);
    const server s = serve_abacus("--set journal.path=links/early.db");
    said(CTL("save"));
    cr_assert(access("j.db.builds", F_OK) == 0 && link("j.db", "hard.db") == 0);
    refused(ABACUS("1"), 1, "another server is writing to it");
    refused(ABACUS("1", "--set", "journal.path=links/early.db"), 1, "another server");
    refused(ABACUS("1", "--set", "journal.path=hard.db"), 1, "another server");
    cr_assert(rename("j.db.builds", "moved") == 0);
    refused(ABACUS("1"), 1, "another server");
    said(CTL("step", "2"));
    const outcome run = quit(s);
    assert_same_hash(run, ABACUS("0"));
}
