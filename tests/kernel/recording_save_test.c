/* Saves: into a fresh kernel and a running one, from other builds, and with plugins absent. */
#include "probe.h"
#include "recording_rig.h"
#include "recording_sample.h"

#include <orrery/snapshots.h>

#define BOTH PLUGINS(&bard_plugin, &crier_plugin)
#define NO_BARD "[plugins]\nbard = off\n"

static rig *run_both(uint64_t frames)
{
    rig *r = rig_start("", BOTH);
    rig_frames(r, frames);
    return r;
}

static bard *self_of(rig *r, const char *plugin)
{
    return context_of(r, plugin)->self;
}

Test(recording_save, a_fresh_kernel_goes_on_from_any_frame_as_the_first_does)
{
    for (uint64_t frame = 0; frame < 13; frame++) {
        rig *r = run_both(frame);
        rig *fresh = resume(save_of(r), "[kernel]\nguard = pages\n", BOTH);
        assert_in_step(r, fresh, 7);
        rig_stop(r);
        rig_stop(fresh);
    }
}

Test(recording_save, the_seed_the_interval_and_closed_and_paused_scopes_are_the_saves)
{
    rig *r = run_both(4);
    ASSERT_OK(clock_of(r->orr)->set_interval(clock_of(r->orr), 12345));
    close_scope(r, ORR_SCOPE_LEVEL);
    pause_scope(r, ORR_SCOPE_WORLD, true);
    rig *fresh = rig_create(BOTH);
    ASSERT_OK(rig_try_start(fresh, "[kernel]\nseed = 77\n"));
    ASSERT_OK(load_into(fresh, save_of(r)));
    ASSERT_CONTAINS(fresh->log, "goes on with its own seed");
    assert_in_step(r, fresh, 4);
    cr_assert(fresh->orr->frame->delta_ns == 12345 && !self_of(fresh, "bard")->columns->is_open);
    rig_stop(r);
    rig_stop(fresh);
}

Test(recording_save, a_capture_is_a_copy_and_a_running_kernel_goes_back_to_it)
{
    rig *r = run_both(2);
    const orr_recording *recording = recording_of(r);
    const orr_snapshots *snapshots = RIG_LOOKUP(r, orr_snapshots, ORR_SNAPSHOTS_ID);
    orr_save *save = NULL;
    orr_snapshot *snapshot = NULL;
    uint64_t hash = 0;
    ASSERT_OK(recording->capture(recording, &save));
    rig_frames(r, 3);
    ASSERT_OK(recording->capture(recording, &save));
    rig_frames(r, 6);
    ASSERT_OK(snapshots->take(snapshots, &snapshot));

    rig *straight = run_both(5);
    ASSERT_OK(recording->hash(recording, save, &hash));
    cr_assert(hash == rig_hash(straight));
    ASSERT_OK(load_into(r, encode_save(r, save)));
    assert_in_step(r, straight, 7);
    ASSERT_FAILS(snapshots->restore(snapshots, snapshot), ORR_GONE, "or a load");
    ASSERT_OK(recording->release(recording, save));

    ASSERT_OK(orr_kernel_begin_frame(r->kernel, NULL, NULL));
    ASSERT_FAILS(recording->capture(recording, &save), ORR_WRONG_PHASE, "in Idle");
    ASSERT_FAILS(load_into(r, save_of(straight)), ORR_WRONG_PHASE, "in Idle");
    rig_stop(r);
    rig_stop(straight);
}

Test(recording_save, a_load_that_fails_leaves_a_running_kernel_as_it_was)
{
    rig *other = rig_start("[kernel]\nseed = 9\n", BOTH);
    rig_frames(other, 4);
    const saved whole = save_of(other);
    for (int is_absent = 0; is_absent < 2; is_absent++) {
        rig *straight = restart(run_both(8), is_absent ? NO_BARD : "", BOTH);
        rig *r = resume(save_of(straight), is_absent ? NO_BARD : "", BOTH);
        for (size_t count = 0; count < whole.count; count += count + 90 < whole.count ? 13 : 3) {
            ASSERT_FAILS(load_into(r, (saved){whole.bytes, count}), ORR_INVALID, "cut short");
            assert_in_step(r, straight, count % 5 == 0);
        }
        r = restart(r, "", BOTH);
        straight = restart(straight, "", BOTH);
        assert_in_step(r, straight, 2);
        rig_stop(r);
        rig_stop(straight);
    }
    ASSERT_FAILS(load_into(other, (saved){whole.bytes, whole.count + 1}), ORR_INVALID,
                 "1 bytes follow");
    whole.bytes[0] = 2;
    ASSERT_FAILS(load_into(other, whole), ORR_INVALID, "format 2, and this release reads 1");
    rig_stop(other);
}

