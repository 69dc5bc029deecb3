/* Running against the clock: `run`, and `run_async` with its consumer. */
#include "plugins/common/monotonic.h"
#include "runner_rig.h"

#define QUICK (MS / 50)
#define HOUR (3600 * ORR_SECOND)

RUNNER_SUITE(runner_run);

static atomic_int updates;

static orr_status count(void)
{
    updates++;
    return ORR_OK;
}

static orr_status cancel(void)
{
    return runner->cancel(runner);
}

static orr_status cancel_every_second(void)
{
    return ++updates % 2 ? ORR_OK : cancel();
}

static orr_status quit_at_three(void)
{
    return ++updates == 3 ? runner->quit(runner) : ORR_OK;
}

static void wait_for_updates(int goal)
{
    while (updates < goal)
        usleep(100);
}

Test(runner_run, run_yields_each_frame_after_the_observers_and_is_paced_until_quit)
{
    scene.in_update = quit_at_three;
    START();
    ASSERT_OK(runner->observe(runner, watch, NULL, "seen"));
    const int64_t began_ns = monotonic_ns();
    ASSERT_OK(runner->run(runner, 5 * MS, watch, "yield"));
    cr_assert(monotonic_ns() - began_ns >= 10 * MS && time_now().total_ns == 15 * MS);
    ASSERT_TRACE("init update frame seen:1 yield:1 update frame seen:2 yield:2 "
                 "update frame seen:3 yield:3");
    ASSERT_OK(runner->run(runner, MS, watch, "yield"));
    ASSERT_TRACE("");
}

Test(runner_run, run_feeds_its_interval_to_a_fixed_step_and_finishes_the_step_that_quits)
{
    scene.in_update = quit_at_three;
    START(.step_ns = 2 * QUICK);
    ASSERT_OK(runner->run(runner, QUICK, watch, "y"));
    ASSERT_TRACE("init frame y:0 update frame y:1 y:1 update frame y:2 y:2 update frame y:3");
    updates = 0;
    START(.step_ns = QUICK);
    ASSERT_OK(runner->run(runner, 2 * QUICK, watch, "y"));
    ASSERT_TRACE("init update update frame y:2 update update frame y:4");
}

Test(runner_run, a_cancel_ends_one_run_which_is_the_next_if_none_goes_on)
{
    scene.in_update = cancel_every_second;
    START();
    ASSERT_OK(cancel());
    ASSERT_OK(runner->run(runner, QUICK, NULL, NULL));
    ASSERT_TRACE("");
    ASSERT_OK(runner->run(runner, QUICK, NULL, NULL));
    ASSERT_TRACE("init update frame update frame");
    ASSERT_OK(runner->run(runner, QUICK, NULL, NULL));
    ASSERT_TRACE("update frame update frame");
}

static void *interrupt(void *quits)
{
    wait_for_updates(1);
    usleep(2000);
    (quits ? runner->quit : runner->cancel)(runner);
    return NULL;
}

Test(runner_run, another_thread_wakes_a_run_with_cancel_or_quit)
{
    scene.in_update = count;
    for (int quits = 0; quits < 2; quits++, updates = 0) {
        pthread_t thread;
        START();
        cr_assert(pthread_create(&thread, NULL, interrupt, quits ? &scene : NULL) == 0);
        ASSERT_OK(runner->run(runner, HOUR, NULL, NULL));
        pthread_join(thread, NULL);
        ASSERT_TRACE("init update frame");
    }
}

static orr_status refuse_frame(void *user, const orr_game_time *time, const void *frame)
{
    watch(user, time, frame);
    ORR_TRY(set_score(0));
    return break_down();
}

Test(runner_run, a_failure_of_on_frame_ends_the_run_and_that_of_a_step_ends_the_runner)
{
    START();
    ASSERT_FAILS(runner->run(runner, QUICK, refuse_frame, "y"), ORR_GONE, "on_frame: broken");
    scene.in_update = break_down;
    ASSERT_FAILS(runner->run(runner, QUICK, watch, "y"), ORR_GONE, "update: broken");
    ASSERT_FAILS(runner->run(runner, QUICK, watch, "y"), ORR_FAILED, "can only be disposed of");
    ASSERT_TRACE("init update frame y:1 update");
}

static orr_status drive(int way)
{
    return way == 0   ? runner->step(runner, MS, NULL)
           : way == 1 ? runner->run(runner, MS, NULL, NULL)
                      : runner->run_async(runner, MS, 0);
}

Test(runner_run, no_two_of_step_run_and_run_async_can_be_mixed)
{
    static const char *const ways[] = {"`step`", "`run`", "`run_async`"};
    scene.in_update = cancel;
    for (int first = 0; first < 3; first++) {
        START();
        ASSERT_OK(drive(first));
        for (int other = (first + 1) % 3; other != first; other = (other + 1) % 3) {
            ASSERT_FAILS(drive(other), ORR_REFUSED, "cannot be mixed with");
            ASSERT_CONTAINS(orr_last_error(), ways[first]);
            ASSERT_CONTAINS(orr_last_error(), ways[other]);
        }
    }
}

static int64_t last_frame;
static orr_game_time last_time;

static orr_status consume(void)
{
    return runner->next_frame(runner, &last_time, &last_frame, sizeof last_frame);
}

static void assert_frames(int64_t first, int64_t last)
{
    for (int64_t expected = first; expected <= last; expected++) {
        ASSERT_OK(consume());
        cr_assert(last_frame == expected && last_time.total_ns == expected * QUICK);
    }
}

static void note_thread(void *user)
{
    (void)user;
    note("~%s", pthread_equal(scene.built_on, pthread_self()) ? "game" : "other");
}

