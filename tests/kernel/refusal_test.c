/* What the kernel refuses, and the failures that it only logs. None of them changes any state. */
#include "probe.h"
#include "recording_rig.h"
#include "recording_sample.h"

#include <orrery/records.h>

#include <math.h>
#include <unistd.h>

#define BOTH PLUGINS(&bard_plugin, &crier_plugin)

static rig *r;

static void run_both(void)
{
    r = rig_start("", BOTH);
    rig_frames(r, 5);
}

static void stop(void)
{
    rig_stop(r);
}

TestSuite(kernel_refusal, .fini = stop);

Test(kernel_refusal, a_call_with_a_bad_argument_says_which)
{
    run_both();
    const uint64_t before = rig_hash(r);
    const orr_clock *clock = clock_of(r->orr);
    const orr_records *records = RIG_LOOKUP(r, orr_records, ORR_RECORDS_ID);
    const orr_decoding to = {.size = sizeof to, .type = &gear_type};
    const double speeds[] = {0, 0.009, 1001, -1, NAN, INFINITY};
    for (size_t i = 0; i < COUNT_OF(speeds); i++)
        ASSERT_FAILS(clock->set_speed(clock, speeds[i]), ORR_INVALID, "from 0.01 to 1000");
    ASSERT_FAILS(records->encode(records, &gear_type, NULL, 1, NULL, 0, &(size_t){0}), ORR_INVALID,
                 "`encode` needs rows");
    ASSERT_FAILS(records->decode(records, NULL, 1, &to, &(uint32_t){0}), ORR_INVALID,
                 "`decode` needs bytes");
    ASSERT_FAILS(recording_of(r)->hash(recording_of(r), NULL, &(uint64_t){0}), ORR_GONE, "is null");
    ASSERT_FAILS(r->reflect->listeners(r->reflect, NULL, NULL, NULL), ORR_GONE, "hook is null");
    ASSERT_FAILS(r->reflect->settings(r->reflect, "brad", NULL, NULL), ORR_NOT_FOUND, "\"brad\"");
    ASSERT_FAILS(r->reflect->totals(r->reflect, &(orr_totals){0}), ORR_INVALID, "set the size");
    orr_clock_state state = {.size = sizeof state};
    cr_assert(clock->state(clock, &state) == ORR_OK && state.speed == 1 && rig_hash(r) == before);
}

Test(kernel_refusal, an_operator_writes_only_in_idle_and_within_one_field_of_a_live_row)
{
    run_both();
    const bard *self = context_of(r, "bard")->self;
    const uint64_t before = rig_hash(r);
    const char ones[16] = "1111111111111111";
    char *const places[] = {(char *)&self->told->sum + 1, (char *)&self->told->bells,
                            (char *)(self->told + 1), (char *)&self->told};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        ASSERT_FAILS(r->reflect->write(r->reflect, places[i], ones, 8), ORR_INVALID,
                     "not within one field of a live row");
    cr_assert(rig_hash(r) == before);
    ASSERT_OK(orr_kernel_begin_frame(r->kernel, NULL, NULL));
    ASSERT_FAILS(r->reflect->write(r->reflect, &self->told->sum, ones, 8), ORR_WRONG_PHASE,
                 "in Idle, not in Active");
}

Test(kernel_refusal, an_unsound_descriptor_is_refused_by_name)
{
    const struct {
        const orr_plugin *plugin;
        const char *reason;
    } cases[] = {
        {PLUGIN("odd", .lifetime = 4), "none of the four"},
        {PLUGIN("odd", .scope = 4), "none of the four"},
        {PLUGIN("odd", .self_bytes = (16 << 20) + 1), "larger than 16 MiB"},
        {PLUGIN("odd", .provides = ORR_TABLE(
                           orr_provide, {sizeof(orr_provide), sizeof(orr_slot), .id = "odd/1"})),
         "provides odd/1 with no functions"},
    };
    r = rig_start("", PLUGINS(PLUGIN("odd")));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ASSERT_FAILS(
            RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SWAP, .name = "odd", .plugin = cases[i].plugin)),
            ORR_INVALID, cases[i].reason);
        ASSERT_CONTAINS(orr_last_error(), "\"odd\"");
    }
    cr_assert(rig_totals(r).swaps == 0);
    rig_stop(r); /* before the descriptors go */
    r = rig_create(NULL);
}

