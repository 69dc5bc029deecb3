/* What swapping real files does to the process around them. */
#include "watch_server.h"

#include <dirent.h>
#include <malloc.h>

TestSuite(watch_swaps, .fini = server_kill);

#ifdef __SANITIZE_ADDRESS__
size_t __sanitizer_get_current_allocated_bytes(void); // NOLINT(*-reserved-identifier)
#endif

typedef struct footprint {
    size_t heap_bytes;
    size_t descriptors;
    size_t mappings;
    size_t mapped_bytes;
} footprint;

static footprint measure_footprint(void)
{
    footprint now = {0};
    DIR *descriptors = opendir("/proc/self/fd");
    FILE *maps = fopen("/proc/self/maps", "r");
    if (!descriptors || !maps)
        abort();
    while (readdir(descriptors))
        now.descriptors++;
    for (char line[4096]; fgets(line, sizeof line, maps); now.mappings++) {
        char *dash = NULL;
        const size_t start = strtoul(line, &dash, 16);
        now.mapped_bytes += strstr(line, "[heap]") ? 0 : strtoul(dash + 1, NULL, 16) - start;
    }
    closedir(descriptors);
    fclose(maps);
#ifdef __SANITIZE_ADDRESS__
    /* Its quarantine of freed memory grows by mapping more. */
    now = (footprint){__sanitizer_get_current_allocated_bytes(), now.descriptors, 0, 0};
#else
    const struct mallinfo2 heap = mallinfo2();
    now.heap_bytes = heap.uordblks + heap.hblkhd;
#endif
    return now;
}

static void swap_back_and_forth(rig *r, const char *const builds[2], int swaps)
{
    for (int i = 0; i < swaps; i++) {
        if (RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SWAP, .name = "dial", .text = builds[i % 2])) != ORR_OK)
            cr_assert_fail("swap %d: %s", i, orr_last_error());
        rig_frames(r, 1);
    }
}

static void assert_flat(const char *on_fault, const char *other_flags)
{
    enum {
        WARM_UP = 50,
        SWAPS = 1000,
        /* Less than one block of malloc's for each swap, so any steady leak shows. */
        SLACK_BYTES = 16 * SWAPS,
    };
    const char *const builds[] = {dial("dial", 2, other_flags, "two.so"),
                                  dial("dial", 1, "", "mods/dial.so")};
    rig *r =
        rig_start(config_with(scratch_text("on_fault = %s\nlog_level = error\n", on_fault)), NULL);
    swap_back_and_forth(r, builds, WARM_UP);
    const footprint before = measure_footprint();
    swap_back_and_forth(r, builds, SWAPS);
    const footprint after = measure_footprint();

    cr_expect(after.heap_bytes < before.heap_bytes + SLACK_BYTES, "the heap went from %zu to %zu",
              before.heap_bytes, after.heap_bytes);
    cr_expect(after.descriptors == before.descriptors, "descriptors went from %zu to %zu",
              before.descriptors, after.descriptors);
    cr_expect(after.mapped_bytes <= before.mapped_bytes, "mapped bytes went from %zu to %zu",
              before.mapped_bytes, after.mapped_bytes);
    /* Neighbouring mappings merge or not, by where they happen to fall. */
    cr_expect(after.mappings <= before.mappings + 4, "mappings went from %zu to %zu",
              before.mappings, after.mappings);
    cr_assert(rig_totals(r).swaps == WARM_UP + SWAPS);
    cr_assert(rig_metric(r, "dial", "ticks") == WARM_UP + SWAPS);
    rig_stop(r);
}

Test(watch_swaps, a_thousand_leave_the_process_flat)
{
    assert_flat("abort", "");
}

Test(watch_swaps, a_thousand_that_migrate_leave_the_process_flat)
{
    assert_flat("abort", "-DWIDE");
}

Test(watch_swaps, a_thousand_that_keep_earlier_builds_leave_the_process_flat)
{
    assert_flat("recover", "");
}

Test(watch_swaps, a_thousand_that_keep_earlier_builds_and_fields_leave_the_process_flat)
{
    assert_flat("recover", "-DWIDE");
}

Test(watch_swaps, a_cpp_plugin_that_cannot_be_unloaded_runs_its_new_code)
{
    shell_output("mkdir mods && cp \"$BUILT/tests/fixtures/limpet.so\" mods");
    server_start("log_level = debug\n" PATIENT);
    for (int swap = 1; swap <= 3; swap++) {
        const char *words = swap % 2 ? "edition 2 clings" : "edition 1 clings";
        const int before = times_logged(words);
        shell_output(scratch_text("cp \"$BUILT/tests/fixtures/limpet%s.so\" mods/limpet.so",
                                  swap % 2 ? "-2" : ""));
        await_times(words, before + 1);
    }
    const char *copies = scratch_text("grep memfd:limpet /proc/%d/maps | awk '{print $5}' | "
                                      "sort -u | wc -l",
                                      (int)server);
    cr_assert(strtol(shell_output(copies), NULL, 10) > 1, "the old builds were unloaded after all");
    finish_whole("limpet");
}

