/* The journal in a server that is well: resuming, retention, `ctl save` and `ctl rewind`. */
#include "journal_rig.h"

JOURNAL_SUITE(journal);

Test(journal, a_thousand_frames_a_stop_and_a_thousand_more_give_the_hash_of_two_thousand)
{
    const char *const configs[] = {meadow_config, arena_config};
    for (int i = 0; i < 2; i++) {
        unlink("j.db");
        cr_assert_eq(number_of(FAST(configs[i], "1000", JOURNALED), "frame"), 1000);
        const outcome resumed = FAST(configs[i], "1000", JOURNALED);
        cr_assert(number_of(resumed, "frames") == 1000 && number_of(resumed, "frame") == 2000);
        cr_assert(!strstr(resumed.err, "warning"), "%s", resumed.err);
        assert_same_hash(resumed, FAST(configs[i], "2000"));
        assert_same_hash(resumed, REPLAY("--json"));
    }
}

Test(journal, check_neither_makes_nor_locks_nor_changes_it)
{
    said(ORRERY("check", "abacus.ini"));
    cr_assert(access("j.db", F_OK) != 0 && access("j.db.builds", F_OK) != 0);
    const server s = serve_abacus("");
    said(ORRERY("check", "abacus.ini"));
    quit(s);
    shell_output("cp j.db before && \"$BUILT/orrery\" check abacus.ini && cmp j.db before");
    refused(ORRERY("run", "game.ini", "--set", "plugins.journal=on"), 2, "a journal needs a file");
}

Test(journal, it_is_enabled_and_disabled_live_and_a_gap_is_named)
{
    const server s = serve_abacus("--set plugins.journal=off");
    said(CTL("step", "4"));
    said(CTL("enable", "journal"));
    said(CTL("step", "5"));
    cr_assert_str_eq(said(CTL("save")), "saved up to frame 10\n");
    said(CTL("disable", "journal"));
    said(CTL("step", "10"));
    refused(CTL("save"), 1, "there is no journal");
    said(CTL("enable", "journal"));
    said(CTL("step", "3"));
    const outcome run = quit(s);
    ASSERT_CONTAINS(run.err, "j.db has a record up to frame 10");
    assert_same_hash(run, ABACUS("23", "--set", "plugins.journal=off"));
    assert_same_hash(run, ABACUS("0"));
    cr_assert_eq(number_of(REPLAY("--json"), "frames"), 8);
    refused(REPLAY("--to", "15"), 2, "nothing between frames 10 and 20");
    refused(REPLAY("--to", "2"), 2, "begins with frame 5");
}

Test(journal, one_that_is_enabled_live_and_cannot_be_opened_says_so_until_it_can)
{
    const server s = serve_abacus("--set plugins.journal=off --set journal.path=later/j.db");
    scratch_write("later/j.db.builds", "in the way");
    said(CTL("enable", "journal"));
    said(CTL("step", "4"));
    refused(CTL("save"), 1, "cannot make the folder");
    cr_assert_eq(status_number("plugins.journal.failing"), 1);
    said(CTL("disable", "journal"));
    ASSERT_CONTAINS(server_log(s), "nothing has been saved: ");

    said(CTL("enable", "journal"));
    refused(CTL("save"), 1, "j.db.builds beside it: Not a directory");
    cr_assert(unlink("later/j.db.builds") == 0);
    cr_assert_str_eq(said(CTL("save")), "saved up to frame 5\n");
    const outcome run = quit(s);
    assert_same_hash(run, ABACUS("0", "--set", "journal.path=later/j.db"));
}

Test(journal, a_resume_migrates_to_new_builds_and_says_what_has_changed)
{
    cr_assert_eq(number_of(ABACUS("10", "--set", "abacus.ballast=1"), "plugins.abacus.sum"), 10);
    cr_assert(rename(forge_abacus("WIDE"), "own/abacus.so") == 0);
    const outcome run = ABACUS("10", "--set", "abacus.stride=3");
    cr_assert_str_eq(json_text(run, "plugins.abacus"),
                     "{\"spare\": 42, \"ticks\": 20, \"sum\": 40, \"gifts\": 0}");
    ASSERT_CONTAINS(run.err, "saved with the build abacus = ");
    ASSERT_CONTAINS(run.err, "abacus.stride = its default, and goes on with 3");
    ASSERT_CONTAINS(run.err, "abacus.ballast = 1, and goes on with its default");
    assert_same_hash(run, REPLAY("--json"));
}

