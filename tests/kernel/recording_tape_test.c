/* Tapes, milestones, the cast and the tap on assets. */
#include "probe.h"
#include "recording_rig.h"
#include "recording_sample.h"

#include <orrery/assets.h>

#include <unistd.h>

static rig *r;
static saved first;

static void record(const char *config, const orr_plugin *other)
{
    r = rig_start(config, PLUGINS(&bard_plugin, &crier_plugin, &scribe, other));
    first = save_of(r);
}

static void stop(void)
{
    if (r)
        rig_stop(r);
}

TestSuite(recording_tape, .fini = stop);

static void assert_replays(const orr_plugin *other)
{
    rig *again = resume(first, "", PLUGINS(&bard_plugin, &crier_plugin, other));
    play_all(again);
    cr_assert(rig_hash(again) == rig_hash(r), "%s", again->log);
    rig_stop(again);
}

static orr_status post_gear(orr_context *orr, uint64_t owner)
{
    return orr->post(orr, orr->callback(orr, "bard.hear"), &(gear){1, owner}, sizeof(gear));
}

static void post_to(const char *callback)
{
    ASSERT_OK(r->orr->post(r->orr, r->orr->callback(r->orr, callback), NULL, 0));
}

static hero *first_hero(orr_context *bards)
{
    return ((bard *)bards->self)->heroes->rows;
}

/* As `ctl set` does, in the order of the posts. */
static orr_status meddle(orr_context *orr, void *payload, uint32_t bytes)
{
    const orr_reflect *reflect = orr->lookup(orr, ORR_REFLECT_ID, sizeof *reflect);
    bard *bards = context_of(r, "bard")->self;
    hero *h = first_hero(context_of(r, "bard"));
    orr_list motto;
    (void)payload;
    (void)bytes;
    ORR_TRY(orr->store_list(orr, "homeward", strlen("homeward"), &motto));
    ORR_TRY(reflect->write(reflect, &h->motto, &motto, sizeof motto));
    ORR_TRY(reflect->write(reflect, &h->hands[1].owner, &(uint64_t){6}, sizeof(uint64_t)));
    ORR_TRY(reflect->write(reflect, (uint8_t *)bards->columns->rows + 1, "\7", 1));
    ORR_TRY(reflect->write(reflect, &bards->told->sum, &(uint64_t){8}, sizeof(uint64_t)));
    ORR_TRY(clock_of(orr)->set_interval(clock_of(orr), 54321));
    return clock_of(orr)->stop(clock_of(orr));
}

Test(recording_tape, posts_writes_and_timed_frames_are_played_again_and_so_is_what_ran_in_a_pause)
{
    static const orr_callback_info callbacks[] = {ORR_CALLBACK(meddle, NULL), {0}};
    record("", PLUGIN("hand", .flags = ORR_PLUGIN_OBSERVER, .callbacks = callbacks));
    rig_frames(r, 2);
    cr_assert(taped_count == 2, "a plain frame takes a byte");
    ASSERT_OK(post_gear(r->orr, 5));
    ASSERT_OK(r->orr->post(r->orr, r->orr->callback(r->orr, "bard.ring"), "x", 1));
    ASSERT_OK(orr_kernel_begin_frame(r->kernel, &(int64_t){777}, NULL));
    ASSERT_OK(orr_kernel_end_frame(r->kernel));
    assert_replays(NULL);

    ASSERT_OK(clock_of(r->orr)->pause(clock_of(r->orr)));
    ASSERT_OK(post_gear(r->orr, 6));
    post_to("hand.meddle");
    ASSERT_OK(post_gear(r->orr, 7));
    ASSERT_OK(orr_kernel_run(r->kernel, 1, 0));
    cr_assert(r->orr->frame->id == 3 && first_hero(context_of(r, "bard"))->hands[1].owner == 6);
    assert_replays(NULL);
    ASSERT_OK(clock_of(r->orr)->resume(clock_of(r->orr)));
    rig_frames(r, 3);
    cr_assert(r->orr->frame->id == 6);
    assert_replays(NULL);
}

NOTING_CALLBACK(commit)
NOTING_CALLBACK(discard)

static orr_status attach_herald(orr_context *orr)
{
    ORR_TRY(listen_with(orr, ORR_HOOK_DISCARD, "discard", 0, 0));
    return listen_with(orr, ORR_HOOK_COMMIT, "commit", 0, 0);
}

static orr_status post_to_bard(orr_context *orr)
{
    return post_gear(orr, orr->frame->id);
}

