#include "runner.h"

#include "companion.h"
#include "hand.h"
#include "hosting.h"
#include "mail.h"
#include "nursery.h"
#include "pace.h"
#include "read.h"

#include <inttypes.h>
#include <stdlib.h>

ORR_TYPE(time_type, orr_game_time, ORR_FIELD(orr_game_time, total_ns, ORR_I64),
         ORR_FIELD(orr_game_time, delta_ns, ORR_I64),
         ORR_FIELD(orr_game_time, dropped_ns, ORR_I64, .flags = ORR_COUNTER,
                   .help = "Time that the fixed step has given up, to keep within its limits."));

ORR_TYPE(progress_type, progress, ORR_FIELD(progress, owed_ns, ORR_I64),
         ORR_FIELD(progress, tickets, ORR_U64), ORR_FIELD(progress, has_begun, ORR_BOOL),
         ORR_FIELD(progress, has_frame, ORR_BOOL));

orr_status runner_check_thread(const runner *r)
{
    if (r->hosting)
        return graph_check_thread(r->graph);
    if (runner_is_here(r) || r->is_unclaimed)
        return ORR_OK;
    return FAIL(r->view.orr, ORR_WRONG_THREAD,
                "the runner belongs to the thread that first drove it; this one can post");
}

lane *runner_lane(runner *r, route which)
{
    switch (which) {
    case ROUTE_NEXT_FRAME:
        return &r->next_frame;
    case ROUTE_PRE_STEP:
        return &r->pre_step;
    case ROUTE_INTENT:
    case ROUTE_OUTCOME:
        return &r->posted;
    case ROUTE_TASK:
        return &r->started;
    default:
        return &r->graph->posts;
    }
}

orr_status runner_send(runner *r, letter head, const void *payload)
{
    if (head.route == ROUTE_INTENT && runner_is_here(r))
        r->chained++;
    return r->hosting ? mail_post(r->hosting, head, payload)
                      : lane_push(runner_lane(r, (route)head.route), head, payload);
}

static orr_status post_to(route which, orr_runner *view, const char *intent, const void *payload,
                          uint32_t bytes)
{
    letter head = {.route = which};
    ORR_TRY(routine_address(view->orr, &runner_of(view)->intents, intent, payload, bytes, &head));
    return runner_send(runner_of(view), head, payload);
}

static orr_status post(orr_runner *view, const char *intent, const void *payload, uint32_t bytes)
{
    return post_to(ROUTE_INTENT, view, intent, payload, bytes);
}

static orr_status post_next(orr_runner *view, const char *intent, const void *payload,
                            uint32_t bytes)
{
    return post_to(ROUTE_NEXT_FRAME, view, intent, payload, bytes);
}

static orr_status post_event(orr_runner *view, const char *intent, const void *payload,
                             uint32_t bytes)
{
    return post_to(ROUTE_PRE_STEP, view, intent, payload, bytes);
}

static orr_status quit(orr_runner *view)
{
    runner *r = runner_of(view);
    if (r->hosting)
        return hosting_quit(r->hosting);
    pace_quit(hand_of(view));
    return ORR_OK;
}

static orr_status tell_should_quit(orr_runner *view, bool *should_quit)
{
    const runner *r = runner_of(view);
    *should_quit = r->should_quit || (r->hosting && r->hosting->quits_at_commit);
    return ORR_OK;
}

static orr_status tell_frame(orr_runner *view, const void **frame)
{
    const runner *r = runner_of(view);
    ORR_TRY(runner_check_thread(r));
    ORR_TRY(view->time ? graph_admit(r->graph) : ORR_OK);
    if (!view->time || !runner_progress(r)->has_frame)
        return FAIL(view->orr, ORR_CLOSED, "there is no frame before the first step");
    if (r->graph->running->node)
        return FAIL(view->orr, ORR_WRONG_PHASE,
                    "a compute cannot look at the last frame; read its nodes");
    *frame = r->frame.block->rows;
    return ORR_OK;
}

static orr_status tell_game_time(orr_runner *view, orr_game_time *time)
{
    ORR_TRY(runner_check_thread(runner_of(view)));
    *time = (orr_game_time){0};
    return view->time ? read_get(view->graph, view->time, time, sizeof *time) : ORR_OK;
}

static const orr_runner functions = {
    .size = sizeof functions,
    .post = post,
    .post_next = post_next,
    .post_event = post_event,
    .quit = quit,
    .should_quit = tell_should_quit,
    .start_task = task_start,
    .subscribe = subscription_want,
    .observe = companion_observe,
    .unobserve = companion_unobserve,
    .own = companion_own,
    .frame = tell_frame,
    .game_time = tell_game_time,
    .step = hand_step,
    .step_n = hand_step_n,
    .step_until = hand_step_until,
    .run = pace_run,
    .run_async = pace_run_async,
    .next_frame = pace_next_frame,
    .cancel = pace_cancel,
    .dispose = hand_dispose,
};

static orr_status check_fixed_step(orr_context *orr, orr_program *program)
{
    if (!program->step_ns && (program->max_steps || program->max_frame_ns))
        return FAIL(orr, ORR_INVALID,
                    ".max_steps and .max_frame_ns are for a program with a .step_ns");
    if (!program->step_ns)
        return ORR_OK;
    ORR_TRY(base_check_interval(orr, ".step_ns", program->step_ns));
    if (!program->max_frame_ns)
        program->max_frame_ns = ORR_SECOND / 4;
    ORR_TRY(base_check_interval(orr, ".max_frame_ns", program->max_frame_ns));
    if (program->max_frame_ns < program->step_ns)
        return FAIL(orr, ORR_INVALID,
                    "its longest frame, %" PRId64
                    "ns, is shorter than its step; raise .max_frame_ns",
                    program->max_frame_ns);
    return ORR_OK;
}

