#include "probe.h"

#define KEY "door.opened"

static const orr_hook *door;

NOTING_CALLBACK(first)
NOTING_CALLBACK(second)
NOTING_CALLBACK(third)

static orr_status unlisten_with(orr_context *orr, const char *function)
{
    return orr->unlisten(orr, KEY, orr->callback(orr, function));
}

/* A listener that changes the hook while it is being dispatched. */
static orr_plugin_function *meddling;

static orr_status meddle(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    note("meddle");
    return meddling(orr);
}

static orr_status add_one(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)orr;
    cr_assert(bytes == sizeof(int));
    ++*(int *)payload;
    return ORR_OK;
}

static const orr_callback_info callbacks[] = {
    ORR_CALLBACK(first, NULL),  ORR_CALLBACK(second, NULL),  ORR_CALLBACK(third, NULL),
    ORR_CALLBACK(meddle, NULL), ORR_CALLBACK(add_one, NULL), {0},
};

static rig *r;
static orr_context *ant;
static orr_context *bee;

static void start_with(orr_plugin_function *attach_bee)
{
    static const orr_plugin ant_plugin = {ORR_PLUGIN_HEAD, .name = "ant", .callbacks = callbacks};
    static orr_plugin bee_plugin;
    bee_plugin = ant_plugin;
    bee_plugin.name = "bee";
    bee_plugin.lifetime = ORR_SCOPE_LEVEL;
    bee_plugin.attach = attach_bee;
    r = rig_start("", PLUGINS(&bee_plugin, &ant_plugin));
    ant = context_of(r, "ant");
    bee = context_of(r, "bee");
    ASSERT_OK(r->orr->hook(r->orr, KEY, &door));
}

static void stop_rig(void)
{
    rig_stop(r);
}

static void assert_fire_calls(const char *expected)
{
    ASSERT_OK(r->orr->fire(r->orr, door, NULL, 0));
    assert_journal(expected);
}

TestSuite(kernel_hook, .fini = stop_rig);

Test(kernel_hook, listeners_go_by_priority_then_plugin_then_the_order_of_adding)
{
    start_with(NULL);
    ASSERT_OK(listen_with(bee, KEY, "first", 0, 0));
    ASSERT_OK(listen_with(ant, KEY, "third", 0, 0));
    ASSERT_OK(listen_with(ant, KEY, "second", 0, 0));
    ASSERT_OK(listen_with(ant, KEY, "first", 7, 0));
    ASSERT_OK(listen_with(bee, KEY, "second", -7, 0));
    assert_fire_calls("bee.second ant.third ant.second bee.first ant.first");
}

Test(kernel_hook, a_key_is_copied_and_means_one_hook_for_everybody)
{
    start_with(NULL);
    char key[] = "made.up";
    const orr_hook *mine = NULL;
    const orr_hook *theirs = NULL;
    ASSERT_OK(ant->hook(ant, key, &mine));
    key[0] = 'f';
    ASSERT_OK(bee->hook(bee, "made.up", &theirs));
    cr_assert(mine == theirs && mine != door);
    cr_assert_str_eq(mine->key, "made.up");
}

Test(kernel_hook, listeners_share_the_payload_and_calls_are_counted)
{
    start_with(NULL);
    assert_fire_calls("");
    ASSERT_OK(listen_with(ant, KEY, "add_one", 0, 0));
    ASSERT_OK(listen_with(bee, KEY, "add_one", 0, 0));
    int total = 0;
    for (int i = 0; i < 3; i++)
        ASSERT_OK(ant->fire(ant, door, &total, sizeof total));
    cr_assert(total == 6 && door->fires == 4 && door->calls == 6);

    const orr_hook *commit = NULL;
    ASSERT_OK(ant->hook(ant, ORR_HOOK_COMMIT, &commit));
    rig_frames(r, 5);
    cr_assert(commit->fires == 5 && commit->calls == 0);
}

static orr_status fire_again(orr_context *orr)
{
    return orr->fire(orr, door, NULL, 0);
}

Test(kernel_hook, a_one_shot_listener_is_called_once_even_if_it_fires_its_own_hook)
{
    start_with(NULL);
    meddling = fire_again;
    ASSERT_OK(listen_with(ant, KEY, "meddle", 0, ORR_ONCE));
    ASSERT_OK(listen_with(ant, KEY, "first", 1, ORR_ONCE));
    ASSERT_OK(listen_with(ant, KEY, "second", 2, 0));
    assert_fire_calls("meddle ant.first ant.second ant.second");
    assert_fire_calls("ant.second");
}

