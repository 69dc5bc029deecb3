#include "clock.h"

#include "kernel.h"
#include "schedule.h"
#include "table.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define WARNING_GAP_NS (5 * ORR_SECOND)

int64_t orr_clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * ORR_SECOND + now.tv_nsec;
}

void orr_clock_wake_if_paused(orr_ticker *clock)
{
    if (atomic_load(&clock->paused))
        sem_post(&clock->wake);
}

void orr_clock_nudge(orr_ticker *clock)
{
    if (!atomic_exchange(&clock->is_nudged, true))
        sem_post(&clock->wake);
}

/* On the wall clock, from one tick to the next. */
static int64_t period_ns(const orr_ticker *clock)
{
    return (int64_t)((double)clock->interval_ns / clock->speed);
}

static orr_status tick(orr_kernel *kernel)
{
    const orr_kernel_options *options = &kernel->options;
    const int64_t start_ns = options->on_tick ? orr_clock_now() : 0;
    ORR_TRY(orr_frame_run(kernel, NULL));
    if (options->on_tick)
        options->on_tick(options->user, orr_clock_now() - start_ns);
    return ORR_OK;
}

/* Whether a paused clock should run a frame. If not, it has waited for something to happen. */
static bool take_step(orr_kernel *kernel)
{
    orr_ticker *clock = &kernel->clock;
    uint64_t steps = atomic_load(&clock->steps);
    while (steps > 0)
        if (atomic_compare_exchange_weak(&clock->steps, &steps, steps - 1))
            return true;
    atomic_store(&clock->is_nudged, false);
    if (orr_frame_idle(kernel) == ORR_OK)
        sem_wait(&clock->wake);
    return false;
}

static void count_dropped(orr_kernel *kernel, uint64_t dropped, int64_t now_ns)
{
    orr_ticker *clock = &kernel->clock;
    const bool is_first = clock->dropped_ticks == 0;
    clock->dropped_ticks += dropped;
    if (dropped == 0 || (!is_first && now_ns - clock->warned_ns < WARNING_GAP_NS))
        return;
    clock->warned_ns = now_ns;
    orr_log_write(&kernel->host.context, ORR_LOG_WARNING,
                  "frames fell behind the clock; %" PRIu64 " ticks dropped so far",
                  clock->dropped_ticks);
}

/* Whether a tick is due. If not, it has waited for the deadline or for an order. */
static bool take_tick(orr_kernel *kernel, orr_schedule *schedule)
{
    const int64_t now_ns = orr_clock_now();
    if (now_ns >= schedule->deadline_ns) {
        count_dropped(kernel, orr_schedule_advance(schedule, now_ns, period_ns(&kernel->clock)),
                      now_ns);
        return true;
    }
    if (atomic_exchange(&kernel->clock.is_nudged, false)) {
        orr_frame_idle(kernel);
        return false;
    }
    const struct timespec deadline = {.tv_sec = schedule->deadline_ns / ORR_SECOND,
                                      .tv_nsec = schedule->deadline_ns % ORR_SECOND};
    sem_clockwait(&kernel->clock.wake, CLOCK_MONOTONIC, &deadline);
    return false;
}

orr_status orr_kernel_run(orr_kernel *kernel, uint64_t frames, uint32_t flags)
{
    ORR_TRY(orr_frame_check(kernel, ORR_PHASE_IDLE, "run"));
    ORR_TRY(orr_table_check_flags(flags, ORR_RUN_FAST | ORR_RUN_SETTLE, "orr_kernel_run"));
    orr_ticker *clock = &kernel->clock;
    orr_schedule schedule = {orr_clock_now(), kernel->settings.max_catch_up};

    bool was_paused = false;
    for (uint64_t done = 0;
         done < frames && !atomic_load(&clock->stopping) && !clock->failure[0];) {
        const bool paused = atomic_load(&clock->paused);
        if (was_paused && !paused)
            orr_schedule_resume(&schedule, orr_clock_now());
        was_paused = paused;

        const int64_t former_ns = period_ns(clock);
        if (paused ? take_step(kernel) : (flags & ORR_RUN_FAST) || take_tick(kernel, &schedule)) {
            ORR_TRY(tick(kernel));
            done++;
        }
        if (kernel->stage != ORR_KERNEL_STARTED)
            return ORR_FAILED;
        /* A new interval or speed counts from the last tick. */
        schedule.deadline_ns += period_ns(clock) - former_ns;
    }
    atomic_store(&clock->stopping, false);
    ORR_TRY(flags & ORR_RUN_SETTLE ? orr_frame_idle(kernel) : ORR_OK);
    return clock->failure[0] ? ORR_FAIL(ORR_FAILED, "%s", clock->failure) : ORR_OK;
}

