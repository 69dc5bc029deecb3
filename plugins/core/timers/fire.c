/* Firing the timers of four clocks in one order. */
#include "self.h"

#include <inttypes.h>

typedef struct turn {
    int64_t now_ns[SCOPE_COUNT];
    bool has_moved[SCOPE_COUNT]; /* a paused scope's time has not, and its timers wait */
    uint64_t last_serial;        /* later timers were set by this turn's callbacks */
} turn;

static turn begin_turn(orr_context *orr)
{
    const timers_self *self = orr->self;
    turn begun = {.last_serial = self->history->set};
    for (orr_scope scope = 0; scope < SCOPE_COUNT && self->queues[scope].state->open; scope++) {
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
        if (!first || !current->has_moved[scope] ||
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

/* The queue is put in order before the call, which may set and cancel timers as it likes. */
static orr_status fire_first(orr_context *orr, const timer_queue *queue)
{
    const timers_self *self = orr->self;
    const agenda_entry first = *queue_first(queue);
    const timer_slot timer = *queue_slot(queue, timer_index(first.handle));
    if (timer.period_ns)
        queue_postpone_first(queue, agenda_later(first.due_ns, timer.period_ns));
    else
        queue_remove(orr, queue, timer_index(first.handle));

    if (orr->check_callback(orr, timer.callback) != ORR_OK) {
        orr->log(orr, ORR_LOG_WARNING, "timer %016" PRIx64 " has ended: %s", timer.handle,
                 orr->error(orr));
        timers_end(orr, timer.handle);
        return ORR_OK;
    }
    orr_timer_fired payload = {timer.handle, timer.argument};
    ORR_TRY(orr->call(orr, timer.callback, &payload, sizeof payload));
    self->history->fired++;
    return ORR_OK;
}

orr_status timers_fire(orr_context *orr)
{
    const turn current = begin_turn(orr);
    const timer_queue *queue = NULL;
    while ((queue = next_queue(orr->self, &current)) && orr->take_budget(orr, 1))
        ORR_TRY(fire_first(orr, queue));
    return ORR_OK;
}
