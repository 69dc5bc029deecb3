/* Timers on simulated time: their handles, their owners and the interface. */
#include "self.h"

#include <orrery/plugin.h>

#include <inttypes.h>

/* It bounds the firings that one timer can owe after a long frame. */
#define MIN_PERIOD_NS ORR_MILLISECOND

ORR_TYPE(
    gauges_type, timers_gauges,
    ORR_FIELD(timers_gauges, pending, ORR_U32, .flags = ORR_GAUGE,
              .help = "Timers that have not ended."),
    ORR_FIELD(
        timers_gauges, overdue, ORR_U32, .flags = ORR_GAUGE,
        .help =
            "Those of them that are due, and wait for a turn, for budget or for a paused plugin."));

ORR_TYPE(history_type, timers_history,
         ORR_FIELD(timers_history, set, ORR_U64, .flags = ORR_COUNTER, .help = "Timers set."),
         ORR_FIELD(timers_history, fired, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Callbacks called."));

static orr_status set_timer(const orr_timers *timers, orr_scope scope, int64_t delay_ns,
                            timer_slot fresh, orr_timer *timer)
{
    orr_context *orr = timers->slot.provider;
    const timers_self *self = orr->self;
    ORR_TRY(orr->may_write(orr, ORR_CLASS_WORLD));
    if (scope >= SCOPE_COUNT || !fresh.callback)
        return orr->fail(orr, ORR_INVALID, "a timer needs one of the four scopes, and a callback");
    if (delay_ns < 0)
        return orr->fail(orr, ORR_INVALID, "a timer's delay is 0 or more, not %" PRId64 "ns",
                         delay_ns);
    const timer_queue *queue = &self->queues[scope];
    if (!queue->heap->is_open)
        return orr->fail(orr, ORR_CLOSED,
                         "a timer cannot be set in a scope that is closed; set it from the "
                         "on_scope_opened of a plugin with that .scope");
    if (orr->check_callback(orr, fresh.callback) == ORR_GONE)
        return ORR_GONE;

    const uint64_t serial = self->history->set + 1;
    fresh.handle = (serial << SCOPE_BITS | scope) << SLOT_BITS;
    fresh.owner = timers->slot.caller->id;
    ORR_TRY(
        queue_insert(orr, queue, agenda_later(orr->scope_time_ns(orr, scope), delay_ns), &fresh));
    self->history->set = serial;
    if (timer)
        *timer = fresh.handle;
    return ORR_OK;
}

static orr_status after(const orr_timers *timers, orr_scope scope, int64_t delay_ns,
                        orr_callback callback, uint64_t argument, orr_timer *timer)
{
    const timer_slot fresh = {.callback = callback, .argument = argument};
    return set_timer(timers, scope, delay_ns, fresh, timer);
}

static orr_status every(const orr_timers *timers, orr_scope scope, int64_t period_ns,
                        orr_callback callback, uint64_t argument, orr_timer *timer)
{
    orr_context *orr = timers->slot.provider;
    ORR_TRY(orr->may_write(orr, ORR_CLASS_WORLD));
    if (period_ns < MIN_PERIOD_NS)
        return orr->fail(orr, ORR_INVALID, "a timer's period is 1ms or more, not %" PRId64 "ns",
                         period_ns);
    const timer_slot fresh = {.callback = callback, .argument = argument, .period_ns = period_ns};
    return set_timer(timers, scope, period_ns, fresh, timer);
}

bool timers_end(orr_context *orr, orr_timer timer)
{
    const timers_self *self = orr->self;
    const timer_queue *queue = &self->queues[timer_scope(timer)];
    if (!queue_holds(queue, timer))
        return false;
    queue_remove(orr, queue, timer_index(timer));
    return true;
}

static orr_status cancel(const orr_timers *timers, orr_timer timer)
{
    orr_context *orr = timers->slot.provider;
    ORR_TRY(orr->may_write(orr, ORR_CLASS_WORLD));
    if (timers_end(orr, timer))
        return ORR_OK;
    return orr->fail(orr, ORR_GONE, "the timer is null, or has already ended");
}

static orr_status on_plugin_stopped(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)bytes;
    const timers_self *self = orr->self;
    const uint64_t owner = (*(orr_context **)payload)->id;
    for (const timer_queue *queue = self->queues; queue < self->queues + SCOPE_COUNT; queue++)
        for (uint32_t index = 0; index < queue->slots->count; index++)
            if (queue_slot(queue, index)->handle && queue_slot(queue, index)->owner == owner)
                queue_remove(orr, queue, index);
    return ORR_OK;
}

static orr_status attach(orr_context *orr)
{
    timers_self *self = orr->self;
    for (orr_scope scope = 0; scope < SCOPE_COUNT; scope++)
        ORR_TRY(queue_attach(orr, &self->queues[scope], scope));
    return orr->listen(orr, ORR_HOOK_PLUGIN_STOPPED, orr->callback(orr, "on_plugin_stopped"), 0, 0);
}

static orr_status measure(orr_context *orr)
{
    const timers_self *self = orr->self;
    *self->gauges = (timers_gauges){0};
    for (orr_scope scope = 0; scope < SCOPE_COUNT; scope++) {
        const timer_queue *queue = &self->queues[scope];
        self->gauges->pending += queue->heap->count;
        self->gauges->overdue += queue_count_due(queue, orr->scope_time_ns(orr, scope));
    }
    return ORR_OK;
}

static const orr_timers functions = {.after = after, .every = every, .cancel = cancel};

static const orr_block_info blocks[] = {
    ORR_STATE(timers_self, gauges, &gauges_type, .state_class = ORR_CLASS_LOCAL),
    ORR_STATE(timers_self, history, &history_type),
    {0},
};

ORR_PLUGIN(.name = "timers", .version = "1.0",
           .help = "Calls back after a delay, or every period, of simulated time.", .tier = 1,
           .priority = -100, .self_bytes = sizeof(timers_self), .blocks = blocks,
           .provides = ORR_TABLE(orr_provide, ORR_PROVIDE(functions, ORR_TIMERS_ID)),
           .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(on_plugin_stopped, NULL)),
           .attach = attach, .on_frame_active = timers_fire, .measure = measure);
