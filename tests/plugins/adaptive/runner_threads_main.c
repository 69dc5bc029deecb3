/* For ThreadSanitizer: threads post to every lane of a runner whose program has tasks and a
 * subscription with a thread, while it is stepped, run, cancelled and disposed of. */
#include <orrery/api/adaptive.h>
#include <orrery/host.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define INTERVAL_NS (ORR_MILLISECOND / 20)
#define CHECK(condition) check((condition), #condition, __LINE__)
#define MUST(call) CHECK((call) == ORR_OK)

enum {
    POSTERS = 3,
    LANES = 3,
    POSTS = 300,
    TASKS = 100,
    ALL_WORK = POSTERS * LANES * POSTS + TASKS,
};

typedef struct ticket {
    int64_t stream;
    int64_t number;
} ticket;

ORR_OPAQUE_TYPE(ticket_type, ticket);

/* Its counts are plain memory: work that ran on the wrong thread would race. */
typedef struct model {
    orr_runner *runner;
    orr_node done;
    orr_node posted;
    int64_t expected[POSTERS * LANES];
    int64_t tasks;
    int64_t nibbles;
    pthread_t posters[POSTERS];
    atomic_int poster_count;
    pthread_t feeder;
    atomic_bool is_fed;
} model;

static void check(bool holds, const char *text, int line)
{
    if (holds)
        return;
    fprintf(stderr, "line %d: %s: %s\n", line, text, orr_last_error());
    _exit(1);
}

static orr_status count_one(orr_runner *r)
{
    const model *m = r->model;
    int64_t done = 0;
    MUST(r->graph->get(r->graph, m->done, &done, sizeof done));
    return r->graph->set(r->graph, m->done, &(int64_t){done + 1}, sizeof done);
}

static orr_status take(orr_runner *r, const void *payload)
{
    const ticket *t = payload;
    CHECK(((model *)r->model)->expected[t->stream]++ == t->number);
    return count_one(r);
}

static orr_status square(const orr_task *task, void *result)
{
    const ticket *t = task->argument;
    ((ticket *)result)->number = t->number * t->number;
    return t->number % 3 ? ORR_OK : task->orr->fail(task->orr, ORR_REFUSED, "a third");
}

static orr_status hang(const orr_task *task, void *result)
{
    (void)result;
    while (!task->is_cancelled(task))
        usleep(200);
    return ORR_OK;
}

static orr_status take_square(orr_runner *r, const orr_task_outcome *outcome)
{
    const int64_t number = ((const ticket *)outcome->argument)->number;
    CHECK(number % 3 ? ((const ticket *)outcome->result)->number == number * number
                     : strcmp(outcome->error, "a third") == 0);
    return count_one(r);
}

static orr_status nibble(orr_runner *r, const void *payload)
{
    (void)payload;
    ((model *)r->model)->nibbles++;
    return ORR_OK;
}

static void *post_all(void *data)
{
    model *m = data;
    orr_runner *r = m->runner;
    const int64_t stream = LANES * m->poster_count++;
    for (int64_t i = 0; i < POSTS; i++) {
        MUST(r->post(r, "take", &(ticket){stream, i}, sizeof(ticket)));
        MUST(r->post_next(r, "take", &(ticket){stream + 1, i}, sizeof(ticket)));
        MUST(r->post_event(r, "take", &(ticket){stream + 2, i}, sizeof(ticket)));
        MUST(r->graph->post_set(r->graph, m->posted, &i, sizeof i));
        MUST(r->should_quit(r, &(bool){0}));
        if (i % 16 == 0)
            usleep(50);
    }
    return NULL;
}

static void *feed(void *data)
{
    model *m = data;
    for (; m->is_fed; usleep(100))
        MUST(m->runner->post_event(m->runner, "nibble", NULL, 0));
    return NULL;
}

static orr_status open_feed(orr_runner *r, const char *key, uint64_t argument, void **handle)
{
    (void)key;
    (void)argument;
    model *m = *handle = r->model;
    m->is_fed = true;
    return pthread_create(&m->feeder, NULL, feed, m) ? ORR_FAILED : ORR_OK;
}

static void close_feed(void *handle)
{
    model *m = handle;
    m->is_fed = false;
    pthread_join(m->feeder, NULL);
}

static orr_status want_feed(orr_runner *r, orr_compute *compute)
{
    int64_t posted = 0;
    ORR_TRY(ORR_GET(compute, ((model *)r->model)->posted, &posted));
    return r->subscribe(r, ORR_SUBSCRIPTION(posted % 2 ? "odd" : "even", open_feed, close_feed));
}

static void join_posters(void *user)
{
    for (int i = 0; i < POSTERS; i++)
        pthread_join(((model *)user)->posters[i], NULL);
}

