/* Starting a plugin's own thread. */
#ifndef COMMON_THREAD_H
#define COMMON_THREAD_H

#include <pthread.h>
#include <signal.h>

/* A thread inherits its mask, so no signal for the process can reach this one even as it starts.
 * Faults stay open, for the kernel to report. `name` is "orrery-" and at most 8 letters.
 * Returns 0, or the number of the error. */
static inline int thread_start(pthread_t *thread, const char *name, void *(*run)(void *data),
                               void *data)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT};
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);

    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    const int error = pthread_create(thread, NULL, run, data);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error)
        pthread_setname_np(*thread, name);
    return error;
}

#endif