Test(runner_run, run_async_does_all_the_work_on_its_own_thread_from_build_to_dispose)
{
    scene.in_update = quit_at_three;
    START();
    ASSERT_OK(SAY(post, "early"));
    ASSERT_OK(runner->own(runner, note_thread, NULL));
    ASSERT_OK(runner->run_async(runner, QUICK, 0));
    assert_frames(1, 3);
    ASSERT_FAILS(consume(), ORR_CLOSED, "the run has ended");
    ASSERT_FAILS(set_score(0), ORR_WRONG_THREAD, "another thread");
    ASSERT_FAILS(runner->frame(runner, &(const void *){0}), ORR_WRONG_THREAD, "this one can post");
    dispose();
    ASSERT_TRACE("init early update frame update frame update frame ~game");
}

Test(runner_run, the_game_thread_waits_at_a_full_queue_whose_frames_are_copies_in_order)
{
    static const int sizes[][2] = {{0, 8}, {1, 1}, {30, 30}, {3, 3}};
    int first = 1;
    scene.in_update = count;
    START();
    for (size_t i = 0; i < 4; i++) {
        const int last = first + 50 + sizes[i][1] - 1;
        ASSERT_OK(runner->run_async(runner, QUICK, (uint32_t)sizes[i][0]));
        assert_frames(first, first + 49);
        wait_for_updates(last);
        usleep(5000);
        ASSERT_OK(cancel());
        assert_frames(first + 50, last);
        ASSERT_FAILS(consume(), ORR_CLOSED, "the run has ended");
        first = last + 1;
    }
}

Test(runner_run, a_run_has_one_consumer_and_the_next_run_may_have_another)
{
    scene.in_update = cancel_every_second;
    START();
    ASSERT_OK(runner->run_async(runner, QUICK, 0));
    assert_frames(1, 1);
    ASSERT_FAILS(elsewhere(consume), ORR_REFUSED, "one consumer, and that is another thread");
    assert_frames(2, 2);
    ASSERT_FAILS(runner->run_async(runner, QUICK, 0), ORR_REFUSED, "a run goes on");
    ASSERT_FAILS(consume(), ORR_CLOSED, "the run has ended");
    ASSERT_OK(runner->run_async(runner, QUICK, 0));
    ASSERT_OK(elsewhere(consume));
    cr_assert(last_frame == 3);
}

Test(runner_run, a_cancel_while_the_last_frames_are_unread_does_not_reach_the_next_run)
{
    scene.in_update = cancel_every_second;
    START();
    ASSERT_OK(runner->run_async(runner, QUICK, 0));
    wait_for_updates(2);
    usleep(20000);
    ASSERT_OK(cancel());
    assert_frames(1, 2);
    ASSERT_FAILS(consume(), ORR_CLOSED, "the run has ended");
    ASSERT_OK(runner->run_async(runner, QUICK, 0));
    assert_frames(3, 4);
    ASSERT_FAILS(consume(), ORR_CLOSED, "the run has ended");

    ASSERT_OK(cancel());
    ASSERT_FAILS(consume(), ORR_CLOSED, "the run has ended");
    ASSERT_OK(runner->run_async(runner, QUICK, 0));
    ASSERT_FAILS(consume(), ORR_CLOSED, "the run has ended");
}

static orr_status break_at_three(void)
{
    return value_of(scene.score) == 3 ? break_down() : ORR_OK;
}

static orr_status show_until_three(orr_compute *compute, void *value)
{
    ORR_TRY(show_score(compute, value));
    return break_at_three();
}

static orr_status project_until_three(orr_runner *r, orr_compute *compute)
{
    (void)r;
    return show_until_three(compute, &(int64_t){0});
}

static void assert_run_fails_after(int64_t frames, orr_status status, const char *message)
{
    ASSERT_OK(runner->run_async(runner, QUICK, 0));
    assert_frames(1, frames);
    ASSERT_FAILS(consume(), status, message);
    ASSERT_FAILS(consume(), status, message);
    ASSERT_FAILS(runner->run_async(runner, QUICK, 0), ORR_FAILED, "can only be disposed of");
}

Test(runner_run, the_consumer_gets_the_game_threads_error_after_the_frames_before_it)
{
    START(.frame = show_until_three);
    assert_run_fails_after(2, ORR_GONE, "\"frame\": broken");
    START(.subscriptions = project_until_three);
    assert_run_fails_after(3, ORR_GONE, "\"subscriptions\": broken");
    scene.in_update = break_at_three;
    START();
    assert_run_fails_after(2, ORR_GONE, "update: broken");
    scene.in_init = break_down;
    START();
    assert_run_fails_after(0, ORR_GONE, "init: broken");
}

static orr_status dispose_from_within(void)
{
    return runner->dispose(runner);
}

Test(runner_run, the_game_thread_cannot_wait_for_itself)
{
    scene.in_update = consume;
    START();
    assert_run_fails_after(0, ORR_WRONG_THREAD, "cannot wait for its own frames");
    scene.in_update = dispose_from_within;
    START();
    assert_run_fails_after(0, ORR_WRONG_PHASE, "from its own callbacks");
}

Test(runner_run, dispose_ends_a_run_that_waits_for_the_clock_or_for_its_consumer)
{
    scene.in_update = count;
    for (int i = 0; i < 2; i++) {
        START();
        ASSERT_OK(runner->own(runner, drop, "owned"));
        ASSERT_OK(runner->run_async(runner, i ? QUICK : HOUR, i ? 1 : 8));
        wait_for_updates(i + 1);
        dispose();
        ASSERT_TRACE("init update frame ~owned");
    }
}
