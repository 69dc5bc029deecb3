#include "rig.h"

#include <orrery/api/timers.h>
#include <orrery/scopes.h>

#define MS ORR_MILLISECOND /* frames are 100 of them apart */

typedef struct sleeper_self {
    const orr_timers *timers;
} sleeper_self;

static rig *r;
static const orr_timers *timers; /* the host's */
static const orr_scopes *scopes;
static orr_callback ring_callback;

static orr_timer_fired rung[8192];
static size_t rung_count;

/* What the callback does once it has noted the firing. */
static orr_status (*reaction)(orr_context *orr, orr_timer_fired fired);

static orr_status ring(orr_context *orr, void *payload, uint32_t bytes)
{
    const orr_timer_fired fired = *(orr_timer_fired *)payload;
    if (bytes != sizeof fired || orr->frame->phase != ORR_PHASE_ACTIVE ||
        rung_count == sizeof rung / sizeof *rung)
        return orr->fail(orr, ORR_FAILED, "the call is not as expected");
    rung[rung_count++] = fired;
    return reaction ? reaction(orr, fired) : ORR_OK;
}

static const orr_need needs[] = {ORR_NEED(sleeper_self, timers, ORR_TIMERS_ID), {0}};
static const orr_callback_info callbacks[] = {ORR_CALLBACK(ring, NULL), {0}};

#define SLEEPER                                                                                    \
    ORR_PLUGIN_HEAD, .self_bytes = sizeof(sleeper_self), .needs = needs, .callbacks = callbacks

static void start_with(const char *config, const orr_plugin *other)
{
    static const orr_plugin bell = {SLEEPER, .name = "bell"};
    r = rig_start(config, PLUGINS(&bell, other));
    timers = RIG_LOOKUP(r, orr_timers, ORR_TIMERS_ID);
    scopes = RIG_LOOKUP(r, orr_scopes, ORR_SCOPES_ID);
    ring_callback = r->orr->callback(r->orr, "bell.ring");
}

static void start(void)
{
    start_with("", NULL);
}

static void stop(void)
{
    rig_stop(r);
}

TestSuite(timers, .fini = stop);

static orr_timer after(orr_scope scope, int64_t delay_ns, uint64_t argument)
{
    orr_timer timer = 0;
    ASSERT_OK(timers->after(timers, scope, delay_ns, ring_callback, argument, &timer));
    return timer;
}

static orr_timer every(orr_scope scope, int64_t period_ns, uint64_t argument)
{
    orr_timer timer = 0;
    ASSERT_OK(timers->every(timers, scope, period_ns, ring_callback, argument, &timer));
    return timer;
}

/* Runs a frame for each '|' in `expected`, which has the letters that are to ring before it. */
static void assert_rings(const char *expected)
{
    char heard[256] = "";
    size_t length = 0;
    for (const char *bar = strchr(expected, '|'); bar; bar = strchr(bar + 1, '|')) {
        rung_count = 0;
        rig_frames(r, 1);
        for (size_t i = 0; i < rung_count && length < 200; i++)
            heard[length++] = (char)rung[i].argument;
        heard[length++] = '|';
    }
    cr_assert_str_eq(heard, expected);
}

Test(timers, after_fires_once_in_the_first_frame_that_reaches_its_time)
{
    start();
    after(ORR_SCOPE_LEVEL, 200 * MS + 1, 'c');
    after(ORR_SCOPE_LEVEL, 200 * MS, 'b');
    const orr_timer first = after(ORR_SCOPE_LEVEL, 0, 'a');
    cr_assert_eq(rig_metric(r, "timers", "pending"), 3);
    assert_rings("a|");
    cr_assert_eq(rung[0].timer, first);
    assert_rings("b|c||");
    ASSERT_FAILS(timers->cancel(timers, first), ORR_GONE, "already ended");
    cr_assert_eq(rig_metric(r, "timers", "pending"), 0);
    cr_assert_eq(rig_metric(r, "timers", "fired"), 3);
}

