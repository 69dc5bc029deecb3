#include "dust_rig.h"

#include <orrery/api/achievement.h>

#define RULES "[plugins]\nachievement = on\n[dust]\naudit = on\n[achievement]\n"

/* `entity` is not first, so a reader that assumed where it is would go wrong. */
typedef struct deed {
    uint32_t weight;
    orr_entity victim;
    orr_entity entity;
} deed;

typedef struct weather {
    uint64_t entity;
} weather;

typedef struct game_self {
    orr_channel *jumped;
    orr_channel *scored;
    orr_channel *rained;
    orr_channel *stormed;
} game_self;

ORR_TYPE(deed_type, deed, ORR_FIELD(deed, weight, ORR_U32), ORR_FIELD(deed, victim, ORR_HANDLE),
         ORR_FIELD(deed, entity, ORR_HANDLE));
ORR_TYPE(weather_type, weather, ORR_FIELD(weather, entity, ORR_U64));
ORR_TYPE(storm_type, orr_achievement_progress, ORR_FIELD(orr_achievement_progress, count, ORR_U32),
         ORR_FIELD(orr_achievement_progress, goal, ORR_U32));
ORR_TYPE(unlock_type, orr_unlock, ORR_FIELD(orr_unlock, entity, ORR_HANDLE),
         ORR_FIELD(orr_unlock, rule, ORR_U32));

static orr_status jump(orr_context *orr, void *payload, uint32_t bytes)
{
    return orr->emit(orr, ((game_self *)orr->self)->jumped, payload, bytes / sizeof(deed));
}

static orr_status score(orr_context *orr, void *payload, uint32_t bytes)
{
    return orr->emit(orr, ((game_self *)orr->self)->scored, payload, bytes / sizeof(deed));
}

static const orr_plugin game = {
    ORR_PLUGIN_HEAD, .name = "game", .self_bytes = sizeof(game_self),
    .events = ORR_TABLE(orr_event_info, ORR_EVENT(game_self, jumped, &deed_type),
                        ORR_EVENT(game_self, scored, &deed_type),
                        ORR_EVENT(game_self, rained, &weather_type),
                        ORR_EVENT(game_self, stormed, &storm_type)),
    .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(jump, NULL), ORR_CALLBACK(score, NULL))};

static void act(rig *r, const char *callback, orr_entity entity, uint32_t times)
{
    deed done = {.weight = 1, .victim = 1, .entity = entity};
    for (uint32_t i = 0; i < times; i++)
        ASSERT_OK(r->orr->call(r->orr, r->orr->callback(r->orr, callback), &done, sizeof done));
}

static const orr_achievement *achievement_of(rig *r)
{
    return RIG_LOOKUP(r, orr_achievement, ORR_ACHIEVEMENT_ID);
}

static orr_achievement_rule rule_named(rig *r, const char *name)
{
    orr_achievement_rule rule = 0;
    ASSERT_OK(achievement_of(r)->find(achievement_of(r), name, &rule));
    return rule;
}

static orr_achievement_progress progress_of(rig *r, orr_entity entity, const char *name)
{
    orr_achievement_progress progress;
    ASSERT_OK(
        achievement_of(r)->progress(achievement_of(r), entity, rule_named(r, name), &progress));
    return progress;
}

Test(achievement, a_rule_unlocks_once_and_pays_before_the_next_frame)
{
    rig *r = rig_start(RULES "rule.a = 1 game.scored\nrule.hopper = 3 game.jumped, reward 5\n",
                       PLUGINS(&game));
    orr_reader *reader = populace_subscribe(r, "achievement.unlocked", &unlock_type);
    const orr_entity idler = populace_make(r);
    const orr_entity hopper = populace_make(r);
    act(r, "game.jump", hopper, 2);
    rig_frames(r, 1);
    cr_assert_eq(progress_of(r, hopper, "hopper").count, 2);
    cr_assert_eq(progress_of(r, hopper, "hopper").goal, 3);
    cr_assert_eq(progress_of(r, idler, "hopper").count, 0);
    populace_read(r, reader, 0);

    act(r, "game.jump", hopper, 1);
    rig_frames(r, 1);
    const orr_unlock *unlock = populace_read(r, reader, 1);
    cr_assert(unlock->entity == hopper && unlock->rule == rule_named(r, "hopper"));
    cr_assert_eq(dust_balance(r, hopper), 0);
    act(r, "game.jump", hopper, 1000);
    ASSERT_OK(orr_kernel_begin_frame(r->kernel, NULL, NULL));
    cr_assert_eq(dust_balance(r, hopper), 5);
    ASSERT_OK(orr_kernel_end_frame(r->kernel));

    rig_frames(r, 2);
    cr_assert_eq(progress_of(r, hopper, "hopper").count, 3);
    ASSERT_METRIC(r, "achievement", "unlocked", 1);
    ASSERT_METRIC(r, "achievement", "rewarded", 5);
    rig_stop(r);
}

