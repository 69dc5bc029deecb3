/* `orrery replay`, and `orrery run --verify`. */
#include "plugins/ops/journal/row.h"
#include "tests/plugins/ops/journal_rig.h"

#include <inttypes.h>

JOURNAL_SUITE(replay);
JOURNAL_SUITE(verify);

/* The JSON of a run that has found something. */
static const char *finding(outcome run, const char *path)
{
    cr_assert(run.status == 1, "exit status %d: %s", run.status, run.err);
    return json_text((outcome){.out = run.out}, path);
}

static void record(const char *frames)
{
    cr_assert_str_eq(json_text(ABACUS(frames), "frame"), frames);
}

static void do_and_step(outcome change)
{
    said(change);
    said(CTL("step", "4"));
}

/* Every kind of change, in a server that has --dev. It ends after frame 30. */
static void live_eventfully(void)
{
    do_and_step(CTL("set", "abacus.knob", "5"));
    do_and_step(CTL("set", "abacus.stride", "3"));
    do_and_step(CTL("swap", "abacus", forge_abacus("WIDE")));
    do_and_step(CTL("enable", "timers"));
    do_and_step(CTL("swap", "abacus", forge_abacus("CRASHES")));
    do_and_step(CTL("set", "abacus.note", "a new text"));
    do_and_step(CTL("rewind", "10800"));
    do_and_step(CTL("disable", "timers"));
    cr_assert(status_number("faults") == 1 && status_number("frame") == 30);
}

Test(replay, a_run_with_every_kind_of_change_replays_even_while_it_is_being_written)
{
    const server s = serve_abacus("--dev --set abacus.gift_every=3");
    live_eventfully();
    said(CTL("save"));
    assert_same_hash(CTL("status", "--json"), REPLAY("--json"));
    said(CTL("step", "2"));
    const outcome run = quit(s);
    shell_output("rm -r WIDE CRASHES own");
    const outcome replay = REPLAY("--json");
    assert_same_hash(run, replay);
    cr_assert_eq(number_of(replay, "frames"), 35);
    cr_assert_eq(number_of(replay, "hashes"), sql("SELECT count(*) FROM entries WHERE kind > 1"));
    ASSERT_CONTAINS(REPLAY(NULL).out, "last frame   32\n");
}

Test(replay, it_skips_what_is_trimmed_away_under_it)
{
    const server s = serve_abacus("--set journal.snapshot_every=24h");
    for (int i = 0; i < 3; i++) {
        said(CTL("step", "5"));
        said(CTL("save"));
    }
    const outcome run = quit(s);
    forge_abacus("STOPS");
    const server player = background(".", "replay j.db --plugins STOPS --json");
    cr_assert(waitpid(player.process, NULL, WUNTRACED) == player.process);
    sql("DELETE FROM entries WHERE id < (SELECT id FROM entries WHERE kind = 3 AND frame = 11)");
    kill(player.process, SIGCONT);
    const outcome replay = finish(player);
    assert_same_hash(run, replay);
    ASSERT_CONTAINS(replay.err, "dropped the record up to frame 11");
}

static void step_until_travel(long travels)
{
    for (int tries = 0; status_number("plugins.flow.travels") < travels; said(CTL("step", "50")))
        cr_assert(++tries < 200);
}

Test(replay, it_uses_the_files_as_they_were_read_though_they_changed_between_travels_and_are_gone)
{
    shell_output("cp -r \"$CHECKOUT/conf\" .");
    const server s = serve_in(
        ".", "conf/arena.ini --json --set plugins.control=on --set plugins.journal=on "
             "--set journal.path=j.db --set arena.winning_score=3 --set arena.intermission=100ms");
    step_until_travel(1);
    shell_output("sed -i '10s/[.]/S/g' conf/levels/courtyard.map");
    step_until_travel(3);
    const outcome run = quit(s);
    cr_assert_eq(sql("SELECT count(*) FROM facts WHERE name LIKE '%courtyard.map'"), 2);
    shell_output("rm -r conf");
    assert_same_hash(run, REPLAY("--json"));
}

