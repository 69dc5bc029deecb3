/* Who has done the most in this World. The services' events go into one map, and all the rest is
 * derived from that. */
#include <orrery/api/adaptive.h>
#include <orrery/api/world.h>
#include <orrery/plugin.h>

#include <inttypes.h>

enum {
    PLACES = 10
};

/* What the events are read as, and what the intents carry. */
typedef struct who {
    orr_entity entity;
} who;

typedef struct haul {
    orr_entity entity;
    uint32_t count;
} haul;

ORR_TYPE(who_type, who, ORR_FIELD(who, entity, ORR_HANDLE));
ORR_TYPE(haul_type, haul, ORR_FIELD(haul, entity, ORR_HANDLE), ORR_FIELD(haul, count, ORR_U32));

typedef enum deed {
    ARRIVALS,
    ITEMS,
    UNLOCKS,
    DEED_COUNT
} deed;

typedef struct record {
    int64_t deeds[DEED_COUNT];
} record;

ORR_TYPE(record_type, record, ORR_FIELD(record, deeds, ORR_I64));

ORR_TYPE(place_type, orr_ranked, ORR_FIELD(orr_ranked, key, ORR_HANDLE),
         ORR_FIELD(orr_ranked, score, ORR_I64));

typedef struct standings {
    orr_ranked places[PLACES];
    int64_t best_score;
    int64_t entrants;
    int64_t champions;
    int64_t arrivals;
    int64_t items;
    int64_t unlocks;
} standings;

ORR_TYPE(standings_type, standings, ORR_FIELD(standings, places, ORR_STRUCT, .type = &place_type),
         ORR_FIELD(standings, best_score, ORR_I64, .flags = ORR_GAUGE,
                   .help = "The leader's points."),
         ORR_FIELD(standings, entrants, ORR_I64, .flags = ORR_GAUGE,
                   .help = "Living entities that have done a deed."),
         ORR_FIELD(standings, champions, ORR_I64, .flags = ORR_GAUGE,
                   .help = "Those with a champion's points."),
         ORR_FIELD(standings, arrivals, ORR_I64, .flags = ORR_GAUGE,
                   .help = "Goals that entrants have reached."),
         ORR_FIELD(standings, items, ORR_I64, .flags = ORR_GAUGE,
                   .help = "Items that they have picked up."),
         ORR_FIELD(standings, unlocks, ORR_I64, .flags = ORR_GAUGE,
                   .help = "Achievements that they have unlocked."));

typedef struct leaderboard {
    const orr_adaptive *adaptive;
    const orr_world *world;
    orr_runner *runner;
    int64_t arrival;
    int64_t item;
    int64_t unlock;
    int64_t champion;
} leaderboard;

typedef struct model {
    const leaderboard *settings;
    orr_node records; /* by entity */
    orr_node places;
    orr_node entrants;
    orr_node champions;
    orr_node totals[DEED_COUNT];
    orr_entity announced; /* the leader that the log last named */
} model;

/* Intents. */

static orr_status credit(orr_runner *runner, orr_entity entity, deed which, int64_t count)
{
    const model *m = runner->model;
    const orr_world *world = m->settings->world;
    orr_graph *graph = runner->graph;
    record r;
    if (world->check(world, entity) != ORR_OK)
        return ORR_OK; /* it has been destroyed since */
    ORR_TRY(graph->find(graph, m->records, entity, &r, sizeof r, NULL));
    r.deeds[which] += count;
    return graph->put(graph, m->records, entity, &r, sizeof r);
}

static orr_status arrive(orr_runner *runner, const void *payload)
{
    return credit(runner, ((const who *)payload)->entity, ARRIVALS, 1);
}

static orr_status pick(orr_runner *runner, const void *payload)
{
    const haul *picked = payload;
    return credit(runner, picked->entity, ITEMS, picked->count);
}

static orr_status unlock(orr_runner *runner, const void *payload)
{
    return credit(runner, ((const who *)payload)->entity, UNLOCKS, 1);
}

static orr_status forget(orr_runner *runner, const void *payload)
{
    const model *m = runner->model;
    return runner->graph->erase(runner->graph, m->records, ((const who *)payload)->entity);
}

/* What is derived. */

static orr_status score(const orr_keyed *entry, void *points)
{
    const leaderboard *worth = ((const model *)entry->data)->settings;
    const int64_t *deeds = ((const record *)entry->value)->deeds;
    *(int64_t *)points = deeds[ARRIVALS] * worth->arrival + deeds[ITEMS] * worth->item +
                         deeds[UNLOCKS] * worth->unlock;
    return ORR_OK;
}

static bool is_champion(const orr_keyed *entry)
{
    return *(const int64_t *)entry->value >= ((const model *)entry->data)->settings->champion;
}

static orr_status select_deed(const orr_keyed *entry, void *count)
{
    *(int64_t *)count = ((const record *)entry->value)->deeds[entry->argument];
    return ORR_OK;
}

