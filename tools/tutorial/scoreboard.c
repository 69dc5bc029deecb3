/* An adaptive program: the best slayers among those who are here. It only counts kills. The ranking
 * and the total follow from those, and are worked out again when one changes. */
#include "protocol.h"
#include "services.h"

#include <orrery/api/adaptive.h>
#include <orrery/plugin.h>

/* The frame, which clients are shown. */
typedef struct board {
    orr_ranked best[PLACES]; /* Souls, with their kills */
    int64_t kills;
} board;

ORR_TYPE(ranked_type, orr_ranked, ORR_FIELD(orr_ranked, key, ORR_U64),
         ORR_FIELD(orr_ranked, score, ORR_I64));
ORR_TYPE(board_type, board,
         ORR_FIELD(board, best, ORR_STRUCT, .flags = ORR_REPLICATED, .type = &ranked_type),
         ORR_FIELD(board, kills, ORR_I64, .flags = ORR_REPLICATED | ORR_GAUGE));

/* Of the event "flow.soul", the fields that matter here. They are found by name. */
typedef struct news {
    orr_soul soul;
    orr_soul_change change;
} news;

ORR_TYPE(news_type, news, ORR_FIELD(news, soul, ORR_HANDLE), ORR_FIELD(news, change, ORR_U32));

typedef struct model {
    orr_node tallies;
    orr_node best;
    orr_node total;
} model;

static orr_status build(orr_runner *runner)
{
    model *m = runner->model;
    orr_graph *graph = runner->graph;
    ORR_TRY(graph->add(graph, ORR_MAP("tallies"), &m->tallies));
    ORR_TRY(graph->add(graph, ORR_TOP("best", m->tallies, PLACES), &m->best));
    return graph->add(graph, ORR_SUM("total", m->tallies), &m->total);
}

static orr_status count_kill(orr_runner *runner, const void *payload)
{
    const model *m = runner->model;
    const slaying *by = payload;
    int64_t kills;
    ORR_TRY(runner->graph->find(runner->graph, m->tallies, by->soul, &kills, sizeof kills, NULL));
    kills++;
    return runner->graph->put(runner->graph, m->tallies, by->soul, &kills, sizeof kills);
}

static orr_status forget_leaver(orr_runner *runner, const void *payload)
{
    const model *m = runner->model;
    const news *event = payload;
    if (event->change != ORR_SOUL_LEFT)
        return ORR_OK;
    return runner->graph->erase(runner->graph, m->tallies, event->soul);
}

static orr_status build_board(orr_compute *compute, void *frame)
{
    const model *m = compute->data;
    board *b = frame;
    ORR_TRY(ORR_GET(compute, m->best, &b->best));
    return ORR_GET(compute, m->total, &b->kills);
}

ORR_PROGRAM(program, .model_bytes = sizeof(model), .frame_type = &board_type,
            .intents = ORR_TABLE(orr_intent_info,
                                 ORR_INTENT(count_kill, &slaying_type, .event = "horde.slain"),
                                 ORR_INTENT(forget_leaver, &news_type, .event = "flow.soul")),
            .build = build, .frame = build_board);

typedef struct scoreboard_self {
    const orr_adaptive *adaptive;
} scoreboard_self;

static orr_status attach(orr_context *orr)
{
    const scoreboard_self *self = orr->self;
    return self->adaptive->attach(self->adaptive, &program, NULL, NULL);
}

ORR_PLUGIN(.name = "scoreboard", .help = "Ranks the players by their kills.",
           .self_bytes = sizeof(scoreboard_self),
           .needs = ORR_TABLE(orr_need, ORR_NEED(scoreboard_self, adaptive, ORR_ADAPTIVE_ID)),
           .attach = attach);