Test(replay, to_seeks_and_dump_prints_any_state_as_json)
{
    const outcome at_17 = ABACUS("17", "--set", "plugins.journal=off");
    record("15");
    cr_assert_eq(number_of(ABACUS("15"), "frame"), 30);
    const outcome run = REPLAY("--to", "17", "--dump", "abacus");
    assert_same_hash(run, at_17);
    cr_assert_eq(number_of(run, "frames"), 2);
    ASSERT_CONTAINS(json_text(run, "blocks"), "[{\"height\": 4}, {\"height\": 5}, {\"height\": 4}");
    ASSERT_CONTAINS(json_text(run, "blocks"), "\"note\": \"\\\"}]\\\\\\n\\u001B[2J\xef\xbf\xbd\"");
    cr_assert(!strstr(said(REPLAY("--dump", "abacus.beads")), "tally"));
    refused(REPLAY("--dump", "abac"), 2, "it has no block \"abac\"");
    refused(REPLAY("--to", "31"), 2, "it ends with frame 30");
    refused(REPLAY("--to", "soon"), 2, "--to");
    refused(REPLAY("--plugins", "nowhere"), 2, "cannot read the folder nowhere");
    refused(REPLAY("--plugins", "mods"), 2, "none of its plugins has a NAME.so in mods");
    refused(ORRERY("replay", "none.db"), 2, "none.db: cannot open it");
    cr_assert(access("none.db", F_OK) != 0);
}

Test(replay, a_copied_build_is_code_that_the_user_must_vouch_for_and_a_missing_one_is_named)
{
    record("5");
    const char *build = shell_output("mv j.db.builds first && cp -a first j.db.builds && ls first");
    refused(REPLAY(NULL), 2, "if you trust it, add --builds j.db.builds");
    cr_assert_eq(number_of(REPLAY("--builds", "j.db.builds", "--json"), "frame"), 5);
    shell_output("rm j.db.builds/*");
    refused(REPLAY(NULL), 2, scratch_text("the build %.16s of \"abacus\" is missing", build));
    cr_assert_eq(number_of(REPLAY("--builds", "own", "--json"), "frame"), 5);
    cr_assert(rename(forge_abacus("SKEWED"), scratch_text("j.db.builds/%.16s.so", build)) == 0);
    refused(REPLAY("--builds", "j.db.builds"), 2, "holds another build of \"abacus\"");
}

/* With the right checksum, as one who means harm would give it. */
static void add_setting(const char *name, const char *value)
{
    const uint64_t numbers[] = {1, FACT_SETTING};
    const char *const parts[] = {(const char *)numbers, name, value};
    uint64_t sum = UINT64_C(0xcbf29ce484222325);
    for (int i = 0; i < 3; i++)
        for (size_t at = 0; at < (i ? strlen(parts[i]) + 1 : sizeof numbers); at++)
            sum = (sum ^ (uint8_t)parts[i][at]) * UINT64_C(0x100000001b3);
    sql(scratch_text("INSERT INTO facts VALUES (NULL, 1, %d, %" PRId64 ", '%s', '%s')",
                     FACT_SETTING, (int64_t)sum, name, value));
}

Test(replay, a_setting_that_could_load_code_is_refused)
{
    static const char *const names[] = {"kernel.plugin_dirs", "plugins.control", "journal.path"};
    record("5");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        add_setting(names[i], "mods");
        refused(REPLAY(NULL), 2, scratch_text("%s, which no server records", names[i]));
        sql("DELETE FROM facts WHERE value = 'mods'");
    }
    add_setting("\033[2J", "mods");
    refused(REPLAY(NULL), 2, "the setting ?[2J, which");
}

Test(replay, a_hash_that_does_not_match_exits_with_1_and_missing_frames_are_no_mismatch)
{
    cr_assert_eq(number_of(ABACUS("5", "--set", "abacus.vice=clock"), "frame"), 5);
    const outcome run = REPLAY("--json");
    cr_assert_str_eq(finding(run, "matches"), "false");
    ASSERT_CONTAINS(run.err, "after frame 5 the hash is");
    sql("DELETE FROM entries WHERE kind = 1");
    refused(REPLAY("--json"), 2, "frames before 5 are missing");
}

