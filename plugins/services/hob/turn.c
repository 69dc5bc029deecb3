#include "turn.h"

#include "move.h"

#include <string.h>

/* A piece's columns stay in the first-level cache between its moves and its positions. */
#define PIECE_ROWS 2048

/* A worker takes a run of pieces at a time, so that what it fetches ahead is its own. */
#define MOST_RUNS 64

/* A longer turn would overflow a wait, so hobs walk no more than this in one. */
#define LONGEST_TURN_NS (1000 * ORR_SECOND)

/* Whatever the budget. It keeps one turn's stamps well within what an event may hold. */
#define MOST_MOVES_IN_A_TURN 4000000

typedef struct piece {
    hob_columns hobs;
    uint16_t count;
    hob_moves moves;
} piece;

typedef struct turn {
    orr_context *orr;
    hob_self *self;
    hob_ground ground;
    int32_t moments;
    uint32_t moves_left;
    piece *pieces;
    uint32_t piece_count;
} turn;

static int64_t to_moments(int64_t ns)
{
    return ns / ORR_SECOND * MOMENTS_PER_SECOND + ns % ORR_SECOND * MOMENTS_PER_SECOND / ORR_SECOND;
}

/* The difference of two rounded times, so that the rounding never adds up. */
static int32_t moments_of_turn(orr_context *orr)
{
    const int64_t now_ns = orr->scope_time_ns(orr, ORR_SCOPE_LEVEL);
    const int64_t delta_ns = orr->frame->delta_ns;
    const int64_t walked_ns = delta_ns < LONGEST_TURN_NS ? delta_ns : LONGEST_TURN_NS;
    return (int32_t)(to_moments(now_ns) - to_moments(now_ns - walked_ns));
}

static orr_status cut_into_pieces(turn *t)
{
    orr_selection tables;
    ORR_TRY(t->self->world->select(t->self->world, t->self->walkers, &tables));
    size_t count = 0;
    for (uint32_t i = 0; i < tables.count; i++)
        count += (tables.batches[i].count + PIECE_ROWS - 1) / PIECE_ROWS;
    t->pieces = t->orr->scratch(t->orr, count * sizeof *t->pieces);
    if (!t->pieces)
        return ORR_NO_MEMORY;

    for (const orr_batch *table = tables.batches; table < tables.batches + tables.count; table++) {
        const hob_columns all = hob_columns_of(table->entities, table->columns);
        uint16_t *due = t->orr->scratch(t->orr, table->count * sizeof *due);
        if (!due)
            return ORR_NO_MEMORY;
        for (uint32_t first = 0; first < table->count; first += PIECE_ROWS) {
            const uint32_t rest = table->count - first;
            t->pieces[t->piece_count++] = (piece){
                .hobs = hob_columns_from(&all, first),
                .count = (uint16_t)(rest < PIECE_ROWS ? rest : PIECE_ROWS),
                .moves.rows = due + first,
            };
        }
    }
    return ORR_OK;
}

static void count_down_pieces(void *data, uint32_t run, uint32_t begin, uint32_t end)
{
    (void)run;
    const turn *t = data;
    for (piece *p = t->pieces + begin; p < t->pieces + end; p++)
        p->moves.count =
            t->self->sweeps.count_down(p->hobs.wait, p->count, t->moments, p->moves.rows);
}

static void move_pieces(void *data, uint32_t run, uint32_t begin, uint32_t end)
{
    (void)run;
    const turn *t = data;
    for (piece *p = t->pieces + begin; p < t->pieces + end; p++) {
        move_crowd(&t->ground, &p->hobs, &p->moves);
        t->self->sweeps.place(&p->hobs, p->count);
    }
}

static uint32_t take_moves(turn *t, uint32_t wanted)
{
    const uint32_t granted =
        t->orr->take_budget(t->orr, wanted < t->moves_left ? wanted : t->moves_left);
    t->moves_left -= granted;
    return granted;
}

static orr_status enqueue(const turn *t, const hob_columns *hobs, const uint16_t *rows,
                          uint32_t count)
{
    const orr_block *backlog = t->self->backlog;
    ORR_TRY(t->orr->resize(t->orr, backlog, backlog->count + count));
    orr_entity *tail = (orr_entity *)backlog->rows + backlog->count - count;
    for (uint32_t i = 0; i < count; i++) {
        tail[i] = hobs->entity[rows[i]];
        hobs->wait[rows[i]] = WAIT_QUEUED;
    }
    return ORR_OK;
}