Test(timers, every_does_not_drift_and_may_fire_several_times_in_a_frame)
{
    start();
    every(ORR_SCOPE_WORLD, 150 * MS, 's');
    every(ORR_SCOPE_WORLD, 40 * MS, 'f');
    assert_rings("ff|fsff|ffs|fff|fsf|ffsf|");
}

Test(timers, scopes_with_different_clocks_fire_by_due_time_and_then_as_they_were_set)
{
    start();
    rig_frames(r, 7);
    rig_reopen(r, ORR_SCOPE_WORLD);
    after(ORR_SCOPE_LEVEL, 50 * MS, 'b');
    after(ORR_SCOPE_PERSISTENT, 60 * MS, 'e');
    after(ORR_SCOPE_SESSION, 50 * MS, 'c');
    after(ORR_SCOPE_WORLD, 50 * MS, 'd');
    after(ORR_SCOPE_PERSISTENT, 10 * MS, 'a');
    assert_rings("abcde|");
}

Test(timers, a_cancelled_timer_never_fires_and_its_handle_does_not_reach_the_next)
{
    start();
    const orr_timer old = after(ORR_SCOPE_PERSISTENT, 0, 'x');
    ASSERT_OK(timers->cancel(timers, old));
    ASSERT_FAILS(timers->cancel(timers, 0), ORR_GONE, "null");
    after(ORR_SCOPE_PERSISTENT, 0, 'a');
    ASSERT_FAILS(timers->cancel(timers, old), ORR_GONE, "ended");
    ASSERT_FAILS(timers->cancel(timers, UINT64_MAX), ORR_GONE, "ended");
    assert_rings("a||");
}

Test(timers, they_end_with_their_scope_and_stay_stale_when_it_opens_again)
{
    start();
    const orr_timer old = every(ORR_SCOPE_LEVEL, 100 * MS, 'x');
    after(ORR_SCOPE_WORLD, 100 * MS, 'w');
    ASSERT_OK(scopes->close(scopes, ORR_SCOPE_LEVEL));
    ASSERT_FAILS(timers->cancel(timers, old), ORR_GONE, "ended");
    ASSERT_FAILS(timers->after(timers, ORR_SCOPE_LEVEL, 0, ring_callback, 0, NULL), ORR_CLOSED,
                 "closed");
    assert_rings("w|");
    ASSERT_OK(scopes->open(scopes, ORR_SCOPE_LEVEL));
    every(ORR_SCOPE_LEVEL, 100 * MS, 'l');
    ASSERT_FAILS(timers->cancel(timers, old), ORR_GONE, "ended");
    assert_rings("l|l|");
}

Test(timers, they_stand_still_in_a_paused_scope_even_when_due)
{
    start();
    after(ORR_SCOPE_LEVEL, 200 * MS, 'b');
    every(ORR_SCOPE_SESSION, 100 * MS, 's');
    assert_rings("s|");
    ASSERT_OK(scopes->set_paused(scopes, ORR_SCOPE_WORLD, true));
    after(ORR_SCOPE_WORLD, 0, 'a');
    assert_rings("s|s|s|");
    ASSERT_OK(scopes->set_paused(scopes, ORR_SCOPE_WORLD, false));
    assert_rings("abs|");
}

Test(timers, what_exceeds_the_budget_waits_in_order)
{
    start_with("[timers]\nbudget = 2\n", NULL);
    after(ORR_SCOPE_WORLD, 150 * MS, 'f');
    for (uint32_t i = 0; i < 5; i++)
        after(i % 4, 10 * MS, 'a' + i);
    assert_rings("ab|");
    cr_assert_eq(rig_metric(r, "timers", "overdue"), 3);
    assert_rings("cd|ef||");
}

Test(timers, a_turn_in_every_third_frame_loses_no_firing)
{
    start_with("[timers]\nevery = 3\n", NULL);
    every(ORR_SCOPE_LEVEL, 100 * MS, 'a');
    assert_rings("||aaa|||aaa|");
}

static orr_status set_the_next(orr_context *orr, orr_timer_fired fired)
{
    (void)orr;
    if (fired.argument < 'c')
        after(ORR_SCOPE_LEVEL, 0, fired.argument + 1);
    return ORR_OK;
}

