/* Real builds of fixtures/arcade.c, and adaptive.so, swapped and crashed beside a calm run. */
#include "tests/plugins/ops/control_rig.h"

#include "forge.h"

#define ARCADE "tests/plugins/adaptive/fixtures/arcade.c"
#define SET(assignment) ORR_EDIT(ORR_EDIT_SET, .text = (assignment))
#define SWAP(plugin, path) ORR_EDIT(ORR_EDIT_SWAP, .name = (plugin), .text = (path))
#define CONFIG "[kernel]\ninterval = 10ms\nplugin_dirs = mods\n"

static rig *r;
static rig *calm;

static void run_both(uint64_t frames)
{
    rig_frames(r, frames);
    rig_frames(calm, frames);
}

static void start_both(void)
{
    forge(ARCADE, "", "mods/arcade.so");
    r = rig_start(CONFIG "on_fault = recover\nguard = pages\n", NULL);
    calm = rig_start(CONFIG, NULL);
    run_both(10);
}

static void stop_both(void)
{
    rig_stop(r);
    rig_stop(calm);
}

TestSuite(hosted_swap, .init = start_both, .fini = stop_both, .timeout = 60);

static void assert_goes_on_alike(void)
{
    for (int frame = 0; frame < 4; frame++) {
        cr_assert_eq(rig_hash(r), rig_hash(calm), "the hashes differ, after:\n%s", r->log);
        run_both(1);
    }
}

static double shown(rig *by, const char *metric)
{
    return rig_metric(by, "arcade", metric);
}

static int times_logged(const char *part)
{
    int count = 0;
    for (const char *text = r->log; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* The task has been waiting since `init`. */
static void assert_task_delivers(void)
{
    ASSERT_OK(RIG_APPLY(r, SET("arcade.delivers=on")));
    EVENTUALLY((rig_frames(r, 1), shown(r, "fetched") != 0));
    ASSERT_OK(RIG_APPLY(r, SWAP("adaptive", NULL)));
    rig_frames(r, 10);
    cr_assert(shown(r, "fetched") == 42 && shown(r, "inits") == 1);
}

Test(hosted_swap, a_swap_of_either_side_a_setting_a_dry_run_and_a_refusal_change_no_hash)
{
    const char *refuses = forge(ARCADE, "-DRESHAPED -DREFUSES", "refuses.so");
    ASSERT_OK(RIG_APPLY(r, SWAP("arcade", NULL)));
    assert_goes_on_alike();
    ASSERT_OK(RIG_APPLY(r, SWAP("adaptive", NULL)));
    assert_goes_on_alike();
    ASSERT_OK(RIG_APPLY(r, SET("arcade.crash=nowhere")));
    assert_goes_on_alike();
    ASSERT_OK(rig_apply(r, ORR_TABLE(orr_edit, SWAP("adaptive", NULL)), ORR_DRY_RUN));
    assert_goes_on_alike();
    ASSERT_FAILS(RIG_APPLY(r, SWAP("adaptive", NULL), SWAP("arcade", refuses)), ORR_FAILED,
                 "on purpose");
    assert_goes_on_alike();
    cr_assert(times_logged("slot opens") == 6 && times_logged("slot closes") == 5, "%s", r->log);
    cr_assert_eq(times_logged("locked up"), 7);
    cr_assert_eq(rig_totals(r).faults, 0);
    assert_task_delivers();
}

Test(hosted_swap, a_swapped_compute_takes_effect_in_the_next_frame)
{
    ASSERT_OK(RIG_APPLY(r, SWAP("arcade", forge(ARCADE, "-DRATE=6", "dearer.so"))));
    cr_assert_eq(shown(r, "worth"), shown(calm, "worth"));
    run_both(1);
    cr_assert(shown(r, "worth") > 0 && shown(r, "worth") == 3 * shown(calm, "worth"));
}

Test(hosted_swap, roots_maps_waiting_payloads_and_a_tasks_argument_migrate)
{
    const char *reshaped = forge(ARCADE, "-DRESHAPED", "reshaped.so");
    ASSERT_OK(rig_apply(r, ORR_TABLE(orr_edit, SWAP("arcade", reshaped)), ORR_DRY_RUN));
    assert_goes_on_alike();
    ASSERT_OK(RIG_APPLY(r, SWAP("arcade", reshaped)));
    for (int frame = 0; frame < 4; frame++) {
        run_both(1);
        cr_assert_eq(shown(r, "worth"), shown(calm, "worth"));
        cr_assert_eq(shown(r, "shelved"), shown(calm, "shelved"));
        cr_assert_eq(shown(r, "bonus"), 1000);
    }
    assert_task_delivers();
}

Test(hosted_swap, a_crash_anywhere_in_the_program_leaves_no_trace)
{
    static const char *const sites[] = {"compute", "map", "intent", "observer", "subscription"};
    for (size_t i = 0; i < sizeof sites / sizeof *sites; i++) {
        ASSERT_OK(RIG_APPLY(r, SET(scratch_text("arcade.crash=%s", sites[i]))));
        assert_goes_on_alike();
        cr_assert_eq(rig_totals(r).faults, i + 1, "%s", r->log);
    }
    cr_assert_eq(times_logged("plugin \"arcade\", build"), 5, "%s", r->log);
    cr_assert_eq(times_logged("slot opens"), times_logged("slot closes") + 1);
    assert_task_delivers();
}

Test(hosted_swap, a_reshaped_build_that_crashes_is_taken_back_with_its_layouts)
{
    ASSERT_OK(RIG_APPLY(r, SWAP("arcade", forge(ARCADE, "-DRESHAPED", "reshaped.so")),
                        SET("arcade.crash=observer")));
    run_both(1);
    cr_assert_eq(rig_totals(r).faults, 1, "%s", r->log);
    assert_goes_on_alike();
    assert_task_delivers();
}

Test(hosted_swap, a_crash_as_the_program_is_let_go_does_not_skip_the_rest_of_it)
{
    ASSERT_OK(RIG_APPLY(r, SET("arcade.crash=unsubscription")));
    run_both(1);
    ASSERT_OK(RIG_APPLY(r, SET("arcade.crash=nowhere")));
    cr_assert(rig_totals(r).faults == 1 && times_logged("locked up") == 2, "%s", r->log);
    assert_goes_on_alike();
}

Test(hosted_ctl, a_root_that_is_set_from_the_console_reaches_the_frame, .init = control_set_up,
     .fini = control_tear_down)
{
    forge(ARCADE, "", "mods/arcade.so");
    const server s = serve("");
    EVENTUALLY(frames_now() == 1);
    said(CTL("set", "arcade.fetched.value", "77"));
    said(CTL("step"));
    EVENTUALLY(frames_now() == 2);
    cr_assert_str_eq(status_of("plugins.arcade.fetched"), "77");
    quit(s);
}
