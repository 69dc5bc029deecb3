/* Named callbacks, and the three ways to reach one: call, defer and post. */
#include "probe.h"

#include <inttypes.h>
#include <stdalign.h>

typedef struct order {
    uint32_t number;
} order;

ORR_TYPE(order_type, order, ORR_FIELD(order, number, ORR_U32));

NOTING_CALLBACK(ping)

static orr_status take(orr_context *orr, void *payload, uint32_t bytes)
{
    const order *rows = payload;
    for (size_t i = 0; i < bytes / sizeof *rows; i++)
        note("%u@%" PRIu64, rows[i].number, orr->frame->id);
    return ORR_OK;
}

static orr_status check_alignment(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)orr;
    cr_assert((uintptr_t)payload % alignof(max_align_t) == 0);
    note("%.*s", (int)bytes, (const char *)payload);
    return ORR_OK;
}

static orr_status repeat(orr_context *orr, void *payload, uint32_t bytes)
{
    note("%s", (const char *)payload);
    return (strcmp(payload, "post") == 0 ? orr->post : orr->defer)(
        orr, orr->callback(orr, "repeat"), payload, bytes);
}

static orr_status recurse(orr_context *orr, void *payload, uint32_t bytes)
{
    ++*(int *)payload;
    return orr->call(orr, orr->callback(orr, "recurse"), payload, bytes);
}

static const orr_callback_info callbacks[] = {
    ORR_CALLBACK(ping, NULL),
    ORR_CALLBACK(take, &order_type),
    ORR_CALLBACK(check_alignment, NULL),
    ORR_CALLBACK(repeat, NULL),
    ORR_CALLBACK(recurse, NULL),
    {0},
};

static rig *r;
static orr_context *host;

static void start_rig(void)
{
    static const orr_plugin clerk = {ORR_PLUGIN_HEAD, .name = "clerk", .callbacks = callbacks};
    static const orr_plugin guest = {ORR_PLUGIN_HEAD, .name = "guest", .lifetime = ORR_SCOPE_LEVEL,
                                     .callbacks = callbacks};
    static const orr_plugin keeper = {ORR_PLUGIN_HEAD, .name = "keeper", .scope = ORR_SCOPE_LEVEL,
                                      .callbacks = callbacks};
    r = rig_start("", PLUGINS(&clerk, &guest, &keeper));
    host = r->orr;
}

static void stop_rig(void)
{
    rig_stop(r);
}

static orr_callback named(const char *name)
{
    return host->callback(host, name);
}

TestSuite(kernel_callback, .init = start_rig, .fini = stop_rig);

Test(kernel_callback, a_handle_is_made_from_the_name_alone_and_never_changes)
{
    orr_context *clerk = context_of(r, "clerk");
    cr_assert(clerk->callback(clerk, "ping") == named("clerk.ping"));
    cr_assert(named("guest.ping") != named("clerk.ping") && named(NULL) == 0);
    /* Handles are kept in saved state. This one is FNV-1a of the name. */
    cr_assert(named("clerk.ping") == UINT64_C(0x6854e3ccd8ddc5cc));
}

Test(kernel_callback, a_call_runs_at_once_and_returns_the_status)
{
    ASSERT_OK(host->call(host, named("clerk.take"), (order[]){{1}, {2}}, 2 * sizeof(order)));
    failing_entry = "clerk.ping";
    ASSERT_FAILS(host->call(host, named("clerk.ping"), NULL, 0), ORR_FAILED,
                 "callback \"clerk.ping\": on purpose");
    assert_journal("1@0 2@0 clerk.ping");
}

Test(kernel_callback, a_missing_function_or_a_stopped_plugin_is_gone)
{
    ASSERT_FAILS(host->call(host, named("clerk.pong"), NULL, 0), ORR_GONE, "is gone");
    ASSERT_FAILS(host->defer(host, 0, NULL, 0), ORR_GONE, "is gone");
    close_scope(r, ORR_SCOPE_LEVEL);
    ASSERT_FAILS(host->call(host, named("guest.ping"), NULL, 0), ORR_GONE, "not running");
    ASSERT_FAILS(host->defer(host, named("guest.ping"), NULL, 0), ORR_GONE, "not running");
    open_scope(r, ORR_SCOPE_LEVEL);
    ASSERT_OK(host->call(host, named("guest.ping"), NULL, 0));
    assert_journal("guest.ping");
}