static orr_ticker *ticker_of(const orr_clock *clock)
{
    return &orr_kernel_of(clock->slot.provider)->clock;
}

static orr_status order(const orr_clock *clock, atomic_bool *flag, bool value)
{
    atomic_store(flag, value);
    sem_post(&ticker_of(clock)->wake);
    return ORR_OK;
}

static orr_status pause_clock(const orr_clock *clock)
{
    return order(clock, &ticker_of(clock)->paused, true);
}

static orr_status resume_clock(const orr_clock *clock)
{
    atomic_store(&ticker_of(clock)->steps, 0);
    return order(clock, &ticker_of(clock)->paused, false);
}

static orr_status step_clock(const orr_clock *clock, uint32_t frames)
{
    atomic_fetch_add(&ticker_of(clock)->steps, frames);
    return pause_clock(clock);
}

static orr_status stop_clock(const orr_clock *clock)
{
    return order(clock, &ticker_of(clock)->stopping, true);
}

static orr_status fail_run(const orr_clock *clock, const char *why)
{
    orr_ticker *ticker = ticker_of(clock);
    if (!why)
        return ORR_FAIL(ORR_INVALID, "say why the run is to fail");
    ORR_TRY(orr_kernel_check_thread(orr_kernel_of(clock->slot.provider), "fail the run"));
    if (!ticker->failure[0])
        snprintf(ticker->failure, sizeof ticker->failure, "plugin \"%s\" has ended the run: %s",
                 clock->slot.caller->name, why);
    return stop_clock(clock);
}

static orr_status set_interval(const orr_clock *clock, int64_t interval_ns)
{
    ORR_TRY(orr_frame_check_change(orr_kernel_of(clock->slot.provider), "set the interval"));
    if (!orr_is_interval(interval_ns))
        return ORR_FAIL(ORR_INVALID, "an interval is from 10us to 1h, not %" PRId64 "ns",
                        interval_ns);
    ticker_of(clock)->interval_ns = interval_ns;
    return ORR_OK;
}

static orr_status set_speed(const orr_clock *clock, double speed)
{
    ORR_TRY(orr_kernel_check_thread(orr_kernel_of(clock->slot.provider), "set the speed"));
    if (!(speed >= 0.01 && speed <= 1000))
        return ORR_FAIL(ORR_INVALID, "a speed is from 0.01 to 1000, not %g", speed);
    ticker_of(clock)->speed = speed;
    return ORR_OK;
}

static orr_status get_state(const orr_clock *clock, orr_clock_state *state)
{
    ORR_TRY(orr_kernel_check_thread(orr_kernel_of(clock->slot.provider), "read the clock"));
    const orr_ticker *ticker = ticker_of(clock);
    const orr_clock_state now = {.size = sizeof now,
                                 .is_paused = atomic_load(&ticker->paused),
                                 .interval_ns = ticker->interval_ns,
                                 .dropped_ticks = ticker->dropped_ticks,
                                 .speed = ticker->speed};
    return orr_table_answer(state, &now, sizeof now, "orr_clock_state");
}

static orr_status nudge(const orr_clock *clock)
{
    orr_clock_nudge(ticker_of(clock));
    return ORR_OK;
}

const orr_clock orr_clock_interface = {
    .pause = pause_clock,
    .resume = resume_clock,
    .step = step_clock,
    .stop = stop_clock,
    .fail = fail_run,
    .set_interval = set_interval,
    .state = get_state,
    .nudge = nudge,
    .set_speed = set_speed,
};