Test(timers, one_that_a_callback_sets_waits_for_the_next_turn_and_holds_up_no_other)
{
    start();
    reaction = set_the_next;
    after(ORR_SCOPE_LEVEL, 0, 'a');
    after(ORR_SCOPE_LEVEL, 100 * MS, 'z');
    assert_rings("az|b|c||");
}

static orr_timer victim;

static orr_status grow_and_cancel(orr_context *orr, orr_timer_fired fired)
{
    (void)orr;
    for (int i = 0; i < 2000; i++)
        ORR_TRY(timers->after(timers, ORR_SCOPE_LEVEL, ORR_SECOND, ring_callback, 'n', NULL));
    ASSERT_OK(timers->cancel(timers, victim));
    return timers->cancel(timers, fired.timer);
}

Test(timers, a_callback_may_grow_the_queue_and_cancel_itself_and_one_that_is_due)
{
    start();
    reaction = grow_and_cancel;
    every(ORR_SCOPE_LEVEL, 10 * MS, 'a');
    victim = after(ORR_SCOPE_LEVEL, 15 * MS, 'x');
    assert_rings("a||");
    cr_assert_eq(rig_metric(r, "timers", "pending"), 2000);
}

static orr_status do_nothing(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)orr, (void)payload, (void)bytes;
    return ORR_OK;
}

static const orr_callback_info idle_callbacks[] = {ORR_CALLBACK(do_nothing, NULL), {0}};

Test(timers, a_misspelt_callback_is_refused_at_once_and_by_name)
{
    start();
    ASSERT_FAILS(
        timers->after(timers, ORR_SCOPE_LEVEL, 0, r->orr->callback(r->orr, "bell.rign"), 0, NULL),
        ORR_GONE,
        "\"bell.rign\" is gone, or is not among its plugin's .callbacks; did you mean "
        "\"bell.ring\"?");
}

Test(timers, a_callback_that_is_gone_ends_its_timer_with_one_warning)
{
    static const orr_plugin guest = {ORR_PLUGIN_HEAD, .name = "guest", .lifetime = ORR_SCOPE_LEVEL,
                                     .callbacks = idle_callbacks};
    start_with("", &guest);
    orr_timer timer = 0;
    const orr_callback mortal = r->orr->callback(r->orr, "guest.do_nothing");
    ASSERT_OK(timers->every(timers, ORR_SCOPE_WORLD, 10 * MS, mortal, 0, &timer));
    ASSERT_OK(scopes->close(scopes, ORR_SCOPE_LEVEL));
    after(ORR_SCOPE_WORLD, 50 * MS, 'a');
    assert_rings("a||");
    ASSERT_CONTAINS(r->log, "is gone");
    cr_assert_null(strstr(strstr(r->log, "is gone") + 1, "is gone"));
    ASSERT_FAILS(timers->cancel(timers, timer), ORR_GONE, "ended");
}

static orr_status fail_with_argument(orr_context *orr, orr_timer_fired fired)
{
    return orr->fail(orr, (orr_status)fired.argument, "the rope broke");
}

static void assert_frame_fails(orr_status status)
{
    start();
    reaction = fail_with_argument;
    after(ORR_SCOPE_LEVEL, 0, (uint64_t)status);
    ASSERT_FAILS(orr_kernel_run(r->kernel, 1, ORR_RUN_FAST), status,
                 "callback \"bell.ring\": the rope broke");
    cr_assert_eq(rung_count, 1);
}

Test(timers, a_callback_that_fails_fails_the_frame)
{
    assert_frame_fails(ORR_FAILED);
}

Test(timers, a_callback_that_fails_over_a_stale_handle_is_not_taken_for_gone)
{
    assert_frame_fails(ORR_GONE);
}

static orr_status set_lasting_timer(orr_context *orr)
{
    const orr_timers *own = ((const sleeper_self *)orr->self)->timers;
    return own->every(own, ORR_SCOPE_PERSISTENT, 100 * MS, orr->callback(orr, "bell.ring"), 'g',
                      NULL);
}

