#include "trap.h"

#include "kernel.h"

#include <errno.h>
#include <execinfo.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define SIGNAL_STACK_BYTES (256 * ORR_KIB)
#define STALLED_LOG_NS (100 * ORR_MILLISECOND)
#define INTERRUPT SIGXCPU
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, INTERRUPT};

/* A process has one handler for each signal, so every kernel shares these. */
static pthread_once_t installed = PTHREAD_ONCE_INIT;
static struct sigaction earlier_actions[NSIG];
static pthread_key_t stack_key;
static pthread_mutex_t kernels_lock = PTHREAD_MUTEX_INITIALIZER;
static orr_kernel *_Atomic kernels;
static atomic_flag is_dying = ATOMIC_FLAG_INIT;

/* The start of a step that is under way. */
typedef struct landing {
    sigjmp_buf place;         /* set only if the kernel recovers */
    const orr_kernel *kernel; /* null while the handler itself walks the stack */
    bool is_job;
} landing;

static THREAD_LOCAL landing *volatile armed;
static THREAD_LOCAL pthread_mutex_t *volatile held_lock;
static THREAD_LOCAL volatile bool owes_interrupt; /* one came while it held that lock */
static THREAD_LOCAL volatile bool is_reporting;
static THREAD_LOCAL bool has_stack;
static THREAD_LOCAL stack_t earlier_stack;

/* A function that starts on a new stack can be given no pointer. */
static THREAD_LOCAL struct {
    orr_kernel *kernel;
    const orr_signal *caught;
    stack_t stack;
} last_words;

/* Registers. */

#if defined(__x86_64__)

#define INSTRUCTION(machine) ((machine)->gregs[REG_RIP])
#define STACK_POINTER(machine) ((machine)->gregs[REG_RSP])
#define RESULT(machine) ((machine)->gregs[REG_RAX])
#define SYSTEM_CALL "\x0f\x05"

#elif defined(__aarch64__)

#define INSTRUCTION(machine) ((machine)->pc)
#define STACK_POINTER(machine) ((machine)->sp)
#define RESULT(machine) ((machine)->regs[0])
#define SYSTEM_CALL "\x01\x00\x00\xd4"

#else
#error "name this processor's registers here"
#endif

#define ADDRESS(value) ((char *)(uintptr_t)(value)) // NOLINT(performance-no-int-to-ptr)

/* Makes the registers those of the call that has just been made. */
static void take_back_call(mcontext_t *machine)
{
#if defined(__x86_64__)
    INSTRUCTION(machine) = *(greg_t *)(void *)ADDRESS(STACK_POINTER(machine)) - 1;
    STACK_POINTER(machine) += (greg_t)sizeof(void *);
#else
    INSTRUCTION(machine) = machine->regs[30] - 4;
#endif
}

/* Whether the signal has cut a sleep or a poll short. Other system calls start again. */
static bool was_asleep(const mcontext_t *machine)
{
    const size_t bytes = sizeof SYSTEM_CALL - 1;
    return (int64_t)RESULT(machine) == -EINTR &&
           memcmp(ADDRESS(INSTRUCTION(machine)) - bytes, SYSTEM_CALL, bytes) == 0;
}

/* The handler. */

/* A smashed stack can crash the walk as well, which then keeps what it has. No walk can start
 * where there is no code, so after a call through a bad pointer it starts from the caller. */
static void walk_stack(mcontext_t *machine, orr_signal *caught)
{
    void *frames[2 * ORR_MAX_STACK_FRAMES] = {0};
    const mcontext_t found = *machine;
    landing here = {.kernel = NULL};
    armed = &here;
    if (!sigsetjmp(here.place, 0)) {
        if (caught->is_bad_call)
            take_back_call(machine);
        backtrace(frames, 2 * ORR_MAX_STACK_FRAMES);
    }
    armed = NULL;
    caught->stack[caught->depth++] = ADDRESS(INSTRUCTION(machine));
    *machine = found;

    size_t at = 0;
    while (at < ORR_MAX_STACK_FRAMES && frames[at] != caught->stack[0])
        at++;
    if (at < ORR_MAX_STACK_FRAMES)
        while (caught->depth < ORR_MAX_STACK_FRAMES && frames[++at])
            caught->stack[caught->depth++] = (char *)frames[at] - 1;
}

