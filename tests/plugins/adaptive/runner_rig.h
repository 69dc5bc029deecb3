/* A runner to drive by hand, whose program notes each call that it gets. Each update adds one to a
 * score, and the frame is that score. Every test has a process, and so a `scene`, of its own. */
#ifndef TESTS_RUNNER_RIG_H
#define TESTS_RUNNER_RIG_H

#include "rig.h"

#include <orrery/api/adaptive.h>

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#define MS ORR_MILLISECOND
#define RUNNER_SUITE(name) TestSuite(name, .init = open_scene, .fini = close_scene, .timeout = 120)

typedef orr_status action(void);

static struct {
    rig *rig;
    const orr_adaptive *adaptive;
    orr_runner_options options;
    orr_node score;
    pthread_t built_on;
    action *in_init; /* either may be null */
    action *in_update;
    char trace[2048];
} scene;

static orr_runner *runner;

ORR_PRINTF(1) static inline orr_status note(const char *format, ...)
{
    char word[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(word, sizeof word, format, arguments);
    va_end(arguments);
    const size_t used = strlen(scene.trace);
    if (used + strlen(word) + 1 < sizeof scene.trace)
        memcpy(stpcpy(scene.trace + used, used ? " " : ""), word, strlen(word) + 1);
    return ORR_OK;
}

static inline void forget_trace(void)
{
    scene.trace[0] = '\0';
}

/* The calls since the last of these. */
#define ASSERT_TRACE(calls)                                                                        \
    do {                                                                                           \
        ASSERT_THAT(strcmp(scene.trace, (calls)) == 0, "expected \"%s\", and saw \"%s\"", (calls), \
                    scene.trace);                                                                  \
        forget_trace();                                                                            \
    } while (0)

#define ASSERT_STEP(delta_ns, calls)                                                               \
    do {                                                                                           \
        ASSERT_OK(runner->step(runner, (delta_ns), NULL));                                         \
        ASSERT_TRACE(calls);                                                                       \
    } while (0)

static inline orr_status set_score(int64_t score)
{
    return runner->graph->set(runner->graph, scene.score, &score, sizeof score);
}

static inline int64_t value_of(orr_node node)
{
    int64_t value = 0;
    return runner->graph->get(runner->graph, node, &value, sizeof value) == ORR_OK ? value : -1;
}

static inline orr_game_time time_now(void)
{
    orr_game_time time;
    ASSERT_OK(runner->game_time(runner, &time));
    return time;
}

static inline orr_status break_down(void)
{
    return runner->orr->fail(runner->orr, ORR_GONE, "broken");
}

/* Two intents: one notes a word, and one runs an action. `lane` is post, post_next or post_event.
 */

typedef struct word {
    char text[16];
} word;

ORR_TYPE(word_type, word, ORR_FIELD(word, text, ORR_CHAR));
ORR_OPAQUE_TYPE(action_type, action *);

#define SAY(lane, text) runner->lane(runner, "say", &(word){text}, sizeof(word))
#define ACT(lane, function) runner->lane(runner, "act", &(action *){function}, sizeof(action *))

static inline orr_status say(orr_runner *r, const void *payload)
{
    (void)r;
    return note("%s", ((const word *)payload)->text);
}

static inline orr_status act(orr_runner *r, const void *payload)
{
    (void)r;
    return (*(action *const *)payload)();
}

static inline orr_status add_score(orr_runner *r)
{
    scene.built_on = pthread_self();
    return r->graph->add(r->graph, ORR_ROOT("score"), &scene.score);
}

static inline orr_status note_init(orr_runner *r)
{
    (void)r;
    note("init");
    return scene.in_init ? scene.in_init() : ORR_OK;
}

static inline orr_status count_update(orr_runner *r, const orr_game_time *time)
{
    (void)r;
    (void)time;
    note("update");
    ORR_TRY(set_score(value_of(scene.score) + 1));
    return scene.in_update ? scene.in_update() : ORR_OK;
}

static inline orr_status show_score(orr_compute *compute, void *value)
{
    note("frame");
    return ORR_GET(compute, scene.score, (int64_t *)value);
}

/* An observer, and a `dispose`. For both, `user` is a name. */

static inline orr_status watch(void *user, const orr_game_time *time, const void *frame)
{
    (void)time;
    return note("%s:%" PRId64, (const char *)user, *(const int64_t *)frame);
}

static inline void drop(void *user)
{
    note("~%s", (const char *)user);
}

static inline void dispose(void)
{
    ASSERT_OK(runner->dispose(runner));
    runner = NULL;
}

/* Replaces the runner. What the program leaves out is the scene's: CREATE(.step_ns = MS). */
#define CREATE(...) create((orr_program){.size = sizeof(orr_program), __VA_ARGS__})
#define START(...) ASSERT_OK(CREATE(__VA_ARGS__))

static inline orr_status create(orr_program program)
{
    static const orr_intent_info intents[] = {
        ORR_INTENT(say, &word_type), ORR_INTENT(act, &action_type), {0}};
    if (runner)
        dispose();
    forget_trace();
    program.intents = program.intents ? program.intents : intents;
    program.build = program.build ? program.build : add_score;
    program.init = program.init ? program.init : note_init;
    program.update = program.update ? program.update : count_update;
    program.frame = program.frame ? program.frame : show_score;
    return scene.adaptive->create_runner(scene.adaptive, &program,
                                         scene.options.size ? &scene.options : NULL, &runner);
}

/* The same, and gets the first step out of the way. */
#define BEGIN(...)                                                                                 \
    do {                                                                                           \
        START(__VA_ARGS__);                                                                        \
        ASSERT_OK(runner->step(runner, 0, NULL));                                                  \
        forget_trace();                                                                            \
    } while (0)

typedef struct errand {
    action *function;
    orr_status status;
    char error[256];
} errand;

static inline void *run_errand(void *data)
{
    errand *e = data;
    e->status = e->function();
    snprintf(e->error, sizeof e->error, "%s", orr_last_error());
    return NULL;
}

/* Waits for the action on a new thread, and brings back its status and its message. */
static inline orr_status elsewhere(action *function)
{
    errand e = {.function = function};
    pthread_t thread;
    cr_assert(pthread_create(&thread, NULL, run_errand, &e) == 0);
    pthread_join(thread, NULL);
    return scene.rig->orr->fail(scene.rig->orr, e.status, "%s", e.error);
}

static inline void open_scene(void)
{
    scene.rig = rig_start("[plugins]\nadaptive = on\n", NULL);
    scene.adaptive = RIG_LOOKUP(scene.rig, orr_adaptive, ORR_ADAPTIVE_ID);
}

static inline void close_scene(void)
{
    if (runner)
        runner->dispose(runner);
    rig_stop(scene.rig);
}

#endif
