/* Adaptive programs, and the runner that steps them. A program keeps its state in the roots of a
 * graph (graph.h), changes them in `update` and in intents, and derives a frame from them.
 *
 * A runner is driven by hand, or by the kernel's frames. Its functions are for its graph's thread
 * unless they say otherwise. A callback that fails, fails the step, and that step is the last. */
#ifndef ORRERY_API_ADAPTIVE_H
#define ORRERY_API_ADAPTIVE_H

#include "graph.h"

#define ORR_ADAPTIVE_ID "adaptive/1"

typedef struct orr_runner orr_runner;

/* The value of the time root. */
typedef struct orr_game_time {
    int64_t total_ns;
    int64_t delta_ns;   /* of the latest update */
    int64_t dropped_ns; /* all that a fixed step has given up, to keep within its limits */
} orr_game_time;

/* Work that can be posted. Payloads hold no string or list. */
typedef struct orr_intent_info {
    uint32_t size;
    const char *name;
    orr_status (*function)(orr_runner *runner, const void *payload);
    const orr_type *payload; /* null: it takes none */

    /* Where the kernel drives the program: a plugin's event, as in "hob.arrived". Each of its rows
     * is run in the pre-step lane, with its fields bound by name. */
    const char *event;
    uint32_t flags; /* for that: ORR_OPTIONAL */
} orr_intent_info;

/* ORR_INTENT(score, &goal_type), or ORR_INTENT(arrive, &who_type, .event = "hob.arrived") */
#define ORR_INTENT(intent_function, ...)                                                           \
    {                                                                                              \
        .size = sizeof(orr_intent_info), .name = #intent_function, .function = (intent_function),  \
        .payload = __VA_ARGS__                                                                     \
    }

/* What a task is given. It has no graph, and no model. */
typedef struct orr_task orr_task;
struct orr_task {
    uint32_t size;
    orr_context *orr; /* for `fail` and `log` */
    void *context;    /* the runner's */
    const void *argument;

    /* True once the runner is waiting for the task to end, and will drop its outcome. */
    bool (*is_cancelled)(const orr_task *task);
};

typedef struct orr_task_outcome {
    uint32_t size;
    orr_status status;
    const char *error; /* "" after a success */
    const void *argument;
    const void *result; /* null after a failure */
} orr_task_outcome;

/* Work for another thread. Where the kernel drives the program, a task that has not ended is state:
 * a swap or a recovery cancels it, waits for it, and begins it again. */
typedef struct orr_task_info {
    uint32_t size;
    const char *name;
    orr_status (*work)(const orr_task *task, void *result);
    orr_status (*done)(orr_runner *runner, const orr_task_outcome *outcome); /* runs as an intent */
    const orr_type *argument; /* either may be null */
    const orr_type *result;
} orr_task_info;

/* ORR_TASK(load_skin, wear_skin, .argument = &who_type, .result = &skin_type) */
#define ORR_TASK(work_function, ...)                                                               \
    {                                                                                              \
        .size = sizeof(orr_task_info), .name = #work_function, .work = (work_function),            \
        .done = __VA_ARGS__                                                                        \
    }

/* A source of outside events, which it sends with `post_event` from any thread. Its two functions
 * may read the graph, and not write it. */
typedef struct orr_subscription {
    uint32_t size;
    const char *key; /* 1 to 63 bytes */
    orr_status (*attach)(orr_runner *runner, const char *key, uint64_t argument, void **handle);
    void (*detach)(void *handle); /* it posts nothing once this has returned; may be null */
    uint64_t argument;
} orr_subscription;

/* ORR_SUBSCRIPTION("keyboard", open_keyboard, close_keyboard) */
#define ORR_SUBSCRIPTION(text, attach_function, ...)                                               \
    (&(const orr_subscription){.size = sizeof(orr_subscription),                                   \
                               .key = (text),                                                      \
                               .attach = (attach_function),                                        \
                               .detach = __VA_ARGS__})

