/* The runner, as far as it is the same whoever drives it: hand.c, or hosting.c for the kernel. */
#ifndef ADAPTIVE_RUNNER_H
#define ADAPTIVE_RUNNER_H

#include "graph.h"
#include "routine.h"
#include "subscription.h"
#include "task.h"

/* What the runner itself remembers from step to step. */
typedef struct progress {
    int64_t owed_ns;  /* less than one fixed step */
    uint64_t tickets; /* tasks that have been started */
    bool has_begun;
    bool has_frame;
} progress;

typedef struct runner {
    orr_runner view;
    orr_program program;
    void (*profiler)(void *context, orr_step_stage stage, int64_t spent_ns);
    routine_table intents;
    routine_table tasks;
    shape frame_shape;
    loan *loan;
    uint32_t serial;

    struct hosting *hosting;      /* null if it is driven by hand */
    _Atomic(const void *) thread; /* the graph's; for a hosted one, only during its turns */
    atomic_bool is_unclaimed;     /* it is to be driven by hand, and has not been yet */
    atomic_bool should_quit;

    graph *graph;
    orr_node frame_builder;
    store progress;
    store frame; /* the one that was last forced */

    lane next_frame;
    lane pre_step;
    lane posted;      /* intents, and tasks' outcomes */
    uint32_t chained; /* what the graph's thread has posted to that during the drain */
    lane started;     /* tasks whose outcomes have yet to run */

    subscription_table subscriptions;
    task_pool pool;
    buffer observers; /* these four are companion.c's */
    buffer disposables;
    bool is_calling_observers;
    bool is_ending;
} runner;

/* For a runner that is all zeroes but for any `hosting`. Whatever it answers, `runner_finish` is
 * due. */
orr_status runner_init(runner *r, const orr_adaptive *adaptive, const orr_program *program,
                       const orr_runner_options *given);

/* Makes the model and the graph, on the graph's thread, and runs `build`. */
orr_status runner_build(runner *r);

/* The two halves of the end. The first runs the program's code, and is for the graph's thread. */
void runner_let_go(runner *r);
void runner_finish(runner *r);

static inline runner *runner_of(orr_runner *view)
{
    return (runner *)view;
}

static inline progress *runner_progress(const runner *r)
{
    return r->progress.block->rows;
}

static inline bool runner_is_here(const runner *r)
{
    return atomic_load_explicit(&r->thread, memory_order_relaxed) == this_thread();
}

/* One that is still unclaimed is any thread's. */
orr_status runner_check_thread(const runner *r);

/* Where letters of that route wait. */
lane *runner_lane(runner *r, route which);

/* Any thread. */
orr_status runner_send(runner *r, letter head, const void *payload);

#endif
