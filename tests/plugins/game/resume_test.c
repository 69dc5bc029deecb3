/* The bundled configs, saved and resumed. */
#include "tests/kernel/recording_rig.h"

#include <orrery/api/achievement.h>
#include <orrery/api/dust.h>
#include <orrery/api/flow.h>
#include <orrery/api/inventory.h>

#define SETTINGS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define QUICK_MATCHES                                                                              \
    "arena.winning_score=1", "arena.intermission=100ms", "lobby.countdown=100ms",                  \
        "flow.load_frames=4"

/* `save` may be all zero. */
static rig *start(const char *config, saved save, const char *const *settings)
{
    rig *r = rig_create(NULL);
    ASSERT_OK(orr_kernel_read_config(r->kernel, scratch_text(SOURCE_DIR "/conf/%s.ini", config)));
    for (; *settings; settings++)
        ASSERT_OK(orr_kernel_set(r->kernel, *settings));
    ASSERT_OK(orr_kernel_start_from(r->kernel, save.bytes, save.count));
    return r;
}

static rig *go_on(rig *old, const char *config, const char *const *settings, uint64_t frames)
{
    const saved save = save_of(old);
    rig_stop(old);
    rig *r = start(config, save, settings);
    rig_frames(r, frames);
    return r;
}

Test(resume, the_meadow_goes_on_from_any_frame)
{
    const char *const *settings = SETTINGS("hob.count=90", "hob.budget=70", "deform.budget=9",
                                           "road.every=3", "dust.upkeep_period=1s");
    rig *straight = start("world", (saved){0}, settings);
    rig *r = start("world", (saved){0}, settings);
    for (uint64_t seed = 1, i = 0; i < 16; i++) {
        r = go_on(r, "world", settings, 0);
        assert_in_step(r, straight, 2);
        const uint64_t frames = rig_random(&seed, 4 + i * i);
        rig_frames(r, frames);
        rig_frames(straight, frames);
    }
    cr_assert(rig_hash(r) == rig_hash(straight) && rig_metric(r, "achievement", "unlocked") > 0);
    rig_stop(r);
    rig_stop(straight);
}

Test(resume, no_plugin_is_stopped_on_half_of_a_save)
{
    rig *r = start("arena", (saved){0}, SETTINGS(QUICK_MATCHES));
    rig_frames(r, 20);
    const saved save = save_of(r);
    rig_stop(r);
    for (size_t count = save.count / 2; count > 100; count = count * 2 / 3) {
        r = rig_create(NULL);
        ASSERT_OK(orr_kernel_read_config(r->kernel, SOURCE_DIR "/conf/arena.ini"));
        ASSERT_FAILS(orr_kernel_start_from(r->kernel, save.bytes, count), ORR_INVALID,
                     "cannot be loaded");
        orr_kernel_destroy(r->kernel);
        r->kernel = NULL;
        cr_assert(!strstr(r->log, "error"), "%s", r->log);
        rig_stop(r);
    }
}

typedef struct block_search {
    const char *name;
    const orr_block *found;
} block_search;

static void match_block(void *user, const orr_block_view *view)
{
    block_search *search = user;
    if (strcmp(scratch_text("%s.%s", view->plugin, view->info->name), search->name) == 0)
        search->found = view->block;
}

Test(resume, so_does_the_arena_and_from_each_frame_of_a_load_or_a_travel)
{
    const char *const *settings = SETTINGS(QUICK_MATCHES);
    rig *straight = start("arena", (saved){0}, settings);
    rig *r = start("arena", (saved){0}, settings);
    block_search requests = {"flow.requests", NULL};
    ASSERT_OK(straight->reflect->blocks(straight->reflect, match_block, &requests));
    uint32_t calm = 0;
    for (uint64_t seed = 1; rig_metric(straight, "flow", "travels") < 2 || calm < 20; calm++) {
        cr_assert(straight->orr->frame->id < 3000);
        calm = requests.found->count ? 0 : calm;
        const bool is_chosen = calm < 3 || rig_random(&seed, 30) == 0;
        r = is_chosen ? go_on(r, "arena", settings, 0) : r;
        rig_frames(r, 1);
        rig_frames(straight, 1);
        cr_assert(!is_chosen || rig_hash(r) == rig_hash(straight), "frame %d",
                  (int)r->orr->frame->id);
    }
    cr_assert(rig_hash(r) == rig_hash(straight));
    rig_stop(r);
    rig_stop(straight);
}

Test(resume, a_service_that_is_off_for_a_while_goes_on_where_it_was)
{
    static const struct {
        const char *plugin, *metric;
    } services[] = {{"road", "trails"},
                    {"achievement", "unlocked"},
                    {"inventory", "picked"},
                    {"hob", "distance"}};
    const char *const *settings =
        SETTINGS("hob.count=200", "achievement.rule.gatherer=50 hob.step");
    rig *first = start("world", (saved){0}, settings);
    rig_frames(first, 500);
    const saved save = save_of(first);
    for (size_t i = 0; i < sizeof services / sizeof *services; i++) {
        const char *plugin = services[i].plugin;
        const char *const *without =
            SETTINGS(settings[0], settings[1], scratch_text("plugins.%s=off", plugin),
                     "plugins.leaderboard=off", i == 3 ? "plugins.achievement=off" : NULL,
                     "plugins.inventory=off", "plugins.road=off", "plugins.world=on");
        const double before = rig_metric(first, plugin, services[i].metric);
        rig *r = start("world", save, without);
        rig_frames(r, 20);
        r = go_on(go_on(r, "world", without, 20), "world", settings, 0);
        cr_assert(before > 0 && rig_metric(r, plugin, services[i].metric) == before, "%s", plugin);
        rig_frames(r, 100);
        cr_assert(rig_metric(r, plugin, services[i].metric) > before, "%s", plugin);
        rig_stop(r);
    }
    rig_stop(first);
}