/* Every member is optional. The tables and the types must last as long as the runner. */
typedef struct orr_program {
    uint32_t size;
    uint32_t model_bytes; /* of a struct for the handles of its nodes, which starts as zeroes */
    const orr_type *frame_type; /* null: the frame is an int64_t */
    const orr_intent_info *intents;
    const orr_task_info *tasks;

    /* A fixed step: each step's delta becomes any number of updates of exactly `step_ns`. */
    int64_t step_ns;
    uint32_t max_steps;   /* in one step; 0 is as many as fit */
    int64_t max_frame_ns; /* the longest delta that counts; 0 is 0.25 s */

    /* Once for each model, so on every swap: adds nodes, observers and disposables. It reads and
     * writes no node. Each root, and each computed node with an `equal`, is state: it is added
     * here, and its name is what it is kept under. */
    orr_status (*build)(orr_runner *runner);

    /* Once, in the first step, and never on a swap. */
    orr_status (*init)(orr_runner *runner);

    orr_status (*update)(orr_runner *runner, const orr_game_time *time);

    /* The frame builder: a computed node, whose value is of `frame_type`. */
    orr_compute_function *frame;

    /* A computed node too. It calls `subscribe` for each subscription that there is to be. */
    orr_status (*subscriptions)(orr_runner *runner, orr_compute *compute);
} orr_program;

/* Defines `variable`: ORR_PROGRAM(program, .model_bytes = sizeof(model), .build = build); */
#define ORR_PROGRAM(variable, ...) ORR_DEFINE(orr_program, variable, __VA_ARGS__)

/* Is shown a step's frame, which lasts for the call. It may read the graph, and post. */
typedef orr_status orr_frame_observer(void *user, const orr_game_time *time, const void *frame);

/* The stages of a step. The middle three are taken once for each fixed step. */
typedef uint32_t orr_step_stage;
enum {
    ORR_STAGE_BOUNDARY = 1, /* root posts, the next-frame lane, the pre-step lane, subscriptions */
    ORR_STAGE_TIME = 2,
    ORR_STAGE_UPDATE = 3,
    ORR_STAGE_INTENTS = 4,
    ORR_STAGE_FORCE = 5,
    ORR_STAGE_OBSERVERS = 6,
};

typedef struct orr_runner_options {
    uint32_t size;
    uint32_t width;  /* 0 is 800 */
    uint32_t height; /* 0 is 600 */
    void *context;   /* where the kernel drives the program, null is the plugin's `self` */

    /* Is told of each stage as it ends. Without it, nothing is timed. */
    void (*profiler)(void *context, orr_step_stage stage, int64_t spent_ns);
} orr_runner_options;

struct orr_runner {
    uint32_t size;
    uint32_t width;
    uint32_t height;
    void *context;
    orr_context *orr; /* of whoever asked for the runner */

    /* These three are there from `build` on. Under `run_async`, another thread may look at them
     * once it has had a frame, or if the game thread started it. */
    void *model;
    orr_graph *graph;
    orr_node time; /* a root that only the runner writes */

    /* Posting an intent, by name, with a copy of its payload. Any thread. */

    /* For the next drain of intents: the one in progress, the one after the next update, or the one
     * after `init`. */
    orr_status (*post)(orr_runner *runner, const char *intent, const void *payload, uint32_t bytes);

    /* For the next-frame lane, at the next boundary to begin. */
    orr_status (*post_next)(orr_runner *runner, const char *intent, const void *payload,
                            uint32_t bytes);

    /* For the pre-step lane, which follows that. It is for subscriptions, and other input. */
    orr_status (*post_event)(orr_runner *runner, const char *intent, const void *payload,
                             uint32_t bytes);

    /* Asks to exit: a run ends after the step in progress, and so does a kernel that drives the
     * program. It is never taken back, and does not stop the three that step. Any thread, and
     * `should_quit` too. */
    orr_status (*quit)(orr_runner *runner);
    orr_status (*should_quit)(orr_runner *runner, bool *should_quit);

    /* From `init`, `update` or an intent: begins a task, by name, once the step has succeeded. By
     * hand it may also come between two steps, and then belongs to the second. */
    orr_status (*start_task)(orr_runner *runner, const char *task, const void *argument,
                             uint32_t bytes);

    /* Only in the program's `subscriptions`. A key that is attached already is left as it is. */
    orr_status (*subscribe)(orr_runner *runner, const orr_subscription *subscription);