Test(kernel_callback, a_payload_must_be_whole_rows_and_within_the_limit)
{
    order rows[2] = {0};
    ASSERT_FAILS(host->call(host, named("clerk.take"), rows, 5), ORR_INVALID,
                 "rows of 4 bytes, and got 5");
    ASSERT_FAILS(host->defer(host, named("clerk.take"), rows, 0), ORR_INVALID, "got 0");
    ASSERT_FAILS(host->defer(host, named("clerk.take"), NULL, 4), ORR_INVALID, "null");
    ASSERT_FAILS(host->post(host, named("clerk.take"), NULL, 4), ORR_INVALID, "null");
    ASSERT_FAILS(host->defer(host, named("clerk.ping"), rows, UINT32_MAX), ORR_LIMIT, "256 MiB");
    ASSERT_FAILS(host->post(host, named("clerk.ping"), rows, UINT32_MAX), ORR_LIMIT, "256 MiB");
    rig_frames(r, 1);
    assert_journal("");
}

Test(kernel_callback, endless_nesting_is_an_error_that_keeps_its_cause)
{
    int depth = 0;
    ASSERT_FAILS(host->call(host, named("clerk.recurse"), &depth, sizeof depth), ORR_LIMIT,
                 "nest more than 64 deep");
    cr_assert(depth == ORR_MAX_CALL_DEPTH);
    ASSERT_OK(host->call(host, named("clerk.ping"), NULL, 0));
}

Test(kernel_callback, queued_payloads_are_copied_and_run_in_order_before_the_next_frame)
{
    ASSERT_OK(orr_kernel_begin_frame(r->kernel, NULL, NULL));
    for (order row = {1}; row.number <= 4; row.number++)
        ASSERT_OK((row.number % 2 ? host->defer : host->post)(host, named("clerk.take"), &row,
                                                              sizeof row));
    ASSERT_OK(orr_kernel_end_frame(r->kernel));
    assert_journal("");
    rig_frames(r, 2);
    assert_journal("2@1 4@1 1@1 3@1");
}

Test(kernel_callback, queued_payloads_are_aligned_for_any_type)
{
    for (uint32_t bytes = 1; bytes <= 3; bytes++)
        ASSERT_OK(host->post(host, named("clerk.check_alignment"), "abc", bytes));
    rig_frames(r, 1);
    assert_journal("a ab abc");
}

Test(kernel_callback, work_that_queues_itself_runs_once_a_frame)
{
    ASSERT_OK(host->defer(host, named("clerk.repeat"), "defer", sizeof "defer"));
    ASSERT_OK(host->post(host, named("clerk.repeat"), "post", sizeof "post"));
    rig_frames(r, 2);
    assert_journal("post defer post defer");
}

Test(kernel_callback, a_post_that_fails_is_logged_and_the_run_goes_on)
{
    failing_entry = "clerk.ping";
    ASSERT_OK(host->post(host, named("clerk.ping"), NULL, 0));
    ASSERT_OK(host->post(host, named("nobody.ping"), NULL, 0));
    ASSERT_OK(host->post(host, named("guest.ping"), NULL, 0));
    rig_frames(r, 1);
    assert_journal("clerk.ping guest.ping");
    ASSERT_CONTAINS(r->log, "a post failed: callback \"clerk.ping\": on purpose");
    ASSERT_CONTAINS(r->log, "is gone");
}

Test(kernel_callback, deferred_work_that_fails_fails_its_frame)
{
    failing_entry = "clerk.ping";
    ASSERT_OK(host->defer(host, named("clerk.ping"), NULL, 0));
    ASSERT_OK(host->defer(host, named("guest.ping"), NULL, 0));
    ASSERT_FAILS(try_frame(r), ORR_FAILED, "frame 1 failed in Idle: callback \"clerk.ping\"");
    assert_journal("clerk.ping");
}

