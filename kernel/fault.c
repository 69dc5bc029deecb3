#include "fault.h"

#include "kernel.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

/* A bad address this near the stack pointer is the stack's own end. */
#define OVERFLOW_REACH (256 * ORR_KIB)

bool orr_fault_recovers(const orr_kernel *kernel)
{
    return kernel->settings.on_fault == ORR_ON_FAULT_RECOVER;
}

orr_instance *orr_fault_plugin_at(const orr_kernel *kernel, const void *address)
{
    ORR_EACH_LOADED (instance, kernel) {
        const orr_member *member = instance->member;
        if (member && orr_image_holds(&member->builds[0].build->image, address))
            return instance;
    }
    return NULL;
}

/* The ORR_STATE of the running plugin that an access at `address` would be in, were it not null. */
static const char *closed_state_at(const orr_kernel *kernel, uintptr_t address)
{
    const orr_instance *running = orr_guard_entered() == kernel ? kernel->current : NULL;
    const char *self = running ? running->context.self : NULL;
    ORR_EACH_ENTRY (orr_block_info, block, self ? running->plugin.blocks : NULL) {
        const void *row = NULL;
        memcpy(&row, self + block->self_offset, sizeof row);
        if (block->layout == ORR_LAYOUT_SINGLE && !row && block->type &&
            address < block->type->row_bytes)
            return block->name;
    }
    return NULL;
}

static void name_cause(const orr_kernel *kernel, const orr_signal *caught, char *cause, size_t room)
{
    static const char *const causes[] = {
        [SIGFPE] = "it divided by zero, or its division overflowed",
        [SIGILL] = "it reached an illegal instruction, or a compiler's trap",
        [SIGTRAP] = "it reached a breakpoint, or a compiler's trap",
        [SIGABRT] = "it aborted",
        [SIGXCPU] = "it hung, in an endless loop or an endless wait",
    };
    const uintptr_t address = (uintptr_t)caught->address;
    if (caught->number != SIGSEGV && caught->number != SIGBUS)
        snprintf(cause, room, "%s", causes[caught->number]);
    else if (orr_guard_stopped(kernel, caught, cause, room))
        return;
    else if (caught->is_bad_call)
        snprintf(cause, room, "it called through a bad pointer, to address 0x%" PRIxPTR, address);
    else if (caught->code == SI_KERNEL || caught->code <= 0)
        snprintf(cause, room, "it used a bad pointer");
    else if (address - caught->stack_pointer + OVERFLOW_REACH < 2 * OVERFLOW_REACH)
        snprintf(cause, room, "its stack overflowed");
    else if (closed_state_at(kernel, address))
        snprintf(cause, room,
                 "it used a bad pointer, to address 0x%" PRIxPTR
                 "; self->%s is null while its scope is "
                 "closed, as in the first `attach`, so set it up in `start` or `on_scope_opened`",
                 address, closed_state_at(kernel, address));
    else
        snprintf(cause, room, "it used a bad pointer, to address 0x%" PRIxPTR, address);
}

static uint64_t arrival_of(const orr_instance *instance)
{
    return instance && instance->member ? instance->member->builds[0].roster : 0;
}

static void note_moment(const orr_kernel *kernel, orr_strike *strike)
{
    strike->phase = kernel->frame.phase;
    strike->moment = orr_frame_moment(kernel);
    strike->frame = kernel->frame.id + (strike->phase == ORR_PHASE_IDLE);
}

/* Old code that crashes was most likely handed something bad by new code. */
static void describe(orr_kernel *kernel, const orr_signal *caught, orr_strike *strike)
{
    const bool is_kernels_thread = orr_guard_entered() == kernel;
    strike->blamed = is_kernels_thread ? kernel->current : &kernel->host;
    strike->stack[caught->depth].size = 0;
    for (uint32_t i = 0; i < caught->depth; i++) {
        orr_instance *plugin = orr_fault_plugin_at(kernel, caught->stack[i]);
        strike->stack[i] = (orr_stack_frame){sizeof(orr_stack_frame), caught->stack[i],
                                             plugin ? plugin->name : NULL};
        if (arrival_of(plugin) > arrival_of(strike->blamed))
            strike->blamed = plugin;
    }
    note_moment(kernel, strike);
    if (!is_kernels_thread)
        strike->moment = "a thread of its own";
    name_cause(kernel, caught, strike->cause, sizeof strike->cause);
}

void orr_fault_record(orr_kernel *kernel, const orr_signal *caught)
{
    if (!atomic_exchange(&kernel->faults.is_struck, true))
        describe(kernel, caught, &kernel->faults.strike);
}

void orr_fault_record_failure(orr_kernel *kernel)
{
    orr_fault_log *faults = &kernel->faults;
    if (atomic_exchange(&faults->is_struck, true))
        return;
    const bool is_callees = faults->failed && faults->failed_caller == kernel->current;
    faults->strike.blamed = is_callees ? faults->failed : kernel->current;
    faults->strike.stack[0].size = 0;
    note_moment(kernel, &faults->strike);
    snprintf(faults->strike.cause, sizeof faults->strike.cause, "%s", orr_last_error());
}

static orr_fault fault_of(const orr_strike *strike)
{
    const orr_member *member = strike->blamed->member;
    return (orr_fault){.size = sizeof(orr_fault),
                       .cause = strike->cause,
                       .plugin = strike->blamed->name,
                       .build = member ? member->builds[0].build->label : "",
                       .phase = strike->phase,
                       .frame = strike->frame,
                       .stack = strike->stack};
}