Test(journal, a_level_file_that_has_changed_or_gone_is_noticed)
{
    shell_output("cp -r \"$CHECKOUT/conf\" .");
    cr_assert_eq(number_of(FAST("conf/world.ini", "5", JOURNALED), "frame"), 5);
    shell_output("sed -i '20s/[.]/S/' conf/levels/meadow.map");
    const outcome run = FAST("conf/world.ini", "5", JOURNALED);
    ASSERT_CONTAINS(run.err, "meadow.map has changed");
    assert_same_hash(run, FAST(meadow_config, "10"));
    unlink("conf/levels/meadow.map");
    ASSERT_CONTAINS(FAST("conf/world.ini", "5", JOURNALED).err, "meadow.map has gone");
}

Test(journal, files_are_followed_to_another_directory_and_a_change_is_still_noticed_there)
{
    static const char *const configs[] = {"conf/arena.ini", arena_config, arena_config,
                                          "conf/arena.ini"};
    shell_output("cp -r \"$CHECKOUT/conf\" .");
    for (int i = 0; i < 4; i++) {
        const outcome run = FAST(configs[i], "20", JOURNALED);
        cr_assert(run.status == 0 && !strstr(run.err, "warning"), "%s", run.err);
        shell_output(i == 0 ? "mv conf away" : i == 2 ? "mv away conf" : "true");
    }
    shell_output("mv conf/* . && echo >> levels/foundry.map");
    const outcome run = FAST("arena.ini", "20", JOURNALED);
    ASSERT_CONTAINS(run.err, " levels/foundry.map has changed");
    cr_assert(!strstr(run.err, "gone") && !strstr(run.err, "goes on with"), "%s", run.err);
    assert_same_hash(run, REPLAY("--json"));
}

Test(journal, a_path_with_no_switch_is_mentioned)
{
    ASSERT_CONTAINS(FAST(meadow_config, "0", "--set", "journal.path=j.db").err,
                    "[journal] is not used; to use it, add journal = on");
}

Test(journal, retention_bounds_the_file_and_drops_the_builds_that_it_no_longer_needs)
{
    const server s = serve_abacus("--set abacus.ballast=20000 --set journal.max_megabytes=1");
    said(CTL("swap", "abacus", forge_abacus("WIDE")));
    said(CTL("save"));
    scratch_write("j.db.builds/0123456789abcdef.so", "the user's own");
    cr_assert_str_eq(shell_output("ls j.db.builds | wc -l"), "3\n");
    for (int i = 0; i < 12; i++) {
        said(CTL("step", "3"));
        said(CTL("save"));
    }
    cr_assert_leq(status_number("plugins.journal.bytes"), 1000000);
    const outcome run = quit(s);
    size_t bytes = 0;
    scratch_read("j.db", &bytes);
    cr_assert_lt(bytes, 1300000);
    cr_assert_str_eq(shell_output("ls j.db.builds | wc -l"), "2\n");
    const outcome replay = REPLAY("--json");
    assert_same_hash(run, replay);
    cr_assert(number_of(replay, "frames") > 0 && number_of(replay, "frames") < 37);
    cr_assert_eq(number_of(ABACUS("1"), "plugins.abacus.ticks"), 38);
}

/* A field, a block or a callback that has been renamed with no `.was` would be. */
static void assert_nothing_is_lost(outcome resumed)
{
    cr_assert(!strstr(resumed.err, " removed") && !strstr(resumed.err, " dropped"), "%s",
              resumed.err);
}

/* It asks only what stays true however the bundled plugins come to behave. */
Test(journal, the_journal_of_version_1_resumes)
{
    shell_output("cp \"$CHECKOUT\"/tests/plugins/ops/fixtures/version-1.* . && mv *.journal j.db");
    const outcome run = FAST("version-1.ini", "0");
    assert_nothing_is_lost(run);
    cr_assert_eq(number_of(run, "frame"), 251);
    cr_assert_str_eq(json_text(run, "plugins.abacus"),
                     "{\"ticks\": 251, \"sum\": 791, \"gifts\": 3250}");
    cr_assert_eq(number_of(run, "plugins.hob.count"), 6);
    cr_assert_eq(number_of(run, "plugins.level.width"), 8);
    cr_assert_eq(number_of(run, "plugins.dust.supply"), 12000);
    cr_assert_eq(number_of(run, "plugins.achievement.unlocked"), 6);
    cr_assert_eq(
        number_of(run, "plugins.inventory.held") + number_of(run, "plugins.inventory.lying"), 12);
    const outcome later = FAST("version-1.ini", "100");
    cr_assert_eq(number_of(later, "plugins.abacus.sum"), 691);
    cr_assert_gt(number_of(later, "plugins.hob.steps"), number_of(run, "plugins.hob.steps"));
}