static orr_status remove_all_but_third(orr_context *orr)
{
    ORR_TRY(unlisten_with(orr, "first"));
    ORR_TRY(unlisten_with(orr, "meddle"));
    return unlisten_with(orr, "second");
}

Test(kernel_hook, listeners_can_be_removed_during_a_dispatch)
{
    start_with(NULL);
    meddling = remove_all_but_third;
    ASSERT_OK(listen_with(ant, KEY, "first", 0, 0));
    ASSERT_OK(listen_with(ant, KEY, "meddle", 1, 0));
    ASSERT_OK(listen_with(ant, KEY, "second", 2, 0));
    ASSERT_OK(listen_with(ant, KEY, "third", 3, 0));
    assert_fire_calls("ant.first meddle ant.third");
    assert_fire_calls("ant.third");
}

static orr_status listen_again(orr_context *orr)
{
    return listen_with(orr, KEY, "meddle", 9, ORR_ONCE);
}

Test(kernel_hook, a_listener_added_during_a_dispatch_waits_for_the_next)
{
    start_with(NULL);
    meddling = listen_again;
    ASSERT_OK(listen_with(ant, KEY, "meddle", 0, ORR_ONCE));
    ASSERT_OK(listen_with(ant, KEY, "first", 1, 0));
    assert_fire_calls("meddle ant.first");
    assert_fire_calls("ant.first meddle");
}

static orr_status listen_in_attach(orr_context *orr)
{
    ORR_TRY(listen_with(orr, KEY, "first", 0, 0));
    ORR_TRY(unlisten_with(orr, "first"));
    ORR_TRY(listen_with(orr, KEY, "first", 1, 0));
    return listen_with(orr, KEY, "second", 2, ORR_ONCE);
}

Test(kernel_hook, listeners_go_with_their_owner_and_each_lifetime_begins_as_attach_left_it)
{
    start_with(listen_in_attach);
    ASSERT_OK(listen_with(bee, KEY, "third", 3, 0));
    assert_fire_calls("bee.first bee.second bee.third");
    assert_fire_calls("bee.first bee.third");
    close_scope(r, ORR_SCOPE_LEVEL);
    assert_fire_calls("");
    open_scope(r, ORR_SCOPE_LEVEL);
    assert_fire_calls("bee.first bee.second");
}

Test(kernel_hook, a_dispatch_stops_at_the_first_failure)
{
    start_with(NULL);
    failing_entry = "ant.first";
    ASSERT_OK(listen_with(ant, KEY, "first", 0, 0));
    ASSERT_OK(listen_with(ant, KEY, "second", 1, 0));
    ASSERT_FAILS(fire_again(ant), ORR_FAILED, "callback \"ant.first\": on purpose");
    assert_journal("ant.first");
}

Test(kernel_hook, misuse_is_refused)
{
    start_with(NULL);
    const orr_hook *hook = NULL;
    ASSERT_OK(listen_with(ant, KEY, "first", 0, 0));
    ASSERT_FAILS(listen_with(ant, KEY, "first", 5, 0), ORR_INVALID, "listens already");
    ASSERT_FAILS(listen_with(ant, KEY, "missing", 0, 0), ORR_GONE, ".callbacks");
    ASSERT_FAILS(listen_with(bee, KEY, "ant.second", 0, 0), ORR_INVALID, "its own callbacks");
    ASSERT_FAILS(unlisten_with(bee, "ant.first"), ORR_GONE, "no such listener of plugin \"bee\"");
    ASSERT_FAILS(unlisten_with(ant, "second"), ORR_GONE, "no such listener");
    ASSERT_FAILS(ant->hook(ant, "two words", &hook), ORR_INVALID, "cannot name a hook");
    ASSERT_FAILS(ant->hook(ant, NULL, &hook), ORR_INVALID, "cannot name a hook");
    ASSERT_FAILS(ant->fire(ant, NULL, NULL, 0), ORR_GONE, "null");
    ASSERT_OK(ant->hook(ant, ORR_HOOK_PLUGIN_STOPPED, &hook));
    ASSERT_FAILS(ant->fire(ant, hook, NULL, 0), ORR_INVALID, "only the kernel fires");
    assert_fire_calls("ant.first");
}

Test(kernel_hook, the_number_of_hooks_is_limited)
{
    start_with(NULL);
    const orr_hook *hook = NULL;
    orr_status status = ORR_OK;
    for (int i = 0; i < ORR_MAX_HOOKS && status == ORR_OK; i++)
        status = ant->hook(ant, scratch_text("key%d", i), &hook);
    ASSERT_FAILS(status, ORR_LIMIT, "4096 hooks");
    ASSERT_OK(ant->hook(ant, KEY, &hook));
}
