#include "step.h"

#include "companion.h"
#include "hosting.h"
#include "monotonic.h"
#include "read.h"
#include "write.h"

static int64_t begin_stage(const runner *r)
{
    return r->profiler ? monotonic_ns() : 0;
}

/* Gives the beginning of the next, which leaves out the profiler's own time. */
static int64_t end_stage(const runner *r, orr_step_stage stage, int64_t began_ns)
{
    if (r->profiler)
        r->profiler(r->view.context, stage, monotonic_ns() - began_ns);
    return begin_stage(r);
}

orr_game_time step_time(const runner *r)
{
    return *(const orr_game_time *)node_value(graph_node_for(r->graph, r->view.time));
}

static orr_status run_intent(runner *r, const routine *intent, const void *payload)
{
    TRY_WITHIN(r->view.orr,
               intent->intent.function(&r->view, intent->payload.bytes ? payload : NULL),
               "intent \"%s\"", intent->name);
    return ORR_OK;
}

static orr_status run_letter(runner *r, const letter *item)
{
    if (item->route == ROUTE_OUTCOME)
        return task_conclude(r, item);
    return run_intent(r, &r->intents.items[item->target], letter_payload(item));
}

/* What they post to the same lane waits for the next step. */
static orr_status run_waiting(runner *r, lane *l)
{
    const buffer *letters = lane_take(l);
    EACH_LETTER (item, letters)
        ORR_TRY(run_letter(r, item));
    return ORR_OK;
}

static orr_status run_events(runner *r)
{
    orr_context *orr = r->view.orr;
    for (uint32_t i = 0; r->hosting && i < r->intents.count; i++) {
        orr_events events = {0};
        if (r->hosting->readers[i])
            ORR_TRY(orr->read(orr, r->hosting->readers[i], &events));
        for (size_t row = 0; row < events.count; row++)
            ORR_TRY(run_intent(r, &r->intents.items[i],
                               (const char *)events.rows + row * events.stride));
    }
    return ORR_OK;
}

static orr_status refuse_chain(const runner *r, const letter *last)
{
    const routine_table *table = last->route == ROUTE_OUTCOME ? &r->tasks : &r->intents;
    return FAIL(r->view.orr, ORR_LIMIT,
                "intents have posted more than %d others in one drain, the last by \"%s\"; use "
                "`post_next` for work that goes on",
                MAX_CHAINED_INTENTS, table->items[last->target].name);
}

static orr_status drain_intents(runner *r)
{
    r->chained = 0;
    for (uint64_t done = 0;;) {
        const uint32_t chained = r->chained;
        const buffer *letters = lane_take(&r->posted);
        EACH_LETTER (item, letters) {
            ORR_TRY(run_letter(r, item));
            if (r->chained > MAX_CHAINED_INTENTS)
                return refuse_chain(r, item);
            done++;
        }
        /* Other threads that never let up are not the program's fault. The rest of theirs waits. */
        if (!letters->used || (r->chained == chained && done > MAX_CHAINED_INTENTS))
            return ORR_OK;
    }
}

static orr_status begin_program(runner *r)
{
    runner_progress(r)->has_begun = true;
    if (r->program.init)
        TRY_WITHIN(r->view.orr, r->program.init(&r->view), "init");
    return drain_intents(r);
}

static orr_status cross_boundary(runner *r)
{
    ORR_TRY(write_pump(&r->graph->view));
    ORR_TRY(run_waiting(r, &r->next_frame));
    ORR_TRY(run_waiting(r, &r->pre_step));
    ORR_TRY(run_events(r));
    return subscription_compare(r);
}

/* Gives the number of updates that a delta is worth. */
static int64_t count_fixed_steps(const runner *r, int64_t delta_ns, orr_game_time *time)
{
    const orr_program *program = &r->program;
    const int64_t counted_ns = delta_ns < program->max_frame_ns ? delta_ns : program->max_frame_ns;
    const int64_t owed_ns = runner_progress(r)->owed_ns + counted_ns;
    const int64_t due = owed_ns / program->step_ns;
    const int64_t taken = program->max_steps && due > program->max_steps ? program->max_steps : due;
    runner_progress(r)->owed_ns = owed_ns % program->step_ns;
    if (__builtin_add_overflow(time->dropped_ns,
                               delta_ns - counted_ns + (due - taken) * program->step_ns,
                               &time->dropped_ns))
        time->dropped_ns = INT64_MAX;
    return taken;
}

orr_status step_advance(runner *r, int64_t delta_ns)
{
    orr_context *orr = r->view.orr;
    ORR_TRY(runner_progress(r)->has_begun ? ORR_OK : begin_program(r));
    int64_t began_ns = begin_stage(r);
    ORR_TRY(cross_boundary(r));
    began_ns = end_stage(r, ORR_STAGE_BOUNDARY, began_ns);

    orr_game_time time = step_time(r);
    time.delta_ns = r->program.step_ns ? r->program.step_ns : delta_ns;
    for (int64_t left = r->program.step_ns ? count_fixed_steps(r, delta_ns, &time) : 1; left > 0;
         left--) {
        if (__builtin_add_overflow(time.total_ns, time.delta_ns, &time.total_ns))
            return FAIL(orr, ORR_LIMIT, "game time has reached its limit of 292 years");
        ORR_TRY(write_time(r->graph, &time));
        began_ns = end_stage(r, ORR_STAGE_TIME, began_ns);
        if (r->program.update)
            TRY_WITHIN(orr, r->program.update(&r->view, &time), "update");
        began_ns = end_stage(r, ORR_STAGE_UPDATE, began_ns);
        ORR_TRY(drain_intents(r));
        began_ns = end_stage(r, ORR_STAGE_INTENTS, began_ns);
    }
    return ORR_OK;
}

orr_status step_force(runner *r)
{
    const int64_t began_ns = begin_stage(r);
    if (node_has(graph_node_for(r->graph, r->frame_builder), NODE_STALE))
        ORR_TRY(read_get(&r->graph->view, r->frame_builder, r->frame.block->rows,
                         r->frame_shape.bytes));
    runner_progress(r)->has_frame = true;
    end_stage(r, ORR_STAGE_FORCE, began_ns);
    return ORR_OK;
}

orr_status step_notify(runner *r)
{
    const int64_t began_ns = begin_stage(r);
    const orr_game_time time = step_time(r);
    ORR_TRY(companion_notify(r, &time, r->frame.block->rows));
    end_stage(r, ORR_STAGE_OBSERVERS, began_ns);
    return ORR_OK;
}
