/* A slow machine can only make these tests take longer: they have no upper bound on time. */
#include "kernel/clock.h"
#include "kernel/schedule.h"
#include "probe.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <unistd.h>

Test(kernel_clock, the_time_that_frames_take_adds_no_drift)
{
    orr_schedule schedule = {.deadline_ns = 1000, .max_catch_up = 5};
    uint64_t seed = 1;
    for (int64_t tick = 1; tick <= 10000; tick++) {
        const int64_t now_ns = schedule.deadline_ns + (int64_t)rig_random(&seed, 50);
        cr_assert(orr_schedule_advance(&schedule, now_ns, 50) == 0);
        cr_assert(schedule.deadline_ns == 1000 + tick * 50);
    }
}

Test(kernel_clock, after_a_stall_a_bounded_number_of_ticks_is_made_up_and_the_rest_are_counted)
{
    for (int64_t bound = 0; bound <= 5; bound++) {
        for (int64_t stall_ns = 0; stall_ns < 1000; stall_ns += 7) {
            orr_schedule schedule = {.max_catch_up = bound};
            int64_t taken = 0;
            int64_t dropped = 0;
            for (; schedule.deadline_ns <= stall_ns; taken++)
                dropped += (int64_t)orr_schedule_advance(&schedule, stall_ns, 50);
            const int64_t due = stall_ns / 50 + 1;
            cr_assert(taken == (due < bound + 1 ? due : bound + 1));
            cr_assert(taken + dropped == due && schedule.deadline_ns == due * 50);
        }
    }
}

static _Atomic uint64_t frames_run;
static _Atomic uint64_t posts_run;
static orr_plugin_function *extra_work;

static orr_status count_frame(orr_context *orr)
{
    frames_run++;
    return extra_work ? extra_work(orr) : ORR_OK;
}

/* The payload is a new interval, or nothing. */
static orr_status count_post(orr_context *orr, void *payload, uint32_t bytes)
{
    if (bytes)
        ORR_TRY(clock_of(orr)->set_interval(clock_of(orr), *(int64_t *)payload));
    posts_run += orr->frame->phase == ORR_PHASE_IDLE;
    return ORR_OK;
}

static const orr_plugin counter = {
    ORR_PLUGIN_HEAD,
    .name = "counter",
    .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(count_post, NULL)),
    .on_frame_init = count_frame,
};

static rig *start_clock(const char *settings)
{
    return rig_start(scratch_text("[kernel]\n%s", settings), PLUGINS(&counter));
}

static orr_clock_state state_of(rig *r)
{
    orr_clock_state state = {.size = sizeof state};
    ASSERT_OK(clock_of(r->orr)->state(clock_of(r->orr), &state));
    return state;
}

static int64_t time_run(rig *r, uint64_t frames)
{
    const int64_t start_ns = orr_clock_now();
    ASSERT_OK(orr_kernel_run(r->kernel, frames, 0));
    return orr_clock_now() - start_ns;
}

Test(kernel_clock, no_frame_runs_before_its_deadline)
{
    rig *r = start_clock("interval = 5ms");
    cr_assert(time_run(r, 11) >= 50 * ORR_MILLISECOND);
    cr_assert(frames_run == 11 && r->orr->frame->time_ns == 55 * ORR_MILLISECOND);
    rig_stop(r);
}

Test(kernel_clock, virtual_time_waits_for_nothing)
{
    rig *r = start_clock("interval = 1h");
    rig_frames(r, 1000);
    cr_assert(r->orr->frame->time_ns == 3600000 * ORR_SECOND && state_of(r).dropped_ticks == 0);
    rig_stop(r);
}

static orr_status stall_once(orr_context *orr)
{
    if (orr->frame->id == 1)
        usleep(50000);
    return ORR_OK;
}

Test(kernel_clock, a_stall_drops_ticks_and_says_so_but_skips_no_simulated_time)
{
    extra_work = stall_once;
    rig *r = start_clock("interval = 1ms\nmax_catch_up = 2");
    time_run(r, 5);
    cr_assert(state_of(r).dropped_ticks >= 47);
    cr_assert(r->orr->frame->time_ns == 5 * ORR_MILLISECOND);
    ASSERT_CONTAINS(r->log, "ticks dropped so far");
    rig_stop(r);
}