static const orr_plugin herald = {
    ORR_PLUGIN_HEAD,
    .name = "herald",
    .tier = 1,
    .attach = attach_herald,
    .on_frame_active = post_to_bard,
    .callbacks =
        ORR_TABLE(orr_callback_info, ORR_CALLBACK(commit, NULL), ORR_CALLBACK(discard, NULL))};

Test(recording_tape, a_replay_never_commits_and_runs_no_post_but_the_tapes)
{
    record("", &herald);
    rig_frames(r, 3);
    assert_journal("herald.commit herald.commit herald.commit");
    rig *again = resume(first, "", PLUGINS(&bard_plugin, &crier_plugin, &herald));
    orr_tape tape = {taped, taped_count};
    ASSERT_OK(post_gear(again->orr, 3));
    ASSERT_OK(recording_of(again)->play(recording_of(again), &tape, 2));
    assert_journal("herald.discard herald.discard");
    ASSERT_OK(recording_of(again)->play(recording_of(again), &tape, ORR_FOREVER));
    assert_journal("herald.discard");

    /* The host's post has waited, and stands in for the one that frame 3 made. */
    assert_in_step(r, again, 1);
    assert_journal("herald.commit herald.commit");
    rig_stop(again);
}

static orr_status overreach(orr_context *orr, void *payload, uint32_t bytes)
{
    note("%d", orr->random(orr, 1) == 0);
    ASSERT_FAILS(orr->defer(orr, orr->callback(orr, "overreach"), payload, bytes), ORR_WRONG_PHASE,
                 "a replay leaves out frame.commit");
    return ORR_OK;
}

static orr_status await_commit(orr_context *orr)
{
    return listen_with(orr, ORR_HOOK_COMMIT, "overreach", 0, ORR_ONCE);
}

Test(recording_tape, a_listener_of_the_commit_leaves_no_trace_that_a_replay_would_lack)
{
    static const orr_callback_info callbacks[] = {ORR_CALLBACK(overreach, NULL), {0}};
    const orr_plugin *eager = PLUGIN("eager", .callbacks = callbacks, .start = await_commit);
    record("", eager);
    rig_frames(r, 2);
    assert_replays(eager);
    assert_journal("1");
}

Test(recording_tape, a_tape_that_is_malformed_is_refused)
{
    static const orr_tape tapes[] = {
        {"\5", 1}, {"\1\0", 2}, {"\2abc", 4}, {"\3", 1}, {"\4\0\0\0\0\0\0\0", 9}};
    record("", NULL);
    for (size_t i = 0; i < COUNT_OF(tapes); i++) {
        orr_tape tape = tapes[i];
        ASSERT_FAILS(recording_of(r)->play(recording_of(r), &tape, ORR_FOREVER), ORR_INVALID,
                     i % 4 ? "cut short" : "the tape has an");
    }
    cr_assert(r->orr->frame->id == 0);
}

static int crashes_left;

static orr_status crash(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    ORR_TRY(orr->call(orr, orr->callback(orr, "bard.ring"), NULL, 0));
    if (crashes_left-- > 0)
        __builtin_trap();
    return ORR_OK;
}

static orr_status save_chapter(const orr_journal *own, const orr_milestone *milestone)
{
    if (milestone->juncture == ORR_NEW_CHAPTER && r)
        first = save_of(r);
    return attend(own, milestone);
}

Test(recording_tape, after_a_recovered_fault_the_tape_leads_to_the_state)
{
    static const orr_callback_info callbacks[] = {ORR_CALLBACK(crash, NULL), {0}};
    const orr_plugin *shaky = PLUGIN("shaky", .callbacks = callbacks);
    scribe_functions.attend = save_chapter;
    record("[kernel]\non_fault = recover\n", shaky);
    for (int crashes = 1; crashes <= 2; crashes++) {
        crashes_left = crashes;
        ASSERT_OK(post_gear(r->orr, 5));
        post_to("shaky.crash");
        rig_frames(r, 2);
        crashes_left = 0;
        assert_replays(shaky);
    }
    cr_assert(rig_totals(r).faults == 3 && !strchr(junctures + 1, '3'), "%s %s", junctures, r->log);
}

static void note_milestone(void *user, const orr_milestone *milestone)
{
    const orr_recording *recording = *(const orr_recording **)user;
    note("%u:%zu", milestone->juncture, milestone->tape.bytes);
    ASSERT_FAILS(recording->load(recording, "", 0), ORR_WRONG_PHASE, "");
}

