#include "frame.h"

#include "kernel.h"
#include "tape.h"

#include <inttypes.h>

orr_plugin_function *orr_frame_turn_of(const orr_plugin *plugin, orr_phase phase)
{
    orr_plugin_function *const turns[ORR_PHASE_COUNT] = {
        [ORR_PHASE_BEGINNING] = plugin->on_frame_init,
        [ORR_PHASE_SERVICING] = plugin->on_frame_servicing,
        [ORR_PHASE_ACTIVE] = plugin->on_frame_active,
        [ORR_PHASE_AGGREGATION] = plugin->on_frame_aggregation,
        [ORR_PHASE_ENDING] = plugin->on_frame_cleanup,
    };
    return turns[phase];
}

static orr_rights rights_in(orr_phase phase)
{
    if (orr_frame_may_mutate(phase))
        return ORR_RIGHTS_ALL;
    return phase == ORR_PHASE_AGGREGATION ? ORR_RIGHTS_DERIVED : ORR_RIGHTS_NONE;
}

static int64_t begin_span(const orr_kernel *kernel)
{
    return kernel->taps.is_timing ? orr_clock_now() : 0;
}

static void end_span(const orr_kernel *kernel, const char *category, const char *name,
                     int64_t start_ns)
{
    const orr_span span = {sizeof span,      category, name,
                           kernel->frame.id, start_ns, orr_clock_now()};
    orr_tap_tell_span(kernel, &span);
}

/* Turns. */

static bool is_in_running_scope(const orr_instance *instance)
{
    return instance->life.entered && !instance->paused &&
           instance->plugin.scope < instance->kernel->scopes.running_count;
}

bool orr_frame_has_turn(const orr_instance *instance)
{
    return is_in_running_scope(instance) &&
           instance->kernel->frame.id % instance->plugin.every == 0;
}

/* Takes a turn through the descriptor's function, or through `listener` if there is one. */
static orr_status take_turn(orr_instance *instance, const orr_named_callback *listener)
{
    orr_kernel *kernel = instance->kernel;
    const int64_t frame_delta_ns = kernel->frame.delta_ns;
    const int64_t start_ns = begin_span(kernel);
    if (instance->plugin.every > 1)
        kernel->frame.delta_ns = instance->life.owed_ns;
    const orr_status status =
        listener ? orr_callback_invoke(listener, NULL, 0)
                 : orr_frame_turn_of(&instance->plugin, kernel->frame.phase)(&instance->context);
    kernel->frame.delta_ns = frame_delta_ns;
    if (kernel->taps.is_timing)
        end_span(kernel, "plugin", instance->plugin.name, start_ns);
    return status;
}

static orr_status go_between(orr_context *orr)
{
    orr_instance *instance = orr_instance_of(orr);
    return orr_frame_has_turn(instance) ? take_turn(instance, NULL) : ORR_OK;
}

orr_status orr_frame_take_hook_turn(const orr_named_callback *callback)
{
    return take_turn(callback->claim.owner, callback);
}

orr_status orr_frame_take_commit(orr_kernel *kernel, const orr_named_callback *callback)
{
    const int64_t start_ns = begin_span(kernel);
    const orr_status status = orr_fault_try_commit(kernel, callback);
    if (kernel->taps.is_timing)
        end_span(kernel, "plugin", callback->claim.owner->name, start_ns);
    return status;
}

void orr_frame_plan(orr_kernel *kernel)
{
    kernel->frames.has_sparse = false;
    ORR_EACH_LOADED (instance, kernel)
        kernel->frames.has_sparse |= instance->plugin.every > 1;
    for (orr_phase phase = ORR_PHASE_BEGINNING; phase < ORR_PHASE_COUNT; phase++) {
        orr_phase_plan *plan = &kernel->frames.phases[phase];
        plan->turn_count = 0;
        ORR_EACH_MEMBER (member, &kernel->roster->turns[phase]) {
            orr_instance *instance = kernel->instances[member->rank];
            const bool is_plain = member->plugin.every == 1 && !kernel->taps.is_timing;
            if (instance && is_in_running_scope(instance))
                plan->turns[plan->turn_count++] = (orr_turn){
                    is_plain ? orr_frame_turn_of(&member->plugin, phase) : go_between, instance};
        }
    }
}

