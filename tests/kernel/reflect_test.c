/* Metrics, and the other views into a running kernel. */
#include "probe.h"

#include <inttypes.h>

typedef struct dials {
    int8_t i8;
    uint8_t u8;
    int16_t i16;
    uint16_t u16;
    bool flag;
    int32_t i32;
    uint32_t u32;
    int64_t i64;
    uint64_t u64;
    orr_fixed fixed;
    float f32;
    double f64;
    uint64_t unpublished;
} dials;

#define DIAL(member, kind) ORR_FIELD(dials, member, kind, .flags = ORR_GAUGE)

ORR_TYPE(dials_type, dials, DIAL(i8, ORR_I8), DIAL(u8, ORR_U8), DIAL(i16, ORR_I16),
         DIAL(u16, ORR_U16), DIAL(flag, ORR_BOOL), DIAL(i32, ORR_I32), DIAL(u32, ORR_U32),
         DIAL(i64, ORR_I64), DIAL(u64, ORR_U64), DIAL(fixed, ORR_FIXED), DIAL(f32, ORR_F32),
         DIAL(f64, ORR_F64), ORR_FIELD(dials, unpublished, ORR_U64));

typedef struct tally {
    uint32_t looks;
} tally;

ORR_TYPE(tally_type, tally, ORR_FIELD(tally, looks, ORR_U32, .flags = ORR_COUNTER));

typedef struct panel_self {
    dials *dials;
    tally *tally;
    const orr_block *history;
} panel_self;

static orr_status measure(orr_context *orr)
{
    ((panel_self *)orr->self)->tally->looks++;
    return failing_entry ? note_call(orr, "measure") : ORR_OK;
}

NOTING(turn)

static const orr_plugin panel = {
    ORR_PLUGIN_HEAD,
    .name = "panel",
    .lifetime = ORR_SCOPE_WORLD,
    .scope = ORR_SCOPE_LEVEL,
    .self_bytes = sizeof(panel_self),
    .blocks = ORR_TABLE(orr_block_info,
                        ORR_STATE(panel_self, dials, &dials_type, .scope = ORR_SCOPE_LEVEL),
                        ORR_STATE(panel_self, tally, &tally_type, .state_class = ORR_CLASS_LOCAL),
                        ORR_BLOCK(panel_self, history, &tally_type)),
    .on_frame_init = turn,
    .measure = measure,
};

static void note_metric(void *user, const orr_metric *metric)
{
    (void)user;
    if (metric->is_real)
        note("%s=%g", metric->field->name, metric->real);
    else
        note("%s=%" PRId64, metric->field->name, metric->integer);
}

static orr_status note_metrics(rig *r)
{
    return r->reflect->metrics(r->reflect, "panel", note_metric, NULL);
}

Test(kernel_reflect, flagged_numbers_of_every_kind_are_metrics)
{
    rig *r = rig_start("", PLUGINS(&panel));
    *((panel_self *)context_of(r, "panel")->self)->dials = (dials){
        -1, 255, -2, 65535, true, -3, UINT32_MAX, -4, UINT64_MAX, -ORR_FIXED_ONE / 4, 1.5F, 2.5, 9};
    ASSERT_OK(note_metrics(r));
    assert_journal("i8=-1 u8=255 i16=-2 u16=65535 flag=1 i32=-3 u32=4294967295 i64=-4 "
                   "u64=9223372036854775807 fixed=-0.25 f32=1.5 f64=2.5 looks=1");
    rig_stop(r);
}

Test(kernel_reflect, metrics_follow_their_blocks_and_their_plugin)
{
    rig *r = rig_start("", PLUGINS(&panel));
    failing_entry = "panel.measure";
    ASSERT_FAILS(note_metrics(r), ORR_FAILED, "\"panel\" failed to measure");
    close_scope(r, ORR_SCOPE_LEVEL);
    ASSERT_OK(note_metrics(r));
    assert_journal("panel.measure looks=1");
    close_scope(r, ORR_SCOPE_WORLD);
    ASSERT_FAILS(note_metrics(r), ORR_NOT_FOUND, "no plugin \"panel\" is running");
    rig_stop(r);
}

Test(kernel_reflect, two_metrics_of_one_plugin_cannot_share_a_name)
{
    orr_plugin twice = panel;
    twice.blocks = ORR_TABLE(orr_block_info, ORR_STATE(panel_self, dials, &tally_type),
                             ORR_STATE(panel_self, tally, &tally_type));
    rig_refuse("", PLUGINS(&twice), ORR_INVALID, "block \"dials\" has a metric \"looks\" too");
}

static void note_plugin(void *user, const orr_plugin_view *view)
{
    (void)user;
    note("%s:%s:%u", view->plugin->name, view->is_running ? "running" : "stopped",
         view->plugin->every);
}

static void note_block(void *user, const orr_block_view *view)
{
    const orr_reflect *reflect = ((rig *)user)->reflect;
    uint64_t hash = 0;
    ASSERT_OK(reflect->hash_block(reflect, view->block, &hash));
    note("%s.%s[%u]%s", view->plugin, view->info->name, view->block->count, hash ? "#" : "");
}

Test(kernel_reflect, plugins_turns_and_blocks_are_shown_as_they_are_in_force)
{
    rig *r = rig_start("[panel]\nevery = 3", PLUGINS(&panel, PLUGIN("idler")));
    const orr_reflect *reflect = r->reflect;
    ASSERT_OK(reflect->blocks(reflect, note_block, r));
    assert_journal("panel.dials[1]# panel.tally[1] panel.history[0]");
    ASSERT_OK(reflect->turns(reflect, ORR_PHASE_BEGINNING, note_plugin, NULL));
    ASSERT_OK(reflect->turns(reflect, ORR_PHASE_IDLE, note_plugin, NULL));
    assert_journal("panel:running:3");
    ASSERT_FAILS(reflect->turns(reflect, 6, note_plugin, NULL), ORR_INVALID, "no phase 6");
    close_scope(r, ORR_SCOPE_WORLD);
    ASSERT_OK(reflect->plugins(reflect, note_plugin, NULL));
    assert_journal("idler:running:1 panel:stopped:3");
    rig_stop(r);
}