Test(recording_tape, a_host_hears_of_steps_changes_chapters_and_the_end)
{
    rig own = {0};
    const orr_recording *recording = NULL;
    const orr_kernel_options options = {sizeof options, .user = &recording,
                                        .on_milestone = note_milestone};
    ASSERT_OK(orr_kernel_create(&options, &own.kernel));
    own.orr = orr_kernel_context(own.kernel);
    recording = recording_of(&own);
    ASSERT_OK(orr_kernel_add_plugin(own.kernel, &bard_plugin));
    ASSERT_OK(orr_kernel_set(own.kernel, "kernel.log_level=error"));
    ASSERT_OK(orr_kernel_start(own.kernel));
    rig_frames(&own, 1);
    assert_journal("3:0 1:1");
    ASSERT_OK(RIG_APPLY(&own, ORR_EDIT(ORR_EDIT_SET, .text = "bard.priority=4")));
    rig_frames(&own, 1);
    assert_journal("2:0 3:0 1:1");
    ASSERT_OK(load_into(&own, save_of(&own)));
    rig_frames(&own, 1);
    assert_journal("3:0 1:1");
    ASSERT_OK(own.orr->post(own.orr, own.orr->callback(own.orr, "bard.ring"), NULL, 0));
    orr_kernel_destroy(own.kernel);
    assert_journal("1:14 4:0");
}

static orr_status resume_from_tape(const orr_journal *own)
{
    orr_context *orr = own->slot.provider;
    const orr_recording *recording = orr->lookup(orr, ORR_RECORDING_ID, sizeof *recording);
    orr_tape tape = {taped, taped_count};
    ASSERT_FAILS(recording->play(recording, &tape, ORR_FOREVER), ORR_WRONG_PHASE,
                 "load that first");
    ORR_TRY(recording->load(recording, first.bytes, first.count));
    return recording->play(recording, &tape, ORR_FOREVER);
}

Test(recording_tape, a_journal_resumes_the_run_as_the_kernel_starts)
{
    record("", NULL);
    ASSERT_OK(post_gear(r->orr, 5));
    rig_frames(r, 5);
    scribe_functions.resume = resume_from_tape;
    rig *again = rig_start("", PLUGINS(&bard_plugin, &crier_plugin, &scribe));
    cr_assert_str_eq(junctures, "3111113");
    assert_in_step(r, again, 3);
    rig_stop(again);
}

static void note_member(void *user, const orr_cast_member *member)
{
    (void)user;
    note("%s:%zu:%d", member->name, strlen(member->build), !access(member->path, R_OK));
}

static void note_assignment(void *user, const char *assignment)
{
    (void)user;
    note("%s", assignment);
}

Test(recording_tape, the_cast_is_the_simulations_plugins_with_their_builds_and_settings)
{
    record("[kernel]\nseed = 4\ninterval = 1ms\n[plugins]\ntimers = on\n[crier]\nevery = 2\n",
           NULL);
    ASSERT_OK(recording_of(r)->cast(recording_of(r), note_member, note_assignment, NULL));
    assert_journal("kernel.seed=4 kernel.interval=1000000ns kernel.enable_servicing=off "
                   "timers:16:1 bard:0:0 crier:0:0 crier.every=2");
}

static const char *tap(void *user, const char *path, const char *text)
{
    note("%s=%s", strrchr(path, '/'), text ? text : "none");
    return *(const char **)user;
}

Test(recording_tape, a_tap_sees_each_asset_and_gives_the_text_to_use)
{
    record("", NULL);
    const orr_assets *assets = RIG_LOOKUP(r, orr_assets, ORR_ASSETS_ID);
    const orr_recording *recording = recording_of(r);
    const char *given = "taped";
    char *text = NULL;
    ASSERT_OK(recording->tap_assets(recording, tap, &given));
    ASSERT_FAILS(recording->tap_assets(recording, tap, NULL), ORR_REFUSED, "already");
    ASSERT_OK(assets->read_text(assets, scratch_path("lost"), 99, &text));
    cr_assert_str_eq(text, "taped");
    ASSERT_OK(assets->release(assets, text));
    given = NULL;
    ASSERT_FAILS(assets->read_text(assets, scratch_write("new", "a"), 99, &text), ORR_INVALID,
                 "the record has no such file");
    ASSERT_OK(recording->tap_assets(recording, NULL, NULL));
    ASSERT_OK(assets->read_text(assets, scratch_path("new"), 99, &text));
    ASSERT_OK(assets->release(assets, text));
    assert_journal("/lost=none /new=a");
}