/* Phases. */

/* Rights change only when somebody is about to be called, so an empty phase costs nothing. */
static inline orr_status fire(orr_kernel *kernel, orr_kernel_hook which)
{
    orr_keyed_hook *hook = &kernel->hooks.own[which];
    if (!hook->listeners) {
        hook->view.fires++;
        return ORR_OK;
    }
    orr_guard_set(kernel, rights_in(kernel->frame.phase));
    return orr_hook_dispatch(kernel, hook, NULL, 0);
}

static orr_status take_turns(orr_kernel *kernel, const orr_phase_plan *plan)
{
    orr_guard_set(kernel, rights_in(kernel->frame.phase));
    const orr_turn *end = plan->turns + plan->turn_count;
    for (const orr_turn *turn = plan->turns; turn != end; turn++) {
        kernel->current = turn->instance;
        const orr_status status = turn->function(&turn->instance->context);
        if (status != ORR_OK)
            return ORR_WITHIN(status, "plugin \"%s\"", turn->instance->plugin.name);
    }
    kernel->current = &kernel->host;
    return ORR_OK;
}

static inline orr_status dispatch_phase(orr_kernel *kernel, orr_phase phase)
{
    const orr_phase_plan *plan = &kernel->frames.phases[phase];
    if (plan->turn_count)
        ORR_TRY(take_turns(kernel, plan));
    return fire(kernel, (orr_kernel_hook)phase);
}

static void drain_pools(orr_kernel *kernel)
{
    orr_arena_reset(&kernel->frames.pool);
    orr_event_drain(kernel);
}

static orr_status close_frame(orr_kernel *kernel)
{
    ORR_TRY(fire(kernel, ORR_KERNEL_HOOK_SOFT_CLOSE));
    drain_pools(kernel);
    ORR_TRY(dispatch_phase(kernel, ORR_PHASE_ENDING));
    ORR_TRY(fire(kernel, ORR_KERNEL_HOOK_HARD_CLOSE));
    if (kernel->faults.is_struck) /* in a job, whose caller went on */
        return ORR_FAULTED;
    kernel->faults.is_committing = true;
    if (!kernel->recorder.is_playing)
        return fire(kernel, ORR_KERNEL_HOOK_COMMIT);
    orr_guard_set(kernel, ORR_RIGHTS_NONE);
    return orr_hook_discard(kernel);
}

static inline orr_status run_phase(orr_kernel *kernel, orr_phase phase)
{
    const int64_t start_ns = begin_span(kernel);
    kernel->frame.phase = phase;
    ORR_TRY(phase == ORR_PHASE_ENDING ? close_frame(kernel) : dispatch_phase(kernel, phase));
    if (kernel->taps.is_timing)
        end_span(kernel, "phase", orr_phase_name(phase), start_ns);
    return ORR_OK;
}

/* The two halves of a frame. */

/* A plugin that skips frames is owed their time, until the end of the frame in which it runs. */
static void update_owed_time(orr_kernel *kernel, bool frame_ends)
{
    ORR_EACH_LOADED (instance, kernel) {
        if (instance->plugin.every == 1 || !is_in_running_scope(instance))
            continue;
        if (!frame_ends)
            instance->life.owed_ns += kernel->frame.delta_ns;
        else if (orr_frame_has_turn(instance))
            instance->life.owed_ns = 0;
    }
}

static orr_status advance_time(orr_kernel *kernel, int64_t delta_ns)
{
    orr_frame *frame = &kernel->frame;
    if (frame->time_ns > INT64_MAX - delta_ns)
        return ORR_FAIL(ORR_LIMIT, "simulated time has reached its limit of 292 years");
    frame->id++;
    frame->delta_ns = delta_ns;
    frame->time_ns += delta_ns;
    atomic_store_explicit(&kernel->log.frame, frame->id, memory_order_relaxed);
    for (orr_scope scope = 0; scope < kernel->scopes.running_count; scope++)
        kernel->scopes.time_ns[scope] += delta_ns;
    if (kernel->frames.has_sparse)
        update_owed_time(kernel, false);
    return ORR_OK;
}

