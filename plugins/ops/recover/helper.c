#include "helper.h"

#include "monotonic.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* glibc's other name for vfork. AddressSanitizer stands in for the usual one, and crashes when that
 * is called on a signal stack. */
__attribute__((returns_twice)) pid_t plain_vfork(void) __asm__("__vfork");

/* posix_spawn would allocate its file actions, and fork would take the heap's locks and copy the
 * page tables. The child shares this thread's memory, so no handler may run in it. */
static pid_t spawn(const char *const *words, int output)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t child = plain_vfork();
    if (child == 0) {
        dup2(output, STDOUT_FILENO);
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
        execvp(words[0], (char *const *)words);
        _exit(1);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return child;
}

static helper_outcome gather(int input, int64_t deadline_ns, char *output, size_t room)
{
    for (size_t used = 0;;) {
        const int64_t left_ns = deadline_ns - monotonic_ns();
        if (left_ns <= 0)
            return HELPER_LATE;
        const struct timespec left = monotonic_timespec(left_ns);
        if (ppoll(&(struct pollfd){.fd = input, .events = POLLIN}, 1, &left, NULL) <= 0)
            continue;
        const ssize_t got = read(input, output + used, room - 1 - used);
        used += got > 0 ? (size_t)got : 0;
        output[used] = '\0';
        if (got <= 0 || used == room - 1)
            return used ? HELPER_ANSWERED : HELPER_SILENT;
    }
}

helper_outcome helper_run(const char *const *words, int64_t deadline_ns, char *output, size_t room)
{
    int ends[2];
    output[0] = '\0';
    if (pipe2(ends, O_CLOEXEC) != 0)
        return HELPER_SILENT;
    const pid_t child = spawn(words, ends[1]);
    close(ends[1]);
    const helper_outcome outcome = gather(ends[0], deadline_ns, output, room);
    close(ends[0]);
    if (child > 0 && waitpid(child, NULL, WNOHANG) == 0) {
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
    }
    return outcome;
}
