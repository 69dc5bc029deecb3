/* Background tasks. */
#include "runner_rig.h"

RUNNER_SUITE(runner_tasks);

static atomic_int begun, cancelled;
static int concluded;

static orr_status shout(const orr_task *task, void *result)
{
    const char *text = ((const word *)task->argument)->text;
    begun++;
    if (pthread_equal(pthread_self(), scene.built_on) || task->context != &scene)
        return task->orr->fail(task->orr, ORR_FAILED, "misplaced");
    snprintf(result, sizeof(word), "%.14s!", text);
    return *text ? ORR_OK : task->orr->fail(task->orr, ORR_NOT_FOUND, "speechless");
}

static orr_status hang(const orr_task *task, void *result)
{
    begun += !task->argument && !result;
    while (!task->is_cancelled(task))
        usleep(100);
    cancelled++;
    return ORR_OK;
}

/* argument=result,status,error */
static orr_status report(orr_runner *r, const orr_task_outcome *outcome)
{
    (void)r;
    concluded++;
    note("%s=%s,%d,%s", outcome->argument ? (const char *)outcome->argument : "null",
         outcome->result ? (const char *)outcome->result : "null", outcome->status, outcome->error);
    return set_score(100) != ORR_OK || concluded < 0 ? break_down() : SAY(post, "intent");
}

static void begin_with_tasks(void)
{
    static const orr_task_info tasks[] = {
        ORR_TASK(shout, report, .argument = &word_type, .result = &word_type),
        ORR_TASK(hang, report),
        {0}};
    scene.options = (orr_runner_options){.size = sizeof scene.options, .context = &scene};
    BEGIN(.tasks = tasks, .step_ns = MS);
}

#define SHOUT(text) runner->start_task(runner, "shout", &(word){text}, sizeof(word))

static orr_status start_shouting(void)
{
    return SHOUT("hey");
}

static orr_status start_hanging(void)
{
    return runner->start_task(runner, "hang", NULL, 0);
}

/* Leaves the trace of the step in which the last of them ran. */
static orr_status step_to_outcomes(int count)
{
    for (const int goal = concluded + count; concluded < goal; usleep(100)) {
        forget_trace();
        ORR_TRY(runner->step(runner, MS, NULL));
    }
    return ORR_OK;
}

Test(runner_tasks, a_task_runs_once_on_another_thread_and_its_result_returns_as_an_intent)
{
    scene.in_init = start_shouting;
    begin_with_tasks();
    for (int i = 0; i < 20; i++, usleep(200))
        ASSERT_STEP(0, "");
    ASSERT_OK(step_to_outcomes(1));
    ASSERT_TRACE("update hey=hey!,0, intent frame");
    ASSERT_STEP(2 * MS, "update update frame");
    cr_assert(begun == 1);
}

Test(runner_tasks, so_does_its_error_which_fails_no_step)
{
    begin_with_tasks();
    ASSERT_OK(SHOUT(""));
    ASSERT_OK(step_to_outcomes(1));
    ASSERT_TRACE("update =null,7,speechless intent frame");
}

static orr_status ramble(const orr_task *task, void *result)
{
    (void)result;
    return task->orr->fail(task->orr, ORR_FAILED, "%0900d", 0);
}

static orr_status measure_error(orr_runner *r, const orr_task_outcome *outcome)
{
    (void)r;
    concluded++;
    note("%zu", strlen(outcome->error));
    return ORR_OK;
}

Test(runner_tasks, an_error_is_cut_at_251_bytes)
{
    BEGIN(.tasks = ORR_TABLE(orr_task_info, ORR_TASK(ramble, measure_error)), .step_ns = MS);
    ASSERT_OK(runner->start_task(runner, "ramble", NULL, 0));
    ASSERT_OK(step_to_outcomes(1));
    ASSERT_TRACE("update 251 frame");
}

Test(runner_tasks, a_failure_in_taking_the_outcome_fails_the_step)
{
    concluded = -2;
    scene.in_init = start_shouting;
    begin_with_tasks();
    ASSERT_FAILS(step_to_outcomes(1), ORR_GONE, "the outcome of task \"shout\": broken");
}

static void note_cancelled(void *user)
{
    (void)user;
    note("cancelled:%d", cancelled);
}

Test(runner_tasks, four_run_at_once_and_dispose_first_cancels_them_and_drops_the_rest)
{
    begin_with_tasks();
    ASSERT_OK(runner->own(runner, note_cancelled, NULL));
    scene.in_update = start_hanging;
    ASSERT_OK(runner->step(runner, 6 * MS, NULL));
    while (begun < 4)
        usleep(100);
    forget_trace();
    dispose();
    ASSERT_TRACE("cancelled:4");
}

static orr_status fail_late(void *user, const orr_game_time *time, const void *frame)
{
    (void)user;
    (void)time;
    (void)frame;
    return break_down();
}

Test(runner_tasks, a_step_that_fails_launches_none)
{
    begin_with_tasks();
    scene.in_update = start_hanging;
    ASSERT_OK(runner->observe(runner, fail_late, NULL, NULL));
    ASSERT_FAILS(runner->step(runner, MS, NULL), ORR_GONE, "an observer: broken");
    usleep(20000);
    dispose();
    cr_assert(begun == 0);
}

Test(runner_tasks, at_most_1024_are_under_way_and_each_ends_once)
{
    begin_with_tasks();
    for (int i = 0; i < 1024; i++)
        ASSERT_OK(start_shouting());
    ASSERT_FAILS(start_shouting(), ORR_LIMIT, "1024 tasks have been started");
    ASSERT_OK(step_to_outcomes(1024));
    ASSERT_OK(SHOUT("last"));
    ASSERT_OK(step_to_outcomes(1));
    ASSERT_TRACE("update last=last!,0, intent frame");
}

static orr_status count_begun(const orr_task *task, void *result)
{
    (void)task;
    (void)result;
    begun++;
    return ORR_OK;
}

Test(runner_tasks, no_outcome_is_lost_to_a_full_lane)
{
    ORR_OPAQUE_TYPE(large_type, char[1 << 20]);
    static const orr_task_info tasks[] = {ORR_TASK(count_begun, report, .result = &large_type),
                                          {0}};
    BEGIN(.tasks = tasks);
    for (int i = 0; i < 68; i++)
        ASSERT_OK(runner->start_task(runner, "count_begun", NULL, 0));
    ASSERT_OK(runner->step(runner, MS, NULL));
    while (begun < 68)
        usleep(100);
    ASSERT_OK(step_to_outcomes(68));
}

static orr_status start_in_observer(void *user, const orr_game_time *time, const void *frame)
{
    (void)user;
    (void)time;
    (void)frame;
    return start_hanging();
}

Test(runner_tasks, a_start_is_refused_if_it_fits_no_task_or_comes_at_the_wrong_time)
{
    START();
    ASSERT_FAILS(start_hanging(), ORR_WRONG_PHASE, "post an intent that starts it");
    begin_with_tasks();
    ASSERT_FAILS(runner->start_task(runner, "nap", NULL, 0), ORR_NOT_FOUND, "program's .tasks");
    ASSERT_FAILS(runner->start_task(runner, "shout", "", 1), ORR_INVALID, "16 bytes, and got 1");
    ASSERT_OK(runner->observe(runner, start_in_observer, NULL, NULL));
    ASSERT_FAILS(runner->step(runner, 0, NULL), ORR_WRONG_PHASE, "an observer only reads");
}