Test(kernel_callback, work_deferred_in_one_level_does_not_reach_the_next)
{
    ASSERT_OK(host->defer(host, named("guest.ping"), NULL, 0));
    ASSERT_OK(host->defer(host, named("keeper.ping"), NULL, 0));
    ASSERT_OK(host->defer(host, named("clerk.ping"), NULL, 0));
    rig_reopen(r, ORR_SCOPE_LEVEL);
    rig_frames(r, 1);
    assert_journal("clerk.ping");
}

Test(kernel_callback, a_closed_scope_is_reached_by_no_call_post_or_hook)
{
    const orr_hook *hook = NULL;
    ASSERT_OK(host->hook(host, "bell", &hook));
    ASSERT_OK(listen_with(context_of(r, "keeper"), "bell", "ping", 0, 0));
    ASSERT_OK(host->check_callback(host, named("keeper.ping")));
    close_scope(r, ORR_SCOPE_LEVEL);

    ASSERT_FAILS(host->check_callback(host, named("keeper.ping")), ORR_CLOSED, "the Level scope");
    ASSERT_FAILS(host->check_callback(host, named("guest.ping")), ORR_GONE, "not running");
    ASSERT_FAILS(host->check_callback(host, named("keeper.pong")), ORR_GONE, "is gone");
    ASSERT_FAILS(host->call(host, named("keeper.ping"), NULL, 0), ORR_CLOSED, "the Level scope");
    ASSERT_FAILS(host->defer(host, named("keeper.ping"), NULL, 0), ORR_CLOSED, "the Level scope");
    ASSERT_OK(host->post(host, named("keeper.ping"), NULL, 0));
    ASSERT_OK(host->fire(host, hook, NULL, 0));
    rig_frames(r, 1);
    assert_journal("");

    open_scope(r, ORR_SCOPE_LEVEL);
    ASSERT_OK(host->fire(host, hook, NULL, 0));
    assert_journal("keeper.ping");
}

Test(kernel_callback, one_that_is_served_always_outlasts_its_plugins_scope)
{
    const orr_plugin *warden =
        PLUGIN("warden", .scope = ORR_SCOPE_LEVEL,
               .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(ping, NULL, .always = true)));
    rig *own = rig_start("", PLUGINS(warden));
    ASSERT_OK(own->orr->defer(own->orr, named("warden.ping"), NULL, 0));
    close_scope(own, ORR_SCOPE_LEVEL);
    ASSERT_OK(own->orr->post(own->orr, named("warden.ping"), NULL, 0));
    rig_frames(own, 1);
    assert_journal("warden.ping warden.ping");
    rig_stop(own);
}

Test(kernel_callback, bad_declarations_are_refused)
{
    orr_callback_info table[3] = {callbacks[0], callbacks[0]};
    const orr_plugin *const *plugins = PLUGINS(PLUGIN("odd", .callbacks = table));
    rig_refuse("", plugins, ORR_INVALID, "clashes with \"odd.ping\"");
    table[1].name = "with.dot";
    rig_refuse("", plugins, ORR_INVALID, "no dot");
    table[1] = (orr_callback_info){.size = sizeof *table, .name = "empty"};
    rig_refuse("", plugins, ORR_INVALID, "needs a function");
}

static orr_status defer_ping(orr_context *orr)
{
    return orr->defer(orr, orr->callback(orr, "ping"), NULL, 0);
}

Test(kernel_callback, work_deferred_while_a_scope_closes_ends_with_it)
{
    rig *own =
        rig_start("", PLUGINS(PLUGIN("warden", .scope = ORR_SCOPE_LEVEL, .callbacks = callbacks,
                                     .on_scope_closing = defer_ping)));
    close_scope(own, ORR_SCOPE_LEVEL);
    rig_frames(own, 1);
    open_scope(own, ORR_SCOPE_LEVEL);
    rig_reopen(own, ORR_SCOPE_LEVEL);
    rig_frames(own, 1);
    assert_journal("");
    rig_stop(own);
}
