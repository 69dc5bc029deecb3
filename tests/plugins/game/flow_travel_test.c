/* Travel's three levers, for constructs and for plugins. */
#include "flow_rig.h"

#include <malloc.h>
#include <stdlib.h>

TestSuite(flow_travel, .fini = stop, .timeout = 60);

/* `ending` is the longest lifetime that does not survive. The things were made shortest first. */
static void assert_travel(orr_scope closing, orr_scope ending)
{
    const bool resets = closing <= ORR_SCOPE_WORLD;
    char text[512] = "closing:yard ";
    EXPECT(text, closing == ORR_SCOPE_SESSION, "end:duel ");
    for (orr_scope scope = ending; scope <= ORR_SCOPE_LEVEL; scope++)
        EXPECT(text, true, "destroy:%s ", things[scope]);
    for (orr_scope scope = 0; scope < ending; scope++)
        EXPECT(text, resets, "teardown:%s ", things[scope]);
    for (orr_scope scope = ORR_SCOPE_LEVEL; scope >= closing; scope--)
        EXPECT(text, true, "close:%s ", orr_scope_name(scope));
    for (orr_scope scope = closing; scope <= ORR_SCOPE_WORLD; scope++)
        EXPECT(text, true, "open:%s ", orr_scope_name(scope));
    for (orr_scope scope = ending; scope-- > 0;)
        EXPECT(text, resets, "initialized:%s ", things[scope]);
    EXPECT(text, true, "open:Level %sopened:yard ",
           closing == ORR_SCOPE_SESSION ? "begin:duel " : "");
    ASSERT_CALLS(text);
}

Test(flow_travel, each_lifetime_of_construct_ends_or_survives_as_kind_and_survivors_say)
{
    static const orr_scope closings[] = {ORR_SCOPE_LEVEL, ORR_SCOPE_WORLD, ORR_SCOPE_SESSION};
    for (uint32_t i = 0; i < 3 * 5; i++) {
        const orr_travel_kind kind = i / 5;
        const orr_survivors survivors = i % 5;
        const orr_scope ending = survivors == ORR_SURVIVE_BY_SCOPE ? closings[kind] : survivors;
        orr_construct made[4];
        orr_entity views[4];
        start_playing();
        for (orr_scope scope = 4; scope-- > 0;) {
            *value_of(made[scope] = create(things[scope])) = 40;
            views[scope] = construct_info(made[scope]).view;
        }
        forget_calls();
        DO(flow->travel(flow, ORR_TRAVEL(NULL, .kind = kind, .survivors = survivors)));
        assert_travel(closings[kind], ending);
        for (orr_scope scope = 0; scope < 4; scope++) {
            const orr_construct_info it = construct_info(made[scope]);
            const bool keeps_view = scope < ending && kind == ORR_SWAP_LEVEL;
            cr_assert_eq(it.view_count, scope < ending);
            cr_assert(scope < ending ? *value_of(made[scope]) == 40 : !it.handle);
            cr_assert_eq(it.view == views[scope], keeps_view);
            cr_assert_eq(world->check(world, views[scope]), keeps_view ? ORR_OK : ORR_GONE);
        }
        cr_assert_eq(entity_count(), ending);
        stop();
    }
}

/* A plugin for each lifetime, with a Persistent construct type of its own name. */
static const char *const tenants[] = {"p", "s", "w", "l"};

static orr_status attach_tenant(orr_context *orr)
{
    const game_self *self = orr->self;
    const orr_construct_type type = {sizeof type, tenants[orr->lifetime], &tally_type,
                                     .on_destroy = thing_destroy};
    return self->constructs->add_type(self->constructs, &type);
}

/* clang-format off */
PLAIN(tenant_start, "start", orr->name) PLAIN(tenant_stop, "stop", orr->name)
PLAIN(tenant_teardown, "teardown", orr->name) PLAIN(tenant_initialized, "initialized", orr->name)

#define TENANT(name, scope)                                                                        \
    {GAME_HEAD(name), .lifetime = (scope), .attach = attach_tenant, .start = tenant_start,         \
     .stop = tenant_stop, .on_world_teardown = tenant_teardown,                                    \
     .on_world_initialized = tenant_initialized}