static orr_status build_frame(orr_compute *compute, void *frame)
{
    const model *m = compute->data;
    standings *s = frame;
    ORR_TRY(ORR_GET(compute, m->places, &s->places));
    ORR_TRY(ORR_GET(compute, m->entrants, &s->entrants));
    ORR_TRY(ORR_GET(compute, m->champions, &s->champions));
    ORR_TRY(ORR_GET(compute, m->totals[ARRIVALS], &s->arrivals));
    ORR_TRY(ORR_GET(compute, m->totals[ITEMS], &s->items));
    s->best_score = s->places[0].score;
    return ORR_GET(compute, m->totals[UNLOCKS], &s->unlocks);
}

static orr_status announce(void *user, const orr_game_time *time, const void *frame)
{
    (void)time;
    orr_runner *runner = user;
    model *m = runner->model;
    const orr_ranked *leader = ((const standings *)frame)->places;
    if (leader->key && leader->key != m->announced)
        runner->orr->log(runner->orr, ORR_LOG_DEBUG,
                         "entity %#" PRIx64 " leads, with %" PRId64 " points", leader->key,
                         leader->score);
    m->announced = leader->key;
    return ORR_OK;
}

static orr_status build(orr_runner *runner)
{
    static const char *const deed_names[DEED_COUNT] = {"arrivals", "items", "unlocks"};
    model *m = runner->model;
    orr_graph *graph = runner->graph;
    orr_node scores = 0;
    orr_node some = 0;
    m->settings = runner->context;
    ORR_TRY(graph->add(graph, ORR_MAP("records", .type = &record_type), &m->records));
    ORR_TRY(graph->add(graph, ORR_COUNT("entrants", m->records), &m->entrants));
    ORR_TRY(graph->add(graph, ORR_MAPPED("scores", m->records, score), &scores));
    ORR_TRY(graph->add(graph, ORR_TOP("places", scores, PLACES), &m->places));
    ORR_TRY(graph->add(graph, ORR_FILTERED("high_scores", scores, is_champion), &some));
    ORR_TRY(graph->add(graph, ORR_COUNT("champions", some), &m->champions));
    for (deed which = 0; which < DEED_COUNT; which++) {
        ORR_TRY(graph->add(graph, ORR_MAPPED("deeds", m->records, select_deed, .argument = which),
                           &some));
        ORR_TRY(graph->add(graph, ORR_SUM(deed_names[which], some), &m->totals[which]));
    }
    return runner->observe(runner, announce, NULL, runner);
}

ORR_PROGRAM(program, .model_bytes = sizeof(model), .frame_type = &standings_type,
            .intents = ORR_TABLE(
                orr_intent_info,
                ORR_INTENT(arrive, &who_type, .event = "hob.arrived", .flags = ORR_OPTIONAL),
                ORR_INTENT(pick, &haul_type, .event = "inventory.picked", .flags = ORR_OPTIONAL),
                ORR_INTENT(unlock, &who_type, .event = "achievement.unlocked",
                           .flags = ORR_OPTIONAL),
                ORR_INTENT(forget, &who_type)),
            .build = build, .frame = build_frame);

/* The plugin. */

static orr_status mourn(orr_context *orr, void *entities, uint32_t bytes)
{
    orr_runner *runner = ((const leaderboard *)orr->self)->runner;
    const model *m = runner->model;
    for (size_t i = 0; i < bytes / sizeof(who); i++) {
        const who *doomed = (const who *)entities + i;
        bool has_record = false;
        ORR_TRY(
            runner->graph->find(runner->graph, m->records, doomed->entity, NULL, 0, &has_record));
        ORR_TRY(has_record ? runner->post(runner, "forget", doomed, sizeof *doomed) : ORR_OK);
    }
    return ORR_OK;
}

static orr_status attach(orr_context *orr)
{
    leaderboard *self = orr->self;
    ORR_TRY(orr->listen(orr, ORR_HOOK_DESTROYING, orr->callback(orr, "mourn"), 0, 0));
    return self->adaptive->attach(self->adaptive, &program, NULL, &self->runner);
}

#define POINTS(key, initial, help)                                                                 \
    ORR_SETTING(leaderboard, key, ORR_SETTING_INT, initial, help, .min = "0", .max = "1000000")

ORR_PLUGIN(.name = "leaderboard", .version = "1.0",
           .help = "Ranks entities by their arrivals, items and achievements.",
           .lifetime = ORR_SCOPE_WORLD, .self_bytes = sizeof(leaderboard),
           .settings = ORR_TABLE(orr_setting, POINTS(arrival, "10", "Points for reaching a goal."),
                                 POINTS(item, "1", "Points for each item picked up."),
                                 POINTS(unlock, "25", "Points for an achievement."),
                                 POINTS(champion, "100", "The points that make a champion.")),
           .needs = ORR_TABLE(orr_need, ORR_NEED(leaderboard, adaptive, ORR_ADAPTIVE_ID),
                              ORR_NEED(leaderboard, world, ORR_WORLD_ID)),
           .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(mourn, NULL)), .attach = attach);