    /* Observers are called in the order of adding. `dispose`, which may be null, is called as the
     * observer is removed, or as the runner ends. By hand, these three may precede the first step.
     * Where the kernel drives the program, only `build` may add. */
    orr_status (*observe)(orr_runner *runner, orr_frame_observer *observer,
                          void (*dispose)(void *user), void *user);
    orr_status (*unobserve)(orr_runner *runner, orr_frame_observer *observer, void *user);

    /* Adds a disposable. They are disposed of as the runner ends, the latest first. */
    orr_status (*own)(orr_runner *runner, void (*dispose)(void *user), void *user);

    /* The frame that was last forced, until the next step. ORR_CLOSED before there is one. */
    orr_status (*frame)(orr_runner *runner, const void **frame);

    orr_status (*game_time)(orr_runner *runner, orr_game_time *time);

    /* The rest is for a runner that is driven by hand, and not for its own callbacks. The first
     * call makes the graph, on its thread. It also settles which of three ways the runner is
     * driven: by the steps, by `run` or by `run_async`. The other two then answer ORR_REFUSED. */

    /* A delta is at most 1 h, and a negative one is zero. `frame` may be null. */
    orr_status (*step)(orr_runner *runner, int64_t delta_ns, const void **frame);
    orr_status (*step_n)(orr_runner *runner, uint32_t count, int64_t delta_ns, const void **frame);

    /* Steps until `predicate` holds of a frame, or for `max_frames`, where 0 is 10,000. */
    orr_status (*step_until)(orr_runner *runner, bool (*predicate)(void *user, const void *frame),
                             void *user, int64_t delta_ns, uint32_t max_frames, bool *is_met);

    /* Steps by `interval_ns`, once in each, until `quit`, `cancel` or a failure. `on_frame`, which
     * may be null, comes between steps: it may write the graph, and its failure ends only the run.
     */
    orr_status (*run)(orr_runner *runner, int64_t interval_ns, orr_frame_observer *on_frame,
                      void *user);

    /* The same on a game thread of the runner's own, and returns at once. That thread waits while
     * `queue_frames` frames are unread; 0 is 8. ORR_REFUSED while an earlier run goes on. */
    orr_status (*run_async)(orr_runner *runner, int64_t interval_ns, uint32_t queue_frames);

    /* Waits for the next frame of `run_async`, and copies it. After the last, it answers the game
     * thread's failure, or else ORR_CLOSED. The first thread to call it is the run's one consumer,
     * and others get ORR_REFUSED. `time` may be null. */
    orr_status (*next_frame)(orr_runner *runner, orr_game_time *time, void *frame, uint32_t bytes);

    /* Ends the run after the step in progress; or, if there is no run, the next one before its
     * first step. A `run_async` lasts until `next_frame` has told of its end. Any thread, callbacks
     * included. */
    orr_status (*cancel)(orr_runner *runner);

    /* Ends tasks, detaches subscriptions, disposes of disposables and then of observers, and frees
     * the runner. It is for the graph's thread, so call it before that ends. After `run_async` the
     * game thread does that work, and the call is for any other but a task's. No call may follow
     * it, so stop a consumer on another thread first, with `cancel`. */
    orr_status (*dispose)(orr_runner *runner);
};

typedef struct orr_adaptive orr_adaptive;
struct orr_adaptive {
    orr_slot slot;

    /* In `attach`, of a plugin with an ORR_NEED of this interface: builds the program, and has the
     * kernel's frames drive it while the plugin's scope is open. Its state is the plugin's own. The
     * runner lasts until `detach`. `options` and `runner` may be null. */
    orr_status (*attach)(const orr_adaptive *adaptive, const orr_program *program,
                         const orr_runner_options *options, orr_runner **runner);

    /* The runner that a plugin has attached, until the caller's callback returns. */
    orr_status (*find)(const orr_adaptive *adaptive, const char *plugin, orr_runner **runner);

    /* These two are for any thread, while `adaptive` is not being swapped. What they make is
     * outside the kernel's state, and goes on with the build that made it. Dispose of it before the
     * kernel is destroyed; in a plugin, by `detach`. */

    /* A runner to drive by hand. `options` may be null. */
    orr_status (*create_runner)(const orr_adaptive *adaptive, const orr_program *program,
                                const orr_runner_options *options, orr_runner **runner);

    /* A graph alone, for this thread. Its computes are handed `data`. */
    orr_status (*create_graph)(const orr_adaptive *adaptive, void *data, orr_graph **graph);
};

#endif