Test(kernel_refusal, one_bad_edit_takes_the_good_ones_with_it)
{
    r = rig_create(BOTH);
    ASSERT_FAILS(RIG_APPLY(r, SWITCH("crier=off")), ORR_WRONG_PHASE, "needs a running kernel");
    ASSERT_OK(orr_kernel_start(r->kernel));
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_PAUSE, .name = "bard")));
    const uint64_t before = rig_hash(r);
    const struct {
        orr_edit edit;
        orr_status status;
        const char *reason;
    } cases[] = {
        {ORR_EDIT(0), ORR_INVALID, "no kind of edit 0"},
        {ORR_EDIT(7), ORR_INVALID, "no kind of edit 7"},
        {ORR_EDIT(ORR_EDIT_SWAP, .name = "barf"), ORR_NOT_FOUND, "did you mean \"bard\"?"},
        {ORR_EDIT(ORR_EDIT_PAUSE, .name = "bard"), ORR_REFUSED, "is paused already"},
        {ORR_EDIT(ORR_EDIT_READ_CONFIG), ORR_INVALID, "has no config file"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ASSERT_FAILS(RIG_APPLY(r, SWITCH("crier=off"), cases[i].edit), cases[i].status,
                     cases[i].reason);
        cr_assert(rig_hash(r) == before && context_of(r, "crier"));
    }
}

Test(kernel_refusal, a_report_that_does_not_fit_ends_with_dots)
{
    run_both();
    const orr_changes *changes = RIG_LOOKUP(r, orr_changes, ORR_CHANGES_ID);
    const orr_edit *edits = ORR_TABLE(orr_edit, SWITCH("crier=off"), SWITCH("bard=off"));
    ASSERT_OK(rig_apply(r, edits, ORR_DRY_RUN));
    for (size_t room = sizeof "...\n"; room < strlen(r->report); room++) {
        char *report = malloc(room);
        ASSERT_OK(changes->apply(changes, edits, ORR_DRY_RUN, report, room));
        const size_t kept = strlen(report) - strlen("...\n");
        cr_assert(!strcmp(report + kept, "...\n") && !strncmp(report, r->report, kept));
        free(report);
    }
}

static const orr_plugin needy = {ORR_PLUGIN_HEAD, .name = "needy", NEEDS("timers/1")};

Test(kernel_refusal, a_provider_whose_file_has_gone_runs_on_while_it_is_needed)
{
    size_t count = 0;
    const char *bytes = scratch_read(BUILD_DIR "/plugins/timers.so", &count);
    const char *file = scratch_write_bytes("mods/timers.so", bytes, count);
    r = calloc(1, sizeof *r); /* with no bundled plugin to fall back on */
    ASSERT_OK(orr_kernel_create(NULL, &r->kernel));
    r->orr = orr_kernel_context(r->kernel);
    ASSERT_OK(orr_kernel_add_plugin(r->kernel, &needy));
    ASSERT_OK(rig_try_start(r, "[kernel]\nplugin_dirs = mods\nlog_level = error\n"));

    cr_assert(unlink(file) == 0);
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_RESCAN, .name = "timers")));
    ASSERT_CONTAINS(r->report, "\"timers\" is gone, but it runs on: \"needy\" needs it");
    ASSERT_FAILS(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SWAP, .name = "timers")), ORR_INVALID,
                 "is gone; name another");
    rig_frames(r, 1);
    ASSERT_OK(RIG_APPLY(r, SWITCH("needy=off")));
    ASSERT_CONTAINS(r->report, "timers");
}

NOTING(detach)
NOTING_CALLBACK(first)
NOTING_CALLBACK(second)

static orr_status listen_to_closing(orr_context *orr)
{
    ORR_TRY(listen_with(orr, ORR_HOOK_SCOPE_CLOSING, "first", 0, 0));
    return listen_with(orr, ORR_HOOK_SCOPE_CLOSING, "second", 1, 0);
}

static const orr_plugin clumsy = {
    ORR_PLUGIN_HEAD, .name = "clumsy", .attach = listen_to_closing, .detach = detach,
    .callbacks =
        ORR_TABLE(orr_callback_info, ORR_CALLBACK(first, NULL), ORR_CALLBACK(second, NULL))};

Test(kernel_refusal, a_failure_on_the_way_out_is_logged_and_stops_nothing)
{
    r = rig_start("", PLUGINS(&clumsy));
    failing_entry = "clumsy.first";
    close_scope(r, ORR_SCOPE_LEVEL);
    assert_journal("clumsy.first clumsy.second");
    ASSERT_CONTAINS(r->log, "on purpose");

    *r->log = '\0';
    failing_entry = "clumsy.detach";
    ASSERT_OK(RIG_APPLY(r, SWITCH("clumsy=off")));
    ASSERT_CONTAINS(r->log, "detach");
    ASSERT_CONTAINS(r->log, "on purpose");
    rig_frames(r, 1);
}

static int lines_tapped;

static void tap_line(void *user, const orr_log_entry *entry)
{
    (void)user;
    lines_tapped += !strcmp(entry->message, "tap tap");
}

static orr_status tap_nine_times(orr_context *orr)
{
    const orr_taps *taps = orr->lookup(orr, ORR_TAPS_ID, sizeof *taps);
    const orr_tap tap = {sizeof tap, .on_log = tap_line};
    ASSERT_FAILS(taps->add(taps, &(orr_tap){0}), ORR_INVALID, "set the size");
    for (int i = 0; i < 8; i++)
        ORR_TRY(taps->add(taps, &tap));
    ASSERT_FAILS(taps->add(taps, &tap), ORR_LIMIT, "takes 8 taps");
    return ORR_OK;
}