static const orr_plugin plugins[] = {TENANT("p", 0), TENANT("s", 1), TENANT("w", 2), TENANT("l", 3)};
/* clang-format on */

Test(flow_travel, plugins_live_with_their_scopes_and_take_their_constructs_whatever_survives)
{
    static const char *const expected[] = {
        "destroy:l close:Level stop:l start:l open:Level ",
        "destroy:l destroy:w close:Level stop:l close:World teardown:s teardown:p stop:w start:w "
        "initialized:p initialized:s open:World start:l open:Level ",
        "destroy:l destroy:w destroy:s close:Level stop:l close:World teardown:s teardown:p stop:w "
        "close:Session stop:s start:s open:Session start:w initialized:p initialized:s open:World "
        "start:l open:Level "};
    for (uint32_t i = 0; i < 3 * 5; i++) {
        start_with("state = play\nmode =\n",
                   PLUGINS(&game, plugins, plugins + 1, plugins + 2, plugins + 3));
        for (orr_scope scope = 0; scope < 4; scope++)
            create(tenants[scope]);
        DO(flow->travel(flow, ORR_TRAVEL(NULL, .kind = i / 5, .survivors = i % 5)));
        ASSERT_CALLS(expected[i / 5]);
        cr_assert_eq(list_of(NULL).count, 3 - i / 5);
        stop();
    }
}

Test(flow_travel, souls_and_records_outlast_every_kind_and_bodies_only_their_world)
{
    start_playing();
    const orr_soul ada = join(1);
    const orr_construct body = embody(ada);
    *record_of("game", ada) = 40;
    ASSERT_OK(souls->set_team(souls, ada, 2));
    DO(flow->travel(flow, ORR_TRAVEL(NULL)));
    DO(flow->travel(flow,
                    ORR_TRAVEL(NULL, .kind = ORR_RESET_WORLD, .survivors = ORR_SURVIVE_WORLD)));
    cr_assert_eq(soul_info(ada).body, body);
    forget_calls();
    DO(flow->travel(flow, ORR_TRAVEL(NULL, .kind = ORR_RESET_WORLD)));
    ASSERT_CALLS("closing:yard lost:1 destroy:body close:Level close:World open:World open:Level "
                 "opened:yard ");
    cr_assert(!soul_info(ada).body && soul_info(ada).team == 2);
    DO(flow->travel(flow, ORR_TRAVEL(NULL, .kind = ORR_KEEP_SOULS)));
    ASSERT_CALLS("closing:yard left:1 end:duel close:Level close:World close:Session open:Session "
                 "open:World open:Level begin:duel opened:yard arriving:1 joined:1 ");
    cr_assert(soul_info(ada).team == 0 && *record_of("game", ada) == 40);
    DO(flow->transition(flow, ORR_TO("play", .ends_session = true)));
    cr_assert(!soul_of(1));
}

Test(flow_travel, it_may_change_the_mode_and_swap_the_net_session_and_stays_paused)
{
    start_with("state = s6\n", PLUGINS(&game));
    join(1);
    DO(flow->push(flow, ORR_TO("pause")));
    forget_calls();
    DO(flow->travel(flow, ORR_TRAVEL(NULL, .mode = "race")));
    ASSERT_CALLS("closing:yard left:1 end:duel close:Level open:Level begin:race opened:yard "
                 "arriving:1 joined:1 ");
    DO(flow->travel(flow, ORR_TRAVEL("cave", .kind = ORR_RESET_WORLD, .swaps_net = true)));
    ASSERT_CALLS("closing:yard close:Level close:World close:net open:net open:World open:Level "
                 "create:door opened:cave ");
    cr_assert(status().is_paused && r->orr->scope_time_ns(r->orr, ORR_SCOPE_WORLD) == 0);
    DO(flow->pop(flow));
    ASSERT_CALLS("exit:pause uncovered:s6 ");
}

#ifdef __SANITIZE_ADDRESS__
size_t __sanitizer_get_current_allocated_bytes(void); // NOLINT(*-reserved-identifier)
#endif

static size_t heap_bytes(void)
{
#ifdef __SANITIZE_ADDRESS__
    return __sanitizer_get_current_allocated_bytes();
#else
    return mallinfo2().uordblks + mallinfo2().hblkhd;
#endif
}

