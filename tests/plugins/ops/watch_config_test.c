/* What editors do to the config, and the start of a run. */
#include "watch_server.h"

TestSuite(watch_config, .fini = server_kill);

#define OLD_CONFIG "the config is refused, and the old config runs on: "

static void save(const char *name, const char *rest)
{
    scratch_write(name, config_with(scratch_text(PATIENT "%s", rest)));
}

static void start_with_dial(void)
{
    drop_in("dial", 1, "");
    server_start(PATIENT);
}

static void assert_saves(int mark, const char *script)
{
    save("draft", scratch_text("[dial]\nmark = %d\n", mark));
    shell_output(script);
    await(scratch_text("dial 1 runs with mark %d", mark));
}

Test(watch_config, each_way_of_saving_applies_the_settings)
{
    start_with_dial();
    assert_saves(1, "mv draft game.ini");
    assert_saves(2, "cat draft >game.ini");
    assert_saves(3, "mv game.ini game.ini~ && sleep 0.1 && cp draft game.ini && rm game.ini~");
    assert_saves(4, "sed -i s/'mark = 3'/'mark = 4'/ game.ini");
    /* Its first lines are a valid config too, in which the mark would be 0. */
    assert_saves(5, "{ head -n 3 draft; sleep 0.2; tail -n +4 draft; } >game.ini");
    ASSERT_LOGGED("mark is now", 5);
    ASSERT_LOGGED(" error ", 0);
    finish_whole("dial");
}

Test(watch_config, a_linked_config_is_followed)
{
    drop_in("dial", 1, "");
    save("first/real.ini", "");
    shell_output("ln -s first current && ln -s current/real.ini game.ini");
    server_launch(WORDS(RUN_WORDS));
    assert_saves(1, "mv draft first/real.ini");
    assert_saves(2, "mkdir second && mv draft second/real.ini && ln -sf second/real.ini game.ini");
    assert_saves(3, "cat draft >second/real.ini");
}

Test(watch_config, a_link_further_up_the_path_is_found_by_polling)
{
    drop_in("dial", 1, "");
    save("first/real.ini", "");
    shell_output("ln -s first current && ln -s current/real.ini game.ini");
    server_launch(WORDS(RUN_WORDS, "--set", "watch.poll=20ms"));
    assert_saves(1, "mkdir second && mv draft second/real.ini && ln -sfn second current");
}

Test(watch_config, a_pipe_is_not_watched)
{
    save("text", "");
    shell_output("mkfifo game.ini");
    const pid_t writer = shell_begin("cat text >game.ini");
    server_launch(WORDS(RUN_WORDS));
    waitpid(writer, NULL, 0);
    settle();
    ASSERT_LOGGED("game.ini is no regular file, so it is not watched", 1);
    finish_whole("beacon");
}

Test(watch_config, a_config_that_turns_into_a_pipe_is_not_read)
{
    start_with_dial();
    shell_output("rm game.ini && mkfifo game.ini");
    settle();
    assert_saves(1, "mv draft game.ini");
    finish_whole("dial");
}

Test(watch_config, an_invalid_config_changes_nothing_and_a_later_one_applies)
{
    start_with_dial();
    save("game.ini", "[dial]\nmark = 7\nmrak = 8\n");
    await(OLD_CONFIG "game.ini:11: unknown key \"mrak\"");
    drop_in("dial", 2, "");
    await("dial 2 runs with mark 0");
    settle();
    ASSERT_LOGGED(" error ", 1);
    save("game.ini", "[dial]\nmark = 7\n");
    await("dial 2 runs with mark 7");
    finish_whole("dial");
}

Test(watch_config, plugins_are_turned_on_and_off)
{
    start_with_dial();
    save("game.ini", "[plugins]\ndial = off\ntimers = on\n");
    await("stopped dial");
    await("started timers");
    drop_in("dial", 2, "");
    settle();
    ASSERT_LOGGED("dial 2", 0);
    save("game.ini", "");
    await("dial 2 runs");
    await("stopped timers");
}

Test(watch_config, a_setting_that_needs_a_restart_says_so_and_the_rest_apply)
{
    start_with_dial();
    scratch_write("game.ini", config_with("seed = 9\n" HASTY "[dial]\nmark = 1\n"));
    await("\"seed\" in [kernel] needs a restart");
    await("\"grace\" in [watch] needs a restart");
    await("dial 1 runs with mark 1");
    finish_whole("dial");
}