static orr_status take_program(runner *r, const orr_program *given)
{
    orr_context *orr = r->view.orr;
    orr_program *program = &r->program;
    if (!given || !given->size)
        return FAIL(orr, ORR_INVALID, "it is null, or has no size; define it with ORR_PROGRAM");
    provider_copy_sized(program, sizeof *program, given);
    if (program->model_bytes > MAX_MODEL_BYTES)
        return FAIL(orr, ORR_LIMIT, "its model has more than %d MiB", MAX_MODEL_BYTES >> 20);
    if (program->frame_type && !program->frame)
        return FAIL(orr, ORR_INVALID, "it has a .frame_type, and no .frame to build one");
    ORR_TRY(check_fixed_step(orr, program));
    TRY_WITHIN(orr,
               shape_of_node(orr, &(orr_node_info){.type = program->frame_type}, &r->frame_shape),
               "its .frame_type");
    ORR_TRY(routine_take_intents(orr, program->intents, &r->intents));
    return routine_take_tasks(orr, program->tasks, &r->tasks);
}

orr_status runner_init(runner *r, const orr_adaptive *adaptive, const orr_program *program,
                       const orr_runner_options *given)
{
    orr_context *orr = adaptive->slot.caller;
    orr_runner_options options;
    provider_copy_sized(&options, sizeof options, given);
    r->view = functions;
    r->view.orr = orr;
    r->view.width = options.width ? options.width : 800;
    r->view.height = options.height ? options.height : 600;
    r->view.context = options.context || !r->hosting ? options.context : orr->self;
    r->profiler = options.profiler;
    r->is_unclaimed = !r->hosting;
    r->loan = service_of(adaptive)->loan;
    r->serial = loan_take(r->loan);
    lane_init(&r->next_frame, orr, !r->hosting);
    lane_init(&r->pre_step, orr, !r->hosting);
    lane_init(&r->posted, orr, !r->hosting);
    lane_init(&r->started, orr, false);
    task_init(&r->pool);
    if (given && !given->size)
        return FAIL(orr, ORR_INVALID, "set the size of the orr_runner_options before the call");
    TRY_WITHIN(orr, take_program(r, program), "the program");
    return ORR_OK;
}

/* A number lies within its node. So a builder that fills a struct, in a program that has forgotten
 * the type, would overwrite the node's edges, and the crash would come later and elsewhere. */
static orr_status build_number(orr_compute *compute, void *value)
{
    const runner *r = graph_of(compute->graph)->runner;
    int64_t room[512] = {0};
    ORR_TRY(r->program.frame ? r->program.frame(compute, room) : ORR_OK);
    /* All but the first are zero, if the second is and each equals the next. */
    if (room[1] || memcmp(room + 1, room + 2, sizeof room - 2 * sizeof *room) != 0)
        return FAIL(r->view.orr, ORR_INVALID,
                    "it has filled in more than an int64_t, so the program needs a .frame_type");
    *(int64_t *)value = room[0];
    return ORR_OK;
}

/* Both are written in Aggregation. */
static orr_status make_store(const runner *r, store *s, const char *name, const orr_type *type)
{
    store_init(s, r->view.orr, type->row_bytes);
    if (!r->hosting)
        return store_resize(s, 1);
    return hosting_keep(r->hosting, s,
                        (orr_block_info){.name = name,
                                         .layout = ORR_LAYOUT_SINGLE,
                                         .type = type,
                                         .state_class = ORR_CLASS_DERIVED});
}

static orr_status add_own_parts(runner *r)
{
    const orr_program *program = &r->program;
    orr_graph *nodes = &r->graph->view;
    row_type number = {0};
    row_type_add(&number, "value", r->frame_shape);
    ORR_TRY(make_store(r, &r->progress, "runner", &progress_type));
    ORR_TRY(make_store(r, &r->frame, "frame",
                       program->frame_type ? program->frame_type : &number.type));
    ORR_TRY(nursery_add(nodes, ORR_ROOT("time", .type = &time_type), &r->view.time));
    r->graph->time = r->view.time;
    ORR_TRY(nursery_add(nodes,
                        ORR_COMPUTED("frame", program->frame_type ? program->frame : build_number,
                                     .type = program->frame_type),
                        &r->frame_builder));
    return subscription_add_projection(r);
}

orr_status runner_build(runner *r)
{
    orr_context *orr = r->view.orr;
    ORR_TRY(base_grow(orr, &r->view.model, 0, r->program.model_bytes));
    ORR_TRY(graph_create(orr, r->view.model, r->hosting, r->serial, &r->graph));
    graph *g = r->graph;
    g->runner = r;
    r->view.graph = &g->view;
    ORR_TRY(add_own_parts(r));

    const void *open_to = graph_open_to(g, NULL);
    g->barred = "`build`";
    const orr_status status = r->program.build ? r->program.build(&r->view) : ORR_OK;
    g->barred = NULL;
    graph_open_to(g, open_to);
    TRY_WITHIN(orr, status, "build");
    return ORR_OK;
}

void runner_let_go(runner *r)
{
    task_stop_all(&r->pool);
    subscription_detach_all(r);
    companion_dispose_all(r);
    graph_free(r->graph);
    r->graph = NULL;
}

void runner_finish(runner *r)
{
    task_free(&r->pool);
    subscription_free(&r->subscriptions);
    lane_free(&r->next_frame);
    lane_free(&r->pre_step);
    lane_free(&r->posted);
    lane_free(&r->started);
    store_free(&r->progress);
    store_free(&r->frame);
    free(r->observers.items);
    free(r->disposables.items);
    free(r->intents.items);
    free(r->tasks.items);
    free(r->view.model);
    loan_return(r->loan);
}
