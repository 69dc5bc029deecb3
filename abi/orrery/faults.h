/* Faults. The kernel catches them and names the plugin; what to do then is a plugin's business. */
#ifndef ORRERY_FAULTS_H
#define ORRERY_FAULTS_H

#include "base.h"

#define ORR_FAULTS_ID "faults/1"
#define ORR_RECOVER_ID "recover/1"

typedef struct orr_stack_frame {
    uint32_t size;
    const void *address; /* within the instruction that faulted, or that made the call */
    const char *plugin;  /* whose code that is; or null */
} orr_stack_frame;

typedef struct orr_fault {
    uint32_t size;
    const char *cause; /* "it divided by zero" */

    /* Of the plugins on the stack, the one whose build came last; if they came together, the one
     * whose callback was running. "kernel" if there is none. */
    const char *plugin;
    const char *build;

    orr_phase phase;
    uint64_t frame;
    bool is_committed;    /* it struck in frame.commit, so the frame stands */
    uint32_t post_faults; /* in a post, how often that has faulted; at 2 the kernel drops it */

    /* A table, innermost first. It is empty for a callback that returned a failure. */
    const orr_stack_frame *stack;
} orr_fault;

/* Served by the kernel, for a watchdog and for a pool of workers. */
typedef struct orr_faults orr_faults;
struct orr_faults {
    orr_slot slot;

    /* A number that is odd while the frame thread is in half a frame, or in one step of a change,
     * and is another for each. Any thread. */
    orr_status (*progress)(const orr_faults *faults, uint64_t *progress);

    /* Makes a fault of that work, if it is still going on. A thread is stopped only where it holds
     * no lock of the C library: in a plugin's own code, asleep, or as it ends a line of the log. So
     * call this until the progress moves. With `force`, it is stopped wherever it is, except within
     * such a line. ORR_REFUSED if the log's reader is what holds things up. Any thread. */
    orr_status (*interrupt)(const orr_faults *faults, uint64_t progress, bool force);

    /* Marks the time in which other threads may be running jobs that use the frame thread's stack.
     * Meanwhile it is interrupted only within orr_context.run_job, and any fault outside that is
     * fatal. ORR_WRONG_THREAD if it is marked already. */
    orr_status (*set_sharing)(const orr_faults *faults, bool is_sharing);
};

/* Served by a plugin, and called by the kernel. `[kernel] on_fault = recover` needs it. */
typedef struct orr_recover orr_recover;
struct orr_recover {
    orr_slot slot;

    /* Logs the stack, below the kernel's own line about the fault. If the process is to end, this
     * runs in a signal handler, on the thread that faulted, and the heap may be unusable. */
    orr_status (*explain)(const orr_recover *recover, const orr_fault *fault);

    /* The other two are called only with on_fault = recover: on the frame thread, in Idle. */

    /* Before a frame's posts run, and before posts that run without a frame. */
    orr_status (*checkpoint)(const orr_recover *recover);

    /* After `explain`. Unless the fault is committed, it puts the state back to the checkpoint, and
     * the kernel runs the posts and the frame again. If it fails, that frame was the last. */
    orr_status (*recover)(const orr_recover *recover, const orr_fault *fault);
};

#endif