typedef struct opening {
    orr_kernel *kernel;
    const int64_t *delta_ns;
} opening;

static orr_status run_first_half(void *data)
{
    orr_kernel *kernel = ((const opening *)data)->kernel;
    const int64_t *delta_ns = ((const opening *)data)->delta_ns;
    ORR_TRY(orr_post_admit(kernel));
    ORR_TRY(orr_post_run_deferred(kernel));
    ORR_TRY(advance_time(kernel, delta_ns ? *delta_ns : kernel->clock.interval_ns));
    ORR_TRY(run_phase(kernel, ORR_PHASE_BEGINNING));
    if (kernel->settings.enable_servicing)
        ORR_TRY(run_phase(kernel, ORR_PHASE_SERVICING));
    return run_phase(kernel, ORR_PHASE_ACTIVE);
}

static orr_status run_second_half(void *kernel)
{
    ORR_TRY(run_phase(kernel, ORR_PHASE_AGGREGATION));
    return run_phase(kernel, ORR_PHASE_ENDING);
}

static orr_status run_posts(void *kernel)
{
    return orr_post_admit(kernel);
}

static void return_to_idle(orr_kernel *kernel)
{
    kernel->current = &kernel->host;
    kernel->frame.phase = ORR_PHASE_IDLE;
    kernel->faults.is_committing = false;
    orr_guard_set(kernel, ORR_RIGHTS_ALL);
}

static void finish_frame(orr_kernel *kernel)
{
    return_to_idle(kernel);
    orr_post_conclude(&kernel->posts);
    orr_list_collect(kernel);
    if (kernel->frames.has_sparse)
        update_owed_time(kernel, true);
    if (orr_recorder_is_on(kernel))
        orr_tape_add_frame(kernel);
    if (kernel->taps.is_timing)
        end_span(kernel, "frame", "frame", kernel->frames.started_ns);
}

/* Gives ORR_FAULTED for work that has been undone, and ORR_OK for a frame that stands after all. */
__attribute__((cold)) static orr_status fail_frame(orr_kernel *kernel, orr_status status)
{
    const orr_frame *frame = &kernel->frame;
    const bool is_committed = kernel->faults.is_committing;
    if (!orr_fault_recovers(kernel)) {
        orr_error_prefix("frame %" PRIu64 " failed in %s",
                         frame->id + (frame->phase == ORR_PHASE_IDLE),
                         orr_phase_name(frame->phase));
        kernel->faults.count++;
        return_to_idle(kernel);
        return orr_kernel_break_on(kernel, status);
    }
    orr_fault_record_failure(kernel);
    if (is_committed)
        finish_frame(kernel);
    return_to_idle(kernel);
    orr_arena_reset(&kernel->frames.pool);
    ORR_TRY(orr_kernel_break_on(kernel, orr_fault_recover(kernel, is_committed)));
    return is_committed ? ORR_OK : ORR_FAULTED;
}

/* Runs a step that begins with the posts, and to whose beginning a recovery can return. */
static inline orr_status try_from_idle(orr_kernel *kernel, orr_step *step, void *data)
{
    const orr_recover *recover = kernel->faults.recover;
    if (kernel->recorder.is_outdated && kernel->recorder.is_wanted)
        orr_recorder_tell(kernel, ORR_NEW_CHAPTER);
    kernel->recorder.tape_before_step = kernel->recorder.tape.used;
    if (orr_fault_recovers(kernel))
        ORR_TRY(
            orr_kernel_break_on(kernel, ORR_WITHIN(recover->checkpoint(recover), "no checkpoint")));
    const orr_status status = orr_fault_try(kernel, step, data);
    return status == ORR_OK ? ORR_OK : fail_frame(kernel, status);
}

