/* Carrying out a plan: all that ends, in order, and then all that begins. */
#ifndef FLOW_PASSAGE_H
#define FLOW_PASSAGE_H

#include "plan.h"

/* If it opens a level, that has been chosen, and `placements` are its own. */
orr_status passage_make(const flow_self *self, const plan *p, const orr_placement *placements);

/* After a swap, or a plugin's stop: ends a mode that has lapsed, and begins the one that the states
 * name once it is there. */
bool passage_needs_mending(const flow_self *self);
orr_status passage_mend(const flow_self *self);

/* The listener to ORR_HOOK_SCOPE_CLOSING, for when another closes one: the kernel, as it ends. */
orr_status give_up_scope(orr_context *orr, void *payload, uint32_t bytes);

#endif
