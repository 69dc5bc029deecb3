/* Signals: turning a crash into a record of it, and then into a jump or into a core. */
#ifndef KERNEL_TRAP_H
#define KERNEL_TRAP_H

#include "bounds.h"

#include <orrery/faults.h>
#include <orrery/host.h>

#include <pthread.h>
#include <stdatomic.h>

extern const orr_faults orr_trap_interface;

typedef orr_status orr_step(void *data);

typedef struct orr_traps {
    _Atomic uint64_t progress;    /* see orr_faults.progress; only the frame thread writes it */
    _Atomic uint64_t interrupted; /* the progress that a watchdog wants ended */
    atomic_bool is_forced;
    atomic_bool is_sharing;                      /* see orr_faults.set_sharing */
    _Atomic pthread_t jobs[ORR_MAX_JOB_THREADS]; /* the threads that are in one; 0 is none */
    orr_kernel *_Atomic next;                    /* among those that have started */
} orr_traps;

/* From the one to the other, a fault in a plugin's own thread is reported too. */
void orr_trap_open(orr_kernel *kernel);
void orr_trap_close(orr_kernel *kernel);

/* Opens this thread to the signals of faults, and gives it a stack for them, so that an overflow of
 * its own can be caught. */
void orr_trap_prepare_thread(void);

/* Runs the step. If the kernel recovers from faults, one in the step is recorded and ends it with
 * ORR_FAULTED. */
orr_status orr_trap_run(orr_kernel *kernel, orr_step *step, void *data);

/* Runs work that no interrupt ends, and in which a fault is fatal, even within a step. */
void orr_trap_run_exposed(void (*work)(void *data), void *data);

/* A thread that takes a lock of the kernel's is not interrupted until it lets go. */
void orr_trap_lock(pthread_mutex_t *lock);
void orr_trap_unlock(pthread_mutex_t *lock);

/* orr_context.run_job */
orr_status orr_trap_run_job(orr_context *orr, void (*job)(void *data), void *data);

#endif
