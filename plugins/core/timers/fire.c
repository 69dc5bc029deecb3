/* Firing the timers of four clocks in one order. */
#include "self.h"

#include <inttypes.h>

#define NEVER_NS INT64_MAX

typedef struct turn {
    int64_t now_ns[SCOPE_COUNT];
    bool has_moved[SCOPE_COUNT]; /* a paused scope's time has not, and its timers wait */
    uint64_t last_serial;        /* later timers were set by this turn's callbacks */
    agenda_entry *waiting;       /* set aside, since their callbacks' plugins are paused */
    uint32_t waiting_count;
} turn;

static turn begin_turn(orr_context *orr)
{
    const timers_self *self = orr->self;
    turn begun = {.last_serial = self->history->set};
    for (orr_scope scope = 0; scope < SCOPE_COUNT && self->queues[scope].state->is_open; scope++) {
        queue_state *state = self->queues[scope].state->rows;
        begun.now_ns[scope] = orr->scope_time_ns(orr, scope);
        begun.has_moved[scope] = begun.now_ns[scope] != state->last_turn_ns;
        state->last_turn_ns = begun.now_ns[scope];
    }
    return begun;
}

/* The queue whose first timer fires next, or null. Due times on different clocks cannot be
 * compared, but how long ago they passed can. A timer that was set in this turn hides none that
 * should fire, as it is due no sooner than now and has the highest serial. */
static const timer_queue *next_queue(const timers_self *self, const turn *current)
{
    const timer_queue *next = NULL;
    int64_t most_late_ns = 0;
    uint64_t least_serial = UINT64_MAX;
    for (orr_scope scope = 0; scope < SCOPE_COUNT; scope++) {
        const agenda_entry *first = queue_first(&self->queues[scope]);
        if (!first || first->due_ns == NEVER_NS || !current->has_moved[scope] ||
            timer_serial(first->handle) > current->last_serial)
            continue;
        const int64_t late_ns = current->now_ns[scope] - first->due_ns;
        if (late_ns > most_late_ns ||
            (late_ns == most_late_ns && timer_serial(first->handle) < least_serial)) {
            next = &self->queues[scope];
            most_late_ns = late_ns;
            least_serial = timer_serial(first->handle);
        }
    }
    return next;
}

/* Takes a timer out of the others' way for this turn. It stays in its queue, where it can be
 * cancelled. Of the periods that it has missed, it keeps the latest. */
static orr_status set_aside(orr_context *orr, turn *current, const timer_queue *queue)
{
    const timers_self *self = orr->self;
    if (!current->waiting) {
        size_t pending = 0;
        for (orr_scope scope = 0; scope < SCOPE_COUNT; scope++)
            pending += self->queues[scope].heap->count;
        if (!(current->waiting = orr->scratch(orr, pending * sizeof *current->waiting)))
            return ORR_NO_MEMORY;
    }
    agenda_entry first = *queue_first(queue);
    const int64_t period_ns = queue_slot(queue, timer_index(first.handle))->period_ns;
    const int64_t late_ns = current->now_ns[timer_scope(first.handle)] - first.due_ns;
    if (period_ns)
        first.due_ns += late_ns - late_ns % period_ns;
    current->waiting[current->waiting_count++] = first;
    queue_move(queue, first.handle, NEVER_NS);
    return ORR_OK;
}

static void put_back(const timers_self *self, const turn *current)
{
    for (uint32_t i = 0; i < current->waiting_count; i++) {
        const agenda_entry entry = current->waiting[i];
        const timer_queue *queue = &self->queues[timer_scope(entry.handle)];
        if (queue_holds(queue, entry.handle))
            queue_move(queue, entry.handle, entry.due_ns);
    }
}

/* The queue is put in order before the call, which may set and cancel timers as it likes. */
static orr_status fire_first(orr_context *orr, const timer_queue *queue)
{
    const timers_self *self = orr->self;
    const agenda_entry first = *queue_first(queue);
    const timer_slot timer = *queue_slot(queue, timer_index(first.handle));
    if (timer.period_ns)
        queue_move(queue, first.handle, agenda_later(first.due_ns, timer.period_ns));
    else
        queue_remove(orr, queue, timer_index(first.handle));

    orr_timer_fired payload = {timer.handle, timer.argument};
    ORR_TRY(orr->call(orr, timer.callback, &payload, sizeof payload));
    self->history->fired++;
    return ORR_OK;
}

static void end_with_warning(orr_context *orr, orr_timer timer)
{
    orr->log(orr, ORR_LOG_WARNING, "timer %016" PRIx64 " has ended: %s", timer, orr->error(orr));
    timers_end(orr, timer);
}

orr_status timers_fire(orr_context *orr)
{
    turn current = begin_turn(orr);
    for (const timer_queue *queue = NULL; (queue = next_queue(orr->self, &current));) {
        const orr_timer timer = queue_first(queue)->handle;
        const orr_status readiness =
            orr->check_callback(orr, queue_slot(queue, timer_index(timer))->callback);
        if (readiness == ORR_FAULTED)
            ORR_TRY(set_aside(orr, &current, queue));
        else if (!orr->take_budget(orr, 1))
            break;
        else if (readiness == ORR_OK)
            ORR_TRY(fire_first(orr, queue));
        else
            end_with_warning(orr, timer);
    }
    put_back(orr->self, &current);
    return ORR_OK;
}
