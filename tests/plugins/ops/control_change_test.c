/* enable, disable and swap. */
#include "control_rig.h"
#include "forge.h"

CONTROL_SUITE(control_change);

static const char *forge_edition(int edition, const char *output)
{
    return forge("tests/plugins/fixtures/cabinet.c", scratch_text("-DEDITION=%d", edition), output);
}

Test(control_change, a_dry_run_prints_the_plan_and_a_swap_keeps_the_state)
{
    forge_edition(2, "desk/next.so");
    const server s = serve("");
    said(CTL("set", "cabinet.u16", "99"));
    const char *build = status_of("builds.cabinet.build");

    const char *plan = said(finish(background("desk", "ctl swap --dry-run cabinet next.so")));
    ASSERT_CONTAINS(plan, "added");
    ASSERT_CONTAINS(plan, "nothing changed");
    cr_assert_str_eq(status_of("builds.cabinet.build"), build);
    refused(CTL("get", "cabinet.added"), 2, "has no setting or state");

    ASSERT_CONTAINS(said(finish(background("desk", "ctl swap cabinet next.so"))),
                    "swapped cabinet");
    cr_assert_str_neq(status_of("builds.cabinet.build"), build);
    cr_assert_str_eq(status_of("swaps"), "1");
    cr_assert_str_eq(said(CTL("get", "cabinet.added")), "42\n");
    cr_assert_str_eq(said(CTL("get", "cabinet.u16")), "99\n");
    quit(s);
}

Test(control_change, a_refused_swap_is_told_to_both_sides_and_takes_its_companions_with_it)
{
    forge_edition(3, "unsigned.so");
    scratch_write("text.so", "no plugin");
    const server s = serve("--set plugins.timers=on");
    refused(CTL("swap", "timers", "cabinet", "unsigned.so"), 1, "i32");
    ASSERT_CONTAINS(server_log(s), "swap is refused");
    refused(CTL("swap", "cabinet", "text.so"), 1, "text.so");
    refused(CTL("swap", "control"), 1, "it holds the control socket");
    refused(CTL("swap", "cabinet", "absent.so"), 2, "absent.so: No such file");
    refused(CTL("swap", "cabinte"), 2, "did you mean \"cabinet\"?");
    refused(CTL("swap", "text.so"), 2, "put the plugin's name before its file");
    refused(CTL("swap", "cabinet", "cabinet"), 2, "named twice");
    cr_assert_str_eq(status_of("swaps"), "0");

    ASSERT_CONTAINS(json_text(CTL("swap", "timers", "cabinet", "--json"), "report"),
                    "swapped timers");
    cr_assert_str_eq(status_of("swaps"), "2");
    quit(s);
}

Test(control_change, plugins_start_and_stop_together_with_the_settings_that_they_need)
{
    scratch_write_map("plain.map", "....\n....\n");
    const server s = serve("");
    said(CTL("pause"));
    ASSERT_CONTAINS(said(CTL("enable", "timers", "--dry-run")), "nothing changed");
    refused(CTL("enable", "timers", "nva"), 2, "did you mean \"nav\"?");
    cr_assert_str_eq(said(CTL("get", "plugins.timers")), "off\n");

    ASSERT_CONTAINS(said(CTL("enable", "timers", "nav", "level.map=plain.map")), "started level");
    cr_assert_str_eq(status_of("plugins.level.width"), "4");
    cr_assert_str_eq(said(CTL("enable", "timers")), "plugins.timers=on is in force\n");
    refused(CTL("disable", "level"), 2, "\"nav\" needs level/1");
    ASSERT_CONTAINS(said(CTL("disable", "level", "nav")), "stopped nav");
    ASSERT_CONTAINS(said(CTL("set", "plugins.timers", "off")), "stopped timers");
    cr_assert_null(strstr(said(CTL("get", "plugins")), "timers"));

    refused(CTL("disable", "control"), 1, "cannot disable itself");
    refused(CTL("set", "plugins.control=off"), 1, "cannot disable itself");
    quit(s);
}

/* With frames back to back, the write is at the head of the frame that it makes fault. */
Test(control_change, a_write_outlasts_the_recovery_from_the_fault_that_it_leads_to)
{
    forge_edition(4, "brittle.so");
    const server s = serve("--fast --set kernel.interval=1ms --set kernel.on_fault=recover");
    said(CTL("swap", "cabinet", "brittle.so"));
    cr_assert_str_eq(said(CTL("set", "cabinet.u8", "13")), "cabinet.drawer.u8 = 13 (was 0)\n");
    cr_assert_str_eq(status_of("faults"), "1");
    cr_assert_str_eq(said(CTL("get", "cabinet.u8")), "13\n");
    quit(s);
}

Test(control_change, a_plugin_that_is_paused_after_a_fault_is_shown_read_and_mended)
{
    forge_edition(4, "mods/cabinet.so");
    const server s = serve("--set kernel.on_fault=recover");
    said(CTL("set", "cabinet.u8", "13"));
    cr_assert_str_eq(said(CTL("step", "3")), "paused after frame 4\n");
    cr_assert_str_eq(status_of("builds.cabinet.state"), "\"paused\"");
    ASSERT_CONTAINS(said(CTL("status")), "PAUSED after a fault  ticks 1");

    said(CTL("set", "cabinet.u8", "0"));
    ASSERT_CONTAINS(said(CTL("swap", "cabinet")), "cabinet runs again");
    said(CTL("step"));
    cr_assert_str_eq(said(CTL("get", "cabinet.ticks")), "2\n");
    quit(s);
}