Test(watch_config, a_config_and_a_build_that_need_each_other_may_come_in_either_order)
{
    start_with_dial();
    save("game.ini", "[dial]\nmark = 1\nkey = 1\n");
    await(OLD_CONFIG);
    drop_in("dial", 2, "-DKEYED");
    await("dial 2 runs with mark 1");

    drop_in("dial", 3, "");
    await("dial.so is refused, and the old build runs on: game.ini:11: unknown key \"key\"");
    save("game.ini", "[dial]\nmark = 2\n");
    await("dial 3 runs with mark 2");
    ASSERT_LOGGED("dial 2 runs with mark 0", 0);
    ASSERT_LOGGED("dial 2 runs with mark 2", 0);
    finish_whole("dial");
}

Test(watch_config, watch_can_turn_itself_off)
{
    drop_in("dial", 1, "");
    save("game.ini", "[plugins]\nwatch = on\n");
    server_launch(WORDS("run", "game.ini", "--json"));
    save("game.ini", "[plugins]\nwatch = off\n");
    await("stopped watch");
    ASSERT_LOGGED(" error ", 0);
    finish_whole("dial");
}

Test(watch_config, a_refused_change_that_would_have_stopped_it_is_not_tried_for_ever)
{
    drop_in("gear", 1, "-DFAILS=ORR_FAILED");
    save("game.ini", "[plugins]\nwatch = on\ngear = off\n");
    server_launch(WORDS("run", "game.ini", "--json"));
    save("game.ini", "[plugins]\nwatch = off\ngear = on\n");
    await("was to stop, but that change was taken back");
    settle();
    ASSERT_LOGGED("was to stop", 1);
    ASSERT_LOGGED("nothing was changed: plugin \"gear\" failed to attach", 1);
    finish_whole("beacon");
}

/* It attaches before `watch` does, and after the kernel has read every file. */
static orr_status meddle(orr_context *orr)
{
    (void)orr;
    shell_output("[ -e next ] || exit 0\n"
                 "mv next/game.ini test.ini && mv next/* mods && rm -r next mods/gone.so");
    return ORR_OK;
}

typedef struct roll_call {
    char names[256];
} roll_call;

static void answer(void *user, const orr_plugin_view *view)
{
    roll_call *roll = user;
    const size_t used = strlen(roll->names);
    snprintf(roll->names + used, sizeof roll->names - used, "%s%s ", view->plugin->name,
             view->came_late ? "*" : "");
}

Test(watch_config, files_that_are_offered_at_the_start_do_not_count_as_changed)
{
    scratch_write("mods/idle.so", "it is off, and so is never opened");
    server_start(PATIENT "[plugins]\nidle = off\n");
    settle();
    json_t *result = server_finish();
    const json_int_t taken = number_at(result, "plugins.watch.taken");
    cr_assert(taken == 1 || taken == 2, "%lld", taken); /* the last may not be counted yet */
    json_decref(result);
}

Test(watch_config, what_changed_between_the_loading_and_the_first_watch_is_found)
{
    static const orr_plugin meddler = {ORR_PLUGIN_HEAD, .name = "meddler", .priority = -1,
                                       .attach = meddle};
    drop_in("dial", 1, "");
    drop_in("gone", 1, "");
    drop_in("same", 1, "");
    dial("dial", 2, "", "next/dial.so");
    dial("fresh", 1, "", "next/fresh.so");
    scratch_write("next/game.ini", config_with(HASTY "[plugins]\nwatch = on\ntimers = on\n"));
    rig *r = rig_start(config_with(HASTY "[plugins]\nwatch = on\n"), PLUGINS(&meddler));

    const char *expected = "timers* meddler dial* fresh* same watch ";
    roll_call roll = {""};
    for (int waited_ms = 0;
         strcmp(roll.names, expected) != 0 || rig_metric(r, "watch", "pending") > 0;
         waited_ms += GLANCE_MS) {
        cr_assert(waited_ms < DEADLINE_MS, "it has %s", roll.names);
        usleep(GLANCE_MS * 1000);
        rig_frames(r, 1);
        roll = (roll_call){""};
        ASSERT_OK(r->reflect->plugins(r->reflect, answer, &roll));
    }
    cr_assert(rig_totals(r).swaps == 1);
    rig_stop(r);
}
