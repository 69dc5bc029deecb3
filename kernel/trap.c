#include "trap.h"

#include "kernel.h"

#include <execinfo.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#define SIGNAL_STACK_BYTES (256 * ORR_KIB)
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

typedef struct landing {
    sigjmp_buf place;
    const orr_kernel *kernel; /* null while the handler itself walks the stack */
} landing;

static THREAD_LOCAL landing *armed;
static THREAD_LOCAL pthread_mutex_t *held_lock;
static THREAD_LOCAL bool is_reporting;
static THREAD_LOCAL bool has_stack;
static THREAD_LOCAL stack_t earlier_stack;

/* The handler. */

static void read_registers(const ucontext_t *context, orr_signal *caught)
{
#if defined(__x86_64__)
    const greg_t instruction = context->uc_mcontext.gregs[REG_RIP];
    caught->stack_pointer = (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
#elif defined(__aarch64__)
    const unsigned long long instruction = context->uc_mcontext.pc;
    caught->stack_pointer = context->uc_mcontext.sp;
#else
    const uintptr_t instruction = 0 * (uintptr_t)context;
#endif
    caught->stack[0] = (void *)instruction; // NOLINT(performance-no-int-to-ptr): it is one
    caught->depth = 1;
}

/* A smashed stack can crash the walk as well, which then keeps what it has. */
static void walk_stack(orr_signal *caught)
{
    void *frames[2 * ORR_MAX_STACK_FRAMES] = {0};
    landing *const outer = armed;
    landing here = {.kernel = NULL};
    armed = &here;
    if (!sigsetjmp(here.place, 0))
        backtrace(frames, 2 * ORR_MAX_STACK_FRAMES);
    armed = outer;

    size_t at = 0;
    while (at < ORR_MAX_STACK_FRAMES && frames[at] != caught->stack[0])
        at++;
    while (at < ORR_MAX_STACK_FRAMES + caught->depth - 1 && frames[++at] &&
           caught->depth < ORR_MAX_STACK_FRAMES)
        caught->stack[caught->depth++] = (char *)frames[at] - 1;
}

static void pass_on(int number, siginfo_t *info, void *context)
{
    const struct sigaction *earlier = &earlier_actions[number];
    if (earlier->sa_flags & SA_SIGINFO) {
        earlier->sa_sigaction(number, info, context);
    } else if (earlier->sa_handler != SIG_DFL && earlier->sa_handler != SIG_IGN) {
        earlier->sa_handler(number);
    } else {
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

static bool may_interrupt(const orr_kernel *kernel, const void *instruction)
{
    return kernel && kernel->traps.interrupted == kernel->traps.progress && !held_lock &&
           !is_reporting && (kernel->traps.is_forced || orr_fault_plugin_at(kernel, instruction));
}

/* Of threads that crash together, one reports, and the rest wait for the end. */
static void report_last_words(orr_kernel *kernel, const orr_signal *caught)
{
    is_reporting = true;
    while (atomic_flag_test_and_set(&is_dying))
        sleep(1);
    orr_fault_report_fatal(kernel, caught);
    atomic_flag_clear(&is_dying);
    is_reporting = false;
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    orr_signal caught = {.number = number, .code = info->si_code, .address = info->si_addr};
    read_registers(context, &caught);
    const bool is_sent = info->si_code <= 0;
    const bool is_ours =
        is_sent ? info->si_code == SI_TKILL && info->si_pid == getpid() : number != INTERRUPT;
    if (is_ours && number == INTERRUPT && !may_interrupt(orr_guard_entered(), caught.stack[0]))
        return;
    if (is_ours && armed && !armed->kernel)
        siglongjmp(armed->place, 1);

    orr_kernel *kernel = NULL;
    if (is_ours && !is_reporting) {
        walk_stack(&caught);
        kernel = kernel_behind(&caught);
    }
    if (kernel && held_lock)
        orr_trap_unlock(held_lock);
    if (kernel && armed && armed->kernel == kernel) {
        orr_fault_record(kernel, &caught);
        siglongjmp(armed->place, 1);
    }
    if (kernel)
        report_last_words(kernel, &caught);
    if (kernel && (number == INTERRUPT || orr_guard_stopped(kernel, &caught, NULL, 0))) {
        is_reporting = true;
        abort();
    }
    pass_on(number, info, context);
}

/* Setting up. */

static void drop_stack(void *stack)
{
    sigaltstack(&earlier_stack, NULL);
    munmap(stack, SIGNAL_STACK_BYTES);
}

/* No signal is blocked in the handler, so a jump out of it has no mask to restore. */
static void install(void)
{
    void *frame = NULL;
    backtrace(&frame, 1); /* the first call loads the unwinder, which a handler cannot */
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
    const stack_t stack = {.ss_sp = mmap(NULL, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0),
                           .ss_size = SIGNAL_STACK_BYTES};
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

orr_status orr_trap_run(orr_kernel *kernel, orr_step *step, void *data)
{
    if (!orr_fault_recovers(kernel))
        return step(data);
    landing *const outer = armed;
    landing here;
    here.kernel = kernel;
    if (sigsetjmp(here.place, 0)) {
        armed = outer;
        orr_guard_enter(kernel); /* a handler runs without the thread's rights */
        return ORR_FAULTED;
    }
    armed = &here;
    const orr_status status = step(data);
    armed = outer;
    return status;
}

/* If the stack is about to overflow, it does so here, and not inside the host's own locks. */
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
        orr_trap_run(kernel, call_job, &(job_call){job, data});
    orr_guard_leave(before);
    *place = 0;
    return kernel->faults.is_struck ? ORR_FAIL(ORR_FAULTED, "a job has faulted") : ORR_OK;
}

static orr_status get_progress(const orr_faults *faults, uint64_t *progress)
{
    *progress = orr_kernel_of(faults->slot.provider)->traps.progress;
    return ORR_OK;
}

/* While jobs run, the frame thread must go on waiting for them: they use its stack. */
static orr_status interrupt(const orr_faults *faults, uint64_t progress, bool force)
{
    orr_kernel *kernel = orr_kernel_of(faults->slot.provider);
    orr_traps *traps = &kernel->traps;
    if (progress % 2 == 0 || progress != traps->progress)
        return ORR_FAIL(ORR_GONE, "that work has ended");
    traps->is_forced = force;
    traps->interrupted = progress;
    bool has_jobs = false;
    for (size_t i = 0; i < ORR_MAX_JOB_THREADS; i++) {
        const pthread_t thread = traps->jobs[i];
        has_jobs |= thread && pthread_kill(thread, INTERRUPT) == 0;
    }
    if (!has_jobs)
        pthread_kill(kernel->frame_thread, INTERRUPT);
    return ORR_OK;
}

const orr_faults orr_trap_interface = {.progress = get_progress, .interrupt = interrupt};