Test(achievement, rules_count_unlocks_in_the_same_frame)
{
    rig *r = rig_start(RULES "rule.a = 3 achievement.unlocked, reward 100\n"
                             "rule.b = 2 achievement.unlocked, reward 10\n"
                             "rule.c = 1 game.jumped, reward 1\nrule.d = 1 game.jumped\n",
                       PLUGINS(&game));
    const orr_entity entity = populace_make(r);
    act(r, "game.jump", entity, 1);
    rig_frames(r, 1);
    ASSERT_METRIC(r, "achievement", "unlocked", 4);
    rig_frames(r, 1);
    cr_assert_eq(dust_balance(r, entity), 111);
    rig_stop(r);
}

Test(achievement, a_reward_that_cannot_be_paid_is_forfeited)
{
    rig *r = rig_start(RULES "rule.a = 1 game.jumped, reward 5\n", PLUGINS(&game));
    const orr_entity doomed = populace_make(r);
    act(r, "game.jump", doomed, 1);
    rig_frames(r, 1);
    const orr_entity heir = populace_replace(r, doomed);
    rig_frames(r, 1);
    cr_assert_eq(dust_balance(r, heir), 0);
    ASSERT_METRIC(r, "achievement", "forfeited", 1);

    act(r, "game.jump", dust_make_holder(r, INT64_MAX), 1);
    rig_frames(r, 2);
    ASSERT_METRIC(r, "achievement", "forfeited", 2);
    rig_stop(r);
}

/* Enough rounds that the generation outgrows a byte. */
Test(achievement, events_about_the_dead_never_count_for_a_reused_index)
{
    rig *r = rig_start(RULES "rule.a = 100 game.jumped\n", PLUGINS(&game));
    const orr_entity first = populace_make(r);
    orr_entity entity = first;
    for (int round = 0; round < 600; round++) {
        const orr_entity dead = entity;
        act(r, "game.jump", dead, 2);
        entity = populace_replace(r, dead);
        act(r, "game.jump", entity, 3);
        act(r, "game.jump", dead, 1);
        act(r, "game.jump", first, 1);
        rig_frames(r, 1);
        cr_assert_eq(progress_of(r, entity, "a").count, 3, "round %d", round);
    }
    rig_stop(r);
}

Test(achievement, events_about_no_entity_are_passed_over)
{
    rig *r = rig_start(RULES "rule.a = 1 game.jumped\n", PLUGINS(&game));
    const orr_entity entity = populace_make(r);
    act(r, "game.jump", 0, 1);
    act(r, "game.jump", UINT64_MAX, 1);
    act(r, "game.jump", entity + 1000000, 1);
    rig_frames(r, 1);
    ASSERT_METRIC(r, "achievement", "unlocked", 0);
    rig_stop(r);
}

Test(achievement, progress_and_rewards_outlast_a_level_and_end_with_the_world)
{
    rig *r = rig_start(RULES "rule.a = 2 game.jumped, reward 5\n", PLUGINS(&game));
    const orr_achievement *achievement = achievement_of(r);
    const orr_entity entity = populace_make(r);
    for (int level = 0; level < 2; level++) {
        act(r, "game.jump", entity, 1);
        rig_frames(r, 1);
        rig_reopen(r, ORR_SCOPE_LEVEL);
    }
    ASSERT_METRIC(r, "achievement", "unlocked", 1);

    act(r, "game.jump", entity, 2);
    populace_close(r, ORR_SCOPE_WORLD);
    orr_achievement_progress progress;
    cr_assert_eq(achievement->progress(achievement, entity, 0, &progress), ORR_CLOSED);
    rig_frames(r, 1);
    populace_open_all(r);
    const orr_entity heir = populace_make(r);
    rig_frames(r, 2);
    cr_assert_eq(progress_of(r, heir, "a").count, 0);
    ASSERT_METRIC(r, "dust", "minted", 0);
    rig_stop(r);
}

Test(achievement, unknown_rules_and_stale_entities_are_refused)
{
    rig *r = rig_start(RULES "rule.a = 2 game.jumped\n", PLUGINS(&game));
    const orr_achievement *achievement = achievement_of(r);
    const orr_entity entity = populace_make(r);
    orr_achievement_rule rule = 0;
    orr_achievement_progress progress;
    ASSERT_FAILS(achievement->find(achievement, "b", &rule), ORR_NOT_FOUND, "\"rule.b\"");
    cr_assert_eq(achievement->find(achievement, NULL, &rule), ORR_NOT_FOUND);
    ASSERT_FAILS(achievement->progress(achievement, entity, 1, &progress), ORR_INVALID, "rule 1");
    populace_replace(r, entity);
    cr_assert_eq(achievement->progress(achievement, entity, 0, &progress), ORR_GONE);
    rig_stop(r);
}

