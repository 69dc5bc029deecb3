/* The store as other plugins meet it: in their lifetimes, in phases and in its hook. */
#include "world_rig.h"

#include <signal.h>

typedef struct keeper_self {
    const orr_world *world;
    orr_query healthy;
} keeper_self;

static const orr_need needs[] = {ORR_NEED(keeper_self, world, ORR_WORLD_ID), {0}};

#define KEEPER ORR_PLUGIN_HEAD, .name = "keeper", .self_bytes = sizeof(keeper_self), .needs = needs

static world_rig w;
static orr_entity subject;
static int calls;

static orr_status declare_health(orr_context *orr)
{
    keeper_self *self = orr->self;
    ORR_TRY(self->world->declare(self->world, "health", &health_type));
    ORR_TRY(self->world->declare(self->world, "mortal", NULL));
    return self->world->query(
        self->world, TERMS(HEALTH_POINTS(ORR_WRITE), ORR_TERM("mortal", ORR_WITH)), &self->healthy);
}

static orr_status make_subject(orr_context *orr)
{
    const keeper_self *self = orr->self;
    subject = create_one(self->world, self->healthy);
    return ORR_OK;
}

static orr_status destroy_subject(orr_context *orr)
{
    const keeper_self *self = orr->self;
    ASSERT_OK(self->world->destroy(self->world, &subject, 1));
    calls++;
    return ORR_OK;
}

Test(world_plugins, a_dependent_has_entities_from_its_scope_opening_to_its_scope_closing)
{
    static const orr_plugin keeper = {KEEPER, .scope = ORR_SCOPE_WORLD, .attach = declare_health,
                                      .on_scope_opened = make_subject,
                                      .on_scope_closing = destroy_subject};
    w = world_start(PLUGINS(&keeper));
    rig_reopen(w.r, ORR_SCOPE_WORLD);
    ASSERT_OK(w.world->check(w.world, subject));
    ASSERT_FAILS(w.world->declare(w.world, "health", &health_type), ORR_INVALID,
                 "belongs to plugin \"keeper\"");
    rig_stop(w.r);
    cr_assert_eq(calls, 2);
}

static orr_status create_bare(orr_context *orr)
{
    const orr_world *world = ((const keeper_self *)orr->self)->world;
    return world->create(world, query_of(world, NULL), 1, NULL);
}

Test(world_plugins, attach_is_too_early_for_entities)
{
    static const orr_plugin keeper = {KEEPER, .attach = create_bare};
    rig_refuse("", PLUGINS(&keeper), ORR_WRONG_PHASE, "attach runs on every swap");
}

static const orr_plugin level_keeper = {KEEPER, .lifetime = ORR_SCOPE_LEVEL,
                                        .start = declare_health};

Test(world_plugins, entities_lose_the_components_of_a_plugin_that_stops_and_keep_the_rest)
{
    w = world_start(PLUGINS(&level_keeper));
    const orr_world *world = w.world;
    const orr_query placed = query_of(world, TERMS(POSITION_X(ORR_WRITE)));
    const orr_query mortal = query_of(world, TERMS(ORR_TERM("mortal", ORR_WITH)));
    const orr_query healthy = query_of(world, TERMS(HEALTH_POINTS(ORR_READ)));
    orr_entity entities[7];
    for (orr_fixed i = 0; i < 7; i++) {
        entities[i] = create_one(world, placed);
        *(orr_fixed *)field_of(world, entities[i], placed) = i;
        if (i & 1)
            ASSERT_OK(world->add(world, entities[i], healthy));
        if (i & 2)
            ASSERT_OK(world->add(world, entities[i], mortal));
    }
    const orr_entity only_healthy = create_one(world, healthy);

    rig_reopen(w.r, ORR_SCOPE_LEVEL);
    cr_assert_eq(count_matching(world, healthy) + count_matching(world, mortal), 0);
    cr_assert_eq(count_matching(world, placed), 7);
    for (orr_fixed i = 0; i < 7; i++)
        cr_assert_eq(*(orr_fixed *)field_of(world, entities[i], placed), i);
    ASSERT_OK(world->check(world, only_healthy));
    rig_stop(w.r);
}