Test(replay, other_builds_pass_if_they_do_the_same_and_otherwise_the_first_difference_is_named)
{
    record("25");
    forge_abacus("WIDE");
    forge_abacus("SKEWED");
    forge_abacus("CRASHES");
    cr_assert_str_eq(json_text(REPLAY("--plugins", "WIDE", "--json"), "difference"), "null");
    const outcome run = REPLAY("--plugins", "SKEWED", "--json");
    cr_assert_str_eq(finding(run, "difference"),
                     "{\"frame\": 7, \"plugin\": \"abacus\", \"field\": \"height\", "
                     "\"block\": \"abacus.beads\", \"row\": 2, \"values\": [2, 102]}");
    ASSERT_CONTAINS(run.err, "abacus.beads[2].height is 2 as recorded, and 102 with --plugins");
    const outcome crash = REPLAY("--plugins", "CRASHES");
    refused(crash, 1, "with --plugins, it crashes or hangs at frame 7");
    ASSERT_CONTAINS(crash.err, "plugin \"abacus\"");
}

Test(replay, a_difference_is_followed_into_texts_arrays_structs_lists_and_renamed_fields)
{
    static const char *const slips[][2] = {
        {"drawn.NAME[0]++ -DRENAMED", "[0].name is \"north\" as recorded, and \"oorth\""},
        {"drawn.corners[1].at[0]++", "[0].corners[1].at[0] is 0 as recorded, and 1"},
        {"route[1].at[1]++", "[0].route[1].at[1] is 4 as recorded, and 5"},
        {"spots++", "[0].route[2] is not there as recorded, and {\"at\": [0, 0]}"},
        {"count++", "[1] is not there as recorded, and {\"route\": [{\"at\": [1, 2]}, {\"at\""},
    };
    cr_assert(symlink(BUILD_DIR "/tests/fixtures/atlas.so", "own/atlas.so") == 0);
    record("5");
    for (size_t i = 0; i < sizeof slips / sizeof *slips; i++) {
        forge("tests/tools/fixtures/atlas.c", scratch_text("-DSLIP=%s", slips[i][0]),
              "slip/atlas.so");
        const outcome run = REPLAY("--plugins", "slip", "--json");
        ASSERT_CONTAINS(finding(run, "difference"), "\"frame\": 3, \"plugin\": \"atlas\"");
        ASSERT_CONTAINS(run.err, scratch_text("atlas.pages%s", slips[i][1]));
    }
    forge("tests/tools/fixtures/atlas.c", "-DRENAMED", "slip/atlas.so");
    ASSERT_CONTAINS(REPLAY("--plugins", "slip").out, "none, with the builds in slip");
}

/* Each run of --verify ends by waiting for the next second, so they are started together. */

static server verify_in_background(const char *config, const char *options)
{
    return background(".", scratch_text("run '%s' --verify --fast --json %s", config, options));
}

Test(verify, the_bundled_worlds_pass_and_keep_their_hashes)
{
    const server world = verify_in_background(meadow_config, "--frames 100");
    const server arena = verify_in_background(arena_config, "--frames 1100");
    const outcome runs[] = {finish(world), finish(arena)};
    cr_assert_str_eq(json_text(runs[0], "difference"), "null");
    cr_assert_gt(number_of(runs[1], "plugins.flow.travels"), 0);
    assert_same_hash(runs[0], FAST(meadow_config, "100"));
}

Test(verify, a_run_with_every_kind_of_change_passes)
{
    const server s = serve_abacus("--dev --verify --set abacus.gift_every=3");
    live_eventfully();
    cr_assert_str_eq(json_text(quit(s), "difference"), "null");
}

Test(verify, it_names_the_plugin_and_the_field_of_each_vice)
{
    static const char *const vices[][2] = {{"clock", "\"mark\""}, {"seconds", "\"mark\""},
                                           {"start", "\"mark\""}, {"global", "\"mark\""},
                                           {"event", "clack"},    {"stream", "random"},
                                           {"text", "\"note\""}};
    enum {
        COUNT = sizeof vices / sizeof *vices
    };
    server runs[COUNT];
    for (int i = 0; i < COUNT; i++)
        runs[i] = verify_in_background(
            "abacus.ini", scratch_text("--frames 40 --set plugins.journal=off --set abacus.vice=%s",
                                       vices[i][0]));
    for (int i = 0; i < COUNT; i++) {
        const outcome run = finish(runs[i]);
        cr_assert_str_eq(finding(run, "difference.plugin"), "\"abacus\"");
        ASSERT_CONTAINS(finding(run, "difference.field"), vices[i][1]);
        ASSERT_CONTAINS(run.err, "  plugin abacus: ");
    }
}
