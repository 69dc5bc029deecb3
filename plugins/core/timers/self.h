#ifndef TIMERS_SELF_H
#define TIMERS_SELF_H

#include "queue.h"

#define SCOPE_COUNT (ORR_SCOPE_LEVEL + 1)

typedef struct timers_history {
    uint64_t set; /* the serial of the latest timer */
    uint64_t fired;
} timers_history;

typedef struct timers_gauges {
    uint32_t pending;
    uint32_t overdue;
} timers_gauges;

typedef struct timers_self {
    timer_queue queues[SCOPE_COUNT];
    timers_gauges *gauges;
    timers_history *history;
} timers_self;

/* Ends a timer, if it is pending. */
bool timers_end(orr_context *orr, orr_timer timer);

/* The Active turn: calls back those that are due. */
orr_status timers_fire(orr_context *orr);

#endif