static orr_status set_20ms(orr_context *orr)
{
    note("%" PRId64, orr->frame->delta_ns / ORR_MILLISECOND);
    return clock_of(orr)->set_interval(clock_of(orr), 20 * ORR_MILLISECOND);
}

Test(kernel_clock, a_new_interval_holds_from_the_next_frame)
{
    extra_work = set_20ms;
    rig *r = start_clock("interval = 1ms");
    cr_assert(time_run(r, 3) >= 40 * ORR_MILLISECOND);
    assert_journal("1 20 20");
    rig_stop(r);

    r = start_clock("interval = 1h");
    time_run(r, 2);
    assert_journal("3600000 20");
    rig_stop(r);
}

Test(kernel_clock, a_speed_changes_when_ticks_come_and_no_result)
{
    rig *r = start_clock("interval = 1ms");
    rig_frames(r, 3);
    const uint64_t hash = rig_hash(r);
    rig_stop(r);

    r = start_clock("interval = 1ms");
    ASSERT_OK(clock_of(r->orr)->set_speed(clock_of(r->orr), 0.05));
    cr_assert(time_run(r, 3) >= 40 * ORR_MILLISECOND);
    cr_assert(state_of(r).speed == 0.05 && rig_hash(r) == hash);
    rig_stop(r);
}

Test(kernel_clock, bad_arguments_are_refused)
{
    rig *r = start_clock("");
    const orr_clock *clock = clock_of(r->orr);
    ASSERT_FAILS(clock->set_interval(clock, 9999), ORR_INVALID, "10us to 1h");
    ASSERT_FAILS(clock->set_interval(clock, 3601 * ORR_SECOND), ORR_INVALID, "10us to 1h");
    ASSERT_FAILS(clock->state(clock, &(orr_clock_state){0}), ORR_INVALID, "set the size");
    ASSERT_FAILS(clock->set_speed(clock, 0.009), ORR_INVALID, "0.01 to 1000");
    ASSERT_FAILS(clock->set_speed(clock, 1001), ORR_INVALID, "0.01 to 1000");
    ASSERT_FAILS(clock->set_speed(clock, (double)NAN), ORR_INVALID, "0.01 to 1000");
    cr_assert(state_of(r).interval_ns == 100 * ORR_MILLISECOND && state_of(r).speed == 1);
    rig_stop(r);
}

static orr_status stop_the_clock(orr_context *orr)
{
    return clock_of(orr)->stop(clock_of(orr));
}

Test(kernel_clock, a_stop_ends_one_run_after_the_frame_in_progress)
{
    extra_work = stop_the_clock;
    rig *r = start_clock("");
    ASSERT_OK(orr_kernel_run(r->kernel, ORR_FOREVER, 0));
    cr_assert(frames_run == 1 && r->orr->frame->phase == ORR_PHASE_IDLE);
    extra_work = NULL;
    rig_frames(r, 3);
    cr_assert(frames_run == 4);

    ASSERT_OK(stop_the_clock(r->orr));
    ASSERT_OK(orr_kernel_run(r->kernel, ORR_FOREVER, 0));
    cr_assert(frames_run == 4);
    rig_stop(r);
}

/* A kernel that runs on a thread of its own, while the test gives it orders. */
typedef struct runner {
    rig *rig;
    const orr_clock *clock;
    pthread_t thread;
} runner;

static void *run_forever(void *kernel)
{
    return orr_kernel_run(kernel, ORR_FOREVER, 0) == ORR_OK ? kernel : NULL;
}

static runner begin_paused(const char *settings)
{
    runner run = {.rig = start_clock(settings)};
    run.clock = clock_of(run.rig->orr);
    ASSERT_OK(run.clock->pause(run.clock));
    cr_assert(state_of(run.rig).is_paused);
    cr_assert(pthread_create(&run.thread, NULL, run_forever, run.rig->kernel) == 0);
    return run;
}

static void finish(runner run)
{
    void *result = NULL;
    ASSERT_OK(run.clock->stop(run.clock));
    cr_assert(pthread_join(run.thread, &result) == 0 && result);
}

static void wait_for(const _Atomic uint64_t *count, uint64_t wanted)
{
    while (*count < wanted)
        usleep(200);
}