Test(timers, those_of_a_plugin_that_stops_are_dropped_whatever_their_scope)
{
    static const orr_plugin guest = {SLEEPER, .name = "guest", .lifetime = ORR_SCOPE_LEVEL,
                                     .start = set_lasting_timer};
    start_with("", &guest);
    every(ORR_SCOPE_PERSISTENT, 100 * MS, 'h');
    assert_rings("gh|");
    rig_reopen(r, ORR_SCOPE_LEVEL);
    assert_rings("hg|");
    ASSERT_OK(scopes->close(scopes, ORR_SCOPE_LEVEL));
    assert_rings("h|");
}

static orr_status try_to_change(orr_context *orr)
{
    const char *phase = orr_phase_name(orr->frame->phase);
    ASSERT_FAILS(timers->after(timers, 0, 0, ring_callback, 'x', NULL), ORR_WRONG_PHASE, phase);
    ASSERT_FAILS(timers->every(timers, 0, MS, ring_callback, 'x', NULL), ORR_WRONG_PHASE, phase);
    ASSERT_FAILS(timers->cancel(timers, victim), ORR_WRONG_PHASE, phase);
    return ORR_OK;
}

Test(timers, read_only_phases_neither_set_nor_cancel)
{
    static const orr_plugin meddler = {SLEEPER,
                                       .name = "meddler",
                                       .tier = 2,
                                       .on_frame_init = try_to_change,
                                       .on_frame_aggregation = try_to_change,
                                       .on_frame_cleanup = try_to_change};
    start_with("", &meddler);
    victim = after(ORR_SCOPE_LEVEL, 200 * MS, 'a');
    assert_rings("|a|");
}

Test(timers, bad_arguments_change_nothing_and_a_good_timer_changes_the_hash)
{
    start();
    const uint64_t hash = rig_hash(r);
    ASSERT_FAILS(timers->after(timers, 4, 0, ring_callback, 0, NULL), ORR_INVALID, "four scopes");
    ASSERT_FAILS(timers->after(timers, 0, 0, 0, 0, NULL), ORR_INVALID, "a callback");
    ASSERT_FAILS(timers->after(timers, 0, -1, ring_callback, 0, NULL), ORR_INVALID, "not -1ns");
    ASSERT_FAILS(timers->every(timers, 0, MS - 1, ring_callback, 0, NULL), ORR_INVALID, "1ms");
    cr_assert_eq(rig_hash(r), hash);
    after(ORR_SCOPE_LEVEL, 0, 'a');
    cr_assert_neq(rig_hash(r), hash);
}

Test(timers, the_longest_delay_does_not_wrap_around)
{
    start();
    rig_frames(r, 1);
    after(ORR_SCOPE_LEVEL, INT64_MAX, 'x');
    every(ORR_SCOPE_LEVEL, INT64_MAX, 'x');
    assert_rings("||");
}

/* The model: every timer in the order of setting, on the one clock of an unpaused run. */

typedef struct modelled {
    orr_timer timer;
    int64_t due_ns;
    int64_t period_ns;
    bool has_ended;
} modelled;

static modelled model[2000];
static size_t model_count;

static void set_or_cancel(uint64_t *seed, int64_t now_ns)
{
    if (model_count && rig_random(seed, 3) == 0) {
        modelled *picked = &model[rig_random(seed, model_count)];
        cr_assert_eq(timers->cancel(timers, picked->timer), picked->has_ended ? ORR_GONE : ORR_OK);
        picked->has_ended = true;
        return;
    }
    const orr_scope scope = (orr_scope)rig_random(seed, 4);
    const int64_t delay_ns = (1 + (int64_t)rig_random(seed, 100)) * 20 * MS;
    const bool repeats = rig_random(seed, 12) == 0;
    const orr_timer timer = (repeats ? every : after)(scope, delay_ns, model_count);
    model[model_count++] = (modelled){timer, now_ns + delay_ns, repeats ? delay_ns : 0, false};
}