Test(achievement, blanks_and_commas_are_free)
{
    rig *r = rig_start(RULES "rule.a = 1 game.jumped reward 1\nrule.b = 1,game.jumped,reward,10\n"
                             "rule.c =  1 \t game.jumped , , reward  100,\n",
                       PLUGINS(&game));
    act(r, "game.jump", populace_make(r), 1);
    rig_frames(r, 2);
    ASSERT_METRIC(r, "dust", "minted", 111);
    rig_stop(r);
}

Test(achievement, a_bad_rule_is_refused_with_its_line_and_the_cause)
{
    const char *const cases[][2] = {
        {"", "test.ini:6: \"rule.a\" in [achievement]: it must begin with a count"},
        {"game.jumped 3", "write it like \"100 hob.step, reward 5\""},
        {"0 game.jumped", "a count from 1"},
        {"1000000001 game.jumped", "a count from 1"},
        {"3", "the name of an event"},
        {"3 game.jumped, reward", "a reward is from 0"},
        {"3 game.jumped, reward -1", "a reward is from 0"},
        {"3 game.jumped, prize 5", "\"prize\" is out of place"},
        {"3 game.jumped, reward 5 6", "\"6\" is out of place"},
        {"3 game.jumpd", "did you mean \"game.jumped\"?"},
        {"3 game.rained", "field \"entity\" holds 1 of u64"},
        {"3 game.stormed", "there is no field \"entity\""},
        {scratch_text("3 %0200d", 0), "the name of an event"},
        {scratch_text("%0300d game.jumped", 3), "at most 255 characters"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        rig_refuse(scratch_text(RULES "rule.a = %s\n", cases[i][0]), PLUGINS(&game), ORR_INVALID,
                   cases[i][1]);
}

Test(achievement, there_may_be_64_rules)
{
    const char *config = RULES;
    for (int i = 1; i <= 64; i++)
        config = scratch_text("%srule.r%d = %d game.jumped\n", config, i, i);
    rig *r = rig_start(config, PLUGINS(&game));
    act(r, "game.jump", populace_make(r), 64);
    rig_frames(r, 1);
    ASSERT_METRIC(r, "achievement", "unlocked", 64);
    rig_stop(r);
    rig_refuse(scratch_text("%srule.z = 1 game.jumped\n", config), PLUGINS(&game), ORR_INVALID,
               "more than 64 rules");
}

/* The goals lie on both sides of the lengths at which a count takes its slow path. */
Test(achievement, random_deeds_agree_with_a_model)
{
    const struct {
        const char *name;
        bool scores;
        uint32_t goal;
    } rules[] = {{"a", 0, 1},   {"b", 0, 2},   {"c", 0, 258}, {"d", 0, 515},
                 {"e", 1, 256}, {"f", 1, 257}, {"g", 1, 900}};
    const char *config = RULES;
    for (size_t i = 0; i < 7; i++)
        config = scratch_text("%srule.%s = %u game.%s, reward %d\n", config, rules[i].name,
                              rules[i].goal, rules[i].scores ? "scored" : "jumped", 1 << i);
    rig *r = rig_start(config, PLUGINS(&game));
    orr_entity entities[4];
    uint32_t counts[4][2] = {{0}};
    for (size_t i = 0; i < 4; i++)
        entities[i] = populace_make(r);

    uint64_t seed = 1;
    for (int step = 0; step < 1500; step++) {
        const size_t who = rig_random(&seed, 4);
        const bool scores = rig_random(&seed, 2);
        const uint32_t times = (uint32_t)rig_random(&seed, 60);
        act(r, scores ? "game.score" : "game.jump", entities[who], times);
        counts[who][scores] += times;
        if (rig_random(&seed, 60) == 0) {
            entities[who] = populace_replace(r, entities[who]);
            counts[who][0] = counts[who][1] = 0;
        }
        rig_frames(r, 2);
        int64_t earned = 0;
        for (size_t i = 0; i < 7; i++) {
            const uint32_t count = counts[who][rules[i].scores];
            const bool is_unlocked = count >= rules[i].goal;
            cr_assert_eq(progress_of(r, entities[who], rules[i].name).count,
                         is_unlocked ? rules[i].goal : count, "step %d", step);
            earned += is_unlocked << i;
        }
        cr_assert_eq(dust_balance(r, entities[who]), earned, "step %d", step);
    }
    rig_stop(r);
}
