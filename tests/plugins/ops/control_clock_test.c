/* status, pause, resume, step, save and quit. */
#include "control_rig.h"

CONTROL_SUITE(control_clock);

static void assert_steps_are_exact(const char *options)
{
    const server s = serve(options);
    for (int round = 1; round <= 5; round++) {
        const long frame = strtol(json_text(CTL("pause", "--json"), "frame"), NULL, 10);
        cr_assert_eq(frames_now(), frame);
        cr_assert_str_eq(said(CTL("step", "5")),
                         scratch_text("paused after frame %ld\n", frame + 5));
        said(CTL("step"));
        cr_assert_str_eq(status_of("plugins.cabinet.ticks"), scratch_text("%ld", frame + 6));

        said(CTL("resume"));
        cr_assert_str_eq(status_of("paused"), "false");
        const char *stepped = json_text(CTL("step", "3", "--json"), "frame");
        cr_assert_str_eq(status_of("frames"), stepped);
        said(CTL("resume"));
    }
    quit(s);
}

Test(control_clock, pause_and_step_are_exact_with_a_long_interval)
{
    assert_steps_are_exact("");
}

Test(control_clock, pause_and_step_are_exact_on_a_quick_clock)
{
    assert_steps_are_exact("--set kernel.interval=100us --dev");
}

Test(control_clock, pause_and_step_are_exact_in_a_fast_run)
{
    assert_steps_are_exact("--fast --set kernel.interval=1ms");
}

Test(control_clock, status_agrees_with_a_run_that_nobody_looked_at)
{
    const server s = serve_meadow();
    said(CTL("set", "kernel.log_level", "info"));
    said(CTL("get"));
    said(CTL("step", "2"));
    const outcome status = CTL("status", "--json");
    const outcome plain = ORRERY("run", meadow_config, "--set", "kernel.interval=1h", "--set",
                                 "hob.count=20", "--frames", "3", "--fast", "--json");
    static const char *const keys[] = {"frames", "hash",        "swaps",
                                       "faults", "plugins.hob", "plugins.world"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        cr_assert_str_eq(json_text(status, keys[i]), json_text(plain, keys[i]));
    cr_assert_str_eq(json_text(status, "time_ns"), "10800000000000");
    cr_assert_str_eq(json_text(status, "interval_ns"), "3600000000000");
    cr_assert_str_eq(json_text(status, "builds.hob.state"), "\"running\"");
    ASSERT_CONTAINS(said(CTL("status")), scratch_text("hob          %.8s  running  count 20",
                                                      json_text(status, "builds.hob.build") + 1));
    quit(s);
}

Test(control_clock, a_speed_brings_ticks_sooner_and_leaves_their_delta)
{
    const server s = serve("--set kernel.interval=20s");
    refused(CTL("speed", "fast"), 2, "speed takes a factor");
    refused(CTL("speed", "1001"), 2, "from 0.01 to 1000");
    cr_assert_str_eq(status_of("speed"), "1");
    cr_assert_str_eq(said(CTL("speed", "1000")), "the speed is 1000\n");
    EVENTUALLY(frames_now() > 8);
    cr_assert_str_eq(json_text(CTL("speed", "0.5", "--json"), "speed"), "0.5");
    ASSERT_CONTAINS(said(CTL("status")), "20s, with");
    ASSERT_CONTAINS(said(CTL("status")), "speed        0.5\n");
    quit(s);
}

Test(control_clock, the_hash_is_given_while_paused_or_when_asked_for)
{
    const server s = serve("");
    cr_assert_null(strstr(said(CTL("status")), "hash"));
    const char *hash = json_text(CTL("status", "--hash", "--json"), "hash");
    said(CTL("pause"));
    cr_assert_str_eq(status_of("hash"), hash);
    quit(s);
}

Test(control_clock, a_long_step_holds_up_no_other_client_and_a_pause_ends_it)
{
    const server s = serve("--set kernel.interval=1ms");
    said(CTL("pause"));
    const long before = frames_now();
    const server stepper = background(".", "ctl step 1000000000");
    EVENTUALLY(frames_now() > before);
    const char *frame = json_text(CTL("pause", "--json"), "frame");
    refused(finish(stepper), 1, "cut the step short");
    cr_assert_str_eq(status_of("frames"), frame);
    quit(s);
}

Test(control_clock, steps_from_several_clients_add_up)
{
    const server s = serve("");
    server steppers[6];
    for (size_t i = 0; i < 6; i++)
        steppers[i] = background(".", "ctl step 5000");
    for (size_t i = 0; i < 6; i++)
        said(finish(steppers[i]));
    cr_assert_eq(frames_now(), 30001);
    quit(s);
}

Test(control_clock, a_step_says_whether_it_fitted_into_the_run)
{
    server s = serve("--frames 4");
    cr_assert_str_eq(said(CTL("step", "3")), "paused after frame 4\n");
    cr_assert_eq(finish(s).status, 0);
    s = serve("--frames 4");
    refused(CTL("step", "4"), 1, "the server stopped before it could answer");
    cr_assert_eq(finish(s).status, 0);
}

Test(control_clock, a_bad_count_or_a_save_is_refused_and_changes_nothing)
{
    const server s = serve("");
    static const char *const counts[] = {"0", "-1", "1.5", "ten", "", "1000000001"};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        refused(CTL("step", counts[i]), 2, "step takes 1 to 1000000000 frames");
    refused(CTL("save"), 1, "nothing was saved: there is no journal");
    cr_assert_str_eq(status_of("paused"), "false");
    quit(s);
}

Test(control_clock, quit_returns_once_the_socket_is_gone_and_the_run_ends_as_usual)
{
    const server s = serve("--json");
    said(CTL("step", "2"));
    cr_assert_str_eq(json_text(CTL("quit", "--json"), "stopping"), "true");
    cr_assert(access(server_socket(s), F_OK) != 0);
    cr_assert_str_eq(json_text(finish(s), "frames"), "3");
}