Test(recording_save, a_listener_that_is_added_again_once_spent_outlasts_a_swap_too)
{
    rig *r = run_both(4);
    rig *straight = run_both(4);
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SET, .text = "bard.budget=9")));
    assert_in_step(r, straight, 2);
    rig_stop(r);
    rig_stop(straight);
}

static void note_loose_end(void *sum, const orr_loose_end *end)
{
    note("%s:%s:%s", end->plugin, end->kind, end->name);
    *(uint64_t *)sum += end->hash;
}

Test(recording_save, loose_ends_name_what_is_hashed_outside_blocks)
{
    rig *r = run_both(4);
    uint64_t sum = 0;
    ASSERT_OK(r->reflect->loose_ends(r->reflect, note_loose_end, &sum));
    assert_journal("kernel:time: crier:random stream: bard:random stream: bard:event:bard.news "
                   "bard:event:bard.news bard:deferred work:hear bard:deferred work:ring "
                   "bard:listener:bell bard:listener:bell");
    rig_stop(r);
}

/* A later build. */

static orr_status note_gear(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)orr;
    for (const later_gear *g = payload; g < (later_gear *)payload + bytes / sizeof *g; g++)
        note("%d/%u", (int)g->owner, g->wear);
    return ORR_OK;
}

static orr_status attach_later(orr_context *orr)
{
    bard *self = orr->self;
    return orr->keep_type(orr, "gear", &later_gear_type, &self->kept);
}

static orr_status migrate_later(orr_context *orr, const orr_migration *rows)
{
    orr_values luck;
    (void)orr;
    note("%s:%u", rows->name, rows->count);
    if (rows->after(rows, "luck", ORR_U32, &luck))
        ORR_VALUE(uint32_t, luck, 1) += 100;
    return ORR_OK;
}

static const orr_plugin later_bard = {
    ORR_PLUGIN_HEAD,
    .name = "bard",
    .self_bytes = sizeof(bard),
    .blocks = ORR_TABLE(orr_block_info, ORR_STATE(bard, told, &tale_type),
                        ORR_BLOCK(bard, heroes, &later_hero_type)),
    .events = ORR_TABLE(orr_event_info, ORR_EVENT(bard, news, &later_gear_type)),
    .callbacks = ORR_TABLE(orr_callback_info, {sizeof(orr_callback_info), "hear", note_gear,
                                               .payload = &later_gear_type}),
    .attach = attach_later,
    .migrate = migrate_later};

static orr_status attach_later_crier(orr_context *orr)
{
    return orr->subscribe(orr, "bard.news", &later_gear_type, 0, ((bard *)orr->self)->readers);
}

static void assert_later_heroes(rig *r)
{
    const later_hero *h = (const later_hero *)self_of(r, "bard")->heroes->rows + 1;
    const later_gear *bag = r->orr->list_items(r->orr, h->bag);
    cr_assert(h->life == -300 && h->luck == 107 && h->hands[1].slot == 2 && h->hands[2].wear == 9);
    cr_assert(!strcmp(h->title, "Sir") && !strcmp(r->orr->list_items(r->orr, h->motto), "onward"));
    cr_assert(h->bag.bytes == 2 * sizeof *bag && bag[1].owner == 51 && bag[1].wear == 9);
}

Test(recording_save, a_save_from_an_older_build_is_migrated_as_in_a_swap)
{
    orr_plugin later_crier = crier_plugin;
    later_crier.attach = attach_later_crier;
    later_crier.on_frame_active = NULL;
    rig *r = restart(run_both(8), "", PLUGINS(&later_bard, &later_crier));
    assert_journal("heroes:2 gear:9 news:5 hear:2");
    assert_later_heroes(r);
    ASSERT_CONTAINS(r->log, "bard.columns is removed, with its rows");
    ASSERT_CONTAINS(r->log, "bard.heroes.scars is removed, with its values");
    cr_assert_null(strstr(r->log, "health"), "it is only renamed");

    orr_events news;
    orr_context *crier = context_of(r, "crier");
    ASSERT_OK(crier->read(crier, self_of(r, "crier")->readers[0], &news));
    ASSERT_OK(note_gear(crier, (void *)news.rows, news.count * news.stride));
    assert_journal("7/9 8/9");
    rig_frames(r, 1);
    assert_journal("8/9 2/9");
    rig_stop(r);
}

