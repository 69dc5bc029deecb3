/* A plugin, "game", whose program the kernel drives. It notes its calls in the journal, and a test
 * adds to what they do through `extra`. */
#ifndef TESTS_HOSTED_RIG_H
#define TESTS_HOSTED_RIG_H

#include "tests/kernel/probe.h"

#include <orrery/api/adaptive.h>
#include <orrery/snapshots.h>

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#define MS (ORR_SECOND / 1000)
#define SET(assignment) ORR_EDIT(ORR_EDIT_SET, .text = (assignment))

/* SAY(post_next, 'a') posts the intent that notes "a". */
#define SAY(lane, letter) runner->lane(runner, "say", &(word){letter}, sizeof(word))
#define WRITE(how, root, number) runner->graph->how(runner->graph, (root), &(int64_t){number}, 8)

typedef struct word {
    uint32_t letter;
} word;

ORR_TYPE(word_type, word, ORR_FIELD(word, letter, ORR_U32));

typedef struct game_self {
    const orr_adaptive *adaptive;
} game_self;

static rig *r;
static orr_runner *runner;
static bool notes_phases;
static atomic_int tasks_begun;
static atomic_bool tasks_may_end;

static struct {
    orr_node score;   /* a root; the frame is twice it */
    orr_node channel; /* a root; while it is not zero, it is the key of a subscription */
    orr_node stock;   /* a map */
    orr_node doubled, total, tens;
} nodes;

typedef orr_status deed(void);
static struct {
    deed *build, *init, *update, *frame, *observe, *tune_in;
} extra;

static inline orr_status note_and_do(const char *what, deed *more)
{
    note("%s%s%s", what, notes_phases ? "@" : "",
         notes_phases ? orr_phase_name(runner->orr->frame->phase) : "");
    return more ? more() : ORR_OK;
}

static inline orr_status say(orr_runner *unused, const void *payload)
{
    (void)unused;
    return note_and_do((const char[]){(char)((const word *)payload)->letter, 0}, NULL);
}

static inline orr_status toil(const orr_task *task, void *result)
{
    (void)result;
    tasks_begun++;
    while (!tasks_may_end && !task->is_cancelled(task))
        usleep(100);
    return ORR_OK;
}

static inline orr_status rest(orr_runner *unused, const orr_task_outcome *outcome)
{
    (void)unused;
    (void)outcome;
    return note_and_do("done", NULL);
}

static inline orr_status double_score(orr_compute *compute, void *value)
{
    int64_t score = 0;
    ORR_TRY(ORR_GET(compute, nodes.score, &score));
    *(int64_t *)value = 2 * score;
    return ORR_OK;
}

static inline bool is_within_ten(const void *old, const void *fresh)
{
    const int64_t difference = *(const int64_t *)old - *(const int64_t *)fresh;
    return difference > -10 && difference < 10;
}

static inline orr_status observe(void *user, const orr_game_time *time, const void *frame)
{
    (void)user;
    (void)time;
    return note_and_do(scratch_text("saw:%d", (int)*(const int64_t *)frame), extra.observe);
}

static inline orr_status build(orr_runner *built)
{
    orr_graph *graph = built->graph;
    runner = built;
    ORR_TRY(graph->add(graph, ORR_ROOT("score"), &nodes.score));
    ORR_TRY(graph->add(graph, ORR_ROOT("channel"), &nodes.channel));
    ORR_TRY(graph->add(graph, ORR_MAP("stock"), &nodes.stock));
    ORR_TRY(graph->add(graph, ORR_COMPUTED("doubled", double_score), &nodes.doubled));
    ORR_TRY(graph->add(graph, ORR_SUM("total", nodes.stock), &nodes.total));
    ORR_TRY(
        graph->add(graph, ORR_COMPUTED("tens", double_score, .equal = is_within_ten), &nodes.tens));
    ORR_TRY(runner->observe(runner, observe, NULL, NULL));
    return extra.build ? extra.build() : ORR_OK;
}

static inline orr_status init(orr_runner *unused)
{
    (void)unused;
    return note_and_do("init", extra.init);
}

static inline orr_status update(orr_runner *unused, const orr_game_time *time)
{
    (void)unused;
    return note_and_do(scratch_text("update:%d", (int)(time->total_ns / MS)), extra.update);
}

static inline orr_status build_frame(orr_compute *compute, void *value)
{
    ORR_TRY(ORR_GET(compute, nodes.doubled, (int64_t *)value));
    return note_and_do("force", extra.frame);
}

static inline orr_status tune_in(orr_runner *unused, const char *key, uint64_t argument,
                                 void **handle)
{
    (void)unused;
    (void)argument;
    *handle = (void *)scratch_text("-%s", key);
    return note_and_do(scratch_text("+%s", key), extra.tune_in);
}

static inline void tune_out(void *handle)
{
    note("%s", (const char *)handle);
}

static inline orr_status project(orr_runner *own, orr_compute *compute)
{
    int64_t channel = 0;
    ORR_TRY(ORR_GET(compute, nodes.channel, &channel));
    const char *key = scratch_text("%d", (int)channel);
    return channel ? own->subscribe(own, ORR_SUBSCRIPTION(key, tune_in, tune_out)) : ORR_OK;
}

static orr_program program = {.size = sizeof program,
                              .intents = ORR_TABLE(orr_intent_info, ORR_INTENT(say, &word_type)),
                              .tasks = ORR_TABLE(orr_task_info, ORR_TASK(toil, rest)),
                              .build = build,
                              .init = init,
                              .update = update,
                              .frame = build_frame,
                              .subscriptions = project};

static inline orr_status attach_game(orr_context *orr)
{
    const orr_adaptive *adaptive = ((const game_self *)orr->self)->adaptive;
    return adaptive->attach(adaptive, &program, NULL, NULL);
}

static orr_plugin game = {ORR_PLUGIN_HEAD,
                          .name = "game",
                          .scope = ORR_SCOPE_LEVEL,
                          .self_bytes = sizeof(game_self),
                          .needs =
                              ORR_TABLE(orr_need, ORR_NEED(game_self, adaptive, ORR_ADAPTIVE_ID)),
                          .attach = attach_game};

/* Frames are 10 ms. `config` goes on from within [kernel]. `other` may be null. */
static inline void start_game(const char *config, const orr_plugin *other)
{
    r = rig_start(scratch_text("[kernel]\ninterval = 10ms\n%s\n", config), PLUGINS(&game, other));
}

static inline void skip_frames(uint64_t frames)
{
    rig_frames(r, frames);
    forget_journal();
}

static inline void assert_frame(const char *expected)
{
    rig_frames(r, 1);
    assert_journal(expected);
}

static inline int64_t value_of(orr_node node)
{
    int64_t value = 0;
    ASSERT_OK(runner->graph->get(runner->graph, node, &value, sizeof value));
    return value;
}

static inline void *do_deed(void *what)
{
    const orr_status status = (*(deed **)what)();
    cr_expect(status == ORR_OK, "%s", orr_last_error());
    return NULL;
}

static inline void on_another_thread(deed *what)
{
    pthread_t thread;
    cr_assert(pthread_create(&thread, NULL, do_deed, &what) == 0);
    pthread_join(thread, NULL);
}

#endif
