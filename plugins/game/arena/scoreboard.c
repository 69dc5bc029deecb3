/* The score, as an adaptive program. Only each Soul's points are stored. The teams' scores, the
 * best player and the winner follow from those. */
#include "self.h"

/* A player's points stay with the team for which they were won. */
typedef struct points {
    int64_t for_team[ARENA_TEAMS];
} points;

ORR_TYPE(points_type, points, ORR_FIELD(points, for_team, ORR_I64));

ORR_TYPE(frame_type, arena_result,
         ORR_FIELD(arena_result, scores, ORR_I64, .flags = ORR_REPLICATED),
         ORR_FIELD(arena_result, best, ORR_HANDLE, .flags = ORR_REPLICATED),
         ORR_FIELD(arena_result, winner, ORR_U32, .flags = ORR_REPLICATED));

typedef struct model {
    int64_t winning_score;
    orr_node points; /* by Soul */
    orr_node scores[ARENA_TEAMS];
    orr_node best;
    orr_node result;
} model;

static orr_status take_team(const orr_keyed *entry, void *value)
{
    *(int64_t *)value = ((const points *)entry->value)->for_team[entry->argument];
    return ORR_OK;
}

static orr_status add_up(const orr_keyed *entry, void *value)
{
    for (int team = 0; team < ARENA_TEAMS; team++)
        *(int64_t *)value += ((const points *)entry->value)->for_team[team];
    return ORR_OK;
}

/* Of two teams that get there in one frame with the same score, neither has won yet. */
static orr_status judge(orr_compute *compute, void *value)
{
    const model *m = compute->data;
    arena_result *result = value;
    orr_ranked best;
    ORR_TRY(ORR_GET(compute, m->best, &best));
    ORR_TRY(ORR_GET(compute, m->scores[0], &result->scores[0]));
    ORR_TRY(ORR_GET(compute, m->scores[1], &result->scores[1]));
    const uint32_t ahead = result->scores[1] > result->scores[0];
    if (result->scores[ahead] >= m->winning_score && result->scores[0] != result->scores[1])
        result->winner = ahead + 1;
    result->best = best.key;
    return ORR_OK;
}

static orr_status show(orr_compute *compute, void *frame)
{
    return ORR_GET(compute, ((const model *)compute->data)->result, (arena_result *)frame);
}

static orr_status build(orr_runner *runner)
{
    model *m = runner->model;
    orr_graph *graph = runner->graph;
    orr_node view = 0;
    m->winning_score = ((const arena *)runner->context)->winning_score;
    ORR_TRY(graph->add(graph, ORR_MAP("points", .type = &points_type), &m->points));
    for (uint32_t team = 0; team < ARENA_TEAMS; team++) {
        ORR_TRY(graph->add(graph, ORR_MAPPED("for_team", m->points, take_team, .argument = team),
                           &view));
        ORR_TRY(graph->add(graph, ORR_SUM("score", view), &m->scores[team]));
    }
    ORR_TRY(graph->add(graph, ORR_MAPPED("in_all", m->points, add_up), &view));
    ORR_TRY(graph->add(graph, ORR_TOP("best", view, 1), &m->best));
    return graph->add(graph, ORR_COMPUTED("result", judge, .type = &frame_type), &m->result);
}

ORR_PROGRAM(program, .model_bytes = sizeof(model), .frame_type = &frame_type, .build = build,
            .frame = show);

orr_status scoreboard_attach(orr_context *orr)
{
    arena *self = orr->self;
    return self->adaptive->attach(self->adaptive, &program, NULL, &self->scoreboard);
}

orr_status scoreboard_clear(const arena *self)
{
    const model *m = self->scoreboard->model;
    orr_graph *graph = self->scoreboard->graph;
    for (orr_ranked best;;) {
        ORR_TRY(graph->get(graph, m->best, &best, sizeof best));
        if (!best.key)
            return ORR_OK;
        ORR_TRY(graph->erase(graph, m->points, best.key));
    }
}

orr_status scoreboard_credit(const arena *self, orr_soul soul, uint32_t team)
{
    const model *m = self->scoreboard->model;
    orr_graph *graph = self->scoreboard->graph;
    points p;
    ORR_TRY(graph->find(graph, m->points, soul, &p, sizeof p, NULL));
    p.for_team[team - 1]++;
    return graph->put(graph, m->points, soul, &p, sizeof p);
}

orr_status scoreboard_read(const arena *self, arena_result *result)
{
    const model *m = self->scoreboard->model;
    return self->scoreboard->graph->get(self->scoreboard->graph, m->result, result, sizeof *result);
}