/* Leaves the first line of the report as this thread's message. */
static void report(void *data)
{
    const orr_strike *strike = data;
    const orr_fault fault = fault_of(strike);
    orr_kernel *kernel = strike->blamed->kernel;
    orr_context *host = &kernel->host.context;
    char headline[2 * ORR_MAX_MESSAGE];
    snprintf(headline, sizeof headline,
             "plugin \"%s\"%s%.8s%s faulted in %s, frame %" PRIu64 ": %s", fault.plugin,
             fault.build[0] ? ", build " : "", fault.build, fault.build[0] ? "," : "",
             strike->moment, fault.frame, fault.cause);
    kernel->faults.is_reporting = true;
    orr_log_report(kernel, ORR_TOPIC_FAULT, true, ORR_LOG_ERROR, headline);

    const orr_recover *recover = kernel->faults.recover;
    if (recover->explain(recover, &fault) != ORR_OK)
        for (uint32_t i = 0; fault.stack[i].size; i++)
            orr_log_write(host, ORR_LOG_ERROR, "  #%u %p %s", i, fault.stack[i].address,
                          fault.stack[i].plugin ? fault.stack[i].plugin : "");
    kernel->faults.is_reporting = false;
    orr_error_format("%s", headline);
}

void orr_fault_report_fatal(orr_kernel *kernel, const orr_signal *caught)
{
    orr_strike strike;
    describe(kernel, caught, &strike);
    report(&strike);
    ORR_EACH_MEMBER (member, &kernel->roster->members)
        orr_image_point_to(&member->builds[0].build->image, member->builds[0].build->path);
}

static void advance(orr_traps *traps, uint64_t count)
{
    const uint64_t progress = atomic_load_explicit(&traps->progress, memory_order_relaxed);
    atomic_store_explicit(&traps->progress, progress + count, memory_order_relaxed);
}

/* A report can hang on a lock that the fault left held, so a watchdog sees it as a step. */
static orr_strike take_and_report(orr_kernel *kernel)
{
    orr_strike strike = kernel->faults.strike;
    const uint64_t stride = 1 + kernel->traps.progress % 2;
    kernel->faults.count++;
    kernel->faults.is_struck = false;
    advance(&kernel->traps, stride);
    orr_trap_run_exposed(report, &strike);
    advance(&kernel->traps, stride);
    return strike;
}

orr_status orr_fault_try(orr_kernel *kernel, orr_step *step, void *data)
{
    const bool is_outermost = kernel->traps.progress % 2 == 0;
    orr_instance *current = kernel->current;
    const uint32_t depth = kernel->callbacks.depth;
    if (is_outermost)
        advance(&kernel->traps, 1);
    const orr_status status = orr_trap_run(kernel, step, data);
    if (is_outermost)
        advance(&kernel->traps, 1);
    if (!kernel->faults.is_struck)
        return status;

    /* The calls that a jump left will never return. */
    kernel->current = current;
    kernel->callbacks.depth = depth;
    if (is_outermost) {
        orr_hook_unwind(&kernel->hooks);
        ORR_EACH (orr_instance, instance, kernel->every_instance)
            instance->open_calls = 0;
    } else {
        advance(&kernel->traps,
                2); /* the step around this one goes on, and is not the one that hung */
    }
    return ORR_FAULTED;
}

orr_status orr_fault_try_alone(orr_kernel *kernel, orr_step *step, void *data)
{
    if (kernel->faults.is_struck)
        return ORR_FAIL(ORR_FAULTED, "a job has faulted");
    const orr_status status = orr_fault_try(kernel, step, data);
    if (kernel->faults.is_struck)
        take_and_report(kernel);
    return status;
}

static orr_status commit(void *listener)
{
    return orr_callback_invoke(listener, NULL, 0);
}

orr_status orr_fault_try_commit(orr_kernel *kernel, const orr_named_callback *listener)
{
    if (!orr_fault_recovers(kernel))
        return orr_callback_invoke(listener, NULL, 0);
    if (orr_fault_try(kernel, commit, (void *)listener) != ORR_OK)
        orr_fault_record_failure(kernel);
    return ORR_OK;
}

orr_status orr_fault_recover(orr_kernel *kernel, bool is_committed)
{
    const orr_strike strike = take_and_report(kernel);
    orr_fault fault = fault_of(&strike);
    const orr_saved_error headline = orr_error_save();

    /* Going back closes the build that the label is in. */
    char build[sizeof((orr_build *)0)->label];
    snprintf(build, sizeof build, "%s", fault.build);
    fault.build = build;
    fault.is_committed = is_committed;
    fault.post_faults = is_committed ? 0 : orr_post_undo(kernel);

    const orr_recover *recover = kernel->faults.recover;
    if (!is_committed)
        kernel->recorder.tape.used = kernel->recorder.tape_before_step;
    kernel->recorder.is_recovering = true;
    const orr_status status = recover->recover(recover, &fault);
    kernel->recorder.is_recovering = false;
    if (status != ORR_OK)
        return ORR_FAIL(ORR_FAILED, "there is no recovering from frame %" PRIu64 ": %s",
                        fault.frame, orr_last_error());
    orr_error_restore(&headline);
    return ORR_OK;
}