typedef struct goods {
    int64_t dust;
    uint32_t room;
    uint32_t progress;
} goods;

static goods goods_of(rig *r, orr_entity entity)
{
    const orr_dust *dust = RIG_LOOKUP(r, orr_dust, ORR_DUST_ID);
    const orr_inventory *inventory = RIG_LOOKUP(r, orr_inventory, ORR_INVENTORY_ID);
    const orr_achievement *achievement = RIG_LOOKUP(r, orr_achievement, ORR_ACHIEVEMENT_ID);
    goods found = {0};
    orr_achievement_rule rule = 0;
    orr_achievement_progress progress = {0};
    ASSERT_OK(dust->balance(dust, entity, &found.dust));
    ASSERT_OK(inventory->room(inventory, entity, &found.room));
    ASSERT_OK(achievement->find(achievement, "gatherer", &rule));
    ASSERT_OK(achievement->progress(achievement, entity, rule, &progress));
    found.progress = progress.count;
    return found;
}

static orr_entity make_entity(rig *r)
{
    const orr_world *world = RIG_LOOKUP(r, orr_world, ORR_WORLD_ID);
    orr_query bare = 0;
    orr_batch made = {0};
    ASSERT_OK(world->query(world, NULL, &bare));
    ASSERT_OK(world->create(world, bare, 1, &made));
    return made.entities[0];
}

/* Gives an entity dust, an obligation, an item, a capacity and some progress. */
static void endow(rig *r, orr_entity entity)
{
    const orr_dust *dust = RIG_LOOKUP(r, orr_dust, ORR_DUST_ID);
    const orr_inventory *inventory = RIG_LOOKUP(r, orr_inventory, ORR_INVENTORY_ID);
    ASSERT_OK(dust->mint(dust, entity, 70));
    ASSERT_OK(dust->oblige(dust, entity, ORR_TREASURY, 1, 100 * ORR_SECOND, NULL));
    ASSERT_OK(inventory->set_capacity(inventory, entity, 100));
    orr_cell cell = {0};
    while (inventory->pick_up(inventory, entity, cell, (orr_item_stack){0, 1}) != ORR_OK) {
        cell = cell.x < 95 ? (orr_cell){cell.x + 1, cell.y} : (orr_cell){0, cell.y + 1};
        cr_assert(cell.y < 56);
    }
    rig_frames(r, 1);
}

Test(resume, an_entity_inherits_nothing_from_one_that_ended_while_the_services_were_absent)
{
    const char *const *with = SETTINGS("hob.count=0", "inventory.capacity=4", "dust.audit=on",
                                       "achievement.rule.gatherer=50 inventory.picked");
    rig *r = start("world", (saved){0}, with);
    const orr_entity first = make_entity(r);
    endow(r, first);
    const goods had = goods_of(r, first);
    cr_assert(had.dust > 0 && had.room == 99 && had.progress == 1);

    r = go_on(r, "world",
              SETTINGS("plugins.dust=off", "plugins.inventory=off", "plugins.achievement=off",
                       "plugins.leaderboard=off"),
              1);
    const orr_world *world = RIG_LOOKUP(r, orr_world, ORR_WORLD_ID);
    ASSERT_OK(world->destroy(world, &first, 1));
    const orr_entity heir = make_entity(r);
    cr_assert(orr_entity_index(heir) == orr_entity_index(first));

    r = go_on(r, "world", with, 0);
    for (int frame = 0; frame < 2; frame++, rig_frames(r, 1)) {
        const goods has = goods_of(r, heir);
        cr_assert(has.dust == 0 && has.room == 4 && has.progress == 0);
    }
    cr_assert(rig_metric(r, "inventory", "held") == 0 && rig_metric(r, "dust", "treasury") == 70);
    cr_assert(rig_metric(r, "dust", "obligations") == 0 && rig_metric(r, "dust", "accounts") == 0);
    rig_stop(r);
}

Test(resume, a_mode_that_was_absent_begins_again_with_the_souls_that_are_left)
{
    rig *r = start("arena", (saved){0}, SETTINGS(QUICK_MATCHES));
    const uint64_t account = 99;
    const orr_souls *first = RIG_LOOKUP(r, orr_souls, ORR_SOULS_ID);
    ASSERT_OK(first->join(first, ORR_LOCAL_PLAYER(account, "Ada")));
    rig_frames(r, 40);
    cr_assert(rig_metric(r, "spectator", "players") == 9);
    r = go_on(r, "arena", SETTINGS("plugins.arena=off", "plugins.flow=on"), 20);
    const orr_souls *souls = RIG_LOOKUP(r, orr_souls, ORR_SOULS_ID);
    orr_soul leaver = 0;
    ASSERT_OK(souls->find(souls, account, &leaver));
    ASSERT_OK(souls->leave(souls, leaver, ORR_FAREWELL_QUIT));
    rig_frames(r, 1);
    r = go_on(r, "arena", SETTINGS(QUICK_MATCHES), 600);
    cr_assert(rig_metric(r, "flow", "travels") > 0, "%s", r->log);
    block_search teams = {"teams.state", NULL};
    ASSERT_OK(r->reflect->blocks(r->reflect, match_block, &teams));
    const uint32_t *sizes = teams.found->rows;
    cr_assert(rig_metric(r, "spectator", "players") == 8 && sizes[1] + sizes[2] == 8);
    rig_stop(r);
}
