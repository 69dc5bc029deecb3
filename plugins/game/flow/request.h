/* The queue of requests. The first waits while its level loads, and the rest wait behind it. */
#ifndef FLOW_REQUEST_H
#define FLOW_REQUEST_H

#include "plan.h"

/* Those of orr_flow, and the callback to which they send their requests. */
orr_status request_transition(const orr_flow *flow, const orr_destination *destination);
orr_status request_push(const orr_flow *flow, const orr_destination *destination);
orr_status request_pop(const orr_flow *flow);
orr_status request_travel(const orr_flow *flow, const orr_travel *given);
orr_status take_request(orr_context *orr, void *payload, uint32_t bytes);

/* In Idle: carries out those that are due. */
orr_status request_advance(const flow_self *self);

/* Checks all that the config names, and asks for its state. */
orr_status request_first_state(const flow_self *self);

/* The listener to ORR_HOOK_SCOPE_OPENED, for the one check that waits until all have started. */
orr_status check_first_level(orr_context *orr, void *scope, uint32_t bytes);

#endif
