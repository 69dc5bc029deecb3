#include "pace.h"

#include "monotonic.h"
#include "step.h"
#include "thread.h"

#include <stdio.h>
#include <stdlib.h>

/* After a longer stall a run goes on from the present, and does not hurry to make up for it. */
#define LONGEST_CATCH_UP_NS (ORR_SECOND / 4)

/* All of it is under the lock. */
struct pace {
    pthread_mutex_t lock;
    pthread_cond_t has_news;
    bool is_cancelled;

    pthread_t game_thread; /* it lasts from run to run, as the graph is its own */
    bool has_game_thread;
    bool is_ending;
    int64_t interval_ns;
    bool is_producing;
    bool is_open; /* its consumer has yet to be told of the run's end */
    const void *consumer;
    bool is_consumer_waiting;
    orr_status failure;
    char error[1024];

    char *slots; /* each is an orr_game_time, and then a frame */
    size_t slot_bytes;
    uint32_t capacity; /* 0 where there is no queue */
    uint32_t first;
    uint32_t count;
};

orr_status pace_create(orr_context *orr, pace **made)
{
    pace *p = *made = calloc(1, sizeof *p);
    pthread_condattr_t monotonic;
    if (!p)
        return OUT_OF_MEMORY(orr);
    pthread_mutex_init(&p->lock, NULL);
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&p->has_news, &monotonic);
    pthread_condattr_destroy(&monotonic);
    return ORR_OK;
}

void pace_free(pace *p)
{
    if (!p)
        return;
    pthread_cond_destroy(&p->has_news);
    pthread_mutex_destroy(&p->lock);
    free(p->slots);
    free(p);
}

static void unlock_with_news(pace *p)
{
    pthread_cond_broadcast(&p->has_news);
    pthread_mutex_unlock(&p->lock);
}

orr_status pace_cancel(orr_runner *view)
{
    ORR_TRY(hand_check(view));
    pace *p = hand_of(view)->pace;
    pthread_mutex_lock(&p->lock);
    p->is_cancelled = true;
    unlock_with_news(p);
    return ORR_OK;
}

void pace_quit(hand *h)
{
    pthread_mutex_lock(&h->pace->lock);
    h->runner.should_quit = true;
    unlock_with_news(h->pace);
}

/* False if the run is over. Room in the queue comes before the step, so that no frame is lost. */
static bool wait_for_turn(const hand *h, int64_t due_ns)
{
    pace *p = h->pace;
    const struct timespec due = monotonic_timespec(due_ns);
    bool is_over = false;
    pthread_mutex_lock(&p->lock);
    while (!(is_over = p->is_cancelled || p->is_ending || h->runner.should_quit)) {
        if (p->capacity && p->count == p->capacity)
            pthread_cond_wait(&p->has_news, &p->lock);
        else if (monotonic_ns() < due_ns)
            pthread_cond_timedwait(&p->has_news, &p->lock, &due);
        else
            break;
    }
    pthread_mutex_unlock(&p->lock);
    return !is_over;
}

static orr_status keep_pace(hand *h, int64_t interval_ns, orr_frame_observer *on_frame, void *user)
{
    for (int64_t due_ns = monotonic_ns(); wait_for_turn(h, due_ns); due_ns += interval_ns) {
        const int64_t now_ns = monotonic_ns();
        due_ns = now_ns - due_ns > LONGEST_CATCH_UP_NS ? now_ns : due_ns;
        ORR_TRY(hand_turn(h, interval_ns));
        const orr_game_time time = step_time(&h->runner);
        if (on_frame)
            TRY_WITHIN(h->runner.view.orr, on_frame(user, &time, h->runner.frame.block->rows),
                       "on_frame");
    }
    return ORR_OK;
}

orr_status pace_run(orr_runner *view, int64_t interval_ns, orr_frame_observer *on_frame, void *user)
{
    ORR_TRY(base_check_interval(view->orr, "a run's interval", interval_ns));
    ORR_TRY(hand_begin(view, DRIVE_RUN));
    hand *h = hand_of(view);
    const orr_status status = keep_pace(h, interval_ns, on_frame, user);
    h->is_driving = false;
    pthread_mutex_lock(&h->pace->lock);
    h->pace->is_cancelled = false;
    pthread_mutex_unlock(&h->pace->lock);
    return status;
}

static char *slot_at(const pace *p, uint32_t place)
{
    return p->slots + (p->first + place) % p->capacity * p->slot_bytes;
}

static orr_status enqueue(void *user, const orr_game_time *time, const void *frame)
{
    pace *p = user;
    pthread_mutex_lock(&p->lock);
    memcpy(mempcpy(slot_at(p, p->count++), time, sizeof *time), frame,
           p->slot_bytes - sizeof *time);
    unlock_with_news(p);
    return ORR_OK;
}

/* False once the runner is to end. */
static bool wait_for_run(pace *p, int64_t *interval_ns)
{
    pthread_mutex_lock(&p->lock);
    while (!p->is_producing && !p->is_ending)
        pthread_cond_wait(&p->has_news, &p->lock);
    const bool goes_on = !p->is_ending;
    *interval_ns = p->interval_ns;
    pthread_mutex_unlock(&p->lock);
    return goes_on;
}

