/* What an observer hears through `taps/1`. */
#include "probe.h"

#include <orrery/taps.h>

#include <inttypes.h>

static orr_tap wanted;
static int tap_count = 1;

static orr_status add_taps(orr_context *orr)
{
    const orr_taps *taps = orr->lookup(orr, ORR_TAPS_ID, sizeof *taps);
    for (int i = 0; i < tap_count; i++)
        ORR_TRY(taps->add(taps, &wanted));
    return ORR_OK;
}

static orr_status do_nothing(orr_context *orr)
{
    (void)orr;
    return ORR_OK;
}

static const orr_plugin spy = {ORR_PLUGIN_HEAD, .name = "spy", .flags = ORR_PLUGIN_OBSERVER,
                               .attach = add_taps};
static const orr_plugin door = {ORR_PLUGIN_HEAD, .name = "door", .tier = 1,
                                .on_frame_active = do_nothing};

/* `user` is when the span before ended. */
static void note_span(void *user, const orr_span *span)
{
    int64_t *ended_ns = user;
    cr_assert(span->size == sizeof *span && span->start_ns > 0);
    cr_assert(span->start_ns <= span->end_ns && *ended_ns <= span->end_ns);
    *ended_ns = span->end_ns;
    note("%s:%s#%" PRIu64, span->category, span->name, span->frame);
}

static void note_entry(void *user, const orr_log_entry *entry)
{
    (void)user;
    static const char *const topics[] = {"other", "change", "fault"};
    note("%s%s:%s#%" PRIu64 ":%s", topics[entry->topic], entry->begins_report ? "!" : "",
         entry->plugin, entry->frame, entry->message);
}

#define SPANS_OF(frame)                                                                            \
    "phase:BeginningFrame#" #frame " plugin:door#" #frame " phase:Active#" #frame                  \
    " phase:Aggregation#" #frame " phase:EndingFrame#" #frame " frame:frame#" #frame

Test(kernel_tap, spans_are_told_as_they_end_for_as_long_as_the_plugin_is_attached)
{
    int64_t ended_ns = 0;
    wanted = (orr_tap){sizeof wanted, &ended_ns, .on_span = note_span};
    rig *r = rig_start("[plugins]\nspy = off\n", PLUGINS(&spy, &door));
    rig_frames(r, 1);
    assert_journal("");

    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SET, .text = "plugins.spy=on")));
    forget_journal();
    rig_frames(r, 1);
    assert_journal(SPANS_OF(2));

    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SWAP, .name = "spy", .plugin = &spy)));
    forget_journal();
    rig_frames(r, 1);
    assert_journal(SPANS_OF(3));

    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SET, .text = "plugins.spy=off")));
    forget_journal();
    rig_frames(r, 1);
    assert_journal("");
    rig_stop(r);
}

Test(kernel_tap, all_of_the_log_but_debug_is_heard_raw_whatever_its_level)
{
    wanted = (orr_tap){sizeof wanted, .on_log = note_entry};
    rig *r = rig_start("[kernel]\nlog_level = error\n", PLUGINS(&spy, &door));
    rig_frames(r, 2);
    orr_context *orr = context_of(r, "door");
    orr->log(orr, ORR_LOG_DEBUG, "unheard");
    orr->log(orr, ORR_LOG_INFO, "a\n%d", 7);
    assert_journal("other:door#2:a\n7");
    cr_assert_str_eq(r->log, "");

    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SET, .text = "plugins.door=off")));
    ASSERT_CONTAINS(journal, "change!:kernel#2:");
    rig_stop(r);
}

Test(kernel_tap, a_tap_with_no_size_or_one_too_many_is_refused_and_takes_no_place)
{
    rig_refuse("", PLUGINS(&spy), ORR_INVALID, "set the size of the orr_tap");
    wanted = (orr_tap){sizeof wanted, .on_log = note_entry};
    rig *r = rig_start("[plugins]\nspy = off\n", PLUGINS(&spy));
    tap_count = 9;
    ASSERT_FAILS(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SET, .text = "plugins.spy=on")), ORR_LIMIT,
                 "takes 8 taps");
    tap_count = 8;
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SET, .text = "plugins.spy=on")));
    rig_stop(r);
}
