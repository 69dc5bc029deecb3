/* The stack of states. Those in force are the topmost that is no overlay, and the overlays on it.
 */
#ifndef FLOW_STACK_H
#define FLOW_STACK_H

#include "registry.h"

enum {
    NEEDS_WORLD = 1 << 0,
    NEEDS_LEVEL = 1 << 1,
    NEEDS_NET = 1 << 2,
    FORBIDS_SOULS = 1 << 3,
    IS_OVERLAY = 1 << 4,
    PAUSES_WORLD = 1 << 5,
};

typedef struct state {
    entry head;
    orr_flow_state info;
    uint32_t needs;
} state;

/* It has its state's needs as they were when that was entered, so it can outlast that in a swap. */
typedef struct layer {
    char state[NAME_BYTES];
    char level[NAME_BYTES];
    char mode[NAME_BYTES];
    uint32_t needs;
} layer;

/* orr_flow.add_state and orr_flow.status */
orr_status stack_add_state(const orr_flow *flow, const orr_flow_state *given);
orr_status stack_status(const orr_flow *flow, orr_flow_status *status);

/* The place of the lowest layer that is in force, and all that those need. */
uint32_t stack_base(const layer *layers, uint32_t depth);
uint32_t stack_gather(const layer *layers, uint32_t depth);

static inline uint32_t stack_needs(const flow_self *self)
{
    return stack_gather(self->stack->rows, self->stack->count);
}

/* Whether the plugin of any of their states is paused after a fault. */
bool stack_is_paused(const flow_self *self, const layer *layers, uint32_t depth);

/* Each calls the state on top; the second then takes it off. */
orr_status stack_tell_entered(const flow_self *self, bool is_uncovered);
orr_status stack_exit(const flow_self *self);
orr_status stack_tell_refused(const flow_self *self, const char *why);

orr_status stack_tick(const flow_self *self);

#endif