static void *play(void *data)
{
    hand *h = data;
    pace *p = h->pace;
    orr_context *orr = h->runner.view.orr;
    h->runner.thread = this_thread();
    h->is_driving = true;
    for (int64_t interval_ns = 0; wait_for_run(p, &interval_ns);) {
        const orr_status status = keep_pace(h, interval_ns, enqueue, p);
        pthread_mutex_lock(&p->lock);
        if ((p->failure = status) != ORR_OK)
            snprintf(p->error, sizeof p->error, "%s", orr->error(orr));
        p->is_producing = false;
        unlock_with_news(p);
    }
    runner_let_go(&h->runner);
    return NULL;
}

static orr_status open_run(hand *h, int64_t interval_ns, uint32_t capacity)
{
    orr_context *orr = h->runner.view.orr;
    pace *p = h->pace;
    if (p->is_open)
        return FAIL(orr, ORR_REFUSED,
                    "a run goes on, and has one consumer; it ends when `next_frame` says so");
    if (p->failure != ORR_OK)
        return FAIL(orr, ORR_FAILED, "a step has failed, so the runner can only be disposed of");
    p->slot_bytes = sizeof(orr_game_time) + h->runner.frame_shape.bytes;
    ORR_TRY(base_grow(orr, &p->slots, p->capacity * p->slot_bytes, capacity * p->slot_bytes));
    const int error =
        p->has_game_thread ? 0 : thread_start(&p->game_thread, "orrery-game", play, h);
    if (error)
        return FAIL(orr, ORR_FAILED, "the game thread cannot be started: %s", strerror(error));
    p->interval_ns = interval_ns;
    p->capacity = capacity;
    p->first = 0;
    p->consumer = NULL;
    p->has_game_thread = p->is_producing = p->is_open = true;
    return ORR_OK;
}

orr_status pace_run_async(orr_runner *view, int64_t interval_ns, uint32_t queue_frames)
{
    ORR_TRY(base_check_interval(view->orr, "a run's interval", interval_ns));
    if (queue_frames > MAX_QUEUED_FRAMES)
        return FAIL(view->orr, ORR_LIMIT, "a queue holds at most %d frames, not %u",
                    MAX_QUEUED_FRAMES, queue_frames);
    ORR_TRY(hand_claim(view, DRIVE_RUN_ASYNC));
    hand *h = hand_of(view);
    pthread_mutex_lock(&h->pace->lock);
    const orr_status status = open_run(h, interval_ns, queue_frames ? queue_frames : 8);
    unlock_with_news(h->pace);
    return status;
}

static orr_status dequeue(orr_context *orr, pace *p, orr_game_time *time, void *frame)
{
    if (!p->has_game_thread)
        return FAIL(orr, ORR_CLOSED, "there is no run; begin one with `run_async`");
    if (p->consumer && p->consumer != this_thread())
        return FAIL(orr, ORR_REFUSED, "the run has one consumer, and that is another thread");
    p->consumer = this_thread();
    p->is_consumer_waiting = true;
    while (!p->count && p->is_producing && !p->is_ending)
        pthread_cond_wait(&p->has_news, &p->lock);
    p->is_consumer_waiting = false;
    if (!p->count) {
        if (p->is_open) /* until now, any cancel was meant for this run */
            p->is_open = p->is_cancelled = false;
        return p->failure != ORR_OK ? orr->fail(orr, p->failure, "%s", p->error)
                                    : FAIL(orr, ORR_CLOSED, "the run has ended");
    }
    if (time)
        memcpy(time, slot_at(p, 0), sizeof *time);
    memcpy(frame, slot_at(p, 0) + sizeof *time, p->slot_bytes - sizeof *time);
    p->first = (p->first + 1) % p->capacity;
    p->count--;
    return ORR_OK;
}

orr_status pace_next_frame(orr_runner *view, orr_game_time *time, void *frame, uint32_t bytes)
{
    ORR_TRY(hand_check(view));
    hand *h = hand_of(view);
    if (!frame || bytes != h->runner.frame_shape.bytes)
        return FAIL(view->orr, ORR_INVALID, "a frame needs room for %u bytes, not %u",
                    h->runner.frame_shape.bytes, frame ? bytes : 0);
    if (h->drive == DRIVE_RUN_ASYNC && runner_is_here(&h->runner))
        return FAIL(view->orr, ORR_WRONG_THREAD, "the game thread cannot wait for its own frames");
    pthread_mutex_lock(&h->pace->lock);
    const orr_status status = dequeue(view->orr, h->pace, time, frame);
    unlock_with_news(h->pace);
    return status;
}

bool pace_end_game_thread(pace *p)
{
    pthread_mutex_lock(&p->lock);
    const bool has_game_thread = p->has_game_thread;
    p->is_ending = true;
    pthread_cond_broadcast(&p->has_news);
    while (p->is_consumer_waiting)
        pthread_cond_wait(&p->has_news, &p->lock);
    pthread_mutex_unlock(&p->lock);
    if (has_game_thread)
        pthread_join(p->game_thread, NULL);
    return has_game_thread;
}