Test(recording_save, a_value_that_the_new_build_cannot_hold_refuses_the_save)
{
    rig *r = run_both(8);
    ((hero *)self_of(r, "bard")->heroes->rows)->health = 70000;
    const saved save = save_of(r);
    rig *later = rig_create(PLUGINS(&later_bard));
    ASSERT_FAILS(orr_kernel_start_from(later->kernel, save.bytes, save.count), ORR_INVALID,
                 "block \"bard.heroes\": field \"life\" cannot go from i32 to i16");
    rig_stop(r);
    rig_stop(later);
}

Test(recording_save, taped_posts_and_writes_are_migrated_too)
{
    rig *r = run_both(8);
    r = restart(r, "", PLUGINS(&bard_plugin, &scribe));
    const saved save = save_of(r);
    hero *h = self_of(r, "bard")->heroes->rows;
    ASSERT_OK(r->reflect->write(r->reflect, &h->health, &(int32_t){-5}, sizeof h->health));
    ASSERT_OK(
        r->orr->post(r->orr, r->orr->callback(r->orr, "bard.hear"), &(gear){1, 44}, sizeof(gear)));
    rig_frames(r, 1);
    rig *later = resume(save, "", PLUGINS(&later_bard));
    forget_journal();
    play_all(later);
    assert_journal("hear:1 44/9 8/9 2/9");
    cr_assert(((const later_hero *)self_of(later, "bard")->heroes->rows)->life == -5);
    rig_stop(r);
    rig_stop(later);
}

/* Plugins that are absent, or new. */

Test(recording_save, an_absent_plugin_finds_all_its_state_at_a_later_start_or_live)
{
    rig *straight = rig_start("", PLUGINS(&bard_plugin));
    rig_frames(straight, 4);
    rig *r = resume(save_of(straight), NO_BARD,
                    PLUGINS(&bard_plugin, &(orr_plugin){ORR_PLUGIN_HEAD, .name = "idler"}));
    ASSERT_CONTAINS(r->log, "plugin \"bard\" is not enabled; its state is kept");
    cr_assert(rig_hash(r) == rig_hash(straight));
    ASSERT_FAILS(r->orr->check_callback(r->orr, r->orr->callback(r->orr, "bard.hear")), ORR_FAULTED,
                 "enabled again");
    rig_frames(r, 2);
    ASSERT_OK(RIG_APPLY(r, SWITCH("idler=off")));
    ASSERT_OK(rig_apply(r, ORR_TABLE(orr_edit, SWITCH("bard=on")), ORR_DRY_RUN));
    r = restart(r, NO_BARD, PLUGINS(&bard_plugin));
    rig_frames(r, 2);

    rig *later = resume(save_of(r), "", PLUGINS(&bard_plugin));
    ASSERT_OK(RIG_APPLY(r, SWITCH("bard=on")));
    assert_in_step(r, later, 3);
    rig_frames(straight, 3);

    cr_assert(self_of(r, "bard")->told->bells == 5 && self_of(r, "bard")->columns->count == 7);
    cr_assert(
        !memcmp(self_of(r, "bard")->columns->rows, self_of(straight, "bard")->columns->rows, 7));
    rig_stop(r);
    rig_stop(later);
    rig_stop(straight);
}

Test(recording_save, a_later_build_of_an_absent_plugin_migrates_what_has_waited)
{
    rig *r = restart(run_both(8), NO_BARD, PLUGINS(&later_bard));
    rig_frames(r, 2);
    assert_journal("");
    ASSERT_OK(RIG_APPLY(r, SWITCH("bard=on")));
    assert_later_heroes(r);
    forget_journal();
    rig_frames(r, 1);
    assert_journal("hear:2 8/9 2/9");
    rig_stop(r);
}

Test(recording_save, one_that_is_new_or_whose_scope_has_closed_meanwhile_starts_afresh)
{
    rig *r = restart(run_both(7), "[plugins]\ncrier = off\n", BOTH);
    rig *without = rig_start("", PLUGINS(&bard_plugin));
    rig_reopen(r, ORR_SCOPE_WORLD);
    rig *const kernels[] = {resume(save_of(r), "", BOTH), restart(without, "", BOTH), r};
    ASSERT_OK(RIG_APPLY(r, SWITCH("crier=on")));
    cr_assert(self_of(kernels[1], "bard")->told->sum == 1000, "it has started once");
    for (size_t i = 0; i < 3; i++) {
        const tale *told = self_of(kernels[i], "crier")->told;
        cr_assert(told->sum == 1000 && told->bells == 3, "kernel %zu", i);
        rig_stop(kernels[i]);
    }
}
