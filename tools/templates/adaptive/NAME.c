/* An adaptive program. Edit it and run `make`: a server started with --dev takes it between two
 * frames, and the scores go on. */
#include <orrery/api/adaptive.h>
#include <orrery/plugin.h>

#include <inttypes.h>

typedef struct goal {
    uint64_t player;
} goal;

ORR_TYPE(goal_type, goal, ORR_FIELD(goal, player, ORR_U64));

/* The frame. It is built again only when something that it is made from has changed. */
typedef struct board {
    uint64_t leader;
    int64_t goals;
} board;

ORR_TYPE(board_type, board, ORR_FIELD(board, leader, ORR_U64, .flags = ORR_GAUGE),
         ORR_FIELD(board, goals, ORR_I64, .flags = ORR_COUNTER, .help = "Of all players."));

/* The handles of the nodes. Each build makes its own; the kernel keeps the values of the roots. */
typedef struct model {
    orr_node scores;
    orr_node best;
    orr_node goals;
    uint64_t announced; /* only for the log, as a swap clears it */
} model;

static orr_status score(orr_runner *runner, const void *payload)
{
    const model *m = runner->model;
    const uint64_t player = ((const goal *)payload)->player;
    int64_t goals;
    ORR_TRY(runner->graph->find(runner->graph, m->scores, player, &goals, sizeof goals, NULL));
    goals++;
    return runner->graph->put(runner->graph, m->scores, player, &goals, sizeof goals);
}

static orr_status update(orr_runner *runner, const orr_game_time *time)
{
    (void)time;
    const goal lucky = {.player = 1 + runner->orr->random(runner->orr, 4)};
    return runner->post(runner, "score", &lucky, sizeof lucky);
}

static orr_status build_board(orr_compute *compute, void *frame)
{
    const model *m = compute->data;
    board *b = frame;
    orr_ranked best;
    ORR_TRY(ORR_GET(compute, m->best, &best));
    b->leader = best.key;
    return ORR_GET(compute, m->goals, &b->goals);
}

static orr_status announce(void *user, const orr_game_time *time, const void *frame)
{
    (void)time;
    const orr_runner *runner = user;
    model *m = runner->model;
    const board *b = frame;
    if (b->leader != m->announced)
        runner->orr->log(runner->orr, ORR_LOG_INFO, "Player %" PRIu64 " leads.", b->leader);
    m->announced = b->leader;
    return ORR_OK;
}

static orr_status build(orr_runner *runner)
{
    model *m = runner->model;
    orr_graph *graph = runner->graph;
    ORR_TRY(graph->add(graph, ORR_MAP("scores"), &m->scores));
    ORR_TRY(graph->add(graph, ORR_TOP("best", m->scores, 1), &m->best));
    ORR_TRY(graph->add(graph, ORR_SUM("goals", m->scores), &m->goals));
    return runner->observe(runner, announce, NULL, runner);
}

ORR_PROGRAM(program, .model_bytes = sizeof(model), .frame_type = &board_type,
            .intents = ORR_TABLE(orr_intent_info, ORR_INTENT(score, &goal_type)),
            .step_ns = 200 * ORR_MILLISECOND, .build = build, .update = update,
            .frame = build_board);

/* In place of globals. The kernel fills it in from the tables at the end. */
typedef struct host {
    const orr_adaptive *adaptive;
} host;

static orr_status attach(orr_context *orr)
{
    const host *self = orr->self;
    return self->adaptive->attach(self->adaptive, &program, NULL, NULL);
}

ORR_PLUGIN(.name = "@NAME@", .help = "Four players score at random, and the best one leads.",
           .self_bytes = sizeof(host),
           .needs = ORR_TABLE(orr_need, ORR_NEED(host, adaptive, ORR_ADAPTIVE_ID)),
           .attach = attach);