static void post_and_wait(runner run, const int64_t *interval_ns)
{
    orr_context *orr = run.rig->orr;
    const uint64_t wanted = posts_run + 1;
    ASSERT_OK(orr->post(orr, orr->callback(orr, "counter.count_post"), interval_ns,
                        interval_ns ? sizeof *interval_ns : 0));
    wait_for(&posts_run, wanted);
}

TestSuite(kernel_clock_orders, .timeout = 120);

Test(kernel_clock_orders, a_paused_clock_runs_posts_and_no_frame)
{
    const runner run = begin_paused("interval = 10us");
    for (int i = 0; i < 50; i++)
        post_and_wait(run, NULL);
    finish(run);
    cr_assert(frames_run == 0);
    rig_stop(run.rig);
}

Test(kernel_clock_orders, a_step_runs_that_many_frames_and_stays_paused)
{
    const runner run = begin_paused("interval = 1h");
    ASSERT_OK(run.clock->step(run.clock, 2));
    ASSERT_OK(run.clock->step(run.clock, 1));
    wait_for(&frames_run, 3);
    post_and_wait(run, NULL);
    finish(run);
    cr_assert(frames_run == 3);
    rig_stop(run.rig);
}

Test(kernel_clock_orders, a_resumed_clock_runs_until_it_is_paused_again)
{
    const runner run = begin_paused("interval = 1ms");
    ASSERT_OK(run.clock->resume(run.clock));
    wait_for(&frames_run, 5);
    ASSERT_OK(run.clock->pause(run.clock));
    post_and_wait(run, NULL); /* this one may still come in with a frame */
    post_and_wait(run, NULL);
    const uint64_t frames_at_pause = frames_run;
    usleep(10000);
    finish(run);
    cr_assert(frames_run == frames_at_pause);
    rig_stop(run.rig);
}

Test(kernel_clock_orders, a_pause_is_no_stall_to_be_made_up)
{
    const runner run = begin_paused("interval = 5ms\nmax_catch_up = 1000");
    post_and_wait(run, NULL);
    usleep(50000);
    const int64_t start_ns = orr_clock_now();
    ASSERT_OK(run.clock->resume(run.clock));
    wait_for(&frames_run, 5);
    cr_assert(orr_clock_now() - start_ns >= 20 * ORR_MILLISECOND);
    finish(run);
    rig_stop(run.rig);
}

Test(kernel_clock_orders, a_pause_hastens_no_tick_and_a_new_interval_set_in_it_counts)
{
    const runner run = begin_paused("interval = 1h");
    ASSERT_OK(run.clock->resume(run.clock));
    wait_for(&frames_run, 1);
    ASSERT_OK(run.clock->pause(run.clock));
    post_and_wait(run, NULL);
    ASSERT_OK(run.clock->resume(run.clock));
    usleep(20000);
    cr_assert(frames_run == 1);

    ASSERT_OK(run.clock->pause(run.clock));
    post_and_wait(run, &(int64_t){ORR_MILLISECOND});
    ASSERT_OK(run.clock->resume(run.clock));
    wait_for(&frames_run, 3);
    finish(run);
    rig_stop(run.rig);
}

Test(kernel_clock, a_run_that_is_told_to_fail_ends_with_the_first_reason)
{
    rig *r = start_clock("");
    const orr_clock *clock = clock_of(r->orr);
    ASSERT_FAILS(clock->fail(clock, NULL), ORR_INVALID, "say why");
    ASSERT_OK(clock->fail(clock, "100% of the disk is used"));
    ASSERT_OK(clock->fail(clock, "and so on"));
    for (int i = 0; i < 2; i++)
        ASSERT_FAILS(orr_kernel_run(r->kernel, 5, ORR_RUN_FAST), ORR_FAILED,
                     "has ended the run: 100% of the disk is used");
    cr_assert_eq(r->orr->frame->id, 0);
    rig_stop(r);
}

Test(kernel_clock, the_shorter_state_of_an_earlier_release_is_filled_as_far_as_it_goes)
{
    rig *r = start_clock("");
    orr_clock_state state = {.size = offsetof(orr_clock_state, speed), .speed = 9};
    ASSERT_OK(clock_of(r->orr)->state(clock_of(r->orr), &state));
    cr_assert(state.interval_ns == 100 * ORR_MILLISECOND && state.speed == 9);
    rig_stop(r);
}