static orr_status build(orr_runner *r)
{
    model *m = r->model;
    m->runner = r;
    ORR_TRY(r->graph->add(r->graph, ORR_ROOT("done"), &m->done));
    return r->graph->add(r->graph, ORR_ROOT("posted"), &m->posted);
}

static orr_status init(orr_runner *r)
{
    model *m = r->model;
    for (int i = 0; i < POSTERS; i++)
        CHECK(pthread_create(&m->posters[i], NULL, post_all, m) == 0);
    ORR_TRY(r->own(r, join_posters, m));
    return r->start_task(r, "hang", NULL, 0);
}

static orr_status update(orr_runner *r, const orr_game_time *time)
{
    (void)time;
    const ticket next = {0, ((model *)r->model)->tasks++};
    return next.number < TASKS ? r->start_task(r, "square", &next, sizeof next) : ORR_OK;
}

static orr_status show_done(orr_compute *compute, void *value)
{
    return ORR_GET(compute, ((model *)compute->data)->done, (int64_t *)value);
}

static const orr_intent_info intents[] = {
    ORR_INTENT(take, &ticket_type), ORR_INTENT(nibble, NULL), {0}};
static const orr_task_info tasks[] = {
    ORR_TASK(square, take_square, .argument = &ticket_type, .result = &ticket_type),
    ORR_TASK(hang, take_square),
    {0}};
ORR_PROGRAM(program, .model_bytes = sizeof(model), .intents = intents, .tasks = tasks,
            .build = build, .init = init, .update = update, .frame = show_done,
            .subscriptions = want_feed);

static orr_runner *create(const orr_adaptive *adaptive)
{
    orr_runner *r = NULL;
    MUST(adaptive->create_runner(adaptive, &program, NULL, &r));
    return r;
}

static void *cancel_soon(void *data)
{
    orr_runner *r = data;
    usleep(2000);
    MUST(r->cancel(r));
    return NULL;
}

static void *step_to_the_end(void *adaptive)
{
    orr_runner *r = create(adaptive);
    for (const void *frame = &(int64_t){0}; *(const int64_t *)frame != ALL_WORK; usleep(20))
        MUST(r->step(r, INTERVAL_NS, &frame));
    MUST(r->dispose(r));
    return NULL;
}

static orr_status keep_frame(void *user, const orr_game_time *time, const void *frame)
{
    (void)time;
    *(int64_t *)user = *(const int64_t *)frame;
    return ORR_OK;
}

/* Each run is cancelled by another thread, and the next goes on from there. */
static void run_to_the_end(orr_runner *r, bool is_async)
{
    orr_game_time time = {0};
    for (int64_t done = 0, frames = 0; done != ALL_WORK;) {
        pthread_t canceller;
        CHECK(pthread_create(&canceller, NULL, cancel_soon, r) == 0);
        if (is_async) {
            orr_status status = r->run_async(r, INTERVAL_NS, 2);
            while (status == ORR_OK && !(status = r->next_frame(r, &time, &done, sizeof done)))
                CHECK(time.total_ns == ++frames * INTERVAL_NS);
            CHECK(status == ORR_CLOSED);
        } else {
            MUST(r->run(r, INTERVAL_NS, keep_frame, &done));
        }
        pthread_join(canceller, NULL);
    }
    MUST(r->dispose(r));
}

static void dispose_in_mid_run(orr_runner *r, int frames)
{
    MUST(r->run_async(r, INTERVAL_NS, 0));
    for (int i = 0; i < frames; i++)
        MUST(r->next_frame(r, NULL, &(int64_t){0}, sizeof(int64_t)));
    MUST(frames % 2 ? r->quit(r) : ORR_OK);
    MUST(r->dispose(r));
}

int main(void)
{
    const orr_kernel_options options = {.size = sizeof options,
                                        .bundled_dir = BUILD_DIR "/plugins"};
    orr_kernel *kernel = NULL;
    pthread_t stepper;
    alarm(300); /* lost work would be waited for, for ever */
    MUST(orr_kernel_create(&options, &kernel));
    MUST(orr_kernel_set(kernel, "plugins.adaptive=on"));
    MUST(orr_kernel_start(kernel));
    orr_context *orr = orr_kernel_context(kernel);
    const orr_adaptive *adaptive = orr->lookup(orr, ORR_ADAPTIVE_ID, sizeof *adaptive);

    CHECK(pthread_create(&stepper, NULL, step_to_the_end, (void *)adaptive) == 0);
    run_to_the_end(create(adaptive), false);
    run_to_the_end(create(adaptive), true);
    for (int frames = 0; frames < 12; frames++)
        dispose_in_mid_run(create(adaptive), frames);
    pthread_join(stepper, NULL);
    orr_kernel_destroy(kernel);
    return 0;
}
