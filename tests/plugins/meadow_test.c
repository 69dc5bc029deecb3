/* All the plugins together, as conf/world.ini has them. */
#include "command.h"
#include "rig.h"

static const char meadow[] = SOURCE_DIR "/conf/world.ini";

#define SETTINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Enough hobs for several pieces, so that workers have something to share. */
static rig *start_meadow(const char *const *settings)
{
    rig *r = rig_create(NULL);
    ASSERT_OK(orr_kernel_read_config(r->kernel, meadow));
    ASSERT_OK(orr_kernel_set(r->kernel, "hob.count=7001"));
    for (; settings && *settings; settings++)
        ASSERT_OK(orr_kernel_set(r->kernel, *settings));
    ASSERT_OK(orr_kernel_start(r->kernel));
    return r;
}

static uint64_t hash_after(uint64_t frames, const char *const *settings)
{
    rig *r = start_meadow(settings);
    rig_frames(r, frames);
    const uint64_t hash = rig_hash(r);
    rig_stop(r);
    return hash;
}

Test(meadow, hobs_walk_roads_form_and_every_service_has_work)
{
    json_t *result = command_json(ORRERY("run", meadow, "--fast", "--frames", "3000", "--json"));
    static const char *const busy[] = {
        "hob.arrived", "hob.distance",     "deform.worn",          "road.trails",
        "road.roads",  "inventory.picked", "achievement.unlocked", "dust.paid",
    };
    for (size_t i = 0; i < sizeof busy / sizeof *busy; i++)
        cr_assert_gt(json_number_value(json_at(result, scratch_text("plugins.%s", busy[i]))), 0,
                     "%s", busy[i]);
    cr_assert_eq(json_integer_value(json_at(result, "plugins.hob.moving")), 500);
    cr_assert_eq(json_integer_value(json_at(result, "plugins.hob.unreachable")), 0);
    json_decref(result);
}

Test(meadow, the_hash_does_not_depend_on_workers_or_vectors)
{
    const uint64_t hash = hash_after(2000, NULL);
    cr_assert_eq(hash_after(2000, SETTINGS("jobs.workers=2")), hash);
    cr_assert_eq(hash_after(2000, SETTINGS("jobs.workers=4")), hash);
    cr_assert_eq(hash_after(2000, SETTINGS("hob.simd=off")), hash);
}

Test(meadow, nor_does_it_under_a_backlog_or_the_page_guard)
{
    const uint64_t hash = hash_after(300, SETTINGS("hob.budget=700", "deform.budget=500"));
    cr_assert_neq(hash, hash_after(300, NULL));
    cr_assert_eq(hash,
                 hash_after(300, SETTINGS("hob.budget=700", "deform.budget=500", "jobs.workers=3",
                                          "hob.simd=off", "kernel.guard=pages")));
}

Test(meadow, another_seed_gives_another_history)
{
    rig *one = start_meadow(NULL);
    rig *two = start_meadow(SETTINGS("kernel.seed=2"));
    rig_frames(one, 100);
    rig_frames(two, 100);
    cr_assert_neq(rig_hash(one), rig_hash(two));
    cr_assert_neq(rig_metric(one, "hob", "distance"), rig_metric(two, "hob", "distance"));
    rig_stop(one);
    rig_stop(two);
}

Test(meadow, looking_at_it_changes_nothing)
{
    rig *r = start_meadow(NULL);
    for (int frame = 0; frame < 100; frame++) {
        rig_frames(r, 1);
        rig_metric(r, "hob", "count");
        rig_metric(r, "dust", "supply");
        rig_metric(r, "nav", "fields");
    }
    cr_assert_eq(rig_hash(r), hash_after(100, NULL));
    rig_stop(r);
}

Test(meadow, it_comes_alive_again_after_each_scope_reopens)
{
    rig *r = start_meadow(SETTINGS("hob.count=300"));
    for (orr_scope scope = ORR_SCOPE_SESSION; scope <= ORR_SCOPE_LEVEL; scope++) {
        rig_frames(r, 900);
        cr_assert_gt(rig_metric(r, "road", "trails"), 0);
        rig_reopen(r, scope);
        cr_assert(rig_metric(r, "road", "trails") == 0 &&
                  rig_metric(r, "world", "entities") == 300);
    }
    cr_assert_str_empty(r->log);
    rig_stop(r);
}

static outcome run_shared_config(const char *name)
{
    return ORRERY("run", scratch_shared(scratch_text("configs/%s.ini", name)), "--fast", "--frames",
                  "200", "--json");
}

Test(shared_configs, each_spelling_gives_the_hash_of_the_clean_one)
{
    static const char *const names[] = {"case",      "comments", "indented",
                                        "long-line", "notepad",  "utf16"};
    json_t *clean = command_json(run_shared_config("clean"));
    cr_assert_eq(json_integer_value(json_at(clean, "plugins.hob.count")), 25);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        json_t *same = command_json(run_shared_config(scratch_text("same-%s", names[i])));
        cr_assert(json_equal(json_at(same, "hash"), json_at(clean, "hash")), "%s", names[i]);
        json_decref(same);
    }
    json_decref(clean);
}

Test(shared_configs, each_mistake_is_named_with_its_line)
{
    static const char *const cases[][3] = {
        {"error-typo", "13", "unknown key \"cuont\" in [hob]; did you mean \"count\"?"},
        {"error-empty-section", "15", "no such plugin as \"hobb\"; did you mean \"hob\"?"},
        {"error-twice", "14", "\"count\" in [hob] was already set on line 13"},
        {"error-no-unit", "2", "a duration needs a unit"},
        {"error-overflow", "13", "out of range: 0 to 10000000"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const outcome run = run_shared_config(cases[i][0]);
        cr_assert_eq(run.status, 2);
        ASSERT_CONTAINS(run.err, scratch_text("%s.ini:%s: ", cases[i][0], cases[i][1]));
        ASSERT_CONTAINS(run.err, cases[i][2]);
    }
}
