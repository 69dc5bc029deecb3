/* For ThreadSanitizer: while the kernel's frames drive a program, its subscriptions' threads post
 * to every lane, its tasks end, and adaptive.so is swapped. No post is lost, doubled or overtaken.
 */
#include <orrery/api/adaptive.h>
#include <orrery/changes.h>
#include <orrery/host.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    LANES = 3, /* of intents, with a thread for each */
    POSTS = 2000,
    TASKS = 200,
    DEADLINE_SECONDS = 120,
};

typedef struct note {
    int64_t lane;
    int64_t number;
} note;

ORR_TYPE(note_type, note, ORR_FIELD(note, lane, ORR_I64), ORR_FIELD(note, number, ORR_I64));

/* It outlasts each subscription, which goes on from where the last one stopped. */
typedef struct source {
    orr_runner *runner;
    pthread_t thread;
    atomic_bool is_stopping;
    note next;
} source;

typedef struct game {
    const orr_adaptive *adaptive;
} game;

static source sources[LANES];
static orr_node latest; /* a map, from each lane to the number of its latest note */
static orr_node keys;   /* a set, which the threads fill */
static orr_node key_count;
static int64_t notes_taken, tasks_started, tasks_done, keys_seen;

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "%s: %s\n", what, orr_last_error());
    exit(1);
}

static void *keep_posting(void *data)
{
    source *s = data;
    orr_runner *runner = s->runner;
    orr_graph *graph = runner->graph;
    const int64_t lane = s->next.lane;
    while (s->next.number < POSTS && !s->is_stopping) {
        const uint64_t key = (uint64_t)(lane * POSTS + s->next.number++);
        const orr_status status =
            (lane == 0   ? runner->post
             : lane == 1 ? runner->post_next
                         : runner->post_event)(runner, "take", &s->next, sizeof s->next);
        require(status == ORR_OK && graph->post_put(graph, keys, key, NULL, 0) == ORR_OK, "a post");
        require(graph->get(graph, key_count, &(int64_t){0}, 8) == ORR_WRONG_THREAD, "a read");
        require(runner->should_quit(runner, &(bool){0}) == ORR_OK, "should_quit");
        if (key % 16 == 0)
            usleep(500);
    }
    return NULL;
}

static orr_status open_source(orr_runner *runner, const char *key, uint64_t lane, void **handle)
{
    source *s = *handle = &sources[lane];
    s->runner = runner;
    s->next.lane = (int64_t)lane;
    s->is_stopping = false;
    require(pthread_create(&s->thread, NULL, keep_posting, s) == 0, key);
    return ORR_OK;
}

static void close_source(void *handle)
{
    source *s = handle;
    s->is_stopping = true;
    pthread_join(s->thread, NULL);
}

static orr_status project(orr_runner *runner, orr_compute *compute)
{
    (void)compute;
    static const char *const names[LANES] = {"post", "post_next", "post_event"};
    for (uint64_t lane = 0; lane < LANES; lane++)
        ORR_TRY(runner->subscribe(
            runner, ORR_SUBSCRIPTION(names[lane], open_source, close_source, .argument = lane)));
    return ORR_OK;
}

static orr_status take(orr_runner *runner, const void *payload)
{
    const note *given = payload;
    orr_graph *graph = runner->graph;
    int64_t before = 0;
    ORR_TRY(graph->find(graph, latest, (uint64_t)given->lane, &before, sizeof before, NULL));
    require(given->number == before + 1, "a post was lost, doubled or overtaken");
    notes_taken++;
    return graph->put(graph, latest, (uint64_t)given->lane, &given->number, sizeof before);
}

static orr_status negate(const orr_task *task, void *result)
{
    usleep(200);
    ((note *)result)->number = -((const note *)task->argument)->number;
    return ORR_OK;
}

static orr_status check(orr_runner *runner, const orr_task_outcome *outcome)
{
    (void)runner;
    const note *argument = outcome->argument;
    require(((const note *)outcome->result)->number == -argument->number, "a task's result");
    tasks_done++;
    return ORR_OK;
}

static orr_status update(orr_runner *runner, const orr_game_time *time)
{
    (void)time;
    if (tasks_started < TASKS)
        ORR_TRY(runner->start_task(runner, "negate", &(note){0, ++tasks_started}, sizeof(note)));
    return runner->graph->get(runner->graph, key_count, &keys_seen, sizeof keys_seen);
}

static orr_status build(orr_runner *runner)
{
    orr_graph *graph = runner->graph;
    ORR_TRY(graph->add(graph, ORR_MAP("latest"), &latest));
    ORR_TRY(graph->add(graph, ORR_SET("keys"), &keys));
    return graph->add(graph, ORR_COUNT("key_count", keys), &key_count);
}

ORR_PROGRAM(program, .intents = ORR_TABLE(orr_intent_info, ORR_INTENT(take, &note_type)),
            .tasks = ORR_TABLE(orr_task_info, ORR_TASK(negate, check, .argument = &note_type,
                                                       .result = &note_type)),
            .build = build, .update = update, .subscriptions = project);

static orr_status attach(orr_context *orr)
{
    const orr_adaptive *adaptive = ((const game *)orr->self)->adaptive;
    return adaptive->attach(adaptive, &program, NULL, NULL);
}

static const orr_need needs[] = {ORR_NEED(game, adaptive, ORR_ADAPTIVE_ID), {0}};
static const orr_plugin plugin = {ORR_PLUGIN_HEAD, .name = "game", .self_bytes = sizeof(game),
                                  .needs = needs, .attach = attach};

int main(void)
{
    const orr_kernel_options options = {.size = sizeof options,
                                        .bundled_dir = BUILD_DIR "/plugins"};
    const orr_edit swap[] = {ORR_EDIT(ORR_EDIT_SWAP, .name = "adaptive"), {0}};
    orr_kernel *kernel = NULL;
    require(orr_kernel_create(&options, &kernel) == ORR_OK &&
                orr_kernel_set(kernel, "kernel.interval=200us") == ORR_OK &&
                orr_kernel_set(kernel, "kernel.log_level=error") == ORR_OK &&
                orr_kernel_add_plugin(kernel, &plugin) == ORR_OK &&
                orr_kernel_start(kernel) == ORR_OK,
            "cannot start");
    orr_context *orr = orr_kernel_context(kernel);
    const orr_changes *changes = orr->lookup(orr, ORR_CHANGES_ID, sizeof *changes);

    const time_t deadline = time(NULL) + DEADLINE_SECONDS;
    for (int round = 0;
         notes_taken < LANES * POSTS || keys_seen < LANES * POSTS || tasks_done < TASKS; round++) {
        require(time(NULL) < deadline, "some work never arrives");
        require(orr_kernel_run(kernel, 20, 0) == ORR_OK, "a frame");
        if (round < 10)
            require(changes->apply(changes, swap, 0, NULL, 0) == ORR_OK, "a swap");
    }
    require(orr_kernel_run(kernel, 20, 0) == ORR_OK && tasks_done == TASKS, "a task ended twice");
    orr_kernel_destroy(kernel);
    return 0;
}