/* Those that can be written to, in bytes. AddressSanitizer's quarantine grows, so it has none. */
static size_t mapped_bytes(void)
{
    size_t total = 0;
#ifndef __SANITIZE_ADDRESS__
    char line[512];
    FILE *maps = fopen("/proc/self/maps", "r");
    cr_assert(maps);
    while (fgets(line, sizeof line, maps)) {
        char *rest = NULL;
        const size_t start = strtoul(line, &rest, 16);
        const size_t end = strtoul(rest + 1, &rest, 16);
        total += rest[2] == 'w' ? end - start : 0;
    }
    fclose(maps);
#endif
    return total;
}

static void travel_about(orr_soul ada, uint32_t travels)
{
    for (uint32_t i = 0; i < travels; i++) {
        create("stats");
        if (!soul_info(ada).body)
            embody(ada);
        DO(flow->travel(flow, ORR_TRAVEL(i % 2 ? "yard" : "cave", .kind = i % 3)));
    }
}

Test(flow_travel, a_thousand_leave_memory_flat)
{
    start_playing();
    const orr_soul ada = join(1);
    travel_about(ada, 60);
    const size_t mapped = mapped_bytes(), heap = heap_bytes();
    travel_about(ada, 1002);
    cr_assert_eq(rig_metric(r, "flow", "travels"), 1062);
    cr_assert_lt(heap_bytes(), heap + 8192);
    cr_assert_leq(mapped_bytes(), mapped + 256 * 1024);
}

Test(flow_travel, one_that_yields_happens_once_however_often_it_is_asked_for)
{
    for (int load_frames = 0; load_frames <= 3; load_frames += 3) {
        start_with(scratch_text("state = play\nload_frames = %d\n", load_frames), PLUGINS(&game));
        for (int round = 1; round <= 2; round++) {
            while (rig_metric(r, "flow", "travels") < round) {
                ASSERT_OK(flow->travel(flow, ORR_TRAVEL("cave", .yields = true)));
                ASSERT_OK(flow->transition(flow, ORR_TO("menu", .yields = true)));
                rig_frames(r, 1);
            }
            rig_frames(r, 5);
            cr_assert(rig_metric(r, "flow", "travels") == round && is(top(), "play"));
        }
        stop();
    }
}

static orr_request asked;
static orr_status verdict;

static orr_status judge(orr_context *orr, const orr_request *request)
{
    asked = *request;
    return verdict ? orr->fail(orr, verdict, "not to %s in %s", request->level, request->state)
                   : ORR_OK;
}

static orr_status add_chat(orr_context *orr)
{
    const orr_flow *own = ((const game_self *)orr->self)->flow;
    ORR_RULES(chat, .name = "chat", .check_request = judge);
    return own->add_mixin(own, &chat);
}

Test(flow_travel, a_mixin_can_refuse_it_and_the_same_refusal_is_logged_once)
{
    static const orr_plugin chat = {GAME_HEAD("chat"), .attach = add_chat};
    start_with("state = play\nmode = lacking\n", PLUGINS(&game, &chat));
    verdict = ORR_REFUSED;
    for (int i = 0; i < 3; i++) {
        DO(flow->travel(flow, ORR_TRAVEL("cave")));
        ASSERT_CALLS("refused:play ");
    }
    ASSERT_CONTAINS(refusal, "plugin \"chat\": not to cave in play");
    ASSERT_CONTAINS(r->log, refusal);
    cr_assert(!strstr(strstr(r->log, refusal) + 1, refusal), "%s", r->log);
    cr_assert(asked.kind == ORR_REQUEST_TRAVEL && asked.opens_level && !asked.ends_mode);

    verdict = ORR_OK;
    DO(flow->travel(flow, ORR_TRAVEL("cave")));
    cr_assert(is(status().level, "cave"));
    verdict = ORR_FAILED;
    ASSERT_OK(flow->transition(flow, ORR_TO("s2", .mode = "duel")));
    ASSERT_FAILS(orr_kernel_run(r->kernel, 1, ORR_RUN_FAST), ORR_FAILED, "not to cave in s2");
    cr_assert(asked.kind == ORR_REQUEST_TRANSITION && asked.ends_mode);
}