Test(kernel_refusal, eight_taps_hear_a_line_and_a_swap_frees_their_places)
{
    static const orr_plugin spy = {ORR_PLUGIN_HEAD, .name = "spy", .flags = ORR_PLUGIN_OBSERVER,
                                   .attach = tap_nine_times};
    r = rig_start("", PLUGINS(&spy));
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SWAP, .name = "spy")));
    r->orr->log(r->orr, ORR_LOG_INFO, "tap tap");
    cr_assert(lines_tapped == 8);
}

/* Saves. */

Test(kernel_refusal, a_save_with_any_byte_damaged_loads_or_leaves_the_state_as_it_was)
{
    run_both();
    const saved good = save_of(r);
    const uint64_t before = rig_hash(r);
    const char *reasons[] = {"scopes cannot be open", "a scope's time is out of range",
                             "its interval is out of range", "has a scope or a time that is out",
                             "no such class, scope or layout"};
    for (size_t at = 0; at < good.count; at++) {
        good.bytes[at] ^= (char)0x84;
        const orr_status status = load_into(r, good);
        good.bytes[at] ^= (char)0x84;
        for (size_t i = 0; i < COUNT_OF(reasons) && status != ORR_OK; i++)
            reasons[i] = strstr(orr_last_error(), reasons[i]) ? "" : reasons[i];
        cr_assert(status == ORR_OK || status == ORR_INVALID, "%zu: %s", at, orr_last_error());
        if (status == ORR_OK)
            ASSERT_OK(load_into(r, good));
        cr_assert(rig_hash(r) == before, "byte %zu has left a trace", at);
    }
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        cr_assert(!*reasons[i], "no damage gave \"%s\"", reasons[i]);
}

Test(kernel_refusal, simulated_time_ends_with_an_error_and_does_not_wrap)
{
    run_both();
    const saved late = save_of(r);
    memcpy(late.bytes + 1 + 2 * sizeof(int64_t), &(int64_t){INT64_MAX - 1}, sizeof(int64_t));
    ASSERT_OK(load_into(r, late));
    ASSERT_FAILS(try_frame(r), ORR_LIMIT, "292 years");
    cr_assert(r->orr->frame->id == 5 && r->orr->frame->time_ns == INT64_MAX - 1);
}

static saved kept;

static orr_status resume_kept(const orr_journal *unused)
{
    (void)unused;
    return load_into(r, kept);
}

Test(kernel_refusal, a_resumed_run_takes_a_new_interval_and_warns_of_work_that_it_drops)
{
    static orr_plugin mute;
    mute = bard_plugin;
    mute.callbacks = bard_plugin.callbacks + 1;
    mute.on_frame_active = NULL;
    run_both();
    kept = save_of(r);
    rig_stop(r);
    scribe_functions.resume = resume_kept;
    r = rig_create(PLUGINS(&mute, &crier_plugin, &scribe));
    ASSERT_OK(rig_try_start(r, "[kernel]\ninterval = 7ms\n"));
    rig_frames(r, 1);
    cr_assert(r->orr->frame->id == 6 && r->orr->frame->delta_ns == 7 * ORR_MILLISECOND);
    ASSERT_CONTAINS(r->log, "1 posts and pieces of deferred work are dropped");
}

NOTING(start)
NOTING(on_scope_opened)
NOTING(on_scope_closing)

static orr_status note_stop(orr_context *orr)
{
    return note_call(orr, "stop");
}

static const orr_plugin onlooker = {ORR_PLUGIN_HEAD,
                                    .name = "spy",
                                    .flags = ORR_PLUGIN_OBSERVER,
                                    .lifetime = ORR_SCOPE_WORLD,
                                    .scope = ORR_SCOPE_LEVEL,
                                    .callbacks =
                                        ORR_TABLE(orr_callback_info, ORR_CALLBACK(first, NULL)),
                                    .start = start,
                                    .stop = note_stop,
                                    .on_scope_opened = on_scope_opened,
                                    .on_scope_closing = on_scope_closing};

Test(kernel_refusal, an_observer_is_in_no_save_and_starts_again_in_the_scopes_of_one)
{
    r = rig_start("", PLUGINS(&bard_plugin, &onlooker));
    orr_context *orr = context_of(r, "spy");
    const saved plain = save_of(r);
    const uint64_t before = rig_hash(r);
    ASSERT_OK(orr->defer(orr, orr->callback(orr, "first"), NULL, 0));
    const saved watched = save_of(r);
    cr_assert(rig_hash(r) == before && watched.count == plain.count &&
              !memcmp(watched.bytes, plain.bytes, plain.count));
    forget_journal();
    ASSERT_OK(load_into(r, plain));
    assert_journal("spy.on_scope_closing spy.stop spy.start spy.on_scope_opened");
}