Test(world_plugins, a_plugin_that_declares_and_queries_in_each_level_leaks_nothing)
{
    w = world_start(PLUGINS(&level_keeper));
    for (int i = 0; i < 20; i++)
        rig_reopen(w.r, ORR_SCOPE_LEVEL);
    cr_assert_eq(world_blocks(&w, "components").found->count, 4);
    cr_assert_eq(world_blocks(&w, "queries").found->count, 1);
    cr_assert_eq(world_blocks(&w, "terms").found->count, 2);
    rig_stop(w.r);
}

static orr_status try_everything(orr_context *orr)
{
    const keeper_self *self = orr->self;
    const orr_world *world = self->world;
    const char *phase = orr_phase_name(orr->frame->phase);
    orr_selection selection = {0};
    void *fields[2];
    ASSERT_FAILS(world->create(world, self->healthy, 1, NULL), ORR_WRONG_PHASE, phase);
    ASSERT_FAILS(world->destroy(world, &subject, 1), ORR_WRONG_PHASE, phase);
    ASSERT_FAILS(world->add(world, subject, self->healthy), ORR_WRONG_PHASE, phase);
    ASSERT_FAILS(world->remove(world, subject, self->healthy), ORR_WRONG_PHASE, phase);
    ASSERT_FAILS(world->select(world, self->healthy, &selection), ORR_WRONG_PHASE, "\"keeper\"");
    ASSERT_FAILS(world->get(world, subject, self->healthy, fields), ORR_WRONG_PHASE, phase);

    const orr_query reading = query_of(world, TERMS(HEALTH_POINTS(ORR_READ)));
    cr_assert_eq(count_matching(world, reading), 1);
    cr_assert_eq(*(int64_t *)field_of(world, subject, reading), 0);
    calls++;
    return world->check(world, subject);
}

Test(world_plugins, read_only_phases_allow_reading_and_nothing_else)
{
    static const orr_plugin keeper = {KEEPER,
                                      .tier = 2,
                                      .scope = ORR_SCOPE_WORLD,
                                      .attach = declare_health,
                                      .on_scope_opened = make_subject,
                                      .on_frame_init = try_everything,
                                      .on_frame_aggregation = try_everything,
                                      .on_frame_cleanup = try_everything};
    w = world_start(PLUGINS(&keeper));
    rig_frames(w.r, 1);
    cr_assert_eq(calls, 3);
    rig_stop(w.r);
}

static orr_status write_through_a_read(orr_context *orr)
{
    const orr_world *world = ((const keeper_self *)orr->self)->world;
    *(int64_t *)field_of(world, subject, query_of(world, TERMS(HEALTH_POINTS(ORR_READ)))) = 1;
    return ORR_OK;
}

Test(world_plugins, the_guard_covers_columns, .signal = SIGABRT)
{
    static const orr_plugin keeper = {KEEPER, .scope = ORR_SCOPE_WORLD, .attach = declare_health,
                                      .on_scope_opened = make_subject,
                                      .on_frame_init = write_through_a_read};
    rig_frames(rig_start("[kernel]\nguard = pages\n", PLUGINS(&keeper)), 1);
}

/* What the listener of the hook does with the entities that it is told of. */
static orr_status (*reaction)(orr_context *orr, const orr_entity *entities, uint32_t count);

static orr_status on_destroying(orr_context *orr, void *payload, uint32_t bytes)
{
    calls++;
    return reaction(orr, payload, bytes / (uint32_t)sizeof(orr_entity));
}

static orr_status listen_for_destroying(orr_context *orr)
{
    return orr->listen(orr, ORR_HOOK_DESTROYING, orr->callback(orr, "on_destroying"), 0, 0);
}