/* The first release wrote it, in 1,500 frames of conf/arena.ini. Never make it again. */
Test(journal, a_match_of_version_1_resumes)
{
    shell_output("cp -r \"$CHECKOUT/conf\" . && "
                 "cp \"$CHECKOUT/tests/plugins/ops/fixtures/arena-1.journal\" j.db");
    const outcome run = FAST("conf/arena.ini", "0", JOURNALED);
    assert_nothing_is_lost(run);
    cr_assert_eq(number_of(run, "plugins.flow.souls"), 8);
    cr_assert_eq(number_of(run, "plugins.flow.constructs"), 13);
    cr_assert_eq(number_of(run, "plugins.physics.circles"), 11);
    cr_assert_eq(number_of(run, "plugins.arena.red_wins"), 1);
    cr_assert_eq(number_of(run, "plugins.arena.shots"), 208);
    cr_assert_gt(number_of(FAST("conf/arena.ini", "200", JOURNALED), "plugins.arena.shots"), 208);
}

/* Rewinding. */

static const char *step_and_hash(const char *frames)
{
    said(CTL("step", frames));
    return status_of("hash");
}

static void assert_rewinds(int frames, long to, const char *hash)
{
    cr_assert_eq(number_of(CTL("rewind", scratch_text("%d", frames * 3600), "--json"), "frame"),
                 to);
    cr_assert_str_eq(status_of("hash"), hash);
}

Test(journal, a_rewind_gives_that_frames_state_again_and_again_and_across_a_swap)
{
    const server s = serve_abacus("--dev --set abacus.gift_every=5");
    const char *at_3 = step_and_hash("2");
    said(CTL("set", "abacus.knob", "7"));
    const char *at_13 = step_and_hash("10");
    const char *at_27 = step_and_hash("14");
    said(CTL("swap", "abacus"));
    const char *at_33 = step_and_hash("6");
    said(CTL("step", "5"));
    assert_rewinds(5, 33, at_33);
    assert_rewinds(6, 27, at_27);
    assert_rewinds(14, 13, at_13);
    said(CTL("set", "abacus.knob", "-2"));
    const char *another_27 = step_and_hash("14");
    cr_assert_str_neq(another_27, at_27);
    said(CTL("step", "6"));
    assert_rewinds(6, 27, another_27);
    assert_rewinds(24, 3, at_3);
    assert_rewinds(1000, 0, json_text(ABACUS("0", "--set", "plugins.journal=off"), "hash"));
    said(CTL("step", "2"));
    const outcome run = quit(s);
    assert_same_hash(run, ABACUS("0"));
}

Test(journal, a_rewind_to_before_a_change_of_layout_is_migrated)
{
    const server s = serve_abacus("--dev");
    said(CTL("step", "14"));
    said(CTL("swap", "abacus", forge_abacus("WIDE")));
    cr_assert_str_eq(said(CTL("rewind", "10800s")), "rewound to frame 12\n");
    cr_assert_str_eq(status_of("plugins.abacus"),
                     "{\"spare\": 42, \"ticks\": 12, \"sum\": 12, \"gifts\": 0}");
    quit(s);
}

Test(journal, a_rewind_past_what_is_kept_never_lands_in_a_future_that_was_given_up)
{
    const server s = serve_abacus("--dev");
    said(CTL("step", "19"));
    said(CTL("save"));
    said(CTL("rewind", "54000"));
    said(CTL("step", "25"));
    said(CTL("save"));
    sql("DELETE FROM entries WHERE id < (SELECT min(id) FROM entries WHERE kind = 3 AND frame = "
        "20)");
    cr_assert_str_eq(said(CTL("rewind", "1000000")), "rewound to frame 5\n");
    quit(s);
}

Test(journal, dev_rewinds_with_no_file_and_nothing_else_rewinds_at_all)
{
    static const char *const spans[] = {"0", "-1", "soon", "", "nan", "inf", "5m", "1e10"};
    server s = serve_abacus("");
    refused(CTL("rewind", "1"), 1, "only a server that runs with --dev");
    quit(s);
    s = serve("--dev");
    for (size_t i = 0; i < sizeof spans / sizeof *spans; i++)
        refused(CTL("rewind", spans[i]), 2, "rewind takes a number of seconds");
    refused(CTL("rewind"), 2, "use: rewind SECONDS");
    refused(CTL("save"), 1, "the journal has no file");
    const char *at_3 = step_and_hash("2");
    said(CTL("step", "4"));
    assert_rewinds(4, 3, at_3);
    quit(s);
}