static bool has_earlier_handler(int number)
{
    return earlier_actions[number].sa_handler != SIG_DFL &&
           earlier_actions[number].sa_handler != SIG_IGN;
}

/* Does what would have been done without this handler. A deadly signal is held back, so that
 * the core's innermost frame is the one that faulted. */
static void pass_on(int number, siginfo_t *info, void *context)
{
    const struct sigaction *earlier = &earlier_actions[number];
    if (has_earlier_handler(number) && (earlier->sa_flags & SA_SIGINFO)) {
        earlier->sa_sigaction(number, info, context);
    } else if (has_earlier_handler(number)) {
        earlier->sa_handler(number);
    } else if (earlier->sa_handler == SIG_DFL || (info->si_code > 0 && number != INTERRUPT)) {
        sigset_t held;
        sigemptyset(&held);
        sigaddset(&held, number);
        pthread_sigmask(SIG_BLOCK, &held, NULL);
        signal(number, SIG_DFL);
        raise(number);
    }
}

/* The kernel that this thread works for; or else, the one whose plugin is on its stack. */
static orr_kernel *kernel_behind(const orr_signal *caught)
{
    orr_kernel *entered = orr_guard_entered();
    for (orr_kernel *kernel = kernels; kernel && !entered; kernel = kernel->traps.next)
        for (uint32_t i = 0; i < caught->depth; i++)
            if (orr_fault_plugin_at(kernel, caught->stack[i]))
                return kernel;
    return entered;
}

/* While jobs use the frame thread's stack, it cannot leave the function that shared them out. */
static bool may_leave(const orr_kernel *kernel, const landing *step)
{
    return kernel && step && step->kernel == kernel && (step->is_job || !kernel->traps.is_sharing);
}

static bool takes_interrupt(const mcontext_t *machine)
{
    const orr_kernel *kernel = orr_guard_entered();
    if (!may_leave(kernel, armed) || kernel->traps.interrupted != kernel->traps.progress)
        return false;
    if (held_lock) {
        owes_interrupt = true;
        return false;
    }
    return owes_interrupt || kernel->traps.is_forced || was_asleep(machine) ||
           orr_fault_plugin_at(kernel, ADDRESS(INSTRUCTION(machine)));
}

/* Of threads that crash together, one reports, and the rest wait for the end. If the program has a
 * handler of its own, that may be no end. */
static void report_last_words(void)
{
    orr_kernel *kernel = last_words.kernel;
    const orr_signal *caught = last_words.caught;
    is_reporting = true;
    while (atomic_flag_test_and_set(&is_dying))
        sleep(1);
    orr_fault_report_fatal(kernel, caught);
    if (caught->number == INTERRUPT || orr_guard_stopped(kernel, caught, NULL, 0))
        abort();
    if (has_earlier_handler(caught->number))
        atomic_flag_clear(&is_dying);
    is_reporting = false;
}

static stack_t map_stack(void)
{
    return (stack_t){.ss_sp = mmap(NULL, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0),
                     .ss_size = SIGNAL_STACK_BYTES};
}

/* Until this is the stack for signals, another would be delivered on top of the first. */
static void settle_and_report(void)
{
    sigaltstack(&last_words.stack, NULL);
    report_last_words();
}

/* A plugin's own thread may have too little stack for a report. */
static void report_on_new_stack(void)
{
    ucontext_t here;
    ucontext_t there;
    volatile bool has_gone = false;
    last_words.stack = map_stack();
    getcontext(&here); /* sanitizers object to swapcontext */
    if (has_gone || last_words.stack.ss_sp == MAP_FAILED)
        return;
    has_gone = true;
    getcontext(&there);
    there.uc_stack = last_words.stack;
    there.uc_link = &here;
    makecontext(&there, settle_and_report, 0);
    setcontext(&there);
}

