#include "probe.h"

#include <inttypes.h>

NOTING(init)
NOTING(servicing)
NOTING(active)
NOTING(aggregation)
NOTING(cleanup)

#define OUTER_TURNS                                                                                \
    .on_frame_init = init, .on_frame_servicing = servicing, .on_frame_cleanup = cleanup
#define TIER_1 .tier = 1, .on_frame_active = active
#define TIER_2 .tier = 2, .on_frame_aggregation = aggregation

/* The witness listens on every hook of the frame. It sees the pool drain by its first address
 * being handed out again. */
static void *first_scratch;

static orr_status witness(orr_context *orr, const char *key)
{
    void *scratch = orr->scratch(orr, 1);
    if (scratch == first_scratch)
        note("drained");
    if (!first_scratch)
        first_scratch = scratch;
    return note_call(orr, scratch_text("%s@%s", key, orr_phase_name(orr->frame->phase)));
}

#define WITNESS(key)                                                                               \
    static orr_status on_##key(orr_context *orr, void *payload, uint32_t bytes)                    \
    {                                                                                              \
        (void)payload;                                                                             \
        cr_assert(bytes == 0);                                                                     \
        return witness(orr, #key);                                                                 \
    }

WITNESS(init)
WITNESS(servicing)
WITNESS(active)
WITNESS(aggregation)
WITNESS(soft_close)
WITNESS(cleanup)
WITNESS(hard_close)
WITNESS(commit)
WITNESS(post)
WITNESS(deferred)

static orr_status attach_witness(orr_context *orr)
{
    ORR_TRY(listen_with(orr, ORR_HOOK_COMMIT, "on_commit", 0, 0));
    ORR_TRY(listen_with(orr, ORR_HOOK_HARD_CLOSE, "on_hard_close", 0, 0));
    ORR_TRY(listen_with(orr, ORR_HOOK_CLEANUP, "on_cleanup", 0, 0));
    ORR_TRY(listen_with(orr, ORR_HOOK_SOFT_CLOSE, "on_soft_close", 0, 0));
    ORR_TRY(listen_with(orr, ORR_HOOK_AGGREGATION, "on_aggregation", 0, 0));
    ORR_TRY(listen_with(orr, ORR_HOOK_ACTIVE, "on_active", 0, 0));
    ORR_TRY(listen_with(orr, ORR_HOOK_SERVICING, "on_servicing", 0, 0));
    return listen_with(orr, ORR_HOOK_INIT, "on_init", 0, 0);
}

static const orr_plugin witness_plugin = {
    ORR_PLUGIN_HEAD,
    .name = "hook",
    .attach = attach_witness,
    .callbacks =
        ORR_TABLE(orr_callback_info, ORR_CALLBACK(on_init, NULL), ORR_CALLBACK(on_servicing, NULL),
                  ORR_CALLBACK(on_active, NULL), ORR_CALLBACK(on_aggregation, NULL),
                  ORR_CALLBACK(on_soft_close, NULL), ORR_CALLBACK(on_cleanup, NULL),
                  ORR_CALLBACK(on_hard_close, NULL), ORR_CALLBACK(on_commit, NULL),
                  ORR_CALLBACK(on_post, NULL), ORR_CALLBACK(on_deferred, NULL)),
};

static const orr_plugin first_tier = {ORR_PLUGIN_HEAD, .name = "mover", TIER_1, OUTER_TURNS};
static const orr_plugin second_tier = {ORR_PLUGIN_HEAD, .name = "drainer", TIER_2, OUTER_TURNS};

static rig *start_worked_tick(const char *servicing_is)
{
    return rig_start(scratch_text("[kernel]\nenable_servicing = %s\n", servicing_is),
                     PLUGINS(&witness_plugin, &first_tier, &second_tier));
}

Test(kernel_frame, the_worked_tick_runs_in_the_specified_order)
{
    rig *r = start_worked_tick("on");
    uint64_t id = 0;
    cr_assert(r->orr->frame->phase == ORR_PHASE_IDLE);
    ASSERT_OK(orr_kernel_begin_frame(r->kernel, NULL, &id));
    assert_journal("drainer.init mover.init hook.init@BeginningFrame "
                   "drainer.servicing mover.servicing hook.servicing@Servicing "
                   "mover.active hook.active@Active");
    cr_assert(id == 1 && r->orr->frame->phase == ORR_PHASE_ACTIVE);

    ASSERT_OK(orr_kernel_end_frame(r->kernel));
    assert_journal("drainer.aggregation hook.aggregation@Aggregation "
                   "hook.soft_close@EndingFrame "
                   "drainer.cleanup mover.cleanup drained hook.cleanup@EndingFrame "
                   "hook.hard_close@EndingFrame hook.commit@EndingFrame");
    cr_assert(r->orr->frame->id == 1 && r->orr->frame->phase == ORR_PHASE_IDLE);
    rig_stop(r);
}

static orr_status note_whether_drained(orr_context *orr)
{
    note("%s", orr->scratch(orr, 1) == first_scratch ? "drained" : "full");
    return ORR_OK;
}

Test(kernel_frame, the_pool_drains_between_the_soft_close_and_the_cleanup_turns)
{
    rig *r = rig_start(
        "", PLUGINS(&witness_plugin, PLUGIN("late", .on_frame_cleanup = note_whether_drained)));
    rig_frames(r, 1);
    ASSERT_CONTAINS(journal, "@Aggregation hook.soft_close@EndingFrame drained hook.cleanup");
    rig_stop(r);
}

Test(kernel_frame, posts_and_then_deferred_work_run_in_the_idle_before_the_frame)
{
    rig *r = start_worked_tick("off");
    ASSERT_OK(r->orr->defer(r->orr, r->orr->callback(r->orr, "hook.on_deferred"), NULL, 0));
    orr_context *orr = context_of(r, "hook");
    ASSERT_OK(orr->post(orr, orr->callback(orr, "on_post"), NULL, 0));
    assert_journal("");
    rig_frames(r, 1);
    ASSERT_CONTAINS(journal, "hook.post@Idle hook.deferred@Idle drainer.init");
    rig_stop(r);
}

Test(kernel_frame, servicing_is_skipped_unless_it_is_enabled)
{
    rig *r = rig_start("", PLUGINS(&witness_plugin, &first_tier));
    ASSERT_OK(orr_kernel_begin_frame(r->kernel, NULL, NULL));
    assert_journal("mover.init hook.init@BeginningFrame mover.active hook.active@Active");
    ASSERT_FAILS(r->reflect->turns(r->reflect, ORR_PHASE_SERVICING, NULL, NULL), ORR_CLOSED,
                 "enable_servicing");
    rig_stop(r);
}

Test(kernel_frame, a_frame_that_fails_anywhere_is_not_committed_and_is_the_last)
{
    static const char *const failures[][2] = {
        {"mover.init", "BeginningFrame: plugin \"mover\""},
        {"mover.servicing", "Servicing: plugin \"mover\""},
        {"mover.active", "Active: plugin \"mover\""},
        {"hook.active@Active", "Active: callback \"hook.on_active\""},
        {"drainer.aggregation", "Aggregation: plugin \"drainer\""},
        {"hook.soft_close@EndingFrame", "EndingFrame: callback \"hook.on_soft_close\""},
        {"drainer.cleanup", "EndingFrame: plugin \"drainer\""},
        {"hook.hard_close@EndingFrame", "EndingFrame: callback \"hook.on_hard_close\""},
    };
    for (size_t i = 0; i < COUNT_OF(failures); i++) {
        failing_entry = NULL;
        rig *r = start_worked_tick("on");
        rig_frames(r, 1);
        forget_journal();
        failing_entry = failures[i][0];
        ASSERT_FAILS(try_frame(r), ORR_FAILED,
                     scratch_text("frame 2 failed in %s: on purpose", failures[i][1]));
        cr_assert_str_eq(journal + strlen(journal) - strlen(failing_entry), failing_entry);
        cr_assert(!strstr(journal, "commit"));
        ASSERT_FAILS(try_frame(r), ORR_FAILED, "a frame failed");
        rig_stop(r);
    }
}

static orr_status fail_silently(orr_context *orr)
{
    (void)orr;
    return ORR_FAILED;
}

Test(kernel_frame, a_failure_with_no_message_is_not_blamed_on_a_post_or_on_the_host)
{
    rig *r = rig_start("", PLUGINS(PLUGIN("mute", .on_frame_init = fail_silently)));
    ASSERT_OK(r->orr->post(r->orr, 1, NULL, 0));
    ASSERT_FAILS(try_frame(r), ORR_FAILED, "\"mute\": no reason was given");
    rig_stop(r);

    r = rig_start("", PLUGINS(PLUGIN("mute", .on_frame_cleanup = fail_silently)));
    ASSERT_OK(orr_kernel_begin_frame(r->kernel, NULL, NULL));
    ASSERT_FAILS(r->orr->call(r->orr, 1, NULL, 0), ORR_GONE, "gone");
    ASSERT_FAILS(orr_kernel_end_frame(r->kernel), ORR_FAILED, "\"mute\": no reason was given");
    rig_stop(r);
}

Test(kernel_frame, begin_and_end_out_of_turn_are_refused_and_harm_nothing)
{
    rig *r = rig_create(NULL);
    ASSERT_FAILS(orr_kernel_begin_frame(r->kernel, NULL, NULL), ORR_WRONG_PHASE, "has started");
    ASSERT_OK(orr_kernel_start(r->kernel));
    ASSERT_FAILS(orr_kernel_end_frame(r->kernel), ORR_WRONG_PHASE, "the phase is Idle");
    ASSERT_FAILS(orr_kernel_begin_frame(r->kernel, &(int64_t){-1}, NULL), ORR_INVALID, "0 to 1h");
    ASSERT_FAILS(orr_kernel_begin_frame(r->kernel, &(int64_t){INT64_MAX}, NULL), ORR_INVALID,
                 "0 to 1h");
    ASSERT_OK(orr_kernel_begin_frame(r->kernel, NULL, NULL));
    ASSERT_FAILS(orr_kernel_begin_frame(r->kernel, NULL, NULL), ORR_WRONG_PHASE,
                 "needs Idle, and the phase is Active");
    ASSERT_FAILS(try_frame(r), ORR_WRONG_PHASE, "needs Idle");
    ASSERT_OK(orr_kernel_end_frame(r->kernel));
    cr_assert(r->orr->frame->id == 1);
    rig_stop(r);
}

static orr_status try_to_drive(orr_context *orr)
{
    orr_kernel *kernel = orr_instance_of(orr)->kernel;
    ASSERT_FAILS(orr_kernel_end_frame(kernel), ORR_WRONG_PHASE, "from a callback");
    ASSERT_FAILS(orr_kernel_begin_frame(kernel, NULL, NULL), ORR_WRONG_PHASE, "from a callback");
    return note_call(orr, "refused");
}

Test(kernel_frame, a_callback_cannot_begin_or_end_a_frame)
{
    rig *r = rig_start("", PLUGINS(PLUGIN("pushy", .tier = 1, .on_frame_active = try_to_drive)));
    rig_frames(r, 1);
    assert_journal("pushy.refused");
    rig_stop(r);
}

Test(kernel_frame, a_given_delta_stands_in_for_the_interval)
{
    rig *r = rig_start("[kernel]\ninterval = 50ms", NULL);
    const orr_frame *frame = r->orr->frame;
    ASSERT_OK(orr_kernel_begin_frame(r->kernel, &(int64_t){7}, NULL));
    cr_assert(frame->delta_ns == 7);
    ASSERT_OK(orr_kernel_end_frame(r->kernel));
    rig_frames(r, 2);
    cr_assert(frame->id == 3 && frame->time_ns == 100 * ORR_MILLISECOND + 7);
    rig_stop(r);
}

Test(kernel_frame, turns_go_by_dependency_then_priority_then_name)
{
    const orr_plugin *const *plugins = PLUGINS(
        PLUGIN("bee", TIER_1), PLUGIN("ant", TIER_1), PLUGIN("zebra", TIER_1, .priority = -1),
        PLUGIN("eager", TIER_1, .priority = -9, NEEDS("slow/1")),
        PLUGIN("slow", TIER_1, .priority = 9, PROVIDES("slow/1")));
    rig *r = rig_start("", plugins);
    rig_frames(r, 1);
    assert_journal("zebra.active ant.active bee.active slow.active eager.active");
    rig_stop(r);

    r = rig_start("[bee]\npriority = -2\n[slow]\npriority = -3", plugins);
    rig_frames(r, 1);
    assert_journal("slow.active eager.active bee.active zebra.active ant.active");
    rig_stop(r);
}

Test(kernel_frame, a_dependency_counts_through_a_plugin_of_tier_0)
{
    rig *r = rig_start("", PLUGINS(PLUGIN("ant", TIER_1, NEEDS("middle/1")),
                                   PLUGIN("middle", PROVIDES("middle/1"), NEEDS("zebra/1")),
                                   PLUGIN("zebra", TIER_1, PROVIDES("zebra/1"))));
    rig_frames(r, 1);
    assert_journal("zebra.active ant.active");
    rig_stop(r);
}

enum {
    TANGLED = 150
};

/* Plugins that need some of those before them, and of which only some have a turn. */
typedef struct tangle {
    orr_plugin plugins[TANGLED];
    const orr_plugin *list[TANGLED + 1];
    orr_provide provides[TANGLED][2];
    orr_need needs[TANGLED][3];
    bool depends[TANGLED][TANGLED]; /* directly or not */
    bool has_gone[TANGLED];
} tangle;

static void tie(tangle *t, uint64_t seed)
{
    const orr_plugin model = *PLUGIN("", TIER_1, PROVIDES("p/1"), NEEDS("p/1"));
    for (size_t i = 0; i < TANGLED; i++) {
        orr_plugin *plugin = &t->plugins[i];
        *plugin = model;
        plugin->name = scratch_text("p%zu", i * 37 % TANGLED);
        plugin->priority = (int32_t)rig_random(&seed, 3) - 1;
        plugin->on_frame_active = rig_random(&seed, 3) ? active : NULL;
        plugin->provides = t->provides[i];
        plugin->needs = t->needs[i];
        t->provides[i][0] = model.provides[0];
        t->provides[i][0].id = scratch_text("%s/1", plugin->name);
        for (uint64_t n = i ? rig_random(&seed, 3) : 0; n-- > 0;) {
            const size_t needed = rig_random(&seed, i);
            t->needs[i][n] = model.needs[0];
            t->needs[i][n].id = t->provides[needed][0].id;
            for (size_t j = 0; j < i; j++)
                t->depends[i][j] |= j == needed || t->depends[needed][j];
        }
        t->list[i] = plugin;
    }
}

/* The manual's rule, word for word. */
static const orr_plugin *next_turn(tangle *t)
{
    const orr_plugin *best = NULL;
    for (size_t i = 0; i < TANGLED; i++) {
        const orr_plugin *plugin = &t->plugins[i];
        bool may_go = plugin->on_frame_active && !t->has_gone[i];
        for (size_t j = 0; may_go && j < i; j++)
            may_go = !t->depends[i][j] || !t->plugins[j].on_frame_active || t->has_gone[j];
        if (may_go &&
            (!best || plugin->priority < best->priority ||
             (plugin->priority == best->priority && strcmp(plugin->name, best->name) < 0)))
            best = plugin;
    }
    if (best)
        t->has_gone[best - t->plugins] = true;
    return best;
}

Test(kernel_frame, any_tangle_of_needs_is_put_in_that_order)
{
    for (uint64_t seed = 1; seed <= 4; seed++) {
        tangle t = {0};
        tie(&t, seed);
        for (const orr_plugin *next = NULL; (next = next_turn(&t));)
            note("%s.active", next->name);
        const char *expected = scratch_text("%s", journal);
        forget_journal();
        rig *r = rig_start("", t.list);
        rig_frames(r, 1);
        assert_journal(expected);
        rig_stop(r);
    }
}

Test(kernel_frame, a_tier_goes_before_any_priority_or_dependency)
{
    rig *r = rig_start("", PLUGINS(PLUGIN("ant", TIER_2, .priority = -9, PROVIDES("ant/1")),
                                   PLUGIN("bee", TIER_1, NEEDS("ant/1"))));
    rig_frames(r, 1);
    assert_journal("bee.active ant.aggregation");
    rig_stop(r);
}

Test(kernel_frame, a_turn_of_another_tier_is_refused)
{
    rig_refuse("", PLUGINS(PLUGIN("odd", .on_frame_active = active)), ORR_INVALID, "needs tier 1");
    rig_refuse("", PLUGINS(PLUGIN("odd", TIER_1, .on_frame_aggregation = aggregation)), ORR_INVALID,
               "needs tier 2");
    rig_refuse("", PLUGINS(PLUGIN("odd", .tier = 3)), ORR_INVALID, "no tier 3");
}

static orr_status spend(orr_context *orr)
{
    const uint32_t first = orr->take_budget(orr, 3);
    const uint32_t second = orr->take_budget(orr, 3);
    note("%u+%u+%u", first, second, orr->take_budget(orr, 3));
    return ORR_OK;
}

Test(kernel_frame, a_budget_binds_in_active_only_and_is_renewed_each_frame)
{
    const orr_plugin *thrifty = PLUGIN("thrifty", .tier = 1, .budget = 5, .on_frame_active = spend,
                                       .on_frame_cleanup = spend);
    rig *r = rig_start("", PLUGINS(thrifty));
    rig_frames(r, 2);
    assert_journal("3+2+0 3+3+3 3+2+0 3+3+3");
    rig_stop(r);

    r = rig_start("[thrifty]\nbudget = 0", PLUGINS(thrifty));
    rig_frames(r, 1);
    assert_journal("3+3+3 3+3+3");
    rig_stop(r);
}

static orr_status note_delta(orr_context *orr)
{
    note("%s#%" PRIu64 ":%" PRId64, orr->name, orr->frame->id, orr->frame->delta_ns);
    return ORR_OK;
}

Test(kernel_frame, a_plugin_of_every_nth_frame_gets_the_time_since_its_last_turn)
{
    rig *r = rig_start(
        "[rare]\nevery = 3",
        PLUGINS(PLUGIN("rare", .on_frame_init = note_delta, .on_frame_cleanup = note_delta),
                PLUGIN("usual", .on_frame_cleanup = note_delta)));
    for (int64_t delta_ns = 1; delta_ns <= 6; delta_ns++) {
        ASSERT_OK(orr_kernel_begin_frame(r->kernel, &delta_ns, NULL));
        ASSERT_OK(orr_kernel_end_frame(r->kernel));
    }
    assert_journal("usual#1:1 usual#2:2 rare#3:6 rare#3:6 usual#3:3 "
                   "usual#4:4 usual#5:5 rare#6:15 rare#6:15 usual#6:6");
    rig_stop(r);
}

Test(kernel_frame, time_in_a_paused_scope_is_not_owed)
{
    rig *r = rig_start(
        "[kernel]\ninterval = 10us",
        PLUGINS(PLUGIN("rare", .scope = ORR_SCOPE_LEVEL, .every = 4, .on_frame_init = note_delta)));
    rig_frames(r, 1);
    pause_scope(r, ORR_SCOPE_LEVEL, true);
    rig_frames(r, 5);
    pause_scope(r, ORR_SCOPE_LEVEL, false);
    rig_frames(r, 2);
    assert_journal("rare#8:30000");
    rig_stop(r);
}

Test(kernel_frame, phase_hooks_follow_their_listeners_turns_and_the_closes_do_not)
{
    rig *r = rig_start("[hook]\nevery = 2", PLUGINS(&witness_plugin));
    rig_frames(r, 1);
    assert_journal(
        "hook.soft_close@EndingFrame drained hook.hard_close@EndingFrame hook.commit@EndingFrame");
    rig_frames(r, 1);
    ASSERT_CONTAINS(journal, "hook.active@Active");
    rig_stop(r);
}

static char *last_scratch;

static orr_status take_much_scratch(orr_context *orr)
{
    for (size_t bytes = 1; bytes < 1000000; bytes *= 3) {
        last_scratch = orr->scratch(orr, bytes);
        cr_assert(last_scratch && (uintptr_t)last_scratch % 64 == 0);
        memset(last_scratch, 1, bytes);
    }
    return ORR_OK;
}

Test(kernel_frame, scratch_is_aligned_bounded_and_the_same_in_steady_frames)
{
    rig *r = rig_start("", PLUGINS(PLUGIN("busy", .on_frame_init = take_much_scratch)));
    rig_frames(r, 2);
    const char *settled = last_scratch;
    rig_frames(r, 20);
    cr_assert(last_scratch == settled);
    cr_assert(!r->orr->scratch(r->orr, SIZE_MAX));
    ASSERT_CONTAINS(orr_last_error(), "4096 MiB of scratch");
    rig_stop(r);
}