static modelled *next_due(int64_t now_ns)
{
    modelled *next = NULL;
    for (modelled *one = model; one < model + model_count; one++)
        if (!one->has_ended && one->due_ns <= now_ns && (!next || one->due_ns < next->due_ns))
            next = one;
    return next;
}

Test(timers, random_timers_under_a_budget_fire_as_the_model_says)
{
    start_with("[timers]\nbudget = 12\n", NULL);
    uint64_t seed = 5;
    for (int64_t now_ns = 0; now_ns < 15 * ORR_SECOND;) {
        for (uint64_t left = rig_random(&seed, 20); left > 0; left--)
            set_or_cancel(&seed, now_ns);
        rung_count = 0;
        rig_frames(r, 1);
        now_ns += 100 * MS;
        size_t fired = 0;
        for (modelled *next = NULL; fired < 12 && (next = next_due(now_ns)); fired++) {
            cr_assert_eq(rung[fired].timer, next->timer);
            next->due_ns += next->period_ns;
            next->has_ended = next->period_ns == 0;
        }
        cr_assert_eq(rung_count, fired);
    }
    cr_assert_gt(rig_metric(r, "timers", "fired"), 1000);
}

/* A second plugin to ring, which can be paused while the first goes on. */

static void start_with_gong(const char *config)
{
    static const orr_plugin gong = {SLEEPER, .name = "gong"};
    start_with(config, &gong);
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_PAUSE, .name = "gong")));
}

static void ring_from_now(const char *callback)
{
    ring_callback = r->orr->callback(r->orr, callback);
}

static void resume_gong(void)
{
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SWAP, .name = "gong")));
}

Test(timers, those_of_a_paused_plugin_wait_in_order_and_use_no_budget)
{
    start_with_gong("[timers]\nbudget = 2\n");
    every(ORR_SCOPE_LEVEL, 100 * MS, 'x');
    ring_from_now("gong.ring");
    after(ORR_SCOPE_LEVEL, 30 * MS, 'c');
    after(ORR_SCOPE_WORLD, 20 * MS, 'b');
    after(ORR_SCOPE_LEVEL, 10 * MS, 'a');
    assert_rings("x|x|x|");
    cr_assert_eq(rig_metric(r, "timers", "overdue"), 3);
    resume_gong();
    assert_rings("ab|cx|xx|x|");
}

Test(timers, a_repeating_one_fires_once_for_a_whole_pause_and_keeps_its_beat)
{
    start_with_gong("");
    ring_from_now("gong.ring");
    every(ORR_SCOPE_LEVEL, 300 * MS, 'g');
    assert_rings("||||||||||");
    resume_gong();
    assert_rings("g|g|||g|");
}

static orr_timer doomed;

static orr_status cancel_and_replace(orr_context *orr, orr_timer_fired fired)
{
    (void)orr;
    (void)fired;
    reaction = NULL;
    ORR_TRY(timers->cancel(timers, doomed));
    return timers->after(timers, ORR_SCOPE_LEVEL, 250 * MS, ring_callback, 'n', NULL);
}

Test(timers, one_that_waits_for_a_paused_plugin_can_be_cancelled_within_the_turn)
{
    start_with_gong("");
    ring_from_now("gong.ring");
    doomed = after(ORR_SCOPE_LEVEL, 0, 'g');
    ring_from_now("bell.ring");
    after(ORR_SCOPE_LEVEL, 1, 'b');
    reaction = cancel_and_replace;
    assert_rings("b|");
    resume_gong();
    assert_rings("||n|");
    cr_assert_eq(rig_metric(r, "timers", "pending"), 0);
}

Test(timers, a_scope_holds_at_most_4_million, .disabled = IS_SANITIZED)
{
    start();
    uint32_t count = 0;
    while (count <= 4000000 && !timers->after(timers, ORR_SCOPE_LEVEL, MS, ring_callback, 0, NULL))
        count++;
    cr_assert_eq(count, 4000000);
    ASSERT_CONTAINS(orr_last_error(), "a scope holds at most 4000000 timers");
    after(ORR_SCOPE_WORLD, MS, 0);
}