static void catch_fault(int number, const siginfo_t *info, mcontext_t *machine)
{
    landing *const step = armed;
    if (step && !step->kernel)
        siglongjmp(step->place, 1);
    armed = NULL; /* so that no interrupt cuts in */

    orr_signal caught = {.number = number,
                         .code = info->si_code,
                         .address = info->si_addr,
                         .stack_pointer = (uintptr_t)STACK_POINTER(machine)};
    caught.is_bad_call = number == SIGSEGV && caught.address == ADDRESS(INSTRUCTION(machine));
    walk_stack(machine, &caught);
    orr_kernel *kernel = kernel_behind(&caught);
    owes_interrupt = false;
    if (kernel && held_lock)
        orr_trap_unlock(held_lock);
    if (step && may_leave(kernel, step) && orr_fault_recovers(kernel)) {
        orr_fault_record(kernel, &caught);
        siglongjmp(step->place, 1);
    }
    if (kernel) {
        last_words.kernel = kernel;
        last_words.caught = &caught;
        (has_stack ? report_last_words : report_on_new_stack)();
        last_words.caught = NULL;
    }
    armed = step;
}

/* A fault is what the processor raises, or what this process sends to one of its own threads. */
static void on_signal(int number, siginfo_t *info, void *context)
{
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    const bool is_fault = info->si_code <= 0 ? info->si_code == SI_TKILL && info->si_pid == getpid()
                                             : number != INTERRUPT;
    if (is_fault && number == INTERRUPT && !takes_interrupt(machine))
        return;
    if (is_fault && !is_reporting)
        catch_fault(number, info, machine);
    pass_on(number, info, context);
}

/* Setting up. */

static void drop_stack(void *stack)
{
    sigaltstack(&earlier_stack, NULL);
    munmap(stack, SIGNAL_STACK_BYTES);
}

/* There is no way back from `exit`, but there can be a word on who called it. */
static void note_exit(void)
{
    orr_kernel *kernel = orr_guard_entered();
    if (kernel && kernel->current != &kernel->host && !held_lock)
        orr_log_write(
            &kernel->host.context, ORR_LOG_ERROR,
            "plugin \"%s\" called exit in %s; return a failure instead, or stop the clock",
            kernel->current->name, orr_frame_moment(kernel));
}

/* No signal is blocked in the handler, so a jump out of it has no mask to restore. */
static void install(void)
{
    /* The first calls load the unwinder and the time zone, with a heap that a handler may lack. */
    void *frame = NULL;
    backtrace(&frame, 1);
    tzset();

    atexit(note_exit);
    pthread_key_create(&stack_key, drop_stack);
    const struct sigaction action = {.sa_sigaction = on_signal,
                                     .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &action, &earlier_actions[signals[i]]);
}

void orr_trap_prepare_thread(void)
{
    if (has_stack)
        return;
    has_stack = true;
    pthread_once(&installed, install);

    sigset_t wanted;
    sigemptyset(&wanted);
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaddset(&wanted, signals[i]);
    pthread_sigmask(SIG_UNBLOCK, &wanted, NULL);

    const stack_t stack = map_stack();
    if (stack.ss_sp != MAP_FAILED && sigaltstack(&stack, &earlier_stack) == 0)
        pthread_setspecific(stack_key, stack.ss_sp);
}

void orr_trap_open(orr_kernel *kernel)
{
    pthread_mutex_lock(&kernels_lock);
    kernel->traps.next = kernels;
    kernels = kernel;
    pthread_mutex_unlock(&kernels_lock);
}

void orr_trap_close(orr_kernel *kernel)
{
    pthread_mutex_lock(&kernels_lock);
    for (orr_kernel *_Atomic *link = &kernels; *link; link = &(*link)->traps.next) {
        if (*link == kernel) {
            *link = kernel->traps.next;
            break;
        }
    }
    pthread_mutex_unlock(&kernels_lock);
}

/* Running. */

static orr_status run(orr_kernel *kernel, bool is_job, orr_step *step, void *data)
{
    landing *const outer = armed;
    landing here;
    here.kernel = kernel;
    here.is_job = is_job;
    if (orr_fault_recovers(kernel)) {
        if (sigsetjmp(here.place, 0)) {
            orr_guard_reenter(kernel);
            armed = outer;
            return ORR_FAULTED;
        }
    }
    atomic_signal_fence(memory_order_release);
    armed = &here;
    const orr_status status = step(data);
    armed = outer;
    return status;
}

orr_status orr_trap_run(orr_kernel *kernel, orr_step *step, void *data)
{
    return run(kernel, false, step, data);
}

