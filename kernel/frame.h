/* The FrameManager: the phases of a frame, and whose turn it is in each. */
#ifndef KERNEL_FRAME_H
#define KERNEL_FRAME_H

#include "arena.h"
#include "callback.h"

/* A turn is one indirect call. One that needs more, to be skipped or timed, goes through a
 * go-between, so that the others do not pay for it. */
typedef struct orr_turn {
    orr_plugin_function *function;
    orr_instance *instance;
} orr_turn;

typedef struct orr_phase_plan {
    uint32_t turn_count;
    orr_turn turns[ORR_MAX_PLUGINS]; /* of the plugins whose scope is open and not paused */
} orr_phase_plan;

typedef struct orr_frame_manager {
    orr_arena pool;
    bool measuring;      /* in a `measure` callback, whatever the phase */
    const char *sealed;  /* "attach" or "detach", in one that a change may yet take back */
    bool is_dispatching; /* so that a callback cannot begin or end a frame */
    bool has_sparse;     /* some plugin does not take a turn in every frame */
    int64_t started_ns;  /* for the frame's span */
    orr_phase_plan phases[ORR_PHASE_COUNT];
} orr_frame_manager;

static inline bool orr_frame_may_mutate(orr_phase phase)
{
    return phase == ORR_PHASE_IDLE || phase == ORR_PHASE_SERVICING || phase == ORR_PHASE_ACTIVE;
}

/* The plugin's callback for that phase, or null. */
orr_plugin_function *orr_frame_turn_of(const orr_plugin *plugin, orr_phase phase);

/* Lists the turns to be taken, whenever the plugins or the scopes change. */
void orr_frame_plan(orr_kernel *kernel);

/* Whether the plugin takes its turns in this frame. */
bool orr_frame_has_turn(const orr_instance *instance);

/* Calls a listener on a phase's hook as a turn of its plugin. */
orr_status orr_frame_take_hook_turn(const orr_named_callback *callback);
orr_status orr_frame_take_commit(orr_kernel *kernel, const orr_named_callback *callback);

/* Checks that the kernel has started, is sound, and is in `phase`. */
orr_status orr_frame_check(const orr_kernel *kernel, orr_phase phase, const char *what);

/* Checks that this is the frame thread, in Idle, and in the midst of nothing. */
orr_status orr_frame_check_between(const orr_kernel *kernel, const char *what);

/* Checks the thread, and that no `measure` is in progress. `what` is for the message: "listen". */
orr_status orr_frame_check_registration(const orr_kernel *kernel, const char *what);

/* The same, and that no `attach` or `detach` is. Whatever changes the kernel's own share of the
 * hashed state asks this first. */
orr_status orr_frame_check_change(const orr_kernel *kernel, const char *what);

/* The phase's name, or that of such a call, for messages. */
const char *orr_frame_moment(const orr_kernel *kernel);

/* Admits changes and posts, with no frame to follow. It fails only where the kernel breaks. */
orr_status orr_frame_idle(orr_kernel *kernel);

/* orr_context.take_budget and orr_context.scratch */
uint32_t orr_frame_take_budget(orr_context *orr, uint32_t wanted);
void *orr_frame_scratch(orr_context *orr, size_t bytes);

/* Both halves, and again for as long as a fault is recovered from. */
orr_status orr_frame_run(orr_kernel *kernel, const int64_t *delta_ns);

#endif