static const orr_callback_info callbacks[] = {ORR_CALLBACK(on_destroying, NULL), {0}};
static const orr_plugin mourner = {ORR_PLUGIN_HEAD, .name = "mourner", .callbacks = callbacks,
                                   .attach = listen_for_destroying};

static orr_entity trio[3];
static orr_query trio_query;

static void start_with_trio(void)
{
    w = world_start(PLUGINS(&mourner, &level_keeper));
    trio_query = query_of(w.world, TERMS(HEALTH_POINTS(ORR_WRITE)));
    for (int i = 0; i < 3; i++) {
        trio[i] = create_one(w.world, trio_query);
        *(int64_t *)field_of(w.world, trio[i], trio_query) = 10 + i;
    }
}

static void stop(void)
{
    rig_stop(w.r);
}

TestSuite(world_destroying, .init = start_with_trio, .fini = stop);

static orr_status read_and_meddle(orr_context *orr, const orr_entity *entities, uint32_t count)
{
    (void)orr;
    const orr_world *world = w.world;
    cr_assert_eq(count, 2);
    for (uint32_t i = 0; i < count; i++)
        cr_assert_eq(*(int64_t *)field_of(world, entities[i], trio_query), 10 + i);
    ASSERT_FAILS(world->create(world, trio_query, 1, NULL), ORR_WRONG_PHASE, "defer");
    ASSERT_FAILS(world->destroy(world, &trio[2], 1), ORR_WRONG_PHASE, ORR_HOOK_DESTROYING);
    ASSERT_FAILS(world->add(world, trio[2], trio_query), ORR_WRONG_PHASE, "listener");
    ASSERT_FAILS(world->remove(world, trio[2], trio_query), ORR_WRONG_PHASE, "listener");
    return ORR_OK;
}

Test(world_destroying, is_fired_once_for_a_batch_that_can_be_read_but_not_reshaped)
{
    reaction = read_and_meddle;
    ASSERT_OK(w.world->destroy(w.world, trio, 2));
    cr_assert_eq(count_matching(w.world, trio_query), 1);
    rig_reopen(w.r, ORR_SCOPE_WORLD);
    cr_assert_eq(calls, 1);
}

static orr_status object(orr_context *orr, const orr_entity *entities, uint32_t count)
{
    (void)entities;
    return orr->fail(orr, ORR_REFUSED, "not these %u", count);
}

Test(world_destroying, a_listener_that_fails_saves_them_all)
{
    reaction = object;
    const uint64_t hash = rig_hash(w.r);
    ASSERT_FAILS(w.world->destroy(w.world, trio, 2), ORR_REFUSED, "not these 2");
    cr_assert_eq(rig_hash(w.r), hash);
    ASSERT_OK(w.world->create(w.world, trio_query, 1, NULL));
}

static orr_scope scope_to_reopen;

static orr_status reopen(orr_context *orr, const orr_entity *entities, uint32_t count)
{
    (void)orr;
    (void)entities;
    (void)count;
    rig_reopen(w.r, scope_to_reopen);
    return ORR_OK;
}

Test(world_destroying, a_listener_may_end_the_level_and_so_move_the_doomed)
{
    reaction = reopen;
    scope_to_reopen = ORR_SCOPE_LEVEL;
    ASSERT_OK(w.world->destroy(w.world, trio, 2));
    cr_assert_eq(count_matching(w.world, query_of(w.world, NULL)), 1);
    ASSERT_OK(w.world->check(w.world, trio[2]));
}

Test(world_destroying, a_listener_that_ends_the_world_ends_the_call)
{
    reaction = reopen;
    scope_to_reopen = ORR_SCOPE_WORLD;
    ASSERT_FAILS(w.world->destroy(w.world, trio, 2), ORR_CLOSED, "closed the World");
    cr_assert_eq(orr_entity_index(create_one(w.world, trio_query)), 0);
}
