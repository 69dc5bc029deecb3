#include "watchdog.h"

#include "monotonic.h"
#include "thread.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_TICK_NS (100 * ORR_MILLISECOND)
#define URGENT_TICK_NS ORR_MILLISECOND /* while it interrupts */
#define OVERSLEPT_NS (100 * ORR_MILLISECOND)
#define GENTLE_NS (250 * ORR_MILLISECOND) /* before it uses force */

/* How long one piece of work has been seen going on. */
typedef struct vigil {
    uint64_t work; /* 0 is none */
    int64_t watched_ns;
} vigil;

static void keep(vigil *kept, uint64_t work, int64_t tick_ns)
{
    *kept = (vigil){work, work && work == kept->work ? kept->watched_ns + tick_ns : 0};
}

/* The log may be the very thing that is stuck, so a timer sees to the end. */
static void give_up(const watchdog *dog, const char *what)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGABRT};
    timer_t timer;
    signal(SIGABRT, SIG_DFL);
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) == 0)
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = 1}, NULL);
    dog->orr->log(dog->orr, ORR_LOG_ERROR,
                  "%s has been stuck for %" PRId64 "ms, perhaps on a lock that a fault left held; "
                  "aborting, as [recover] give_up says",
                  what, (dog->patience_ns + dog->give_up_ns) / ORR_MILLISECOND);
    abort();
}

/* Waits for one tick, and gives the time that it counts for; less than 0 if it is to stop. A tick
 * that ends far too late counts for nothing: the process was stopped, and not hung. */
static int64_t await_tick(watchdog *dog, int64_t tick_ns)
{
    const int64_t start_ns = monotonic_ns();
    const struct timespec end = monotonic_timespec(start_ns + tick_ns);
    if (sem_clockwait(&dog->stop, CLOCK_MONOTONIC, &end) == 0)
        return -1;
    const int64_t passed_ns = monotonic_ns() - start_ns;
    return passed_ns > tick_ns + OVERSLEPT_NS ? 0 : passed_ns;
}

static void *watch(void *data)
{
    watchdog *dog = data;
    const orr_faults *faults = dog->faults;
    const int64_t tenth_ns = dog->patience_ns / 10 + URGENT_TICK_NS;
    const int64_t calm_tick_ns = tenth_ns < LONGEST_TICK_NS ? tenth_ns : LONGEST_TICK_NS;
    vigil step = {0};
    vigil rescue = {0};
    for (int64_t tick_ns = calm_tick_ns, passed_ns; (passed_ns = await_tick(dog, tick_ns)) >= 0;) {
        uint64_t progress = 0;
        faults->progress(faults, &progress);
        const uint64_t rescues = dog->rescues_begun;
        keep(&step, progress % 2 ? progress : 0, passed_ns);
        keep(&rescue, rescues > dog->rescues_ended ? rescues : 0, passed_ns);

        const int64_t overdue_ns = step.watched_ns - dog->patience_ns;
        if (rescue.watched_ns - dog->patience_ns >= dog->give_up_ns)
            give_up(dog, "dealing with a fault");
        if (overdue_ns >= dog->give_up_ns)
            give_up(dog, "the frame thread");
        if (overdue_ns >= 0 &&
            faults->interrupt(faults, progress, overdue_ns >= GENTLE_NS) != ORR_OK)
            step.watched_ns = 0;
        tick_ns = overdue_ns >= 0 ? URGENT_TICK_NS : calm_tick_ns;
    }
    return NULL;
}

orr_status watchdog_start(watchdog *dog)
{
    if (dog->patience_ns == 0)
        return ORR_OK;
    sem_init(&dog->stop, 0, 0);
    const int error = thread_start(&dog->thread, "orrery-watchdog", watch, dog);
    if (error)
        return dog->orr->fail(dog->orr, ORR_FAILED,
                              "the watchdog could not start: %s; set [recover] watchdog = 0s",
                              strerror(error));
    return ORR_OK;
}

void watchdog_stop(watchdog *dog)
{
    if (dog->patience_ns == 0)
        return;
    sem_post(&dog->stop);
    pthread_join(dog->thread, NULL);
    sem_destroy(&dog->stop);
}