void orr_trap_run_exposed(void (*work)(void *data), void *data)
{
    landing *const outer = armed;
    armed = NULL;
    work(data);
    armed = outer;
}

/* If the stack is about to overflow, it does so here, and not where there is no way out. */
__attribute__((noinline)) static void probe_stack(void)
{
    volatile char room[32 * ORR_KIB];
    for (size_t at = sizeof room; at > 0; at -= 4 * ORR_KIB)
        room[at - 1] = 0;
}

void orr_trap_lock(pthread_mutex_t *lock)
{
    if (armed)
        probe_stack();
    held_lock = lock;
    pthread_mutex_lock(lock);
}

void orr_trap_unlock(pthread_mutex_t *lock)
{
    pthread_mutex_unlock(lock);
    held_lock = NULL;
    if (owes_interrupt)
        raise(INTERRUPT);
    owes_interrupt = false;
}

typedef struct job_call {
    void (*job)(void *data);
    void *data;
} job_call;

static orr_status call_job(void *data)
{
    const job_call *call = data;
    call->job(call->data);
    return ORR_OK;
}

orr_status orr_trap_run_job(orr_context *orr, void (*job)(void *data), void *data)
{
    orr_kernel *kernel = orr_kernel_of(orr);
    _Atomic pthread_t *place = kernel->traps.jobs;
    const _Atomic pthread_t *last = place + ORR_MAX_JOB_THREADS - 1;
    for (pthread_t none = 0;
         !atomic_compare_exchange_strong(place, &none, pthread_self()) && place < last; none = 0)
        place++;

    orr_kernel *before = orr_guard_enter(kernel);
    if (!kernel->faults.is_struck)
        run(kernel, true, call_job, &(job_call){job, data});
    orr_guard_leave(before);
    *place = 0;
    return kernel->faults.is_struck ? ORR_FAIL(ORR_FAULTED, "a job has faulted") : ORR_OK;
}

/* The interface. */

static orr_status get_progress(const orr_faults *faults, uint64_t *progress)
{
    *progress = orr_kernel_of(faults->slot.provider)->traps.progress;
    return ORR_OK;
}

static bool is_log_stalled(orr_kernel *kernel)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + STALLED_LOG_NS) / ORR_SECOND;
    deadline.tv_nsec = (deadline.tv_nsec + STALLED_LOG_NS) % ORR_SECOND;
    if (pthread_mutex_timedlock(&kernel->log.lock, &deadline) != 0)
        return true;
    pthread_mutex_unlock(&kernel->log.lock);
    return false;
}

/* Each thread decides for itself whether it can stop, since only it can do so without a race. */
static orr_status interrupt(const orr_faults *faults, uint64_t progress, bool force)
{
    orr_kernel *kernel = orr_kernel_of(faults->slot.provider);
    orr_traps *traps = &kernel->traps;
    const bool is_news = traps->interrupted != progress;
    if (is_news && !kernel->faults.is_reporting && is_log_stalled(kernel))
        return ORR_FAIL(ORR_REFUSED, "the log is waiting for its reader");
    if (progress % 2 == 0 || progress != traps->progress)
        return ORR_FAIL(ORR_GONE, "that work has ended");
    traps->is_forced = force;
    traps->interrupted = progress;
    for (size_t i = 0; i < ORR_MAX_JOB_THREADS; i++) {
        const pthread_t thread = traps->jobs[i];
        if (thread)
            pthread_kill(thread, INTERRUPT);
    }
    pthread_kill(kernel->frame_thread, INTERRUPT);
    return ORR_OK;
}

static orr_status set_sharing(const orr_faults *faults, bool is_sharing)
{
    orr_kernel *kernel = orr_kernel_of(faults->slot.provider);
    ORR_TRY(orr_kernel_check_thread(kernel, "share out jobs"));
    if (is_sharing && kernel->traps.is_sharing)
        return ORR_FAIL(ORR_WRONG_THREAD, "jobs do not nest");
    if (is_sharing && armed)
        probe_stack();
    atomic_store_explicit(&kernel->traps.is_sharing, is_sharing, memory_order_relaxed);
    return ORR_OK;
}

const orr_faults orr_trap_interface = {
    .progress = get_progress, .interrupt = interrupt, .set_sharing = set_sharing};
