/* Mistakes that would otherwise pass in silence. */
#include "probe.h"

NOTING_CALLBACK(ping)

typedef struct tone {
    uint64_t pitch;
} tone;

ORR_TYPE(tone_type, tone, ORR_FIELD(tone, pitch, ORR_U64));

typedef struct bell_self {
    orr_channel *rang;
    orr_channel *cracked;
} bell_self;

static const orr_callback_info callbacks[] = {ORR_CALLBACK(ping, NULL), {0}};

static const orr_plugin bell = {
    ORR_PLUGIN_HEAD,
    .name = "bell",
    .scope = ORR_SCOPE_LEVEL,
    .self_bytes = sizeof(bell_self),
    .events = ORR_TABLE(orr_event_info, ORR_EVENT(bell_self, rang, &tone_type),
                        ORR_EVENT(bell_self, cracked, &tone_type, .always = true)),
    .callbacks = callbacks,
};

Test(kernel_mistake, a_misspelt_hook_or_callback_is_refused_by_name)
{
    rig *r = rig_start("", PLUGINS(&bell));
    orr_context *orr = context_of(r, "bell");
    ASSERT_FAILS(listen_with(orr, "frame.comit", "ping", 0, 0), ORR_INVALID,
                 "did you mean \"frame.commit\"?");
    ASSERT_FAILS(listen_with(orr, "bell.rang", "ping", 0, 0), ORR_INVALID, "is an event");
    ASSERT_FAILS(listen_with(orr, "framed", "pnig", 0, 0), ORR_GONE, "did you mean \"bell.ping\"?");
    ASSERT_OK(listen_with(orr, "framed", "ping", 0, 0));
    rig_stop(r);
}

Test(kernel_mistake, a_flag_that_means_nothing_there_is_refused)
{
    ORR_TYPE(flagged_type, tone, ORR_FIELD(tone, pitch, ORR_U64, .flags = ORR_GAUGE | 0x80000100));
    rig_refuse("", PLUGINS(PLUGIN("odd", .flags = 1 << 8)), ORR_INVALID,
               "a plugin takes no flag 0x100");
    rig_refuse("", PLUGINS(PLUGIN("odd", NEEDS(ORR_CLOCK_ID, .flags = ORR_ONCE))), ORR_INVALID,
               "a need takes no flag 0x2");

    rig *r = rig_start("", PLUGINS(&bell));
    orr_context *orr = context_of(r, "bell");
    ASSERT_FAILS(orr->keep_type(orr, "tone", &flagged_type, &(const orr_type *){0}), ORR_INVALID,
                 "field \"pitch\": a field takes no flag 0x80000100");
    ASSERT_FAILS(listen_with(orr, "framed", "ping", 0, ORR_OPTIONAL), ORR_INVALID, "no flag 0x1");
    ASSERT_FAILS(r->orr->subscribe(r->orr, "bell.rang", &tone_type, ORR_ONCE, &(orr_reader *){0}),
                 ORR_INVALID, "no flag 0x2");
    ASSERT_FAILS(rig_apply(r, NULL, 2), ORR_INVALID, "no flag 0x2");
    ASSERT_FAILS(orr_kernel_run(r->kernel, 1, 4), ORR_INVALID, "no flag 0x4");
    rig_stop(r);
}

static orr_context *bell_context;

static orr_status meddle(orr_context *orr)
{
    const orr_callback theirs = orr->callback(orr, "bell.ping");
    ASSERT_FAILS(bell_context->may_write(bell_context, ORR_CLASS_WORLD), ORR_INVALID, "observer");
    ASSERT_FAILS(orr->call(orr, theirs, NULL, 0), ORR_INVALID, "observer");
    ASSERT_FAILS(orr->defer(orr, theirs, NULL, 0), ORR_INVALID, "observer");
    ASSERT_FAILS(scopes_of(orr)->close(scopes_of(orr), ORR_SCOPE_LEVEL), ORR_INVALID, "observer");
    ASSERT_OK(orr->defer(orr, orr->callback(orr, "ping"), NULL, 0));
    return orr->post(orr, theirs, NULL, 0);
}

Test(kernel_mistake, an_observer_reaches_the_simulation_only_through_posts)
{
    rig *r =
        rig_start("", PLUGINS(&bell, PLUGIN("spy", .flags = ORR_PLUGIN_OBSERVER, .tier = 1,
                                            .callbacks = callbacks, .on_frame_active = meddle)));
    bell_context = context_of(r, "bell");
    rig_frames(r, 2);
    assert_journal("bell.ping spy.ping");
    rig_stop(r);
}

Test(kernel_mistake, a_reader_that_falls_behind_is_warned_once_before_the_limit)
{
    static tone tones[1 << 19];
    rig *r = rig_start("", PLUGINS(&bell));
    orr_context *orr = context_of(r, "bell");
    orr_reader *reader = NULL;
    ASSERT_OK(r->orr->subscribe(r->orr, "bell.rang", &tone_type, 0, &reader));
    for (int frame = 1; frame <= 10; frame++) {
        ASSERT_OK(orr->emit(orr, ((bell_self *)orr->self)->rang, tones, COUNT_OF(tones)));
        rig_frames(r, 1);
    }
    ASSERT_CONTAINS(r->log, "32 MiB of \"bell.rang\" are unread");
    cr_assert_null(strstr(r->log, "36 MiB"));
    rig_stop(r);
}

Test(kernel_mistake, an_event_that_is_kept_always_is_not_lost_with_the_level)
{
    rig *r = rig_start("", PLUGINS(&bell));
    orr_context *orr = context_of(r, "bell");
    orr_reader *reader = NULL;
    orr_events events;
    ASSERT_OK(r->orr->subscribe(r->orr, "bell.cracked", &tone_type, 0, &reader));
    ASSERT_OK(orr->emit(orr, ((bell_self *)orr->self)->cracked, &(tone){1}, 1));
    rig_reopen(r, ORR_SCOPE_LEVEL);
    ASSERT_OK(r->orr->read(r->orr, reader, &events));
    cr_assert_eq(events.count, 1);
    rig_stop(r);
}

Test(kernel_mistake, a_section_whose_plugin_has_no_switch_is_mentioned)
{
    rig *r = rig_start("[plugins]\nroad = off\n[road]\n[hob]\ncount = 1\n", NULL);
    ASSERT_CONTAINS(r->log, "test.ini:4: [hob] is not used; to use it, add hob = on");
    cr_assert_null(strstr(r->log, "[road]"));
    rig_stop(r);
}
