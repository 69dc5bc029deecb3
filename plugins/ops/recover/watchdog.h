/* A thread that turns a hang into a fault, and ends a process that cannot get past one. */
#ifndef RECOVER_WATCHDOG_H
#define RECOVER_WATCHDOG_H

#include <orrery/context.h>
#include <orrery/faults.h>

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

typedef struct watchdog {
    orr_context *orr;
    const orr_faults *faults;
    int64_t patience_ns; /* until it interrupts; 0 if there is no thread */
    int64_t give_up_ns;  /* from then until it aborts */
    pthread_t thread;
    sem_t stop;
    _Atomic uint64_t rescues_begun;
    _Atomic uint64_t rescues_ended;
} watchdog;

/* The first four members are filled in, and the rest are zero. */
orr_status watchdog_start(watchdog *dog);
void watchdog_stop(watchdog *dog);

/* These go around explaining a fault or recovering from one, which nothing can interrupt. */

static inline void watchdog_begin_rescue(watchdog *dog)
{
    dog->rescues_begun++;
}

static inline void watchdog_end_rescue(watchdog *dog)
{
    dog->rescues_ended++;
}

#endif