/* What may be done when. */

orr_status orr_frame_check(const orr_kernel *kernel, orr_phase phase, const char *what)
{
    if (kernel->stage == ORR_KERNEL_NEW)
        return ORR_FAIL(ORR_WRONG_PHASE, "%s needs a kernel that has started", what);
    if (kernel->stage == ORR_KERNEL_BROKEN)
        return ORR_FAIL(ORR_FAILED, "%s is refused, because the start or a frame failed", what);
    if (kernel->frames.is_dispatching || kernel->current != &kernel->host)
        return ORR_FAIL(ORR_WRONG_PHASE, "%s cannot be called from a callback", what);
    if (kernel->frame.phase != phase)
        return ORR_FAIL(ORR_WRONG_PHASE, "%s needs %s, and the phase is %s", what,
                        orr_phase_name(phase), orr_phase_name(kernel->frame.phase));
    return ORR_OK;
}

orr_status orr_frame_check_between(const orr_kernel *kernel, const char *what)
{
    ORR_TRY(orr_kernel_check_thread(kernel, "work between frames"));
    if (kernel->stage == ORR_KERNEL_STARTED && kernel->frame.phase == ORR_PHASE_IDLE &&
        kernel->current == &kernel->host && kernel->traps.progress % 2 == 0 && !kernel->change)
        return ORR_OK;
    return ORR_FAIL(ORR_WRONG_PHASE, "%s needs a running kernel in Idle, outside every callback",
                    what);
}

orr_status orr_frame_check_registration(const orr_kernel *kernel, const char *what)
{
    ORR_TRY(orr_kernel_check_thread(kernel, what));
    if (kernel->frames.measuring)
        return ORR_FAIL(ORR_WRONG_PHASE, "measure only looks, so it may not %s", what);
    if (kernel->faults.is_committing && !orr_instance_is_observer(kernel->current))
        return ORR_FAIL(ORR_WRONG_PHASE,
                        "a replay leaves out " ORR_HOOK_COMMIT
                        ", so the simulation may not %s there; "
                        "use " ORR_HOOK_HARD_CLOSE,
                        what);
    return ORR_OK;
}

orr_status orr_frame_check_change(const orr_kernel *kernel, const char *what)
{
    ORR_TRY(orr_frame_check_registration(kernel, what));
    if (kernel->frames.sealed)
        return ORR_FAIL(ORR_WRONG_PHASE,
                        "%s runs on every swap, so it may not %s; use start or stop",
                        kernel->frames.sealed, what);
    return ORR_OK;
}

const char *orr_frame_moment(const orr_kernel *kernel)
{
    if (kernel->frames.sealed)
        return kernel->frames.sealed;
    return kernel->frames.measuring ? "measure" : orr_phase_name(kernel->frame.phase);
}

/* The ways in. */

static inline orr_kernel *enter(orr_kernel *kernel)
{
    orr_error_clear();
    orr_kernel_claim_thread(kernel);
    kernel->frames.is_dispatching = true;
    kernel->faults.failed = NULL;
    return orr_guard_enter(kernel);
}

/* The host is left in Active or in Idle, and may mutate in both. */
static inline orr_status leave(orr_kernel *kernel, orr_kernel *before, orr_status status)
{
    kernel->frames.is_dispatching = false;
    orr_guard_set(kernel, ORR_RIGHTS_ALL);
    orr_guard_leave(before);
    return status;
}

/* Changes come before the posts and the checkpoint, so a recovery never has one to undo. */
static inline void admit_changes(orr_kernel *kernel)
{
    if (atomic_load(&kernel->changes.has_waiting) && !kernel->recorder.is_playing) {
        const int64_t start_ns = begin_span(kernel);
        orr_change_admit(kernel);
        orr_error_clear();
        if (kernel->taps.is_timing)
            end_span(kernel, "change", "change", start_ns);
    }
}

static inline orr_status conclude_step(orr_kernel *kernel, orr_status status)
{
    if (status == ORR_OK && kernel->recorder.is_wanted)
        orr_recorder_tell(kernel, ORR_AFTER_STEP);
    return status;
}