/* At each stop it shows the edition, outstays the watchdog, and puts the next build in place. */
static const char debugger_script[] = "set breakpoint pending on\n"
                                      "set debuginfod enabled off\n"
                                      "break watch_dial.c:%ld\n"
                                      "run\n"
                                      "printf \"stopped in edition %%d\\n\", edition\n"
                                      "shell mv next/two.so mods/dial.so\n"
                                      "continue\n"
                                      "printf \"stopped in edition %%d\\n\", edition\n"
                                      "shell sleep 1.5; mv next/three.so mods/dial.so\n"
                                      "continue\n"
                                      "printf \"stopped in edition %%d\\n\", edition\n"
                                      "delete\n"
                                      "signal SIGTERM\n";

Test(watch_swaps, gdb_stops_in_swapped_code_and_sitting_there_is_no_hang)
{
    if (!strstr(shell_run("gdb -nx -batch -ex run /bin/true").out, "exited normally"))
        cr_skip_test("gdb is missing, or may not use ptrace here");
    dial("dial", 2, "-DWIDE", "next/two.so");
    dial("dial", 3, "", "next/three.so");
    drop_in("dial", 1, "");
    usleep(30 * 1000); /* as in server_launch */
    scratch_write("game.ini",
                  config_with("on_fault = recover\n" PATIENT "[recover]\nwatchdog = 1s\n"));
    const long line =
        strtol(shell_output("grep -n 'debugger stops' \"$CHECKOUT/" DIAL_SOURCE "\""), NULL, 10);
    scratch_write("script", scratch_text(debugger_script, line));

    /* The leak checker uses ptrace itself, so it cannot run under a debugger. */
    const outcome run = shell_run(
        "ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 gdb -nx -batch -x script --args \\\n"
        "    \"$BUILT/orrery\" run game.ini --json --set plugins.watch=on --frames 30000");
    const char *said = scratch_text("%s%s", run.out, run.err);
    ASSERT_CONTAINS(said, "stopped in edition 1\n");
    ASSERT_CONTAINS(said, "stopped in edition 2\n");
    ASSERT_CONTAINS(said, "stopped in edition 3\n");
    ASSERT_CONTAINS(said, "/* A debugger stops here. */");
    ASSERT_CONTAINS(said, "\"swaps\": 2, \"faults\": 0");
    ASSERT_CONTAINS(said, "exited normally");
}

#define GLOBALS "has mutable globals"

Test(watch_swaps, mutable_globals_get_a_warning_under_dev_alone)
{
    drop_in("dial", 1, "-DGLOBAL");
    scratch_write("game.ini", config_with(PATIENT "[plugins]\ncontrol = off\n"));
    const outcome plain = ORRERY("run", "game.ini", "--frames", "1");
    cr_assert(plain.status == 0 && !strstr(plain.err, GLOBALS), "%s", plain.err);

    server_launch(WORDS("run", "game.ini", "--json", "--dev"));
    ASSERT_LOGGED("plugin \"dial\" " GLOBALS, 1);
    ASSERT_LOGGED("stray_turns", 1);
    drop_in("dial", 2, "-DGLOBAL");
    await_times(GLOBALS, 2);
    drop_in("dial", 3, "");
    await("dial 3 runs");
    settle();
    ASSERT_LOGGED(GLOBALS, 2);
    finish_whole("dial");
}

Test(watch_swaps, no_bundled_plugin_and_no_template_has_mutable_globals)
{
    drop_in("dial", 1, "-DGLOBAL --coverage"); /* gcov's own are not listed */
    const outcome run =
        shell_run("\"$BUILT/orrery\" new door && make -C door\n"
                  "for file in \"$BUILT\"/plugins/*.so; do\n"
                  "    set -- \"$@\" --set \"plugins.$(basename \"$file\" .so)=on\"\n"
                  "done\n"
                  "\"$BUILT/orrery\" run \"$CHECKOUT/conf/world.ini\" --dev --fast --frames 1 \\\n"
                  "    --plugins door --plugins mods --set control.socket=socket \"$@\" 2>log");
    cr_assert(run.status == 0, "%s%s", run.err, read_log());
    ASSERT_CONTAINS(run.out, "door");
    ASSERT_LOGGED("plugin \"dial\" " GLOBALS, 1);
    ASSERT_LOGGED("sees: stray_turns; move", 1);
    ASSERT_LOGGED(GLOBALS, 1);
}