/* A hob that waited sets out now, and does not make up the time. One that has lost its position
 * meanwhile moves when it has one again. */
static orr_status move_queued(const turn *t, orr_entity entity)
{
    const orr_world *world = t->self->world;
    void *fields[HOB_WALKER_TERMS];
    if (world->get(world, entity, t->self->waits, fields) != ORR_OK ||
        *(int32_t *)fields[0] != WAIT_QUEUED)
        return ORR_OK;
    *(int32_t *)fields[0] = 0;
    if (world->get(world, entity, t->self->walkers, fields) != ORR_OK)
        return ORR_OK;
    const hob_columns hob = hob_columns_of(&entity, fields);
    return move_hob(t->orr, &t->ground, &hob);
}

static orr_status flush_backlog(turn *t)
{
    const hob_self *self = t->self;
    orr_entity *waiting = self->backlog->rows;
    uint32_t *head = &self->queue->head;
    const uint32_t granted = take_moves(t, self->backlog->count - *head);
    for (const uint32_t end = *head + granted; *head < end; ++*head)
        ORR_TRY(move_queued(t, waiting[*head]));

    const uint32_t rest = self->backlog->count - *head;
    if (*head <= rest)
        return ORR_OK;
    memcpy(waiting, waiting + *head, rest * sizeof *waiting);
    *head = 0;
    return t->orr->resize(t->orr, self->backlog, rest);
}

/* Shares out the budget in the order of the rows, and gives each piece room for its stamps. */
static orr_status grant_moves(turn *t)
{
    size_t total = 0;
    for (piece *p = t->pieces; p < t->pieces + t->piece_count; p++) {
        const uint32_t due = p->moves.count;
        p->moves.count = take_moves(t, due);
        if (p->moves.count < due)
            ORR_TRY(enqueue(t, &p->hobs, p->moves.rows + p->moves.count, due - p->moves.count));
        total += p->moves.count;
    }
    orr_hob_event *stamps = t->orr->scratch(t->orr, total * sizeof *stamps);
    if (!stamps)
        return ORR_NO_MEMORY;
    for (piece *p = t->pieces; p < t->pieces + t->piece_count; p++) {
        p->moves.stamps = stamps;
        stamps += p->moves.count;
    }
    return ORR_OK;
}

/* The first move has been granted. In a long frame a hob makes more, each out of the budget. */
static orr_status move_alone(turn *t, const hob_columns *hob)
{
    do
        ORR_TRY(move_hob(t->orr, &t->ground, hob));
    while (*hob->wait <= 0 && take_moves(t, 1));
    hob_place(hob, 0);
    return *hob->wait <= 0 ? enqueue(t, hob, &(uint16_t){0}, 1) : ORR_OK;
}

static orr_status finish_piece(turn *t, const piece *p)
{
    const hob_moves *moves = &p->moves;
    t->self->totals->steps += moves->stamp_count;
    t->self->totals->diagonal_steps += moves->diagonal_count;
    ORR_TRY(t->orr->emit(t->orr, t->self->step, moves->stamps, moves->stamp_count));
    for (uint32_t i = 0; i < moves->count; i++) {
        const hob_columns hob = hob_columns_from(&p->hobs, moves->rows[i]);
        ORR_TRY(move_alone(t, &hob));
    }
    return ORR_OK;
}

orr_status hob_take_turn(orr_context *orr)
{
    turn t = {.orr = orr,
              .self = orr->self,
              .moments = moments_of_turn(orr),
              .moves_left = MOST_MOVES_IN_A_TURN};
    const orr_jobs *jobs = t.self->jobs;
    ORR_TRY(hob_ground_gather(orr, &t.ground));
    ORR_TRY(cut_into_pieces(&t));
    const uint32_t run = t.piece_count / MOST_RUNS + 1;
    ORR_TRY(jobs->parallel_for(jobs, t.piece_count, run, count_down_pieces, &t));
    ORR_TRY(flush_backlog(&t));
    ORR_TRY(grant_moves(&t));
    ORR_TRY(jobs->parallel_for(jobs, t.piece_count, run, move_pieces, &t));
    for (uint32_t i = 0; i < t.piece_count; i++)
        ORR_TRY(finish_piece(&t, &t.pieces[i]));
    return ORR_OK;
}