orr_status orr_kernel_begin_frame(orr_kernel *kernel, const int64_t *delta_ns, uint64_t *frame_id)
{
    ORR_TRY(orr_frame_check(kernel, ORR_PHASE_IDLE, "begin_frame"));
    if (delta_ns && (*delta_ns < 0 || *delta_ns > ORR_MAX_INTERVAL_NS))
        return ORR_FAIL(ORR_INVALID, "a frame's delta is from 0 to 1h, not %" PRId64 "ns",
                        *delta_ns);
    orr_kernel *before = enter(kernel);
    kernel->frames.started_ns = begin_span(kernel);
    admit_changes(kernel);
    ORR_TRY(
        leave(kernel, before, try_from_idle(kernel, run_first_half, &(opening){kernel, delta_ns})));
    if (frame_id)
        *frame_id = kernel->frame.id;
    return ORR_OK;
}

orr_status orr_kernel_end_frame(orr_kernel *kernel)
{
    ORR_TRY(orr_frame_check(kernel, ORR_PHASE_ACTIVE, "end_frame"));
    orr_kernel *before = enter(kernel);
    const orr_status status = orr_fault_try(kernel, run_second_half, kernel);
    if (status == ORR_OK)
        finish_frame(kernel);
    return conclude_step(
        kernel, leave(kernel, before, status == ORR_OK ? ORR_OK : fail_frame(kernel, status)));
}

orr_status orr_frame_run(orr_kernel *kernel, const int64_t *delta_ns)
{
    orr_status status = ORR_OK;
    do {
        status = orr_kernel_begin_frame(kernel, delta_ns, NULL);
        status = status == ORR_OK ? orr_kernel_end_frame(kernel) : status;
    } while (status == ORR_FAULTED && kernel->stage == ORR_KERNEL_STARTED);
    return status;
}

orr_status orr_frame_idle(orr_kernel *kernel)
{
    orr_kernel *before = enter(kernel);
    admit_changes(kernel);
    orr_status status = atomic_load(&kernel->posts.has_posts) || kernel->posts.posted_in_hand.used
                            ? ORR_FAULTED
                            : ORR_OK;
    while (status == ORR_FAULTED)
        status = try_from_idle(kernel, run_posts, kernel);
    orr_post_conclude(&kernel->posts);
    if (atomic_load(&kernel->posts.has_posts))
        orr_clock_wake_if_paused(&kernel->clock);
    drain_pools(kernel);
    orr_list_collect(kernel);
    return conclude_step(kernel, leave(kernel, before, status));
}

/* For plugins. */

uint32_t orr_frame_take_budget(orr_context *orr, uint32_t wanted)
{
    orr_instance *instance = orr_instance_of(orr);
    const orr_frame *frame = orr->frame;
    if (instance->plugin.budget == 0 || frame->phase != ORR_PHASE_ACTIVE ||
        instance->kernel->frames.measuring)
        return wanted;
    if (instance->life.budget_frame != frame->id) {
        instance->life.budget_frame = frame->id;
        instance->life.budget_spent = 0;
    }
    const uint32_t left = instance->plugin.budget - instance->life.budget_spent;
    const uint32_t granted = wanted < left ? wanted : left;
    instance->life.budget_spent += granted;
    return granted;
}

void *orr_frame_scratch(orr_context *orr, size_t bytes)
{
    orr_kernel *kernel = orr_kernel_of(orr);
    orr_arena *pool = &kernel->frames.pool;
    if (orr_kernel_check_thread(kernel, "take scratch memory") != ORR_OK)
        return NULL;
    if (bytes > ORR_MAX_SCRATCH_BYTES || pool->used + bytes > ORR_MAX_SCRATCH_BYTES) {
        orr_error_format("more than %zu MiB of scratch memory in one frame",
                         ORR_MAX_SCRATCH_BYTES / ORR_MIB);
        return NULL;
    }
    return orr_arena_take(pool, bytes, 64);
}
