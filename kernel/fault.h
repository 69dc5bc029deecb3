/* Faults: whose they are, their reports, and the way to the plugin that recovers from them. */
#ifndef KERNEL_FAULT_H
#define KERNEL_FAULT_H

#include "callback.h"
#include "instance.h"
#include "trap.h"

typedef struct orr_signal {
    int number;
    int code;
    const void *address;
    bool is_bad_call; /* the address is where it went for its next instruction */
    uintptr_t stack_pointer;
    const void *stack[ORR_MAX_STACK_FRAMES]; /* innermost first */
    uint32_t depth;
} orr_signal;

/* A fault, as it struck. */
typedef struct orr_strike {
    orr_instance *blamed;
    orr_phase phase;
    const char *moment;
    uint64_t frame;
    char cause[ORR_MAX_MESSAGE];
    orr_stack_frame stack[ORR_MAX_STACK_FRAMES + 1]; /* a table */
} orr_strike;

typedef struct orr_fault_log {
    atomic_bool is_struck; /* `strike` waits to be reported; later faults follow from it */
    atomic_bool is_reporting;
    bool is_committing;
    orr_instance *failed;        /* the innermost callback of the latest that failed */
    orr_instance *failed_caller; /* and who called the outermost */
    uint64_t count;
    const orr_recover *recover;
    orr_strike strike;
} orr_fault_log;

/* Keeps track of whose failure is being passed up, should it come to fail the frame. */
static inline void orr_fault_note_return(orr_fault_log *faults, orr_instance *caller,
                                         orr_instance *callee, orr_status status)
{
    if (status == ORR_OK || !faults->failed || faults->failed_caller != callee)
        faults->failed = status == ORR_OK ? NULL : callee;
    faults->failed_caller = caller;
}

bool orr_fault_recovers(const orr_kernel *kernel);

/* The plugin whose code lies there, or null. Any thread. */
orr_instance *orr_fault_plugin_at(const orr_kernel *kernel, const void *address);

/* For the signal handler: the one keeps a fault for later, and the other is the last word. */
void orr_fault_record(orr_kernel *kernel, const orr_signal *caught);
void orr_fault_report_fatal(orr_kernel *kernel, const orr_signal *caught);

/* Runs a step on the frame thread, where a watchdog can see it. ORR_FAULTED if a fault has been
 * recorded, in it or in a job. */
orr_status orr_fault_try(orr_kernel *kernel, orr_step *step, void *data);

/* The same for a step that is no part of a frame: its fault is reported, and is then a failure like
 * any other. */
orr_status orr_fault_try_alone(orr_kernel *kernel, orr_step *step, void *data);

/* Calls a listener of frame.commit. The frame stands, so a fault that can be recovered from waits
 * until the other listeners have been called. */
orr_status orr_fault_try_commit(orr_kernel *kernel, const orr_named_callback *listener);

/* Makes a fault of the failure of a frame, unless it has one. Call it before leaving the phase. */
void orr_fault_record_failure(orr_kernel *kernel);

/* Reports the frame's fault, and has it recovered from. Idle only. */
orr_status orr_fault_recover(orr_kernel *kernel, bool is_committed);

#endif
